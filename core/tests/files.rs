//! Runs every `tests/files/**/*.mir` and compares the result with the `.out` file beside it.
//!
//! Each `# RUN: llc FLAGS` line of a file is one run (`--variant NAME` works there too). The result
//! is its diagnostics, its remarks and the function bodies; with `-passes='print<live-intervals>'`
//! it is the intervals, and with `-verify-machineinstrs` the verifier's findings.
//! `UPDATE_EXPECT=1 cargo test --test files` rewrites the `.out` files: read
//! the difference, and compare it with llc's output, before committing it.

use std::fmt::Write;
use std::path::Path;

use lanescope_core::{Document, Keep, LlcFlags, Numbering, OpenError};
use lanescope_protocol::Diagnostic;
use libtest_mimic::{Arguments, Trial};

fn main() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/files");
    let pattern = format!("{}/**/*.mir", glob::Pattern::escape(root.to_str().unwrap()));
    let trials = glob::glob(&pattern).unwrap().map(Result::unwrap).map(|path| {
        Trial::test(path.strip_prefix(&root).unwrap().display().to_string(), move || {
            let text = std::fs::read_to_string(&path)?;
            let runs = text.lines().filter_map(|line| line.strip_prefix("# RUN: "));
            let results: Vec<String> = runs.map(|command| run(command, &text)).collect();
            assert!(!results.is_empty(), "the file has no RUN line");
            expect_test::expect_file![path.with_extension("out")].assert_eq(&results.join("\n"));
            Ok(())
        })
    });
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit();
}

fn run(command: &str, text: &str) -> String {
    let flags = LlcFlags::of_run_line(command).expect("a RUN line calls llc");
    let mut out = format!("$ {command}\n");
    let document = match Document::open(text, &flags.settings, Keep::EveryStage) {
        Ok(document) => document,
        Err(OpenError::Unusable(diagnostics)) => return out + &listed(&diagnostics, text),
        Err(other) => panic!("{other}"),
    };
    out += &listed(document.diagnostics(), text);
    for stage in document.stages() {
        out.extend(
            (0..stage.function_names().count())
                .map(|function| listed(&stage.remarks(function), text)),
        );
    }
    if flags.verify {
        let stage = document.last_stage();
        out.extend(
            (0..stage.function_names().count())
                .map(|function| listed(&stage.verify(function), text)),
        );
        if flags.settings.passes.is_empty() {
            return out;
        }
    }
    if command.contains("print<live-intervals>") {
        let intervals = document.last_stage().live_intervals();
        let is_interval = |line: &&str| line.starts_with("Live ") || line.contains('@');
        out.extend(
            intervals
                .lines()
                .filter(is_interval)
                .flat_map(|line| [line.trim_end_matches("  weight:0.000000e+00"), "\n"]),
        );
        return out;
    }
    for function in document.last_stage().mir(Numbering::Llc).split("\nname:").skip(1) {
        let body = function
            .split_once("\nbody:")
            .unwrap()
            .1
            .lines()
            .skip(1)
            .take_while(|line| *line != "...");
        writeln!(out, "{}:", function.lines().next().unwrap().trim()).unwrap();
        out.extend(body.filter(|line| !line.is_empty()).flat_map(|line| [line, "\n"]));
    }
    out
}

fn listed(diagnostics: &[Diagnostic], text: &str) -> String {
    let mut out = String::new();
    for Diagnostic { severity, span, message, help } in diagnostics {
        if let Some(span) = span {
            let before = &text[..span.start as usize];
            let column = before.rsplit('\n').next().unwrap().chars().count() + 1;
            write!(out, "{}:{column}: ", before.matches('\n').count() + 1).unwrap();
        }
        writeln!(
            out,
            "{severity:?}: {message}{}",
            help.as_ref().map_or(String::new(), |help| format!(" ({help})"))
        )
        .unwrap();
    }
    out
}
