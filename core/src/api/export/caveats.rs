//! What Lanescope takes and llc 22 does not, as sentences for an exported file.

use std::collections::BTreeSet;

use lanescope_protocol::Settings;

use crate::mir::{Function, InstFlags, Operand};
use crate::passes;
use crate::targets::Opcode;
use crate::text::MirFile;
use crate::verify::verify;

/// Flags that Lanescope knows from later releases.
const NEWER_FLAGS: [&str; 1] = ["lr-split"];

/// Takes out the keys and flags that llc 22 refuses. Says so, and names what it will still refuse.
pub fn fit_for_llc(file: &mut MirFile) -> Vec<String> {
    let (mut dropped, mut lacking) = (BTreeSet::new(), BTreeSet::new());
    let mut rejected = None;
    for function in &mut file.functions {
        drop_newer_syntax(function, &mut dropped);
        lacking.extend(unknown_to_llc(function));
        rejected = rejected.or_else(|| {
            let mut findings = verify(function).into_iter().map(|it| it.diagnostic(function));
            Some((function.name.clone(), findings.find(|it| it.is_error())?.message))
        });
    }
    let listed =
        |names: &BTreeSet<String>| Vec::from_iter(names.iter().take(8).cloned()).join("`, `");
    let mut notes = Vec::new();
    if !dropped.is_empty() {
        notes
            .push(format!("Left out, because llc 22 does not read it, is `{}`.", listed(&dropped)));
    }
    if dropped.contains("assigned-phys") {
        notes.push(
            "So the allocation is lost. llc runs `virtregrewriter` only after its own `greedy`."
                .into(),
        );
    }
    if !lacking.is_empty() {
        notes.push(format!("llc 22 will refuse this file, for its `{}`.", listed(&lacking)));
    }
    notes.extend(
        rejected.map(|(name, error)| format!("llc's verifier will reject `{name}` ({error}).")),
    );
    notes
}

fn drop_newer_syntax(function: &mut Function, dropped: &mut BTreeSet<String>) {
    for reg in function.vregs() {
        let data = &mut function[reg];
        dropped.extend(data.assigned.take().map(|_| "assigned-phys".into()));
        dropped.extend(data.split_from.take().map(|_| "split-from".into()));
        dropped.extend(data.unknown_keys.drain(..).map(|(key, _)| key));
    }
    let with_flag = |word: &'static str| Some((word, InstFlags::from_keyword(word)?));
    let newer = Vec::from_iter(NEWER_FLAGS.into_iter().filter_map(with_flag));
    for inst in function.all_insts().collect::<Vec<_>>() {
        function.edit(inst, |instruction| {
            for &(word, flag) in &newer {
                dropped.extend(instruction.flags.contains(flag).then(|| word.into()));
                instruction.flags.remove(flag);
            }
            if instruction.annotations.is_some() {
                dropped.extend(instruction.annotations_mut().unknown_flags.drain(..));
            }
        });
    }
}

/// Opcodes that LLVM 22 lacks or gives other operands, and references to blocks of a missing module.
fn unknown_to_llc(function: &Function) -> impl Iterator<Item = String> {
    let instructions = function.all_insts().map(|inst| &function[inst]);
    instructions.filter_map(|instruction| {
        let is_block_address = |operand: &Operand| {
            matches!(operand.unflagged(), Operand::Symbol(it) if it.text.starts_with("blockaddress"))
        };
        if instruction.opcode == Opcode::UNKNOWN || instruction.flags.contains(InstFlags::OPAQUE) {
            return Some(instruction.name(function.target()).into());
        }
        let has_ir_blocks = || function.blocks().any(|block| {
            function[block].attributes.iter().any(|it| it.starts_with("ir-block-address-taken"))
        });
        (instruction.operands.iter().any(is_block_address) && !has_ir_blocks())
            .then(|| "blockaddress".into())
    })
}

pub fn of_variants(variants: &[String]) -> Option<String> {
    let names = variants.join(",");
    (!variants.is_empty())
        .then(|| format!("llc has no variants, so `--variant={names}` is left out."))
}

/// Why llc may not print what a test's CHECK lines expect.
pub fn of_expectation(settings: &Settings, is_from_elsewhere: bool) -> Option<String> {
    let allocates =
        |name: &String| passes::named(name).is_some_and(|it| it.name == passes::ALLOCATOR);
    let note = match is_from_elsewhere {
        true if settings.passes.is_empty() => {
            "This test will fail until `-run-pass=none` names the pass that made the expected output."
        }
        true => {
            "The expected output is from elsewhere. An llc of another version, or one that lacks \
             the IR or the analyses that it had, may give another."
        }
        false if settings.passes.iter().any(allocates) => {
            "This test may fail, as llc's `greedy` can choose other registers than Lanescope's. \
             Run utils/update_mir_test_checks.py on it."
        }
        false => return None,
    };
    Some(note.into())
}
