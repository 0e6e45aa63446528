//! Where paths meet. Variables that come in alike on every edge share one PHI, whichever side they
//! are on, so that what is computed from them is one term too.
//!
//! At a loop's header the back edges are not known yet. Variables that enter alike are taken to
//! stay alike, and if a back edge says otherwise they are set apart and everything runs again.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::cells::{Cells, Layout, MEMORY, Slice, Variable};
use crate::check::terms::{Anchor, Kind, Term, Terms};
use crate::meaning::Operator;

/// What has been learnt of a variable at a loop's header.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Guess {
    /// Only variables of one class may share a PHI.
    class: u32,
    /// The loop leaves it as it is, so it needs no PHI. Absent until a run suggests so.
    is_invariant: Option<bool>,
}

#[derive(Clone, Default)]
pub struct Join {
    variables: Vec<Variable>,
    guesses: Vec<Guess>,
    /// By edge, the variables' values. Absent for an edge that has not been run.
    incoming: Vec<Option<Vec<Slice>>>,
    /// What the variables were given on entry.
    given: Vec<Slice>,
    /// The edges that had not been run by then.
    back_edges: Vec<usize>,
    /// An edge that is taken only if a mask of threads is empty, and that mask.
    idle_edge: Option<(usize, Term)>,
}

type Column = SmallVec<[Slice; 4]>;

/// Undefined values that look alike need not be equal. So two variables of one side that get
/// such do not share a PHI, or their difference would be zero.
#[derive(Default)]
struct Blanks(FxHashMap<(usize, Column), u32>);

impl Blanks {
    /// How many variables of its side have had this column so far, if that has undefined bits.
    fn rank(&mut self, terms: &Terms, variable: Variable, column: &Column) -> u32 {
        if !column.iter().any(|it| terms[it.0].has_undefined) {
            return 0;
        }
        let count = self.0.entry((Layout::side_of(variable) as usize, column.clone())).or_default();
        std::mem::replace(count, *count + 1)
    }
}

impl Join {
    pub fn new(variables: Vec<Variable>) -> Self {
        Self { guesses: vec![Guess::default(); variables.len()], variables, ..Self::default() }
    }

    /// Says whether it is new.
    pub fn add(&mut self, variable: Variable) -> bool {
        let is_new = !self.variables.contains(&variable);
        self.variables.extend(is_new.then_some(variable));
        is_new
    }

    /// Forgets what it has learnt.
    pub fn guess_afresh(&mut self) {
        self.guesses = vec![Guess::default(); self.variables.len()];
    }

    pub fn size(&self) -> usize {
        self.variables.len()
    }

    pub fn restart(&mut self, edges: usize) {
        self.incoming = vec![None; edges];
        self.given.clear();
        self.idle_edge = None;
    }

    pub fn is_complete(&self) -> bool {
        !self.given.is_empty() && self.incoming.iter().all(Option::is_some)
    }

    pub fn arrive(&mut self, edge: usize, cells: &Cells, empty_mask: Option<Term>) {
        self.idle_edge = empty_mask.map(|threads| (edge, threads)).or(self.idle_edge);
        self.incoming[edge] =
            Some(self.variables.iter().map(|&variable| cells.get(variable)).collect());
    }

    pub fn enter(
        &mut self,
        anchor: Anchor,
        cells: &mut Cells,
        terms: &mut Terms,
        is_likely_invariant: impl Fn(&Terms, Variable, Slice) -> bool,
    ) {
        self.back_edges =
            (0..self.incoming.len()).filter(|&edge| self.incoming[edge].is_none()).collect();
        let mut shared: FxHashMap<(u32, Column, u32), Slice> = FxHashMap::default();
        let mut blanks = Blanks::default();
        for (index, &variable) in self.variables.iter().enumerate() {
            let column: Column =
                self.incoming.iter().flatten().map(|values| values[index]).collect();
            let guess =
                || column.first().is_some_and(|&it| is_likely_invariant(terms, variable, it));
            let is_settled = self.back_edges.is_empty()
                || self.guesses[index].is_invariant.unwrap_or_else(guess);
            let value = match column[..] {
                [first, ..] if is_settled && column.iter().all(|&it| it == first) => first,
                [_, _]
                    if let Some((edge, threads)) = self
                        .idle_edge
                        .filter(|_| self.back_edges.is_empty() && variable != MEMORY)
                        && let (idle, busy) = (column[edge], column[1 - edge])
                        && terms.is(busy.0, Operator::Select)
                        && terms[busy.0].anchor.depth < anchor.depth
                        && let [old, new] =
                            [idle, busy].map(|it| cells.term(terms, variable, it))
                        && terms.covers_idle(threads, old, new) =>
                {
                    busy
                }
                _ => {
                    let rank = blanks.rank(terms, variable, &column);
                    *shared.entry((self.guesses[index].class, column, rank)).or_insert_with(|| {
                        let bits = if variable == MEMORY { 0 } else { cells.layout.bits };
                        let phi = Kind::Phi(anchor.node, variable as u32);
                        Slice(terms.anchored(phi, bits, anchor), 0)
                    })
                }
            };
            self.given.push(value);
            cells.set(variable, value);
        }
    }

    /// Learns from the back edges, and says whether they bore out the guesses.
    pub fn revise(&mut self, terms: &Terms, node: crate::check::align::Node) -> bool {
        let mut holds = true;
        let mut classes: FxHashMap<(Slice, Column, u32), u32> = FxHashMap::default();
        let mut blanks = Blanks::default();
        let mut first_classes: FxHashMap<Slice, u32> = FxHashMap::default();
        for (index, &given) in self.given.iter().enumerate().filter(|_| !self.back_edges.is_empty())
        {
            let edges = self.back_edges.iter().filter_map(|&edge| self.incoming[edge].as_ref());
            let column: Column = edges.map(|values| values[index]).collect();
            let (guess, stays) = (&mut self.guesses[index], column.iter().all(|&it| it == given));
            if !matches!(terms[given.0].kind, Kind::Phi(own, _) if own == node) {
                guess.is_invariant = Some(stays);
                holds &= stays;
                continue;
            }
            guess.is_invariant = guess.is_invariant.or(stays.then_some(true));
            let rank = blanks.rank(terms, self.variables[index], &column);
            guess.class = *classes.entry((given, column, rank)).or_insert(index as u32 + 1);
            holds &= *first_classes.entry(given).or_insert(guess.class) == guess.class;
        }
        holds
    }

    /// Gives up guessing.
    pub fn set_all_apart(&mut self) {
        for (guess, class) in
            self.guesses.iter_mut().zip(1..).filter(|_| !self.back_edges.is_empty())
        {
            *guess = Guess { class, is_invariant: Some(false) };
        }
    }

    /// Records the operands of the PHIs of the variables that are `wanted`.
    pub fn finish(
        &self,
        node: crate::check::align::Node,
        cells: &Cells,
        terms: &mut Terms,
        wanted: impl Fn(Variable) -> bool,
    ) {
        for (index, (&variable, given)) in self.variables.iter().zip(&self.given).enumerate() {
            if terms[given.0].kind == Kind::Phi(node, variable as u32) && wanted(variable) {
                let operand = |edge: &Option<Vec<Slice>>| {
                    edge.as_ref()
                        .map_or(given.0, |values| cells.term(terms, variable, values[index]))
                };
                let operands = self.incoming.iter().map(operand).collect();
                terms.phi_operands.insert(given.0, operands);
            }
        }
    }
}
