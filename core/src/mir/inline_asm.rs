//! The flag words of `INLINEASM`.

use super::{Instruction, Operand};

bitflags::bitflags! {
    /// The second operand of inline asm.
    #[derive(Clone, Copy)]
    pub struct AsmTraits: u32 {
        const SIDE_EFFECTS = 1;
        const ALIGN_STACK = 1 << 1;
        const INTEL_DIALECT = 1 << 2;
        const MAY_LOAD = 1 << 3;
        const MAY_STORE = 1 << 4;
        const CONVERGENT = 1 << 5;
        const MAY_UNWIND = 1 << 6;
    }
}

impl AsmTraits {
    /// In the order of printing.
    pub const KEYWORDS: [(Self, &str); 7] = [
        (Self::SIDE_EFFECTS, "sideeffect"),
        (Self::MAY_LOAD, "mayload"),
        (Self::MAY_STORE, "maystore"),
        (Self::CONVERGENT, "isconvergent"),
        (Self::ALIGN_STACK, "alignstack"),
        (Self::MAY_UNWIND, "unwind"),
        (Self::INTEL_DIALECT, "inteldialect"),
    ];
}

/// An immediate that describes the operands after it.
#[derive(Clone, Copy)]
pub struct AsmGroup(pub u32);

impl AsmGroup {
    pub const KINDS: [&str; 8] =
        ["", "reguse", "regdef", "regdef-ec", "clobber", "imm", "mem", "mem"];

    /// The codes of memory constraints, by number.
    pub const MEMORY_CONSTRAINTS: [&str; 29] = [
        "?", "es", "i", "k", "m", "o", "v", "A", "Q", "R", "S", "T", "Um", "Un", "Uq", "Us", "Ut",
        "Uv", "Uy", "X", "Z", "ZB", "ZC", "Zy", "p", "ZQ", "ZR", "ZS", "ZT",
    ];

    pub fn kind(self) -> &'static str {
        Self::KINDS[self.0 as usize & 7]
    }

    pub fn operand_count(self) -> usize {
        (self.0 as usize & 0xffff) >> 3
    }

    /// The number of the def group that this use is tied to.
    pub fn tied_group(self) -> Option<u32> {
        (self.0 >> 31 == 1).then_some(self.0 >> 16 & 0x7fff)
    }

    pub fn class_number(self) -> Option<usize> {
        let has_class = !matches!(self.0 & 7, 5 | 6) && self.tied_group().is_none();
        (self.0 as usize >> 16 & 0x3fff).checked_sub(1).filter(|_| has_class)
    }

    pub fn memory_constraint(self) -> Option<usize> {
        (self.0 & 7 == 6).then_some(self.0 as usize >> 16 & 0x7fff)
    }

    /// Whether the register may be replaced by a memory operand.
    pub fn is_foldable(self) -> bool {
        matches!(self.0 & 7, 1..=3) && self.0 >> 30 & 1 == 1
    }
}

impl Instruction {
    pub fn asm_traits(&self) -> AsmTraits {
        AsmTraits::from_bits_truncate(self.imm(1).unwrap_or(0) as u32)
    }

    /// The groups of inline asm, each with the position of its flag word.
    pub fn asm_groups(&self) -> impl Iterator<Item = (usize, AsmGroup)> {
        let group_at = |position: usize| {
            Some((position, AsmGroup(self.operands.get(position).and_then(Operand::imm)? as u32)))
        };
        let first = self.is_inline_asm().then(|| group_at(2)).flatten();
        std::iter::successors(first, move |(position, group)| {
            group_at(position + 1 + group.operand_count())
        })
    }
}
