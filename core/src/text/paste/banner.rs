//! The line before a dump that names its pass.

use crate::text::line::Line;

/// `# *** IR Dump After Register Coalescer (register-coalescer) ***:`
#[derive(Clone)]
pub struct Banner {
    pub is_before: bool,
    pub title: String,
    /// What `-run-pass` calls the pass. Older versions do not say, and some passes have no such name.
    pub argument: Option<String>,
}

impl Banner {
    pub fn of(line: Line) -> Option<Self> {
        let text = line.text.trim_start_matches(['#', ';', ' ']);
        let text = text.strip_prefix("*** ").unwrap_or(text);
        let is_marked = text.len() < line.text.len();
        let text = text.strip_prefix("IR Dump ").or(is_marked.then_some(text))?;
        let (when, rest) =
            text.split_once(' ').filter(|(when, _)| matches!(*when, "Before" | "After"))?;
        let rest = rest.trim_end_matches([':', '*', ' ']);
        let (title, argument) = match rest
            .rsplit_once(" (")
            .and_then(|(title, rest)| Some((title, rest.split_once(')')?.0)))
        {
            Some((title, argument)) if !argument.contains(' ') => {
                (title, (!argument.is_empty()).then(|| argument.into()))
            }
            _ => (rest.rsplit_once(" on ").map_or(rest, |(title, _)| title), None),
        };
        Some(Self { is_before: when == "Before", title: title.into(), argument })
    }
}
