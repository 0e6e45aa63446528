//! Has llc show a function before and after each pass.
//!
//! Under `-run-pass=a,b`, llc runs three times, with no pass, with `a`, and with both, since a `.mir`
//! file says more than a dump does. Otherwise it runs once, and writes a log.

use std::cell::OnceCell;

use lanescope_core::{Document, Keep, LlcFlags, Log, Numbering, OpenError};
use lanescope_protocol::Settings;
use lanescope_protocol::check::{CheckOptions, Comparison, Verdict};

use super::flags::{is_bound, name_of, names_passes, overridden, shapes_output, value_of};
use super::source::Language;
use super::{Llc, Trouble, TroubleKind};

/// What one pass did to one function.
pub struct Step {
    pub function: String,
    pub pass: String,
    pub has_changed: bool,
    place: Place,
}

enum Place {
    /// The positions of the function and the step in the log.
    Logged(usize, usize),
    /// The positions of both sides among the files, and of the function in them.
    Files([usize; 2], usize),
}

impl Step {
    /// Under `-run-pass`, this pass and all before it as one step.
    pub fn since_input(&self) -> Option<Self> {
        let Place::Files([_, after], function) = self.place else { return None };
        let place = Place::Files([0, after], function);
        Some(Self { function: self.function.clone(), pass: self.pass.clone(), place, ..*self })
    }
}

#[derive(Default)]
pub struct Steps {
    /// Of a log, only those that changed something.
    pub steps: Vec<Step>,
    /// The steps are those that came before it.
    pub trouble: Option<Trouble>,
    /// What llc said of a CPU or a feature that it does not know.
    pub warning: Option<String>,
    /// With which to read the sides.
    pub settings: Settings,
    log: Option<Log>,
    files: Vec<MirFile>,
}

/// As llc prints it.
struct MirFile {
    module: String,
    functions: Vec<String>,
}

impl Steps {
    /// Each flag is one word.
    pub fn of(llc: &Llc, input: &[u8], language: Language, flags: &[String]) -> Self {
        let flags = Vec::from_iter(flags.iter().filter(|flag| !shapes_output(flag)).cloned());
        let given = LlcFlags::parse(flags.iter().cloned(), |_| false).settings;
        // llc writes the rest into the module that it prints.
        let settings = Settings {
            abi: given.abi,
            enable_subreg_liveness: given.enable_subreg_liveness,
            tables: llc.tables.clone(),
            ..Settings::default()
        };
        let mut steps = Self { settings, ..Self::default() };
        if language == Language::Mir && flags.iter().any(|flag| names_passes(flag)) {
            let warning = OnceCell::new();
            steps.run_each_pass(&flags, |flags| {
                let run = llc.run(&Language::Mir.piped(flags), input);
                warning.get_or_init(|| run.warning());
                run.trouble.map_or(Ok(run.output), Err)
            });
            steps.warning = warning.into_inner().flatten();
        } else {
            steps.write_log(llc, input, language, flags);
        }
        steps
    }

    /// What Lanescope's passes of the same names make of the MIR that llc started from.
    pub fn by_lanescope(&self, flags: &[String]) -> Self {
        let refusal = |message| Trouble::new(TroubleKind::Refused, message);
        let mut steps = Self { settings: self.settings.clone(), ..Self::default() };
        let Some(start) = self.files.first().map(MirFile::text) else {
            steps.trouble =
                Some(refusal("its passes are compared on MIR, under `-run-pass`".into()));
            return steps;
        };
        steps.run_each_pass(flags, |flags| {
            let settings = LlcFlags::parse(flags.iter().cloned(), |_| false).settings;
            let document = Document::open(&start, &settings, Keep::LastStage)
                .map_err(|error| refusal(first_reason(error)))?;
            match document.diagnostics().iter().find(|it| it.is_error()) {
                Some(error) => Err(refusal(error.message.clone())),
                None => Ok(document.last_stage().mir(Numbering::Llc)),
            }
        });
        steps
    }

    /// Before and after. Each stands by itself.
    pub fn sides(&self, step: &Step) -> [String; 2] {
        match step.place {
            Place::Logged(function, position) => {
                self.log.as_ref().and_then(|log| log.sides(function, position)).unwrap_or_default()
            }
            Place::Files(sides, function) => {
                sides.map(|at| self.files[at].module.clone() + &self.files[at].functions[function])
            }
        }
    }

