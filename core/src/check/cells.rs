//! Registers, cut into cells of one size.
//!
//! Lane masks and bit offsets both mislead: `$eax` has every lane of `$rax`, and AArch64's `dsub1`
//! says offset 0. So a physical register is the list of its cells, built from its sub-registers,
//! and a virtual register is laid out like a member of its class. Both sides of a comparison
//! share one layout.

use std::cmp::Reverse;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::isa;
use crate::mir::{Function, LiveIn, Reg};
use crate::targets::{LaneMask, PhysReg, RegClass, RegUnit, SubIndex, Subtarget};

pub const WORD_BITS: u32 = 32;

/// A place for [`Cells::bits`] bits, in a register or a spill slot.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cell(u32);
cranelift_entity::entity_impl!(Cell, "cell");

/// Where a part lies in the registers of a class.
pub struct Part {
    pub positions: Vec<usize>,
    /// What a write of the part can clear.
    pub above: Vec<usize>,
    /// Whether it can also clear bits beyond the register.
    pub clears_beyond: bool,
    /// The part in one member of the class.
    pub member: PhysReg,
}

pub struct PhysicalCell {
    /// The smallest register that has the cell.
    pub owner: PhysReg,
    /// LLVM takes the cell for live when one of these is.
    units: SmallVec<[RegUnit; 2]>,
}

pub struct Cells<'a> {
    pub subtarget: &'a Subtarget,
    /// A word, unless a function names something smaller.
    pub bits: u32,
    count: u32,
    registers: FxHashMap<PhysReg, Rc<[Cell]>>,
    physical: FxHashMap<Cell, PhysicalCell>,
    /// The cells of the physical registers that either function names.
    named: Vec<Cell>,
    parts: FxHashMap<(RegClass, SubIndex), Option<Rc<Part>>>,
    above: FxHashMap<PhysReg, Rc<[Cell]>>,
    shadowed: FxHashMap<PhysReg, Rc<[Cell]>>,
}

