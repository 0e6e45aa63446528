//! `cargo xtask hunt`.

use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use clap::Parser;
use lanescope_hunt::search::{Tally, Tools};
use lanescope_hunt::{findings, grounds, search};

/// Runs llc on random MIR, checks every step, and reduces and groups what is wrong
#[derive(Parser)]
#[command(bin_name = "cargo xtask hunt")]
struct Arguments {
    /// The start of a target's name, such as `x86` or `amdgpu`; by default all
    #[arg(default_value = "")]
    target: String,
    /// How long to search. Reducing comes after that
    #[arg(long, default_value_t = 10.0)]
    minutes: f64,
    /// Stops sooner, after so many rounds
    #[arg(long)]
    rounds: Option<u64>,
    /// Of the first round. Each further round takes the next number
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// How many findings to reduce for each target and pass
    #[arg(long, default_value_t = 3)]
    per_pass: usize,
    #[arg(long, default_value_t = std::thread::available_parallelism().map_or(1, usize::from))]
    jobs: usize,
    /// Where the findings go
    #[arg(long, default_value = "target/hunt")]
    out: PathBuf,
    #[command(flatten)]
    tools: Tools,
}

fn main() -> Result<()> {
    let Arguments { target, minutes, rounds, seed, per_pass, jobs, out, tools } =
        Arguments::parse();
    let grounds = Vec::from_iter(grounds::ALL.iter().filter(|it| it.name.starts_with(&target)));
    let names = Vec::from_iter(grounds::ALL.iter().map(|ground| ground.name)).join(", ");
    ensure!(!grounds.is_empty(), "there is no target `{target}`; there are {names}");
    let (start, limit) = (Instant::now(), Duration::try_from_secs_f64(minutes * 60.0)?);
    let (next, tally) = (AtomicU64::new(0), Mutex::new(Tally::default()));
    let work = || -> Result<()> {
        loop {
            let round = next.fetch_add(1, Ordering::Relaxed);
            if start.elapsed() > limit || rounds.is_some_and(|most| round >= most) {
                return Ok(());
            }
            let seed = seed.wrapping_add(round);
            let ground = grounds[(seed % grounds.len() as u64) as usize];
            let own = search::round(&tools, ground, seed)?;
            eprintln!("seed {seed}, {}: {own}", ground.name);
            tally.lock().expect("no round panics").add(own);
        }
    };
    std::thread::scope(|scope| {
        let threads = Vec::from_iter((0..jobs.max(1)).map(|_| scope.spawn(work)));
        threads.into_iter().try_for_each(|thread| thread.join().expect("no round panics"))
    })?;
    let tally = tally.into_inner().expect("no round panics");
    println!("In {:.1} minutes: {tally}.\n", start.elapsed().as_secs_f64() / 60.0);
    findings::report(&tools, tally.findings, per_pass, &out)
}
