//! Calls and returns: what they read beyond their operands, and what a call leaves.

use super::Lowering;
use super::defs::{SLOT_RESULT, Write, results};
use super::instructions::operand_inputs;
use super::operands::read_spans;
use super::unmodelled::feared;
use crate::exec::program::{Cause, Event, EventKind, Input, Role, UNWIND_RESULT};
use crate::isa::conditions::Quirk;
use crate::meaning::{Context, Kind, Registers, ReturnAddress, Span, Symbol, Value, constant};
use crate::mir::{
    Access, Block, Inst, Instruction, MemOperand, Operand, Pointer, Reg, RegFlags, RegMask,
    RegOperand, SymbolKind,
};
use crate::targets::{Opcode, OpcodeTrait, PhysReg};

impl Lowering<'_, '_> {
    /// `address` is absent if the instruction has no meaning. Returns whether the call unwinds,
    /// where there are landing pads.
    pub(super) fn call(&self, inst: Inst, address: Option<Span>, pads: &[Block]) -> Option<Span> {
        self.event(self.leaving(inst, EventKind::Call, address));
        let (function, target) = (self.function, self.function.target());
        let named = self.storage.borrow().named.clone();
        let spans = |reg| self.storage.borrow_mut().file.spans(reg);
        // The unwinder writes a landing pad's exception registers.
        let from_unwinder = pads.iter().flat_map(|&pad| &function[pad].live_ins).map(|it| it.reg);
        for mask in function[inst].reg_masks() {
            self.clobber(inst, mask);
            let is_kept = |reg: &PhysReg| mask.preserves(target, *reg);
            // Without live-in lists, it may have written any.
            let is_unlisted = !pads.is_empty() && !function.properties.tracks_liveness;
            let reserved =
                named.iter().copied().filter(|&reg| is_unlisted || function.is_reserved(reg));
            let given = from_unwinder.clone().chain(reserved).filter(|reg| !is_kept(reg));
            self.apply_writes(inst, &self.given_by_call(given.map(RegOperand::def)));
        }
        // A mask lists the link register as kept, and a call that lacks its def writes it all the same.
        if let ReturnAddress::Register(link) = self.convention.return_address {
            let mut described = target.info(function[inst].opcode).implicit_defs();
            let is_patched =
                matches!(function[inst].opcode, Opcode::STATEPOINT | Opcode::PATCHPOINT);
            if (is_patched || described.any(|reg| target.regs_overlap(reg, link)))
                && named.iter().any(|&reg| target.regs_overlap(reg, link))
            {
                self.forget(spans(link).to_vec(), Cause::Clobbered(inst));
            }
        }
        // The allocator picks the registers of a patchpoint's explicit results.
        let is_picked = |def: &RegOperand| {
            def.reg.virt().is_some()
                || (!def.is_implicit() && target.is_shared_opcode(function[inst].opcode))
        };
        let writes = self.given_by_call(function[inst].defs().copied().filter(|it| !is_picked(it)));
        let others = super::defs::Others { source: &results, includes_extras: false, guard: None };
        self.define(inst, writes, function[inst].defs().any(is_picked).then_some(others));
        self.collect_garbage(inst);
        self.change_mode_as_callee(inst);
        let unwinds =
            (!pads.is_empty()).then(|| Value::node(Kind::Result(UNWIND_RESULT), 1, &[]))?;
        // A `dead` result says nothing of the unwinder's value in the same register.
        let is_dead = |reg: &PhysReg| {
            let mut dead = function[inst].defs().filter(|it| it.is_dead());
            dead.any(|it| it.reg.phys().is_some_and(|it| target.regs_overlap(it, *reg)))
        };
        let caught =
            from_unwinder.filter(is_dead).chain(self.convention.exception_registers.clone());
        let mut thrown = self.given_by_call(caught.map(RegOperand::def));
        thrown.iter_mut().for_each(|write| write.guard = Some(unwinds));
        self.apply_writes(inst, &thrown);
        Some(self.keep(unwinds))
    }

    /// A statepoint's collector may write the spill slots that it stores to by its memory operands.
    fn collect_garbage(&self, inst: Inst) {
        let instruction = &self.function[inst];
        for (operand, position) in instruction.operands.iter().zip(0..) {
            let Operand::Stack(slot) = *operand else { continue };
            let is_stored = |it: &MemOperand| {
                it.access.contains(Access::STORE) && it.pointer == Pointer::Stack(slot)
            };
            if let Some(span) =
                self.slot_span(slot).filter(|_| instruction.memory.iter().any(is_stored))
            {
                self.write(&[span], results(SLOT_RESULT | position << 8, span.bits), None);
            }
        }
    }

