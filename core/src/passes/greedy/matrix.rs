//! Who occupies each register unit, and when.
//!
//! In LLVM: `LiveRegMatrix`.

use cranelift_entity::SecondaryMap;

use super::footprint::{Footprint, Span, Twin, clip};
use super::tenancies::Tenancies;
use crate::analysis::editor::Editor;
use crate::analysis::physical::unit_ranges;
use crate::analysis::slots::Slot;
use crate::mir::{RegMask, VReg};
use crate::targets::{LaneMask, PhysReg, RegUnit, Target};

pub struct Matrix {
    target: &'static Target,
    /// For each unit, where the code itself uses it.
    fixed: Vec<Vec<Span>>,
    /// For each unit that is its own home, the virtual registers in it.
    taken: Vec<Tenancies>,
    /// A unit that has always been taken just as the unit below has that one's home. The two halves
    /// of an AMDGPU register mostly have.
    homes: Vec<usize>,
    /// Each distinct register mask, with the slots of its calls.
    masks: Vec<(RegMask, Vec<Slot>)>,
    /// The instructions that switch threads on or off.
    thread_switches: Vec<Slot>,
    placed: SecondaryMap<VReg, Option<(PhysReg, Footprint)>>,
    /// Which of the editor's numberings the slots belong to.
    numbering: u32,
}

impl Matrix {
    pub fn new(editor: &Editor) -> Self {
        let function = editor.function();
        let target = function.target();
        let mut fixed = vec![Vec::new(); target.unit_count()];
        for (unit, range) in unit_ranges(function, editor.liveness()) {
            let spans = range.segments.iter().map(|it| Span { start: it.start, end: it.end });
            fixed[unit.index()] = spans.collect();
        }
        let mut masks: Vec<(RegMask, Vec<Slot>)> = Vec::new();
        for inst in function.all_insts() {
            for mask in function[inst].reg_masks() {
                let slot = editor.slots().of(inst).register();
                match masks.iter_mut().find(|known| known.0 == *mask) {
                    Some((_, calls)) => calls.push(slot),
                    None => masks.push((mask.clone(), vec![slot])),
                }
            }
        }
        let switches =
            function.all_insts().filter(|&inst| function.isa().modifies_exec(function, inst));
        let thread_switches = switches.map(|inst| editor.slots().of(inst).register()).collect();
        let taken = vec![Tenancies::default(); target.unit_count()];
        Self {
            target,
            homes: vec![0; target.unit_count()],
            fixed,
            taken,
            masks,
            thread_switches,
            placed: SecondaryMap::with_capacity(function.vregs().len()),
            numbering: editor.numbering(),
        }
    }

    pub fn follow_renumbering(&mut self, editor: &Editor) {
        if self.numbering != editor.numbering() {
            self.rebuild(editor);
        }
    }

    pub fn rebuild(&mut self, editor: &Editor) {
        let old = std::mem::replace(self, Self::new(editor));
        for (reg, phys) in old.placed.keys().filter_map(|reg| Some((reg, old.register_of(reg)?))) {
            self.assign(reg, phys, self.footprint(editor, reg));
        }
    }

    pub fn footprint(&self, editor: &Editor, reg: VReg) -> Footprint {
        self.with_masks(Footprint::new(editor, reg))
    }

    /// Notes which calls the footprint is live across.
    pub fn with_masks(&self, mut footprint: Footprint) -> Footprint {
        let spans = || footprint.groups.iter().flat_map(|group| &group.1);
        let is_crossed =
            |&mask: &usize| spans().any(|&span| !inside(&self.masks[mask].1, span).is_empty());
        footprint.masks = (0..self.masks.len()).filter(is_crossed).collect();
        footprint
    }

    pub fn register_of(&self, reg: VReg) -> Option<PhysReg> {
        self.placed[reg].as_ref().map(|place| place.0)
    }

    pub fn footprint_of(&self, reg: VReg) -> Option<&Footprint> {
        self.placed[reg].as_ref().map(|place| &place.1)
    }

    pub fn assign(&mut self, reg: VReg, phys: PhysReg, footprint: Footprint) {
        let mut past = None;
        for (unit, _, repeats) in footprint.on_units(self.target, phys) {
            if !repeats {
                past.into_iter().chain([unit.index()]).for_each(|unit| self.set_apart(unit));
            }
            past = Some(unit.index() + 1);
        }
        past.into_iter().for_each(|unit| self.set_apart(unit));
        for (unit, lanes) in self.target.units_with_lanes(phys) {
            if self.homes[unit.index()] == unit.index() {
                let taken = &mut self.taken[unit.index()];
                footprint.spans(lanes).iter().for_each(|&span| taken.insert(span, reg));
            }
        }
        self.placed[reg] = Some((phys, footprint));
    }

    /// Makes a unit its own home, and that of the units above it which shared its old one.
    fn set_apart(&mut self, unit: usize) {
        if let Some(&old) = self.homes.get(unit).filter(|&&home| home != unit) {
            self.taken[unit] = self.taken[old].clone();
            self.homes[unit..]
                .iter_mut()
                .take_while(|home| **home == old)
                .for_each(|home| *home = unit);
        }
    }

