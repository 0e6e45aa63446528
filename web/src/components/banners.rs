//! Trouble that is not in the user's MIR: a link or a file that does not open, an engine that stopped.

use leptos::prelude::*;

use super::clipboard::Clipboard;
use crate::log::Log;
use crate::permalink::Permalink;
use crate::results::Results;

const VERSION: &str = env!("CARGO_PKG_VERSION");

#[component]
pub fn Banners() -> impl IntoView {
    let permalink = expect_context::<Permalink>();
    let results = expect_context::<Results>();
    let link_banner = move || {
        let error = permalink.error.get()?;
        Some(view! { <div class="banner" role="alert"><p>{error.to_string()} "."</p></div> })
    };
    let clipboard = Clipboard::default();
    let engine_banner = move || {
        let failure = results.failure.get()?;
        let report = format!("Lanescope {VERSION} stopped: {failure}");
        let copy_report = move |_| {
            let link = permalink.save().unwrap_or("(The input is too large for a link.)".into());
            clipboard.copy(format!("{report}\n\nTo reproduce it, open:\n{link}\n"));
        };
        Some(view! {
            <div class="banner" role="alert">
                <p>"The engine stopped: " {failure} ". Your text is kept, and the next edit starts a new engine."</p>
                {clipboard.status()}
                <button on:click=copy_report>"Copy a link for a bug report"</button>
                <button on:click=move |_| results.retry.notify()>"Try again"</button>
            </div>
        })
    };
    let log = expect_context::<Log>();
    let file_banner = move || {
        let error = log.error.get()?;
        Some(view! {
            <div class="banner" role="alert">
                <p>{error} "."</p>
                <button on:click=move |_| log.error.set(None)>"Dismiss"</button>
            </div>
        })
    };
    let reading_banner = move || {
        let text = format!("Reading {:.1} MB…", log.reading.get()?);
        Some(
            view! { <div class="banner waiting" role="status"><progress aria-label="Reading" /> {text}</div> },
        )
    };
    (link_banner, engine_banner, file_banner, reading_banner)
}
