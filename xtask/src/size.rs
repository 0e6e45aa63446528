//! Reports what a first visit downloads under brotli, and holds it to a budget.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use xshell::Shell;

const BUDGET_BYTES: usize = 1_500_000;
/// The engine holds every target's meanings, and is over the budget until they load by target.
/// This keeps it from growing further meanwhile.
const CEILING_BYTES: usize = 1_750_000;
const BROTLI_QUALITY: u32 = 11;
const BROTLI_WINDOW_BITS: u32 = 22;

pub fn report(shell: &Shell, assets: &Path) -> Result<()> {
    println!("{:<28}{:>10}{:>10}", "file", "bytes", "brotli");
    let mut page = shell.read_dir(assets)?;
    page.retain(|path| path.is_file());
    page.push("dist/index.html".into());
    let page_bytes: usize = measure(shell, &page)?.into_iter().sum();

    let mut tables = shell.read_dir(assets.join("data"))?;
    tables.retain(|path| path.extension().is_some_and(|extension| extension == "bin"));
    let largest_table = measure(shell, &tables)?.into_iter().max().unwrap_or_default();

    let total = page_bytes + largest_table;
    println!("{:<38}{total:>10}", "first visit, with the largest target");
    if total > BUDGET_BYTES {
        println!("That is over the budget of {BUDGET_BYTES} bytes.");
    }
    ensure!(total <= CEILING_BYTES, "a first visit takes more than {CEILING_BYTES} bytes");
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
