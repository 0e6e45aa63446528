//! The checker on llc's real pipelines, with a random fault in one step's output. Whenever the
//! interpreter tells the sides apart, the verdict is no proof, and mostly `wrong`.
//!
//! `LANESCOPE_MUTANTS=FIRST..END` tries other seeds on each target than the few that CI does.

mod mutations;

use std::ops::Range;
use std::process::Command;

use lanescope_core::{Document, Keep, Log, Stage};
use lanescope_protocol::check::{CheckOptions, Verdict};
use lanescope_protocol::exec::{ExecOptions, Outcome};
use lanescope_protocol::{Settings, Severity};
use libtest_mimic::{Arguments, Failed, Trial};

use mutations::Mutator;

const TARGETS: [(&str, Option<&str>); 8] = [
    ("aarch64-linux-gnu", None),
    ("amdgcn-amd-amdhsa", Some("gfx900")),
    ("armv7a-linux-gnueabihf", None),
    ("hexagon-linux-musl", None),
    ("powerpc64le-linux-gnu", None),
    ("riscv64-linux-gnu", None),
    ("s390x-linux-gnu", Some("z15")),
    ("x86_64-linux-gnu", None),
];
const RUNS: u64 = 4;
const MAX_STEPS: u64 = 2_000;

fn main() {
    let is_skipped = Command::new("llc-22").arg("--version").output().is_err();
    if is_skipped {
        println!("These tests are skipped: llc-22 is not on the PATH.");
    }
    let trials = TARGETS.map(|(triple, cpu)| {
        let settings = Settings {
            triple: Some(triple.into()),
            cpu: cpu.map(String::from),
            ..Settings::default()
        };
        Trial::test(triple, move || try_mutants(&settings)).with_ignored_flag(is_skipped)
    });
    libtest_mimic::run(&Arguments::from_args(), trials.into()).exit();
}

fn seeds() -> Range<u64> {
    let Ok(range) = std::env::var("LANESCOPE_MUTANTS") else { return 0..80 };
    let (first, end) = range.split_once("..").expect("LANESCOPE_MUTANTS is FIRST..END");
    first.parse().unwrap()..end.parse().unwrap()
}

/// One pass on one function.
struct Step {
    before: Document,
    after: String,
    /// The seeds on which the pass changed nothing, each with what the function does.
    outcomes: Vec<(u64, Outcome)>,
}

fn steps(settings: &Settings) -> Vec<Step> {
    let mut llc = Command::new("llc-22");
    llc.args(settings.triple.iter().map(|it| format!("-mtriple={it}")));
    llc.args(settings.cpu.iter().map(|it| format!("-mcpu={it}")));
    let mut programs = include_str!("programs.ll").to_owned();
    if settings.cpu.as_deref() == Some("gfx900") {
        programs = in_private_address_space(&programs);
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, programs).unwrap();
    let output = llc.args(["-print-changed", "-o", "-"]).arg(file.path()).output().unwrap();
    let text = String::from_utf8(output.stderr).unwrap();
    let log = Log::open(&text).unwrap().unwrap_or_else(|| panic!("{text}"));
    let places = log
        .functions()
        .iter()
        .enumerate()
        .flat_map(|(function, it)| (0..it.steps.len()).map(move |step| (function, step)));
    let step = |(function, step)| {
        let [before, after] = log.sides(function, step).unwrap();
        let [before, compiled] = [&before, &after].map(|text| open(text, settings).unwrap());
        let agreed = |seed| {
            let [old, new] = [&before, &compiled].map(|it| outcome(it.last_stage(), seed));
            old.filter(|old| Some(old) == new.as_ref() && !faults(old)).map(|it| (seed, it))
        };
        Step { outcomes: (0..RUNS).filter_map(agreed).collect(), before, after }
    };
    places.map(step).filter(|step| !step.outcomes.is_empty()).collect()
}

