//! Instructions with no meaning. The worst is assumed: one depends on all of its operands, types
//! and memory operands, and may keep part of what it writes.

use std::fmt::Write as _;

use super::Lowering;
use super::defs::{FIXED_RESULT, Others, SLOT_RESULT, Write, results};
use super::instructions::{Departure, Destination, operand_inputs};
use super::operands::read_spans;
use crate::analysis::effects;
use crate::exec::program::{Effect, Event, EventKind, Input, PER_THREAD_RESULT, Role};
use crate::isa::branches;
use crate::isa::spills::{Direction, Recognizer};
use crate::meaning::{Kind, MAX_BITS, Name, Registers, Span, Transfer, Value, constant};
use crate::mir::{Inst, InstFlags, Instruction, Operand, Reg, RegFlags, RegOperand, SymbolKind};
use crate::targets::{Opcode, OpcodeTrait, PhysReg, Relation, SpillOperand, SpillTemplate};

/// The number of the result that says whether a load faults.
const FAULT_RESULT: u64 = 1 << 27;

/// An instruction as an unknown function.
struct Form {
    name: String,
    inputs: Vec<Input>,
    /// The old values of its implicit defs, which can show only in those.
    kept: Vec<Input>,
    /// Whether the first two inputs may change places.
    commutes: bool,
}

impl Lowering<'_, '_> {
    pub(super) fn unmodelled(&self, inst: Inst) -> Vec<Departure> {
        self.unmodelled.borrow_mut().push(inst);
        self.note_switch(inst);
        let (function, instruction) = (self.function, &self.function[inst]);
        let is = |fact| function.is(inst, fact);
        let always = |destination| vec![Departure { condition: None, destination }];
        match branches::destination(instruction) {
            Some(to) if function.isa().is_unconditional_branch(function.target(), instruction) => {
                return always(Destination::Block(to));
            }
            _ if is(OpcodeTrait::Call) && is(OpcodeTrait::Return) => {
                return always(Destination::TailCall(None));
            }
            _ if is(OpcodeTrait::Call) => return always(Destination::Call(None)),
            _ if self.spill(inst).is_some() => return Vec::new(),
            _ => {}
        }

        let is_plain_return =
            is(OpcodeTrait::Return) && is(OpcodeTrait::Barrier) && !is(OpcodeTrait::MayLoad);
        // WebAssembly's late branches count enclosing blocks, and name none.
        let is_blind = (is(OpcodeTrait::Branch) || is(OpcodeTrait::Barrier))
            && !is(OpcodeTrait::Return)
            && instruction.operands.iter().all(|it| it.block().is_none())
            && instruction.operands.iter().any(|it| it.imm().is_some());
        // It reads other threads, and no operand says which are on: it has to stay under its branch.
        let is_convergent = is(OpcodeTrait::Convergent)
            && self.convention.wave.is_some()
            && function.target().is_generic_opcode(instruction.opcode);
        let acts = is(OpcodeTrait::SideEffects) && !is(OpcodeTrait::Branch)
            || is_blind
            || is_convergent
            || self.reads_counter(instruction)
            || (is(OpcodeTrait::MayStore) && self.slot_of(instruction).is_none())
            || self.is_ordered(instruction);
        if is_plain_return
            && instruction.defs().next().is_none()
            && self.has_only_results(instruction)
        {
            return always(Destination::Return(None));
        } else if acts {
            let Form { name, mut inputs, kept, .. } = self.form(inst, instruction, None);
            inputs.extend(kept);
            let touches_memory = is(OpcodeTrait::MayLoad)
                || is(OpcodeTrait::MayStore)
                || is(OpcodeTrait::SideEffects);
            let event = Event::new(EventKind::SideEffect, name, inputs);
            self.event(Event {
                sees_memory: touches_memory,
                changes_memory: touches_memory,
                is_opaque: true,
                ..event
            });
        } else if is(OpcodeTrait::MayLoad)
            && self.slot_of(instruction).is_none()
            && !effects::is_dereferenceable(instruction)
        {
            self.effect(Effect::Trap { guard: feared(self.opaque_result(inst, FAULT_RESULT, 1)) });
        }
        let opaque = |key, bits| self.opaque_result(inst, key, bits);
        let source: &dyn Fn(u64, u32) -> Value = if acts { &results } else { &opaque };
        if let Some(slot) = self.slot_of(instruction).filter(|_| is(OpcodeTrait::MayStore)) {
            self.write(&[slot], source(SLOT_RESULT, slot.bits), None);
        }
        instruction.reg_masks().for_each(|mask| self.clobber(inst, mask));
        self.define(inst, Vec::new(), Some(Others { source, includes_extras: true, guard: None }));
        self.unmodelled_departures(inst, source)
    }

