//! The pane that the user types in.

use lanescope_protocol::TextRange;
use leptos::html::Div;
use leptos::prelude::*;

use super::liveness::{RangesSwitch, Subject, explain_editor};
use crate::codemirror::InputEditor;
use crate::results::Results;
use crate::workspace::Workspace;

/// Lets any component point at a place in the input.
#[derive(Clone, Copy, Default)]
pub struct Reveal(RwSignal<Option<TextRange>>);

impl Reveal {
    pub fn show(self, range: Option<TextRange>) {
        self.0.set(range);
    }
}

#[component]
pub fn InputPane() -> impl IntoView {
    let input = expect_context::<Workspace>().input;
    let results = expect_context::<Results>();
    let reveal = expect_context::<Reveal>();
    let host = NodeRef::<Div>::new();

    Effect::new(move || {
        let Some(host) = host.get() else { return };
        let editor = InputEditor::new(&host, &input.read_untracked(), move |text| input.set(text));
        let editor = StoredValue::new_local(editor);
        explain_editor(&host, Subject::Input);
        Effect::new(move || editor.get_value().set_text(&input.read()));
        Effect::new(move || editor.get_value().set_problems(&results.problems.read()));
        Effect::new(move || {
            if let Some(range) = reveal.0.get() {
                editor.get_value().reveal(range);
            }
        });
    });

    view! {
        <section class="pane">
            <div class="pane-bar"><h2>"Input"</h2> <span class="caption"></span> <RangesSwitch /></div>
            <div class="editor" node_ref=host></div>
        </section>
    }
}
