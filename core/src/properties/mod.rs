//! Property tests: the passes and the checker on generated programs, judged by an interpreter.
//!
//! `LANESCOPE_SEEDS=FIRST..END` runs other seeds than the few that CI does. A test goes on past a
//! failure, and ends by naming each case that failed.

mod faults;
mod interpreter;

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use cranelift_entity::EntityRef;
use lanescope_generator::{DIALECTS, Dialect, program};
use lanescope_protocol::check::{CheckOptions, Verdict};
use lanescope_protocol::{Diagnostic, Settings, Severity};
use rustc_hash::FxHashMap;

use crate::check;
use crate::mir::{Function, Reg, RegOperand, VReg};
use crate::passes::{Context, REGISTRY, named};
use crate::text::print::{self, Naming, Style};
use crate::verify::{Finding, verify};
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

fn for_each_case(mut property: impl FnMut(&Case)) {
    let failed: Vec<String> = seeds()
        .flat_map(|seed| DIALECTS.iter().map(move |dialect| (dialect, seed)))
        .filter(|&(dialect, seed)| {
            catch_unwind(AssertUnwindSafe(|| property(&Case::new(dialect, seed)))).is_err()
        })
        .map(|(dialect, seed)| format!("{} {seed}", dialect.name))
        .collect();
    assert!(failed.is_empty(), "{} cases failed: {}", failed.len(), failed.join(", "));
}

/// The variants that are meant to be right, and that reach code which the defaults do not.
const FIXES: [&str; 3] = ["remat-by-lane", "taildup-keeps-subregs", "subreg-to-reg-implicit-def"];

impl Case {
    fn new(dialect: &'static Dialect, seed: u64) -> Self {
        let text = program(dialect, seed, 20 + 20 * (seed as usize % 7));
        let passes = REGISTRY.iter().map(|pass| pass.name.to_string()).collect();
        let mut settings = Settings { passes, ..declared_settings(&text) };
        match seed % 4 {
            0 => {}
            1 => settings.enable_subreg_liveness = Some(true),
            2 => settings.variants = FIXES.map(String::from).into(),
            _ => settings.stress_regalloc = Some(4 + seed as u32 % 3 * 4),
        }
        let document = Document::open(&text, &settings, Keep::EveryStage).unwrap();
        let is_expected = |error: &Diagnostic| {
            settings.stress_regalloc.is_some() && error.message.contains("ran out of registers")
        };
        assert!(
            document.diagnostics().iter().all(is_expected),
            "{} seed {seed}: {:?}\n{}",
            dialect.name,
            document.diagnostics(),
            document.last_stage().mir(Numbering::AsWritten)
        );
        Self { dialect, seed, settings, document }
    }

    fn steps(&self) -> impl Iterator<Item = (&Stage, &Stage)> {
        self.document.stages().iter().zip(&self.document.stages()[1..])
    }

    fn describe(&self, before: &Stage, after: &Stage) -> String {
        let (pass, text) = (after.pass_name().unwrap_or("none"), before.mir(Numbering::AsWritten));
        let Self { dialect, seed, settings, .. } = self;
        let settings = Settings { passes: Vec::new(), ..settings.clone() };
        format!(
            "{} seed {seed}: {} -run-pass={pass} with {settings:?} on\n{text}",
            dialect.name, dialect.flags
        )
    }
}

fn function(stage: &Stage) -> &Function {
    &stage.functions()[0]
}

#[test]
fn passes_keep_what_the_interpreter_sees_and_leave_valid_code() {
    for_each_case(|case| {
        for (before, after) in case.steps() {
            if let Some(difference) =
                interpreter::difference(case.dialect, function(before), function(after))
            {
                panic!("{difference}\n{}", case.describe(before, after));
            }
            let is_fault = |finding: &&Finding| finding.severity == Severity::Error;
            if let Some(error) = verify(function(after)).iter().find(is_fault) {
                panic!("{}\n{}", error.message, case.describe(before, after));
            }
        }
    });
}

/// It judges less than the test above, and is quick enough for a million programs.
#[test]
fn the_whole_pipeline_keeps_what_the_interpreter_sees() {
    for_each_case(|case| {
        let (first, last) = (&case.document.stages()[0], case.document.last_stage());
        let difference = interpreter::difference(case.dialect, function(first), function(last));
        assert_eq!(difference, None, "{} seed {}", case.dialect.name, case.seed);
    });
}

#[test]
fn no_pass_is_ever_wrong() {
    for_each_case(|case| {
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
    });
}

#[test]
fn what_the_interpreter_shows_to_differ_is_never_proved() {
    const FAULTS_A_STEP: usize = 3;
    let mut differing = 0;
    for_each_case(|case| {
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
    });
    assert!(differing > 0, "no planted fault changed anything");
}

#[test]
fn printed_mir_reads_back_as_itself() {
    for_each_case(|case| {
        let settings = Settings { passes: Vec::new(), ..case.settings.clone() };
        for stage in case.document.stages() {
            let text = stage.mir(Numbering::AsWritten);
            let again = Document::open(&text, &settings, Keep::LastStage).unwrap();
            assert_eq!(again.last_stage().mir(Numbering::AsWritten), text);
        }
    });
}

#[test]
fn a_pass_that_inherits_liveness_does_what_it_does_alone() {
    // A join changes the order of values. That decides the numbers of new registers, and which
    // of them an `undef` use names.
    let body = |function: &Function| -> Vec<String> {
        let mut numbers = FxHashMap::default();
        let mut renumbered = function.clone();
        for inst in function.all_insts() {
            renumbered.edit(inst, |instruction| {
                for operand in instruction.regs_mut() {
                    if operand.is_use() && operand.is_undef() {
                        *operand = RegOperand::read(Reg::None);
                    } else if let Some(reg) = operand.reg.virt() {
                        let next = VReg::new(numbers.len());
                        operand.reg = (*numbers.entry(reg).or_insert(next)).into();
                    }
                }
            });
        }
        let text = |inst| print::instruction_text(&renumbered, inst, Naming::Llc);
        renumbered.all_insts().map(text).collect()
    };
    for_each_case(|case| {
        for (before, after) in case.steps() {
            let (pass, mut alone) =
                (named(after.pass_name().unwrap()).unwrap(), function(before).clone());
            pass.run(&mut alone, &mut Context::new(&case.settings, false, None)).unwrap();
            assert_eq!(body(&alone), body(function(after)), "{}", case.describe(before, after));
        }
    });
}
