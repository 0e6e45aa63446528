//! A new load can fault. So each load and each check of *after* needs one of *before* at the same
//! place: earlier on every path, or later on every path and before any call, which need not return.

use lanescope_protocol::check::Side;
use rustc_hash::{FxHashMap, FxHashSet};

use super::align::Node;
use super::budget::Exhausted;
use super::prove::Prover;
use super::rules::{Goal, Rules};
use super::symbolic::{Obligation, Subject, Touch};
use super::terms::{Object, Place, Term, Terms};
use crate::meaning::Operator;

/// A load is compared with only so many of *before*'s in its node.
const MAX_CANDIDATES: usize = 8;

/// A byte, or a check.
type Spot = Result<Place, Term>;

pub fn unjustified(rules: &mut Rules, prover: &mut Prover) -> Result<Vec<Obligation>, Exhausted> {
    let spots = |rules: &Rules, touch: &Touch| -> Vec<Spot> {
        let place = touch.address.map(|address| rules.terms.place(address));
        (0..touch.bits / 8).map(|byte| place.map(|it| it.plus(byte)).ok_or(touch.guard)).collect()
    };
    let mut touched: FxHashMap<Spot, Vec<(Node, Touch)>> = FxHashMap::default();
    for node in rules.product.nodes.keys() {
        for touch in &rules.record.touches[node][0] {
            spots(rules, touch)
                .into_iter()
                .for_each(|spot| touched.entry(spot).or_default().push((node, *touch)));
        }
    }
    // If *before* reaches these bytes of a global on any path, the global has them.
    let is_in_global = |rules: &Rules, touch: &Touch| {
        let is_sure = |(_, touch): &(Node, Touch)| {
            touch.inst.is_none_or(|it| !rules.terms.aliasing.is_sparing((Side::Before, it)))
        };
        let object = touch.address.map(|it| rules.terms.object(rules.terms.place(it)));
        matches!(object, Some(Object::Own | Object::Shared | Object::Constant { .. }))
            && spots(rules, touch)
                .iter()
                .all(|spot| touched.get(spot).into_iter().flatten().any(is_sure))
    };
    let mut open = Vec::new();
    for node in rules.product.nodes.keys().filter(|&node| !rules.product.nodes[node].is_mismatch) {
        let [ours, theirs] = &rules.record.touches[node];
        for (index, touch) in theirs
            .iter()
            .enumerate()
            .filter(|it| !it.1.is_store && !cannot_fault(rules, it.1) && !is_in_global(rules, it.1))
            .collect::<Vec<_>>()
        {
            let mut is_justified = true;
            let mut latest = None;
            let is_in_time =
                |other: &Touch| other.calls.zip(touch.calls).is_none_or(|it| it.0 <= it.1);
            for spot in spots(rules, touch) {
                let fits = |(at, other): &&(Node, Touch)| {
                    (*at != node || is_in_time(other))
                        && (other.guard == touch.guard
                            || rules.terms.implied_value(other.guard, touch.guard) == Some(true)
                            || rules.terms.as_constant(other.guard) == Some(1))
                };
                let others = touched.get(&spot).into_iter().flatten().filter(fits);
                let nodes = Vec::from_iter(others.map(|it| (it.0, it.1.calls.unwrap_or(0) > 0)));
                if latest.as_ref() != Some(&nodes) {
                    is_justified = is_justified && is_on_every_path(rules, node, &nodes, touch)?;
                }
                latest = Some(nodes);
            }
            if is_justified {
                continue;
            }
            let mut candidates: Vec<(usize, &Touch)> = ours
                .iter()
                .enumerate()
                .filter(|it| it.1.bits >= touch.bits && is_in_time(it.1))
                .collect();
            candidates.sort_by_key(|it| it.0.abs_diff(index));
            for (_, other) in candidates.into_iter().take(MAX_CANDIDATES) {
                is_justified = is_justified || is_same_touch(rules, prover, [other, touch])?;
            }
            open.extend((!is_justified).then_some(Obligation {
                node,
                subject: Subject::Fault,
                insts: [None, touch.inst],
                pair: None,
            }));
        }
    }
    Ok(open)
}

