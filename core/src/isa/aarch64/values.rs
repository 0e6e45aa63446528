//! AArch64: moves between and within register banks, and arithmetic that also sets the flags.

use crate::isa::values::{Meaning, Operation, Value};

pub fn meaning(plain: Operation) -> Meaning {
    match (&*plain.name, &plain.inputs[..]) {
        ("FMOVSr" | "FMOVDr" | "FMOVWSr" | "FMOVSWr" | "FMOVXDr" | "FMOVDXr", [source]) => {
            Meaning::giving(source.clone())
        }
        ("ORRv8i8" | "ORRv16i8", [source @ Value::Register(first), Value::Register(second)])
            if (first.reg, first.sub, first.is_undef())
                == (second.reg, second.sub, second.is_undef()) =>
        {
            Meaning::giving(source.clone())
        }
        // `SUBSWrr` gives the flags as well as what `SUBWrr` gives.
        (name, _)
            if let Some((mnemonic @ ("ADD" | "SUB" | "AND"), form)) = name.split_at_checked(3)
                && (form.starts_with("SW") || form.starts_with("SX")) =>
        {
            Operation { name: format!("{mnemonic}{}", &form[1..]).into(), ..plain }.into()
        }
        _ => plain.into(),
    }
}
