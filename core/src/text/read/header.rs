//! The keys of a function other than its body.

use std::sync::Arc;

use lanescope_protocol::{Diagnostic, Span};

use super::builder::Builder;
use super::outline::{FunctionText, Section};
use super::yaml;
use crate::mir::{Block, KeptSection, Properties, Reg, StackObject, Yaml};
use crate::text::cursor::{Cursor, Parsed};
use crate::text::limits::admit_number;
use crate::text::line::{Line, joined};
use crate::text::paste::listing::FRAGMENT_NAME;
use crate::text::syntax::CALL_RECORD_KEYS;

/// Keys that the printer writes from the IR.
const INTERPRETED: [&str; 12] = [
    "name",
    "body",
    "registers",
    "liveins",
    "calleeSavedRegisters",
    "stack",
    "fixedStack",
    "jumpTable",
    "tracksRegLiveness",
    "isSSA",
    "noPhis",
    "noVRegs",
];

pub(super) fn name_of(
    text: &FunctionText,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<(String, Span)> {
    let name =
        match text.section("name").map(yaml::parse) {
            Some(Ok(Yaml::Scalar(name, span))) if !name.is_empty() => Ok((name, span)),
            Some(Err(error)) => Err(error),
            None if text.section("body").is_some() => {
                Ok((FRAGMENT_NAME.into(), text.sections[0].lines[0].span()))
            }
            _ => Err(Diagnostic::error("this function has no `name:`")
                .at(text.sections[0].lines[0].span())),
        };
    name.map_err(|error| diagnostics.push(error)).ok()
}

impl<'a> Builder<'a, '_> {
    pub fn read_header(&mut self, text: &FunctionText<'a>) {
        if let Some(section) = text.section("registers") {
            self.read_registers(section);
        }
        let entries = self.items(text.section("liveins"));
        self.each(&entries, Self::read_live_in);
        if text.section("calleeSavedRegisters").is_some() {
            let names = self.items(text.section("calleeSavedRegisters"));
            self.function.callee_saved = Some(
                self.each(&names, |this, name| this.register(name))
                    .into_iter()
                    .filter_map(Reg::phys)
                    .collect(),
            );
        }
        // llc numbers fixed objects from the last to the first.
        let fixed: Vec<Yaml> = self.items(text.section("fixedStack")).into_iter().rev().collect();
        self.declare_stack(&fixed, true);
        let objects = self.items(text.section("stack"));
        self.declare_stack(&objects, false);
        if let Some(value) = text.section("jumpTable").and_then(|section| self.parse(section)) {
            self.function.jump_tables.kind = value.text("kind").unwrap_or("block-address").into();
            self.function.jump_tables.tables =
                self.each(value.get("entries").map_or(&[], Yaml::items), Self::jump_table);
        }
        let is_kept = |section: &&Section| {
            !INTERPRETED.contains(&section.key) && !CALL_RECORD_KEYS.contains(&section.key)
        };
        let kept = text.sections.iter().filter(is_kept).map(|section| self.keep(section));
        self.function.kept = Arc::new(kept.collect());
    }

    pub fn attach_call_records(&mut self, text: &FunctionText<'a>) {
        let mut insts_of = rustc_hash::FxHashMap::default();
        for key in CALL_RECORD_KEYS {
            let records = self.items(text.section(key));
            self.each(&records, |this, record| {
                let block = this.block(number(record, "bb")?, record.span().unwrap_or_default())?;
                let insts: &Vec<_> =
                    insts_of.entry(block).or_insert_with(|| this.function.insts(block).collect());
                let inst = *insts.get(number(record, "offset")? as usize).ok_or_else(|| {
                    Diagnostic::error("the block has no instruction at this offset")
                        .at(record.span())
                })?;
                let rest = record.without(&["bb", "offset"]);
                this.function
                    .edit(inst, |call| call.annotations_mut().call_records.push((key, rest)));
                Ok(())
            });
        }
    }

    /// A property that the text leaves out is worked out from the body, as llc does.
    pub fn settle_properties(&mut self, text: &FunctionText<'a>) {
        let function = &self.function;
        let facts = [
            (
                "isSSA",
                function.first_def_outside_ssa().is_none(),
                "a register has a second or a partial def",
            ),
            ("noPhis", function.first_phi().is_none(), "there is a PHI"),
            ("noVRegs", function.vregs().len() == 0, "there are virtual registers"),
        ];
        let [is_ssa, no_phis, no_vregs] = facts.map(|(key, holds, objection)| {
            let stated = self.flag(text, key);
            if stated == Some(true) && !holds {
                let place = text.section(key).map(|section| section.lines[0].span());
                self.diagnostics.push(
                    Diagnostic::warning(format!("`{key}` is ignored, because {objection}"))
                        .at(place),
                );
            }
            holds && stated != Some(false)
        });
        let tracks_liveness = self.flag(text, "tracksRegLiveness").unwrap_or(false);
        self.function.properties = Properties { tracks_liveness, is_ssa, no_phis, no_vregs };
    }

    fn flag(&mut self, text: &FunctionText<'a>, key: &str) -> Option<bool> {
        let section = text.section(key)?;
        let value = section.inline_value().to_ascii_lowercase().parse().map_err(|_| {
            Box::new(
                Diagnostic::error(format!("`{key}` must be `true` or `false`"))
                    .at(section.lines[0].span()),
            )
        });
        self.report(value)
    }

    fn parse(&mut self, section: &Section) -> Option<Yaml> {
        self.report(yaml::parse(section).map_err(Box::new))
    }

    pub fn items(&mut self, section: Option<&Section>) -> Vec<Yaml> {
        let Some(section) = section.filter(|section| section.inline_value() != "[]") else {
            return Vec::new();
        };
        match self.parse(section) {
            Some(Yaml::List(items)) => items,
            Some(_) if section.lines.len() > 1 || !section.inline_value().is_empty() => {
                self.diagnostics.push(
                    Diagnostic::error(format!("`{}` must be a list", section.key))
                        .at(section.lines[0].span()),
                );
                Vec::new()
            }
            _ => Vec::new(),
        }
    }

    pub fn each<T>(
        &mut self,
        entries: &[Yaml],
        mut read: impl FnMut(&mut Self, &Yaml) -> Parsed<T>,
    ) -> Vec<T> {
        let read_one = |entry| {
            let result = read(self, entry);
            self.report(result)
        };
        entries.iter().filter_map(read_one).collect()
    }

    fn read_live_in(&mut self, entry: &Yaml) -> Parsed<()> {
        let reg = self.register_under(entry, "reg")?.filter(|reg| reg.virt().is_none());
        let reg = reg.ok_or_else(|| {
            Diagnostic::error("expected `reg` with a physical register").at(entry.span())
        })?;
        let copy = self.register_under(entry, "virtual-reg")?.and_then(Reg::virt);
        self.function.live_ins.extend(reg.phys().map(|reg| (reg, copy)));
        Ok(())
    }

    pub fn register_under(&mut self, entry: &Yaml, key: &str) -> Parsed<Option<Reg>> {
        entry
            .get(key)
            .filter(|_| entry.text(key).is_some())
            .map(|value| self.register(value))
            .transpose()
    }

    fn register(&mut self, value: &Yaml) -> Parsed<Reg> {
        let span = value.span().unwrap_or_default();
        match value.as_text().and_then(|text| text.split_at_checked(1)) {
            Some(("$", "noreg")) => Ok(Reg::None),
            Some(("$", name)) => match self.known_register(name) {
                Some(reg) => Ok(Reg::Phys(reg)),
                None => Ok(self
                    .foreign_register(name, span)?
                    .first()
                    .map_or(Reg::None, |&part| part.into())),
            },
            Some(("%", name)) => Ok(Reg::Virt(self.vreg(name, span))),
            _ => Err(Box::new(
                Diagnostic::error("expected a register, such as `$r0` or `%0`").at(span),
            )),
        }
    }

    fn declare_stack(&mut self, entries: &[Yaml], is_fixed: bool) {
        for (position, entry) in entries.iter().enumerate() {
            let place = entry.span().unwrap_or_default();
            let id =
                number(entry, "id").and_then(|id| admit_number("stack object", Some(id), place));
            let Some(id) = self.report(id) else { continue };
            let name = entry.text("name").unwrap_or_default().into();
            let object = StackObject {
                is_dead: false,
                number: position as u32,
                written_number: id,
                is_fixed,
                name,
                fields: entry.without(&["id", "name"]),
                holds: None,
            };
            if self.stack.insert((is_fixed, id), self.function.stack.push(object)).is_some() {
                self.diagnostics
                    .push(Diagnostic::error(format!("the id {id} is used twice")).at(entry.span()));
            }
        }
    }

    fn jump_table(&mut self, entry: &Yaml) -> Parsed<(u32, Vec<Block>)> {
        let destinations = self.each(entry.get("blocks").map_or(&[], Yaml::items), |this, name| {
            // Quotes and escapes keep the scalar's text from lining up with the input.
            let line = Line { text: name.as_text().unwrap_or_default(), offset: 0 };
            this.block_reference(&mut Cursor::new(line))
                .map_err(|error| Box::new(error.at(name.span())))
        });
        Ok((number(entry, "id")?, destinations))
    }

    fn keep(&mut self, section: &Section) -> KeptSection {
        let is_read_by_hooks = matches!(section.key, "frameInfo" | "machineFunctionInfo");
        let value = is_read_by_hooks.then(|| self.parse(section)).flatten();
        KeptSection { key: section.key.into(), text: joined(&section.lines), value }
    }
}

pub fn scalar<'y>(entry: &'y Yaml, key: &str) -> Parsed<(&'y str, Span)> {
    match entry.get(key) {
        Some(Yaml::Scalar(text, span)) => Ok((text, *span)),
        _ => {
            Err(Box::new(Diagnostic::error(format!("this entry has no `{key}`")).at(entry.span())))
        }
    }
}

pub fn number(entry: &Yaml, key: &str) -> Parsed<u32> {
    let (text, span) = scalar(entry, key)?;
    text.parse()
        .map_err(|_| Box::new(Diagnostic::error(format!("`{key}` must be a number")).at(span)))
}
