//! What a word of MIR means: a flag, an opcode, a register, a class, an index or a mask.

use lanescope_protocol::explore::{Meaning, abbreviate};

use super::glossary::definition;
use super::sheet::vreg_named;
use crate::mir::{Function, VReg};
use crate::targets::{LaneLayout, LaneMask, Opcode, OpcodeTrait, PhysReg, RegClass, SubIndex};

const LISTED_NAMES: usize = 12;

const TRAITS: [(OpcodeTrait, &str); 10] = [
    (OpcodeTrait::Call, "calls"),
    (OpcodeTrait::Return, "returns"),
    (OpcodeTrait::Branch, "branches"),
    (OpcodeTrait::Terminator, "ends a block"),
    (OpcodeTrait::MayLoad, "may load"),
    (OpcodeTrait::MayStore, "may store"),
    (OpcodeTrait::SideEffects, "has side effects"),
    (OpcodeTrait::Commutable, "commutes"),
    (OpcodeTrait::Rematerializable, "may be rematerialised"),
    (OpcodeTrait::Convergent, "is convergent"),
];

/// `before` is the text of the line up to the word.
pub fn meaning(function: &Function, before: &str, word: &str) -> Option<Meaning> {
    let target = function.target();
    let (kind, sentences) = if let Some(opcode) = target.opcode_named(word) {
        ("opcode", opcode_facts(function, opcode))
    } else if let Some(definition) = definition(word) {
        ("keyword", vec![definition.into()])
    } else if let Some(name) = word.strip_prefix('$') {
        ("physical register", physical_facts(function, target.reg_named(name)?))
    } else if word.starts_with('%') {
        ("virtual register", virtual_facts(function, vreg_named(function, word)?))
    } else if let Some(digits) = word.strip_prefix("0x") {
        let lanes = LaneMask(u64::from_str_radix(digits, 16).ok()?);
        let reg = target.reg_named(last_register(before.strip_suffix(':')?).strip_prefix('$')?)?;
        ("lane mask", mask_facts(function, reg, lanes))
    } else if let Some(index) = target.sub_index_named(word).filter(|_| before.ends_with('.')) {
        ("sub-register index", index_facts(function, index))
    } else if let Some(class) = target.class_named(word) {
        ("register class", class_facts(function, class))
    } else {
        let mask = target.mask_named(word)?;
        let kept = target.phys_regs().filter(|&reg| target.mask_preserves(mask, reg));
        let smallest = kept.filter(|&reg| target.sub_regs(reg).next().is_none());
        let kept = listed(smallest.map(|reg| format!("${}", target.reg_name(reg))));
        ("register mask", vec![format!("The call overwrites every register but {kept}.")])
    };
    Some(Meaning { title: format!("`{}` {kind}", abbreviate(word)), formula: None, sentences })
}

/// The register that a text ends with, if it ends with one.
pub fn last_register(text: &str) -> &str {
    text.rfind(['%', '$']).map_or("", |start| &text[start..])
}

fn listed(names: impl Iterator<Item = String>) -> String {
    let names: Vec<String> = names.collect();
    let quoted = names.iter().take(LISTED_NAMES).map(|name| format!("`{}`", abbreviate(name)));
    let list = quoted.collect::<Vec<_>>().join(", ");
    match names.len() {
        0 => "none".into(),
        1..=LISTED_NAMES => list,
        count => format!("{list} and {} more", count - LISTED_NAMES),
    }
}

fn opcode_facts(function: &Function, opcode: Opcode) -> Vec<String> {
    let target = function.target();
    if let Some(definition) = definition(target.opcode_name(opcode)) {
        return vec![definition.into()];
    }
    let info = target.info(opcode);
    let operands: Vec<String> = info
        .operands()
        .map(|operand| {
            let class = function.subtarget.operand_class(operand);
            let kind = class.map_or("value", |class| target.class_name(class));
            let tie = operand.tied_to().map(|def| format!("(tied-def {def})")).unwrap_or_default();
            format!("{}{kind}{tie}", if operand.is_early_clobber() { "early-clobber " } else { "" })
        })
        .collect();
    let (defs, uses) = operands.split_at(info.def_count().min(operands.len()));
    let mut facts = Vec::new();
    let mut list = |verb: &str, names: Vec<String>| {
        if !names.is_empty() {
            facts.push(format!("{verb} {}.", listed(names.into_iter())));
        }
    };
    let name = |reg| format!("${}", target.reg_name(reg));
    list("Writes", defs.to_vec());
    list("Takes", uses.to_vec());
    list("Also writes", info.implicit_defs().map(name).collect());
    list("Also reads", info.implicit_uses().map(name).collect());
    let traits: Vec<&str> =
        TRAITS.iter().filter(|fact| info.is(fact.0)).map(|fact| fact.1).collect();
    if !traits.is_empty() {
        facts.push(format!("It {}.", traits.join(", ")));
    }
    facts
}

fn physical_facts(function: &Function, reg: PhysReg) -> Vec<String> {
    let target = function.target();
    let units = target.units(reg).map(|unit| target.reg_name(target.unit_root(unit)).into());
    let mut facts =
        vec![format!("It overlaps whatever shares one of its units: {}.", listed(units))];
    if function.is_reserved(reg) {
        facts.push("It is reserved: never allocated, and live everywhere.".into());
    }
    facts
}

fn virtual_facts(function: &Function, reg: VReg) -> Vec<String> {
    let (defs, reads) = (function.defs_of(reg).len(), function.users(reg).count());
    let instructions = if defs == 1 { "instruction" } else { "instructions" };
    let mut facts = vec![format!("Written by {defs} {instructions}, and read by {reads}.")];
    if let Some(class) = function[reg].class {
        facts.push(format!("Its class is `{}`.", function.target().class_name(class)));
        facts.extend(class_facts(function, class));
    }
    facts
}

fn class_facts(function: &Function, class: RegClass) -> Vec<String> {
    let (target, subtarget) = (function.target(), &function.subtarget);
    let (count, bits) = (target.member_count(class), subtarget.class_bits(class));
    let lanes = target.class_lanes(class);
    let mut facts = vec![format!("{count} registers of {bits} bits, with the lanes `L{lanes}`.")];
    let parts = LaneLayout::new(subtarget, class).parts(&[]);
    if parts.len() > 1 {
        facts.push(format!(
            "Its sub-registers are {}.",
            listed(parts.into_iter().map(|part| part.1))
        ));
    }
    facts
}

fn index_facts(function: &Function, index: SubIndex) -> Vec<String> {
    let lanes = function.target().index_lanes(index);
    let size = function.subtarget.index_bits(index).1;
    let size = size.map_or("a sub-register".into(), |bits| format!("{bits} bits"));
    vec![
        format!("Names {size} of a register, with the lane mask `L{lanes}`."),
        "Two sub-registers overlap exactly when their masks share a bit.".into(),
    ]
}

fn mask_facts(function: &Function, reg: PhysReg, lanes: LaneMask) -> Vec<String> {
    let target = function.target();
    let units = |is_live: bool| {
        let chosen = target.units_with_lanes(reg).filter(|unit| unit.1.overlaps(lanes) == is_live);
        listed(chosen.map(|(unit, _)| target.reg_name(target.unit_root(unit)).into()))
    };
    vec![format!("Live on entry: {}.", units(true)), format!("Undefined: {}.", units(false))]
}
