//! Opcodes and registers, by their names in MIR.

use std::sync::Arc;

use lanescope_protocol::Settings;

use crate::api::{Document, Keep};
use crate::isa::families;
use crate::isa::meanings::Meanings;
use crate::meaning::RegisterFile;
use crate::targets::{Opcode, OpcodeTrait, OperandInfo, PhysReg, Subtarget};

/// LLVM's operand types from this one on are the target's own.
const FIRST_OWN_TYPE: u8 = 13;
const PC_RELATIVE: u8 = 4;

pub struct Description {
    pub name: &'static str,
    pub def_count: usize,
    pub operands: Vec<OperandDescription>,
    pub implicit_defs: Vec<&'static str>,
    pub implicit_uses: Vec<&'static str>,
    pub target_flags: u64,
    pub is_branch: bool,
    pub is_predicable: bool,
    pub is_variadic: bool,
    pub may_load: bool,
    pub accesses_memory: bool,
}

impl Description {
    /// An instruction of this opcode, as MIR.
    pub fn spelled(
        &self,
        explicit: impl IntoIterator<Item = String>,
        implicit_defs: &[&str],
        implicit_uses: &[&str],
    ) -> String {
        let mut defs = Vec::from_iter(explicit);
        let mut rest = defs.split_off(self.def_count.min(defs.len()));
        rest.extend(implicit_defs.iter().map(|name| format!("implicit-def ${name}")));
        rest.extend(implicit_uses.iter().map(|name| format!("implicit ${name}")));
        let equals = if defs.is_empty() { "" } else { " = " };
        format!("{}{equals}{} {}", defs.join(", "), self.name, rest.join(", "))
    }
}

pub struct OperandDescription {
    pub class: Option<&'static str>,
    pub tied_to: Option<usize>,
    pub own_type: Option<u8>,
    pub is_pc_relative: bool,
    pub is_predicate: bool,
    pub is_optional_def: bool,
    pub is_early_clobber: bool,
}

pub struct Tables {
    subtarget: Arc<Subtarget>,
    file: RegisterFile,
}

pub(super) fn open(text: &str, settings: &Settings) -> Result<Document, String> {
    Document::open(text, settings, Keep::LastStage).map_err(|error| format!("{error:?}"))
}

impl Tables {
    pub fn new(settings: &Settings) -> Result<Self, String> {
        let document = open("name: f\nbody: |\n  bb.0:\n", settings)?;
        let function = &document.last_stage().file.functions[0];
        let (subtarget, scale) =
            (function.subtarget.clone(), function.isa().convention(function).scale);
        Ok(Self { file: RegisterFile::new(subtarget.clone(), scale), subtarget })
    }

    /// Of the target's own opcodes, those that `patterns` name.
    pub fn opcodes_with_meanings(&self, patterns: &str) -> Vec<Description> {
        let target = self.subtarget.target;
        let mut opcodes = Vec::from_iter(families::members(target, patterns));
        opcodes
            .retain(|&it| !target.is_shared_opcode(it) && Meanings::of(target).get(it).is_some());
        opcodes.sort();
        opcodes.dedup();
        opcodes.into_iter().map(|opcode| self.describe(opcode)).collect()
    }

    pub fn members(&self, class: &str) -> Vec<&'static str> {
        let target = self.subtarget.target;
        let members = target.class_named(class).into_iter().flat_map(|class| target.members(class));
        members
            .filter(|&reg| !target.is_artificial_reg(reg))
            .map(|reg| target.reg_name(reg))
            .collect()
    }

    /// The `candidates` that have no bit outside the `holders`.
    pub fn lying_within(
        &mut self,
        candidates: &[&'static str],
        holders: &[&str],
    ) -> Vec<&'static str> {
        let target = self.subtarget.target;
        let mut spans =
            |name: &str| target.reg_named(name).map(|reg| self.file.spans(reg)).unwrap_or_default();
        let held = Vec::from_iter(holders.iter().flat_map(|name| spans(name)));
        let is_held = |name: &&str| spans(name).iter().all(|span| span.without(&held).is_empty());
        candidates.iter().copied().filter(is_held).collect()
    }

    /// The bytes of `holder` that belong to `other` too.
    pub fn shared_bytes(&mut self, holder: &str, other: &str) -> Option<std::ops::Range<usize>> {
        let (holder, other) = self.pair(holder, other)?;
        let (holder, other) = (*self.file.spans(holder).first()?, self.file.spans(other));
        let shared = other.iter().filter(|span| span.overlaps(holder));
        let start = shared.clone().map(|span| span.start).min()?.saturating_sub(holder.start);
        let end = shared.map(|span| span.end()).max()? - holder.start;
        Some(start as usize / 8..(end as usize).div_ceil(8))
    }

    pub fn is_return(&self, opcode: &str) -> bool {
        let target = self.subtarget.target;
        target.opcode_named(opcode).is_some_and(|it| target.info(it).is(OpcodeTrait::Return))
    }

    pub fn named_operand(&self, description: &Description, name: &str) -> Option<usize> {
        let target = self.subtarget.target;
        target.info(target.opcode_named(description.name)?).named_operand(name)
    }

    pub fn overlap(&self, first: &str, second: &str) -> bool {
        self.pair(first, second).is_some_and(|(a, b)| self.subtarget.target.regs_overlap(a, b))
    }

    pub fn contains(&self, whole: &str, part: &str) -> bool {
        self.pair(whole, part).is_some_and(|(a, b)| self.subtarget.target.reg_contains(a, b))
    }

    fn pair(&self, first: &str, second: &str) -> Option<(PhysReg, PhysReg)> {
        self.subtarget.target.reg_named(first).zip(self.subtarget.target.reg_named(second))
    }

    fn describe(&self, opcode: Opcode) -> Description {
        let target = self.subtarget.target;
        let info = target.info(opcode);
        let operand = |operand: OperandInfo| OperandDescription {
            class: self.subtarget.operand_class(operand).map(|class| target.class_name(class)),
            tied_to: operand.tied_to(),
            own_type: Some(operand.kind()).filter(|&kind| kind >= FIRST_OWN_TYPE),
            is_pc_relative: operand.kind() == PC_RELATIVE,
            is_predicate: operand.is_predicate(),
            is_optional_def: operand.is_optional_def(),
            is_early_clobber: operand.is_early_clobber(),
        };
        Description {
            name: target.opcode_name(opcode),
            def_count: info.def_count(),
            operands: info.operands().map(operand).collect(),
            implicit_defs: info.implicit_defs().map(|reg| target.reg_name(reg)).collect(),
            implicit_uses: info.implicit_uses().map(|reg| target.reg_name(reg)).collect(),
            target_flags: info.target_flags(),
            is_branch: info.is(OpcodeTrait::Branch) && !info.is(OpcodeTrait::IndirectBranch),
            is_predicable: info.is(OpcodeTrait::Predicable),
            is_variadic: info.is(OpcodeTrait::Variadic),
            may_load: info.is(OpcodeTrait::MayLoad),
            accesses_memory: info.is(OpcodeTrait::MayLoad) || info.is(OpcodeTrait::MayStore),
        }
    }
}
