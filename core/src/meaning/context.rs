//! What a meaning is written against: one instruction's operands, and the things it can do.
//!
//! Every read and load sees the state from before the instruction, whatever was set earlier in
//! the meaning. A def that the meaning does not touch gets an unknown function of all the inputs.

use std::cell::{Cell, RefCell};
use std::ops::{Bound, RangeBounds};

use super::{
    Arena, Convention, Float, Kind, MAX_BITS, Name, Operator, Symbol, Value, constant, undefined,
    zero_or_undefined,
};
use crate::mir::{Block, Function, Inst, Instruction, Operand, Reg, RegOperand, SymbolKind};
use crate::targets::{OpcodeTrait, SubIndex, Target};

/// Where a [`Context`] gets the values of registers.
pub trait Registers {
    fn bits(&self, register: &RegOperand) -> u32;
    /// Past the register's width come the bits of the register around it, and then undefined ones.
    fn read(&self, register: &RegOperand, offset: u32, bits: u32) -> Value;
    fn is_per_thread(&self, register: &RegOperand) -> bool;
    /// Whether an earlier instruction of the bundle has written the register.
    fn is_written_in_bundle(&self, register: &RegOperand) -> bool;
    /// Zero, unless a call has changed the floating-point mode.
    fn float_environment(&self) -> Value;
    /// Which of its 32 bits calls have changed since they were last written.
    fn flipped_mode_bits(&self) -> Value;
    fn loop_counter(&self) -> Value;
}

/// Each happens only if its guard, one bit, is set.
pub enum Action {
    /// With no offset, the rest of the register becomes undefined. With one, it is kept.
    Write {
        register: RegOperand,
        offset: Option<u32>,
        value: Value,
        guard: Value,
        is_masked: bool,
    },
    Store {
        address: Value,
        value: Value,
        guard: Value,
    },
    Transfer {
        transfer: Transfer,
        guard: Value,
    },
    /// Sets the count of a hardware loop that has no register yet.
    Count(Value),
    /// Something observable that is no access of memory.
    SideEffect {
        name: String,
        inputs: Vec<Value>,
        guard: Value,
    },
}

#[derive(Clone, Copy, Debug)]
pub enum Transfer {
    Branch(Block),
    /// To the block at this address.
    Jump(Value),
    Call(Value),
    TailCall(Value),
    /// To this address, if it is not where the convention keeps it.
    Return(Option<Value>),
    Trap,
}

/// A register: an operand's position, a physical register's name, or what [`Context::part`] gives.
pub trait Place: Copy {
    fn register(self, m: &Context) -> Option<RegOperand>;
}

impl Place for usize {
    fn register(self, m: &Context) -> Option<RegOperand> {
        m.instruction.reg(self).copied()
    }
}

impl Place for &str {
    fn register(self, m: &Context) -> Option<RegOperand> {
        let reg = m.target().reg_named(self)?;
        let mut listed = m.instruction.operands_of(reg).filter(|it| it.is_implicit());
        Some(listed.find(|it| it.is_use()).copied().unwrap_or(RegOperand::read(reg)))
    }
}

impl Place for Option<RegOperand> {
    fn register(self, _: &Context) -> Option<RegOperand> {
        self
    }
}

pub struct Context<'a> {
    pub function: &'a Function,
    pub instruction: &'a Instruction,
    pub convention: &'a Convention,
    registers: &'a dyn Registers,
    guard: Cell<Value>,
    is_masked: Cell<bool>,
    /// Whether the meaning has asked if two operands are one register.
    minds_twins: Cell<bool>,
    reads_undef: Cell<bool>,
    actions: RefCell<Vec<Action>>,
}

impl<'a> Context<'a> {
    /// Call it inside [`Arena::build`].
    pub fn new(
        function: &'a Function,
        instruction: &'a Instruction,
        convention: &'a Convention,
        registers: &'a dyn Registers,
    ) -> Self {
        let (guard, is_masked, actions) = (constant(1, 1).into(), true.into(), RefCell::default());
        let (minds_twins, reads_undef) = Default::default();
        Self {
            function,
            instruction,
            convention,
            registers,
            guard,
            is_masked,
            minds_twins,
            reads_undef,
            actions,
        }
    }

