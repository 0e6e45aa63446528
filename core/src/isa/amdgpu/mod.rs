//! AMDGPU: `SIInstrInfo` and `SIRegisterInfo`.

mod flags;
mod function_info;
mod masks;
mod meanings;
mod memory;
mod occupancy;
pub mod opcodes;
mod phis;
mod three_address;

use super::families::Family;
use super::guessing::{GuessedTarget, has_any};
use super::meanings::Meanings;
use super::merging::LoadStoreMerger;
use super::spelling::NameKind;
use super::spills::{self, Direction};
use super::three_address::Conversion;
use super::{Isa, branches, build, moves, reserved};
use crate::meaning::Convention;
use crate::mir::{
    Access, Block, Function, Inst, Instruction, Operand, Pointer, Position, RegOperand, Reserved,
    StackSlot, VReg,
};
use crate::targets::{Opcode, OpcodeTrait, PhysReg, RegClass, Subtarget, Target};

pub struct Amdgpu;

impl Isa for Amdgpu {
    /// A scalar load drops the two lowest bits of its address.
    /// LLVM 22 flags DPP opcodes as commutable, but only their first input comes from another thread.
    fn commutes_as_listed(&self, target: &'static Target, instruction: &Instruction) -> bool {
        let info = target.info(instruction.opcode);
        ["dpp_ctrl", "dpp8"].into_iter().all(|name| info.named_operand(name).is_none())
    }

    fn reads_other_threads(&self, target: &'static Target, instruction: &Instruction) -> bool {
        let marks = [
            "_dpp",
            "PERMLANE",
            "MFMA",
            "WMMA",
            "_inreg",
            "IMAGE_SAMPLE",
            "IMAGE_GATHER",
            "IMAGE_GET_LOD",
        ];
        marks.iter().any(|it| instruction.name(target).contains(it))
    }

    fn access_strength(&self, target: &'static Target, instruction: &Instruction) -> u64 {
        // On a plain access, the cache policy is only a hint.
        let is_plain = instruction.memory.iter().any(|it| !it.is_ordered());
        let policy = target.info(instruction.opcode).named_operand("cpol").filter(|_| !is_plain);
        policy.and_then(|position| instruction.imm(position)).unwrap_or(0) as u64
    }

    fn define_meanings(&self, table: &mut Meanings) {
        meanings::define(table);
    }

    fn convention(&self, function: &Function) -> Convention {
        meanings::convention(function)
    }

