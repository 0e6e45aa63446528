//! Copying text, and telling the user whether it worked.

use gloo::timers::callback::Timeout;
use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen_futures::JsFuture;

use super::messages::message;
use crate::store::Store;

const STATUS_MILLISECONDS: u32 = 3000;

#[derive(Clone, Copy, Default)]
pub struct Clipboard {
    /// The words, and whether they tell of success.
    status: RwSignal<(String, bool)>,
    /// Why the file that was last copied may not work in llc. These stay until they are dismissed.
    caveats: RwSignal<Vec<String>>,
    timer: StoredValue<Option<Timeout>, LocalStorage>,
}

impl Clipboard {
    /// Its caveats go when the text that they are about changes.
    pub fn for_pane(store: Store) -> Self {
        let clipboard = Self::default();
        let subject = store.select(|state| (state.revision(), state.work().selection.stage));
        Effect::new(move || {
            subject.get();
            clipboard.caveats.maybe_update(|caveats| !std::mem::take(caveats).is_empty());
        });
        clipboard
    }

    pub fn copy(self, text: String) {
        self.copy_and_tell(text, "Copied");
    }

    pub fn copy_and_tell(self, text: String, success: &'static str) {
        self.status.set(Default::default());
        spawn_local(async move {
            let clipboard = window().navigator().clipboard();
            // Browsers have no clipboard for a page served over plain HTTP.
            if !clipboard.is_undefined()
                && JsFuture::from(clipboard.write_text(&text)).await.is_ok()
            {
                self.tell(success.into(), true);
            } else {
                self.refuse("the browser would not allow it");
            }
        });
    }

    pub fn copy_or_refuse(self, text: Result<String, String>) {
        match text {
            Ok(text) => self.copy(text),
            Err(reason) => self.refuse(&reason),
        }
    }

    /// Copies a file for llc, and tells of its caveats.
    pub fn copy_file(self, file: Result<String, String>) {
        self.caveats.set(file.as_deref().map(caveats_in).unwrap_or_default());
        self.copy_or_refuse(file);
    }

    pub fn caveats(self) -> impl IntoView {
        let list = move || {
            let caveats = Some(self.caveats.get()).filter(|caveats| !caveats.is_empty())?;
            let caveats =
                caveats.iter().map(|it| message("warning", None, it, None)).collect_view();
            Some(view! {
                <div>{caveats}</div>
                <button class="quiet" on:click=move |_| self.caveats.write().clear()>"Dismiss"</button>
            })
        };
        view! { <div class="caveats" role="status">{list}</div> }
    }

    /// Says why there is nothing to copy.
    pub fn refuse(self, reason: &str) {
        self.tell(format!("Not copied: {reason}"), false);
    }

    fn tell(self, words: String, is_success: bool) {
        self.status.try_set((words, is_success));
        let clear = move || drop(self.status.try_set(Default::default()));
        self.timer.try_set_value(Some(Timeout::new(STATUS_MILLISECONDS, clear)));
    }

    pub fn status(self) -> impl IntoView {
        view! {
            <span class="copy-status" class:refused=move || !self.status.read().1 role="status">
                {move || self.status.get().0}
            </span>
        }
    }
}

/// The `# NOTE:` lines at the top of an exported file.
pub fn caveats_in(file: &str) -> Vec<String> {
    let comments = file.lines().take_while(|line| line.starts_with('#'));
    comments.filter_map(|line| line.strip_prefix("# NOTE: ")).map(String::from).collect()
}
