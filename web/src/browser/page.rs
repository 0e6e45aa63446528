//! Small services of the page itself: events, focus, embedding and working offline.

use gloo::events::{EventListener, EventListenerOptions, EventListenerPhase};
use gloo::timers::callback::Timeout;
use leptos::prelude::{document, window};
use wasm_bindgen::prelude::*;
use web_sys::{HtmlElement, ScrollIntoViewOptions, ScrollLogicalPosition};

/// Part of the link format: before the fragment, it asks for the read-only page.
pub const EMBED_QUERY: &str = "?embed";

#[wasm_bindgen(raw_module = "./bridge.js")]
extern "C" {
    /// Of a file of this release.
    #[wasm_bindgen(js_name = assetAddress)]
    pub fn asset_address(name: &str) -> String;

    #[wasm_bindgen(js_name = isEmbedded)]
    pub fn is_embedded() -> bool;

    /// Resolves to whether the whole site is now stored.
    #[wasm_bindgen(js_name = storeForOffline)]
    pub async fn store_for_offline() -> JsValue;
}

/// Listens for an event on the window, for as long as the page is open.
pub fn listen<E: JsCast>(name: &'static str, listener: impl Fn(&E) + 'static) {
    listen_in(EventListenerPhase::Bubble, name, listener);
}

pub fn listen_in<E: JsCast>(
    phase: EventListenerPhase,
    name: &'static str,
    listener: impl Fn(&E) + 'static,
) {
    let options = EventListenerOptions { phase, passive: false };
    let listener = move |event: &web_sys::Event| listener(event.unchecked_ref());
    EventListener::new_with_options(&window(), name, options, listener).forget();
}

/// Runs `task` once the components have caught up with the state.
pub fn after_render(task: impl FnOnce() + 'static) {
    Timeout::new(0, task).forget();
}

/// Scrolls no further than it takes to show the element.
pub fn bring_into_view(selector: &str) {
    if let Ok(Some(element)) = document().query_selector(selector) {
        let options = ScrollIntoViewOptions::new();
        options.set_block(ScrollLogicalPosition::Nearest);
        element.scroll_into_view_with_scroll_into_view_options(&options);
    }
}

/// Gives `None` if there is no such element.
pub fn focus(selector: &str) -> Option<()> {
    document().query_selector(selector).ok()??.dyn_ref::<HtmlElement>()?.focus().ok()
}