    /// `x ^ x` is defined even if `x` is not, so a meaning that took two such reads apart is void.
    pub fn into_actions(self) -> Vec<Action> {
        let has_twins =
            || (0..self.count()).any(|at| self.instruction.undefined_twin(at).is_some());
        self.require(self.minds_twins.get() || !self.reads_undef.get() || !has_twins());
        self.actions.into_inner()
    }

    /// How far the pseudo that opens or closes a call's frame moves the stack pointer. The prologue
    /// makes that room, unless an `alloca` comes between.
    pub fn call_frame_bytes(&self) -> i64 {
        let bytes = if self.function.has_variable_sized_objects() { self.imm(0) } else { 0 };
        (bytes as u32 as u64).next_multiple_of(self.convention.stack_alignment.into()) as i64
    }

    pub fn target(&self) -> &'static Target {
        self.function.target()
    }

    /// Says that this instruction has no meaning after all, as for a modifier that is not modelled.
    pub fn unsupported(&self) -> Value {
        Arena::spoil(1)
    }

    /// Leaves the instruction with no meaning unless this holds.
    pub fn require(&self, holds: bool) {
        if !holds {
            self.unsupported();
        }
    }

    /// The instructions before this one in its block, the nearest first. It searches the function.
    pub fn earlier(&self) -> impl Iterator<Item = &Instruction> {
        let earlier = std::iter::successors(self.inst(), |&it| self.function.previous(it));
        earlier.skip(1).map(|it| &self.function[it])
    }

    pub fn next(&self) -> Option<&Instruction> {
        Some(&self.function[self.function.next(self.inst()?)?])
    }

    fn inst(&self) -> Option<Inst> {
        self.function.all_insts().find(|&it| std::ptr::eq(&self.function[it], self.instruction))
    }

    /// How many explicit operands there are.
    pub fn count(&self) -> usize {
        self.instruction.explicit_operands().len()
    }

    pub fn imm(&self, position: usize) -> i64 {
        self.instruction.imm(position).unwrap_or_else(|| {
            self.unsupported();
            0
        })
    }

    /// An immediate that its encoding limits to `range`.
    pub fn imm_within(&self, position: usize, range: impl RangeBounds<i64>) -> i64 {
        let value = self.imm(position);
        self.require(range.contains(&value));
        match range.start_bound() {
            Bound::Included(&least) if !range.contains(&value) => least,
            _ => value,
        }
    }

    /// For an encoding that cuts an immediate down to its field. A register or a symbol passes.
    pub fn require_within(&self, position: usize, range: impl RangeBounds<i64>) {
        let fits = self.instruction.imm(position).is_none_or(|it| range.contains(&it));
        self.require(fits || self.names_stack_object());
    }

    /// For an encoding that drops the low bits of an immediate, or of a symbol's offset.
    pub fn require_multiple(&self, position: usize, bytes: u32) {
        let offset = match self.instruction.operands.get(position).map(Operand::unflagged) {
            Some(Operand::Imm(offset)) => *offset,
            other => other.and_then(symbol).map_or(0, |it| it.1),
        };
        self.require(offset % i64::from(bytes.max(1)) == 0);
    }

    /// An offset from a stack object may be any: lowering the frame makes it fit.
    pub fn is_stack_object(&self, position: usize) -> bool {
        matches!(self.instruction.operands.get(position), Some(Operand::Stack(_)))
    }

    /// The same, wherever the object is among the operands.
    pub fn names_stack_object(&self) -> bool {
        self.instruction.names_stack_object()
    }

    /// Whether the operand is a stack object that the frame's layout aligns to so many bytes.
    pub fn is_aligned_object(&self, position: usize, bytes: u64) -> bool {
        let Some(Operand::Stack(slot)) = self.instruction.operands.get(position) else {
            return false;
        };
        self.function.stack.get(*slot).and_then(|it| it.alignment()).is_some_and(|it| it >= bytes)
    }

    /// Whether the place is a register other than `$noreg`.
    pub fn is_reg(&self, place: impl Place) -> bool {
        place.register(self).is_some_and(|it| it.reg != Reg::None)
    }

    /// The name of a physical register, and otherwise nothing.
    pub fn reg_name(&self, place: impl Place) -> &'static str {
        let reg = place.register(self).and_then(|it| it.reg.phys());
        reg.map_or("", |reg| self.target().reg_name(reg))
    }

    /// Whether two operands name one register, as in `XOR32rr undef $eax, undef $eax`.
    pub fn is_same_reg(&self, first: usize, second: usize) -> bool {
        self.minds_twins.set(true);
        let name = |position| self.instruction.reg(position).map(|it| (it.reg, it.sub));
        self.is_reg(first) && name(first) == name(second)
    }

    pub fn is_per_thread(&self, place: impl Place) -> bool {
        place.register(self).is_some_and(|it| self.registers.is_per_thread(&it))
    }

    pub fn is_written_in_bundle(&self, place: impl Place) -> bool {
        place.register(self).is_some_and(|it| self.registers.is_written_in_bundle(&it))
    }

    /// The sub-register of this name, such as `qsub1`.
    pub fn part(&self, place: impl Place, index: &str) -> Option<RegOperand> {
        sub_register(self.target(), place.register(self)?, self.target().sub_index_named(index)?)
    }

    /// A virtual `fr32` has 32 bits, and the `$xmm0` that it becomes 128.
    pub fn bits(&self, place: impl Place) -> u32 {
        place.register(self).map_or(0, |it| self.registers.bits(&it))
    }

    /// The whole register. Of a def, it is the old value.
    pub fn get(&self, place: impl Place) -> Value {
        self.field(place, 0, self.bits(place))
    }

    /// Some bits of a register. They may lie above it, in the register around it.
    pub fn field(&self, place: impl Place, offset: u32, bits: u32) -> Value {
        match place.register(self) {
            Some(it) if it.reg == Reg::None || self.convention.is_zero_register(&it) => {
                constant(0, bits)
            }
            Some(it) if it.is_use() && it.is_undef() => self.field_of_undef(it, offset, bits),
            Some(it) => self.registers.read(&it, offset, bits),
            None => Arena::spoil(bits),
        }
    }

    /// Some bits of the floating-point mode, for an instruction that hands them to the program.
    pub fn read_mode(&self, place: impl Place, offset: u32, bits: u32) -> Value {
        self.field(place, offset, bits) ^ self.registers.flipped_mode_bits().slice(offset, bits)
    }

    /// `$ecx = MOV32rr undef $eax, implicit $al` moves the bits of `$al`, and undefined ones.
    fn field_of_undef(&self, whole: RegOperand, offset: u32, bits: u32) -> Value {
        self.reads_undef.set(true);
        let target = self.target();
        let is_read = |it: &&RegOperand| it.is_implicit() && !it.is_undef();
        self.instruction.uses().filter(is_read).fold(undefined(bits), |mut value, part| {
            let start = || {
                let index = target.index_of_sub_reg(whole.reg.phys()?, part.reg.phys()?)?;
                self.function.subtarget.index_bits(index).0
            };
            let Some(start) = start() else { return value };
            // The write of a low part may have cleared the rest.
            let own = self.registers.bits(part);
            if (start, offset) == (0, 0) && own >= 32 && own < bits {
                value = value
                    .insert(own, zero_or_undefined(self.registers.read(part, own, bits - own)));
            }
            let from = start.max(offset);
            match (start + self.registers.bits(part)).min(offset + bits).saturating_sub(from) {
                0 => value,
                shared => {
                    value.insert(from - offset, self.registers.read(part, from - start, shared))
                }
            }
        })
    }

    /// Any operand, as `bits` bits: a register's lowest, a number, an address, or zero for `$noreg`.
    /// With target flags, a symbol is a number that only the linker knows; see [`Self::address`].
    pub fn value(&self, position: usize, bits: u32) -> Value {
        match self.instruction.operands.get(position) {
            Some(Operand::Reg(_)) => self.field(position, 0, bits),
            Some(Operand::Flagged(flagged)) => self.relocation(position, &flagged.0).sext(bits),
            Some(Operand::Imm(value)) => constant(*value, bits),
            Some(operand) => match literal(operand) {
                Some(value) => constant(value, bits),
                None => self.address(position).zext(bits),
            },
            None => Arena::spoil(bits),
        }
    }

    /// What stands in `target-flags(...)` before the operand.
    pub fn target_flags(&self, position: usize) -> &'a str {
        match self.instruction.operands.get(position) {
            Some(Operand::Flagged(flagged)) => &flagged.0,
            _ => "",
        }
    }

    /// The address that a symbol, a stack object or a block stands for, whatever its target flags.
    pub fn address(&self, position: usize) -> Value {
        match self.instruction.operands.get(position).and_then(|it| symbol(it.unflagged())) {
            Some((symbol, offset)) => self.symbol(symbol) + offset,
            None => Arena::spoil(self.convention.pointer_bits),
        }
    }

    /// What the linker makes of the operand's symbol under `flags`.
    pub fn relocation(&self, position: usize, flags: &str) -> Value {
        match self.instruction.operands.get(position).and_then(|it| symbol(it.unflagged())) {
            Some((symbol, offset)) => {
                self.symbol(Symbol::Relocation(format!("{flags} {offset}").into(), symbol.into()))
            }
            None => Arena::spoil(self.convention.pointer_bits),
        }
    }

    /// An address from which a load gives the symbol's, and which only the linker writes.
    pub fn got_entry(&self, position: usize) -> Value {
        match self.instruction.operands.get(position).and_then(|it| symbol(it.unflagged())) {
            Some((symbol, 0)) => self.symbol(Symbol::GotEntry(symbol.into())),
            _ => Arena::spoil(self.convention.pointer_bits),
        }
    }

    /// The addresses of the blocks in the operand's jump table.
    pub fn jump_table(&self, position: usize) -> impl Iterator<Item = Value> {
        let named = self.instruction.operands.get(position);
        let table = self
            .function
            .jump_tables
            .tables
            .iter()
            .find(|it| named == Some(&Operand::JumpTable(it.0)));
        self.require(table.is_some());
        table.into_iter().flat_map(move |&(table, ref blocks)| {
            (0..).zip(blocks).map(move |(position, &block)| {
                self.symbol(Symbol::Entry { table, position, block })
            })
        })
    }

    pub fn symbol(&self, symbol: Symbol) -> Value {
        let bits = match symbol {
            Symbol::Stack(_) => self.convention.stack_bits(),
            _ => self.convention.pointer_bits,
        };
        Value::node(Kind::Address(symbol), bits, &[])
    }

    /// Writes a register. If the value is narrower, the rest becomes undefined. If it is wider, the
    /// rest goes to the register around it, as a fact that the MIR does not state: `set(0,
    /// sum.zext(64))` for a 32-bit instruction that clears the top half.
    pub fn set(&self, place: impl Place, value: Value) {
        self.write(place.register(self), None, value);
    }

    /// Writes some bits of a register, and keeps the others.
    pub fn set_field(&self, place: impl Place, offset: u32, value: Value) {
        self.write(place.register(self), Some(offset), value);
    }

    pub fn loop_counter(&self, bits: u32) -> Value {
        self.registers.loop_counter().low(bits)
    }

    pub fn set_loop_counter(&self, count: Value) {
        self.act(Action::Count(count));
    }

    fn write(&self, register: Option<RegOperand>, offset: Option<u32>, value: Value) {
        let (guard, is_masked) = (self.guard.get(), self.is_masked.get());
        match register {
            Some(it) if it.reg == Reg::None || self.convention.is_zero_register(&it) => {}
            Some(register) => self.act(Action::Write { register, offset, value, guard, is_masked }),
            None => _ = self.unsupported(),
        }
    }

    /// `bits` bits in the function's byte order.
    pub fn load(&self, address: Value, bits: u32) -> Value {
        if !bits.is_multiple_of(8) {
            return Arena::spoil(bits);
        }
        Value::in_chunks(bits, |offset, chunk| {
            let address = self.chunk_address(address, bits, offset, chunk);
            Value::node(Kind::Load, chunk, &[address, self.guard.get()])
        })
    }

    pub fn store(&self, address: Value, whole: Value) {
        self.require(whole.bits().is_multiple_of(8));
        for (offset, value) in whole.chunks() {
            let address = self.chunk_address(address, whole.bits(), offset, value.bits());
            self.act(Action::Store { address, value, guard: self.guard.get() });
        }
    }

    fn chunk_address(&self, address: Value, bits: u32, offset: u32, chunk: u32) -> Value {
        let offset = if self.convention.is_big_endian { bits - offset - chunk } else { offset };
        address.zext(self.convention.pointer_bits) + i64::from(offset / 8)
    }

    /// What `body` does happens only if `condition` is set. Otherwise registers keep their values.
    pub fn when<T>(&self, condition: Value, body: impl FnOnce() -> T) -> T {
        let outer = self.guard.replace(self.guard.get() & condition);
        let result = body();
        self.guard.set(outer);
        result
    }

    /// Whether this thread is on. Writes of per-thread registers ask that by themselves; a
    /// per-thread load or store belongs in `when(is_on(), ...)`.
    pub fn is_on(&self) -> Value {
        let mask = |wave: super::Wave| self.field(Some(RegOperand::read(wave.mask)), 0, wave.size);
        self.convention.wave.map_or(constant(1, 1), |it| Value::node(Kind::IsOn, 1, &[mask(it)]))
    }

    /// The writes of `body` also reach the threads that are off.
    pub fn in_all_threads(&self, body: impl FnOnce()) {
        let outer = self.is_masked.replace(false);
        body();
        self.is_masked.set(outer);
    }

    /// Goes to the block that the operand names.
    pub fn branch(&self, position: usize) {
        match self.instruction.operands.get(position).and_then(Operand::block) {
            Some(block) => self.transfer(Transfer::Branch(block)),
            None => _ = self.unsupported(),
        }
    }

    pub fn branch_if(&self, condition: Value, position: usize) {
        self.when(condition, || self.branch(position));
    }

    /// A trap that the program asks for, which no pass may drop.
    pub fn trap(&self) {
        self.side_effect("trap", &[]);
        self.transfer(Transfer::Trap);
    }

    /// A fault that the program never meant, such as a division by zero.
    pub fn trap_if(&self, condition: Value) {
        self.when(condition, || self.transfer(Transfer::Trap));
    }

    /// A call's arguments, results and clobbers come from its implicit operands and its mask, and
    /// it leaves the stack pointer as it was. A return's results are its registers after those that
    /// the opcode describes. What else the meaning sets is done before a return or a tail call.
    pub fn transfer(&self, transfer: Transfer) {
        self.act(Action::Transfer { transfer, guard: self.guard.get() });
    }

    /// Something that the world outside sees, in order. A fence or a barrier is one: memory may
    /// change there if the opcode may store or has side effects.
    pub fn side_effect(&self, name: impl Into<String>, inputs: &[Value]) {
        let (name, inputs) = (name.into(), narrow(inputs));
        self.act(Action::SideEffect { name, inputs, guard: self.guard.get() });
    }

    fn act(&self, action: Action) {
        if self.guard.get().as_constant() != Some(0) {
            self.actions.borrow_mut().push(action);
        }
    }

    /// An IEEE operation with a result of `bits` bits. `mode` is zero in the default mode.
    pub fn float(&self, operation: Float, inputs: &[Value], mode: Value, bits: u32) -> Value {
        let mode = self.strict_environment().map_or(mode, |strict| mode.concat(strict));
        Value::apply(Operator::Float(operation), bits, &[inputs, &[mode]].concat())
    }

    /// A function that is known only by its name, and cannot be run. Every form of an instruction
    /// should give it the same name and inputs, immediates and modes among them.
    pub fn operator(&self, name: &str, inputs: &[Value], bits: u32) -> Value {
        self.named(name, inputs, bits, 0)
    }

    /// The same, where the first two inputs may change places.
    pub fn commutative(&self, name: &str, inputs: &[Value], bits: u32) -> Value {
        match inputs {
            [a, b, ..] if a.bits() == b.bits() => {
                self.named(name, inputs, bits, a.bits().div_ceil(MAX_BITS) as u8)
            }
            _ => Arena::spoil(bits),
        }
    }

    fn named(&self, name: &str, inputs: &[Value], bits: u32, commuting: u8) -> Value {
        let widths = inputs.iter().map(|it| it.bits()).collect();
        let name = Name { text: name.into(), part: 0, commuting, widths };
        let mut inputs = narrow(inputs);
        inputs.extend(self.strict_environment());
        Value::in_chunks(bits, |offset, bits| {
            let name = Name { part: offset / MAX_BITS, ..name.clone() };
            Value::node(Kind::Named(name), bits, &inputs)
        })
    }

    /// An instruction without `nofpexcept` sees what calls do to the floating-point mode.
    fn strict_environment(&self) -> Option<Value> {
        let is_strict = self.instruction.is(self.target(), OpcodeTrait::MayRaiseFpException);
        is_strict.then(|| self.registers.float_environment())
    }
}

