//! Completes opcodes, classes, indexes, flags and physical registers.

use lanescope_protocol::explore::Completion;

use super::class_view::indexes_of;
use super::glossary::FLAGS;
use super::meaning::last_register;
use super::sheet::vreg_named;
use crate::mir::Function;
use crate::targets::SubIndex;

const MAX_COMPLETIONS: usize = 60;

/// `word` is what has been typed of a name, and `before` is its line up to there. The shortest come first.
pub fn completions(function: &Function, before: &str, word: &str) -> Vec<Completion> {
    let (target, subtarget) = (function.target(), &function.subtarget);
    let register = |suffix| {
        let name = last_register(before.strip_suffix(suffix)?);
        (name.starts_with('%') && !name.contains([' ', ','])).then_some(name)
    };
    let bits = |bits: u32| format!("{bits} bits");
    if let Some(name) = register('.') {
        let class = vreg_named(function, name).and_then(|reg| function[reg].class);
        let indexes: Vec<SubIndex> = match class {
            Some(class) => indexes_of(target, class).collect(),
            None if [
                "%bb",
                "%stack",
                "%fixed-stack",
                "%ir",
                "%ir-block",
                "%const",
                "%jump-table",
            ]
            .contains(&name) =>
            {
                Vec::new()
            }
            None => target.sub_indexes().collect(),
        };
        let named = indexes.into_iter().map(|index| (target.sub_index_name(index), index));
        matching(word, named, |index| format!("L{:X}", target.index_lanes(index).0))
    } else if register(':').is_some() || before.trim_end().ends_with("class:") {
        let named = target.classes().map(|class| (target.class_name(class), class));
        matching(word, named, |class| bits(subtarget.class_bits(class)))
    } else if before.ends_with('$') {
        matching(word, target.phys_regs().map(|reg| (target.reg_name(reg), ())), |()| String::new())
    } else if word.is_empty() || before.contains(['#', ';', '"']) || !before.ends_with(' ') {
        Vec::new()
    } else {
        // An instruction has one opcode, and nothing else before it starts with a capital.
        let has_opcode = before.split(' ').any(|word| word.starts_with(char::is_uppercase));
        let opcodes = target.opcodes().filter(|_| !has_opcode && !before.contains(": "));
        let opcodes = opcodes.map(|opcode| (target.opcode_name(opcode), "opcode"));
        let flags = FLAGS.iter().map(|flag| (flag.0, "flag"));
        matching(word, flags.chain(opcodes), String::from)
    }
}

fn matching<T>(
    word: &str,
    candidates: impl Iterator<Item = (&'static str, T)>,
    detail: impl Fn(T) -> String,
) -> Vec<Completion> {
    let mut found: Vec<(&str, T)> = candidates.filter(|(name, _)| name.starts_with(word)).collect();
    found.sort_by_key(|(name, _)| name.len());
    let completion =
        |(name, item): (&str, T)| Completion { label: name.into(), detail: detail(item) };
    found.into_iter().take(MAX_COMPLETIONS).map(completion).collect()
}
