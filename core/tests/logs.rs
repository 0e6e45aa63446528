//! Logs, which hold both sides of a check.

use lanescope_core::{Document, Keep, Log};
use lanescope_protocol::Settings;
use lanescope_protocol::check::{CheckOptions, Comparison, Verdict};

fn verdict(sides: [String; 2]) -> Verdict {
    compare(sides).verdict
}

fn compare([before, after]: [String; 2]) -> Comparison {
    let open = |text: &str| Document::open(text, &Settings::default(), Keep::LastStage).unwrap();
    open(&before).last_stage().check(open(&after).last_stage(), CheckOptions::default()).remove(0)
}

fn verdicts(log: &Log) -> Vec<Verdict> {
    let check = |step| log.check(0, step, &Settings::default(), CheckOptions::default());
    (0..).map_while(|step| check(step).unwrap()).map(|it| it.verdict).collect()
}

/// An x86 function after each of some passes. `; ` parts its instructions.
fn x86_log(bodies: &[&str]) -> Log {
    let dump = |body: &&str| {
        format!(
            "# *** IR Dump After Pass (pass) ***:\n# Machine code for function f: TracksLiveness\n\n\
             bb.0:\n  liveins: $rax\n  {}\n  RET64 implicit $rax\n\n# End machine code for function f.\n\n",
            body.replace("; ", "\n  ")
        )
    };
    let module = "*** IR Dump After Lowering (lower) ***\ntarget triple = \"x86_64--\"\n";
    Log::open(&(module.to_owned() + &String::from_iter(bodies.iter().map(dump)))).unwrap().unwrap()
}

fn dump(banner: &str, function: &str, code: &str) -> String {
    format!(
        "# *** IR Dump {banner} ***:\n# Machine code for function {function}: TracksLiveness\n\n\
         bb.0:\n  liveins: $d0\n{code}\n  PS_jmpret $r31, implicit-def $pc, implicit $r0\n\n\
         # End machine code for function {function}.\n\n"
    )
}

#[test]
fn each_step_of_a_log_gets_a_verdict() {
    let copies = "  %0:doubleregs = COPY $d0\n  $r0 = COPY %0.isub_hi:doubleregs";
    let text = [
        "*** IR Dump After Lowering (lower) ***\ntarget triple = \"hexagon-unknown-elf\"\n".into(),
        dump("After Selection (isel)", "f", copies),
        dump("After Selection (isel)", "only_once", copies),
        dump("After Numbering (slotindexes)", "f", &copies.replacen("  ", "16B\t  ", 1)),
        dump("After Rewriter (rewriter)", "f", "  $r0 = COPY $r1"),
        dump("After Old Cleanup", "f", "  $r0 = COPY $r0"),
        dump("After Vendor Pass ()", "f", "  $r0 = COPY ?"),
        "# Machine code for function f: TracksLiveness\nbb.0:\nStack dump:".into(),
    ];
    let log = Log::open(&text.concat()).unwrap().unwrap();
    let [function] = log.functions() else { panic!("one function has steps") };
    let steps = function.steps.iter().enumerate().map(|(position, step)| {
        let checked = log.check(0, position, &Settings::default(), CheckOptions::default());
        (step.pass.as_str(), step.has_changed, checked.unwrap().unwrap().verdict)
    });
    let expected = [
        ("slotindexes", false, Verdict::Proved),
        ("rewriter", true, Verdict::Proved),
        ("Old Cleanup", true, Verdict::Wrong),
        ("Vendor Pass", true, Verdict::Unknown),
    ];
    assert_eq!(steps.collect::<Vec<_>>(), expected);
    let summary = log.summary(&Settings::default(), CheckOptions::default()).unwrap();
    assert_eq!(summary.total.to_string(), "1 proved, 1 wrong, 1 not read, 1 with no change");
    assert_eq!(summary.functions, [("f".into(), summary.total)]);
    let by_pass = summary.passes.iter().map(|(pass, counts)| format!("{pass}: {counts}"));
    assert_eq!(by_pass.collect::<Vec<_>>()[2], "Old Cleanup: 1 wrong, 0 with no change");
    let kept = log.sides(0, 2).unwrap();
    assert!(kept[0].starts_with("target triple = \"hexagon-unknown-elf\""));
    assert_eq!(verdict(kept), Verdict::Wrong);
}

#[test]
fn what_a_tool_puts_around_each_line_of_a_log_changes_nothing() {
    let codes = ["  $r0 = COPY $r1", "  $r0 = COPY $r1", "  $r0 = A2_tfr $r1", "  $r0 = COPY $r0"];
    let plain = codes.map(|code| dump("After Pass (pass)", "f", code)).concat();
    let summary = |text: &str| {
        let log = Log::open(text).unwrap().unwrap();
        log.summary(&Settings::default(), CheckOptions::default()).unwrap()
    };
    assert_eq!((summary(&plain).total.unchanged, summary(&plain).total.wrong), (1, 1));
    let prefixes: [fn(usize) -> String; 10] = [
        |line| format!("\x1b_bk;t={line}\x07"),
        |_| "# | ".into(),
        |line| format!("2026-01-01T10:{line:02}:00.{}Z ", line * 7919),
        |line| format!("build\tRun llc\t2026-01-01T10:00:{line:02}Z # | "),
        |line| format!("[10:00:{line:02}] "),
        |line| format!("#7 {line}.5 "),
        |line| format!("{line:6}\t"),
        |line| format!("passes.log:{line}:"),
        |line| format!("{line}\n"),
        |_| "\x1b[1;31m\u{a0}\x1b[0m".into(),
    ];
    for prefix in prefixes {
        let lines = plain.lines().zip(1..).map(|(text, line)| format!("{}{text}\n", prefix(line)));
        assert_eq!(summary(&String::from_iter(lines)), summary(&plain), "{}", prefix(1));
    }
}

