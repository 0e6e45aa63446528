//! Running the same input and passes in a real llc: the user's own, or Compiler Explorer's.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE;
use lanescope_protocol::page::{Export, Request, Response};
use leptos::prelude::*;

use crate::browser::download;
use crate::components::widgets::clipboard::{Clipboard, caveats_in};
use crate::components::widgets::messages::with_code;
use crate::store::Store;

const FILE_NAME: &str = "input.mir";

/// Web servers commonly refuse a longer address.
const LONGEST_ADDRESS: usize = 8000;

#[component]
pub fn ForLlc(clipboard: Clipboard) -> impl IntoView {
    let store = expect_context::<Store>();
    let response = store.watch(|| Some(Request::Export(Box::new(Export::Mir))));
    let exported = Memo::new(move |_| match response.read().as_deref() {
        Some(Response::Export(exported)) => Some(exported.clone()),
        _ => None,
    });
    let actions = move |file: String| {
        let flags = llc_flags(&file)?;
        let command = format!("llc {flags} -o - {FILE_NAME}");
        let address = compiler_explorer(&file, flags);
        let remark = match address {
            Some(_) => "Opening Compiler Explorer sends your MIR to godbolt.org.",
            None => "This MIR is too long for a link to Compiler Explorer.",
        };
        let caveats = caveats_in(&file).into_iter();
        let caveats =
            caveats.map(|it| view! { <p class="hint warning">{with_code(&it)}</p> }).collect_view();
        let copied = command.clone();
        Some(view! {
            <code class="command">{command}</code>
            <div class="actions">
                <button on:click=move |_| clipboard.copy(copied.clone())>"Copy command"</button>
                <button on:click=move |_| download(FILE_NAME, "text/plain", &file)>"Save " {FILE_NAME}</button>
                {address.map(|address| view! {
                    <a class="button" href=address target="_blank" rel="noreferrer">"Open in Compiler Explorer"</a>
                })}
            </div>
            {caveats}
            <p class="hint">{remark}</p>
        })
    };
    let body = move || match exported.get()? {
        _ if store.is_stale.get() => Some(hint("The input cannot be read.".into())),
        Ok(file) => Some(actions(file).into_any()),
        Err(reason) => Some(hint(format!("There is no file for llc: {reason}."))),
    };
    view! { <p class="popover-title">"In a real llc"</p> {body} }
}

fn hint(text: String) -> AnyView {
    view! { <p class="hint">{text}</p> }.into_any()
}

/// The engine has quoted them for a shell.
fn llc_flags(file: &str) -> Option<&str> {
    file.lines().next()?.strip_prefix("# RUN: llc ")?.strip_suffix(" -o - %s")
}

/// See "clientstate" in Compiler Explorer's `docs/API.md`.
fn compiler_explorer(source: &str, flags: &str) -> Option<String> {
    let quoted = |text| serde_json::to_string(text).ok();
    let state = format!(
        r#"{{"sessions":[{{"id":1,"language":"llvm_mir","source":{},"compilers":[{{"id":"mirllctrunk","options":{}}}]}}]}}"#,
        quoted(source)?,
        quoted(flags)?
    );
    let address = format!("https://godbolt.org/clientstate/{}", URL_SAFE.encode(state));
    (address.len() <= LONGEST_ADDRESS).then_some(address)
}
