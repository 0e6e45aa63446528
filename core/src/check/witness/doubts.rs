//! Why a run that tells the sides apart may still be no witness: a pass may rely on things that
//! such a run breaks.

use std::ops::Range;

use lanescope_protocol::check::Side;
use rustc_hash::FxHashSet;

use super::changes::{Changes, is_loose_copy, names, sets_constant};
use super::places::Places;
use super::{Origin, Trail, What, Witness, alignment, frames, origins, promises, races};
use crate::check::aliasing::Aliasing;
use crate::check::attempt::Open;
use crate::check::colouring::is_live_at;
use crate::check::placement::lowers_frame;
use crate::exec::interpreter::{Inputs, Interpreter};
use crate::exec::lower::Lowered;
use crate::exec::program::{EventKind, Program, Step};
use crate::exec::run::{End, Observation, Run};
use crate::meaning::{Float, Kind, Operator};
use crate::mir::{Access, Function, Inst, InstFlags};
use crate::targets::{Opcode, OpcodeTrait};

/// How far back from a value a broken flag counts, if the pass has only regrouped the same operators.
const FLAG_DEPTH: u32 = 3;
/// No parameter is taken to ask for more alignment.
const PAGE_BYTES: u128 = 4096;

pub struct Doubts<'a> {
    lowered: &'a Lowered<'a>,
    aliasing: &'a Aliasing<'a>,
    changes: Changes,
    places: Places<'a>,
    /// Where *before*'s stack objects lie.
    objects: Vec<Range<u64>>,
}

impl<'a> Doubts<'a> {
    pub fn new(
        lowered: &'a Lowered<'a>,
        aliasing: &'a Aliasing<'a>,
        interpreters: &[Interpreter; 2],
    ) -> Self {
        let places = Places::new([0, 1].map(|side| lowered.programs[side].function));
        let objects = interpreters[0].addresses.objects.clone();
        Self { lowered, aliasing, changes: Changes::new(lowered, interpreters), places, objects }
    }

    /// Whether the kind of change leaves any run that could be a witness.
    pub fn allows_search(&self) -> bool {
        let changes = &self.changes;
        !(self.lowered.is_for_other_cpu
            || self.program(1).function.has_property("failedISel")
            || changes.has_lone_constant
            || changes.has_other_choices
            || changes.takes_for_uniform
            || changes.hides_ordered_access
            || changes.is_outlined
            || changes.calls_library
            || changes.fills_placeholder
            || changes.builds_masks)
    }

    /// Passes add and drop waits and fences, and turn pseudo-instructions into calls.
    pub fn allows_other_event(&self, observations: [&Observation; 2]) -> bool {
        let is_plain = |it: &&Observation| {
            !matches!(
                it.kind,
                EventKind::SideEffect | EventKind::Access | EventKind::End | EventKind::Trap
            )
        };
        self.changes.has_same_events && observations.iter().all(is_plain)
    }

    pub fn may_force(&self, open: &Open) -> bool {
        (self.changes.has_same_operators && self.changes.has_same_forks && !self.changes.may_peel)
            || open.is_undefined
    }

    pub fn allows_runs(&self, runs: &[Run; 2], inputs: &Inputs) -> bool {
        let keeps_opaque = |side: usize| {
            let ran: FxHashSet<Inst> = runs[side].opaque.iter().copied().collect();
            let steps = self
                .program(side)
                .steps()
                .filter(|step| step.inst.is_some_and(|it| ran.contains(&it)));
            ran.is_disjoint(&self.changes.touched[side])
                && steps.flat_map(names).all(|name| self.changes.names[1 - side].contains(&name))
        };
        // A dump does not say where a pass has put objects that it reaches from one base register.
        let is_misplaced = runs[1].has_strayed && !self.program(0).function.has_module();
        let mut seen = runs[1].observations.iter();
        let trusts_guess =
            self.program(1).function.has_guessed_mask && seen.any(|it| it.kind.is_call());
        // An arbitrary function gives codes that the instruction cannot.
        let before = self.program(0).function;
        let invents_flags = !(self.changes.has_same_operators && self.changes.has_same_immediates)
            && runs[0]
                .opaque
                .iter()
                .any(|&inst| before.isa().sets_some_flags_only(before.target(), &before[inst]));
        // An access that cannot be run does not fault, where the pass's version of it may.
        let hides_fault = matches!(runs[1].end, End::Fault(..)) && !keeps_opaque(0);
        !is_misplaced
            && !hides_fault
            && !trusts_guess
            && !invents_flags
            && (!inputs.allows_opaque || (keeps_opaque(0) && keeps_opaque(1)))
            && promises::are_kept(self.lowered, self.aliasing, &self.places, runs)
            && !frames::rests_on_assumed_frame(self.lowered, runs, self.changes.has_other_frame)
            && !(self.changes.has_other_frame && self.shows_frame_address(inputs))
    }

