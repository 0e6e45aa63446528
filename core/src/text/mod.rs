//! MIR as text: [`paste`] takes off what is around it, [`read`] parses it, and [`print`] writes it.

mod cursor;
mod file;
mod ir;
pub mod limits;
pub mod line;
pub mod llc_flags;
pub mod paste;
pub mod print;
pub mod read;
pub mod shell;
pub mod standalone;
mod suggest;
mod syntax;

pub use file::MirFile;
pub use paste::pasted::Pasted;
pub use read::outline::{Outline, RunLine};
pub use read::read;
pub use suggest::{did_you_mean, is_slip};
