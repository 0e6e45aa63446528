//! The search for a run on which the two sides differ.
//!
//! Seeded runs come first, then inputs from the solver and from the code's own constants, and last
//! runs that are steered to where the proof failed. A run that [`differences`] tells apart is
//! followed back by [`trail`] to its cause, and [`doubts`] may still reject it.

mod alignment;
mod changes;
mod differences;
mod doubts;
mod frames;
mod origins;
mod places;
mod promises;
mod races;
mod recording;
mod steering;
mod trail;
mod unmodelled;

use lanescope_protocol::exec::ExecOptions;

pub use differences::{Difference, What};
pub use recording::Recording;
pub use trail::{Lapse, Origin, Reader, Trail, lapse};

use super::aliasing::Aliasing;
use super::attempt::Attempt;
use crate::exec::interpreter::{Inputs, Interpreter};
use crate::exec::lower::Lowered;
use crate::exec::options;
use crate::exec::run::{End, Run};
use crate::exec::seeds::Seed;
use crate::meaning::{Kind, Span, mask};
use crate::targets::PhysReg;
use doubts::Doubts;
use steering::Route;

const SEEDS: u64 = 768;
const STEERED_SEEDS: u64 = 96;
/// What is probably right gets a shorter search.
const SEEDS_FOR_A_HAZARD: u64 = 6;
/// In instructions that one thread runs, for the seeded runs and again for the steered ones.
const WORK: u64 = 600_000;
const MAX_RUN_STEPS: u64 = 60_000;
/// An instruction with more nodes than this, as a vector has, counts as several.
const NODES_PER_STEP: usize = 12;
/// A wave takes about this many times as long as one thread.
const WAVE_COST: u64 = 24;
/// Starting a run takes about as long as this many instructions.
const RUN_COST: u64 = 200;
const CHANGES_PER_STEP: u64 = 4;
/// Following a difference back costs more than finding one.
const MAX_REJECTED: u32 = 24;
/// A value with an access this near to it is taken for a pointer.
const POINTER_REACH: u128 = 4096;

pub struct Witness {
    pub options: ExecOptions,
    pub recordings: [Recording; 2],
    pub difference: Difference,
    pub trail: Option<Trail>,
}

/// For runs with any inputs: the number of the first observation that differs, and the thread in
/// which it does. That alone is no witness, as the run may break a promise that the pass relied on.
pub fn first_difference(lowered: &Lowered, runs: [&Run; 2]) -> Option<(usize, usize)> {
    let functions = [0, 1].map(|side| lowered.programs[side].function);
    let aliasing = Aliasing::new(functions, lowered.storage.convention.is_big_endian);
    let interpreters = [0, 1].map(|side| Interpreter::new(lowered, side));
    let doubts = Doubts::new(lowered, &aliasing, &interpreters);
    differences::first(lowered, runs, &doubts, true).map(|it| (it.observation, it.thread))
}

