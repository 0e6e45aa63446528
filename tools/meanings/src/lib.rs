//! Tests meanings against real execution. `docs/meanings.md` has the method.
//!
//! For each opcode, [`instance`] makes instructions, and [`llc`] encodes them. [`trial`] has the
//! interpreter run each on some [`state`]s, [`process`] has a [`machine`] do the same, and
//! [`compare`] says where they differ. [`survey`] drives all that. [`amdgpu`] has its own way.

pub mod amdgpu;
mod compare;
pub mod coverage;
mod instance;
mod llc;
pub mod machine;
pub mod machines;
pub mod pair;
mod process;
pub mod report;
mod state;
pub mod survey;
mod trial;
