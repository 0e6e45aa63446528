//! When a value of *after* refines one of *before*: the ways in which each goal can hold.

use smallvec::SmallVec;

use super::align::{Node, Product};
use super::budget::{Budget, Exhausted};
use super::decide::Decider;
use super::dominance::Dominance;
use super::shift::{Edge, Shifter};
use super::stores;
use super::symbolic::Record;
use super::terms::{Anchor, Kind, Term, Terms, Trust};
use crate::meaning::Operator;

/// Substituting round a loop can make terms grow without end. Past these counts a goal is given up:
/// if one of its terms is a PHI, and if neither is.
const MAX_SHIFTS: [u8; 2] = [32, 1];
const MAX_MASK_SHIFTS: u8 = 4;
/// Of the branches that lead to a place, only the latest are used.
const MAX_FACTS: usize = 4;
/// In levels of the dominator tree.
const MAX_FACT_DISTANCE: usize = 48;
const MAX_CASES: u8 = 6;

/// Wherever both terms have a value, every bit that *before* defines is the same in *after*.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Goal {
    /// *Before* comes first.
    pub pair: [Term; 2],
    /// If it need only hold there, given the branches that lead there.
    pub place: Option<Place>,
    /// A probe speaks of the MIR, so bits that only the hardware defines are undefined to it.
    pub is_probe: bool,
    /// How often it has been split into cases since it last crossed an edge.
    pub cases: u8,
}

impl Goal {
    pub fn new(pair: [Term; 2], place: Option<Place>) -> Self {
        Self { pair, place, is_probe: false, cases: 0 }
    }
}

/// The end of a node, or the edge from there to another.
pub type Place = (Node, Option<Node>);

/// Subgoals that must all hold, each with the edge that it crosses backward, if any.
pub type Way = SmallVec<[(Goal, Option<[Node; 2]>); 4]>;

#[derive(Clone, Copy)]
enum Rule {
    Anywhere,
    Facts,
    Pieces,
    Phis,
    Inputs,
    Commuted,
    Stores,
    StoresInOrder,
    Load,
    Narrowed,
    Offset,
    UndefinedArm,
    UndefinedThreads,
    Masks,
    Cases,
    Decide,
    Unfold,
}

/// In the order in which they are tried.
#[rustfmt::skip]
const RULES: &[Rule] = {
    use Rule::*;
    &[Anywhere, Facts, Pieces, Phis, Inputs, Commuted, Stores, StoresInOrder, Load, Narrowed, Offset, UndefinedArm, UndefinedThreads, Masks, Decide, Cases, Unfold]
};

pub struct Rules<'a, 'b> {
    pub product: &'b Product,
    pub dominance: &'b Dominance,
    pub record: &'b Record,
    pub terms: &'b mut Terms<'a>,
    pub decider: &'b mut Decider,
    pub budget: &'b mut Budget,
    pub shifter: Shifter,
}

impl Rules<'_, '_> {
    /// The goal's first way that is numbered `first` or more, with its number.
    pub fn way(&mut self, goal: Goal, first: usize) -> Result<Option<(usize, Way)>, Exhausted> {
        let [before, after] = goal.pair;
        if self.is_trivial(goal) {
            return Ok((first == 0).then(|| (0, Way::new())));
        } else if self.terms.bits(before) != self.terms.bits(after) {
            return Ok(None);
        }
        for (number, &rule) in RULES.iter().enumerate().skip(first) {
            if let Some(way) = self.apply(rule, goal)? {
                return Ok(Some((number, way)));
            }
        }
        Ok(None)
    }

    fn is_trivial(&self, Goal { pair: [before, after], is_probe, .. }: Goal) -> bool {
        let kind = self.terms[before].kind;
        before == after || kind == Kind::Undefined || (is_probe && kind == Kind::Implied)
    }

