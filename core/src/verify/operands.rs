//! Each instruction against its opcode's description.

use super::Report;
use crate::mir::{Function, Inst, Instruction, Operand, Reg, RegFlags, RegOperand, VReg};
use crate::targets::{Opcode, OpcodeTrait, PhysReg, RegClass};
use crate::text::print::{operand_text, register_name};

const IMMEDIATE_KIND: u8 = 1;
const REGISTER_KIND: u8 = 2;

pub fn check(function: &Function, report: &mut Report) {
    for inst in function.all_insts() {
        let mut checker = Checker { function, inst, instruction: &function[inst], report };
        if checker.has_described_count() {
            checker.described_operands();
            checker.implicit_operands();
            checker.index_operands();
        }
        for (position, operand) in
            function[inst].regs_with_positions().filter(|_| !function[inst].is_debug())
        {
            checker.register(position, operand);
        }
    }
}

struct Checker<'a, 'b, 'c> {
    function: &'a Function,
    inst: Inst,
    instruction: &'a Instruction,
    report: &'b mut Report<'c>,
}

impl Checker<'_, '_, '_> {
    fn name(&self) -> &str {
        self.instruction.name(self.function.target())
    }

    fn has_described_count(&mut self) -> bool {
        let info = self.function.target().info(self.instruction.opcode);
        let (described, explicit) = (info.operands().len(), self.instruction.explicit_operands());
        let is_extra = |operand: &Operand| {
            operand.reg().is_some_and(|extra| extra.reg != Reg::None && !extra.is_implicit())
        };
        let has_extra =
            !info.is(OpcodeTrait::Variadic) && explicit.iter().skip(described).any(is_extra);
        // LLVM lets an implicit operand stand in for the last one of a variadic opcode.
        let may_lack_one =
            info.is(OpcodeTrait::Variadic) && self.instruction.operands.len() >= described;
        let fits = explicit.len() + usize::from(may_lack_one) >= described && !has_extra;
        if !fits {
            self.report.error(
                self.inst,
                format!(
                    "`{}` takes {described} explicit operands, and has {}",
                    self.name(),
                    explicit.len()
                ),
            );
        }
        fits
    }

    fn described_operands(&mut self) {
        let info = self.function.target().info(self.instruction.opcode);
        let variadic_from =
            info.operands().len().saturating_sub(usize::from(info.is(OpcodeTrait::Variadic)));
        for (position, (described, operand)) in
            info.operands().zip(&self.instruction.operands).enumerate()
        {
            let is_def_position = position < info.def_count() && !self.has_optional_result();
            let wanted = match operand.reg() {
                None if is_def_position => "a register that it defines",
                Some(reg) if is_def_position && !reg.is_def() && !described.is_optional_def() => {
                    "a def"
                }
                _ if position < info.def_count() || position >= variadic_from => continue,
                Some(reg)
                    if reg.is_def()
                        && !described.is_optional_def()
                        && !info.is(OpcodeTrait::VariadicOperandsAreDefs) =>
                {
                    "a use"
                }
                Some(_) if described.kind() == IMMEDIATE_KIND => "an immediate",
                None if described.kind() == REGISTER_KIND
                    && !matches!(operand, Operand::Stack(_)) =>
                {
                    "a register"
                }
                _ => continue,
            };
            self.report.error(
                self.inst,
                format!("operand {position} of `{}` must be {wanted}", self.name()),
            );
        }
    }

    fn has_optional_result(&self) -> bool {
        matches!(
            self.instruction.opcode,
            Opcode::PATCHPOINT | Opcode::STATEPOINT | Opcode::FAULTING_OP
        )
    }

    /// A call may have any implicit operands, since its convention decides them.
    fn implicit_operands(&mut self) {
        let (function, instruction) = (self.function, self.instruction);
        let info = function.target().info(instruction.opcode);
        let defs = info.implicit_defs().map(|reg| (reg, true));
        for (listed, is_def) in defs
            .chain(info.implicit_uses().map(|reg| (reg, false)))
            .filter(|_| !info.is(OpcodeTrait::Call))
        {
            let reg = function.isa().implicit_register(&function.subtarget, listed);
            if !instruction
                .operands_of(reg)
                .chain(instruction.operands_of(listed))
                .any(|operand| operand.is_def() == is_def)
            {
                let missing = format!(
                    "implicit{} {}",
                    if is_def { "-def" } else { "" },
                    register_name(function, reg)
                );
                self.report
                    .error(self.inst, format!("`{}` lacks `{missing}`", self.name()))
                    .fix(format!("add `{missing}`"));
            }
        }
    }

    fn index_operands(&mut self) {
        let instruction = self.instruction;
        let is_pair = |pair: &[Operand]| matches!(pair, [Operand::Reg(_), Operand::SubIndex(_)]);
        match instruction.opcode {
            Opcode::REG_SEQUENCE
                if !instruction.explicit_operands()[1..].chunks(2).all(is_pair) =>
            {
                self.report.error(
                    self.inst,
                    "a REG_SEQUENCE takes pairs of a register and a sub-register index".into(),
                );
            }
            Opcode::REG_SEQUENCE if instruction.reg(0).is_some_and(|def| def.sub.is_part()) => {
                self.report.error(self.inst, "a REG_SEQUENCE defines a whole register".into());
            }
            Opcode::INSERT_SUBREG => {
                let inserted = instruction.reg(2).and_then(|value| self.bits(value));
                let room = instruction
                    .sub_index(3)
                    .and_then(|index| self.function.subtarget.index_bits(index).1);
                if let Some((inserted, room)) =
                    inserted.zip(room).filter(|(inserted, room)| inserted > room)
                {
                    self.report.error(
                        self.inst,
                        format!("this inserts {inserted} bits at an index of {room} bits"),
                    );
                }
            }
            _ => {}
        }
    }

    fn bits(&self, operand: &RegOperand) -> Option<u32> {
        let subtarget = &self.function.subtarget;
        if operand.sub.is_part() {
            return subtarget.index_bits(operand.sub).1;
        }
        Some(subtarget.class_bits(self.function[operand.reg.virt()?].class?))
    }

    fn register(&mut self, position: usize, operand: &RegOperand) {
        let function = self.function;
        let described = function
            .target()
            .info(self.instruction.opcode)
            .operand(position)
            .filter(|_| !operand.is_implicit());
        let wanted = described.and_then(|described| function.subtarget.operand_class(described));
        match operand.reg {
            Reg::None => {}
            Reg::Phys(reg) => self.physical(reg, operand, wanted),
            Reg::Virt(reg) => self.virtual_register(reg, operand, wanted),
        }
    }

    fn physical(&mut self, reg: PhysReg, operand: &RegOperand, wanted: Option<RegClass>) {
        let (function, target) = (self.function, self.function.target());
        let name = || register_name(function, reg);
        if let Some(class) = wanted.filter(|&class| !target.class_contains(class, reg)) {
            self.report.error(
                self.inst,
                format!(
                    "`{}` needs a `{}` here, and `{}` is not one",
                    self.name(),
                    target.class_name(class),
                    name()
                ),
            );
        }
        if operand.flags.contains(RegFlags::RENAMABLE) && function.is_reserved(reg) {
            self.report
                .error(self.inst, format!("`{}` is reserved, so it cannot be `renamable`", name()))
                .fix("remove `renamable`");
        }
        let tied_def = operand
            .tied_to
            .and_then(|def| self.instruction.reg(def.into()))
            .filter(|_| !self.instruction.is_inline_asm());
        if let Some(def) = tied_def.filter(|def| def.reg.phys().is_some_and(|other| other != reg)) {
            let message = format!(
                "`{}` is tied to the def `{}`, so they must be one register",
                name(),
                operand_text(function, def)
            );
            self.report.error(self.inst, message);
        }
    }

    fn virtual_register(&mut self, reg: VReg, operand: &RegOperand, wanted: Option<RegClass>) {
        let (function, target) = (self.function, self.function.target());
        let text = || operand_text(function, operand);
        if operand.is_def() && operand.is_undef() && operand.sub.is_whole() {
            self.report
                .error(
                    self.inst,
                    format!(
                        "`undef` on a def of all of `{}` has no other lanes to speak of",
                        text()
                    ),
                )
                .fix("remove `undef`");
        }
        let Some(class) = function[reg].class else { return };
        let class_name = target.class_name(class);
        if !target.is_allocatable_class(class) && operand.is_def() {
            self.report.error(
                self.inst,
                format!("`{}` has the class `{class_name}`, which is not allocatable", text()),
            );
        }
        if !target.class_has_index(class, operand.sub) {
            let index = target.sub_index_name(operand.sub);
            let finding = self.report.error(
                self.inst,
                format!("`{}`: not every `{class_name}` has a `{index}`", text()),
            );
            match target.sub_class_with_index(class, operand.sub) {
                Some(narrower) => {
                    finding.fix(format!("give it the class `{}`", target.class_name(narrower)))
                }
                None => {
                    finding.message = format!("`{}`: a `{class_name}` has no `{index}`", text())
                }
            }
        } else if let Some(wanted) =
            wanted.filter(|&wanted| !target.parts_lie_in(class, operand.sub, wanted))
        {
            let message = format!(
                "`{}` needs a `{}` here, and `{}` is {}a `{class_name}`",
                self.name(),
                target.class_name(wanted),
                text(),
                if operand.sub.is_part() { "a sub-register of " } else { "" }
            );
            let finding = self.report.error(self.inst, message);
            if let Some(narrower) = target.matching_super_class(class, wanted, operand.sub) {
                finding.fix(format!("give it the class `{}`", target.class_name(narrower)));
            }
        }
    }
}
