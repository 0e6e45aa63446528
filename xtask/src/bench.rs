//! Measures the command beside llc, and then the engine stage by stage.

use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Result, ensure};
use lanescope_generator::{DIALECTS, program};
use wait4::Wait4;
use xshell::{Shell, cmd};

/// Instructions in SSA form, before the dead ones are deleted.
const SIZES: [usize; 3] = [400, 4_000, 40_000];
const RUNS: usize = 5;

const LEAVE_SSA: &str = "detect-dead-lanes,dead-mi-elimination,processimpdefs,\
                         phi-node-elimination,twoaddressinstruction";
const JOBS: [(&str, &str); 3] = [
    ("read and print", "none"),
    ("coalesce", "register-coalescer"),
    (
        "coalesce and allocate",
        "register-coalescer,rename-independent-subregs,greedy,virtregrewriter",
    ),
];

/// With `words`, only the rows of the engine's tables that have them all.
pub fn native(shell: &Shell, words: &[String]) -> Result<()> {
    if words.is_empty() {
        whole_processes(shell)?;
    }
    Ok(cmd!(shell, "cargo bench --quiet -p lanescope-core --bench engine -- {words...}").run()?)
}

fn whole_processes(shell: &Shell) -> Result<()> {
    let folder = shell.create_temp_dir()?;
    let root = folder.path();
    cmd!(shell, "cargo install --quiet --locked --path cli --root {root}").run()?;
    let ours = root.join("bin/lanescope");
    let llc = crate::tools::find_llc();
    print!("\n{:>12}  {:<24}{:>10}{:>8}", "instructions", "whole process", "ms", "MB");
    match llc {
        Some(_) => println!("{:>10}{:>8}{:>14}", "llc ms", "llc MB", "times as fast"),
        None => println!("    (no llc is on the PATH)"),
    }
    let input = root.join("input.mir");
    for size in SIZES {
        cmd!(shell, "{ours} run -run-pass={LEAVE_SSA} -o {input}")
            .stdin(program(&DIALECTS[0], 1, size))
            .quiet()
            .run()?;
        let mir = shell.read_file(&input)?;
        for (job, passes) in JOBS {
            let own = measure(Command::new(&ours).arg("run"), passes, &input)?;
            let count = instruction_count(&mir);
            print!("{count:>12}  {job:<24}{:>10.1}{:>8}", own.milliseconds, own.megabytes);
            if let Some(llc) = &llc {
                let Cost { milliseconds, megabytes } =
                    measure(&mut Command::new(llc), passes, &input)?;
                let ratio = milliseconds / own.milliseconds;
                print!("{milliseconds:>10.1}{megabytes:>8}{ratio:>14.1}");
            }
            println!();
        }
    }
    Ok(())
}

pub fn instruction_count(mir: &str) -> usize {
    let body = mir.lines().skip_while(|line| !line.starts_with("body:"));
    let lines = body.filter_map(|line| line.strip_prefix("    "));
    lines.filter(|line| !line.starts_with("successors:") && !line.starts_with("liveins:")).count()
}

struct Cost {
    /// Processor time, in the program and in the system.
    milliseconds: f64,
    /// The largest resident set.
    megabytes: u64,
}

/// The median of a few runs.
fn measure(command: &mut Command, passes: &str, input: &Path) -> Result<Cost> {
    command.args(DIALECTS[0].flags.split(' ')).arg(format!("-run-pass={passes}"));
    command.args(["-o", "-"]).arg(input).stdout(Stdio::null());
    let mut costs = Vec::new();
    for _ in 0..RUNS {
        let ended = command.spawn()?.wait4()?;
        ensure!(ended.status.success(), "{command:?} failed");
        let usage = ended.rusage;
        let milliseconds = (usage.utime + usage.stime).as_secs_f64() * 1e3;
        costs.push(Cost { milliseconds, megabytes: usage.maxrss / 1_000_000 });
    }
    costs.sort_by(|a, b| a.milliseconds.total_cmp(&b.milliseconds));
    Ok(costs.swap_remove(RUNS / 2))
}
