//! The command, run as a user runs it.

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::json;

const DUMP: &str = "\
# Machine code for function f: NoPHIs, TracksLiveness
bb.0:
  %0:intregs = A2_tfrsi 1
  $r0 = COPY %0:intregs
# End machine code for function f.
";

/// The exit status, standard output and standard error, given `chunks` on standard input.
fn lanescope(
    words: &str,
    chunks: impl IntoIterator<Item = impl AsRef<[u8]>>,
) -> (i32, String, String) {
    let mut child = Command::new(env!("CARGO_BIN_EXE_lanescope"))
        .args(words.split(' '))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut input = child.stdin.take().unwrap();
    chunks.into_iter().find(|chunk| input.write_all(chunk.as_ref()).is_err());
    drop(input);
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

#[test]
fn line_ends_colours_and_no_break_spaces_change_nothing() {
    let clean = lanescope("run", [DUMP]);
    assert!(clean.1.contains("$r0 = COPY %0"), "{clean:?}");
    for (plain, odd) in [("\n", "\r"), ("\n", "\r\n"), (" ", "\u{a0}"), (" =", "\x1b[m =")] {
        assert_eq!(lanescope("run", [&*DUMP.replace(plain, odd)]), clean, "{odd:?}");
    }
}

#[test]
fn utf_16_is_read_by_its_byte_order_mark() {
    let marked = format!("\u{feff}{DUMP}");
    for bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        assert_eq!(lanescope("run", marked.encode_utf16().map(bytes)), lanescope("run", [DUMP]));
    }
    let (status, _, errors) = lanescope("run", [b"bb.0:\n\xff"]);
    assert_eq!((status, errors.trim()), (2, "error: cannot read <stdin>: line 2 is not UTF-8"));
}

#[test]
fn a_compressed_file_is_refused_by_name() {
    let file = tempfile::Builder::new().suffix(".log.gz").tempfile().unwrap();
    let (status, _, errors) = lanescope(&format!("check {}", file.path().display()), [""]);
    assert!(status == 2 && errors.contains("gzip"), "{errors}");
}

#[test]
fn a_log_counts_each_verdict_and_fails_if_nothing_was_checked() {
    let after = |pass: &str, from: &str, to: &str| {
        format!("# *** IR Dump After Pass ({pass}) ***:\n{}", DUMP.replace(from, to))
    };
    let renumbered = after("renumber", "%0", "%1");
    let (status, output, _) = lanescope("check -", [DUMP, &renumbered, &renumbered]);
    let expected = "By pass:
  renumber  1 proved, 1 with no change

By function:
  f  1 proved, 1 with no change; proved throughout

f:1 renumber: proved

Steps: 1 proved, 1 with no change.
";
    assert_eq!((status, &*output), (0, expected));
    for words in ["check -", "check --json -"] {
        let (status, _, errors) = lanescope(words, [DUMP, &after("garble", "COPY", "COPY )")]);
        assert!(status == 2 && errors.contains("nothing was checked"), "{errors}");
    }
}

#[test]
fn a_proof_over_no_lanes_fails_only_if_that_is_denied() {
    let renumbered =
        format!("# *** IR Dump After Pass (renumber) ***:\n{}", DUMP.replace("%0", "%1"));
    let status = |words| lanescope(words, [DUMP, &renumbered]).0;
    assert_eq!(["check --deny=unknown,hazard -", "check --deny=empty -"].map(status), [0, 1]);
}

#[test]
fn an_error_has_its_line_and_column() {
    let (status, _, errors) = lanescope("verify", [&*DUMP.replace("COPY ", "COPY )")]);
    assert_eq!(status, 2);
    assert!(errors.contains("<stdin>:4:14") && errors.contains("4 |   $r0 = COPY )"), "{errors}");
}

#[test]
fn endless_input_is_refused() {
    let (status, _, errors) = lanescope("run", std::iter::repeat(&*"x".repeat(1 << 20)));
    assert_eq!((status, errors.trim()), (2, "error: cannot read <stdin>: it is larger than 64 MB"));
}

#[test]
fn a_run_line_gives_the_passes_with_their_options() {
    let test = "# RUN: llc -start-before=greedy -stop-after=greedy,1 -stress-regalloc=3 %s\n";
    let (_, link, _) = lanescope("link -", [test, DUMP]);
    let settings = lanescope_protocol::link::decode(&link).unwrap().settings;
    assert_eq!((settings.passes, settings.stress_regalloc), (vec!["greedy".into()], Some(3)));
}

#[test]
fn liveness_as_json_has_the_documented_fields() {
    let (_, output, _) = lanescope("liveness --format=json", [DUMP]);
    let function: serde_json::Value = serde_json::from_str(&output).unwrap();
    assert_eq!(function["function"], "f");
    assert_eq!(function["pressure_sets"], json!([{ "name": "IntRegs", "peak": 1 }]));
    let table = &function["tables"][0];
    assert_eq!(table["registers"][0], json!({ "name": "%0", "class": "intregs", "lanes": [""] }));
    let copy = json!({
        "slot": "32B",
        "text": "$r0 = COPY %0",
        "is_block_label": false,
        "pressure": [0],
        "cells": [
            { "column": 0, "before": 0, "after": null, "mark": "last-read" },
            { "column": 1, "before": null, "after": null, "mark": "dead-def" },
        ],
    });
    assert_eq!(table["rows"][2], copy);
}

#[test]
fn an_exported_test_reads_its_expected_output_for_the_same_target() {
    let mut after = tempfile::NamedTempFile::new().unwrap();
    write!(after, "%1:_(s32) = IMPLICIT_DEF").unwrap();
    let words = format!("export --lit -run-pass=my-pass - {}", after.path().display());
    let (status, test, errors) =
        lanescope(&words, ["# RUN: llc -mtriple=x86_64\n%0:_(s32) = IMPLICIT_DEF"]);
    assert!(status == 0 && test.contains("-mtriple=x86_64"), "{errors}");
}

#[test]
fn a_run_line_that_is_not_there_is_named() {
    let (status, _, errors) =
        lanescope("test --line 2 -", ["# RUN: llc -run-pass=none %s\n", DUMP]);
    assert_eq!((status, errors.trim()), (2, "error: <stdin> has no RUN line 2"));
}
