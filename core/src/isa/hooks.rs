//! The questions that a target can answer, under the names that LLVM gives them.

use super::branches::{self, Exit};
use super::coalescing::{Proposal, WidenedWeights};
use super::families::Family;
use super::guessing::GuessedTarget;
use super::meanings::Meanings;
use super::merging::LoadStoreMerger;
use super::spelling::NameKind;
use super::spills::{self, Direction};
use super::three_address::Conversion;
use super::{commute, moves, remat, reserved};
use crate::meaning::Convention;
use crate::mir::{
    Block, Function, Inst, Instruction, Pointer, Position, Reg, RegOperand, Reserved, StackSlot,
    VReg,
};
use crate::targets::{Opcode, OpcodeTrait, PhysReg, RegClass, Subtarget, Target};

/// Of one kind.
#[derive(Default)]
pub struct PredicationBlocks {
    pub exist: bool,
    /// An instruction whose predicate is not the one that its block gives it.
    pub misfit: Option<Inst>,
    /// One that needs a block, and is in none.
    pub stray: Option<Inst>,
}

/// LLVM's `TargetInstrInfo` and `TargetRegisterInfo`. Every default works from the tables alone,
/// and where they are silent gives the answer with which a pass leaves the code as it is.
#[allow(unused_variables)]
pub trait Isa: Sync {
    // Meanings

    /// Says what the target's own opcodes compute. A row for `COPY` takes the place of the plain
    /// move of bits, unless it does nothing.
    fn define_meanings(&self, table: &mut Meanings) {}

    fn convention(&self, function: &Function) -> Convention {
        Convention::assumed(&function.subtarget)
    }

    /// What an access does for other threads beyond a plain one, as a bit for each thing: it may be
    /// locked, acquire, release or go past a cache. A pass may set more of them, and clear none.
    fn access_strength(&self, target: &'static Target, instruction: &Instruction) -> u64 {
        0
    }

    /// Whether a thread's result depends on other threads, although LLVM may not flag it as convergent.
    fn reads_other_threads(&self, target: &'static Target, instruction: &Instruction) -> bool {
        false
    }

    /// Registers that the instruction reads, and lists only once a pass has put their writes in place.
    fn late_implicit_uses(
        &self,
        target: &'static Target,
        instruction: &Instruction,
    ) -> Vec<PhysReg> {
        Vec::new()
    }

    /// Whether the loads of the bundle at `head` see memory as it was before all of its stores.
    fn loads_before_stores(&self, head: &Instruction) -> bool {
        false
    }

    /// Where one instruction states the predicates of the next few, as Thumb's `IT` does.
    fn predication_blocks(&self, function: &Function) -> Vec<PredicationBlocks> {
        Vec::new()
    }

    /// Whether the opcode promises, as the flag `disjoint` does, that its inputs have no bit in common.
    fn has_disjoint_inputs(&self, opcode: Opcode) -> bool {
        false
    }

    /// Whether those who read the instruction's flags may take it that only some values occur.
    fn sets_some_flags_only(&self, target: &'static Target, instruction: &Instruction) -> bool {
        false
    }

    // Branches

    /// Absent if the block returns, jumps through a register or ends in a way that we cannot rewrite.
    fn analyze_branch(&self, function: &Function, block: Block) -> Option<Exit> {
        branches::analyze_single_test(function, block)
    }

