//! Blocks, edges and forks.

use cranelift_entity::SecondaryMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Lowering;
use super::instructions::{Departure, Destination};
use super::operands::read_spans;
use crate::analysis::cfg;
use crate::exec::program::{Cause, Code, Effect, Event, EventKind};
use crate::isa::branches;
use crate::meaning::{Kind, Span, Value, zero_or_undefined};
use crate::mir::{Block, Function, Inst, RegOperand};
use crate::targets::OpcodeTrait;
use crate::text::print;

/// The code of a function, while the places of blocks are not all known.
#[derive(Default)]
pub struct Assembly {
    code: Vec<Code>,
    /// Arms that lead to a block: the fork's position, the arm's number, and both ends of the edge.
    edges: Vec<(usize, usize, Option<Block>, Block)>,
    block: Option<Block>,
    /// Branches that take effect after the rest of their bundle.
    pending: Vec<(Inst, Departure)>,
    /// The call that may unwind, and where to.
    invoke: Option<(Inst, Vec<Block>)>,
    has_ended: bool,
}

impl Assembly {
    pub fn push(&mut self, code: Code) {
        let is_idle = matches!(&code, Code::Step(it) if it.inst.is_none() && it.effects.is_empty() && it.event.is_none());
        if !is_idle && !self.has_ended {
            self.code.push(code);
        }
    }

    fn fork(&mut self, code: Code, blocks: &[Block]) {
        if !self.has_ended {
            let edges = blocks.iter().enumerate();
            self.edges.extend(edges.map(|(arm, &to)| (self.code.len(), arm, self.block, to)));
            self.has_ended = !matches!(code, Code::Branch { .. });
            self.code.push(code);
        }
    }

    fn branch(&mut self, inst: Option<Inst>, condition: Option<Span>, to: Block) {
        let arms = [0, self.code.len() + 1];
        let branch = condition.map(|condition| Code::Branch { inst, condition, arms });
        self.fork(branch.unwrap_or(Code::Goto(0)), &[to]);
    }

    /// What `body` adds runs only if the condition is set.
    fn when(&mut self, inst: Inst, condition: Option<Span>, body: impl FnOnce(&mut Self)) {
        let Some(condition) = condition.filter(|_| !self.has_ended) else { return body(self) };
        let position = self.code.len();
        self.code.push(Code::Exit);
        body(self);
        let arms = [position + 1, self.code.len()];
        self.code[position] = Code::Branch { inst: Some(inst), condition, arms };
        if !std::mem::take(&mut self.has_ended) {
            self.code.extend(self.block.map(|block| Code::Enter { block, is_join: true }));
        }
    }
}

/// For each PHI of a register that each thread has its own value in: where its inputs wait.
type Carriers = FxHashMap<Inst, Span>;

impl Lowering<'_, '_> {
    pub(super) fn code(&self) -> Vec<Code> {
        let function = self.function;
        let mut assembly = Assembly::default();
        assembly.code.push(self.plain_step(None, || self.start()));
        match function.entry() {
            Some(entry) => assembly.branch(None, None, entry),
            None => assembly.fork(Code::Exit, &[]),
        }
        let carriers = self.carriers();
        let mut starts: SecondaryMap<Block, usize> = SecondaryMap::new();
        // The physical bits that may be defined when each block is left.
        let mut defined: SecondaryMap<Block, Vec<Span>> = SecondaryMap::new();
        for block in function.blocks() {
            starts[block] = assembly.code.len();
            self.block(block, &carriers, &mut assembly);
            let (listed, above) = self.live_ins(block);
            let steps = assembly.code[starts[block]..].iter().filter_map(|code| match code {
                Code::Step(step) => Some(&step.effects),
                _ => None,
            });
            let written = steps.flatten().filter_map(|effect| match effect {
                Effect::Write { to, .. } => Some(*to),
                _ => None,
            });
            let is_physical =
                |span: &Span| self.storage.borrow().file.root_at(span.start).is_some();
            defined[block] = merged(written.filter(is_physical).chain(listed).chain(above));
        }

        let Assembly { mut code, edges, .. } = assembly;
        let named = self.storage.borrow().named.clone();
        let named = named.into_iter().map(|reg| self.storage.borrow_mut().physical(reg));
        let named = merged(named.flat_map(|location| location.with_above()));
        let headers =
            if carriers.is_empty() { FxHashSet::default() } else { cfg::loop_headers(function) };
        let mut entries: SecondaryMap<Block, u32> = SecondaryMap::new();
        for (position, arm, from, to) in edges {
            let start = code.len();
            match &mut code[position] {
                Code::Goto(only) => *only = start,
                Code::Branch { arms, .. } => arms[arm] = start,
                Code::Switch { arms, .. } => arms[arm] = start,
                _ => {}
            }
            let edge = self.plain_step(None, || {
                self.drop_unlisted(to, from.map_or(&named, |from| &defined[from]));
                self.phis(from, to, &carriers, headers.contains(&to));
            });
            code.extend([edge, Code::Goto(starts[to])]);
            entries[to] += 1;
            code[starts[to]] = Code::Enter { block: to, is_join: entries[to] > 1 };
        }
        code
    }

