//! Replacing a copy with the cheap instruction that computed its source.
//!
//! In LLVM: `RegisterCoalescer::reMaterializeDef`.

use super::obstacle::Declined;
use super::pair::{CopyOperands, Pair, VirtualPair};
use super::state::Coalescer;
use crate::analysis::effects::only_computes;
use crate::analysis::physical::is_unit_live_after;
use crate::analysis::remat::{changed_inputs, is_rematerializable, rematerialized};
use crate::mir::{Inst, Instruction, Operand, Position, RegFlags, RegOperand, VReg};
use crate::passes::Variant;
use crate::targets::{Opcode, PhysReg, RegClass, SubIndex};
use crate::text::print::operand_text;

pub const IGNORES_LANES: Variant = Variant {
    name: "remat-ignores-lanes",
    summary: "Defect: rematerialises the register's latest def, whichever lanes it wrote.",
};

pub const PAST_IMPLICIT_USES: Variant = Variant {
    name: "remat-past-implicit-uses",
    summary: "Defect: rematerialises although an implicit input, such as $m0, has changed.",
};

pub const SAME_INDEX: Variant = Variant {
    name: "remat-same-index",
    summary: "Workaround: rematerialises only if the def and the copy's source have the same index.",
};

pub const BY_LANE: Variant = Variant {
    name: "remat-by-lane",
    summary: "Fix: finds the def of the copied lanes, and rematerialises that.",
};

/// A constant with more readers than this keeps its interval while its copies are replaced.
const MANY_READERS: usize = 100;

impl Coalescer<'_, '_> {
    pub(super) fn rematerialize(
        &mut self,
        copy: &CopyOperands,
        pair: &Pair,
    ) -> Result<(), Declined> {
        let source = copy.from.reg.virt().ok_or(Declined::NoCheapDef)?;
        let def = self.def_to_rematerialize(copy, source)?;
        let function = self.function();
        if function[copy.inst].defs().any(|def| def.reg.virt().is_some() && def.reads()) {
            return Err(Declined::DoesNotFit);
        }
        let remat =
            rematerialized(function, def, function.after(copy.inst)).made_for(&function[copy.inst]);
        let written = *remat.reg(0).ok_or(Declined::NoCheapDef)?;
        let new = match *pair {
            Pair::Virtual(pair) => {
                self.rematerialize_into_virtual(copy, pair, remat, written.sub)?
            }
            Pair::Physical { phys, .. } => {
                self.rematerialize_into_physical(copy, phys, remat, written)?
            }
        };
        self.remark(copy.inst, |editor| {
            let (function, slot) = (editor.function(), editor.slots().of(def).register());
            let (name, written) =
                (function[def].name(function.target()), operand_text(function, &written));
            format!("replaced this copy with the `{name}` that defines `{written}` at {slot}")
        });

        if self.function().users(source).next().is_none() && copy.is_full() {
            self.hand_over_debug_values(source, new);
        }
        if !self.has_one_def_and_readers(source) {
            let dead = self.reflag(source);
            self.eliminate_dead_defs(dead);
        }
        Ok(())
    }

    /// Such a register has no dead def, and that is known without its interval.
    fn has_one_def_and_readers(&self, reg: VReg) -> bool {
        let function = self.function();
        let reads = |user: Inst| function[user].operands_of(reg).any(RegOperand::reads);
        function.only_def(reg).is_some() && function.users(reg).any(reads)
    }

