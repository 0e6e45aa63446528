//! `cargo xtask meanings`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::Parser;
use lanescope_meanings::survey::{Options, survey};
use lanescope_meanings::{amdgpu, coverage, machines, report};

/// Runs every exact meaning on the hardware or QEMU, and compares with the interpreter
#[derive(Parser)]
#[command(bin_name = "cargo xtask meanings")]
struct Arguments {
    /// The start of a machine's name, such as `x86`, `thumb` or `amdgpu`, or `all`
    #[arg(default_value = "all")]
    target: String,
    /// Opcodes, as a meaning's row names them: 'ADD{32,64}r* !*_ND'
    #[arg(default_value = "*")]
    pattern: String,
    #[command(flatten)]
    options: Options,
    /// Says what became of each opcode
    #[arg(long)]
    verbose: bool,
    /// Instead, gives the share of these logs' instructions that have a meaning
    #[arg(long, num_args = 1.., value_name = "LOG")]
    coverage: Vec<PathBuf>,
}

fn main() -> Result<ExitCode> {
    let Arguments { target, pattern, options, verbose, coverage } = Arguments::parse();
    if !coverage.is_empty() {
        print!("{}", coverage::of_logs(&coverage)?);
        return Ok(ExitCode::SUCCESS);
    }
    let (all, target) = (machines::all(), target.to_lowercase());
    let is_amdgpu = target == "amdgpu";
    let mut has_failed = false;
    if is_amdgpu || target == "all" && pattern == "*" {
        ensure!(pattern == "*", "amdgpu runs whole programs, so it takes no pattern");
        let report = amdgpu::survey(options.seed, options.sample.unwrap_or(amdgpu::FULL_ROUND))?;
        print!("{}", report.details(verbose));
        has_failed = !report.mismatches.is_empty();
    }
    if is_amdgpu {
        return Ok(ExitCode::from(u8::from(has_failed)));
    }
    let names = Vec::from_iter(all.iter().map(|machine| machine.name)).join(", ");
    let chosen =
        Vec::from_iter(all.iter().filter(|it| target == "all" || it.name.starts_with(&target)));
    ensure!(!chosen.is_empty(), "there is no machine `{target}`; there are amdgpu, {names}");
    let mut surveys = Vec::new();
    for machine in chosen {
        let missing = machine.missing_programs();
        ensure!(missing.is_empty(), "{} needs {}", machine.name, missing.join(", "));
        let findings = survey(machine, &pattern, &options)?;
        print!("{}", report::details(machine.name, &findings, verbose));
        surveys.push((machine.name, findings));
    }
    ensure!(
        surveys.iter().any(|it| !it.1.is_empty()),
        "`{pattern}` names no opcode with a meaning"
    );
    print!("{}", report::table(&surveys));
    has_failed |= surveys.iter().flat_map(|it| &it.1).any(|it| it.outcome.has_failed());
    Ok(if has_failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}
