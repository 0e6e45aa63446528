//! What goes into a review thread or a blog post: a comment, a picture, an iframe.

use lanescope_protocol::LaneOptions;
use lanescope_protocol::page::{Export, Snapshot};
use lanescope_state::Standing;
use leptos::prelude::*;

use crate::browser::{Address, EMBED_QUERY, download};
use crate::components::widgets::clipboard::Clipboard;
use crate::store::Store;

#[component]
pub fn ForReview(clipboard: Clipboard) -> impl IntoView {
    let store = expect_context::<Store>();
    let address = expect_context::<Address>();
    let snapshot = move || Snapshot {
        selection: store.selection.get(),
        options: LaneOptions { quiz: false, ..store.lanes.get() },
        focus: store.focus.get(),
    };
    let obstacle = Memo::new(move |_| match store.standing.get() {
        Standing::Concealed => Some("A comment or a picture would give the answer away."),
        _ if store.conceals_liveness.get() => {
            Some("A comment or a picture would give the quiz away.")
        }
        Standing::Unreadable => Some("There is no comment or picture until the text can be read."),
        _ => None,
    });
    let is_off = move || obstacle.get().is_some();
    let copy_comment = move |_| {
        if let Some(link) = address.save() {
            let note = store.peek(|state| state.work().note.clone());
            let export = Export::Comment { snapshot: snapshot(), note, link };
            store.export(export, move |text| clipboard.copy_or_refuse(text));
        }
    };
    let save_picture = move |_| {
        store.export(Export::Picture(snapshot()), move |text| match text {
            Ok(text) => download("lanes.svg", "image/svg+xml", &text),
            Err(reason) => clipboard.refuse(&reason),
        });
    };
    let copy_frame = move |_| {
        if let Some(address) = address.save().and_then(|_| address.link(EMBED_QUERY)) {
            // A browser's addresses have their quotation marks escaped.
            clipboard.copy(format!(
                "<iframe src=\"{address}\" title=\"Lanescope\" width=\"100%\" height=\"720\" loading=\"lazy\"></iframe>"
            ));
        }
    };
    view! {
        <p class="popover-title">"For a review"</p>
        <div class="actions">
            <button
                title="A comment with the verdict, the diff, the live lanes and the link"
                disabled=is_off
                on:click=copy_comment
            >
                "Copy as Markdown"
            </button>
            <button title="A picture of the table of lanes" disabled=is_off on:click=save_picture>
                "Save SVG"
            </button>
            <button title="HTML for a read-only view in another page" on:click=copy_frame>
                "Copy iframe"
            </button>
        </div>
        {move || obstacle.get().map(|obstacle| view! { <p class="hint">{obstacle}</p> })}
    }
}