#[test]
fn the_step_that_loses_a_zero_extension_is_wrong_by_itself() {
    let bodies = [
        "%0:gr32 = MOV32rr $eax; %1:gr64 = SUBREG_TO_REG 0, %0:gr32, %subreg.sub_32bit; $rax = COPY %1:gr64",
        "undef %1.sub_32bit:gr64 = MOV32rr $eax; $rax = COPY %1:gr64",
        "undef %2.sub_32bit:gr64 = MOV32rr $eax; $rax = COPY %2:gr64",
        "$eax = KILL $eax, implicit-def $rax",
        "",
    ];
    let log = x86_log(&bodies);
    let expected = [Verdict::Hazard, Verdict::Proved, Verdict::Wrong, Verdict::Proved];
    assert_eq!(verdicts(&log), expected);
    assert_eq!(verdict(log.sides(0, 2).unwrap()), Verdict::Wrong);
}

#[test]
fn earlier_dumps_do_not_change_a_steps_verdict() {
    let [undefined, kept, changed] = [
        "undef %0.sub_16bit:gr64 = COPY $ax; $rax = COPY %0:gr64",
        "$rax = COPY $rax",
        "undef %1.sub_16bit:gr64 = COPY $ax; $rax = COPY %1:gr64",
    ];
    assert_eq!(verdicts(&x86_log(&[kept, changed])), [Verdict::Wrong]);
    assert_eq!(verdicts(&x86_log(&[undefined, kept, changed])), [Verdict::Proved, Verdict::Wrong]);
}

#[test]
fn a_log_of_changes_as_diffs_is_read_by_its_new_sides() {
    let first = dump("After Selection (isel) on f", "f", "  $r0 = A2_tfr $r1");
    let context = |line: &str| format!("{}{line}\n", if line.contains("***") { "" } else { " " });
    let second: String =
        first.replace("Selection (isel)", "Peephole (peep)").lines().map(context).collect();
    let second = second.replace("   $r0 = A2_tfr $r1", "-  $r0 = A2_tfr $r1\n+  $r0 = A2_tfr $r0");
    let log = Log::open(&(first + &second)).unwrap().unwrap();
    assert_eq!(log.functions()[0].steps[0].pass, "peep");
    assert_eq!(verdict(log.sides(0, 0).unwrap()), Verdict::Wrong);
}

#[test]
fn old_dumps_show_a_phi_operand_that_lost_its_index() {
    let listing = |operand: &str| {
        format!(
            "# Machine code for function f: SSA
BB#0: derived from LLVM BB %entry
    Live Ins: %D0
        %vreg0<def> = COPY %D0; DoubleRegs:%vreg0
    Successors according to CFG: BB#1
BB#1: derived from LLVM BB %exit
        %vreg1<def> = PHI {operand}, <BB#0>; IntRegs:%vreg1 DoubleRegs:%vreg0
        %R0<def> = COPY %vreg1; IntRegs:%vreg1
        JMPret %R31, %PC<imp-def,dead>, %R0<imp-use>
# End machine code for function f."
        )
    };
    let comparison = compare(["%vreg0:subreg_loreg", "%vreg0"].map(listing));
    assert_eq!(comparison.verdict, Verdict::Wrong);
    assert_eq!(
        comparison.message,
        "`PHI` (after, line 7) copies `%0` to `%1`, which has another width. A sub-register index may be \
         missing. Path: bb.0, bb.1. Inputs: `$d0` = 0x1325f00014726000, seed 0."
    );
}

#[test]
fn a_prologue_tells_that_the_frame_pointer_is_reserved() {
    let prologue = "frame-setup PUSH64r killed $rbp, implicit-def $rsp, implicit $rsp";
    let errors = |body: &str| {
        let [_, dump] = x86_log(&["NOOP", body]).sides(0, 0).unwrap();
        let document = Document::open(&dump, &Settings::default(), Keep::LastStage).unwrap();
        document.last_stage().verify(0).iter().filter(|it| it.is_error()).count()
    };
    assert_eq!(errors(&format!("{prologue}; $rbp = frame-setup MOV64rr $rsp")), 0);
    assert_eq!(errors(prologue), 1);
}

#[test]
fn an_opcode_of_one_letter_with_flags_is_no_sentence() {
    let dump = "# Machine code for function f: NoVRegs\nbb.0:\n  \
                C killed renamable $r3l, renamable $r2d, 32, $noreg, implicit-def $cc\n\
                # End machine code for function f.\n";
    let settings = Settings { triple: Some("s390x".into()), ..Settings::default() };
    let document = Document::open(dump, &settings, Keep::LastStage).unwrap();
    assert!(document.last_stage().mir(lanescope_core::Numbering::Llc).contains("C killed"));
}

#[test]
fn a_dump_may_have_a_debug_label() {
    let dump = "# Machine code for function f: NoPHIs\nbb.0:\n  DBG_LABEL \"out\", debug-location !28; lab.c:1:49\n  RET64\n# End machine code for function f.\n";
    let document =
        lanescope_core::Document::open(dump, &Default::default(), lanescope_core::Keep::LastStage)
            .unwrap();
    assert!(
        document.last_stage().mir(lanescope_core::Numbering::Llc).contains("DBG_LABEL \"out\"")
    );
}
