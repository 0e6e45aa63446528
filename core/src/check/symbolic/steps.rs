//! One step of one side, on terms.

use lanescope_protocol::check::Side;

use super::events::Happening;
use super::{Machine, Touch, threads};

use crate::check::terms::{Hardware, Inputs, Kind, Sites, Term, Trust};
use crate::exec::narrow;
use crate::exec::program::{Effect, EventKind, Step};
use crate::meaning::{self, Node, Operator, Span, Value};

/// Whether the guard only asks whether the thread is on.
pub fn is_only_thread_guard(step: &Step, guard: Value) -> bool {
    step.nodes[guard.index()].kind == meaning::Kind::IsOn
}

impl Machine<'_, '_> {
    pub(super) fn step(&mut self, step: &Step, side: Side, happening: &mut Happening) {
        self.terms.sites = step.inst.map_or(Sites::Unknown, |inst| Sites::One((side, inst)));
        self.values.clear();
        let threads = self.threads_on(side).filter(|_| self.lowered.is_masked);
        let is_on = threads
            .map(|it| self.terms.thread_bit(it))
            .filter(|&it| self.terms.as_constant(it).is_none());
        let own_thread = is_on.map(|is_on| (is_on, threads::matters_when_off(step)));
        for (index, node) in step.nodes.iter().enumerate() {
            let mut term = self.evaluate(step, node, index, side, happening);
            // The threads that an earlier write left out do not run this instruction either.
            let is_input = || match node.kind {
                meaning::Kind::Read(start) => self.lowered.storage.is_per_thread(start),
                meaning::Kind::ThreadBit => true,
                _ => false,
            };
            if let Some((is_on, matters_when_off)) = &own_thread
                && !matters_when_off[index]
                && is_input()
            {
                term = self.terms.assuming(term, *is_on);
            }
            self.values.push(term);
        }
        if let Some(event) = &step.event {
            self.happen(step, event, side, happening);
        }
        let calls = Some(happening.calls[side as usize]);
        let (node, mut addresses) = (happening.anchor.node, Inputs::new());
        for effect in &step.effects {
            match *effect {
                Effect::Write { to, value, guard } => {
                    let (value, guard) = (self.canonical(value), self.write_guard(step, guard));
                    self.write(side, to, value, guard);
                }
                Effect::Forget { span, guard, .. } => match self.write_guard(step, guard) {
                    None => self.forget(side, span),
                    guard => narrow(span).for_each(|part| {
                        let undefined = self.terms.undefined(part.bits);
                        self.write(side, part, undefined, guard);
                    }),
                },
                Effect::Store { address, value, guard } => {
                    let (address, value) = (self.canonical(address), self.canonical(value));
                    let (written, guard) = (self.write_guard(step, guard), self.guard(guard));
                    addresses.push(address);
                    self.survey_access(side, node, step.inst, address);
                    if self.store_privately(side, address, value, written) {
                        continue;
                    }
                    let guard = self.on_path(guard);
                    let [address, value] =
                        [address, value].map(|it| self.terms.assuming(it, guard));
                    self.memory =
                        self.terms.make(Kind::Store, 0, &[self.memory, address, value, guard]);
                    let touch = Touch {
                        inst: step.inst,
                        address: Some(address),
                        bits: self.terms.bits(value),
                        guard,
                        is_store: true,
                        calls,
                    };
                    self.record.touches[node][side as usize].push(touch);
                    self.record
                        .observed
                        .extend([address, value].into_iter().filter(|_| side == Side::Before));
                }
                Effect::Trap { guard } => {
                    let guard = self.on_path(self.values[guard.index()]);
                    let touch = Touch {
                        inst: step.inst,
                        address: None,
                        bits: 8,
                        guard,
                        is_store: false,
                        calls,
                    };
                    self.record.touches[node][side as usize].push(touch);
                }
            }
        }
        self.note_unmodelled_access(side, step);
        self.note_stack_depth(side, step, node);
        // A push makes its own room.
        for address in addresses {
            self.require_above_stack(side, address, step, node);
        }
    }

