//! The Lanescope engine: it reads LLVM Machine IR, computes sub-register liveness, runs register
//! passes, and checks that they kept every value. It does no I/O, and builds for wasm32.
//!
//! ```
//! use lanescope_core::protocol::Settings;
//! use lanescope_core::protocol::check::{CheckOptions, Verdict};
//! use lanescope_core::{Document, Keep, Numbering};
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
//! let document = Document::open(mir, &settings, Keep::EveryStage)?;
//! let (before, after) = (&document.stages()[0], document.last_stage());
//! assert!(after.mir(Numbering::Llc).contains("%subreg.sub0, undef %0, %subreg.sub1"));
//! assert_eq!(before.check(after, CheckOptions::default())[0].verdict, Verdict::Proved);
//! # Ok::<(), lanescope_core::OpenError>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Read MIR and run passes | [`Document`], with settings from [`LlcFlags`] or [`declared_settings`] |
//! | Print, verify, check or show liveness | [`Stage`] |
//! | Run a function | [`Stage::exec`] |
//! | Check a log or a diff | [`Log`], [`diff_sides`] |
//! | Run or write a lit test | [`run_lines`], [`run_test`], [`check_output`], [`export_lit_test`], [`export_mir`] |
//! | Shrink an input | [`Reducer`] |
//! | Cover lanes with sub-register indexes | [`covering_indexes`] |
//!
//! # Stability
//!
//! What this documentation shows stays in later releases. The structs of [`protocol`] may gain
//! fields, so end a literal with `..Default::default()` and a pattern with `..`. The wording of
//! messages may change. Hidden items serve Lanescope's own page, and may change at any time.

#![deny(missing_docs)]
// Much of `views` serves only `session`. The build with that feature reports what is really unused.
#![cfg_attr(not(feature = "session"), allow(dead_code))]

// Each module imports only from those before it. `xtask/tests/layers.rs` holds them to that.

mod targets;

mod mir;

mod meaning;

mod isa;

mod text;

mod analysis;

mod verify;

mod exec;

mod check;

mod passes;

mod lit;

mod reduce;

mod views;

mod api;

#[cfg(feature = "session")]
#[doc(hidden)]
mod session;

#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals;

#[cfg(test)]
mod properties;

pub use api::{
    Document, ExecError, Keep, Log, NeedsTables, Numbering, OpenError, OtherPass, Reducer, Stage,
    check_output, covering_indexes, declared_settings, diff_sides, export_lit_test, export_mir,
    install_tables, run_lines, run_test,
};
pub use lanescope_protocol as protocol;
pub use text::limits::{MAX_INPUT_BYTES, MAX_LOG_BYTES};
pub use text::llc_flags::LlcFlags;
pub use text::paste::plain::plain_text;
pub use views::drawing::LivenessFormat;

#[cfg(feature = "session")]
#[doc(hidden)]
pub use session::Session;
