//! Runs functions of a few instructions, and shows every bit that they leave.

use std::ops::Range;

use lanescope_protocol::Settings;

use super::tables::open;
use crate::exec::interpreter::{Inputs, Interpreter};
use crate::exec::lower::{LowerOptions, lower};
use crate::exec::machine::{Machine, Watcher};
use crate::exec::program::{Code, Effect, EventKind, Step};
use crate::exec::run::{End, Wide};
use crate::meaning::{Bits, Kind, Operator, Span, Spans, Value};
use crate::mir::Inst;

/// `value` is 0 where `defined` is.
#[derive(Clone, Copy, Default)]
pub struct Byte {
    pub value: u8,
    pub defined: u8,
}

/// Why a function has no result to compare.
#[derive(Clone)]
pub enum Stop {
    /// The meaning refuses the operands.
    Unsupported,
    Opaque,
    /// It calls, returns, jumps to an address or has a side effect.
    Event,
    /// It depends on this register, or sets it, and the caller does not hold it.
    Outside(&'static str),
    Fault,
}

pub struct Ending {
    /// The held registers that it reads or writes, by position, with their lowest bytes first.
    pub registers: Vec<(usize, Vec<Byte>)>,
    pub accesses: Vec<Range<u64>>,
    pub stored: Vec<(u64, Byte)>,
}

pub struct Runnable<'a> {
    /// What keeps it from running on any input.
    pub obstacle: Option<Stop>,
    pub has_floats: bool,
    pub accesses_memory: bool,
    /// The held registers that addresses are computed from.
    pub addressing: Vec<usize>,
    interpreter: Interpreter<'a>,
    held: &'a [Spans],
    has_named_operator: bool,
    touched: Vec<usize>,
    read_outside: Vec<Span>,
    written_outside: Vec<Span>,
}

/// Reads `mir`, and hands `visit` its functions. The caller sets and sees the `held` registers, and
/// does not mind what becomes of the `ignored` ones.
pub fn interpret<T>(
    mir: &str,
    settings: &Settings,
    held: &[&str],
    ignored: &[&str],
    visit: impl FnOnce(&[Runnable]) -> T,
) -> Result<T, String> {
    // A register has bits only if some function names it.
    let names = [held, ignored].concat();
    let naming =
        format!("---\nname: registers\nbody: |\n  bb.0:\n    liveins: ${}\n", names.join(", $"));
    let document = open(&(naming + mir), settings)?;
    let functions = Vec::from_iter(&document.last_stage().file.functions);
    let lowered = lower(&functions, LowerOptions::default());
    let (file, convention) = (&lowered.storage.file, &lowered.storage.convention);
    let registers = names.iter().filter_map(|name| functions[0].target().reg_named(name));
    let spans = Vec::from_iter(registers.map(|reg| file.known_spans(reg)));
    let writable = Vec::from_iter(spans.iter().flatten().copied());
    let preset = convention.float_mode.iter().chain(&convention.initial);
    let preset = Vec::from_iter(preset.flat_map(|entry| file.known_spans(entry.0)));
    let runnable = |side| {
        Runnable::new(Interpreter::new(&lowered, side), &spans[..held.len()], &writable, &preset)
    };
    Ok(visit(&Vec::from_iter((1..functions.len()).map(runnable))))
}

