//! What the functions that are lowered together have in common: which registers are special, and how.

use rustc_hash::FxHashSet;

use super::LowerOptions;
use super::modes::Modes;
use super::saved::handed_back;
use crate::exec::storage::Storage;
use crate::isa::reserved::has_frame_pointer;
use crate::meaning::{Convention, Span};
use crate::mir::Function;
use crate::targets::{Opcode, OpcodeTrait, PhysReg, RegClass, RegSet};

pub struct Shared {
    pub options: LowerOptions,
    pub is_masked: bool,
    /// These are defined whatever flags and live-in lists say.
    pub reserved: Vec<Span>,
    /// A call leaves these alone, whatever its mask says.
    pub steady: Vec<Span>,
    /// What a function with a lowered frame must hand back, if any function writes it, and a copy
    /// from the entry.
    pub callee_saved: Vec<(PhysReg, Span)>,
    /// Those of the convention that any function writes.
    pub globals: Vec<PhysReg>,
    pub frame_registers: Vec<PhysReg>,
    pub modes: Modes,
    pub has_same_implicit_defs: bool,
    /// No function names a virtual register. Until then, an old value that is kept is an operand.
    pub are_allocated: bool,
    pub virtual_classes: FxHashSet<RegClass>,
}

impl Shared {
    pub fn new(functions: &[&Function], storage: &mut Storage, options: LowerOptions) -> Self {
        let (convention, target) = (storage.convention.clone(), functions[0].target());
        let mask = convention.wave.map(|wave| wave.mask);
        let modes = convention.float_mode.iter().map(|mode| mode.0);
        let handed_on: Vec<PhysReg> = modes.chain(mask).chain(convention.stack_pointer).collect();
        let mut reserved = storage.named.clone();
        reserved.retain(|&reg| functions.iter().any(|it| it.is_reserved(reg)));
        reserved.extend(evidently_reserved(functions[0], storage));
        reserved.extend(handed_on.iter().chain(convention.initial.iter().map(|it| &it.0)));
        // A callee may assign to a global variable that lives in a register.
        let variables = functions[0].subtarget.reserved_by_features();
        let status = status_registers(functions[0], &convention);
        let is_fixed = |reg| {
            !storage.is_written(reg)
                && !status.contains(reg)
                && !variables.iter().any(|&it| target.regs_overlap(it, reg))
        };
        let steady = reserved.iter().copied().filter(|&reg| is_fixed(reg)).chain(handed_on);
        let steady = steady.chain(convention.vector_length);
        let steady = Vec::from_iter(steady.chain(convention.preserved.iter().copied()));
        let steady = steady.into_iter().flat_map(|reg| storage.file.spans(reg)).collect();

        let callee_saved = handed_back(functions, storage);
        let with_copy = |reg| {
            let location = storage.physical(reg);
            (reg, storage.add(location.bits(), location.is_per_thread))
        };
        let callee_saved = callee_saved.into_iter().map(with_copy).collect();
        let implicit_defs = |function: &Function| {
            function.all_insts().filter(|&it| function[it].opcode == Opcode::IMPLICIT_DEF).count()
        };
        Self {
            options,
            is_masked: mask.is_some_and(|mask| options.has_threads_off || storage.is_written(mask)),
            reserved: reserved.into_iter().flat_map(|reg| storage.file.spans(reg)).collect(),
            steady,
            callee_saved,
            globals: convention
                .globals
                .iter()
                .copied()
                .filter(|&reg| storage.is_written(reg))
                .collect(),
            frame_registers: frame_registers(functions, &convention),
            modes: Modes::new(functions, storage),
            virtual_classes: functions
                .iter()
                .flat_map(|it| it.vregs().filter_map(|reg| it[reg].class))
                .collect(),
            are_allocated: functions.iter().all(|it| !it.vregs().any(|reg| it.is_referenced(reg))),
            has_same_implicit_defs: (functions.iter())
                .all(|it| implicit_defs(it) == implicit_defs(functions[0])),
        }
    }
}

/// The stack, frame and base pointers that an instruction writes by name, or by a pop. The pass that lowers the
/// frame has other rules for them, and so has the stack pointer of an `alloca`.
fn frame_registers(functions: &[&Function], convention: &Convention) -> Vec<PhysReg> {
    let first = functions[0];
    let always = first.subtarget.reserved(false);
    let stack = convention.stack_pointer.filter(|_| !first.has_variable_sized_objects());
    // AArch64's tables reserve the frame pointer whether or not there is one.
    let is_pointer = |reg| {
        !always.contains(reg)
            || (first.subtarget.callee_saved().any(|it| it == reg)
                && functions.iter().all(|it| has_frame_pointer(it)))
    };
    let is_for_frame = |&reg: &PhysReg| {
        stack.is_some_and(|it| first.target().regs_overlap(it, reg))
            || (functions.iter().all(|it| it.is_reserved(reg)) && is_pointer(reg))
    };
    let instructions = functions.iter().flat_map(|it| it.all_insts().map(|inst| &it[inst]));
    let defs = instructions.flat_map(|instruction| {
        let is = |fact| instruction.is(first.target(), fact);
        let pops = move || is(OpcodeTrait::MayLoad) && !is(OpcodeTrait::Call);
        instruction.defs().filter(move |it| !it.is_implicit() || pops())
    });
    let written = RegSet::from_iter(defs.filter_map(|it| it.reg.phys()));
    let is_one_phase = functions.iter().all(|it| it.is_frame_lowered() == first.is_frame_lowered());
    written.iter().filter(|reg| is_one_phase && is_for_frame(reg)).collect()
}

/// Those that no allocator hands out, and that the function reads by name, as it may Hexagon's `$usr`.
/// A callee may change them.
fn status_registers(function: &Function, convention: &Convention) -> RegSet {
    let target = function.target();
    let operands = function.all_insts().flat_map(|it| function[it].uses());
    let read =
        RegSet::from_iter(operands.filter(|it| !it.is_implicit()).filter_map(|it| it.reg.phys()));
    let is_status = |&reg: &PhysReg| {
        function.is_reserved(reg)
            && !target.is_constant_reg(reg)
            && !convention.globals.contains(&reg)
            && convention.initial.iter().all(|it| it.0 != reg)
            && !(target.classes())
                .any(|it| target.is_allocatable_class(it) && target.class_contains(it, reg))
    };
    read.iter().filter(is_status).collect()
}

/// Registers that are read, although nothing writes them or lists them as live. LLVM accepts that
/// only of reserved ones, and some calling conventions reserve more than the tables say.
fn evidently_reserved(function: &Function, storage: &Storage) -> Vec<PhysReg> {
    let operands = function.all_insts().flat_map(|it| function[it].uses());
    let read = operands.filter(|it| it.reads() && !it.is_implicit()).filter_map(|it| it.reg.phys());
    let listed = function.blocks().flat_map(|it| &function[it].live_ins).map(|it| it.reg);
    let given: RegSet = listed.chain(storage.written.iter().copied()).collect();
    let is_unknown = |&reg: &PhysReg| {
        !given.contains(reg) && !given.iter().any(|it| function.target().regs_overlap(it, reg))
    };
    RegSet::from_iter(read).iter().filter(is_unknown).collect()
}
