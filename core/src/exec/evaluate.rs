//! The values of a step's nodes, in each thread.

use smallvec::SmallVec;

use super::machine::{Flow, Machine};
use super::program::{ENVIRONMENT_RESULT, Step, UNWIND_RESULT};
use super::seeds::digest;
use crate::meaning::{Bits, Kind, Name, Node, Operator, Span, Value, mask};

/// One call in this many unwinds, if it can.
const UNWIND_ODDS: u64 = 3;

impl Machine<'_> {
    pub(super) fn evaluate(&mut self, step: &Step) -> Flow {
        let threads = self.interpreter.threads;
        if self.values.len() < step.nodes.len() * threads {
            self.values.resize(step.nodes.len() * threads, Bits::default());
        }
        for (index, node) in step.nodes.iter().enumerate() {
            for thread in 0..if self.is_varying(index) { threads } else { 1 } {
                self.values[index * threads + thread] = self.node(step, node, thread)?;
            }
        }
        Ok(())
    }

    #[inline]
    fn node(&mut self, step: &Step, node: &Node, thread: usize) -> Flow<Bits> {
        let bits = node.bits;
        let input = |position: usize| self.value(node.inputs[position], thread);
        Ok(match node.kind {
            Kind::Constant(value) => Bits::known(value),
            Kind::Read(start) => self.rows.read(thread, Span { start, bits }),
            Kind::Apply(operator) => self.apply(operator, node, thread),
            Kind::Undefined => Bits::undefined(bits),
            Kind::Implied if self.inputs.is_stated_only => Bits::undefined(bits),
            Kind::Implied => input(0),
            Kind::ZeroOrUndefined => zero_or_undefined(input(0), bits),
            Kind::Load => match input(1).get() {
                Some(1) => {
                    let address = self.access(input(0), bits, thread, false)?;
                    self.memory.load(address, bits)
                }
                _ => Bits::undefined(bits),
            },
            Kind::Address(ref symbol) => Bits::known(self.interpreter.addresses.of(symbol).into()),
            Kind::Memory | Kind::Result(ENVIRONMENT_RESULT) => Bits::known(0),
            Kind::Result(key) => self.result(step, key, bits, thread),
            Kind::Named(ref name) if &*name.text == Name::FEARED => Bits::known(0),
            Kind::Named(ref name) => {
                self.opaque(digest((&name.text, name.part)), name.commuting.into(), node, thread)
            }
            Kind::ThreadId => Bits::known(thread as u128),
            Kind::ThreadBit | Kind::IsOn => input(0).slice(thread as u32, 1),
            Kind::Ballot => (0..bits.min(self.interpreter.threads as u32))
                .fold(Bits::known(0), |all, at| {
                    all.with_field(at, 1, self.value(node.inputs[0], at as usize))
                }),
            Kind::FromThread => match input(1).get() {
                Some(other) => {
                    self.value(node.inputs[0], other as usize % self.interpreter.threads)
                }
                None if input(1).is_opaque() => Bits::opaque(bits),
                None => Bits::undefined(bits),
            },
        })
    }

    #[inline]
    fn apply(&mut self, operator: Operator, node: &Node, thread: usize) -> Bits {
        let input = |position: usize| self.value(node.inputs[position], thread);
        // Most nodes only move bits, or have two inputs that are known.
        match (operator, &node.inputs[..]) {
            (Operator::Extract(offset), _) => return input(0).slice(offset, node.bits),
            (Operator::Concat, parts) => {
                let add = |high, &low: &Value| self.value(low, thread).with_high(low.bits(), high);
                let [lower @ .., top] = parts else { return Bits::default() };
                return lower.iter().rfold(self.value(*top, thread), add);
            }
            (Operator::Select, _) if let Some(test) = input(0).get() => {
                return input(if test != 0 { 1 } else { 2 });
            }
            (_, [first, last] | [first @ last])
                if let (Some(a), Some(b)) = (input(0).get(), self.value(*last, thread).get())
                    && let inputs = [(a, first.bits()), (b, last.bits())]
                    && let Some(value) =
                        operator.evaluate(&inputs[..node.inputs.len()], node.bits) =>
            {
                return Bits::known(value);
            }
            _ => {}
        }
        let mut inputs = SmallVec::<[(Bits, u32); 4]>::new();
        node.inputs.iter().for_each(|&it| inputs.push((self.value(it, thread), it.bits())));
        Bits::apply(operator, &inputs, node.bits).unwrap_or_else(|| {
            self.opaque(digest(operator), operator.commutes().into(), node, thread)
        })
    }

    /// What cannot be run: an arbitrary function of the inputs, if the run allows that.
    fn opaque(&mut self, name: u64, commuting: usize, node: &Node, thread: usize) -> Bits {
        if let Some(inst) = self.inst.filter(|inst| !self.run.opaque.contains(inst)) {
            self.run.opaque.push(inst);
        }
        if !self.inputs.allows_opaque {
            return Bits::opaque(node.bits);
        }
        let inputs = node.inputs.iter().map(|&input| self.value(input, thread).get());
        let Some(mut inputs) = inputs.collect::<Option<Vec<u128>>>() else {
            return Bits::undefined(node.bits);
        };
        if let Some((first, rest)) = inputs.split_at_mut_checked(commuting)
            && let Some(second) = rest.get_mut(..commuting)
            && first > second
        {
            first.swap_with_slice(second);
        }
        // A strict form has one more input, the floating-point environment, which is zero by default.
        inputs.truncate(inputs.iter().rposition(|&input| input != 0).map_or(0, |last| last + 1));
        let half = |which: u8| u128::from(self.seed.random((name, which, &inputs)));
        Bits::known((half(0) | half(1) << 64) & mask(node.bits))
    }

    fn result(&mut self, step: &Step, key: u64, bits: u32, thread: usize) -> Bits {
        let Some(event) = &step.event else { return Bits::undefined(bits) };
        if event.is_opaque && !self.inputs.allows_opaque {
            return Bits::opaque(bits);
        }
        let place = (&event.name, self.occurrences.get(&event.name), key, thread);
        Bits::known(match bits {
            1 if key == UNWIND_RESULT => self.seed.random(place).is_multiple_of(UNWIND_ODDS).into(),
            1 => (self.seed.random(place) & 1).into(),
            _ => self.interpreter.seeded(self.seed, place, bits),
        })
    }
}

/// Each doubling of a register is cleared or not by itself, so this goes by words.
fn zero_or_undefined(value: Bits, bits: u32) -> Bits {
    (0..bits).step_by(32).fold(Bits::known(0), |all, offset| {
        let width = 32.min(bits - offset);
        let is_zero = value.slice(offset, width) == Bits::known(0);
        if is_zero { all } else { all.with_field(offset, width, Bits::undefined(width)) }
    })
}
