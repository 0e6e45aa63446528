//! A program that is ready to run, and the state that a run starts in.

use rustc_hash::FxHashSet;

use super::addresses::Addresses;
use super::lower::Lowered;
use super::program::{Effect, PER_THREAD_RESULT, Program, Role};
use super::registers::{Rows, narrow};
use super::run::Wide;
use super::seeds::Seed;
use super::storage::{Location, Storage};
use crate::meaning::{Bits, Kind, Span, Spans, cut, mask};
use crate::mir::RegOperand;
use crate::targets::PhysReg;

/// How a run starts, and what it may do.
#[derive(Clone, Default)]
pub struct Inputs {
    pub seed: u64,
    /// Registers with their values, for thread 0.
    pub set: Vec<(Spans, Wide)>,
    pub memory: Vec<(u64, Vec<u8>)>,
    /// What cannot be run is an arbitrary function of its inputs.
    pub allows_opaque: bool,
    /// As in [`super::run::Run::forced`], in rising order.
    pub forced: Vec<(u64, u32)>,
    /// Bits that only the hardware defines are undefined.
    pub is_stated_only: bool,
    pub logs_accesses: bool,
    pub max_steps: u64,
}

/// For each node of a step and then each effect, whether threads can differ in it.
type Varying = Box<[bool]>;

pub struct Interpreter<'a> {
    pub program: &'a Program<'a>,
    pub storage: &'a Storage<'a>,
    pub lowered: &'a Lowered<'a>,
    pub side: usize,
    pub addresses: Addresses,
    pub threads: usize,
    /// By position in the code. Empty on a target without threads.
    pub(super) varying: Vec<Varying>,
    /// The registers that calls and returns must find as they were at entry.
    pub(super) preserved: FxHashSet<RegOperand>,
    /// The stack pointer, if an `alloca` can take it out of the stack.
    pub(super) watched_pointer: Option<Spans>,
}

impl<'a> Interpreter<'a> {
    pub fn new(lowered: &'a Lowered<'a>, side: usize) -> Self {
        let (program, storage) = (&lowered.programs[side], &lowered.storage);
        let wave = storage.convention.wave;
        let steps = (0..program.code.len()).filter(|_| wave.is_some());
        let inputs = program.steps().flat_map(|step| &step.event).flat_map(|event| &event.inputs);
        let preserved =
            inputs.filter(|it| matches!(it.role, Role::Preserved(_) | Role::ReturnAddress));
        Self {
            preserved: preserved.filter_map(|input| input.operand).collect(),
            watched_pointer: (storage.convention.stack_pointer)
                .filter(|_| program.function.has_variable_sized_objects())
                .map(|reg| storage.file.known_spans(reg)),
            program,
            storage,
            lowered,
            side,
            addresses: Addresses::new(program, &storage.convention, 0),
            threads: wave.map_or(1, |wave| wave.size as usize),
            varying: steps.map(|position| varying(program, storage, position)).collect(),
        }
    }

    /// Absent for a register that the function does not name.
    pub fn locate(&self, operand: &RegOperand) -> Option<Location> {
        self.lowered.locate(self.side, operand)
    }

    /// The same program, with its stack somewhere else.
    pub fn with_moved_stack(self) -> Self {
        const SHIFT: u64 = 0x5000;
        Self { addresses: Addresses::new(self.program, &self.storage.convention, SHIFT), ..self }
    }

    /// The same program, run by thread 0 alone.
    pub fn with_one_thread(self) -> Self {
        Self { threads: 1, ..self }
    }

