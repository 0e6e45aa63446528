//! Whatever is done to the text, the engine gives a result or an error, and never panics.

use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;
use lanescope_protocol::check::CheckOptions;
use lanescope_protocol::{Diagnostic, LineIndex, Settings};

use super::Case;
use crate::{Document, Keep, Numbering, OpenError};

const MARKS: [&str; 16] = [
    "undef ",
    "dead ",
    "implicit-def ",
    "$noreg",
    "%0",
    "%bb.0",
    "4294967295",
    "-1",
    "{",
    "}",
    "(",
    "\"",
    ":",
    "\n",
    "é",
    "PHI ",
];

/// Most changes are of whole words and lines, so that much of the result still reads and reaches the passes.
fn mangle(text: &str, random: &mut Rng) -> String {
    let mut lines: Vec<Vec<&str>> =
        text.lines().map(|line| line.split_inclusive([' ', ',']).collect()).collect();
    let body = lines.iter().position(|line| line.first() == Some(&"body: ")).unwrap_or(0);
    for _ in 0..random.usize(1..4) {
        let first = if random.usize(0..8) == 0 { 0 } else { body.min(lines.len() - 1) };
        let (at, other) = (random.usize(first..lines.len()), random.usize(first..lines.len()));
        let indent = lines[at].iter().take_while(|word| **word == " ").count();
        let word = random.usize(indent..=lines[at].len());
        let borrowed = random.choice(&lines[other]).copied().unwrap_or_default();
        match random.usize(0..8) {
            0 => drop(lines.remove(at)),
            1 => lines.swap(at, other),
            2 => lines.insert(at, lines[other].clone()),
            3 => lines[at].truncate(word),
            4 => lines[at].insert(word, MARKS[random.usize(0..MARKS.len())]),
            5 if word < lines[at].len() => drop(lines[at].remove(word)),
            _ if word < lines[at].len() => lines[at][word] = borrowed,
            _ => {}
        }
    }
    lines.iter().map(|line| line.concat() + "\n").collect()
}

fn exercise(text: &str, settings: &Settings) {
    let assert_placed = |diagnostics: &[Diagnostic]| {
        for span in diagnostics.iter().filter_map(|diagnostic| diagnostic.span) {
            assert!(
                text.get(span.start as usize..span.end as usize).is_some(),
                "{span:?} is not in the text"
            );
        }
    };
    let document = match Document::open(text, settings, Keep::EveryStage) {
        Ok(document) => document,
        Err(OpenError::Unusable(diagnostics)) => return assert_placed(&diagnostics),
        Err(other) => panic!("{other}"),
    };
    assert_placed(document.diagnostics());
    let (input, output, lines) =
        (&document.stages()[0], document.last_stage(), LineIndex::new(text));
    assert_placed(&input.verify(0));
    input.live_intervals();
    input.lanes(0).map(|view| view.table(0..20, |span| lines.range(span)));
    input.check(output, CheckOptions::default());
    output.mir(Numbering::Llc);
}

#[test]
fn mangled_text_never_panics() {
    const TRIES_A_STEP: usize = 2;
    for case in Case::all() {
        let mut random = Rng::with_seed(case.seed);
        for (before, after) in case.steps().flat_map(|step| [step; TRIES_A_STEP]) {
            let text = mangle(&before.mir(Numbering::AsWritten), &mut random);
            let settings = Settings {
                passes: Vec::from_iter(after.pass_name().map(String::from)),
                ..case.settings.clone()
            };
            let outcome = catch_unwind(AssertUnwindSafe(|| exercise(&text, &settings)));
            assert!(
                outcome.is_ok(),
                "{} -run-pass={} on\n{text}",
                case.dialect.flags,
                settings.passes[0]
            );
        }
    }
}
