//! What `tools/meanings` and `tools/hunt` need of the engine, as plain data. It may change in any release.

mod running;
mod tables;

pub use running::{Byte, Census, Ending, Runnable, Stop, census, interpret};
pub use tables::{Description, OperandDescription, Tables};
