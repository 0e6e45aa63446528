//! Looking names up in LLVM 22's tables, and what to assume of those from other versions.

use std::sync::Arc;

use lanescope_protocol::{Diagnostic, Span};

use super::builder::Builder;
use crate::isa::spelling::{NameKind, current_name};
use crate::mir::{Operand, RegMask, VReg};
use crate::targets::{NamedMask, Opcode, PhysReg, RegSet, SubIndex};
use crate::text::cursor::{Cursor, Parsed};
use crate::text::suggest::{did_you_mean, is_slip};

/// Looking for a similar name scans a whole table, so only the first mistakes get a suggestion.
const MAX_SUGGESTIONS: usize = 20;

impl<'a> Builder<'a, '_> {
    /// Applies what follows the colon in `%0:gr32`: a class, a register bank or `_`.
    pub fn constrain(&mut self, reg: VReg, name: &str, span: Span) -> Parsed<()> {
        let target = self.function.target();
        let class = match self.classes.get(name) {
            Some(&class) => class,
            None => {
                let class = self.renamed(NameKind::Class, name, span, |n| target.class_named(n));
                *self.classes.entry(name.into()).or_insert(class)
            }
        };
        let Some(class) = class else {
            let bank = target.bank_names().find(|bank| *bank == name);
            if bank.is_none() && name != "_" {
                let classes = target.classes().map(|class| target.class_name(class));
                self.tolerate("class", name, span, classes, "another is assumed")?;
                self.unclassed.push(reg);
            }
            self.function[reg].bank = bank;
            return Ok(());
        };
        match self.function[reg].class.replace(class).filter(|earlier| *earlier != class) {
            None => Ok(()),
            Some(earlier) => {
                self.function[reg].class = Some(earlier);
                let message =
                    format!("this register has the class `{}` already", target.class_name(earlier));
                Err(Box::new(Diagnostic::error(message).at(span)))
            }
        }
    }

    /// Old dumps write registers in capitals.
    pub fn known_register(&self, name: &str) -> Option<PhysReg> {
        let target = self.function.target();
        let folded = || self.is_listing.then(|| target.reg_named(&name.to_ascii_lowercase()));
        target.reg_named(name).or_else(|| folded()?)
    }

    pub fn phys_reg(&mut self, name: &'a str, span: Span) -> Parsed<PhysReg> {
        if let Some(&reg) = self.registers.get(name) {
            return Ok(reg);
        }
        let target = self.function.target();
        let names = target.phys_regs().map(|reg| target.reg_name(reg));
        let reg =
            self.known_register(name).ok_or_else(|| self.unknown("register", name, span, names))?;
        self.registers.insert(name, reg);
        Ok(reg)
    }

    /// What is known of a register that the tables lack: its sub-registers, if it is a tuple.
    pub fn foreign_register(&mut self, name: &str, span: Span) -> Parsed<Vec<PhysReg>> {
        let target = self.function.target();
        let parts: Option<Vec<_>> = name.split('_').map(|part| self.known_register(part)).collect();
        let names = target.phys_regs().filter(|_| parts.is_none()).map(|reg| target.reg_name(reg));
        let assumption = "an instruction that names it is taken to have side effects";
        self.tolerate("register", name, span, names, assumption)?;
        Ok(parts.unwrap_or_default())
    }

    /// The next register of a list of live-ins, or the sub-registers that stand for it.
    pub fn listed_registers(&mut self, cursor: &mut Cursor) -> Parsed<Vec<PhysReg>> {
        let start = cursor.offset();
        if !(cursor.eat("$") || (self.is_listing && cursor.eat("%"))) {
            return Err(cursor.expected("a physical register"));
        }
        let name = cursor.undotted_word();
        match self.known_register(name) {
            Some(reg) => Ok(vec![reg]),
            None => self.foreign_register(name, cursor.span_from(start)),
        }
    }

    pub fn known_index(&mut self, name: &'a str, span: Span) -> Option<SubIndex> {
        if let Some(&index) = self.indexes.get(name) {
            return Some(index);
        }
        let target = self.function.target();
        let index = self.renamed(NameKind::Index, name, span, |n| target.sub_index_named(n))?;
        self.indexes.insert(name, index);
        Some(index)
    }

    /// An index that the tables lack gives the whole register, and makes the instruction opaque.
    pub fn sub_index(&mut self, name: &'a str, span: Span) -> Parsed<SubIndex> {
        if let Some(index) = self.known_index(name, span) {
            return Ok(index);
        }
        let target = self.function.target();
        let names = target.sub_indexes().map(|index| target.sub_index_name(index));
        let assumption = "the instruction is taken to have side effects, on the whole register";
        self.tolerate("sub-register index", name, span, names, assumption)?;
        self.foreign.get_or_insert_default().push(Self::quoted(name));
        Ok(SubIndex::WHOLE)
    }

    /// Warns once for each name that the tables lack.
    pub fn opcode(&mut self, name: &'a str, span: Span) -> Opcode {
        if let Some(&opcode) = self.opcodes.get(name) {
            return opcode;
        }
        let target = self.function.target();
        let known = self.renamed(NameKind::Opcode, name, span, |name| target.opcode_named(name));
        let opcode = known.unwrap_or_else(|| {
            let message = format!(
                "{} has no opcode `{name}` for this target; it is taken to have side effects",
                target.llvm()
            );
            let help =
                self.suggest(name, target.opcodes().map(|opcode| target.opcode_name(opcode)));
            self.diagnostics.push(Diagnostic { help, ..Diagnostic::warning(message).at(span) });
            Opcode::UNKNOWN
        });
        self.opcodes.insert(name, opcode);
        opcode
    }

    pub fn named_mask(&mut self, name: &str, span: Span) -> Option<NamedMask> {
        let target = self.function.target();
        self.renamed(NameKind::Mask, name, span, |name| target.mask_named(name)).or_else(|| {
            let usual = self.usual_mask(self.masks()).filter(|_| name.starts_with("csr_"))?;
            let assumption = format!("it is taken to be `{}`", target.mask_name(usual));
            self.tolerate("register mask", name, span, target.mask_names(), &assumption).ok()?;
            Some(usual)
        })
    }

    /// What follows `<regmask` in a dump: `$bh $bl and 3 more...`, up to the `>`.
    pub fn listed_mask(&mut self, cursor: &mut Cursor<'a>) -> Parsed<Operand> {
        let start = cursor.offset();
        let text = cursor.balanced(|rest| rest.starts_with('>'))?;
        if let Some(mask) = self.listed_masks.get(text) {
            return Ok(Operand::RegMask(mask.clone()));
        }
        let target = self.function.target();
        let names = text.split(' ').filter_map(|word| word.strip_prefix(['$', '%']));
        let listed: Vec<PhysReg> = names.filter_map(|name| self.known_register(name)).collect();
        let more =
            text.split_once("and ").and_then(|(_, rest)| rest.split(' ').next()?.parse().ok());
        let has_listed =
            |mask: &NamedMask| listed.iter().all(|&reg| target.mask_preserves(*mask, reg));
        let candidates = self.masks().filter(has_listed);
        let total = listed.len().saturating_add(more.unwrap_or(0));
        let exact: Vec<NamedMask> =
            candidates.clone().filter(|&mask| target.mask_size(mask) == total).collect();
        let is_cut = more.is_some() || listed.is_empty() || text.ends_with("...");
        let named = self.usual_mask(exact.iter().copied()).or(exact.first().copied());
        let guessed = || self.usual_mask(candidates).or(self.usual_mask(self.masks()));
        let mask = match named.or_else(|| guessed().filter(|_| is_cut)) {
            Some(mask) => RegMask::Named(mask),
            None => {
                let mut preserved = RegSet::default();
                listed.iter().for_each(|&reg| preserved.insert(reg));
                RegMask::Custom(Arc::new(preserved))
            }
        };
        if let RegMask::Named(guess) = mask
            && named.is_none()
        {
            self.function.has_guessed_mask = true;
            let name = target.mask_name(guess);
            let warning =
                Diagnostic::warning(format!("this mask is cut short; it is taken to be `{name}`"));
            let help = "llc prints all of it with `-print-regmask-num-regs=-1`";
            self.diagnostics.push(warning.at(cursor.span_from(start)).with_help(help));
        }
        self.listed_masks.insert(text, mask.clone());
        Ok(Operand::RegMask(mask))
    }

    pub fn unknown<'n>(
        &self,
        kind: &str,
        name: &str,
        span: Span,
        known: impl Iterator<Item = &'n str>,
    ) -> Box<Diagnostic> {
        let error = Diagnostic::error(format!("no {kind} `{name}`")).at(span);
        Box::new(Diagnostic { help: self.suggest(name, known), ..error })
    }

    fn masks(&self) -> impl Iterator<Item = NamedMask> + Clone + use<> {
        let target = self.function.target();
        let masks = target.mask_names().filter_map(|name| target.mask_named(name));
        masks.collect::<Vec<_>>().into_iter()
    }

    /// The least of the masks that keep what the default calling convention keeps.
    fn usual_mask(&self, masks: impl Iterator<Item = NamedMask>) -> Option<NamedMask> {
        let target = self.function.target();
        let saved: Vec<PhysReg> = self.function.subtarget.callee_saved().collect();
        let keeps = |mask: &NamedMask| saved.iter().all(|&reg| target.mask_preserves(*mask, reg));
        masks.filter(keeps).min_by_key(|&mask| target.mask_size(mask))
    }

    fn renamed<T>(
        &mut self,
        kind: NameKind,
        name: &str,
        span: Span,
        find: impl Fn(&str) -> Option<T>,
    ) -> Option<T> {
        find(name).or_else(|| {
            let current = current_name(self.function.target(), kind, name)?;
            let found = find(current)?;
            if self.foreign_names.insert(name.into()) {
                let message = format!("`{name}` is read as LLVM 22's `{current}`");
                self.diagnostics.push(Diagnostic::warning(message).at(span));
            }
            Some(found)
        })
    }

    /// A name that the tables lack is from another LLVM, unless it looks like a slip of the finger
    /// in text that a person may have typed.
    pub fn tolerate<'n>(
        &mut self,
        kind: &str,
        name: &str,
        span: Span,
        known: impl Iterator<Item = &'n str>,
        assumption: &str,
    ) -> Parsed<()> {
        if self.foreign_names.contains(name) {
            return Ok(());
        }
        let known: Vec<&str> = known.take_while(|_| self.has_time_for_suggestions()).collect();
        let is_typed = self.is_fragment || !self.is_listing;
        if name.is_empty() || (is_typed && known.iter().any(|known| is_slip(name, known))) {
            return Err(self.unknown(kind, name, span, known.into_iter()));
        }
        let llvm = self.function.target().llvm();
        let message = format!("{llvm} has no {kind} `{name}` for this target; {assumption}");
        let help = self.suggest(name, known.into_iter());
        self.diagnostics.push(Diagnostic { help, ..Diagnostic::warning(message).at(span) });
        self.foreign_names.insert(name.into());
        Ok(())
    }

    fn has_time_for_suggestions(&self) -> bool {
        self.diagnostics.len() - self.earlier_diagnostics < MAX_SUGGESTIONS
    }

    fn suggest<'n>(&self, name: &str, known: impl Iterator<Item = &'n str>) -> Option<String> {
        (self.diagnostics.len() < MAX_SUGGESTIONS).then(|| did_you_mean(name, known)).flatten()
    }
}
