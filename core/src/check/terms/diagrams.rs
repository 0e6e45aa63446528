//! Binary decision diagrams over terms. Two are the same function only if they are the same number.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::Term;

/// One operation gives up after this many steps.
const MAX_STEPS: u32 = 600;
/// For all of one attempt. After that, logic stays as it was written.
const MAX_STEPS_IN_ALL: u64 = 2_000_000;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Diagram(u32);

impl Diagram {
    pub const CLEAR: Self = Self(0);
    pub const SET: Self = Self(1);
}

/// The latest atom is decided first, so a function that gains one keeps its diagram below.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Decision {
    pub atom: Term,
    pub if_set: Diagram,
    pub if_clear: Diagram,
}

/// In rising order.
pub type Atoms = SmallVec<[Term; 8]>;

#[derive(Default)]
pub struct Diagrams {
    decisions: IndexSet<Decision, FxBuildHasher>,
    atoms: Vec<Atoms>,
    chosen: FxHashMap<[Diagram; 3], Diagram>,
    restricted: FxHashMap<[Diagram; 2], Diagram>,
    steps: u32,
    steps_in_all: u64,
}

impl Diagrams {
    pub fn atom(&mut self, atom: Term) -> Diagram {
        self.decide(Decision { atom, if_set: Diagram::SET, if_clear: Diagram::CLEAR })
    }

    /// Absent for a constant.
    pub fn top(&self, diagram: Diagram) -> Option<Decision> {
        Some(self.decisions[diagram.0.checked_sub(2)? as usize])
    }

    pub fn atoms(&self, diagram: Diagram) -> &[Term] {
        diagram.0.checked_sub(2).map_or(&[], |index| &self.atoms[index as usize])
    }

    pub fn select(&mut self, inputs: [Diagram; 3]) -> Option<Diagram> {
        self.steps = 0;
        self.choose(inputs)
    }

    pub fn not(&mut self, diagram: Diagram) -> Option<Diagram> {
        self.select([diagram, Diagram::CLEAR, Diagram::SET])
    }

    /// A function with no new atom, and mostly fewer, that is the same wherever `care` is set.
    pub fn restrict(&mut self, diagram: Diagram, care: Diagram) -> Option<Diagram> {
        self.steps = 0;
        self.restricted(diagram, care)
    }

    /// Whether `diagram` may have this value where `fact` is set.
    pub fn may_be(&self, diagram: Diagram, value: Diagram, fact: Diagram) -> bool {
        let (mut pending, mut seen) =
            (SmallVec::<[_; 16]>::from_iter([[diagram, fact]]), FxHashSet::default());
        while let Some(pair @ [diagram, fact]) = pending.pop() {
            let is_settled = self.top(diagram).is_none();
            if fact == Diagram::CLEAR
                || (is_settled && diagram != value)
                || (diagram == fact && value == Diagram::CLEAR)
            {
                continue;
            } else if is_settled || fact == Diagram::SET || seen.len() > MAX_STEPS as usize {
                return true;
            } else if let Some((_, halves)) = self.halves(pair).filter(|_| seen.insert(pair)) {
                pending.extend(halves);
            }
        }
        false
    }

    pub fn decide(&mut self, decision: Decision) -> Diagram {
        if decision.if_set == decision.if_clear {
            return decision.if_set;
        }
        let (index, is_new) = self.decisions.insert_full(decision);
        if is_new {
            let below =
                [decision.if_set, decision.if_clear].into_iter().flat_map(|it| self.atoms(it));
            let mut atoms: Atoms = below.copied().chain([decision.atom]).collect();
            atoms.sort_unstable();
            atoms.dedup();
            self.atoms.push(atoms);
        }
        Diagram(index as u32 + 2)
    }

    /// The latest atom of all, and the diagrams where it is set and where it is clear.
    fn halves<const N: usize>(&self, diagrams: [Diagram; N]) -> Option<(Term, [[Diagram; N]; 2])> {
        let atom = diagrams.iter().filter_map(|&it| Some(self.top(it)?.atom)).max()?;
        let half = |arm: fn(Decision) -> Diagram| {
            diagrams.map(|it| self.top(it).filter(|top| top.atom == atom).map_or(it, arm))
        };
        Some((atom, [half(|it| it.if_set), half(|it| it.if_clear)]))
    }

    fn step(&mut self) -> Option<()> {
        self.steps += 1;
        self.steps_in_all += 1;
        (self.steps <= MAX_STEPS && self.steps_in_all <= MAX_STEPS_IN_ALL).then_some(())
    }

    fn choose(&mut self, inputs: [Diagram; 3]) -> Option<Diagram> {
        match inputs {
            [Diagram::SET, only, _]
            | [Diagram::CLEAR, _, only]
            | [only, Diagram::SET, Diagram::CLEAR] => return Some(only),
            [_, if_set, if_clear] if if_set == if_clear => return Some(if_set),
            _ if let Some(&known) = self.chosen.get(&inputs) => return Some(known),
            _ => self.step()?,
        }
        let (atom, [set, clear]) = self.halves(inputs)?;
        let decision = Decision { atom, if_set: self.choose(set)?, if_clear: self.choose(clear)? };
        let chosen = self.decide(decision);
        self.chosen.insert(inputs, chosen);
        Some(chosen)
    }

    fn restricted(&mut self, diagram: Diagram, care: Diagram) -> Option<Diagram> {
        if self.top(diagram).is_none() || self.top(care).is_none() {
            return Some(diagram);
        } else if let Some(&known) = self.restricted.get(&[diagram, care]) {
            return Some(known);
        }
        self.step()?;
        let simpler = match self.halves([diagram, care])? {
            (_, [[_, Diagram::CLEAR], [only, care]] | [[only, care], [_, Diagram::CLEAR]]) => {
                self.restricted(only, care)?
            }
            (_, [[same, one], [again, other]]) if same == again => {
                let either = self.choose([one, Diagram::SET, other])?;
                self.restricted(diagram, either)?
            }
            (atom, [set, clear]) => {
                let decision = Decision {
                    atom,
                    if_set: self.restricted(set[0], set[1])?,
                    if_clear: self.restricted(clear[0], clear[1])?,
                };
                self.decide(decision)
            }
        };
        self.restricted.insert([diagram, care], simpler);
        Some(simpler)
    }
}