    fn apply(&mut self, rule: Rule, goal: Goal) -> Result<Option<Way>, Exhausted> {
        let [before, after] = goal.pair;
        let [ours, theirs] = goal.pair.map(|term| self.terms[term].kind);
        let is_thorough = self.decider.is_thorough;
        let has_threads = self.terms.threads.all.is_some();
        let is_divided = goal.pair.iter().any(|&term| self.terms.is(term, Operator::Concat));
        let pairs = match rule {
            Rule::Anywhere => {
                return Ok(goal
                    .place
                    .map(|_| smallvec::smallvec![(Goal { place: None, ..goal }, None)]));
            }
            Rule::Facts if let Some(place) = goal.place => {
                let known = self
                    .facts(place)
                    .into_iter()
                    .fold(goal.pair, |pair, fact| pair.map(|it| self.terms.concluding(it, fact)));
                // Two equalities could undo each other.
                let is_simpler = known != goal.pair && goal.cases < MAX_CASES;
                return Ok(is_simpler.then(|| self.cases_of(goal, &[known])));
            }
            Rule::Cases if is_thorough && goal.cases < MAX_CASES => return Ok(self.cases(goal)),
            Rule::Pieces if is_divided => Some(self.terms.aligned_pieces(goal.pair)),
            Rule::Pieces if ours == Kind::Implied => {
                let theirs =
                    if theirs == Kind::Implied { self.terms[after].inputs[0] } else { after };
                Some(vec![[self.terms[before].inputs[0], theirs]])
            }
            Rule::Phis if !is_divided && goal.place.is_none() => {
                return self.split(goal, self.own_phis(goal.pair), MAX_SHIFTS[0]);
            }
            Rule::UndefinedThreads if has_threads => {
                self.terms.where_defined(goal.pair).map(|it| vec![it])
            }
            Rule::Masks if has_threads && goal.place.is_none() => {
                return self.split(goal, self.mask_phis(goal.pair), MAX_MASK_SHIFTS);
            }
            Rule::Unfold
                if is_thorough
                    && !is_divided
                    && goal.place.is_none()
                    && self.own_phis(goal.pair).is_none() =>
            {
                let latest = self.latest(goal.pair);
                return self.split(
                    goal,
                    Some(latest).filter(|it| !it.is_event && it.depth > 0),
                    MAX_SHIFTS[1],
                );
            }
            Rule::Load if ours == Kind::Load && theirs == Kind::Load => return self.load(goal),
            Rule::Inputs | Rule::Commuted if ours == theirs && !is_divided => {
                self.inputs(goal.pair, matches!(rule, Rule::Commuted))
            }
            Rule::Stores if self.terms.bits(before) == 0 => {
                stores::by_place(self.terms, goal.pair, self.budget)?
            }
            Rule::StoresInOrder if self.terms.bits(before) == 0 => {
                stores::in_order(self.terms, goal.pair)
            }
            Rule::Narrowed => {
                let narrowed = goal.pair.map(|term| self.terms.narrowed(term).unwrap_or(term));
                (narrowed != goal.pair).then(|| vec![narrowed])
            }
            Rule::Offset => match self.terms.split_constant(Operator::Add, before) {
                (rest, added @ 1..)
                    if self.terms.is(after, Operator::Add)
                        || self.own_phis([after; 2]).is_some() =>
                {
                    let other =
                        self.terms.with_constant(Operator::Add, after, added.wrapping_neg());
                    (self.terms[after].shifts < MAX_SHIFTS[0]).then(|| vec![[rest, other]])
                }
                _ => None,
            },
            Rule::UndefinedArm if ours == Kind::Apply(Operator::Select) => {
                match self.terms[before].inputs[1..] {
                    [arm, other] | [other, arm] if self.terms[other].kind == Kind::Undefined => {
                        Some(vec![[arm, after]])
                    }
                    _ => None,
                }
            }
            Rule::Decide if is_thorough && self.terms.bits(before) > 0 => {
                let facts = goal.place.map_or(Vec::new(), |place| self.facts(place));
                let is_new = goal.place.is_none() || !facts.is_empty();
                (is_new && self.decider.proves(self.terms, goal.pair, &facts)).then(Vec::new)
            }
            _ => None,
        };
        // Arithmetic reads the bits that the hardware has.
        let is_probe = goal.is_probe && matches!(rule, Rule::Pieces);
        let goals =
            pairs.map(|pairs| pairs.into_iter().map(|pair| Goal { pair, is_probe, ..goal }));
        Ok(goals
            .map(|goals| goals.filter(|&it| !self.is_trivial(it)).map(|it| (it, None)).collect()))
    }

