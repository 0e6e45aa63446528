//! The registers that each function names for itself, under `machineFunctionInfo`.

use crate::mir::{Function, Inst, Instruction, Reg, RegFlags, RegOperand, Yaml};
use crate::targets::{PhysReg, RegSet};

const SECTION: &str = "machineFunctionInfo";
const SCRATCH_DESCRIPTOR: &str = "scratchRSrcReg";
const FRAME_POINTER: &str = "frameOffsetReg";
const STACK_POINTER: &str = "stackPtrOffsetReg";
/// The scalar register that the calling convention uses.
const USUAL_NUMBER: usize = 32;

pub fn named_registers(function: &Function) -> Vec<PhysReg> {
    const KEYS: [&str; 7] = [
        SCRATCH_DESCRIPTOR,
        FRAME_POINTER,
        STACK_POINTER,
        "vgprForAGPRCopy",
        "sgprForEXECCopy",
        "longBranchReservedReg",
        "wwmReservedRegs",
    ];
    let info = function.section(SECTION);
    let values = KEYS.iter().filter_map(|key| info?.get(key));
    let names =
        values.flat_map(|value| value.items().iter().chain([value])).filter_map(Yaml::as_text);
    let registers = names.filter_map(|name| function.target().reg_named(name.strip_prefix('$')?));
    registers.collect()
}

/// A dump leaves the section out.
/// Being reserved, they are never `renamable`, and are read with no def or live-in before.
pub fn guess_registers(function: &Function) -> Vec<(&'static str, PhysReg)> {
    let target = function.target();
    let mut unexplained: Vec<PhysReg> = Vec::new();
    for block in function.blocks() {
        let mut known: Vec<PhysReg> = function[block].live_ins.iter().map(|it| it.reg).collect();
        for instruction in function.insts(block).map(|inst| &function[inst]) {
            let is_fixed = |operand: &&RegOperand| !operand.flags.contains(RegFlags::RENAMABLE);
            let reads = instruction.uses().filter(|operand| operand.reads()).filter(is_fixed);
            for reg in reads.filter_map(|operand| operand.reg.phys()) {
                let is_candidate =
                    target.reg_name(reg).starts_with("sgpr") && !unexplained.contains(&reg);
                if is_candidate && !known.iter().any(|&other| target.regs_overlap(reg, other)) {
                    unexplained.push(reg);
                }
            }
            for reg in instruction.defs().filter_map(|def| def.reg.phys()) {
                if !known.contains(&reg) {
                    known.push(reg);
                }
            }
        }
    }
    let find = |is_wanted: fn(&str) -> bool| {
        unexplained.iter().copied().find(|&reg| is_wanted(target.reg_name(reg)))
    };
    let roles = [
        (SCRATCH_DESCRIPTOR, find(|name| name.split('_').count() == 4)),
        (FRAME_POINTER, find(|name| name == "sgpr33")),
        (STACK_POINTER, find(|name| name == "sgpr32")),
    ];
    roles.into_iter().filter_map(|(key, reg)| Some((key, reg?))).collect()
}

/// The tables' spills have a placeholder where the function's own stack pointer belongs.
pub fn with_stack_pointer(function: &Function, mut spill: Instruction) -> Instruction {
    let target = function.target();
    let name = function.section(SECTION).and_then(|info| info.text(STACK_POINTER));
    let pointer = name.and_then(|name| target.reg_named(name.strip_prefix('$')?));
    if let Some((placeholder, pointer)) = target.reg_named("sp_reg").zip(pointer) {
        spill.operands_of_mut(placeholder).for_each(|operand| operand.reg = pointer.into());
    }
    spill
}

/// Spills name the placeholder `$sp_reg` if the function has no stack pointer, and LLVM's verifier
/// rejects that. Gives it a register that nothing uses or is assigned, and returns a spill and that.
pub fn replace_placeholder(function: &mut Function) -> Option<(Inst, PhysReg)> {
    let target = function.target();
    let placeholder = target.reg_named("sp_reg").filter(|_| !function.stack.is_empty())?;
    let is_spill = |&inst: &Inst| {
        function[inst].operands_of(placeholder).any(|operand| !operand.is_implicit())
    };
    let spills: Vec<Inst> = function.all_insts().filter(is_spill).collect();
    let (&first, pointer) = (spills.first()?, unused_register(function)?);
    for spill in spills {
        function.edit(spill, |instruction| {
            instruction.operands_of_mut(placeholder).for_each(|it| it.reg = pointer.into());
        });
    }
    let entry = (STACK_POINTER.into(), Yaml::scalar(format!("${}", target.reg_name(pointer))));
    let others =
        function.section(SECTION).map(|info| info.without(&[STACK_POINTER])).unwrap_or_default();
    function.set_section(SECTION, Yaml::Map([others.entries(), &[entry]].concat()));
    function.reserved = function.isa().reserved_regs(function).into();
    Some((first, pointer))
}

fn unused_register(function: &Function) -> Option<PhysReg> {
    let target = function.target();
    let operands = function.all_insts().flat_map(|inst| function[inst].regs());
    let named = operands.filter_map(|operand| match operand.reg {
        Reg::Virt(reg) => function[reg].assigned,
        other => other.phys(),
    });
    let live_ins = function.blocks().flat_map(|block| &function[block].live_ins);
    let taken: RegSet = named.chain(live_ins.map(|live_in| live_in.reg)).collect();
    let numbered = |number| target.reg_named(&format!("sgpr{number}"));
    let mut candidates =
        (USUAL_NUMBER..).map_while(numbered).chain((0..USUAL_NUMBER).rev().filter_map(numbered));
    candidates.find(|&reg| {
        !function.is_reserved(reg) && !taken.iter().any(|other| target.regs_overlap(reg, other))
    })
}
