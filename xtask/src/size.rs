//! Reports what a first result downloads under brotli, and holds it to a budget.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use xshell::Shell;

use crate::split::{CHECKER, meanings_of};

const BUDGET_BYTES: usize = 1_500_000;
const BROTLI_QUALITY: u32 = 11;
const BROTLI_WINDOW_BITS: u32 = 22;

pub fn report(shell: &Shell, assets: &Path) -> Result<()> {
    println!("{:<28}{:>10}{:>10}", "file", "bytes", "brotli");
    let mut page = shell.read_dir(assets)?;
    page.retain(|path| path.is_file());
    page.push("dist/index.html".into());
    let page_bytes: usize = measure(shell, &page)?.into_iter().sum();

    let part = |name: &str| assets.join(format!("parts/{name}.wasm"));
    let mut tables = shell.read_dir(assets.join("data"))?;
    tables.retain(|path| path.extension().is_some_and(|extension| extension == "bin"));
    let (mut largest_target, mut with_meanings) = (0, 0);
    for tables in tables {
        let target = tables.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let sizes = measure(shell, &[part(&target), tables, part(&meanings_of(&target))])?;
        largest_target = largest_target.max(sizes[0] + sizes[1]);
        with_meanings = with_meanings.max(sizes.into_iter().sum());
    }

    let checker_bytes = measure(shell, &[part(CHECKER)])?[0];

    let total = page_bytes + largest_target;
    println!("{:<38}{total:>10}", "output and liveness, largest target");
    println!("{:<38}{:>10}", "with the verdict", page_bytes + with_meanings + checker_bytes);
    ensure!(total <= BUDGET_BYTES, "a first result takes more than {BUDGET_BYTES} bytes");
    Ok(())
}

/// Prints a line for each file, and returns their compressed sizes.
fn measure(shell: &Shell, paths: &[PathBuf]) -> Result<Vec<usize>> {
    let mut sizes = Vec::new();
    for path in paths {
        let bytes = shell.read_binary_file(path)?;
        let mut writer =
            brotli::CompressorWriter::new(Vec::new(), 0, BROTLI_QUALITY, BROTLI_WINDOW_BITS);
        writer.write_all(&bytes)?;
        let compressed = writer.into_inner().len();
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        println!("{name:<28}{:>10}{compressed:>10}", bytes.len());
        sizes.push(compressed);
    }
    Ok(sizes)
}
