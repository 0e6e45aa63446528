//! Which two loads or stores one instruction can stand for.

use super::{BufferFormat, Class, Run, Transfer, addresses, describe, merged};
use crate::isa::merging::{self, Base, Displaced, LoadStoreMerger, Merged};
use crate::mir::{Function, Inst, Instruction, Operand, Reg, RegOperand, VReg};
use crate::targets::Subtarget;

pub struct LoadStoreOptimizer;

impl LoadStoreMerger for LoadStoreOptimizer {
    fn candidate(&self, function: &Function, inst: Inst) -> Option<merging::Candidate> {
        let candidate = Candidate::of(function, inst)?;
        Some(merging::Candidate { inst, base: candidate.base(function), rank: candidate.rank() })
    }

    fn offsets_can_be_combined(
        &self,
        function: &Function,
        insts: [Inst; 2],
    ) -> Result<(), &'static str> {
        plan(function, insts).map(|_| ())
    }

    fn merge_pair(&self, function: &mut Function, insts: [Inst; 2]) -> Option<Merged> {
        let (candidates, pairing) = plan(function, insts).ok()?;
        merged::merge(function, candidates.each_ref(), pairing)
    }

    fn base_with_const_offset(&self, function: &Function, inst: Inst) -> Option<Displaced> {
        addresses::displaced(function, inst)
    }

    fn compute_base(
        &self,
        function: &mut Function,
        base: [RegOperand; 2],
        constant: i64,
    ) -> Option<(Vec<Instruction>, VReg)> {
        addresses::add_to_flat(function, base, constant)
    }
}

fn plan(function: &Function, insts: [Inst; 2]) -> Result<([Candidate; 2], Pairing), &'static str> {
    let [Some(first), Some(second)] = insts.map(|inst| Candidate::of(function, inst)) else {
        return Err("one of them has no wider form");
    };
    let pairing = match second.run().offset < first.run().offset {
        true => pair(function, &second, &first)?,
        false => pair(function, &first, &second)?,
    };
    Ok(([first, second], pairing))
}

/// A load or a store of a kind that has wider forms.
pub struct Candidate {
    pub inst: Inst,
    pub transfer: Transfer,
}

/// How the merged instruction reaches both places.
#[derive(Clone, Copy)]
pub enum Pairing {
    /// The words are neighbours. A typed access gets a new format.
    Wider { format: Option<i64> },
    /// Two offsets in elements, or in steps of 64 of them, from the address plus `shift` bytes.
    TwoOffsets { offsets: [i64; 2], is_strided: bool, shift: i64 },
}

impl Candidate {
    fn of(function: &Function, inst: Inst) -> Option<Self> {
        let transfer = describe(&function.subtarget, &function[inst])?;
        let is_virtual = function[inst].reg(transfer.runs.first()?.operand)?.reg.virt().is_some();
        let is_alone = function.bundle(function.bundle_head(inst)).nth(1).is_none();
        (transfer.form.is_mergeable && transfer.words() > 0 && is_virtual && is_alone)
            .then_some(Self { inst, transfer })
    }

    pub fn run(&self) -> Run {
        self.transfer.runs[0]
    }

    /// Absent if the address may differ from one place in the block to another.
    fn base(&self, function: &Function) -> Option<Base> {
        let Transfer { class, form, is_store, ref address, .. } = self.transfer;
        let value = |&position: &usize| match &function[self.inst].operands[position] {
            Operand::Imm(value) => Some(Operand::Imm(*value)),
            Operand::Reg(RegOperand { reg: Reg::Phys(reg), .. })
                if !function.target().is_constant_reg(*reg) =>
            {
                None
            }
            other => other.reg().map(|read| RegOperand::read(read.reg).part(read.sub).into()),
        };
        // A flat access can reach whatever a global one can.
        let class =
            if class == Class::Global && form.name.is_empty() { Class::Flat } else { class };
        Some(Base {
            class: class as u8,
            is_store,
            address: address.iter().map(value).collect::<Option<_>>()?,
        })
    }

    /// The order in which llc looks for neighbours: by offset, the negative ones last.
    pub fn rank(&self) -> u32 {
        if self.transfer.class == Class::Image { 0 } else { self.run().offset as u32 }
    }

    pub(super) fn modes<'a>(&self, instruction: &'a Instruction) -> &'a [Operand] {
        &instruction.operands[self.transfer.modes.clone()]
    }
}

