//! Searching the output, within a budget of work that grows in step with the texts.

use std::ops::Range;

use regex_lite::{Captures, Regex, RegexBuilder};

/// Steps, of which one is about one byte against one state of a regular expression.
pub struct Budget(Option<usize>);

pub const TOO_MUCH_WORK: &str = "matching this line takes more work than a test may ask for";

impl Budget {
    pub fn for_bytes(bytes: usize) -> Self {
        Self(Some(bytes.saturating_mul(512).saturating_add(1 << 27)))
    }

    pub fn spend(&mut self, steps: usize) -> Result<(), String> {
        self.0 = self.0.and_then(|left| left.checked_sub(steps));
        self.0.map(drop).ok_or_else(|| TOO_MUCH_WORK.into())
    }

    pub fn find(&mut self, text: &str, wanted: &str) -> Result<Option<Range<usize>>, String> {
        self.spend(wanted.len())?;
        let found = text.find(wanted);
        self.spend(found.unwrap_or(text.len()))?;
        Ok(found.map(|start| start..start + wanted.len()))
    }
}

/// A compiled pattern.
pub struct Search<'a> {
    regex: Regex,
    /// An upper bound on the steps that one byte takes.
    states: usize,
    /// If every match lies within one line: some text that it contains.
    clue: Option<&'a str>,
}

impl<'a> Search<'a> {
    pub fn new(
        source: &str,
        clue: Option<&'a str>,
        ignores_case: bool,
        budget: &mut Budget,
    ) -> Result<Self, String> {
        const BYTES_A_STATE: usize = 64;
        let mut builder = RegexBuilder::new(source);
        builder.multi_line(true).case_insensitive(ignores_case);
        let mut problem = String::new();
        // Repeats such as `{8}` multiply the states, and only a size limit tells by how much.
        for states in [1, 8, 64].map(|factor| factor * (source.len() + 16)) {
            budget.spend(states * 16)?;
            match builder.size_limit(states * BYTES_A_STATE).build() {
                Ok(regex) => return Ok(Self { regex, states, clue }),
                Err(error) => problem = format!("this regular expression cannot be used: {error}"),
            }
        }
        Err(problem)
    }

    /// The first match that starts at or after `from`.
    pub fn next<'t>(
        &self,
        text: &'t str,
        mut from: usize,
        budget: &mut Budget,
    ) -> Result<Option<Captures<'t>>, String> {
        let Some(clue) = self.clue else {
            // Even a short match may have looked at all the rest.
            budget.spend((text.len() - from + 1).saturating_mul(self.states))?;
            return Ok(self.regex.captures_at(text, from));
        };
        while let Some(rest) = text.get(from..) {
            let Some(found) = budget.find(rest, clue)? else { break };
            let start = from + rest[..found.start].rfind('\n').map_or(0, |end| end + 1);
            let end =
                text[from + found.end..].find('\n').map_or(text.len(), |it| from + found.end + it);
            budget.spend((end - start + 1).saturating_mul(self.states))?;
            if let Some(captures) = self.regex.captures_at(&text[..end], start) {
                return Ok(Some(captures));
            }
            from = end + 1;
        }
        Ok(None)
    }
}

/// Each text that stands twice in `text` without overlapping itself, the longest first.
pub fn repeated_parts<'t>(text: &'t str, budget: &mut Budget) -> Result<Vec<&'t str>, String> {
    let mut parts = vec![""];
    for (start, _) in text.char_indices() {
        for (length, last) in text[start..].char_indices() {
            let (part, rest) = text[start..].split_at(length + last.len_utf8());
            if budget.find(rest, part)?.is_none() {
                break;
            }
            parts.push(part);
        }
    }
    parts.sort_unstable_by_key(|&part| (std::cmp::Reverse(part.len()), part));
    parts.dedup();
    Ok(parts)
}
