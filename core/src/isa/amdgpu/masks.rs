//! The size of a wave, by the masks in the code. A dump does not name its processor.

use crate::mir::{Function, Instruction, Reg};

/// Absent unless all masks are of another size than the subtarget's waves.
pub fn fitting_cpu(function: &Function) -> Option<&'static str> {
    let is_wave32 = function.subtarget.has_feature("wavefrontsize32");
    let masks = function.all_insts().filter_map(|it| has_32_bit_mask(function, &function[it]));
    let mut masks = masks.peekable();
    (masks.peek().is_some() && masks.all(|it| it != is_wave32)).then_some(if is_wave32 {
        "gfx900"
    } else {
        "gfx1010"
    })
}

/// Absent if the instruction writes no mask, or one of either size.
fn has_32_bit_mask(function: &Function, instruction: &Instruction) -> Option<bool> {
    let target = function.target();
    let position = match instruction.name(target) {
        "SI_IF" | "SI_ELSE" | "S_AND_SAVEEXEC_B32" | "S_AND_SAVEEXEC_B64" => 0,
        name if name.starts_with("V_") => target.info(instruction.opcode).named_operand("sdst")?,
        _ => return None,
    };
    let mask = instruction.reg(position).filter(|it| it.sub.is_whole())?;
    match mask.reg {
        Reg::Virt(reg) => match target.class_name(function[reg].class?).split('_').nth(1)? {
            "32" => Some(true),
            "64" => Some(false),
            _ => None,
        },
        Reg::Phys(reg)
            if target.reg_name(reg).starts_with("sgpr") && !function.is_reserved(reg) =>
        {
            Some(!target.reg_name(reg).contains('_'))
        }
        _ => None,
    }
}
