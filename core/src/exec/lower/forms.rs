//! An instruction with no meaning as an unknown function: its name, and all that it may read.

use super::Lowering;
use super::defs::FIXED_RESULT;
use super::instructions::operand_inputs;
use super::operands::read_spans;
use crate::analysis::effects;
use crate::exec::program::{Input, PER_THREAD_RESULT, Role};
use crate::isa::branches;
use crate::meaning::{Kind, MAX_BITS, Name, Registers, Symbol, Value, constant};
use crate::mir::{Inst, Instruction, Operand, Reg, RegFlags, RegOperand};
use crate::targets::OpcodeTrait;

use super::signature::is_address;
use super::unmodelled::feared;

/// An instruction as an unknown function.
pub(super) struct Form {
    pub name: String,
    pub inputs: Vec<Input>,
    /// The old values of its implicit defs, which can show only in those.
    pub kept: Vec<Input>,
    /// Whether the first two inputs may change places.
    pub commutes: bool,
}

impl Lowering<'_, '_> {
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
        let name = Name { text: name.into(), commuting, ..Name::default() };
        Value::in_chunks(bits, |offset, bits| {
            let name = Name { part: key as u32 + offset / MAX_BITS, ..name.clone() };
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
    pub(super) fn form(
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
        // A relocation elsewhere may name the label.
        let label = instruction.trailing("pre-instr-symbol");
        inputs.extend(operand_inputs(
            label.map(|it| feared(context.symbol(Symbol::Other(it.into())))),
        ));
        let state = self.described_uses(instruction);
        // Which threads are on shows in what is stored, and in a result that they share.
        let counts_threads = crosses_threads
            || function.is(inst, OpcodeTrait::MayStore)
            || instruction.reg(0).is_some_and(|it| it.is_def() && !self.is_per_thread(it));
        let state = state.filter(|it| {
            (counts_threads && self.convention.wave.is_some())
                || !function.isa().is_ignorable_use(function, inst, it)
        });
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
}

/// What all `undef` reads of one register find, the first of them at `position`.
fn twin_value(position: usize, bits: u32) -> Value {
    let name =
        Name { text: "one undefined register".into(), part: position as u32, ..Name::default() };
    Value::in_chunks(bits, |_, bits| Value::node(Kind::Named(name.clone()), bits, &[]))
}
