//! Why a copy stays.

use crate::analysis::joining::Member;
use crate::analysis::slots::Slot;
use crate::mir::{RegOperand, VReg};
use crate::targets::{LaneMask, PhysReg};

/// Why the two sides of a copy cannot be one register.
#[derive(Clone, Copy)]
pub enum Obstacle {
    NoVirtualRegister,
    WithinOneRegister,
    NoCommonClass,
    Target(&'static str),
    Physical(PhysReg),
    ReservedInUse { virt: VReg, phys: PhysReg, slot: Slot },
    TooLarge(VReg),
    Conflict(Conflict),
}

/// A def that destroys lanes which the other side still needs.
#[derive(Clone, Copy)]
pub struct Conflict {
    pub writer: Member,
    pub victim: Member,
    pub lanes: LaneMask,
    pub slot: Slot,
    /// The lanes are not known to be live, but no subrange shows that they are dead.
    pub is_assumed: bool,
}

/// It holds while the slots and the registers that it rests on stay as they are.
pub struct KnownConflict {
    pub conflict: Conflict,
    pub numbering: u32,
    pub revisions: Vec<(VReg, u32)>,
}

/// Why the source's def is not rematerialised.
#[derive(Clone, Copy)]
pub enum Declined {
    NoCheapDef,
    DefIsCopy,
    /// The latest def, which has this operand, is not known to give all the copied lanes.
    OtherLanes(RegOperand),
    ChangedInput(RegOperand),
    /// The def's result cannot be put where the copy puts it.
    DoesNotFit,
}
