//! `cargo xtask compare`: how far the command agrees with a local llc. See `docs/comparing.md`.

mod case;
mod output;
mod tally;

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::{fs, thread};

use anyhow::{Context, Result, ensure};
use lanescope_generator::{DIALECTS, program};
use xshell::{Shell, cmd};

use case::{Case, Programs};
use tally::Tally;

const GENERATED_INSTRUCTIONS: usize = 80;

pub fn run(shell: &Shell, arguments: &[&str]) -> Result<()> {
    let mut parts = arguments.splitn(2, |&word| word == "--");
    let (own, flags) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
    let mut own = pico_args::Arguments::from_vec(own.iter().map(Into::into).collect());
    let llc: Option<PathBuf> = own.opt_value_from_str("--llc")?;
    let lanescope: Option<PathBuf> = own.opt_value_from_str("--lanescope")?;
    let seeds: Option<u64> = own.opt_value_from_str("--generated")?;
    let folder: Option<PathBuf> = own.opt_free_from_str()?;
    let rest = own.finish();
    ensure!(rest.is_empty(), "unexpected arguments {rest:?}; llc's flags go after `--`");

    let mut inputs = folder.as_deref().map_or(Ok(Vec::new()), read_folder)?;
    inputs.extend(generate(seeds.unwrap_or(if folder.is_some() { 0 } else { 5 })));
    let llc = match llc {
        Some(named) => which::which(&named).with_context(|| format!("no `{}`", named.display()))?,
        None => crate::tools::find_llc().context("no llc on the PATH; name one with `--llc`")?,
    };
    let programs = Programs { llc, lanescope: lanescope.map_or_else(|| build(shell), Ok)? };
    let work = shell.current_dir().canonicalize()?.join("target/compare");
    shell.remove_path(&work)?;

    let tally = measure(&inputs, &programs, flags, &work)?;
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
    let pattern = format!("{}/**/*.mir", glob::Pattern::escape(&folder.to_string_lossy()));
    let mut inputs = Vec::new();
    for path in glob::glob(&pattern)? {
        let path = path?;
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
