//! Whether *after* still computes what *before* computes. `docs/checker.md` has the method and
//! its assumptions.
//!
//! [`lower`] turns each function into a [`program`] over [`cells`]. [`align`] walks the two side
//! by side and pairs their [`events`]. [`execute`] gives every cell one of the [`terms`], and
//! [`prove`] searches by the [`rules`] for a proof that each event reads the same. If there is
//! none, the [`census`] helps to say whether that is wrong, and [`report`] says where.

mod aliasing;
mod align;
mod budget;
mod cells;
mod census;
mod coverage;
mod dominance;
mod events;
mod execute;
mod idle;
mod lower;
mod phis;
mod program;
mod prove;
mod report;
mod rules;
mod shift;
mod terms;

use lanescope_protocol::check::{CheckOptions, Comparison, Side, Verdict};

use rustc_hash::FxHashSet;

use crate::mir::{Function, Inst};
use align::{Node, Product};
use budget::{Budget, Exhausted};
use cells::Cells;
use census::Census;
use events::Mismatch;
use program::{Effect, Program};
use prove::{Failure, Prover};
pub use report::Locate;
use report::Reporter;
use rules::{Goal, Mode, Need, Rules};
use terms::Call;

/// Both functions are for one target. `locate` finds an instruction in its side's text.
pub fn compare(functions: [&Function; 2], options: CheckOptions, locate: Locate) -> Comparison {
    let attempt = |skipped| attempt(functions, options, skipped, locate);
    let none = FxHashSet::default();
    // A pass may drop a branch that makes no difference. Block numbers suggest which it dropped.
    let dropped = idle::dropped(functions);
    let guided = (!dropped.is_empty()).then(|| attempt([&dropped, &none]));
    if let Some(proof) = guided.filter(|it| it.verdict == Verdict::Proved) {
        return proof;
    }
    let strict = attempt([&none, &none]);
    if strict.verdict <= Verdict::Hazard {
        return strict;
    }
    // The blocks may have other numbers now, so all such branches go, on both sides.
    let [before, after] = functions.map(idle::branches);
    if before.len() <= after.len() {
        return strict;
    }
    Some(attempt([&before, &after]))
        .filter(|it| it.verdict <= Verdict::Hazard || strict.verdict == Verdict::Unknown)
        .unwrap_or(strict)
}

fn attempt(
    functions: [&Function; 2],
    options: CheckOptions,
    skipped: [&FxHashSet<Inst>; 2],
    locate: Locate,
) -> Comparison {
    let mut cells = Cells::new(functions);
    let programs = lower::lower(functions, &mut cells, options, skipped);
    let mut reporter = Reporter::new(&programs, &mut cells, locate);
    let verdict = judge(&programs, &mut reporter).unwrap_or_else(|Exhausted| {
        reporter.say("The check stopped at its work limit.");
        Verdict::Unknown
    });
    reporter.finish(verdict)
}

