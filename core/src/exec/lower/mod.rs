//! From a [`Function`] to a [`Program`]. This is where MIR's own rules live: what copies, flags,
//! live-in lists, bundles and calls do to bits. The interpreter and the checker share them.

mod bundles;
mod control;
mod defs;
mod events;
mod instructions;
mod kills;
mod moves;
mod operands;
mod slots;
mod unmodelled;

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use cranelift_entity::SecondaryMap;
use rustc_hash::{FxHashMap, FxHashSet};

pub use self::control::fitting_tables;
use super::program::{Code, Effect, Event, Program, Step};
use super::storage::{Location, Storage};
use crate::isa::meanings::Meanings;
use crate::isa::reserved::has_frame_pointer;
use crate::isa::{spelling, spills};
use crate::meaning::{Arena, Convention, Kind, ReturnAddress, Span, Value};
use crate::mir::{Function, Inst, Reg, RegMask, RegOperand, StackSlot, VReg};
use crate::targets::{Opcode, OpcodeTrait, PhysReg, RegClass, RegSet};

#[derive(Clone, Copy, Default)]
pub struct LowerOptions {
    pub implicit_def_is_value: bool,
    /// Some threads may be off even if no instruction switches them off.
    pub has_threads_off: bool,
    pub has_other_byte_order: bool,
}

/// Where each virtual register of a function lies.
pub type Virtuals = SecondaryMap<VReg, Option<Virtual>>;

#[derive(Clone)]
pub struct Virtual {
    pub class: Option<RegClass>,
    pub whole: Location,
}

/// One or two functions of one target over one [`Storage`].
pub struct Lowered<'a> {
    pub storage: Storage<'a>,
    pub programs: Vec<Program<'a>>,
    pub virtuals: Vec<Virtuals>,
    /// Whether a thread can be off.
    pub is_masked: bool,
    /// Some function was plainly made for another kind of processor than its subtarget.
    pub is_for_other_cpu: bool,
    /// See [`frame_registers`].
    pub frame_registers: Vec<PhysReg>,
}

impl Lowered<'_> {
    /// Absent for a register that the side's function does not name.
    pub fn locate(&self, side: usize, operand: &RegOperand) -> Option<Location> {
        let Reg::Virt(reg) = operand.reg else {
            let reg =
                self.programs[side].function.target().sub_reg(operand.reg.phys()?, operand.sub)?;
            return self.storage.known_physical(reg);
        };
        let Virtual { class, whole } = self.virtuals[side][reg].as_ref()?;
        match operand.sub.is_whole() {
            true => Some(whole.clone()),
            false => Some(
                self.storage
                    .known_part((*class)?, operand.sub)?
                    .shifted(whole.spans.first()?.start),
            ),
        }
    }

    /// How wide the operand is once it has a physical register.
    pub fn allocated_bits(&self, side: usize, operand: &RegOperand) -> Option<u32> {
        Some(super::storage::width(
            &self.storage.file.known_spans(self.locate(side, operand)?.member?),
        ))
    }
}

pub fn lower<'a>(functions: &[&'a Function], options: LowerOptions) -> Lowered<'a> {
    let mut convention = functions[0].isa().convention(functions[0]);
    convention.is_big_endian ^= options.has_other_byte_order;
    // A global variable may live in one.
    convention.globals.extend(functions[0].subtarget.reserved_by_features());
    let storage = RefCell::new(Storage::new(functions, convention));
    let shared = Shared::new(functions, &mut storage.borrow_mut(), options);
    let (mut programs, mut virtuals) = (Vec::new(), Vec::new());
    for &function in functions {
        let mut lowering = Lowering::new(function, &storage, &shared, FxHashSet::default());
        let mut code = lowering.code();
        // A spill slot whose address is put to another use is ordinary memory.
        let leaked = lowering.leaked_slots.take();
        if !leaked.is_empty() {
            lowering = Lowering::new(function, &storage, &shared, leaked);
            code = lowering.code();
        }
        let (malformed, unmodelled) = (lowering.malformed.get(), lowering.unmodelled.take());
        programs.push(Program { function, code, malformed, unmodelled });
        virtuals.push(lowering.virtuals.into_inner());
    }
    Lowered {
        storage: storage.into_inner(),
        programs,
        virtuals,
        is_masked: shared.is_masked,
        frame_registers: shared.frame_registers,
        is_for_other_cpu: functions.iter().any(|it| it.isa().fitting_cpu(it).is_some()),
    }
}

