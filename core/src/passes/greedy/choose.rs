//! Which registers to try, and whom to evict from one.
//!
//! In LLVM: `RAGreedy::tryAssign` and `RegAllocEvictionAdvisor`.

use std::rc::Rc;

use smallvec::SmallVec;

use super::footprint::Footprint;
use super::hints::Hints;
use super::{Allocator, Stage};
use crate::analysis::live_range::Segment;
use crate::mir::{Inst, VReg};
use crate::targets::{OpcodeTrait, PhysReg, RegClass};
use crate::text::print::register_name;

/// After so many evictions, a register stays unless a spill cannot do without its place.
const EVICTION_LIMIT: u32 = 12;
/// How many registers in a row may each be spilled for the pieces of the one before.
const CHAIN_LIMIT: u32 = 2;
/// More registers than this are not worth evicting for one that can be spilled.
const VICTIM_LIMIT: usize = 40;
/// The weight of a register that cannot be spilled.
const UNSPILLABLE: f64 = 1e30;
/// Added to each length, so that short registers are ranked by their uses.
const LENGTH_BIAS: f64 = 10.0;

pub struct Candidates {
    preferred: Option<PhysReg>,
    pub hints: Hints,
    order: Rc<[PhysReg]>,
}

impl Candidates {
    /// Best first. A hint comes twice.
    pub fn iter(&self) -> impl Iterator<Item = PhysReg> {
        let hinted = self.hints.iter().map(|hint| hint.0);
        self.preferred.into_iter().chain(hinted).chain(self.order.iter().copied())
    }

    fn hint_count(&self) -> usize {
        usize::from(self.preferred.is_some()) + self.hints.len()
    }
}

impl Allocator<'_, '_> {
    pub(super) fn candidates(&mut self, reg: VReg, class: RegClass) -> Candidates {
        let order = self.orders.of(self.editor.function(), class);
        let preferred = self.states[reg].preferred.filter(|phys| order.contains(phys));
        Candidates { preferred, hints: self.hints(reg, class), order }
    }

    /// In instructions.
    pub(super) fn length(&self, reg: VReg) -> u64 {
        let length = |segment: &Segment| segment.end.number() - segment.start.number();
        self.editor.interval(reg).main.segments.iter().map(length).sum::<u64>() / 16
    }

    pub(super) fn weight(&self, reg: VReg) -> f64 {
        let function = self.function();
        if self.states[reg].stage == Stage::Done || self.obstacle_to_spilling(reg).is_some() {
            return UNSPILLABLE;
        }
        let accesses = function.defs_of(reg).iter().copied().chain(function.users(reg));
        let cost: f64 = accesses.map(|inst| self.frequency(inst)).sum();
        let discount = if self.rematerializable_def(reg).is_some() { 0.25 } else { 1.0 };
        cost * discount / (self.length(reg) as f64 + LENGTH_BIAS)
    }

    /// Why `reg` can be neither split nor spilled, if that is so.
    pub(super) fn obstacle_to_spilling(&self, reg: VReg) -> Option<&'static str> {
        let function = self.function();
        let ends_block = |&def: &Inst| {
            function.bundle_is(function.bundle_head(def), OpcodeTrait::Terminator)
                && self.is_live_at(reg, self.editor.slots().of(def).dead())
        };
        if function.isa().is_whole_wave_register(function, reg) {
            return Some("spilling a whole-wave register is not supported");
        }
        let is_too_late = function.defs_of(reg).iter().any(ends_block);
        is_too_late.then_some("no spill can follow the terminator that defines it")
    }

    /// Frees the candidate whose occupants weigh least, if each weighs less than `reg`.
    pub(super) fn evict_for(
        &mut self,
        reg: VReg,
        footprint: &Footprint,
        candidates: &Candidates,
    ) -> Option<PhysReg> {
        let mut best: Option<(f64, PhysReg, SmallVec<[VReg; 8]>)> = None;
        let is_urgent = self.states[reg].weight == UNSPILLABLE;
        let victim_limit = if is_urgent { usize::MAX } else { VICTIM_LIMIT };
        for phys in candidates.iter().skip(if is_urgent { candidates.hint_count() } else { 0 }) {
            let (mut cost, mut victims) = (0.0, SmallVec::new());
            let is_cheaper = self.matrix.occupants(footprint, phys, |other| {
                if !victims.contains(&other) {
                    victims.push(other);
                    cost += self.eviction_cost(reg, other);
                }
                victims.len() <= victim_limit
                    && cost < best.as_ref().map_or(f64::INFINITY, |best| best.0)
            });
            if is_cheaper {
                best = Some((cost, phys, victims));
            }
        }
        let (_, phys, victims) = best?;
        let evictor = self.original(reg);
        for victim in victims {
            self.matrix.release(victim);
            self.states[victim].evictions += 1;
            if self.states[evictor].is_spilled {
                let original = self.original(victim);
                self.states[original].chain = self.states[evictor].chain + 1;
            }
            self.enqueue(victim);
            self.remark(victim, |function, name| {
                let (phys, evictor) =
                    (register_name(function, phys), register_name(function, evictor));
                format!("evicted `{name}`: `{evictor}` needs `{phys}`, and costs more to spill")
            });
        }
        Some(phys)
    }

    /// Infinite if `evictor` may not evict `victim`.
    fn eviction_cost(&self, evictor: VReg, victim: VReg) -> f64 {
        let family = |reg| &self.states[self.original(reg)];
        // The pieces of each victim would evict the next, until every register had been spilled.
        let is_chain = family(evictor).chain >= CHAIN_LIMIT
            && family(evictor).is_spilled
            && !family(victim).is_spilled;
        let (evictor, victim) = (&self.states[evictor], &self.states[victim]);
        let is_patient = victim.evictions < EVICTION_LIMIT;
        match (evictor.weight == UNSPILLABLE, victim.weight == UNSPILLABLE) {
            // The operands of one instruction may fit only in another arrangement. The rising
            // cost makes them try a new one each time.
            (true, true) if is_patient => UNSPILLABLE * f64::from(victim.evictions + 1),
            // Once it has been in another's way, it takes the lowest place at any price, to leave room.
            (true, false) if evictor.evictions > 0 => 0.0,
            (true, false) => victim.weight,
            (false, false) if is_patient && !is_chain && victim.weight < evictor.weight => {
                victim.weight
            }
            _ => f64::INFINITY,
        }
    }
}
