//! From a [`Function`] to a [`Program`]. This is where MIR's own rules live: what copies, flags,
//! live-in lists, bundles and calls do to bits. The interpreter and the checker share them.

mod bundles;
mod control;
mod defs;
mod events;
mod forms;
mod instructions;
mod kills;
mod modes;
mod moves;
mod operands;
mod saved;
mod shared;
mod signature;
mod slots;
mod unmodelled;

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use cranelift_entity::SecondaryMap;
use rustc_hash::{FxHashMap, FxHashSet};

pub use self::control::fitting_tables;
pub use self::saved::saves_as_c_does;
use self::shared::Shared;
use super::program::{Code, Effect, Event, Program, Step};
use super::storage::{Location, Storage};
use crate::isa::meanings::Meanings;
use crate::isa::spills;
use crate::meaning::{Arena, Convention, Kind, Span, Value};
use crate::mir::{Function, Inst, Reg, RegOperand, StackSlot, VReg};
use crate::targets::{PhysReg, RegClass};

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
    /// The stack, frame and base pointers that an instruction writes by name.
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
    let (lowered, unlisted) = lower_knowing(functions, options, &[]);
    if unlisted.is_empty() { lowered } else { lower_knowing(functions, options, &unlisted).0 }
}

/// `written` and the second result are registers that a meaning writes and no def lists, as within the range of an `LMG`.
fn lower_knowing<'a>(
    functions: &[&'a Function],
    options: LowerOptions,
    written: &[PhysReg],
) -> (Lowered<'a>, Vec<PhysReg>) {
    let mut convention = functions[0].isa().convention(functions[0]);
    convention.is_big_endian ^= options.has_other_byte_order;
    // A global variable may live in one.
    convention.globals.extend(functions[0].subtarget.reserved_by_features());
    let storage = RefCell::new(Storage::new(functions, convention, written));
    let shared = Shared::new(functions, &mut storage.borrow_mut(), options);
    let (mut programs, mut virtuals, mut unlisted) = (Vec::new(), Vec::new(), Vec::new());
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
        unlisted.extend(lowering.unlisted_writes.take());
    }
    let lowered = Lowered {
        storage: storage.into_inner(),
        programs,
        virtuals,
        is_masked: shared.is_masked,
        frame_registers: shared.frame_registers,
        is_for_other_cpu: functions.iter().any(|it| it.isa().fitting_cpu(it).is_some()),
    };
    (lowered, unlisted)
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
    unlisted_writes: RefCell<Vec<PhysReg>>,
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
            unlisted_writes: RefCell::default(),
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
