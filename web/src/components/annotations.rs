//! Puts problems, findings, remarks and the outcomes of CHECK lines on an editor's lines.

use lanescope_protocol::Tab;
use lanescope_protocol::explore::abbreviate;
use lanescope_protocol::lit::CheckOutcome;
use lanescope_protocol::page::Pane;
use lanescope_protocol::review::Kind;
use leptos::prelude::*;

use super::input::Reveal;
use super::liveness::Quiz;
use super::messages::MAX_SHOWN;
use crate::codemirror::{Annotation, Editor};
use crate::results::Results;
use crate::workspace::Workspace;

pub fn annotate(pane: Pane, editor: Editor) {
    let results = expect_context::<Results>();
    let tab = expect_context::<Workspace>().tab;
    let reveal = expect_context::<Reveal>();
    let quiz = expect_context::<Quiz>();
    let editor = StoredValue::new_local(editor);

    Effect::new(move |had_any: Option<bool>| {
        let mut problems = results.problems.get();
        problems.retain(|problem| problem.pane == pane);
        if !problems.is_empty() || had_any == Some(true) {
            editor.get_value().set_problems(&problems);
        }
        !problems.is_empty()
    });
    Effect::new(move || {
        results.stage.track();
        // Until the engine has caught up, the editor moves the old marks along with the text.
        if results.stale.get() || quiz.conceals() {
            editor.get_value().set_annotations(&[]);
        } else if !results.checking.get() {
            let mut annotations = findings(pane, results, tab.get());
            if pane == Pane::Input {
                annotations.extend(checks(results));
                annotations.extend(remarks(results, tab.get()));
            }
            editor.get_value().set_annotations(&annotations);
        }
    });
    Effect::new(move || {
        if let Some(place) = reveal.place.get().filter(|place| place.pane == pane) {
            editor.get_value().reveal(place.range);
        }
    });
}

/// Only what is broken takes up room, until the user opens the findings.
fn findings(pane: Pane, results: Results, tab: Tab) -> Vec<Annotation> {
    let mut annotations = Vec::new();
    for finding in results.review.read().findings.iter().take(MAX_SHOWN) {
        let marks = finding.marks.iter().filter(|mark| mark.place.pane == pane);
        annotations.extend(marks.map(|mark| Annotation {
            range: mark.place.range,
            kind: finding.kind.name(),
            note: abbreviate(&mark.label),
            prominent: finding.kind <= Kind::Invalid || tab == Tab::Findings,
        }));
    }
    annotations
}

fn checks(results: Results) -> Vec<Annotation> {
    let checks = results.test.get().checks.into_iter();
    let annotations = checks.filter_map(|check| {
        let (kind, note) = match check.outcome {
            CheckOutcome::Passed => ("passed", String::new()),
            CheckOutcome::Failed(reason) => ("failed", reason),
            CheckOutcome::NotReached => return None,
        };
        Some(Annotation { range: check.range?, kind, prominent: !note.is_empty(), note })
    });
    annotations.collect()
}

/// They make way for a finding.
fn remarks(results: Results, tab: Tab) -> Vec<Annotation> {
    let is_broken = results.review.read().findings.iter().any(|it| it.kind <= Kind::Invalid);
    let prominent = tab == Tab::Remarks || !is_broken;
    let stage = results.stage.read();
    let annotations = stage.remarks.iter().filter_map(|remark| {
        let note = abbreviate(&remark.message);
        Some(Annotation { range: remark.range?, kind: "remark", note, prominent })
    });
    annotations.collect()
}
