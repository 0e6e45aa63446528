//! Evaluating CHECK lines against an output, by FileCheck's rules.
//!
//! Labels cut the output into regions. In a region the directives match in order, and the first
//! that fails ends the region.

use std::ops::Range;

use lanescope_protocol::Diagnostic;
use lanescope_protocol::lit::{CheckOutcome, CheckResult};

use super::directives::{Directive, Kind, directives};
use super::options::Options;
use super::pattern::{Pattern, Variables};
use super::search::{Budget, TOO_MUCH_WORK};
use crate::text::paste::plain::plain_text;

/// One result for each directive of `test`, and one for each implicit `NOT` that failed.
pub fn evaluate(
    test: &str,
    output: &str,
    options: &Options,
) -> Result<Vec<CheckResult>, Diagnostic> {
    let directives = directives(test, options)?;
    let implicit_nots = options.implicit_nots.iter().map(|text| {
        Ok((text.as_str(), Pattern::parse(&options.canonical(text), 0).map_err(Diagnostic::error)?))
    });
    let unreached = |directive: &Directive| CheckResult {
        span: Some(directive.span),
        outcome: CheckOutcome::NotReached,
        output_line: None,
    };
    let output = options.canonical(&plain_text(output));
    let mut matcher = Matcher {
        line_ends: output.match_indices('\n').map(|(at, _)| at).collect(),
        output: &output,
        options,
        implicit_nots: implicit_nots.collect::<Result<_, Diagnostic>>()?,
        variables: options.definitions.iter().cloned().collect(),
        results: directives.iter().map(unreached).collect(),
        directives: &directives,
        budget: Budget::for_bytes(test.len() + output.len()),
    };
    matcher.run();
    let gave_up = CheckOutcome::Failed(TOO_MUCH_WORK.into());
    match matcher.results.iter().find(|result| result.outcome == gave_up) {
        Some(result) => Err(Diagnostic::error(TOO_MUCH_WORK)
            .at(result.span)
            .with_help("`CHECK-LABEL` lines, or more plain text in the pattern, narrow a search")),
        None => Ok(matcher.results),
    }
}

/// The failure has been recorded.
struct Failed;

struct Matcher<'a> {
    output: &'a str,
    line_ends: Vec<usize>,
    options: &'a Options,
    directives: &'a [Directive],
    implicit_nots: Vec<(&'a str, Pattern)>,
    variables: Variables,
    results: Vec<CheckResult>,
    budget: Budget,
}

/// The `NOT`s that wait for the next match to bound them.
struct Pending {
    nots: Vec<usize>,
    has_implicit: bool,
}

