//! Families of opcodes, written as patterns and resolved on first use.
//!
//! `ADD{8,16}r{r,i}{,_ND}` names eight opcodes, and `V_MOV_B32_*` all that start so. Braces nest,
//! and an alternative that names no opcode is skipped. Several patterns are separated by spaces,
//! and one that starts with `!` takes its opcodes out again.

use std::sync::OnceLock;

use fixedbitset::FixedBitSet;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::targets::{Arch, Opcode, Target};

/// The opcodes that `patterns` name, in the order of the alternatives.
pub fn members(target: &'static Target, patterns: &str) -> impl Iterator<Item = Opcode> + use<> {
    let mut opcodes = Vec::new();
    for pattern in patterns.split_whitespace() {
        if let Some(excluded) = pattern.strip_prefix('!') {
            let excluded: FxHashSet<Opcode> = members(target, excluded).collect();
            opcodes.retain(|opcode| !excluded.contains(opcode));
            continue;
        }
        for glob in alternatives(pattern) {
            match glob.split_once('*') {
                None => opcodes.extend(target.opcode_named(&glob)),
                Some((prefix, _)) => {
                    let fits = |opcode: &Opcode| matches(&glob, target.opcode_name(*opcode));
                    opcodes.extend(target.opcodes_starting_with(prefix).filter(fits));
                }
            }
        }
    }
    opcodes.into_iter()
}

/// `a{b,c{,d}}` gives `ab`, `ac` and `acd`.
pub fn alternatives(pattern: &str) -> Vec<String> {
    let Some((head, rest)) = pattern.split_once('{') else { return vec![pattern.into()] };
    let (mut choices, mut start, mut depth) = (Vec::new(), 0, 0);
    for (at, byte) in rest.bytes().enumerate() {
        match byte {
            b'{' => depth += 1,
            b'}' if depth > 0 => depth -= 1,
            b',' | b'}' if depth == 0 => {
                choices.extend(alternatives(&rest[start..at]));
                start = at + 1;
                if byte == b'}' {
                    break;
                }
            }
            _ => {}
        }
    }
    let tails = alternatives(&rest[start..]);
    choices
        .iter()
        .flat_map(|choice| tails.iter().map(move |tail| [head, choice, tail].concat()))
        .collect()
}

fn matches(glob: &str, name: &str) -> bool {
    let Some((prefix, glob)) = glob.split_once('*') else { return glob == name };
    let (middle, suffix) = glob.rsplit_once('*').unwrap_or(("", glob));
    let between = name.strip_prefix(prefix).and_then(|rest| rest.strip_suffix(suffix));
    let find = |rest: &str| {
        middle.split('*').try_fold(rest, |rest, piece| Some(rest.split_once(piece)?.1)).is_some()
    };
    between.is_some_and(find)
}

/// Whoever asks about an opcode has its target's tables.
fn loaded(arch: Arch) -> &'static Target {
    Target::get(arch).expect("a family is asked only about opcodes of its own target")
}

/// A set of one target's opcodes.
pub struct Family {
    arch: Arch,
    patterns: &'static str,
    resolved: OnceLock<FixedBitSet>,
}

impl Family {
    pub const fn new(arch: Arch, patterns: &'static str) -> Self {
        Self { arch, patterns, resolved: OnceLock::new() }
    }

    pub fn contains(&self, opcode: Opcode) -> bool {
        let resolve = || members(loaded(self.arch), self.patterns).map(Opcode::index).collect();
        self.resolved.get_or_init(resolve).contains(opcode.index())
    }
}

/// A value for each of some opcodes of one target. The first row that names an opcode counts.
pub struct Table<T: 'static> {
    arch: Arch,
    rows: &'static [(&'static str, T)],
    resolved: OnceLock<FxHashMap<Opcode, &'static T>>,
}

impl<T> Table<T> {
    pub const fn new(arch: Arch, rows: &'static [(&'static str, T)]) -> Self {
        Self { arch, rows, resolved: OnceLock::new() }
    }

    pub fn get(&self, opcode: Opcode) -> Option<&'static T> {
        let resolve = || {
            let rows = self.rows.iter().rev();
            rows.flat_map(|(patterns, value)| {
                members(loaded(self.arch), patterns).map(move |opcode| (opcode, value))
            })
            .collect()
        };
        self.resolved.get_or_init(resolve).get(&opcode).copied()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(patterns: &str) -> String {
        let target = loaded(Arch::X86);
        Vec::from_iter(members(target, patterns).map(|opcode| target.opcode_name(opcode))).join(" ")
    }

    #[test]
    fn braces_nest_and_skip_what_is_no_opcode() {
        assert_eq!(names("ADD{8,9}r{r{,_ND},i}"), "ADD8rr ADD8rr_ND ADD8ri");
    }

    #[test]
    fn a_star_stands_for_any_text() {
        assert_eq!(names("BSWAP*r"), "BSWAP32r BSWAP64r");
        assert_eq!(names("*SWAP*6*r* !*BAD !P*"), "BSWAP64r");
        assert_eq!(names("LIFETIME_* COPY"), "LIFETIME_END LIFETIME_START COPY");
    }

    #[test]
    fn the_first_row_of_a_table_counts() {
        static BITS: Table<u32> = Table::new(Arch::X86, &[("BSWAP64r", 64), ("BSWAP*r", 32)]);
        let bits = |name| BITS.get(loaded(Arch::X86).opcode_named(name).unwrap()).copied();
        assert_eq!(["BSWAP64r", "BSWAP32r", "COPY"].map(bits), [Some(64), Some(32), None]);
    }
}
