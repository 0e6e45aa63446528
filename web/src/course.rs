//! The lessons that come with the page: the files of `lessons/`.

use lanescope_protocol::lesson::{HEADING, LessonPlace};

/// Each file's name, without its extension, and its first line.
const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/lessons.rs"));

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

/// Without its extension.
pub fn file_of(name: &str) -> Option<&'static str> {
    FILES.iter().map(|(file, _)| *file).find(|file| name_of(file) == name)
}
