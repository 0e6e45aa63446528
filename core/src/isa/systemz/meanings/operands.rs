//! Addresses, and the kinds of operand that tell the forms of one operation apart.

use crate::isa::families::Family;
use crate::meaning::{Context, Value, constant};
use crate::targets::Arch;

/// Their displacement is 12 bits with no sign. That of the others is 20 bits with one.
static SHORT_DISPLACEMENTS: Family = Family::new(
    Arch::SystemZ,
    "L LH LA ST STH STC IC IC32 A AH AL S SH SL M MH MS D N O X C CH CL CS CDS LD LE{,16} LDE32 STD STE{,16} \
     MVI NI OI XI CLI TM MV{HH,H,GH}I C{HH,H,GH,LHH,LFH,LGH}SI MVC NC OC XC CLC \
     {A,S,M,D,C,K,SQ,MA,MS}{E,D}B MEEB LDEB V*",
);

/// Register 0 counts as zero in an address.
pub fn address_register(m: &Context, position: usize, bits: u32) -> Value {
    match m.reg_name(position) {
        "r0d" | "r0l" => constant(0, bits),
        _ => m.value(position, bits),
    }
}

/// A base and a displacement.
pub fn based(m: &Context, position: usize) -> Value {
    let is_short = SHORT_DISPLACEMENTS.contains(m.instruction.opcode);
    let (range, displacement) =
        (if is_short { 0..1 << 12 } else { -1 << 19..1 << 19 }, m.imm(position + 1));
    // Lowering the frame picks a form that fits.
    m.require(m.is_stack_object(position) || range.contains(&displacement));
    address_register(m, position, 64) + displacement
}

/// A base, a displacement and an index.
pub fn indexed(m: &Context, position: usize) -> Value {
    based(m, position) + address_register(m, position + 2, 64)
}

/// The low bits of an address that serves as a count.
pub fn count(m: &Context, position: usize, bits: u32) -> Value {
    address_register(m, position, bits) + m.imm(position + 1)
}

/// An address that counts halfwords from the PC, and that an access needs aligned to its `bits`.
///
/// llc prints no name for a target flag. Those that it sets ask for the global offset table.
pub fn relative(m: &Context, position: usize, bits: u32) -> Value {
    m.require_multiple(position, bits / 8);
    if m.target_flags(position).is_empty() { m.address(position) } else { m.got_entry(position) }
}

/// A width, and whether the value is extended with its sign.
#[derive(Clone, Copy)]
pub struct Size(pub u32, pub bool);

pub const S8: Size = Size(8, true);
pub const S16: Size = Size(16, true);
pub const S32: Size = Size(32, true);
pub const U8: Size = Size(8, false);
pub const U16: Size = Size(16, false);
pub const U32: Size = Size(32, false);
pub const U64: Size = Size(64, false);
pub const U128: Size = Size(128, false);

#[derive(Clone, Copy)]
pub enum Source {
    /// A register or an immediate.
    Direct(Size),
    Indexed(Size),
    Based(Size),
    Relative(Size),
}

impl Source {
    pub fn read(self, m: &Context, position: usize, bits: u32) -> Value {
        let (Self::Direct(size) | Self::Indexed(size) | Self::Based(size) | Self::Relative(size)) =
            self;
        let value = match self {
            Self::Direct(_) => m.value(position, size.0),
            Self::Indexed(_) => m.load(indexed(m, position), size.0),
            Self::Based(_) => m.load(based(m, position), size.0),
            Self::Relative(_) => m.load(relative(m, position, size.0), size.0),
        };
        value.extend(bits, size.1)
    }
}

/// Some opcodes, the width at which they work, and their last source.
pub type Form = (&'static str, u32, Source);
