//! Lists `examples/*.mir`, in file name order, for the page's menu.

use std::path::Path;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples");
    println!("cargo::rerun-if-changed={}", folder.display());

    let mut paths = Vec::new();
    for entry in fs::read_dir(folder)? {
        paths.push(entry?.path());
    }
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "mir"));
    paths.sort();

    let entries: Vec<_> = paths.iter().map(|path| format!("include_str!({path:?})")).collect();
    let out_dir = env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR");
    fs::write(Path::new(&out_dir).join("examples.rs"), format!("&[{}]", entries.join(",")))
}
