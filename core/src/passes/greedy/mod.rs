//! `greedy`: gives each virtual register a physical one.
//!
//! Registers wait in a queue, the most demanding first. Each takes a free register, or evicts
//! cheaper ones. If it can do neither, it waits until the others have had their turn, and is then
//! split or spilled; the pieces join the queue. At the end, registers move to where their copies
//! become free. The code only changes through the editor, so no step patches liveness.
//!
//! In LLVM: `RAGreedy`.

mod choose;
mod footprint;
mod hints;
mod matrix;
mod orders;
mod regions;
mod relief;
mod runs;
mod spill;
mod split;
mod tenancies;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cranelift_entity::SecondaryMap;

use super::{Context, Form, Note, Pass, Variant};
use crate::analysis::editor::Editor;
use crate::isa::remat::ConstantRegisters;
use crate::mir::{Block, Function, Inst, StackSlot, VReg};
use crate::targets::{PhysReg, RegClass};
use crate::text::print::register_name;
use matrix::Matrix;
use orders::Orders;

pub const PASS: Pass = Pass {
    name: "greedy",
    aliases: &["regallocgreedy"],
    summary: "Chooses a physical register for each virtual one, splitting and spilling where it must.",
    needs: Form::NoPhis,
    variants: &[COVERING_OVERLAPS],
    run,
};

pub const COVERING_OVERLAPS: Variant = Variant {
    name: "covering-overlaps",
    summary: "Defect: the indexes that a split copies may overlap, so a copy bundle can have a cycle.",
};

/// How far a register has come: LLVM's `LiveRangeStage`. It only moves down this list, so allocation ends.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Stage {
    #[default]
    Assign,
    /// It found no room, and waits for all others before it is split or spilled.
    Split,
    /// A piece of a split or a spill. It can only be spilled.
    Spill,
    /// It holds a spilled value for one instruction, and must get a register.
    Done,
}

#[derive(Clone, Default)]
struct State {
    stage: Stage,
    /// How much a spill would cost, for each instruction that it frees a register over.
    weight: f64,
    evictions: u32,
    /// How often it was asked to make way for the hint of another.
    searches_aside: u32,
    /// The choice of the input, or of the split that made it.
    preferred: Option<PhysReg>,
    /// The register of the input that this is a piece of.
    original: Option<VReg>,
    /// A register and all its pieces share the slot of the original.
    slot: Option<StackSlot>,
    /// On an original: whether any piece has been spilled or rematerialised.
    is_spilled: bool,
    /// On an original: how many spills in a row led to its eviction.
    chain: u32,
}

/// Greatest first: not deferred, copied to or from a physical register, the target's rank for the
/// class, live across blocks, and then length, or earliness within a block.
type Priority = (bool, bool, u32, bool, i64);

struct Allocator<'a, 'c> {
    editor: Editor<'a>,
    context: &'a mut Context<'c>,
    matrix: Matrix,
    orders: Orders,
    frequencies: SecondaryMap<Block, f64>,
    constants: ConstantRegisters,
    states: SecondaryMap<VReg, State>,
    queue: BinaryHeap<(Priority, Reverse<VReg>)>,
    /// Relief takes a register back a stage, so this count is what ends it.
    reliefs_left: usize,
}

fn run(function: &mut Function, context: &mut Context) -> Result<(), Note> {
    require_allocatable(function)?;
    let constants = ConstantRegisters::of(function);
    let orders = Orders::new(function, context.settings.stress_regalloc);
    let reliefs_left = 16 * function.all_insts().count();
    let liveness = context.inherited.take().map(|it| it.renumbered(function));
    let editor = Editor::resuming(function, liveness);
    let mut allocator = Allocator {
        matrix: Matrix::new(&editor),
        frequencies: editor.loops().frequencies(editor.function()),
        editor,
        context,
        orders,
        constants,
        states: SecondaryMap::new(),
        queue: BinaryHeap::new(),
        reliefs_left,
    };
    allocator.states.resize(allocator.function().vregs().len());
    for reg in allocator.function().vregs() {
        allocator.states[reg].preferred = allocator.function()[reg].assigned;
        allocator.enqueue(reg);
    }
    while let Some((_, Reverse(reg))) = allocator.queue.pop() {
        allocator.place(reg)?;
    }
    allocator.mend_hints();
    let Allocator { matrix, editor, .. } = allocator;
    context.left = Some(editor.into_liveness());
    for reg in function.vregs() {
        function[reg].assigned = matrix.register_of(reg);
    }
    if let Some((spill, pointer)) = function.isa().assign_stack_pointer(function) {
        context.remark(spill, || {
            let pointer = register_name(function, pointer);
            format!("this needs a stack pointer and the function names none, so it got `{pointer}`")
        });
    }
    function.properties.is_ssa = false;
    Ok(())
}

fn require_allocatable(function: &Function) -> Result<(), Note> {
    for inst in function.all_insts().filter(|&inst| !function[inst].is_debug()) {
        for operand in function[inst].regs() {
            let Some(reg) = operand.reg.virt() else { continue };
            let tied = operand.tied_to.and_then(|def| function[inst].reg(def.into()));
            let problem = if function[reg].class.is_none() {
                "has no register class, so it cannot be allocated"
            } else if tied.is_some_and(|def| def.reg != operand.reg) {
                "is tied to another register; run `twoaddressinstruction` first"
            } else {
                continue;
            };
            let message = format!("`{}` {problem}", register_name(function, reg));
            return Err(Note { inst: Some(inst), message });
        }
    }
    Ok(())
}

