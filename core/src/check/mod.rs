//! Whether *after* still computes what *before* computes. `docs/checker.md` has the method and
//! its assumptions.
//!
//! An [`attempt`] at a proof [`align`]s the two programs, runs them on [`terms`] ([`symbolic`]),
//! and hands what they observe to the search in [`prove`], which follows the [`rules`] and may
//! [`decide`] a goal with a SAT solver. Where that fails, the interpreter looks for a [`witness`].
//! [`report`] puts the outcome in words.

mod aliasing;
mod align;
mod attempt;
mod breaches;
mod budget;
mod colouring;
mod decide;
mod dominance;
mod faults;
mod placement;
mod prove;
mod report;
mod rules;
mod shift;
mod stores;
mod symbolic;
mod symbols;
mod terms;
mod witness;

use std::rc::Rc;

use lanescope_protocol::check::{CheckOptions, Comparison, Side, Verdict};

use crate::exec::lower::{LowerOptions, Lowered, lower};
use crate::exec::program::Code;
use crate::meaning::Kind;
use crate::mir::Function;
use aliasing::Aliasing;
use align::Product;
use attempt::{Attempt, Depth, Mode, Open, attempt};
use budget::Budget;
pub use report::Locate;
use report::Reporter;
use terms::{Hardware, Terms};
use witness::Search;
#[cfg(feature = "session")]
pub use witness::first_difference;

/// Both functions are for one target. `locate` finds an instruction in its side's text.
pub fn compare(functions: [&Function; 2], options: CheckOptions, locate: Locate) -> Comparison {
    let (seen, subtarget) =
        (compare_in_order(functions, options, locate, false), &functions[0].subtarget);
    let is_order_open = subtarget.is_guessed && subtarget.triple.arch.has_either_byte_order();
    if !is_order_open
        || seen.verdict == Verdict::Unknown
        || compare_in_order(functions, options, locate, true).verdict == seen.verdict
    {
        return seen;
    }
    let message = format!(
        "This depends on the byte order, and nothing names a triple: give one with `-mtriple=`. For `{}`: {}",
        subtarget.triple.text, seen.message
    );
    Comparison { verdict: Verdict::Unknown, message, witness: None, ..seen }
}

fn compare_in_order(
    functions: [&Function; 2],
    options: CheckOptions,
    locate: Locate,
    has_other_byte_order: bool,
) -> Comparison {
    let implicit_def_is_value = options.implicit_def_is_value;
    let lowering =
        LowerOptions { implicit_def_is_value, has_threads_off: false, has_other_byte_order };
    let lowered = lower(&functions, lowering);
    let mut reporter = Reporter::new(&lowered, locate);
    let sides = [Side::Before, Side::After].into_iter();
    if let Some((side, inst)) =
        sides.zip(&lowered.programs).find_map(|(side, it)| Some((side, it.malformed?)))
    {
        reporter.malformed(side, inst);
        return reporter.finish(Verdict::Unknown);
    }
    let aliasing = Aliasing::new(functions, lowered.storage.convention.is_big_endian);
    let breaches = breaches::find(&lowered);
    let mut checker =
        Checker { lowered: &lowered, aliasing: &aliasing, breaches, product: None, options };
    let verdict = checker.judge(&mut reporter);
    reporter.finish(verdict)
}

struct Checker<'a> {
    lowered: &'a Lowered<'a>,
    aliasing: &'a Aliasing<'a>,
    breaches: Vec<breaches::Breach>,
    /// The best pairing of the two sides that was found.
    product: Option<Rc<Product>>,
    options: CheckOptions,
}

fn is_proof(attempt: &Option<Attempt>) -> bool {
    attempt.as_ref().is_some_and(|attempt| attempt.open.is_empty())
}

