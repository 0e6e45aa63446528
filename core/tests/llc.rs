//! Exported files, run by the real llc 22 and FileCheck 22.

use std::path::Path;
use std::process::{Command, Output};

use lanescope_core::{
    Document, Keep, Log, Numbering, declared_settings, export_lit_test, export_mir,
};
use lanescope_protocol::Settings;
use libtest_mimic::{Arguments, Trial};

fn main() {
    let has = |tool| Command::new(tool).arg("--version").output().is_ok();
    let is_skipped = !(has("llc-22") && has("FileCheck-22"));
    if is_skipped {
        println!("These tests are skipped: llc-22 or FileCheck-22 is not on the PATH.");
    }
    let tests: [(&str, fn()); 7] = [
        ("every_example_is_read_and_its_test_passes_or_says_why_not", examples),
        ("the_examples_of_bugs_hold_what_llc_prints", bugs),
        ("every_stage_is_read", stages),
        ("a_name_may_need_quotes", names),
        ("a_step_of_a_log_becomes_a_test_of_its_pass", log_step),
        ("check_lines_number_a_new_block_as_llc_does", new_block),
        ("what_llc_lacks_is_left_out_or_named", newer_syntax),
    ];
    let trials = tests.map(|(name, test)| {
        let run = move || {
            test();
            Ok(())
        };
        Trial::test(name, run).with_ignored_flag(is_skipped)
    });
    libtest_mimic::run(&Arguments::from_args(), trials.into()).exit();
}

/// Runs the file's first line, which is its RUN line, as lit would.
fn run(file: &str) -> Output {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("test.mir"), file).unwrap();
    let command = file.lines().next().unwrap().strip_prefix("# RUN: llc").unwrap();
    let command = format!("llc-22{command}").replace("FileCheck", "FileCheck-22");
    let script = ["-o", "pipefail", "-c", &command.replace("%s", "test.mir")];
    Command::new("bash").args(script).current_dir(folder.path()).output().unwrap()
}

#[track_caller]
fn assert_runs(file: &str) {
    let output = run(file);
    assert!(output.status.success(), "{file}\n{}", String::from_utf8_lossy(&output.stderr));
}

