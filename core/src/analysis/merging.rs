use super::intervals::Liveness;
use super::live_range::LiveInterval;
use super::slots::Slot;
use crate::mir::{Function, VReg};
use crate::target::{LaneMask, SubIndex};
pub fn merge_intervals(
    _: &Function,
    _: &Liveness,
    _: VReg,
    _: &[(SubIndex, LaneMask, LiveInterval); 2],
    _: &[Slot],
) -> Option<LiveInterval> {
    None
}
