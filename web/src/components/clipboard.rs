//! Copying text, and telling the user whether it worked.

use std::time::Duration;

use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen_futures::JsFuture;

const STATUS_TIME: Duration = Duration::from_secs(3);

#[derive(Clone, Copy, Default)]
pub struct Clipboard {
    status: RwSignal<String>,
}

impl Clipboard {
    pub fn copy(self, text: String) {
        spawn_local(async move {
            let clipboard = window().navigator().clipboard();
            // Browsers have no clipboard for a page served over plain HTTP.
            let copied = !clipboard.is_undefined()
                && JsFuture::from(clipboard.write_text(&text)).await.is_ok();
            self.tell(if copied { "Copied" } else { "The browser would not copy it" }.into());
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
        self.tell(format!("Not copied: {reason}"));
    }

    fn tell(self, status: String) {
        self.status.set(status);
        set_timeout(move || drop(self.status.try_set(String::new())), STATUS_TIME);
    }

    pub fn status(self) -> impl IntoView {
        view! { <span class="copy-status" role="status">{self.status}</span> }
    }
}
