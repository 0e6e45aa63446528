//! Classes for registers that have none, or one that the tables lack.

use std::cmp::Reverse;

use lanescope_protocol::Diagnostic;

use super::builder::Builder;
use super::completion::listed;
use crate::isa;
use crate::mir::{Function, Reg, RegOperand, VReg};
use crate::targets::{Opcode, RegClass, SubIndex};
use crate::text::print::register_name;

impl Builder<'_, '_> {
    /// Gives a class to each register in `regs`, and says which.
    pub fn assume_classes(&mut self, mut regs: Vec<VReg>) {
        let all = regs.clone();
        // A copy passes a class on, so one answer can lead to another.
        for _ in 0..4 {
            regs.retain(|&reg| {
                self.function[reg].class = implied_class(&self.function, reg);
                self.function[reg].class.is_none()
            });
        }
        for reg in regs {
            self.function[reg].class = class_by_indexes(&self.function, reg);
        }
        let function = &self.function;
        let described = all.iter().filter_map(|&reg| {
            let class = function.target().class_name(function[reg].class?);
            Some(format!("`{}:{class}`", register_name(function, reg)))
        });
        let described: Vec<String> = described.collect();
        if !described.is_empty() {
            let message = format!("classes are assumed: {}", listed(&described));
            self.diagnostics.push(Diagnostic::warning(message).at(self.first_mention(all[0])));
        }
    }
}

/// What the instructions that name all of `reg` ask of it.
fn implied_class(function: &Function, reg: VReg) -> Option<RegClass> {
    let target = function.target();
    let (mut required, mut copied) = (None, None);
    for inst in function.references(reg) {
        let instruction = &function[inst];
        let is_whole = |operand: &RegOperand| operand.sub.is_whole();
        let own =
            instruction.regs_with_positions().filter(|(_, operand)| operand.reg == reg.into());
        for (position, _) in own.filter(|(_, operand)| is_whole(operand) && !operand.is_implicit())
        {
            let described = target.info(instruction.opcode).operand(position);
            if let Some(class) = described.and_then(|info| function.subtarget.operand_class(info)) {
                let narrowed = required.and_then(|earlier| target.common_sub_class(earlier, class));
                required = narrowed.or(required).or(Some(class));
            } else if instruction.opcode == Opcode::COPY || instruction.is_phi() {
                let mut others = instruction.regs().filter(|other| !other.is_implicit());
                copied = copied.or_else(|| others.find_map(|other| class_of(function, other)));
            } else if instruction.opcode == Opcode::REG_SEQUENCE && position > 0 {
                let part = instruction.reg(0).zip(instruction.sub_index(position + 1));
                copied = copied.or_else(|| class_of(function, &part?.0.part(part?.1)));
            }
        }
    }
    let Some(required) = required else { return copied };
    copied.filter(|&class| target.is_sub_class(class, required)).or_else(|| {
        let own = Some(required).filter(|&class| target.is_allocatable_class(class));
        own.or_else(|| roomiest(function, target.sub_classes(required)))
    })
}

fn class_of(function: &Function, operand: &RegOperand) -> Option<RegClass> {
    let target = function.target();
    let holders = |reg| target.classes().filter(move |&class| target.class_contains(class, reg));
    match operand.reg {
        Reg::Virt(reg) if operand.sub.is_whole() => function[reg].class,
        Reg::Virt(reg) => {
            let member = target.members(function[reg].class?).next()?;
            roomiest(function, holders(target.sub_reg(member, operand.sub)?))
        }
        Reg::Phys(reg) => roomiest(function, holders(reg)),
        Reg::None => None,
    }
}

/// The narrowest class that has every index that `reg` is named with.
fn class_by_indexes(function: &Function, reg: VReg) -> Option<RegClass> {
    let target = function.target();
    let mut indexes: Vec<SubIndex> = Vec::new();
    let mut parts: Vec<(SubIndex, RegClass)> = Vec::new();
    for instruction in function.references(reg).map(|inst| &function[inst]) {
        indexes.extend(instruction.operands_of(reg).map(|operand| operand.sub));
        let own = instruction.regs_with_positions().filter(|it| it.1.reg == reg.into());
        parts.extend(own.filter(|it| it.1.sub.is_part()).filter_map(|(position, operand)| {
            let described = target.info(instruction.opcode).operand(position)?;
            Some((operand.sub, function.subtarget.operand_class(described)?))
        }));
        if instruction.reg(0).is_some_and(|def| def.reg == reg.into()) {
            indexes.extend(instruction.operands.iter().filter_map(|operand| operand.sub_index()));
        }
    }
    indexes.retain(|index| index.is_part());
    indexes.sort();
    indexes.dedup();
    parts.dedup();
    let fits = |class: &RegClass| {
        indexes.iter().all(|&index| target.class_has_index(*class, index))
            && parts.iter().all(|&(index, part)| target.parts_lie_in(*class, index, part))
    };
    let plain = isa::of(target).plain_class(target);
    plain.filter(fits).or_else(|| roomiest(function, target.classes().filter(fits))).or(plain)
}

/// Of the narrowest allocatable classes, one of the target's plain kind with the most members.
fn roomiest(function: &Function, classes: impl Iterator<Item = RegClass>) -> Option<RegClass> {
    let target = function.target();
    let kind = |class| target.class_name(class).bytes().next();
    let plain = isa::of(target).plain_class(target).and_then(kind);
    classes.filter(|&class| target.is_allocatable_class(class)).min_by_key(|&class| {
        let name = target.class_name(class);
        let is_mixed = name.starts_with("av_") || name.contains("_with_") || name.contains("_and_");
        let bits = function.subtarget.class_bits(class);
        (bits, is_mixed, kind(class) != plain, Reverse(target.member_count(class)), name.len())
    })
}