    /// The goal where a bit that it depends on is set, and where it is clear.
    fn cases(&mut self, goal: Goal) -> Option<Way> {
        let [before, after] = goal.pair;
        let bits = [self.terms.deciding_bit(before, after), self.terms.deciding_bit(after, before)];
        let bit = bits.into_iter().flatten().min()?;
        let pairs = [0, 1].map(|arm| {
            let fact = self.terms.taking(bit, arm);
            goal.pair.map(|term| self.terms.concluding(term, fact))
        });
        (!pairs.contains(&goal.pair)).then(|| self.cases_of(goal, &pairs))
    }

    fn cases_of(&self, goal: Goal, pairs: &[[Term; 2]]) -> Way {
        let goals = pairs.iter().map(|&pair| Goal { pair, cases: goal.cases + 1, ..goal });
        goals.filter(|&it| !self.is_trivial(it)).map(|it| (it, None)).collect()
    }

    /// The same operator of inputs that refine each other.
    fn inputs(&mut self, pair: [Term; 2], is_commuted: bool) -> Option<Vec<[Term; 2]>> {
        let [ours, mut theirs] = pair.map(|term| self.terms[term].inputs.clone());
        let kind = self.terms[pair[0]].kind;
        let commuting = match kind {
            Kind::Load | Kind::Store => return None,
            Kind::Apply(operator) => operator.commutes().into(),
            Kind::Named(name) => usize::from(self.terms.names[name as usize].commuting),
            _ => 0,
        };
        if ours.len() != theirs.len() || ours.is_empty() || (is_commuted && commuting == 0) {
            return None;
        }
        // The order in which more is plainly alike comes first.
        let likeness = |a: Term, b: Term| {
            u8::from(a == b) * 2 + u8::from(self.terms[a].kind == self.terms[b].kind)
        };
        let score = |shift: usize| {
            likeness(ours[0], theirs[shift]) + likeness(ours[commuting], theirs[commuting - shift])
        };
        if commuting > 0 && is_commuted != (score(commuting) > score(0)) {
            let (first, rest) = theirs.split_at_mut(commuting);
            first.swap_with_slice(&mut rest[..commuting]);
        }
        // An unknown function may read a physical register where it read a narrower virtual one.
        let mut pair = |(a, b): (Term, Term)| match kind {
            Kind::Named(_) if self.terms.bits(a) > 0 && self.terms.bits(b) > 0 => {
                [a, self.terms.resize(b, self.terms.bits(a))]
            }
            _ => [a, b],
        };
        Some(ours.into_iter().zip(theirs).map(&mut pair).collect())
    }

    /// The same address, in states of memory that agree there.
    fn load(&mut self, goal: Goal) -> Result<Option<Way>, Exhausted> {
        let [[ours, address], [theirs, other]] =
            goal.pair.map(|it| [0, 1].map(|at| self.terms[it].inputs[at]));
        let load = &self.terms[goal.pair[0]];
        let trust = if goal.pair.iter().all(|&it| self.terms[it].shifts == 0) {
            Trust::Offsets
        } else {
            Trust::Objects
        };
        let access = (other, load.bits, load.sites);
        let [ours, theirs] = [ours, theirs].map(|memory| self.terms.seen_by(memory, access, trust));
        let roots = [ours, theirs].map(|memory| stores::root(self.terms, memory));
        if roots[0] != roots[1] {
            let phis = self
                .own_phis(roots)
                .filter(|&own| own == self.latest(roots) && goal.place.is_none());
            let latest = self.latest(goal.pair);
            return self.split(
                goal,
                phis.map(|own| if latest.is_event { own } else { latest }),
                MAX_SHIFTS[0],
            );
        }
        let goals =
            [[address, other], [ours, theirs]].map(|pair| Goal { pair, is_probe: false, ..goal });
        Ok(Some(
            goals.into_iter().filter(|&it| !self.is_trivial(it)).map(|it| (it, None)).collect(),
        ))
    }

    fn latest(&self, pair: [Term; 2]) -> Anchor {
        self.terms[pair[0]].anchor.max(self.terms[pair[1]].anchor)
    }