    /// Whether a return's explicit registers are all among its variadic operands.
    fn has_only_results(&self, instruction: &Instruction) -> bool {
        let described = self.function.target().info(instruction.opcode).operands().len();
        instruction
            .operands
            .iter()
            .take(described)
            .all(|it| it.reg().is_none_or(|it| it.reg == Reg::None))
    }

    fn unmodelled_departures(
        &self,
        inst: Inst,
        source: &dyn Fn(u64, u32) -> Value,
    ) -> Vec<Departure> {
        let (function, instruction) = (self.function, &self.function[inst]);
        let is = |fact| function.is(inst, fact);
        let choice = |number: usize, bits| source(1 << 28 | (number as u64) << 8, bits);
        let always = constant(1, 1);
        let decides = is(OpcodeTrait::Terminator)
            || matches!(instruction.opcode, Opcode::INLINEASM_BR | Opcode::UNKNOWN);
        let blocks: Vec<_> =
            instruction.operands.iter().filter_map(Operand::block).filter(|_| decides).collect();
        if is(OpcodeTrait::Return) {
            let ends = function.next(inst).is_none()
                && function[function.block_of(inst)].successors().len() == 0;
            return vec![
                self.departure(Transfer::Return(None), if ends { always } else { choice(0, 1) }),
            ];
        } else if blocks.is_empty() && is(OpcodeTrait::Branch) && is(OpcodeTrait::Barrier) {
            return vec![self.departure(Transfer::Jump(choice(0, 32)), always)];
        }
        let is_inverted =
            blocks.len() == 1 && branches::canonical(function.target(), instruction).1;
        let taken = |number: usize| match choice(number, 1) {
            _ if is(OpcodeTrait::Barrier) && number + 1 == blocks.len() => always,
            taken if is_inverted => !taken,
            taken => taken,
        };
        blocks
            .iter()
            .enumerate()
            .map(|(number, &to)| self.departure(Transfer::Branch(to), taken(number)))
            .collect()
    }

    /// A spill or a reload that LLVM's own templates describe.
    fn spill(&self, inst: Inst) -> Option<()> {
        let instruction = &self.function[inst];
        self.slot_of(instruction)?;
        let access = self
            .spills
            .get_or_init(|| Recognizer::new(&self.function.subtarget))
            .access(instruction)?;
        let whole = self.slot_span(access.slot)?;
        let (mut writes, mut offset) = (Vec::new(), 0);
        let registers: Vec<_> =
            access.values.iter().map(|&at| instruction.reg(at)).collect::<Option<_>>()?;
        for register in &registers {
            let is_scaled = u64::from(whole.bits) > 8 * self.function.stack[access.slot].size()?;
            let least = (8 * access.bytes) as u32 / registers.len() as u32;
            let bits = if is_scaled { self.bits(register) } else { least };
            let part = self.slot_part(access.slot, offset, bits)?;
            let kept = bits.min(self.bits(register));
            match access.direction {
                Direction::Spill => {
                    let value = self.read_operand(register, 0, kept).any_ext(bits);
                    self.write(&[part], value, self.is_on(self.is_per_thread(register)));
                }
                Direction::Reload => {
                    writes.push(Write::whole(**register, read_spans(&[part], kept)))
                }
            }
            offset += bits / 8;
        }
        self.define(inst, writes, None);
        Some(())
    }

