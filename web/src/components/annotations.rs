//! Puts problems, findings, remarks and the outcomes of CHECK lines on an editor's lines.

use lanescope_protocol::Tab;
use lanescope_protocol::explore::abbreviate;
use lanescope_protocol::lit::CheckOutcome;
use lanescope_protocol::page::Pane;
use lanescope_protocol::review::Kind;
use lanescope_state::{Standing, State};
use leptos::prelude::*;

use super::widgets::messages::MAX_SHOWN;
use crate::browser::after_render;
use crate::codemirror::{Annotation, Editor};
use crate::store::Store;

pub fn annotate(pane: Pane, editor: Editor) {
    let store = expect_context::<Store>();
    let is_busy = store.select(State::is_busy);
    let editor = StoredValue::new_local(editor);

    Effect::new(move |had_any: Option<bool>| {
        let mut problems = store.problems.get();
        problems.retain(|problem| problem.pane == pane);
        if !problems.is_empty() || had_any == Some(true) {
            editor.get_value().set_problems(&problems);
        }
        !problems.is_empty()
    });
    Effect::new(move || {
        store.stage.track();
        if store.standing.get() == Standing::Checking && !store.review.read().stages.is_empty() {
            // Until the checker has caught up, the editor moves the old marks along with the text.
        } else if store.is_stale.get() || store.conceals_liveness.get() || is_busy.get() {
            editor.get_value().set_annotations(&[]);
        } else {
            let mut annotations = findings(pane, store, store.tab.get());
            if pane == Pane::Input {
                annotations.extend(checks(store));
                annotations.extend(remarks(store, store.tab.get()));
            }
            editor.get_value().set_annotations(&annotations);
        }
    });
    show_subject(store, pane, editor);
    Effect::new(move || {
        if let Some(place) = store.revealed.get().filter(|place| place.pane == pane) {
            editor.get_value().reveal(place.range);
        }
    });
}

/// Scrolls to the point of whatever has been opened, once its verdict is in.
fn show_subject(store: Store, pane: Pane, editor: StoredValue<Editor, LocalStorage>) {
    let settled = store.select(move |state| {
        // Outside a lesson, the input's opening comments say what it is about.
        let is_wanted = pane == Pane::Output || state.lesson_view().is_some();
        let is_ready = state.is_stage_current() && state.standing() != Standing::Checking;
        is_ready.then(|| (state.opened(), is_wanted && state.work().selection.function.is_none()))
    });
    Effect::new(move |shown: Option<Option<_>>| {
        let shown = shown.flatten();
        let Some((opened, is_wanted)) = settled.get() else { return shown };
        if is_wanted && shown != Some(opened) {
            after_render(move || editor.get_value().show_subject());
        }
        Some(opened)
    });
}

/// Only what is broken takes up room, until the user opens the findings.
fn findings(pane: Pane, store: Store, tab: Tab) -> Vec<Annotation> {
    let mut annotations = Vec::new();
    for finding in store.review.read().findings.iter().take(MAX_SHOWN) {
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

fn checks(store: Store) -> Vec<Annotation> {
    let checks = store.test.get().checks.into_iter();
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
fn remarks(store: Store, tab: Tab) -> Vec<Annotation> {
    let is_broken = store.review.read().findings.iter().any(|it| it.kind <= Kind::Invalid);
    let prominent = tab == Tab::Remarks || !is_broken;
    let stage = store.stage.read();
    let annotations = stage.remarks.iter().filter_map(|remark| {
        let note = abbreviate(&remark.message);
        Some(Annotation { range: remark.range?, kind: "remark", note, prominent })
    });
    annotations.collect()
}
