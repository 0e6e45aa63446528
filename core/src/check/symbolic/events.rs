//! Pairing the events of one node. A pair must read the same, and then gives the same.

use lanescope_protocol::check::Side;

use super::frame::Arguments;
use super::{Machine, Subject};
use crate::check::align::NodeData;
use crate::check::breaches;
use crate::check::terms::{Anchor, Kind, Term};
use crate::exec::program::{Event, EventKind, Program, Role, Step};
use crate::meaning::Span;
use crate::mir::{Inst, Reg, RegOperand};
use crate::targets::OpcodeTrait;

/// An event of *after* looks only so far ahead for its counterpart.
const MAX_UNPAIRED: usize = 16;

/// The events of the node that is being run.
pub struct Happening {
    pub anchor: Anchor,
    /// For each event of *after*, the number of its counterpart among those of *before*.
    /// Absent if they go together in their order.
    counterparts: Option<Vec<Option<u32>>>,
    before: Vec<Reading>,
    /// How many *after* has had.
    done: usize,
    /// How many calls each side has made. A side effect counts, since it need not return either.
    pub calls: [u32; 2],
}

/// What an event read.
struct Reading {
    inst: Option<Inst>,
    inputs: Vec<(Role, Option<RegOperand>, Vec<Term>)>,
    guard: Term,
    memory: Term,
    /// Of a call whose frame is being lowered.
    stack: Option<Arguments>,
}

impl Happening {
    pub fn new(anchor: Anchor, node: &NodeData, programs: &[Program]) -> Self {
        let events = |side| node.steps(programs, side).filter_map(|step| step.event.as_deref());
        let before: Vec<&Event> = events(Side::Before).collect();
        let mut next = 0;
        let counterpart = |event: &Event| {
            let is_alike = |it: &&Event| {
                (it.kind, &it.name, it.changes_memory)
                    == (event.kind, &event.name, event.changes_memory)
            };
            next += before[next..].iter().take(MAX_UNPAIRED).position(is_alike)? + 1;
            Some(next as u32 - 1)
        };
        Self {
            counterparts: Some(events(Side::After).map(counterpart).collect()),
            ..Self::in_order(anchor)
        }
    }

    pub fn in_order(anchor: Anchor) -> Self {
        Self { anchor, counterparts: None, before: Vec::new(), done: 0, calls: [0; 2] }
    }

    /// Of the next event of the side. It is the same for both of a pair.
    fn number(&self, side: Side) -> u32 {
        match (side, &self.counterparts) {
            (Side::Before, _) => self.before.len() as u32,
            (Side::After, None) => self.done as u32,
            (Side::After, Some(all)) => {
                all.get(self.done).copied().flatten().unwrap_or(!(self.done as u32))
            }
        }
    }
}

impl Machine<'_, '_> {
    pub(super) fn result(
        &mut self,
        side: Side,
        key: u64,
        bits: u32,
        happening: &Happening,
    ) -> Term {
        let event = (happening.anchor.node, happening.number(side));
        self.terms.anchored(Kind::Result(event, key), bits, happening.anchor)
    }

    pub(super) fn happen(
        &mut self,
        step: &Step,
        event: &Event,
        side: Side,
        happening: &mut Happening,
    ) {
        let (node, number) = (happening.anchor.node, happening.number(side));
        self.survey_registers(side, node, Some((number, event.kind == EventKind::Call)));
        let function = self.lowered.programs[side as usize].function;
        let may_end_run = event.kind == EventKind::SideEffect
            && step.inst.is_some_and(|it| function.is(it, OpcodeTrait::SideEffects));
        if event.kind == EventKind::Call || may_end_run {
            happening.calls[side as usize] += 1;
            self.record.calls[node] = happening.calls[side as usize];
        }
        let inputs = event.inputs.iter().map(|input| {
            (
                input.role,
                input.operand,
                input.values.iter().map(|it| self.values[it.index()]).collect(),
            )
        });
        let inputs = inputs.collect();
        let reading = Reading {
            inst: step.inst,
            inputs,
            guard: self.guard(event.guard),
            memory: self.memory,
            stack: self.stack_arguments(side, event.kind),
        };
        if side == Side::Before {
            let is_value = |role: &Role, operand: &Option<_>| {
                matches!(role, Role::Operand | Role::Passed(_))
                    && (operand.is_some() || event.kind == EventKind::Access)
            };
            let values = reading.inputs.iter().filter(|it| is_value(&it.0, &it.1));
            self.record.observed.extend(values.flat_map(|input| &input.2));
            happening.before.push(reading);
        } else {
            happening.done += 1;
            match happening.before.get(number as usize) {
                Some(ours) => self.compare(event, [ours, &reading], happening),
                None => self.require(node, Subject::Unpaired, [None, step.inst], None),
            }
        }
        if event.changes_memory {
            self.memory = self.terms.anchored(Kind::Renewed((node, number)), 0, happening.anchor);
        }
    }

    pub(super) fn report_unpaired(&mut self, happening: &Happening) {
        let mut paired = happening.counterparts.iter().flatten().flatten().peekable();
        for (reading, number) in happening.before.iter().zip(0..) {
            if paired.next_if_eq(&&number).is_none() {
                self.require(happening.anchor.node, Subject::Unpaired, [reading.inst, None], None);
            }
        }
    }

