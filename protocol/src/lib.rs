//! Plain data shared by the engine and its front ends, and the permalink codec.
//!
//! The page links this crate and not the engine, which runs in a worker.
//!
//! What this documentation shows stays in later releases. Structs may gain fields, so end a literal
//! with `..Default::default()` and a pattern with `..`.

#![deny(missing_docs)]

pub mod check;
mod defaults;
mod diagnostic;
pub mod exec;
pub mod intervals;
pub mod link;
pub mod lit;
pub mod log;
pub mod reduce;
mod state;
pub mod tables;

pub use diagnostic::{Diagnostic, Severity, Span};
pub use state::{Settings, State};

// The rest serves Lanescope's own page and command, and may change in any release.

#[doc(hidden)]
pub mod assignment;
#[doc(hidden)]
pub mod choices;
#[doc(hidden)]
pub mod explore;
#[doc(hidden)]
mod focus;
#[doc(hidden)]
pub mod lesson;
#[doc(hidden)]
pub mod llc;
#[doc(hidden)]
pub mod page;
#[doc(hidden)]
mod position;
#[doc(hidden)]
pub mod review;
#[doc(hidden)]
pub mod run;
#[doc(hidden)]
mod selection;

#[doc(hidden)]
pub use {
    focus::{CellAddress, Focus, LaneOptions},
    position::{LineIndex, Position, TextRange},
    state::{LlcSource, LoggedStep, Tab},
};
