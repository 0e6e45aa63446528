//! The engine, as `web/scripts/worker.ts` calls it. Requests and responses are JSON.

use lanescope_core::{NeedsTables, Session, install_tables};
use wasm_bindgen::prelude::*;

fn main() {
    // The page shows the message, and replaces this worker.
    std::panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&panic.to_string())));
}

#[wasm_bindgen]
#[derive(Default)]
pub struct Engine {
    session: Session,
    wanted_tables: &'static str,
}

#[wasm_bindgen]
impl Engine {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    /// Returns nothing if the engine first needs the tables that `wanted_tables` names.
    pub fn handle(&mut self, request: &str) -> Result<Option<String>, JsError> {
        match self.session.handle(&serde_json::from_str(request)?) {
            Ok(response) => Ok(Some(serde_json::to_string(&response)?)),
            Err(NeedsTables(name)) => {
                self.wanted_tables = name;
                Ok(None)
            }
        }
    }

    #[wasm_bindgen(js_name = wantedTables)]
    pub fn wanted_tables(&self) -> String {
        self.wanted_tables.to_owned()
    }

    #[wasm_bindgen(js_name = addTables)]
    pub fn add_tables(&self, tables: Vec<u8>) -> Result<(), JsError> {
        install_tables(self.wanted_tables, tables).map_err(|error| JsError::new(&error.message))
    }
}