impl Checker<'_> {
    /// Cheap attempts come first, since most steps of most passes need no more.
    fn judge(&mut self, reporter: &mut Reporter) -> Verdict {
        let mut nodes =
            self.lowered.programs.iter().flat_map(|it| it.steps()).flat_map(|step| &step.nodes);
        let has_unstated_facts =
            self.lowered.is_masked || nodes.any(|node| node.kind == Kind::Implied);
        let attempt_both = |checker: &Self| {
            let stated = checker.attempt(Hardware::Nowhere, Depth::Shapes);
            let may_help = has_unstated_facts && !is_proof(&stated);
            (
                stated,
                may_help.then(|| checker.attempt(Hardware::Everywhere, Depth::Shapes)).flatten(),
            )
        };
        // Most passes leave the branches as they are, so their shapes are tried before what they test.
        let branches = self.branch_counts();
        if branches[0] == branches[1] {
            let product = Product::by_shape(&self.lowered.programs, &mut self.budget());
            self.product = product.ok().map(Rc::new);
        }
        let (mut stated, mut hardware) = attempt_both(self);
        if !is_proof(&stated) && !is_proof(&hardware) && self.pair_by_tests(branches) {
            (stated, hardware) = attempt_both(self);
        }
        if !is_proof(&stated) && !is_proof(&hardware) {
            // A log has no TBAA tree, so there different tags are taken to be apart.
            self.aliasing.trusts_tags.set(!self.lowered.programs[0].function.has_module());
            hardware = self.attempt(Hardware::Everywhere, Depth::Explained).or(hardware);
            // A proof that follows one thread through `$exec` is found by its shape or not at all.
            if is_proof(&hardware) && !self.lowered.is_masked {
                stated = if has_unstated_facts {
                    self.attempt(Hardware::Nowhere, Depth::Decided)
                } else {
                    hardware.take()
                };
            }
        }
        let verdict = if is_proof(&stated) {
            Verdict::Proved
        } else {
            self.without_proof(stated.as_ref(), hardware.as_ref(), reporter)
        };
        if let Some(proof) = stated.filter(|it| it.open.is_empty()) {
            reporter.compared_lanes = proof.compared_lanes;
            reporter.proved();
        }
        if verdict <= Verdict::Hazard && self.aliasing.has_used_tags.get() {
            reporter.say("This takes accesses with different TBAA tags to be apart, which a dump cannot show.");
        }
        let has_guessed_mask = self.lowered.programs.iter().any(|it| it.function.has_guessed_mask);
        if verdict <= Verdict::Hazard && has_guessed_mask {
            reporter.say("This rests on a guess at a register mask that the dump cuts short.");
        }
        verdict
    }

    fn without_proof(
        &self,
        stated: Option<&Attempt>,
        hardware: Option<&Attempt>,
        reporter: &mut Reporter,
    ) -> Verdict {
        let Some(best) = hardware.or(stated) else {
            reporter.out_of_work();
            return Verdict::Unknown;
        };
        reporter.compared_lanes = best.compared_lanes;
        let search = Search::new(
            self.lowered,
            self.aliasing,
            best,
            self.options.implicit_def_is_value,
            self.effort(),
        );
        let witness = match best.open.is_empty() {
            false => search.find(),
            true => self.lowered.is_masked.then(|| search.glance()).flatten(),
        };
        if let Some(witness) = witness {
            reporter.wrong(&witness);
            Verdict::Wrong
        } else if best.open.is_empty() {
            let run = (!self.lowered.is_masked).then(|| search.without_hardware()).flatten();
            if run.is_none()
                && !self.lowered.is_masked
                && is_proof(&self.attempt(Hardware::InBefore, Depth::Decided))
            {
                reporter.proved();
                return Verdict::Proved;
            }
            reporter.hazard(stated.and_then(|it| it.open.first()), run.as_ref());
            Verdict::Hazard
        } else {
            reporter.unknown(&best.open);
            Verdict::Unknown
        }
    }

    fn branch_counts(&self) -> [usize; 2] {
        let is_branch = |code: &&Code| matches!(code, Code::Branch { .. });
        [0, 1].map(|side| self.lowered.programs[side].code.iter().filter(is_branch).count())
    }

    /// Says whether that gives another product.
    fn pair_by_tests(&mut self, [ours, theirs]: [usize; 2]) -> bool {
        if ours == 0 && theirs == 0 {
            return false;
        }
        let mut scouted = self.scout(ours != theirs);
        if scouted.as_ref().is_none_or(|it| !it.is_complete()) {
            scouted = self.scout(ours == theirs).filter(Product::is_complete).or(scouted);
        }
        let is_new = scouted.is_some() && scouted.as_ref() != self.product.as_deref();
        if is_new {
            self.product = scouted.map(Rc::new);
        }
        is_new
    }

    fn scout(&self, may_restructure: bool) -> Option<Product> {
        let terms = &mut Terms::new(self.aliasing, Hardware::Everywhere);
        symbolic::scout::align(self.lowered, terms, may_restructure, &mut self.budget()).ok()
    }

    /// Absent if the work ran out before there were goals.
    fn attempt(&self, hardware: Hardware, depth: Depth) -> Option<Attempt> {
        let mode = Mode { hardware, depth, effort: self.effort() };
        let product = self.product.as_ref()?;
        self.aliasing.spans_rounds.set(product.spans_rounds(&self.lowered.programs));
        let attempt = attempt(self.lowered, self.aliasing, product, mode);
        self.aliasing.spans_rounds.set(false);
        let mut attempt = attempt.ok()?;
        attempt.open.extend(self.breaches.iter().copied().map(Open::from));
        Some(attempt)
    }

    fn budget(&self) -> Budget {
        Budget::for_programs(&self.lowered.programs, self.effort())
    }

    fn effort(&self) -> u32 {
        self.options.effort.clamp(1, MAX_EFFORT)
    }
}

const MAX_EFFORT: u32 = 1000;
