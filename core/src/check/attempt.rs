//! One attempt at a proof, under one choice of what it may use.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::aliasing::Aliasing;
use super::align::{Node, Product};
use super::breaches::Breach;
use super::budget::{Budget, Exhausted};
use super::decide::Decider;
use super::dominance::Dominance;
use super::faults;
use super::placement::{Offsets, Phase, Placement, phases};
use super::prove::{Failure, Prover};
use super::rules::{Goal, Rules};
use super::symbolic::{self, Obligation, Record, Subject};
use super::terms::{Hardware, Kind, Site, Term, Terms};
use crate::exec::lower::Lowered;
use crate::meaning::Operator;

const MAX_OPEN_PLACES: usize = 64;
/// The solver is asked for inputs that reach only so many of them.
const MAX_SOLVED_PLACES: usize = 3;
/// The search starts afresh at the next goal until so many have used up its work.
const MAX_PLACES_AT_LIMIT: usize = 2;
const LANE_BITS: u32 = 32;

#[derive(Clone, Copy)]
pub struct Mode {
    pub hardware: Hardware,
    pub depth: Depth,
    pub effort: u32,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Depth {
    /// Goals hold by their shapes, or not at all.
    Shapes,
    /// They are also decided, up to the first that fails.
    Decided,
    /// Every open place is listed, and the solver suggests inputs for some.
    Explained,
}

/// Something that was not shown.
pub struct Open {
    pub obligation: Obligation,
    /// From the function's entry toward the obligation: edges on which it may fail.
    pub edges: Vec<[Node; 2]>,
    /// For each side, the instruction whose value was the last to be compared.
    pub sources: [Option<Site>; 2],
    /// That value of *after* is undefined.
    pub is_undefined: bool,
    /// The two are loads that may see different stores.
    pub is_about_order: bool,
    /// Values at entry that may show a difference, by their first bit and their width.
    pub suggestion: Vec<(u32, u32, u128)>,
    /// The work ran out while this was being looked at.
    pub is_at_limit: bool,
}

pub struct Attempt {
    pub product: Rc<Product>,
    /// Empty for a proof.
    pub open: Vec<Open>,
    pub compared_lanes: u32,
}

/// The first case that is left open, or else the last.
pub fn attempt<'a>(
    lowered: &'a Lowered<'a>,
    aliasing: &'a Aliasing<'a>,
    product: &Rc<Product>,
    mode: Mode,
) -> Result<Attempt, Exhausted> {
    let mut phases = phases(lowered).into_iter();
    let mut attempt = attempt_in(phases.next(), lowered, aliasing, product, mode)?;
    while attempt.open.is_empty()
        && let Some(phase) = phases.next()
    {
        attempt = attempt_in(Some(phase), lowered, aliasing, product, mode)?;
    }
    Ok(attempt)
}

fn attempt_in<'a>(
    phase: Option<Phase>,
    lowered: &'a Lowered<'a>,
    aliasing: &'a Aliasing<'a>,
    product: &Rc<Product>,
    mode: Mode,
) -> Result<Attempt, Exhausted> {
    let budget = &mut Budget::for_programs(&lowered.programs, mode.effort);
    let (mut dominance, pair) = (Dominance::compute(product, budget)?, (lowered, &**product));
    let place = |phase| {
        let terms = &mut Terms::new(aliasing, Hardware::Everywhere);
        let surveyed = || symbolic::survey(pair, phase, &mut dominance, terms, budget);
        Ok(Placement::new(lowered, phase, &Offsets::stated(lowered).map_or_else(surveyed, Ok)?))
    };
    let placement = phase.map(place).transpose()?;
    let terms = &mut Terms::new(aliasing, mode.hardware);
    let decider = &mut Decider::new(mode.depth >= Depth::Decided, mode.effort);
    let record = &symbolic::execute(pair, placement, &mut dominance, terms, decider, budget)?;
    let compared_lanes = defined_lanes(terms, record);
    *budget = Budget::for_goals(&lowered.programs, mode.effort);
    let mut rules = Rules {
        product,
        dominance: &dominance,
        record,
        terms,
        decider,
        budget,
        shifter: Default::default(),
    };
    // A term gains only so many sites, and the budget ends this too.
    let open = loop {
        (rules.terms.has_revoked_facts, rules.shifter) = Default::default();
        let open = discharge(&mut rules, mode);
        if !open.is_empty() || !rules.terms.has_revoked_facts {
            break open;
        }
    };
    Ok(Attempt { product: product.clone(), open, compared_lanes })
}

