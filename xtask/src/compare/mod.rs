//! `cargo xtask compare`: how far the command agrees with a local llc. See `docs/comparing.md`.

mod case;
mod output;
mod tally;

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::{fs, thread};

use anyhow::{Context, Result, ensure};
use lanescope_generator::{DIALECTS, program};
use walkdir::WalkDir;
use xshell::{Shell, cmd};

use case::{Case, Programs};
use tally::Tally;

const GENERATED_INSTRUCTIONS: usize = 80;

#[derive(clap::Args)]
pub struct Arguments {
    /// Every `.mir` file under it is an input
    folder: Option<PathBuf>,
    /// The llc to compare with; by default the one on the PATH
    #[arg(long, value_name = "PROGRAM")]
    llc: Option<PathBuf>,
    /// The command to measure; by default a fresh release build
    #[arg(long, value_name = "PROGRAM")]
    lanescope: Option<PathBuf>,
    /// Adds this many random programs for each target
    #[arg(long, value_name = "N")]
    generated: Option<u64>,
    /// For both llc and the command
    #[arg(last = true)]
    flags: Vec<String>,
}

pub fn run(shell: &Shell, arguments: Arguments) -> Result<()> {
    let Arguments { folder, llc, lanescope, generated: seeds, flags } = arguments;
    let flags: Vec<&str> = flags.iter().map(String::as_str).collect();
    let mut inputs = folder.as_deref().map_or(Ok(Vec::new()), read_folder)?;
    inputs.extend(generate(seeds.unwrap_or(if folder.is_some() { 0 } else { 5 })));
    let llc = match llc {
        Some(named) => which::which(&named).with_context(|| format!("no `{}`", named.display()))?,
        None => crate::tools::find_llc().context("no llc on the PATH; name one with `--llc`")?,
    };
    let programs = Programs { llc, lanescope: lanescope.map_or_else(|| build(shell), Ok)? };
    let work = shell.current_dir().canonicalize()?.join("target/compare");
    shell.remove_path(&work)?;

    let tally = measure(&inputs, &programs, &flags, &work)?;
    shell.write_file(work.join("differences.txt"), tally.differences())?;
    print!("{}", tally.table());
    println!("\nEach difference is listed in {}", work.join("differences.txt").display());
    Ok(())
}

struct Input {
    name: String,
    text: String,
}

fn read_folder(folder: &Path) -> Result<Vec<Input>> {
    let mut inputs = Vec::new();
    for entry in WalkDir::new(folder).follow_links(true).sort_by_file_name() {
        let path = entry?.into_path();
        if path.extension().is_none_or(|extension| extension != "mir") {
            continue;
        }
        let bytes = fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
        let text = String::from_utf8_lossy(&bytes).into_owned();
        inputs.push(Input { name: path.display().to_string(), text });
    }
    ensure!(!inputs.is_empty(), "{} holds no `.mir` file", folder.display());
    Ok(inputs)
}

fn generate(seeds: u64) -> impl Iterator<Item = Input> {
    (0..seeds).flat_map(|seed| {
        DIALECTS.iter().map(move |dialect| Input {
            name: format!("generated {} {seed}", dialect.name),
            text: program(dialect, seed, GENERATED_INSTRUCTIONS),
        })
    })
}

fn build(shell: &Shell) -> Result<PathBuf> {
    cmd!(shell, "cargo build --release --package lanescope --target-dir target").run()?;
    Ok(shell.current_dir().join("target/release/lanescope"))
}

fn measure(inputs: &[Input], programs: &Programs, flags: &[&str], work: &Path) -> Result<Tally> {
    let (pending, tally) = (Mutex::new(inputs.iter().enumerate()), Tally::default());
    let next = || pending.lock().unwrap().next();
    let worker = || -> Result<()> {
        while let Some((number, Input { name, text })) = next() {
            let flags = output::target_flags(text).chain(flags.iter().copied()).collect();
            let folder = work.join(number.to_string());
            Case { name, programs, flags, folder, tally: &tally }.measure(text)?;
        }
        Ok(())
    };
    thread::scope(|scope| {
        let count = thread::available_parallelism()?.get();
        let workers: Vec<_> = (0..count).map(|_| scope.spawn(worker)).collect();
        workers.into_iter().try_for_each(|worker| worker.join().unwrap())
    })?;
    Ok(tally)
}