impl<'a> Cells<'a> {
    pub fn new(functions: [&'a Function; 2]) -> Self {
        let subtarget = &*functions[0].subtarget;
        let (mut registers, mut classes, mut indexes) = (Vec::new(), Vec::new(), Vec::new());
        for function in functions {
            let live_ins = function.blocks().flat_map(|block| &function[block].live_ins);
            registers.extend(live_ins.map(|live_in| live_in.reg));
            for instruction in function.all_insts().map(|inst| &function[inst]) {
                indexes.extend(instruction.operands.iter().filter_map(|it| it.sub_index()));
                for operand in instruction.regs() {
                    indexes.push(operand.sub);
                    match operand.reg {
                        Reg::Phys(reg) => registers.push(reg),
                        Reg::Virt(reg) => classes.extend(function[reg].class),
                        Reg::None => {}
                    }
                }
            }
        }
        let mut cells = Self {
            subtarget,
            bits: WORD_BITS,
            count: 0,
            registers: FxHashMap::default(),
            physical: FxHashMap::default(),
            named: Vec::new(),
            parts: FxHashMap::default(),
            above: FxHashMap::default(),
            shadowed: FxHashMap::default(),
        };
        let registers = distinct(registers);
        let sizes = (registers.iter().map(|&reg| cells.register_bits(reg)))
            .chain(distinct(classes).into_iter().map(|class| subtarget.class_bits(class)))
            .chain(distinct(indexes).into_iter().filter_map(|index| subtarget.index_bits(index).1));
        cells.bits = sizes.filter(|bits| matches!(bits, 8 | 16)).min().unwrap_or(WORD_BITS);
        let mut named = Vec::new();
        for reg in registers {
            named.extend(cells.of_register(reg).iter());
            named.extend(cells.above(reg).iter());
        }
        cells.named = distinct(named);
        cells
    }

    pub fn count(&self) -> usize {
        self.count as usize
    }

    /// New cells, in a row.
    pub fn add(&mut self, count: usize) -> impl Iterator<Item = Cell> + use<> {
        let first = self.count;
        self.count += count as u32;
        (first..self.count).map(Cell)
    }

    pub fn add_one(&mut self) -> Cell {
        self.count += 1;
        Cell(self.count - 1)
    }

    pub fn needed_for(&self, bits: u32) -> usize {
        bits.div_ceil(self.bits) as usize
    }

    pub fn named(&self) -> &[Cell] {
        &self.named
    }

    pub fn owner(&self, cell: Cell) -> Option<PhysReg> {
        self.physical.get(&cell).map(|physical| physical.owner)
    }

    /// Lowest bits first. Sub-registers nest only a few deep.
    pub fn of_register(&mut self, reg: PhysReg) -> Rc<[Cell]> {
        if let Some(cells) = self.registers.get(&reg) {
            return cells.clone();
        }
        let target = self.subtarget.target;
        let bits = self.register_bits(reg);
        let mut children = self.children(reg);
        let has_artificial = children.iter().any(|child| target.is_artificial_reg(child.1));
        // Nothing names a byte or a half that is smaller than a cell. Single bits keep their own.
        children.retain(|&(index, child)| {
            let size = self.subtarget.index_bits(index).1;
            !target.is_artificial_reg(child) && size.is_none_or(|it| it < 8 || it >= self.bits)
        });
        let mut inner = Vec::new();
        for &(_, child) in &children {
            inner.extend(self.of_register(child).iter());
        }
        let left_over = match children[..] {
            [] => self.needed_for(bits).max(1),
            [(_, child)] => {
                let has_more = has_artificial || bits > self.register_bits(child);
                self.needed_for(bits).saturating_sub(inner.len()).max(has_more.into())
            }
            _ => 0,
        };
        let is_own = |unit: &RegUnit| {
            !children.iter().any(|child| target.units(child.1).any(|other| other == *unit))
        };
        let mut own: Vec<Cell> = self.add(left_over).collect();
        for &cell in &own {
            let mut units: SmallVec<_> = target.units(reg).filter(is_own).collect();
            if units.is_empty() {
                units.extend(target.units(reg));
            }
            self.physical.insert(cell, PhysicalCell { owner: reg, units });
        }
        let offset = children.first().and_then(|child| self.subtarget.index_bits(child.0).0);
        let below = self.needed_for(offset.unwrap_or(0)).min(own.len());
        own.splice(below..below, inner);
        self.registers.entry(reg).or_insert(own.into()).clone()
    }

    /// The cells that a write of `reg` can clear.
    pub fn above(&mut self, reg: PhysReg) -> Rc<[Cell]> {
        if let Some(cells) = self.above.get(&reg) {
            return cells.clone();
        }
        let wide = isa::of(self.subtarget.target)
            .zero_extended_register(self.subtarget.target, reg)
            .unwrap_or(reg);
        let (own, wide) = (self.of_register(reg), self.of_register(wide));
        let cells = wide.iter().copied().filter(|cell| !own.contains(cell)).collect();
        self.above.entry(reg).or_insert(cells).clone()
    }

    /// The cells outside `reg` that LLVM takes for overwritten with it, as the top of `$rax` is with `$eax`.
    pub fn shadowed(&mut self, reg: PhysReg) -> Rc<[Cell]> {
        if let Some(cells) = self.shadowed.get(&reg) {
            return cells.clone();
        }
        let (target, own) = (self.subtarget.target, self.of_register(reg));
        let units: SmallVec<[RegUnit; 16]> = target.units(reg).collect();
        let is_shadowed = |cell: &Cell| {
            let physical = &self.physical[cell];
            let is_shared = |unit| units.binary_search(unit).is_ok();
            physical.units.iter().any(is_shared)
                && !own.contains(cell)
                && (physical.units.iter().all(is_shared)
                    || !target.reg_contains(physical.owner, reg))
        };
        let cells = self.named.iter().copied().filter(is_shadowed).collect();
        self.shadowed.entry(reg).or_insert(cells).clone()
    }

    pub fn live_cells(&mut self, live_in: LiveIn) -> Vec<Cell> {
        let cells = self.of_register(live_in.reg);
        if live_in.lanes == LaneMask::ALL {
            return cells.to_vec();
        }
        let units = self.subtarget.target.units_with_lanes(live_in.reg);
        let live: FxHashSet<RegUnit> =
            units.filter(|unit| unit.1.overlaps(live_in.lanes)).map(|unit| unit.0).collect();
        let is_live = |cell: &Cell| self.physical[cell].units.iter().any(|it| live.contains(it));
        cells.iter().copied().filter(is_live).collect()
    }

    /// Absent if the class lacks the index or has no one layout, as AMDGPU's masks of threads do not.
    pub fn part(&mut self, class: RegClass, index: SubIndex) -> Option<Rc<Part>> {
        if let Some(part) = self.parts.get(&(class, index)) {
            return part.clone();
        }
        let part = self.find_part(class, index).map(Rc::new);
        self.parts.entry((class, index)).or_insert(part).clone()
    }

    fn find_part(&mut self, class: RegClass, index: SubIndex) -> Option<Part> {
        let target = self.subtarget.target;
        let bits = self.subtarget.class_bits(class);
        let mut members = target.members(class).filter(|_| bits > 1);
        let with_part = |whole| Some((whole, target.sub_reg(whole, index)?));
        // Special registers come first, and may lack parts that the ordinary ones have.
        let ordinary =
            members.clone().filter(|&reg| target.reg_name(reg).ends_with(char::is_numeric));
        let (whole, member) =
            ordinary.filter_map(with_part).next().or_else(|| members.find_map(with_part))?;
        let all = self.of_register(whole);
        let position = |cell: &Cell| all.iter().position(|other| other == cell);
        let mut positions: Vec<usize> =
            self.of_register(member).iter().map(position).collect::<Option<_>>()?;
        // `fr32` is only the low word of an `$xmm`.
        if index.is_whole() && self.is_undivided(whole) {
            positions.truncate(self.needed_for(bits).max(1));
        }
        let above = self.above(member);
        let within: Vec<usize> = above.iter().filter_map(position).collect();
        Some(Part { positions, clears_beyond: within.len() < above.len(), above: within, member })
    }

    pub fn is_undivided(&self, reg: PhysReg) -> bool {
        self.subtarget.target.sub_regs(reg).next().is_none()
    }

    pub fn register_bits(&self, reg: PhysReg) -> u32 {
        let target = self.subtarget.target;
        let children = self.children(reg);
        let sum: Option<u32> = children.iter().map(|it| self.subtarget.index_bits(it.0).1).sum();
        sum.filter(|_| children.len() > 1).unwrap_or_else(|| {
            let classes = target.classes().filter(|&class| target.class_contains(class, reg));
            classes.map(|class| self.subtarget.class_bits(class)).max().unwrap_or(0)
        })
    }

    /// The largest sub-registers that do not overlap, lowest first.
    fn children(&self, reg: PhysReg) -> Vec<(SubIndex, PhysReg)> {
        let target = self.subtarget.target;
        let mut children: Vec<_> = target.sub_regs(reg).collect();
        children.sort_by_cached_key(|&(index, _)| {
            let (offset, size) = self.subtarget.index_bits(index);
            // A size with no offset is of a part with gaps.
            let has_gaps = size.is_some() && offset.is_none();
            (has_gaps, Reverse((target.index_lanes(index).count(), size)))
        });
        let mut taken = LaneMask::NONE;
        children.retain(|&(index, _)| {
            let is_free = !taken.overlaps(target.index_lanes(index));
            taken |= if is_free { target.index_lanes(index) } else { LaneMask::NONE };
            is_free
        });
        children.sort_by_cached_key(|&(index, _)| {
            let is_high = target.sub_index_name(index).ends_with("_hi");
            let lowest_lane = target.index_lanes(index).0.trailing_zeros();
            (is_high, self.subtarget.index_bits(index).0, lowest_lane)
        });
        children
    }
}

fn distinct<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort_unstable();
    items.dedup();
    items
}