    /// The opcodes of unconditional branches, where the tables do not suffice.
    fn jumps(&self) -> Option<&'static Family> {
        None
    }

    /// Whether the instruction goes to a block, always, and does nothing else.
    fn is_unconditional_branch(&self, target: &'static Target, instruction: &Instruction) -> bool {
        let opcode = instruction.opcode;
        self.jumps()
            .map_or_else(|| branches::is_plain_jump(target, opcode), |it| it.contains(opcode))
            && branches::destination(instruction).is_some()
    }

    /// The instruction that `insertUnconditionalBranch` inserts.
    fn unconditional_branch(&self, subtarget: &Subtarget, to: Block) -> Option<Instruction> {
        branches::listed_jump(subtarget, to)
    }

    /// The instruction that `insertBranch` inserts for the condition of the branch `test`.
    fn conditional_branch(
        &self,
        subtarget: &Subtarget,
        test: &Instruction,
        to: Block,
    ) -> Instruction {
        branches::with_same_test(subtarget, test, to)
    }

    /// Of a conditional branch: the one that is taken exactly when it is not.
    fn reverse_branch_condition(
        &self,
        target: &'static Target,
        branch: &Instruction,
    ) -> Option<Instruction> {
        branches::listed_opposite(target, branch)
    }

    /// Whether a conditional branch may be removed and written anew.
    fn is_analyzable_branch(&self, target: &'static Target, branch: &Instruction) -> bool {
        branches::inverted(target, branch).is_some()
    }

    /// Whether the opcode is a terminator only so that it stays at the end of its block.
    fn is_non_branch_terminator(&self, opcode: Opcode) -> bool {
        false
    }

    // Commuting

    /// The pairs of positions that [`Self::commute_instruction`] may accept, the lower first.
    fn find_commuted_op_indices(
        &self,
        target: &'static Target,
        opcode: Opcode,
    ) -> Vec<(usize, usize)> {
        commute::listed_pairs(target, opcode)
    }

    /// The same computation with two operands exchanged. Ties stay with the positions, and defs stay
    /// as they are. The result may have a constant where only a register can be encoded.
    fn commute_instruction(
        &self,
        function: &Function,
        instruction: &Instruction,
        first: usize,
        second: usize,
    ) -> Option<Instruction> {
        commute::commuted(function, instruction, (first.min(second), first.max(second)))
    }

    /// Whether the tables are right about how the instruction commutes. If not, only
    /// [`Self::commute_instruction_impl`] can commute it.
    fn commutes_as_listed(&self, target: &'static Target, instruction: &Instruction) -> bool {
        true
    }

    /// Where the tables do not say: rewrites what else must change now that the operands at
    /// `positions` are exchanged.
    fn commute_instruction_impl(
        &self,
        function: &Function,
        instruction: &mut Instruction,
        positions: (usize, usize),
    ) -> Option<()> {
        None
    }

    /// Whether the target would rather have the first two inputs exchanged, if it has a preference.
    fn has_commute_preference(&self, function: &Function, inst: Inst) -> Option<bool> {
        None
    }

    // Copies and constants

    /// Of one of the target's own opcodes: the position of the operand that it moves to operand 0.
    fn is_move_reg(&self, target: &'static Target, instruction: &Instruction) -> Option<usize> {
        moves::flagged_source(target, instruction)
    }

    /// The position of the source of a `COPY`, or of a move that LLVM's passes treat as one.
    fn is_copy_instr(&self, target: &'static Target, instruction: &Instruction) -> Option<usize> {
        moves::source_position(target, instruction)
    }

    /// Whether `copyPhysReg` needs a third register.
    fn is_indirect_copy(&self, subtarget: &Subtarget, from: PhysReg, to: PhysReg) -> bool {
        false
    }

    fn is_zero_register(&self, target: &Target, reg: PhysReg) -> bool {
        false
    }

    /// The widest register that a write of `low` can clear, although the MIR does not say so:
    /// `$rax` for `$eax`.
    fn zero_extended_register(&self, target: &Target, low: PhysReg) -> Option<PhysReg> {
        None
    }

    /// Of an instruction with no meaning: whether a physical def can keep some of its old value,
    /// as a predicated write or a sticky flag does.
    fn may_keep_old_value(
        &self,
        function: &Function,
        instruction: &Instruction,
        def: &RegOperand,
    ) -> bool {
        let info = function.target().info(instruction.opcode);
        let is_condition = |(position, operand): (usize, &RegOperand)| {
            operand.reg != Reg::None && info.operand(position).is_some_and(|it| it.is_predicate())
        };
        def.is_implicit() || instruction.regs_with_positions().any(is_condition)
    }

    /// Whether the opcode, where it writes `low`, may clear the rest of a wider register.
    fn clears_super_register(&self, target: &'static Target, opcode: Opcode, low: PhysReg) -> bool {
        !target.is_shared_opcode(opcode)
    }

    // PHIs

    /// Whether the instruction, at the start of a block, must run before any copy does.
    fn is_basic_block_prologue(&self, function: &Function, inst: Inst) -> bool {
        false
    }

    /// Where `createPHIDestinationCopy` puts the copy from `carrier` to `result` that replaces
    /// `phi`, given that `start` is past the prologue.
    fn phi_destination_copy_position(
        &self,
        function: &Function,
        phi: Inst,
        start: Position,
        (result, carrier): (VReg, VReg),
    ) -> Position {
        start
    }

    /// The copy that hands `source` to a PHI, and its place.
    fn create_phi_source_copy(
        &self,
        function: &Function,
        position: Position,
        to: RegOperand,
        source: RegOperand,
    ) -> (Position, Instruction) {
        (position, Instruction::copy(to, source))
    }

    /// Whether the opcode ends its block and defines a value that cannot be copied after it.
    fn is_unspillable_terminator(&self, opcode: Opcode) -> bool {
        false
    }

    // Two-address instructions and coalescing

    /// It may add registers to the function and narrow their classes, but changes no instruction.
    fn convert_to_three_address(
        &self,
        function: &mut Function,
        instruction: &Instruction,
    ) -> Option<Conversion> {
        None
    }

    /// The class of the register that [`Self::unfold_memory_operand`] needs.
    fn class_after_memory_unfold(
        &self,
        subtarget: &Subtarget,
        instruction: &Instruction,
    ) -> Option<RegClass> {
        None
    }

    /// The load into `loaded`, and the instruction that reads it instead of memory.
    fn unfold_memory_operand(
        &self,
        subtarget: &Subtarget,
        instruction: &Instruction,
        loaded: Reg,
    ) -> Option<[Instruction; 2]> {
        None
    }

    /// An error says why the copy should stay, although its registers could be joined.
    fn should_coalesce(
        &self,
        function: &Function,
        join: &Proposal,
        widened: &mut WidenedWeights,
    ) -> Result<(), &'static str> {
        Ok(())
    }

    // Rematerialisation

    /// Of an opcode that is flagged so: whether the instruction can be rematerialised wherever its
    /// inputs keep their values, even if it fails the generic test.
    fn is_rematerializable_impl(&self, function: &Function, inst: Inst) -> bool {
        false
    }

    fn is_as_cheap_as_a_move(&self, function: &Function, inst: Inst) -> bool {
        function.is(inst, OpcodeTrait::CheapAsAMove)
    }

    /// Whether the operand does not affect the result.
    fn is_ignorable_use(&self, function: &Function, inst: Inst, operand: &RegOperand) -> bool {
        false
    }

    /// An instruction with the result of `inst`, for a place where `is_free` tells which physical
    /// registers may be overwritten.
    fn rematerialize(
        &self,
        function: &Function,
        inst: Inst,
        is_free: &dyn Fn(PhysReg) -> bool,
    ) -> Instruction {
        remat::duplicate(&function[inst])
    }

    // Spills

    /// `value` is a register of `class`, or a sub-register that is one.
    fn store_reg_to_stack_slot(
        &self,
        function: &Function,
        value: RegOperand,
        class: RegClass,
        slot: StackSlot,
    ) -> Option<Instruction> {
        spills::from_template(function, Direction::Spill, value, class, slot)
    }

    fn load_reg_from_stack_slot(
        &self,
        function: &Function,
        value: RegOperand,
        class: RegClass,
        slot: StackSlot,
    ) -> Option<Instruction> {
        spills::from_template(function, Direction::Reload, value, class, slot)
    }

    /// What spills or reloads in place of `opcode` where the stack is not aligned.
    fn unaligned_spill_opcode(&self, opcode: Opcode) -> Option<Opcode> {
        None
    }

    /// A narrower class that a spilled register must have, beyond what the opcodes ask.
    fn constrain_spilled_class(&self, target: &Target, class: RegClass) -> Option<RegClass> {
        None
    }

    /// After allocation: gives the function a stack pointer if its spills need one and it names
    /// none. Returns such a spill, and the register.
    fn assign_stack_pointer(&self, function: &mut Function) -> Option<(Inst, PhysReg)> {
        None
    }

    // Reserved registers

    fn reserved_regs(&self, function: &Function) -> Reserved {
        reserved::for_frame(function)
    }

    /// The stack pointer's own alignment, on targets that need a frame pointer to give it more.
    fn stack_align(&self, subtarget: &Subtarget) -> Option<u64> {
        None
    }

    /// Whether the function needs a third pointer to reach its stack objects.
    fn has_base_pointer(&self, function: &Function) -> bool {
        reserved::has_realigned_varying_frame(function)
    }

    fn base_register(&self, subtarget: &Subtarget) -> Option<PhysReg> {
        None
    }

    /// Whether instruction selection names `reg` in place of a register that is chosen later.
    fn is_placeholder_register(&self, target: &Target, reg: PhysReg) -> bool {
        false
    }

    // Memory

    /// The registers that say where the stack is, if the instruction reaches it through such.
    fn scratch_descriptor(
        &self,
        target: &'static Target,
        instruction: &Instruction,
    ) -> Option<PhysReg> {
        None
    }

    /// From the instructions alone, without their memory operands.
    fn are_mem_accesses_trivially_disjoint(
        &self,
        function: &Function,
        a: &Instruction,
        b: &Instruction,
    ) -> bool {
        false
    }

    fn address_spaces_may_alias(&self, first: u32, second: u32) -> bool {
        true
    }

    /// Whether no program may change the memory that it reads through this address space.
    fn is_constant_address_space(&self, space: u32) -> bool {
        false
    }

    /// The address space of memory that is not an IR value.
    fn address_space_for_pseudo_source(&self, pointer: &Pointer) -> u32 {
        0
    }

    fn pointer_size_in_bits(&self, subtarget: &Subtarget, address_space: u64) -> u64 {
        subtarget.pointer_bits(address_space).into()
    }

    fn load_store_merger(&self) -> Option<&'static dyn LoadStoreMerger> {
        None
    }

    // Threads, on a target that runs several in step

    /// Whether the instruction switches threads on or off.
    fn modifies_exec(&self, function: &Function, inst: Inst) -> bool {
        false
    }

    /// Whether each thread has its own value in `reg`.
    fn is_divergent_register(&self, target: &Target, reg: PhysReg) -> bool {
        false
    }

    /// Whether the register's values matter even in the threads that are off.
    fn is_whole_wave_register(&self, function: &Function, reg: VReg) -> bool {
        false
    }

    // Reading and printing

    /// The register that `fixImplicitOperands` puts in place of an opcode's implicit `reg`.
    fn implicit_register(&self, subtarget: &Subtarget, reg: PhysReg) -> PhysReg {
        reg
    }

    /// The comment that llc prints after an immediate: `CC::eq`, `e32`.
    fn create_mir_operand_comment(
        &self,
        target: &'static Target,
        instruction: &Instruction,
        position: usize,
    ) -> Option<String> {
        None
    }

    /// Each name that an earlier LLVM used, and LLVM 22's. Only renamings that kept the meaning,
    /// and for an opcode the operand list, belong here.
    fn old_names(&self) -> &'static [(NameKind, &'static str, &'static str)] {
        &[]
    }

    /// The class for a register of which nothing is known.
    fn plain_class(&self, target: &Target) -> Option<RegClass> {
        let classes = target.classes().filter(|&class| target.is_allocatable_class(class));
        classes.min_by_key(|&class| std::cmp::Reverse(target.member_count(class)))
    }

    /// The registers that `machineFunctionInfo` would name, by key, for a dump that leaves it out.
    fn guess_function_info(&self, function: &Function) -> Vec<(&'static str, PhysReg)> {
        Vec::new()
    }

    /// If the code was plainly made for another kind of processor than its subtarget: one of that kind.
    fn fitting_cpu(&self, function: &Function) -> Option<&'static str> {
        None
    }

    /// Picks a closer triple or a CPU, given all the `names` in the text.
    fn refine_guess(&self, guess: &mut GuessedTarget, names: &[String]) {}
}
