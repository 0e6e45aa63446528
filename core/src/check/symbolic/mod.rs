//! Runs both programs over the product graph on terms, and lists what remains to be shown.

mod cells;
mod events;
mod frame;
mod hammocks;
mod joins;
mod nodes;
mod phis;
pub mod scout;
mod steps;
mod survey;
mod threads;

use cranelift_entity::SecondaryMap;
use lanescope_protocol::check::Side;
use smallvec::SmallVec;

pub use nodes::{execute, survey};

use super::align::Node;
use super::decide::Decider;
use super::placement::Placement;
use super::terms::{Kind, Term, Terms};
use crate::exec::lower::Lowered;
use crate::exec::narrow;
use crate::meaning::Span;
use crate::mir::{Inst, RegOperand};
use crate::targets::PhysReg;
use cells::{Cells, Layout, MEMORY, Slice, Variable};
use frame::Frame;
use survey::Survey;

const SIDES: [Side; 2] = [Side::Before, Side::After];

/// That a term of *after* refines one of *before*, where the node ends.
#[derive(Clone, Copy)]
pub struct Obligation {
    pub node: Node,
    pub subject: Subject,
    /// For each side, the instruction that it is about.
    pub insts: [Option<Inst>; 2],
    /// Absent if it cannot hold.
    pub pair: Option<[Term; 2]>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Subject {
    /// An operand of an event, as *after* has it, from this bit on.
    Operand {
        operand: Option<RegOperand>,
        offset: u32,
        is_probe: bool,
    },
    /// State that a call or a return hands on.
    State(Option<RegOperand>),
    Branch,
    Memory,
    /// The sides do not fork alike.
    Control,
    /// An event that only one side has.
    Unpaired,
    /// An operand that the other side lacks, or has with another width.
    OtherOperands,
    /// A load or a check of *after* that can fault where *before* does not.
    Fault,
    /// A rule that no value shows, with the end of a sentence about the instruction if there is one.
    Breach(&'static str),
    /// An access that a signal handler may get in the way of.
    BelowStack,
    /// At a call it is not aligned, or leaves a stack object to the callee.
    StackPointer,
    StackArgument,
}

/// A load, a store, or a check that can trap.
#[derive(Clone, Copy)]
pub struct Touch {
    pub inst: Option<Inst>,
    /// Absent for a check.
    pub address: Option<Term>,
    pub bits: u32,
    pub guard: Term,
    pub is_store: bool,
    /// How many calls come before it in its node. Absent if that does not matter.
    pub calls: Option<u32>,
}

/// What a run of both programs leaves.
#[derive(Default)]
pub struct Record {
    pub obligations: Vec<Obligation>,
    pub touches: SecondaryMap<Node, [Vec<Touch>; 2]>,
    pub calls: SecondaryMap<Node, u32>,
    /// For each successor of a node that ends in a branch, the bits that are set on the way to it.
    pub facts: SecondaryMap<Node, Vec<SmallVec<[Term; 2]>>>,
    /// The values that *before* shows to the world.
    pub observed: Vec<Term>,
    /// The step lowers the frame, so it has to show that what lies there is aligned.
    pub places_objects: bool,
}

/// The state of both sides.
struct Machine<'a, 'b> {
    lowered: &'a Lowered<'a>,
    terms: &'b mut Terms<'a>,
    decider: &'b mut Decider,
    cells: Cells,
    frame: Frame,
    record: Record,
    /// Present while the run only looks for the stack objects.
    survey: Option<Survey>,
    /// Whether any instruction reads the value of another thread.
    reads_across_threads: bool,
    /// Of the side that is being run.
    memory: Term,
    /// Inside a hammock: the guard of the arm, and what has been written since its start.
    path: Option<Term>,
    written: Vec<Span>,
    /// What the current node has written without an effect that says so.
    unlisted_writes: Vec<Variable>,
    /// For each node of the step that is being run.
    values: Vec<Term>,
}

impl<'a, 'b> Machine<'a, 'b> {
    fn new(
        lowered: &'a Lowered<'a>,
        terms: &'b mut Terms<'a>,
        decider: &'b mut Decider,
        placement: Option<Placement>,
    ) -> Self {
        let cells = Cells::new(Layout::new(&lowered.programs, lowered.storage.file.end()), terms);
        let (frame, memory) =
            (Frame::new(lowered, terms, placement), terms.raw(Kind::InitialMemory, 0, &[]));
        let (record, path, written, unlisted_writes, values) = Default::default();
        let mut nodes =
            lowered.programs.iter().flat_map(|it| it.steps()).flat_map(|step| &step.nodes);
        let reads_across_threads =
            lowered.is_masked && nodes.any(|it| it.kind == crate::meaning::Kind::FromThread);
        let mut machine = Self {
            reads_across_threads,
            lowered,
            terms,
            decider,
            cells,
            frame,
            record,
            survey: None,
            memory,
            path,
            written,
            unlisted_writes,
            values,
        };
        machine.start();
        machine.unlisted_writes.clear();
        machine
    }

    fn start(&mut self) {
        let storage = &self.lowered.storage;
        self.cells.set(MEMORY, Slice(self.memory, 0));
        let roots = storage.file.roots().iter().map(|root| root.1);
        for part in roots.chain(storage.inputs.iter().map(|input| input.1)).flat_map(narrow) {
            let incoming = self.terms.raw(Kind::Incoming(part.start), part.bits, &[]);
            self.write_both(part, incoming);
        }
        let zero = self.terms.constant(0, storage.environment.bits);
        self.write_both(storage.environment, zero);
        self.terms.threads.all = self.threads_on(Side::Before);
        self.start_frame();
    }

    fn write_both(&mut self, span: Span, term: Term) {
        SIDES.into_iter().for_each(|side| self.cells.write(self.terms, side, span, term));
    }

    /// Its lowest bits.
    fn register(&mut self, side: Side, reg: PhysReg, bits: u32) -> Term {
        let spans = self.lowered.storage.file.known_spans(reg);
        let pieces: SmallVec<[Term; 2]> =
            spans.iter().map(|&span| self.cells.read(self.terms, side, span)).collect();
        let whole = self.terms.concat(&pieces);
        self.terms.resize(whole, bits)
    }

    fn require(
        &mut self,
        node: Node,
        subject: Subject,
        insts: [Option<Inst>; 2],
        pair: Option<[Term; 2]>,
    ) {
        if pair.is_none_or(|[ours, theirs]| ours != theirs) {
            self.record.obligations.push(Obligation { node, subject, insts, pair });
        }
    }
}
