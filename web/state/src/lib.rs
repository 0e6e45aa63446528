//! The page's state: one [`State`], and one function, [`State::apply`], that changes it.
//!
//! ```text
//! a key, a click, a reply ── Action ──► State::apply ── Effects ──► workers, history, files
//! ```
//!
//! Nothing here knows of a browser. After each action the state works out what it still needs to
//! know, and asks the workers for just that. Every result carries the [`Revision`] that it answers,
//! which is the only test for staleness.

mod action;
mod answers;
mod apply;
mod files;
mod history;
mod lesson;
mod llc;
mod llc_work;
mod log;
mod log_steps;
mod queue;
mod reduction;
mod replies;
mod requests;
mod results;
mod run;
mod server;
mod shared;
mod state;
mod table;
mod target_tables;
mod work;

pub use self::action::{
    Action, Effect, Entry, File, FileId, LlcAction, PassEdit, RunAction, WatchId, Worker,
};
pub use self::answers::Revision;
pub use self::files::has_several_dumps;
pub use self::llc_work::LlcWork;
pub use self::log::{OpenLog, StepFilter};
pub use self::results::Standing;
pub use self::server::Server;
pub use self::shared::Shared;
pub use self::state::{Reduction, State};
pub use self::table::{Quiz, TableAction};
pub use self::work::{LogPlace, Origin, Work};
