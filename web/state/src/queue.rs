//! What one worker has been asked, and what it holds.

use std::collections::VecDeque;

use lanescope_protocol::page::Request;

use crate::action::FileId;
use crate::answers::{Revision, Topic};
use crate::work::Origin;

#[derive(Default)]
pub struct Queue {
    /// The worker answers these in order.
    pub jobs: VecDeque<Job>,
    /// What it will have read by the time that it comes to the next request.
    pub text: Option<Revision>,
    /// The file that it has indexed as a log.
    pub log: Option<FileId>,
    /// Whether the oldest job is taking a noticeable time.
    pub is_overdue: bool,
    /// Why its predecessor failed, and at which revision. That revision is not tried again.
    pub failure: Option<(Revision, String)>,
}

pub struct Job {
    pub topic: Topic,
    pub revision: Revision,
    pub request: Request,
    /// The file or the log that it is about.
    pub origin: Option<Origin>,
}

impl Queue {
    pub fn has(&self, topic: Topic) -> bool {
        self.jobs.iter().any(|job| job.topic == topic)
    }

    pub fn failure_at(&self, revision: Revision) -> Option<&str> {
        self.failure.as_ref().filter(|(at, _)| *at == revision).map(|(_, cause)| cause.as_str())
    }
}
