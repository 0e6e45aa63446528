//! Turns the lines that a verdict names into places on the page.
//!
//! The checker says "before, line 815", and counts in the text that it compared. After the second
//! pass of a pipeline that text is not on screen, so the page says "input line 16", with a link.

use lanescope_protocol::check::{Comparison, Side};
use lanescope_protocol::page::{Pane, Place, Selection};
use lanescope_protocol::review::Link;
use lanescope_protocol::{LineIndex, Position, TextRange};

use super::Current;

const OPENINGS: [(Side, &str); 2] =
    [(Side::Before, "before, line "), (Side::After, "after, line ")];

impl Current {
    /// `text`, from a comparison between two stages, reworded, and its links in order.
    pub(super) fn linked(
        &self,
        text: &str,
        comparison: &Comparison,
        stages: [usize; 2],
    ) -> (String, Vec<Link>) {
        let (mut message, mut links) = (String::new(), Vec::new());
        let mut rest = text;
        while let Some((earlier, side, line, later)) = next_mention(rest) {
            let link = self.link(comparison, stages, side, line);
            message.extend([earlier, &link.words]);
            links.push(link);
            rest = later;
        }
        (message + rest, links)
    }

    fn link(&self, comparison: &Comparison, stages: [usize; 2], side: Side, line: u32) -> Link {
        let mark = comparison.marks.iter().find(|it| it.side == side && it.line == Some(line));
        let start = Position { line: line.saturating_sub(1), column: 0 };
        let unmarked = TextRange { start, end: start };
        let [before, after] = stages;
        let (pane, stage, range) = match (side, mark.and_then(|it| it.origin)) {
            (Side::After, _) => {
                let marked = |span| LineIndex::new(&self.texts[after]).range(span);
                (Pane::Output, after, mark.and_then(|it| it.span).map_or(unmarked, marked))
            }
            (_, Some(origin)) => (Pane::Input, after, LineIndex::new(&self.input).range(origin)),
            _ if before == 0 => (Pane::Input, after, unmarked),
            _ => (Pane::Output, before, unmarked),
        };
        let line = range.start.line + 1;
        let words = match (pane, self.document.stages()[stage].pass_name()) {
            (Pane::Input, _) => format!("input line {line}"),
            (_, Some(pass)) if stage != after => format!("line {line} after {pass}"),
            _ => format!("output line {line}"),
        };
        let selection =
            Selection { stage: Some(stage), function: Some(comparison.function.clone()) };
        Link { words, place: Place { pane, range }, selection }
    }
}

/// The text before the first mention of a line, the mention's side and line, and the text after it.
fn next_mention(text: &str) -> Option<(&str, Side, u32, &str)> {
    let found = OPENINGS.iter().filter_map(|&(side, words)| Some((text.find(words)?, side, words)));
    let (start, side, words) = found.min_by_key(|(start, ..)| *start)?;
    let number = &text[start + words.len()..];
    let rest = number.trim_start_matches(|character: char| character.is_ascii_digit());
    Some((&text[..start], side, number[..number.len() - rest.len()].parse().ok()?, rest))
}
