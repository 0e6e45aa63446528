//! AMDGPU's loads and stores, each as an address, an offset and a number of 32-bit words.

pub mod addresses;
pub mod aliasing;
mod formats;
pub mod merged;
pub mod pairing;

use std::ops::Range;

pub use formats::BufferFormat;
use smallvec::{SmallVec, smallvec};

use crate::mir::{InstFlags, Instruction, Operand};
use crate::targets::{Arch, OpcodeTrait, Subtarget};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Family {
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
    pub family: Family,
    pub is_store: bool,
    /// What the opcode's name says besides the width: `OFFEN`, `SADDR`, `gfx9`, `IMAGE_SAMPLE_L`, ...
    pub form: &'static str,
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
    pub first_word: u32,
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
    let target = subtarget.target;
    let loads = instruction.is(target, OpcodeTrait::MayLoad);
    if target.arch != Arch::Amdgpu
        || instruction.flags.contains(InstFlags::OPAQUE)
        || loads == instruction.is(target, OpcodeTrait::MayStore)
    {
        return None;
    }
    let name = target.opcode_name(instruction.opcode);
    let (family, rest) = PREFIXES
        .into_iter()
        .find_map(|(prefix, family)| Some((family, name.strip_prefix(prefix)?)))?;
    let transfer = match family {
        Family::Image if loads => image(instruction, name)?,
        Family::Shared if rest.starts_with("READ2") || rest.starts_with("WRITE2") => {
            shared_pair(instruction, rest)?
        }
        _ => plain(subtarget, instruction, family, rest)?,
    };
    transfer.runs.iter().all(|run| instruction.reg(run.operand).is_some()).then_some(transfer)
}

/// The bytes that one step of an offset operand stands for. Until GFX8, scalar offsets count words.
pub fn offset_unit(subtarget: &Subtarget, family: Family) -> i64 {
    let is_scalar = matches!(family, Family::Scalar | Family::ScalarBuffer);
    if is_scalar && !subtarget.has_feature("gfx8-insts") { 4 } else { 1 }
}

const PREFIXES: [(&str, Family); 8] = [
    ("DS_", Family::Shared),
    ("BUFFER_", Family::Buffer),
    ("TBUFFER_", Family::TypedBuffer),
    ("S_BUFFER_", Family::ScalarBuffer),
    ("S_", Family::Scalar),
    ("GLOBAL_", Family::Global),
    ("FLAT_", Family::Flat),
    ("IMAGE_", Family::Image),
];

/// `name` is what follows the family's prefix, such as `LOAD_DWORDX2_OFFEN`.
fn plain(
    subtarget: &Subtarget,
    instruction: &Instruction,
    family: Family,
    name: &'static str,
) -> Option<Transfer> {
    let (direction, rest) = name.split_once('_')?;
    let is_store = matches!(direction, "STORE" | "WRITE");
    (is_store || matches!(direction, "LOAD" | "READ")).then_some(())?;
    let rest = if family == Family::TypedBuffer { rest.strip_prefix("FORMAT_")? } else { rest };
    let (width, form) = rest.split_once('_').unwrap_or((rest, ""));
    let words = words_of(width)?;
    let form = form.strip_suffix("_ec").unwrap_or(form);
    if ["TFE", "LDS", "D16", "ADDTID", "TR"].into_iter().any(|special| form.contains(special)) {
        return None;
    }
    let count = instruction.explicit_operands().len();
    let (data, after_offset) = match family {
        Family::Shared | Family::Global | Family::Flat => (usize::from(is_store), 1),
        Family::Scalar | Family::ScalarBuffer if form.contains("IMM") => (0, 1),
        Family::Buffer => (0, 2),
        Family::TypedBuffer => (0, 3),
        _ => return None,
    };
    let offset_position = count.checked_sub(after_offset + 1)?;
    // llc writes a negative offset either with its sign or as 32 bits.
    let offset =
        i64::from(instruction.imm(offset_position)? as i32) * offset_unit(subtarget, family);
    // An offset into shared memory has no sign, though MIR may print one.
    let offset = if family == Family::Shared { offset & 0xffff } else { offset };
    let mut address: SmallVec<_> = (0..offset_position).filter(|&at| at != data).collect();
    if is_store && form == "SADDR" {
        // As in a load, the scalar part comes first.
        address.reverse();
    }
    let mut modes = offset_position + 1..count;
    let mut format = None;
    if family == Family::TypedBuffer {
        let decoded = BufferFormat::decode(subtarget, instruction.imm(modes.next()?)?)?;
        // A load makes up the components that its format lacks; a store writes all that it has.
        let fits = decoded.components == words || (decoded.components > words && !is_store);
        format = Some(fits.then_some(decoded)?);
    }
    let is_swizzled = after_offset > 1 && instruction.imm(count - 1)? != 0;
    (!is_swizzled).then(|| Transfer {
        family,
        is_store,
        form,
        address,
        offsets: offset_position..offset_position + 1,
        modes,
        format,
        runs: smallvec![Run { operand: data, first_word: 0, words, offset }],
    })
}

