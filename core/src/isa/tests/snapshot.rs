//! Lists each family's members in its target's `opcodes.txt`, so that a pattern cannot catch an
//! opcode by accident. `UPDATE_EXPECT=1` rewrites the lists.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{Debug, Write};

use crate::isa::families::{Derived, Family, Renaming, Table};
use crate::targets::{Arch, Opcode, Target};

/// A larger group is listed by the stems of its names.
const MOST_NAMES: usize = 120;

pub trait Listed {
    /// For a member: the heading that it is listed under, and the opcode that it maps to.
    fn entry(&self, opcode: Opcode) -> Option<(String, Option<Opcode>)>;
}

impl Listed for Family {
    fn entry(&self, opcode: Opcode) -> Option<(String, Option<Opcode>)> {
        self.contains(opcode).then(Default::default)
    }
}

impl<T: Debug> Listed for Table<T> {
    fn entry(&self, opcode: Opcode) -> Option<(String, Option<Opcode>)> {
        Some((format!(" = {:?}", self.get(opcode)?), None))
    }
}

impl Listed for Renaming {
    fn entry(&self, opcode: Opcode) -> Option<(String, Option<Opcode>)> {
        Some((String::new(), Some(self.get(opcode)?)))
    }
}

impl<T> Listed for Derived<T> {
    fn entry(&self, opcode: Opcode) -> Option<(String, Option<Opcode>)> {
        self.get(opcode).map(|_| Default::default())
    }
}

pub fn compare(arch: Arch, families: &[(&str, &dyn Listed)]) {
    let target = Target::get(arch).unwrap();
    let mut text = String::new();
    for (name, family) in families {
        let mut groups: BTreeMap<String, Vec<Vec<&str>>> = BTreeMap::new();
        for opcode in target.opcodes() {
            let Some((heading, other)) = family.entry(opcode) else { continue };
            let names = [opcode].into_iter().chain(other).map(|it| target.opcode_name(it));
            groups.entry(heading).or_default().push(names.collect());
        }
        assert!(!groups.is_empty(), "{name} has no members");
        for (heading, members) in groups {
            let is_large = members.len() > MOST_NAMES;
            let shown =
                |name: &&str| if is_large { format!("{}*", stem(name)) } else { name.to_string() };
            let words =
                members.iter().map(|names| Vec::from_iter(names.iter().map(shown)).join("->"));
            writeln!(text, "{name}{heading} ({})", members.len()).unwrap();
            for line in Vec::from_iter(BTreeSet::from_iter(words)).chunks(4) {
                writeln!(text, "    {}", line.join(" ")).unwrap();
            }
        }
    }
    let path = format!("{}/src/isa/{}/opcodes.txt", env!("CARGO_MANIFEST_DIR"), arch.table_name());
    expect_test::expect_file![path].assert_eq(&text);
}

/// Up to three words, and no further than the first digit.
fn stem(name: &str) -> &str {
    let third_word_end = name.match_indices('_').nth(2).map(|(at, _)| at);
    let digit = name.find(|letter: char| letter.is_ascii_digit());
    &name[..third_word_end.into_iter().chain(digit).min().unwrap_or(name.len())]
}
