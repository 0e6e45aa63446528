//! A run with everything kept that one thread did, so that a value can be followed back.

use crate::exec::interpreter::{Inputs, Interpreter};
use crate::exec::machine::{Machine, Watcher};
use crate::exec::program::{Code, Effect, Program, Step};
use crate::exec::run::{Run, Wide};
use crate::meaning::{Bits, Kind, Node, Operator, Span, Value, sign_extended};
use crate::mir::{Inst, InstFlags};
use crate::targets::{Opcode, PhysReg};

/// Of the instructions that a value was computed from, only so many of the latest are looked at.
const MAX_SOURCES: usize = 200;

/// One position of the code, as it was run.
pub struct Moment {
    pub position: usize,
    /// How many instructions had started, and how many observations there had been before it.
    pub steps: u64,
    pub observations: usize,
    /// Of a step: the values of its nodes. Those are missing if it faulted while it computed them.
    pub values: Vec<Bits>,
    /// Of a fork: the arm taken.
    pub arm: Option<usize>,
}

pub struct Recording {
    pub moments: Vec<Moment>,
    pub run: Run,
    /// The entry block's, with the values that they start with.
    pub live_ins: Vec<(PhysReg, Wide)>,
}

struct Recorder {
    thread: usize,
    moments: Vec<Moment>,
    live_ins: Vec<(PhysReg, Wide)>,
}

impl Watcher for Recorder {
    fn position(&mut self, position: usize) {
        let (steps, observations) =
            self.moments.last().map_or((0, 0), |it| (it.steps, it.observations));
        self.moments.push(Moment { position, steps, observations, values: Vec::new(), arm: None });
    }

    fn evaluated(&mut self, machine: &Machine, step: &Step) {
        let (function, file) =
            (machine.interpreter.program.function, &machine.interpreter.storage.file);
        if let Some(entry) = function.entry().filter(|_| self.moments.len() == 1) {
            let value = |reg| (reg, machine.read(0, &file.known_spans(reg)));
            self.live_ins = function[entry].live_ins.iter().map(|it| value(it.reg)).collect();
        }
        if let Some(moment) = self.moments.last_mut() {
            (moment.steps, moment.observations) =
                (machine.run.steps, machine.run.observations.len());
            moment.values = machine.node_values(step, self.thread);
        }
    }

    fn fork(&mut self, _: usize, arm: usize) -> usize {
        self.moments.last_mut().into_iter().for_each(|moment| moment.arm = Some(arm));
        arm
    }
}

impl Recording {
    pub fn new(interpreter: &Interpreter, inputs: &Inputs, thread: usize) -> Self {
        let mut recorder = Recorder { thread, moments: Vec::new(), live_ins: Vec::new() };
        let run = interpreter.run(inputs, &mut recorder);
        Self { moments: recorder.moments, run, live_ins: recorder.live_ins }
    }