fn discharge(rules: &mut Rules, mode: Mode) -> Vec<Open> {
    let (mut prover, mut open) = (Prover::default(), Vec::<Open>::new());
    let is_explained = mode.depth == Depth::Explained;
    let limit = if is_explained { MAX_OPEN_PLACES } else { 1 };
    let (allowed, mut at_limit) = (rules.budget.clone(), 0);
    let is_below = |it: &Obligation| matches!(it.subject, Subject::BelowStack);
    // Then the function has a larger red zone than its target's usual one.
    let was_below = rules.record.obligations.iter().any(|it| is_below(it) && it.insts[0].is_some());
    for &obligation in rules.record.obligations.iter().filter(|it| !(was_below && is_below(it))) {
        let is_probe = matches!(obligation.subject, Subject::Operand { is_probe: true, .. });
        let place = rules.decider.is_thorough.then_some((obligation.node, None));
        let is_listed = open.last().is_some_and(|it| {
            (it.obligation.insts, it.obligation.node) == (obligation.insts, obligation.node)
        });
        match obligation
            .pair
            .map(|pair| prover.failure(rules, Goal { is_probe, ..Goal::new(pair, place) }))
        {
            Some(Ok(None)) => continue,
            _ if is_listed => continue,
            None => open.push(unexplained(obligation)),
            Some(Ok(Some(failure))) => {
                let is_solved = is_explained && open.len() < MAX_SOLVED_PLACES;
                open.push(explained(rules, obligation, failure, is_solved));
            }
            Some(Err(Exhausted)) => {
                open.push(Open { is_at_limit: true, ..unexplained(obligation) });
                (prover, *rules.budget, at_limit) =
                    (Prover::default(), allowed.clone(), at_limit + 1);
            }
        }
        if open.len() >= limit || at_limit == MAX_PLACES_AT_LIMIT {
            return open;
        }
    }
    match faults::unjustified(rules, &mut prover) {
        Ok(loads) => open.extend(loads.into_iter().take(limit).map(unexplained)),
        Err(Exhausted) => {
            let obligation = Obligation {
                node: Node::ENTRY,
                subject: Subject::Fault,
                insts: [None; 2],
                pair: None,
            };
            open.push(Open { is_at_limit: true, ..unexplained(obligation) });
        }
    }
    open
}

impl From<Breach> for Open {
    fn from((inst, words): Breach) -> Self {
        let subject = Subject::Breach(words);
        unexplained(Obligation { node: Node::ENTRY, subject, insts: [None, inst], pair: None })
    }
}

fn unexplained(obligation: Obligation) -> Open {
    let (edges, suggestion) = Default::default();
    Open {
        obligation,
        edges,
        sources: [None; 2],
        is_undefined: false,
        is_about_order: false,
        suggestion,
        is_at_limit: false,
    }
}

fn explained(rules: &mut Rules, obligation: Obligation, failure: Failure, is_solved: bool) -> Open {
    let Failure { mut edges, goals } = failure;
    edges.reverse();
    let pairs = || goals.iter().rev().map(|goal| goal.pair);
    let terms = &*rules.terms;
    let source = |side: usize| {
        let is_own = |site: &Site| site.0 as usize == side;
        let made = |term: Term| {
            let first = terms.listed(&terms[terms.source(term).0].sites).first();
            first.copied().filter(|_| !terms[term].inputs.is_empty())
        };
        pairs().find_map(|pair| made(pair[side]).filter(is_own))
    };
    let leaf = pairs().next().map(|pair| pair.map(|term| (terms[term].kind, terms.bits(term))));
    let mut open = Open {
        sources: [source(0), source(1)],
        is_undefined: leaf.is_some_and(|it| it[1].0 == Kind::Undefined),
        is_about_order: leaf
            .is_some_and(|it| it[0].1 == 0 || it.iter().all(|it| it.0 == Kind::Load)),
        is_at_limit: rules.decider.is_exhausted(),
        edges,
        ..unexplained(obligation)
    };
    if is_solved {
        // The goals before the first edge and after the last speak of different times.
        let place =
            open.edges.first().map_or((obligation.node, None), |edge| (edge[0], Some(edge[1])));
        let since_edge = goals.iter().rposition(|goal| goal.place == Some(place)).unwrap_or(0);
        let pair = goals[since_edge..]
            .iter()
            .map(|goal| goal.pair)
            .find(|pair| rules.terms.bits(pair[0]) > 0);
        let pair = pair.filter(|it| rules.terms.bits(it[0]) == rules.terms.bits(it[1]));
        let facts = rules.facts(place);
        open.suggestion = rules.decider.counterexample(rules.terms, pair, &facts);
    }
    open
}

/// How many lanes of the observed values have a value on some path.
fn defined_lanes(terms: &mut Terms, record: &Record) -> u32 {
    let mut lanes = Vec::new();
    for &term in &record.observed {
        let (bits, size) = (terms.bits(term), LANE_BITS as usize);
        lanes.extend(
            (0..bits)
                .step_by(size)
                .map(|offset| terms.extract(term, offset, LANE_BITS.min(bits - offset))),
        );
    }
    let mut blank: FxHashSet<Term> = FxHashSet::default();
    let mut is_defined = |&lane: &Term| {
        let (mut pending, mut seen) = (vec![lane], FxHashSet::default());
        while let Some(term) = pending.pop() {
            match terms[term].kind {
                _ if blank.contains(&term) || !seen.insert(term) => {}
                Kind::Undefined | Kind::Implied => {}
                Kind::Phi(..) => {
                    pending.extend(terms.phi_operands.get(&term).into_iter().flatten().rev())
                }
                Kind::Apply(Operator::Extract(_) | Operator::Concat) | Kind::ZeroOrUndefined => {
                    pending.extend(&terms[term].inputs)
                }
                Kind::Apply(Operator::Select) => pending.extend(&terms[term].inputs[1..]),
                _ => return true,
            }
        }
        blank.extend(seen);
        false
    };
    lanes.iter().filter(|lane| is_defined(lane)).count() as u32
}