    fn evaluate(
        &mut self,
        step: &Step,
        node: &Node,
        index: usize,
        side: Side,
        happening: &Happening,
    ) -> Term {
        use meaning::Kind as Meant;
        let (bits, sites) = (node.bits, self.terms.sites);
        let kind = match node.kind {
            Meant::Read(start) => {
                let (storage, term) = (
                    &self.lowered.storage,
                    self.cells.read(self.terms, side, Span { start, bits }),
                );
                if storage.convention.wave.is_some() && !storage.is_per_thread(start) {
                    self.terms.threads.uniform.insert(term);
                }
                return self.realigned(term).unwrap_or(term);
            }
            Meant::Constant(value) => return self.terms.constant(value, bits),
            Meant::Address(ref symbol) => {
                return self.address(side, symbol, bits);
            }
            Meant::Result(key) => return self.result(side, key, bits, happening),
            Meant::Memory => {
                let anywhere = self.terms.raw(Kind::Incoming(u32::MAX), 64, &[]);
                return self.terms.seen_by(self.memory, (anywhere, 8, sites), Trust::Offsets);
            }
            Meant::Load if step.event.as_ref().is_some_and(|it| it.kind == EventKind::Access) => {
                let address = self.canonical(node.inputs[0]);
                self.require_above_stack(side, address, step, happening.anchor.node);
                let earlier = step.nodes[..index].iter().filter(|it| it.kind == Meant::Load);
                // Others may have changed it in any way, but this thread's own stores count too.
                let change = self.result(side, earlier.count() as u64, bits, happening);
                let own = self.terms.load(self.memory, address, bits, Trust::Offsets);
                return self.terms.binary(Operator::Xor, own, change);
            }
            Meant::Load => {
                let address = self.canonical(node.inputs[0]);
                let guard = self
                    .write_guard(step, Some(node.inputs[1]))
                    .unwrap_or_else(|| self.guard(None));
                self.require_above_stack(side, address, step, happening.anchor.node);
                self.survey_access(side, happening.anchor.node, step.inst, address);
                if let Some(value) = self.load_privately(side, address, bits) {
                    return value;
                }
                let path = self.path_where(self.values[node.inputs[1].index()]);
                let guard =
                    path.map_or(guard, |path| self.terms.binary(Operator::And, path, guard));
                let touched = Some(self.terms.assuming(address, guard));
                let calls = Some(happening.calls[side as usize]);
                let touch = Touch {
                    inst: step.inst,
                    address: touched,
                    bits,
                    guard,
                    is_store: false,
                    calls,
                };
                self.record.touches[happening.anchor.node][side as usize].push(touch);
                return self.terms.load(self.memory, address, bits, Trust::Offsets);
            }
            Meant::Ballot
                if threads::needs_thread_on(step, node.inputs[0])
                    && let Some(threads) = self.ballot_of_those_on(
                        side,
                        self.values[node.inputs[0].index()],
                        bits,
                    ) =>
            {
                return threads;
            }
            Meant::IsOn if !self.lowered.is_masked => return self.terms.constant(1, 1),
            Meant::IsOn | Meant::ThreadBit => Kind::ThreadBit,
            Meant::Undefined => Kind::Undefined,
            Meant::Apply(operator) => Kind::Apply(operator),
            Meant::Named(ref name) => {
                Kind::Named(self.terms.names.insert_full(name.clone()).0 as u32)
            }
            Meant::Implied if side == Side::Before && self.terms.hardware == Hardware::InBefore => {
                return self.values[node.inputs[0].index()];
            }
            Meant::Implied => Kind::Implied,
            Meant::ZeroOrUndefined => Kind::ZeroOrUndefined,
            Meant::ThreadId => Kind::ThreadId,
            Meant::Ballot => Kind::Ballot,
            Meant::FromThread => Kind::FromThread,
        };
        let is_uninterpreted = matches!(kind, Kind::Named(_) | Kind::Apply(Operator::Float(_)));
        let input = |&input: &Value| {
            if is_uninterpreted { self.canonical(input) } else { self.values[input.index()] }
        };
        let inputs: smallvec::SmallVec<[Term; 4]> = node.inputs.iter().map(input).collect();
        let term = self.terms.make(kind, bits, &inputs);
        let is_union = kind == Kind::Apply(Operator::Or) && self.terms.is_mask(term);
        if is_union || kind == Kind::FromThread {
            return self.settled(term);
        }
        self.realigned(term).or_else(|| self.unscaled(term)).unwrap_or(term)
    }

    /// The first term that was shown to have the same value.
    fn canonical(&mut self, value: Value) -> Term {
        self.decider.representative(self.terms, self.values[value.index()])
    }

    pub(super) fn guard(&mut self, guard: Option<Value>) -> Term {
        guard.map_or_else(|| self.terms.constant(1, 1), |guard| self.values[guard.index()])
    }

    /// Absent if the write always happens. By the hardware's facts, threads that are off do not matter.
    fn write_guard(&mut self, step: &Step, guard: Option<Value>) -> Option<Term> {
        let node = &step.nodes[guard?.index()];
        match node.kind {
            meaning::Kind::IsOn if self.terms.uses_hardware() => None,
            meaning::Kind::Apply(Operator::And)
                if self.terms.uses_hardware() && self.lowered.is_masked =>
            {
                let parts =
                    [0, 1].map(|position| self.write_guard(step, Some(node.inputs[position])));
                parts.into_iter().flatten().reduce(|a, b| self.terms.binary(Operator::And, a, b))
            }
            _ => Some(self.guard(guard)).filter(|&it| self.terms.as_constant(it) != Some(1)),
        }
    }

    pub(super) fn forget(&mut self, side: Side, span: Span) {
        self.written.extend(self.path.map(|_| span));
        self.cells.forget(self.terms, side, span);
    }

    pub(super) fn write(&mut self, side: Side, to: Span, value: Term, guard: Option<Term>) {
        let value = guard.map_or(value, |guard| {
            let old = self.cells.read(self.terms, side, to);
            let pairs = self.terms.aligned_pieces([value, old]);
            let pieces: Vec<Term> = match self.lowered.is_masked {
                true => {
                    pairs.into_iter().map(|[new, old]| self.terms.select(guard, new, old)).collect()
                }
                false => vec![self.terms.select(guard, value, old)],
            };
            self.terms.concat(&pieces)
        });
        self.written.extend(self.path.map(|_| to));
        self.cells.write(self.terms, side, to, value);
    }
}
