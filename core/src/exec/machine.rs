//! One run of a program.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::addresses::Addresses;
use super::interpreter::{Inputs, Interpreter};
use super::memory::Memory;
use super::program::{Code, Effect, Step};
use super::registers::{Rows, narrow};
use super::run::{Access, End, Fault, Run, Wide};
use super::seeds::Seed;
use crate::meaning::{Bits, Span, Value};
use crate::mir::{Inst, Pointer, RegOperand};

/// An endless loop that calls or stores would fill the memory before it reached the limit of steps.
const MAX_OBSERVATIONS: usize = 20_000;
const MAX_LINES: usize = 1 << 20;

/// Follows a run, and may steer it.
pub trait Watcher {
    /// Before the first step of an instruction. The run stops at its limit if this says no.
    fn instruction(&mut self, _machine: &Machine, _inst: Inst) -> bool {
        true
    }

    /// After each of its steps.
    fn stepped(&mut self, _machine: &Machine, _inst: Inst) {}

    /// When a step's nodes have their values, or have faulted, and before it has any effect.
    fn evaluated(&mut self, _machine: &Machine, _step: &Step) {}

    /// At any position of the code.
    fn position(&mut self, _position: usize) {}

    /// The arm to take at the fork at `position`, where the condition says `natural`.
    fn fork(&mut self, _position: usize, natural: usize) -> usize {
        natural
    }
}

impl Watcher for () {}

pub struct Machine<'a> {
    pub interpreter: &'a Interpreter<'a>,
    pub(super) inputs: &'a Inputs,
    pub(super) seed: Seed,
    pub(super) rows: Rows,
    pub(super) memory: Memory<'a>,
    /// For each node of the step, one for each thread.
    pub(super) values: Vec<Bits>,
    /// For each node of the step and then each effect. Empty on a target without threads.
    pub(super) varying: &'a [bool],
    pub(super) inst: Option<Inst>,
    /// How often an event of each name has happened.
    pub(super) occurrences: FxHashMap<Rc<str>, u64>,
    /// The values at entry of the state that must be handed back.
    pub(super) at_entry: FxHashMap<RegOperand, Vec<Wide>>,
    forks: u64,
    pub run: Run,
}

/// The run is over.
pub(super) type Flow<T = ()> = Result<T, End>;

impl<'a> Interpreter<'a> {
    pub fn run(&'a self, inputs: &'a Inputs, watcher: &mut impl Watcher) -> Run {
        let seed = Seed(inputs.seed);
        let mut memory = Memory::new(&self.addresses, &self.storage.convention, seed);
        inputs.memory.iter().for_each(|(address, bytes)| memory.preset(*address, bytes));
        let (observations, opaque, forced, accesses) = Default::default();
        let run = Run {
            observations,
            end: End::Finished,
            steps: 0,
            changes: 0,
            opaque,
            forced,
            has_strayed: false,
            has_left_alloca: false,
            accesses,
            has_renewed_memory: false,
        };
        let mut machine = Machine {
            interpreter: self,
            inputs,
            seed,
            rows: self.start(inputs),
            memory,
            values: Vec::new(),
            varying: &[],
            inst: None,
            occurrences: FxHashMap::default(),
            at_entry: FxHashMap::default(),
            forks: 0,
            run,
        };
        machine.remember_entry();
        let end = machine.follow(watcher).err().unwrap_or(End::Finished);

        Run { end, has_renewed_memory: machine.memory.epoch > 0, ..machine.run }
    }
}