    /// If either term is a PHI, the latest PHIs that the two depend on.
    fn own_phis(&self, pair: [Term; 2]) -> Option<Anchor> {
        self.latest_phis(pair, &pair)
    }

    /// The same, if logic on masks of threads has a PHI among its atoms.
    fn mask_phis(&self, pair: [Term; 2]) -> Option<Anchor> {
        let masks = pair
            .map(|it| self.terms.source(it).0)
            .into_iter()
            .filter(|&it| self.terms.is_logic(it));
        let atoms: Vec<Term> =
            masks.flat_map(|it| self.terms.atoms(it)).map(|it| self.terms.pieces(it)[0]).collect();
        self.latest_phis(pair, &atoms)
    }

    fn latest_phis(&self, pair: [Term; 2], parts: &[Term]) -> Option<Anchor> {
        let is_phi = |mut term: Term| loop {
            match self.terms[term].kind {
                Kind::Phi(..) => return true,
                Kind::Apply(Operator::Extract(_) | Operator::SignExtend)
                | Kind::FromThread
                | Kind::ThreadBit
                | Kind::Ballot
                | Kind::Implied
                | Kind::ZeroOrUndefined => {
                    term = self.terms[term].inputs[0];
                }
                _ => return false,
            }
        };
        let own = parts.iter().filter(|&&it| is_phi(it)).map(|&it| self.terms[it].anchor).max()?;
        Some(Some(self.latest(pair)).filter(|it| !it.is_event).unwrap_or(own))
    }

    /// The same goal on each edge into the node of `phis`.
    fn split(
        &mut self,
        goal: Goal,
        phis: Option<Anchor>,
        max_shifts: u8,
    ) -> Result<Option<Way>, Exhausted> {
        let is_young = goal.pair.iter().all(|&term| self.terms[term].shifts <= max_shifts);
        // What has yet to happen has one name, so a goal may have it from one round only.
        let mixes_rounds = |&phis: &Anchor| {
            self.latest(goal.pair) > phis && goal.pair.iter().any(|&it| self.terms[it].has_later)
        };
        let Some(phis) = phis.filter(|it| is_young && !mixes_rounds(it)) else { return Ok(None) };
        let mut way = Way::new();
        for (number, &from) in self.product.nodes[phis.node].predecessors.iter().enumerate() {
            let edge = Edge { phis, number, is_backward: self.product.leads_back(from, phis.node) };
            let mut shift = |term| self.shifter.shift(self.terms, term, edge, self.budget);
            let pair = [shift(goal.pair[0])?, shift(goal.pair[1])?];
            let is_mask =
                self.terms.threads.all.is_some() && pair.iter().any(|&it| self.terms.is_logic(it));
            let place = (self.decider.is_thorough || is_mask).then_some((from, Some(phis.node)));
            let shifted = Goal { pair, place, cases: 0, ..goal };
            way.extend((!self.is_trivial(shifted)).then_some((shifted, Some([from, phis.node]))));
        }
        Ok(Some(way))
    }

    /// Bits that are set at the place, because of the branches that lead there.
    pub fn facts(&mut self, (mut node, next): Place) -> Vec<Term> {
        let mut edges: Vec<[Node; 2]> = Vec::from_iter(next.map(|next| [node, next]));
        for _ in 0..MAX_FACT_DISTANCE {
            let Some(parent) = self.dominance.parent(node).filter(|_| edges.len() < 4 * MAX_FACTS)
            else {
                break;
            };
            edges.extend(
                (self.product.nodes[node].predecessors.len() == 1).then_some([parent, node]),
            );
            node = parent;
        }
        let mut facts = Vec::new();
        for [from, to] in edges {
            let ways = self.product.nodes[from].successors.iter().zip(&self.record.facts[from]);
            if let [(_, bits)] = Vec::from_iter(ways.filter(|way| way.0.node == to))[..] {
                for &fact in bits {
                    let is_useful = !self.terms[fact].has_undefined && !facts.contains(&fact);
                    facts.extend((is_useful && facts.len() < 2 * MAX_FACTS).then_some(fact));
                }
            }
        }
        facts
    }
}
