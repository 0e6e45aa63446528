//! What an instruction's defs and register masks leave in cells.

use smallvec::SmallVec;

use super::Lowering;
use super::inputs::Sources;
use super::locations::{CellList, Location};
use crate::check::cells::Cell;
use crate::check::program::{Cause, Output, Source};
use crate::isa::values;
use crate::mir::{Inst, Instruction, RegOperand};
use crate::targets::{Opcode, OpcodeTrait};

/// What a def gets from a move or a model.
#[derive(Default)]
pub struct Given {
    pub sources: Sources,
    /// For a copy, the cells above its source. Where they are zero, so are those above the def.
    pub source_above: CellList,
}

impl From<Sources> for Given {
    fn from(sources: Sources) -> Self {
        Self { sources, source_above: CellList::new() }
    }
}

/// An instruction's defs, each with its position.
type Defs<'a> = SmallVec<[(usize, &'a RegOperand, Location); 2]>;

impl Lowering<'_, '_> {
    /// Writes the instruction's defs: those in `given` by their position, the others with the
    /// results of `operation`, or as undefined without one.
    pub(super) fn define(&mut self, inst: Inst, given: &[(usize, Given)], operation: Option<u32>) {
        let instruction = &self.function[inst];
        if !instruction.is_phi() {
            self.clobber(inst, operation);
        }
        // A PHI is lowered once for each of its inputs, and may have thousands.
        let count = if instruction.is_phi() { 1 } else { usize::MAX };
        let mut defs = Defs::new();
        for (position, def) in
            instruction.regs_with_positions().take(count).filter(|it| it.1.is_def())
        {
            let location = self.locate(def);
            self.malformed = self.malformed.or(location.is_none().then_some(inst));
            let is_constant =
                def.reg.phys().is_some_and(|it| self.function.target().is_constant_reg(it));
            defs.push((position, def, location.filter(|_| !is_constant).unwrap_or_default()));
        }

        let mut values: SmallVec<[(Cell, Source); 8]> = SmallVec::new();
        let mut widenings = Vec::new();
        let (mut explicit, mut implicit) = (0, 0);
        for (index, (position, def, location)) in defs.iter().enumerate() {
            let is_implicit =
                def.is_implicit() && !values::is_result(self.function.target(), instruction, def);
            let is_fixed = is_implicit && self.is_fixed_def(instruction, def);
            let overlaps = |earlier: &(_, _, Location)| {
                earlier.2.cells.iter().any(|it| location.cells.contains(it))
            };
            if is_implicit && !is_fixed && defs[..index].iter().any(overlaps) {
                widenings.push(location);
                continue;
            }
            let given = given.iter().find(|given| given.0 == *position).map(|given| &given.1);
            self.forget_around(inst, def, location, given);
            for (position, &cell) in location.cells.iter().enumerate() {
                let output = match position as u16 {
                    _ if is_fixed => Output::Fixed(cell),
                    position if is_implicit => Output::Implicit { def: implicit, position },
                    position => Output::Explicit { def: explicit, position },
                };
                let source = match given {
                    Some(given) => given.sources.get(position).copied(),
                    None => operation.map(|operation| Source::Result { operation, output }),
                };
                if !is_fixed || values.iter().all(|value| value.0 != cell) {
                    values.push((cell, source.unwrap_or(Source::Undefined)));
                }
            }
            *(if is_implicit { &mut implicit } else { &mut explicit }) += u16::from(!is_fixed);
        }

        // An `implicit-def` of a wider register keeps the other lanes, unless the opcode clears them.
        for &cell in widenings.into_iter().flat_map(|location| &location.cells) {
            let below = defs.iter().find(|def| def.2.above.contains(&cell));
            let is_read = |lowering: &mut Self| {
                instruction.uses().any(|it| {
                    it.is_implicit()
                        && lowering.locate(it).is_some_and(|it| it.cells.contains(&cell))
                })
            };
            let source = match below {
                _ if values.iter().any(|value| value.0 == cell) => continue,
                _ if instruction.opcode == Opcode::IMPLICIT_DEF && !is_read(self) => {
                    Source::Undefined
                }
                Some(below) if self.clears_above(instruction, &below.2) => Source::ZERO,
                // A copy may become a move that clears them, so they are kept only on request.
                Some(_) if !is_read(self) => continue,
                _ if self.cells.owner(cell).is_none() => continue,
                _ => self.within_bundle(cell),
            };
            values.push((cell, source));
        }
        for (cell, source) in values {
            self.write(cell, source, Cause::Def(inst));
        }

        self.forget_dead(inst, &defs);
    }

