//! What a target is told of a join, so that it can refuse it: the arguments of `shouldCoalesce`.

use rustc_hash::FxHashMap;

use crate::mir::{Block, Inst, VReg};
use crate::targets::{RegClass, SubIndex};

/// A copy whose two virtual registers are about to become one.
pub struct Proposal<'a> {
    pub copy: Inst,
    pub source: (VReg, RegClass),
    pub destination: (VReg, RegClass),
    /// Where the destination would lie in the joined register.
    pub destination_place: SubIndex,
    pub class: RegClass,
    /// The instructions at which a register is live, its defs and last uses included.
    pub span: &'a dyn Fn(VReg) -> Vec<Inst>,
}

/// The weight of the wide registers that joins have made in each block. The coalescer keeps it
/// for the target.
pub type WidenedWeights = FxHashMap<Block, u32>;
