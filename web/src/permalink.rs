//! Keeps the address bar and the workspace in step, so that a reload keeps the user's work.

use std::time::Duration;

use lanescope_protocol::{State, link};
use leptos::ev;
use leptos::prelude::*;
use wasm_bindgen::JsValue;

use crate::examples::EXAMPLES;
use crate::workspace::Workspace;

/// Browsers limit how often a page may rewrite its address.
const SAVE_DELAY: Duration = Duration::from_millis(300);

#[derive(Clone, Copy)]
pub struct Permalink {
    workspace: Workspace,
    pending_save: StoredValue<Option<TimeoutHandle>>,
    /// Why the address could not be opened or written.
    pub error: RwSignal<Option<link::Error>>,
}

impl Permalink {
    /// Opens the address, and follows it and the workspace from then on.
    pub fn connect(workspace: Workspace) -> Self {
        let permalink =
            Self { workspace, pending_save: StoredValue::new(None), error: RwSignal::new(None) };
        permalink.open();
        window_event_listener(ev::popstate, move |_| permalink.open());
        window_event_listener(ev::beforeunload, move |_| permalink.save_if_pending());
        Effect::new(move || {
            // A link that failed to open stays in the address bar until there is work to replace it.
            if workspace.state() != State::default() || permalink.error.get_untracked().is_none() {
                permalink.save_soon();
            }
        });
        permalink
    }

    /// Writes the workspace to the address bar, and returns the address.
    pub fn save(self) -> Option<String> {
        self.cancel_save();
        let fragment = link::encode(&untrack(|| self.workspace.state()));
        self.error.set(fragment.as_ref().err().copied());
        let history = window().history().ok()?;
        history.replace_state_with_url(&JsValue::NULL, "", Some(&fragment.ok()?)).ok()?;
        location().href().ok()
    }

    /// Makes the present state one that the Back button returns to.
    pub fn checkpoint(self) {
        if let (Some(_), Ok(history)) = (self.save(), window().history()) {
            // If the browser refuses, the editor's undo still brings the text back.
            history.push_state(&JsValue::NULL, "").ok();
        }
    }

    fn open(self) {
        self.cancel_save();
        let fragment = location().hash().unwrap_or_default();
        if fragment.is_empty() {
            self.error.set(None);
            return self.workspace.load_test(EXAMPLES[0]);
        }
        let state = link::decode(&fragment);
        self.error.set(state.as_ref().err().copied());
        self.workspace.load(state.unwrap_or_default());
    }

    fn save_soon(self) {
        self.cancel_save();
        let handle = set_timeout_with_handle(move || self.save_if_pending(), SAVE_DELAY);
        self.pending_save.set_value(handle.ok());
    }

    fn save_if_pending(self) {
        if self.pending_save.get_value().is_some() {
            self.save();
        }
    }

    fn cancel_save(self) {
        if let Some(handle) = self.pending_save.write_value().take() {
            handle.clear();
        }
    }
}
