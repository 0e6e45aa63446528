//! Tries the opcodes of one machine, in rounds, until each has had enough instances that run.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Result, anyhow};
use fastrand::Rng;
use lanescope_core::internals::{self, Description, Runnable, Stop, Tables};

use crate::compare;
use crate::instance::{Instance, Maker};
use crate::llc::{Code, Encoder};
use crate::machine::Machine;
use crate::process::{self, Ran};
use crate::report::{Finding, Outcome};
use crate::state::State;
use crate::trial::{Trial, Trials};

/// About so many instances share a run of llc, and a process.
const BATCH: usize = 300;
const ROUNDS: usize = 6;
const STATES: usize = 512;

#[derive(clap::Args)]
pub struct Options {
    #[arg(long, default_value_t = 1)]
    pub seed: u64,
    /// How many instances to run of an opcode with immediates; others get half as many
    #[arg(long, default_value_t = 4)]
    pub instances: usize,
    /// How many inputs each instance runs on
    #[arg(long, default_value_t = 16)]
    pub inputs: usize,
    /// Only so many opcodes of each machine, picked by the seed; for amdgpu, so many batches
    #[arg(long)]
    pub sample: Option<usize>,
}

struct Progress<'a> {
    description: &'a Description,
    outcome: Outcome,
    attempts: usize,
    /// How many more instances should run.
    wanted: usize,
    model: Option<Instance<'a>>,
    forms: Vec<String>,
}

struct Survey<'a> {
    machine: &'a Machine,
    options: &'a Options,
    folder: &'a Path,
    maker: Maker<'a>,
    encoder: Encoder<'a>,
    states: Vec<State>,
    random: Rng,
}

/// One finding for each opcode that `pattern` names and that has a meaning.
pub fn survey(machine: &Machine, pattern: &str, options: &Options) -> Result<Vec<Finding>> {
    let tables = Tables::new(&machine.settings()).map_err(|error| anyhow!(error))?;
    let mut random = Rng::with_seed(options.seed);
    let mut descriptions = tables.opcodes_with_meanings(pattern);
    descriptions.retain(|description| (machine.has_opcode)(description.name));
    if let Some(count) = options.sample {
        descriptions = random.choose_multiple(descriptions, count);
    }
    let mut reasons = HashMap::new();
    for &(patterns, reason) in machine.unrunnable {
        reasons.extend(tables.opcodes_with_meanings(patterns).iter().map(|it| (it.name, reason)));
    }
    let directory = tempfile::tempdir()?;
    let (folder, maker) = (directory.path(), Maker::new(machine, tables));
    let encoder = Encoder { machine, folder, verified: HashMap::new() };
    let states = (0..STATES).map(|_| State::random(machine, &mut random)).collect();
    let mut survey = Survey { machine, options, folder, maker, encoder, states, random };
    let mut opcodes = Vec::from_iter(descriptions.iter().map(|description| {
        let has_immediates = description.operands.iter().any(|it| it.class.is_none());
        let wanted = options.instances.div_ceil(if has_immediates { 1 } else { 2 });
        let (outcome, wanted) = match reasons.get(description.name) {
            Some(&reason) => (Outcome::NotRun(reason.into()), 0),
            None => (Outcome::NotUnderstood, wanted),
        };
        Progress { description, outcome, attempts: 0, wanted, model: None, forms: Vec::new() }
    }));
    for round in 0..ROUNDS {
        let mut batch = Vec::new();
        for number in 0..opcodes.len() {
            let opcode = &mut opcodes[number];
            // The first round only finds out which opcodes are worth more.
            for _ in 0..opcode.wanted.min(if round == 0 { 1 } else { usize::MAX }) {
                let Progress { description, attempts, model, .. } = opcode;
                let instance = survey.maker.instance(
                    description,
                    *attempts,
                    model.as_ref(),
                    &mut survey.random,
                );
                batch.push((number, instance));
                *attempts += 1;
            }
            if batch.len() >= BATCH || (number + 1 == opcodes.len() && !batch.is_empty()) {
                survey.try_batch(std::mem::take(&mut batch), &mut opcodes)?;
            }
        }
    }
    let finding = |it: Progress| Finding {
        opcode: it.description.name,
        outcome: it.outcome,
        forms: it.forms,
    };
    Ok(opcodes.into_iter().map(finding).collect())
}

