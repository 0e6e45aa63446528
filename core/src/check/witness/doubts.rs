//! Why a run that tells the sides apart may still be no witness: a pass may rely on things that
//! such a run breaks.

use lanescope_protocol::check::Side;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Origin, Witness};
use crate::check::aliasing::Aliasing;
use crate::check::attempt::Open;
use crate::exec::interpreter::{Inputs, Interpreter};
use crate::exec::lower::Lowered;
use crate::exec::program::{Code, EventKind, Program, Step};
use crate::exec::run::{Access, End, Observation, Run};
use crate::exec::seeds::digest;
use crate::meaning::{Kind, Operator};
use crate::mir::{Inst, InstFlags};
use crate::targets::{Opcode, OpcodeTrait};

pub struct Doubts<'a> {
    lowered: &'a Lowered<'a>,
    aliasing: &'a Aliasing<'a>,
    /// The sides put their stack objects at different addresses.
    has_other_frame: bool,
    /// *After* has no kind of event that *before* lacks.
    has_same_events: bool,
    /// Nor any operator: the pass only changed copies, lanes and flags, or dropped code.
    has_same_operators: bool,
    /// Both have the same kinds of branch, so that a branch's number means the same on both sides.
    has_same_forks: bool,
    /// For each side, its operators that cannot be run.
    names: [FxHashSet<u64>; 2],
}

impl<'a> Doubts<'a> {
    pub fn new(
        lowered: &'a Lowered<'a>,
        aliasing: &'a Aliasing<'a>,
        interpreters: &[Interpreter; 2],
    ) -> Self {
        let programs = [0, 1].map(|side| &lowered.programs[side]);
        let frames = interpreters.each_ref().map(|it| {
            let function = it.program.function;
            let objects = function
                .stack
                .values()
                .zip(&it.addresses.objects)
                .filter(|it| !it.0.is_spill_slot() && !it.0.is_fixed);
            (function.is_frame_lowered(), Vec::from_iter(objects.map(|it| it.1.start)))
        });
        let events = programs.map(|it| {
            FxHashSet::from_iter(
                it.steps().flat_map(|step| &step.event).map(|it| (it.kind, &it.name)),
            )
        });
        let operators = programs.map(|it| FxHashSet::from_iter(it.steps().filter_map(computation)));
        Self {
            lowered,
            aliasing,
            has_other_frame: frames[0] != frames[1],
            has_same_events: events[1].is_subset(&events[0]),
            has_same_operators: operators[1].is_subset(&operators[0]),
            has_same_forks: forks(programs[0]) == forks(programs[1]),
            names: programs.map(|it| it.steps().flat_map(names).collect()),
        }
    }

    /// Passes add and drop waits and fences, and turn pseudo-instructions into calls.
    pub fn allows_other_event(&self, observations: [&Observation; 2]) -> bool {
        let is_plain = |it: &&Observation| {
            !matches!(
                it.kind,
                EventKind::SideEffect | EventKind::Access | EventKind::End | EventKind::Trap
            )
        };
        self.has_same_events && observations.iter().all(is_plain)
    }

    pub fn may_force(&self, open: &Open) -> bool {
        (self.has_same_operators && self.has_same_forks) || open.is_undefined
    }

    pub fn allows_runs(&self, runs: &[Run; 2], inputs: &Inputs) -> bool {
        let keeps_opaque = |side: usize| {
            let ran: FxHashSet<Inst> = runs[side].opaque.iter().copied().collect();
            let steps = self
                .program(side)
                .steps()
                .filter(|step| step.inst.is_some_and(|it| ran.contains(&it)));
            steps.flat_map(names).all(|name| self.names[1 - side].contains(&name))
        };
        // A dump does not say where a pass has put objects that it reaches from one base register.
        let is_misplaced = runs[1].has_strayed && !self.program(0).function.has_module();
        let is_misaligned =
            matches!(runs[1].end, End::Fault(_)) && self.has_misaligned_access(&runs[0]);
        !is_misplaced
            && !is_misaligned
            && (!inputs.allows_opaque || (keeps_opaque(0) && keeps_opaque(1)))
            && self.keeps_memory_promises(&runs[0])
            && !(self.has_other_frame && self.shows_frame_address(inputs))
    }

    /// Whether what *before* does depends on where its stack is.
    fn shows_frame_address(&self, inputs: &Inputs) -> bool {
        let interpreters = [
            Interpreter::new(self.lowered, 0),
            Interpreter::new(self.lowered, 0).with_moved_stack(),
        ];
        let [here, there] = interpreters.each_ref().map(|it| it.outcome(&it.run(inputs, &mut ())));
        here != there
    }

    /// A pass may pick an instruction that faults unless memory operands are right about alignment.
    fn has_misaligned_access(&self, run: &Run) -> bool {
        let function = self.program(0).function;
        run.accesses.chunk_by(|a, b| a.inst == b.inst).any(|accesses| {
            let alignment = function[accesses[0].inst].memory.iter().map(|it| it.alignment()).min();
            alignment.is_some_and(|bytes| accesses.iter().all(|it| it.address % bytes.max(1) != 0))
        })
    }

