//! X86: folded loads, immediate forms, and the sums that `LEA` can stand for.

use super::address as x86_address;
use crate::isa::values::{Meaning, MemoryUse, Operation, SlotPart, Value, accessed_bits};
use crate::mir::{Function, Instruction};
use crate::targets::{Opcode, OpcodeTrait};

pub fn meaning(function: &Function, instruction: &Instruction, mut plain: Operation) -> Meaning {
    match (&*plain.name, &plain.inputs[..]) {
        ("RET", [popped, results @ ..]) if popped.immediate() == Some(0) => {
            plain = Operation { name: "return".into(), inputs: results.into(), ..plain };
        }
        ("RET32" | "RET64", _) => plain.name = "return".into(),
        _ => {}
    }
    match with_memory(function, instruction, &plain) {
        Some(meaning) => meaning,
        None => in_registers(plain),
    }
}

/// A form with a memory operand is a load, the form with a register, and perhaps a store.
fn with_memory(
    function: &Function,
    instruction: &Instruction,
    plain: &Operation,
) -> Option<Meaning> {
    let target = function.target();
    let info = target.info(instruction.opcode);
    let position = x86_address::position(target, instruction.opcode)?;
    let first = position.checked_sub(info.def_count())?;
    let address = plain.inputs.get(first..first + x86_address::OPERANDS)?;
    let bits = accessed_bits(instruction)?;
    let part = SlotPart::at(function, &address[0], &address[3], bits)
        .filter(|_| address[2].is_no_register() && address[4].is_no_register());
    let loaded = || match part {
        Some(part) => Value::Slot(part),
        None => Operation::load(format!("load of {bits} bits"), address).result(bits),
    };
    let bits_of = |opcode: Opcode, position| {
        let class = function.subtarget.operand_class(target.info(opcode).operand(position)?)?;
        Some(function.subtarget.class_bits(class))
    };
    if plain.name.ends_with("rm_alt") && bits_of(instruction.opcode, 0) == Some(bits) {
        return Some(Meaning::giving(loaded()));
    }

    let twin = register_form(function, &plain.name)?;
    let is_update = info.is(OpcodeTrait::MayStore) && info.is(OpcodeTrait::MayLoad);
    let count = info.operands().len() + 1 + usize::from(is_update) - x86_address::OPERANDS;
    if target.info(twin).operands().len() != count || bits_of(twin, position) != Some(bits) {
        return None;
    }
    let mut inputs = plain.inputs.clone();
    let operand = info.is(OpcodeTrait::MayLoad).then(loaded);
    inputs.splice(first..first + x86_address::OPERANDS, operand);
    let operation = Operation::new(target.opcode_name(twin), inputs);
    let meaning = match &operation.inputs[..] {
        [source] if target.info(twin).is(OpcodeTrait::MoveRegister) => {
            Meaning::giving(source.clone())
        }
        [source] if operation.name.starts_with("MOV") && source.immediate().is_some() => {
            Meaning::giving(source.clone().widened(bits))
        }
        _ => in_registers(operation),
    };
    if plain.memory != MemoryUse::Store {
        return Some(meaning);
    }
    let modelled = meaning.values.first().map(|(_, value)| value.clone());
    let result = modelled.or_else(|| Some(meaning.operation.clone()?.result(bits)))?;
    Some(Meaning { operation: meaning.operation, ..Meaning::spilling(part?, result) })
}

/// `ADD32rr` for `ADD32rm`, unless the two do different things.
fn register_form(function: &Function, name: &str) -> Option<Opcode> {
    const UNLIKE: [&str; 9] =
        ["BT", "MOVSS", "MOVSD", "MOVLP", "MOVHP", "COMPRESS", "EXPAND", "XCHG", "XADD"];
    let at = name.rfind('m').filter(|_| !UNLIKE.iter().any(|word| name.contains(word)))?;
    function.target().opcode_named(&format!("{}r{}", &name[..at], &name[at + 1..]))
}

