//! The pane that shows the MIR at the selected stage. Editing it makes a comparison.

use lanescope_protocol::page::Pane;
use leptos::html::Div;
use leptos::prelude::*;

use super::annotations::annotate;
use super::clipboard::Clipboard;
use super::liveness::{Subject, explain_editor};
use super::messages::FirstError;
use crate::codemirror::OutputEditor;
use crate::results::{Results, is_comparing};
use crate::workspace::Workspace;

#[component]
pub fn OutputPane() -> impl IntoView {
    let workspace = expect_context::<Workspace>();
    let results = expect_context::<Results>();
    let clipboard = Clipboard::default();
    let host = NodeRef::<Div>::new();
    let text = move || workspace.output.get().unwrap_or_else(|| results.stage.read().text.clone());

    Effect::new(move || {
        let Some(host) = host.get() else { return };
        let on_edit = move |text| workspace.compare_with(Some(text));
        let editor = StoredValue::new_local(OutputEditor::new(&host, on_edit));
        explain_editor(&host, Subject::SelectedStage);
        Effect::new(move |revealed: Option<Option<String>>| {
            let stage = results.stage.read();
            let original = stage.previous_text.as_deref().filter(|_| workspace.diff.get());
            editor.get_value().show(&text(), original);
            let function = workspace.function.get().filter(|_| !stage.text.is_empty());
            if let Some(name) = function.as_ref().filter(|_| revealed.flatten() != function) {
                editor.get_value().reveal_function(name);
            }
            function
        });
        annotate(Pane::Output, editor.get_value().into());
    });

    let caption = move || match results.stage.read().stage.checked_sub(1) {
        _ if workspace.output.read().is_some() => Some("yours, compared with the input".to_owned()),
        _ if results.outline.read().is_none() => None,
        _ if results.stale.get() => Some("last good result".to_owned()),
        None => Some("before any pass".to_owned()),
        _ if is_comparing(workspace, results) => Some("the diff's new side".to_owned()),
        Some(pass) => {
            workspace.settings.read().passes.get(pass).map(|pass| format!("after {pass}"))
        }
    };
    view! {
        <section class="pane output">
            <div class="pane-bar">
                <h2>"Output"</h2>
                <span class="caption">{caption}</span>
                {clipboard.status()}
                <button
                    class="quiet"
                    title="Mark what this stage's pass changed"
                    aria-pressed=move || workspace.diff.get().to_string()
                    on:click=move |_| workspace.diff.update(|diff| *diff = !*diff)
                >
                    "Diff"
                </button>
                <button
                    class="quiet"
                    on:click=move |_| clipboard.copy(untrack(text))
                >
                    "Copy"
                </button>
            </div>
            <div class="editor" class:result=move || workspace.output.read().is_none() node_ref=host></div>
            <FirstError />
        </section>
    }
}
