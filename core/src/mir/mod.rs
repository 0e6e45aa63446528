//! The IR: functions, blocks, instructions and operands.
//!
//! Blocks, instructions and virtual registers are small ids into their [`Function`]'s arenas, so
//! they keep their identity when the function is cloned and a pass edits the clone.

mod block;
mod data;
mod frame;
mod function;
mod inline_asm;
mod instruction;
mod layout;
mod memory;
mod operand;
mod positions;
mod vreg;
mod yaml;

pub use block::{Block, BlockData, LiveIn, Probability, Successor};
pub use data::{Contents, Datum, Deferred, Global, Globals, StaticData};
pub use frame::{StackObject, StackSlot};
pub use function::{Extent, Function, IrFunction, Properties, Reserved};
pub use inline_asm::{AsmGroup, AsmTraits};
pub use instruction::{Inst, InstFlags, Instruction};
pub use layout::Position;
pub use memory::{Access, IrObject, MemOperand, Pointer};
pub use operand::{Operand, Reg, RegFlags, RegMask, RegOperand, Symbol, SymbolKind};
pub use vreg::{VReg, VRegData};
pub use yaml::{KeptSection, Yaml};

/// The capacity for a list of `count` items to which passes add a few. Without it, the first to be
/// added would move all the others.
pub fn with_room(count: usize) -> usize {
    count + count / 8
}
