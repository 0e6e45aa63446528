//! A function's liveness, with its rows and registers ready to be looked up.

use std::cell::OnceCell;
use std::ops::Range;

use cranelift_entity::SecondaryMap;
use lanescope_protocol::explore::{LiveRegister, Notation, Quote};
use lanescope_protocol::{LaneOptions, LineIndex};

use super::columns::{Column, Group, Place, virtual_group};
use super::lane_view::{LaneView, Line};
use crate::analysis::intervals::{Lanes, Liveness};
use crate::analysis::live_range::{LiveInterval, LiveRange, ValueNumber};
use crate::analysis::slots::{Slot, Slots};
use crate::mir::{Block, Function, Inst, Instruction, RegOperand, VReg};
use crate::targets::LaneMask;
use crate::text::print::register_name;

/// A link may list any number, and each is looked up by name.
const MAX_PINS: usize = 64;

pub struct Sheet {
    pub view: LaneView,
    pub is_whole: bool,
    /// Each block's label and instructions.
    pub block_rows: SecondaryMap<Block, Range<usize>>,
    pub inst_rows: SecondaryMap<Inst, usize>,
    /// The line of each row in the printed stage.
    pub printed_lines: OnceCell<Vec<Option<u32>>>,
    /// Likewise in the text that the function was read from.
    pub source_lines: OnceCell<Vec<Option<u32>>>,
    as_llvm: OnceCell<Liveness>,
}

impl Sheet {
    pub fn new(function: Function, lanes: Lanes) -> Self {
        let view = LaneView::new(function, lanes);
        let (mut block_rows, mut inst_rows) = (SecondaryMap::new(), SecondaryMap::new());
        for (row, &line) in view.lines.iter().enumerate() {
            match line {
                Line::Label(block) => {
                    block_rows[block] = row..row + 1 + view.function.insts(block).count();
                }
                Line::Instruction(inst) => inst_rows[inst] = row,
            }
        }
        Self {
            view,
            is_whole: lanes == Lanes::Never,
            block_rows,
            inst_rows,
            printed_lines: OnceCell::new(),
            source_lines: OnceCell::new(),
            as_llvm: OnceCell::new(),
        }
    }

    pub fn function(&self) -> &Function {
        &self.view.function
    }

    pub fn slots(&self) -> &Slots {
        &self.view.liveness.slots
    }

    pub fn existing(&self, rows: Range<usize>) -> Range<usize> {
        let end = rows.end.min(self.view.lines.len());
        rows.start.min(end)..end
    }

    pub fn inst_at(&self, row: usize) -> Option<Inst> {
        if let Line::Instruction(inst) = self.view.lines[row] { Some(inst) } else { None }
    }

    pub fn instruction_at(&self, row: usize) -> Option<&Instruction> {
        self.inst_at(row).map(|inst| &self.function()[inst])
    }

    pub fn block_at(&self, row: usize) -> Block {
        match self.view.lines[row] {
            Line::Label(block) => block,
            Line::Instruction(inst) => self.function().block_of(inst),
        }
    }

    /// The row of the bundle at `slot`, or else of the label of its block.
    pub fn row_at(&self, slot: Slot) -> usize {
        match self.slots().inst_at(slot) {
            Some(inst) => self.inst_rows[inst],
            None => self.block_rows[self.slots().block_at(slot)].start,
        }
    }

    pub fn quote(&self, row: usize, source: &LineIndex) -> Quote {
        self.view.quote(self.view.lines[row], source)
    }

    /// The operands of a row that name some of a column's lanes.
    pub fn operands(&self, row: usize, place: Place) -> impl Iterator<Item = &RegOperand> {
        let all = self.view.operands(self.view.lines[row]);
        all.filter(move |operand| place.is_named_by(self.function(), operand))
    }

    /// Whether the row has an `undef` def of other lanes of the column's register, and none of these.
    pub fn leaves_undefined(&self, row: usize, place: Place) -> bool {
        let Place::Lanes(reg, _) = place else { return false };
        let mut defs = self.operands(row, Place::Lanes(reg, LaneMask::ALL));
        defs.any(|operand| operand.is_def() && operand.is_undef())
            && !self.operands(row, place).any(RegOperand::is_def)
    }

