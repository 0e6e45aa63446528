//! Is one function well formed?
//!
//! An *error* is what LLVM's verifier, with live intervals, rejects too. A *lint* is something that
//! it lets through and that is likely a mistake, or the trace of one.
//!
//! In LLVM: `MachineVerifier`.

mod bundles;
mod control_flow;
mod operands;
mod physical;
mod virtual_registers;

use lanescope_protocol::{Diagnostic, Severity};

use crate::mir::{Block, Function, Inst};

pub struct Finding {
    pub severity: Severity,
    pub place: Place,
    pub message: String,
    pub fix: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Place {
    Inst(Inst),
    Block(Block),
}

/// In the order of the text.
pub fn verify(function: &Function) -> Vec<Finding> {
    let mut report = Report { function, findings: Vec::new() };
    operands::check(function, &mut report);
    control_flow::check(function, &mut report);
    bundles::check(function, &mut report);
    physical::check(function, &mut report);
    virtual_registers::check(function, &mut report);
    let mut findings = report.findings;
    if findings.len() > 1 {
        let places = function.blocks().flat_map(|block| {
            [Place::Block(block)].into_iter().chain(function.insts(block).map(Place::Inst))
        });
        let order: rustc_hash::FxHashMap<Place, usize> = places.zip(0..).collect();
        findings.sort_by_key(|finding| order.get(&finding.place).copied());
        findings.dedup_by(|a, b| a.place == b.place && a.message == b.message);
    }
    findings
}

impl Finding {
    /// Placed where its instruction or block came from in the input.
    pub fn diagnostic(&self, function: &Function) -> Diagnostic {
        let span = match self.place {
            Place::Inst(inst) => function[inst].origin,
            Place::Block(block) => function[block].origin,
        };
        Diagnostic {
            severity: self.severity,
            span,
            message: self.message.clone(),
            help: self.fix.clone(),
        }
    }

    fn fix(&mut self, fix: impl Into<String>) {
        self.fix = Some(fix.into());
    }
}

impl From<Inst> for Place {
    fn from(inst: Inst) -> Self {
        Self::Inst(inst)
    }
}

impl From<Block> for Place {
    fn from(block: Block) -> Self {
        Self::Block(block)
    }
}

struct Report<'a> {
    function: &'a Function,
    findings: Vec<Finding>,
}

impl Report<'_> {
    fn error(&mut self, place: impl Into<Place>, message: String) -> &mut Finding {
        self.add(Severity::Error, place.into(), message)
    }

    fn lint(&mut self, place: impl Into<Place>, message: String) -> &mut Finding {
        self.add(Severity::Warning, place.into(), message)
    }

    /// LLVM checks liveness only under `tracksRegLiveness`. Without it, this is a lint.
    fn liveness_error(&mut self, place: impl Into<Place>, message: String) -> &mut Finding {
        let is_checked = self.function.properties.tracks_liveness;
        self.add(
            if is_checked { Severity::Error } else { Severity::Warning },
            place.into(),
            message,
        )
    }

    fn add(&mut self, severity: Severity, place: Place, message: String) -> &mut Finding {
        self.findings.push_mut(Finding { severity, place, message, fix: None })
    }
}
