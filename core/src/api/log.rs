//! Inputs that hold a before and an after: logs of dumps, and diffs.

use std::cell::RefCell;

use lanescope_protocol::check::{CheckOptions, Comparison, Verdict};
use lanescope_protocol::log::{LogFunction, LogStep};
use lanescope_protocol::{Diagnostic, Settings};
use rustc_hash::FxHashMap;

use super::check::not_compared;
use super::{Document, Keep, NeedsTables, OpenError};
use crate::text::limits;
use crate::text::paste::log::{self, LoggedDump, LoggedFunction};

/// How many passes back a lane may have been undefined, for a change in it to be excused.
const MAX_EARLIER_PASSES: usize = 8;

/// The two sides, before and after, if `input` is a diff of MIR or of CHECK lines.
pub fn diff_sides(input: &str) -> Option<[String; 2]> {
    crate::text::paste::sides_of_diff(input)
}

/// A log with several dumps of a function. Opening it only finds the dumps; they are read and
/// checked one step at a time.
pub struct Log {
    text: String,
    logged: Vec<LoggedFunction>,
    functions: Vec<LogFunction>,
    /// By function and step.
    checked: RefCell<FxHashMap<(usize, usize), Checked>>,
}

/// What checking a step has shown. Dumps are given by their positions: a step leads from the dump
/// at its own position to the next.
#[derive(Clone, Copy)]
struct Checked {
    /// The dump that the verdict has for *before*.
    before: usize,
    /// The dump before a hazard that this step's result still relies on.
    before_hazard: Option<usize>,
}

impl Log {
    /// `None` unless the text has two dumps of one function.
    pub fn open(text: &str) -> Result<Option<Self>, Diagnostic> {
        let help = "llc's `-filter-print-funcs=NAME` logs only one function";
        limits::LOG.admit(text).map_err(|error| error.with_help(help))?;
        let mut logged =
            if text.contains("Machine code for") { log::index(text) } else { Vec::new() };
        logged.retain(|function| function.dumps.len() > 1);
        let describe = |function: &LoggedFunction| LogFunction {
            name: function.name.clone(),
            steps: function.dumps.array_windows().map(|dumps| step_between(text, dumps)).collect(),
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
        let before = self.checked.borrow().get(&(function, step)).map_or(step, |it| it.before);
        Some([before, step + 1].map(|position| self.dump(function, position)))
    }

    /// The verdict on one step, with places in [`Self::sides`]. A dump that cannot be read gives
    /// `unknown`, and a step that does not exist gives `None`.
    ///
    /// Check a function's steps in order. A hazard turns into a miscompile by a step that looks
    /// right in itself, so the steps after one are also compared with the dump before it.
    pub fn check(
        &self,
        function: usize,
        step: usize,
        settings: &Settings,
        options: CheckOptions,
    ) -> Result<Option<Comparison>, NeedsTables> {
        let Some(logged) = self.functions.get(function).and_then(|it| it.steps.get(step)) else {
            return Ok(None);
        };
        let name = &self.functions[function].name;
        let earlier = step
            .checked_sub(1)
            .and_then(|earlier| self.checked.borrow().get(&(function, earlier))?.before_hazard);
        let mut checked = Checked { before: step, before_hazard: earlier };
        let comparison = if logged.has_changed {
            let settings = Settings { passes: Vec::new(), ..settings.clone() };
            let judge = Judge { log: self, function, step, settings, options };
            match judge.verdict(&mut checked) {
                Ok(comparison) => comparison,
                Err(OpenError::NeedsTables(name)) => return Err(NeedsTables(name)),
                Err(OpenError::Unusable(diagnostics)) => {
                    let error = diagnostics.iter().find(|it| it.is_error());
                    let error = error.map_or("", |it| &it.message);
                    not_compared(name, &format!("A dump cannot be read: {error}."))
                }
            }
        } else {
            Comparison {
                verdict: Verdict::Proved,
                ..not_compared(name, "The pass changed nothing.")
            }
        };
        self.checked.borrow_mut().insert((function, step), checked);
        Ok(Some(comparison))
    }

    fn dump(&self, function: usize, position: usize) -> String {
        let function = &self.logged[function];
        function.ir.clone() + &log::dump_text(&self.text[function.dumps[position].bytes.clone()])
    }
}

/// Compares the result of one step with the dumps before it.
struct Judge<'a> {
    log: &'a Log,
    function: usize,
    step: usize,
    settings: Settings,
    options: CheckOptions,
}

impl Judge<'_> {
    fn verdict(&self, checked: &mut Checked) -> Result<Comparison, OpenError> {
        let steps = &self.log.functions[self.function].steps;
        let before_hazard = checked.before_hazard.take();
        let mut comparison = self.against(self.step)?;
        checked.before_hazard = (comparison.verdict == Verdict::Hazard).then_some(self.step);
        if let Some(before) = before_hazard.filter(|_| comparison.verdict <= Verdict::Hazard) {
            let whole = self.against(before)?;
            if whole.verdict == Verdict::Hazard {
                checked.before_hazard = Some(before);
            } else if whole.verdict == Verdict::Wrong {
                let pass = &steps[before].pass;
                let message = format!(
                    "The hazard of `{pass}` becomes a miscompile here; \"before\" is that pass's input. {}",
                    whole.message
                );
                (comparison, checked.before) = (Comparison { message, ..whole }, before);
            }
        }
        if comparison.verdict != Verdict::Wrong {
            return Ok(comparison);
        }
        checked.before_hazard = None;
        // llc's intervals remember that a lane is undefined after its MIR has stopped saying so.
        let earlier = (0..checked.before).rev().filter(|&step| steps[step].has_changed);
        for step in earlier.take(MAX_EARLIER_PASSES) {
            if self.against(step).is_ok_and(|whole| whole.verdict <= Verdict::Hazard) {
                comparison.verdict = Verdict::Hazard;
                comparison.message += &format!(
                    " That lane had no value to keep before `{}`, but the MIR no longer says so.",
                    steps[step].pass
                );
                break;
            }
        }
        Ok(comparison)
    }

    fn against(&self, before: usize) -> Result<Comparison, OpenError> {
        let [before, after] = [before, self.step + 1].map(|it| self.log.dump(self.function, it));
        let before = Document::open(&before, &self.settings, Keep::LastStage)?;
        let settings = before.settings_for_output(&after, &self.settings);
        let after = Document::open(&after, &settings, Keep::LastStage)?;
        let comparison = before.last_stage().check_function(0, after.last_stage(), self.options);
        let name = &self.log.functions[self.function].name;
        Ok(comparison.unwrap_or_else(|| not_compared(name, "A dump has no function.")))
    }
}

fn step_between(text: &str, [before, after]: &[LoggedDump; 2]) -> LogStep {
    let ended = after.banner.as_ref().filter(|banner| !banner.is_before);
    let begun = before.banner.as_ref().filter(|banner| banner.is_before);
    let title = match (ended.or(begun), &after.banner) {
        (Some(banner), _) => banner.title.clone(),
        (None, Some(next)) => format!("what ran before {}", next.title),
        (None, None) => "an unnamed pass".into(),
    };
    let pass = ended.or(begun).and_then(|banner| banner.argument.clone());
    let has_changed = !log::have_same_code(&text[before.bytes.clone()], &text[after.bytes.clone()]);
    LogStep { pass: pass.unwrap_or_else(|| title.clone()), title, has_changed }
}
