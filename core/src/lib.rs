//! The Lanescope engine: it reads LLVM Machine IR, computes sub-register liveness and runs
//! register passes. It does no I/O, and builds for wasm32.
//!
//! ```
//! use lanescope_core::{Document, Keep, Numbering};
//! use lanescope_protocol::Settings;
//!
//! let mir = "
//! name: unused_half
//! body: |
//!   bb.0:
//!     %0:vgpr_32 = COPY $vgpr0
//!     %1:vreg_64 = REG_SEQUENCE %0, %subreg.sub0, %0, %subreg.sub1
//!     S_NOP 0, implicit %1.sub0
//! ";
//! let settings = Settings {
//!     triple: Some("amdgcn".into()),
//!     passes: vec!["detect-dead-lanes".into()],
//!     ..Settings::default()
//! };
//! let document = Document::open(mir, &settings, Keep::LastStage)?;
//! let output = document.last_stage().mir(Numbering::Llc);
//! assert!(output.contains("REG_SEQUENCE %0, %subreg.sub0, undef %0, %subreg.sub1"));
//! # Ok::<(), lanescope_core::OpenError>(())
//! ```

// Each module imports only from those before it.

mod target;

mod mir;

mod isa;

mod text;

mod analysis;

mod verify;

mod check;

mod passes;

mod lit;

mod reduce;

mod facade;

#[cfg(test)]
mod properties;

pub use facade::{
    AssignmentView, Document, Keep, LaneView, LivenessFormat, NeedsTables, Numbering, OpenError,
    Session, Stage, covering_indexes, declared_settings, install_tables,
};
pub use facade::{
    Log, OtherPass, Reducer, check_output, diff_sides, export_lit_test, export_mir, run_lines,
    run_test,
};
pub use text::llc_flags::LlcFlags;
