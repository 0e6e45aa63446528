//! Hints: the registers in which a register's copies cost nothing.
//!
//! In LLVM: the copy hints of `VirtRegAuxInfo`, and `tryHintRecoloring`.

use smallvec::SmallVec;

use super::Allocator;
use crate::mir::{Function, Inst, Reg, RegOperand, VReg};
use crate::targets::{Opcode, PhysReg, RegClass, SubIndex};

/// Each pass over the registers can only lower the cost of the copies; the first two find nearly all.
const MENDING_PASSES: usize = 2;
/// A long or wide register is in the way of many, and each search for another place for it is slow.
const SEARCHES_ASIDE: u32 = 2;

/// A copy between the sub-register `own` of some register and `other`.
struct Link {
    inst: Inst,
    own: SubIndex,
    other: RegOperand,
}

/// Each with how often the copies run that it saves, most first.
pub type Hints = SmallVec<[(PhysReg, f64); 4]>;

fn links(function: &Function, reg: VReg) -> impl Iterator<Item = Link> {
    function.references(reg).filter_map(move |inst| {
        let instruction = &function[inst];
        let (to, from) = match instruction.opcode {
            Opcode::SUBREG_TO_REG => {
                let last = instruction.explicit_operands().len().checked_sub(1)?;
                let to = instruction.reg(0)?.part(instruction.sub_index(last)?);
                (to, *instruction.uses().next()?)
            }
            _ => {
                let source = function.isa().is_copy_instr(function.target(), instruction)?;
                (*instruction.reg(0)?, *instruction.reg(source)?)
            }
        };
        let (own, other) = if to.reg == reg.into() { (to, from) } else { (from, to) };
        (own.reg == reg.into() && other.reg != own.reg).then_some(Link {
            inst,
            own: own.sub,
            other,
        })
    })
}

impl Allocator<'_, '_> {
    pub(super) fn has_physical_hint(&self, reg: VReg) -> bool {
        links(self.function(), reg).any(|link| link.other.reg.phys().is_some())
    }

    pub(super) fn hints(&mut self, reg: VReg, class: RegClass) -> Hints {
        let function = self.editor.function();
        let stated =
            function[reg].hint.map(|other| (SubIndex::WHOLE, RegOperand::read(other), None));
        let copied = links(function, reg).map(|link| (link.own, link.other, Some(link.inst)));
        let mut hints = Hints::new();
        for (own, other, inst) in copied.chain(stated) {
            let place = match other.reg {
                Reg::Virt(other) => self.matrix.register_of(other),
                other => other.phys(),
            };
            let part = place.and_then(|place| function.target().sub_reg(place, other.sub));
            let Some(phys) = part.and_then(|part| self.orders.around(function, class, own, part))
            else {
                continue;
            };
            let frequency = inst.map_or(0.0, |inst| self.frequency(inst));
            match hints.iter_mut().find(|hint| hint.0 == phys) {
                Some(hint) => hint.1 += frequency,
                None => hints.push((phys, frequency)),
            }
        }
        hints.sort_by(|a, b| b.1.total_cmp(&a.1));
        hints
    }

    /// Moves registers to hints that came too late for them, or were taken at the time.
    pub(super) fn mend_hints(&mut self) {
        for _ in 0..MENDING_PASSES {
            let regs = self.function().vregs();
            if regs.filter(|&reg| self.mend(reg).is_some()).count() == 0 {
                return;
            }
        }
    }

    /// Returns the register's new place, if it has moved.
    fn mend(&mut self, reg: VReg) -> Option<PhysReg> {
        let current = self.matrix.register_of(reg)?;
        let is_pinned = self.function()[reg].assigned == Some(current);
        let hints = self.hints(reg, self.function()[reg].class.filter(|_| !is_pinned)?);
        let gains = hints.iter().map(|&(phys, saved)| (phys, saved - saving(&hints, current)));
        let mut gains = gains.filter(|gain| gain.1 > 0.0);
        let (phys, _) = gains.find(|&(phys, gain)| self.make_room(reg, phys, gain))?;
        self.matrix.reassign(reg, phys);
        Some(phys)
    }

    /// Whether `reg` can move to `phys`, if need be once the one register there has moved away at
    /// a loss of less than `gain`.
    fn make_room(&mut self, reg: VReg, phys: PhysReg, gain: f64) -> bool {
        let Some(footprint) = self.matrix.footprint_of(reg) else { return false };
        let mut blocker = None;
        let is_alone = |other| other == reg || *blocker.get_or_insert(other) == other;
        self.matrix.occupants(footprint, phys, is_alone)
            && blocker.is_none_or(|blocker| self.move_aside(blocker, phys, gain).is_some())
    }

    fn move_aside(&mut self, reg: VReg, wanted: PhysReg, gain: f64) -> Option<()> {
        let (target, data) = (self.function().target(), &self.function()[reg]);
        let (current, class) = (self.matrix.register_of(reg)?, data.class?);
        if data.assigned == Some(current) || self.states[reg].searches_aside == SEARCHES_ASIDE {
            return None;
        }
        self.states[reg].searches_aside += 1;
        let candidates = self.candidates(reg, class);
        let saved_now = saving(&candidates.hints, current);
        let loss = |phys| saved_now - saving(&candidates.hints, phys);
        let footprint = self.matrix.footprint_of(reg)?;
        let phys = candidates.iter().take_while(|&phys| loss(phys) < gain).find(|&phys| {
            self.matrix.occupants(footprint, phys, |other| other == reg)
                && !target.regs_overlap(phys, wanted)
        })?;
        self.matrix.reassign(reg, phys);
        Some(())
    }
}

fn saving(hints: &Hints, phys: PhysReg) -> f64 {
    hints.iter().find(|hint| hint.0 == phys).map_or(0.0, |hint| hint.1)
}