impl<'a> Runnable<'a> {
    fn new(
        interpreter: Interpreter<'a>,
        held: &'a [Spans],
        writable: &[Span],
        preset: &[Span],
    ) -> Self {
        let (program, file) = (interpreter.program, &interpreter.storage.file);
        let (mut read, mut written, mut addresses) = (Vec::new(), Vec::new(), Vec::new());
        let mut accesses_memory = false;
        for step in program.steps().filter(|step| step.inst.is_some()) {
            let loads = step.nodes.iter().filter(|node| node.kind == Kind::Load);
            let mut roots = Vec::from_iter(loads.map(|load| load.inputs[0]));
            for effect in &step.effects {
                match *effect {
                    Effect::Write { to: span, .. } | Effect::Forget { span, .. } => {
                        written.push(span)
                    }
                    Effect::Store { address, .. } => roots.push(address),
                    Effect::Trap { .. } => {}
                }
            }
            accesses_memory |= !roots.is_empty();
            addresses.extend(reads(step, Some(&roots)));
            read.extend(reads(step, None));
        }
        let holders = |spans: &[Span]| {
            let overlaps = |own: &Span| spans.iter().any(|span| span.overlaps(*own));
            Vec::from_iter((0..held.len()).filter(|&at| held[at].iter().any(overlaps)))
        };
        let outside = |spans: &[Span]| {
            let physical = spans.iter().filter(|span| file.root_at(span.start).is_some());
            Vec::from_iter(physical.flat_map(|span| span.without(writable)))
        };
        // Bits above a held register, as the rest of a `$zmm` is, may be cleared unseen.
        let is_apart = |span: &Span| {
            file.root_at(span.start).is_some_and(|root| holders(&[root.1]).is_empty())
        };
        let has = |is_it: fn(&Kind) -> bool| {
            program.steps().flat_map(|step| &step.nodes).any(|node| is_it(&node.kind))
        };
        let has_event =
            program.steps().flat_map(|step| &step.event).any(|event| event.kind != EventKind::End);
        let obstacle = if program.malformed.is_some() || !program.unmodelled.is_empty() {
            Some(Stop::Unsupported)
        } else {
            (has_event || program.code.iter().any(|code| matches!(code, Code::Switch { .. })))
                .then_some(Stop::Event)
        };
        Self {
            obstacle,
            has_floats: has(|kind| matches!(kind, Kind::Apply(Operator::Float(_)))),
            accesses_memory,
            has_named_operator: has(|kind| matches!(kind, Kind::Named(_))),
            addressing: holders(&addresses),
            touched: holders(&[&read[..], &written].concat()),
            read_outside: outside(&read).iter().flat_map(|span| span.without(preset)).collect(),
            written_outside: outside(&written).into_iter().filter(is_apart).collect(),
            interpreter,
            held,
        }
    }

    /// `value` gives a held register's bytes, and memory has `bytes` at `address`.
    pub fn run(
        &self,
        value: impl Fn(usize) -> Vec<u8>,
        address: u64,
        bytes: &[u8],
    ) -> Result<Ending, Stop> {
        let piece = |bytes: &[u8]| {
            let number = bytes.iter().rfold(0, |high, &byte| high << 8 | u128::from(byte));
            (Bits::known(number), 8 * bytes.len() as u32)
        };
        let held = self
            .touched
            .iter()
            .map(|&at| (self.held[at].clone(), Wide(value(at).chunks(16).map(piece).collect())));
        let opaque = |span: &Span| {
            let pieces = (0..span.bits.div_ceil(128)).map(|_| (Bits::opaque(128), 128));
            (Spans::from_iter([*span]), Wide(pieces.collect()))
        };
        let inputs = Inputs {
            set: held.chain(self.read_outside.iter().map(opaque)).collect(),
            memory: vec![(address, bytes.into())],
            logs_accesses: true,
            max_steps: 100,
            ..Inputs::default()
        };
        let mut last = LastValues { runnable: self, held: Vec::new(), outside: None };
        let run = self.interpreter.run(&inputs, &mut last);
        let changes = run.observations.iter().flat_map(|observation| &observation.changes);
        let is_opaque = matches!(run.end, End::Opaque(_))
            || last.held.iter().any(Wide::is_opaque)
            || changes.clone().any(|change| change.now.is_opaque());
        let is_opaque = is_opaque || last.outside.as_ref().is_some_and(|it| it.1);
        let outside = last.outside.map(|it| it.0).or(self
            .read_outside
            .first()
            .copied()
            .filter(|_| is_opaque));
        if let Some(span) = outside.filter(|_| !(is_opaque && self.has_named_operator)) {
            let root = self.interpreter.storage.file.root_at(span.start);
            let target = self.interpreter.program.function.target();
            return Err(Stop::Outside(root.map_or("", |root| target.reg_name(root.0))));
        } else if is_opaque || !matches!(run.end, End::Finished) {
            return Err(if is_opaque { Stop::Opaque } else { Stop::Fault });
        }
        let range =
            |it: &crate::exec::run::Access| it.address..it.address.wrapping_add(it.bytes.into());
        let is_stored =
            |address| run.accesses.iter().any(|it| it.is_store && range(it).contains(&address));
        let stored = changes.flat_map(|change| {
            (0..16).map(|at| (change.address + u64::from(at), byte(change.now, at)))
        });
        let bytes = |value: &Wide| {
            let chunks = (0..value.bits()).step_by(128).map(|offset| value.slice(offset, 128));
            chunks.flat_map(|bits| (0..16).map(move |at| byte(bits, at))).collect()
        };
        Ok(Ending {
            registers: self.touched.iter().copied().zip(last.held.iter().map(bytes)).collect(),
            accesses: run.accesses.iter().map(range).collect(),
            stored: stored.filter(|entry| is_stored(entry.0)).collect(),
        })
    }
}

