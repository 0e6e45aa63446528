//! Reading MIR and llc's dumps, as LLVM's `MIRParser` and `MIParser` do.
//!
//! Reading has two steps, because the text may be what names the target: [`Outline::of`] finds the
//! parts of a file, and [`read`] builds its functions once the target's tables are at hand.

mod asm_flags;
mod body;
mod builder;
mod classes;
mod completion;
mod data;
mod function;
mod header;
mod instruction;
pub mod intervals;
mod legacy;
mod memory;
mod names;
mod notes;
mod operand;
pub mod outline;
mod preamble;
mod register_list;
mod yaml;

use std::sync::Arc;

use lanescope_protocol::Diagnostic;

use self::builder::Builder;
use self::data::ModuleData;
use self::outline::Outline;
use super::file::MirFile;
use super::paste::pasted::Pasted;
use crate::mir::{Extent, Function, IrFunction};
use crate::targets::Subtarget;

/// Builds every function. If there is an error among the diagnostics, the result is incomplete.
pub fn read(
    outline: &Outline,
    mut subtarget_for: impl FnMut(&IrFunction) -> Arc<Subtarget>,
    diagnostics: &mut Vec<Diagnostic>,
) -> MirFile {
    let earlier = diagnostics.len();
    diagnostics.extend(outline.diagnostics.iter().cloned());
    let mut functions: Vec<Function> = Vec::new();
    let mut instructions = 0;
    let mut names = rustc_hash::FxHashSet::default();
    let mut start = |name: String, span, diagnostics: &mut Vec<Diagnostic>| {
        if !names.insert(name.clone()) {
            diagnostics.push(
                Diagnostic::error(format!("there is already a function named `{name}`")).at(span),
            );
        }
        let ir = outline.ir_module.function(&name);
        let mut function = Function::new(name, subtarget_for(&ir));
        function.ir = Arc::new(ir);
        function
    };
    let shared = std::cell::OnceCell::new();
    let module_data = |function: &Function| {
        shared.get_or_init(|| {
            ModuleData::new(outline.ir_module.joined(), function.subtarget.data_layout.clone())
        })
    };
    for document in &outline.functions {
        let Some((name, span)) = header::name_of(document, diagnostics) else { continue };
        let function = start(name, span, diagnostics);
        let builder = Builder::new(function, &outline.ir_module, diagnostics, &mut instructions);
        let mut function = builder.build(document);
        function.data = module_data(&function).of_document(&function);
        functions.push(function);
    }
    for listing in &outline.listings {
        let function = start(listing.name.clone(), listing.place, diagnostics);
        let builder = Builder::new(function, &outline.ir_module, diagnostics, &mut instructions);
        let mut function = builder.build_listing(listing);
        function.data = module_data(&function).of_dump(&listing.preamble);
        functions.push(function);
    }
    let mut found = diagnostics.split_off(earlier);
    if functions.iter().filter(|function| function.extent != Extent::Whole).count() > 1 {
        notes::summarize(&mut found);
    }
    diagnostics.extend(found.into_iter().map(|found| outline.pasted.placed(found)));
    if outline.pasted.has_moved() {
        functions.iter_mut().for_each(|function| restore_origins(function, outline.pasted));
    }
    MirFile { ir_module: outline.ir_module.text(), functions }
}

/// Makes every origin a place in the text as it was pasted.
fn restore_origins(function: &mut Function, pasted: &Pasted) {
    for block in function.blocks().collect::<Vec<_>>() {
        function[block].origin = function[block].origin.map(|span| pasted.original(span));
    }
    for inst in function.all_insts().collect::<Vec<_>>() {
        function.edit(inst, |it| it.origin = it.origin.map(|span| pasted.original(span)));
    }
}
