//! Pairs branches by what they test. It runs one path to each node of the product while that is built.
//!
//! Where the two sides test different things, it looks for one of these:
//!
//! - A hammock on one side, after which they test the same: a diamond that became a select.
//! - A test that the path has settled: a branch that was folded away.
//! - One test that implies the other's outcome: `a || b` that became two branches, or the reverse.

use cranelift_entity::SecondaryMap;
use lanescope_protocol::check::Side;

use super::cells::Slice;
use super::events::Happening;
use super::{Machine, SIDES};
use crate::check::align::hammocks::Hammocks;
use crate::check::align::walk::{self, Walk, Walker};
use crate::check::align::{Arrival, Node, NodeData, Product};
use crate::check::budget::{Budget, Exhausted};
use crate::check::decide::Decider;
use crate::check::placement::{Offsets, Placement, phases};
use crate::check::terms::{Anchor, Kind, Term, Terms};
use crate::exec::lower::Lowered;
use crate::exec::program::Code;

/// How many hammocks in a row are looked past.
const MAX_LOOKAHEAD: usize = 48;
/// Of the branches on a path, only the latest are remembered.
const MAX_FACTS: usize = 6;

type Ways = Vec<[Option<usize>; 2]>;

struct Scout<'a, 'b> {
    machine: Machine<'a, 'b>,
    walker: Walker<'a>,
    /// Absent if each branch must pair with one of the other side's.
    hammocks: Option<[Hammocks<'a>; 2]>,
    paths: SecondaryMap<Node, Option<Path>>,
}

/// The state at the end of a node.
#[derive(Clone)]
struct Path {
    mark: usize,
    /// The mark at the latest join.
    joined: usize,
    memories: [Term; 2],
    facts: Vec<Term>,
    conditions: [Option<Term>; 2],
}

/// A fork or an exit that one side comes to, past some hammocks.
struct Stop<'a> {
    walk: Walk<'a>,
    condition: Option<Term>,
}

/// With `may_restructure` off, it only finds out which arms go together.
pub fn align<'a>(
    lowered: &'a Lowered<'a>,
    terms: &mut Terms<'a>,
    may_restructure: bool,
    budget: &mut Budget,
) -> Result<Product, Exhausted> {
    let (programs, decider) = (&lowered.programs, &mut Decider::new(false, 1));
    let offsets = Offsets::stated(lowered).unwrap_or_default();
    let placement = phases(lowered).first().map(|&phase| Placement::new(lowered, phase, &offsets));
    let mut scout = Scout {
        machine: Machine::new(lowered, terms, decider, placement),
        walker: Walker::new(programs),
        hammocks: may_restructure.then(|| [0, 1].map(|side| Hammocks::new(&programs[side]))),
        paths: SecondaryMap::new(),
    };
    Product::build(programs, |arrival| scout.visit(arrival, budget))
}