fn cannot_fault(rules: &Rules, touch: &Touch) -> bool {
    let terms = &*rules.terms;
    terms.as_constant(touch.guard) == Some(0)
        || (touch.address.is_none()
            && !rules.record.places_objects
            && is_stated_alignment(terms, touch))
        || touch.address.is_some_and(|address| {
            let site = touch.inst.map(|inst| (Side::After, inst));
            let place = terms.place(address);
            let is_inside = match terms.object(place) {
                Object::Frame | Object::Constant { bytes: u32::MAX } => true,
                Object::Constant { bytes } => {
                    place.offset.saturating_add((touch.bits / 8).into()) <= bytes.into()
                }
                _ => false,
            };
            is_inside
                || site.is_some_and(|it| {
                    terms.aliasing.is_dereferenceable(it, (touch.bits / 8).into())
                })
        })
}

/// Whether a check only tests the low bits of an address, which memory operands say are zero.
fn is_stated_alignment(terms: &Terms, check: &Touch) -> bool {
    let (test, is_negated) = terms.split_constant(Operator::Xor, check.guard);
    let low_bits = match terms[test].inputs[..] {
        [low, last]
            if is_negated == 1
                && terms.is(test, Operator::Eq)
                && terms.as_constant(last).is_some() =>
        {
            terms.bits(low)
        }
        _ => return false,
    };
    check.inst.is_some_and(|inst| {
        terms.aliasing.alignment((Side::After, inst)).trailing_zeros() >= low_bits
    })
}

/// Whether no run passes `node` without passing one of `nodes` with the same values. Each comes
/// with whether the touch there follows a call.
fn is_on_every_path(
    rules: &mut Rules,
    node: Node,
    nodes: &[(Node, bool)],
    touch: &Touch,
) -> Result<bool, Exhausted> {
    if nodes.is_empty()
        || nodes.iter().any(|&(other, _)| other == node || rules.dominance.is_above(other, node))
    {
        return Ok(!nodes.is_empty());
    }
    let anchors =
        [touch.address.unwrap_or(touch.guard), touch.guard].map(|it| rules.terms[it].anchor.node);
    for is_forward in [true, false] {
        let (mut pending, mut seen, mut is_enclosed) =
            (vec![node], FxHashSet::from_iter([node]), true);
        while let Some(at) = pending.pop().filter(|_| is_enclosed) {
            rules.budget.spend(1)?;
            let (data, calls) = (&rules.product.nodes[at], rules.record.calls[at]);
            let meets_call =
                touch.calls.is_some_and(|made| calls > if at == node { made } else { 0 });
            let next: Vec<Node> = if is_forward {
                // A predicated load may stand for one behind the next branch.
                let facts = |way: usize| rules.record.facts[at].get(way).into_iter().flatten();
                let is_open = |way: usize| {
                    facts(way)
                        .all(|&fact| rules.terms.implied_value(fact, touch.guard) != Some(false))
                };
                data.successors
                    .iter()
                    .enumerate()
                    .filter(|way| is_open(way.0))
                    .map(|way| way.1.node)
                    .collect()
            } else {
                data.predecessors.clone()
            };
            // Past its anchor, the address or the guard is another.
            is_enclosed = !next.is_empty()
                && match is_forward {
                    true => !next.iter().any(|it| anchors.contains(it)) && !meets_call,
                    false => !anchors.contains(&at),
                };
            let ends = |it: &Node| {
                nodes.contains(&(*it, false)) || (!is_forward && nodes.contains(&(*it, true)))
            };
            pending.extend(next.into_iter().filter(|it| !ends(it) && seen.insert(*it)));
        }
        if is_enclosed {
            return Ok(true);
        }
    }
    Ok(false)
}

fn is_same_touch(
    rules: &mut Rules,
    prover: &mut Prover,
    [ours, theirs]: [&Touch; 2],
) -> Result<bool, Exhausted> {
    let mut pairs = Vec::from_iter(
        (ours.address.is_none() || rules.terms.as_constant(ours.guard) != Some(1))
            .then_some([ours.guard, theirs.guard]),
    );
    match (ours.address, theirs.address) {
        (Some(ours), Some(theirs)) => pairs.push([ours, theirs]),
        (None, None) => {}
        _ => return Ok(false),
    }
    for pair in pairs {
        if !prover.holds(rules, Goal::new(pair, None))? {
            return Ok(false);
        }
    }
    Ok(true)
}
