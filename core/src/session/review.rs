//! Runs the checker and the verifier over every stage, and places what they find.

use std::cmp::Reverse;

use lanescope_protocol::check::{self, CheckOptions, Comparison, MarkedLane, Role, Side, Verdict};
use lanescope_protocol::page::{Pane, Place};
use lanescope_protocol::review::{Finding, Headline, Kind, Mark, Review, StageReview};
use lanescope_protocol::{LineIndex, Severity, Span};

use super::Current;
use crate::api::Stage;
use crate::text::print::{self, Naming, Style};
use crate::verify::{self, verify};

/// Everything that is said of one stage. Both lists have an entry for each function.
pub struct Judgement {
    /// Empty for the input.
    comparisons: Vec<Comparison>,
    verified: Vec<Vec<verify::Finding>>,
}

pub fn judge(stages: &[Stage], options: CheckOptions) -> Vec<Judgement> {
    let mut worst_so_far = vec![Verdict::Proved; stages[0].file.functions.len()];
    let mut judgements = Vec::new();
    for (position, stage) in stages.iter().enumerate() {
        let previous = position.checked_sub(1).map(|previous| &stages[previous]);
        let mut comparisons = previous.map_or(Vec::new(), |it| it.check(stage, options));
        for (function, step) in comparisons.iter_mut().enumerate() {
            // A hazard turns into a miscompile by a step that looks right in itself, so only the
            // input shows it. The input's lines are also those that the reader has in view.
            let needs_input = match worst_so_far[function] {
                Verdict::Proved => position > 1 && step.verdict == Verdict::Wrong,
                Verdict::Hazard | Verdict::Unknown => true,
                Verdict::Wrong => false,
            };
            if needs_input
                && let Some(whole) = stages[0].check_function(function, stage, options)
                && whole.verdict == Verdict::Wrong
            {
                *step = whole;
            }
            worst_so_far[function] = worst_so_far[function].max(step.verdict);
        }
        let verified = stage.file.functions.iter().map(verify).collect();
        judgements.push(Judgement { comparisons, verified });
    }
    judgements
}

impl Judgement {
    fn summary(&self) -> StageReview {
        StageReview {
            verdict: self.comparisons.iter().map(|it| it.verdict).max(),
            is_valid: self.verified.iter().flatten().all(|it| it.severity != Severity::Error),
        }
    }

    /// Of equal verdicts, the selected function's is told.
    fn headline(&self, stage: usize, selected: usize) -> Option<Headline> {
        let verdict = self.summary().verdict?;
        let mut alike = self.comparisons.iter().filter(|it| it.verdict == verdict);
        let other_functions = alike.clone().count() - 1;
        let told = self.comparisons.get(selected).filter(|it| it.verdict == verdict);
        let told = told.or_else(|| alike.next())?;
        Some(Headline {
            stage,
            verdict,
            function: told.function.clone(),
            other_functions,
            message: told.message.clone(),
            compared_lanes: self.comparisons.iter().map(|it| it.compared_lanes).sum(),
        })
    }
}

impl Current {
    pub(super) fn review(&self, (stage, function): (usize, usize)) -> Review {
        let judgements = self.judgements.get_or_init(|| judge(self.document.stages(), self.check));
        let stages: Vec<StageReview> = judgements.iter().map(Judgement::summary).collect();
        // Trouble is told where it starts, and a proof where it ends.
        let told = match stages[..=stage].iter().map(|it| it.verdict).max().flatten() {
            Some(Verdict::Proved) | None => Some(stage),
            worst => (0..=stage).max_by_key(|&at| (stages[at].verdict == worst, Reverse(at))),
        };
        let headline = told.and_then(|told| judgements[told].headline(told, function));

        let panes = Panes::new([&self.input, &self.texts[stage]]);
        let mut findings: Vec<Finding> =
            judgements[stage].comparisons.iter().map(|it| panes.compared(it)).collect();
        for (at, pane) in [(stage, Pane::Output), (0, Pane::Input)] {
            if at > 0 || pane == Pane::Input {
                let verified = &judgements[at].verified;
                findings.extend(panes.verified(&self.document.stages()[at], verified, pane));
            }
        }
        findings.sort_by_key(|finding| finding.kind);
        let comparison = judgements[stage].comparisons.get(function);
        let path = comparison.map(|it| it.path.clone()).unwrap_or_default();
        Review { stages, headline, findings, path }
    }
}

