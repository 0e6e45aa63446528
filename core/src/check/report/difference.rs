//! A failed goal, told as a review comment.

use lanescope_protocol::check::{Role, Side, Verdict};

use super::Reporter;
use super::trail::Trail;
use crate::check::cells::WORD_BITS;
use crate::check::program::{Cause, Source, Write};
use crate::check::prove::Failure;
use crate::check::rules::{Goal, Read, Rules};
use crate::check::terms::{Call, Kind, Term};
use crate::mir::Inst;
use crate::text::print;

pub const SIDES: [Side; 2] = [Side::Before, Side::After];

/// An event, and why it is not known to read the same on both sides.
pub type Finding = ([Call; 2], Failure);

impl Reporter<'_, '_> {
    pub fn difference(&mut self, rules: &Rules, (event, failure): &Finding, verdict: Verdict) {
        let trail = Trail::new(rules, event[1], &failure.steps);
        let inst = |call: Call| rules.terms.calls[call].operation.inst;
        let mut is_observed_later = false;
        let reader = match (failure.leaf, trail.read()) {
            (Goal::Value([_, found]), Some(read))
                if rules.terms.kind(found) == Kind::Misfit && self.misfit(rules, &trail) =>
            {
                is_observed_later = true;
                read.calls[1]
            }
            (Goal::Value(pair), Some(read)) => {
                self.values(rules, &trail, read, pair, verdict);
                read.calls[1]
            }
            (Goal::Memory { load, .. }, _) => {
                self.mark(
                    Side::Before,
                    Role::Reader,
                    inst(load),
                    "moved past a write of memory",
                    None,
                );
                let load = self.name(Side::Before, inst(load));
                self.say(format!(
                    "The pass moved {load} past an instruction that may write the same memory."
                ));
                event[1]
            }
            (Goal::SameRegister(calls) | Goal::Inputs { calls, .. }, _) => {
                self.operands(calls.map(inst), calls[1])
            }
            (Goal::Value(_), None) => self.operands(event.map(inst), event[1]),
        };
        if is_observed_later || inst(reader) != inst(event[1]) {
            self.mark(Side::After, Role::Observer, inst(event[1]), "observes the result", None);
            self.say(format!("The result reaches {}.", self.name(Side::After, inst(event[1]))));
        }
        if verdict == Verdict::Wrong {
            self.give_path(
                rules.product,
                trail.up_to(rules, reader),
                rules.terms.calls[reader].step,
            );
        }
    }

    fn operands(&mut self, insts: [Inst; 2], reader: Call) -> Call {
        for side in [Side::After, Side::Before] {
            self.mark(side, Role::Reader, insts[side as usize], "has other operands", None);
        }
        let name = self.name(Side::After, insts[1]);
        self.say(format!(
            "{name} no longer has the operands that it had: one is gone, has another width, or is not in the register that the calling convention wants."
        ));
        reader
    }

    fn values(
        &mut self,
        rules: &Rules,
        trail: &Trail,
        read: Read,
        pair: [Term; 2],
        verdict: Verdict,
    ) {
        let readers = read.calls.map(|call| rules.terms.calls[call].operation.inst);
        let lanes = SIDES.map(|side| {
            read.operands[side as usize]
                .map(|it| self.lane(side, it, read.positions[side as usize]))
        });
        let writes = SIDES.map(|side| trail.writes(rules, &self.programs[side as usize], side));
        let part = lanes[1].as_ref().map_or("an operand", |lane| &lane.name).to_owned();
        let [before_lane, after_lane] = lanes;
        let first_mark = self.marks.len();
        let [expected, found] =
            SIDES.map(|side| self.value(rules, side, pair, writes[side as usize].last()));
        self.mark(Side::After, Role::Reader, readers[1], &format!("reads {found}"), after_lane);
        self.marks[first_mark..].rotate_right(1);
        self.mark(Side::Before, Role::Reader, readers[0], &format!("read {expected}"), before_lane);

        let reader = self.name(Side::After, readers[1]);
        self.say(format!("{reader} reads {part} as {found}; before the pass it read {expected}."));
        if verdict == Verdict::Unknown {
            return self.say("The checker has no model that makes them the same.");
        }
        let has_undef_flag = read.operands[1].is_some_and(|operand| operand.is_undef());
        match rules.terms.kind(pair[1]) {
            Kind::Undefined if has_undef_flag => self.say("The operand is marked `undef`."),
            Kind::Undefined => self.loss(&writes[1]),
            _ => self.culprit(trail.overwriter(rules, self.programs), &writes[1]),
        }
    }