    /// Gives a fragment's registers that nothing defines their values, and remembers what must be handed back.
    fn start(&self) {
        let function = self.function;
        for reg in function
            .vregs()
            .filter(|&it| function.defs_of(it).is_empty() && function.is_referenced(it))
        {
            let to = self.locate(&RegOperand::read(reg));
            let name = print::register_name(function, reg);
            let from = self.storage.borrow_mut().input(&name, to.bits(), to.is_per_thread);
            self.write(&to.spans, read_spans(&[from], to.bits()), None);
        }
        for &(reg, copy) in &self.shared.callee_saved {
            self.write(
                &[copy],
                read_spans(&self.locate(&RegOperand::read(reg)).spans, copy.bits),
                None,
            );
        }
    }

    fn block(&self, block: Block, carriers: &Carriers, assembly: &mut Assembly) {
        let function = self.function;
        (assembly.block, assembly.has_ended) = (Some(block), false);
        assembly.push(Code::Enter { block, is_join: false });
        if self.shared.is_masked {
            assembly.push(self.plain_step(None, || self.rejoin(block)));
        }
        let first_edge = assembly.edges.len();
        let pads: Vec<Block> =
            function[block].successors().filter(|&it| function[it].is_landing_pad()).collect();
        let is_call = |&inst: &Inst| !pads.is_empty() && function.is(inst, OpcodeTrait::Call);
        assembly.invoke =
            function.insts_backward(block).find(is_call).map(|call| (call, pads.clone()));

        let mut has_carried = carriers.is_empty();
        for head in function.bundles(block).filter(|&head| !function[head].is_phi()) {
            let is = |fact| function.bundle_is(head, fact);
            if is(OpcodeTrait::Terminator) && !std::mem::replace(&mut has_carried, true) {
                assembly.push(self.plain_step(None, || self.carry(block, carriers)));
            }
            let branches = is(OpcodeTrait::Branch)
                || is(OpcodeTrait::Return)
                || function[head].is_inline_asm();
            if branches {
                self.take_pending(assembly);
            }
            self.bundle(head, assembly);
            // AMDGPU's `SI_IF` may be followed by copies that belong to both of its edges.
            if branches || !is(OpcodeTrait::Terminator) {
                self.take_pending(assembly);
            }
        }
        if !has_carried {
            assembly.push(self.plain_step(None, || self.carry(block, carriers)));
        }
        self.take_pending(assembly);

        // A reduction may list successors that no branch names. The way to them is a free choice.
        // A branch that is never taken has no edge, but it names its block.
        let branches = function.insts(block).filter(|&inst| function.is(inst, OpcodeTrait::Branch));
        let named = branches.flat_map(|inst| &function[inst].operands).filter_map(|it| it.block());
        let reached: FxHashSet<Block> =
            assembly.edges[first_edge..].iter().map(|edge| edge.3).chain(named).collect();
        let next = function.next_block(block).filter(|&next| !function[next].is_landing_pad());
        let is_left = |&to: &Block| !reached.contains(&to) || Some(to) == next;
        let mut left: Vec<Block> = function[block].successors().filter(is_left).collect();
        left.dedup();
        let Some(last) = left.pop() else {
            return self.end(None, || Event::new(EventKind::End, "", Vec::new()), assembly);
        };
        for to in left {
            let condition = self.choice(assembly);
            assembly.branch(None, condition, to);
        }
        assembly.branch(None, None, last);
    }

    /// Switches on the threads that a pseudo further down names, unless the block computes them first.
    fn rejoin(&self, block: Block) {
        let (function, Some(wave)) = (self.function, self.convention.wave) else { return };
        let body = function.insts(block).filter(|&inst| !function[inst].is_phi());
        let named = body.clone().filter_map(|inst| {
            let threads = (wave.rejoining)(&function[inst])?;
            let mut earlier = body.clone().take_while(|&other| other != inst);
            let is_computed =
                earlier.any(|it| function[it].defs().any(|def| def.reg == threads.reg));
            (!is_computed).then(|| self.read_operand(&threads, 0, wave.size))
        });
        if let Some(threads) = named.reduce(|all, more| all | more) {
            let mask = self.locate(&RegOperand::read(wave.mask)).spans;
            self.write(&mask, read_spans(&mask, wave.size) | threads, None);
        }
    }

