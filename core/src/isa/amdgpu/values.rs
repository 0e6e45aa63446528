//! AMDGPU: constants in place of registers, wide accesses as their words, short and long
//! encodings, and the forms of multiply-and-add.

use std::borrow::Cow;

use super::memory::{self, Class, Run};
use super::opcodes::MOVES;
use crate::isa::values::{Meaning, MemoryUse, Operation, Value};
use crate::mir::{Function, Instruction, Operand};
use crate::targets::Relation;

pub fn meaning(function: &Function, instruction: &Instruction, plain: Operation) -> Meaning {
    if let Some(meaning) = word_by_word(function, instruction, &plain) {
        return meaning;
    }
    let target = function.target();
    match (&*plain.name, &plain.inputs[..]) {
        (_, [source]) if MOVES.contains(instruction.opcode) => match source {
            Value::Fixed(Operand::Imm(value)) => {
                Meaning::giving(Value::Constant { value: *value, bits: None }).or_else(plain)
            }
            Value::Fixed(_) | Value::Register(_) => plain.into(),
            _ => Meaning::giving(source.clone()).or_else(plain),
        },
        _ if let Some(untied) = target.info(instruction.opcode).related(Relation::ThreeAddress) => {
            let name = target.opcode_name(untied);
            without_encoding(Operation { name: name.into(), ..plain }).into()
        }
        ("S_SETPC_B64_return", [Value::Register(address)]) if address.is_undef() => {
            Operation::new("SI_RETURN", []).into()
        }
        // 32-bit arithmetic borrows these, and leaves their top halves to chance.
        ("V_MAD_U64_U32_e64" | "V_MAD_I64_I32_e64", [.., clamp])
            if clamp.immediate() == Some(0) =>
        {
            Operation { only_carries_upward: true, ..plain }.into()
        }
        _ => multiply_add(&plain).unwrap_or_else(|| without_encoding(plain)).into(),
    }
}

/// The long encoding does what the short one does, if its modifiers are all zero.
fn without_encoding(mut operation: Operation) -> Operation {
    let name = &operation.name;
    if let Some(length) = name.strip_suffix("_e32").or(name.strip_suffix("_e64")).map(str::len)
        && operation.inputs.iter().filter_map(Value::immediate).all(|modifier| modifier == 0)
    {
        match &mut operation.name {
            Cow::Borrowed(name) => *name = &name[..length],
            Cow::Owned(name) => name.truncate(length),
        }
        operation.inputs.retain(|input| input.immediate().is_none());
    }
    operation
}

/// Where an operand can be a register or a literal, the literal is a value like any other.
pub fn replace_literals(function: &Function, instruction: &Instruction, plain: &mut Operation) {
    let info = function.target().info(instruction.opcode);
    for (input, described) in plain.inputs.iter_mut().zip(info.operands().skip(info.def_count())) {
        let Value::Fixed(operand) = &*input else { continue };
        let Some(class) = function.subtarget.operand_class(described) else { continue };
        let bits = function.subtarget.class_bits(class);
        *input = match operand {
            _ if !matches!(bits, 16 | 32 | 64) => continue,
            Operand::Imm(value) => Value::constant(*value, bits),
            Operand::Reg(_) => continue,
            _ => Operation::new("address", [input.clone()]).result(bits),
        };
    }
}

/// A load or a store as one access for each word, so that merging neighbours changes nothing.
fn word_by_word(
    function: &Function,
    instruction: &Instruction,
    plain: &Operation,
) -> Option<Meaning> {
    let transfer = memory::describe(&function.subtarget, instruction)?;
    let defs = function.target().info(instruction.opcode).def_count();
    let input = |position: usize| plain.inputs.get(position.checked_sub(defs)?).cloned();
    let shared = transfer.address.iter().copied().chain(transfer.modes.clone());
    let mut shared: Vec<Value> = shared.map(input).collect::<Option<_>>()?;
    let format = transfer.format.iter().flat_map(|it| [it.component_bytes, it.conversion]);
    shared.extend(format.map(|field| Value::number(field.into())));
    // The end of an image opcode's name counts its coordinates.
    let coordinates = plain.name.rsplit("_V").next().filter(|_| transfer.class == Class::Image);
    let name = format!(
        "{:?} {} {} {:?}",
        transfer.class,
        transfer.form.name,
        coordinates.unwrap_or(""),
        plain.memory
    );

    let access = |run: &Run, word: u32| {
        let offset = Value::number(run.offset + i64::from(word) * transfer.stride());
        let data = transfer.is_store.then(|| Value::of(&instruction.operands[run.operand]));
        let data = data.map(|data| data.slice(32 * (run.first_word + word), 32));
        let inputs: Vec<Value> = shared.iter().cloned().chain([offset]).chain(data).collect();
        Operation { memory: plain.memory, ..Operation::new(name.clone(), inputs) }
    };
    let words = transfer.runs.iter().flat_map(|run| (0..run.words).map(move |word| (run, word)));
    let accesses = words.map(|(run, word)| access(run, word));
    (transfer.words() > 0).then(|| match plain.memory {
        MemoryUse::Store => Meaning { stores: accesses.collect(), ..Meaning::default() },
        _ => Meaning::giving(Value::Joined(accesses.map(|load| load.result(32)).collect())),
    })
}

/// The accumulating forms and those with a constant, as the form with three free operands.
fn multiply_add(plain: &Operation) -> Option<Operation> {
    /// Three sources, each with its modifiers, then clamp, output modifier and half selection.
    const INPUTS: usize = 9;
    let (mnemonic, rest) = plain.name.strip_prefix("V_")?.split_once('_')?;
    let family = match mnemonic {
        "MAC" | "MAD" | "MADMK" | "MADAK" => "MAD",
        "FMAC" | "FMA" | "FMAMK" | "FMAAK" => "FMA",
        _ => return None,
    };
    let format = rest.trim_end_matches("_e32").trim_end_matches("_e64").trim_end_matches("_gfx9");
    let bits = match format {
        "F16" | "F32" | "LEGACY_F32" => 32,
        "F64" => 64,
        _ => return None,
    };
    let mut inputs: Vec<Value> = match &plain.inputs[..] {
        sources @ [_, _, _] => {
            sources.iter().flat_map(|it| [Value::number(0), it.clone().widened(bits)]).collect()
        }
        modified => modified.to_vec(),
    };
    inputs.resize(INPUTS.max(inputs.len()), Value::number(0));
    // The factors go first, so that they can change places where neither is modified.
    inputs.swap(0, 3);
    let commutes = inputs[2].immediate() == Some(0) && inputs[3].immediate() == Some(0);
    Some(Operation { commutes, ..Operation::new(format!("V_{family}_{format}"), inputs) })
}