/// What is the same for all the functions.
struct Shared {
    options: LowerOptions,
    is_masked: bool,
    /// These are defined whatever flags and live-in lists say.
    reserved: Vec<Span>,
    /// A call leaves these alone, whatever its mask says.
    steady: Vec<Span>,
    /// What a function with a lowered frame must hand back, if any function writes it, and a copy
    /// from the entry.
    callee_saved: Vec<(PhysReg, Span)>,
    /// Those of the convention that any function writes.
    globals: Vec<PhysReg>,
    frame_registers: Vec<PhysReg>,
    has_same_implicit_defs: bool,
    /// No function names a virtual register. Until then, an old value that is kept is an operand.
    are_allocated: bool,
    virtual_classes: FxHashSet<RegClass>,
}

impl Shared {
    fn new(functions: &[&Function], storage: &mut Storage, options: LowerOptions) -> Self {
        let (convention, target) = (storage.convention.clone(), functions[0].target());
        let written = storage.written.clone();
        let is_written = |reg: PhysReg| written.iter().any(|&it| target.regs_overlap(reg, it));
        let mask = convention.wave.map(|wave| wave.mask);
        let modes = convention.float_mode.iter().map(|mode| mode.0);
        let handed_on: Vec<PhysReg> = modes.chain(mask).chain(convention.stack_pointer).collect();
        let mut reserved = storage.named.clone();
        reserved.retain(|&reg| functions.iter().any(|it| it.is_reserved(reg)));
        reserved.extend(evidently_reserved(functions[0], storage));
        reserved.extend(handed_on.iter().chain(convention.initial.iter().map(|it| &it.0)));
        // A callee may assign to a global variable that lives in a register.
        let variables = functions[0].subtarget.reserved_by_features();
        let is_fixed =
            |reg| !is_written(reg) && !variables.iter().any(|&it| target.regs_overlap(it, reg));
        let steady = reserved.iter().copied().filter(|&reg| is_fixed(reg)).chain(handed_on);
        let steady = steady.chain(convention.preserved.iter().copied());
        let steady = steady.flat_map(|reg| storage.file.spans(reg)).collect();

        let mut callee_saved = Vec::new();
        if functions.iter().any(|it| it.is_frame_lowered()) {
            callee_saved = callee_saved_registers(functions[0], &convention);
            let lost = functions.iter().flat_map(|it| lost_to_calls(it, &callee_saved));
            let mut lost = Vec::from_iter(RegSet::from_iter(lost).iter());
            lost.retain(|&reg| Some(reg) != convention.restored_by_linker);
            let conditions = &Meanings::of(target).conditions;
            let sweeps =
                |it: &&Function| it.all_insts().any(|inst| conditions.is_sweeping(it[inst].opcode));
            let may_write_any = functions.iter().any(sweeps);
            callee_saved.retain(|&reg| may_write_any || is_written(reg) || lost.contains(&reg));
            let unnamed = Vec::from_iter(lost.into_iter().filter(|it| !storage.named.contains(it)));
            storage.named.extend(unnamed);
            callee_saved.extend(convention.stack_pointer);
            if let ReturnAddress::Register(reg) = convention.return_address {
                callee_saved.retain(|&other| other != reg);
                callee_saved.push(reg);
            }
        }
        let with_copy = |reg| {
            let location = storage.physical(reg);
            (reg, storage.add(location.bits(), location.is_per_thread))
        };
        let callee_saved = callee_saved.into_iter().map(with_copy).collect();
        let implicit_defs = |function: &Function| {
            function.all_insts().filter(|&it| function[it].opcode == Opcode::IMPLICIT_DEF).count()
        };
        Self {
            options,
            is_masked: mask.is_some_and(|mask| options.has_threads_off || is_written(mask)),
            reserved: reserved.into_iter().flat_map(|reg| storage.file.spans(reg)).collect(),
            steady,
            callee_saved,
            globals: convention.globals.iter().copied().filter(|&reg| is_written(reg)).collect(),
            frame_registers: frame_registers(functions, &convention),
            virtual_classes: functions
                .iter()
                .flat_map(|it| it.vregs().filter_map(|reg| it[reg].class))
                .collect(),
            are_allocated: functions.iter().all(|it| !it.vregs().any(|reg| it.is_referenced(reg))),
            has_same_implicit_defs: (functions.iter())
                .all(|it| implicit_defs(it) == implicit_defs(functions[0])),
        }
    }
}

