//! Files, fragments, diffs, dumps and logs, and all that follows reading.

use fastrand::Rng;
use lanescope_core::{
    Document, Keep, LivenessFormat, Log, Numbering, OpenError, Reducer, diff_sides, export_lit_test,
};
use lanescope_protocol::check::CheckOptions;
use lanescope_protocol::{Diagnostic, Settings, State};

use crate::assert_within;
use crate::corpus::{Corpus, Sample};
use crate::mutate::mutate;

const MARKS: &str = "undef |dead |killed |implicit-def |implicit |early-clobber |internal |def |\
    , implicit %0|, implicit-def %1|, %0|, 0|$noreg|%0|%1 = |%bb.0|, %bb.1|bb.1:|BB#1|.sub0|:_(s32)|\
    (tied-def 0)|%stack.0|%subreg.sub1|%jump-table.0|PHI |COPY |KILL |BUNDLE |IMPLICIT_DEF|DBG_VALUE |\
    REG_SEQUENCE |INSERT_SUBREG |EXTRACT_SUBREG |SUBREG_TO_REG |INLINEASM |successors: |liveins: | {|}|\
    (|)|<|>|[|]|[[|\"|'|`|:|;|#|-|+|*|&|!|@|\\|\n|\r|\t|\0|é|🦀|\u{a0}|\x1b[32m|---|...|```|@@";

pub fn make(corpus: &Corpus, random: &mut Rng) -> State {
    let (sample, donor) = (corpus.pick(random), &corpus.pick(random).text);
    let marks: Vec<&str> = MARKS.split('|').collect();
    let mutated = |text: &str, random: &mut Rng| mutate(text, donor, &marks, random);
    let original = match random.u8(..10) {
        0 | 1 => fragment(&sample.text, random),
        2 => diff(&sample.text, &mutated(&sample.text, random), random),
        3 => dumps(sample, Keep::LastStage),
        4 => dumps(sample, Keep::EveryStage),
        _ => sample.text.clone(),
    };
    let mut settings = sample.settings.clone();
    match random.u8(..12) {
        0 => settings = Settings::default(),
        1 => settings.triple.clone_from(&corpus.pick(random).settings.triple),
        2 => settings.stress_regalloc = Some(random.u32(..6)),
        3 => settings.enable_subreg_liveness = Some(random.bool()),
        _ => {}
    }
    if settings.passes.is_empty() || random.bool() {
        let stretch = corpus.passes.iter().skip(random.usize(..corpus.passes.len()));
        settings.passes = stretch.take(random.usize(1..6)).cloned().collect();
    }
    settings.passes.retain(|pass| corpus.passes.contains(pass));
    let input = wrapped(mutated(&original, random), random);
    State { input, output: Some(original), settings, ..State::default() }
}

fn fragment(text: &str, random: &mut Rng) -> String {
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    let first = random.usize(..=lines.len());
    lines[first..].iter().take(random.usize(1..30)).copied().collect()
}

fn diff(old: &str, new: &str, random: &mut Rng) -> String {
    let marked = old.lines().zip(new.lines()).map(|(old, new)| match random.u8(..30) {
        _ if old != new => format!("-{old}\n+{new}\n"),
        0 => "@@ -1,2 +1,2 @@\n".into(),
        _ => format!(" {old}\n"),
    });
    marked.collect()
}

/// The stages as llc would dump them, with their intervals.
fn dumps(sample: &Sample, keep: Keep) -> String {
    let Ok(document) = Document::open(&sample.text, &sample.settings, keep) else {
        return sample.text.clone();
    };
    let banner = "# *** IR Dump After Some Pass (some-pass) ***:\n";
    document.stages().iter().flat_map(|stage| [banner.into(), stage.live_intervals()]).collect()
}

fn wrapped(text: String, random: &mut Rng) -> String {
    let each_line = |start, end| text.lines().flat_map(|line| [start, line, end]).collect();
    match random.u8(..40) {
        0 => each_line("> ", "\r\n"),
        1 => each_line("\u{a0}\t", "\r"),
        2 => format!("\u{feff}Look:\n```\n{text}```\n"),
        3 => text.replace(' ', "\u{a0}"),
        4 => text[..text.floor_char_boundary(random.usize(..=text.len()))].into(),
        _ => text,
    }
}

/// Returns whether the input could be read.
pub fn run(State { input, output, settings, .. }: &State) -> bool {
    let options = CheckOptions::default();
    if let Ok(Some(log)) = Log::open(input) {
        for step in 0..log.functions()[0].steps.len() {
            log.check(0, step, settings, options).unwrap();
        }
    }
    let Some(document) = open(input, settings) else { return false };
    let (first, last) = (&document.stages()[0], document.last_stage());
    for function in 0..first.function_names().count() {
        assert_placed(input, &first.verify(function));
        assert_placed(input, &last.verify(function));
        assert_placed(input, &last.remarks(function));
        first.pasted_intervals(function);
    }
    first.live_intervals();
    last.mir(Numbering::Llc);
    first.check(last, options);
    let other = diff_sides(input).map(|[_, new]| new).or(output.clone()).unwrap_or_default();
    if let Some(other) = open(&other, &document.settings_for_output(&other, settings)) {
        first.check(other.last_stage(), options);
        other.last_stage().check(first, options);
    }
    // The slower uses take turns.
    match input.len() % 8 {
        0 => drop(first.draw_liveness(LivenessFormat::Text)),
        1 => drop(last.draw_liveness(LivenessFormat::Svg)),
        2 => drop(export_lit_test(input, settings, None)),
        3 => {
            if let Ok(mut reducer) = Reducer::new(input, settings, options, None) {
                (0..20).find(|_| reducer.step().is_done);
            }
        }
        _ => {}
    }
    true
}

fn open(text: &str, settings: &Settings) -> Option<Document> {
    match Document::open(text, settings, Keep::EveryStage) {
        Ok(document) => {
            assert_placed(text, document.diagnostics());
            Some(document)
        }
        Err(OpenError::Unusable(diagnostics)) => {
            assert!(diagnostics.iter().any(Diagnostic::is_error), "a refusal has no error");
            assert_placed(text, &diagnostics);
            None
        }
        Err(other) => panic!("{other}"),
    }
}

fn assert_placed(text: &str, diagnostics: &[Diagnostic]) {
    for diagnostic in diagnostics {
        assert_within(text, diagnostic.span, &diagnostic.message);
    }
}