fn narrow(values: &[Value]) -> Vec<Value> {
    values.iter().flat_map(|value| value.chunks()).map(|chunk| chunk.1).collect()
}

/// The part `index` of what the operand names.
pub fn sub_register(target: &Target, whole: RegOperand, index: SubIndex) -> Option<RegOperand> {
    let sub = if whole.sub.is_whole() { index } else { target.compose(whole.sub, index) };
    match whole.reg {
        Reg::Phys(reg) => Some(RegOperand {
            reg: target.sub_reg(reg, sub)?.into(),
            ..whole.part(SubIndex::WHOLE)
        }),
        _ => sub.is_part().then(|| whole.part(sub)),
    }
}

/// With its offset.
fn symbol(operand: &Operand) -> Option<(Symbol, i64)> {
    let symbol = match operand {
        Operand::Block(block) => return Some((Symbol::Block(*block), 0)),
        Operand::Stack(slot) => return Some((Symbol::Stack(*slot), 0)),
        Operand::JumpTable(number) => return Some((Symbol::JumpTable(*number), 0)),
        Operand::Symbol(symbol) => symbol,
        _ => return None,
    };
    let split = |sign: &str, factor: i64| {
        let (name, offset) = symbol.text.rsplit_once(sign)?;
        Some((name, offset.parse::<i64>().ok()? * factor))
    };
    let (name, offset) = split(" + ", 1).or_else(|| split(" - ", -1)).unwrap_or((&symbol.text, 0));
    let symbol = match symbol.kind {
        SymbolKind::Global | SymbolKind::External => Symbol::Global(name.get(1..)?.into()),
        SymbolKind::ConstantPool => Symbol::ConstantPool(name.rsplit_once('.')?.1.parse().ok()?),
        SymbolKind::Metadata | SymbolKind::Other => Symbol::Other(name.into()),
    };
    Some((symbol, offset))
}

/// The bits of `i32 5`, `float 1.0` or `double 0x3FF0000000000000`.
fn literal(operand: &Operand) -> Option<i128> {
    let Operand::Symbol(symbol) = operand else { return None };
    let (kind, text) = symbol.text.split_once(' ').filter(|_| symbol.kind == SymbolKind::Other)?;
    let hexadecimal = |prefix| u64::from_str_radix(text.strip_prefix(prefix)?, 16).ok();
    let double = || hexadecimal("0x").map(f64::from_bits).or_else(|| text.parse().ok());
    match kind {
        "double" => Some(double()?.to_bits().into()),
        "float" => Some((double()? as f32).to_bits().into()),
        "half" | "bfloat" => hexadecimal("0xH").or_else(|| hexadecimal("0xR")).map(Into::into),
        "i1" if text == "true" || text == "false" => Some(-i128::from(text == "true")),
        _ => kind.strip_prefix('i')?.parse::<u32>().ok().and(text.parse().ok()),
    }
}
