//! What is taken from a file's LLVM IR, which is never parsed in full.

pub mod module;
pub mod objects;
pub mod words;