    /// A mask may keep half a register.
    pub(super) fn clobber(&self, inst: Inst, mask: &RegMask) {
        let (target, named) = (self.function.target(), self.storage.borrow().named.clone());
        let spans = |reg| self.storage.borrow_mut().file.spans(reg);
        let is_kept = |reg: &PhysReg| mask.preserves(target, *reg);
        let mut clobbered: Vec<Span> = Vec::new();
        for reg in named.into_iter().filter(|reg| !is_kept(reg)) {
            let kept = target.sub_regs(reg).map(|sub| sub.1);
            let kept = kept.filter(|sub| is_kept(sub) && !target.is_artificial_reg(*sub));
            let kept: Vec<Span> = kept.flat_map(spans).chain(self.shared.steady.clone()).collect();
            for span in spans(reg).iter().flat_map(|span| span.without(&kept)) {
                let new = span.without(&clobbered);
                clobbered.extend(new);
            }
        }
        self.forget(clobbered, Cause::Clobbered(inst));
    }

    fn given_by_call(&self, defs: impl Iterator<Item = RegOperand>) -> Vec<Write> {
        let write = |def: RegOperand| {
            let location = self.locate(&def);
            let is_steady = |span: &Span| self.shared.steady.iter().any(|it| it.overlaps(*span));
            let is_given = !location.spans.is_empty() && !location.spans.iter().any(is_steady);
            is_given.then(|| Write::whole(def, self.fixed_results(&location, &results)))
        };
        defs.filter_map(write).collect()
    }

    /// The event of a call, a tail call or a return.
    pub(super) fn leaving(&self, inst: Inst, kind: EventKind, address: Option<Span>) -> Event {
        let (function, instruction) = (self.function, &self.function[inst]);
        let address = address.map(|span| read_spans(&[span], span.bits));
        let is_opaque = kind != EventKind::Return && address.is_none();
        let has_meaning = self.meanings.get(instruction.opcode).is_some();
        let mut inputs = operand_inputs(address.filter(|_| kind != EventKind::Return));
        let passed = self.add_explicit_inputs(&mut inputs, inst, kind, is_opaque);
        if kind == EventKind::Return && !has_meaning {
            inputs.extend(self.inputs_of_unmodelled_return(instruction));
        }
        let state = self.state_registers();
        for operand in passed.into_iter().chain(self.extra_uses(inst)) {
            let fixed = fixed_register(&operand);
            let is_state = |reg| {
                Some(reg) == self.convention.stack_pointer
                    || state.contains(&reg)
                    || self.convention.zero_registers.contains(&reg)
                    || (kind != EventKind::Call && self.is_handed_back(reg))
            };
            if !fixed.is_some_and(is_state) {
                inputs
                    .push(self.register_input(fixed.map_or(Role::Operand, Role::Passed), &operand));
            }
        }
        self.add_state(&mut inputs, inst, kind, state);
        if kind != EventKind::Call {
            inputs.extend(self.handed_back(kind, address));
        }
        if !function.is_frame_lowered() {
            self.fear(&mut inputs, self.shared.frame_registers.iter().copied());
        }
        inputs.extend(self.other_return_address(address).filter(|_| kind == EventKind::Return));
        // A return from an interrupt is no ordinary one.
        let is_named = is_opaque || !has_meaning;
        let name = if is_named { self.signature(instruction) } else { String::new() };
        Event::new(kind, name, inputs)
    }

