//! The cells that an operand names.

use std::rc::Rc;

use smallvec::SmallVec;

use super::Lowering;
use crate::check::cells::Cell;
use crate::isa::values::{self, SlotPart};
use crate::mir::{Reg, RegOperand, VReg};
use crate::targets::{PhysReg, RegClass, SubIndex};

/// For a register with neither a layout nor a type: a pointer, or a mask of threads.
const DEFAULT_BITS: u32 = 64;
const MAX_BITS: u32 = 1 << 13;

pub type CellList = SmallVec<[Cell; 8]>;

#[derive(Clone)]
pub struct Virtual {
    class: Option<RegClass>,
    cells: Rc<[Cell]>,
    /// Stands for the bits above the register, which its def may clear and `SUBREG_TO_REG` may claim.
    beyond: Cell,
}

#[derive(Clone, Default)]
pub struct Location {
    pub cells: CellList,
    /// What a write can clear.
    pub above: CellList,
    /// The register, or one that it could be allocated to.
    pub member: Option<PhysReg>,
}

impl Lowering<'_, '_> {
    /// Absent if the register lacks the operand's part.
    pub(super) fn locate(&mut self, operand: &RegOperand) -> Option<Location> {
        match operand.reg {
            Reg::None => Some(Location::default()),
            Reg::Phys(whole) => {
                let reg = self.function.target().sub_reg(whole, operand.sub)?;
                let (cells, above) = (self.cells.of_register(reg), self.cells.above(reg));
                Some(Location {
                    cells: cells[..].into(),
                    above: above[..].into(),
                    member: Some(reg),
                })
            }
            Reg::Virt(reg) => {
                let Virtual { class, cells, beyond } = self.virtual_register(reg);
                let Some(part) = class.and_then(|class| self.cells.part(class, operand.sub)) else {
                    let whole = Location { cells: cells[..].into(), ..Location::default() };
                    return operand.sub.is_whole().then_some(whole);
                };
                let pick = |positions: &[usize]| -> Option<CellList> {
                    positions.iter().map(|&position| cells.get(position).copied()).collect()
                };
                let mut above = pick(&part.above)?;
                above.extend(part.clears_beyond.then_some(beyond));
                Some(Location { cells: pick(&part.positions)?, above, member: Some(part.member) })
            }
        }
    }

    /// The part `index` of what the operand names.
    pub(super) fn locate_part(
        &mut self,
        operand: &RegOperand,
        index: SubIndex,
    ) -> Option<Location> {
        let sub = match operand.sub {
            outer if outer.is_whole() => index,
            outer => {
                Some(self.function.target().compose(outer, index)).filter(|it| it.is_part())?
            }
        };
        self.locate(&operand.part(sub))
    }

    /// Every cell of the register, and the one beyond it.
    pub(super) fn cells_around(&mut self, reg: VReg) -> impl Iterator<Item = Cell> + use<> {
        let Virtual { cells, beyond, .. } = self.virtual_register(reg);
        (0..cells.len()).map(move |position| cells[position]).chain([beyond])
    }

    pub(super) fn beyond(&mut self, reg: VReg) -> Cell {
        self.virtual_register(reg).beyond
    }

    /// How many cells the location has once it is allocated.
    pub(super) fn width(&mut self, location: &Location) -> Option<usize> {
        location.member.map(|member| self.cells.of_register(member).len())
    }

    pub(super) fn slot_part(&mut self, part: SlotPart) -> CellList {
        self.slot_cells(part, self.cells.needed_for(part.bits.min(MAX_BITS)))
    }

    /// `count` cells from where the part starts, lowest bits first.
    pub(super) fn slot_cells(&mut self, part: SlotPart, count: usize) -> CellList {
        let first = self.cells.needed_for(8 * part.byte_offset);
        let mut cells = CellList::new();
        for position in first..first + count {
            let known = self.slots.entry((part.slot, position));
            cells.push(*known.or_insert_with(|| self.cells.add_one()));
        }
        if values::is_big_endian(self.function) {
            cells.reverse();
        }
        cells
    }

    fn virtual_register(&mut self, reg: VReg) -> Virtual {
        if let Some(known) = &self.virtuals[reg] {
            return known.clone();
        }
        let class = self.function[reg].class.or_else(|| self.class_from_parts(reg));
        let whole = class.and_then(|class| self.cells.part(class, SubIndex::WHOLE));
        let count = whole.map(|whole| whole.positions.len()).unwrap_or_else(|| {
            let bits = self.function[reg].generic_type.as_deref().and_then(type_bits);
            self.cells.needed_for(bits.unwrap_or(DEFAULT_BITS).clamp(1, MAX_BITS))
        });
        let cells: Rc<[Cell]> = self.cells.add(count).collect();
        self.first_cells[reg] = cells.first().copied();
        self.virtuals[reg].insert(Virtual { class, cells, beyond: self.cells.add_one() }).clone()
    }

    /// For a fragment's register with no class: the narrowest one with every part that is named.
    fn class_from_parts(&self, reg: VReg) -> Option<RegClass> {
        let (function, target) = (self.function, self.function.target());
        let operands = function.references(reg).flat_map(|inst| function[inst].operands_of(reg));
        let parts: Vec<SubIndex> = operands.map(|it| it.sub).filter(|it| it.is_part()).collect();
        parts.first()?;
        let has_parts =
            |class: &RegClass| parts.iter().all(|&it| target.class_has_index(*class, it));
        target.classes().filter(has_parts).min_by_key(|&it| function.subtarget.class_bits(it))
    }
}

/// The size of `s32` or `<4 x s16>`. A pointer's is not in its name.
fn type_bits(name: &str) -> Option<u32> {
    let mut words = name.trim_matches(['<', '>']).rsplit(" x ");
    let element: u32 = words.next()?.strip_prefix(['s', 'i', 'f'])?.parse().ok()?;
    element.checked_mul(words.next().map_or(Ok(1), str::parse).ok()?)
}
