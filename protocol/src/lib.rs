//! Plain data shared by the engine and its front ends, and the permalink codec.
//!
//! The page links this crate and not the engine, which runs in a worker.

mod diagnostic;
pub mod link;
mod state;

pub use diagnostic::{Diagnostic, Severity, Span};
pub use state::{Settings, State, Tab};
