//! Inputs that hold a before and an after: logs of dumps, and diffs.

use lanescope_protocol::check::{CheckOptions, Comparison, Verdict};
use lanescope_protocol::log::{LogFunction, LogStep};
use lanescope_protocol::{Diagnostic, Settings};

use super::{Document, Keep, NeedsTables, OpenError};
use crate::text::log::{self, LoggedDump, LoggedFunction};

const MAX_LOG_BYTES: usize = 512 << 20;

/// The two sides, before and after, if `input` is a diff of MIR or of CHECK lines.
pub fn diff_sides(input: &str) -> Option<[String; 2]> {
    crate::text::sides_of_diff(input)
}

/// A log with several dumps of a function. Opening it only finds the dumps; they are read and
/// checked one step at a time.
pub struct Log {
    text: String,
    logged: Vec<LoggedFunction>,
    functions: Vec<LogFunction>,
}

impl Log {
    /// `None` unless the text has two dumps of one function.
    pub fn open(text: &str) -> Result<Option<Self>, Diagnostic> {
        if text.len() > MAX_LOG_BYTES {
            let error =
                Diagnostic::error(format!("the log is larger than {} MB", MAX_LOG_BYTES >> 20));
            return Err(error.with_help("llc's `-filter-print-funcs=NAME` logs only one function"));
        }
        let mut logged =
            if text.contains("Machine code for") { log::index(text) } else { Vec::new() };
        logged.retain(|function| function.dumps.len() > 1);
        let describe = |function: &LoggedFunction| LogFunction {
            name: function.name.clone(),
            steps: function.dumps.array_windows().map(|dumps| step_between(text, dumps)).collect(),
        };
        let functions = logged.iter().map(describe).collect();
        Ok((!logged.is_empty()).then(|| Self { text: text.into(), logged, functions }))
    }

    /// Other methods take a function and a step by their positions here.
    pub fn functions(&self) -> &[LogFunction] {
        &self.functions
    }

    /// The dumps before and after a step. Each stands by itself, with the target that the log's IR
    /// names, so the two make a permalink's input and output.
    pub fn sides(&self, function: usize, step: usize) -> Option<[String; 2]> {
        let function = self.logged.get(function)?;
        let dumps: &[LoggedDump; 2] = function.dumps.get(step..)?.first_chunk()?;
        Some(
            dumps
                .each_ref()
                .map(|dump| function.ir.clone() + &log::dump_text(&self.text[dump.bytes.clone()])),
        )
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
        let Some(LogFunction { name, steps }) = self.functions.get(function) else {
            return Ok(None);
        };
        let unchecked = |verdict, message: String| Comparison {
            function: name.clone(),
            verdict,
            message,
            path: Vec::new(),
            compared_lanes: 0,
            marks: Vec::new(),
        };
        if steps.get(step).is_some_and(|step| !step.has_changed) {
            return Ok(Some(unchecked(Verdict::Proved, "The pass changed nothing.".into())));
        }
        let Some(sides) = self.sides(function, step) else { return Ok(None) };
        match compare(&sides, settings, options) {
            Ok(comparison) => Ok(comparison),
            Err(OpenError::NeedsTables(name)) => Err(NeedsTables(name)),
            Err(OpenError::Unusable(diagnostics)) => {
                let error =
                    diagnostics.iter().find(|it| it.is_error()).map_or("", |it| &it.message);
                Ok(Some(unchecked(Verdict::Unknown, format!("A dump cannot be read: {error}."))))
            }
        }
    }
}

fn compare(
    [before, after]: &[String; 2],
    settings: &Settings,
    options: CheckOptions,
) -> Result<Option<Comparison>, OpenError> {
    let settings = Settings { passes: Vec::new(), ..settings.clone() };
    let before = Document::open(before, &settings, Keep::LastStage)?;
    let settings = before.settings_for_output(after, &settings);
    let after = Document::open(after, &settings, Keep::LastStage)?;
    Ok(before.last_stage().check_function(0, after.last_stage(), options))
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
