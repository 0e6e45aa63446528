//! Reading and printing MIR.
//!
//! Reading has two steps, because the text may be what names the target: [`Outline::of`] finds the
//! parts of a file, and [`read`] builds its functions once the target's tables are at hand.

mod asm_flags;
mod body;
mod builder;
mod classes;
mod completion;
mod cursor;
mod diff;
mod header;
mod instruction;
pub mod intervals;
mod ir_module;
mod ir_objects;
mod legacy;
pub mod limits;
mod listing;
pub mod llc_flags;
pub mod log;
mod memory;
mod names;
mod operand;
mod outline;
mod preamble;
pub mod print;
mod register_list;
mod shape;
pub mod source;
pub mod standalone;
mod suggest;
mod yaml;

use std::sync::Arc;

use lanescope_protocol::Diagnostic;

pub use outline::{Outline, RunLine};
pub use suggest::did_you_mean;

use crate::mir::{Function, IrFunction};
use crate::targets::Subtarget;
use builder::Builder;

/// The functions of one `.mir` file.
#[derive(Clone, Default)]
pub struct MirFile {
    /// The embedded IR module, as it was written.
    pub ir_module: Option<Arc<str>>,
    pub functions: Vec<Function>,
}

/// Builds every function. If there is an error among the diagnostics, the result is incomplete.
pub fn read(
    outline: &Outline,
    mut subtarget_for: impl FnMut(&IrFunction) -> Arc<Subtarget>,
    diagnostics: &mut Vec<Diagnostic>,
) -> MirFile {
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
    for document in &outline.functions {
        let Some((name, span)) = header::name_of(document, diagnostics) else { continue };
        let function = start(name, span, diagnostics);
        let builder = Builder::new(function, &outline.ir_module, diagnostics, &mut instructions);
        functions.push(builder.build(document));
    }
    for listing in &outline.listings {
        let function = start(listing.name.clone(), listing.place, diagnostics);
        let builder = Builder::new(function, &outline.ir_module, diagnostics, &mut instructions);
        functions.push(builder.build_listing(listing));
    }
    MirFile { ir_module: outline.ir_module.text(), functions }
}

/// The old and the new side, if the input is a diff of MIR or of CHECK lines.
pub fn sides_of_diff(input: &str) -> Option<[String; 2]> {
    limits::INPUT.admit(input).ok()?;
    let lines = source::lines(input);
    let diff = diff::Diff::of(&lines)?;
    Some([diff::Side::Old, diff::Side::New].map(|side| source::joined(&diff.side(side))))
}
