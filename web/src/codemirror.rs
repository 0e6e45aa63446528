//! Bindings to the editor in `scripts/editor/`.

use lanescope_protocol::TextRange;
use lanescope_protocol::page::Problem;
use serde::Serialize;
use wasm_bindgen::prelude::*;
use web_sys::HtmlElement;

#[wasm_bindgen(raw_module = "./bridge.js")]
extern "C" {
    #[derive(Clone)]
    pub type InputEditor;
    #[wasm_bindgen(constructor)]
    fn create(parent: &HtmlElement, text: &str, on_edit: JsValue) -> InputEditor;
    #[wasm_bindgen(method, js_name = setText)]
    pub fn set_text(this: &InputEditor, text: &str);
    #[wasm_bindgen(method, js_name = setProblems)]
    fn set_problems_raw(this: &InputEditor, problems: JsValue);
    #[wasm_bindgen(method, js_name = reveal)]
    fn reveal_raw(this: &InputEditor, range: JsValue);

    #[derive(Clone)]
    pub type OutputEditor;
    #[wasm_bindgen(constructor)]
    pub fn new(parent: &HtmlElement) -> OutputEditor;
    /// With an `original`, marks what differs from it.
    #[wasm_bindgen(method)]
    pub fn show(this: &OutputEditor, text: &str, original: Option<&str>);
    #[wasm_bindgen(method, js_name = revealFunction)]
    pub fn reveal_function(this: &OutputEditor, name: &str);
}

impl InputEditor {
    pub fn new(parent: &HtmlElement, text: &str, on_edit: impl Fn(String) + 'static) -> Self {
        Self::create(parent, text, Closure::<dyn Fn(String)>::new(on_edit).into_js_value())
    }

    pub fn set_problems(&self, problems: &[Problem]) {
        self.set_problems_raw(to_js(problems));
    }

    /// Selects the range and scrolls to it.
    pub fn reveal(&self, range: TextRange) {
        self.reveal_raw(to_js(&range));
    }
}

pub fn to_js(value: &(impl Serialize + ?Sized)) -> JsValue {
    let json = serde_json::to_string(value).expect("messages have only string keys");
    js_sys::JSON::parse(&json).expect("serde_json writes valid JSON")
}