pub struct Search<'a> {
    lowered: &'a Lowered<'a>,
    attempt: &'a Attempt,
    pub interpreters: [Interpreter<'a>; 2],
    /// The same with one thread, where threads cannot affect one another.
    scouts: Option<[Interpreter<'a>; 2]>,
    doubts: Doubts<'a>,
    implicit_def_is_value: bool,
    effort: u64,
    /// What one instruction in one thread counts as.
    step_cost: u64,
}

/// A register at entry, with its value.
type Setting = (PhysReg, u128);

/// What is left of one part of the search.
struct Allowance {
    work: u64,
    rejections: u32,
}

impl<'a> Search<'a> {
    pub fn new(
        lowered: &'a Lowered<'a>,
        aliasing: &'a Aliasing<'a>,
        attempt: &'a Attempt,
        implicit_def_is_value: bool,
        effort: u32,
    ) -> Self {
        let interpreters = [0, 1].map(|side| Interpreter::new(lowered, side));
        let mut nodes =
            lowered.programs.iter().flat_map(|it| it.steps()).flat_map(|step| &step.nodes);
        let are_independent = !lowered.is_masked
            && !nodes.any(|it| matches!(it.kind, Kind::Ballot | Kind::FromThread));
        let scout = |side| Interpreter::new(lowered, side).with_one_thread();
        let scouts = (interpreters[0].threads > 1 && are_independent).then(|| [0, 1].map(scout));
        let doubts = Doubts::new(lowered, aliasing, &interpreters);
        let before = &lowered.programs[0];
        let nodes: usize = before.steps().map(|step| step.nodes.len()).sum();
        Self {
            step_cost: (nodes / before.code.len() / NODES_PER_STEP).max(1) as u64,
            lowered,
            attempt,
            interpreters,
            scouts,
            doubts,
            implicit_def_is_value,
            effort: effort.into(),
        }
    }

    /// A short search, for a pair that has a proof by the hardware's facts.
    pub fn glance(&self) -> Option<Witness> {
        if !self.doubts.allows_search() {
            return None;
        }
        let allowance = &mut Allowance { work: WORK / 8, rejections: 2 };
        (0..SEEDS_FOR_A_HAZARD * self.effort)
            .find_map(|number| self.try_run(seed(number), &[], None, allowance))
    }

    pub fn find(&self) -> Option<Witness> {
        if !self.doubts.allows_search() {
            return None;
        }
        // A fault mostly makes a goal fail outright.
        let is_suspect = self.attempt.open.iter().any(|it| !it.is_at_limit);
        let work = if is_suspect { WORK } else { WORK / 3 } * self.effort;
        let allowance = || Allowance { work, rejections: MAX_REJECTED };
        let (suggested, constants) = (self.suggestions(), self.constants());
        let natural = &mut allowance();
        let found = (0..SEEDS * self.effort).find_map(|number| {
            let set = match number % 4 {
                1 if number < 64 && !suggested.is_empty() => {
                    suggested[number as usize / 4 % suggested.len()].clone()
                }
                2 if number % 8 == 2 => self.unextended(number),
                3 if number > 32 => self.drawn_from(&constants, number),
                _ => Vec::new(),
            };
            self.try_run(seed(number), &set, None, natural)
        });
        let may_steer = found.is_none() && self.attempt.product.is_in_lockstep();
        let open = self.attempt.open.iter().filter(|it| may_steer && self.doubts.may_force(it));
        let routes: Vec<Route> = open
            .take(8)
            .map(|it| Route::new(&self.lowered.programs[0], &self.attempt.product, it))
            .collect();
        let steered = &mut allowance();
        found.or_else(|| {
            let seeds = (0..STEERED_SEEDS * self.effort).zip(routes.iter().cycle());
            seeds
                .into_iter()
                .find_map(|(number, route)| self.try_run(seed(number), &[], Some(route), steered))
        })
    }

    /// A run on which *after* lacks bits that only the hardware gives it.
    pub fn without_hardware(&self) -> Option<Witness> {
        (0..SEEDS_FOR_A_HAZARD * 4).find_map(|number| {
            let inputs = Inputs {
                seed: seed(number),
                allows_opaque: true,
                is_stated_only: true,
                max_steps: MAX_RUN_STEPS / 16,
                ..Inputs::default()
            };
            let stated = [0, 1].map(|side| self.interpreters[side].run(&inputs, &mut ()));
            let difference =
                differences::first(self.lowered, stated.each_ref(), &self.doubts, true)?;
            Some(self.followed(inputs, &[], difference))
        })
    }

    fn try_run(
        &self,
        seed: u64,
        set: &[Setting],
        route: Option<&Route>,
        allowance: &mut Allowance,
    ) -> Option<Witness> {
        if allowance.work == 0 || allowance.rejections == 0 {
            return None;
        }
        let mut inputs =
            Inputs { seed, set: self.settings(set), logs_accesses: true, ..Inputs::default() };
        let [ours, theirs] = self.scouts.as_ref().unwrap_or(&self.interpreters);
        let cost = if ours.threads > 1 { WAVE_COST } else { 1 };
        let mut run = |interpreter: &Interpreter, inputs: &Inputs, route: Option<&Route>| {
            let run = match route {
                Some(route) => interpreter.run(inputs, &mut route.driver(Seed(seed))),
                None => interpreter.run(inputs, &mut ()),
            };
            // A call that sees a large stack object is one step, and much work.
            let work = self.step_cost * run.steps + run.changes as u64 / CHANGES_PER_STEP;
            allowance.work = allowance.work.saturating_sub(cost * (work + RUN_COST));
            run
        };
        // Most runs that are long are endless.
        inputs.max_steps = MAX_RUN_STEPS / cost.min(4) / if seed % 16 == 1 { 1 } else { 8 }
            + self.lowered.programs[0].code.len() as u64;
        let mut runs = None;
        for allows_opaque in [false, true] {
            inputs.allows_opaque = allows_opaque;
            inputs.forced.clear();
            let before = run(ours, &inputs, route);
            inputs.forced.clone_from(&before.forced);
            let longer =
                Inputs { max_steps: 4 * before.steps + inputs.max_steps, ..inputs.clone() };
            let after = matches!(before.end, End::Finished).then(|| run(theirs, &longer, None));
            let is_opaque = |run: &Run| matches!(run.end, End::Opaque(_));
            if !is_opaque(&before) && !after.as_ref().is_some_and(is_opaque) {
                (inputs, runs) = (longer, after.map(|after| [before, after]));
                break;
            }
        }
        differences::first(self.lowered, runs?.each_ref(), &self.doubts, false)?;
        allowance.rejections -= 1;
        self.replay(inputs, set)
    }

    /// Runs both sides afresh, as `exec` would.
    fn replay(&self, inputs: Inputs, set: &[Setting]) -> Option<Witness> {
        let runs = self.interpreters.each_ref().map(|it| it.run(&inputs, &mut ()));
        let outcomes = [0, 1].map(|side| self.interpreters[side].outcome(&runs[side]));
        let is_shown = (&outcomes[0].returned, &outcomes[0].events)
            != (&outcomes[1].returned, &outcomes[1].events);
        if !is_shown
            || !matches!(runs[0].end, End::Finished)
            || !self.doubts.allows_runs(&runs, &inputs)
        {
            return None;
        }
        let mut difference =
            differences::first(self.lowered, runs.each_ref(), &self.doubts, false)?;
        if difference.is_at_probe(&runs[0]) {
            let stated = self.interpreters[0]
                .run(&Inputs { is_stated_only: true, ..inputs.clone() }, &mut ());
            difference =
                differences::first(self.lowered, [&stated, &runs[1]], &self.doubts, false)?;
        }
        let witness = self.followed(inputs.clone(), set, difference);
        if let Some(set) = self.mended(set, &witness) {
            return self.replay(Inputs { set: self.settings(&set), ..inputs }, &set);
        }
        self.doubts.allows_cause(&witness).then_some(witness)
    }

    /// With other arguments in place of those that a caller may not pass. Absent if there are none.
    fn mended(&self, set: &[Setting], witness: &Witness) -> Option<Vec<Setting>> {
        let (function, recording) = (self.lowered.programs[0].function, &witness.recordings[0]);
        let words =
            self.arguments().filter(|it| it.1.bits <= self.lowered.storage.convention.pointer_bits);
        let values = Vec::from_iter(words.filter_map(|(reg, span)| {
            Some((
                reg,
                recording.live_ins.iter().find(|it| it.0 == reg)?.1.slice(0, span.bits).get()?,
            ))
        }));
        let mut changed = Vec::new();
        if self.doubts.may_lack_extension(witness) {
            changed = self.narrowed(&values, &recording.run);
        }
        if changed.is_empty() && alignment::rests_on_misalignment(self.lowered, &witness.recordings)
        {
            changed.extend(values.iter().filter_map(|&(reg, value)| {
                let aligned = alignment::realigned(function, &recording.run, value)?;
                (aligned != value).then_some((reg, aligned))
            }));
        }
        let others = set.iter().filter(|it| changed.iter().all(|new| new.0 != it.0));
        let all = Vec::from_iter(others.chain(&changed).copied());
        (!changed.is_empty() && all != set).then_some(all)
    }

    /// Each argument that is no pointer, cut down to what any extension of a byte, or of a bit, gives.
    fn narrowed(&self, values: &[Setting], run: &Run) -> Vec<Setting> {
        // Of two that are near one access, either may be the number.
        let is_pointer = |value: u128| {
            let is_near = |other: u128| other.abs_diff(value) < POINTER_REACH;
            value > mask(16)
                && run.accesses.iter().any(|it| is_near(it.address.into()))
                && values.iter().filter(|it| is_near(it.1)).count() == 1
        };
        let kept = mask(if self.doubts.may_pass_bit() { 1 } else { 7 });
        let large = values.iter().filter(|it| it.1 > kept && !is_pointer(it.1));
        large.map(|it| (it.0, it.1 & kept)).collect()
    }

    fn followed(&self, inputs: Inputs, set: &[Setting], difference: Difference) -> Witness {
        let recordings =
            self.interpreters.each_ref().map(|it| Recording::new(it, &inputs, difference.thread));
        let trail = trail::follow(self.lowered, &self.attempt.product, &recordings, &difference);
        let target = self.lowered.programs[0].function.target();
        let options = ExecOptions {
            seed: inputs.seed,
            set: set
                .iter()
                .map(|&(reg, value)| (format!("${}", target.reg_name(reg)), format!("{value:#x}")))
                .collect(),
            opaque: inputs.allows_opaque,
            force_branch: inputs.forced.iter().copied().map(options::fork_text).collect(),
            implicit_def_is_value: self.implicit_def_is_value,
            ..ExecOptions::default()
        };
        Witness { options, recordings, difference, trail }
    }

    fn settings(&self, set: &[Setting]) -> Vec<(crate::meaning::Spans, crate::exec::run::Wide)> {
        let setting = |&(reg, value): &Setting| {
            (self.lowered.storage.file.known_spans(reg), crate::exec::run::Wide::known(value, 128))
        };
        set.iter().map(setting).collect()
    }

    /// The live-ins of up to 128 bits that a caller may choose, each with its place.
    fn arguments(&self) -> impl Iterator<Item = (PhysReg, Span)> {
        let function = self.lowered.programs[0].function;
        let live_ins = function.entry().into_iter().flat_map(|entry| &function[entry].live_ins);
        live_ins.filter(|it| !function.is_reserved(it.reg)).filter_map(|it| {
            match self.lowered.storage.file.known_spans(it.reg)[..] {
                [span] if span.bits <= 128 => Some((it.reg, span)),
                _ => None,
            }
        })
    }

    /// Where the caller may have extended an argument either way, both are true.
    fn as_argument(&self, value: u128, bits: u32) -> u128 {
        value
            & mask(if self.lowered.storage.convention.extends_arguments && bits == 64 {
                31
            } else {
                bits
            })
    }

    /// Arguments that fill their registers, where a seed gives 31 bits and the IR asks for no extension.
    fn unextended(&self, number: u64) -> Vec<Setting> {
        let ir = &self.lowered.programs[0].function.ir;
        let is_free = self.lowered.storage.convention.extends_arguments
            && !ir.keywords.is_empty()
            && !ir.states_extension();
        let words = self.arguments().filter(|it| is_free && it.1.bits == 64).enumerate();
        words.map(|(position, it)| (it.0, Seed(number).random(position).into())).collect()
    }

    fn suggestions(&self) -> Vec<Vec<Setting>> {
        let settings = |values: &Vec<(u32, u32, u128)>| -> Vec<Setting> {
            let setting = |(reg, span): (PhysReg, Span)| {
                let &(start, _, value) =
                    values.iter().find(|it| Span { start: it.0, bits: it.1 }.contains(span))?;
                Some((reg, self.as_argument(value >> (span.start - start), span.bits)))
            };
            self.arguments().filter_map(setting).collect()
        };
        self.attempt
            .open
            .iter()
            .map(|open| settings(&open.suggestion))
            .filter(|it| !it.is_empty())
            .collect()
    }

    fn constants(&self) -> Vec<i64> {
        let functions = self.lowered.programs.iter().map(|program| program.function);
        let operands =
            functions.flat_map(|it| it.all_insts().flat_map(move |inst| &it[inst].operands));
        let mut constants: Vec<i64> =
            operands.filter_map(|operand| operand.imm()).chain([0]).collect();
        constants.sort_unstable();
        constants.dedup();
        constants
    }

    /// Some arguments at or next to a constant, or all the same.
    fn drawn_from(&self, constants: &[i64], number: u64) -> Vec<Setting> {
        let setting = |(position, (reg, span)): (usize, (PhysReg, Span))| {
            let random = Seed(number).random(if number % 16 == 3 { 0 } else { position });
            let value = i128::from(constants[(random >> 8) as usize % constants.len()])
                + [0, 0, 1, -1][random as usize / 2 % 4];
            (random.is_multiple_of(2) || number % 16 == 3)
                .then(|| (reg, self.as_argument(value as u128, span.bits)))
        };
        self.arguments().enumerate().filter_map(setting).collect()
    }
}

/// Early tries differ in every way that a seed can.
fn seed(number: u64) -> u64 {
    number / 64 * 64 + number * 9 % 64
}
