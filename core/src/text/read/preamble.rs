//! What a dump says of a function before its first block, and what it leaves to be worked out.

use std::sync::Arc;

use cranelift_entity::SecondaryMap;
use lanescope_protocol::Diagnostic;

use super::builder::Builder;
use crate::mir::{
    KeptSection, MemOperand, Operand, Pointer, Properties, StackObject, StackSlot, Yaml,
};
use crate::targets::Opcode;
use crate::text::cursor::{Cursor, Parsed};
use crate::text::line::Line;
use crate::text::paste::frame_history::FrameFacts;
use crate::text::paste::listing::Listing;

impl<'a> Builder<'a, '_> {
    pub fn read_preamble(&mut self, lines: &[Line<'a>]) {
        let fixed_count = lines.iter().filter(|line| line.text.starts_with("fi#-")).count();
        self.fixed_count = fixed_count as i64;
        let mut constants = String::new();
        for &line in lines {
            let mut cursor = Cursor::new(line);
            let result = if cursor.eat("fi#") {
                self.frame_object(&mut cursor)
            } else if cursor.eat("%jump-table.") || cursor.eat("jt#") {
                self.listed_jump_table(&mut cursor)
            } else if cursor.eat("Function Live Ins:") {
                self.function_live_ins(&mut cursor)
            } else {
                constants.extend(line.text.strip_prefix("cp#").and_then(constant_entry));
                Ok(())
            };
            self.report(result);
        }
        if !constants.is_empty() {
            self.keep_text("constants", format!("constants:\n{constants}"));
        }
    }

    pub fn assume_function_info(&mut self) {
        let target = self.function.target();
        let named = self.function.isa().guess_function_info(&self.function).into_iter();
        let named: Vec<_> =
            named.map(|(key, reg)| (key, format!("${}", target.reg_name(reg)))).collect();
        if !named.is_empty() {
            let lines: String =
                named.iter().map(|(key, reg)| format!("  {key}: '{reg}'\n")).collect();
            let entries = named.into_iter().map(|(key, reg)| (key.into(), Yaml::scalar(reg)));
            Arc::make_mut(&mut self.function.kept).push(KeptSection {
                key: "machineFunctionInfo".into(),
                text: format!("machineFunctionInfo:\n{lines}"),
                value: Some(Yaml::Map(entries.collect())),
            });
        }
    }

    pub fn settle_listed_properties(&mut self, listing: &Listing) {
        let function = &self.function;
        let stated = listing.properties.unwrap_or_default();
        let says = |word: &str| stated.split([',', ' ', '<', '>']).any(|listed| listed == word);
        let claims_ssa = says("IsSSA") || (says("SSA") && !says("Post"));
        let tracks_liveness = match listing.properties {
            Some(_) if says("SSA") => !says("not"),
            Some(_) => says("TracksLiveness"),
            None => self.lists_live_ins(),
        };
        self.function.properties = Properties {
            tracks_liveness,
            is_ssa: (claims_ssa || listing.properties.is_none())
                && function.first_def_outside_ssa().is_none(),
            no_phis: function.first_phi().is_none(),
            no_vregs: function.vregs().all(|reg| !function.is_referenced(reg)),
        };
        for (word, key) in [
            ("Legalized", "legalized"),
            ("RegBankSelected", "regBankSelected"),
            ("Selected", "selected"),
            ("FailedISel", "failedISel"),
        ] {
            if says(word) {
                self.keep_text(key, format!("{key}: true\n"));
            }
        }
        self.apply_frame_facts(&listing.frame);
        self.mark_spill_slots();
    }

    /// The object that a dump calls `fi#N`. Fixed ones are negative there, and count from 0 in MIR.
    pub fn frame_id(&self, index: i64) -> (bool, u32) {
        let number = if index >= 0 {
            index
        } else if self.fixed_count + index >= 0 {
            self.fixed_count + index
        } else {
            -index - 1
        };
        (index < 0, number as u32)
    }

    pub fn add_stack_object(&mut self, is_fixed: bool, id: u32, fields: Yaml) -> StackSlot {
        let object = StackObject {
            number: id,
            written_number: id,
            is_fixed,
            is_dead: false,
            name: String::new(),
            fields,
            holds: None,
        };
        let slot = self.function.stack.push(object);
        self.stack.insert((is_fixed, id), slot);
        slot
    }

    fn keep_text(&mut self, key: &str, text: String) {
        Arc::make_mut(&mut self.function.kept).push(KeptSection {
            key: key.into(),
            text,
            value: None,
        });
    }

    /// `-1: size=8, align=16, fixed, at location [SP-8]`
    fn frame_object(&mut self, cursor: &mut Cursor) -> Parsed<()> {
        let (is_fixed, id) = self.frame_id(cursor.number::<i32>()?.into());
        cursor.expect(":")?;
        let origin = self.function.subtarget.offset_of_local_area();
        let words = cursor.rest().split([' ', ',']).filter_map(|word| {
            let (key, value) = match word.split_once('=') {
                Some(("size", bytes)) => ("size", bytes),
                Some(("align", bytes)) => ("alignment", bytes),
                Some(("id", "1")) => ("stack-id", "sgpr-spill"),
                Some(("id", "2")) => ("stack-id", "scalable-vector"),
                Some(("id", "4")) => ("stack-id", "scalable-predicate-vector"),
                Some(("id", "255")) => ("stack-id", "noalloc"),
                None if word == "variable" => ("type", "variable-sized"),
                None if word == "dead" => ("size", "1"),
                _ => {
                    let offset = word.strip_prefix("[SP")?.trim_matches(['+', ']']);
                    let offset: i64 = if offset.is_empty() { 0 } else { offset.parse().ok()? };
                    return Some(("offset".into(), Yaml::scalar(offset.checked_add(origin)?)));
                }
            };
            Some((key.into(), Yaml::scalar(value)))
        });
        let slot = self.add_stack_object(is_fixed, id, Yaml::Map(words.collect()));
        self.function.stack[slot].is_dead = cursor.rest().ends_with("dead");
        Ok(())
    }

    fn listed_jump_table(&mut self, cursor: &mut Cursor) -> Parsed<()> {
        let mut table = (cursor.number()?, Vec::new());
        cursor.expect(":")?;
        while !cursor.is_at_end() {
            table.1.push(self.block_reference(cursor)?);
        }
        self.function.jump_tables.kind = "block-address".into();
        self.function.jump_tables.tables.push(table);
        Ok(())
    }

    /// `$edi in %3, $rsi`
    fn function_live_ins(&mut self, cursor: &mut Cursor<'a>) -> Parsed<()> {
        while !cursor.is_at_end() {
            let reg = self.listed_registers(cursor)?.first().copied();
            let start = cursor.offset();
            let copy = cursor.eat_word("in").then(|| self.register_name(cursor)).transpose()?;
            if copy.is_some_and(|copy| copy.virt().is_none()) {
                let error = Diagnostic::error("expected a virtual register after `in`");
                return Err(Box::new(error.at(cursor.span_from(start))));
            }
            self.function.live_ins.extend(reg.map(|reg| (reg, copy.and_then(|copy| copy.virt()))));
            cursor.eat(",");
        }
        Ok(())
    }

    fn apply_frame_facts(&mut self, facts: &FrameFacts) {
        if facts.is_lowered {
            let info = vec![("isCalleeSavedInfoValid".into(), Yaml::scalar(true))];
            self.function.set_section("frameInfo", Yaml::Map(info));
        }
        for &index in &facts.spill_slots {
            if let Some(&slot) = self.stack.get(&self.frame_id(index.into()))
                && let Yaml::Map(fields) = &mut self.function.stack[slot].fields
                && fields.iter().all(|field| field.0 != "type")
            {
                fields.insert(0, ("type".into(), Yaml::scalar("spill-slot")));
            }
        }
    }

    /// A dump does not say which objects are spill slots. These are as good: they have no name, and
    /// each instruction that has their address only accesses them, from their start.
    fn mark_spill_slots(&mut self) {
        let function = &mut self.function;
        let mut is_private: SecondaryMap<StackSlot, Option<bool>> = SecondaryMap::new();
        for instruction in function.all_insts().map(|inst| &function[inst]) {
            let is_marker =
                matches!(instruction.opcode, Opcode::LIFETIME_START | Opcode::LIFETIME_END);
            for operand in
                instruction.operands.iter().filter(|_| !is_marker && !instruction.is_debug())
            {
                let Operand::Stack(slot) = *operand else { continue };
                let accesses = |memory: &MemOperand| {
                    memory.pointer == Pointer::Stack(slot)
                        && memory.offset == 0
                        && !memory.is_ordered()
                };
                let is_in_lanes = function.stack[slot].stack_id() == "sgpr-spill";
                *is_private[slot].get_or_insert(true) &=
                    is_in_lanes || instruction.memory.iter().any(accesses);
            }
        }
        for (slot, object) in function.stack.iter_mut() {
            let is_plain = !object.is_fixed && object.name.is_empty();
            if let Yaml::Map(fields) = &mut object.fields
                && is_private[slot] == Some(true)
                && is_plain
                && fields.iter().all(|field| field.0 != "type")
            {
                fields.insert(0, ("type".into(), Yaml::scalar("spill-slot")));
            }
        }
    }
}

/// From `0: 3.5e+00, align=8`. A dump leaves the constant's type out, so its alignment stands in.
fn constant_entry(text: &str) -> Option<String> {
    let (id, rest) = text.split_once(": ")?;
    let (value, alignment) = rest.rsplit_once(", align=")?;
    let bytes: u32 = alignment.parse().ok()?;
    let is_float = value.contains('.') || value.starts_with("0x");
    let typed = match value.strip_prefix('<').and_then(|items| items.split_once(' ')) {
        Some((element, _)) => format!("<{} x {element}> {value}", value.split(", ").count()),
        None if value.starts_with("0xK") => format!("x86_fp80 {value}"),
        None if value.starts_with("0xL") => format!("fp128 {value}"),
        None if value.starts_with("0xH") => format!("half {value}"),
        None if is_float => format!("{} {value}", if bytes == 4 { "float" } else { "double" }),
        None if value.parse::<i128>().is_ok() => format!("i{} {value}", bytes.checked_mul(8)?),
        None => {
            format!("[{bytes} x i8] {}", if value == "zeroinitializer" { value } else { "poison" })
        }
    };
    let typed = typed.replace('\'', "''");
    Some(format!("  - {{ id: {id}, value: '{typed}', alignment: {bytes} }}\n"))
}
