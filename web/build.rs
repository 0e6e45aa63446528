//! Lists the examples and `lessons/*.md`, in file name order, for the page's menus.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let examples = [files("examples", "mir")?, files("examples/llc", "mir")?].concat();
    let texts = |path: &PathBuf| match path.with_extension("out") {
        output if output.exists() => {
            format!("(include_str!({path:?}), Some(include_str!({output:?})))")
        }
        _ => format!("(include_str!({path:?}), None)"),
    };
    write_list("examples.rs", examples.iter().map(texts))?;

    // A lesson's text is fetched when it is opened, so the page holds only its first line.
    let mut lessons = Vec::new();
    for path in files("lessons", "md")? {
        let text = fs::read_to_string(&path)?;
        let file = path.file_stem().unwrap_or_default();
        lessons.push(format!("({file:?}, {:?})", text.lines().next().unwrap_or_default()));
    }
    write_list("lessons.rs", lessons.into_iter())
}

fn files(folder: &str, extension: &str) -> io::Result<Vec<PathBuf>> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(folder);
    println!("cargo::rerun-if-changed={}", folder.display());
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder)? {
        paths.push(entry?.path());
    }
    paths.retain(|path| path.extension().is_some_and(|own| own == extension));
    paths.sort();
    Ok(paths)
}

fn write_list(name: &str, entries: impl Iterator<Item = String>) -> io::Result<()> {
    let out_dir = env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR");
    let entries: Vec<String> = entries.collect();
    fs::write(Path::new(&out_dir).join(name), format!("&[{}]", entries.join(",")))
}