/// The stack, frame and base pointers that an instruction writes by name, or by a pop. The pass that lowers the
/// frame has other rules for them, and so has the stack pointer of an `alloca`.
fn frame_registers(functions: &[&Function], convention: &Convention) -> Vec<PhysReg> {
    let first = functions[0];
    let always = first.subtarget.reserved(false);
    let stack = convention.stack_pointer.filter(|_| !first.has_variable_sized_objects());
    // AArch64's tables reserve the frame pointer whether or not there is one.
    let is_pointer = |reg| {
        !always.contains(reg)
            || (first.subtarget.callee_saved().any(|it| it == reg)
                && functions.iter().all(|it| has_frame_pointer(it)))
    };
    let is_for_frame = |&reg: &PhysReg| {
        stack.is_some_and(|it| first.target().regs_overlap(it, reg))
            || (functions.iter().all(|it| it.is_reserved(reg)) && is_pointer(reg))
    };
    let instructions = functions.iter().flat_map(|it| it.all_insts().map(|inst| &it[inst]));
    let defs = instructions.flat_map(|instruction| {
        let is = |fact| instruction.is(first.target(), fact);
        let pops = move || is(OpcodeTrait::MayLoad) && !is(OpcodeTrait::Call);
        instruction.defs().filter(move |it| !it.is_implicit() || pops())
    });
    let written = RegSet::from_iter(defs.filter_map(|it| it.reg.phys()));
    let is_one_phase = functions.iter().all(|it| it.is_frame_lowered() == first.is_frame_lowered());
    written.iter().filter(|reg| is_one_phase && is_for_frame(reg)).collect()
}

/// Registers that are read, although nothing writes them or lists them as live. LLVM accepts that
/// only of reserved ones, and some calling conventions reserve more than the tables say.
fn evidently_reserved(function: &Function, storage: &Storage) -> Vec<PhysReg> {
    let operands = function.all_insts().flat_map(|it| function[it].uses());
    let read = operands.filter(|it| it.reads() && !it.is_implicit()).filter_map(|it| it.reg.phys());
    let listed = function.blocks().flat_map(|it| &function[it].live_ins).map(|it| it.reg);
    let given: RegSet = listed.chain(storage.written.iter().copied()).collect();
    let is_unknown = |&reg: &PhysReg| {
        !given.contains(reg) && !given.iter().any(|it| function.target().regs_overlap(it, reg))
    };
    RegSet::from_iter(read).iter().filter(is_unknown).collect()
}

/// The tables list callee-saved registers for the C calling convention only.
pub fn saves_as_c_does(function: &Function) -> bool {
    let ir = &function.ir;
    // A dump names no convention, but a function saves no more than one that it jumps to.
    let saves_less =
        |mask| is_foreign(function, mask, &Vec::from_iter(function.subtarget.callee_saved()));
    let ends = function.blocks().filter_map(|block| function.insts_backward(block).next());
    let tail_calls = ends.filter(|&it| function.is_dumped && function.is(it, OpcodeTrait::Return));
    !tail_calls.flat_map(|it| function[it].reg_masks()).any(saves_less)
        && ir.keywords.iter().all(|word| !spelling::changes_saved_registers(word))
        && ["interrupt", "no_caller_saved_registers", "no_callee_saved_registers"]
            .iter()
            .all(|it| ir.attribute(it).is_none())
}

