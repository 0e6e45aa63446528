//! Property tests: the passes and the checker on generated programs, judged by an interpreter.
//!
//! `LANESCOPE_SEEDS=FIRST..END` runs other seeds than the few that CI does.

mod faults;
mod interpreter;

use std::ops::Range;

use lanescope_generator::{DIALECTS, Dialect, program};
use lanescope_protocol::check::{CheckOptions, Verdict};
use lanescope_protocol::{Settings, Severity};

use crate::check;
use crate::mir::Function;
use crate::passes::REGISTRY;
use crate::text::print::{self, Naming, Style};
use crate::verify::verify;
use crate::{Document, Keep, Numbering, Stage, declared_settings};

pub fn seeds() -> Range<u64> {
    let Ok(range) = std::env::var("LANESCOPE_SEEDS") else { return 0..4 };
    let (first, end) = range.split_once("..").expect("LANESCOPE_SEEDS is FIRST..END");
    first.parse().unwrap()..end.parse().unwrap()
}

/// A generated program, run through every pass in llc's order.
struct Case {
    dialect: &'static Dialect,
    seed: u64,
    settings: Settings,
    document: Document,
}

impl Case {
    fn all() -> impl Iterator<Item = Self> {
        seeds().flat_map(|seed| DIALECTS.iter().map(move |dialect| Self::new(dialect, seed)))
    }

    fn new(dialect: &'static Dialect, seed: u64) -> Self {
        let text = program(dialect, seed, 20 + 20 * (seed as usize % 6));
        let passes = REGISTRY.iter().map(|pass| pass.name.to_string()).collect();
        let settings = Settings { passes, ..declared_settings(&text) };
        let document = Document::open(&text, &settings, Keep::EveryStage).unwrap();
        assert_eq!(
            document.diagnostics(),
            [],
            "{} seed {seed}:\n{}",
            dialect.name,
            document.last_stage().mir(Numbering::AsWritten)
        );
        Self { dialect, seed, settings, document }
    }

    fn steps(&self) -> impl Iterator<Item = (&Stage, &Stage)> {
        self.document.stages().iter().zip(&self.document.stages()[1..])
    }

    fn describe(&self, before: &Stage, after: &Stage) -> String {
        let (pass, text) = (after.pass_name().unwrap_or("none"), before.mir(Numbering::AsWritten));
        format!(
            "{} seed {}: {} -run-pass={pass} on\n{text}",
            self.dialect.name, self.seed, self.dialect.flags
        )
    }
}

fn function(stage: &Stage) -> &Function {
    &stage.functions()[0]
}

#[test]
fn passes_keep_what_the_interpreter_sees_and_leave_valid_code() {
    for case in Case::all() {
        for (before, after) in case.steps() {
            if let Some(difference) =
                interpreter::difference(case.dialect, function(before), function(after))
            {
                panic!("{difference}\n{}", case.describe(before, after));
            }
            if let Some(error) =
                verify(function(after)).iter().find(|finding| finding.severity == Severity::Error)
            {
                panic!("{}\n{}", error.message, case.describe(before, after));
            }
        }
    }
}

#[test]
fn no_pass_is_ever_wrong() {
    for case in Case::all() {
        for (before, after) in case.steps() {
            let comparison = &before.check(after, CheckOptions::default())[0];
            assert_ne!(
                comparison.verdict,
                Verdict::Wrong,
                "{}\n{}",
                comparison.message,
                case.describe(before, after)
            );
        }
    }
}

#[test]
fn what_the_interpreter_shows_to_differ_is_never_proved() {
    const FAULTS_A_STEP: usize = 3;
    let mut differing = 0;
    for case in Case::all() {
        let mut random = fastrand::Rng::with_seed(case.seed);
        for (before, after) in case.steps().flat_map(|step| [step; FAULTS_A_STEP]) {
            let mut faulty = function(after).clone();
            let Some(fault) = faults::plant(&mut faulty, &mut random) else { continue };
            let Some(difference) = interpreter::difference(case.dialect, function(before), &faulty)
            else {
                continue;
            };
            differing += 1;
            let verdict =
                check::compare([function(before), &faulty], CheckOptions::default(), &|_, _| None)
                    .verdict;
            if matches!(verdict, Verdict::Proved | Verdict::Hazard) {
                let mut printed = print::Printed::default();
                printed.add_function(&faulty, Style { naming: Naming::Written, simplify: true });
                panic!(
                    "{verdict} despite {fault}; {difference}\n{}\nand then\n{}",
                    case.describe(before, after),
                    printed.text
                );
            }
        }
    }
    assert!(differing > 0, "no planted fault changed anything");
}

#[test]
fn printed_mir_reads_back_as_itself() {
    for case in Case::all() {
        let settings = Settings { passes: Vec::new(), ..case.settings.clone() };
        for stage in case.document.stages() {
            let text = stage.mir(Numbering::AsWritten);
            let again = Document::open(&text, &settings, Keep::LastStage).unwrap();
            assert_eq!(again.last_stage().mir(Numbering::AsWritten), text);
        }
    }
}
