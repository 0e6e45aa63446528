//! When a value of *after* refines one of *before*: the ways in which each goal can hold.

use std::cmp::Reverse;

use cranelift_entity::EntitySet;
use smallvec::SmallVec;

use super::aliasing;
use super::align::{Node, Product};
use super::budget::{Budget, Exhausted};
use super::census::Census;
use super::program::{Effect, Form, Input, InputKind, Output};
use super::shift::{Edge, Shifter};
use super::terms::{Anchor, Call, CallData, Kind, Term, Terms};
use crate::mir::{Function, RegOperand};

/// Substituting round a loop can make terms grow without end. Past these sizes a goal is given up.
const MAX_MASKS: u32 = 2;
const MAX_SHIFTS: u32 = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// Only what the MIR states.
    Stated,
    /// Also what the hardware does for *after*.
    Hardware,
    /// Also whatever a missing model could explain. What fails even so is wrong.
    Lenient,
}

/// Each pair has *before* first.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Goal {
    Value([Term; 2]),
    /// The same operation of the same inputs.
    Inputs {
        calls: [Call; 2],
        need: Need,
    },
    /// The load of *before* sees the same in both.
    Memory {
        load: Call,
        states: [Term; 2],
    },
    /// An operand has another width or, where the calling convention fixes it, another register.
    SameRegister([Call; 2]),
}

/// What is asked of an operation.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Need {
    Everything,
    /// A part of a sum, which only so many of the inputs' lowest cells go into.
    LowCells(u16),
    /// The flags. A reader may test them in a way for which the order of the inputs does not matter.
    Condition,
}

/// How a subgoal comes from its goal.
#[derive(Clone, Copy)]
pub enum Link {
    Input(Read),
    Edge { from: Node, to: Node },
}

/// One cell of an operand, on both sides.
#[derive(Clone, Copy)]
pub struct Read {
    pub calls: [Call; 2],
    pub operands: [Option<RegOperand>; 2],
    pub is_of_threads: bool,
    /// The cell's position in each operand.
    pub positions: [usize; 2],
    /// Its position among the sources of each operation.
    pub sources: [usize; 2],
}

/// Subgoals that must all hold.
pub type Way = SmallVec<[(Goal, Option<Link>); 4]>;

pub struct Rules<'a> {
    pub before: &'a Function,
    pub product: &'a Product,
    pub terms: Terms<'a>,
    /// Of the PHIs, it has those that some path defines.
    pub defined: EntitySet<Term>,
    pub budget: Budget,
    /// Only [`Mode::Lenient`] asks it.
    pub census: Census,
    pub shifter: Shifter,
}

