//! Runs the checker and the verifier over every stage, and places what they find.

use std::cmp::Reverse;

use lanescope_protocol::check::{self, CheckOptions, Comparison, MarkedLane, Role, Side, Verdict};
use lanescope_protocol::page::{Pane, Place};
use lanescope_protocol::review::{Finding, Headline, Kind, Mark, Review, StageReview};
use lanescope_protocol::{LineIndex, Severity, Span};

use super::Current;
use super::run::replay;
use crate::api::{Log, NeedsTables, Stage};
use crate::text::print::{self, Naming, Style};
use crate::verify::{self, verify};

/// Everything that is said of one stage. Each list has an entry for each function.
pub struct Judgement {
    /// Empty for the input.
    comparisons: Vec<Comparison>,
    /// The stage that the comparison has for *before*.
    compared_with: Vec<usize>,
    verified: Vec<Vec<verify::Finding>>,
}

fn judge(stages: &[Stage], options: CheckOptions) -> Vec<Judgement> {
    let mut worst_so_far = vec![Verdict::Proved; stages[0].file.functions.len()];
    let mut judgements = Vec::new();
    for (position, stage) in stages.iter().enumerate() {
        let previous = position.checked_sub(1).map(|previous| &stages[previous]);
        let mut comparisons = previous.map_or(Vec::new(), |it| it.check(stage, options));
        let mut compared_with = vec![position.saturating_sub(1); comparisons.len()];
        for (function, step) in comparisons.iter_mut().enumerate() {
            // After proofs, the input shows the same fault, and its lines are those in view.
            if position > 1
                && (worst_so_far[function], step.verdict) == (Verdict::Proved, Verdict::Wrong)
                && let Some(whole) = stages[0].check_function(function, stage, options)
                && whole.verdict == Verdict::Wrong
            {
                (*step, compared_with[function]) = (whole, 0);
            }
            worst_so_far[function] = worst_so_far[function].max(step.verdict);
        }
        judgements.push(Judgement::new(stage, comparisons, compared_with));
    }
    judgements
}

impl Judgement {
    fn new(stage: &Stage, comparisons: Vec<Comparison>, compared_with: Vec<usize>) -> Self {
        let verified = stage.file.functions.iter().map(verify).collect();
        Self { comparisons, compared_with, verified }
    }

    fn summary(&self) -> StageReview {
        StageReview {
            verdict: self.comparisons.iter().map(|it| it.verdict).max(),
            is_valid: self.verified.iter().flatten().all(|it| it.severity != Severity::Error),
        }
    }
}

impl Current {
    /// The log knows what came before a step, so the step's verdict is the log's.
    pub(super) fn adopt_verdict_of(&mut self, log: &Log) -> Result<(), NeedsTables> {
        let (Some((at, settings)), [before, after]) = (&self.log_step, self.document.stages())
        else {
            return Ok(());
        };
        if let Some(comparison) = log.check(at.function, at.step, settings, self.check)? {
            let input = Judgement::new(before, Vec::new(), Vec::new());
            self.judgements = vec![input, Judgement::new(after, vec![comparison], vec![0])].into();
        }
        self.log_step = None;
        Ok(())
    }

    /// Of equal verdicts, the selected function's is told.
    fn headline(&self, judgement: &Judgement, stage: usize, selected: usize) -> Option<Headline> {
        let Judgement { comparisons, compared_with, .. } = judgement;
        let verdict = judgement.summary().verdict?;
        let alike = || (0..comparisons.len()).filter(|&at| comparisons[at].verdict == verdict);
        let told = alike().find(|&at| at == selected).or_else(|| alike().next())?;
        let (message, links) = self.linked(
            &comparisons[told].message,
            &comparisons[told],
            [compared_with[told], stage],
        );
        Some(Headline {
            stage,
            verdict,
            function: comparisons[told].function.clone(),
            other_functions: alike().count() - 1,
            message,
            links,
            compared_lanes: comparisons.iter().map(|it| it.compared_lanes).sum(),
            replay: replay(&comparisons[told], [compared_with[told], stage]),
        })
    }

    pub(super) fn review(&self, (stage, function): (usize, usize)) -> Review {
        let judgements = self.judgements.get_or_init(|| judge(self.document.stages(), self.check));
        let stages: Vec<StageReview> = judgements.iter().map(Judgement::summary).collect();
        // Trouble is told where it starts, and a proof where it ends.
        let told = match stages[..=stage].iter().map(|it| it.verdict).max().flatten() {
            Some(Verdict::Proved) | None => Some(stage),
            worst => (0..=stage).max_by_key(|&at| (stages[at].verdict == worst, Reverse(at))),
        };
        let headline = told.and_then(|told| self.headline(&judgements[told], told, function));

        let panes = Panes::new([&self.input, &self.texts[stage]]);
        let Judgement { comparisons, compared_with, .. } = &judgements[stage];
        let finding = |(comparison, &before): (&Comparison, &usize)| {
            let linked = |text| self.linked(text, comparison, [before, stage]);
            let (message, links) = linked(&comparison.message);
            let mark =
                |mark| panes.mark(mark).map(|place| Mark { place, label: linked(&mark.label).0 });
            Finding {
                kind: comparison.verdict.into(),
                function: comparison.function.clone(),
                message,
                links,
                help: None,
                marks: comparison.marks.iter().filter_map(mark).collect(),
                replay: replay(comparison, [before, stage]),
            }
        };
        let mut findings: Vec<Finding> =
            comparisons.iter().zip(compared_with).map(finding).collect();
        for (at, pane) in [(stage, Pane::Output), (0, Pane::Input)] {
            if at > 0 || pane == Pane::Input {
                let verified = &judgements[at].verified;
                findings.extend(panes.verified(&self.document.stages()[at], verified, pane));
            }
        }
        findings.sort_by_key(|finding| finding.kind);
        let comparison = comparisons.get(function);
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

    fn mark(&self, mark: &check::Mark) -> Option<Place> {
        let (pane, span) = match mark.side {
            Side::Before => (Pane::Input, mark.origin?),
            Side::After => (Pane::Output, mark.span?),
        };
        let is_read = matches!(mark.role, Role::Reader | Role::Observer);
        let text = self.texts[pane as usize];
        let operand = mark.lane.as_ref().and_then(|it| operand(text, span, it, is_read));
        Some(self.place(pane, operand.unwrap_or(span)))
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
                    links: Vec::new(),
                    help: diagnostic.help,
                    marks: Vec::from_iter(mark),
                    replay: None,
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
