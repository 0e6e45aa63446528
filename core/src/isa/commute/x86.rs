//! X86 instructions whose last immediate says what is done with each input.

use super::change_immediate;
use crate::isa::x86_address;
use crate::mir::{Function, Instruction, Operand};

/// Rewrites the opcode and the immediate now that the operands at `positions` are exchanged.
pub(super) fn compensate(
    function: &Function,
    instruction: &mut Instruction,
    positions: (usize, usize),
) -> Option<()> {
    let target = function.target();
    if x86_address::is_part(target.info(instruction.opcode).operand(positions.1)?) {
        return None;
    }
    let name = target.opcode_name(instruction.opcode);
    let family = name.strip_prefix('V').unwrap_or(name);
    let is = |prefix| family.starts_with(prefix);
    let last = instruction.explicit_operands().len() - 1;
    if is("MOVS") {
        return move_to_blend(function, instruction, name);
    }
    let code = instruction.imm(last)?;
    if let Some(name) = blend_as_move(function, name, code) {
        instruction.opcode = target.opcode_named(&name)?;
        instruction.operands.remove(last);
        return Some(());
    }
    let new_code = match () {
        () if is("CMOV") => code ^ 1,
        () if is("SHLD") || is("SHRD") => {
            let bits: i64 = family.get(4..6)?.parse().ok()?;
            let flags_are_dead = instruction.defs().skip(1).all(|def| def.is_dead());
            let opposite = if is("SHLD") { "SHRD" } else { "SHLD" };
            instruction.opcode = target.opcode_named(&format!("{opposite}{}", &name[4..]))?;
            (flags_are_dead && (1..bits).contains(&code)).then(|| bits - code)?
        }
        () if is("BLEND") || is("PBLEND") => i64::from(!code as i8 & blend_mask(family)),
        () if is("PCLMUL") => (code & 1) << 4 | (code >> 4 & 1),
        () if is("PERM2") => i64::from(code as i8 ^ 0x22),
        () if is("PCOM") && code & 4 == 0 => code & 7 ^ 2,
        () if is("PCMP") && matches!(code & 3, 1 | 2) => code & 7 ^ 7,
        () if is("PCOM") || is("PCMP") => code & 7,
        // Only the EVEX encodings have a predicate for each order of the inputs.
        () if is("CMP") && matches!(code & 3, 1 | 2) => name.contains('Z').then_some(code ^ 15)?,
        () if is("CMP") => code,
        () if is("INSERTPS") => other_insertion(code)?,
        () if is("PTERNLOG") => exchanged_truth_table(code, positions, name.contains('k')),
        () => return None,
    };
    change_immediate(instruction, last, |_| Some(new_code))
}

/// One bit for each element.
fn blend_mask(family: &str) -> i8 {
    match family.trim_end_matches("rri") {
        "BLENDPD" => 0b11,
        "BLENDPS" | "BLENDPDY" | "PBLENDD" => 0b1111,
        _ => -1,
    }
}

/// Taking the low element from the second input is taking all others from the first.
fn move_to_blend(function: &Function, instruction: &mut Instruction, name: &str) -> Option<()> {
    let (name, code) = match (name, function.subtarget.has_feature("sse4.1")) {
        ("MOVSDrr" | "VMOVSDrr", true) => (name.replace("MOVSDrr", "BLENDPDrri"), 0b10),
        ("MOVSSrr" | "VMOVSSrr", true) => (name.replace("MOVSSrr", "BLENDPSrri"), 0b1110),
        ("MOVSDrr", false) => ("SHUFPDrri".into(), 0b10),
        _ => return None,
    };
    instruction.opcode = function.target().opcode_named(&name)?;
    instruction.operands.insert(3, Operand::Imm(code));
    Some(())
}

/// The way back. For a blend it is shorter but slower, so it is taken only for size.
fn blend_as_move(function: &Function, name: &str, code: i64) -> Option<String> {
    let wants_size = function.ir.is_optimized_for_size();
    match (name.trim_start_matches('V'), code) {
        ("SHUFPDrri", 0b10) => Some("MOVSDrr".into()),
        ("BLENDPDrri", 0b10) if wants_size => Some(name.replace("BLENDPDrri", "MOVSDrr")),
        ("BLENDPSrri", 0b1110) if wants_size => Some(name.replace("BLENDPSrri", "MOVSSrr")),
        _ => None,
    }
}

/// With two elements zeroed and one inserted in its own place, the fourth can be inserted instead.
fn other_insertion(code: i64) -> Option<i64> {
    let (zeroed, to, from) = (code & 15, code >> 4 & 3, code >> 6 & 3);
    let kept = (zeroed | 1 << to) ^ 15;
    let index = i64::from(kept.trailing_zeros());
    (to == from && zeroed.count_ones() == 2 && kept.count_ones() == 1)
        .then_some(index << 6 | index << 4 | zeroed)
}

/// A row's number has one bit for each input, the first input highest.
fn exchanged_truth_table(table: i64, (a, b): (usize, usize), has_mask: bool) -> i64 {
    let bit_of = |position: usize| 3 + usize::from(has_mask && position > 1) - position;
    let (a, b) = (bit_of(a), bit_of(b));
    let source = |row: i64| if row >> a & 1 == row >> b & 1 { row } else { row ^ 1 << a ^ 1 << b };
    (0..8).map(|row| (table >> source(row) & 1) << row).sum()
}
