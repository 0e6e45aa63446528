//! What `-target-abi` changes. The tables have the callee-saved registers of the default ABI.

use crate::targets::{PhysReg, Subtarget};

/// Of floating-point registers, and but for the first two, of the integer ones that `ilp32e` lacks.
const SAVED: [u32; 12] = [8, 9, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27];

fn is_embedded(subtarget: &Subtarget) -> bool {
    subtarget.abi.as_ref().map_or(subtarget.has_feature("e"), |name| name.ends_with('e'))
}

pub fn stack_alignment(subtarget: &Subtarget) -> u32 {
    match (is_embedded(subtarget), subtarget.triple.is_64_bit()) {
        (false, _) => 16,
        (true, true) => 8,
        (true, false) => 4,
    }
}

/// The letter that ends the ABI's name says how much of each is saved: `lp64f` saves `$f8_f`.
fn floats(subtarget: &Subtarget, are_saved: bool) -> impl Iterator<Item = PhysReg> {
    let is_wanted = move |&width: &char| {
        subtarget.abi.as_ref().is_some_and(|it| it.ends_with(width) == are_saved)
    };
    let names = ['f', 'd'].into_iter().filter(is_wanted);
    let names = names.flat_map(|width| SAVED.map(|number| format!("f{number}_{width}")));
    names.filter_map(|name| subtarget.target.reg_named(&name))
}

pub fn also_saved(subtarget: &Subtarget) -> Vec<PhysReg> {
    floats(subtarget, true).filter(|&reg| subtarget.callee_saved().all(|it| it != reg)).collect()
}

pub fn unpreserved(subtarget: &Subtarget) -> Vec<PhysReg> {
    let numbers = SAVED[2..].iter().filter(|_| is_embedded(subtarget));
    let integers = numbers.filter_map(|number| subtarget.target.reg_named(&format!("x{number}")));
    integers.chain(floats(subtarget, false)).collect()
}