/// AMDGPU's stack has an address space of its own.
fn in_private_address_space(programs: &str) -> String {
    let (others, local) = programs.split_once("define i32 @local").unwrap();
    let local = local
        .replace(" ptr ", " ptr addrspace(5) ")
        .replace("(ptr ", "(ptr addrspace(5) ")
        .replace("align 4", "align 4, addrspace(5)")
        .replace("align 32", "align 32, addrspace(5)");
    format!("{others}define i32 @local{}", local.replace(".p0(", ".p5("))
}

/// Absent unless it is read without an error.
fn open(text: &str, settings: &Settings) -> Option<Document> {
    let document = Document::open(text, settings, Keep::LastStage).ok()?;
    let is_clean = document.diagnostics().iter().all(|it| it.severity != Severity::Error);
    is_clean.then_some(document)
}

fn outcome(stage: &Stage, seed: u64) -> Option<Outcome> {
    let options = ExecOptions { seed, max_steps: Some(MAX_STEPS), ..ExecOptions::default() };
    let outcome = stage.exec(0, &options).ok()?;
    Some(Outcome { steps: 0, ..outcome })
}

fn faults(outcome: &Outcome) -> bool {
    outcome.events.iter().any(|event| event.kind == "fault")
}

/// Whether `new` lacks a value that `old` shows. Undefined digits may become anything, and the
/// registers that are listed may be spelled otherwise.
fn loses(old: &Outcome, new: &Outcome) -> bool {
    let differ = |old: &String, new: &String| {
        old.len() == new.len()
            && old.chars().zip(new.chars()).any(|(old, new)| old != '?' && old != new)
    };
    let returns_other = old
        .returned
        .iter()
        .any(|(reg, old)| new.returned.get(reg).is_some_and(|new| differ(old, new)));
    let does_other = old.events.iter().zip(&new.events).any(|(old, new)| {
        (&old.kind, &old.name) != (&new.kind, &new.name)
            || (old.values.len() == new.values.len()
                && old.values.iter().zip(&new.values).any(|(old, new)| differ(old, new)))
    });
    returns_other || does_other || old.events.len() != new.events.len()
}

fn try_mutants(settings: &Settings) -> Result<(), Failed> {
    let (steps, mutator) = (steps(settings), Mutator::new());
    let (mut pairs, mut differing, mut found, mut missed) = (0, 0, 0, Vec::new());
    for seed in seeds() {
        let random = &mut fastrand::Rng::with_seed(seed);
        let step = &steps[random.usize(..steps.len())];
        let mut drawn = std::iter::repeat_with(|| mutator.mutant(&step.after, random)).flatten();
        let read =
            |text: String| Some((open(&text, settings).filter(|_| text != step.after)?, text));
        let (mutant, text) = drawn.find_map(read).expect("there is no end of mutants");
        pairs += 1;
        let differs = |(seed, old): &&(u64, Outcome)| {
            outcome(mutant.last_stage(), *seed).is_some_and(|new| loses(old, &new))
        };
        let Some((run, _)) = step.outcomes.iter().find(differs) else { continue };
        differing += 1;
        match step.before.last_stage().check(mutant.last_stage(), CheckOptions::default())[0]
            .verdict
        {
            Verdict::Wrong => found += 1,
            Verdict::Proved => missed.push(report(seed, *run, step, &text)),
            _ => {}
        }
    }
    println!(
        "{}: {pairs} pairs, {differing} differ, {found} wrong, {} proved",
        settings.triple.as_deref().unwrap_or_default(),
        missed.len()
    );
    match missed[..] {
        [] if 4 * found >= 3 * differing && differing > 0 => Ok(()),
        [] => Err(format!("only {found} of the {differing} pairs that differ are wrong").into()),
        _ => Err(missed.join("\n").into()),
    }
}

fn report(seed: u64, run: u64, step: &Step, mutant: &str) -> String {
    let only = |ours: &str, theirs: &str, sign: &str| -> String {
        let own = ours.lines().filter(|line| !theirs.lines().any(|it| it == *line));
        own.map(|line| format!("{sign}{line}\n")).collect()
    };
    let changes = only(&step.after, mutant, "-") + &only(mutant, &step.after, "+");
    format!("mutant {seed} is proved, but differs on the run with seed {run}:\n{changes}{mutant}")
}