    fn taken(&self, unit: RegUnit) -> &Tenancies {
        &self.taken[self.homes[unit.index()]]
    }

    pub fn release(&mut self, reg: VReg) -> Option<PhysReg> {
        self.take(reg).map(|place| place.0)
    }

    pub fn reassign(&mut self, reg: VReg, phys: PhysReg) {
        if let Some((_, footprint)) = self.take(reg) {
            self.assign(reg, phys, footprint);
        }
    }

    fn take(&mut self, reg: VReg) -> Option<(PhysReg, Footprint)> {
        let (phys, footprint) = self.placed[reg].take()?;
        for (unit, lanes) in self.target.units_with_lanes(phys) {
            if self.homes[unit.index()] == unit.index() {
                let taken = &mut self.taken[unit.index()];
                footprint.spans(lanes).iter().for_each(|&span| taken.remove(span));
            }
        }
        Some((phys, footprint))
    }

    pub fn is_free(&self, footprint: &Footprint, phys: PhysReg) -> bool {
        self.occupants(footprint, phys, |_| false)
    }

    /// Shows `accept` the registers in the way, some more than once, until it refuses one.
    /// Returns whether `phys` would be free without them.
    pub fn occupants(
        &self,
        footprint: &Footprint,
        phys: PhysReg,
        mut accept: impl FnMut(VReg) -> bool,
    ) -> bool {
        if !footprint.masks.iter().all(|&mask| self.masks[mask].0.preserves(self.target, phys)) {
            return false;
        }
        for (unit, lanes, repeats) in footprint.on_units(self.target, phys) {
            let (is_ever_taken, is_ever_fixed) =
                (!self.taken(unit).is_empty(), !self.fixed[unit.index()].is_empty());
            let is_known = repeats && self.homes[unit.index()] != unit.index();
            if (is_known || !is_ever_taken) && !is_ever_fixed {
                continue;
            }
            let spans = footprint.spans(lanes);
            let is_fixed =
                |&span: &Span| self.fixed_in(footprint, phys, unit, span).next().is_some();
            if !self.taken(unit).all_within(&spans, &mut accept)
                || (is_ever_fixed && spans.iter().any(is_fixed))
            {
                return false;
            }
        }
        true
    }

    /// From the first to the last point within `bound` at which something else needs `phys`.
    pub fn conflict(&self, footprint: &Footprint, phys: PhysReg, bound: Span) -> Option<Span> {
        let mut hull: Option<Span> = None;
        let mut add = |span: Span| hull = Some(hull.map_or(span, |hull| hull.hull(span)));
        for (unit, lanes) in self.target.units_with_lanes(phys) {
            for span in clip(&footprint.spans(lanes), bound) {
                ends(self.fixed_in(footprint, phys, unit, span)).for_each(&mut add);
                self.taken(unit).hull_within(span).into_iter().for_each(|it| add(it.common(span)));
            }
        }
        let masks = footprint.masks.iter().map(|&mask| &self.masks[mask]);
        for (_, calls) in masks.filter(|(mask, _)| !mask.preserves(self.target, phys)) {
            for span in clip(&footprint.spans(LaneMask::ALL), bound) {
                ends(inside(calls, span).iter())
                    .for_each(|&call| add(Span { start: call, end: call.dead() }));
            }
        }
        hull
    }

    /// Whether the code itself keeps a value in `phys` at `slot`.
    pub fn is_fixed_at(&self, phys: PhysReg, slot: Slot) -> bool {
        let holds = |spans: &[Span]| {
            let next = spans.get(spans.partition_point(|span| span.end <= slot));
            next.is_some_and(|span| span.start <= slot)
        };
        self.target.units(phys).any(|unit| holds(&self.fixed[unit.index()]))
    }

    pub fn switches_threads_in(&self, span: Span) -> bool {
        !inside(&self.thread_switches, span).is_empty()
    }

    fn fixed_in(
        &self,
        footprint: &Footprint,
        phys: PhysReg,
        unit: RegUnit,
        span: Span,
    ) -> impl DoubleEndedIterator<Item = Span> {
        let is_shared = move |overlap: Span, twin: &Twin| {
            overlap.start == twin.span.start
                && overlap.end <= twin.span.end
                && self.target.sub_reg(phys, twin.sub) == Some(twin.phys)
                && self.target.units(twin.phys).any(|own| own == unit)
        };
        clip(&self.fixed[unit.index()], span)
            .filter(move |&overlap| !footprint.twins.iter().any(|twin| is_shared(overlap, twin)))
    }
}

fn ends<T>(mut items: impl DoubleEndedIterator<Item = T>) -> impl Iterator<Item = T> {
    [items.next(), items.next_back()].into_iter().flatten()
}

/// The slots that lie strictly inside `span`.
fn inside(slots: &[Slot], span: Span) -> &[Slot] {
    let later = &slots[slots.partition_point(|&slot| slot <= span.start)..];
    &later[..later.partition_point(|&slot| slot < span.end)]
}