    /// Adds what the opcode describes, if it has no meaning. Returns the operands that it passes on.
    fn add_explicit_inputs(
        &self,
        inputs: &mut Vec<Input>,
        inst: Inst,
        kind: EventKind,
        is_opaque: bool,
    ) -> Vec<RegOperand> {
        let (function, instruction) = (self.function, &self.function[inst]);
        let described = function.target().info(instruction.opcode).operands().len();
        let explicit = instruction.explicit_operands().iter().enumerate();
        // Some list what they pass as explicit operands. A return that loads lists what it pops.
        let lists_passed = kind != EventKind::Return
            || (function.is(inst, OpcodeTrait::Variadic)
                && !function.is(inst, OpcodeTrait::MayLoad));
        let mut passed: Vec<RegOperand> = Vec::new();
        for (position, operand) in explicit {
            match operand.reg().filter(|it| it.is_use() && it.reg != Reg::None) {
                Some(register)
                    if is_opaque && !function.target().is_shared_opcode(instruction.opcode) =>
                {
                    inputs.push(self.register_input(Role::Operand, register))
                }
                // A stack map records them in their order, and a statepoint also passes some on.
                Some(register) if is_opaque => {
                    inputs.push(self.register_input(Role::Operand, register));
                    passed.extend(fixed_register(register).map(|_| *register));
                }
                Some(register) if lists_passed && position >= described => passed.push(*register),
                None if is_opaque && let Operand::Stack(slot) = *operand => {
                    let address = Kind::Address(Symbol::Stack(slot));
                    inputs.extend(operand_inputs([match self.slot_span(slot) {
                        Some(span) => read_spans(&[span], span.bits),
                        None => Value::node(address, self.convention.stack_bits(), &[]),
                    }]));
                }
                None if is_opaque && counts_by_contents(operand) => {
                    let context = Context::new(function, instruction, &self.convention, self);
                    inputs.extend(operand_inputs([context.address(position)]));
                }
                _ => {}
            }
        }
        let described =
            self.described_uses(instruction).filter(|it| is_opaque && !self.is_stack_pointer(it));
        inputs.extend(described.map(|it| self.register_input(Role::Operand, &it)));
        passed
    }

    /// The registers that calls and returns hand on, whether or not they list them.
    fn state_registers(&self) -> Vec<PhysReg> {
        let modes = self.convention.float_mode.iter().map(|it| it.0);
        let mask = self.convention.wave.map(|wave| wave.mask);
        modes.chain(mask).chain(self.shared.globals.iter().copied()).collect()
    }

    fn add_state(
        &self,
        inputs: &mut Vec<Input>,
        inst: Inst,
        kind: EventKind,
        mut state: Vec<PhysReg>,
    ) {
        if kind == EventKind::Call {
            state.extend(self.convention.stack_pointer);
        } else if matches!(self.convention.return_address, ReturnAddress::None) {
            // Nothing runs after a kernel. A shader that has results falls into its epilogue.
            let goes_on = self.function.is(inst, OpcodeTrait::Variadic);
            return self.fear(inputs, self.convention.wave.filter(|_| goes_on).map(|it| it.mask));
        }
        inputs.extend(self.mode_input().filter(|_| !state.is_empty()));
        let current = |reg| self.register_input(Role::Preserved(reg), &RegOperand::read(reg));
        inputs.extend(state.into_iter().map(current));
    }

    /// The callee-saved registers, with the return address.
    fn handed_back(&self, kind: EventKind, address: Option<Value>) -> impl Iterator<Item = Input> {
        self.shared.callee_saved.iter().map(move |&(reg, at_entry)| {
            let is_link = self.is_link(reg);
            let value = match address.filter(|_| is_link && kind == EventKind::Return) {
                Some(address) => address,
                None if !self.function.is_frame_lowered() => read_spans(&[at_entry], at_entry.bits),
                None => read_spans(&self.locate(&RegOperand::read(reg)).spans, at_entry.bits),
            };
            let role = if is_link { Role::ReturnAddress } else { Role::Preserved(reg) };
            Input::new(role, Some(RegOperand::read(reg)), value)
        })
    }

    /// While nothing follows the link register, a return through another is compared as it stands.
    fn other_return_address(&self, address: Option<Value>) -> Option<Input> {
        let ReturnAddress::Register(link) = self.convention.return_address else { return None };
        self.shared.callee_saved.is_empty().then(|| {
            let bits = self.convention.pointer_bits;
            let other = address.map_or(constant(0, bits), |it| feared(it.zext(bits)));
            Input::new(Role::Feared(link), None, other)
        })
    }

    /// It may take its address or a stack adjustment from the operands that its opcode describes.
    fn inputs_of_unmodelled_return(&self, instruction: &Instruction) -> Vec<Input> {
        let count = self.function.target().info(instruction.opcode).operands().len();
        let explicit = instruction.explicit_operands().iter().take(count).filter_map(Operand::reg);
        let explicit = explicit.copied().filter(|it| it.is_use() && it.reg != Reg::None);
        let is_followed = |it: &RegOperand| {
            self.is_stack_pointer(it) || it.reg.phys().is_some_and(|it| self.is_link(it))
        };
        let own = explicit.chain(self.described_uses(instruction)).filter(|it| !is_followed(it));
        own.map(|it| self.feared_input(Role::Operand, &it)).collect()
    }

