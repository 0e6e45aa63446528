//! Symbolic values. Equal terms are one [`Term`], so most of a proof is comparing two numbers.
//!
//! The terms are in SSA form on the product graph: a PHI or an event stands for its latest
//! execution, and its node dominates every place where the term is used.

mod algebra;
mod bits;
mod cases;
mod diagrams;
mod logic;
mod memory;
mod sites;
mod threads;

use std::cell::RefCell;
use std::ops::Index;

use cranelift_entity::PrimaryMap;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

pub use memory::{Place, Trust};
pub use sites::{Site, Sites};

use super::aliasing::Aliasing;
use super::align::Node;
use crate::meaning::{Name, Operator, mask};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Term(u32);
cranelift_entity::entity_impl!(Term, "term");

pub type Inputs = SmallVec<[Term; 4]>;

/// A paired event: its node, and its number there.
pub type EventId = (Node, u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// In halves, which need less alignment than one number.
    Constant([u64; 2]),
    Undefined,
    /// What the register file held at entry, from this bit on.
    Incoming(u32),
    /// Of something that is the same on both sides if this number is.
    Address(u64, Object),
    Apply(Operator),
    /// An index into [`Terms::names`].
    Named(u32),
    /// Named after the first variable that has it.
    Phi(Node, u32),
    Result(EventId, u64),
    /// Its input, by a fact that the MIR does not state.
    Implied,
    ZeroOrUndefined,
    ThreadId,
    ThreadBit,
    Ballot,
    FromThread,
    /// Of memory and an address.
    Load,
    /// This and the next two are states of memory, and have no width.
    InitialMemory,
    Renewed(EventId),
    /// Of memory, an address, a value and a guard.
    Store,
    /// A PHI or an event that has yet to happen, and so equals nothing.
    Later(Term),
}

/// What an address points at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Object {
    /// A stack object. It overlaps no other, and can be read anywhere.
    Frame,
    /// The same within its size, and it never changes. A table of the function's own has no limit.
    Constant {
        bytes: u32,
    },
    /// A global that overlaps no other.
    Own,
    /// The same, but its address may be null.
    Weak,
    /// A global that may overlap another.
    Shared,
    Unknown,
}

/// The latest PHI or event that a term depends on.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Anchor {
    /// In the dominator tree.
    pub depth: u32,
    pub is_event: bool,
    pub node: Node,
}

impl Anchor {
    pub const NONE: Self = Self { depth: 0, is_event: false, node: Node::ENTRY };
}

/// Where a proof may use more than the MIR states.
#[derive(Clone, Copy, PartialEq)]
pub enum Hardware {
    Nowhere,
    /// What the hardware does with the bits above a def of *before*. *After* may state that.
    InBefore,
    /// The same on both sides, and that threads which are off do not matter.
    Everywhere,
}

pub struct TermData {
    pub kind: Kind,
    pub bits: u32,
    pub inputs: Inputs,
    pub anchor: Anchor,
    /// Whether [`Kind::Undefined`] is among what it is computed from. Two such terms that look
    /// alike need not be equal, so they do not cancel.
    pub has_undefined: bool,
    /// Whether a [`Kind::Later`] is.
    pub has_later: bool,
    /// The instruction that first made it, and for a load or a store the others too.
    pub sites: Sites,
    /// How often PHIs were substituted to make it from a term of the program.
    pub shifts: u8,
    /// A Bloom filter of the single bits that it is computed from.
    tests: u64,
}

pub struct Terms<'a> {
    data: PrimaryMap<Term, TermData>,
    known: FxHashMap<(Kind, u32, Inputs), Term>,
    pub names: indexmap::IndexSet<Name, rustc_hash::FxBuildHasher>,
    /// By edge.
    pub phi_operands: FxHashMap<Term, Vec<Term>>,
    pub aliasing: &'a Aliasing<'a>,
    /// What new terms get.
    pub sites: Sites,
    site_lists: Vec<Vec<Site>>,
    /// Those whose memory operands have set accesses apart.
    relied_on: RefCell<FxHashSet<Sites>>,
    /// A term that had such sites has got more, so what was shown of it may not hold.
    pub has_revoked_facts: bool,
    pub shifts: u8,
    pub hardware: Hardware,
    pub threads: threads::Threads,
    logic: logic::Logic,
    cases: FxHashMap<(Term, cases::Knowledge), Term>,
    /// How far down [`cases`] is, and how many terms it has looked into.
    depth: u32,
    visits: u32,
}

impl Index<Term> for Terms<'_> {
    type Output = TermData;
    fn index(&self, term: Term) -> &TermData {
        &self.data[term]
    }
}

