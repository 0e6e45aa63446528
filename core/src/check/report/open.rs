//! The places that are neither proved nor shown to differ, and what is missing at each.

use lanescope_protocol::check::{OpenPlace, Role, Side};

use super::{Reporter, SIDES};
use crate::check::attempt::Open;
use crate::check::symbolic::Subject;
use crate::meaning::{Kind, Name};
use crate::mir::Inst;
use crate::targets::OpcodeTrait;

/// The message has only so many. The list has all.
const MAX_SPOKEN_PLACES: usize = 3;
pub const AT_LIMIT: &str = "`--effort` raises the limit.";

impl Reporter<'_> {
    pub fn unknown(&mut self, open: &[Open]) {
        for place in open {
            let first_mark = self.marks.len();
            let message = self.open_place(place);
            if self.open.iter().any(|it| it.message == message) {
                self.marks.truncate(first_mark);
                continue;
            }
            let mark = self.marks.get(first_mark);
            self.open.push(OpenPlace {
                side: mark.map_or(Side::After, |it| it.side),
                line: mark.and_then(|it| it.line),
                message,
            });
        }
        self.sentences
            .extend(self.open.iter().take(MAX_SPOKEN_PLACES).map(|it| it.message.clone()));
        match self.open.len().saturating_sub(MAX_SPOKEN_PLACES) {
            0 => {}
            1 => self.say("1 more place is open."),
            count => self.say(format!("{count} more places are open.")),
        }
        self.say("No run that tells the sides apart was found.");
    }

    pub fn out_of_work(&mut self) {
        self.say(format!(
            "The check reached its work limit while it paired the two sides' paths. {AT_LIMIT}"
        ));
    }

    fn open_place(&mut self, open: &Open) -> String {
        let Open { obligation, .. } = open;
        let [ours, theirs] = obligation.insts;
        let label = match obligation.subject {
            Subject::Control => "branches differently",
            Subject::Unpaired => "has no counterpart",
            Subject::Fault => "may fault",
            _ => "is not proved",
        };
        let own = theirs.map(|it| (Side::After, it)).or(ours.map(|it| (Side::Before, it)));
        let lane = match obligation.subject {
            Subject::Operand { operand, .. } | Subject::State(operand) => {
                operand.map(|it| self.whole_operand(Side::After, it))
            }
            _ => None,
        };
        let part = lane.as_ref().map_or("an operand", |lane| &lane.name).to_owned();
        own.into_iter()
            .for_each(|(side, inst)| self.mark(side, Role::Reader, inst, label, lane.clone()));
        let name = own.map_or("the end of a block".into(), |(side, inst)| self.name(side, inst));
        let claim = match obligation.subject {
            Subject::Operand { .. } => format!("that {name} reads the same in {part}"),
            Subject::State(_) => format!("that {part} is the same at {name}"),
            Subject::Branch => format!("that {name} decides as before"),
            Subject::Memory => format!("that memory is the same at {name}"),
            Subject::StackArgument => format!("that {name} finds the same arguments on the stack"),
            Subject::StackPointer => {
                return format!(
                    "At {name} the stack pointer is not aligned, or leaves a stack object to the callee."
                );
            }
            Subject::Fault => format!("that {name} faults only where the code did before the pass"),
            Subject::OtherOperands => {
                return format!("{name} no longer has the operands that it had.");
            }
            Subject::Breach(words) if own.is_some() => return format!("{name} {words}"),
            Subject::Breach(sentence) => return sentence.into(),
            Subject::BelowStack => {
                return format!(
                    "{name} reaches below the stack pointer and its red zone, where a signal handler may write."
                );
            }
            Subject::Unpaired if theirs.is_some() => {
                return format!("{name} is observable, and was not there before the pass.");
            }
            Subject::Unpaired => return format!("{name} was observable, and is gone."),
            Subject::Control => {
                let earlier =
                    ours.map_or("the end of a block".into(), |it| self.name(Side::Before, it));
                return format!(
                    "The branches do not pair up: control reaches {name} where it used to reach {earlier}."
                );
            }
        };
        if open.is_at_limit {
            return format!(
                "The check reached its work limit while it tried to show {claim}. {AT_LIMIT}"
            );
        }
        format!(
            "It is not shown {claim}{}.",
            self.missing(open).map_or(String::new(), |it| format!(": {it}"))
        )
    }

    fn missing(&mut self, open: &Open) -> Option<String> {
        let sources = SIDES.map(|side| open.sources[side as usize].map(|it| (side, it.1)));
        let names = sources.map(|source| {
            source.map(|(side, inst)| self.marked(side, Role::Source, inst, "is compared"))
        });
        let mut modes = self.lowered.storage.convention.float_mode.iter();
        let is_mode = matches!(open.obligation.subject, Subject::State(Some(it)) if modes.any(|mode| it.reg == mode.0.into()));
        let is_call = |&(side, inst): &(Side, Inst)| {
            self.lowered.programs[side as usize].function.is(inst, OpcodeTrait::Call)
        };
        let call = (0..2).find(|&at| is_mode && sources[at].as_ref().is_some_and(is_call));
        let unmodelled =
            (0..2).find(|&at| sources[at].is_some_and(|(side, inst)| self.is_opaque(side, inst)));
        Some(match (&names[0], &names[1]) {
            (Some(ours), _) if open.is_undefined => format!("the result of {ours} may be lost"),
            _ if open.is_undefined => "a defined lane may become undefined".into(),
            (Some(name), _) | (_, Some(name)) if open.is_about_order => {
                format!(
                    "nothing shows that {name} is independent of the accesses that it moved past, or has the same address"
                )
            }
            _ if let Some(at) = call => format!("{} may have changed it", names[at].as_ref()?),
            _ if let Some(at) = unmodelled => {
                format!("{} has no exact meaning", names[at].as_ref()?)
            }
            _ if sources.map(|it| Some(it?.1)) == open.obligation.insts => return None,
            (Some(ours), Some(theirs)) => format!("no rule makes {theirs} equal {ours}"),
            (Some(name), None) | (None, Some(name)) => {
                format!("no rule makes {name} equal what the other side has there")
            }
            (None, None) => return None,
        })
    }

    fn is_opaque(&self, side: Side, inst: Inst) -> bool {
        let program = &self.lowered.programs[side as usize];
        let steps = program.steps().filter(|step| step.inst == Some(inst));
        let is_named = |kind: &Kind| matches!(kind, Kind::Named(it) if &*it.text != Name::FEARED);
        program.unmodelled.contains(&inst)
            || steps.flat_map(|step| &step.nodes).any(|node| is_named(&node.kind))
    }
}
