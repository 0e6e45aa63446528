//! RUN lines, CHECK lines and exported tests.

use expect_test::expect;
use lanescope_core::{
    check_output, declared_settings, export_lit_test, export_mir, run_lines, run_test,
};
use lanescope_protocol::Settings;
use lanescope_protocol::lit::CheckOutcome;

/// A character for each directive: it passed, it failed, or it was not reached.
fn marks(flags: &str, checks: &str, output: &str) -> String {
    let test = format!("# RUN: llc -run-pass=none %s | FileCheck %s {flags}\n{checks}");
    let result = check_output(&test, &run_lines(&test)[0], output).unwrap();
    let mark = |outcome: &CheckOutcome| match outcome {
        CheckOutcome::Passed => '+',
        CheckOutcome::Failed(_) => 'x',
        CheckOutcome::NotReached => '.',
    };
    result.checks.iter().map(|check| mark(&check.outcome)).collect()
}

#[test]
fn directives_follow_filecheck() {
    let output = "f:\n  a   %1, %1\n  b %2, %3\n\n  b 7\ng:\n  c 8\n";
    for (flags, checks, expected) in [
        ("", "CHECK: a %1\nCHECK-SAME: %1\nCHECK-NEXT: b\nCHECK-EMPTY:", "++++"),
        ("", "CHECK: f:\nCHECK-NEXT: b\nCHECK: c", "+x."),
        ("", "CHECK: a\nCHECK-SAME: b", "+x"),
        ("", "CHECK: f:\nCHECK-NOT: c\nCHECK-NOT: b\nCHECK: g:", "++x+"),
        ("", "CHECK-DAG: b\nCHECK-DAG: a\nCHECK-DAG: b\nCHECK-DAG: b", "+++x"),
        ("", "CHECK-COUNT-2: b\nCHECK-COUNT-2: c", "+x"),
        ("", "CHECK-LABEL: f:\nCHECK: c\nCHECK-LABEL: g:\nCHECK: c", "+x++"),
        ("", "CHECK: [[R:%[0-9]+]], [[R]]\nCHECK-NOT: [[R]]", "++"),
        ("", "CHECK: b [[R:%[0-9]+]], [[R]]", "x"),
        ("", "CHECK-NOT: a [[R:.+]], [[R]]", "x"),
        ("", "CHECK: [[R:.+]][[S:,.*]][[R]]\nCHECK: b [[S]]", "+x"),
        ("", "CHECK: b %[[R:[0-9]*]]{{.*}}[[R]]3", "+"),
        ("", "CHECK: b [[#N:]]\nCHECK: c [[#N+1]]", "++"),
        ("", "CHECK: a{{[^b]*}}b", "x"),
        ("", "CHECK: {{^ (a|z) %[[:digit:]]}}\nCOM: CHECK: z\nMY-CHECK: z", "+"),
        ("-check-prefixes=A,B", "A: a\nCHECK: z\nB-NEXT: b", "++"),
        ("--implicit-check-not=b", "CHECK: b\nCHECK: c", "++x"),
        ("--match-full-lines", "CHECK: b 7\nCHECK: c", "+x"),
        ("", "CHECK: f:{{[[:space:]]+}}a\nCHECK: {{^$}}\nCHECK-NEXT: b {{7$}}", "+++"),
        ("", "CHECK-COUNT-4294967295: b", "x"),
        ("-DOP=c", "CHECK: [[OP]] 8", "+"),
    ] {
        assert_eq!(marks(flags, checks, output), expected, "{checks}");
    }
}

#[test]
fn a_misspelled_directive_does_not_pass_silently() {
    let outcome = |line: &str| {
        let test = format!("# RUN: llc -run-pass=none %s|FileCheck %s\n# CHECK: a\n# {line}\n");
        let result = check_output(&test, &run_lines(&test)[0], "a\n");
        result.map_or("error", |it| if it.warnings.is_empty() { "silent" } else { "warning" })
    };
    for line in ["CHECK_NEXT: b", "CHECK_COUNT-2: b", "CHECK-NOT-DAG: b", "CHECK-NEXT-NOT: b"] {
        assert_eq!(outcome(line), "error", "{line}");
    }
    for line in
        ["CHECK-NXET: b", "CHEKC: b", "CHECK NEXT: b", "CHECK-NEXT b", "CHECK : b", "check-next: b"]
    {
        assert_eq!(outcome(line), "warning", "{line}");
    }
    for line in ["CHECK64: b", "CHECK-GFX9: b", "Check: that it works", "COM: CHECK_NEXT: b"] {
        assert_eq!(outcome(line), "silent", "{line}");
    }
}

#[test]
fn a_pipe_needs_no_spaces_and_may_be_quoted() {
    for pipe in ["| ", " |", "|", " 2>&1| "] {
        let test =
            format!("# RUN: llc -run-pass=none %s{pipe}FileCheck %s -DA='a|b'\n# CHECK: [[A]]");
        let passes =
            |output| check_output(&test, &run_lines(&test)[0], output).unwrap().has_passed();
        assert!(passes("a|b") && !passes("a"), "{pipe}");
    }
}

