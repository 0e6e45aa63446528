//! The reducer keeps the finding, and keeps the function valid.

#[path = "support/haystack.rs"]
mod haystack;

use lanescope_core::{Document, Keep, OpenError, OtherPass, Reducer, run_lines};
use lanescope_protocol::check::{CheckOptions, Verdict};
use lanescope_protocol::{Diagnostic, Settings};

fn reduced(input: &str, settings: &Settings, other_pass: Option<OtherPass>) -> Reducer {
    let mut reducer = Reducer::new(input, settings, CheckOptions::default(), other_pass).unwrap();
    while !reducer.step().is_done {}
    reducer
}

#[test]
fn a_defect_in_300_instructions_comes_down_to_15() {
    let reducer = reduced(&haystack::mir(), &haystack::settings(), None);
    let (progress, mir) = (reducer.progress(), reducer.mir());
    assert!(progress.original_instructions >= 300, "{progress:?}");
    assert!(progress.instructions <= 15, "{mir}");
    let document = Document::open(&mir, &run_lines(&mir)[0].settings, Keep::EveryStage).unwrap();
    let [before, after] = document.stages() else { panic!("one pass runs") };
    assert!(!before.verify(0).iter().any(Diagnostic::is_error), "{mir}");
    assert_eq!(before.check(after, CheckOptions::default())[0].verdict, Verdict::Wrong);
}

#[test]
fn another_tool_can_be_the_pass() {
    let swaps_halves = |mir: &str, _: &Settings| Ok(mir.replace("isub_hi", "isub_lo"));
    let reducer = reduced(&haystack::mir(), &haystack::settings(), Some(Box::new(swaps_halves)));
    assert_eq!(reducer.progress().finding, "`wrong` after llc");
    assert!(reducer.progress().instructions <= 4, "{}", reducer.mir());
}

#[test]
fn a_verifier_error_loses_the_module_and_the_other_functions() {
    let input = "--- |
  target triple = \"x86_64--\"
  define void @fine() { ret void }
  define void @broken(ptr %p) { ret void }
...
---
name: fine
body: |
  bb.0:
    RET 0
---
name: broken
tracksRegLiveness: true
body: |
  bb.0:
    liveins: $rdi
    $eax = MOV32rm $rdi, 1, $noreg, 0, $noreg :: (load (s32) from %ir.p)
    $ecx = COPY $edx
    RET 0, $eax
";
    let mir = reduced(input, &Settings::default(), None).mir();
    expect_test::expect![[r#"
        # RUN: llc -mtriple=x86_64-- -run-pass=none -o - %s
        ---
        name:            broken
        tracksRegLiveness: true
        body:             |
          bb.0:
            $ecx = COPY $edx
        ...
    "#]]
    .assert_eq(&mir);
}

#[test]
fn an_input_without_a_finding_is_refused() {
    let settings = Settings { variants: Vec::new(), ..haystack::settings() };
    let refusal = Reducer::new(&haystack::mir(), &settings, CheckOptions::default(), None).err();
    let Some(OpenError::Unusable(errors)) = refusal else { panic!("there is nothing to keep") };
    assert_eq!(errors[0].message, "there is no finding to keep");
}

#[test]
fn a_hazard_that_a_later_pass_turns_into_a_miscompile_is_kept_as_wrong() {
    let input = include_str!("../../examples/31-lost-zero-extension.mir");
    let reducer = reduced(input, &run_lines(input)[0].settings, None);
    assert!(reducer.progress().finding.starts_with("`wrong`"), "{:?}", reducer.progress());
}
