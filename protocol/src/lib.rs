//! Plain data shared by the engine and its front ends, and the permalink codec.
//!
//! The page links this crate and not the engine, which runs in a worker.

pub mod assignment;
pub mod check;
mod diagnostic;
pub mod explore;
mod focus;
pub mod intervals;
pub mod lanes;
pub mod lesson;
pub mod link;
pub mod lit;
pub mod log;
pub mod page;
mod position;
pub mod reduce;
pub mod review;
mod state;

pub use diagnostic::{Diagnostic, Severity, Span};
pub use focus::{CellAddress, Focus, LaneOptions};
pub use position::{LineIndex, Position, TextRange};
pub use state::{Settings, State, Tab};
