//! Reading and printing MIR.
//!
//! Reading has two steps, because the text may be what names the target: [`Outline::of`] finds the
//! parts of a file, and [`read`] builds its functions once the target's tables are at hand.

mod body;
mod builder;
mod cursor;
mod header;
mod instruction;
mod ir_module;
pub mod llc_flags;
mod memory;
mod operand;
mod outline;
pub mod print;
mod source;
mod suggest;
mod yaml;

use std::sync::Arc;

use lanescope_protocol::Diagnostic;

pub use outline::Outline;
pub use suggest::did_you_mean;

use crate::mir::{Function, IrFunction};
use crate::target::Subtarget;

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
    let mut names = rustc_hash::FxHashSet::default();
    for document in &outline.functions {
        let Some((name, span)) = header::name_of(document, diagnostics) else { continue };
        if !names.insert(name.clone()) {
            diagnostics.push(
                Diagnostic::error(format!("there is already a function named `{name}`")).at(span),
            );
        }
        let ir = outline.ir_module.function(&name);
        let mut function = Function::new(name, subtarget_for(&ir));
        function.ir = Arc::new(ir);
        functions
            .push(builder::Builder::new(function, &outline.ir_module, diagnostics).build(document));
    }
    MirFile { ir_module: outline.ir_module.text(), functions }
}