    /// A jump out of the function, as `longjmp` is, counts as a call that does not return.
    pub(super) fn escape(&self, inst: Inst, address: Span) -> Event {
        let mut event = self.leaving(inst, EventKind::Call, Some(address));
        self.fear(&mut event.inputs, self.shared.frame_registers.iter().copied());
        Event { name: "a jump out of the function".into(), ..event }
    }

    /// Adds those that `inputs` lack, as [`Role::Feared`].
    fn fear(&self, inputs: &mut Vec<Input>, regs: impl IntoIterator<Item = PhysReg>) {
        for reg in regs {
            if inputs.iter().all(|it| ![Role::Preserved(reg), Role::Feared(reg)].contains(&it.role))
            {
                inputs.push(self.feared_input(Role::Feared(reg), &RegOperand::read(reg)));
            }
        }
    }

    fn feared_input(&self, role: Role, operand: &RegOperand) -> Input {
        let mut input = self.register_input(role, operand);
        input.values.iter_mut().for_each(|it| *it = feared(*it));
        input
    }

    fn is_stack_pointer(&self, operand: &RegOperand) -> bool {
        let regs = operand.reg.phys().zip(self.convention.stack_pointer);
        regs.is_some_and(|(reg, stack)| self.function.target().regs_overlap(reg, stack))
    }

    fn is_link(&self, reg: PhysReg) -> bool {
        matches!(self.convention.return_address, ReturnAddress::Register(it) if it == reg)
    }

    /// A return lists such a register only to keep its restore alive.
    fn is_handed_back(&self, reg: PhysReg) -> bool {
        self.is_link(reg)
            || (self.function.is_frame_lowered()
                && self.shared.callee_saved.iter().any(|it| it.0 == reg))
    }

    pub(super) fn register_input(&self, role: Role, operand: &RegOperand) -> Input {
        Input::new(role, Some(*operand), self.read_operand(operand, 0, self.bits(operand)))
    }

    /// The implicit uses that the opcode describes, whether or not the instruction lists them.
    pub(super) fn described_uses(
        &self,
        instruction: &Instruction,
    ) -> impl Iterator<Item = RegOperand> {
        let function = self.function;
        function.target().info(instruction.opcode).implicit_uses().map(move |reg| {
            let reg = function.isa().implicit_register(&function.subtarget, reg);
            let listed = instruction.operands_of(reg).find(|it| it.is_use() && it.is_implicit());
            listed.copied().unwrap_or(RegOperand::read(reg))
        })
    }

    /// The implicit uses that the opcode does not describe, without those that only tell of the
    /// liveness of a register around an explicit operand, or inside one that is read.
    pub(super) fn extra_uses(&self, inst: Inst) -> Vec<RegOperand> {
        let (function, instruction) = (self.function, &self.function[inst]);
        let target = function.target();
        let mut described: Vec<Reg> = self.described_uses(instruction).map(|it| it.reg).collect();
        let reads_all =
            self.leaves(inst) || self.meanings.conditions.has(instruction.opcode, Quirk::Indexing);
        let mut extras: Vec<RegOperand> = Vec::new();
        let implicit = instruction.operands[instruction.explicit_operands().len()..].iter();
        for operand in
            implicit.filter_map(Operand::reg).filter(|it| it.is_use() && it.reg != Reg::None)
        {
            let is_about = |other: &RegOperand| match operand.reg.phys().zip(other.reg.phys()) {
                Some((own, named)) => {
                    target.reg_contains(own, named)
                        || (other.is_use() && other.reads() && target.reg_contains(named, own))
                }
                None => operand.reg == other.reg && other.sub.is_part(),
            };
            if let Some(position) = described.iter().position(|&it| operand.reg == it) {
                described.swap_remove(position);
            } else if reads_all
                || operand.tied_to.is_some()
                || !instruction.regs().any(|it| !it.is_implicit() && is_about(it))
            {
                extras.push(*operand);
            }
        }
        extras
    }
}

fn fixed_register(operand: &RegOperand) -> Option<PhysReg> {
    operand.reg.phys().filter(|_| !operand.flags.contains(RegFlags::RENAMABLE))
}

fn counts_by_contents(operand: &Operand) -> bool {
    match operand.unflagged() {
        Operand::Symbol(it) => it.kind == SymbolKind::ConstantPool,
        other => matches!(other, Operand::JumpTable(_)),
    }
}
