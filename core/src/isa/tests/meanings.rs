//! Lists what each pattern of meanings catches in its target's `meanings/opcodes.txt`, so that a
//! pattern cannot catch an opcode by accident. `UPDATE_EXPECT=1` rewrites the lists.
//!
//! Without a `*`, a pattern spells out its opcodes, so all such patterns share one count. With one,
//! it is listed with its count and the words that the star stood for. Patterns that agree in both
//! share a line, so one that stands alone deserves a look.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::path::Path;

use crate::isa::families::alternatives;
use crate::isa::meanings::Meanings;
use crate::targets::{Arch, Target};

const LINE_WIDTH: usize = 120;

#[test]
fn patterns_catch_what_is_listed() {
    for arch in Arch::ALL {
        let isa = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/isa").join(arch.table_name());
        if isa.join("meanings").is_dir() {
            let listed = listing(Meanings::of(Target::get(arch).unwrap()));
            expect_test::expect_file![isa.join("meanings/opcodes.txt")].assert_eq(&listed);
        }
    }
}

fn listing(table: &Meanings) -> String {
    let mut starred: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    let mut spelled = 0;
    for (patterns, opcode) in &table.caught {
        match patterns.split_whitespace().any(|it| it.contains('*') && !it.starts_with('!')) {
            true => starred.entry(patterns).or_default().push(table.target.opcode_name(*opcode)),
            false => spelled += 1,
        }
    }
    let mut groups: BTreeMap<_, Vec<String>> = BTreeMap::new();
    for (patterns, names) in starred {
        let title = Vec::from_iter(patterns.split_whitespace()).join(" ");
        groups.entry((unspelled_words(patterns, &names), names.len())).or_default().push(title);
    }
    let mut groups = Vec::from_iter(groups);
    groups.sort_by(|a, b| a.1.cmp(&b.1));
    let mut text = format!("Patterns without a star ({spelled})\n");
    for ((words, count), patterns) in groups {
        let mut line = String::new();
        for word in format!("{} ({count}):", patterns.join(", ")).split(' ').chain(words) {
            if line.len() + word.len() >= LINE_WIDTH {
                writeln!(text, "{}", std::mem::replace(&mut line, "   ".into())).unwrap();
            }
            write!(line, "{}{word}", if line.is_empty() { "" } else { " " }).unwrap();
        }
        writeln!(text, "{line}").unwrap();
    }
    text
}

/// What follows the start of a pattern in each name, as words between underscores.
fn unspelled_words<'a>(patterns: &str, names: &[&'a str]) -> BTreeSet<&'a str> {
    let globs = Vec::from_iter(patterns.split_whitespace().flat_map(alternatives));
    let rest = |&name: &&'a str| {
        let rests = globs.iter().filter_map(|glob| name.strip_prefix(glob.split('*').next()?));
        rests.min_by_key(|rest| rest.len()).unwrap_or(name)
    };
    let is_spelled = |word: &str| globs.iter().any(|glob| glob.split('_').any(|it| it == word));
    let words = names.iter().map(rest).flat_map(|rest| rest.split('_'));
    words.filter(|word| !word.is_empty() && !is_spelled(word)).collect()
}