impl Rules<'_> {
    /// The goal's way numbered `number`, if it has that many.
    pub fn way(&mut self, goal: Goal, number: usize, mode: Mode) -> Result<Option<Way>, Exhausted> {
        Ok(match goal {
            Goal::Value(pair) => self.value(pair, number, mode)?,
            Goal::Inputs { calls, need } => self.inputs(calls, need, number, mode),
            Goal::Memory { load, states } if number == 0 => self.memory(load, states)?,
            Goal::Memory { .. } | Goal::SameRegister(_) => None,
        })
    }

    fn value(
        &mut self,
        pair: [Term; 2],
        number: usize,
        mode: Mode,
    ) -> Result<Option<Way>, Exhausted> {
        let [before, after] = pair;
        let only = |way: Way| Some(way).filter(|_| number == 0);
        let then = |before, after| only(values([[before, after]]));
        let uses_hardware = mode != Mode::Stated;
        Ok(match pair.map(|term| self.terms.kind(term)) {
            [Kind::Undefined | Kind::Implied(_), _] => only(Way::new()),
            [Kind::Phi { .. }, _] if !self.defined.contains(before) => only(Way::new()),
            _ if before == after => only(Way::new()),
            [_, Kind::Implied(value)] => {
                then(before, if uses_hardware { value } else { Term::UNDEFINED })
            }
            [Kind::Masked { value, .. }, _] if uses_hardware => then(value, after),
            [_, Kind::Masked { value, .. }] if uses_hardware => then(before, value),
            [Kind::Masked { value, .. }, _] if self.is_deeply_masked(before) => then(value, after),
            [_, Kind::Masked { .. }] if self.is_deeply_masked(after) => None,
            _ if pair.into_iter().any(|term| self.has_outgrown(term, MAX_SHIFTS)) => {
                only(Way::new()).filter(|_| mode == Mode::Lenient)
            }
            _ if let Some(phis) = self.phis_to_split(pair) => match number {
                0 => Some(self.split(pair, phis, Goal::Value)?),
                _ => None,
            },
            [
                Kind::Masked { value, threads, .. },
                Kind::Masked { value: other, threads: others, .. },
            ] => {
                let alike =
                    values([[value, other], [threads[0], others[0]], [threads[1], others[1]]]);
                [alike, values([[value, after]])].into_iter().nth(number)
            }
            // Without the copy, more threads have the value.
            [Kind::Masked { value, .. }, _] => then(value, after),
            [_, Kind::Masked { value, threads, .. }] => {
                self.terms.producing_threads(before).and_then(|had| {
                    only(values([[before, value], [had[0], threads[0]], [had[1], threads[1]]]))
                })
            }
            [Kind::Constant { bits, .. }, Kind::Constant { bits: other, .. }] if bits == other => {
                only(Way::new())
            }
            [Kind::Result(ours, output), Kind::Result(theirs, other)]
                if output == other && self.are_alike([ours, theirs]) =>
            {
                let CallData { event, operation, .. } = self.terms.calls[ours];
                let is_rewritten = mode == Mode::Lenient
                    && (self.census.is_rewritten(operation)
                        || self.census.may_be_rearranged(&self.terms, [ours, theirs]));
                let need = match output {
                    Output::Explicit { def: 0, position } if operation.only_carries_upward => {
                        Need::LowCells(position + 1)
                    }
                    Output::Fixed(_) => Need::Condition,
                    _ => Need::Everything,
                };
                let goal = Goal::Inputs { calls: [ours, theirs], need };
                only(
                    (event.is_none() && !is_rewritten)
                        .then_some((goal, None))
                        .into_iter()
                        .collect(),
                )
            }
            _ if mode == Mode::Lenient && self.census.could_explain(&self.terms, pair) => {
                only(Way::new())
            }
            _ => None,
        })
    }

    fn has_outgrown(&self, term: Term, max_shifts: u32) -> bool {
        self.terms.producer(term).is_some_and(|call| self.terms.calls[call].shifts > max_shifts)
    }

    fn is_deeply_masked(&self, mut term: Term) -> bool {
        for _ in 0..=MAX_MASKS {
            let Kind::Masked { value, threads, .. } = self.terms.kind(term) else { return false };
            if threads.into_iter().any(|it| self.has_outgrown(it, MAX_MASKS)) {
                break;
            }
            term = value;
        }
        true
    }

    /// Whether they are one event, or one operation whose inputs remain to be compared.
    fn are_alike(&self, calls: [Call; 2]) -> bool {
        let [ours, theirs] = calls.map(|call| &self.terms.calls[call]);
        ours.event == theirs.event
            && form_pairs([&ours.operation.forms, &theirs.operation.forms]).next().is_some()
    }

    /// If either term is a PHI, the latest PHIs that the two depend on.
    fn phis_to_split(&self, pair: [Term; 2]) -> Option<Anchor> {
        let is_phi =
            |term: &Term| matches!(self.terms.kind(*term), Kind::Phi { .. } | Kind::Claimed(_));
        let own = pair.into_iter().filter(is_phi).map(|term| self.terms.anchor(term)).max()?;
        let latest = self.terms.anchor(pair[0]).max(self.terms.anchor(pair[1]));
        let is_masked = |term: &Term| matches!(self.terms.kind(*term), Kind::Masked { .. });
        match latest {
            Anchor { is_event: false, .. } => Some(latest),
            _ => Some(own).filter(|_| !is_masked(&pair[0])),
        }
    }

    /// The same goal on each edge into the node of `phis`.
    fn split(
        &mut self,
        pair: [Term; 2],
        phis: Anchor,
        goal: impl Fn([Term; 2]) -> Goal,
    ) -> Result<Way, Exhausted> {
        let mut way = Way::new();
        for (number, &from) in self.product.nodes[phis.node].predecessors.iter().enumerate() {
            let mut shift = |term| {
                self.shifter.shift(&mut self.terms, term, Edge { phis, number }, &mut self.budget)
            };
            let shifted = [shift(pair[0])?, shift(pair[1])?];
            if !is_trivial(shifted) {
                way.push((goal(shifted), Some(Link::Edge { from, to: phis.node })));
            }
        }
        Ok(way)
    }

    fn memory(&mut self, load: Call, mut states: [Term; 2]) -> Result<Option<Way>, Exhausted> {
        let operation = |call| self.terms.calls[call].operation;
        // In the next round of a loop, `p` and `p + 4` no longer speak of one `p`.
        let are_independent = if self.shifter.has_changed_values(&self.terms, load) {
            aliasing::are_in_other_objects
        } else {
            aliasing::are_independent
        };
        loop {
            self.budget.spend(1)?;
            let latest = states.map(|state| match self.terms.kind(state) {
                Kind::Stored { event, earlier } => Some((event, earlier)),
                _ => None,
            });
            let is_harmless = |side: &usize| {
                latest[*side].is_some_and(|(event, _)| {
                    are_independent(self.before, [operation(load), operation(event)])
                })
            };
            // Taking the later state first lets the two meet.
            let order = if states[0] > states[1] { [0, 1] } else { [1, 0] };
            match (order.into_iter().find(is_harmless), latest) {
                _ if states[0] == states[1] => return Ok(Some(Way::new())),
                (Some(side), _) => states[side] = latest[side].map_or(states[side], |it| it.1),
                (None, [Some(ours), Some(theirs)]) if ours.0 == theirs.0 => {
                    states = [ours.1, theirs.1]
                }
                _ => break,
            }
        }
        let phis = self.phis_to_split(states);
        phis.map(|phis| self.split(states, phis, |states| Goal::Memory { load, states }))
            .transpose()
    }

    fn inputs(&self, calls: [Call; 2], need: Need, number: usize, mode: Mode) -> Option<Way> {
        let [ours, theirs] = calls.map(|call| self.terms.calls[call].operation);
        let is_lenient = mode == Mode::Lenient;
        let mut pairings: SmallVec<[Pairing; 2]> = form_pairs([&ours.forms, &theirs.forms])
            .map(|[ours, theirs]| {
                ours.inputs.iter().zip(&theirs.inputs).map(<[_; 2]>::from).collect()
            })
            .collect();
        if is_lenient && (ours.is_opaque || ours.may_commute_otherwise || need == Need::Condition) {
            let written = pairings.first().cloned().unwrap_or_default();
            pairings.extend(transpositions(&written));
        }
        let shape = |side: usize, input| self.terms.input_shape(calls[side], input);
        if pairings.len() > 1 {
            pairings.sort_by_cached_key(|pairing| {
                Reverse(
                    pairing
                        .iter()
                        .filter(|[ours, theirs]| shape(0, ours) == shape(1, theirs))
                        .count(),
                )
            });
        }

        let cells = if let Need::LowCells(cells) = need { cells.into() } else { usize::MAX };
        let mut way = Way::new();
        for &inputs in pairings.get(number)? {
            let is_changed_immediate = inputs.iter().all(|input| input.is_immediate);
            let is_ignored = match inputs[0].kind {
                InputKind::Threads { is_ignorable } => {
                    is_lenient || (is_ignorable && mode == Mode::Hardware)
                }
                _ => is_lenient && is_changed_immediate,
            };
            if !is_ignored {
                let cells = if inputs[0].kind == InputKind::Value { cells } else { usize::MAX };
                self.compare(calls, inputs, cells, &mut way);
            }
            if matches!(inputs[0].kind, InputKind::Passed(_)) && inputs[0].kind != inputs[1].kind {
                way.push((Goal::SameRegister(calls), None));
            }
        }
        for (position, input) in ours.extras.iter().enumerate() {
            let register = |input: &Input| input.operand.and_then(|it| it.reg.phys());
            let named = theirs
                .extras
                .iter()
                .find(|it| register(input).is_some() && register(it) == register(input));
            let in_place =
                theirs.extras.get(position).filter(|&it| register(it) == register(input));
            let other = match input.kind {
                InputKind::Annotation => continue,
                InputKind::Passed(_) => in_place.or(named),
                _ if ours.extras.len() == theirs.extras.len() => theirs.extras.get(position),
                _ => named.or(theirs.extras.get(position)),
            };
            let widths = other.and_then(|other| input.width.zip(other.width));
            match other {
                // LLVM drops the kill of a part in favour of one of the whole.
                Some(other) if widths.is_some_and(|it| it.0 != it.1) => {
                    let is_trimmed =
                        register(other).is_some() && other.operand.is_some_and(|it| it.is_killed());
                    way.extend(
                        (!(is_lenient && is_trimmed)).then_some((Goal::SameRegister(calls), None)),
                    );
                }
                Some(other) => self.compare(calls, [input, other], usize::MAX, &mut way),
                None if is_lenient => {}
                None => way.push((Goal::SameRegister(calls), None)),
            }
        }
        if ours.effect == Effect::Load && !is_lenient {
            let states = [self.terms.memory(calls[0])?, self.terms.memory(calls[1])?];
            way.extend(
                (states[0] != states[1]).then_some((Goal::Memory { load: calls[0], states }, None)),
            );
        }
        Some(way)
    }

    fn compare(&self, calls: [Call; 2], inputs: [&Input; 2], cells: usize, way: &mut Way) {
        let [ours, theirs] = [0, 1].map(|side| self.terms.input(calls[side], inputs[side]));
        for (position, &term) in ours.iter().enumerate().take(cells) {
            let pair = [term, theirs.get(position).copied().unwrap_or(Term::UNDEFINED)];
            if !is_trivial(pair) {
                let (operands, sources) =
                    (inputs.map(|it| it.operand), inputs.map(|it| it.cells.start + position));
                way.push((
                    Goal::Value(pair),
                    Some(Link::Input(Read {
                        calls,
                        operands,
                        is_of_threads: inputs[0].is_threads(),
                        positions: inputs.map(|it| it.offset + position),
                        sources,
                    })),
                ));
            }
        }
    }
}

