//! Stores target tables from the user's own LLVM, where the workers and later visits find them.

use gloo::file::Blob;
use js_sys::Uint8Array;
use lanescope_protocol::tables::Header;
use lanescope_state::Action;
use leptos::task::spawn_local;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use crate::store::Store;

#[wasm_bindgen(raw_module = "./bridge.js")]
extern "C" {
    #[wasm_bindgen(js_name = storeTables, catch)]
    async fn store_tables(name: &str, file: &Uint8Array) -> Result<(), JsValue>;

    #[wasm_bindgen(js_name = storedTableNames, catch)]
    async fn stored_table_names() -> Result<JsValue, JsValue>;
}

pub fn list(store: Store) {
    spawn_local(async move {
        let names = stored_table_names().await.ok();
        let names = names.and_then(|names| serde_wasm_bindgen::from_value(names).ok());
        store.dispatch(Action::TablesListed(names.unwrap_or_default()));
    });
}

pub fn add(store: Store, file: Blob) {
    spawn_local(async move { store.dispatch(Action::TablesStored(stored(file).await)) });
}

/// Returns their name. A file that was cut short must not take the place of the whole one.
async fn stored(file: Blob) -> Result<String, String> {
    let buffer = JsFuture::from(web_sys::Blob::from(file).array_buffer()).await;
    let bytes = Uint8Array::new(&buffer.or(Err("the tables could not be read"))?);
    let name = Header::verify(&bytes.to_vec()).map_err(|error| error.to_string())?.0.name();
    store_tables(&name, &bytes).await.or(Err("this browser does not let the page store tables"))?;
    Ok(name)
}
