//! `audit`, and `--llc`, with the real llc 22.

mod harness;

use std::process::Command;

use harness::{SUM, folder, lanescope};
use serde_json::Value;

fn main() {
    harness::run(harness::named![
        audit_follows_a_run_line_and_blames_one_pass,
        audit_checks_a_pipeline_from_ir_bitcode_or_mir,
        a_finding_has_a_permalink_and_an_annotation,
        against_reports_only_what_is_new,
        a_baseline_hides_known_findings,
        audit_survives_a_crash_a_hang_and_bad_input,
        a_run_line_cannot_load_code_or_write_files,
        what_cannot_be_used_is_named,
        run_and_test_go_through_llc,
        reduce_keeps_what_llc_gets_wrong,
        reduce_takes_a_test_program,
    ]);
}

/// The exit status, and each line of `audit --json` as `function pass verdict`.
fn audit(words: &str) -> (i32, Vec<String>) {
    let (status, output, _) = lanescope(&format!("audit --json {words}"));
    let described = |line: &str| {
        let object: Value = serde_json::from_str(line).unwrap();
        assert!(object["file"].is_string() && object["verdict"].is_string(), "{line}");
        let verdict = if object["failure"].is_null() { "verdict" } else { "failure" };
        ["function", "pass", verdict]
            .map(|key| object[key].as_str().unwrap())
            .join(" ")
            .trim()
            .into()
    };
    (status, output.lines().map(described).collect())
}

fn audit_follows_a_run_line_and_blames_one_pass() {
    let (first, second) = ("sums dead-mi-elimination proved", "sums machine-cse wrong");
    assert_eq!(audit("--llc llc-22 dpp.mir"), (1, vec![first.into(), second.into()]));
    for choice in ["-run-pass", "--pass"] {
        let words = format!("--llc llc-22 {choice} dead-mi-elimination dpp.mir");
        assert_eq!(audit(&words), (0, vec![first.into()]));
    }
}

fn audit_checks_a_pipeline_from_ir_bitcode_or_mir() {
    let (folder, path) = folder(&[("sum.ll", SUM)]);
    for command in ["llvm-as-22 sum.ll", "llc-22 -stop-before=greedy sum.ll -o sum.mir"] {
        let (program, words) = command.split_once(' ').unwrap();
        let status = Command::new(program).args(words.split(' ')).current_dir(&folder).status();
        assert!(status.unwrap().success());
    }
    for words in ["sum.ll", "sum.bc", "sum.mir -start-before=greedy"] {
        let (status, steps) = audit(&format!("--llc llc-22 {path}/{words}"));
        assert!(status == 0 && steps.contains(&"sum virtregrewriter proved".into()), "{steps:?}");
    }
}

fn a_finding_has_a_permalink_and_an_annotation() {
    let (_, output, _) =
        lanescope("audit --llc llc-22 --annotations --base https://x.test/ dpp.mir");
    assert!(
        output.contains("\n::error file=dpp.mir,line=6,title=wrong after machine-cse in sums::")
    );
    assert!(output.ends_with("1 file, 2 steps checked, 1 finding.\n"), "{output}");
    let link = output.lines().find(|line| line.starts_with("  https://x.test/#")).unwrap();
    let state = lanescope_protocol::link::decode(link.trim()).unwrap();
    let sums = |mir: &str| mir.matches("V_ADD_U32_dpp").count();
    assert_eq!((sums(&state.input), sums(&state.output.unwrap())), (2, 1));
}

fn against_reports_only_what_is_new() {
    assert_eq!(audit("--llc llc-22 --against llc-22 dpp.mir"), (0, Vec::new()));
    let new = vec!["sums machine-cse wrong".into()];
    assert_eq!(audit("--llc llc-22 --against ./llc-without-cse dpp.mir"), (1, new));
    assert_eq!(audit("--llc ./llc-without-cse --against llc-22 dpp.mir").0, 0);
}

fn a_baseline_hides_known_findings() {
    let known = lanescope("audit --llc llc-22 --json dpp.mir").1;
    let (_folder, path) = folder(&[("known", &known), ("other", &known.replace("sums", "f"))]);
    let status =
        |name| lanescope(&format!("audit --llc llc-22 --baseline {path}/{name} dpp.mir")).0;
    assert_eq!([status("known"), status("other")], [0, 1]);
}

