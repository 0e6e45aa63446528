//! Unpacks the tables that are to be embedded, so that a program reads them in place.

#[path = "src/targets/table_file.rs"]
mod table_file;

use std::path::PathBuf;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=data");
    let out_dir = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR"));
    for entry in fs::read_dir("data")? {
        let (entry, name) = entry.map(|entry| (entry.path(), entry.file_name()))?;
        if entry.extension().is_some_and(|extension| extension == "bin") {
            let unpacked = table_file::unpack(&fs::read(&entry)?);
            fs::write(out_dir.join(name), unpacked.ok_or(io::ErrorKind::InvalidData)?)?;
        }
    }
    Ok(())
}
