//! Where the table's columns and the function's inputs lie among the bits of a run.

use std::cmp::Reverse;

use super::values::digits;
use crate::exec::interpreter::{Inputs, Interpreter};
use crate::exec::lower::Lowered;
use crate::exec::storage::{Location, Storage};
use crate::meaning::Span;
use crate::mir::VReg;
use crate::targets::{LaneLayout, LaneMask, PhysReg, RegUnit, SubIndex, Target};
use crate::text::print::register_name;
use crate::views::explore::Part;

/// Absent for a register that no instruction which can run names.
pub fn locate(lowered: &mut Lowered, side: usize, part: &Part) -> Option<Location> {
    let target = lowered.programs[side].function.target();
    match part {
        Part::Lanes(reg, lanes) => lanes_of(lowered, side, *reg, *lanes),
        Part::Units(reg, units) => units_of(&mut lowered.storage, target, *reg, units),
    }
}

/// Not every lane has an index: the top of a `gr64` is the whole without `sub_32bit`.
fn lanes_of(lowered: &mut Lowered, side: usize, reg: VReg, lanes: LaneMask) -> Option<Location> {
    let (function, register) =
        (lowered.programs[side].function, lowered.virtuals[side][reg].as_ref()?);
    let Some(class) = function[reg].class else { return Some(register.whole.clone()) };
    let (target, layout) = (function.target(), LaneLayout::new(&function.subtarget, class));
    if lanes.covers(layout.all()) {
        return Some(register.whole.clone());
    }
    let is_in_class = |&index: &SubIndex| target.sub_class_with_index(class, index).is_some();
    let indexes = || target.sub_indexes().filter(is_in_class);
    let mut around: Vec<_> = indexes().filter(|&it| layout.lanes(it).covers(lanes)).collect();
    around.sort_by_key(|&index| layout.lanes(index).count());
    around.push(SubIndex::WHOLE);
    let storage = &mut lowered.storage;
    let (index, location) =
        around.into_iter().find_map(|it| Some((it, register.part(storage, it)?)))?;
    let rest = layout.lanes(index) & !lanes;
    let others = indexes().filter(|&it| !rest.is_empty() && rest.covers(layout.lanes(it)));
    Some(without(location, others.filter_map(|it| register.part(storage, it))))
}

fn units_of(
    storage: &mut Storage,
    target: &Target,
    reg: PhysReg,
    units: &[RegUnit],
) -> Option<Location> {
    let parts = target.sub_regs(reg).map(|(_, part)| part);
    let parts: Vec<_> = parts.filter(|&it| !target.is_artificial_reg(it)).chain([reg]).collect();
    let shared = |part: PhysReg| target.units(part).filter(|it| units.contains(it)).count();
    // `$rax` has the units of `$eax`, and more bits.
    let size = |&part: &PhysReg| (target.units(part).len(), Reverse(target.sub_regs(part).count()));
    let around = parts.iter().copied().filter(|&it| shared(it) == units.len()).min_by_key(size)?;
    let location = storage.physical(around);
    let others = parts.into_iter().filter(|&it| shared(it) == 0);
    Some(without(location, others.map(|it| storage.physical(it))))
}

fn without(location: Location, others: impl Iterator<Item = Location>) -> Location {
    let others: Vec<Span> = others.flat_map(|other| other.spans).collect();
    let spans = location.spans.iter().flat_map(|span| span.without(&others)).collect();
    Location { spans, ..location }
}

/// The first function's live-ins and the registers that nothing defines, with their values from `seed`.
pub fn entry_values(lowered: &mut Lowered, seed: u64) -> Vec<(String, String)> {
    let function = lowered.programs[0].function;
    let live_ins = function.entry().into_iter().flat_map(|entry| &function[entry].live_ins);
    let live_ins = live_ins
        .map(|it| (register_name(function, it.reg), lowered.storage.physical(it.reg).spans));
    let mut inputs: Vec<_> = live_ins.collect();
    let undefined = lowered.storage.inputs.iter().filter(|(name, _)| name.starts_with('%'));
    inputs.extend(undefined.map(|(name, span)| (name.to_string(), smallvec::smallvec![*span])));
    inputs.dedup();
    let interpreter = Interpreter::new(lowered, 0);
    let spans = inputs.iter().map(|(_, spans)| &spans[..]);
    let values = interpreter.at_entry(&Inputs { seed, ..Inputs::default() }, spans);
    inputs.into_iter().zip(values).map(|((name, _), value)| (name, digits(&value))).collect()
}