fn audit_survives_a_crash_a_hang_and_bad_input() {
    let [crashes, hangs] = ["@crashes", "@hangs"].map(|name| SUM.replace("@sum", name));
    let files = [("a.ll", &*crashes), ("b.ll", &hangs), ("c.ll", "nonsense"), ("d.ll", SUM)];
    let (_folder, path) = folder(&files);
    let (status, steps) =
        audit(&format!("--llc ./llc-unreliable --timeout 5 --pass virtregrewriter {path}"));
    assert_eq!(steps, ["crash", "timeout", "refused", "sum virtregrewriter proved"]);
    assert_eq!(status, 1);
}

fn a_run_line_cannot_load_code_or_write_files() {
    let (folder, path) = folder(&[]);
    for flag in
        ["-load=", "-load-pass-plugin ", "-info-output-file=", "-pass-remarks-output=", "-o ", "@"]
    {
        let test = format!("; RUN: llc -time-passes {flag}{path}/named %s\n{SUM}");
        std::fs::write(folder.path().join("test.ll"), test).unwrap();
        let (status, _, errors) =
            lanescope(&format!("audit --llc llc-22 --pass virtregrewriter {path}"));
        assert!(!folder.path().join("named").exists(), "{flag}");
        assert!(status == 0 || errors.contains("could name a file or load code"), "{errors}");
        assert!(status == 2 || !flag.starts_with("-load"), "{flag}");
    }
}

fn what_cannot_be_used_is_named() {
    let (_folder, path) = folder(&[("notes.txt", "")]);
    for (words, message) in [
        ("./missing dpp.mir", "cannot run ./missing"),
        ("true dpp.mir", "true is not an llc"),
        ("false dpp.mir", "`false --version` fails"),
        ("llc-22 missing.mir", "cannot read missing.mir"),
        (&format!("llc-22 {path}"), "has no `.ll`, `.bc` or `.mir` file"),
        ("llc-22 -run-pass=unheard-of dpp.mir", "nothing was checked: dpp.mir: "),
        ("llc-22 --pass greedy dpp.mir", "no function was changed by `greedy`"),
        ("llc-22 --baseline dpp.ll dpp.mir", "dpp.ll:1 is not a line of `audit --json`"),
    ] {
        let (status, _, errors) = lanescope(&format!("audit --llc {words}"));
        assert!(status == 2 && errors.contains(message), "{words}: {errors}");
    }
}

fn run_and_test_go_through_llc() {
    let (status, output, _) = lanescope("run --llc llc-22 dpp.mir");
    assert_eq!((status, output.matches("V_ADD_U32_dpp").count()), (0, 1));
    let test =
        "; RUN: llc < %s | FileCheck %s\n; RUN: not llc -O=9 < %s\n; CHECK: add w0, w0, w1\n";
    let (_folder, path) = folder(&[
        ("good.ll", &format!("{test}{SUM}")),
        ("bad.ll", &format!("{test}{}", SUM.replace("add", "sub"))),
    ]);
    let (status, output, errors) = lanescope(&format!("test --llc llc-22 {path}/good.ll"));
    assert_eq!(
        (status, &*output),
        (0, "RUN 1: passed, 1 of 1 CHECK lines hold\nRUN 2: passed\n"),
        "{errors}"
    );
    assert_eq!(lanescope(&format!("test --llc llc-22 {path}/bad.ll")).0, 1);
}

fn reduce_keeps_what_llc_gets_wrong() {
    let (status, output, errors) = lanescope("reduce --llc llc-22 dpp.ll");
    assert!(status == 0 && errors.contains("found in `machine-cse`"), "{errors}");
    assert!(output.starts_with(
        "# RUN: llc -mtriple=amdgcn -mcpu=gfx900 -global-isel -run-pass=machine-cse "
    ));
    assert!(output.split_once("body:").unwrap().1.lines().count() < 12, "{output}");
    let (_folder, path) = folder(&[("small.mir", &output)]);
    assert_eq!(audit(&format!("--llc llc-22 {path}")), (1, vec!["sums machine-cse wrong".into()]));
}

fn reduce_takes_a_test_program() {
    let (status, output, errors) = lanescope("reduce --test has-and dpp.mir");
    assert!(
        status == 0 && output.contains("V_AND_B32") && !output.contains("dpp"),
        "{output}{errors}"
    );
    let (status, _, errors) = lanescope("reduce --test false dpp.mir");
    assert!(status == 2 && errors.contains("false does not exit with 0"), "{errors}");
}
