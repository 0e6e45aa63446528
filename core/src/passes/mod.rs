//! The passes. Adding one takes a module and a line in [`REGISTRY`].

mod coalescer;
mod copy_propagation;
mod dead_instructions;
mod dead_lanes;
mod greedy;
mod implicit_defs;
mod load_store;
mod phi_elimination;
mod rename_subregs;
mod rewriter;
mod tail_duplication;
mod two_address;

pub use greedy::COVERING_OVERLAPS;
use lanescope_protocol::Settings;

use crate::analysis::intervals::Liveness;
use crate::mir::{Function, Inst};
use crate::text::print::register_name;

/// The one pass whose output is not meant to be llc's, since many allocations are right.
pub const ALLOCATOR: &str = greedy::PASS.name;

/// Every pass, in the order of llc's pipeline.
pub const REGISTRY: &[Pass] = &[
    tail_duplication::PASS,
    load_store::PASS,
    dead_instructions::PASS,
    dead_lanes::PASS,
    implicit_defs::PASS,
    phi_elimination::PASS,
    two_address::PASS,
    coalescer::PASS,
    rename_subregs::PASS,
    greedy::PASS,
    rewriter::PASS,
    copy_propagation::PASS,
];

pub struct Pass {
    /// What `-run-pass` calls it.
    pub name: &'static str,
    /// What `-passes` and older versions of llc call it.
    pub aliases: &'static [&'static str],
    /// One line for the page.
    pub summary: &'static str,
    pub needs: Form,
    pub variants: &'static [Variant],
    run: fn(&mut Function, &mut Context) -> Result<(), Note>,
}

/// A changed decision inside a pass: a defect that LLVM once had, a workaround, or a fix.
pub struct Variant {
    pub name: &'static str,
    /// One line for the page.
    pub summary: &'static str,
}

/// The kind of function that a pass can take.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Any,
    Ssa,
    NoPhis,
    NoVirtualRegisters,
}

/// A sentence about an instruction, which may since have been removed: a remark, or a pass's error.
#[derive(Clone, Debug)]
pub struct Note {
    pub inst: Option<Inst>,
    pub message: String,
}

/// What a pass has besides the function.
pub struct Context<'a> {
    pub settings: &'a Settings,
    /// Absent if nobody will read them.
    pub remarks: Option<Vec<Note>>,
    /// What the pass before left. Its slots have gaps, so a pass that measures distances renumbers it.
    pub inherited: Option<Liveness>,
    /// The liveness of the pass's output, if the pass has it anyway.
    pub left: Option<Liveness>,
}

impl<'a> Context<'a> {
    pub fn new(settings: &'a Settings, keeps_remarks: bool, inherited: Option<Liveness>) -> Self {
        Self { settings, remarks: keeps_remarks.then(Vec::new), inherited, left: None }
    }

    pub fn remark(&mut self, inst: Inst, message: impl FnOnce() -> String) {
        if let Some(remarks) = &mut self.remarks {
            remarks.push(Note { inst: Some(inst), message: message() });
        }
    }

    pub fn has_variant(&self, variant: &Variant) -> bool {
        self.settings.variants.iter().any(|name| name == variant.name)
    }
}

pub fn named(name: &str) -> Option<&'static Pass> {
    REGISTRY.iter().find(|pass| pass.name == name || pass.aliases.contains(&name))
}

impl Pass {
    /// After an error, the function may be half changed.
    pub fn run(&self, function: &mut Function, context: &mut Context) -> Result<(), Note> {
        match self.objection(function) {
            Some((inst, reason)) => {
                Err(Note { inst: Some(inst), message: format!("`{}` {reason}", self.name) })
            }
            None => (self.run)(function, context),
        }
    }

    fn objection(&self, function: &Function) -> Option<(Inst, String)> {
        match self.needs {
            Form::Any => None,
            Form::Ssa => function.first_def_outside_ssa().map(|(reg, inst)| {
                let name = register_name(function, reg);
                (inst, format!("needs SSA form, but `{name}` has a second or a partial def; run it before `phi-node-elimination`"))
            }),
            Form::NoPhis => function.first_phi().map(|phi| (phi, "cannot take a PHI; run `phi-node-elimination` first".into())),
            Form::NoVirtualRegisters => {
                let has_virtual = |&inst: &Inst| !function[inst].is_debug() && function[inst].regs().any(|operand| operand.reg.virt().is_some());
                let reason = "cannot take virtual registers; run `greedy` and `virtregrewriter` first";
                function.all_insts().find(has_virtual).map(|inst| (inst, reason.into()))
            }
        }
    }
}
