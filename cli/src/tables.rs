//! `--tables`: target tables from the user's own LLVM.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use lanescope_core::install_tables;
use lanescope_protocol::tables::{Header, MAX_BYTES};

use crate::Outcome;
use crate::input::unusable;

/// Returns the name by which settings ask for them.
pub fn install(path: &Path) -> Outcome<String> {
    let cannot_use = |reason: String| unusable(format!("cannot use {}: {reason}", path.display()));
    let mut bytes = Vec::new();
    let read =
        File::open(path).and_then(|it| it.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes));
    read.map_err(|error| cannot_use(error.to_string()))?;
    let name = Header::parse(&bytes).map_err(|error| cannot_use(error.to_string()))?.0.name();
    install_tables(&name, bytes).map_err(|error| cannot_use(error.message))?;
    Ok(name)
}
