//! The `lanescope serve` behind the page, if there is one.

use lanescope_protocol::llc::{Compilation, Status};
use lanescope_protocol::page::PassEntry;

use crate::llc_work::LlcWork;
use crate::shared::Shared;

/// What the page knows of the server.
#[derive(Default)]
pub struct Server {
    /// The last that it gave.
    pub status: Option<Status>,
    /// Why it gives none now.
    pub error: Option<String>,
    pub passes: Shared<Vec<PassEntry>>,
    pub compilation: Option<Shared<Compilation>>,
    /// The latest run, with the build that it is for.
    pub(crate) asked: Option<(LlcWork, String)>,
    /// The run or the reduction that is under way.
    pub(crate) awaited: Option<(u32, Errand)>,
    pub(crate) serial: u32,
    /// Whether the panes are left over from before a run that gave nothing to show.
    pub(crate) has_no_result: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Errand {
    Run,
    Reduce,
}