    /// The spill slot that is all the memory which the instruction touches. Inline asm may touch more.
    fn slot_of(&self, instruction: &Instruction) -> Option<Span> {
        instruction.operands.iter().filter(|_| !instruction.is_inline_asm()).find_map(|operand| {
            match operand {
                Operand::Stack(slot) => self.slot_span(*slot),
                _ => None,
            }
        })
    }

    /// The result that `key` names, as an unknown function of all that the instruction reads.
    pub(super) fn opaque_result(&self, inst: Inst, key: u64, bits: u32) -> Value {
        let Form { name, mut inputs, kept, commutes } = self.canonical_form(inst);
        inputs.extend(kept.into_iter().filter(|_| key & FIXED_RESULT != 0));
        let commuting = if commutes { inputs[0].values.len() as u8 } else { 0 };
        let mut inputs: Vec<Value> = inputs.into_iter().flat_map(|input| input.values).collect();
        let reads_memory = self.function.is(inst, OpcodeTrait::MayLoad)
            && self.slot_of(&self.function[inst]).is_none()
            && !effects::is_invariant_load(self.function, inst);
        inputs.extend(reads_memory.then(|| Value::node(Kind::Memory, 1, &[])));
        inputs.extend((key & PER_THREAD_RESULT != 0).then(|| Value::thread_id(8)));
        inputs.extend(
            self.function
                .is(inst, OpcodeTrait::MayRaiseFpException)
                .then(|| self.float_environment()),
        );
        let text: std::rc::Rc<str> = name.into();
        Value::in_chunks(bits, |offset, bits| {
            let name = Name { text: text.clone(), part: key as u32 + offset / MAX_BITS, commuting };
            Value::node(Kind::Named(name), MAX_BITS, &inputs).low(bits)
        })
    }

    /// Of the forms that commuting and inverting give, the one with the least name.
    fn canonical_form(&self, inst: Inst) -> Form {
        let (function, written) = (self.function, &self.function[inst]);
        let (isa, target) = (function.isa(), function.target());
        if branches::destination(written).is_some() && function.is(inst, OpcodeTrait::Terminator) {
            return self.form(inst, &branches::canonical(target, written).0, None);
        }
        let pairs = match function.is(inst, OpcodeTrait::Commutable) {
            true => isa.find_commuted_op_indices(target, written.opcode),
            false => Vec::new(),
        };
        let commuted = pairs
            .into_iter()
            .filter_map(|(a, b)| Some(((a, b), isa.commute_instruction(function, written, a, b)?)));
        let (mut best, mut symmetric) = (self.form(inst, written, None), None);
        let own_name = best.name.clone();
        for (pair, other) in commuted {
            let form = self.form(inst, &other, None);
            if form.name == own_name && written.reg(pair.0).and(written.reg(pair.1)).is_some() {
                symmetric = symmetric.or(Some(pair));
            } else if form.name < best.name {
                best = form;
            }
        }
        if symmetric.is_some() { self.form(inst, written, symmetric) } else { best }
    }