    /// A physical `KILL` does nothing, so its defs have the bits that they had.
    pub(super) fn keep_defs(&mut self, inst: Inst) {
        let mut defs = Defs::new();
        for (position, def) in self.function[inst].regs_with_positions().filter(|it| it.1.is_def())
        {
            let location = self.locate(def).unwrap_or_default();
            for &cell in &location.cells {
                self.write(cell, Source::Cell(cell), Cause::Def(inst));
            }
            defs.push((position, def, location));
        }
        self.forget_dead(inst, &defs);
    }

    fn forget_dead(&mut self, inst: Inst, defs: &Defs) {
        for (_, _, location) in
            defs.iter().filter(|def| def.1.is_dead() && def.1.reg.phys().is_some())
        {
            for &cell in &location.cells {
                let is_live =
                    defs.iter().any(|def| !def.1.is_dead() && def.2.cells.contains(&cell));
                if !is_live && self.is_tracked(cell) {
                    self.write(cell, Source::Undefined, Cause::Dead(inst));
                }
            }
        }
    }

    pub(super) fn fill(&mut self, inst: Inst, cells: &[Cell], sources: &[Source]) {
        for (position, &cell) in cells.iter().enumerate() {
            let source = sources.get(position).copied().unwrap_or(Source::Undefined);
            self.write(cell, source, Cause::Def(inst));
        }
    }

    /// Whether the opcode or the calling convention decides the def's register.
    fn is_fixed_def(&self, instruction: &Instruction, def: &RegOperand) -> bool {
        let target = self.function.target();
        let is_described = |reg| {
            target.info(instruction.opcode).implicit_defs().any(|it| target.reg_contains(it, reg))
        };
        def.reg
            .phys()
            .is_some_and(|reg| instruction.is(target, OpcodeTrait::Call) || is_described(reg))
    }

    fn clears_above(&self, instruction: &Instruction, location: &Location) -> bool {
        let target = self.function.target();
        !instruction.is(target, OpcodeTrait::Call)
            && location.member.is_some_and(|low| {
                self.function.isa().clears_super_register(target, instruction.opcode, low)
            })
    }

    /// The cells next to a def that it does not keep.
    fn forget_around(
        &mut self,
        inst: Inst,
        def: &RegOperand,
        location: &Location,
        given: Option<&Given>,
    ) {
        let is_cleared = self.clears_above(&self.function[inst], location);
        let mut lost = CellList::new();
        if let Some(reg) = def.reg.virt() {
            if def.sub.is_part() && def.is_undef() {
                let earlier = &self.step.writes;
                let own: CellList = earlier.iter().map(|write| write.cell).collect();
                lost.extend(self.cells_around(reg).filter(|cell| !own.contains(cell)));
            } else if def.sub.is_whole() && !location.above.is_empty() {
                lost.push(self.beyond(reg));
            } else if is_cleared {
                // It reads and writes the whole register, so the MIR does state these bits.
                let beyond = self.beyond(reg);
                for &cell in &location.above {
                    let zero = if cell == beyond { Source::ImpliedZero } else { Source::ZERO };
                    self.write(cell, zero, Cause::Def(inst));
                }
            }
        } else if let Some(reg) = location.member {
            lost.extend(self.cells.shadowed(reg).iter().copied());
            if is_cleared {
                lost.extend(
                    location
                        .above
                        .iter()
                        .copied()
                        .filter(|cell| !lost.contains(cell))
                        .collect::<CellList>(),
                );
            }
        }
        let source_above = given.map_or(&[][..], |given| &given.source_above);
        for cell in lost.into_iter().filter(|cell| !location.cells.contains(cell)) {
            let position = location.above.iter().position(|&above| above == cell);
            let source = match position.map(|at| source_above.get(at).or(source_above.last())) {
                Some(_) if is_cleared => Source::ImpliedZero,
                Some(Some(&above)) => Source::Implied(above),
                _ => Source::Undefined,
            };
            self.write(cell, source, Cause::NotKept(inst));
        }
    }

    /// What a call's mask does not preserve is undefined, or else is the callee's to decide.
    fn clobber(&mut self, inst: Inst, operation: Option<u32>) {
        let target = self.function.target();
        for mask in self.function[inst].reg_masks() {
            for cell in self.cells.named().to_vec() {
                let is_kept = self.cells.owner(cell).is_some_and(|reg| mask.preserves(target, reg));
                if is_kept || self.shared.steady.contains(&cell) {
                    continue;
                }
                let is_defined =
                    self.shared.reserved.contains(&cell) || self.unwind_cells.contains(&cell);
                let result = |operation| Source::Result { operation, output: Output::Fixed(cell) };
                let source = operation.filter(|_| is_defined).map_or(Source::Undefined, result);
                self.write(cell, source, Cause::Clobbered(inst));
            }
        }
    }
}
