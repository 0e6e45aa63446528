//! Inputs that hold a before and an after: logs of dumps, and diffs.

use std::sync::{Mutex, MutexGuard, PoisonError};

use lanescope_protocol::check::{CheckOptions, Comparison, Verdict};
use lanescope_protocol::log::{LogFunction, LogStep, LogSummary};
use lanescope_protocol::{Diagnostic, Settings};
use rustc_hash::FxHashMap;

use super::check::not_compared;
use super::{Document, Keep, NeedsTables, OpenError};
use crate::text::limits;
use crate::text::paste::log::{self, LoggedDump, LoggedFunction};
use crate::text::paste::plain::plain_text;

/// The two sides, before and after, if `input` is a diff that changes MIR or its CHECK lines.
/// Each line keeps the number that it has in `input`.
pub fn diff_sides(input: &str) -> Option<[String; 2]> {
    crate::text::Pasted::new(input).diff_sides()
}

/// A log with several dumps of a function. Opening it only finds the dumps; they are read and
/// checked one step at a time, by as many threads as share it.
pub struct Log {
    text: String,
    logged: Vec<LoggedFunction>,
    functions: Vec<LogFunction>,
    checked: Mutex<CheckedSteps>,
}

/// The steps so far, by function and position, as the latest settings and options judge them.
#[derive(Default)]
struct CheckedSteps {
    under: (Settings, CheckOptions),
    steps: FxHashMap<(usize, usize), Checked>,
}

#[derive(Clone)]
struct Checked {
    comparison: Comparison,
    /// A dump could not be read, so nothing was compared.
    is_unread: bool,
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
            checked: Mutex::default(),
        }))
    }

    /// Other methods take a function and a step by their positions here.
    pub fn functions(&self) -> &[LogFunction] {
        &self.functions
    }

    /// The dumps before and after a step. Each stands by itself, with the target that the log's IR
    /// names, so the two make a permalink's input and output.
    pub fn sides(&self, function: usize, step: usize) -> Option<[String; 2]> {
        self.functions.get(function)?.steps.get(step)?;
        Some([step, step + 1].map(|position| self.dump(function, position)))
    }

    /// The verdict on one step, with places in [`Self::sides`]. A dump that cannot be read gives
    /// `unknown`, and a step that does not exist gives `None`.
    pub fn check(
        &self,
        function: usize,
        step: usize,
        settings: &Settings,
        options: CheckOptions,
    ) -> Result<Option<Comparison>, NeedsTables> {
        let exists = self.functions.get(function).is_some_and(|it| step < it.steps.len());
        let checked =
            exists.then(|| self.checked(function, step, settings, options)).transpose()?;
        Ok(checked.map(|checked| checked.comparison))
    }

    /// Checks every step, and counts each verdict: in all, by function and by pass.
    pub fn summary(
        &self,
        settings: &Settings,
        options: CheckOptions,
    ) -> Result<LogSummary, NeedsTables> {
        self.summary_of(|_, _| true, settings, options)
    }

    /// The same for the steps that `is_wanted` picks by their function and position.
    pub fn summary_of(
        &self,
        is_wanted: impl Fn(usize, usize) -> bool,
        settings: &Settings,
        options: CheckOptions,
    ) -> Result<LogSummary, NeedsTables> {
        let mut summary = LogSummary::waiting_for(&self.functions, &is_wanted);
        for (function, logged) in self.functions.iter().enumerate() {
            for (position, step) in logged.steps.iter().enumerate() {
                if step.has_changed && is_wanted(function, position) {
                    let Checked { comparison, is_unread } =
                        self.checked(function, position, settings, options)?;
                    summary.record(
                        function,
                        &step.pass,
                        (!is_unread).then_some(comparison.verdict),
                    );
                }
            }
        }
        Ok(summary)
    }

    fn checked(
        &self,
        function: usize,
        step: usize,
        settings: &Settings,
        options: CheckOptions,
    ) -> Result<Checked, NeedsTables> {
        let under = (Settings { passes: Vec::new(), ..settings.clone() }, options);
        if let Some(checked) = self.known(&under).steps.get(&(function, step)) {
            return Ok(checked.clone());
        }
        let checked = match self.compare(function, step, &under.0, options) {
            Ok(comparison) => Checked { comparison, is_unread: false },
            Err(OpenError::NeedsTables(name)) => return Err(NeedsTables(name)),
            Err(OpenError::Unusable(diagnostics)) => {
                let error =
                    diagnostics.iter().find(|it| it.is_error()).map_or("", |it| &it.message);
                let reason = format!("A dump cannot be read: {error}.");
                Checked {
                    comparison: not_compared(&self.functions[function].name, &reason),
                    is_unread: true,
                }
            }
        };
        Ok(self.known(&under).steps.entry((function, step)).or_insert(checked).clone())
    }

    fn known(&self, under: &(Settings, CheckOptions)) -> MutexGuard<'_, CheckedSteps> {
        let mut known = self.checked.lock().unwrap_or_else(PoisonError::into_inner);
        if known.under != *under {
            *known = CheckedSteps { under: under.clone(), steps: FxHashMap::default() };
        }
        known
    }

    fn compare(
        &self,
        function: usize,
        step: usize,
        settings: &Settings,
        options: CheckOptions,
    ) -> Result<Comparison, OpenError> {
        let LogFunction { name, steps } = &self.functions[function];
        if !steps[step].has_changed {
            return Ok(Comparison {
                verdict: Verdict::Proved,
                ..not_compared(name, "The pass changed nothing.")
            });
        }
        let sides = [step, step + 1].map(|position| self.dump(function, position));
        let comparison = check_sides(&sides, settings, options)?;
        Ok(comparison.unwrap_or_else(|| not_compared(name, "A dump has no function.")))
    }

    fn dump(&self, function: usize, position: usize) -> String {
        let function = &self.logged[function];
        let dump = &function.dumps[position];
        function.ir.clone() + &dump.frame.note() + &log::dump_text(&self.text[dump.bytes.clone()])
    }
}

/// The verdict on the first function of two texts.
pub(crate) fn check_sides(
    sides: &[String; 2],
    settings: &Settings,
    options: CheckOptions,
) -> Result<Option<Comparison>, OpenError> {
    let before = Document::open(&sides[0], settings, Keep::LastStage)?;
    let for_output = before.settings_for_output(&sides[1], settings);
    let after = Document::open(&sides[1], &for_output, Keep::LastStage)?;
    // A dump does not name its processor.
    let functions =
        [&before, &after].into_iter().flat_map(|it| it.last_stage().file.functions.first());
    let mut unnamed =
        functions.filter(|it| settings.cpu.is_none() && it.ir.attribute("target-cpu").is_none());
    if let Some(cpu) = unnamed.find_map(|it| it.isa().fitting_cpu(it)) {
        return check_sides(
            sides,
            &Settings { cpu: Some(cpu.into()), ..settings.clone() },
            options,
        );
    }
    Ok(before.last_stage().check_function(0, after.last_stage(), options))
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