    /// The step at this moment, or the last one before it.
    pub fn step<'a>(&self, program: &'a Program, at: usize) -> &'a Step {
        let mut steps = self.moments[..=at].iter().rev().filter_map(|it| program.step(it.position));
        steps.next().expect("a program starts with a step")
    }

    pub fn value(&self, at: usize, value: Value) -> Bits {
        self.moments[at].values.get(value.index()).copied().unwrap_or(Bits::undefined(value.bits()))
    }

    /// The moment of an observation, or the last one if the run ended before it.
    pub fn moment_of(&self, program: &Program, observation: usize) -> usize {
        let has_event =
            |it: &Moment| program.step(it.position).is_some_and(|step| step.event.is_some());
        let found =
            self.moments.iter().rposition(|it| it.observations == observation && has_event(it));
        found
            .filter(|_| observation < self.run.observations.len())
            .unwrap_or(self.moments.len() - 1)
    }

    /// The latest effect before the moment `at` that happened and that `wanted` picks, with its moment.
    pub fn latest(
        &self,
        program: &Program,
        at: usize,
        wanted: impl Fn(usize, &Effect) -> bool,
    ) -> Option<(usize, Effect)> {
        (0..at).rev().find_map(|moment| {
            let Code::Step(step) = &program.code[self.moments[moment].position] else {
                return None;
            };
            let happens = |effect: &&Effect| match **effect {
                Effect::Write { guard, .. }
                | Effect::Forget { guard, .. }
                | Effect::Store { guard, .. } => {
                    guard.is_none_or(|guard| self.value(moment, guard) != Bits::known(0))
                }
                Effect::Trap { .. } => false,
            };
            Some((
                moment,
                *step.effects.iter().rev().filter(|it| wanted(moment, it)).find(happens)?,
            ))
        })
    }

    pub fn last_write(&self, program: &Program, at: usize, bit: u32) -> Option<(usize, Effect)> {
        self.latest(program, at, |_, effect| {
            matches!(effect, Effect::Write { to: span, .. } | Effect::Forget { span, .. } if span.overlaps(Span { start: bit, bits: 1 }))
        })
    }

    /// This moment, and those that computed what it reads from registers, up to `depth` computations back.
    pub fn sources(&self, program: &Program, at: usize, depth: u32) -> Vec<usize> {
        let (mut sources, mut next) = (vec![(at, depth)], 0);
        while let Some(&(at, depth)) = sources.get(next).filter(|_| next < MAX_SOURCES) {
            next += 1;
            let step = self.step(program, at);
            let is_move = step.nodes.iter().all(|it| it.inputs.len() < 2);
            for node in step.nodes.iter().filter(|_| depth > 0) {
                if let Kind::Read(start) = node.kind
                    && let Some((written, _)) = self.last_write(program, at, start)
                    && sources.iter().all(|it| it.0 != written)
                {
                    sources.push((written, depth - u32::from(!is_move)));
                }
            }
        }
        sources.into_iter().map(|it| it.0).collect()
    }

    /// Forks are counted from 1.
    fn is_forced(&self, fork: u64) -> bool {
        self.run.forced.iter().any(|it| it.0 == fork)
    }

    /// From each fork that went against its condition up to the next fork.
    pub fn steps_after_forced_forks<'a>(
        &self,
        program: &'a Program,
    ) -> impl Iterator<Item = &'a Step> {
        let stretches = self.moments.split(|it| it.arm.is_some()).zip(0..);
        let forced = stretches.filter(|it| self.is_forced(it.1));
        forced.flat_map(|it| it.0).filter_map(|it| program.step(it.position))
    }

    /// The instructions of the forks that were forced. Where a call goes on or unwinds, there is none.
    pub fn forced_branches(&self, program: &Program) -> impl Iterator<Item = Option<Inst>> {
        let forks = self.moments.iter().filter(|it| it.arm.is_some()).zip(1..);
        let forced = forks.filter(|it| self.is_forced(it.1));
        forced.filter_map(|(fork, _)| match program.code[fork.position] {
            Code::Branch { inst, .. } => Some(inst),
            _ => None,
        })
    }

    pub fn selects_on_undefined(&self, program: &Program) -> bool {
        self.moments.iter().enumerate().any(|(at, moment)| {
            let nodes = program.step(moment.position).into_iter().flat_map(|it| it.nodes.iter());
            let mut selects = nodes.filter(|it| it.kind == Kind::Apply(Operator::Select));
            selects.any(|it| self.value(at, it.inputs[0]).get().is_none())
        })
    }

    /// What the run's `and`s, `or`s and `xor`s of 32 bits or more took.
    pub fn inputs_of_logic(&self, program: &Program) -> impl Iterator<Item = u128> {
        let is_logic = |node: &&Node| {
            node.bits >= 32
                && matches!(node.kind, Kind::Apply(Operator::And | Operator::Or | Operator::Xor))
        };
        self.moments.iter().enumerate().flat_map(move |(at, moment)| {
            let nodes = program.step(moment.position).into_iter().flat_map(|it| it.nodes.iter());
            nodes
                .filter(is_logic)
                .flat_map(|it| &it.inputs)
                .filter_map(move |&it| self.value(at, it).get())
        })
    }

    /// The width of a NaN that the step computes.
    pub fn computed_nan(&self, program: &Program, at: usize) -> Option<u32> {
        let nodes = self.step(program, at).nodes.iter().zip(&self.moments[at].values);
        let mut floats = nodes.filter(|it| matches!(it.0.kind, Kind::Apply(Operator::Float(_))));
        floats.find(|(node, value)| is_nan(**value, node.bits)).map(|it| it.0.bits)
    }

    pub fn writes_nan(&self, program: &Program, at: usize, bits: u32) -> bool {
        self.step(program, at).effects.iter().any(|effect| {
            matches!(*effect, Effect::Write { value, .. } if is_nan(self.value(at, value), bits))
        })
    }

    /// Whether the step's result is poison only because a promise is about undefined bits.
    pub fn doubts_promise(&self, program: &Program, at: usize) -> bool {
        let step = self.step(program, at);
        let has_promise =
            step.inst.is_some_and(|it| program.function[it].flags.contains(InstFlags::DISJOINT));
        let is_open = |it: &Node| {
            it.kind == Kind::Apply(Operator::Select) && self.value(at, it.inputs[0]).get().is_none()
        };
        has_promise && step.nodes.iter().any(is_open)
    }

    pub fn breaks_any_flag(&self, program: &Program, counts: impl Fn(Opcode) -> bool) -> bool {
        self.moments.iter().enumerate().any(|(at, moment)| {
            let inst = program.step(moment.position).and_then(|step| step.inst);
            inst.is_some_and(|it| counts(program.function[it].opcode))
                && self.breaks_flags(program, at)
        })
    }

    /// Whether the instruction at this moment has a flag such as `nsw` or `disjoint`, and does not keep that promise.
    pub fn breaks_flags(&self, program: &Program, at: usize) -> bool {
        let step = self.step(program, at);
        let Some(instruction) = step.inst.map(|inst| &program.function[inst]) else { return false };
        let mut flags = instruction.flags;
        if program.function.isa().has_disjoint_inputs(instruction.opcode) {
            flags |= InstFlags::DISJOINT;
        }
        let is_generic = program.function.target().is_shared_opcode(instruction.opcode);
        let mut metadata = instruction.memory.iter().flat_map(|it| &it.metadata);
        if is_generic && metadata.any(|it| it.starts_with("!range")) {
            return true;
        }
        step.nodes.iter().any(|node| match (&node.kind, &node.inputs[..]) {
            // Poison spreads to whole values, and undefined bits do not.
            (Kind::Apply(Operator::Select), &[is_broken, poison, _]) if is_generic => {
                step.nodes[poison.index()].kind == Kind::Undefined
                    && self.value(at, is_broken).get() == Some(1)
            }
            (&Kind::Apply(operator), &[a, b]) if node.bits <= 64 => {
                let inputs = self.value(at, a).get().zip(self.value(at, b).get());
                inputs.is_some_and(|inputs| breaks(operator, inputs, node.bits, flags))
            }
            _ => false,
        })
    }
}