/// The candidates have one base, and `low` has the lower offset. An error says why not, of "them".
fn pair(function: &Function, low: &Candidate, high: &Candidate) -> Result<Pairing, &'static str> {
    let (a, b) = (&low.transfer, &high.transfer);
    let (first, second) = (low.run(), high.run());
    let require = |holds: bool, reason| if holds { Ok(()) } else { Err(reason) };
    require(a.form.name == b.form.name, "they address memory in different ways")?;
    let modes = low.modes(&function[low.inst]);
    require(modes == high.modes(&function[high.inst]), "their cache policies or modes differ")?;
    require(first.offset != second.offset, "they have the same offset")?;
    require(
        first.offset % a.stride() == 0 && second.offset % a.stride() == 0,
        "an offset is not aligned",
    )?;
    if a.class == Class::Shared {
        require(first.words == second.words, "their widths differ")?;
        return two_offsets(first, second);
    }
    if a.class == Class::Image {
        require(a.runs.iter().all(|run| run.offset < second.offset), "their channels interleave")?;
        return Ok(Pairing::Wider { format: None });
    }
    let is_adjacent = first.offset + a.stride() * i64::from(first.words) == second.offset;
    require(is_adjacent && second.offset != 0, "their words are not neighbours")?;
    require(
        !scales_offset(&function.subtarget, modes),
        "they scale their offsets by their widths",
    )?;
    let words = first.words + second.words;
    let has = |feature| function.subtarget.has_feature(feature);
    let is_scalar = matches!(a.class, Class::Scalar | Class::ScalarBuffer);
    let exists = match words {
        2 | 4 => true,
        3 => has(if is_scalar { "scalar-dwordx3-loads" } else { "ci-insts" }),
        _ => is_scalar && words == 8,
    };
    require(exists, "this processor has no access of their joint width")?;
    require(
        !is_scalar || first.words >= second.words,
        "the wider one would lie in misaligned scalar registers",
    )?;
    let Some((format, other)) = a.format.zip(b.format) else {
        return Ok(Pairing::Wider { format: None });
    };
    require(
        (format.component_bytes, format.conversion) == (other.component_bytes, other.conversion),
        "their formats differ",
    )?;
    // There are no formats with three small components. A load can leave out a fourth.
    let components =
        if words == 3 && format.component_bytes < 4 && !a.is_store { 4 } else { words };
    require(
        first.offset % (a.stride() * i64::from(components)).min(4) == 0,
        "the wider format would not be aligned",
    )?;
    let format = BufferFormat { components, ..format }.encode(&function.subtarget);
    require(format.is_some(), "there is no format for their joint width")?;
    Ok(Pairing::Wider { format })
}

fn scales_offset(subtarget: &Subtarget, modes: &[Operand]) -> bool {
    const SCALE_OFFSET: i64 = 1 << 11;
    let policy = modes.first().and_then(Operand::imm);
    subtarget.has_feature("gfx1250-insts")
        && policy.is_some_and(|policy| policy & SCALE_OFFSET != 0)
}

/// Each offset has eight bits. If they are too large but close, the address is moved towards them.
fn two_offsets(first: Run, second: Run) -> Result<Pairing, &'static str> {
    const MOST: i64 = 0xff;
    let size = 4 * i64::from(first.words);
    if first.offset % size != 0 || second.offset % size != 0 {
        return Err("an offset is not a multiple of their width");
    }
    let (low, high) = (first.offset / size, second.offset / size);
    let from = |start: i64, step: i64| {
        let offsets = [low - start, high - start];
        let fits = offsets
            .iter()
            .all(|offset| offset % step == 0 && (0..=MOST).contains(&(offset / step)));
        fits.then(|| Pairing::TwoOffsets {
            offsets: offsets.map(|offset| offset / step),
            is_strided: step > 1,
            shift: start * size,
        })
    };
    // Of the possible starts, the roundest is the likeliest to be shared with another pair.
    let roundest = |step: i64| {
        let rounded = (0..16).rev().map(|bits| low >> bits << bits);
        { rounded }.find(|&start| start >= high - MOST * step).unwrap_or(low)
    };
    from(0, 64)
        .or_else(|| from(0, 1))
        .or_else(|| from(roundest(64) | (low % 64), 64))
        .or_else(|| from(roundest(1), 1))
        .ok_or("their offsets are too far apart")
}
