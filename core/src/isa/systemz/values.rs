//! SystemZ: folded spills, and the several opcodes of one operation.

use crate::isa::values::{Meaning, MemoryUse, Operation, SlotPart, Value, accessed_bits};
use crate::mir::{Function, Instruction};

/// Opcodes with the same operands and results, the second of each standing for both. An
/// operation on one element of a vector is also a scalar one, except for the condition code.
const SYNONYMS: [(&str, &str); 19] = [
    ("WFCSB", "CEBR"),
    ("WFCDB", "CDBR"),
    ("WFKSB", "KEBR"),
    ("WFKDB", "KDBR"),
    ("WFASB", "AEBR"),
    ("WFADB", "ADBR"),
    ("WFSSB", "SEBR"),
    ("WFSDB", "SDBR"),
    ("WFMSB", "MEEBR"),
    ("WFMDB", "MDBR"),
    ("WFDSB", "DEBR"),
    ("WFDDB", "DDBR"),
    ("WFSQSB", "SQEBR"),
    ("WFSQDB", "SQDBR"),
    ("WLDEB", "LDEBR"),
    ("MSRKC", "MSCR"),
    ("MSGRKC", "MSGCR"),
    ("AHIMuxK", "AHI"),
    ("LMux", "L"),
];

/// The same, where the scalar form takes the addend first.
const FUSED: [(&str, &str); 4] =
    [("WFMASB", "MAEBR"), ("WFMADB", "MADBR"), ("WFMSSB", "MSEBR"), ("WFMSDB", "MSDBR")];

pub fn meaning(function: &Function, instruction: &Instruction, plain: Operation) -> Meaning {
    if let Some(meaning) = slot_move(function, &plain) {
        return meaning;
    }
    let mut operation = folded_reload(function, instruction, &plain).unwrap_or(plain);
    let renamed = |table: &[(&str, &'static str)]| {
        table.iter().find(|it| it.0 == operation.name).map(|it| it.1)
    };
    if let Some(name) = renamed(&SYNONYMS) {
        operation.name = name.into();
    } else if let Some(name) = renamed(&FUSED).filter(|_| operation.inputs.len() == 3) {
        operation.name = name.into();
        operation.inputs.rotate_right(1);
    } else if let Some(name) = operation.name.strip_suffix("RK") {
        // It only adds a separate register for the result.
        operation.name = format!("{name}R").into();
    } else if let Some(name) = operation.name.strip_suffix("Mux") {
        // It becomes this opcode, or the same for the high word of a register.
        operation.name = name.to_owned().into();
    }
    operation.into()
}

fn slot_move(function: &Function, plain: &Operation) -> Option<Meaning> {
    match (&*plain.name, &plain.inputs[..]) {
        (name @ ("MVHI" | "MVGHI"), [base, displacement, value]) => {
            let bits = if name == "MVHI" { 32 } else { 64 };
            let part = SlotPart::at(function, base, displacement, bits)?;
            Some(Meaning::spilling(part, Value::constant(value.immediate()?, bits)))
        }
        ("MVC", [to, to_displacement, length, from, from_displacement]) => {
            let (bits, load, store) = match length.immediate()? {
                4 => (32, "L", "ST"),
                8 => (64, "LG", "STG"),
                _ => return None,
            };
            let source = SlotPart::at(function, from, from_displacement, bits).map(Value::Slot);
            if let Some(part) = SlotPart::at(function, to, to_displacement, bits) {
                let address = [from.clone(), from_displacement.clone(), Value::no_register()];
                let loaded = || Operation::load(load, address).result(bits);
                return Some(Meaning::spilling(part, source.unwrap_or_else(loaded)));
            }
            let inputs = [source?, to.clone(), to_displacement.clone(), Value::no_register()];
            Some(Operation { memory: MemoryUse::Store, ..Operation::new(store, inputs) }.into())
        }
        _ => None,
    }
}

/// `AG` of a spill slot is `AGR` of what the slot holds.
fn folded_reload(
    function: &Function,
    instruction: &Instruction,
    plain: &Operation,
) -> Option<Operation> {
    let (registers, [base, displacement, index]) = plain.inputs.split_last_chunk()?;
    let bits = accessed_bits(instruction)?;
    let part = SlotPart::at(function, base, displacement, bits)?;
    let name = format!("{}R", plain.name.trim_end_matches("_MemFoldPseudo"));
    let is_whole_register = matches!(bits, 32 | 64);
    let has_twin = function.target().opcode_named(&name).is_some() || name.starts_with("MS");
    let inputs: Vec<Value> = registers.iter().cloned().chain([Value::Slot(part)]).collect();
    (plain.memory == MemoryUse::Load && index.is_no_register() && is_whole_register && has_twin)
        .then(|| Operation::new(name, inputs))
}
