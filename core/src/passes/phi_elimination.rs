//! `phi-node-elimination`: replaces each PHI by copies through a new register.
//!
//! Each predecessor copies its value into the new register, and the PHI's block copies it out.
//! Going through a register of its own is what lets the PHIs of a block still read in parallel.
//!
//! In LLVM: `PHIElimination`.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Context, Form, Note, Pass};
use crate::isa::copies;
use crate::mir::{
    Block, Function, Inst, Instruction, Operand, Position, RegFlags, RegOperand, VReg,
};
use crate::targets::{Opcode, RegClass};
use crate::text::print::register_name;

pub const PASS: Pass = Pass {
    name: "phi-node-elimination",
    aliases: &[],
    summary: "Leaves SSA form: each PHI becomes a copy in every predecessor and one in its own block.",
    needs: Form::Any,
    variants: &[],
    run,
};

#[derive(Default)]
struct Lowering {
    /// The register that already carries these inputs. Such copies run on edges that do not lead to
    /// the PHI, so equal PHIs share them.
    carriers: FxHashMap<(Option<RegClass>, Vec<Operand>), VReg>,
    /// `IMPLICIT_DEF`s that a PHI read.
    undefined_inputs: Vec<(VReg, Inst)>,
}

fn run(function: &mut Function, context: &mut Context) -> Result<(), Note> {
    let mut lowering = Lowering::default();
    for block in function.blocks().collect::<Vec<_>>() {
        let phis: Vec<Inst> = function.phis(block).collect();
        if phis.is_empty() {
            continue;
        }
        let mut position = copies::past_block_start(function, function.after_phis(block));
        // What the position follows, if that is not a PHI. Copies for a loop's back edge may come to stand after it.
        let anchor =
            function.insts(block).take_while(|&inst| Position::Before(inst) != position).last();
        for phi in phis {
            if let Some(anchor) = anchor {
                position = function.after(anchor);
            }
            lowering.lower(function, context, phi, position)?;
        }
    }
    for (reg, inst) in lowering.undefined_inputs {
        if function.contains(inst) && function.users(reg).next().is_none() {
            function.remove(inst);
        }
    }
    if let Some(phi) = function.first_phi() {
        return Err(Note {
            inst: Some(phi),
            message: "this PHI is not at the start of its block".into(),
        });
    }
    function.properties.is_ssa = false;
    function.properties.no_phis = true;
    Ok(())
}

impl Lowering {
    fn lower(
        &mut self,
        function: &mut Function,
        context: &mut Context,
        phi: Inst,
        position: Position,
    ) -> Result<(), Note> {
        let (original, block) = (function[phi].clone(), function.block_of(phi));
        let malformed = || Note {
            inst: Some(phi),
            message:
                "a PHI defines a virtual register, from pairs of a virtual register and a block"
                    .into(),
        };
        let result = original.reg(0).and_then(|def| def.reg.virt()).ok_or_else(malformed)?;
        let inputs =
            original.phi_inputs().map(|(_, value, from)| Some((value.reg.virt()?, *value, from)));
        let inputs: Vec<(VReg, RegOperand, Block)> = inputs
            .collect::<Option<_>>()
            .filter(|inputs: &Vec<_>| 2 * inputs.len() + 1 == original.operands.len())
            .ok_or_else(malformed)?;

        if inputs.iter().all(|(reg, value, _)| is_undefined(function, *reg, value)) {
            context.remark(phi, || {
                "every input of this PHI is undefined, so it became an IMPLICIT_DEF".into()
            });
            function.insert(
                position,
                Instruction::implicit_def(RegOperand::def(result)).made_for(&original),
            );
            function.remove(phi);
            return Ok(());
        }
        let predecessors = function[block].predecessors();
        let is_shareable = predecessors.len() > 1
            && predecessors.iter().all(|&from| function[from].edges().len() > 1);
        let key = is_shareable.then(|| {
            (function[result].class, original.operands[1..].iter().map(without_flags).collect())
        });
        let shared = key.as_ref().and_then(|key| self.carriers.get(key)).copied();
        let carrier = shared.unwrap_or_else(|| function.add_vreg_like(result));
        self.carriers.extend(key.map(|key| (key, carrier)));
        context.remark(phi, || {
            let how = if shared.is_some() {
                "shares with an equal PHI the copies to"
            } else {
                "became a copy in each predecessor to"
            };
            format!(
                "this PHI {how} `{}`, and a copy from it here",
                register_name(function, carrier)
            )
        });
        let position = function.isa().phi_destination_copy_position(
            function,
            phi,
            position,
            (result, carrier),
        );
        function.insert(
            position,
            Instruction::copy(RegOperand::def(result), RegOperand::read(carrier))
                .made_for(&original),
        );
        function.remove(phi);
        let mut served = FxHashSet::default();
        for &(reg, value, from) in
            inputs.iter().rev().filter(|input| shared.is_none() && served.insert(input.2))
        {
            let position = copies::edge_position(function, from, block, reg);
            if let Some(inst) = self.feed(function, position, carrier, (reg, value)) {
                function.edit(inst, |copy| copy.origin = original.origin);
            }
        }
        Ok(())
    }

    /// Makes `carrier` hold the input at `position`. Returns the new instruction, if it took one.
    fn feed(
        &mut self,
        function: &mut Function,
        position: Position,
        carrier: VReg,
        (reg, value): (VReg, RegOperand),
    ) -> Option<Inst> {
        let def = function.only_def(reg);
        if let Some(terminator) =
            def.filter(|&def| function.isa().is_unspillable_terminator(function[def].opcode))
        {
            function.edit(terminator, |instruction| {
                instruction.operands[0] = RegOperand::def(carrier).into()
            });
            return None;
        }
        if is_undefined(function, reg, &value) {
            self.undefined_inputs.extend(
                def.filter(|&def| function[def].opcode == Opcode::IMPLICIT_DEF)
                    .map(|def| (reg, def)),
            );
            return Some(
                function.insert(position, Instruction::implicit_def(RegOperand::def(carrier))),
            );
        }
        let (position, copy) = function.isa().create_phi_source_copy(
            function,
            position,
            RegOperand::def(carrier),
            RegOperand::read(reg).part(value.sub),
        );
        Some(function.insert(position, copy))
    }
}

fn is_undefined(function: &Function, reg: VReg, value: &RegOperand) -> bool {
    value.is_undef()
        || function.defs_of(reg).iter().all(|&def| function[def].opcode == Opcode::IMPLICIT_DEF)
}

/// `undef` stays, because it changes what the input is.
fn without_flags(operand: &Operand) -> Operand {
    operand.reg().map_or_else(
        || operand.clone(),
        |value| RegOperand { flags: value.flags & RegFlags::UNDEF, ..*value }.into(),
    )
}