    /// The step's pass and those that a log has before it, latest first, each with its input.
    pub fn passes_up_to(&self, step: &Step) -> impl Iterator<Item = (String, String)> {
        let (function, count) = match step.place {
            Place::Logged(function, position) => (function, position + 1),
            Place::Files(..) => (0, 0),
        };
        (0..count).rev().map_while(move |position| {
            let log = self.log.as_ref()?;
            let [before, _] = log.sides(function, position)?;
            Some((log.functions()[function].steps[position].pass.clone(), before))
        })
    }

    /// A function as it was when llc last showed it.
    pub fn latest_text(&self, function: &str) -> Option<String> {
        if let Some(MirFile { module, functions }) = self.files.last() {
            let text = functions.iter().find(|text| function_name(text) == function)?;
            return Some(module.clone() + text);
        }
        let [_, after] = self.sides(self.steps.iter().rfind(|step| step.function == function)?);
        Some(after)
    }

    /// Under `-run-pass`, all functions as llc last showed them.
    pub fn latest_file(&self) -> Option<String> {
        self.files.last().map(MirFile::text)
    }

    pub fn check(&self, step: &Step, options: CheckOptions) -> Comparison {
        let without_check = |verdict, message: String| Comparison {
            function: step.function.clone(),
            verdict,
            message,
            path: Vec::new(),
            compared_lanes: 0,
            marks: Vec::new(),
            open: Vec::new(),
            witness: None,
        };
        let compared = match (&step.place, &self.log) {
            _ if !step.has_changed => {
                return without_check(Verdict::Proved, "The pass changed nothing.".into());
            }
            (&Place::Logged(function, position), Some(log)) => {
                log.check(function, position, &self.settings, options).map_err(|it| it.to_string())
            }
            _ => self.compare_files(step, options).map_err(first_reason),
        };
        compared.and_then(|it| it.ok_or("it has no function".into())).unwrap_or_else(|reason| {
            without_check(Verdict::Unknown, format!("llc's output cannot be read: {reason}."))
        })
    }

    fn compare_files(
        &self,
        step: &Step,
        options: CheckOptions,
    ) -> Result<Option<Comparison>, OpenError> {
        let [before, after] =
            self.sides(step).map(|side| Document::open(&side, &self.settings, Keep::LastStage));
        Ok(before?.last_stage().check_function(0, after?.last_stage(), options))
    }

    fn run_each_pass(
        &mut self,
        flags: &[String],
        run: impl Fn(&[String]) -> Result<String, Trouble>,
    ) {
        let (lists, others): (Vec<_>, Vec<_>) =
            flags.iter().cloned().partition(|it| names_passes(it));
        let print = |passes: &str| {
            let flags = overridden(others.clone(), &[passes, "-simplify-mir"].map(String::from));
            run(&flags).map(|output| MirFile::of(&output))
        };
        match print("-run-pass=none") {
            Ok(file) => self.files.push(file),
            Err(trouble) => return self.trouble = Some(blaming_input(trouble)),
        }
        for (pass, flag) in stages(&lists) {
            let after = match print(&flag) {
                Ok(after) => after,
                Err(trouble) => {
                    return self.trouble = Some(Trouble { pass: Some(pass), ..trouble });
                }
            };
            let at = self.files.len() - 1;
            let pairs = self.files[at].functions.iter().zip(&after.functions).enumerate();
            self.steps.extend(pairs.map(|(function, (before, after))| Step {
                function: function_name(before).into(),
                pass: pass.clone(),
                has_changed: before != after,
                place: Place::Files([at, at + 1], function),
            }));
            self.files.push(after);
        }
    }

