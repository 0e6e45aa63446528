//! The registers that each class may be given in one function, best first.
//!
//! In LLVM: `RegisterClassInfo` and `AllocationOrder`.

use std::rc::Rc;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use crate::mir::Function;
use crate::targets::{PhysReg, RegClass, RegUnit, SubIndex};

pub struct Orders {
    /// `-stress-regalloc`: how many registers a class keeps.
    limit: usize,
    orders: FxHashMap<RegClass, Rc<[PhysReg]>>,
    /// The first and the last unit of each register of an order.
    extents: FxHashMap<RegClass, Vec<[Option<RegUnit>; 2]>>,
    /// The units that the function must save for its caller.
    saved: FixedBitSet,
    /// What [`Self::around`] has found.
    wholes: FxHashMap<(RegClass, SubIndex, PhysReg), Option<PhysReg>>,
}

impl Orders {
    pub fn new(function: &Function, stress: Option<u32>) -> Self {
        let limit = stress.filter(|&count| count > 0).map_or(usize::MAX, |count| count as usize);
        let saved = function.callee_saved.clone();
        let saved = saved.unwrap_or_else(|| function.subtarget.callee_saved().collect());
        let units = saved.into_iter().flat_map(|reg| function.target().units(reg));
        Self {
            limit,
            orders: FxHashMap::default(),
            extents: FxHashMap::default(),
            saved: units.map(RegUnit::index).collect(),
            wholes: FxHashMap::default(),
        }
    }

    pub fn of(&mut self, function: &Function, class: RegClass) -> Rc<[PhysReg]> {
        let compute = || order(function, class, &self.saved, self.limit);
        self.orders.entry(class).or_insert_with(compute).clone()
    }

    /// The allocatable register of `class` whose sub-register `sub` is `part`.
    pub fn around(
        &mut self,
        function: &Function,
        class: RegClass,
        sub: SubIndex,
        part: PhysReg,
    ) -> Option<PhysReg> {
        if let Some(&known) = self.wholes.get(&(class, sub, part)) {
            return known;
        }
        let (order, target) = (self.of(function, class), function.target());
        let unit = target.units(part).next();
        let extent =
            |&whole: &PhysReg| [target.units(whole).next(), target.units(whole).next_back()];
        let extents =
            self.extents.entry(class).or_insert_with(|| order.iter().map(extent).collect());
        let near =
            order.iter().zip(extents).filter(|(_, [first, last])| (*first..=*last).contains(&unit));
        let whole = near.map(|it| *it.0).find(|&whole| target.sub_reg(whole, sub) == Some(part));
        self.wholes.insert((class, sub, part), whole);
        whole
    }
}

/// A register that the function must save for its caller comes last.
fn order(function: &Function, class: RegClass, saved: &FixedBitSet, limit: usize) -> Rc<[PhysReg]> {
    let (subtarget, target) = (&function.subtarget, function.target());
    let mut order: Vec<PhysReg> =
        subtarget.allocation_order(class).filter(|&reg| !function.is_reserved(reg)).collect();
    order.sort_by_cached_key(|&reg| target.units(reg).any(|unit| saved.contains(unit.index())));
    order.truncate(limit);
    order.into()
}
