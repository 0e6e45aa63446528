//! Unpacks the tables that are to be embedded, so that a program reads them in place, and gathers
//! the stems of their names.

#[path = "src/targets/stems.rs"]
mod stems;
#[path = "src/targets/table_file.rs"]
mod table_file;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::{env, fs, io};

use stems::Kind;
use table_file::StoredColumn;

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=data");
    let out_dir = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR"));
    let (mut targets, mut shared) = (BTreeMap::new(), BTreeSet::new());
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
        targets.insert(name.to_owned(), [opcodes, texts("register.name"), others]);
        fs::write(out_dir.join(file_name), unpacked)?;
    }
    fs::write(out_dir.join("shared_opcodes.txt"), joined(shared))?;
    fs::write(out_dir.join("stems.txt"), stem_lines(&targets))
}

/// Each target has its names in the order of [`Kind::ALL`].
fn stem_lines(targets: &BTreeMap<String, [Vec<String>; 3]>) -> String {
    let stems = |names: &[Vec<String>; 3], kind: Kind| {
        Vec::from_iter(names[kind as usize].iter().map(|name| kind.stems(name)))
    };
    let mut owners: [BTreeMap<String, BTreeSet<&str>>; 3] = Default::default();
    for (target, names) in targets {
        for kind in Kind::ALL {
            for [short, _] in stems(names, kind) {
                owners[kind as usize].entry(short).or_default().insert(target);
            }
        }
    }
    let line = |(target, names)| {
        let fields = Kind::ALL.map(|kind| {
            let telling = |[short, long]: [String; 2]| {
                if owners[kind as usize][&short].len() == 1 { short } else { long }
            };
            joined(stems(names, kind).into_iter().map(telling).collect())
        });
        format!("{target}\t{}\n", fields.join("\t"))
    };
    targets.iter().map(line).collect()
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
