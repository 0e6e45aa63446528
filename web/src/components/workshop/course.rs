//! The lessons that come with the page: the files of `lessons/`.

use lanescope_protocol::lesson::{HEADING, LessonPlace};
use wasm_bindgen::prelude::*;

/// Each file's name, without its extension, and its first line.
const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/lessons.rs"));

#[wasm_bindgen(raw_module = "./bridge.js")]
extern "C" {
    #[wasm_bindgen(js_name = fetchLesson, catch)]
    async fn fetch_lesson(file: &str) -> Result<JsValue, JsValue>;
}

/// Links leave out a file's number, so that the course can be put in another order.
fn name_of(file: &str) -> &str {
    file.split_once('-').map_or(file, |(_, name)| name)
}

/// The name and the title of each.
pub fn lessons() -> impl Iterator<Item = (&'static str, &'static str)> {
    FILES.iter().map(|(file, heading)| (name_of(file), heading.trim_start_matches(HEADING).trim()))
}

pub fn start_of(name: &str) -> LessonPlace {
    LessonPlace { name: name.into(), ..LessonPlace::default() }
}

pub fn after(name: &str) -> Option<LessonPlace> {
    lessons().skip_while(|lesson| lesson.0 != name).nth(1).map(|(name, _)| start_of(name))
}

/// The name may come from a link, so it is looked up and never becomes part of an address.
pub async fn text_of(name: &str) -> Result<String, &'static str> {
    let file = FILES.iter().find(|(file, _)| name_of(file) == name);
    let (file, _) = file.ok_or("This release does not have the lesson that the link names.")?;
    let text = fetch_lesson(file).await.ok().and_then(|text| text.as_string());
    text.ok_or("The lesson could not be downloaded.")
}
