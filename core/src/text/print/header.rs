//! Printing the keys of a function other than its body.

use std::fmt::Write;

use super::instruction::{InstructionPrinter, Naming};
use super::numbers::push_number;
use super::style::Style;
use crate::mir::{Function, Reg, StackObject, VReg, Yaml};
use crate::text::syntax::CALL_RECORD_KEYS;

pub fn print(out: &mut String, function: &Function, Style { naming, simplify }: Style) {
    out.push_str("name:            ");
    function_name(out, &function.name);
    out.push('\n');
    let (short, long): (Vec<_>, Vec<_>) = function
        .kept
        .iter()
        .partition(|section| section.value.is_none() && section.text.lines().count() == 1);
    out.extend(short.iter().map(|section| section.text.as_str()));
    properties(out, function, simplify);
    registers(out, function, naming);
    let live_ins = function.live_ins.iter().map(|&(reg, copy)| {
        let copy = copy.map(|copy| entry("virtual-reg", register(function, naming, copy.into())));
        Yaml::Map(
            [entry("reg", register(function, naming, reg.into()))]
                .into_iter()
                .chain(copy)
                .collect(),
        )
    });
    list(out, "liveins", live_ins);
    if let Some(saved) = &function.callee_saved {
        out.push_str("calleeSavedRegisters: ");
        flow(
            out,
            &Yaml::List(
                saved
                    .iter()
                    .map(|&reg| Yaml::scalar(register(function, naming, reg.into())))
                    .collect(),
            ),
        );
        out.push('\n');
    }
    stack(out, function, naming);
    for key in CALL_RECORD_KEYS {
        call_records(out, function, naming, key);
    }
    jump_tables(out, function, naming);
    for section in long {
        let mut text = section.text.clone();
        if let Some(changed) = section.value.as_ref().filter(|_| text.is_empty()) {
            text.extend([&section.key, ": "]);
            flow(&mut text, changed);
            text.push('\n');
        }
        out.push_str(&with_numbers(&text, function, naming));
    }
}

/// Kept text must follow when the blocks and stack objects that it names get other numbers.
fn with_numbers(text: &str, function: &Function, naming: Naming) -> String {
    let block =
        |written| function.blocks().find(|&block| function[block].written_number == written);
    let object = |is_fixed, written| {
        let is_named =
            |object: &&StackObject| (object.is_fixed, object.written_number) == (is_fixed, written);
        function.stack.values().find(is_named).map(|object| naming.stack_number(object))
    };
    let text =
        renumbered(text, "%bb.", |written| Some(naming.block_number(function, block(written)?)));
    let text = renumbered(&text, "%stack.", |written| object(false, written));
    renumbered(&text, "%fixed-stack.", |written| object(true, written))
}

fn renumbered(text: &str, prefix: &str, new_number: impl Fn(u32) -> Option<u32>) -> String {
    let mut pieces = text.split(prefix);
    let mut result = pieces.next().unwrap_or_default().to_string();
    for piece in pieces {
        let (digits, rest) = piece.split_at(piece.bytes().take_while(u8::is_ascii_digit).count());
        let number = digits
            .parse()
            .ok()
            .and_then(&new_number)
            .map_or(digits.into(), |number| number.to_string());
        result.extend([prefix, &number, rest]);
    }
    result
}

fn properties(out: &mut String, function: &Function, simplify: bool) {
    let properties = function.properties;
    let _ = writeln!(out, "tracksRegLiveness: {}", properties.tracks_liveness);
    let facts = [
        ("noPhis:", properties.no_phis, function.first_phi().is_none()),
        ("isSSA:", properties.is_ssa, function.first_def_outside_ssa().is_none()),
        ("noVRegs:", properties.no_vregs, properties.no_vregs || function.vregs().len() == 0),
    ];
    for (key, is_claimed, holds) in facts {
        if !simplify || (holds && !is_claimed) {
            let _ = writeln!(out, "{key:16} {}", is_claimed && holds);
        }
    }
}

/// Written directly rather than through [`Yaml`], because there can be tens of thousands.
fn registers(out: &mut String, function: &Function, naming: Naming) {
    let printer = InstructionPrinter { function, naming };
    // llc lists no named register, and reads no `assigned-phys` either.
    let is_listed = |&reg: &VReg| function[reg].name.is_none() || function[reg].assigned.is_some();
    let listed = function.vregs().filter(is_listed).filter(|_| !function.properties.no_vregs);
    for (position, reg) in listed.enumerate() {
        let data = &function[reg];
        if position == 0 {
            out.push_str("registers:\n");
        }
        out.push_str("  - { id: ");
        match &data.name {
            Some(name) => out.extend(["'%", name, "'"]),
            None => push_number(out, naming.reg_number(function, reg)),
        }
        out.extend([", class: ", printer.class_or_bank(reg)]);
        let links = [
            ("preferred-register", data.hint),
            ("split-from", data.split_from.map(Reg::Virt)),
            ("assigned-phys", data.assigned.map(Reg::Phys)),
        ];
        for (key, link) in links {
            if let Some(link) = link {
                let _ = write!(out, ", {key}: '{}'", register(function, naming, link));
            }
        }
        if !data.flags.is_empty() {
            out.push_str(", flags: ");
            flow(out, &Yaml::List(data.flags.iter().map(Yaml::scalar).collect()));
        }
        for (key, value) in &data.unknown_keys {
            let name = |index| {
                let reg = function.vregs().nth(index as usize)?;
                Some(register(function, naming, Reg::Virt(reg)))
            };
            out.push_str(", ");
            scalar(out, key);
            out.push_str(": ");
            flow(out, &value.with_registers(&name));
        }
        out.push_str(" }\n");
    }
}

