//! Copying text, and telling the user whether it worked.

use gloo::timers::callback::Timeout;
use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen_futures::JsFuture;

const STATUS_MILLISECONDS: u32 = 3000;

#[derive(Clone, Copy, Default)]
pub struct Clipboard {
    /// The words, and whether they tell of success.
    status: RwSignal<(String, bool)>,
    timer: StoredValue<Option<Timeout>, LocalStorage>,
}

impl Clipboard {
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