    fn def_to_rematerialize(&self, copy: &CopyOperands, source: VReg) -> Result<Inst, Declined> {
        let (function, slots) = (self.function(), self.editor.slots());
        let by_lane = self.context.has_variant(&BY_LANE);
        let def = match function.only_def(source) {
            Some(def) if copy.from.reads() => Some(def),
            _ if by_lane => self.def_of_copied_lanes(copy, source),
            _ => self.def_before(copy.inst, source),
        };
        let def = def.ok_or(Declined::NoCheapDef)?;
        if CopyOperands::of(function, def).is_some() {
            return Err(Declined::DefIsCopy);
        }
        let instruction = &function[def];
        let written = instruction.reg(0).filter(|written| written.reg == source.into());
        let is_plain = function.isa().is_as_cheap_as_a_move(function, def)
            && only_computes(function, def)
            && function.is_unbundled(def)
            && function.target().info(instruction.opcode).def_count() == 1;
        let written = *written.filter(|_| is_plain).ok_or(Declined::NoCheapDef)?;

        let unchecked = instruction.uses().filter(|input| input.is_implicit());
        let assumed = self
            .context
            .has_variant(&PAST_IMPLICIT_USES)
            .then(|| self.constants.assuming(unchecked.filter_map(|input| input.reg.phys())));
        let constants = assumed.as_ref().unwrap_or(&self.constants);
        let liveness = self.editor.liveness();
        let changed =
            changed_inputs(function, liveness, constants, def, slots.of(copy.inst)).next();
        if let Some(input) = changed {
            return Err(Declined::ChangedInput(*input));
        }
        if !is_rematerializable(function, constants, def) {
            return Err(Declined::NoCheapDef);
        }

        let gives_the_lanes = if by_lane {
            let target = function.target();
            !written.reads()
                || target.index_lanes(written.sub).covers(target.index_lanes(copy.from.sub))
        } else if self.context.has_variant(&SAME_INDEX) {
            written.sub == copy.from.sub
        } else {
            !written.reads() || self.context.has_variant(&IGNORES_LANES)
        };
        if gives_the_lanes { Ok(def) } else { Err(Declined::OtherLanes(written)) }
    }

    /// The instruction that gives `reg` the value which it has before `inst`, unless that is a PHI value.
    pub(super) fn def_before(&self, inst: Inst, reg: VReg) -> Option<Inst> {
        let (slots, range) = (self.editor.slots(), &self.editor.interval(reg).main);
        slots.inst_at(range.def(range.value_at(slots.of(inst))?))
    }

    /// The latest def that writes any of the copied lanes.
    fn def_of_copied_lanes(&self, copy: &CopyOperands, source: VReg) -> Option<Inst> {
        let (function, slots) = (self.function(), self.editor.slots());
        let copied = function.target().index_lanes(copy.from.sub);
        let mut defs = (self.editor.interval(source).subranges.iter())
            .filter(|part| part.lanes.overlaps(copied))
            .filter_map(|part| Some(part.range.def(part.range.value_at(slots.of(copy.inst))?)));
        if let Some(first) = defs.next().filter(|&first| defs.all(|def| def == first)) {
            return slots.inst_at(first);
        }
        let ends_search = |&def: &Inst| {
            let mut written = function[def].operands_of(source).filter(|operand| operand.is_def());
            written.any(|it| !it.reads() || function.target().index_lanes(it.sub).overlaps(copied))
        };
        std::iter::successors(self.def_before(copy.inst, source), |&def| {
            self.def_before(def, source)
        })
        .take(function.defs_of(source).len())
        .find(ends_search)
    }

    fn result_class(&self, instruction: &Instruction) -> Option<RegClass> {
        let function = self.function();
        function.subtarget.operand_class(function.target().info(instruction.opcode).operand(0)?)
    }

    fn rematerialize_into_virtual(
        &mut self,
        copy: &CopyOperands,
        pair: VirtualPair,
        mut remat: Instruction,
        written: SubIndex,
    ) -> Result<Inst, Declined> {
        let VirtualPair { mut destination, source, mut class, .. } = pair;
        let (target, result_class) = (self.function().target(), self.result_class(&remat));
        if source.place.is_part() && destination.place.is_part() {
            return Err(Declined::DoesNotFit);
        }
        let mut index = target.compose(source.place, written);
        // A def of just the copied sub-register needs no wider destination.
        let own_class = self.function()[destination.reg].class;
        if index.is_part()
            && index == destination.place
            && let Some(common) =
                result_class.zip(own_class).and_then(|(a, b)| target.common_sub_class(a, b))
        {
            (class, index, destination.place) = (common, SubIndex::WHOLE, SubIndex::WHOLE);
        }
        if let Some(result_class) = result_class {
            let sides = ((class, index), (result_class, SubIndex::WHOLE));
            let joined = self.function().subtarget.joined_class(sides.0, sides.1);
            class = joined.ok_or(Declined::DoesNotFit)?.class;
        }

        let claim = self.claimed_part(copy.inst).map(|it| target.compose(destination.place, it));
        remat.operands.retain(|it| {
            !it.reg().is_some_and(|it| it.is_def() && it.is_implicit() && it.reg.virt().is_some())
        });
        remat.operands[0] = RegOperand::def(destination.reg).into();
        let new = self.replace_copy(copy.inst, remat);
        self.editor.widen(destination, class);
        let mut def = RegOperand::def(destination.reg).part(index);
        def.flags.set(RegFlags::UNDEF, index.is_part());
        self.editor.edit(new, |instruction| instruction.operands[0] = def.into());
        if let Some(claim) = claim {
            self.state_claim(new, destination.reg, claim);
        }
        // The defect believes that it has defined the copied lanes.
        let has_gaps = index.is_part() && !self.context.has_variant(&IGNORES_LANES);
        if has_gaps && self.editor.flag_undefined_uses(destination.reg) {
            self.editor.flag_defs(destination.reg);
        }
        Ok(new)
    }

