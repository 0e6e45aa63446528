//! Unpacks the tables that are to be embedded, so that a program reads them in place, and gathers
//! the stems of their names.

#[path = "src/targets/stems.rs"]
mod stems;
#[path = "src/targets/table_file.rs"]
mod table_file;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::{env, fs, io};

use stems::Kind;
use table_file::StoredColumn;

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=data");
    let out_dir = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR"));
    let (mut lines, mut shared) = (BTreeSet::new(), BTreeSet::new());
    for entry in fs::read_dir("data")? {
        let (path, file_name) = entry.map(|entry| (entry.path(), entry.file_name()))?;
        let Some(name) = file_name.to_str().and_then(|it| it.strip_suffix(".bin")) else {
            continue;
        };
        let file = fs::read(path)?;
        let unpacked = file.splitn(2, |&byte| byte == b'\n').nth(1).and_then(table_file::unpack);
        let unpacked = unpacked.ok_or(io::ErrorKind::InvalidData)?;
        let columns = table_file::columns(&unpacked).ok_or(io::ErrorKind::InvalidData)?;
        let texts = |name| texts(&columns, name);
        let mut opcodes = texts("opcode.name");
        let shared_count: usize =
            column(&columns, "opcode.shared_count").flat_map(|it| it.numbers()).sum();
        shared.extend(opcodes.drain(..shared_count).filter(|name| !name.starts_with("G_")));
        let others = ["class.name", "index.name", "mask.name"].map(texts).concat();
        let names = Kind::ALL.into_iter().zip([opcodes, texts("register.name"), others]);
        let stems =
            names.map(|(kind, names)| joined(names.iter().map(|it| kind.stem(it)).collect()));
        lines.insert(format!("{name}\t{}\n", Vec::from_iter(stems).join("\t")));
        fs::write(out_dir.join(file_name), unpacked)?;
    }
    fs::write(out_dir.join("shared_opcodes.txt"), joined(shared))?;
    fs::write(out_dir.join("stems.txt"), String::from_iter(lines))
}

fn column<'a>(
    columns: &'a [StoredColumn],
    name: &str,
) -> impl Iterator<Item = &'a StoredColumn<'a>> {
    columns.iter().filter(move |column| column.name == name.as_bytes())
}

fn texts(columns: &[StoredColumn], name: &str) -> Vec<String> {
    let mut bytes = column(columns, name).flat_map(|it| it.bytes).map(|&byte| char::from(byte));
    let lengths_name = format!("{name}.lengths");
    let lengths = column(columns, &lengths_name).flat_map(|it| it.numbers());
    lengths.map(|length| bytes.by_ref().take(length).collect()).collect()
}

fn joined(words: BTreeSet<String>) -> String {
    Vec::from_iter(words).join(" ")
}
