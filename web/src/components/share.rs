//! The button that copies the permalink.

use leptos::prelude::*;

use super::clipboard::Clipboard;
use crate::permalink::Permalink;

/// About where chat tools cut a link.
const SAFE_LENGTH: usize = 2000;

#[component]
pub fn Share() -> impl IntoView {
    let permalink = expect_context::<Permalink>();
    let clipboard = Clipboard::default();
    let link = RwSignal::new(None::<String>);
    let share = move |_| {
        let address = permalink.save();
        link.set(address.clone());
        if let Some(address) = address {
            clipboard.copy(address);
        }
    };
    let advice = move || match link.read().as_ref().map(String::len) {
        None => "This text is too large for a link.".to_owned(),
        Some(length) if length > SAFE_LENGTH => {
            format!("{length} characters. Chat tools may cut a link this long.")
        }
        Some(length) => {
            format!("{length} characters. The link holds everything; nothing is uploaded.")
        }
    };
    view! {
        <button class="primary" popovertarget="share" popovertargetaction="show" on:click=share>
            "Share"
        </button>
        <div id="share" class="popover" popover="auto">
            <p class="popover-title">"Link to this state" {clipboard.status()}</p>
            <input
                type="text"
                readonly
                aria-label="Permalink"
                prop:value=move || link.get().unwrap_or_default()
                on:focus:target=|event| event.target().select()
            />
            <p class="hint">{advice}</p>
        </div>
    }
}
