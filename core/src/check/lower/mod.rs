//! From a [`Function`] to a [`Program`].

mod control;
mod defs;
mod inputs;
mod instructions;
mod locations;

use cranelift_entity::SecondaryMap;
use lanescope_protocol::check::{CheckOptions, Side};
use rustc_hash::{FxHashMap, FxHashSet};

use super::cells::{Cell, Cells};
use super::program::{Cause, Program, Source, Step, Vocabulary, Write};
use crate::isa::spills;
use crate::mir::{Function, Inst, StackSlot, VReg};
use crate::targets::{Opcode, PhysReg};
use locations::Virtual;

/// `skipped` are branches to take as not taken.
pub fn lower<'a>(
    functions: [&'a Function; 2],
    cells: &mut Cells<'a>,
    options: CheckOptions,
    skipped: [&FxHashSet<Inst>; 2],
) -> [Program<'a>; 2] {
    let shared = Shared::new(functions, cells, options);
    let mut vocabulary = Vocabulary::default();
    [Side::Before, Side::After].map(|side| {
        let function = functions[side as usize];
        let mut lowering = Lowering {
            function,
            side,
            shared: &shared,
            skipped: skipped[side as usize],
            cells,
            vocabulary: &mut vocabulary,
            virtuals: SecondaryMap::new(),
            first_cells: SecondaryMap::new(),
            slots: FxHashMap::default(),
            step: Step::default(),
            kills: Vec::new(),
            unwind_cells: FxHashSet::default(),
            implicit_defs: 0,
            malformed: None,
        };
        let code = lowering.code();
        let Lowering { first_cells, malformed, .. } = lowering;
        Program { function, code, threads: shared.threads, first_cells, malformed }
    })
}

/// What is the same for both sides.
struct Shared {
    options: CheckOptions,
    /// These are defined whatever flags and live-in lists say.
    reserved: FxHashSet<Cell>,
    /// Reserved cells that a call leaves alone, whatever its mask says.
    steady: FxHashSet<Cell>,
    mask_register: Option<PhysReg>,
    threads: Option<[Cell; 2]>,
    /// Absent if there is no spill slot.
    spills: Option<spills::Recognizer>,
    has_same_implicit_defs: bool,
    /// llc closes the gaps between the numbers of stack objects when it reads them.
    is_stack_renumbered: bool,
}

impl Shared {
    fn new(functions: [&Function; 2], cells: &mut Cells, options: CheckOptions) -> Self {
        let instructions =
            |side: usize| functions[side].all_insts().map(move |it| &functions[side][it]);
        let defs = instructions(0).chain(instructions(1)).flat_map(|it| it.defs());
        let defs: FxHashSet<PhysReg> = defs.filter_map(|def| def.reg.phys()).collect();
        let mut written = FxHashSet::default();
        for reg in defs {
            written.extend(cells.of_register(reg).iter().copied());
        }
        let is_reserved = |cell: &Cell| {
            cells.owner(*cell).is_some_and(|reg| functions.iter().any(|it| it.is_reserved(reg)))
        };
        let reserved: FxHashSet<Cell> = cells.named().iter().copied().filter(is_reserved).collect();
        let mask_register = functions[0].isa().exec_register(functions[0].target());
        let mask = mask_register.map(|reg| cells.of_register(reg)).unwrap_or_default();
        let is_steady = |cell: &Cell| !written.contains(cell) || mask.contains(cell);
        let has_slots = functions.iter().any(|it| it.stack.values().any(|it| it.is_spill_slot()));
        let implicit_defs =
            |side| instructions(side).filter(|it| it.opcode == Opcode::IMPLICIT_DEF).count();
        let has_gaps = functions
            .map(|it| it.stack.values().any(|it| !it.is_fixed && it.number != it.written_number));
        Self {
            is_stack_renumbered: has_gaps == [true, false],
            options,
            steady: reserved.iter().copied().filter(is_steady).collect(),
            reserved,
            mask_register,
            threads: (mask.iter().any(|cell| written.contains(cell)))
                .then(|| [mask[0], mask[mask.len() - 1]]),
            spills: has_slots.then(|| spills::Recognizer::new(&functions[1].subtarget)),
            has_same_implicit_defs: implicit_defs(0) == implicit_defs(1),
        }
    }
}

struct Lowering<'a, 'b> {
    function: &'a Function,
    side: Side,
    shared: &'b Shared,
    skipped: &'b FxHashSet<Inst>,
    cells: &'b mut Cells<'a>,
    vocabulary: &'b mut Vocabulary,
    virtuals: SecondaryMap<VReg, Option<Virtual>>,
    first_cells: SecondaryMap<VReg, Option<Cell>>,
    /// By their position in the slot.
    slots: FxHashMap<(StackSlot, usize), Cell>,
    /// The step that is being built.
    step: Step,
    /// They come before all of the step's other writes.
    kills: Vec<Write>,
    /// What the landing pads of the present call expect from the unwinder.
    unwind_cells: FxHashSet<Cell>,
    /// How many `IMPLICIT_DEF`s have been made values.
    implicit_defs: i64,
    malformed: Option<Inst>,
}

impl Lowering<'_, '_> {
    fn write(&mut self, cell: Cell, source: Source, cause: Cause) {
        self.step.writes.push(Write { cell, source, cause });
    }

    /// The buffers stay, and the step takes no more room than it needs.
    fn finish_step(&mut self) -> Step {
        let mut operations = Vec::with_capacity(self.step.operations.len());
        operations.append(&mut self.step.operations);
        let writes = [&self.kills[..], &self.step.writes].concat();
        self.kills.clear();
        self.step.writes.clear();
        Step { operations, writes }
    }

    /// Whether flags and live-in lists can make the cell undefined.
    fn is_tracked(&self, cell: Cell) -> bool {
        self.function.properties.tracks_liveness && !self.shared.reserved.contains(&cell)
    }
}