/// Which input of *after* stands for which of *before*.
type Pairing<'a> = SmallVec<[[&'a Input; 2]; 4]>;

/// Forms with one signature. Commuting one side is enough, unless only the other can be.
fn form_pairs([ours, theirs]: [&[Form]; 2]) -> impl Iterator<Item = [&Form; 2]> {
    let commuted_before = ours.iter().map(|form| [form, &theirs[0]]);
    let commuted_after = theirs[1..].iter().map(|form| [&ours[0], form]);
    let pairs = commuted_before.chain(commuted_after.filter(|_| ours.len() == 1));
    pairs.filter(|[ours, theirs]| ours.signature == theirs.signature)
}

fn transpositions<'a>(pairing: &Pairing<'a>) -> impl Iterator<Item = Pairing<'a>> {
    const MAX_INPUTS: usize = 8;
    let count = pairing.len().min(MAX_INPUTS);
    (0..count).flat_map(|second| (0..second).map(move |first| (first, second))).map(
        |(first, second)| {
            let mut swapped = pairing.clone();
            (swapped[first][1], swapped[second][1]) = (pairing[second][1], pairing[first][1]);
            swapped
        },
    )
}

fn is_trivial([before, after]: [Term; 2]) -> bool {
    before == after || before == Term::UNDEFINED
}

fn values<const COUNT: usize>(pairs: [[Term; 2]; COUNT]) -> Way {
    pairs.into_iter().map(|pair| (Goal::Value(pair), None)).collect()
}
