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
    /// What [`Self::around`] has found.
    wholes: FxHashMap<(RegClass, SubIndex, PhysReg), Option<PhysReg>>,
}

impl Orders {
    pub fn new(stress: Option<u32>) -> Self {
        let limit = stress.filter(|&count| count > 0).map_or(usize::MAX, |count| count as usize);
        Self { limit, orders: FxHashMap::default(), wholes: FxHashMap::default() }
    }

    pub fn of(&mut self, function: &Function, class: RegClass) -> Rc<[PhysReg]> {
        self.orders.entry(class).or_insert_with(|| order(function, class, self.limit)).clone()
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
        let is_near = |&whole: &PhysReg| {
            (target.units(whole).next()..=target.units(whole).next_back()).contains(&unit)
        };
        let mut near = order.iter().copied().filter(is_near);
        let whole = near.find(|&whole| target.sub_reg(whole, sub) == Some(part));
        self.wholes.insert((class, sub, part), whole);
        whole
    }
}

/// A register that the function must save for its caller comes last.
fn order(function: &Function, class: RegClass, limit: usize) -> Rc<[PhysReg]> {
    let (subtarget, target) = (&function.subtarget, function.target());
    let saved = function.callee_saved.clone().unwrap_or_else(|| subtarget.callee_saved().collect());
    let saved: FixedBitSet =
        saved.into_iter().flat_map(|reg| target.units(reg)).map(RegUnit::index).collect();
    let mut order: Vec<PhysReg> =
        subtarget.allocation_order(class).filter(|&reg| !function.is_reserved(reg)).collect();
    order.sort_by_cached_key(|&reg| target.units(reg).any(|unit| saved.contains(unit.index())));
    order.truncate(limit);
    order.into()
}
