//! Giving a joined register back the widest class that its remaining operands allow.
//!
//! In LLVM: `MachineRegisterInfo::recomputeRegClass`.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::analysis::editor::Editor;
use crate::mir::{Function, Inst, VReg};
use crate::targets::{RegClass, SubIndex};

pub fn relax(editor: &mut Editor, joined: Vec<(VReg, RegClass)>) {
    let mut known = FxHashMap::default();
    let is_narrowed = |&(_, class): &(VReg, RegClass)| {
        *known.entry(class).or_insert_with(|| is_narrowed(editor.function(), class))
    };
    let regs = BTreeSet::from_iter(joined.into_iter().filter(is_narrowed).map(|(reg, _)| reg));
    for reg in regs {
        if let Some(class) = wider_class(editor.function(), reg) {
            editor.edit_vreg(reg, |data| data.class = Some(class));
        }
    }
}

/// Whether a wider class would give the allocator more to choose from.
fn is_narrowed(function: &Function, class: RegClass) -> bool {
    let widest = function.subtarget.widest_legal_class(class);
    let choices = |class| {
        function.subtarget.allocation_order(class).filter(|&reg| !function.is_reserved(reg)).count()
    };
    widest != class && choices(widest) > choices(class)
}

fn wider_class(function: &Function, reg: VReg) -> Option<RegClass> {
    let subtarget = &function.subtarget;
    let current = function[reg].class.filter(|_| function.is_referenced(reg))?;
    let mut class = subtarget.widest_legal_class(current);

    for inst in function.references(reg).filter(|&inst| !function[inst].is_debug()) {
        for (position, operand) in function.operands_naming(inst, reg) {
            class = match required_class(function, inst, position) {
                Some(required) => {
                    subtarget.joined_class((class, operand.sub), (required, SubIndex::WHOLE))?.class
                }
                None if operand.sub.is_part() => subtarget.class_with_part(class, operand.sub)?,
                None => class,
            };
        }
    }
    Some(class)
}

fn required_class(function: &Function, inst: Inst, position: usize) -> Option<RegClass> {
    let (target, instruction) = (function.target(), &function[inst]);
    if !instruction.is_inline_asm() {
        return function.required_class(inst, position);
    }
    // The class number in the flag word depends on LLVM's version, so the operand keeps what it has.
    let operand = instruction.reg(position)?;
    let class = function[operand.reg.virt()?].class?;
    if operand.sub.is_whole() {
        Some(class)
    } else {
        target.part_classes(class, operand.sub).last()
    }
}
