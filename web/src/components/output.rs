//! The pane that shows the MIR at the selected stage. Editing it makes a comparison.

use lanescope_protocol::page::{Export, Pane};
use lanescope_state::Action;
use leptos::html::Div;
use leptos::prelude::*;

use super::annotations::annotate;
use super::liveness::{Subject, explain_editor};
use super::problems::FirstError;
use super::widgets::clipboard::Clipboard;
use crate::codemirror::OutputEditor;
use crate::store::Store;

#[component]
pub fn OutputPane() -> impl IntoView {
    let store = expect_context::<Store>();
    let clipboard = Clipboard::for_pane(store);
    let host = NodeRef::<Div>::new();
    let output = store.select(|state| state.work().output.clone());
    let diff = store.select(|state| state.work().diff);
    let logged = store.select(|state| Some(state.work().logged_step.as_ref()?.pass.clone()));
    let is_of_llc = store.select(|state| state.work().llc.is_some());
    let rival = store.select(|state| state.llc_sides()?.rival.clone());
    let text = move || {
        output.read().as_deref().cloned().unwrap_or_else(|| store.stage.read().text.clone())
    };

    Effect::new(move || {
        let Some(host) = host.get() else { return };
        let on_edit = move |text| store.dispatch(Action::Edit(Pane::Output, text));
        let editor = StoredValue::new_local(OutputEditor::new(&host, on_edit));
        explain_editor(&host, Subject::SelectedStage);
        Effect::new(move |revealed: Option<Option<String>>| {
            let stage = store.stage.read();
            let rival = rival.read();
            let original =
                rival.as_ref().map(|(_, text)| &**text).or(stage.previous_text.as_deref());
            let original = original.filter(|_| diff.get());
            editor.get_value().show(&text(), original);
            let function = store.selection.get().function.filter(|_| !stage.text.is_empty());
            if let Some(name) = function.as_ref().filter(|_| revealed.flatten() != function) {
                editor.get_value().reveal_function(name);
            }
            function
        });
        annotate(Pane::Output, editor.get_value().into());
    });

    let copy = move |_| match store.is_comparing.get_untracked() || store.is_stale.get_untracked() {
        true => clipboard.copy(untrack(text)),
        false => {
            let export = Export::Stage(store.selection.get_untracked());
            store.export(export, move |file| clipboard.copy_file(file));
        }
    };
    let caption = move || match store.stage.read().stage.checked_sub(1) {
        _ if logged.read().is_some() => {
            let origin = match rival.read().as_ref() {
                Some((name, _)) if diff.get() => format!("against {name}'s"),
                _ if is_of_llc.get() => "from llc".into(),
                _ => "from a log".into(),
            };
            logged.get().map(|pass| format!("after {pass}, {origin}"))
        }
        _ if output.read().is_some() => Some("given, compared with the input".to_owned()),
        _ if store.outline.read().is_none() => None,
        _ if store.is_stale.get() => Some("last good result".to_owned()),
        None => Some("before any pass".to_owned()),
        _ if store.is_comparing.get() => Some("the diff's new side".to_owned()),
        Some(pass) => store.settings.read().passes.get(pass).map(|pass| format!("after {pass}")),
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
                    aria-pressed=move || diff.get().to_string()
                    on:click=move |_| store.dispatch(Action::ShowDiff(!diff.get()))
                >
                    "Diff"
                </button>
                <button
                    class="quiet"
                    on:click=copy
                >
                    "Copy"
                </button>
            </div>
            {clipboard.caveats()}
            <div class="editor" class:result=move || output.read().is_none() || is_of_llc.get() node_ref=host></div>
            <FirstError />
        </section>
    }
}
