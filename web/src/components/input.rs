//! The pane that the user types in.

use lanescope_protocol::page::Pane;
use lanescope_state::{Action, Shared};
use leptos::html::Div;
use leptos::prelude::*;

use super::annotations::annotate;
use super::lit::Exports;
use super::liveness::{RangesSwitch, Subject, explain_editor};
use super::problems::Assumptions;
use super::widgets::clipboard::Clipboard;
use crate::codemirror::InputEditor;
use crate::store::Store;

#[component]
pub fn InputPane() -> impl IntoView {
    let store = expect_context::<Store>();
    let input = store.select(|state| state.work().input.clone());
    let clipboard = Clipboard::for_pane(store);
    let caption =
        store.select(|state| Some(format!("before {}", state.work().logged_step.as_ref()?.pass)));
    let is_of_llc = store.select(|state| state.work().llc.is_some());
    let host = NodeRef::<Div>::new();

    Effect::new(move || {
        let Some(host) = host.get() else { return };
        // Handing a long text back to the editor that it came from would slow typing down.
        let in_editor = StoredValue::new(Shared::default());
        let on_edit = move |text: String, is_whole: bool| {
            store.dispatch(if is_whole {
                Action::Replace(text)
            } else {
                Action::Edit(Pane::Input, text)
            });
            in_editor.set_value(store.peek(|state| state.work().input.clone()));
        };
        let editor = StoredValue::new_local(InputEditor::new(&host, on_edit));
        explain_editor(&host, Subject::Input);
        Effect::new(move || {
            let text = input.get();
            if text != *in_editor.read_value() {
                editor.get_value().set_text(&text);
                in_editor.set_value(text);
            }
        });
        annotate(Pane::Input, editor.get_value().into());
    });

    view! {
        <section class="pane">
            <div class="pane-bar">
                <h2>"Input"</h2>
                <span class="caption">{caption}</span>
                <Exports clipboard />
                <RangesSwitch />
            </div>
            {clipboard.caveats()}
            <div class="editor" class:result=is_of_llc node_ref=host></div>
            <Assumptions />
        </section>
    }
}
