//! What a target must know for neighbouring loads, or stores, to be merged.

use std::ops::RangeInclusive;

use smallvec::SmallVec;

use crate::mir::{Function, Inst, Instruction, Operand, RegOperand, VReg};

/// The half of LLVM's `SILoadStoreOptimizer` that knows opcodes.
pub trait LoadStoreMerger: Sync {
    /// Absent unless the instruction is a load or a store of a kind that has wider forms.
    fn candidate(&self, function: &Function, inst: Inst) -> Option<Candidate>;

    /// Of two candidates with one base. An error says why not, of "them".
    fn offsets_can_be_combined(
        &self,
        function: &Function,
        pair: [Inst; 2],
    ) -> Result<(), &'static str>;

    /// `pair` is in the order of the block. Absent if no instruction takes their registers.
    fn merge_pair(&self, function: &mut Function, pair: [Inst; 2]) -> Option<Merged>;

    /// LLVM's `processBaseWithConstOffset`.
    fn base_with_const_offset(&self, function: &Function, inst: Inst) -> Option<Displaced>;

    /// The code for `base + constant`, and the register that it defines.
    fn compute_base(
        &self,
        function: &mut Function,
        base: [RegOperand; 2],
        constant: i64,
    ) -> Option<(Vec<Instruction>, VReg)>;
}

pub struct Candidate {
    pub inst: Inst,
    /// Absent if the address may differ from one place in the block to another.
    pub base: Option<Base>,
    /// The order in which to look for neighbours.
    pub rank: u32,
}

/// Only candidates with equal bases can be merged.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Base {
    /// The target's number for the kind of instruction.
    pub(super) class: u8,
    pub(super) is_store: bool,
    pub(super) address: SmallVec<[Operand; 4]>,
}

/// The merged access, between the code that prepares its inputs and the copies of its results.
pub struct Merged {
    pub before: Vec<Instruction>,
    pub access: Instruction,
    pub after: Vec<Instruction>,
}

/// An access with offset 0, whose address is a 64-bit sum with a constant.
#[derive(Clone)]
pub struct Displaced {
    /// The low and the high word.
    pub base: [RegOperand; 2],
    pub constant: i64,
    pub address_position: usize,
    pub offset_position: usize,
    /// The offsets that the instruction can encode.
    pub reach: RangeInclusive<i64>,
}
