//! Inputs that hold a before and an after: logs of dumps, and diffs.

mod judge;

use std::cell::RefCell;

use lanescope_protocol::check::{CheckOptions, Comparison, Verdict};
use lanescope_protocol::log::{LogFunction, LogStep, LogSummary, StepCounts};
use lanescope_protocol::{Diagnostic, Settings};
use rustc_hash::FxHashMap;

use self::judge::{Checked, Judge};
use super::NeedsTables;
use crate::text::limits;
use crate::text::paste::log::{self, LoggedDump, LoggedFunction};
use crate::text::paste::plain::plain_text;

/// The two sides, before and after, if `input` is a diff that changes MIR or its CHECK lines.
/// Each line keeps the number that it has in `input`.
pub fn diff_sides(input: &str) -> Option<[String; 2]> {
    crate::text::Pasted::new(input).diff_sides()
}

/// A log with several dumps of a function. Opening it only finds the dumps; they are read and
/// checked one step at a time.
pub struct Log {
    text: String,
    logged: Vec<LoggedFunction>,
    functions: Vec<LogFunction>,
    /// By function.
    checked: RefCell<FxHashMap<usize, CheckedSteps>>,
}

/// A function's first steps, as the latest settings and options judge them.
#[derive(Default)]
struct CheckedSteps {
    under: (Settings, CheckOptions),
    steps: Vec<Checked>,
}

impl Log {
    /// `None` unless the text has two dumps of one function.
    pub fn open(text: &str) -> Result<Option<Self>, Diagnostic> {
        let help = "llc's `-filter-print-funcs=NAME` logs only one function";
        limits::LOG.admit(text).map_err(|error| error.with_help(help))?;
        let text = &*plain_text(text);
        let mut logged =
            if text.contains("Machine code for") { log::index(text) } else { Vec::new() };
        logged.retain(|function| function.dumps.len() > 1);
        let describe = |function: &LoggedFunction| LogFunction {
            name: function.name.clone(),
            steps: function.dumps.array_windows().map(step_between).collect(),
        };
        let functions = logged.iter().map(describe).collect();
        Ok((!logged.is_empty()).then(|| Self {
            text: text.into(),
            logged,
            functions,
            checked: RefCell::default(),
        }))
    }

    /// Other methods take a function and a step by their positions here.
    pub fn functions(&self) -> &[LogFunction] {
        &self.functions
    }

    /// The dumps before and after a step. Each stands by itself, with the target that the log's IR
    /// names, so the two make a permalink's input and output. If [`Self::check`] found the step
    /// wrong against an earlier dump, *before* is that dump.
    pub fn sides(&self, function: usize, step: usize) -> Option<[String; 2]> {
        self.functions.get(function)?.steps.get(step)?;
        let before = self
            .checked
            .borrow()
            .get(&function)
            .and_then(|it| Some(it.steps.get(step)?.before))
            .unwrap_or(step);
        Some([before, step + 1].map(|position| self.dump(function, position)))
    }

    /// The verdict on one step, with places in [`Self::sides`]. A dump that cannot be read gives
    /// `unknown`, and a step that does not exist gives `None`.
    ///
    /// Steps may be checked in any order. A later pass can turn a hazard into a miscompile while
    /// looking right alone, so the function's earlier steps are checked first, and remembered.
    pub fn check(
        &self,
        function: usize,
        step: usize,
        settings: &Settings,
        options: CheckOptions,
    ) -> Result<Option<Comparison>, NeedsTables> {
        let Some(logged) = self.functions.get(function).filter(|it| step < it.steps.len()) else {
            return Ok(None);
        };
        let under = (Settings { passes: Vec::new(), ..settings.clone() }, options);
        let mut checked = self.checked.borrow_mut();
        let checked = checked.entry(function).or_default();
        if checked.under != under {
            *checked = CheckedSteps { under, steps: Vec::new() };
        }
        let (dump, settings) = (&|position| self.dump(function, position), &checked.under.0);
        for step in checked.steps.len()..=step {
            let judge = Judge { function: logged, dump, step, settings, options };
            checked.steps.push(judge.check(checked.steps.last())?);
        }
        Ok(Some(checked.steps[step].comparison.clone()))
    }

    /// Checks every step, and counts each verdict: in all, by function and by pass.
    pub fn summary(
        &self,
        settings: &Settings,
        options: CheckOptions,
    ) -> Result<LogSummary, NeedsTables> {
        let mut summary = LogSummary::default();
        let mut passes: FxHashMap<&str, usize> = FxHashMap::default();
        for (function, logged) in self.functions.iter().enumerate() {
            self.check(function, logged.steps.len() - 1, settings, options)?;
            let mut own = StepCounts::default();
            for (step, checked) in logged.steps.iter().zip(&self.checked.borrow()[&function].steps)
            {
                let pass = *passes.entry(&step.pass).or_insert_with(|| {
                    summary.passes.push((step.pass.clone(), StepCounts::default()));
                    summary.passes.len() - 1
                });
                for counts in [&mut summary.total, &mut own, &mut summary.passes[pass].1] {
                    *match checked.comparison.verdict {
                        _ if !step.has_changed => &mut counts.unchanged,
                        _ if checked.is_unread => &mut counts.unread,
                        Verdict::Proved => &mut counts.proved,
                        Verdict::Hazard => &mut counts.hazard,
                        Verdict::Unknown => &mut counts.unknown,
                        Verdict::Wrong => &mut counts.wrong,
                    } += 1;
                }
            }
            summary.functions.push((logged.name.clone(), own));
        }
        Ok(summary)
    }

    fn dump(&self, function: usize, position: usize) -> String {
        let function = &self.logged[function];
        let dump = &function.dumps[position];
        function.ir.clone() + &dump.frame.note() + &log::dump_text(&self.text[dump.bytes.clone()])
    }
}

fn step_between([before, after]: &[LoggedDump; 2]) -> LogStep {
    let ended = after.banner.as_ref().filter(|banner| !banner.is_before);
    let begun = before.banner.as_ref().filter(|banner| banner.is_before);
    let title = match (ended.or(begun), &after.banner) {
        (Some(banner), _) => banner.title.clone(),
        (None, Some(next)) => format!("what ran before {}", next.title),
        (None, None) => "an unnamed pass".into(),
    };
    let pass = ended.or(begun).and_then(|banner| banner.argument.clone());
    let has_changed = after.has_changed;
    LogStep { pass: pass.unwrap_or_else(|| title.clone()), title, has_changed }
}