/// Whether the mask loses most of `saved`. Even C's lacks a few that depend on the features.
fn is_foreign(function: &Function, mask: &RegMask, saved: &[PhysReg]) -> bool {
    2 * saved.iter().filter(|&&it| !mask.preserves(function.target(), it)).count() > saved.len()
}

fn callee_saved_registers(function: &Function, convention: &Convention) -> Vec<PhysReg> {
    if matches!(convention.return_address, ReturnAddress::None) || !saves_as_c_does(function) {
        return Vec::new();
    }
    let listed = function.callee_saved.clone();
    let mut saved = listed.unwrap_or_else(|| function.subtarget.callee_saved().collect());
    saved.extend(convention.preserved.iter().chain(&convention.also_saved));
    // A `swifterror` parameter is handed back in one.
    let results = result_registers(function);
    let is_result =
        |&reg: &PhysReg| results.iter().any(|&it| function.target().regs_overlap(it, reg));
    saved.retain(|reg| !convention.unpreserved.contains(reg) && !is_result(reg));
    saved
}

/// What the returns read, until the frame's lowering adds the registers that it restores.
fn result_registers(function: &Function) -> Vec<PhysReg> {
    let returns = function
        .all_insts()
        .filter(|&it| function.is(it, OpcodeTrait::Return) && !function.is(it, OpcodeTrait::Call));
    let read = returns.flat_map(|it| function[it].uses()).filter_map(|it| it.reg.phys());
    if function.is_frame_lowered() { Vec::new() } else { read.collect() }
}

/// Those of `saved` that a callee of another convention does not keep.
fn lost_to_calls(function: &Function, saved: &[PhysReg]) -> Vec<PhysReg> {
    let calls = function.all_insts().filter(|&it| !function.is(it, OpcodeTrait::Return));
    let mut masks = Vec::from_iter(calls.flat_map(|it| function[it].reg_masks()));
    masks.dedup();
    let (target, pointer) = (function.target(), function.subtarget.stack_pointer());
    let is_general = |&reg: &PhysReg| {
        let has_both = |class| {
            [Some(reg), pointer].iter().flatten().all(|&it| target.class_contains(class, it))
        };
        Some(reg) != function.subtarget.return_address() && target.classes().any(has_both)
    };
    let lost = |mask: &RegMask| {
        let mut lost =
            Vec::from_iter(saved.iter().copied().filter(|&it| !mask.preserves(target, it)));
        let is_foreign = is_foreign(function, mask, saved);
        lost.retain(|reg| !function.is_reserved(*reg) && (is_foreign || is_general(reg)));
        lost
    };
    let mut lost = Vec::from_iter(masks.into_iter().flat_map(lost));
    lost.sort_unstable();
    lost.dedup();
    lost
}

struct Lowering<'a, 'b> {
    function: &'a Function,
    convention: Rc<Convention>,
    meanings: &'static Meanings,
    storage: &'b RefCell<Storage<'a>>,
    shared: &'b Shared,
    /// Flags and live-in lists do not make these undefined.
    untracked: Vec<Span>,
    idle_kills: FxHashSet<(Inst, PhysReg)>,
    virtuals: RefCell<Virtuals>,
    slots: RefCell<FxHashMap<StackSlot, Span>>,
    leaked_slots: RefCell<FxHashSet<StackSlot>>,
    spills: OnceCell<spills::Recognizer>,
    bundle: RefCell<bundles::Bundle>,
    /// The step that is being built.
    draft: RefCell<Step>,
    /// How many `IMPLICIT_DEF`s have been made values.
    implicit_defs: Cell<u32>,
    malformed: Cell<Option<Inst>>,
    unmodelled: RefCell<Vec<Inst>>,
}

