//! `SUBREG_TO_REG` claims that its source's def also set the rest of a wider register. A join
//! deletes it, and the claim with it, unless the def is made to say so itself.

use super::pair::{CopyOperands, VirtualPair};
use super::state::Coalescer;
use crate::analysis::components::reaching_defs;
use crate::mir::{Inst, RegFlags, RegOperand, VReg};
use crate::passes::Variant;
use crate::targets::{Opcode, SubIndex};
use crate::text::print::operand_text;

pub const IMPLICIT_DEF: Variant = Variant {
    name: "subreg-to-reg-implicit-def",
    summary: "Fix: a joined SUBREG_TO_REG leaves an implicit-def of the whole register on its source's def.",
};

/// In the joined register, `def` names the sub-register `named` but sets `set`.
pub struct Claim {
    def: Inst,
    named: SubIndex,
    set: SubIndex,
}

impl Coalescer<'_, '_> {
    /// The sub-register of its destination that a copy claims to set, if that is to be kept. A `COPY` has
    /// such a claim from an earlier join.
    pub(super) fn claimed_part(&self, copy: Inst) -> Option<SubIndex> {
        let instruction = &self.function()[copy];
        let to = instruction.reg(0).filter(|_| self.context.has_variant(&IMPLICIT_DEF))?;
        let restated = instruction.defs().find(|def| def.is_implicit() && def.reg == to.reg);
        restated.or((instruction.opcode == Opcode::SUBREG_TO_REG).then_some(to)).map(|def| def.sub)
    }

    /// The claims that would vanish with these copies.
    pub(super) fn claims_of(&self, copies: &[Inst], pair: &VirtualPair) -> Vec<Claim> {
        let (function, mut claims) = (self.function(), Vec::new());
        for &inst in copies {
            let Some(claimed) = self.claimed_part(inst) else { continue };
            let Some(copy) = CopyOperands::of(function, inst) else { continue };
            let Some((to, from)) = copy.virtual_registers() else { continue };
            let member = if to == pair.source.reg { pair.source } else { pair.destination };
            let joined = |index| function.target().compose(member.place, index);
            let (slots, source) = (self.editor.slots(), &self.editor.interval(from).main);
            let value = source.value_at(slots.of(inst)).into_iter();
            let defs = value.flat_map(|value| reaching_defs(function, slots, source, value));
            let is_free =
                |&def: &Inst| !self.editor.interval(to).main.is_live_at(slots.of(def).dead());
            let claim = |def| Claim { def, named: joined(copy.to.sub), set: joined(claimed) };
            claims.extend(defs.filter(is_free).map(claim));
        }
        claims
    }

    pub(super) fn state_claims(&mut self, reg: VReg, claims: Vec<Claim>) {
        for Claim { def, named, set } in claims {
            let function = self.function();
            let is_named = |operand: &RegOperand| operand.is_use() || operand.sub == named;
            if function.contains(def) && function[def].operands_of(reg).all(is_named) {
                self.state_claim(def, reg, set);
            }
        }
    }

    pub(super) fn state_claim(&mut self, def: Inst, reg: VReg, set: SubIndex) {
        let Some(&written) = self.function()[def].operands_of(reg).find(|it| it.is_def()) else {
            return;
        };
        let mut whole = RegOperand::def(reg).part(set).with(RegFlags::IMPLICIT);
        whole.flags.set(RegFlags::UNDEF, set.is_part() && written.is_undef());
        self.editor.edit(def, |instruction| instruction.operands.push(whole.into()));
        self.remark(def, |editor| {
            let whole = operand_text(editor.function(), &whole);
            format!("added `implicit-def {whole}`: a `SUBREG_TO_REG` said that this sets all of it")
        });
    }
}
