//! What one instruction does, as expressions over bits. This module knows no target.
//!
//! A target describes `$eax = ADD32ri $eax, 4` by calling a [`Context`]:
//!
//! ```text
//! m.set(0, (m.value(1, 32) + m.value(2, 32)).zext(64));
//! ```
//!
//! That builds [`Node`]s and [`Action`]s, which the interpreter runs, the checker proves things
//! about, and the editor prints.

mod arithmetic;
mod bits;
mod context;
mod convention;
mod float;
mod node;
mod operator;
mod registers;
mod value;

pub use bits::{Bits, mask, sign_extended};
pub use context::{Action, Context, Place, Registers, Transfer, sub_register};
pub use convention::{Convention, LOCAL_BASE, PRIVATE_BASE, ReturnAddress, Wave};
pub use float::Float;
pub use node::{Kind, MAX_BITS, Name, Node, Symbol};
pub use operator::Operator;
pub use registers::{RegisterFile, Span, Spans, cut};
pub use value::{Arena, Value, constant, undefined, zero_or_undefined};