    /// `whole` stands for all of the source, so it may be wider than what the copy writes.
    fn rematerialize_into_physical(
        &mut self,
        copy: &CopyOperands,
        whole: PhysReg,
        mut remat: Instruction,
        written: RegOperand,
    ) -> Result<Inst, Declined> {
        let (function, target) = (self.function(), self.function().target());
        let wanted = copy.to.reg.phys().ok_or(Declined::DoesNotFit)?;
        let result = target.sub_reg(whole, written.sub).ok_or(Declined::DoesNotFit)?;
        let is_encodable =
            self.result_class(&remat).is_none_or(|class| target.class_contains(class, result));
        let mut extra =
            target.units(whole).filter(|unit| target.units(wanted).all(|it| it != *unit));
        if !is_encodable || extra.any(|unit| is_unit_live_after(function, copy.inst, unit)) {
            return Err(Declined::DoesNotFit);
        }

        remat.operands.retain(|it| {
            !it.reg().is_some_and(|it| it.is_def() && it.is_implicit() && it.reg == written.reg)
        });
        let mut def = RegOperand::def(result);
        if result != wanted {
            def.flags |= RegFlags::DEAD;
            remat.operands.push(RegOperand::def(wanted).with(RegFlags::IMPLICIT).into());
        }
        remat.operands[0] = def.into();
        Ok(self.replace_copy(copy.inst, remat))
    }

    /// The new instruction inherits the copy's implicit physical operands.
    fn replace_copy(&mut self, copy: Inst, mut remat: Instruction) -> Inst {
        let implicit = self.function()[copy].regs().filter(|it| it.is_implicit());
        let physical = implicit.filter(|operand| operand.reg.phys().is_some());
        remat.operands.extend(physical.map(|&operand| Operand::Reg(operand)));
        let new = self.editor.insert(Position::Before(copy), remat);
        let function = self.function();
        let is_popular = |&source: &VReg| {
            function.only_def(source).is_some()
                && function.users_and_debug_users(source).len() > MANY_READERS
        };
        let source = function[copy].uses().find_map(|source| source.reg.virt());
        match source.filter(is_popular) {
            Some(source) => self.editor.remove_one_of_many_readers(copy, source),
            None => self.editor.remove(copy),
        }
        new
    }

    /// The source is about to lose its def. Its debug values follow the rematerialised one.
    fn hand_over_debug_values(&mut self, source: VReg, new: Inst) {
        let Some(&result) = self.function()[new].reg(0) else { return };
        if self.function().only_def(source).is_none() || result.sub.is_part() {
            return;
        }
        for debug in self.function().users_and_debug_users(source).to_vec() {
            match result.reg.phys() {
                Some(phys) => self.substitute_physical(debug, source, phys),
                None => self.editor.edit(debug, |instruction| {
                    instruction.operands_of_mut(source).for_each(|it| it.reg = result.reg);
                }),
            }
            if self.function()[debug].opcode != Opcode::DBG_PHI {
                let moved = self.function()[debug].clone();
                self.editor.remove(debug);
                self.editor.insert(self.function().after(new), moved);
            }
        }
    }
}