impl<'a> Scout<'a, '_> {
    fn visit(&mut self, arrival: &Arrival, budget: &mut Budget) -> Result<NodeData, Exhausted> {
        let start = self.arrive(arrival);
        loop {
            let (mut path, walks) = (start.clone(), self.walker.meet(arrival.starts, budget)?);
            self.machine.cells.go_back(start.mark);
            let mut happening = Happening::in_order(Anchor { node: arrival.node, ..Anchor::NONE });
            for (index, side) in SIDES.into_iter().enumerate() {
                path.memories[index] = self.machine.trace(
                    &walks[index].trace,
                    side,
                    path.memories[index],
                    &mut happening,
                );
                path.conditions[index] = self.condition(&walks[index], side, &path);
            }
            path.mark = self.machine.cells.mark();
            let mut ways = self.together(&walks, path.conditions);
            if self.hammocks.is_some() && !walks.iter().any(Walk::is_at_join) {
                let mut stops = SIDES.map(|side| {
                    vec![Stop {
                        walk: walks[side as usize].clone(),
                        condition: path.conditions[side as usize],
                    }]
                });
                let is_hammock = [0, 1].map(|side| self.starts_hammock(&walks[side], side));
                // A select and a later branch may test the same, and then the match is with the later one.
                if !self.is_match([&stops[0][0], &stops[1][0]]) || is_hammock[0] != is_hammock[1] {
                    for side in SIDES {
                        self.look_ahead(
                            &mut stops[side as usize],
                            side,
                            &path,
                            &mut happening,
                            budget,
                        )?;
                    }
                    let matched = self.first_match(&stops);
                    let uneven =
                        matched.is_none().then(|| self.uneven_ways(path.conditions)).flatten();
                    let counts = matched.or_else(|| surplus(&stops).filter(|_| uneven.is_none()));
                    if self.merge(&stops, counts.unwrap_or_default()) {
                        continue;
                    }
                    ways = uneven.or(ways);
                }
            }
            let data = walk::node(walks, ways);
            if data.stores_alike || data.successors.len() < 2 {
                path.memories[1] = path.memories[0];
            }
            self.paths[arrival.node] = Some(path);
            return Ok(data);
        }
    }

    fn arrive(&mut self, arrival: &Arrival) -> Path {
        let Machine { cells, terms, .. } = &mut self.machine;
        let earlier = arrival.from.and_then(|(from, arms)| Some((self.paths[from].clone()?, arms)));
        let Some((mut path, arms)) = earlier else {
            let (mark, memory) = (cells.mark(), terms.raw(Kind::InitialMemory, 0, &[]));
            return Path {
                mark,
                joined: mark,
                memories: [memory; 2],
                facts: Vec::new(),
                conditions: [None; 2],
            };
        };
        cells.go_back(path.mark);
        for (condition, arm) in path.conditions.into_iter().zip(arms) {
            path.facts
                .extend(condition.zip(arm).map(|(condition, arm)| terms.taking(condition, arm)));
        }
        path.facts.dedup();
        path.facts.drain(..path.facts.len().saturating_sub(MAX_FACTS));
        if arms == [None; 2] {
            // Other paths join here, so what this one knows, such as `i == 0`, must settle no branch.
            for (variable, Slice(term, offset)) in cells.changes_since(path.joined) {
                if terms.as_constant(term).is_some() {
                    cells.set(
                        variable,
                        Slice(terms.raw(Kind::Later(term), terms.bits(term), &[]), offset),
                    );
                }
            }
            path = Path { mark: cells.mark(), joined: cells.mark(), facts: Vec::new(), ..path };
        }
        path
    }

    fn condition(&mut self, walk: &Walk, side: Side, path: &Path) -> Option<Term> {
        let Code::Branch { condition, .. } = *walk.end() else { return None };
        let Machine { cells, terms, .. } = &mut self.machine;
        let bit = cells.read(terms, side, condition);
        Some(path.facts.iter().fold(bit, |bit, &fact| terms.assuming(bit, fact)))
    }

    fn together(&mut self, walks: &[Walk; 2], conditions: [Option<Term>; 2]) -> Option<Ways> {
        let Machine { decider, terms, .. } = &mut self.machine;
        let by_shape = || walks[0].is_negated() ^ walks[1].is_negated();
        let is_crossed = match conditions {
            [Some(ours), Some(theirs)] if ours == theirs || ours == terms.not(theirs) => {
                ours != theirs
            }
            [Some(ours), Some(theirs)] => {
                decider.look_opposite(terms, [ours, theirs]).unwrap_or_else(by_shape)
            }
            _ => false,
        };
        walk::together(walks, is_crossed)
    }

    fn starts_hammock(&self, walk: &Walk, side: usize) -> bool {
        self.hammocks.as_ref().is_some_and(|all| all[side].at(walk.position).is_some())
    }

    fn look_ahead(
        &mut self,
        stops: &mut Vec<Stop<'a>>,
        side: Side,
        path: &Path,
        happening: &mut Happening,
        budget: &mut Budget,
    ) -> Result<(), Exhausted> {
        let (mut walk, mut memory) = (stops[0].walk.clone(), path.memories[side as usize]);
        while stops.len() <= MAX_LOOKAHEAD
            && let Some(hammock) =
                self.hammocks.as_ref().and_then(|all| all[side as usize].at(walk.position))
        {
            walk.trace.clear();
            walk.cross(&hammock);
            budget.spend(walk.trace.len())?;
            while walk.end().arms().is_none() && !walk.is_endless() {
                walk.advance(&self.walker.merged[side as usize], budget)?;
            }
            memory = self.machine.trace(&walk.trace, side, memory, happening);
            stops.push(Stop { condition: self.condition(&walk, side, path), walk: walk.clone() });
        }
        Ok(())
    }

    fn is_match(&mut self, [ours, theirs]: [&Stop; 2]) -> bool {
        is_level([ours, theirs])
            && ours
                .condition
                .zip(theirs.condition)
                .is_none_or(|(a, b)| a == b || a == self.machine.terms.not(b))
    }

    /// How many hammocks of each side come before the first stops that test the same.
    fn first_match(&mut self, [ours, theirs]: &[Vec<Stop>; 2]) -> Option<[usize; 2]> {
        let pairs =
            (0..ours.len()).flat_map(|first| (0..theirs.len()).map(move |second| [first, second]));
        let matches: Vec<_> =
            pairs.filter(|it| self.is_match([&ours[it[0]], &theirs[it[1]]])).collect();
        let is_hammock =
            |[first, second]: [usize; 2]| (first + 1 < ours.len(), second + 1 < theirs.len());
        let is_superseded = |&[first, second]: &[usize; 2]| match is_hammock([first, second]) {
            (true, false) => matches.iter().any(|it| it[0] > first && it[1] == second),
            (false, true) => matches.iter().any(|it| it[0] == first && it[1] > second),
            _ => false,
        };
        let first = matches
            .iter()
            .copied()
            .filter(|it| !is_superseded(it))
            .min_by_key(|it| it[0] + it[1])?;
        // As many on both sides are better paired, whatever has become of their tests.
        Some(if first[0] == first[1] && is_level([&ours[0], &theirs[0]]) { [0, 0] } else { first })
    }

    /// Whether that is any.
    fn merge(&mut self, stops: &[Vec<Stop>; 2], counts: [usize; 2]) -> bool {
        for (side, hammocks) in self.hammocks.iter().flatten().enumerate() {
            let positions = stops[side][..counts[side]].iter().map(|stop| stop.walk.position);
            self.walker.merged[side]
                .extend(positions.filter_map(|at| Some((at, hammocks.at(at)?))));
        }
        counts != [0, 0]
    }

    /// The ways out if one side has nothing to decide, or decides only a part of what the other does.
    fn uneven_ways(&mut self, conditions: [Option<Term>; 2]) -> Option<Ways> {
        let terms = &mut *self.machine.terms;
        let way = |side: usize, own: usize, other: Option<usize>| {
            if side == 0 { [Some(own), other] } else { [other, Some(own)] }
        };
        let settled =
            |terms: &Terms, bit: Term| terms.as_constant(bit).map(|it| usize::from(it == 0));
        if let Some((side, arm)) =
            (0..2).find_map(|side| Some((side, settled(terms, conditions[side]?)?)))
        {
            return Some(vec![way(side, arm, None)]);
        }
        let conditions = [conditions[0]?, conditions[1]?];
        let side = usize::from(terms.atoms(conditions[1]).len() < terms.atoms(conditions[0]).len());
        (0..2).find_map(|arm| {
            let fact = terms.taking(conditions[side], arm);
            let other = terms.assuming(conditions[1 - side], fact);
            Some(vec![way(side, arm, Some(settled(terms, other)?)), way(side, 1 - arm, None)])
        })
    }
}

fn is_level([ours, theirs]: [&Stop; 2]) -> bool {
    ours.walk.events == theirs.walk.events && ours.walk.ends_like(&theirs.walk)
}

/// Where no tests match, the side with more hammocks before the next other fork gives one up.
fn surplus([ours, theirs]: &[Vec<Stop>; 2]) -> Option<[usize; 2]> {
    is_level([ours.last()?, theirs.last()?])
        .then(|| [ours.len() > theirs.len(), theirs.len() > ours.len()].map(usize::from))
}