fn judge<'a>(
    programs: &'a [Program<'a>; 2],
    reporter: &mut Reporter,
) -> Result<Verdict, Exhausted> {
    if let Some(inst) = programs[0].malformed {
        reporter.malformed(Side::Before, inst);
        return Ok(Verdict::Unknown);
    }
    let size = programs.iter().map(|program| program.code.len()).sum();
    let mut budget = Budget::for_instructions(size);
    let product = Product::align(programs, &mut budget)?;
    let (terms, events) = execute::execute(programs, &product, reporter.cells, &mut budget)?;
    let defined = coverage::defined_terms(&product, &terms);
    reporter.compared_lanes = coverage::defined_lanes(&terms, &defined, &events, reporter.cells);
    let (before, census, shifter) = (programs[0].function, Census::default(), Default::default());
    let mut rules = Rules { before, product: &product, terms, defined, budget, census, shifter };
    let mismatch = product.nodes.iter().find_map(|(node, data)| Some((node, data.mismatch?)));

    let mut hardware = Prover::new(Mode::Hardware);
    let mut unproved = None;
    if mismatch.is_none() && programs[1].malformed.is_none() {
        let Some(unstated) = first_failure(&mut Prover::new(Mode::Stated), &mut rules, &events)?
        else {
            reporter.proved();
            return Ok(Verdict::Proved);
        };
        unproved = first_failure(&mut hardware, &mut rules, &events)?;
        if unproved.is_none() {
            reporter.hazard(&rules, &unstated);
            return Ok(Verdict::Hazard);
        }
    }

    rules.census = Census::take(programs, &product, &rules.terms, &events);
    let mut lenient = Prover::new(Mode::Lenient);
    if are_paths_paired([&mut hardware, &mut lenient], &mut rules, &events)? {
        let is_sure = |event: &[Call; 2]| {
            let data = &rules.terms.calls[event[0]];
            data.operation.effect != Effect::Store || !product.nodes[data.node].pairing.is_guess
        };
        let sure: Vec<[Call; 2]> = events.iter().copied().filter(is_sure).collect();
        if let Some(failure) = first_failure(&mut lenient, &mut rules, &sure)? {
            reporter.difference(&rules, &failure, Verdict::Wrong);
            return Ok(Verdict::Wrong);
        }
        let is_certain =
            |(_, mismatch): &(Node, Mismatch)| is_certain(*mismatch, programs, &rules.census);
        let mut mismatches =
            product.nodes.iter().filter_map(|(node, data)| Some((node, data.mismatch?)));
        if let Some((node, mismatch)) = mismatches.find(is_certain) {
            reporter.mismatch(&product, node, mismatch, Verdict::Wrong);
            return Ok(Verdict::Wrong);
        }
    }
    match (unproved, mismatch, programs[1].malformed) {
        (Some(failure), ..) => reporter.difference(&rules, &failure, Verdict::Unknown),
        (_, Some((node, mismatch)), _) => {
            reporter.mismatch(&product, node, mismatch, Verdict::Unknown)
        }
        (.., malformed) => {
            malformed.into_iter().for_each(|inst| reporter.malformed(Side::After, inst))
        }
    }
    Ok(Verdict::Unknown)
}

fn reads_the_same(calls: [Call; 2]) -> Goal {
    Goal::Inputs { calls, need: Need::Everything }
}

fn first_failure(
    prover: &mut Prover,
    rules: &mut Rules,
    events: &[[Call; 2]],
) -> Result<Option<([Call; 2], Failure)>, Exhausted> {
    for &event in events {
        if let Some(failure) = prover.failure(rules, reads_the_same(event))? {
            return Ok(Some((event, failure)));
        }
    }
    Ok(None)
}

/// Whether each pair of branches is known to decide alike, or known not to. Past any other, the
/// two sides may be on paths that do not correspond, and a difference there proves nothing.
fn are_paths_paired(
    [strict, lenient]: [&mut Prover; 2],
    rules: &mut Rules,
    events: &[[Call; 2]],
) -> Result<bool, Exhausted> {
    for &event in events {
        let [ours, theirs] = event.map(|call| rules.terms.calls[call].operation);
        let goal = reads_the_same(event);
        if ours.effect == Effect::Branch
            && !strict.holds(rules, goal)?
            && (rules.census.is_rewritten(ours)
                || rules.census.is_new(theirs, false)
                || lenient.holds(rules, goal)?)
        {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Whether no rewrite could account for the mismatch.
fn is_certain(mismatch: Mismatch, programs: &[Program; 2], census: &Census) -> bool {
    match mismatch {
        Mismatch::Reordered { is_forbidden, .. } => is_forbidden,
        // Passes do drop hints and waits, but not what stores, calls or probes a value.
        Mismatch::Unpaired([Some(lost), _]) => {
            let mut operations = programs[0].operations().filter(|it| it.inst == lost);
            !census.has_additions() && operations.any(|it| it.is_essential)
        }
        _ => false,
    }
}