    fn choice(&self, assembly: &mut Assembly) -> Option<Span> {
        let (step, condition) = self.step(None, || {
            self.event(Event::new(EventKind::Choice, "", Vec::new()));
            self.keep(Value::node(Kind::Result(2), 1, &[]))
        })?;
        assembly.push(Code::Step(step));
        Some(condition)
    }

    fn end(&self, inst: Option<Inst>, event: impl FnOnce() -> Event, assembly: &mut Assembly) {
        assembly.push(self.plain_step(inst, || self.event(event())));
        assembly.fork(Code::Exit, &[]);
    }

    pub(super) fn depart(&self, inst: Inst, departure: Departure, assembly: &mut Assembly) {
        let leave = |kind, address, assembly: &mut Assembly| {
            self.end(Some(inst), || self.leaving(inst, kind, address), assembly);
        };
        if matches!(departure.destination, Destination::Block(_) | Destination::Computed(_)) {
            return assembly.pending.push((inst, departure));
        }
        self.take_pending(assembly);
        assembly.when(inst, departure.condition, |assembly| match departure.destination {
            Destination::Return(address) => leave(EventKind::Return, address, assembly),
            Destination::TailCall(address) => leave(EventKind::TailCall, address, assembly),
            Destination::Call(address) => {
                let pads = assembly.invoke.take_if(|it| it.0 == inst).map_or(Vec::new(), |it| it.1);
                let mut unwinds = None;
                assembly.push(
                    self.plain_step(Some(inst), || unwinds = self.call(inst, address, &pads)),
                );
                for (number, &pad) in pads.iter().enumerate().filter(|_| unwinds.is_some()) {
                    let condition = if number == 0 { unwinds } else { self.choice(assembly) };
                    assembly.branch(None, condition, pad);
                }
            }
            _ => self.end(Some(inst), || Event::new(EventKind::Trap, "", Vec::new()), assembly),
        });
    }

    /// Whether `inst` is a pending indirect jump that leads to no block.
    pub(super) fn escapes(&self, inst: Inst, assembly: &Assembly) -> bool {
        let block = self.function.block_of(inst);
        assembly.pending.iter().any(|(jump, departure)| {
            *jump == inst
                && matches!(departure.destination, Destination::Computed(_))
                && indirect_destinations(self.function, block, departure.condition.is_some())
                    .is_empty()
        })
    }

    pub(super) fn take_pending(&self, assembly: &mut Assembly) {
        for (inst, Departure { condition, destination }) in std::mem::take(&mut assembly.pending) {
            match destination {
                Destination::Block(to) => assembly.branch(Some(inst), condition, to),
                Destination::Computed(address) => assembly.when(inst, condition, |assembly| {
                    let blocks = indirect_destinations(
                        self.function,
                        self.function.block_of(inst),
                        condition.is_some(),
                    );
                    if blocks.is_empty() {
                        assembly.push(
                            self.plain_step(Some(inst), || self.event(self.escape(inst, address))),
                        );
                        return self.end(
                            Some(inst),
                            || Event::new(EventKind::End, "", Vec::new()),
                            assembly,
                        );
                    }
                    let arms = vec![0; blocks.len()];
                    assembly.fork(
                        Code::Switch { inst, address, blocks: blocks.clone(), arms },
                        &blocks,
                    );
                }),
                _ => {}
            }
        }
    }

    /// The bits that the block lists, and those above them.
    fn live_ins(&self, block: Block) -> (Vec<Span>, Vec<Span>) {
        let (isa, target) = (self.function.isa(), self.function.target());
        let mut storage = self.storage.borrow_mut();
        let live_ins = &self.function[block].live_ins;
        let listed = merged(live_ins.iter().flat_map(|&it| storage.live_spans(it)));
        let is_extended = |reg| {
            self.convention.copies_whole_register
                || isa.zero_extended_register(target, reg).is_some()
        };
        let above = live_ins
            .iter()
            .filter(|it| is_extended(it.reg))
            .flat_map(|it| storage.physical(it.reg).above);
        let above = merged(above.flat_map(|span| span.without(&listed)));
        (listed, above)
    }