impl Matcher<'_> {
    fn run(&mut self) {
        let (mut first, mut start) = (0, 0);
        let labels =
            (0..self.directives.len()).filter(|&it| self.directives[it].kind == Kind::Label);
        for label in labels.map(Some).chain([None]) {
            let whole = start..self.output.len();
            let Ok(end) = label
                .map_or(Ok(whole.end), |label| Ok::<_, Failed>(self.require(label, whole)?.end))
            else {
                return;
            };
            if self.options.scopes_variables && first > 0 {
                self.variables.retain(|name, _| name.starts_with('$'));
            }
            let last = label.map_or(self.directives.len(), |label| label + 1);
            let _ = self.region(first..last, start..end, label.is_none());
            (first, start) = (last, end);
        }
    }

    fn region(
        &mut self,
        directives: Range<usize>,
        text: Range<usize>,
        is_last: bool,
    ) -> Result<(), Failed> {
        let mut position = text.start;
        let mut pending = Pending { nots: Vec::new(), has_implicit: true };
        let mut next = directives.start;
        while next < directives.end {
            let (kind, rest) = (self.directives[next].kind, position..text.end);
            let is_dag = |&it: &usize| self.directives[it].kind == Kind::Dag;
            let group = next..next + (next..directives.end).take_while(is_dag).count().max(1);
            next = group.end;
            let matched = match kind {
                Kind::Not => {
                    pending.nots.push(group.start);
                    continue;
                }
                Kind::Dag => self.in_any_order(group, rest)?,
                _ => self.in_order(group.start, rest)?,
            };
            self.exclude(&pending, position..matched.start)?;
            pending = Pending { nots: Vec::new(), has_implicit: kind != Kind::Dag };
            position = matched.end;
        }
        if is_last { self.exclude(&pending, position..text.end) } else { Ok(()) }
    }

    fn in_order(&mut self, directive: usize, text: Range<usize>) -> Result<Range<usize>, Failed> {
        let mut matched = self.require(directive, text.clone())?;
        let lines_down = self.line_of(matched.start) - self.line_of(text.start);
        let problem = match self.directives[directive].kind {
            Kind::Count(count) => {
                for _ in 1..count {
                    let again = self.require(directive, matched.end..text.end)?;
                    if again.is_empty() {
                        break;
                    }
                    matched.end = again.end;
                }
                return Ok(matched);
            }
            Kind::Next | Kind::Empty if lines_down == 0 => {
                "this is on the line of the previous match".into()
            }
            Kind::Next | Kind::Empty if lines_down > 1 => {
                format!("the next line is `{}`", self.line_text(self.line_of(text.start) + 1))
            }
            Kind::Same if lines_down > 0 => "this is not on the line of the previous match".into(),
            _ => return Ok(matched),
        };
        Err(self.fail(directive, problem, text.start))
    }

    /// A group of `DAG`s, whose matches may not overlap. Returns the text that they span.
    fn in_any_order(
        &mut self,
        group: Range<usize>,
        text: Range<usize>,
    ) -> Result<Range<usize>, Failed> {
        let mut taken: Vec<Range<usize>> = Vec::new();
        let mut spanned = text.end..text.start;
        for directive in group {
            let mut from = text.start;
            let matched = loop {
                let matched = self.require(directive, from..text.end)?;
                let spent = self.budget.spend(taken.len());
                spent.map_err(|problem| self.fail(directive, problem, from))?;
                let overlaps =
                    |other: &&Range<usize>| matched.start < other.end && other.start < matched.end;
                match taken.iter().filter(overlaps).map(|other| other.end).min() {
                    Some(end) if !self.options.allows_dag_overlap => from = end,
                    _ => break matched,
                }
            };
            spanned = spanned.start.min(matched.start)..spanned.end.max(matched.end);
            taken.push(matched);
        }
        Ok(spanned)
    }

    fn exclude(&mut self, pending: &Pending, text: Range<usize>) -> Result<(), Failed> {
        let mut result = Ok(());
        for &directive in &pending.nots {
            match self.find(directive, text.clone())? {
                Some(matched) => {
                    let problem =
                        format!("the output has `{}`", self.line_text(self.line_of(matched.start)));
                    result = Err(self.fail(directive, problem, matched.start));
                }
                None => self.results[directive].outcome = CheckOutcome::Passed,
            }
        }
        for (written, pattern) in self.implicit_nots.iter().filter(|_| pending.has_implicit) {
            let found = pattern.find(
                &self.output[text.clone()],
                &mut self.variables,
                false,
                self.options,
                &mut self.budget,
            );
            let Some(found) = found.transpose() else { continue };
            let output_line =
                found.as_ref().ok().map(|it| self.line_of(text.start + it.start) as u32 + 1);
            let problem =
                found.err().unwrap_or_else(|| format!("`-implicit-check-not={written}` matches"));
            self.results.push(CheckResult {
                span: None,
                outcome: CheckOutcome::Failed(problem),
                output_line,
            });
            result = Err(Failed);
        }
        result
    }

    fn require(&mut self, directive: usize, text: Range<usize>) -> Result<Range<usize>, Failed> {
        let Some(matched) = self.find(directive, text.clone())? else {
            let line = self.line_of(text.start);
            let problem = match self.directives[directive].kind {
                Kind::Next | Kind::Empty => {
                    format!("the next line is `{}`", self.line_text(line + 1))
                }
                _ if text.start == 0 => "nothing in the output matches".into(),
                _ => format!("nothing matches after `{}`", self.line_text(line)),
            };
            return Err(self.fail(directive, problem, text.start));
        };
        self.results[directive].outcome = CheckOutcome::Passed;
        self.results[directive].output_line = Some(self.line_of(matched.start) as u32 + 1);
        Ok(matched)
    }

    fn find(
        &mut self,
        directive: usize,
        text: Range<usize>,
    ) -> Result<Option<Range<usize>>, Failed> {
        let Directive { kind, pattern, .. } = &self.directives[directive];
        let slice = &self.output[text.clone()];
        let found = if *kind == Kind::Empty {
            self.budget.find(slice, "\n\n").map(|found| {
                let end = found.map(|it| it.start).or(slice.strip_suffix('\n').map(str::len));
                end.map(|end| end + 1..end + 1)
            })
        } else {
            let whole_lines = self.options.match_full_lines && *kind != Kind::Not;
            pattern.find(slice, &mut self.variables, whole_lines, self.options, &mut self.budget)
        };
        let found = found.map_err(|problem| self.fail(directive, problem, text.start))?;
        Ok(found.map(|found| text.start + found.start..text.start + found.end))
    }

    fn fail(&mut self, directive: usize, problem: String, position: usize) -> Failed {
        self.results[directive].outcome = CheckOutcome::Failed(problem);
        self.results[directive].output_line = Some(self.line_of(position) as u32 + 1);
        Failed
    }

    fn line_of(&self, position: usize) -> usize {
        self.line_ends.partition_point(|&end| end < position)
    }

    /// As much of a line as is worth quoting.
    fn line_text(&self, line: usize) -> &str {
        const QUOTED_BYTES: usize = 400;
        let end_of = |line: usize| self.line_ends.get(line).copied().unwrap_or(self.output.len());
        let start = line.checked_sub(1).map_or(0, |previous| end_of(previous) + 1);
        let text = self.output.get(start..end_of(line)).unwrap_or_default();
        text[..text.floor_char_boundary(QUOTED_BYTES)].trim()
    }
}