/// Of the lowest `bits` bits.
fn is_nan(value: Bits, bits: u32) -> bool {
    match (bits, value.slice(0, bits).get()) {
        (16, Some(value)) => value & 0x7fff > 0x7c00,
        (32, Some(value)) => f32::from_bits(value as u32).is_nan(),
        (64, Some(value)) => f64::from_bits(value as u64).is_nan(),
        _ => false,
    }
}

fn breaks(operator: Operator, (a, b): (u128, u128), bits: u32, flags: InstFlags) -> bool {
    let exact = |a: i128, b: i128| match operator {
        Operator::Add => a + b,
        Operator::Sub => a - b,
        Operator::Mul => a.saturating_mul(b),
        Operator::Shl => a.saturating_mul(1 << b.clamp(0, 64)),
        _ => 0,
    };
    let signed = exact(sign_extended(a, bits), sign_extended(b, bits));
    (flags.contains(InstFlags::NO_SIGNED_WRAP) && sign_extended(signed as u128, bits) != signed)
        || (flags.contains(InstFlags::NO_UNSIGNED_WRAP) && exact(a as i128, b as i128) >> bits != 0)
        || (flags.contains(InstFlags::SAME_SIGN)
            && operator == Operator::Sub
            && (a ^ b) >> (bits - 1) != 0)
        || (flags.contains(InstFlags::DISJOINT)
            && matches!(operator, Operator::Or | Operator::Add)
            && a & b != 0)
}
