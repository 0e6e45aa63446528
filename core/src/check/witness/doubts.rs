//! Why a run that tells the sides apart may still be no witness: a pass may rely on things that
//! such a run breaks.

use lanescope_protocol::check::Side;
use rustc_hash::FxHashSet;

use super::{Origin, Trail, What, Witness, origins, promises};
use crate::check::aliasing::Aliasing;
use crate::check::attempt::Open;
use crate::check::placement::lowers_frame;
use crate::exec::interpreter::{Inputs, Interpreter};
use crate::exec::lower::Lowered;
use crate::exec::program::{Code, Effect, EventKind, Program, Step};
use crate::exec::run::{Observation, Run};
use crate::exec::seeds::digest;
use crate::meaning::{Float, Kind, Name, Operator, Symbol};
use crate::mir::{Function, Inst, InstFlags, Operand, RegOperand, VReg};
use crate::targets::{Opcode, OpcodeTrait};

pub struct Doubts<'a> {
    lowered: &'a Lowered<'a>,
    aliasing: &'a Aliasing<'a>,
    /// The sides may put their stack objects at different addresses.
    has_other_frame: bool,
    /// *After* has no kind of event that *before* lacks, and has expanded no call that has no meaning.
    has_same_events: bool,
    /// Nor any operator: the pass only changed copies, lanes and flags, or dropped code.
    has_same_operators: bool,
    /// *After* sets fewer constants, perhaps because a branch has just tested for one.
    drops_constants: bool,
    /// *After* computes more and has an opcode with a new constant, as when rounds are taken out of a counted loop.
    may_peel: bool,
    /// Both have the same kinds of branch, so that a branch's number means the same on both sides.
    has_same_forks: bool,
    /// *After* names a global that *before* does not, as when an operation became a call of the library.
    has_new_global: bool,
    /// An ordered access has lost its memory operand. LLVM keeps it in order, but to a run it is plain.
    hides_ordered_access: bool,
    /// Some of *before* has moved to another function, or to a thunk. A log shows that as part of the next step.
    is_outlined: bool,
    /// *Before* has [copies that leave their result open](is_loose_copy), and *after* fewer.
    mends_loose_copies: bool,
    fills_placeholder: bool,
    /// *After* has more [masks that are typed as bits](masks_typed_as_bits).
    builds_masks: bool,
    /// One side alone has a constant whose bytes the text does not tell, so that a run makes them up.
    has_lone_constant: bool,
    /// For each side, its operators that cannot be run.
    names: [FxHashSet<u64>; 2],
    touched: [FxHashSet<Inst>; 2],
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
            let named = symbols(it.program).filter_map(|symbol| match symbol {
                Symbol::Stack(slot) if !function.stack[*slot].is_spill_slot() => {
                    Some(it.addresses.of(symbol))
                }
                _ => None,
            });
            let starts = Vec::from_iter(objects.map(|it| it.1.start));
            (function.is_frame_lowered(), starts, FxHashSet::from_iter(named))
        });
        let events = programs.map(|it| {
            FxHashSet::from_iter(
                it.steps().flat_map(|step| &step.event).map(|it| (it.kind, &it.name)),
            )
        });
        let operators = programs.map(|it| FxHashSet::from_iter(it.steps().filter_map(computation)));
        let globals = programs.map(|it| {
            FxHashSet::from_iter(symbols(it).filter(|it| matches!(it, Symbol::Global(_))))
        });
        let loose_copies = [0, 1].map(|side| {
            programs[side].steps().filter(|step| is_loose_copy(lowered, side, step)).count()
        });
        let constants = programs.map(|it| it.steps().filter(|step| sets_constant(step)).count());
        let computations = programs.map(|it| it.steps().filter_map(computation).count());
        let immediates = programs.map(|Program { function, .. }| {
            let instructions = function.all_insts().map(|it| &function[it]);
            FxHashSet::from_iter(instructions.flat_map(|it| {
                it.operands.iter().filter_map(|operand| Some((it.opcode, operand.imm()?)))
            }))
        });
        let has_new_global = !globals[1].is_subset(&globals[0]);
        let helpers = programs.map(|it| helpers_of_llc(it.function));
        let ordered = programs.map(|it| {
            it.steps()
                .flat_map(|step| &step.event)
                .filter(|it| it.kind == EventKind::Access)
                .count()
        });
        let bare = programs.map(|Program { function, .. }| {
            let insts = function.all_insts().filter(|&it| function[it].memory.is_empty());
            let accesses = [OpcodeTrait::MayLoad, OpcodeTrait::MayStore];
            insts.filter(|&inst| accesses.iter().any(|&it| function.is(inst, it))).count()
        });
        Self {
            hides_ordered_access: ordered[1] < ordered[0] && bare[1] > bare[0],
            is_outlined: !helpers[1].is_subset(&helpers[0])
                || is_helper(&programs[0].function.name),
            has_lone_constant: unread_constants(programs[0]) != unread_constants(programs[1])
                || has_other_relocations(programs)
                || guesses_jump_table(programs[0]) != guesses_jump_table(programs[1]),
            fills_placeholder: origins::fills_placeholder(lowered),
            builds_masks: lowered.storage.convention.wave.is_some()
                && masks_typed_as_bits(programs[1].function)
                    > masks_typed_as_bits(programs[0].function),
            may_peel: computations[1] > computations[0] && !immediates[1].is_subset(&immediates[0]),
            drops_constants: constants[1] < constants[0],
            lowered,
            aliasing,
            has_new_global,
            mends_loose_copies: loose_copies[1] < loose_copies[0],
            has_other_frame: frames[0] != frames[1]
                || lowered.storage.convention.call_area.is_some(),
            has_same_events: events[1].is_subset(&events[0])
                && events[0]
                    .difference(&events[1])
                    .all(|it| it.0 != EventKind::Call || it.1.is_empty()),
            has_same_operators: operators[1].is_subset(&operators[0]),
            has_same_forks: forks(programs[0]) == forks(programs[1]),
            touched: super::unmodelled::touched(programs),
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
        (self.has_same_operators && self.has_same_forks && !self.may_peel) || open.is_undefined
    }

    pub fn allows_runs(&self, runs: &[Run; 2], inputs: &Inputs) -> bool {
        let keeps_opaque = |side: usize| {
            let ran: FxHashSet<Inst> = runs[side].opaque.iter().copied().collect();
            let steps = self
                .program(side)
                .steps()
                .filter(|step| step.inst.is_some_and(|it| ran.contains(&it)));
            ran.is_disjoint(&self.touched[side])
                && steps.flat_map(names).all(|name| self.names[1 - side].contains(&name))
        };
        // A dump does not say where a pass has put objects that it reaches from one base register.
        let is_misplaced = runs[1].has_strayed && !self.program(0).function.has_module();
        let calls = |run: &Run| {
            run.observations
                .iter()
                .filter(|it| matches!(it.kind, EventKind::Call | EventKind::TailCall))
                .count()
        };
        let calls_library =
            self.is_outlined || (self.has_new_global && calls(&runs[1]) > calls(&runs[0]));
        // An arbitrary function gives codes that the instruction cannot.
        let before = self.program(0).function;
        let invents_flags = !self.has_same_operators
            && runs[0]
                .opaque
                .iter()
                .any(|&inst| before.isa().sets_some_flags_only(before.target(), &before[inst]));
        !is_misplaced
            && !self.lowered.is_for_other_cpu
            && !invents_flags
            && !self.has_lone_constant
            && !self.hides_ordered_access
            && !calls_library
            && (!inputs.allows_opaque || (keeps_opaque(0) && keeps_opaque(1)))
            && promises::are_kept(self.lowered, self.aliasing, runs)
            && !super::unmodelled::rests_on_assumed_frame(self.lowered, runs, self.has_other_frame)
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

    pub fn allows_cause(&self, witness: &Witness) -> bool {
        let is_forced = !witness.options.force_branch.is_empty();
        // A pass that counts a loop's rounds takes it that no arithmetic on the way wraps.
        // A generic pass follows known bits any distance, and decides branches by them.
        // A sum that promises disjoint inputs may become an `or`, however far from what is observed.
        let (function, target) = (self.program(0).function, self.program(0).function.target());
        let is_relied_on = |opcode| {
            !self.has_same_forks
                || (witness.trail.is_none() && target.is_generic_opcode(opcode))
                || (!self.has_same_operators && function.isa().has_disjoint_inputs(opcode))
        };
        if witness.recordings[0].breaks_any_flag(self.program(0), is_relied_on)
            || self.breaks_assertion(witness)
            || promises::rests_on_misalignment(self.lowered, &witness.recordings)
        {
            return false;
        }
        // A select may become a branch, which then goes either way.
        if !self.has_same_forks
            && matches!(witness.difference.what, What::Fault)
            && witness.recordings[0].selects_on_undefined(self.program(0))
        {
            return false;
        }
        if let What::Memory { address, .. } = witness.difference.what
            && self.lowered.storage.convention.wave.is_some()
            && witness.recordings.iter().any(|it| promises::is_raced_for(&it.run, address))
        {
            return false;
        }
        if self.faults_at_safe_load(witness) || self.fills_placeholder || self.builds_masks {
            return false;
        }
        if self.mends_loose_copies && self.runs_loose_copy(witness) {
            return false;
        }
        let Some(trail) = &witness.trail else {
            return !is_forced || (self.has_same_operators && !self.drops_constants);
        };
        // A branch that is forced may have become predicates, which are not.
        // Or it guarded a count, which the pass has changed.
        if (is_forced
            && (!self.has_same_forks
                || self.may_peel
                || (trail.starts_at_branch && trail.made(1).is_some())))
            || trail
                .made(0)
                .is_some_and(|at| witness.recordings[0].breaks_flags(self.program(0), at))
        {
            return false;
        }
        if origins::is_selected_blank(self.lowered, trail) {
            return false;
        }
        if matches!(
            trail.origins[1],
            Origin::Undefined(..) | Origin::Unwritten | Origin::UndefOperand(_)
        ) {
            return true;
        }
        // What a narrow copy brings along is promised to nobody.
        if trail.is_implied && self.lowered.storage.convention.copies_whole_register {
            return false;
        }
        // A branch's outcome can make a value equal a constant.
        let is_constant = |side: usize| {
            trail.made(side).is_some_and(|at| {
                sets_constant(witness.recordings[side].step(self.program(side), at))
            })
        };
        // Through memory, the trail may miss the constant that moved an access.
        let may_hide_constant =
            self.drops_constants && trail.memory.iter().any(|it| it.0.is_some());
        if is_forced
            && (!self.has_same_operators || may_hide_constant || is_constant(0) != is_constant(1))
        {
            return false;
        }
        let inst =
            |side: usize, at: usize| witness.recordings[side].step(self.program(side), at).inst;
        // An opcode that the tables lack may commute, or be a move.
        let is_unknown = (0..2).any(|side| {
            let ends =
                trail.readers.last().map(|it| it.at[side]).into_iter().chain(trail.made(side));
            let mut ends = ends.filter_map(|at| inst(side, at));
            ends.any(|it| self.program(side).function[it].opcode == Opcode::UNKNOWN)
        });
        if is_unknown || origins::is_provisional(self.lowered, witness, trail) {
            return false;
        }
        let passed = trail.readers.iter().map(|it| it.at[0]).chain(trail.made(0));
        let is_inexact = passed
            .clone()
            .filter_map(|at| inst(0, at))
            .any(|it| function[it].flags.intersects(InstFlags::FAST_MATH));
        // An operator that cannot be run may be associative.
        let is_regrouped = witness.options.opaque
            && trail.readers.last().is_some_and(|reader| {
                (0..2).any(|side| {
                    let function = self.program(side).function;
                    let pair = inst(side, reader.at[side])
                        .zip(trail.made(side).and_then(|at| inst(side, at)));
                    pair.is_some_and(|(a, b)| {
                        function[a].opcode == function[b].opcode
                            && function.is(a, OpcodeTrait::Commutable)
                    })
                })
            });
        !is_inexact && !is_regrouped && !self.may_be_as_good(witness, trail)
    }

    /// Whether the two results differ only in what LLVM leaves open.
    fn may_be_as_good(&self, Witness { recordings, .. }: &Witness, trail: &Trail) -> bool {
        let [before, after] = [0, 1].map(|side| self.program(side));
        let nans =
            [0, 1].map(|side| recordings[side].computed_nan(self.program(side), trail.made(side)?));
        let computes = |side: usize, float| {
            let step = trail.made(side).map(|at| recordings[side].step(self.program(side), at));
            step.is_some_and(|it| {
                it.nodes.iter().any(|it| it.kind == Kind::Apply(Operator::Float(float)))
            })
        };
        // `-fp-contract=fast` leaves no trace in the MIR.
        let is_fused =
            computes(1, Float::MulAdd) && (computes(0, Float::Add) || computes(0, Float::Sub));
        nans[0].is_some()
            || nans[1]
                .zip(trail.made(0))
                .is_some_and(|(bits, at)| recordings[0].writes_nan(before, at, bits))
            || is_fused
            || trail.made(1).is_some_and(|at| recordings[1].doubts_promise(after, at))
    }

    /// Whether the run may pass a `char` or a `short` with bits above it that no caller would.
    pub fn may_lack_extension(&self, witness: &Witness) -> bool {
        let function = self.program(0).function;
        let is_unstated = function.is_dumped && function.ir.keywords.is_empty();
        let is_stated = ["signext", "zeroext"].iter().any(|it| function.ir.has_keyword(it));
        let takes_it_as_given = witness
            .trail
            .as_ref()
            .is_some_and(|trail| matches!(trail.origins, [Origin::Made(_), Origin::Entry(_)]));
        match self.lowered.storage.convention.knows_narrow_arguments {
            true if is_unstated || is_stated => true,
            _ => (is_stated && takes_it_as_given) || self.breaks_assertion(witness),
        }
    }

    fn breaks_assertion(&self, witness: &Witness) -> bool {
        let target = self.program(0).function.target();
        let is_assertion = |opcode| target.opcode_name(opcode).starts_with("G_ASSERT_");
        witness.recordings[0].breaks_any_flag(self.program(0), is_assertion)
    }

    /// A prologue may load through a register that the system sets, and that a run does not.
    fn faults_at_safe_load(&self, witness: &Witness) -> bool {
        let recording = &witness.recordings[1];
        let last = recording.step(self.program(1), recording.moments.len() - 1).inst;
        matches!(witness.difference.what, What::Fault)
            && lowers_frame(self.lowered)
            && last.is_some_and(|inst| self.aliasing.is_invariant((Side::After, inst)))
    }

    fn runs_loose_copy(&self, witness: &Witness) -> bool {
        let mut steps =
            witness.recordings[0].moments.iter().filter_map(|it| self.program(0).step(it.position));
        steps.any(|step| is_loose_copy(self.lowered, 0, step))
    }

    fn program(&self, side: usize) -> &Program<'a> {
        &self.lowered.programs[side]
    }
}

