//! What a link's author wrote for its reader.

use leptos::prelude::*;

use super::messages::with_code;
use crate::workspace::Workspace;

#[component]
pub fn Note() -> impl IntoView {
    let note = expect_context::<Workspace>().note;
    view! {
        <Show when=move || !note.read().trim().is_empty()>
            <aside class="author-note" aria-label="Author's note">
                <b>"Author's note"</b>
                <p tabindex="0">{move || with_code(note.read().trim())}</p>
                <button class="quiet edits" on:click=move |_| note.set(String::new())>"Remove note"</button>
            </aside>
        </Show>
    }
}
