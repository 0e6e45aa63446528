//! What the page and the command line see of the engine.

mod assignment_view;
mod catalog;
mod check;
mod cover;
mod document;
mod drawing;
mod explore;
mod lit;
mod log;
mod pasted_intervals;
mod reducer;
#[doc(hidden)]
mod session;
mod setup;
mod stage;
mod stretch;

pub use assignment_view::AssignmentView;
pub use cover::covering_indexes;
pub use document::{Document, Keep, OpenError};
pub use drawing::LivenessFormat;
pub use explore::LaneView;
pub use lit::{check_output, export_lit_test, export_mir, run_lines, run_test};
pub use log::{Log, diff_sides};
pub use reducer::{OtherPass, Reducer};
pub use session::{NeedsTables, Session};
pub use setup::{declared_settings, install_tables};
pub use stage::{Numbering, Stage};
