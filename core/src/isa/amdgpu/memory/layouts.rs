//! What the opcode of a load or a store says, worked out once for each.

use super::Class;
use crate::targets::{Opcode, OpcodeTrait, Target};

pub struct Layout {
    pub class: Class,
    pub is_store: bool,
    /// For each of the two places of a pair. Zero for a byte or a half word.
    pub words: u32,
    pub form: Form,
    pub operands: Operands,
}

/// What an opcode's name says besides its width.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Form {
    /// `OFFEN`, `SADDR`, `gfx9`, `IMAGE_SAMPLE_L`, ...
    pub name: &'static str,
    /// The same for all forms that compute the address alike.
    pub addressing: &'static str,
    /// Whether llc merges accesses of this form.
    pub is_mergeable: bool,
}

/// Positions, by LLVM's names for the operands.
pub enum Operands {
    Plain {
        data: usize,
        offset: usize,
        has_scalar_base: bool,
        format: Option<usize>,
        swizzle: Option<usize>,
    },
    /// `DS_READ2` and `DS_WRITE2`, whose offsets count steps of so many bytes.
    Pair { offset0: usize, step: i64 },
    Image {
        dmask: usize,
        /// `tfe` and `lwe` each ask for a word of status after the channels.
        status: [Option<usize>; 2],
        /// The end of the name: the words of coordinates, and the generation.
        variant: &'static str,
    },
}

const PREFIXES: [(&str, Class); 7] = [
    ("DS_", Class::Shared),
    ("BUFFER_", Class::Buffer),
    ("TBUFFER_", Class::TypedBuffer),
    ("S_BUFFER_", Class::ScalarBuffer),
    ("S_", Class::Scalar),
    ("GLOBAL_", Class::Global),
    ("FLAT_", Class::Flat),
];

/// For a name such as `BUFFER_LOAD_DWORDX2_OFFEN` or `DS_READ2ST64_B32_gfx9`.
pub fn transfer(target: &'static Target, opcode: Opcode) -> Option<Layout> {
    let (name, info) = (target.opcode_name(opcode), target.info(opcode));
    // The others are encodings, which MIR does not have.
    (info.is(OpcodeTrait::Pseudo) || name.ends_with("_IMM_ci")).then_some(())?;
    let (class, rest) = PREFIXES
        .into_iter()
        .find_map(|(prefix, class)| Some((class, name.strip_prefix(prefix)?)))?;
    let (direction, rest) = rest.split_once('_')?;
    let is_store = direction == "STORE" || direction.starts_with("WRITE");
    let rest = if class == Class::TypedBuffer { rest.strip_prefix("FORMAT_")? } else { rest };
    let (width, form) = rest.split_once('_').unwrap_or((rest, ""));
    let (words, form) = (words_of(width)?, form.strip_suffix("_ec").unwrap_or(form));
    if ["TFE", "LDS", "D16", "ADDTID", "TR"].into_iter().any(|special| form.contains(special)) {
        return None;
    }
    let named = |name| info.named_operand(name);
    let operands = match named("offset0") {
        Some(offset0) => {
            let elements = if direction.ends_with("ST64") { 64 } else { 1 };
            Operands::Pair { offset0, step: i64::from(4 * words) * elements }
        }
        None => Operands::Plain {
            data: if is_store {
                ["vdata", "data0", "sdata"].into_iter().find_map(named)?
            } else {
                0
            },
            offset: named("offset")?,
            has_scalar_base: named("saddr").is_some(),
            format: named("format"),
            swizzle: named("swz"),
        },
    };
    let is_mergeable = match class {
        Class::Shared => matches!(operands, Operands::Plain { .. }) && words <= 2,
        Class::TypedBuffer if is_store => form.contains("OFF"),
        Class::Buffer | Class::TypedBuffer => !form.contains("ADDR64"),
        Class::Scalar => !is_store && form == "IMM" && words <= 8,
        Class::ScalarBuffer => !is_store && words <= 8,
        Class::Global | Class::Flat | Class::Image => true,
    };
    let form = Form { name: form, addressing: form.trim_end_matches("_exact"), is_mergeable };
    Some(Layout { class, is_store, words, form, operands })
}

/// For a name such as `IMAGE_LOAD_V2_V3_gfx10`: two words of data, three of coordinates.
pub fn image(target: &'static Target, opcode: Opcode) -> Option<Layout> {
    let named = |name| target.info(opcode).named_operand(name);
    let (name, rest) = target.opcode_name(opcode).split_once("_V")?;
    let (words, variant) = rest.split_once('_')?;
    let operands =
        Operands::Image { dmask: named("dmask")?, status: ["tfe", "lwe"].map(named), variant };
    let form = Form { name, addressing: name, is_mergeable: true };
    let layout =
        Layout { class: Class::Image, is_store: false, words: words.parse().ok()?, form, operands };
    named("vdata").map(|_| layout)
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
