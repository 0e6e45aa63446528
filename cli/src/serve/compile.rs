//! From what the page sends to llc's flags, and from llc's steps to what the page shows.

use lanescope_core::Log;
use lanescope_protocol::llc::{Compilation, Failure, Job, Sides};
use lanescope_protocol::log::{LogFunction, LogStep};
use lanescope_protocol::page::{PassEntry, StepIndex};

use crate::llc::flags::{is_bound, name_of, names_passes, overridden, quoted};
use crate::llc::source::{Language, Source};
use crate::llc::steps::{Step, Steps};
use crate::llc::{Llc, Trouble, TroubleKind};

/// The page holds the texts of all steps.
const MAX_SHOWN_BYTES: usize = 64 << 20;

pub enum Party {
    Llc(Llc),
    Lanescope,
}

/// The source, and all the flags for it. Neither is trusted, as both may come from a link.
pub fn admitted(llc: &Llc, job: &Job) -> Result<(Source, Vec<String>), String> {
    let (table, source) =
        (llc.flag_table(), Source::new("the source".into(), job.source.clone().into()));
    let typed = shlex::split(&job.flags).ok_or("a quote in the flags is not closed")?;
    typed.iter().try_for_each(|flag| table.admit(flag))?;
    let mut written = source.runs(table).into_iter().next().map(|run| run.1).unwrap_or_default();
    written.retain(|flag| name_of(flag) != "variant");
    let mut flags = source.complete(written, &typed);
    for flag in &flags {
        table.admit(flag).map_err(|reason| format!("in the RUN line, {reason}"))?;
        // It also reaches the IR passes, some of which take paths from their input.
        if name_of(flag) == "passes" {
            return Err(format!("`{flag}` could name a file; use `-run-pass`"));
        }
    }
    // The whole pipeline would start by selecting instructions, which MIR has already.
    if source.language == Language::Mir && !flags.iter().any(|it| names_passes(it) || is_bound(it))
    {
        flags.push("-run-pass=none".into());
    }
    // The assembler would follow an `.include`, and quote that file in its errors.
    if source.text().contains("asm") {
        flags = overridden(flags, &["-no-integrated-as".into()]);
    }
    Ok((source, flags))
}

/// The machine passes that llc runs for a target, with each selector and at both ends of `-O`.
pub fn passes(llc: &Llc, triple: &str) -> Vec<PassEntry> {
    let mut found: Vec<PassEntry> = Vec::new();
    for pipeline in ["-O3", "-O0", "-global-isel"] {
        let flags = [&format!("-mtriple={triple}"), pipeline, "-print-after-all", "-filetype=null"];
        let flags = Language::Ir.piped(&flags.map(String::from));
        let log = Log::open(&llc.run(&flags, b"define void @f() { ret void }").log).ok().flatten();
        for step in log.iter().flat_map(Log::functions).flat_map(|function| &function.steps) {
            if step.pass != step.title && found.iter().all(|known| known.name != step.pass) {
                let (name, summary) = (step.pass.clone(), step.title.clone());
                found.push(PassEntry { name, summary, variants: Vec::new() });
            }
        }
    }
    found
}

pub fn run(llc: &Llc, rival: Option<Party>, job: &Job) -> Result<Compilation, String> {
    let (source, flags) = admitted(llc, job)?;
    let steps_of = |llc, flags| Steps::of(llc, &source.bytes, source.language, flags);
    let own = steps_of(llc, &flags);
    let rival = match &rival {
        Some(Party::Llc(other)) => Some((&*other.name, steps_of(other, &admitted(other, job)?.1))),
        Some(Party::Lanescope) => Some(("Lanescope", own.by_lanescope(&flags))),
        None => None,
    };

    let mut listing = Listing::default();
    listing.compilation.command =
        quoted([&*llc.name].into_iter().chain(flags.iter().map(|it| &**it)));
    listing.compilation.warning = own.warning.clone();
    listing.compilation.tracks_lanes = own.settings.enable_subreg_liveness;
    listing.compilation.abi.clone_from(&own.settings.abi);
    match &rival {
        Some((name, other)) => listing.add_both((&llc.name, &own), (name, other))?,
        None => {
            for step in &own.steps {
                listing.add(step, own.sides(step), None, None)?;
            }
        }
    }
    let Listing { mut compilation, first_difference, .. } = listing;

    let stopped_in = own.trouble.as_ref().and_then(|trouble| trouble.function.as_deref());
    let functions = &compilation.functions;
    let function = functions.iter().position(|it| Some(&*it.name) == stopped_in).unwrap_or(0);
    let shows_end = own.trouble.is_some() || flags.iter().any(|flag| names_passes(flag));
    let last =
        functions.get(function).and_then(|it| it.steps.iter().rposition(|it| it.has_changed));
    let step = last.filter(|_| shows_end).unwrap_or(0);
    compilation.start = first_difference.unwrap_or(StepIndex { function, step });
    compilation.last_text = own.latest_file().filter(|_| own.steps.is_empty());
    let is_verbatim = source.text() == job.source;
    compilation.failure = own.trouble.as_ref().map(|it| failure(&llc.name, it, is_verbatim));
    Ok(compilation)
}