    /// `instruction` is a form of `inst`. The operands at `symmetric` come first.
    fn form(
        &self,
        inst: Inst,
        instruction: &Instruction,
        symmetric: Option<(usize, usize)>,
    ) -> Form {
        let function = self.function;
        let explicit = instruction.explicit_operands().len();
        let mut positions: Vec<usize> = (0..explicit).collect();
        positions.sort_by_key(|at| symmetric.is_none_or(|(a, b)| ![a, b].contains(at)));
        let context = crate::meaning::Context::new(function, instruction, &self.convention, self);
        let mut inputs = Vec::new();
        for position in positions {
            let (operand, value) = match &instruction.operands[position] {
                Operand::Reg(it) if it.is_def() || it.reg == Reg::None => continue,
                Operand::Reg(it) if let Some(first) = instruction.undefined_twin(position) => {
                    (Some(*it), twin_value(first, self.input_bits(inst, position, it)))
                }
                Operand::Reg(it) => {
                    (Some(*it), self.read_operand(it, 0, self.input_bits(inst, position, it)))
                }
                Operand::Stack(slot)
                    if !instruction.is_inline_asm()
                        && let Some(span) = self.slot_span(*slot) =>
                {
                    (None, read_spans(&[span], span.bits))
                }
                operand if is_address(operand) => {
                    (None, context.value(position, self.convention.pointer_bits))
                }
                _ => continue,
            };
            inputs.push(Input::new(Role::Operand, operand, value));
        }
        let commutes = symmetric.is_some()
            && inputs.len() > 1
            && inputs[0].values.len() == inputs[1].values.len();

        let (mut name, plain_count) = (self.signature(instruction), inputs.len());
        inputs.extend(self.packet_inputs(instruction));
        name.extend(self.unencoded_registers(inst).flat_map(|it| [" $", it]));
        name.extend((inputs.len() > plain_count).then_some(" in a packet"));
        let crosses_threads = self.crosses_threads(inst);
        if crosses_threads {
            let own =
                inputs.iter().filter(|it| it.operand.is_some_and(|it| self.is_per_thread(&it)));
            let any_thread = feared(Value::thread_id(8));
            let theirs = own
                .flat_map(|it| &it.values)
                .map(|&it| feared(Value::node(Kind::FromThread, it.bits(), &[it, any_thread])));
            inputs.extend(operand_inputs(theirs.collect::<Vec<_>>()));
        }
        inputs.extend(operand_inputs(self.unlisted_mask(inst).map(feared)));
        inputs.extend(operand_inputs(self.switch_history(inst)));
        let state = self.described_uses(instruction);
        let state = state
            .filter(|it| crosses_threads || !function.isa().is_ignorable_use(function, inst, it));
        let is_passed = |_: &RegOperand| function.is(inst, OpcodeTrait::Return);
        let extras = self.extra_uses(inst).into_iter().filter(|it| !is_passed(it));
        let followed = self.counters_read(instruction).flatten().map(RegOperand::read);
        inputs.extend(
            state.chain(extras).chain(followed).map(|it| self.register_input(Role::Operand, &it)),
        );
        // Arithmetic has the whole environment in its result. Any other may hand the mode to the program.
        if !function.is(inst, OpcodeTrait::MayRaiseFpException) {
            let flipped = inputs.iter().find_map(|it| self.flipped_bits_of(&it.operand?));
            inputs.extend(operand_inputs(flipped));
        }
        let mut kept = Vec::new();
        for def in instruction.defs().filter(|def| self.may_keep(instruction, def)) {
            let mut old =
                self.register_input(Role::Operand, &RegOperand::read(def.reg).part(def.sub));
            if !def.is_implicit() {
                inputs.extend((!def.is_dead()).then_some(old));
                continue;
            }
            // Either way a run takes it for zero, so a new `dead` flag changes no result.
            for value in &mut old.values {
                *value = match def.is_dead() {
                    true => constant(0, value.bits()),
                    false => feared(*value),
                };
            }
            kept.push(old);
        }
        Form { name, inputs, kept, commutes }
    }