    /// The hardware keeps the bits above a live register zero if they were.
    fn drop_unlisted(&self, to: Block, defined: &[Span]) {
        let (listed, above) = self.live_ins(to);
        let unlisted = defined.iter().flat_map(|span| span.without(&listed));
        self.forget(
            self.tracked(unlisted.flat_map(|span| span.without(&above))),
            Cause::NotLiveIn(to),
        );
        for span in self.tracked(above) {
            let held = read_spans(&[span], span.bits);
            let held =
                if self.convention.copies_whole_register { held } else { zero_or_undefined(held) };
            let implied = held.chunks().map(|(_, it)| Value::node(Kind::Implied, it.bits(), &[it]));
            self.write(&[span], Value::join(implied), None);
        }
    }

    /// Where threads can be off, each takes a PHI's input from the last predecessor that it ran,
    /// whichever the wave comes from.
    fn carriers(&self) -> Carriers {
        let function = self.function;
        let phis =
            function.blocks().filter(|_| self.shared.is_masked).flat_map(|it| function.phis(it));
        let carrier = |phi: Inst| {
            let to = self.try_locate(function[phi].reg(0)?).filter(|it| it.is_per_thread)?;
            Some((phi, self.temporary(to.bits(), true)))
        };
        phis.filter_map(carrier).collect()
    }

    fn carry(&self, from: Block, carriers: &Carriers) {
        let function = self.function;
        for phi in function[from].successors().flat_map(|to| function.phis(to)) {
            if let Some(&carrier) = carriers.get(&phi)
                && let Some((_, input)) = function.phi_inputs_from(phi, from).next()
            {
                self.write(&[carrier], self.read_operand(input, 0, carrier.bits), self.is_on(true));
            }
        }
    }

    fn phis(&self, from: Option<Block>, to: Block, carriers: &Carriers, is_header: bool) {
        for phi in self.function.phis(to) {
            let Some(def) = self.function[phi].reg(0).filter(|def| def.is_def()) else { continue };
            let input = from.and_then(|from| self.function.phi_inputs_from(phi, from).next());
            if self.try_locate(def).is_none()
                || input.is_some_and(|it| self.try_locate(it.1).is_none())
            {
                self.malformed.set(Some(phi));
            } else if let Some(&carrier) = carriers.get(&phi) {
                // A thread that has left a loop keeps the value of its last round.
                let value = read_spans(&[carrier], carrier.bits);
                self.write(&self.locate(def).spans, value, self.is_on(is_header));
            } else {
                self.copy(phi, def, input.map(|(position, input)| (position, *input)));
            }
        }
    }
}

fn merged(spans: impl Iterator<Item = Span>) -> Vec<Span> {
    let mut spans: Vec<Span> = spans.collect();
    spans.sort_unstable();
    spans.dedup_by(|later, earlier| {
        let overlaps = later.start < earlier.end();
        earlier.bits =
            if overlaps { earlier.end().max(later.end()) - earlier.start } else { earlier.bits };
        overlaps
    });
    spans
}

/// The jump tables that lead only to the block's successors, by their numbers.
pub fn fitting_tables(function: &Function, block: Block) -> Vec<&(u32, Vec<Block>)> {
    let successors: FxHashSet<Block> = function[block].successors().collect();
    let mut tables = Vec::from_iter(&function.jump_tables.tables);
    tables.retain(|it| !it.1.is_empty() && it.1.iter().all(|entry| successors.contains(entry)));
    tables.sort_by_key(|table| table.0);
    tables
}

/// In an order that means the same on both sides of a pass: that of the jump tables which lead to
/// them, or of the blocks of the IR whose addresses are taken.
fn indirect_destinations(function: &Function, block: Block, is_conditional: bool) -> Vec<Block> {
    let tables = fitting_tables(function, block);
    let mut entries: Vec<Block> = tables.into_iter().flat_map(|table| &table.1).copied().collect();
    let mut others: Vec<Block> = function[block].successors().collect();
    // A conditional `goto` falls through, and does not jump there.
    let is_taken = |to: &Block| function[*to].is_address_taken();
    let may_be_listed = |to: Block| {
        function.next_block(block) != Some(to)
            && function.jump_tables.tables.iter().any(|it| it.1.contains(&to))
    };
    let is_reached_otherwise = |&to: &Block| {
        function.next_block(block) == Some(to)
            || function.insts(block).any(|it| branches::destination(&function[it]) == Some(to))
    };
    if is_conditional && (others.iter().any(is_taken) || others.iter().all(is_reached_otherwise)) {
        others.retain(|to| is_taken(to) || may_be_listed(*to));
    }
    // A table may fit the successors of a computed `goto` by chance.
    let listed = FxHashSet::from_iter(entries.iter().copied());
    others.retain(|to| {
        listed.is_empty() || (!listed.contains(to) && function[*to].taken_label().is_some())
    });
    others.sort_by_key(|&to| function[to].taken_label());
    entries.extend(others);
    entries
}