/// The functions that llc makes by itself, and that this one names.
fn helpers_of_llc(function: &Function) -> FxHashSet<&str> {
    let operands = function.all_insts().flat_map(|it| &function[it].operands);
    let names = operands.filter_map(|it| match it.unflagged() {
        Operand::Symbol(symbol) => Some(&*symbol.text),
        _ => None,
    });
    names.filter(|it| is_helper(it)).collect()
}

fn is_helper(name: &str) -> bool {
    name.contains("OUTLINED_FUNCTION") || name.contains("_thunk_")
}

/// A run makes up what the linker would compute, for each kind of relocation and each offset apart.
fn has_other_relocations(programs: [&Program; 2]) -> bool {
    let [old, new] = programs.map(|program| {
        let relocations = symbols(program).filter_map(|it| match it {
            Symbol::Relocation(text, of) => Some((text.rsplit_once(' ')?, of)),
            _ => None,
        });
        FxHashSet::from_iter(relocations.map(|((flags, offset), of)| (flags, of, offset)))
    });
    let kinds = FxHashSet::from_iter(old.iter().map(|it| it.0));
    let shared = [&old, &new].map(|it| FxHashSet::from_iter(it.iter().map(|it| (it.0, it.1))));
    new.iter().any(|it| !kinds.contains(it.0))
        || (old.symmetric_difference(&new))
            .any(|it| shared.iter().all(|side| side.contains(&(it.0, it.1))))
}

