//! Keeps the address bar in step with the work, so that a reload keeps it, and follows Back and Forward.

use gloo::history::{BrowserHistory, History};
use gloo::storage::{SessionStorage, Storage};
use gloo::timers::callback::Timeout;
use lanescope_protocol::{State as Link, link};
use lanescope_state::{Action, Entry, State};
use leptos::prelude::*;
use web_sys::Event;

use super::page::listen;
use crate::examples::examples;
use crate::store::Store;

/// Browsers limit how often a page may rewrite its address.
const SAVE_DELAY_MILLISECONDS: u32 = 300;

/// Compressing a long text holds up typing, so it waits a millisecond longer for each of these.
const BYTES_A_MILLISECOND: usize = 500;

/// Firefox refuses an address of more than a mebibyte. A longer link is kept as a draft.
const LONGEST_FRAGMENT: usize = 1_000_000;

/// In the tab's storage: the fragment that a page was left with, a space, and the one it was owed.
const DRAFT_KEY: &str = "lanescope-draft";

#[derive(Clone, Copy)]
pub struct Address {
    store: Store,
    pending_save: StoredValue<Option<Timeout>, LocalStorage>,
    /// The work as it was last saved.
    fragment: RwSignal<Option<Result<String, link::Error>>>,
    /// The ids that gloo has given to the entries of this visit.
    entries: StoredValue<Vec<(u32, Entry)>>,
}

impl Address {
    pub fn new(store: Store) -> Self {
        let (fragment, entries) = Default::default();
        Self { store, pending_save: StoredValue::new_local(None), fragment, entries }
    }

    /// Opens the address, and follows it and the work from then on.
    pub fn connect(self) {
        self.open(take_draft().unwrap_or_else(fragment_in_address));
        listen("popstate", move |_: &Event| self.travel());
        listen("pagehide", move |_: &Event| self.keep_draft().unwrap_or_default());
        listen("beforeunload", move |event: &Event| {
            if self.keep_draft().is_none() {
                event.prevent_default();
            }
        });
        let work =
            self.store.select(|state| state.link_error().is_none().then(|| state.work().clone()));
        Effect::new(move || {
            let save_soon = |bytes: usize| {
                let delay = SAVE_DELAY_MILLISECONDS + (bytes / BYTES_A_MILLISECOND) as u32;
                Timeout::new(delay, move || drop(self.save()))
            };
            self.pending_save
                .set_value(work.read().as_ref().map(|work| save_soon(work.input.len())));
        });
    }

    /// The link to the work as it was last saved, with `query` before its fragment.
    pub fn link(self, query: &str) -> Option<String> {
        let address = location().href().ok()?;
        let page = address.split(['?', '#']).next()?;
        Some(format!("{page}{query}{}", self.fragment.get()?.ok()?))
    }

    /// Why the work has no link.
    pub fn error(self) -> Option<link::Error> {
        self.fragment.read().as_ref()?.as_ref().err().copied()
    }

    /// Writes the work to the address bar, and returns its link.
    pub fn save(self) -> Option<String> {
        self.pending_save.set_value(None);
        let fragment = self.encode();
        if write(&fragment) {
            self.claim(self.store.peek(State::entry));
        }
        self.fragment.set(Some(fragment));
        untrack(|| self.link(""))
    }

    pub fn push(self, left: &Link, entry: Entry) {
        let history = BrowserHistory::new();
        let id = history.location().id();
        let left_entry =
            self.entries.read_value().iter().find(|it| Some(it.0) == id).map(|it| it.1);
        if let Some(left_entry) = left_entry.filter(|_| write(&link::encode(left))) {
            self.claim(left_entry);
        }
        history.push(fragment_in_address());
        self.claim(entry);
    }

    /// Notes that the browser's present entry is the state's `entry`.
    fn claim(self, entry: Entry) {
        let mut entries = self.entries.write_value();
        entries.retain(|(_, other)| *other != entry);
        entries.extend(BrowserHistory::new().location().id().map(|id| (id, entry)));
    }

    fn travel(self) {
        let id = BrowserHistory::new().location().id();
        let known = self.entries.read_value().iter().find(|it| Some(it.0) == id).map(|it| it.1);
        match known.filter(|&entry| self.store.peek(|state| state.remembers(entry))) {
            Some(entry) => self.store.dispatch(Action::Travel(entry)),
            None => self.open(fragment_in_address()),
        }
    }

    fn open(self, fragment: String) {
        let fragment = if fragment.is_empty() { first_example() } else { fragment };
        self.store.dispatch(Action::OpenAddress(fragment));
        // That gives the entry an id.
        BrowserHistory::new().replace(fragment_in_address());
        self.claim(self.store.peek(State::entry));
    }

    fn encode(self) -> Result<String, link::Error> {
        link::encode(&self.store.peek(|state| state.work().link()))
    }

    /// By the time that a page hears of a reload, the address to load is fixed. Gives `None` if
    /// there is work that cannot be kept.
    fn keep_draft(self) -> Option<()> {
        let is_saved = self.pending_save.read_value().is_none()
            && self.fragment.get_untracked() == Some(Ok(fragment_in_address()));
        if is_saved || self.store.peek(|state| state.work().is_empty()) {
            return Some(());
        }
        let draft = format!("{} {}", fragment_in_address(), self.encode().ok()?);
        storage()?.set_item(DRAFT_KEY, &draft).ok()
    }
}

/// Returns whether the address bar could take it.
fn write(fragment: &Result<String, link::Error>) -> bool {
    let fragment = fragment.as_ref().ok().filter(|fragment| fragment.len() <= LONGEST_FRAGMENT);
    fragment.map(|fragment| BrowserHistory::new().replace(fragment.as_str())).is_some()
}

fn fragment_in_address() -> String {
    BrowserHistory::new().location().hash().to_owned()
}

fn first_example() -> String {
    let input = examples().next().map(|example| example.text.into()).unwrap_or_default();
    link::encode(&Link { input, diff: true, follows_input: true, ..Link::default() })
        .unwrap_or_default()
}

/// Where cookies are blocked, as they often are in an iframe, gloo would throw.
fn storage() -> Option<web_sys::Storage> {
    window().session_storage().ok()?.map(|_| SessionStorage::raw())
}

fn take_draft() -> Option<String> {
    let draft = storage()?.get_item(DRAFT_KEY).ok()??;
    SessionStorage::delete(DRAFT_KEY);
    let (left_with, owed) = draft.rsplit_once(' ')?;
    (left_with == fragment_in_address()).then(|| owed.to_owned())
}
