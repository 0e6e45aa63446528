//! From the options that a user gives to the inputs of a run.

use lanescope_protocol::exec::ExecOptions;

use super::interpreter::Inputs;
use super::lower::Lowered;
use super::run::Wide;
use super::storage::width;
use crate::meaning::{Bits, Spans, mask};

/// With threads, an instruction is that many times the work, and so the limit is lower.
const MAX_STEPS: [u64; 2] = [20_000_000, 500_000];

pub fn max_steps(lowered: &Lowered) -> u64 {
    MAX_STEPS[usize::from(lowered.storage.convention.wave.is_some())]
}

/// An error is a sentence without its full stop.
pub fn inputs(lowered: &mut Lowered, options: &ExecOptions) -> Result<Inputs, String> {
    let setting = |(name, number): &(String, String)| {
        let spans = register(lowered, name)?;
        let bits = width(&spans);
        let value = parse_number(number, bits).ok_or_else(|| {
            format!("`{number}` is no number that fits the {bits} bits of `{name}`")
        })?;
        Ok((spans, value))
    };
    let set = options.set.iter().map(setting).collect::<Result<_, String>>()?;
    let mut forced =
        options.force_branch.iter().map(|text| parse_fork(text)).collect::<Result<Vec<_>, _>>()?;
    forced.sort_unstable();
    let (seed, memory, allows_opaque) = (options.seed, options.memory.clone(), options.opaque);
    Ok(Inputs {
        seed,
        set,
        memory,
        allows_opaque,
        forced,
        max_steps: max_steps(lowered).min(options.max_steps.unwrap_or(u64::MAX)),
        ..Inputs::default()
    })
}

fn register(lowered: &mut Lowered, name: &str) -> Result<Spans, String> {
    let target = lowered.programs[0].function.target();
    if let Some(input) = lowered.storage.inputs.iter().find(|input| *input.0 == *name) {
        return Ok(smallvec::smallvec![input.1]);
    } else if name.starts_with('%') {
        return Err(format!(
            "`{name}` is no input of the function: set a register that it is copied from"
        ));
    }
    let reg = target.reg_named(&name.trim_start_matches('$').to_ascii_lowercase());
    let reg = reg.ok_or_else(|| format!("the target has no register `{name}`"))?;
    Ok(lowered.storage.physical(reg).spans)
}

/// Decimal, which may be negative, or hexadecimal of any length.
fn parse_number(text: &str, bits: u32) -> Option<Wide> {
    let mut words: Vec<u128> = Vec::new();
    let mut fill = 0;
    if let Some(digits) = text.strip_prefix("0x").filter(|it| !it.is_empty()) {
        for chunk in digits.as_bytes().rchunks(32) {
            words.push(u128::from_str_radix(str::from_utf8(chunk).ok()?, 16).ok()?);
        }
    } else {
        let value: i128 = text.parse().ok()?;
        if value < 0 && value.unbounded_shr(bits.checked_sub(1)?) != -1 {
            return None;
        }
        fill = if value < 0 { u128::MAX } else { 0 };
        words.push(value as u128 & if value < 0 { mask(bits) } else { u128::MAX });
    }
    let room = |at: usize| bits.saturating_sub(128 * at as u32).min(128);
    if words.iter().enumerate().any(|(at, word)| word & !mask(room(at)) != 0) {
        return None;
    }
    let word = |at: usize| (Bits::known(words.get(at).unwrap_or(&fill) & mask(room(at))), room(at));
    Some(Wide((0..bits.div_ceil(128) as usize).map(word).collect()))
}

/// `7`, or `7:2` for two entries further in a jump table.
fn parse_fork(text: &str) -> Result<(u64, u32), String> {
    let (fork, further) = text.split_once(':').unwrap_or((text, "1"));
    let parsed = fork.parse().ok().filter(|&fork| fork > 0).zip(further.parse().ok());
    parsed.ok_or_else(|| {
        format!("`{text}` names no branch: give its number in the run, counted from 1")
    })
}

pub fn fork_text((fork, further): (u64, u32)) -> String {
    if further == 1 { fork.to_string() } else { format!("{fork}:{further}") }
}