    pub(super) fn start(&self, inputs: &Inputs) -> Rows {
        let (storage, seed, target) =
            (self.storage, Seed(inputs.seed), self.program.function.target());
        let convention = &storage.convention;
        let mut rows = Rows::new(storage.file.end(), self.threads);
        let roots = storage.file.roots().iter().map(|&(reg, span)| (target.reg_name(reg), span));
        let used: FxHashSet<u32> = self.used_roots();
        let roots = roots.filter(|root| used.is_empty() || used.contains(&root.1.start));
        for (name, span) in roots.chain(storage.inputs.iter().map(|(name, span)| (&**name, *span)))
        {
            for row in 0..if storage.is_per_thread(span.start) { self.threads } else { 1 } {
                for part in narrow(span) {
                    let value = self.seeded(seed, (name, row, part.start - span.start), part.bits);
                    rows.write(row, part, Bits::known(value));
                }
            }
        }
        let mut set = |spans: &[Span], value: &Wide| {
            let mut offset = 0;
            for part in cut(spans, 0, value.bits()).into_iter().flat_map(narrow) {
                rows.write(0, part, value.slice(offset, part.bits));
                offset += part.bits;
            }
        };
        let mut fix = |reg: PhysReg, value: u64| {
            set(
                &storage.file.known_spans(reg),
                &Wide(smallvec::smallvec![(Bits::known(value.into()), 128)]),
            );
        };
        convention
            .float_mode
            .iter()
            .chain(&convention.initial)
            .for_each(|&(reg, value)| fix(reg, value));
        convention.stack_pointer.into_iter().for_each(|reg| fix(reg, self.addresses.stack_pointer));
        convention.wave.into_iter().for_each(|wave| fix(wave.mask, mask(wave.size) as u64));
        inputs.set.iter().for_each(|(spans, value)| set(spans, value));
        rows.write(0, storage.environment, Bits::known(0));
        rows
    }

    /// What some bits hold in thread 0 before anything has run.
    pub fn at_entry<'s>(
        &self,
        inputs: &Inputs,
        all: impl Iterator<Item = &'s [Span]>,
    ) -> Vec<Wide> {
        let rows = self.start(inputs);
        let parts = |spans: &'s [Span]| spans.iter().copied().flat_map(narrow);
        all.map(|spans| Wide(parts(spans).map(|it| (rows.read(0, it), it.bits)).collect()))
            .collect()
    }

    /// On a target with threads, where the registers start that are worth a value for each.
    fn used_roots(&self) -> FxHashSet<u32> {
        let named = self.storage.named.iter().filter(|_| self.threads > 1);
        let spans = named.flat_map(|&reg| self.storage.file.known_spans(reg));
        let mut used: FxHashSet<u32> =
            spans.flat_map(|it| (it.start / 32 * 32..it.end()).step_by(32)).collect();
        let roots =
            self.storage.file.roots().iter().map(|root| root.1.start).filter(|_| self.threads > 1);
        used.extend(roots.filter(|&start| !self.storage.is_per_thread(start)));
        used
    }

    /// An argument or a result. Where the caller may have extended it either way, both are true.
    pub(super) fn seeded(&self, seed: Seed, place: impl std::hash::Hash, bits: u32) -> u128 {
        let convention = &self.storage.convention;
        let word_bits = if convention.wave.is_some() { 32 } else { convention.pointer_bits };
        let value = seed.value(place, bits, word_bits);
        if convention.extends_arguments && word_bits == 64 {
            value & !(mask(33) << 31)
        } else {
            value
        }
    }
}

fn varying(program: &Program, storage: &Storage, position: usize) -> Varying {
    let Some(step) = program.step(position) else { return Varying::default() };
    let mut varying: Vec<bool> = Vec::with_capacity(step.nodes.len() + step.effects.len());
    for node in &step.nodes {
        varying.push(match node.kind {
            Kind::Read(start) => storage.is_per_thread(start),
            Kind::ThreadId | Kind::ThreadBit | Kind::IsOn => true,
            Kind::Result(key) => key & PER_THREAD_RESULT != 0,
            Kind::Ballot => false,
            Kind::FromThread => varying[node.inputs[1].index()],
            _ => node.inputs.iter().any(|input| varying[input.index()]),
        });
    }
    varying.extend(step.effects.iter().map(|effect| match effect {
        Effect::Write { to: span, .. } | Effect::Forget { span, .. } => {
            storage.is_per_thread(span.start)
        }
        Effect::Store { .. } | Effect::Trap { .. } => false,
    }));
    varying.into()
}
