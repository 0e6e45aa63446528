//! The engine, as `web/scripts/worker.ts` calls it. Requests are JSON, and responses postcard.

use lanescope_core::{NeedsTables, Session, install_tables};
use lanescope_protocol::page::{LogRequest, Request};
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
    /// A log comes as `file`, which spares it the trip through JSON.
    pub fn handle(
        &mut self,
        request: &str,
        file: Option<String>,
    ) -> Result<Option<Vec<u8>>, JsError> {
        let mut request = serde_json::from_str(request)?;
        if let (Request::Log(request), Some(file)) = (&mut request, file) {
            **request = LogRequest::Open(file);
        }
        match self.session.handle(&request) {
            Ok(response) => Ok(Some(postcard::to_stdvec(&response)?)),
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