/// To a target's own opcode, an `s1` is a mask of threads. To a generic one, it is one thread's bit.
fn masks_typed_as_bits(function: &Function) -> usize {
    let is_mask = |&reg: &VReg| {
        let is_targets = |&def: &Inst| !function.target().is_shared_opcode(function[def].opcode);
        function[reg].generic_type.as_deref() == Some("s1")
            && function.defs_of(reg).iter().any(is_targets)
    };
    function.vregs().filter(is_mask).count()
}

fn unread_constants<'a>(program: &Program<'a>) -> FxHashSet<&'a str> {
    let pool = program.function.data.constant_pool.iter().flat_map(|pool| pool.values());
    pool.filter(|it| it.data.is_none()).map(|it| &*it.text).collect()
}

/// A dump does not say how the entries are encoded.
fn guesses_jump_table(Program { function, .. }: &Program) -> bool {
    let mut memory = function.all_insts().flat_map(|it| &function[it].memory);
    function.is_dumped && memory.any(|it| it.is_pseudo("jump-table"))
}

fn sets_constant(step: &Step) -> bool {
    step.effects.iter().any(|it| matches!(it, Effect::Write { .. }))
        && step.nodes.iter().all(|it| !matches!(it.kind, Kind::Read(_) | Kind::Load))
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

pub(super) fn names(step: &Step) -> impl Iterator<Item = u64> {
    let named = step.nodes.iter().filter_map(|node| match &node.kind {
        Kind::Named(name) if &*name.text != Name::FEARED => Some(digest(&name.text)),
        Kind::Apply(operator @ Operator::Float(_)) => {
            // With a mode of its own, as NEON has, it is another operator.
            let mode = node.inputs.last().map(|it| &step.nodes[it.index()].kind);
            let own = mode.filter(|it| matches!(it, Kind::Constant(1..)));
            Some(digest((operator, node.bits, own)))
        }
        _ => None,
    });
    named.chain(step.event.iter().filter(|it| it.is_opaque).map(|it| digest(&it.name)))
}

/// What a step computes, whichever registers it takes. Absent if it only moves bits.
pub(super) fn computation(step: &Step) -> Option<u64> {
    let mut kinds: Vec<u64> = step.computations().map(digest).collect();
    kinds.sort_unstable();
    (!kinds.is_empty()).then(|| digest(kinds))
}

fn symbols<'a>(program: &'a Program) -> impl Iterator<Item = &'a Symbol> {
    let nodes = program.steps().flat_map(|step| &step.nodes);
    nodes
        .filter_map(|node| if let Kind::Address(symbol) = &node.kind { Some(symbol) } else { None })
}