fn stack(out: &mut String, function: &Function, naming: Naming) {
    for (key, is_fixed) in [("fixedStack", true), ("stack", false)] {
        let objects =
            function.stack.values().filter(|object| object.is_fixed == is_fixed).map(|object| {
                let name = (!object.name.is_empty()).then(|| entry("name", &object.name));
                let known = [entry("id", naming.stack_number(object))].into_iter().chain(name);
                Yaml::Map(known.chain(object.fields.entries().iter().cloned()).collect())
            });
        list(out, key, objects);
    }
}

fn call_records(out: &mut String, function: &Function, naming: Naming, key: &str) {
    let mut records = Vec::new();
    for block in function.blocks() {
        for (offset, inst) in function.insts(block).enumerate() {
            let own =
                function[inst].annotations.iter().flat_map(|annotations| &annotations.call_records);
            records.extend(own.filter(|record| record.0 == key).map(|(_, rest)| {
                let place =
                    [entry("bb", naming.block_number(function, block)), entry("offset", offset)];
                Yaml::Map(place.into_iter().chain(rest.entries().iter().cloned()).collect())
            }));
        }
    }
    list(out, key, records.into_iter());
}

fn jump_tables(out: &mut String, function: &Function, naming: Naming) {
    if function.jump_tables.tables.is_empty() {
        return;
    }
    out.push_str("jumpTable:\n  kind:            ");
    scalar(out, &function.jump_tables.kind);
    out.push_str("\n  entries:\n");
    for (id, blocks) in &function.jump_tables.tables {
        let _ = write!(out, "    - id:              {id}\n      blocks:          ");
        flow(
            out,
            &Yaml::List(
                blocks
                    .iter()
                    .map(|&block| {
                        Yaml::scalar(format!("%bb.{}", naming.block_number(function, block)))
                    })
                    .collect(),
            ),
        );
        out.push('\n');
    }
}

fn register(function: &Function, naming: Naming, reg: Reg) -> String {
    let mut name = String::new();
    InstructionPrinter { function, naming }.register(&mut name, reg);
    name
}

fn entry(key: &str, value: impl ToString) -> (String, Yaml) {
    (key.into(), Yaml::scalar(value))
}

fn list(out: &mut String, key: &str, items: impl Iterator<Item = Yaml>) {
    for (position, item) in items.enumerate() {
        if position == 0 {
            out.extend([key, ":\n"]);
        }
        out.push_str("  - ");
        flow(out, &item);
        out.push('\n');
    }
}

fn flow(out: &mut String, value: &Yaml) {
    let separator = |position| if position == 0 { " " } else { ", " };
    match value {
        Yaml::Scalar(text, _) => scalar(out, text),
        Yaml::List(items) => {
            out.push('[');
            for (position, item) in items.iter().enumerate() {
                out.push_str(separator(position));
                flow(out, item);
            }
            out.push_str(" ]");
        }
        Yaml::Map(entries) => {
            out.push('{');
            for (position, (key, value)) in entries.iter().enumerate() {
                out.push_str(separator(position));
                scalar(out, key);
                out.push_str(": ");
                flow(out, value);
            }
            out.push_str(" }");
        }
    }
}

/// Quoted as llc quotes it, since a `CHECK-LABEL` line must match that.
pub fn function_name(out: &mut String, name: &str) {
    let is_keyword =
        ["null", "Null", "NULL", "true", "True", "TRUE", "false", "False", "FALSE"].contains(&name);
    let is_number =
        name.starts_with(|first: char| first.is_ascii_digit()) && name.parse::<f64>().is_ok();
    let is_plain = |it: char| it.is_ascii_alphanumeric() || "_-^., ".contains(it);
    if !name.is_ascii() && !name.contains(char::is_control) {
        out.extend(["\"", &name.replace('\\', "\\\\").replace('"', "\\\""), "\""]);
    } else if is_keyword || is_number || (name.starts_with('-') && name.chars().all(is_plain)) {
        out.extend(["'", &name.replace('\'', "''"), "'"]);
    } else if name.chars().all(is_plain)
        && name.trim() == name
        && !name.starts_with(',')
        && !name.is_empty()
    {
        out.push_str(name);
    } else {
        scalar(out, name);
    }
}

pub fn scalar(out: &mut String, text: &str) {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'-');
    if text.contains(char::is_control) {
        out.push('"');
        for character in text.chars() {
            let _ = match character {
                '"' | '\\' => write!(out, "\\{character}"),
                _ if character.is_control() => write!(out, "\\x{:02X}", u32::from(character)),
                _ => write!(out, "{character}"),
            };
        }
        out.push('"');
    } else if text.bytes().all(is_plain) && !matches!(text, "" | "-") {
        out.push_str(text);
    } else {
        out.extend(["'", &text.replace('\'', "''"), "'"]);
    }
}