    /// One of the two values in words. `origin` is the earliest write that it passed through.
    fn value(
        &mut self,
        rules: &Rules,
        side: Side,
        pair: [Term; 2],
        origin: Option<&Write>,
    ) -> String {
        let term = pair[side as usize];
        let label = if side == Side::Before { "the value expected" } else { "the value found" };
        let origin = origin.and_then(|write| write.cause.inst());
        match (rules.terms.kind(term), rules.terms.producer(term)) {
            (_, Some(call)) => {
                let operation = rules.terms.calls[call].operation;
                self.mark(side, Role::Source, operation.inst, label, None);
                let name = self.name(side, operation.inst);
                match rules.terms.kind(term) {
                    _ if operation.is_input => format!("the input of {name}"),
                    Kind::Result(_, output) if let Some(at @ 1..) = output.position() => {
                        let first = u32::from(at) * self.cells.bits;
                        format!(
                            "bits {first}..{} of the result of {name}",
                            (first + 1).next_multiple_of(WORD_BITS) - 1
                        )
                    }
                    _ => format!("the result of {name}"),
                }
            }
            (Kind::Constant { bits, .. }, _) => {
                let number = if bits < 10 { bits.to_string() } else { format!("{bits:#x}") };
                origin.inspect(|&inst| self.mark(side, Role::Source, inst, label, None));
                origin.map_or(number.clone(), |inst| {
                    format!("{number} from {}", self.name(side, inst))
                })
            }
            (Kind::Incoming(cell), _) => format!("what {} held on entry", self.physical_name(cell)),
            (Kind::Undefined, _) => "undefined".into(),
            (Kind::Misfit, _) => "a register of another width".into(),
            _ => "a value that is chosen later".into(),
        }
    }

    /// Why the lane is undefined.
    fn loss(&mut self, writes: &[Write]) {
        let is_claim = |write: &&Write| matches!(write.source, Source::Claimed(_));
        let write =
            writes.iter().find(is_claim).or(writes.last().filter(|it| it.source.cell().is_none()));
        let Some(&Write { cause, source, .. }) = write else {
            return self.say("Nothing writes it on this path.");
        };
        let (inst, what) = match cause {
            Cause::NotLiveIn(block) => {
                let block = print::block_name(self.function(Side::After), block);
                return self.say(format!("It is not among the live-ins of {block}."));
            }
            Cause::Def(inst) if source.cell().is_some() => {
                (inst, "claims zeros that its source's def does not write")
            }
            Cause::Def(inst) => (inst, "leaves it undefined"),
            Cause::Killed(inst) => (inst, "kills it"),
            Cause::Dead(inst) => (inst, "marks it dead"),
            Cause::Clobbered(inst) => (inst, "clobbers it"),
            Cause::NotKept(inst) => (inst, "writes another part and does not keep it"),
        };
        self.mark(Side::After, Role::Writer, inst, what, None);
        self.say(format!("{} {what}.", self.name(Side::After, inst)));
    }

    /// The instruction that overwrote the right value, or else the last move of the wrong one.
    fn culprit(&mut self, overwriter: Option<Inst>, writes: &[Write]) {
        let mover =
            writes.iter().filter(|it| it.source.cell().is_some()).find_map(|it| it.cause.inst());
        let overwriter = overwriter.map(|inst| (inst, "overwrote the right value"));
        if let Some((inst, what)) = overwriter.or(mover.map(|inst| (inst, "put it there"))) {
            self.mark(Side::After, Role::Writer, inst, what, None);
            self.say(format!("{} {what}.", self.name(Side::After, inst)));
        }
    }
}
