//! What the workers have said, each answer with the revision that it is about.

use std::collections::BTreeMap;

use lanescope_protocol::page::{Request, Response};

use crate::action::WatchId;
use crate::shared::Shared;

/// Counts the changes to what results depend on: the texts, the settings and the checker's options.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Revision(u64);

impl Revision {
    pub(crate) fn next(self) -> Self {
        Self(self.0 + 1)
    }
}

/// What a request is for. A worker has at most one request on each topic at a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Topic {
    Catalog,
    Update,
    Stage,
    Review,
    Test,
    Intervals,
    Lesson,
    Log,
    Reduction,
    Watch(WatchId),
}

pub struct Answer {
    pub revision: Revision,
    pub request: Request,
    pub response: Shared<Response>,
}

/// The latest on each topic.
pub type Answers = BTreeMap<Topic, Answer>;
