//! Loads and stores, each as an address, an offset and a number of 32-bit words.

mod addresses;
pub mod aliasing;
mod formats;
pub mod layouts;
mod merged;
mod pairing;

use std::ops::Range;

use smallvec::{SmallVec, smallvec};

use self::formats::BufferFormat;
use self::layouts::{Form, Layout, Operands};
pub use self::pairing::LoadStoreOptimizer;
use super::{flags, opcodes};
use crate::mir::{InstFlags, Instruction, Operand};
use crate::targets::{Opcode, OpcodeTrait, Subtarget, Target};

/// LLVM's `InstClassEnum`, without the direction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Class {
    /// `DS_*`: the memory that a work group shares.
    Shared,
    Buffer,
    TypedBuffer,
    ScalarBuffer,
    Scalar,
    Global,
    Flat,
    Image,
}

#[derive(Clone, Debug)]
pub struct Transfer {
    pub class: Class,
    pub is_store: bool,
    pub form: Form,
    /// The positions of the operands that the offset is added to.
    pub address: SmallVec<[usize; 4]>,
    /// The positions of the offsets, or of an image's channel mask.
    pub offsets: Range<usize>,
    /// The positions of the immediates that say how memory is accessed: cache policy, `gds`, ...
    pub modes: Range<usize>,
    pub format: Option<BufferFormat>,
    /// One run, or two for `DS_READ2` and `DS_WRITE2`, or one for each channel of an image.
    pub runs: SmallVec<[Run; 2]>,
}

/// Neighbouring words of one operand, and where they are in memory.
#[derive(Clone, Copy, Debug)]
pub struct Run {
    pub operand: usize,
    /// Zero for a byte or a half word.
    pub words: u32,
    /// In bytes. For an image, four times the channel's number.
    pub offset: i64,
}

impl Transfer {
    /// The bytes of memory behind each word of a register.
    pub fn stride(&self) -> i64 {
        self.format.map_or(4, |format| format.component_bytes.into())
    }

    pub fn words(&self) -> u32 {
        self.runs.iter().map(|run| run.words).sum()
    }
}

/// Absent for all but plain loads and stores: atomics, those that also return a status, and
/// those whose words are not neighbours in memory.
pub fn describe(subtarget: &Subtarget, instruction: &Instruction) -> Option<Transfer> {
    let layout = layout(subtarget.target, instruction.opcode)
        .filter(|_| !instruction.flags.contains(InstFlags::OPAQUE))?;
    let &Layout { class, is_store, words, form, .. } = layout;
    let count = instruction.explicit_operands().len();
    let mut format = None;
    let (address, offsets, runs) = match layout.operands {
        Operands::Plain { data, offset: position, has_scalar_base, format: code, swizzle } => {
            swizzle.is_none_or(|at| instruction.imm(at) == Some(0)).then_some(())?;
            if let Some(code) = code {
                let decoded = BufferFormat::decode(subtarget, instruction.imm(code)?)?;
                // A load makes up the components that its format lacks; a store writes all that it has.
                let fits = decoded.components == words || (decoded.components > words && !is_store);
                format = Some(fits.then_some(decoded)?);
            }
            // llc writes a negative offset either with its sign or as 32 bits.
            let offset =
                i64::from(instruction.imm(position)? as i32) * offset_unit(subtarget, class);
            // An offset into shared memory has no sign, though MIR may print one.
            let offset = if class == Class::Shared { offset & 0xffff } else { offset };
            let mut address: SmallVec<_> = (0..position).filter(|&at| at != data).collect();
            if is_store && has_scalar_base {
                // As in a load, the scalar part comes first.
                address.reverse();
            }
            (address, position..position + 1, smallvec![Run { operand: data, words, offset }])
        }
        Operands::Pair { offset0, step } => {
            let run = |number: usize| {
                let offset = (instruction.imm(offset0 + number)? & 0xff) * step;
                let operand = if is_store { 1 + number } else { 0 };
                Some(Run { operand, words, offset })
            };
            (smallvec![usize::from(!is_store)], offset0..offset0 + 2, smallvec![run(0)?, run(1)?])
        }
        Operands::Image { dmask, status, .. } => {
            let is_off = |&at: &usize| instruction.operands.get(at) == Some(&Operand::Imm(0));
            status.iter().flatten().all(is_off).then_some(())?;
            ((1..dmask).collect(), dmask..dmask + 1, channels(instruction.imm(dmask)?, words)?)
        }
    };
    let modes = offsets.end + usize::from(format.is_some())..count;
    let transfer = Transfer { class, is_store, form, address, offsets, modes, format, runs };
    transfer.runs.iter().all(|run| instruction.reg(run.operand).is_some()).then_some(transfer)
}

fn layout(target: &'static Target, opcode: Opcode) -> Option<&'static Layout> {
    let info = target.info(opcode);
    (info.is(OpcodeTrait::MayLoad) != info.is(OpcodeTrait::MayStore)).then_some(())?;
    match flags::has_any(info, flags::IMAGE) {
        true => opcodes::IMAGE_LOADS.get(opcode),
        false => opcodes::TRANSFERS.get(opcode),
    }
}

/// A run for each channel in an image's mask, if they fill the register.
fn channels(mask: i64, words: u32) -> Option<SmallVec<[Run; 2]>> {
    let channels = (0..4).filter(|channel| mask >> channel & 1 == 1);
    let run = |channel: i64| Run { operand: 0, words: 1, offset: 4 * channel };
    ((0..16).contains(&mask) && mask.count_ones() == words).then(|| channels.map(run).collect())
}

/// The bytes that one step of an offset operand stands for. Until GFX8, scalar offsets count words.
fn offset_unit(subtarget: &Subtarget, class: Class) -> i64 {
    let is_scalar = matches!(class, Class::Scalar | Class::ScalarBuffer);
    if is_scalar && !subtarget.has_feature("gfx8-insts") { 4 } else { 1 }
}
