//! Which blocks are worth duplicating, and safe to.
//!
//! In LLVM: `shouldTailDuplicate`.

use super::{DROPS_SUBREGS, KEEPS_SUBREGS};
use crate::isa::branches::{self, Exit};
use crate::mir::{Block, Function, Inst, RegOperand};
use crate::passes::Context;
use crate::targets::{Opcode, OpcodeTrait};
use crate::text::print::{block_name, operand_text};

const SIZE_LIMIT: usize = 2;
/// Each copy of an indirect branch is predicted on its own, which is worth more code.
const INDIRECT_SIZE_LIMIT: usize = 20;
/// With more predecessors and more successors than this, PHIs would grow with their product.
const EDGE_LIMIT: usize = 16;

#[derive(Clone, Copy)]
pub enum Plan {
    /// The block only jumps, so even conditional branches can go straight to its destination.
    Bypass,
    Copy,
}

pub enum Refusal {
    /// Most blocks: too plain a case for a remark.
    NoCandidate,
    Uncopyable(Inst),
    TooManyEdges,
    PartInPhi(Inst, RegOperand),
    ConditionalPredecessor(Block),
}

pub fn plan(function: &Function, context: &Context, tail: Block) -> Result<Plan, Refusal> {
    let data = &function[tail];
    let last = function.bundles_backward(tail).next();
    let is_indirect =
        last.is_some_and(|last| function.bundle_is(last, OpcodeTrait::IndirectBranch));
    let limit = match () {
        () if is_indirect => INDIRECT_SIZE_LIMIT,
        () if function.ir.is_optimized_for_size() => 1,
        () => SIZE_LIMIT,
    };
    let is_code = |&inst: &Inst| {
        !function[inst].is_phi()
            && function[inst].opcode != Opcode::BUNDLE
            && !function.is(inst, OpcodeTrait::Meta)
    };
    if function.insts(tail).filter(is_code).nth(limit).is_some()
        || data.successors().any(|successor| successor == tail)
        || branches::can_fall_through(function, tail)
        || last.is_some_and(|last| function.bundle_is(last, OpcodeTrait::Return))
    {
        return Err(Refusal::NoCandidate);
    }
    if let Some(inst) = function.insts(tail).find(|&inst| !is_copyable(function, inst)) {
        return Err(Refusal::Uncopyable(inst));
    }
    let has_phi = |block| function.phis(block).next().is_some();
    if data.predecessors().len().min(data.edges().len()) > EDGE_LIMIT
        && (has_phi(tail) || data.successors().any(has_phi))
    {
        return Err(Refusal::TooManyEdges);
    }
    let only_jumps = data.edges().len() == 1
        && function.insts(tail).find(|&inst| !function[inst].has_no_slot()).is_none_or(|first| {
            function.isa().is_unconditional_branch(function.target(), &function[first])
        });
    let conditional = data.predecessors().iter().find(|&&from| !only_leads_on(function, from));
    if let Some(&from) = conditional.filter(|_| !only_jumps && !is_indirect) {
        return Err(Refusal::ConditionalPredecessor(from));
    }
    let accepts_parts = context.has_variant(&DROPS_SUBREGS) || context.has_variant(&KEEPS_SUBREGS);
    match part_in_phi(function, tail).filter(|_| !accepts_parts) {
        Some(refusal) => Err(refusal),
        None => Ok(if only_jumps { Plan::Bypass } else { Plan::Copy }),
    }
}

/// Whether the block has one way out, which is a jump or its end.
pub fn only_leads_on(function: &Function, block: Block) -> bool {
    function[block].edges().len() == 1
        && matches!(function.isa().analyze_branch(function, block), Some(Exit::Always(_)))
}

fn is_copyable(function: &Function, inst: Inst) -> bool {
    use OpcodeTrait::{Call, Convergent, NotDuplicable, Return};
    let instruction = &function[inst];
    let has_label = ["pre-instr-symbol", "post-instr-symbol"]
        .into_iter()
        .any(|key| instruction.trailing(key).is_some());
    instruction.opcode == Opcode::CFI_INSTRUCTION
        || !(has_label
            || instruction.opcode == Opcode::INLINEASM_BR
            || instruction.opcode == Opcode::UNKNOWN
            || [NotDuplicable, Convergent, Call, Return]
                .into_iter()
                .any(|fact| function.is(inst, fact)))
}

fn part_in_phi(function: &Function, tail: Block) -> Option<Refusal> {
    let mut phis = function[tail].successors().flat_map(|successor| function.phis(successor));
    phis.find_map(|phi| {
        let (_, input) = function.phi_inputs_from(phi, tail).next()?;
        input.sub.is_part().then_some(Refusal::PartInPhi(phi, *input))
    })
}

impl Refusal {
    pub fn explain(self, function: &Function, context: &mut Context, tail: Block) {
        let inst = match self {
            Self::NoCandidate => None,
            Self::Uncopyable(inst) | Self::PartInPhi(inst, _) => Some(inst),
            _ => function.insts_backward(tail).next(),
        };
        let Some(inst) = inst else { return };
        context.remark(inst, || {
            let reason = match self {
                Self::PartInPhi(_, input) => format!(
                    "this PHI reads the sub-register `{}` from it, which LLVM has refused since 2015",
                    operand_text(function, &input)
                ),
                Self::ConditionalPredecessor(from) => {
                    format!("`{}` does not simply jump to it, so it would have to stay", block_name(function, from))
                }
                Self::TooManyEdges => "it has too many predecessors and successors for its PHIs".into(),
                _ => "this instruction may not be copied".into(),
            };
            format!("did not duplicate `{}`: {reason}", block_name(function, tail))
        });
    }
}
