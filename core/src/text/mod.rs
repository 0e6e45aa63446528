//! MIR as text: [`paste`] takes off what is around it, [`read`] parses it, and [`print`] writes it.

mod cursor;
pub mod limits;
pub mod llc_flags;
pub mod paste;
pub mod print;
pub mod read;
pub mod standalone;
mod suggest;

use std::sync::Arc;

pub use read::outline::{Outline, RunLine};
pub use read::read;
pub use suggest::did_you_mean;

use crate::mir::Function;

/// The functions of one `.mir` file.
#[derive(Clone, Default)]
pub struct MirFile {
    /// The embedded IR module, as it was written.
    pub ir_module: Option<Arc<str>>,
    pub functions: Vec<Function>,
}
