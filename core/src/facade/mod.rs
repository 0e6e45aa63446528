//! What the page and the command line see of the engine.

mod assignment_view;
mod catalog;
mod check;
mod cover;
mod document;
mod lane_columns;
mod lane_view;
mod session;
mod setup;
mod stage;

pub use assignment_view::AssignmentView;
pub use cover::covering_indexes;
pub use document::{Document, Keep, OpenError};
pub use lane_view::LaneView;
pub use session::{NeedsTables, Session};
pub use setup::{declared_settings, install_tables};
pub use stage::{Numbering, Stage};