/// The lines of a function's code. Parties differ in which keys they print before it, and in blanks.
fn body(mir: &str) -> impl Iterator<Item = &str> {
    let code = mir.rsplit_once("\nbody:").map_or(mir, |parts| parts.1);
    code.lines().map(str::trim).filter(|line| !line.is_empty())
}

#[derive(Default)]
struct Listing {
    compilation: Compilation,
    bytes: usize,
    first_difference: Option<StepIndex>,
}

impl Listing {
    /// Each party's step is judged against its own input: two right outputs need not refine each other.
    fn add_both(&mut self, own: (&str, &Steps), other: (&str, &Steps)) -> Result<(), String> {
        let ((own_name, own), (name, other)) = (own, other);
        let mut unmatched = Vec::from_iter(&other.steps);
        let (mut compared, mut differing) = (0, 0);
        for step in &own.steps {
            let is_alike = |it: &&Step| (&it.function, &it.pass) == (&step.function, &step.pass);
            let counterpart = unmatched.iter().position(is_alike).map(|at| unmatched.remove(at));
            let (sides, theirs) = (own.sides(step), counterpart.map(|it| (it, other.sides(it))));
            // A party that ended early has no result to differ.
            let is_compared = theirs.is_some() || other.trouble.is_none();
            compared += usize::from(is_compared);
            let is_same = |(_, theirs): &(_, [String; 2])| body(&theirs[1]).eq(body(&sides[1]));
            if !is_compared || theirs.as_ref().is_some_and(is_same) {
                self.add(step, sides, None, None)?;
                continue;
            }
            differing += 1;
            let after = sides[1].clone();
            let rival = theirs.as_ref().map(|(_, theirs)| (name.into(), theirs[1].clone()));
            let at = self.add(step, sides, None, rival)?;
            self.first_difference.get_or_insert(at);
            if let Some((step, sides)) = theirs {
                self.add(step, sides, Some(name), Some((own_name.into(), after)))?;
            }
        }
        for step in unmatched.into_iter().filter(|_| own.trouble.is_none()) {
            (compared, differing) = (compared + 1, differing + 1);
            let at = self.add(step, other.sides(step), Some(name), None)?;
            self.first_difference.get_or_insert(at);
        }
        let count = (compared > 0).then(|| match differing {
            0 => format!("Each step that `{name}` ran gives the same MIR."),
            _ => format!("The MIR differs from `{name}`'s after {differing} of {compared} steps."),
        });
        let ending = other.trouble.as_ref().map(|it| failure(name, it, false).message + ".");
        let sentences = Vec::from_iter(count.into_iter().chain(ending));
        self.compilation.comparison = (!sentences.is_empty()).then(|| sentences.join(" "));
        Ok(())
    }

    fn add(
        &mut self,
        step: &Step,
        [before, after]: [String; 2],
        by: Option<&str>,
        rival: Option<(String, String)>,
    ) -> Result<StepIndex, String> {
        self.bytes += before.len() + after.len() + rival.as_ref().map_or(0, |it| it.1.len());
        if self.bytes > MAX_SHOWN_BYTES {
            return Err(format!(
                "the steps are over {} MB; keep fewer functions, or use `lanescope audit`",
                MAX_SHOWN_BYTES >> 20
            ));
        }
        let Compilation { functions, sides, .. } = &mut self.compilation;
        let function =
            functions.iter().rposition(|it| it.name == step.function).unwrap_or_else(|| {
                functions.push(LogFunction { name: step.function.clone(), steps: Vec::new() });
                sides.push(Vec::new());
                functions.len() - 1
            });
        let pass = by.map_or_else(|| step.pass.clone(), |name| format!("{} of {name}", step.pass));
        // To do nothing where the other party does something is worth a look.
        let has_changed = step.has_changed || rival.is_some();
        functions[function].steps.push(LogStep { title: pass.clone(), pass, has_changed });
        sides[function].push(Sides { before, after, rival });
        Ok(StepIndex { function, step: sides[function].len() - 1 })
    }
}

/// `is_verbatim` says that llc read the source as the page has it.
fn failure(name: &str, trouble: &Trouble, is_verbatim: bool) -> Failure {
    let Trouble { kind, message, pass, function } = trouble;
    let verb = match kind {
        TroubleKind::Crash => "crashes",
        TroubleKind::Verifier => "fails its verifier",
        TroubleKind::Timeout => "hangs",
        TroubleKind::Limit => "was stopped",
        TroubleKind::CannotStart | TroubleKind::Refused => "refuses",
    };
    let places = [("in", pass), ("on", function)].into_iter();
    let place = String::from_iter(
        places.filter_map(|(word, it)| Some(format!(" {word} `{}`", it.as_ref()?))),
    );
    let placed = message.split_once("<stdin>:").map(|(_, placed)| placed);
    let line = placed.and_then(|it| it.split(':').next()?.parse::<u32>().ok()?.checked_sub(1));
    let reason = match placed.and_then(|it| it.split_once(": ")).filter(|_| line.is_some()) {
        Some((_, reason)) => reason.trim_start_matches("error: "),
        None => message.rsplit_once("error: ").map_or(&**message, |(_, reason)| reason),
    };
    Failure {
        message: format!("`{name}` {verb}{place}: {}", reason.trim_end_matches('.')),
        is_finding: kind.is_finding(),
        line: line.filter(|_| is_verbatim),
    }
}
