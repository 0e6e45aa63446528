//! Past each limit in `docs/limits.md` there is a refusal, with its place.

use lanescope_core::{Document, Keep, MAX_INPUT_BYTES, OpenError, check_output, run_lines};
use lanescope_protocol::Settings;

/// The first error, and the text that it marks.
fn described<T>(input: &str, result: Result<T, OpenError>) -> (String, &str) {
    let Err(OpenError::Unusable(diagnostics)) = result else { panic!("there is no refusal") };
    let error = diagnostics.into_iter().find(|it| it.is_error()).unwrap();
    (error.message, error.span.map_or("", |span| &input[span.start as usize..span.end as usize]))
}

fn refusal(input: &str, passes: usize) -> (String, &str) {
    let passes = vec!["machine-cp".into(); passes];
    let settings = Settings { triple: Some("hexagon".into()), passes, ..Settings::default() };
    described(input, Document::open(input, &settings, Keep::LastStage))
}

#[test]
fn too_much_is_refused() {
    for (input, message) in [
        (" ".repeat(MAX_INPUT_BYTES + 1), "the input is larger than 64 MB"),
        ("\n".repeat(2_000_001), "the input has more than 2000000 lines"),
        ("---\nname: f\n".repeat(100_001), "an input may have at most 100000 functions"),
        (
            format!("A2_nop 0{}", ",0".repeat(65_535)),
            "an instruction may have at most 65535 operands",
        ),
        ("# RUN: llc\n".repeat(501), "an input may have at most 500 RUN lines"),
    ] {
        assert_eq!(refusal(&input, 0).0, message);
    }
    assert_eq!(refusal("A2_nop", 101).0, "a pipeline may have at most 100 passes");
}

#[test]
fn numbers_and_nesting_are_refused_in_place() {
    let deep = format!("name: f\nstack: {}{}", "[".repeat(40), "]".repeat(40));
    for (input, message, place) in [
        ("%1000000000 = A2_tfrsi 0", "register may be at most 999999999", "%1000000000"),
        ("%99999999999 = A2_tfrsi 0", "register may be at most 999999999", "%99999999999"),
        ("name: f\nregisters:\n  - { id: 1000000000, class: intregs }", "register", "1000000000"),
        ("bb.1000000000:", "block may be at most 999999999", "bb.1000000000"),
        ("%0 = PS_fi %stack.1000000000, 0", "stack object may be at most", "%stack.1000000000"),
        (&deep, "YAML may nest at most 32 levels deep", "["),
        ("name: f\nstack: [&a [1, 1], [*a, *a]]", "YAML aliases are not supported", "*a"),
        (
            "name: f\njumpTable: {entries: [{id: 0, blocks: [\"\\L\"]}]}",
            "expected a block",
            "\"\\L\"",
        ),
    ] {
        let refusal = refusal(input, 0);
        assert!(refusal.0.contains(message) && refusal.1 == place, "{input}: {refusal:?}");
    }
}

#[test]
fn a_costly_check_line_is_refused_in_place() {
    let output = "a".repeat(1 << 20);
    for (check, message) in [
        ("CHECK: {{((a?){30}){30}b}}".into(), "more work than a test may ask for"),
        ("CHECK: {{((.|[[:space:]]){0,30}){30}b|a}}".into(), "more work than a test may ask for"),
        ("CHECK: {{((a{90}){90}){90} }}".into(), "exceeded size limit"),
        ("CHECK-COUNT-99999999999: a".into(), "a count must be from 1 to 4294967295"),
        (format!("CHECK: {}", &output[..70_000]), "a pattern may have at most 65536 bytes"),
    ] {
        let test = format!("# RUN: llc -run-pass=none %s | FileCheck %s\n; {check}\n");
        let refusal = described(&test, check_output(&test, &run_lines(&test)[0], &output));
        assert!(refusal.0.contains(message) && refusal.1 == check, "{}", refusal.0);
    }
}

#[test]
fn too_large_a_table_is_refused_before_any_of_it_is_written() {
    let lines = |line: fn(usize) -> String| String::from_iter((0..7500).map(line));
    let input = lines(|it| format!("%{it}:gr32 = MOV32ri 0\n"))
        + &lines(|it| format!("NOOP implicit %{it}\n"));
    let settings = Settings { triple: Some("x86_64".into()), ..Settings::default() };
    let document = Document::open(&input, &settings, Keep::LastStage).unwrap();
    let format = lanescope_core::LivenessFormat::Text;
    let error = document.last_stage().write_liveness(format, |_| panic!()).unwrap_err();
    assert!(error.message.contains("more than 50 million cells"), "{error:?}");
}