impl<'a, 'b> Lowering<'a, 'b> {
    fn new(
        function: &'a Function,
        storage: &'b RefCell<Storage<'a>>,
        shared: &'b Shared,
        leaked_slots: FxHashSet<StackSlot>,
    ) -> Self {
        let mut untracked = shared.reserved.clone();
        if function.is_frame_lowered() {
            let saved = shared.callee_saved.iter();
            untracked.extend(saved.flat_map(|it| storage.borrow_mut().file.spans(it.0)));
        }
        let mask = storage.borrow().convention.wave.map(|it| it.mask).filter(|_| shared.is_masked);
        Self {
            function,
            convention: storage.borrow().convention.clone(),
            meanings: Meanings::of(function.target()),
            storage,
            shared,
            untracked,
            idle_kills: mask.map(|mask| kills::before_a_switch(function, mask)).unwrap_or_default(),
            virtuals: RefCell::default(),
            slots: RefCell::default(),
            leaked_slots: leaked_slots.into(),
            spills: OnceCell::new(),
            bundle: RefCell::default(),
            draft: RefCell::default(),
            implicit_defs: Cell::new(0),
            malformed: Cell::new(None),
            unmodelled: RefCell::default(),
        }
    }

    /// The step with the effects that `build` adds. Absent if it asks for something senseless.
    fn step<T>(&self, inst: Option<Inst>, build: impl FnOnce() -> T) -> Option<(Step, T)> {
        self.draft.take();
        let (result, nodes) = Arena::build(build)?;
        let mut step = Step { inst, nodes, ..self.draft.take() };
        self.use_spill_slots(&mut step);
        drop_unused_nodes(&mut step);
        self.note_leaked_slots(&step);
        Some((step, result))
    }

    /// The same for a step of MIR's own, which fails only if an instruction is malformed.
    fn plain_step(&self, inst: Option<Inst>, build: impl FnOnce()) -> Code {
        let step = self.step(inst, build).map(|built| built.0);
        if step.is_none() {
            self.malformed.set(self.malformed.get().or(inst));
        }
        Code::Step(step.unwrap_or_default())
    }

    fn effect(&self, effect: Effect) {
        self.draft.borrow_mut().effects.push(effect);
    }

    fn event(&self, event: Event) {
        if self.draft.borrow_mut().event.replace(event.into()).is_some() {
            Arena::spoil(1);
        }
    }

    fn temporary(&self, bits: u32, is_per_thread: bool) -> Span {
        self.storage.borrow_mut().add(bits, is_per_thread)
    }

    /// Keeps a value that all threads agree on for a later step.
    fn keep(&self, value: Value) -> Span {
        let to = self.temporary(value.bits().next_multiple_of(32), false);
        self.write(&[to], value.zext(to.bits), None);
        Span { bits: value.bits(), ..to }
    }
}

/// A guard that is always set is none.
fn as_guard(guard: Value) -> Option<Value> {
    (guard.as_constant() != Some(1)).then_some(guard)
}

/// Loads stay, since they can fault.
fn drop_unused_nodes(step: &mut Step) {
    let mut is_used: Vec<bool> = step.nodes.iter().map(|node| node.kind == Kind::Load).collect();
    step.for_each_root(|value| is_used[value.index()] = true);
    for (index, node) in step.nodes.iter().enumerate().rev() {
        if is_used[index] {
            node.inputs.iter().for_each(|input| is_used[input.index()] = true);
        }
    }
    let mut kept = Vec::with_capacity(is_used.iter().filter(|it| **it).count());
    let mut places = Vec::with_capacity(is_used.len());
    for (mut node, is_used) in step.nodes.drain(..).zip(is_used) {
        places.push(kept.len());
        if is_used {
            node.inputs.iter_mut().for_each(|it| *it = it.moved_to(places[it.index()]));
            kept.push(node);
        }
    }
    step.nodes = kept;
    step.for_each_root(|value| *value = value.moved_to(places[value.index()]));
}
