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
            let count = if self.is_varying(index) { threads } else { 1 };
            if !self.evaluate_plain(node, index * threads, count) {
                for thread in 0..count {
                    self.values[index * threads + thread] = self.node(step, node, thread)?;
                }
            }
        }
        Ok(())
    }

    /// Most nodes need nothing but registers and earlier values. This looks at their kind once for
    /// all `count` threads. Says whether the node was such.
    #[inline]
    fn evaluate_plain(&mut self, node: &Node, first: usize, count: usize) -> bool {
        let (threads, varying, bits) = (self.interpreter.threads, self.varying, node.bits);
        let (earlier, own) = self.values.split_at_mut(first);
        let own = (0..count).zip(own);
        let column = |value: Value| {
            let stride = usize::from(varying.get(value.index()) == Some(&true));
            let (earlier, start) = (&*earlier, value.index() * threads);
            move |thread: usize| earlier[start + stride * thread]
        };
        match (&node.kind, &node.inputs[..]) {
            (&Kind::Constant(value), _) => own.for_each(|(_, it)| *it = Bits::known(value)),
            (&Kind::Read(start), _) => {
                own.for_each(|(thread, it)| *it = self.rows.read(thread, Span { start, bits }));
            }
            (&Kind::Apply(Operator::Extract(offset)), &[whole]) => {
                let whole = column(whole);
                own.for_each(|(thread, it)| *it = whole(thread).slice(offset, bits));
            }
            (Kind::IsOn | Kind::ThreadBit, &[mask]) => {
                let mask = column(mask);
                own.for_each(|(thread, it)| *it = mask(thread).slice(thread as u32, 1));
            }
            (Kind::Apply(Operator::Concat), &[low, high]) => {
                let (width, low, high) = (low.bits(), column(low), column(high));
                own.for_each(|(thread, it)| *it = low(thread).with_high(width, high(thread)));
            }
            (Kind::Apply(Operator::Select), &[test, set, clear]) => {
                let [test, set, clear] = [test, set, clear].map(column);
                own.for_each(|(at, it)| *it = test(at).select(set(at), clear(at), bits));
            }
            (&Kind::Apply(operator), &[a, b]) if !matches!(operator, Operator::Float(_)) => {
                let (widths, a, b) = ([a.bits(), b.bits()], column(a), column(b));
                for (thread, it) in own {
                    let (a, b) = (a(thread), b(thread));
                    let value = match a.unknown | b.unknown {
                        0 => operator
                            .evaluate(&[(a.value, widths[0]), (b.value, widths[1])], bits)
                            .map(Bits::known),
                        _ => Bits::apply(operator, &[(a, widths[0]), (b, widths[1])], bits),
                    };
                    let Some(value) = value else { return false };
                    *it = value;
                }
            }
            _ => return false,
        }
        true
    }

    fn node(&mut self, step: &Step, node: &Node, thread: usize) -> Flow<Bits> {
        let bits = node.bits;
        let input = |position: usize| self.value(node.inputs[position], thread);
        Ok(match node.kind {
            Kind::Constant(_) | Kind::Read(_) | Kind::ThreadBit | Kind::IsOn => {
                unreachable!("these are plain")
            }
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

    fn apply(&mut self, operator: Operator, node: &Node, thread: usize) -> Bits {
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
