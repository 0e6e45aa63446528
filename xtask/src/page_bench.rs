//! Prepares the inputs on which `tools/page/latency.run.ts` measures the page.

use anyhow::Result;
use lanescope_generator::{DIALECTS, program};
use xshell::{Shell, cmd};

use crate::bench::instruction_count;

/// Instructions in SSA form, which become about 200 and 10,000 on leaving it.
const SIZES: [usize; 2] = [120, 6_900];
const FOLDER: &str = "target/bench-inputs";

pub fn write_inputs(shell: &Shell) -> Result<()> {
    let dialect = &DIALECTS[0];
    shell.remove_path(FOLDER)?;
    for size in SIZES {
        let passes = "-run-pass=phi-node-elimination,twoaddressinstruction";
        let mir = cmd!(shell, "cargo run --quiet -p lanescope -- run -simplify-mir {passes}")
            .stdin(program(dialect, 1, size))
            .read()?;
        shell.write_file(
            format!("{FOLDER}/{:05}-instructions.mir", instruction_count(&mir)),
            format!("# RUN: llc {} -run-pass=register-coalescer\n{mir}\n", dialect.flags),
        )?;
    }
    Ok(())
}