/// Whether the step copies flags to or from a plain register, where a later pass picks their
/// bits, or gives a register that threads share what each thread has its own of.
fn is_loose_copy(lowered: &Lowered, side: usize, step: &Step) -> bool {
    let (function, storage) = (lowered.programs[side].function, &lowered.storage);
    if storage.convention.wave.is_none() {
        let is_flags = |operand: &RegOperand| {
            let (target, reg) =
                (function.target(), operand.reg.phys().filter(|&it| !function.is_reserved(it)));
            lowered.locate(side, operand).is_some_and(|it| it.bits() < 8)
                || reg
                    .and_then(|it| target.minimal_class(it))
                    .is_some_and(|it| !target.is_allocatable_class(it))
        };
        let copy = step.inst.and_then(|it| function[it].as_copy());
        return copy.is_some_and(|(to, from)| is_flags(to) != is_flags(from));
    }
    let mut is_own: Vec<bool> = Vec::new();
    for node in &step.nodes {
        is_own.push(match node.kind {
            Kind::Read(start) => storage.is_per_thread(start),
            Kind::Ballot | Kind::FromThread => false,
            _ => node.inputs.iter().any(|it| is_own[it.index()]),
        });
    }
    let is_shared_copy = |effect: &Effect| matches!(effect, Effect::Write { to, value, .. } if is_own[value.index()] && !storage.is_per_thread(to.start));
    step.effects.iter().any(is_shared_copy)
}