fn example_files() -> impl Iterator<Item = String> {
    let pattern = Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples/*.mir");
    let paths = Vec::from_iter(glob::glob(pattern.to_str().unwrap()).unwrap());
    assert!(!paths.is_empty());
    paths.into_iter().map(|path| std::fs::read_to_string(path.unwrap()).unwrap())
}

fn examples() {
    for example in example_files() {
        let settings = declared_settings(&example);
        let file = export_mir(&example, &settings).unwrap();
        assert_runs(&file);
        assert_eq!(file.contains("# NOTE: llc has no variants"), !settings.variants.is_empty());
        let test = export_lit_test(&example, &settings, None).unwrap();
        match settings.passes.iter().any(|pass| pass == "greedy") {
            true => assert!(test.contains("# NOTE: This test may fail"), "{test}"),
            false => assert_runs(&test),
        }
    }
}

fn bugs() {
    let pattern = Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples/llc/*.mir");
    for path in glob::glob(pattern.to_str().unwrap()).unwrap().map(Result::unwrap) {
        let [input, kept] =
            [&path, &path.with_extension("out")].map(|it| std::fs::read_to_string(it).unwrap());
        let (_title, test) = input.split_once('\n').unwrap();
        let output = run(&test.replacen(" -o ", " -verify-machineinstrs -simplify-mir -o ", 1));
        let printed = String::from_utf8(output.stdout).unwrap();
        assert!(printed.ends_with(&kept), "{}:\n{printed}", path.display());
    }
}

const PAIR: &str = "\
# Machine code for function f: NoPHIs, TracksLiveness
bb.0.entry:
  liveins: $vgpr0
  %0:vgpr_32 = COPY $vgpr0
  undef %1.sub0:vreg_64 = V_MOV_B32_e32 @f, implicit $exec
  %1.sub1:vreg_64 = COPY %0:vgpr_32
  S_ENDPGM 0, implicit %1:vreg_64
# End machine code for function f.
";

fn settings(passes: &[&str]) -> Settings {
    Settings { passes: passes.iter().map(|&it| it.into()).collect(), ..declared_settings(PAIR) }
}

fn stages() {
    let settings = settings(&["register-coalescer", "greedy", "virtregrewriter"]);
    for stage in Document::open(PAIR, &settings, Keep::EveryStage).unwrap().stages() {
        let file = stage.mir_for_llc(Numbering::AsWritten);
        assert_eq!(file.contains("`assigned-phys`"), stage.pass_name() == Some("greedy"));
        assert_runs(&format!(
            "# RUN: llc -mtriple=amdgcn -mcpu=gfx900 -run-pass=none -o - %s\n{file}"
        ));
    }
}

fn names() {
    for (name, in_ir) in [
        ("größe", r#""gr\C3\B6\C3\9Fe""#),
        ("a b", r#""a b""#),
        ("?f@@YAXXZ", r#""?f@@YAXXZ""#),
        ("true", "true"),
        ("it's", r#""it's""#),
    ] {
        let dump = PAIR.replace("function f", &format!("function {name}"));
        let dump = dump.replace("@f,", &format!("@{in_ir},"));
        assert_runs(&export_lit_test(&dump, &settings(&["register-coalescer"]), None).unwrap());
    }
}

fn log_step() {
    let flags = " -print-before=machine-cse -print-after=machine-cse -o";
    let twice = "%0:vgpr_32 = V_MOV_B32_e32 1, implicit $exec
        %1:vgpr_32 = V_ADD_U32_e32 2, %0, implicit $exec
        %2:vgpr_32 = V_ADD_U32_e32 2, %0, implicit $exec
        S_ENDPGM 0, implicit %1, implicit %2";
    let file = export_mir(twice, &settings(&[])).unwrap();
    let stretch = "-start-before=machine-cse -stop-after=machine-cse";
    let output = run(&file.replacen("-run-pass=none -o", &format!("{stretch}{flags}"), 1));
    let log = Log::open(&String::from_utf8_lossy(&output.stderr)).unwrap().unwrap();
    let step = &log.functions()[0].steps[0];
    let [before, after] = log.sides(0, 0).unwrap();
    assert!(step.has_changed);
    assert_runs(&export_lit_test(&before, &settings(&[&step.pass]), Some(&after)).unwrap());

    let unnamed = export_lit_test(&before, &settings(&[]), Some(&after)).unwrap();
    assert!(unnamed.contains("# NOTE: This test will fail") && !run(&unnamed).status.success());
}

fn new_block() {
    let before = "bb.0:\n liveins: $x10, $x11\n $x10 = PseudoCCADD $x10, $x11, 0, $x10, $x10, $x11\n\
                  bb.1:\n liveins: $x10\n PseudoRET implicit $x10";
    let passes = vec!["riscv-expand-pseudo".into()];
    let settings = Settings { triple: Some("riscv64".into()), passes, ..Settings::default() };
    let after = String::from_utf8(run(&export_mir(before, &settings).unwrap()).stdout).unwrap();
    assert!(after.find("bb.2:") < after.rfind("bb.1:") && after.contains("bb.2:"), "{after}");
    assert_runs(&export_lit_test(before, &settings, Some(&after)).unwrap());
}

fn newer_syntax() {
    let exported = |from, to| export_mir(&PAIR.replace(from, to), &settings(&[])).unwrap();
    let flagged = exported("= COPY %0", "= lr-split brand-new COPY %0");
    assert!(flagged.contains("`brand-new`, `lr-split`"), "{flagged}");
    assert_runs(&flagged);
    for (file, note) in [
        (exported("V_MOV_B32_e32", "V_NEW"), "will refuse this file, for its `V_NEW`"),
        (exported("  liveins: $vgpr0\n", "  liveins: $vgpr1\n"), "verifier will reject `f`"),
    ] {
        assert!(file.contains(note) && !run(&file).status.success(), "{file}");
    }
}
