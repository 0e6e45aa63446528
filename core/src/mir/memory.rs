//! Memory operands: what an instruction says about the memory it touches.

use std::sync::Arc;

use super::StackSlot;

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Access: u8 {
        const VOLATILE = 1;
        const NON_TEMPORAL = 1 << 1;
        const DEREFERENCEABLE = 1 << 2;
        const INVARIANT = 1 << 3;
        const LOAD = 1 << 4;
        const STORE = 1 << 5;
    }
}

impl Access {
    /// In the order of the bits, and of printing.
    pub const KEYWORDS: [&str; 6] =
        ["volatile", "non-temporal", "dereferenceable", "invariant", "load", "store"];
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Pointer {
    #[default]
    Unknown,
    Stack(StackSlot),
    /// A value of the IR module: `%ir.p`, `@g`, or a constant in backticks.
    Ir(Arc<str>),
    /// `got`, `constant-pool`, `jump-table`, `stack`, `call-entry @f` or `custom "Name"`.
    Pseudo(Arc<str>),
}

/// What an IR pointer is derived from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum IrObject {
    Global(Arc<str>),
    /// An `alloca`, or a `byval` argument, or a `noalias` one or result: no other argument or global reaches it.
    Local(Arc<str>),
    /// Any other argument.
    Argument(Arc<str>),
}

/// `(volatile load (s32) from %ir.p + 4, addrspace 1)`
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct MemOperand {
    pub access: Access,
    /// With their quotes: `"amdgpu-noclobber"`.
    pub target_flags: Vec<String>,
    /// The scope and orderings of an atomic access, word by word.
    pub atomic: Vec<String>,
    /// The type, such as `s32` or `<2 x s64>`. Absent for `unknown-size`.
    pub value_type: Option<String>,
    pub pointer: Pointer,
    pub object: Option<IrObject>,
    pub offset: i64,
    /// The alignment of the pointer, before the offset is added.
    pub base_alignment: u64,
    /// Items such as `!tbaa !3`.
    pub metadata: Vec<String>,
    pub address_space: u32,
    /// The least size of the access, if known.
    pub bytes: Option<u64>,
}

impl MemOperand {
    /// Whether it names that pseudo source, such as `stack` or `jump-table`.
    pub fn is_pseudo(&self, source: &str) -> bool {
        matches!(&self.pointer, Pointer::Pseudo(name) if &**name == source)
    }

    pub fn alignment(&self) -> u64 {
        let combined = self.base_alignment | self.offset as u64;
        combined & combined.wrapping_neg()
    }

    /// Whether the access may not change places with others: it is volatile, or atomic beyond `unordered`.
    pub fn is_ordered(&self) -> bool {
        let is_ordering = |word: &String| word != "unordered" && !word.starts_with("syncscope");
        self.access.contains(Access::VOLATILE) || self.atomic.iter().any(is_ordering)
    }
}