    /// Whether *before*'s accesses do what their memory operands say.
    fn keeps_memory_promises(&self, run: &Run) -> bool {
        let mut by_word: FxHashMap<u64, Vec<&Access>> = FxHashMap::default();
        let mut judged: FxHashSet<[Inst; 2]> = FxHashSet::default();
        for access in run.accesses.iter().filter(|it| !it.is_in_frame) {
            let site = (Side::Before, access.inst);
            if !access.is_store && run.has_renewed_memory && self.aliasing.is_invariant(site) {
                return false;
            }
            let end = access.address.saturating_add(access.bytes.into());
            for word in access.address / 16..=(end - 1) / 16 {
                let earlier = by_word.entry(word).or_default();
                let conflicts = |other: &&&Access| {
                    (access.is_store || other.is_store)
                        && other.address < end
                        && access.address < other.address.saturating_add(other.bytes.into())
                };
                for other in earlier.iter().filter(conflicts) {
                    if judged.insert([other.inst, access.inst])
                        && self.aliasing.may_be_apart([(Side::Before, other.inst), site])
                    {
                        return false;
                    }
                }
                if earlier.iter().all(|it| (it.inst, it.address) != (access.inst, access.address)) {
                    earlier.push(access);
                }
            }
        }
        true
    }

    pub fn allows_cause(&self, witness: &Witness) -> bool {
        let is_forced = !witness.options.force_branch.is_empty();
        let Some(trail) = &witness.trail else { return !is_forced || self.has_same_operators };
        if matches!(
            trail.origins[1],
            Origin::Undefined(..) | Origin::Unwritten | Origin::UndefOperand(_)
        ) {
            return true;
        }
        // A branch's outcome can make a value equal a constant.
        let is_constant = |side: usize| match trail.origins[side] {
            Origin::Made(at) => witness.recordings[side]
                .step(self.program(side), at)
                .nodes
                .iter()
                .all(|it| !matches!(it.kind, Kind::Read(_) | Kind::Load)),
            _ => false,
        };
        if is_forced
            && (!self.has_same_operators
                || !self.has_same_forks
                || is_constant(0) != is_constant(1))
        {
            return false;
        }
        let inst =
            |side: usize, at: usize| witness.recordings[side].step(self.program(side), at).inst;
        let made =
            |side: usize| if let Origin::Made(at) = trail.origins[side] { Some(at) } else { None };
        // An opcode that the tables lack may commute, or be a move.
        let is_unknown = (0..2).any(|side| {
            let ends = trail.readers.last().map(|it| it.at[side]).into_iter().chain(made(side));
            let mut ends = ends.filter_map(|at| inst(side, at));
            ends.any(|it| self.program(side).function[it].opcode == Opcode::UNKNOWN)
        });
        if is_unknown || self.is_placeholder(&trail.origins[0]) {
            return false;
        }
        let passed = trail.readers.iter().map(|it| it.at[0]).chain(made(0));
        let function = self.program(0).function;
        let is_inexact = passed
            .clone()
            .filter_map(|at| inst(0, at))
            .any(|it| function[it].flags.intersects(InstFlags::FAST_MATH));
        let is_poison =
            made(0).is_some_and(|at| witness.recordings[0].breaks_flags(self.program(0), at));
        // An operator that cannot be run may be associative.
        let is_regrouped = witness.options.opaque
            && trail.readers.last().is_some_and(|reader| {
                (0..2).any(|side| {
                    let function = self.program(side).function;
                    let pair =
                        inst(side, reader.at[side]).zip(made(side).and_then(|at| inst(side, at)));
                    pair.is_some_and(|(a, b)| {
                        function[a].opcode == function[b].opcode
                            && function.is(a, OpcodeTrait::Commutable)
                    })
                })
            });
        !is_inexact && !is_poison && !is_regrouped
    }

    /// A pass may put any register in a placeholder's place.
    fn is_placeholder(&self, origin: &Origin) -> bool {
        let &Origin::Entry(bit) = origin else { return false };
        let (function, root) = (self.program(0).function, self.lowered.storage.file.root_at(bit));
        root.is_some_and(|it| function.isa().is_placeholder_register(function.target(), it.0))
    }

    fn program(&self, side: usize) -> &Program<'a> {
        &self.lowered.programs[side]
    }
}

/// The opcodes that decide where control goes.
fn forks(program: &Program) -> FxHashSet<Opcode> {
    let insts = program.code.iter().filter_map(|code| match code {
        Code::Branch { inst, .. } => *inst,
        Code::Switch { inst, .. } => Some(*inst),
        _ => None,
    });
    insts.map(|inst| program.function[inst].opcode).collect()
}

fn names(step: &Step) -> impl Iterator<Item = u64> {
    let named = step.nodes.iter().filter_map(|node| match &node.kind {
        Kind::Named(name) => Some(digest(&name.text)),
        Kind::Apply(operator @ Operator::Float(_)) => Some(digest(operator)),
        _ => None,
    });
    named.chain(step.event.iter().filter(|it| it.is_opaque).map(|it| digest(&it.name)))
}

/// What a step computes, whichever registers it takes. Absent if it only moves bits.
fn computation(step: &Step) -> Option<u64> {
    let computes = |kind: &&Kind| match kind {
        Kind::Apply(operator) => !matches!(operator, Operator::Extract(_) | Operator::Concat),
        Kind::Named(_) | Kind::Load => true,
        _ => false,
    };
    let mut kinds: Vec<u64> =
        step.nodes.iter().map(|node| &node.kind).filter(computes).map(digest).collect();
    kinds.sort_unstable();
    (!kinds.is_empty()).then(|| digest(kinds))
}
