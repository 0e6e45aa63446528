//! A witness in words: the inputs, both values, the lane, and the instruction that caused it.

use lanescope_protocol::check::{self, MarkedLane, Role, Side};

use super::{Reporter, SIDES};
use crate::check::witness::{Lapse, Origin, Reader, Trail, What, Witness, lapse};
use crate::exec::program::{Cause, Code, Effect};
use crate::exec::run::{End, Wide};
use crate::meaning::{Bits, Span};
use crate::mir::{Inst, RegOperand};
use crate::targets::OpcodeTrait;
use crate::text::print;

/// A longer path is given by its ends.
const MAX_SPOKEN_BLOCKS: usize = 12;
const MAX_PATH_BLOCKS: usize = 1000;
const MAX_SPOKEN_INPUTS: usize = 6;
/// An overwritten value is looked for only so many writes back.
const MAX_OVERWRITES: usize = 4;
const FLAG: &str = "No instruction changes the value, but later passes will believe the flag.";

/// A load of *after*, and the store of either side that it moved past.
type Crossing = (Inst, Side, Inst);

impl Reporter<'_> {
    pub fn wrong(&mut self, witness: &Witness) {
        let observed = SIDES.map(|side| {
            witness.recordings[side as usize]
                .moment_of(&self.lowered.programs[side as usize], witness.difference.observation)
        });
        let reader = witness.trail.as_ref().and_then(|trail| trail.readers.last());
        let at = reader.map_or(observed, |reader| reader.at);
        let is_unexplained = witness.trail.as_ref().is_none_or(|it| it.made(1).is_some());
        let lapse = (is_unexplained && matches!(witness.difference.what, What::Fault))
            .then(|| lapse(self.lowered, &witness.recordings[1], observed[1]));
        if let Some(lapse) = lapse.flatten() {
            self.lapse(witness, lapse);
        } else if let Some(trail) = &witness.trail {
            self.cause(witness, trail);
        }
        self.consequence(witness, observed, reader.is_some_and(|it| it.at[1] == observed[1]));
        self.give_path(witness, at[1]);
        self.give_inputs(witness);
        let steps = [0, 1].map(|side| witness.recordings[side].moments[at[side]].steps);
        let (options, thread) = (witness.options.clone(), witness.difference.thread as u32);
        self.witness =
            Some(check::Witness { arguments: options.arguments(), options, steps, thread });
    }

    pub(super) fn inst_at(&self, witness: &Witness, side: Side, at: usize) -> Option<Inst> {
        let (program, recording) =
            (&self.lowered.programs[side as usize], &witness.recordings[side as usize]);
        match program.code[recording.moments[at].position] {
            Code::Branch { inst: Some(inst), .. } | Code::Switch { inst, .. } => Some(inst),
            _ => recording.step(program, at).inst,
        }
    }

    pub(super) fn read_lane(
        &self,
        witness: &Witness,
        reader: &Reader,
        side: Side,
    ) -> Option<MarkedLane> {
        let inst = self.inst_at(witness, side, reader.at[side as usize])?;
        let listed = reader.operands[side as usize].map(|operand| {
            let What::Input { bits, .. } = witness.difference.what else { return (operand, 0) };
            (operand, bits[side as usize])
        });
        let found = || self.operand_with(side, inst, reader.bits[side as usize]?);
        let undef = || Some((*self.function(side)[inst].uses().find(|it| it.is_undef())?, 0));
        listed
            .or_else(found)
            .or_else(undef)
            .map(|(operand, offset)| self.lane(side, operand, offset))
    }

    fn cause(&mut self, witness: &Witness, trail: &Trail) {
        if let Origin::Undefined(Cause::Misfit(inst, position)) = trail.origins[1] {
            return self.misfit(inst, position as usize);
        }
        let reader = trail.readers.last();
        // A branch that computes its own condition has no input to compare.
        let source = |side: Side| self.inst_at(witness, side, trail.made(side as usize)?);
        if let [Some(ours), Some(theirs)] = SIDES.map(source)
            && reader.is_some_and(|it| self.inst_at(witness, Side::After, it.at[1]) == Some(theirs))
            && self.function(Side::After).is(theirs, OpcodeTrait::Branch)
        {
            let test = self.marked(Side::Before, Role::Source, ours, "the test expected");
            return self.say(format!("A branch no longer tests what {test} did."));
        }
        let values = reader.filter(|it| it.values[0] != it.values[1]).map(|it| it.values);
        let first_mark = self.marks.len();
        let [expected, found] =
            SIDES.map(|side| self.value(witness, trail, side, values.map(|it| it[side as usize])));
        let insts = reader.and_then(|it| {
            self.inst_at(witness, Side::Before, it.at[0]).zip(self.inst_at(
                witness,
                Side::After,
                it.at[1],
            ))
        });
        match reader.zip(insts) {
            Some((reader, (ours, theirs))) => {
                let [before_lane, after_lane] =
                    SIDES.map(|side| self.read_lane(witness, reader, side));
                let part = after_lane.as_ref().map_or("its input", |lane| &lane.name).to_owned();
                self.mark(Side::After, Role::Reader, theirs, &format!("reads {found}"), after_lane);
                self.marks[first_mark..].rotate_right(1);
                self.mark(
                    Side::Before,
                    Role::Reader,
                    ours,
                    &format!("read {expected}"),
                    before_lane,
                );
                let name = self.name(Side::After, theirs);
                self.say(match self.lowered.is_masked && found == expected {
                    true => {
                        format!("{name} reads {part} with other threads on than before the pass.")
                    }
                    false => format!(
                        "{name} reads {part} as {found}; before the pass it read {expected}."
                    ),
                });
            }
            None if trail.origins == [Origin::Unwritten; 2] => {
                self.say("Another thread of the wave stores something else than before the pass.")
            }
            None => self.say(format!("Memory gets {found}; before the pass it got {expected}.")),
        }
        self.culprit(witness, trail);
    }

    fn lapse(&mut self, witness: &Witness, Lapse { at, bit, cause }: Lapse) {
        if let Some(inst) = self.inst_at(witness, Side::After, at) {
            let operand = self.operand_with(Side::After, inst, bit);
            let lane = operand.map(|(operand, offset)| self.lane(Side::After, operand, offset));
            let part = lane.as_ref().map_or("its input", |lane| &lane.name);
            self.say(format!("{} reads {part} as undefined.", self.name(Side::After, inst)));
            self.mark(Side::After, Role::Reader, inst, "reads undefined", lane);
        }
        self.undefiner(cause);
    }

    fn value(
        &mut self,
        witness: &Witness,
        trail: &Trail,
        side: Side,
        value: Option<(Bits, u32)>,
    ) -> String {
        let label = if side == Side::Before { "the value expected" } else { "the value found" };
        let source = match trail.origins[side as usize] {
            Origin::Made(at) | Origin::Loaded(at) => {
                let inst = self.inst_at(witness, side, at);
                inst.map(|inst| {
                    format!("the result of {}", self.marked(side, Role::Source, inst, label))
                })
            }
            Origin::Entry(bit) => {
                let name = self.incoming_name(bit);
                // A name stands for a whole word, in which the bits may have moved.
                let is_moved = matches!(trail.origins, [Origin::Entry(a), Origin::Entry(b)]
                    if a != b && self.incoming_name(a) == self.incoming_name(b));
                let lead = match side {
                    _ if !is_moved => "",
                    Side::Before => "with some bits of ",
                    Side::After => "with other bits of ",
                };
                name.map(|name| format!("{lead}what {name} held on entry"))
            }
            Origin::Unwritten => Some("nothing new".into()),
            _ => None,
        };
        let number = value
            .filter(|it| it.0 != Bits::undefined(it.1))
            .map(|it| Wide(smallvec::smallvec![it]).hexadecimal());
        match (number, source) {
            (Some(number), Some(source)) => format!("{number}, {source}"),
            (Some(text), None) | (None, Some(text)) => text,
            (None, None) => "undefined".into(),
        }
    }

    fn culprit(&mut self, witness: &Witness, trail: &Trail) {
        let after = |at: usize| self.inst_at(witness, Side::After, at);
        let (inst, what) = match trail.origins[1] {
            Origin::Undefined(cause) => return self.undefiner(cause),
            Origin::UndefOperand(at)
                if trail.moves[1].is_empty()
                    && after(at).is_some_and(|it| {
                        self.function(Side::After)[it].uses().any(RegOperand::is_undef)
                    }) =>
            {
                return self.say(format!("The operand is marked `undef`. {FLAG}"));
            }
            Origin::UndefOperand(at) => (after(at), "leaves it undefined"),
            Origin::NotZero(at) | Origin::Implied(at) => {
                (after(at), "claims zeros that its source's def does not write")
            }
            Origin::Entry(bit) if self.incoming_name(bit).is_none() => {
                return self.say("Nothing writes it on this path.");
            }
            _ if let Some(crossing) = self.crossed_store(witness, trail) => {
                return self.crossing(crossing);
            }
            _ => match self.overwriter(witness, trail) {
                Some(at) => (after(at), "overwrote the right value"),
                None => (trail.moves[1].iter().find_map(|&at| after(at)), "put it there"),
            },
        };
        inst.into_iter().for_each(|inst| self.blame(inst, what));
    }

    fn undefiner(&mut self, cause: Cause) {
        let function = self.function(Side::After);
        match cause {
            Cause::NotLiveIn(block) => self.say(format!(
                "It is not among the live-ins of {}, so later passes take it for dead.",
                print::block_name(function, block)
            )),
            Cause::Killed(inst) => self.blame(inst, "kills it"),
            Cause::Dead(inst) => self.blame(inst, "marks it dead"),
            Cause::Clobbered(inst) => self.blame(inst, "clobbers it"),
            Cause::NotKept(inst) if function[inst].defs().any(RegOperand::is_undef) => {
                self.blame(inst, "writes another sub-register and does not keep it")
            }
            Cause::NotKept(inst) | Cause::Misfit(inst, _) => {
                self.blame(inst, "leaves it undefined")
            }
        }
        if matches!(cause, Cause::Killed(_) | Cause::Dead(_)) {
            self.say(FLAG);
        }
    }

    fn blame(&mut self, inst: Inst, what: &str) {
        let name = self.marked(Side::After, Role::Writer, inst, what);
        self.say(format!("{name} {what}."));
    }

    /// Both sides load from one place, and different stores came last there.
    fn crossed_store(&self, witness: &Witness, trail: &Trail) -> Option<Crossing> {
        let [(Some(_), ours), (Some(load), theirs)] = trail.memory else { return None };
        let (side, store) = match (ours, theirs) {
            (None, Some(store)) => (Side::After, store),
            (Some(store), None) => (Side::Before, store),
            _ => return None,
        };
        Some((self.inst_at(witness, Side::After, load)?, side, self.inst_at(witness, side, store)?))
    }

    fn crossing(&mut self, (load, side, store): Crossing) {
        let order = if side == Side::After { "now runs after" } else { "no longer runs after" };
        let store = self.marked(side, Role::Writer, store, "stores to the same address");
        self.say(format!(
            "{} {order} {store}, which stores to the same address.",
            self.name(Side::After, load)
        ));
    }

    /// The write that replaced the expected value in a register on the wrong one's way.
    fn overwriter(&self, witness: &Witness, trail: &Trail) -> Option<usize> {
        let (program, recording, reader) =
            (&self.lowered.programs[1], &witness.recordings[1], trail.readers.last()?);
        let ((expected, bits), bit) = (reader.values[0], reader.bits[1]?);
        let lane = Span { start: bit - bit % bits.max(1), bits };
        let mut later = recording.last_write(program, reader.at[1], bit)?.0;
        for _ in 0..MAX_OVERWRITES {
            let (at, effect) = recording.last_write(program, later, bit)?;
            if let Effect::Write { to, value, .. } = effect
                && to.contains(lane)
                && recording.value(at, value).slice(lane.start - to.start, bits) == expected
            {
                return Some(later);
            }
            later = at;
        }
        None
    }

    fn misfit(&mut self, inst: Inst, position: usize) {
        let instruction = &self.function(Side::After)[inst];
        let Some((def, source)) = instruction.reg(0).zip(instruction.reg(position)) else { return };
        let [to, from] = [def, source].map(|it| self.whole_operand(Side::After, *it));
        let sentence = format!(
            "{} copies {} to {}, which has another width.",
            self.name(Side::After, inst),
            from.name,
            to.name
        );
        self.mark(
            Side::After,
            Role::Reader,
            inst,
            "copies a register of another width",
            Some(from),
        );
        self.say(sentence + " A sub-register index may be missing.");
    }

    /// What the world outside sees. `is_said` if the cause was at that very instruction.
    fn consequence(&mut self, witness: &Witness, at: [usize; 2], is_said: bool) {
        let observations = witness
            .recordings
            .each_ref()
            .map(|it| it.run.observations.get(witness.difference.observation));
        let [ours, theirs] = SIDES.map(|side| self.inst_at(witness, side, at[side as usize]));
        if let Some(trail) = witness.trail.as_ref().filter(|it| it.starts_at_branch)
            && let Some(branch) = self.inst_at(witness, Side::After, trail.readers[0].at[1])
        {
            let name = self.marked(Side::After, Role::Observer, branch, "goes the other way");
            return self.say(format!("So {name} goes the other way."));
        }
        let has_marks = !self.marks.is_empty();
        let mut place = |label| {
            theirs.map_or("the end".into(), |it| match is_said {
                true => self.name(Side::After, it),
                false => self.marked(
                    Side::After,
                    if has_marks { Role::Observer } else { Role::Reader },
                    it,
                    label,
                ),
            })
        };
        let sentence = match (
            &witness.difference.what,
            observations,
            &witness.recordings[1].run.end,
        ) {
            (What::Fault, _, End::Fault(fault)) => {
                format!("The run faults at {}: {}.", place("faults"), fault.cause)
            }
            (What::Input { .. }, ..) if is_said => return,
            (What::Input { inputs, .. }, [Some(before), Some(after)], _) => {
                let [expected, found] =
                    [(before, inputs[0]), (after, inputs[1])].map(|(it, input)| {
                        let threads = &it.inputs[input].threads;
                        threads[witness.difference.thread.min(threads.len() - 1)].hexadecimal()
                    });
                format!(
                    "The result reaches {}, as {found} in place of {expected}.",
                    place("observes the result")
                )
            }
            (What::Memory { address, .. }, ..) => format!(
                "The byte at {address:#x} differs when the run reaches {}.",
                place("observes memory")
            ),
            (What::Operand { input }, [Some(before), _], _) => {
                let name = place("has other operands");
                let operand = before.inputs[*input]
                    .operand
                    .map_or(String::new(), |it| self.whole_operand(Side::Before, it).name);
                format!(
                    "{name} no longer reads {operand}: its operand has another width, or is not in the register that the calling convention wants."
                )
            }
            _ => {
                let name = place("happens here");
                let earlier = ours.map_or("the end".into(), |it| {
                    self.marked(Side::Before, Role::Reader, it, "happened here")
                });
                format!("The run reaches {name} where it used to reach {earlier}.")
            }
        };
        self.say(sentence);
    }

    /// The blocks of *after* up to the moment `end`.
    fn give_path(&mut self, witness: &Witness, end: usize) {
        let program = &self.lowered.programs[1];
        let moments = &witness.recordings[1].moments[..=end];
        // A block is entered anew after a call that only sometimes happens.
        let entered = moments.windows(2).filter_map(|pair| {
            match (&program.code[pair[0].position], &program.code[pair[1].position]) {
                (Code::Goto(_), Code::Enter { block, .. }) => Some(*block),
                _ => None,
            }
        });
        let blocks: Vec<_> = entered.collect();
        let kept = blocks
            .iter()
            .enumerate()
            .filter(|it| it.0 < MAX_PATH_BLOCKS / 2 || blocks.len() - it.0 <= MAX_PATH_BLOCKS / 2);
        self.path = kept.map(|it| print::block_name(program.function, *it.1)).collect();
        let (count, half) = (self.path.len(), MAX_SPOKEN_BLOCKS / 2);
        if count > MAX_SPOKEN_BLOCKS {
            self.say(format!(
                "Path: {}, ..., {}.",
                self.path[..half].join(", "),
                self.path[count - half..].join(", ")
            ));
        } else if count > 1 {
            self.say(format!("Path: {}.", self.path.join(", ")));
        }
    }

    fn give_inputs(&mut self, witness: &Witness) {
        let (function, options) = (self.function(Side::Before), &witness.options);
        let live_ins = &witness.recordings[0].live_ins;
        let named = live_ins.iter().take(MAX_SPOKEN_INPUTS).map(|(reg, value)| {
            format!("`{}` = {}, ", print::register_name(function, *reg), value.hexadecimal())
        });
        let thread = Some(witness.difference.thread)
            .filter(|&it| it > 0)
            .map(|it| format!(", in thread {it}"));
        self.say(format!(
            "Inputs: {}seed {}{}.",
            String::from_iter(named),
            options.seed,
            thread.unwrap_or_default()
        ));
        if options.opaque {
            self.say("Instructions that cannot be run, and that the pass left alone, stand for arbitrary functions.");
        }
        if !options.force_branch.is_empty() {
            self.say("Branches were forced to get there, so no real input may take this path.");
        }
    }
}
