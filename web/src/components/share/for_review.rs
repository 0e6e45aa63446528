//! What goes into a review thread or a blog post: a comment, a picture, an iframe.

use lanescope_protocol::page::{Export, Snapshot};
use leptos::prelude::*;

use crate::browser::{EMBED_QUERY, download};
use crate::components::clipboard::Clipboard;
use crate::permalink::Permalink;
use crate::results::Results;
use crate::workspace::Workspace;

#[component]
pub fn ForReview(clipboard: Clipboard) -> impl IntoView {
    let workspace = expect_context::<Workspace>();
    let results = expect_context::<Results>();
    let permalink = expect_context::<Permalink>();
    let snapshot = move || Snapshot {
        selection: workspace.selection(),
        options: workspace.lanes.get(),
        row: workspace.focus.read().cell.as_ref().map(|cell| cell.row),
    };
    let copy_comment = move |_| {
        if let Some(link) = permalink.save() {
            let export = Export::Comment { snapshot: snapshot(), note: workspace.note.get(), link };
            results.export(export, move |text| clipboard.copy_or_refuse(text));
        }
    };
    let save_picture = move |_| {
        results.export(Export::Picture(snapshot()), move |text| match text {
            Ok(text) => download("lanes.svg", "image/svg+xml", &text),
            Err(reason) => clipboard.refuse(&reason),
        });
    };
    let copy_frame = move |_| {
        if let Some(address) = permalink.save().and_then(|_| permalink.address(EMBED_QUERY)) {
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
                disabled=results.stale
                on:click=copy_comment
            >
                "Copy as Markdown"
            </button>
            <button title="A picture of the table of lanes" disabled=results.stale on:click=save_picture>
                "Save SVG"
            </button>
            <button title="HTML for a read-only view in another page" on:click=copy_frame>
                "Copy iframe"
            </button>
        </div>
    }
}