fn byte(bits: Bits, position: u32) -> Byte {
    let [value, unknown] = [bits.ones(), bits.unknown].map(|it| (it >> (8 * position)) as u8);
    Byte { value, defined: !unknown }
}

/// The bits that the step reads, or only those that `roots` depend on.
fn reads(step: &Step, roots: Option<&[Value]>) -> Vec<Span> {
    let mut is_needed = vec![roots.is_none(); step.nodes.len()];
    roots.into_iter().flatten().for_each(|root| is_needed[root.index()] = true);
    let mut spans = Vec::new();
    for (index, node) in step.nodes.iter().enumerate().rev() {
        if is_needed[index] {
            node.inputs.iter().for_each(|input| is_needed[input.index()] = true);
            if let Kind::Read(start) = node.kind {
                spans.push(Span { start, bits: node.bits });
            }
        }
    }
    spans
}

struct LastValues<'a> {
    runnable: &'a Runnable<'a>,
    held: Vec<Wide>,
    /// Bits that got a value which the caller cannot see, and whether that is opaque.
    outside: Option<(Span, bool)>,
}

impl Watcher for LastValues<'_> {
    fn stepped(&mut self, machine: &Machine, _: Inst) {
        let Runnable { touched, held, written_outside, .. } = self.runnable;
        self.held = touched.iter().map(|&at| machine.read(0, &held[at])).collect();
        self.outside = written_outside.iter().find_map(|&span| {
            let value = machine.read(0, &[span]);
            let is_known = value.0.iter().all(|piece| piece.0.get().is_some());
            (is_known || value.is_opaque()).then(|| (span, value.is_opaque()))
        });
    }
}

pub struct Census {
    pub target: &'static str,
    /// Without debug instructions.
    pub instructions: usize,
    /// The opcode of each instruction that has no meaning, or operands that its meaning refuses.
    pub without_meaning: Vec<String>,
}

/// Of the first function in `text`.
pub fn census(text: &str, settings: &Settings) -> Result<Census, String> {
    let document = open(text, settings)?;
    let function = &document.last_stage().file.functions[0];
    let lowered = lower(&[function], LowerOptions::default());
    let name = |&inst: &Inst| function[inst].name(function.target()).into();
    Ok(Census {
        target: function.target().arch.table_name(),
        instructions: function.all_insts().filter(|&inst| !function[inst].is_debug()).count(),
        without_meaning: lowered.programs[0].unmodelled.iter().map(name).collect(),
    })
}
