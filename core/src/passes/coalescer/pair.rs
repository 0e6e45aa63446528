//! What a copy connects, and what register could hold both of its sides.
//!
//! In LLVM: `CoalescerPair`.

use super::obstacle::Obstacle;
use crate::analysis::joining::Member;
use crate::mir::{Function, Inst, Reg, RegOperand, VReg};
use crate::targets::{JoinedClass, Opcode, PhysReg, RegClass};

/// A `COPY`, or a `SUBREG_TO_REG` seen as a copy into a sub-register.
#[derive(Clone, Copy)]
pub struct CopyOperands {
    pub inst: Inst,
    pub to: RegOperand,
    pub from: RegOperand,
}

impl CopyOperands {
    /// A copy in a bundle, or one that writes a second register, is more than a copy.
    #[inline]
    pub fn of(function: &Function, inst: Inst) -> Option<Self> {
        let instruction = &function[inst];
        let (to, from) = match instruction.opcode {
            Opcode::COPY => (*instruction.reg(0)?, *instruction.reg(1)?),
            Opcode::SUBREG_TO_REG => {
                let last = instruction.explicit_operands().len().checked_sub(1)?;
                let (to, index) = (instruction.reg(0)?, instruction.sub_index(last)?);
                let from = instruction.reg(last.checked_sub(1)?)?;
                (to.part(function.target().compose(to.sub, index)), *from)
            }
            _ => return None,
        };
        let writes_one = to.reg.phys().is_some()
            || instruction.operands.len() == 2
            || instruction.defs().all(|def| def.reg == to.reg || def.is_dead());
        (function.is_unbundled(inst) && writes_one && to.is_def() && from.is_use())
            .then_some(Self { inst, to, from })
    }

    pub fn is_full(&self) -> bool {
        self.to.sub.is_whole() && self.from.sub.is_whole()
    }

    /// The destination and the source, if both are virtual.
    pub fn virtual_registers(&self) -> Option<(VReg, VReg)> {
        self.to.reg.virt().zip(self.from.reg.virt())
    }
}

#[derive(Clone, Copy)]
pub enum Pair {
    Virtual(VirtualPair),
    /// The copy would vanish if `virt` were `phys`.
    Physical {
        virt: VReg,
        phys: PhysReg,
    },
}

#[derive(Clone, Copy)]
pub struct VirtualPair {
    pub destination: Member,
    pub source: Member,
    pub class: RegClass,
    /// The copy has no index on either side.
    pub is_full: bool,
}

impl Pair {
    pub fn of(function: &Function, copy: &CopyOperands) -> Result<Self, Obstacle> {
        let CopyOperands { to, from, .. } = *copy;
        match (to.reg, from.reg) {
            (Reg::Virt(destination), Reg::Virt(source)) => {
                if destination == source && to.sub != from.sub {
                    return Err(Obstacle::WithinOneRegister);
                }
                let side = |reg: VReg, sub| Some((function[reg].class?, sub));
                let sides = side(source, from.sub).zip(side(destination, to.sub));
                let JoinedClass { class, places } = sides
                    .and_then(|(from, to)| function.subtarget.joined_class(from, to))
                    .ok_or(Obstacle::NoCommonClass)?;
                Ok(Self::Virtual(VirtualPair {
                    source: Member { reg: source, place: places[0] },
                    destination: Member { reg: destination, place: places[1] },
                    class,
                    is_full: copy.is_full(),
                }))
            }
            (Reg::Virt(_), Reg::Phys(phys)) => Self::physical(function, to, from, phys),
            (Reg::Phys(phys), Reg::Virt(_)) => Self::physical(function, from, to, phys),
            _ => Err(Obstacle::NoVirtualRegister),
        }
    }

    fn physical(
        function: &Function,
        virtual_side: RegOperand,
        physical_side: RegOperand,
        named: PhysReg,
    ) -> Result<Self, Obstacle> {
        let target = function.target();
        let pair = || {
            let virt = virtual_side.reg.virt()?;
            let (class, part) = (function[virt].class?, target.sub_reg(named, physical_side.sub)?);
            let phys = if virtual_side.sub.is_part() {
                target.matching_super_reg(part, virtual_side.sub, class)?
            } else {
                target.class_contains(class, part).then_some(part)?
            };
            Some(Self::Physical { virt, phys })
        };
        pair().ok_or(Obstacle::Physical(named))
    }
}

impl VirtualPair {
    /// Whether the join would leave `inst` copying some lanes onto themselves.
    pub fn makes_identity(&self, function: &Function, inst: Inst) -> bool {
        let Some(CopyOperands { to, from, .. }) = CopyOperands::of(function, inst) else {
            return false;
        };
        let joined = |operand: RegOperand| {
            let members = [self.destination, self.source];
            let member = members.into_iter().find(|member| operand.reg == member.reg.into())?;
            Some(function.target().compose(member.place, operand.sub))
        };
        to.reg != from.reg && joined(to).is_some_and(|part| Some(part) == joined(from))
    }
}
