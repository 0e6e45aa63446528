//! Runs a function before and after a pass, on the machine itself, to confirm a `wrong`.
//!
//! llc compiles each side at `-O0`, where it changes as little as it can. The returns become jumps
//! to the driver.

use std::process::Command;

use anyhow::{Context, Result, anyhow, bail, ensure};
use fastrand::Rng;
use lanescope_core::internals::Tables;

use crate::llc::{Code, complaint, functions};
use crate::machine::{LLC, Machine};
use crate::process;
use crate::state::{BUFFER, POINTER, State, set_word};

const INPUTS: usize = 2000;
/// The stack has the rest of the buffer.
const COMPARED_BYTES: usize = (POINTER - BUFFER.start) as usize + 64;

/// Registers that must hold addresses.
pub struct Convention {
    pub pointer: &'static str,
    pub stack_pointer: &'static str,
}

/// A returned register, or memory, in which the two `.mir` files differ on some input.
pub fn first_difference(
    machine: &Machine,
    sides: [&str; 2],
    convention: &Convention,
) -> Result<Option<String>> {
    let mut tables = Tables::new(&machine.settings()).map_err(|error| anyhow!(error))?;
    let (folder, random) = (tempfile::tempdir()?, &mut Rng::with_seed(1));
    let returned = returned(&tables, sides[0]);
    ensure!(!sides[0].contains("INLINEASM"), "it has probes");
    let mut codes = Vec::new();
    for side in sides {
        codes.push(Ok(compiled(machine, &tables, side, folder.path())?));
    }
    process::link(machine, folder.path(), &mut codes)?;
    if let Some(error) = codes.into_iter().find_map(Result::err) {
        bail!(error);
    }
    let mut states = Vec::from_iter((0..INPUTS).map(|_| State::random(machine, random)));
    for (name, address) in
        [(convention.pointer, POINTER), (convention.stack_pointer, BUFFER.end - 64)]
    {
        for (slot, _) in machine.fields().filter(|it| it.1.register == name) {
            states.iter_mut().for_each(|state| set_word(&mut state.slots[slot], address));
        }
    }
    let runs =
        process::run(machine, folder.path(), &[0, 1].map(|side| (side, states.iter().collect())))?;
    if let Some(death) = runs.iter().find_map(|run| run.death) {
        bail!("the process died: {death}");
    }
    let mut observed = Vec::new();
    for name in returned {
        for (slot, field) in machine.fields() {
            observed.extend(
                tables.shared_bytes(&field.register, name).map(|bytes| (name, slot, field, bytes)),
            );
        }
    }
    for (before, after) in runs[0].states.iter().zip(&runs[1].states) {
        for (name, slot, field, bytes) in &observed {
            let [old, new] = [before, after].map(|state| {
                let value = field.value(&state.slots[*slot]);
                let digits = value.iter().take(bytes.end).skip(bytes.start).rev();
                digits.map(|byte| format!("{byte:02x}")).collect::<String>()
            });
            if old != new {
                return Ok(Some(format!("${name} is 0x{old} before and 0x{new} after")));
            }
        }
        if before.buffer[..COMPARED_BYTES] != after.buffer[..COMPARED_BYTES] {
            return Ok(Some("they store different values".into()));
        }
    }
    Ok(None)
}

fn is_return(tables: &Tables, line: &str) -> bool {
    line.starts_with("    ")
        && line.split_whitespace().next().is_some_and(|it| tables.is_return(it))
}

fn returned<'a>(tables: &Tables, mir: &'a str) -> Vec<&'a str> {
    let operands =
        mir.lines().filter(|line| is_return(tables, line)).flat_map(|line| line.split(", "));
    let uses = operands.filter(|it| it.contains("implicit ") && !it.contains("undef"));
    uses.filter_map(|operand| Some(operand.split_once('$')?.1.trim())).collect()
}

fn compiled(
    machine: &Machine,
    tables: &Tables,
    mir: &str,
    folder: &std::path::Path,
) -> Result<Code> {
    let uses: String =
        returned(tables, mir).iter().map(|name| format!(", implicit ${name}")).collect();
    let jump = format!("    INLINEASM &\"{}\", 1{uses}", machine.jump_back);
    let lines = mir.lines().map(|line| if is_return(tables, line) { &jump } else { line });
    let path = folder.join("side.mir");
    std::fs::write(&path, Vec::from_iter(lines).join("\n") + "\n")?;
    let output = Command::new(LLC)
        .args(["-O0", "-start-before=phi-node-elimination", "-no-integrated-as", "-o", "-"])
        .arg(format!("-mtriple={}", machine.triple))
        .args(machine.cpu_flags())
        .arg(path)
        .env("LLVM_DISABLE_SYMBOLIZATION", "1")
        .output()
        .context(LLC)?;
    ensure!(
        output.status.success(),
        "llc: {}",
        complaint(&String::from_utf8_lossy(&output.stderr))
    );
    let assembly = String::from_utf8(output.stdout)?;
    let (_, code) = functions(&assembly).next().context("llc prints no function")?;
    Ok(Code { bytes: None, ..code.map_err(|error| anyhow!(error))? })
}
