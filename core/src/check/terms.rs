//! Symbolic values, one for each cell.
//!
//! The terms are in SSA form on the product graph: a PHI or an event stands for its latest
//! execution, and its node dominates every place where the term is used.

use std::hash::BuildHasher;

use cranelift_entity::PrimaryMap;
use lanescope_protocol::check::Side;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::align::Node;
use super::cells::Cell;
use super::program::{Input, Operation, Output};
use crate::mir::Inst;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Term(u32);
cranelift_entity::entity_impl!(Term, "term");

impl Term {
    pub const UNDEFINED: Self = Self(0);
}

/// An [`Operation`] with its arguments.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Call(u32);
cranelift_entity::entity_impl!(Call, "call");

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    Undefined,
    Misfit,
    Constant {
        bits: u32,
        is_new: bool,
    },
    /// What a physical cell held at the function's entry.
    Incoming(Cell),
    /// Its operands start at `first`, in the order of the node's predecessors.
    Phi {
        node: Node,
        first: u32,
    },
    Result(Call, Output),
    /// Zero where this PHI is, and otherwise undefined.
    Claimed(Term),
    /// Undefined by the stated facts, and this by the hardware's.
    Implied(Term),
    /// The value for the threads that were on, by the first and last cell of `$exec`.
    Masked {
        value: Term,
        threads: [Term; 2],
        mover: Inst,
    },
    InitialMemory,
    /// Memory after an event of *before*.
    Stored {
        event: Call,
        earlier: Term,
    },
    /// A PHI or an event that has yet to happen, and so equals nothing.
    Later(Term),
}

/// The latest PHI or event that a term depends on.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Anchor {
    /// In the dominator tree.
    pub depth: u32,
    pub is_event: bool,
    pub node: Node,
}

impl Anchor {
    const NONE: Self = Self { depth: 0, is_event: false, node: Node::ENTRY };
}

#[derive(Clone, Copy)]
pub struct TermData {
    pub kind: Kind,
    pub anchor: Anchor,
    /// A hash that is often the same for equal values of the two sides. It only guides guesses.
    pub shape: u32,
}

#[derive(Clone, Copy)]
pub struct CallData<'a> {
    pub operation: &'a Operation,
    pub side: Side,
    pub node: Node,
    /// In the node's trace.
    pub step: usize,
    /// For an event, the call of *before* that it is paired with.
    pub event: Option<Call>,
    /// How often PHIs were substituted to make it from a call of the program.
    pub shifts: u32,
    /// One argument for each of the operation's sources, and then memory for a load.
    first_argument: u32,
    pub anchor: Anchor,
    pub shape: u32,
}

#[derive(Default)]
pub struct Terms<'a> {
    pub terms: PrimaryMap<Term, TermData>,
    pub calls: PrimaryMap<Call, CallData<'a>>,
    /// The arguments of calls and the operands of PHIs.
    operands: Vec<Term>,
    known: FxHashMap<Kind, Term>,
}

impl<'a> Terms<'a> {
    pub fn new() -> Self {
        let mut terms = Self::default();
        terms.term(Kind::Undefined);
        terms
    }

    pub fn kind(&self, term: Term) -> Kind {
        self.terms[term].kind
    }

    pub fn anchor(&self, term: Term) -> Anchor {
        self.terms[term].anchor
    }

    pub fn term(&mut self, kind: Kind) -> Term {
        if let Some(&known) = self.known.get(&kind) {
            return known;
        }
        let (anchor, shape) = match kind {
            Kind::Result(call, output) => {
                (self.calls[call].anchor, hash((self.calls[call].shape, output)))
            }
            Kind::Claimed(inner) | Kind::Implied(inner) => {
                (self.anchor(inner), self.terms[inner].shape)
            }
            Kind::Masked { value, threads, .. } => {
                let anchors = [value, threads[0], threads[1]].map(|term| self.anchor(term));
                (anchors.into_iter().fold(Anchor::NONE, Anchor::max), self.terms[value].shape)
            }
            Kind::Stored { event, .. } => (self.calls[event].anchor, 0),
            _ => (Anchor::NONE, hash(kind)),
        };
        let term = self.terms.push(TermData { kind, anchor, shape });
        self.known.insert(kind, term);
        term
    }

    pub fn claimed(&mut self, term: Term) -> Term {
        match self.kind(term) {
            Kind::Constant { bits: 0, .. } | Kind::Claimed(_) => term,
            Kind::Implied(inner) => inner,
            Kind::Phi { .. } => self.term(Kind::Claimed(term)),
            _ => Term::UNDEFINED,
        }
    }

