//! The button that copies the permalink, and the other ways to take a state elsewhere.

mod for_llc;
mod for_review;

use lanescope_state::Action;
use leptos::prelude::*;

use self::for_llc::ForLlc;
use self::for_review::ForReview;
use super::widgets::clipboard::Clipboard;
use crate::browser::Address;
use crate::store::Store;

/// About where chat tools cut a link.
const SAFE_LENGTH: usize = 2000;

#[component]
pub fn Share() -> impl IntoView {
    let address = expect_context::<Address>();
    let store = expect_context::<Store>();
    let note = store.select(|state| state.work().note.clone());
    let clipboard = Clipboard::default();
    let is_open = RwSignal::new(false);
    let link = Memo::new(move |_| address.link(""));
    let copy = move || match address.save() {
        Some(link) if note.read_untracked().trim().is_empty() => clipboard.copy(link),
        Some(link) => clipboard.copy_and_tell(link, "Copied, with the note"),
        None => clipboard.refuse("the text is too large"),
    };
    let copy_link = move |_| copy();
    // Opening this copied a link, which the note has just outdated.
    let set_note = move |text| {
        store.dispatch(Action::SetNote(text));
        copy();
    };
    let length = move || link.read().as_ref().map(String::len);
    let advice = move || match length() {
        None => "This text is too large for a link.".to_owned(),
        Some(length) if length > SAFE_LENGTH => {
            format!("{length} characters. Chat tools may cut a link this long.")
        }
        Some(length) => {
            format!("{length} characters. The link holds everything; nothing is uploaded.")
        }
    };
    let toggled = move |event| {
        is_open.set(event_target::<web_sys::Element>(&event).matches(":popover-open") == Ok(true));
    };
    view! {
        <button
            id="share-button"
            class="primary"
            popovertarget="share"
            popovertargetaction="show"
            on:click=copy_link
        >
            "Share"
        </button>
        <div id="share" class="popover" popover="auto" on:toggle=toggled>
            <p class="popover-title">"Link to this state" {clipboard.status()}</p>
            <div class="actions">
                <input
                    type="text"
                    readonly
                    aria-label="Permalink"
                    prop:value=move || link.get().unwrap_or_default()
                    on:focus:target=|event| event.target().select()
                />
                <button on:click=copy_link>"Copy link"</button>
            </div>
            <p class="hint" class:warning=move || length().is_none_or(|it| it > SAFE_LENGTH)>{advice}</p>
            <textarea
                rows="2"
                aria-label="Note for the reader"
                placeholder="A note for whoever opens it (optional). Put `MIR` in backticks."
                prop:value=note
                on:input:target=move |event| set_note(event.target().value())
            ></textarea>
            <Show when=move || is_open.get()>
                <ForReview clipboard />
                <ForLlc clipboard />
            </Show>
        </div>
    }
}