impl Survey<'_> {
    /// Each instance comes with the number of its opcode.
    fn try_batch<'d>(
        &mut self,
        batch: Vec<(usize, Instance<'d>)>,
        opcodes: &mut [Progress<'d>],
    ) -> Result<()> {
        let machine = self.machine;
        let instances = Vec::from_iter(batch.iter().map(|it| &it.1));
        let mir: String =
            instances.iter().enumerate().map(|(at, it)| it.function(at, machine)).collect();
        let (names, settings) = (machine.register_names(), machine.settings());
        let results = internals::interpret(&mir, &settings, &names, machine.ignored, |runnables| {
            self.try_instances(&instances, runnables)
        });
        for ((number, instance), (outcome, is_final)) in
            batch.into_iter().zip(results.map_err(|error| anyhow!(error))??)
        {
            let opcode = &mut opcodes[number];
            let has_immediates = instance.immediates().next().is_some();
            if outcome == Outcome::Agrees {
                opcode.forms.extend(instance.form());
                (opcode.wanted, opcode.model) = (opcode.wanted.saturating_sub(1), Some(instance));
            } else if outcome.has_failed()
                || (opcode.model.is_none() && (is_final || !has_immediates && opcode.attempts > 1))
            {
                opcode.wanted = 0;
            }
            opcode.outcome = outcome.max(opcode.outcome.clone());
        }
        Ok(())
    }

    /// Each outcome comes with whether other instances would fare no better.
    fn try_instances(
        &mut self,
        instances: &[&Instance],
        runnables: &[Runnable],
    ) -> Result<Vec<(Outcome, bool)>> {
        let first_trials = instances.iter().zip(runnables).map(|(instance, runnable)| {
            let unheld = self.maker.unheld_register(instance).map(Stop::Outside);
            self.trials(instance, runnable, 1).err().or(unheld).map(|stop| stopped(stop, instance))
        });
        let mut results = Vec::from_iter(first_trials);
        let hopeful = Vec::from_iter((0..results.len()).filter(|&at| results[at].is_none()));
        let mut codes =
            self.encoder.encode(&Vec::from_iter(hopeful.iter().map(|&at| instances[at])))?;
        if codes.iter().any(Result::is_ok) {
            process::link(self.machine, self.folder, &mut codes)?;
        }
        let mut ready = Vec::new();
        for (number, (&at, code)) in hopeful.iter().zip(&codes).enumerate() {
            match code
                .as_ref()
                .map(|code| (code, self.trials(instances[at], &runnables[at], self.options.inputs)))
            {
                Ok((code, Ok(trials))) => ready.push((number, at, code, trials)),
                Ok((_, Err(stop))) => results[at] = Some(stopped(stop, instances[at])),
                Err(reason) => {
                    let is_final = reason.contains("instruction requires");
                    results[at] = Some((Outcome::NotRun(reason.clone()), is_final));
                }
            }
        }
        let work = ready.iter().map(|it| (it.0, it.3.iter().map(|trial| &trial.input).collect()));
        let runs = process::run(self.machine, self.folder, &Vec::from_iter(work))?;
        for ((_, at, code, trials), ran) in ready.iter().zip(runs) {
            let outcome = self.judge(instances[*at], code, trials, &ran, runnables[*at].has_floats);
            results[*at] = Some((outcome, true));
        }
        Ok(results.into_iter().flatten().collect())
    }

    /// Inputs on which the meaning traps are passed over, and so are a few on which it is opaque.
    fn trials(
        &mut self,
        instance: &Instance,
        runnable: &Runnable,
        count: usize,
    ) -> Result<Vec<Trial>, Stop> {
        if let Some(stop) = &runnable.obstacle {
            return Err(stop.clone());
        }
        let mut maker = Trials::new(self.machine, &self.maker.tables, instance, runnable);
        let (mut trials, mut opaque) = (Vec::new(), 0);
        for _ in 0..2 * count + 6 {
            let input = self.states[self.random.usize(..STATES)].clone();
            match maker.trial(input, &mut self.random) {
                Ok(trial) => trials.push(trial),
                Err(Stop::Opaque) => opaque += 1,
                Err(Stop::Fault) => {}
                Err(other) => return Err(other),
            }
            if opaque > 1 + count / 4 {
                return Err(Stop::Opaque);
            }
            if trials.len() == count {
                break;
            }
        }
        if trials.is_empty() { Err(Stop::Fault) } else { Ok(trials) }
    }

    fn judge(
        &self,
        instance: &Instance,
        code: &Code,
        trials: &[Trial],
        ran: &Ran,
        has_floats: bool,
    ) -> Outcome {
        let failure = |trial, what: String| {
            let assembly = code.lines.join("; ").replace('\t', " ");
            let inputs = compare::inputs(self.machine, trial);
            let prelude: String = instance.prelude.iter().map(|it| format!("{it}; ")).collect();
            Outcome::Differs(format!(
                "{prelude}{}\n    as {assembly}\n{inputs}{what}",
                instance.text()
            ))
        };
        for (trial, real) in trials.iter().zip(&ran.states) {
            let differences = compare::differences(self.machine, trial, real, has_floats);
            if !differences.is_empty() {
                return failure(trial, differences);
            }
        }
        match ran.death.map(|status| status.to_string()) {
            None => Outcome::Agrees,
            Some(death) if death.contains("SIGILL") && ran.states.is_empty() => {
                Outcome::NotRun("the machine lacks it".into())
            }
            Some(death) => {
                failure(&trials[ran.states.len()], format!("    the process died: {death}\n"))
            }
        }
    }
}

fn stopped(stop: Stop, instance: &Instance) -> (Outcome, bool) {
    let not_run = |reason: &str| Outcome::NotRun(reason.into());
    match stop {
        Stop::Unsupported => (Outcome::NotUnderstood, false),
        // An immediate may choose a rounding mode.
        Stop::Opaque => (Outcome::Inexact, instance.immediates().any(|it| it.1 != 0)),
        Stop::Event => (not_run("it calls, returns or has a side effect"), true),
        Stop::Outside(name) => (
            Outcome::NotRun(format!(
                "the driver does not hold ${}",
                name.replace(char::is_numeric, "")
            )),
            true,
        ),
        Stop::Fault => (not_run("it traps, or misses the buffer"), false),
    }
}
