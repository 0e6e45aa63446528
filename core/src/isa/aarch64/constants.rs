//! What the instructions that make a constant cost.

use super::opcodes::{CONSTANTS, Constant};
use crate::mir::Instruction;

/// Absent where the opcode's flag decides.
pub fn is_cheap(instruction: &Instruction) -> Option<bool> {
    match CONSTANTS.get(instruction.opcode)? {
        Constant::Word => Some(true),
        Constant::DoubleWord => Some(instruction.imm(1).is_some_and(takes_two_moves)),
    }
}

/// Whether two instructions build the constant: a first that sets all of it, and one that patches 16 bits.
fn takes_two_moves(value: i64) -> bool {
    let value = value as u64;
    let shifts = [0, 16, 32, 48];
    let count = |chunk: u64| shifts.iter().filter(|&&at| value >> at & 0xffff == chunk).count();
    let is_one_patch_away = |at: u32| {
        let rest = value & !(0xffff << at);
        [0, u64::MAX, value.rotate_left(32)]
            .into_iter()
            .any(|filling| is_bit_pattern(rest | filling & 0xffff << at))
    };
    count(0) >= 2 || count(0xffff) >= 2 || shifts.into_iter().any(is_one_patch_away)
}

/// Whether the value repeats one rotated run of ones, as a logical immediate does.
fn is_bit_pattern(value: u64) -> bool {
    let runs = (value ^ value.rotate_left(1)).count_ones() / 2;
    runs.is_power_of_two() && value == value.rotate_left(64 / runs)
}
