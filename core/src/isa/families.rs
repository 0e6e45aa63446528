//! Families of opcodes, written as patterns and resolved on first use.
//!
//! `ADD{8,16}r{r,i}{,_ND}` names eight opcodes, and `V_MOV_B32_*` all that start so. Braces nest,
//! and an alternative that names no opcode is skipped. Several patterns are separated by spaces,
//! and one that starts with `!` takes its opcodes out again.

use std::sync::OnceLock;

use fixedbitset::FixedBitSet;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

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
                    let fits =
                        |opcode: &Opcode| captures(&glob, target.opcode_name(*opcode)).is_some();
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

/// The text that each `*` stands for, if the name fits.
fn captures<'a>(glob: &str, name: &'a str) -> Option<SmallVec<[&'a str; 2]>> {
    let Some((prefix, glob)) = glob.split_once('*') else {
        return (glob == name).then(SmallVec::new);
    };
    let (middle, suffix) = glob.rsplit_once('*').unwrap_or(("", glob));
    let mut rest = name.strip_prefix(prefix)?.strip_suffix(suffix)?;
    let mut captured = SmallVec::new();
    for piece in middle.split_terminator('*') {
        let (before, after) = rest.split_once(piece)?;
        captured.push(before);
        rest = after;
    }
    captured.push(rest);
    Some(captured)
}

/// Whoever asks about an opcode has its target's tables.
fn loaded(arch: Arch) -> &'static Target {
    Target::get(arch).expect("a family is asked only about opcodes of its own target")
}

/// A set of one target's opcodes.
pub struct Family {
    arch: Arch,
    /// The tables to look in, if they are not LLVM 22's.
    target: Option<&'static Target>,
    patterns: &'static str,
    resolved: OnceLock<FixedBitSet>,
}

impl Family {
    pub const fn new(arch: Arch, patterns: &'static str) -> Self {
        Self { arch, target: None, patterns, resolved: OnceLock::new() }
    }

    pub fn of(target: &'static Target, patterns: &'static str) -> Self {
        Self { target: Some(target), ..Self::new(target.arch, patterns) }
    }

    pub fn contains(&self, opcode: Opcode) -> bool {
        let target = || self.target.unwrap_or_else(|| loaded(self.arch));
        let resolve = || members(target(), self.patterns).map(Opcode::index).collect();
        self.resolved.get_or_init(resolve).contains(opcode.index())
    }
}

/// A bit for each family that has the opcode, the first lowest.
pub fn memberships(families: &[&Family], opcode: Opcode) -> u64 {
    families.iter().rfold(0, |bits, family| bits << 1 | u64::from(family.contains(opcode)))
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

/// From some opcodes to others of like names: `("CBZ*", "CBNZ*")`. Each `*` on the right is the text
/// that it stood for on the left. The first row that gives an opcode counts.
pub struct Renaming {
    arch: Arch,
    rows: &'static [(&'static str, &'static str)],
    /// Forward, then backward.
    resolved: OnceLock<[FxHashMap<Opcode, Opcode>; 2]>,
}

impl Renaming {
    pub const fn new(arch: Arch, rows: &'static [(&'static str, &'static str)]) -> Self {
        Self { arch, rows, resolved: OnceLock::new() }
    }

    pub fn get(&self, opcode: Opcode) -> Option<Opcode> {
        self.maps()[0].get(&opcode).copied()
    }

    pub fn inverse(&self, opcode: Opcode) -> Option<Opcode> {
        self.maps()[1].get(&opcode).copied()
    }

    pub fn either_way(&self, opcode: Opcode) -> Option<Opcode> {
        self.get(opcode).or_else(|| self.inverse(opcode))
    }

    fn maps(&self) -> &[FxHashMap<Opcode, Opcode>; 2] {
        self.resolved.get_or_init(|| {
            let rows = self.rows.iter().rev();
            let pairs =
                Vec::from_iter(rows.flat_map(|(from, to)| renamed(loaded(self.arch), from, to)));
            [pairs.iter().copied().collect(), pairs.iter().map(|&(from, to)| (to, from)).collect()]
        })
    }
}

fn renamed(target: &'static Target, from: &str, to: &str) -> Vec<(Opcode, Opcode)> {
    let globs: Vec<String> = from.split_whitespace().flat_map(alternatives).collect();
    let rename = |opcode| {
        let captured = globs.iter().find_map(|glob| captures(glob, target.opcode_name(opcode)))?;
        let pieces = to.split('*').zip(captured.into_iter().chain([""]));
        let name: String = pieces.flat_map(|(literal, text)| [literal, text]).collect();
        Some((opcode, target.opcode_named(&name)?))
    };
    members(target, from).filter_map(rename).collect()
}

/// A table whose values a function works out, for families too large to have a row for each value.
pub struct Derived<T> {
    arch: Arch,
    patterns: &'static str,
    derive: Derive<T>,
    resolved: OnceLock<FxHashMap<Opcode, T>>,
}

type Derive<T> = fn(&'static Target, Opcode) -> Option<T>;

impl<T> Derived<T> {
    pub const fn new(arch: Arch, (patterns, derive): (&'static str, Derive<T>)) -> Self {
        Self { arch, patterns, derive, resolved: OnceLock::new() }
    }

    pub fn get(&self, opcode: Opcode) -> Option<&T> {
        let resolve = || {
            let target = loaded(self.arch);
            let entry = |opcode| Some((opcode, (self.derive)(target, opcode)?));
            members(target, self.patterns).filter_map(entry).collect()
        };
        self.resolved.get_or_init(resolve).get(&opcode)
    }
}

/// Declares a target's families, and a test that compares their members with `opcodes.txt`.
macro_rules! families {
    ($arch:ident; $($(#[$comment:meta])* $name:ident: $kind:ty = $definition:expr;)*) => {
        $($(#[$comment])* pub static $name: $kind = <$kind>::new($crate::targets::Arch::$arch, $definition);)*

        #[test]
        fn members_are_as_listed() {
            $crate::isa::tests::snapshot::compare($crate::targets::Arch::$arch, &[$((stringify!($name), &$name)),*]);
        }
    };
}
pub(super) use families;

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
    fn a_renaming_carries_the_stars_over() {
        static WIDER: Renaming = Renaming::new(Arch::X86, &[("*16r*", "*32r*")]);
        let [narrow, wide] =
            ["ADD16ri", "ADD32ri"].map(|name| loaded(Arch::X86).opcode_named(name).unwrap());
        assert_eq!((WIDER.get(narrow), WIDER.inverse(wide)), (Some(wide), Some(narrow)));
        assert_eq!(WIDER.get(wide), None);
    }

    #[test]
    fn the_first_row_of_a_table_counts() {
        static BITS: Table<u32> = Table::new(Arch::X86, &[("BSWAP64r", 64), ("BSWAP*r", 32)]);
        let bits = |name| BITS.get(loaded(Arch::X86).opcode_named(name).unwrap()).copied();
        assert_eq!(["BSWAP64r", "BSWAP32r", "COPY"].map(bits), [Some(64), Some(32), None]);
    }
}
