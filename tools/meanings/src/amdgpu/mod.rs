//! AMDGPU has no emulator. So llc compiles random [`programs`] for several GPUs, and the
//! interpreter must return what the host computes, at every stage. Thread 0 gets the inputs, and
//! the other threads random ones, so that the wave diverges.

mod operations;
mod programs;

use std::collections::BTreeSet;
use std::fmt;
use std::process::Command;

use anyhow::{Context, Result, anyhow, ensure};
use lanescope_core::protocol::Settings;
use lanescope_core::protocol::exec::ExecOptions;
use lanescope_core::{Document, Keep, Stage};

use self::programs::Program;
use crate::machine::LLC;

/// Each with its features.
const GPUS: [(&str, &str); 9] = [
    ("gfx900", ""),
    ("gfx1100", ""),
    ("gfx803", ""),
    ("gfx1201", ""),
    ("gfx700", ""),
    ("gfx1030", ""),
    ("gfx90a", ""),
    ("gfx1100", "+wavefrontsize64,-real-true16"),
    ("gfx950", ""),
];

/// The pass that llc stops after. Their number shares no factor with that of the GPUs.
const STAGES: [&str; 5] = [
    "finalize-isel",
    "phi-node-elimination",
    "virtregrewriter,2",
    "si-lower-control-flow",
    "branch-relaxation",
];

/// So many batches try every GPU at every stage.
pub const FULL_ROUND: usize = GPUS.len() * STAGES.len();

/// Programs that one run of llc compiles.
const BATCH: usize = 4;

#[derive(Default)]
pub struct Report {
    pub agreeing_runs: usize,
    /// The opcodes of those runs.
    pub opcodes: BTreeSet<String>,
    /// Why the interpreter gave no result, as for an operator that is known only by name.
    pub refusals: Vec<String>,
    pub mismatches: Vec<String>,
}

/// The batches take turns at the GPUs and stages.
pub fn survey(seed: u64, batches: usize) -> Result<Report> {
    let (mut report, mut random) = (Report::default(), fastrand::Rng::with_seed(seed));
    for batch in 0..batches {
        let ((gpu, features), stage) = (GPUS[batch % GPUS.len()], STAGES[batch % STAGES.len()]);
        let flags =
            [format!("-mcpu={gpu}"), format!("-mattr={features}"), format!("-stop-after={stage}")];
        let programs = Vec::from_iter((0..BATCH).map(|_| Program::new(random.u64(..))));
        let mir = compile(&programs, &flags)?;
        let document = Document::open(&mir, &Settings::default(), Keep::EveryStage)
            .map_err(|error| anyhow!("{}: {error}", flags.join(" ")))?;
        for (function, program) in programs.iter().enumerate() {
            report.run(document.last_stage(), function, program, &flags.join(" "));
        }
    }
    Ok(report)
}

fn compile(programs: &[Program], flags: &[String]) -> Result<String> {
    let module: String = programs.iter().map(|program| program.text.as_str()).collect();
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, &module)?;
    let mut llc = Command::new(LLC);
    llc.args(["-mtriple=amdgcn-amd-amdhsa", "-o", "-"]).args(flags).arg(file.path());
    let output = llc.output().context(LLC)?;
    let errors = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{LLC} {}: {errors}\n{module}", flags.join(" "));
    Ok(String::from_utf8(output.stdout)?)
}

impl Report {
    fn run(&mut self, stage: &Stage, function: usize, program: &Program, flags: &str) {
        for (seed, (inputs, expected)) in (0..).zip(&program.results) {
            let setting = |(input, at): (&u64, u32)| (format!("$vgpr{at}"), input.to_string());
            let set = inputs.iter().zip(0..).map(setting).collect();
            let options = ExecOptions { set, seed, trace: true, ..ExecOptions::default() };
            let outcome = match stage.exec(function, &options) {
                Ok(outcome) => outcome,
                Err(error) => return self.refusals.push(format!("{flags}: {error}")),
            };
            let returned = outcome.returned.get("$vgpr0").map_or("nothing", String::as_str);
            let mut faults = outcome.events.iter().filter(|event| event.kind != "threads");
            let fault = faults.next().map_or(String::new(), |event| format!(" with {event:?}"));
            let value = u64::from_str_radix(returned.trim_start_matches("0x"), 16);
            if value != Ok(*expected) || !fault.is_empty() {
                let arguments = options.arguments().join(" ");
                return self.mismatches.push(format!(
                    "{flags}, {arguments}: {returned}{fault}, and {expected:#x} on the host\n{}",
                    program.text
                ));
            }
            self.agreeing_runs += 1;
            let opcodes = outcome.trace.iter().filter_map(|step| {
                step.instruction.split(' ').find(|word| word.starts_with(char::is_uppercase))
            });
            self.opcodes.extend(opcodes.map(String::from));
        }
    }

    /// With `is_verbose`, it lists the opcodes.
    pub fn details(&self, is_verbose: bool) -> impl fmt::Display {
        fmt::from_fn(move |out| {
            self.mismatches.iter().try_for_each(|it| writeln!(out, "amdgpu: MISMATCH {it}"))?;
            self.refusals.iter().try_for_each(|it| writeln!(out, "amdgpu: not run: {it}"))?;
            if is_verbose {
                writeln!(out, "amdgpu: {}", Vec::from_iter(self.opcodes.clone()).join(" "))?;
            }
            let (runs, opcodes) = (self.agreeing_runs, self.opcodes.len());
            writeln!(out, "amdgpu: {runs} runs agree with the host, through {opcodes} opcodes")
        })
    }
}