    pub fn implied(&mut self, term: Term) -> Term {
        match self.claimed(term) {
            Term::UNDEFINED => Term::UNDEFINED,
            claimed => self.term(Kind::Implied(claimed)),
        }
    }

    pub fn masked(&mut self, value: Term, threads: [Term; 2], mover: Inst) -> Term {
        // At the entry, the threads that are on are all the threads there are.
        let is_entry = threads.iter().all(|&it| matches!(self.kind(it), Kind::Incoming(_)));
        let is_as_narrow = match self.kind(value) {
            Kind::Undefined => true,
            Kind::Masked { threads: earlier, .. } => earlier == threads,
            _ => self.producing_threads(value) == Some(threads),
        };
        if is_entry || is_as_narrow {
            value
        } else {
            self.term(Kind::Masked { value, threads, mover })
        }
    }

    /// The only threads that have the value, if an instruction that reads `$exec` made it.
    pub fn producing_threads(&self, value: Term) -> Option<[Term; 2]> {
        let Kind::Result(call, _) = self.kind(value) else { return None };
        let input = self.calls[call].operation.inputs().find(|input| input.is_threads())?;
        let cells = self.input(call, input);
        Some([*cells.first()?, *cells.last()?])
    }

    /// Its operands are undefined until they are set.
    pub fn add_phi(&mut self, anchor: Anchor, operands: usize) -> Term {
        let kind = Kind::Phi { node: anchor.node, first: self.operands.len() as u32 };
        self.operands.resize(self.operands.len() + operands, Term::UNDEFINED);
        self.terms.push(TermData { kind, anchor, shape: hash(anchor.node) })
    }

    pub fn phi_operand(&self, first: u32, edge: usize) -> Term {
        self.operands[first as usize + edge]
    }

    pub fn set_phi_operand(&mut self, phi: Term, edge: usize, value: Term) {
        if let Kind::Phi { first, .. } = self.kind(phi) {
            self.operands[first as usize + edge] = value;
        }
    }

    /// An event gives `anchor`. Any other call depends on its arguments alone.
    pub fn add_call(&mut self, site: Site<'a>, arguments: &[Term], anchor: Option<Anchor>) -> Call {
        let Site { operation, side, node, step } = site;
        let latest =
            arguments.iter().map(|&term| self.anchor(term)).fold(Anchor::NONE, Anchor::max);
        let first_argument = self.operands.len() as u32;
        self.operands.extend(arguments);
        let call = self.calls.push(CallData {
            operation,
            side,
            node,
            step,
            event: None,
            shifts: 0,
            first_argument,
            anchor: anchor.unwrap_or(latest),
            shape: 0,
        });
        let inputs = self.input_shapes(call).fold(0, u32::wrapping_add);
        self.calls[call].shape = hash((operation.signature(), inputs));
        call
    }

    pub fn input_shape(&self, call: Call, input: &Input) -> u32 {
        self.input(call, input).first().map_or(0, |&term| self.terms[term].shape)
    }

    pub fn input_shapes(&self, call: Call) -> impl Iterator<Item = u32> {
        let inputs = self.calls[call].operation.forms[0].inputs.iter();
        inputs.map(move |input| self.input_shape(call, input))
    }

    pub fn arguments(&self, call: Call) -> &[Term] {
        let CallData { operation, first_argument, .. } = self.calls[call];
        &self.operands[first_argument as usize..][..operation.argument_count()]
    }

    pub fn input(&self, call: Call, input: &Input) -> &[Term] {
        &self.arguments(call)[input.cells.clone()]
    }

    /// The memory that a load reads.
    pub fn memory(&self, call: Call) -> Option<Term> {
        self.arguments(call).get(self.calls[call].operation.sources.len()).copied()
    }

    /// The call that gave the value, behind any wrappers.
    pub fn producer(&self, mut term: Term) -> Option<Call> {
        loop {
            match self.kind(term) {
                Kind::Result(call, _) => return Some(call),
                Kind::Later(inner) | Kind::Masked { value: inner, .. } => term = inner,
                _ => return None,
            }
        }
    }
}

/// Where an operation is carried out.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub operation: &'a Operation,
    pub side: Side,
    pub node: Node,
    pub step: usize,
}

fn hash(value: impl std::hash::Hash) -> u32 {
    let wide = FxBuildHasher.hash_one(value);
    (wide ^ wide >> 32) as u32
}