#[test]
fn filecheck_may_read_the_file_that_llc_wrote() {
    let last = |rest: &str| {
        let test = format!("# RUN: llc -run-pass=none %s {rest}\n# CHECK: a\n");
        let line = run_lines(&test).pop().unwrap();
        check_output(&test, &line, "b").map(|result| result.has_passed()).ok()
    };
    assert_eq!(last("-o %t && FileCheck %s < %t"), Some(false));
    assert_eq!(last("-o - > %t\n# RUN: FileCheck %s --input-file=%t"), Some(false));
    assert_eq!(last("-o %t 2> %t.err\n# RUN: FileCheck %s < %t.err"), None);
}

#[test]
fn run_lines_name_what_cannot_be_run() {
    let test = "\
# RUN: llc -mtriple=hexagon -run-pass=vendor-pass,dead-mi-elimination \\
# RUN:   -o - %s | FileCheck %s
# RUN: llc -mtriple=hexagon -o - %s | FileCheck %s
# CHECK-NOT: A2_tfrsi
%0:intregs = A2_tfrsi 1
";
    let lines = run_lines(test);
    assert_eq!(lines[0].missing_passes, ["vendor-pass"]);
    assert!(run_test(test, &lines[0]).unwrap().has_passed());
    assert_eq!(lines[1].obstacle.as_deref(), Some("it runs llc through to assembly"));
}

#[test]
fn an_exported_test_passes_and_catches_a_change() {
    let fragment = "%1:gr32 = MOV32ri 1\n%2:gr32 = COPY %0\n$eax = COPY %2\nRET 0, $eax";
    let settings = Settings { passes: vec!["dead-mi-elimination".into()], ..Settings::default() };
    let test = export_lit_test(fragment, &settings, None).unwrap();
    expect![[r#"
        # RUN: llc -mtriple=x86_64 -run-pass=dead-mi-elimination -o - %s | FileCheck %s

        ---
        name:            fragment
        tracksRegLiveness: true
        registers:
          - { id: 1, class: gr32 }
          - { id: 2, class: gr32 }
          - { id: 0, class: gr32 }
        body:             |
          bb.0:
            liveins: $ecx

            ; CHECK-LABEL: name: fragment
            ; CHECK: liveins: $ecx
            ; CHECK-NEXT: {{  $}}
            ; CHECK-NEXT: [[COPY:%[0-9]+]]:gr32 = COPY $ecx
            ; CHECK-NEXT: [[COPY1:%[0-9]+]]:gr32 = COPY [[COPY]]
            ; CHECK-NEXT: $eax = COPY [[COPY1]]
            ; CHECK-NEXT: RET 0, $eax
            %0:gr32 = COPY $ecx
            %1:gr32 = MOV32ri 1
            %2:gr32 = COPY %0
            $eax = COPY %2
            RET 0, $eax
        ...
    "#]]
    .assert_eq(&test);
    let passes = |test: &str| run_test(test, &run_lines(test)[0]).unwrap().has_passed();
    assert!(passes(&test));
    assert!(!passes(&test.replace("dead-mi-elimination", "none")));
}

#[test]
fn a_dump_is_exported_without_its_references_to_ir() {
    let dump = "# Machine code for function f: IsSSA, TracksLiveness
bb.0.entry:
  DBG_VALUE $noreg, $noreg, !\"x\", !DIExpression(), debug-location !3; f.c:1 line no:1
  %0:gr32 = MOV32rm $rip, 1, $noreg, @g, $noreg, debug-location !4 :: (load (s32) from @g, !tbaa !5); f.c:2:1
  RET 0, %0:gr32
# End machine code for function f.";
    expect![[r#"
        # RUN: llc -mtriple=x86_64 -run-pass=none -o - %s
        --- |
          @g = external global i8
          define void @f() { unreachable }
        ...
        ---
        name:            f
        tracksRegLiveness: true
        registers:
          - { id: 0, class: gr32 }
        body:             |
          bb.0:
            %0:gr32 = MOV32rm $rip, 1, $noreg, @g, $noreg :: (load (s32))
            RET 0, %0
        ...
    "#]]
    .assert_eq(&export_mir(dump, &Settings::default()).unwrap());
}

#[test]
fn a_run_line_may_name_a_stretch_of_llcs_pipeline() {
    for (flags, passes, missing) in [
        ("-start-before=greedy,0 -stop-after=virtregrewriter,1", "greedy virtregrewriter", ""),
        ("-start-after=machine-scheduler -stop-before=virtregrewriter", "greedy", ""),
        ("-start-before=machine-scheduler -stop-after=greedy", "greedy", "machine-scheduler"),
        ("-start-after=virtregrewriter -stop-after=prologepilog", "machine-cp", "prologepilog"),
    ] {
        let test = format!("# RUN: llc {flags} %s\n");
        let line = &run_lines(&test)[0];
        assert_eq!(
            [line.settings.passes.join(" "), line.missing_passes.join(" ")],
            [passes, missing]
        );
        assert_eq!(declared_settings(&test).passes.join(" ").replace(missing, "").trim(), passes);
    }
}