fn words_of(width: &str) -> Option<u32> {
    Some(match width {
        "U8" | "I8" | "B8" | "UBYTE" | "SBYTE" | "BYTE" => 0,
        "U16" | "I16" | "B16" | "USHORT" | "SSHORT" | "SHORT" => 0,
        "DWORD" | "B32" | "X" => 1,
        "B64" | "XY" => 2,
        "B96" | "XYZ" => 3,
        "B128" | "XYZW" => 4,
        _ => width.strip_prefix("DWORDX")?.parse().ok()?,
    })
}

/// `name` is such as `READ2ST64_B32_gfx9`. Its offsets count elements, or steps of 64 of them.
fn shared_pair(instruction: &Instruction, name: &'static str) -> Option<Transfer> {
    let (direction, rest) = name.split_once('_')?;
    let (width, form) = rest.split_once('_').unwrap_or((rest, ""));
    let (is_store, words) = (direction.starts_with("WRITE"), words_of(width)?);
    let step = i64::from(4 * words) * if direction.ends_with("ST64") { 64 } else { 1 };
    let first_offset = if is_store { 3 } else { 2 };
    let run = |number: usize| {
        let offset = (instruction.imm(first_offset + number)? & 0xff) * step;
        let (operand, first_word) =
            if is_store { (1 + number, 0) } else { (0, number as u32 * words) };
        Some(Run { operand, first_word, words, offset })
    };
    Some(Transfer {
        family: Family::Shared,
        is_store,
        form,
        address: smallvec![usize::from(!is_store)],
        offsets: first_offset..first_offset + 2,
        modes: first_offset + 2..instruction.explicit_operands().len(),
        format: None,
        runs: smallvec![run(0)?, run(1)?],
    })
}

/// `name` is such as `IMAGE_LOAD_V2_V3_gfx10`: two words of data, three of coordinates.
fn image(instruction: &Instruction, name: &'static str) -> Option<Transfer> {
    let (form, rest) = name.split_once("_V")?;
    let words: u32 = rest.split('_').next()?.parse().ok()?;
    let explicit = instruction.explicit_operands();
    let mask_position = explicit.iter().position(|operand| operand.imm().is_some())?;
    let mask = instruction.imm(mask_position)?;
    // `tfe` and `lwe` each ask for a word of status after the channels.
    let status = match name.rsplit_once("_gfx").map(|(_, generation)| generation) {
        None => 4..6,
        Some("90a") => 4..5,
        Some("12") if form.starts_with("IMAGE_LOAD") => 5..6,
        Some(_) => 6..8,
    };
    let has_status =
        explicit[mask_position..].get(status)?.iter().any(|bit| *bit != Operand::Imm(0));
    let is_by_channel = form.starts_with("IMAGE_LOAD") || form.starts_with("IMAGE_SAMPLE");
    let channels = (0..4).filter(|channel| mask >> channel & 1 == 1).zip(0..);
    let run = |(channel, first_word): (i64, u32)| Run {
        operand: 0,
        first_word,
        words: 1,
        offset: 4 * channel,
    };
    (is_by_channel && !has_status && (0..16).contains(&mask) && mask.count_ones() == words).then(
        || Transfer {
            family: Family::Image,
            is_store: false,
            form,
            address: (1..mask_position).collect(),
            offsets: mask_position..mask_position + 1,
            modes: mask_position + 1..explicit.len(),
            format: None,
            runs: channels.map(run).collect(),
        },
    )
}
