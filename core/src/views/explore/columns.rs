//! The columns of the liveness table: how each register divides into lanes worth showing.

use std::collections::BTreeMap;
use std::collections::BTreeSet;

use crate::analysis::intervals::Liveness;
use crate::analysis::live_range::LiveRange;
use crate::mir::{Function, Reg, RegOperand, VReg};
use crate::targets::{LaneLayout, LaneMask, PhysReg, RegUnit};
use crate::text::print::register_name;

pub type UnitRanges = BTreeMap<RegUnit, LiveRange>;

/// One register's columns.
pub struct Group<'a> {
    /// As MIR spells it: `%3`, `$vgpr0`.
    pub name: String,
    pub class: Option<String>,
    /// A name for each column. A register that cannot be divided has one, which is empty.
    pub lanes: Vec<String>,
    pub columns: Vec<Column<'a>>,
}

pub struct Column<'a> {
    /// Absent for lanes that are never defined.
    pub range: Option<&'a LiveRange>,
    pub place: Place,
}

#[derive(Clone, Copy)]
pub enum Place {
    Lanes(VReg, LaneMask),
    Unit(RegUnit),
}

impl Place {
    /// A unit has none.
    pub fn lanes(self) -> LaneMask {
        if let Self::Lanes(_, lanes) = self { lanes } else { LaneMask::NONE }
    }

    pub fn is_named_by(self, function: &Function, operand: &RegOperand) -> bool {
        match (self, operand.reg) {
            (Self::Lanes(reg, lanes), Reg::Virt(named)) if reg == named => {
                function[reg].class.filter(|_| operand.sub.is_part()).is_none_or(|class| {
                    LaneLayout::new(&function.subtarget, class).lanes(operand.sub).overlaps(lanes)
                })
            }
            (Self::Unit(unit), Reg::Phys(named)) => {
                function.target().units(named).any(|own| own == unit)
            }
            _ => false,
        }
    }
}

pub fn virtual_group<'a>(function: &Function, liveness: &'a Liveness, reg: VReg) -> Group<'a> {
    let interval = liveness.interval(function, reg);
    let class = function[reg].class;
    let cuts: Vec<LaneMask> = interval.subranges.iter().map(|subrange| subrange.lanes).collect();
    let parts = match class {
        Some(class) => LaneLayout::new(&function.subtarget, class).parts(&cuts),
        None => vec![(LaneMask::ALL, String::new())],
    };
    let column = |(lanes, _): &(LaneMask, String)| {
        let range = interval.lane_ranges(LaneMask::ALL).find(|(own, _)| own.overlaps(*lanes));
        Column { range: range.map(|(_, range)| range), place: Place::Lanes(reg, *lanes) }
    };
    Group {
        columns: parts.iter().map(column).collect(),
        name: register_name(function, reg),
        class: class.map(|class| function.target().class_name(class).into()),
        lanes: parts.into_iter().map(|(_, name)| name).collect(),
    }
}

/// A physical register that the function names, with a name and units for each column.
pub struct PhysicalRegister {
    pub reg: PhysReg,
    pub columns: Vec<(String, Vec<RegUnit>)>,
}

impl PhysicalRegister {
    /// The widest registers that are named and not reserved. Units that are only ever named together share a column.
    pub fn all(function: &Function) -> Vec<Self> {
        let target = function.target();
        let operands = function
            .all_insts()
            .flat_map(|inst| function[inst].regs())
            .filter_map(|operand| operand.reg.phys());
        let live_ins = function
            .blocks()
            .flat_map(|block| &function[block].live_ins)
            .map(|live_in| live_in.reg);
        let mut named = Vec::from_iter(BTreeSet::from_iter(
            operands.chain(live_ins).filter(|&reg| !function.is_reserved(reg)),
        ));
        named.sort_by_key(|&reg| std::cmp::Reverse(target.sub_regs(reg).count()));
        let mut namers: BTreeMap<RegUnit, Vec<PhysReg>> = BTreeMap::new();
        for &reg in &named {
            target.units(reg).for_each(|unit| namers.entry(unit).or_default().push(reg));
        }
        let register = |&reg: &PhysReg| {
            let own: Vec<RegUnit> =
                target.units(reg).filter(|unit| namers[unit][0] == reg).collect();
            let column = |units: &[RegUnit]| {
                let exact = target
                    .sub_regs(reg)
                    .map(|(_, part)| part)
                    .find(|&part| target.units(part).eq(units.iter().copied()));
                let root = |&unit: &RegUnit| target.reg_name(target.unit_root(unit));
                let name = match exact {
                    _ if units.len() == target.units(reg).len() => String::new(),
                    Some(part) => target.reg_name(part).into(),
                    None => format!("{}..{}", root(&units[0]), root(&units[units.len() - 1])),
                };
                (name, units.to_vec())
            };
            Self { reg, columns: own.chunk_by(|a, b| namers[a] == namers[b]).map(column).collect() }
        };
        let mut registers: Vec<Self> =
            named.iter().map(register).filter(|register| !register.columns.is_empty()).collect();
        registers.sort_by_key(|register| register.columns[0].1[0]);
        registers
    }

    pub fn group<'a>(&self, function: &Function, units: &'a UnitRanges) -> Group<'a> {
        let lanes = self.columns.iter().map(|(name, _)| name.clone()).collect();
        Group {
            name: register_name(function, self.reg),
            class: None,
            lanes,
            columns: self
                .columns
                .iter()
                .map(|(_, own)| Column { range: units.get(&own[0]), place: Place::Unit(own[0]) })
                .collect(),
        }
    }
}
