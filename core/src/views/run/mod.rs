//! A run as the page shows it. Runs are deterministic, so going to a step is running again.
//!
//! A [`Course`] is one whole run. It says when each row of the table last ran, and a second run
//! stops at those moments to read the lanes.

mod course;
mod parts;
mod values;

pub use course::Course;
pub use parts::{entry_values, locate};
pub use values::value_rows;
