//! The documented surface: [`Document`], [`Stage`], [`Log`] and [`Reducer`].

mod check;
pub(crate) mod cover;
mod document;
pub(crate) mod exec;
mod export;
mod fragments;
mod lit;
mod log;
mod reducer;
pub(crate) mod setup;
mod stage;
mod stretch;

pub use cover::covering_indexes;
pub use document::{Document, Keep, NeedsTables, OpenError};
pub use exec::ExecError;
pub use export::{export_lit_test, export_mir};
pub use lit::{check_output, run_lines, run_test};
#[cfg(feature = "session")]
pub(crate) use log::check_sides;
pub use log::{Log, diff_sides};
pub use reducer::{OtherPass, Reducer};
pub use setup::{declared_settings, install_tables};
pub use stage::{Numbering, Stage};
