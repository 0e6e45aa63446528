//! Tests of the hooks, of the families' members, and that nothing else names a target.

mod boundary;
mod hooks;
mod meanings;
pub mod snapshot;
