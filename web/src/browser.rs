//! What the browser does for the page through `scripts/`: downloads, embedding, working offline.

use wasm_bindgen::prelude::*;

/// Part of the link format: before the fragment, it asks for the read-only page.
pub const EMBED_QUERY: &str = "?embed";

#[wasm_bindgen(raw_module = "./bridge.js")]
extern "C" {
    pub fn download(name: &str, media_type: &str, text: &str);

    #[wasm_bindgen(js_name = isEmbedded)]
    pub fn is_embedded() -> bool;

    /// Resolves to whether the whole site is now stored.
    #[wasm_bindgen(js_name = storeForOffline)]
    pub async fn store_for_offline() -> JsValue;
}
