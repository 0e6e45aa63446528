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

/// Compressing a long text holds up typing, so it waits for a longer pause.
const SAVE_DELAY_A_BYTE: Duration = Duration::from_micros(2);

/// In the tab's storage: the fragment that a page was left with, a space, and the one it was owed.
const DRAFT_KEY: &str = "lanescope-draft";

#[derive(Clone, Copy)]
pub struct Permalink {
    workspace: Workspace,
    pending_save: StoredValue<Option<TimeoutHandle>>,
    /// The workspace as it was last saved, unless it was too large.
    fragment: RwSignal<Option<String>>,
    /// Tells the history's entries apart. Each holds its number as its state.
    entry: StoredValue<f64>,
    /// Work that was still to be saved when Back or Forward left its entry.
    left_behind: StoredValue<Vec<(f64, State)>>,
    /// Why the address could not be opened or written.
    pub error: RwSignal<Option<link::Error>>,
}

impl Permalink {
    /// Opens the address, and follows it and the workspace from then on.
    pub fn connect(workspace: Workspace) -> Self {
        let permalink = Self {
            workspace,
            pending_save: StoredValue::default(),
            fragment: RwSignal::default(),
            entry: StoredValue::default(),
            left_behind: StoredValue::default(),
            error: RwSignal::default(),
        };
        permalink.entry.set_value(number_of_entry());
        permalink.open(&take_draft().unwrap_or_else(fragment_in_address));
        window_event_listener(ev::popstate, move |_| permalink.travel());
        window_event_listener(ev::pagehide, move |_| {
            permalink.keep_draft();
        });
        window_event_listener(ev::beforeunload, move |event| {
            if permalink.keep_draft().is_none() {
                event.prevent_default();
            }
        });
        Effect::new(move || {
            // A link that failed to open stays in the address bar until there is work to replace it.
            if workspace.state() != State::default() || permalink.error.get_untracked().is_none() {
                permalink.save_soon();
            }
        });
        permalink
    }

    /// The link to the workspace as it was last saved, with `query` before its fragment.
    pub fn address(self, query: &str) -> Option<String> {
        let address = location().href().ok()?;
        let page = address.split(['?', '#']).next()?;
        Some(format!("{page}{query}{}", self.fragment.get()?))
    }

    /// Writes the workspace to the address bar, and returns its link.
    pub fn save(self) -> Option<String> {
        self.cancel_save();
        let fragment = self.encode();
        self.error.set(fragment.as_ref().err().copied());
        self.fragment.set(fragment.clone().ok());
        let history = window().history().ok()?;
        let entry = self.entry.get_value().into();
        history.replace_state_with_url(&entry, "", Some(&fragment.ok()?)).ok()?;
        untrack(|| self.address(""))
    }

    /// Makes the present state one that the Back button returns to.
    pub fn checkpoint(self) {
        if let (Some(_), Ok(history)) = (self.save(), window().history()) {
            // If the browser refuses, the editor's undo still brings the text back.
            history.push_state(&JsValue::NULL, "").ok();
            self.entry.set_value(number_of_entry());
        }
    }

    /// By the time that a page hears of Back or Forward, it cannot write to the entry that it left.
    fn travel(self) {
        if self.pending_save.get_value().is_some() {
            let unsaved = untrack(|| self.workspace.state());
            self.left_behind.write_value().push((self.entry.get_value(), unsaved));
        }
        let entry = number_of_entry();
        self.entry.set_value(entry);
        let owed = self.left_behind.write_value().extract_if(.., |it| it.0 == entry).last();
        match owed {
            Some((_, state)) => {
                self.error.set(None);
                self.workspace.load(state);
            }
            None => self.open(&fragment_in_address()),
        }
    }

    fn encode(self) -> Result<String, link::Error> {
        link::encode(&untrack(|| self.workspace.state()))
    }

    fn open(self, fragment: &str) {
        self.cancel_save();
        if fragment.is_empty() {
            self.error.set(None);
            return self.workspace.load_test(EXAMPLES[0]);
        }
        let state = link::decode(fragment);
        self.error.set(state.as_ref().err().copied());
        self.workspace.load(state.unwrap_or_default());
    }

    /// By the time that a page hears of a reload, the address to load is fixed. Gives `None` if
    /// there is work that cannot be kept.
    fn keep_draft(self) -> Option<()> {
        let is_saved = self.pending_save.get_value().is_none()
            && self.fragment.get_untracked() == Some(fragment_in_address());
        if is_saved || self.workspace.input.read_untracked().is_empty() {
            return Some(());
        }
        let draft = format!("{} {}", fragment_in_address(), self.encode().ok()?);
        window().session_storage().ok()??.set_item(DRAFT_KEY, &draft).ok()
    }

    fn save_soon(self) {
        self.cancel_save();
        let save = move || {
            self.save();
        };
        let delay =
            SAVE_DELAY + SAVE_DELAY_A_BYTE * self.workspace.input.read_untracked().len() as u32;
        self.pending_save.set_value(set_timeout_with_handle(save, delay).ok());
    }

    fn cancel_save(self) {
        if let Some(handle) = self.pending_save.write_value().take() {
            handle.clear();
        }
    }
}

fn fragment_in_address() -> String {
    location().hash().unwrap_or_default()
}

/// Gives the history's present entry a number if it has none.
fn number_of_entry() -> f64 {
    let fresh = js_sys::Math::random();
    let Ok(history) = window().history() else { return fresh };
    history.state().ok().and_then(|state| state.as_f64()).unwrap_or_else(|| {
        history.replace_state(&fresh.into(), "").ok();
        fresh
    })
}

fn take_draft() -> Option<String> {
    let storage = window().session_storage().ok()??;
    let draft = storage.get_item(DRAFT_KEY).ok()??;
    storage.remove_item(DRAFT_KEY).ok()?;
    let (left_with, owed) = draft.rsplit_once(' ')?;
    (left_with == fragment_in_address()).then(|| owed.to_owned())
}