    fn jumps(&self) -> Option<&'static Family> {
        Some(&opcodes::JUMPS)
    }

    fn unconditional_branch(&self, subtarget: &Subtarget, to: Block) -> Option<Instruction> {
        build::named(subtarget, "S_BRANCH", [Operand::Block(to)])
    }

    /// It keeps the flags of the implicit operands too.
    fn conditional_branch(&self, _: &Subtarget, test: &Instruction, to: Block) -> Instruction {
        Instruction::new(test.opcode, branches::aimed_at(&test.operands, to))
    }

    fn reverse_branch_condition(
        &self,
        _: &'static Target,
        branch: &Instruction,
    ) -> Option<Instruction> {
        Some(Instruction {
            opcode: opcodes::OPPOSITE_BRANCHES.either_way(branch.opcode)?,
            ..branch.clone()
        })
    }

    fn is_non_branch_terminator(&self, opcode: Opcode) -> bool {
        opcodes::MASK_TERMINATORS.contains(opcode)
    }

    fn is_move_reg(&self, target: &'static Target, instruction: &Instruction) -> Option<usize> {
        // With `$m0`, a move's register numbers are only bases.
        let is_indexed = || instruction.uses().any(|operand| is_implicit(target, operand, "m0"));
        (opcodes::MOVES.contains(instruction.opcode) && !is_indexed()).then_some(1)
    }

    fn is_copy_instr(&self, target: &'static Target, instruction: &Instruction) -> Option<usize> {
        opcodes::COPIES
            .contains(instruction.opcode)
            .then(|| moves::source_position(target, instruction))?
    }

    /// Before gfx90a, a copy between accumulators goes through a vector register.
    fn is_indirect_copy(&self, subtarget: &Subtarget, from: PhysReg, to: PhysReg) -> bool {
        [from, to].iter().all(|&reg| subtarget.target.reg_name(reg).starts_with("agpr"))
            && !subtarget.has_feature("gfx90a-insts")
    }

    /// The prologue is the code that switches threads back on.
    fn is_basic_block_prologue(&self, function: &Function, inst: Inst) -> bool {
        let opcode = function[inst].opcode;
        opcodes::PROLOGUE_SPILLS.contains(opcode)
            || (self.modifies_exec(function, inst)
                && opcode != Opcode::COPY
                && !function.is(inst, OpcodeTrait::Terminator))
    }

    fn phi_destination_copy_position(
        &self,
        function: &Function,
        phi: Inst,
        start: Position,
        registers: (VReg, VReg),
    ) -> Position {
        phis::destination_copy_position(function, phi, start, registers)
    }

    fn create_phi_source_copy(
        &self,
        function: &Function,
        position: Position,
        to: RegOperand,
        source: RegOperand,
    ) -> (Position, Instruction) {
        phis::terminator_copy(function, position, to, source)
            .unwrap_or_else(|| (position, Instruction::copy(to, source)))
    }

    fn convert_to_three_address(
        &self,
        function: &mut Function,
        instruction: &Instruction,
    ) -> Option<Conversion> {
        three_address::convert(function, instruction)
    }

    fn is_rematerializable_impl(&self, function: &Function, inst: Inst) -> bool {
        let instruction = &function[inst];
        let (info, memory) = (function.target().info(instruction.opcode), &instruction.memory);
        let is_constant_scalar_load = flags::has_any(info, flags::SMRD)
            && !memory.is_empty()
            && memory.iter().all(|it| it.access.contains(Access::LOAD | Access::INVARIANT));
        let mut implicit = instruction.regs().filter(|operand| operand.is_implicit());
        (flags::has_any(info, flags::SALU | flags::VALU) || is_constant_scalar_load)
            && implicit.all(|operand| operand.is_use() && operand.reg.phys().is_some())
            && !function.is(inst, OpcodeTrait::MayRaiseFpException)
    }

    /// `$exec` only picks the threads that get the result.
    fn is_ignorable_use(&self, function: &Function, inst: Inst, operand: &RegOperand) -> bool {
        let (target, opcode) = (function.target(), function[inst].opcode);
        is_implicit(target, operand, "exec")
            && flags::has_any(target.info(opcode), flags::VALU)
            && !opcodes::CROSS_THREAD.contains(opcode)
    }

    fn store_reg_to_stack_slot(
        &self,
        function: &Function,
        value: RegOperand,
        class: RegClass,
        slot: StackSlot,
    ) -> Option<Instruction> {
        let spill = spills::from_template(function, Direction::Spill, value, class, slot)?;
        Some(function_info::with_stack_pointer(function, spill))
    }

    fn load_reg_from_stack_slot(
        &self,
        function: &Function,
        value: RegOperand,
        class: RegClass,
        slot: StackSlot,
    ) -> Option<Instruction> {
        let reload = spills::from_template(function, Direction::Reload, value, class, slot)?;
        Some(function_info::with_stack_pointer(function, reload))
    }

    /// A scalar spill goes through `$m0` and `$exec`, so it cannot take them.
    fn constrain_spilled_class(&self, target: &Target, class: RegClass) -> Option<RegClass> {
        target.common_sub_class(class, target.class_named("sreg_32_xm0_xexec")?)
    }

    fn assign_stack_pointer(&self, function: &mut Function) -> Option<(Inst, PhysReg)> {
        function_info::replace_placeholder(function)
    }

    fn reserved_regs(&self, function: &Function) -> Reserved {
        Reserved {
            listed: occupancy::with_limits(function, reserved::for_frame(function).listed),
            with_aliases: function_info::named_registers(function),
        }
    }

    fn is_placeholder_register(&self, target: &Target, reg: PhysReg) -> bool {
        matches!(target.reg_name(reg), "private_rsrc_reg" | "sp_reg" | "fp_reg")
    }

    fn scratch_descriptor(
        &self,
        target: &'static Target,
        instruction: &Instruction,
    ) -> Option<PhysReg> {
        if instruction.name(target).starts_with("SCRATCH_") {
            return target.reg_named("flat_scr");
        }
        let position = target.info(instruction.opcode).named_operand("srsrc")?;
        let descriptor = instruction.reg(position)?.reg.phys()?;
        let is_private = instruction.memory.iter().any(|access| access.address_space == 5);
        let has_object = instruction.names_stack_object();
        (is_private || has_object || self.is_placeholder_register(target, descriptor))
            .then_some(descriptor)
    }

    fn are_mem_accesses_trivially_disjoint(
        &self,
        function: &Function,
        a: &Instruction,
        b: &Instruction,
    ) -> bool {
        memory::aliasing::are_trivially_disjoint(function, a, b)
    }

    fn address_spaces_may_alias(&self, first: u32, second: u32) -> bool {
        !memory::aliasing::are_spaces_disjoint(first, second)
    }

    fn is_constant_address_space(&self, space: u32) -> bool {
        matches!(space, 4 | 6)
    }

    fn address_space_for_pseudo_source(&self, pointer: &Pointer) -> u32 {
        const CONSTANT: u32 = 4;
        const PRIVATE: u32 = 5;
        match pointer {
            Pointer::Stack(_) => PRIVATE,
            Pointer::Pseudo(name) if &**name == "stack" => PRIVATE,
            Pointer::Pseudo(name) if !name.starts_with("custom") => CONSTANT,
            _ => 0,
        }
    }

    fn pointer_size_in_bits(&self, _: &Subtarget, address_space: u64) -> u64 {
        match address_space {
            2 | 3 | 5 | 6 => 32,
            7 => 160,
            8 => 128,
            9 => 192,
            _ => 64,
        }
    }

    fn load_store_merger(&self) -> Option<&'static dyn LoadStoreMerger> {
        Some(&memory::LoadStoreOptimizer)
    }

    fn modifies_exec(&self, function: &Function, inst: Inst) -> bool {
        let mut written = function[inst].defs().filter_map(|def| def.reg.phys());
        written.any(|reg| function.target().reg_name(reg).starts_with("exec"))
    }

    fn is_divergent_register(&self, target: &Target, reg: PhysReg) -> bool {
        let name = target.reg_name(reg);
        name.starts_with("vgpr") || name.starts_with("agpr")
    }

    fn is_whole_wave_register(&self, function: &Function, reg: VReg) -> bool {
        function[reg].flags.iter().any(|flag| flag == "WWM_REG")
    }

    /// In a wave of 32 threads, the condition code is only `$vcc_lo`.
    fn implicit_register(&self, subtarget: &Subtarget, reg: PhysReg) -> PhysReg {
        let target = subtarget.target;
        let is_half = target.reg_name(reg) == "vcc" && subtarget.has_feature("wavefrontsize32");
        is_half.then(|| target.reg_named("vcc_lo")).flatten().unwrap_or(reg)
    }

    fn old_names(&self) -> &'static [(NameKind, &'static str, &'static str)] {
        &[
            (NameKind::Class, "vreg_32", "vgpr_32"),
            (NameKind::Class, "vgpr_lo16", "vgpr_16"),
            (NameKind::Class, "vgpr_hi16", "vgpr_16"),
            (NameKind::Mask, "csr_amdgpu_highregs", "csr_amdgpu"),
            (NameKind::Mask, "csr_amdgpu_highregs_with_agprs", "csr_amdgpu_gfx90ainsts"),
            (NameKind::Mask, "csr_amdgpu_si_gfx_with_agprs", "csr_amdgpu_si_gfx_gfx90ainsts"),
            (NameKind::Mask, "csr_amdgpu_allvgprs", "amdgpu_allvgprs"),
            (NameKind::Mask, "csr_amdgpu_allagprs", "amdgpu_allagprs"),
            (NameKind::Mask, "csr_amdgpu_allvectorregs", "amdgpu_allvectorregs"),
            (NameKind::Mask, "csr_amdgpu_allallocatablesregs", "amdgpu_allallocatablesregs"),
        ]
    }

    fn plain_class(&self, target: &Target) -> Option<RegClass> {
        target.class_named("vgpr_32")
    }

    fn guess_function_info(&self, function: &Function) -> Vec<(&'static str, PhysReg)> {
        function_info::guess_registers(function)
    }

    fn fitting_cpu(&self, function: &Function) -> Option<&'static str> {
        masks::fitting_cpu(function)
    }

    fn refine_guess(&self, guess: &mut GuessedTarget, names: &[String]) {
        let has = |wanted| has_any(names, wanted);
        guess.cpu = Some(match () {
            () if has(&["$exec_lo", "$vcc_lo"]) && !has(&["$vcc", "$exec_hi", "$vcc_hi"]) => {
                "gfx1010"
            }
            () if guess.evidence.iter().any(|name| name.ends_with("_align2")) => "gfx90a",
            () => "gfx900",
        });
    }
}

fn is_implicit(target: &Target, operand: &RegOperand, name: &str) -> bool {
    operand.is_implicit() && operand.reg.phys().is_some_and(|reg| target.reg_name(reg) == name)
}