    fn compare(&mut self, event: &Event, [ours, theirs]: [&Reading; 2], happening: &Happening) {
        let (node, insts) = (happening.anchor.node, [ours.inst, theirs.inst]);
        self.require(node, Subject::Branch, insts, Some([ours.guard, theirs.guard]));
        if let Some(words) = insts[0]
            .zip(insts[1])
            .and_then(|it| breaches::of_pair(self.lowered, it.into(), event.kind))
        {
            self.require(node, Subject::Breach(words), insts, None);
        }
        if event.sees_memory {
            self.require(node, Subject::Memory, insts, Some([ours.memory, theirs.memory]));
        }
        let stacks = ours.stack.as_ref().zip(theirs.stack.as_ref());
        if let Some((ours, theirs)) = stacks {
            self.compare_stack_arguments([ours, theirs], node, insts);
        }
        insts[0]
            .filter(|_| event.kind == EventKind::Call)
            .into_iter()
            .for_each(|it| self.pop_as_callee(it));
        let stack_pointer =
            stacks.and(self.lowered.storage.convention.stack_pointer).map(Role::Preserved);
        let mut operands = theirs.inputs.iter().filter(|it| it.0 == Role::Operand);
        for (role, operand, values) in &ours.inputs {
            let other = match role {
                _ if Some(*role) == stack_pointer => continue,
                Role::Operand => operands.next(),
                Role::Passed(_) => {
                    self.compare_passed(*operand, values, theirs, insts, happening);
                    continue;
                }
                _ => theirs.inputs.iter().find(|it| it.0 == *role),
            };
            let widths = [(Side::Before, operand), (Side::After, other.map_or(&None, |it| &it.1))]
                .map(|(side, operand)| {
                    self.lowered.allocated_bits(side as usize, operand.as_ref()?)
                });
            let Some((_, other, others)) =
                other.filter(|_| widths.contains(&None) || widths[0] == widths[1])
            else {
                // An undefined operand may go, but not give its place to a read of another width.
                let reads_virtual = other
                    .and_then(|it| it.1)
                    .is_some_and(|it| it.reads() && it.reg.virt().is_some());
                if reads_virtual || values.iter().any(|&it| self.terms[it].kind != Kind::Undefined)
                {
                    self.require(node, Subject::OtherOperands, insts, None);
                }
                continue;
            };
            for (index, &value) in values.iter().enumerate() {
                let found = others.get(index).copied().unwrap_or_else(|| self.terms.undefined(1));
                let subject = match role {
                    Role::Operand => Subject::Operand {
                        operand: *other,
                        offset: 128 * index as u32,
                        is_probe: event.kind == EventKind::Probe,
                    },
                    _ => Subject::State(*other),
                };
                let found = self.terms.resize(found, self.terms.bits(value));
                self.require(node, subject, insts, Some([value, found]));
            }
        }
        // An instruction may gain operands that keep registers alive, but no values of its own.
        if operands
            .any(|it| it.1.is_none_or(|it| !it.is_implicit() || matches!(it.reg, Reg::Virt(_))))
        {
            self.require(node, Subject::OtherOperands, insts, None);
        }
    }

    /// LLVM may list a register in place of its sub-registers, so this goes by bits.
    fn compare_passed(
        &mut self,
        operand: Option<RegOperand>,
        values: &[Term],
        theirs: &Reading,
        insts: [Option<Inst>; 2],
        happening: &Happening,
    ) {
        let spans = |operand: Option<RegOperand>| {
            operand
                .and_then(|it| it.reg.phys())
                .map(|reg| self.lowered.storage.file.known_spans(reg))
        };
        let chunks = |operand, values: &[Term]| -> Vec<(Span, Term, u32, u32)> {
            let (spans, mut offset) = (spans(operand).unwrap_or_default(), 0);
            let mut chunks = Vec::new();
            for &value in values {
                let mut within = 0;
                for span in crate::meaning::cut(&spans, offset, self.terms.bits(value)) {
                    chunks.push((span, value, within, offset + within));
                    within += span.bits;
                }
                offset += self.terms.bits(value);
            }
            chunks
        };
        let passed = theirs.inputs.iter().filter(|it| matches!(it.0, Role::Passed(_)));
        let offered: Vec<_> = passed
            .flat_map(|it| chunks(it.1, &it.2).into_iter().map(|chunk| (it.1, chunk)))
            .collect();
        for (span, value, within, _) in chunks(operand, values) {
            let mut covered: Vec<Span> = Vec::new();
            for &(other, (place, found, skip, offset)) in
                offered.iter().filter(|it| it.1.0.overlaps(span))
            {
                let (start, end) = (span.start.max(place.start), span.end().min(place.end()));
                covered.push(place);
                let pair =
                    [(value, within + start - span.start), (found, skip + start - place.start)]
                        .map(|(term, offset)| self.terms.extract(term, offset, end - start));
                let subject = Subject::Operand {
                    operand: other,
                    offset: offset + start - place.start,
                    is_probe: false,
                };
                self.require(happening.anchor.node, subject, insts, Some(pair));
            }
            for lost in span.without(&covered) {
                let value = self.terms.extract(value, within + lost.start - span.start, lost.bits);
                let undefined = self.terms.undefined(lost.bits);
                self.require(
                    happening.anchor.node,
                    Subject::OtherOperands,
                    insts,
                    Some([value, undefined]),
                );
            }
        }
    }
}
