//! The page's keyboard shortcuts, and the list of them.

use lanescope_state::Action;
use leptos::ev::KeyboardEvent;
use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::JsCast;
use web_sys::HtmlElement;

use crate::browser::{focus, listen, store_for_offline};
use crate::store::Store;

/// A heading, and its keys with what they do. `+` joins keys, and `, ` parts alternatives.
const SHORTCUTS: &[(&str, &[(&str, &str)])] = &[
    (
        "Anywhere",
        &[
            ("Alt+I, Alt+O", "Go to the input, the output"),
            ("Alt+U", "Go to the tabs"),
            ("Alt+J, Alt+K", "Show the stage before, after"),
            ("Ctrl+S", "Copy the link"),
            ("Alt+/", "Show this list"),
        ],
    ),
    (
        "In an editor",
        &[
            ("F1", "Explain the word at the cursor"),
            ("Ctrl+Space", "Complete it"),
            ("F8", "Go to the next problem"),
            ("Ctrl+F", "Find and replace"),
            ("Ctrl+Z", "Undo"),
        ],
    ),
    (
        "In the table of lanes",
        &[
            ("←, ↑, ↓, →", "Ask why a lane is live"),
            ("PgUp, PgDn, Home, End", "Move further"),
            ("Esc", "Clear the selection"),
        ],
    ),
    (
        "In a workshop",
        &[
            ("Alt+PgUp, Alt+PgDn", "Go to a lesson's step before, after"),
            ("Alt+Shift+P", "Switch presenter mode"),
            ("Alt+Shift+Q", "Switch the quiz"),
            ("Space, Shift+↓", "Tick a cell of the quiz, a run"),
            ("Enter", "Check the quiz, or try again"),
            ("M", "Explain the next mistake"),
        ],
    ),
];

#[component]
pub fn Help() -> impl IntoView {
    let store = expect_context::<Store>();
    listen("keydown", move |event: &KeyboardEvent| {
        if run_shortcut(event, store).is_some() {
            event.prevent_default();
        }
    });

    let is_stored = RwSignal::new(false);
    // The other targets' tables must not hold up the first result.
    let has_answered = Memo::new(move |had| had == Some(&true) || store.outline.read().is_some());
    Effect::new(move || {
        if has_answered.get() {
            spawn_local(async move { is_stored.set(store_for_offline().await.is_truthy()) });
        }
    });
    let offline = move || match is_stored.get() {
        true => "Lanescope is stored in this browser, and works offline.",
        false => "Lanescope is not yet stored for offline use.",
    };

    let groups = SHORTCUTS.iter().map(|(heading, shortcuts)| {
        let rows = shortcuts.iter().map(|(keys, effect)| {
            let keys = keys.split(", ").map(|key| view! { <kbd>{key}</kbd> }).collect_view();
            view! { <dt>{keys}</dt> <dd>{*effect}</dd> }
        });
        view! { <p class="popover-title">{*heading}</p> <dl>{rows.collect_view()}</dl> }
    });
    view! {
        <button id="help-button" popovertarget="help" aria-label="Keyboard shortcuts" title="Keyboard shortcuts (Alt+/)">
            "?"
        </button>
        <div id="help" class="popover" popover="auto" tabindex="0">
            {groups.collect_view()}
            <p class="hint">"Tab reaches everything else. On a Mac, use ⌘ for Ctrl, except to complete."</p>
            <p class="hint">{offline}</p>
        </div>
    }
}

/// Gives `None` if the keys are not a shortcut.
fn run_shortcut(event: &KeyboardEvent, store: Store) -> Option<()> {
    let element = |selector| -> Option<HtmlElement> {
        document().query_selector(selector).ok()??.dyn_into().ok()
    };
    let step = |by| {
        let stage = store.stage.read_untracked().stage.saturating_add_signed(by);
        let is_comparing = store.is_comparing.get_untracked();
        let last = if is_comparing { 1 } else { store.settings.read_untracked().passes.len() };
        store.dispatch(Action::SelectStage(stage.min(last)));
    };
    let is_command = event.ctrl_key() || event.meta_key();
    // With Alt, a Mac's `key` is another character, so those go by position.
    match (is_command, event.alt_key(), event.code().as_str()) {
        _ if event.shift_key() => return None,
        (true, false, _) if event.key() == "s" => element("#share-button")?.click(),
        (false, true, "Slash") => element("#help-button")?.click(),
        (false, true, "KeyI") => focus(".pane:not(.output) .cm-content")?,
        (false, true, "KeyO") => focus(".output .cm-content")?,
        (false, true, "KeyU") => focus("[role=tab][aria-selected=true]")?,
        (false, true, "KeyJ") => step(-1),
        (false, true, "KeyK") => step(1),
        _ => return None,
    }
    Some(())
}
