//! The interpreter, which LLVM lacks for MIR. `docs/exec.md` says what a run assumes.
//!
//! [`lower`] turns a function into a [`program`] over the bits of its [`storage`]. An
//! [`interpreter`] starts a [`machine`] on it, with [`memory`] and arguments from [`seeds`], and
//! the [`run`] lists what the world outside saw.

pub mod addresses;
mod evaluate;
pub mod interpreter;
pub mod lower;
pub mod machine;
pub mod memory;
mod observe;
pub mod options;
mod outcome;
pub mod program;
mod registers;
pub mod run;
pub mod seeds;
pub mod storage;

pub use registers::narrow;