    fn write_log(&mut self, llc: &Llc, input: &[u8], language: Language, flags: Vec<String>) {
        let mut module = String::new();
        let first =
            flags.iter().find(|flag| name_of(flag) == "start-before").and_then(|it| value_of(it));
        let first =
            first.and_then(|it| it.split(',').next()).map(|pass| format!("-print-before={pass}"));
        let printing = match language {
            // The module names the target, and each function's CPU and features.
            Language::Ir => ["-print-changed", "-print-before=pre-isel-intrinsic-lowering"],
            // `-print-changed` would not show the function before its first change.
            Language::Mir => {
                let mut unbounded =
                    Vec::from_iter(flags.iter().filter(|it| !is_bound(it)).cloned());
                unbounded.push("-run-pass=none".into());
                let run = llc.run(&language.piped(&unbounded), input);
                if let Some(trouble) = run.trouble {
                    return self.trouble = Some(blaming_input(trouble));
                }
                let lines = MirFile::of(&run.output).module;
                module.extend(
                    lines.lines().filter_map(|it| it.strip_prefix("  ")).flat_map(|it| [it, "\n"]),
                );
                first
                    .as_ref()
                    .map_or(["-print-before-all", "-print-after-all"], |it| ["-print-changed", it])
            }
        };
        let run_with = |printing: &[&str]| {
            let added = printing.iter().chain(&["-filetype=null"]).map(|&flag| flag.into());
            llc.run(&language.piped(&Vec::from_iter(flags.iter().cloned().chain(added))), input)
        };
        let run = run_with(&printing);
        (self.warning, self.trouble) = (run.warning(), run.trouble);
        // A stack dump gives the pass's title. A banner before the pass gives its name.
        if let Some(Trouble { pass, function: Some(function), .. }) = &mut self.trouble {
            let log =
                run_with(&["-print-before-all", &format!("-filter-print-funcs={function}")]).log;
            *pass = last_pass(&log).map(String::from).or(pass.take());
        }
        match Log::open(&(module + &run.log)) {
            Ok(log) => self.log = log,
            Err(error) => self.trouble = Some(Trouble::new(TroubleKind::Limit, error.message)),
        }
        for (function, logged) in self.log.iter().flat_map(Log::functions).enumerate() {
            let changes = logged.steps.iter().enumerate().filter(|(_, step)| step.has_changed);
            self.steps.extend(changes.map(|(position, step)| Step {
                function: logged.name.clone(),
                pass: step.pass.clone(),
                has_changed: true,
                place: Place::Logged(function, position),
            }));
        }
    }
}

impl MirFile {
    fn of(text: &str) -> Self {
        let (mut module, mut functions) = (String::new(), Vec::new());
        for document in text.split_inclusive("\n...\n") {
            match document.starts_with("--- |") {
                true => module = document.into(),
                false => functions.push(document.into()),
            }
        }
        Self { module, functions }
    }

    fn text(&self) -> String {
        self.module.clone() + &self.functions.concat()
    }
}

pub fn first_reason(error: OpenError) -> String {
    match error {
        OpenError::Unusable(errors) => {
            errors.into_iter().filter(|it| it.is_error()).take(1).map(|it| it.message).collect()
        }
        other => other.to_string(),
    }
}

/// For each pass, its name and the flag that runs all up to it. The new pass manager's pipelines
/// nest, so one of those is a single step.
fn stages(lists: &[String]) -> Vec<(String, String)> {
    if let Some(flag) = lists.iter().find(|flag| name_of(flag) == "passes") {
        let passes = LlcFlags::parse([flag.clone()], |_| false).settings.passes;
        return Vec::from_iter((!passes.is_empty()).then(|| (passes.join(","), flag.clone())));
    }
    let names = lists.iter().filter_map(|flag| value_of(flag)).flat_map(|list| list.split(','));
    let names = Vec::from_iter(names.filter(|&name| name != "none"));
    let up_to = |last: usize| format!("-run-pass={}", names[..=last].join(","));
    names.iter().enumerate().map(|(last, &name)| (name.into(), up_to(last))).collect()
}

/// The verifier fails for the pass before it.
fn last_pass(log: &str) -> Option<&str> {
    let banners = log.lines().rev().filter(|line| line.contains("*** IR Dump Before "));
    let mut names = banners.filter_map(|line| Some(line.rsplit_once(" (")?.1.split_once(')')?.0));
    names.find(|&name| name != "machineverifier")
}

/// No pass has run, so none is at fault.
fn blaming_input(trouble: Trouble) -> Trouble {
    match trouble.kind {
        TroubleKind::Verifier => Trouble { kind: TroubleKind::Refused, ..trouble },
        _ => trouble,
    }
}

fn function_name(document: &str) -> &str {
    let name = document.lines().find_map(|line| line.strip_prefix("name:"));
    name.unwrap_or_default().trim().trim_matches(['\'', '"'])
}