impl Machine<'_> {
    /// A register's value in each thread, or its one value. Absent if the function does not name it.
    pub fn register(&self, operand: &RegOperand) -> Option<Vec<Wide>> {
        let location = self.interpreter.locate(operand)?;
        let rows = 0..if location.is_per_thread { self.interpreter.threads } else { 1 };
        Some(rows.map(|row| self.read(row, &location.spans)).collect())
    }

    /// `row` is a thread's number, or 0 for what all threads share.
    pub fn read(&self, row: usize, spans: &[Span]) -> Wide {
        let parts = spans.iter().copied().flat_map(narrow);
        Wide(parts.map(|part| (self.rows.read(row, part), part.bits)).collect())
    }

    /// The values of the nodes of the step that has just been evaluated.
    pub fn node_values(&self, step: &Step, thread: usize) -> Vec<Bits> {
        let nodes = step.nodes.iter().enumerate();
        nodes.map(|(index, node)| self.value(Value::at(index, node.bits), thread)).collect()
    }

    fn follow(&mut self, watcher: &mut impl Watcher) -> Flow {
        let code = &self.interpreter.program.code;
        let (mut position, mut jumps) = (0, 0);
        loop {
            watcher.position(position);
            position = match &code[position] {
                Code::Step(step) => {
                    if let Some(inst) = step.inst.filter(|_| step.inst != self.inst) {
                        if !watcher.instruction(self, inst) {
                            return Err(End::Limit);
                        }
                        self.run.steps += 1;
                    }
                    self.inst = step.inst.or(self.inst);
                    self.varying = self.interpreter.varying.get(position).map_or(&[], |it| it);
                    let evaluated = self.evaluate(step);
                    watcher.evaluated(self, step);
                    evaluated?;
                    self.carry_out(step)?;
                    self.stay_in_stack()?;
                    step.inst.into_iter().for_each(|inst| watcher.stepped(self, inst));
                    position + 1
                }
                Code::Enter { .. } => position + 1,
                Code::Goto(to) => {
                    jumps += 1;
                    if self.run.steps.max(jumps / 4) > self.inputs.max_steps
                        || self.run.observations.len() > MAX_OBSERVATIONS
                        || self.memory.line_count().max(self.run.changes) > MAX_LINES
                    {
                        return Err(End::Limit);
                    }
                    self.inst = None;
                    *to
                }
                Code::Branch { condition, arms, .. } => {
                    let is_set = self.definite(self.rows.read(0, *condition), "a branch on")?;
                    self.fork(position, usize::from(is_set == 0), arms, watcher)
                }
                Code::Switch { address, blocks, arms, .. } => {
                    let address = self.definite(self.rows.read(0, *address), "a jump to")? as u64;
                    // ARM keeps the instruction set in the lowest bit.
                    let arm = blocks.iter().position(|&it| Addresses::of_block(it) == address & !1);
                    // With no table, the caller passes the address of a block, whichever the seed gave.
                    let is_passed = self.interpreter.program.function.jump_tables.tables.is_empty();
                    let arm = arm.or_else(|| {
                        is_passed
                            .then(|| (self.seed.random(address) % blocks.len() as u64) as usize)
                    });
                    let stray =
                        || self.fault(format!("a jump to {address:#x}, which is no successor"));
                    self.fork(position, arm.ok_or_else(stray)?, arms, watcher)
                }
                Code::Exit => return Ok(()),
            };
        }
    }

    /// Absent unless the function has an `alloca`, and absent inside if it is undefined.
    fn watched_pointer(&self) -> Option<Option<u64>> {
        let pointer = self.read(0, self.interpreter.watched_pointer.as_ref()?);
        let bits = self.interpreter.storage.convention.stack_bits();
        Some(pointer.slice(0, bits).get().map(|it| it as u64))
    }

    fn stay_in_stack(&self) -> Flow {
        match self.watched_pointer() {
            Some(None) => Err(self.fault("an undefined stack pointer".into())),
            Some(Some(pointer)) if !self.interpreter.addresses.stack.contains(&pointer) => {
                Err(self.fault("an overflow of the stack".into()))
            }
            _ => Ok(()),
        }
    }

    /// Below the stack pointer, or between where that started and the arguments.
    fn is_beside_allocas(&self, address: u64) -> bool {
        let Some((Some(pointer), inst)) = self.watched_pointer().zip(self.inst) else {
            return false;
        };
        let Interpreter { addresses, program, storage, .. } = self.interpreter;
        let areas = storage.convention.callee_area + storage.convention.call_area.unwrap_or(0);
        let above = addresses.stack_pointer + u64::from(areas)..addresses.arguments;
        program.function[inst].memory.iter().any(|it| matches!(it.pointer, Pointer::Ir(_)))
            && ((addresses.stack.start..pointer).contains(&address)
                || (above.contains(&address) && !program.function.is_frame_lowered()))
    }

    fn fork(
        &mut self,
        position: usize,
        natural: usize,
        arms: &[usize],
        watcher: &mut impl Watcher,
    ) -> usize {
        self.forks += 1;
        let listed = self.inputs.forced.binary_search_by_key(&self.forks, |forced| forced.0);
        let further = listed.map_or(0, |at| self.inputs.forced[at].1 as usize);
        let arm = watcher.fork(position, (natural + further) % arms.len());
        if arm != natural {
            self.run.forced.push((self.forks, ((arm + arms.len() - natural) % arms.len()) as u32));
        }
        arms[arm]
    }

    fn carry_out(&mut self, step: &Step) -> Flow {
        if let Some(event) = &step.event {
            self.observe(event)?;
        }
        for (index, effect) in step.effects.iter().enumerate() {
            let is_per_thread = self.is_varying(step.nodes.len() + index);
            match *effect {
                Effect::Write { to, value, guard: None } if !is_per_thread => {
                    self.rows.write(0, to, self.value(value, self.first_thread(value)));
                }
                Effect::Write { to, value, guard } => {
                    self.write(to, Some(value), guard, is_per_thread)
                }
                Effect::Forget { span, guard, .. } => {
                    narrow(span).for_each(|part| self.write(part, None, guard, is_per_thread));
                }
                Effect::Store { address, value, guard } => self.store(address, value, guard)?,
                Effect::Trap { guard } => {
                    for thread in self.threads_of([guard]) {
                        if self.definite(self.value(guard, thread), "a check of")? != 0 {
                            return Err(self.fault("a trap".into()));
                        }
                    }
                }
            }
        }
        Ok(())
    }

    /// With no value, the bits become undefined.
    fn write(&mut self, to: Span, value: Option<Value>, guard: Option<Value>, is_per_thread: bool) {
        for row in 0..if is_per_thread { self.interpreter.threads } else { 1 } {
            let thread = |value| if is_per_thread { row } else { self.first_thread(value) };
            let new = value.map_or(Bits::undefined(to.bits), |it| self.value(it, thread(it)));
            let guard = guard.map_or(Bits::known(1), |it| self.value(it, thread(it)));
            let value = match guard.get() {
                Some(0) => continue,
                Some(_) => new,
                None => guard.select(new, self.rows.read(row, to), to.bits),
            };
            self.rows.write(row, to, value);
        }
    }

    fn store(&mut self, address: Value, value: Value, guard: Option<Value>) -> Flow {
        for thread in self.threads_of([address, value].into_iter().chain(guard)) {
            let guard = guard.map_or(Bits::known(1), |it| self.value(it, thread));
            if self.definite(guard, "a store that depends on")? != 0 {
                let address =
                    self.access(self.value(address, thread), value.bits(), thread, true)?;
                self.memory.store(address, value.bits(), self.value(value, thread));
            }
        }
        Ok(())
    }

    /// The address in this thread's memory, unless the access faults.
    pub(super) fn access(
        &mut self,
        address: Bits,
        bits: u32,
        thread: usize,
        is_store: bool,
    ) -> Flow<u64> {
        let what = if is_store { "a store to" } else { "a load from" };
        let address = self.definite(address, what)? as u64;
        self.run.has_strayed |= self.interpreter.addresses.is_stray(address, (bits / 8).into());
        self.run.has_left_alloca |= self.is_beside_allocas(address);
        if let Some(reason) = self.memory.fault(address, (bits / 8).into(), is_store) {
            return Err(self.fault(format!("{what} {address:#x}, which {reason}")));
        }
        let address = self.memory.address_for(address, thread);
        if let Some(inst) =
            self.inst.filter(|_| self.inputs.logs_accesses && !self.memory.is_constant(address))
        {
            let is_in_frame = self.memory.is_in_frame(address);
            self.run.accesses.push(Access {
                address,
                bytes: bits / 8,
                thread,
                inst,
                is_store,
                is_in_frame,
            });
        }
        Ok(address)
    }

    /// The run cannot go on without knowing these bits. `what` is such as "a branch on".
    #[inline]
    pub(super) fn definite(&self, bits: Bits, what: &str) -> Flow<u128> {
        bits.get().ok_or_else(|| match bits.is_opaque() {
            true => End::Opaque(self.inst),
            false => self.fault(format!("{what} undefined bits")),
        })
    }

    pub(super) fn fault(&self, cause: String) -> End {
        End::Fault(Fault { step: self.run.steps, cause })
    }

    #[inline]
    pub(super) fn is_varying(&self, index: usize) -> bool {
        self.varying.get(index) == Some(&true)
    }

    #[inline]
    pub(super) fn value(&self, value: Value, thread: usize) -> Bits {
        let thread = if self.is_varying(value.index()) { thread } else { 0 };
        self.values[value.index() * self.interpreter.threads + thread]
    }

    /// Every thread if one of the values differs between them, and otherwise one.
    pub(super) fn threads_of(
        &self,
        values: impl IntoIterator<Item = Value>,
    ) -> std::ops::Range<usize> {
        let is_varying = values.into_iter().any(|value| self.is_varying(value.index()));
        0..if is_varying { self.interpreter.threads } else { 1 }
    }

    /// A register that all threads share takes the value of the first one that is on.
    #[inline]
    fn first_thread(&self, value: Value) -> usize {
        if self.is_varying(value.index()) {
            self.threads_on().trailing_zeros() as usize % 128
        } else {
            0
        }
    }

    pub fn threads_on(&self) -> u128 {
        let storage = self.interpreter.storage;
        let Some(wave) = storage.convention.wave else { return 1 };
        self.read(0, &storage.file.known_spans(wave.mask)).slice(0, wave.size).ones()
    }
}