/// The texts of the input pane and the output pane.
struct Panes<'a> {
    texts: [&'a str; 2],
    lines: [LineIndex<'a>; 2],
}

impl<'a> Panes<'a> {
    fn new(texts: [&'a str; 2]) -> Self {
        Self { texts, lines: texts.map(LineIndex::new) }
    }

    fn place(&self, pane: Pane, span: Span) -> Place {
        Place { pane, range: self.lines[pane as usize].range(span) }
    }

    fn compared(&self, comparison: &Comparison) -> Finding {
        Finding {
            kind: comparison.verdict.into(),
            function: comparison.function.clone(),
            message: comparison.message.clone(),
            help: None,
            marks: comparison.marks.iter().filter_map(|mark| self.mark(mark)).collect(),
        }
    }

    fn mark(&self, mark: &check::Mark) -> Option<Mark> {
        let (pane, span) = match mark.side {
            Side::Before => (Pane::Input, mark.origin?),
            Side::After => (Pane::Output, mark.span?),
        };
        let is_read = matches!(mark.role, Role::Reader | Role::Observer);
        let text = self.texts[pane as usize];
        let operand = mark.lane.as_ref().and_then(|it| operand(text, span, it, is_read));
        Some(Mark { place: self.place(pane, operand.unwrap_or(span)), label: mark.label.clone() })
    }

    fn verified(&self, stage: &Stage, found: &[Vec<verify::Finding>], pane: Pane) -> Vec<Finding> {
        let style = Style { naming: Naming::Written, simplify: stage.simplify };
        let needs_printing = stage.source.is_none() && found.iter().any(|it| !it.is_empty());
        let printed = needs_printing.then(|| print::file(&stage.file, style));
        let mut findings = Vec::new();
        for (position, function) in stage.file.functions.iter().enumerate() {
            for finding in &found[position] {
                let diagnostic = finding.diagnostic(function);
                let place = match (&printed, finding.place) {
                    (None, _) => diagnostic.span.map(|span| self.place(pane, span)),
                    (Some(printed), verify::Place::Inst(inst)) => {
                        let bytes = printed.places[position].iter().find(|place| place.0 == inst);
                        bytes.map(|(_, bytes)| self.place(pane, span(bytes.start, bytes.len())))
                    }
                    (Some(_), verify::Place::Block(_)) => {
                        diagnostic.span.map(|span| self.place(Pane::Input, span))
                    }
                };
                let mark = place.map(|place| Mark { place, label: diagnostic.message.clone() });
                findings.push(Finding {
                    kind: if diagnostic.is_error() { Kind::Invalid } else { Kind::Lint },
                    function: function.name.clone(),
                    message: diagnostic.message,
                    help: diagnostic.help,
                    marks: Vec::from_iter(mark),
                });
            }
        }
        findings
    }
}

/// Where an instruction names the lane's register, with its index, if one read or def stands out.
fn operand(text: &str, instruction: Span, lane: &MarkedLane, is_read: bool) -> Option<Span> {
    let start = instruction.start as usize;
    let text = text.get(start..instruction.end as usize)?;
    let defs_end = text.find(" = ").unwrap_or(0);
    let is_in_name = |next: char| next.is_ascii_alphanumeric() || next == '_';
    let mention = |(at, register): (usize, &str)| {
        let rest = &text[at + register.len()..];
        let end = text.len() - rest.trim_start_matches(|it| is_in_name(it) || it == '.').len();
        ((at >= defs_end) == is_read && !rest.starts_with(is_in_name)).then_some(at..end)
    };
    let mut mentions: Vec<_> = text.match_indices(&lane.register).filter_map(mention).collect();
    if mentions.len() > 1 {
        mentions.retain(|bytes| text[bytes.clone()] == *lane.name.trim_matches('`'));
    }
    let [bytes] = &mentions[..] else { return None };
    Some(span(start + bytes.start, bytes.len()))
}

fn span(start: usize, length: usize) -> Span {
    Span { start: start as u32, end: (start + length) as u32 }
}
