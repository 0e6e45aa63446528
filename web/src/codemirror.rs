//! Bindings to the editor in `scripts/editor/`.

use lanescope_protocol::TextRange;
use lanescope_protocol::page::Problem;
use serde::Serialize;
use serde_wasm_bindgen::Serializer;
use wasm_bindgen::prelude::*;
use web_sys::HtmlElement;

#[wasm_bindgen(raw_module = "./bridge.js")]
extern "C" {
    /// What the two editors share.
    #[derive(Clone)]
    pub type Editor;
    #[wasm_bindgen(method, js_name = setProblems)]
    fn set_problems_raw(this: &Editor, problems: JsValue);
    #[wasm_bindgen(method, js_name = setAnnotations)]
    fn set_annotations_raw(this: &Editor, annotations: JsValue);
    #[wasm_bindgen(method, js_name = showSubject)]
    pub fn show_subject(this: &Editor);
    #[wasm_bindgen(method, js_name = reveal)]
    fn reveal_raw(this: &Editor, range: JsValue);

    #[derive(Clone)]
    #[wasm_bindgen(extends = Editor)]
    pub type InputEditor;
    #[wasm_bindgen(constructor)]
    fn create(parent: &HtmlElement, on_edit: JsValue, is_source: bool) -> InputEditor;
    #[wasm_bindgen(method, js_name = setText)]
    pub fn set_text(this: &InputEditor, text: &str);

    #[derive(Clone)]
    #[wasm_bindgen(extends = Editor)]
    pub type OutputEditor;
    #[wasm_bindgen(constructor)]
    fn create(parent: &HtmlElement, on_edit: JsValue) -> OutputEditor;
    /// With an `original`, marks what differs from it.
    #[wasm_bindgen(method)]
    pub fn show(this: &OutputEditor, text: &str, original: Option<&str>);
    #[wasm_bindgen(method, js_name = revealFunction)]
    pub fn reveal_function(this: &OutputEditor, name: &str);
}

impl InputEditor {
    /// `on_edit` is also told whether the edit replaced the whole text.
    pub fn new(parent: &HtmlElement, on_edit: impl Fn(String, bool) + 'static) -> Self {
        Self::create(parent, Closure::<dyn Fn(String, bool)>::new(on_edit).into_js_value(), false)
    }

    /// For what llc reads.
    pub fn for_source(parent: &HtmlElement, on_edit: impl Fn(String, bool) + 'static) -> Self {
        Self::create(parent, Closure::<dyn Fn(String, bool)>::new(on_edit).into_js_value(), true)
    }
}

impl OutputEditor {
    pub fn new(parent: &HtmlElement, on_edit: impl Fn(String) + 'static) -> Self {
        Self::create(parent, Closure::<dyn Fn(String)>::new(on_edit).into_js_value())
    }
}

/// A mark on a line. See `scripts/editor/annotations.ts`.
#[derive(Clone, PartialEq, Serialize)]
pub struct Annotation {
    pub range: TextRange,
    pub kind: &'static str,
    pub note: String,
    pub prominent: bool,
}

impl Editor {
    pub fn set_annotations(&self, annotations: &[Annotation]) {
        self.set_annotations_raw(to_js(annotations));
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
    value.serialize(&Serializer::json_compatible()).expect("what scripts draw is plain data")
}
