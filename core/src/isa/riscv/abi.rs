//! What `-target-abi` changes. The tables have the callee-saved registers of the default ABI.

use crate::targets::{PhysReg, Subtarget};

/// Of floating-point registers, and but for the first two, of the integer ones that `ilp32e` lacks.
const SAVED: [u32; 12] = [8, 9, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27];

/// What ends the ABI's name: `e`, `f`, `d` or nothing. Like llc, this ignores a name that the processor cannot follow.
pub fn suffix(subtarget: &Subtarget) -> &str {
    let base = if subtarget.triple.is_64_bit() { "lp64" } else { "ilp32" };
    let is_possible = |suffix: &&str| match *suffix {
        "e" => true,
        _ if subtarget.has_feature("e") => false,
        "f" | "d" => subtarget.has_feature(suffix),
        other => other.is_empty(),
    };
    let named = subtarget.abi.as_ref().and_then(|name| name.strip_prefix(base)).filter(is_possible);
    named.or_else(|| ["e", "d", "f"].into_iter().find(|it| subtarget.has_feature(it))).unwrap_or("")
}

pub fn stack_alignment(subtarget: &Subtarget) -> u32 {
    match (suffix(subtarget) == "e", subtarget.triple.is_64_bit()) {
        (false, _) => 16,
        (true, true) => 8,
        (true, false) => 4,
    }
}

/// The letter that ends the ABI's name says how much of each is saved: `lp64f` saves `$f8_f`.
fn floats(subtarget: &Subtarget, are_saved: bool) -> impl Iterator<Item = PhysReg> {
    let names = ["f", "d"].into_iter().filter(move |&it| (it == suffix(subtarget)) == are_saved);
    let names = names.flat_map(|width| SAVED.map(|number| format!("f{number}_{width}")));
    names.filter_map(|name| subtarget.target.reg_named(&name))
}

pub fn also_saved(subtarget: &Subtarget) -> Vec<PhysReg> {
    floats(subtarget, true).filter(|&reg| subtarget.callee_saved().all(|it| it != reg)).collect()
}

pub fn unpreserved(subtarget: &Subtarget) -> Vec<PhysReg> {
    let numbers = SAVED[2..].iter().filter(|_| suffix(subtarget) == "e");
    let integers = numbers.filter_map(|number| subtarget.target.reg_named(&format!("x{number}")));
    integers.chain(floats(subtarget, false)).collect()
}
