//! What the hardware asks beyond the meanings.

use super::vector::Vtype;
use crate::isa::conditions::{Conditions, Facts, Quirk, Site};
use crate::mir::{Function, Inst, RegOperand};
use crate::targets::OpcodeTrait;

pub fn define(conditions: &mut Conditions) {
    conditions.add_alignment("L{H,HU,W,WU,D} S{H,W,D} F{L,S}{H,W,D}", 8, |it| {
        !it.has_feature("unaligned-scalar-mem")
    });
    for (patterns, bytes) in [
        ("Pseudo{VL,VS}{,S}E16* VL{1,2,4,8}RE16*", 2),
        ("Pseudo{VL,VS}{,S}E32* VL{1,2,4,8}RE32*", 4),
        ("Pseudo{VL,VS}{,S}E64* VL{1,2,4,8}RE64*", 8),
    ] {
        conditions.add_alignment(patterns, bytes, |it| !it.has_feature("unaligned-vector-mem"));
    }
    conditions.add("PseudoTAIL", "overwrites `$x6`, which it also passes on.", |site| {
        (0..site.instruction.operands.len()).any(|it| site.reg_name(it) == "x6")
    });
    conditions.add_mode(
        "CSRR*",
        "PseudoV{S{ADD,SUB,MUL},NCLIP}*",
        "The saturating instructions before or after an access of a CSR have changed.",
    );
    conditions.add_quirk(Quirk::Atomic, "AMO* LR_* Pseudo{,Masked}{Atomic,CmpXchg}*");
    conditions.add(
        "PseudoV{SUX,SSE,SSSEG}* !PseudoVSSEG*",
        "stores its elements in any order.",
        |_| true,
    );
    conditions.add("PseudoVSET{,I}VLI*", "sets a `$vtype` that needs 64-bit elements.", |site| {
        let vtype = site.instruction.imm(2).and_then(Vtype::decode);
        site.has_feature("zve32x")
            && !site.has_feature("zve64x")
            && vtype.is_some_and(Vtype::needs_elen_64)
    });
    conditions.add("VMV{1,2,4,8}R_V COPY", "traps unless a `vsetvli` has run.", |site| {
        site.reg_name(0).strip_prefix('v').is_some_and(|it| it.starts_with(char::is_numeric))
            && site.holds_for_function(lists_vtype)
            && site.facts(1, may_lack_vtype) != 0
    });
    conditions.add(
        "F* !FS{H,W} !FMV_X_* Pseudo{FROUND*,VF*,VMF*,RET,CALL*,TAIL*} COPY",
        "reads part of a wider floating-point value, which counts as a NaN unless it is boxed.",
        |site| site.instruction.uses().any(|it| is_unboxed(site, it)),
    );
}

fn is_vtype(function: &Function, operand: &RegOperand) -> bool {
    operand.reg.phys().is_some_and(|reg| function.target().reg_name(reg) == "vtype")
}

/// Instructions list it once the `vsetvli`s are in place.
fn lists_vtype(function: &Function) -> bool {
    function.all_insts().flat_map(|it| function[it].uses()).any(|it| is_vtype(function, it))
}

fn may_lack_vtype(function: &Function, inst: Inst, lacks: Facts) -> Facts {
    if function.is(inst, OpcodeTrait::Call) {
        return 1;
    }
    if function[inst].defs().any(|it| is_vtype(function, it)) { 0 } else { lacks }
}

fn is_unboxed(site: &Site, read: &RegOperand) -> bool {
    let (function, target) = (site.function, site.function.target());
    if let Some(class) = read.reg.virt().and_then(|reg| function[reg].class) {
        return read.sub.is_part() && target.class_name(class).starts_with("fpr");
    }
    float_register(function, read).is_some_and(|(number, narrower)| {
        site.facts(0, unboxed_formats) >> (2 * number) & 3 & !narrower != 0
    })
}

/// Two bits for each register: whether it may hold no boxed half, and no boxed single.
fn unboxed_formats(function: &Function, inst: Inst, before: Facts) -> Facts {
    let instruction = &function[inst];
    let register = |position| float_register(function, instruction.reg(position)?);
    let is_move = instruction.name(function.target()).starts_with("FSGNJ_");
    let moved = register(1).filter(|&it| is_move && register(2) == Some(it));
    let kept = moved.map_or(3, |(number, _)| before >> (2 * number));
    let defs = instruction.defs().filter_map(|it| float_register(function, it));
    defs.fold(before, |facts, (number, unboxed)| {
        facts & !(3 << (2 * number)) | (unboxed & kept) << (2 * number)
    })
}

/// Its number, and the formats that are narrower.
fn float_register(function: &Function, operand: &RegOperand) -> Option<(u32, Facts)> {
    let name = function.target().reg_name(operand.reg.phys()?);
    let (number, format) = name.strip_prefix('f')?.split_once('_')?;
    let narrower = match format {
        "h" => 0b00,
        "f" => 0b01,
        _ => 0b11,
    };
    Some((number.parse().ok().filter(|&it| it < 32)?, narrower))
}
