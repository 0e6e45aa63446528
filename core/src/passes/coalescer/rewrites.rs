//! Ways to be rid of a whole copy `B = COPY A` although `A` and `B` must stay apart.
//!
//! In LLVM: `adjustCopiesBackFrom`, `removeCopyByCommutingDef` and `removePartialRedundancy`.

use super::pair::{CopyOperands, VirtualPair};
use super::state::Coalescer;
use crate::analysis::components::phi_inputs;
use crate::analysis::editor::read_point;
use crate::isa::commute;
use crate::mir::{Block, Inst, Instruction, Position, RegFlags, RegOperand, VReg};
use crate::text::print::{block_name, register_name};

impl Coalescer<'_, '_> {
    pub(super) fn rewrite_around(&mut self, copy: Inst, pair: &VirtualPair) -> bool {
        let (a, b) = (pair.source.reg, pair.destination.reg);
        (self.adjust_copies_back_from(copy, a, b))
            .or_else(|| self.remove_copy_by_commuting_def(copy, pair))
            .or_else(|| self.remove_partial_redundancy(copy, a, b))
            .is_some()
    }

    fn is_full_copy(&self, inst: Inst, to: VReg, from: VReg) -> bool {
        CopyOperands::of(self.function(), inst)
            .is_some_and(|copy| copy.is_full() && copy.virtual_registers() == Some((to, from)))
    }

    /// After `A = COPY B`, `B` still has the value if nothing has written it.
    fn adjust_copies_back_from(&mut self, copy: Inst, a: VReg, b: VReg) -> Option<()> {
        let (slots, range) = (self.editor.slots(), &self.editor.interval(b).main);
        let first = self.def_before(copy, a).filter(|&first| self.is_full_copy(first, a, b))?;
        let [earlier, later, ..] = range.segments_from(slots.of(first)) else { return None };
        let is_untouched = earlier.start < slots.of(first)
            && earlier.end > slots.start(self.function().block_of(copy))
            && later.start == slots.of(copy).register();
        is_untouched.then_some(())?;
        self.remark(copy, |editor| {
            let (b, slot) = (register_name(editor.function(), b), editor.slots().of(first));
            format!(
                "deleted this copy: `{b}` still has the value that it gave at {}",
                slot.register()
            )
        });
        self.editor.remove(copy);
        self.editor.flag_undefined_uses(b);
        self.reflag(a);
        Some(())
    }

    /// `A = OP A, B` that ends `B` becomes `B = OP B, A`, and its result's readers read `B`.
    fn remove_copy_by_commuting_def(&mut self, copy: Inst, pair: &VirtualPair) -> Option<()> {
        let (a, b) = (pair.source.reg, pair.destination.reg);
        let def = self.def_before(copy, a)?;
        let commuted = self.commuted_onto(def, a, b)?;
        let (function, slots) = (self.function(), self.editor.slots());
        let (of_a, of_b) = (&self.editor.interval(a).main, &self.editor.interval(b).main);
        let value = of_a.value_defined_at(slots.of(def))?;
        let copied = of_b.value_defined_at(slots.of(copy))?;
        let meets_other_value = of_a.segments.iter().filter(|it| it.value == value).any(|own| {
            let mut met = of_b.segments_from(own.start).iter().take_while(|it| it.start < own.end);
            met.any(|other| other.value != copied)
        });
        let readers: Vec<Inst> = (function.references(a))
            .filter(|&inst| of_a.value_at(read_point(function, slots, inst, 0)) == Some(value))
            .collect();
        // A tied use or a partial def needs the value to be in `A` itself.
        let is_bound = |it: &RegOperand| it.tied_to.is_some() || (it.is_def() && it.reads());
        if meets_other_value
            || of_a
                .values()
                .flat_map(|phi| phi_inputs(function, slots, of_a, phi))
                .any(|input| input == value)
            || readers.iter().any(|&reader| function[reader].operands_of(a).any(is_bound))
        {
            return None;
        }

        self.remark(copy, |editor| {
            let (function, slot) = (editor.function(), editor.slots().of(def).register());
            let (name, b) = (function[def].name(function.target()), register_name(function, b));
            format!("deleted this copy: commuted the `{name}` at {slot}, so that it defines `{b}`")
        });
        self.editor.edit(def, |instruction| *instruction = commuted);
        self.editor.edit_vreg(b, |data| data.class = Some(pair.class));
        for reader in readers {
            self.editor.edit(reader, |instruction| {
                let uses =
                    instruction.operands_of_mut(a).filter(|it| it.is_use() && !it.is_undef());
                uses.for_each(|operand| operand.reg = b.into());
            });
            if self.is_full_copy(reader, b, b) {
                self.editor.remove(reader);
            }
        }
        Some(())
    }

