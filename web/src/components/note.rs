//! What a link's author wrote for its reader.

use lanescope_state::Action;
use leptos::prelude::*;

use super::widgets::messages::with_code;
use crate::store::Store;

#[component]
pub fn Note() -> impl IntoView {
    let store = expect_context::<Store>();
    let note = store.select(|state| state.work().note.clone());
    view! {
        <Show when=move || !note.read().trim().is_empty()>
            <aside class="author-note" aria-label="Author's note">
                <b>"Author's note"</b>
                <p tabindex="0">{move || with_code(note.read().trim())}</p>
                <button class="quiet edits" on:click=move |_| store.dispatch(Action::SetNote(String::new()))>"Remove note"</button>
            </aside>
        </Show>
    }
}
