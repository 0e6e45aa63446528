//! The share of real instructions that have a meaning.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use lanescope_core::{LlcFlags, Log, internals};

const LISTED_OPCODES: usize = 25;

#[derive(Default)]
struct Tally {
    instructions: usize,
    without_meaning: BTreeMap<String, usize>,
}

/// It counts each function's first dump, and each that a pass changed. `NAME.flags` may give
/// the target of `NAME.log`.
pub fn of_logs(paths: &[PathBuf]) -> Result<String> {
    let (mut tallies, mut unread) = (BTreeMap::<_, Tally>::new(), 0);
    for path in paths {
        let name = || path.display().to_string();
        let text = std::fs::read_to_string(path).with_context(name)?;
        let flags = std::fs::read_to_string(path.with_extension("flags")).unwrap_or_default();
        let settings =
            LlcFlags::parse(flags.split_whitespace().map(String::from), |_| false).settings;
        let log =
            Log::open(&text).ok().flatten().with_context(|| format!("{} is not a log", name()))?;
        for (number, function) in log.functions().iter().enumerate() {
            let changed = function.steps.iter().enumerate().filter(|step| step.1.has_changed);
            for (step, side) in [(0, 0)].into_iter().chain(changed.map(|step| (step.0, 1))) {
                let sides = log.sides(number, step).with_context(name)?;
                let Ok(census) = internals::census(&sides[side], &settings) else {
                    unread += 1;
                    continue;
                };
                let tally = tallies.entry(census.target).or_default();
                tally.instructions += census.instructions;
                for opcode in census.without_meaning {
                    *tally.without_meaning.entry(opcode).or_default() += 1;
                }
            }
        }
    }
    let mut text = String::new();
    for (target, Tally { instructions, without_meaning }) in tallies {
        let share =
            100.0 - 100.0 * without_meaning.values().sum::<usize>() as f64 / instructions as f64;
        _ = writeln!(text, "{target}: {share:.2}% of {instructions} instructions have a meaning");
        let mut commonest = Vec::from_iter(without_meaning);
        commonest.sort_by_key(|entry| Reverse(entry.1));
        for (opcode, count) in commonest.iter().take(LISTED_OPCODES) {
            _ = writeln!(text, "  {count:7} {opcode}");
        }
    }
    if unread > 0 {
        _ = writeln!(text, "{unread} dumps could not be read, and are not counted");
    }
    Ok(text)
}