    fn commuted_onto(&self, def: Inst, a: VReg, b: VReg) -> Option<Instruction> {
        let (function, instruction) = (self.function(), &self.function()[def]);
        let mut operands = instruction.regs_with_positions();
        let (result, written) = operands.find(|(_, it)| it.is_def() && it.reg == a.into())?;
        let tied = instruction.use_tied_to(result)?;
        let partner = commute::partner(function, instruction, tied)?;
        let other = instruction.reg(partner)?;
        let fits = written.sub.is_whole()
            && other.sub.is_whole()
            && other.reg == b.into()
            && other.reads()
            && instruction.defs().all(|def| def.reg != b.into());
        let mut commuted = function
            .isa()
            .commute_instruction(function, instruction, tied, partner)
            .filter(|_| fits)?;
        let result = commuted.reg_mut(result)?;
        (result.reg, result.flags) = (b.into(), result.flags - RegFlags::DEAD);
        Some(commuted)
    }

    /// Where one of two predecessors ends with `A = COPY B`, only the other needs the copy.
    fn remove_partial_redundancy(&mut self, copy: Inst, a: VReg, b: VReg) -> Option<()> {
        let (function, slots) = (self.function(), self.editor.slots());
        let block = function.block_of(copy);
        let &[first, second] = function[block].predecessors() else { return None };
        let (of_a, of_b) = (&self.editor.interval(a).main, &self.editor.interval(b).main);
        let is_b_live_in =
            |from, to| of_b.segments_from(from).first().is_some_and(|it| it.start < to);
        if function[block].is_landing_pad()
            || function[block].is_asm_goto_target()
            || of_a.def(of_a.value_at(slots.of(copy))?) != slots.start(block)
            || is_b_live_in(slots.start(block), slots.of(copy).early())
        {
            return None;
        }
        let needy = match [first, second].map(|from| self.ends_with_copy_back(from, a, b)) {
            [true, true] => None,
            [true, false] => Some(second),
            [false, true] => Some(first),
            [false, false] => return None,
        };
        let position = needy.map(|from| function.before_terminators(from));
        if let Some(from) = needy {
            let tail = slots.before(function, position?).dead();
            let has_final_value = of_a.value_at(tail).is_some()
                && of_a.value_at(tail) == of_a.value_before(slots.end(from));
            let is_in_use = matches!(position, Some(Position::Before(_)))
                && is_b_live_in(tail, slots.end(from));
            (function[from].edges().len() == 1 && has_final_value && !is_in_use).then_some(())?;
        }

        self.remark(copy, |editor| match needy.map(|from| block_name(editor.function(), from)) {
            Some(from) => {
                format!("moved this copy to {from}: the other path ends with its reverse")
            }
            None => "deleted this copy: both paths to it end with its reverse".into(),
        });
        if let Some(position) = position {
            let moved = Instruction::copy(RegOperand::def(b), RegOperand::read(a));
            self.editor.insert(position, moved.made_for(&self.function()[copy]));
        }
        self.editor.remove(copy);
        self.reflag(b);
        self.reflag(a);
        Some(())
    }

    /// Whether `A` leaves the block with the value that `B` has there.
    fn ends_with_copy_back(&self, block: Block, a: VReg, b: VReg) -> bool {
        let (slots, of_a) = (self.editor.slots(), &self.editor.interval(a).main);
        let (start, end) = (slots.start(block), slots.end(block));
        let Some(def) = of_a.value_before(end).map(|value| of_a.def(value)) else { return false };
        let of_b = &self.editor.interval(b).main;
        (start..end).contains(&def)
            && slots.inst_at(def).is_some_and(|inst| self.is_full_copy(inst, a, b))
            && of_b.is_live_at(def.base())
            && !of_b.defs.iter().any(|later| (def..end).contains(later))
    }
}
