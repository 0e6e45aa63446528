//! Operands.

use std::sync::Arc;

use super::{Block, StackSlot, VReg};
use crate::targets::{NamedMask, PhysReg, RegSet, SubIndex, Target};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Reg {
    /// `$noreg`
    None,
    Phys(PhysReg),
    Virt(VReg),
}

impl Reg {
    pub fn phys(self) -> Option<PhysReg> {
        if let Self::Phys(reg) = self { Some(reg) } else { None }
    }

    pub fn virt(self) -> Option<VReg> {
        if let Self::Virt(reg) = self { Some(reg) } else { None }
    }
}

impl From<PhysReg> for Reg {
    fn from(reg: PhysReg) -> Self {
        Self::Phys(reg)
    }
}

impl From<VReg> for Reg {
    fn from(reg: VReg) -> Self {
        Self::Virt(reg)
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct RegFlags: u8 {
        const DEF = 1;
        const IMPLICIT = 1 << 1;
        /// Reads a value that was written earlier in the same bundle.
        const INTERNAL = 1 << 2;
        const DEAD = 1 << 3;
        const KILLED = 1 << 4;
        /// On a use, the value does not matter. On a partial def, the other lanes do not.
        const UNDEF = 1 << 5;
        const EARLY_CLOBBER = 1 << 6;
        const RENAMABLE = 1 << 7;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RegOperand {
    pub reg: Reg,
    pub sub: SubIndex,
    pub flags: RegFlags,
    /// On a use: the position of the def that must get the same register.
    pub tied_to: Option<u16>,
}

impl RegOperand {
    pub fn read(reg: impl Into<Reg>) -> Self {
        Self { reg: reg.into(), sub: SubIndex::WHOLE, flags: RegFlags::empty(), tied_to: None }
    }

    pub fn def(reg: impl Into<Reg>) -> Self {
        Self::read(reg).with(RegFlags::DEF)
    }

    pub fn part(self, sub: SubIndex) -> Self {
        Self { sub, ..self }
    }

    pub fn with(self, flags: RegFlags) -> Self {
        Self { flags: self.flags | flags, ..self }
    }

    pub fn without(self, flags: RegFlags) -> Self {
        Self { flags: self.flags - flags, ..self }
    }

    pub fn is_def(&self) -> bool {
        self.flags.contains(RegFlags::DEF)
    }

    pub fn is_use(&self) -> bool {
        !self.is_def()
    }

    pub fn is_implicit(&self) -> bool {
        self.flags.contains(RegFlags::IMPLICIT)
    }

    pub fn is_dead(&self) -> bool {
        self.flags.contains(RegFlags::DEAD)
    }

    pub fn is_killed(&self) -> bool {
        self.flags.contains(RegFlags::KILLED)
    }

    pub fn is_undef(&self) -> bool {
        self.flags.contains(RegFlags::UNDEF)
    }

    pub fn is_early_clobber(&self) -> bool {
        self.flags.contains(RegFlags::EARLY_CLOBBER)
    }

    /// Whether the register's earlier value matters. A partial def reads the lanes that it keeps.
    pub fn reads(&self) -> bool {
        !self.flags.intersects(RegFlags::UNDEF | RegFlags::INTERNAL)
            && (self.is_use() || self.sub.is_part())
    }
}

/// The registers that a call leaves as they were.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum RegMask {
    Named(NamedMask),
    Custom(Arc<RegSet>),
}

impl RegMask {
    pub fn preserves(&self, target: &Target, reg: PhysReg) -> bool {
        match self {
            Self::Named(mask) => target.mask_preserves(*mask, reg),
            Self::Custom(preserved) => preserved.contains(reg),
        }
    }
}

/// An operand that register passes only carry along and compare.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Symbol {
    pub kind: SymbolKind,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SymbolKind {
    /// `@name + 4`
    Global,
    /// `&name`, and the text of inline asm
    External,
    /// `%const.0`
    ConstantPool,
    /// `!12`, `!DIExpression()`
    Metadata,
    /// `i32 5`, `float 1.0`, `intpred(eq)`, `blockaddress(...)`, a CFI directive, ...
    Other,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    Reg(RegOperand),
    Imm(i64),
    Block(Block),
    Stack(StackSlot),
    /// `%subreg.sub0`
    SubIndex(SubIndex),
    JumpTable(u32),
    RegMask(RegMask),
    Symbol(Arc<Symbol>),
    /// `target-flags(x86-plt) @f`: the text between the brackets, and what it qualifies.
    Flagged(Box<(String, Operand)>),
}

impl Operand {
    pub fn reg(&self) -> Option<&RegOperand> {
        if let Self::Reg(operand) = self { Some(operand) } else { None }
    }

    pub fn reg_mut(&mut self) -> Option<&mut RegOperand> {
        if let Self::Reg(operand) = self { Some(operand) } else { None }
    }

    pub fn imm(&self) -> Option<i64> {
        if let Self::Imm(value) = self { Some(*value) } else { None }
    }

    pub fn sub_index(&self) -> Option<SubIndex> {
        if let Self::SubIndex(index) = self { Some(*index) } else { None }
    }

    pub fn block(&self) -> Option<Block> {
        if let Self::Block(block) = self.unflagged() { Some(*block) } else { None }
    }

    /// The operand without its target flags.
    pub fn unflagged(&self) -> &Operand {
        if let Self::Flagged(flagged) = self { &flagged.1 } else { self }
    }
}

impl From<RegOperand> for Operand {
    fn from(operand: RegOperand) -> Self {
        Self::Reg(operand)
    }
}
