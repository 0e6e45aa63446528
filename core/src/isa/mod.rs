//! Hand-written knowledge of each target: what depends on operands or on the function, and so is
//! not in the tables. One module a topic; passes ask here, and never name a target themselves.

pub mod address_spaces;
pub mod branches;
pub mod build;
pub mod coalescing;
pub mod commute;
pub mod constants;
pub mod copies;
pub mod guessing;
pub mod memory;
pub mod moves;
pub mod old_names;
pub mod remat;
pub mod reserved;
pub mod spelling;
pub mod spills;
pub mod stack_pointer;
pub mod threads;
pub mod three_address;
pub mod values;
pub mod vector_comments;
mod x86_address;
pub mod zeroing;
