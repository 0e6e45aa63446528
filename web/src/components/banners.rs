//! Trouble that is not in the user's MIR: a link or a file that does not open, an engine that stopped.

use lanescope_protocol::choices::Setting;
use lanescope_state::{Action, State};
use leptos::prelude::*;

use super::widgets::clipboard::Clipboard;
use super::widgets::messages::with_code;
use crate::browser::Address;
use crate::store::Store;

const VERSION: &str = env!("CARGO_PKG_VERSION");

#[component]
pub fn Banners() -> impl IntoView {
    let (store, address) = (expect_context::<Store>(), expect_context::<Address>());
    let link_error = store.select(State::link_error);
    let link_error = Memo::new(move |_| link_error.get().or(address.error()));
    let link_banner = move || {
        let error = link_error.get()?;
        Some(view! { <div class="banner" role="alert"><p>{error.to_string()} "."</p></div> })
    };
    let clipboard = Clipboard::default();
    let missing_tables = store.select(State::missing_tables);
    let tables_banner = move || {
        let text = format!(
            "This needs the target tables `{}`. Open that file, or drop it on the page.",
            missing_tables.get()?
        );
        let do_without = move |_| store.dispatch(Action::Choose(Setting::Tables(None)));
        Some(view! {
            <div class="banner" role="alert">
                <p>{with_code(&text)}</p>
                <button on:click=do_without>"Try LLVM 22's"</button>
            </div>
        })
    };
    let failure = store.select(|state| state.failure().map(String::from));
    let engine_banner = move || {
        let failure = failure.get().filter(|_| missing_tables.read().is_none())?;
        let report = format!("Lanescope {VERSION} stopped: {failure}");
        let copy_report = move |_| {
            let link = address.save().unwrap_or("(The input is too large for a link.)".into());
            clipboard.copy(format!("{report}\n\nTo reproduce it, open:\n{link}\n"));
        };
        Some(view! {
            <div class="banner" role="alert">
                <p>"The engine stopped: " {failure} ". Your text is kept, and the next edit starts a new engine."</p>
                {clipboard.status()}
                <button on:click=copy_report>"Copy a link for a bug report"</button>
                <button on:click=move |_| store.dispatch(Action::Retry)>"Try again"</button>
            </div>
        })
    };
    let notice = store.select(|state| state.notice().map(String::from));
    let notice_banner = move || {
        let notice = notice.get()?;
        Some(view! {
            <div class="banner" role="alert">
                <p>"Not opened: " {with_code(&notice)} "."</p>
                <button on:click=move |_| store.dispatch(Action::DismissNotice)>"Dismiss"</button>
            </div>
        })
    };
    let reading = store.select(|state| Some(state.file_being_read()?.bytes.div_ceil(1_000_000)));
    let reading_banner = move || {
        let text = format!("Reading {} MB…", reading.get().filter(|&megabytes| megabytes > 1)?);
        Some(
            view! { <div class="banner waiting" role="status"><progress aria-label="Reading" /> {text}</div> },
        )
    };
    // A token that is left from an earlier server is no trouble to one who does not ask for llc.
    let server_error =
        store.select(|state| state.server().error.clone().filter(|_| state.is_running_llc()));
    let server_banner = move || {
        let error = server_error.get()?;
        Some(
            view! { <div class="banner" role="alert"><p>"llc cannot run: " {with_code(&error)} "."</p></div> },
        )
    };
    (server_banner, link_banner, tables_banner, engine_banner, notice_banner, reading_banner)
}
