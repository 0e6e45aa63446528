//! A `+`/`-` diff, as reviews and `-print-changed=diff` show it.

use super::shape::{as_check, is_code, key_of};
use super::source::Line;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Old,
    New,
}

pub struct Diff<'a, 'b> {
    lines: &'b [Line<'a>],
    /// The indentation before the column of marks.
    margin: usize,
    /// If CHECK lines changed, the prefix of the first: they are the subject, not the test's input.
    prefix: Option<&'a str>,
}

impl<'a, 'b> Diff<'a, 'b> {
    pub fn of(lines: &'b [Line<'a>]) -> Option<Self> {
        let marked = lines.iter().filter(|line| line.trimmed().text.starts_with(['+', '-']));
        let mut changes = marked.map(|line| (line.indent(), line.trimmed().skip(1)));
        let is_change = |(_, rest): &(usize, Line)| is_code(*rest) || as_check(*rest).is_some();
        let (margin, _) = changes.clone().find(is_change)?;
        // In YAML, a list's dash is further in than its key.
        if lines.iter().any(|line| line.indent() < margin && key_of(line.trimmed()).is_some()) {
            return None;
        }
        let prefix = changes.find_map(|(_, rest)| Some(as_check(rest)?.0));
        Some(Self { lines, margin, prefix })
    }

    /// For lines that are known to be a diff, with the marks in the first column.
    pub fn at_margin(lines: &'b [Line<'a>]) -> Self {
        Self { lines, margin: 0, prefix: None }
    }

    /// Hunks are kept apart by `...`, since what lies between them is not known.
    pub fn side(&self, side: Side) -> Vec<Line<'a>> {
        let (own, other) = if side == Side::Old { ('-', '+') } else { ('+', '-') };
        let mut kept: Vec<Line> = Vec::new();
        let mut open_body = None;
        let mut has_hunks = false;
        for line in self.lines {
            let margin = line.text.floor_char_boundary(self.margin.min(line.indent()));
            let line = line.skip(margin);
            if line.text.starts_with("@@") {
                has_hunks = true;
                drop_cut_body(&mut kept, open_body.take());
                kept.push(Line { text: "...", offset: line.offset });
            } else if !is_header(line) && !line.text.starts_with(other) {
                let line = line.skip(usize::from(line.text.starts_with([own, ' '])));
                if line.text.starts_with("body:") {
                    open_body = Some(kept.len());
                } else if line.text.starts_with("...") || line.text.starts_with("---") {
                    open_body = None;
                }
                if self.prefix.is_none() || as_check(line).map(|check| check.0) == self.prefix {
                    kept.push(line);
                }
            }
        }
        drop_cut_body(&mut kept, open_body.filter(|_| has_hunks));
        kept
    }
}

/// Without its `body:`, a function that a hunk cuts short is read as the fragment that it is.
fn drop_cut_body(lines: &mut Vec<Line>, position: Option<usize>) {
    if let Some(at) = position.filter(|&at| lines.get(at).and_then(|&l| key_of(l)) == Some("body"))
    {
        lines.remove(at);
    }
}

fn is_header(line: Line) -> bool {
    let names_file = line.text.starts_with("+++ ")
        || (line.text.starts_with("--- ") && !line.text.starts_with("--- |"));
    names_file
        || ["diff ", "index ", "Index: ", "====", "\\ No newline"]
            .iter()
            .any(|start| line.text.starts_with(start))
}