    pub fn group_named(&self, name: &str) -> Option<Group<'_>> {
        let function = self.function();
        match vreg_named(function, name) {
            Some(reg) => Some(self.in_mode(virtual_group(function, &self.view.liveness, reg))),
            None => self.physical_groups().find(|group| group.name == name),
        }
    }

    /// Where registers are tracked whole, a virtual one has one column. Units stay apart, as in LLVM.
    fn in_mode<'a>(&self, mut group: Group<'a>) -> Group<'a> {
        if let (true, Some(reg)) = (self.is_whole, virtual_of(&group)) {
            let place = Place::Lanes(reg, LaneMask::ALL);
            group.columns = vec![Column { range: group.columns[0].range, place }];
            group.lanes = vec![String::new()];
        }
        group
    }

    /// The pinned registers, then the others that the rows concern and the filter lets through.
    pub fn groups(&self, rows: Range<usize>, options: &LaneOptions) -> Vec<Group<'_>> {
        let pinned = options.pinned.iter().take(MAX_PINS).filter_map(|name| self.group_named(name));
        let others = self.view.groups(&self.view.lines[rows]).into_iter().filter(|group| {
            passes(group, &options.filter) && !options.pinned.contains(&group.name)
        });
        pinned.chain(others.map(|group| self.in_mode(group))).collect()
    }

    /// Likewise, for the last row of a block. They include all that are live out of it.
    pub fn groups_at_end(&self, block: Block, options: &LaneOptions) -> Vec<Group<'_>> {
        let end = self.block_rows[block].end;
        self.groups(end - 1..end, options)
    }

    /// The interval as llc prints it: the main range, then each subrange. For a physical register, its units.
    pub fn notation(&self, group: &Group) -> Vec<Notation> {
        let target = self.function().target();
        let Some(reg) = virtual_of(group) else {
            let line = |column: &Column| {
                let Place::Unit(unit) = column.place else { return None };
                let name = target.reg_name(target.unit_root(unit)).to_ascii_uppercase();
                Some(Notation { text: format!("{name} {}", column.range?), lanes: None })
            };
            return group.columns.iter().filter_map(line).collect();
        };
        let interval = self.printed_interval(reg);
        let subranges = interval.subranges.iter().map(|subrange| {
            let is_in = |column: &Column| column.place.lanes().overlaps(subrange.lanes);
            let parts: Vec<bool> = group.columns.iter().map(is_in).collect();
            Notation { text: subrange.to_string(), lanes: Some(parts_text(group, &parts)) }
        });
        let main = Notation { text: interval.main.to_string(), lanes: None };
        [main].into_iter().chain(subranges).collect()
    }

    fn printed_interval(&self, reg: VReg) -> &LiveInterval {
        let liveness = match self.is_whole {
            true => &self.view.liveness,
            false => self.as_llvm.get_or_init(|| Liveness::new(self.function(), Lanes::AsLlvm)),
        };
        liveness.interval(self.function(), reg)
    }

    /// The number that [`Self::notation`] gives a value of a column's `range`. Where LLVM tracks no
    /// lanes, as on X86, that is the main range's number for the same def.
    pub fn value_number(&self, place: Place, range: &LiveRange, value: ValueNumber) -> u32 {
        let Place::Lanes(reg, lanes) = place else { return value.0 };
        let mut printed = self.printed_interval(reg).lane_ranges(LaneMask::ALL);
        let printed = printed.find(|(own, _)| own.overlaps(lanes));
        printed.and_then(|(_, printed)| printed.value_at(range.def(value))).unwrap_or(value).0
    }

    fn physical_groups(&self) -> impl Iterator<Item = Group<'_>> {
        self.view.physical.iter().map(|register| register.group(self.function(), &self.view.units))
    }
}

pub fn vreg_named(function: &Function, name: &str) -> Option<VReg> {
    function.vregs().find(|&reg| register_name(function, reg) == name)
}

pub fn virtual_of(group: &Group) -> Option<VReg> {
    if let Place::Lanes(reg, _) = group.columns.first()?.place { Some(reg) } else { None }
}

/// The registers that have a lane that `is_live`.
pub fn live_registers(groups: &[Group], is_live: impl Fn(&Column) -> bool) -> Vec<LiveRegister> {
    let live = |group: &Group| {
        let parts: Vec<bool> = group.columns.iter().map(&is_live).collect();
        let text = parts.contains(&true).then(|| parts_text(group, &parts))?;
        Some(LiveRegister { name: group.name.clone(), text, parts })
    };
    groups.iter().filter_map(live).collect()
}

/// `%1` does not match `%10`.
fn passes(group: &Group, filter: &str) -> bool {
    let (name, class) = (&group.name, group.class.as_deref().unwrap_or_default());
    let matches = |word: &str| match word.trim_start_matches('%').parse::<u32>() {
        Ok(number) => *name == format!("%{number}"),
        Err(_) => name.contains(word) || class.contains(word),
    };
    let mut words = filter.split([' ', ',']).filter(|word| !word.is_empty()).peekable();
    words.peek().is_none() || words.any(matches)
}

/// `sub1`, or `sub2..sub7`.
pub fn run_name(lanes: &[String]) -> String {
    match lanes {
        [first, .., last] => format!("{first}..{last}"),
        _ => lanes.concat(),
    }
}

/// A register with some of its parts: `%3.sub0,sub2..sub3`, or `%3` for all.
pub fn parts_text(group: &Group, is_included: &[bool]) -> String {
    if !is_included.contains(&false) {
        return group.name.clone();
    }
    let mut runs = Vec::new();
    let mut start = 0;
    for run in is_included.chunk_by(|a, b| a == b) {
        if run[0] {
            runs.push(run_name(&group.lanes[start..start + run.len()]));
        }
        start += run.len();
    }
    format!("{}.{}", group.name, runs.join(","))
}
