//! Hexagon: pairs that are put together from their halves.

use crate::isa::values::{Meaning, Operation, Value};

pub fn meaning(plain: Operation) -> Meaning {
    match (&*plain.name, &plain.inputs[..]) {
        ("A2_combinew" | "V6_vcombine", [high @ Value::Register(_), low @ Value::Register(_)]) => {
            Meaning::giving(Value::Joined(vec![low.clone(), high.clone()]))
        }
        _ => plain.into(),
    }
}
