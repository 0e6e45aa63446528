//! The engine, as `web/scripts/worker.ts` calls it. The page runs two of these.

use lanescope_core::{NeedsTables, Session, install_tables};
use lanescope_protocol::page::{LogRequest, Request};
use serde::Serialize;
use serde_wasm_bindgen::Serializer;
use wasm_bindgen::prelude::*;

fn main() {
    // The page shows the message, and replaces this worker.
    std::panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&panic.to_string())));
}

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = loadEnginePart)]
    fn load_engine_part(position: u32);
}

/// The stubs that `xtask/src/split/` writes call this when their part of the engine is missing.
#[wasm_bindgen]
pub fn load_part(position: u32) {
    load_engine_part(position);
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
    /// A log comes as `file`, which the page never reads.
    pub fn handle(&mut self, request: JsValue, file: Option<String>) -> Result<JsValue, JsValue> {
        let mut request = serde_wasm_bindgen::from_value(request)?;
        if let (Request::Log(request), Some(file)) = (&mut request, file) {
            **request = LogRequest::Open(file);
        }
        // A set of lanes can use all of its 64 bits.
        let serializer = Serializer::new().serialize_large_number_types_as_bigints(true);
        match self.session.handle(&request) {
            Ok(response) => Ok(response.serialize(&serializer)?),
            Err(NeedsTables(name)) => {
                self.wanted_tables = name;
                Ok(JsValue::UNDEFINED)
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
