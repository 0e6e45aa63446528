//! The pane that the user types in.

use lanescope_protocol::TextRange;
use lanescope_protocol::page::{Pane, Place};
use leptos::html::Div;
use leptos::prelude::*;

use super::annotations::annotate;
use super::lit::Exports;
use super::liveness::{RangesSwitch, Subject, explain_editor};
use super::messages::Assumptions;
use crate::codemirror::InputEditor;
use crate::results::{Results, is_comparing};
use crate::workspace::Workspace;

/// Lets any component point at a place in either pane.
#[derive(Clone, Copy)]
pub struct Reveal {
    pub place: RwSignal<Option<Place>>,
    /// Whether the stage on show was read from the output pane.
    is_from_output: Signal<bool>,
}

impl Reveal {
    pub fn new(workspace: Workspace, results: Results) -> Self {
        let is_from_output = Signal::derive(move || {
            is_comparing(workspace, results) && results.stage.read().stage > 0
        });
        Self { place: RwSignal::new(None), is_from_output }
    }

    /// Points at where an instruction of the stage on show came from.
    pub fn show(self, origin: Option<TextRange>) {
        let pane = if self.is_from_output.get_untracked() { Pane::Output } else { Pane::Input };
        self.place.set(origin.map(|range| Place { pane, range }));
    }
}

#[component]
pub fn InputPane() -> impl IntoView {
    let input = expect_context::<Workspace>().input;
    let host = NodeRef::<Div>::new();

    Effect::new(move || {
        let Some(host) = host.get() else { return };
        // Handing a long text back to the editor that it came from would slow typing down.
        let typed = StoredValue::new(None);
        let on_edit = move |text: String| {
            typed.set_value(Some(text.clone()));
            input.set(text);
        };
        let editor =
            StoredValue::new_local(InputEditor::new(&host, &input.read_untracked(), on_edit));
        explain_editor(&host, Subject::Input);
        Effect::new(move || {
            let text = input.read();
            if typed.write_value().take().as_ref() != Some(&*text) {
                editor.get_value().set_text(&text);
            }
        });
        annotate(Pane::Input, editor.get_value().into());
    });

    view! {
        <section class="pane">
            <div class="pane-bar">
                <h2>"Input"</h2>
                <span class="caption"></span>
                <Exports />
                <RangesSwitch />
            </div>
            <div class="editor" node_ref=host></div>
            <Assumptions />
        </section>
    }
}