impl Allocator<'_, '_> {
    fn place(&mut self, reg: VReg) -> Result<(), Note> {
        let Some(class) = self.function()[reg].class else { return Ok(()) };
        if !self.function().is_referenced(reg) || self.matrix.register_of(reg).is_some() {
            return Ok(());
        }
        self.states[reg].weight = self.weight(reg);
        let footprint = self.matrix.footprint(&self.editor, reg);
        let candidates = self.candidates(reg, class);
        let free = candidates.iter().find(|&phys| self.matrix.is_free(&footprint, phys));
        if let Some(phys) = free.or_else(|| self.evict_for(reg, &footprint, &candidates)) {
            self.matrix.assign(reg, phys, footprint);
            return Ok(());
        }
        let stage = self.states[reg].stage;
        let obstacle = self.obstacle_to_spilling(reg);
        match stage {
            Stage::Done if obstacle.is_none() && self.relieve(reg, class) => {}
            _ if stage == Stage::Done || obstacle.is_some() => {
                return Err(self.out_of_registers(reg, class, obstacle));
            }
            Stage::Assign => self.defer(reg),
            Stage::Split if self.try_split(reg, class, &footprint, &candidates) => {}
            _ => self.spill(reg, class)?,
        }
        Ok(())
    }

    /// Values that never meet need not share a register, so they wait apart.
    fn defer(&mut self, reg: VReg) {
        self.states[reg].stage = Stage::Split;
        for part in self.components(reg) {
            self.enqueue(part);
        }
    }

    /// `reg`, and new registers in the same state for its unconnected values.
    fn components(&mut self, reg: VReg) -> Vec<VReg> {
        let mut parts = self.editor.split_components(reg);
        for &part in &parts {
            self.adopt(part, reg, self.states[reg].stage);
            self.states[part].preferred = self.states[reg].preferred;
        }
        parts.push(reg);
        parts
    }

    fn add_piece(&mut self, parent: VReg, class: RegClass, stage: Stage) -> VReg {
        let piece = self.editor.add_vreg_like(parent);
        self.editor.edit_vreg(piece, |data| data.class = Some(class));
        self.adopt(piece, parent, stage);
        piece
    }

    fn adopt(&mut self, piece: VReg, parent: VReg, stage: Stage) {
        let original = self.original(parent);
        self.editor.edit_vreg(piece, |data| data.split_from = Some(original));
        self.states[piece] = State { stage, original: Some(original), ..State::default() };
    }

    fn original(&self, reg: VReg) -> VReg {
        self.states[reg].original.unwrap_or(reg)
    }

    fn enqueue(&mut self, reg: VReg) {
        let (function, slots) = (self.function(), self.editor.slots());
        let Some(class) = function[reg].class.filter(|_| function.is_referenced(reg)) else {
            return;
        };
        let local_start = self.editor.interval(reg).main.start_if_local(slots);
        let priority = (
            self.states[reg].stage != Stage::Split,
            self.states[reg].preferred.is_some() || self.has_physical_hint(reg),
            function.target().allocation_priority(class),
            local_start.is_none(),
            local_start.map_or(self.length(reg) as i64, |start| -(start.number() as i64)),
        );
        self.queue.push((priority, Reverse(reg)));
    }

    /// Brings the matrix up to date after edits that touched `changed`, and perhaps all slots.
    fn refresh(&mut self, changed: &[VReg]) {
        let released: Vec<(VReg, PhysReg)> =
            changed.iter().filter_map(|&reg| Some((reg, self.matrix.release(reg)?))).collect();
        self.matrix.follow_renumbering(&self.editor);
        for (reg, phys) in released {
            let footprint = self.matrix.footprint(&self.editor, reg);
            if self.function().is_referenced(reg) && self.matrix.is_free(&footprint, phys) {
                self.matrix.assign(reg, phys, footprint);
            } else {
                self.enqueue(reg);
            }
        }
    }

    fn out_of_registers(&mut self, reg: VReg, class: RegClass, obstacle: Option<&str>) -> Note {
        let reason = obstacle.map_or(String::new(), |obstacle| format!(", and {obstacle}"));
        let count = self.orders.of(self.editor.function(), class).len();
        let function = self.function();
        let is_own = |inst: &Inst| self.accesses_slot_of(reg, *inst);
        let inst = function.references(reg).min_by_key(is_own);
        let message = format!(
            "ran out of registers: `{}` needs one of class `{}` here, but {}{reason}",
            register_name(function, self.original(reg)),
            function.target().class_name(class),
            match count {
                0 => "none may be allocated".into(),
                1 => "the only one is taken".into(),
                _ => format!("all {count} are taken"),
            }
        );
        Note { inst, message }
    }

    /// Remarks on the first instruction that names `reg`. `message` gets the name of its original.
    fn remark(&mut self, reg: VReg, message: impl FnOnce(&Function, String) -> String) {
        let (function, original) = (self.editor.function(), self.original(reg));
        if let Some(inst) = function.references(reg).next() {
            self.context.remark(inst, || message(function, register_name(function, original)));
        }
    }

    fn function(&self) -> &Function {
        self.editor.function()
    }

    fn frequency(&self, inst: Inst) -> f64 {
        self.block_frequency(self.function().block_of(inst))
    }

    /// Code that never runs still takes space.
    fn block_frequency(&self, block: Block) -> f64 {
        self.frequencies[block].clamp(1e-3, 1e9)
    }
}