    /// Whether what *before* does depends on where its stack is.
    fn shows_frame_address(&self, inputs: &Inputs) -> bool {
        let interpreters = [
            Interpreter::new(self.lowered, 0),
            Interpreter::new(self.lowered, 0).with_moved_stack(),
        ];
        let [here, there] = interpreters.each_ref().map(|it| {
            let run = it.run(inputs, &mut ());
            // An index may lead out of the frame, to bytes that happen to be alike.
            let outside = run.accesses.iter().filter(|it| !it.is_in_frame);
            (it.outcome(&run), Vec::from_iter(outside.map(|it| it.address)))
        });
        here != there
    }

    pub fn allows_cause(&self, witness: &Witness) -> bool {
        let is_forced = !witness.options.force_branch.is_empty();
        // A pass that counts a loop's rounds takes it that no arithmetic on the way wraps.
        // An instruction that the pass has replaced may decide a branch, which the trail does not follow.
        // A generic pass follows known bits any distance, and decides branches by them.
        // A store that only one side makes has another address, which the trail does not follow.
        // A sum that promises disjoint inputs may become an `or`, however far from what is observed.
        let (function, target) = (self.program(0).function, self.program(0).function.target());
        let is_relied_on = |opcode| {
            !self.changes.has_same_forks
                || witness.trail.as_ref().is_some_and(Trail::has_lone_store)
                || self.changes.rarer_opcodes.contains(&opcode)
                || self.is_assertion(opcode)
                || (witness.trail.is_none() && target.is_generic_opcode(opcode))
                || (!self.changes.has_same_operators && function.isa().has_disjoint_inputs(opcode))
        };
        if witness.recordings[0].breaks_any_flag(self.program(0), is_relied_on)
            || alignment::rests_on_misalignment(self.lowered, &witness.recordings)
            || promises::passes_unreachable(self.program(0), &witness.recordings[0])
            || self.may_break_pointer_attribute(witness)
            || self.is_in_dead_object(witness)
        {
            return false;
        }
        // A select may become a branch, which then goes either way.
        if !self.changes.has_same_forks
            && matches!(witness.difference.what, What::Fault)
            && witness.recordings[0].selects_on_undefined(self.program(0))
        {
            return false;
        }
        if let What::Memory { address, .. } = witness.difference.what
            && self.lowered.storage.convention.wave.is_some()
            && witness.recordings.iter().any(|it| races::is_raced_for(&it.run, address))
        {
            return false;
        }
        // A trap reads no memory in the IR, so a store before it may be dead.
        let seen = witness.recordings[0].run.observations[witness.difference.observation].kind;
        if (seen == EventKind::Trap && matches!(witness.difference.what, What::Memory { .. }))
            || self.faults_at_safe_load(witness)
            || origins::is_in_configuration(self.lowered, witness)
        {
            return false;
        }
        if is_forced && self.is_against_forced_branch(witness) {
            return false;
        }
        if self.changes.mends_loose_copies && self.runs_loose_copy(witness) {
            return false;
        }
        let Some(trail) = &witness.trail else {
            return !is_forced
                || (self.changes.has_same_operators && !self.changes.drops_constants);
        };
        // A branch that is forced may have become predicates, which are not.
        // Or it guarded a count, which the pass has changed.
        if is_forced
            && (!self.changes.has_same_forks
                || self.changes.may_peel
                || (trail.starts_at_branch && trail.made(1).is_some()))
        {
            return false;
        }
        let recording = &witness.recordings[0];
        let is_rewritten = self.changes.drops_operator || !self.changes.has_same_operators;
        let depth = if is_rewritten { u32::MAX } else { FLAG_DEPTH };
        let sources_of = |at: Option<usize>| {
            at.map(|at| recording.sources(self.program(0), at, depth)).unwrap_or_default()
        };
        let sources = sources_of(trail.made(0));
        // Poison in another operand of the reader spoils its result too.
        let beside = sources_of(trail.made(0).and(trail.readers.last()).map(|it| it.at[0]));
        if sources.iter().chain(&beside).any(|&at| recording.breaks_flags(self.program(0), at)) {
            return false;
        }
        if origins::is_selected_blank(self.lowered, trail)
            || origins::is_above_insertion(self.lowered, witness, trail)
            || origins::is_unlisted_mode(self.lowered, witness, trail)
        {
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
        if is_forced && (!self.changes.has_same_operators || is_constant(0) != is_constant(1)) {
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
        let passed = trail.readers.iter().map(|it| it.at[0]).chain(sources);
        let mut passed = passed.map(|at| recording.step(self.program(0), at));
        // A pass that changes arithmetic may know which bits an instruction with no meaning reads or gives.
        let may_be_known = |step: &Step| {
            !self.changes.has_same_arithmetic
                && trail.made(0).is_some()
                && step.event.is_none()
                && step.inst.is_some_and(|it| self.program(0).unmodelled.contains(&it))
        };
        let is_inexact = passed.any(|step| is_inexact(function, step) || may_be_known(step));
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

    /// Whether *before* counts on a condition that the run has overruled: a call both returns and unwinds,
    /// threads that are on skip their code, it skips its own restores, or it goes on to set a constant
    /// that the branch may have tested for, and that the pass may have dropped.
    fn is_against_forced_branch(&self, Witness { recordings, .. }: &Witness) -> bool {
        let (function, wave) = (self.program(0).function, self.lowered.storage.convention.wave);
        let tests_threads = |inst: Inst| {
            let mut read = function[inst].uses().filter_map(|it| it.reg.phys());
            wave.is_some_and(|wave| read.any(|it| function.target().regs_overlap(it, wave.mask)))
        };
        let mut seen = recordings[0].run.observations.iter().flat_map(|it| &it.inputs);
        let constants = |side: usize| {
            let steps = recordings[side].steps_after_forced_forks(self.program(side));
            steps.filter(|step| sets_constant(step)).count()
        };
        recordings[0].forced_branches(self.program(0)).any(|it| it.is_none_or(tests_threads))
            || seen.any(|it| it.is_damaged)
            || (self.changes.drops_constants && constants(0) > constants(1))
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
        let is_unstated = lacks_signature(function);
        let is_stated = function.ir.states_extension();
        let takes_it_as_given = witness
            .trail
            .as_ref()
            .is_some_and(|trail| matches!(trail.origins, [Origin::Made(_), Origin::Entry(_)]));
        match self.lowered.storage.convention.knows_narrow_arguments {
            true if is_unstated || is_stated => true,
            _ if is_stated && takes_it_as_given => true,
            _ => witness.recordings[0].breaks_any_flag(self.program(0), |it| self.is_assertion(it)),
        }
    }

    /// Whether an argument may be an `i1`. A dump does not say, and then it matters if the arithmetic has changed.
    pub fn may_pass_bit(&self) -> bool {
        let function = self.program(0).function;
        function.ir.has_keyword("i1")
            || (lacks_signature(function) && !self.changes.has_same_arithmetic)
    }

    fn is_assertion(&self, opcode: Opcode) -> bool {
        self.program(0).function.target().opcode_name(opcode).starts_with("G_ASSERT_")
    }

    /// The MIR does not say which register an `align` or a `nonnull` parameter is in, so any may be.
    fn may_break_pointer_attribute(&self, Witness { recordings, .. }: &Witness) -> bool {
        let (ir, bits) =
            (&self.program(0).function.ir, self.lowered.storage.convention.pointer_bits);
        let words = recordings[0].live_ins.iter().filter(|it| it.1.bits() == bits);
        let arguments = Vec::from_iter(words.filter_map(|it| it.1.slice(0, bits).get()));
        let is_odd = |value: u128| !value.is_multiple_of(PAGE_BYTES) && arguments.contains(&value);
        let masks = |side: usize| recordings[side].inputs_of_logic(self.program(side)).any(is_odd);
        (ir.has_keyword("align") && !self.changes.has_same_operators && (masks(0) || masks(1)))
            || (ir.has_keyword("nonnull") && !self.changes.has_same_forks && arguments.contains(&0))
    }

    /// Whether the difference is in a stack object that is seen after its `LIFETIME_END`.
    fn is_in_dead_object(&self, witness: &Witness) -> bool {
        let What::Memory { address, .. } = witness.difference.what else { return false };
        let (program, recording) = (self.program(0), &witness.recordings[0]);
        let seen = recording.moment_of(program, witness.difference.observation);
        let object = self.objects.iter().position(|it| it.contains(&address));
        let place = object.zip(recording.step(program, seen).inst);
        place.is_some_and(|(object, inst)| !is_live_at(program.function, object, inst))
    }

    /// A prologue may load through a register that the system sets, and that a run does not.
    /// Nor does a run keep a pointer `dereferenceable` where *before* does not use it.
    fn faults_at_safe_load(&self, witness: &Witness) -> bool {
        let recording = &witness.recordings[1];
        let last = recording.step(self.program(1), recording.moments.len() - 1);
        let is_safe = |inst: Inst| {
            let mut memory = self.program(1).function[inst].memory.iter();
            (lowers_frame(self.lowered) && self.aliasing.is_invariant((Side::After, inst)))
                || (witness.trail.is_none()
                    && memory.any(|it| it.access.contains(Access::DEREFERENCEABLE)))
        };
        matches!(witness.difference.what, What::Fault) && last.inst.is_some_and(is_safe)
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

fn lacks_signature(function: &Function) -> bool {
    function.is_dumped && function.ir.keywords.is_empty()
}

/// Whether it has fast-math flags, or its function's attributes stand for them.
fn is_inexact(function: &Function, step: &Step) -> bool {
    let is_relaxed =
        ["no-signed-zeros-fp-math", "no-nans-fp-math", "no-infs-fp-math", "unsafe-fp-math"]
            .iter()
            .any(|it| function.ir.attribute(it) == Some("true"));
    step.inst.is_some_and(|it| function[it].flags.intersects(InstFlags::FAST_MATH))
        || (is_relaxed
            && step.nodes.iter().any(|it| matches!(it.kind, Kind::Apply(Operator::Float(_)))))
}
