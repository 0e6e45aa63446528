//! The rows of a `+`/`-` diff, hunk by hunk.

use crate::text::line::Line;
use crate::text::paste::shape::{as_check, is_code, key_of};

/// Files whose lines may look like MIR and are not.
const SOURCE_EXTENSIONS: [&str; 11] =
    ["c", "cc", "cpp", "def", "h", "inc", "md", "py", "rs", "rst", "td"];

#[derive(Clone, Copy)]
pub struct Row<'a> {
    /// Without its mark.
    pub line: Line<'a>,
    /// Whether the old side has it, and the new.
    pub is_on: [bool; 2],
}

impl<'a> Row<'a> {
    pub fn of(line: Line<'a>) -> Self {
        let is_on = ['+', '-'].map(|other| !line.text.starts_with(other));
        Self { line: line.skip(usize::from(line.text.starts_with(['+', '-', ' ']))), is_on }
    }

    pub fn is_change(&self) -> bool {
        self.is_on != [true; 2]
    }
}

pub struct Hunk<'a> {
    pub rows: Vec<Row<'a>>,
    /// It has an `@@` line, so the file may go on after it.
    pub is_cut: bool,
}

/// `None` unless the lines are a diff in which code or a CHECK line changed.
pub fn hunks<'a>(lines: &[Line<'a>]) -> Option<Vec<Hunk<'a>>> {
    let margin = margin(lines)?;
    let mut hunks = vec![Hunk { rows: Vec::new(), is_cut: false }];
    let mut is_source = false;
    for line in lines.iter().map(|line| line.skip(margin.min(line.indent()))) {
        if line.text.starts_with("@@") || is_header(line) {
            hunks.push(Hunk { rows: Vec::new(), is_cut: line.text.starts_with("@@") });
            is_source = names_source_file(line).unwrap_or(is_source);
        } else if !is_source && !line.text.starts_with("\\ No newline") {
            hunks.last_mut()?.rows.push(Row::of(line));
        }
    }
    Some(hunks)
}

/// The indentation before the column of marks.
fn margin(lines: &[Line]) -> Option<usize> {
    let is_change = |line: &&Line| {
        let line = line.trimmed();
        line.text.starts_with(['+', '-'])
            && !line.text.starts_with("- { ")
            && (is_code(line.skip(1)) || as_check(line.skip(1)).is_some())
    };
    let margin = lines.iter().find(is_change)?.indent();
    // In YAML, a list's dash is further in than its key.
    let is_key = |line: &Line| line.indent() < margin && key_of(line.trimmed()).is_some();
    (!lines.iter().any(is_key)).then_some(margin)
}

fn is_header(line: Line) -> bool {
    let starts = ["+++ ", "--- ", "diff ", "index ", "Index: ", "===="];
    starts.iter().any(|start| line.text.starts_with(start)) && !line.text.starts_with("--- |")
}

/// `None` if the line names no file.
fn names_source_file(line: Line) -> Option<bool> {
    let rest = line.text.strip_prefix("+++ ").or(line.text.strip_prefix("--- "))?;
    let path = rest.split('\t').next().filter(|path| *path != "/dev/null")?;
    Some(path.rsplit_once('.').is_some_and(|(_, end)| SOURCE_EXTENSIONS.contains(&end)))
}