fn in_registers(operation: Operation) -> Meaning {
    let Some((mnemonic, bits, form)) = split_name(&operation.name) else { return operation.into() };
    let value = match (mnemonic, &operation.inputs[..]) {
        ("LEA", address) => address_sum(address, if form == "_32r" { 32 } else { bits }),
        ("MOVZX" | "MOVSX", [source]) => extension(mnemonic, form, source, bits),
        (_, inputs) if !form.contains("_NF") => arithmetic_sum(mnemonic, inputs, bits),
        _ => None,
    };
    let values = value.map(|value| (0, value)).into_iter().collect();
    // A comparison sets the flags as a subtraction does, and an immediate is a constant.
    let is_binary = matches!(form, "rr" | "ri" | "ri8" | "ri32" | "rr_REV");
    let operator = match mnemonic {
        "CMP" if is_binary => "SUB",
        "TEST" if is_binary => "AND",
        "ADD" | "SUB" | "AND" | "OR" | "XOR" | "ADC" | "SBB" if is_binary => mnemonic,
        _ => return Meaning { values, ..operation.into() },
    };
    let inputs: Vec<Value> = operation.inputs.iter().map(|it| it.clone().widened(bits)).collect();
    let commutes = !matches!(operator, "SUB" | "SBB");
    Meaning {
        values,
        ..Operation { commutes, ..Operation::new(format!("{operator}{bits}"), inputs) }.into()
    }
}

/// `ADD`, 32 and `ri8` for `ADD32ri8`.
fn split_name(name: &str) -> Option<(&str, u32, &str)> {
    let (mnemonic, rest) = name.split_at(name.find(|letter: char| letter.is_ascii_digit())?);
    let (bits, form) = rest.split_at(rest.find(|letter: char| !letter.is_ascii_digit())?);
    Some((mnemonic, bits.parse().ok().filter(|bits| matches!(bits, 8 | 16 | 32 | 64))?, form))
}

fn extension(mnemonic: &str, form: &str, source: &Value, bits: u32) -> Option<Value> {
    let from: u32 = form.trim_end_matches("_NOREX").strip_prefix("rr")?.parse().ok()?;
    let added = bits.checked_sub(from)?;
    let top = match mnemonic {
        "MOVZX" => Value::constant(0, added),
        _ => Operation::new(format!("sign of {from} bits"), [source.clone()]).result(added),
    };
    Some(Value::Joined(vec![source.clone().slice(0, from), top]))
}

fn arithmetic_sum(mnemonic: &str, inputs: &[Value], bits: u32) -> Option<Value> {
    let constant = |value| Value::constant(value, bits);
    let is_value = |input: &Value| !matches!(input, Value::Fixed(_));
    let (left, right, scale) = match (mnemonic, inputs) {
        ("ADD", [left, right]) => (left.clone(), right.clone().widened(bits), 1),
        ("SUB", [left, right]) => (left.clone(), constant(right.immediate()?.wrapping_neg()), 1),
        ("INC", [left]) => (left.clone(), constant(1), 1),
        ("DEC", [left]) => (left.clone(), constant(-1), 1),
        ("SHL", [shifted, by]) => {
            (constant(0), shifted.clone(), 1 << by.immediate().filter(|by| (1..=3).contains(by))?)
        }
        _ => return None,
    };
    (is_value(&left) && is_value(&right)).then(|| sum(left, right, scale, 0, bits))
}

fn address_sum(address: &[Value], bits: u32) -> Option<Value> {
    let [base, scale, index, displacement, segment] = address else { return None };
    let (scale, displacement) = (scale.immediate()?, displacement.immediate()?);
    let term = |register: &Value| match register {
        Value::Register(_) => Some(register.clone()),
        _ => register.is_no_register().then(|| Value::constant(0, bits)),
    };
    let (left, right) = (term(base)?, term(index)?);
    segment.is_no_register().then(|| {
        if index.is_no_register() {
            sum(left, Value::constant(displacement, bits), 1, 0, bits)
        } else {
            sum(left, right, scale, displacement, bits)
        }
    })
}

/// `left + right * scale + displacement`
fn sum(left: Value, right: Value, scale: i64, displacement: i64, bits: u32) -> Value {
    let (left, right) = (left.slice(0, bits), right.slice(0, bits));
    let inputs = [left, right, Value::number(scale), Value::number(displacement)];
    Operation { commutes: scale == 1, only_carries_upward: true, ..Operation::new("sum", inputs) }
        .result(bits)
}