impl<'a> Terms<'a> {
    pub fn new(aliasing: &'a Aliasing<'a>, hardware: Hardware) -> Self {
        let (data, known, names, phi_operands, sites, threads) = Default::default();
        let (logic, cases, depth) = Default::default();
        Self {
            data,
            known,
            names,
            phi_operands,
            aliasing,
            sites,
            site_lists: Vec::new(),
            relied_on: RefCell::default(),
            has_revoked_facts: false,
            shifts: 0,
            hardware,
            threads,
            logic,
            cases,
            depth,
            visits: 0,
        }
    }

    /// Between two runs. A PHI may now stand for fewer variables than it did.
    pub fn forget_guesses(&mut self) {
        self.phi_operands.clear();
        self.threads.uniform.clear();
        self.cases.clear();
    }

    /// Whether [`Kind::Implied`] is left out.
    pub fn uses_hardware(&self) -> bool {
        self.hardware == Hardware::Everywhere
    }

    pub fn bits(&self, term: Term) -> u32 {
        self[term].bits
    }

    /// Exactly this term, with nothing simplified.
    pub fn raw(&mut self, kind: Kind, bits: u32, inputs: &[Term]) -> Term {
        let anchor = inputs.iter().map(|&input| self[input].anchor).max().unwrap_or(Anchor::NONE);
        self.intern(kind, bits, inputs, anchor)
    }

    /// A PHI, or what an event gives.
    pub fn anchored(&mut self, kind: Kind, bits: u32, anchor: Anchor) -> Term {
        self.intern(kind, bits, &[], anchor)
    }

    fn intern(&mut self, kind: Kind, bits: u32, inputs: &[Term], anchor: Anchor) -> Term {
        let Self { data, known, sites, shifts, .. } = self;
        let term = *known.entry((kind, bits, Inputs::from_slice(inputs))).or_insert_with(|| {
            let has_undefined = kind == Kind::Undefined
                || (kind != Kind::Store && inputs.iter().any(|&input| data[input].has_undefined));
            let has_later =
                matches!(kind, Kind::Later(_)) || inputs.iter().any(|&input| data[input].has_later);
            let own = if bits == 1 { cases::test_mark(data.next_key()) } else { 0 };
            let tests = inputs.iter().fold(own, |all, &input| all | data[input].tests);
            let (inputs, sites, shifts) = (Inputs::from_slice(inputs), *sites, *shifts);
            data.push(TermData {
                kind,
                bits,
                inputs,
                anchor,
                has_undefined,
                has_later,
                sites,
                shifts,
                tests,
            })
        });
        if matches!(kind, Kind::Load | Kind::Store) && self[term].sites != self.sites {
            self.add_sites(term);
        }
        term
    }

    pub fn constant(&mut self, value: u128, bits: u32) -> Term {
        let value = value & mask(bits);
        self.raw(Kind::Constant([value as u64, (value >> 64) as u64]), bits, &[])
    }

    pub fn undefined(&mut self, bits: u32) -> Term {
        self.raw(Kind::Undefined, bits, &[])
    }

    pub fn as_constant(&self, term: Term) -> Option<u128> {
        match self[term].kind {
            Kind::Constant([low, high]) => Some(u128::from(low) | u128::from(high) << 64),
            _ => None,
        }
    }

    pub fn is(&self, term: Term, operator: Operator) -> bool {
        self[term].kind == Kind::Apply(operator)
    }

    /// A term like `model` with other inputs, simplified.
    pub fn rebuild(&mut self, model: Term, inputs: &[Term], trust: Trust) -> Term {
        let TermData { kind, bits, sites, .. } = self[model];
        self.sites = sites;
        match kind {
            Kind::Load => self.load(inputs[0], inputs[1], bits, trust),
            _ => self.make(kind, bits, inputs),
        }
    }

    /// Any term but a load, simplified.
    pub fn make(&mut self, kind: Kind, bits: u32, inputs: &[Term]) -> Term {
        match kind {
            Kind::Apply(operator) => self.apply(operator, bits, inputs),
            Kind::Implied => self.implied(inputs[0]),
            Kind::ZeroOrUndefined => self.zero_or_undefined(inputs[0]),
            Kind::ThreadBit => self.thread_bit(inputs[0]),
            Kind::Ballot => self.ballot(inputs[0], bits),
            Kind::FromThread => self.in_thread(inputs[0], inputs[1]),
            Kind::Store if self.as_constant(inputs[3]) == Some(0) => inputs[0],
            Kind::Named(name) => {
                let count = usize::from(self.names[name as usize].commuting);
                let mut inputs = Inputs::from_slice(inputs);
                let (first, rest) = inputs.split_at_mut(count);
                if first[..] > rest[..count] {
                    first.swap_with_slice(&mut rest[..count]);
                }
                self.raw(kind, bits, &inputs)
            }
            _ => self.raw(kind, bits, inputs),
        }
    }
}
