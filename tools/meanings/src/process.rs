//! Links encoded instances with the machine's driver, and runs them in one process.

use std::fmt::Write;
use std::fs::File;
use std::io::{Seek, SeekFrom};
use std::path::Path;
use std::process::{Command, ExitStatus};

use anyhow::{Context, Result, bail, ensure};

use crate::llc::{Code, Encoded};
use crate::machine::{ASSEMBLER, LINKER, Machine};
use crate::state::{self, RECORD, State};

const TEXT: u64 = 0x0800_0000;
const DRIVER_BYTES: usize = 4096;
const INSTANCE_BYTES: usize = 256;
/// Far more than any batch takes. It ends a jump that goes astray.
const SECONDS: &str = "60";

/// The states that an instance left, until the process died if it did.
#[derive(Default)]
pub struct Ran {
    pub states: Vec<State>,
    pub death: Option<ExitStatus>,
}

/// Writes the program. llc does not check its operands, so its assembly must pass the assembler
/// too: what does not becomes an error among the `codes`.
pub fn link(machine: &Machine, folder: &Path, codes: &mut [Encoded]) -> Result<()> {
    loop {
        let (mut text, mut owners) = (driver(machine), Vec::new());
        owners.resize(text.lines().count(), None);
        for (number, code) in codes.iter().enumerate() {
            let Ok(code) = code else { continue };
            let own = assembly(machine, number, code);
            owners.extend(own.lines().map(|_| Some(number)));
            text += &own;
        }
        std::fs::write(folder.join("program.s"), text)?;
        let output = Command::new(ASSEMBLER)
            .args([
                "-filetype=obj",
                "-no-warn",
                "program.s",
                "-o",
                "program.o",
                "-triple",
                machine.triple,
            ])
            .args(machine.cpu_flags())
            .current_dir(folder)
            .output()
            .context(ASSEMBLER)?;
        if output.status.success() {
            break;
        }
        let errors = String::from_utf8_lossy(&output.stderr);
        let blamed = errors.lines().filter_map(|line| {
            let (place, message) = line.strip_prefix("program.s:")?.split_once(": error: ")?;
            let line: usize = place.split(':').next()?.parse().ok()?;
            Some(((*owners.get(line - 1)?)?, message))
        });
        let blamed = Vec::from_iter(blamed);
        ensure!(!blamed.is_empty(), "{ASSEMBLER} failed for {}:\n{errors}", machine.name);
        for (number, message) in blamed {
            codes[number] = Err(format!("the assembler: {message}"));
        }
    }
    let output = Command::new(LINKER)
        .args(["-static", "program.o", "-o", "program"])
        .args([format!("--image-base={:#x}", TEXT / 2), format!("-Ttext={TEXT:#x}")])
        .arg(format!("--section-start=.record={RECORD:#x}"))
        .current_dir(folder)
        .output()
        .context(LINKER)?;
    ensure!(output.status.success(), "{LINKER}: {}", String::from_utf8_lossy(&output.stderr));
    Ok(())
}

fn driver(machine: &Machine) -> String {
    let (offsets, size) = state::offsets(machine);
    let slots = machine.slots.iter().zip(offsets);
    let line = |text: &str, at: usize| text.replace("{at}", &at.to_string()) + "\n";
    let loads: String = slots.clone().map(|(slot, at)| line(&slot.load, at)).collect();
    let stores: String = slots.rev().map(|(slot, at)| line(&slot.store, at)).collect();
    let code = machine.driver.replace("{loads}", &loads).replace("{stores}", &stores);
    let code = code.replace("{record}", &RECORD.to_string()).replace("{size}", &size.to_string());
    format!(".section .record,\"aw\"\n.space {size}\n.text\n.globl _start\n{code}\n")
}

/// The code that runs is llc's own encoding, unless that has a fixup.
fn assembly(machine: &Machine, number: usize, code: &Code) -> String {
    let lines = code.lines.join("\n").replace(".LBB", &format!(".L{number}_"));
    let mut text = format!(".text\n.org {}\n", DRIVER_BYTES + number * INSTANCE_BYTES);
    _ = match &code.bytes {
        Some(bytes) => {
            let bytes: String = bytes.iter().map(|byte| format!(".byte {byte}\n")).collect();
            // The assembler must not take the next instance to follow a prefix in this one.
            writeln!(text, "{bytes}{}\n.section .checked,\"ax\"\n{lines}\nnop", machine.jump_back)
        }
        None => writeln!(text, "{lines}\n{}", machine.jump_back),
    };
    text
}

/// Runs each numbered instance on its states. After a death, a new process takes the next instance.
pub fn run(machine: &Machine, folder: &Path, work: &[(usize, Vec<&State>)]) -> Result<Vec<Ran>> {
    let (size, path) = (state::offsets(machine).1, folder.join("records"));
    let (mut records, mut starts) = (Vec::new(), Vec::new());
    for (number, states) in work {
        starts.push(records.len() as u64);
        let code = TEXT + (DRIVER_BYTES + number * INSTANCE_BYTES) as u64;
        states.iter().for_each(|state| state.append_record(machine, code, &mut records));
    }
    std::fs::write(&path, records)?;
    let mut results: Vec<Ran> = Vec::new();
    while let Some(&start) = starts.get(results.len()) {
        let mut input = File::open(&path)?;
        input.seek(SeekFrom::Start(start))?;
        // Without a limit, each death would write a core file.
        let script = "ulimit -c 0; exec timeout \"$@\"";
        let output = Command::new("sh")
            .args(["-c", script, "sh", SECONDS])
            .args(machine.emulator)
            .arg("./program")
            .current_dir(folder)
            .stdin(input)
            .output()?;
        let mut records =
            output.stdout.chunks_exact(size).map(|it| State::from_record(machine, it));
        for (_, inputs) in &work[results.len()..] {
            let states = Vec::from_iter(records.by_ref().take(inputs.len()));
            let death = (states.len() < inputs.len()).then_some(output.status);
            if death.is_some_and(|status| matches!(status.code(), Some(1 | 125..=127))) {
                bail!("the program did not start: {}", String::from_utf8_lossy(&output.stderr));
            }
            results.push(Ran { states, death });
            if death.is_some() {
                break;
            }
        }
    }
    Ok(results)
}
