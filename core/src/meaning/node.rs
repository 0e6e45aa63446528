//! The nodes of an expression.

use std::rc::Rc;

use smallvec::SmallVec;

use super::{Operator, Value};
use crate::mir::{Block, StackSlot};

/// Only a concatenation is wider, and it is taken apart before anything uses it.
pub const MAX_BITS: u32 = 128;

#[derive(Clone, Debug)]
pub struct Node {
    pub kind: Kind,
    pub bits: u32,
    pub inputs: SmallVec<[Value; 3]>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Constant(u128),
    Undefined,
    /// The register file from this bit on, as it was before the instruction.
    Read(u32),
    /// The symbol's address.
    Address(Symbol),
    Apply(Operator),
    /// A function of the inputs that is known only by its name.
    Named(Name),
    /// Of an address and a guard, in the function's byte order. It can fault if the guard is set.
    Load,
    /// Stands for all of memory, as an input of a load that has no meaning.
    Memory,
    /// Bits that the instruction's call or side effect gives. The number tells them apart.
    Result(u64),
    /// Its input, by a fact of the hardware that the MIR does not state.
    Implied,
    /// Zero if its input is zero, and otherwise undefined.
    ZeroOrUndefined,
    /// The number of this thread in its wave.
    ThreadId,
    /// Of a mask: this thread's bit.
    ThreadBit,
    /// The same for `$exec`, where it only decides which threads take part.
    IsOn,
    /// Of one bit: a mask with that bit of every thread.
    Ballot,
    /// Of a value and a thread's number: the value in that thread.
    FromThread,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Name {
    pub text: Rc<str>,
    /// Which stretch of a wide result, or which of several results, this is.
    pub part: u32,
    /// How many inputs at the front may change places with as many after them.
    pub commuting: u8,
    /// The widths of a meaning's inputs: the CRC of a byte is not that of a word with the same value.
    /// An instruction with no meaning has none, since it may read a wider register once that is physical.
    pub widths: Rc<[u32]>,
}

impl Name {
    /// Of an input that an instruction is only feared to read. A proof must allow for it. A run
    /// takes it for zero, since a difference that came of it would show nothing.
    pub const FEARED: &str = "what may be kept of";
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    /// `@name` or `&name`, without the sign.
    Global(Rc<str>),
    ConstantPool(u32),
    JumpTable(u32),
    Stack(StackSlot),
    Block(Block),
    /// The block that a jump table has at a position, which other positions may have too.
    Entry {
        table: u32,
        position: u32,
        block: Block,
    },
    /// The place in the global offset table that holds the symbol's address.
    GotEntry(Rc<Symbol>),
    /// What the linker makes of the symbol under these target flags. It is some fixed number.
    Relocation(Rc<str>, Rc<Symbol>),
    /// Any other operand, by its text.
    Other(Rc<str>),
}