    /// The extra implicit operands of a system call or the like. No encoding has them, so no pass
    /// may pick other registers for them.
    fn unencoded_registers(&self, inst: Inst) -> impl Iterator<Item = &'static str> {
        let (target, instruction) = (self.function.target(), &self.function[inst]);
        let are_fixed = self.shared.are_allocated
            && self.function.is(inst, OpcodeTrait::SideEffects)
            && !instruction.is_inline_asm()
            && !self.leaves(inst)
            && instruction
                .explicit_operands()
                .iter()
                .all(|it| it.reg().is_none_or(|it| it.reg == Reg::None));
        let extras = instruction
            .regs()
            .filter(move |it| are_fixed && !it.flags.contains(RegFlags::RENAMABLE));
        let chosen = extras
            .filter_map(|it| it.reg.phys())
            .filter(|&reg| !self.is_system_register(reg) && !self.function.is_reserved(reg));
        chosen.map(|reg| target.reg_name(reg))
    }

    /// Of a register that its packet has written, it may take the old value or the new, whatever the
    /// flags say. What it writes to one may be combined with the earlier write.
    fn packet_inputs(&self, instruction: &Instruction) -> impl Iterator<Item = Input> {
        let named =
            instruction.regs().filter(|it| self.convention.has_packets && !it.is_implicit());
        named.filter(|it| self.is_written_in_bundle(it)).map(|it| {
            let other = match it.is_use() && it.flags.contains(RegFlags::INTERNAL) {
                true => RegOperand::read(it.reg),
                false => RegOperand::read(it.reg).with(RegFlags::INTERNAL),
            };
            self.register_input(Role::Operand, &other)
        })
    }

    /// Inline asm does not list `$exec`. That matters unless each thread only computes for itself.
    fn unlisted_mask(&self, inst: Inst) -> Option<Value> {
        let instruction = &self.function[inst];
        let wave = self
            .convention
            .wave
            .filter(|_| self.shared.is_masked && instruction.is_inline_asm())?;
        let facts = [OpcodeTrait::Convergent, OpcodeTrait::SideEffects, OpcodeTrait::MayStore];
        let gathers = instruction.defs().any(|it| !self.is_per_thread(it));
        (gathers || facts.into_iter().any(|it| self.function.is(inst, it)))
            .then(|| self.read_operand(&RegOperand::read(wave.mask), 0, wave.size))
    }

    /// Whether a thread's result may come from other threads.
    fn crosses_threads(&self, inst: Inst) -> bool {
        let (function, instruction) = (self.function, &self.function[inst]);
        self.convention.wave.is_some()
            && (function.is(inst, OpcodeTrait::Convergent)
                || function.isa().reads_other_threads(function.target(), instruction))
            && instruction.defs().any(|it| self.is_per_thread(it))
    }

    /// Whether the old value of a def can show in its new one, although no operand reads it.
    fn may_keep(&self, instruction: &Instruction, def: &RegOperand) -> bool {
        // Any other implicit def only tells of the liveness of a register around an explicit one.
        let mut described = self.function.target().info(instruction.opcode).implicit_defs();
        def.reg.phys().is_some_and(|reg| !def.is_implicit() || described.any(|it| it == reg))
            && (def.is_implicit() || self.shared.are_allocated)
            && self.function.isa().may_keep_old_value(self.function, instruction, def)
    }

    /// An `$xmm` where the opcode takes an `fr32` is read like the virtual register that it was.
    fn input_bits(&self, inst: Inst, position: usize, operand: &RegOperand) -> u32 {
        let class = self.function.required_class(inst, position);
        let part =
            class.and_then(|class| self.storage.borrow_mut().part(class, Default::default()));
        let own = self.bits(operand);
        part.filter(|it| !it.above.is_empty()).map_or(own, |part| part.bits().min(own))
    }

    /// The opcode with its immediates, types and orderings.
    pub(super) fn signature(&self, instruction: &Instruction) -> String {
        let target = self.function.target();
        // A tie is no part of what an opcode computes.
        let untied = target.info(instruction.opcode).related(Relation::ThreeAddress);
        let mut text =
            untied.map_or(instruction.name(target), |it| target.opcode_name(it)).to_owned();
        let is_call = instruction.is(self.function.target(), OpcodeTrait::Call);
        let is_generic = target.is_generic_opcode(instruction.opcode);
        let acts = instruction.is(target, OpcodeTrait::SideEffects) && !is_call;
        let flag_words: Vec<usize> = instruction.asm_groups().map(|group| group.0).collect();
        // The clobbers of inline asm are implicit, and its text may name them.
        let grouped =
            instruction.asm_groups().last().map_or(0, |(at, it)| at + 1 + it.operand_count());
        let count = instruction.explicit_operands().len().max(grouped);
        for (position, operand) in instruction.operands.iter().take(count).enumerate() {
            _ = match operand {
                // The register class in a flag word is no part of what the asm does. A tie is.
                Operand::Imm(value) if flag_words.contains(&position) => {
                    write!(text, " {}", if value >> 31 & 1 == 1 { *value } else { value & 0xffff })
                }
                Operand::Imm(value) => write!(text, " {value}"),
                Operand::Reg(it) if it.reg == Reg::None => write!(text, " $noreg"),
                Operand::Reg(it) => match it.reg {
                    Reg::Virt(reg)
                        if let Some(name) = &self.function[reg].generic_type
                            && (is_generic || target.is_shared_opcode(instruction.opcode)) =>
                    {
                        write!(text, " {name}")
                    }
                    // The text of inline asm may name a register that a constraint fixes.
                    Reg::Phys(reg)
                        if instruction.is_inline_asm()
                            && self.is_fixed_by_asm(instruction, position) =>
                    {
                        write!(text, " ${}", self.function.target().reg_name(reg))
                    }
                    // To such an opcode, the zero register may mean "all" and not 0.
                    Reg::Phys(reg)
                        if self.is_system_register(reg)
                            || (acts && it.is_use() && self.convention.is_zero_register(it)) =>
                    {
                        write!(text, " ${}", target.reg_name(reg))
                    }
                    // The text gets the register's name, which tells its width.
                    _ if instruction.is_inline_asm() => {
                        write!(text, " _{}", self.member_bits(&self.locate(it)))
                    }
                    _ => write!(text, " _"),
                },
                Operand::Symbol(it)
                    if (it.kind != SymbolKind::Metadata || is_generic)
                        && (!is_address(operand) || is_call) =>
                {
                    write!(text, " {}", it.text)
                }
                Operand::Flagged(it) if is_call => write!(text, " {it:?}"),
                Operand::SubIndex(index) => write!(text, " {}", index.index()),
                _ => Ok(()),
            };
        }
        for mask in instruction.reg_masks().filter(|_| !is_call) {
            _ = write!(text, " {mask:?}");
        }
        for memory in &instruction.memory {
            text.extend(memory.atomic.iter().flat_map(|word| [" ", word]));
            text.extend(memory.value_type.iter().filter(|_| is_generic).flat_map(|it| [" ", it]));
        }
        if instruction.flags.contains(InstFlags::OPAQUE) {
            text.push('?');
        }
        text
    }

    /// Whether no allocator chose it: no spill takes it, and no virtual register could get it.
    fn is_system_register(&self, reg: PhysReg) -> bool {
        let (subtarget, target) = (&self.function.subtarget, self.function.target());
        let takes_it = |spill: SpillTemplate| {
            let mut operands = spill.operands.iter().zip(target.info(spill.opcode).operands());
            let value = operands.find(|it| matches!(it.0, SpillOperand::Value { .. }));
            match value.map(|it| (it.0, subtarget.operand_class(it.1))) {
                Some((SpillOperand::Value { sub, .. }, Some(class))) if sub.is_whole() => {
                    target.class_contains(class, reg)
                }
                _ => true,
            }
        };
        let is_plain = |class| {
            target.class_contains(class, reg)
                && (subtarget.spill_template(class).is_some_and(takes_it)
                    || self.shared.virtual_classes.contains(&class))
        };
        !target.classes().any(is_plain)
    }

    fn is_fixed_by_asm(&self, instruction: &Instruction, position: usize) -> bool {
        let group = instruction.asm_groups().take_while(|group| group.0 < position).last();
        group.is_some_and(|(_, it)| {
            it.class_number().is_none()
                && it.tied_group().is_none()
                && it.memory_constraint().is_none()
        })
    }
}

/// What all `undef` reads of one register find, the first of them at `position`.
fn twin_value(position: usize, bits: u32) -> Value {
    let name = Name { text: "one undefined register".into(), part: position as u32, commuting: 0 };
    Value::in_chunks(bits, |_, bits| Value::node(Kind::Named(name.clone()), bits, &[]))
}

pub(super) fn feared(value: Value) -> Value {
    let name = Name { text: Name::FEARED.into(), part: 0, commuting: 0 };
    Value::node(Kind::Named(name), value.bits(), &[value])
}

/// Whether the operand counts by what it points at, and not by its spelling.
fn is_address(operand: &Operand) -> bool {
    match operand.unflagged() {
        Operand::Stack(_) | Operand::JumpTable(_) => true,
        Operand::Symbol(it) => {
            matches!(it.kind, SymbolKind::Global | SymbolKind::ConstantPool)
                || matches!(operand, Operand::Flagged(_))
        }
        _ => false,
    }
}
