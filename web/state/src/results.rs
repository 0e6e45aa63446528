//! What the page may show. Whatever would be untrue of the text on screen is withheld here.

use lanescope_protocol::link;
use lanescope_protocol::page::{Catalog, Outline, PassOutcome, Response, Summary, TestView};
use lanescope_protocol::review::Review;

use crate::action::{File, WatchId, Worker};
use crate::answers::Topic;
use crate::log::OpenLog;
use crate::shared::Shared;
use crate::state::{Reduction, State};

/// Where the verdict stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// A lesson is asking the learner for it.
    Concealed,
    Unreadable,
    /// A worker has failed.
    Stopped,
    /// After mere typing, the last verdict is on show meanwhile.
    Checking,
    Checked,
}

impl State {
    pub fn catalog(&self) -> &Shared<Catalog> {
        &self.catalog
    }

    /// Of the latest text that the engine has tried to read.
    pub fn summary(&self) -> Option<&Shared<Summary>> {
        // Until llc has given some, that the input has no MIR is no news.
        let is_blank = self.work.llc.is_some() && self.work.input.is_empty();
        self.summary.as_ref().map(|(_, summary)| summary).filter(|_| !is_blank)
    }

    /// Of the last text that could be read.
    pub fn outline(&self) -> Option<&Outline> {
        self.outline.as_ref()
    }

    /// Whether the engine has read this very revision.
    pub(crate) fn is_read(&self) -> bool {
        let summary = self.summary.as_ref().filter(|(revision, _)| *revision == self.revision);
        summary.is_some_and(|(_, summary)| summary.outline.is_some())
    }

    /// Whether the engine has yet to answer the latest edit, or to set up a lesson's step.
    pub fn is_busy(&self) -> bool {
        let is_unread =
            self.summary.as_ref().is_none_or(|(revision, _)| *revision != self.revision);
        (is_unread && self.queue(Worker::Engine).failure_at(self.revision).is_none())
            || self.lesson.entering.is_some()
            || self.awaits_llc()
    }

    /// Whether the output and the tables are those of an earlier text, as this one cannot be read.
    pub fn is_stale(&self) -> bool {
        self.summary().is_some_and(|summary| summary.outline.is_none())
            || self.lacks_llc_result()
            || self.queue(Worker::Engine).failure_at(self.revision).is_some()
    }

    /// Whether more replies are on their way from `worker`.
    pub fn awaits(&self, worker: Worker) -> bool {
        !self.queue(worker).jobs.is_empty()
    }

    pub fn failure(&self) -> Option<&str> {
        self.queues.iter().find_map(|queue| queue.failure_at(self.revision))
    }

    pub fn standing(&self) -> Standing {
        if self.work.lesson.conceals_verdict {
            Standing::Concealed
        } else if self.lacks_llc_result() {
            Standing::Unreadable
        } else if self.awaits_llc() {
            Standing::Checking
        } else if self.is_answered(Topic::Review, &self.review_request()) {
            Standing::Checked
        } else if self.failure().is_some() {
            Standing::Stopped
        } else if self.is_stale() {
            Standing::Unreadable
        } else {
            Standing::Checking
        }
    }

    /// A [`Response::Review`].
    pub fn review_response(&self) -> Option<&Shared<Response>> {
        let answer = self.answers.get(&Topic::Review)?;
        let is_shown = match self.standing() {
            Standing::Checked => true,
            Standing::Checking => answer.revision >= self.typed_since,
            Standing::Concealed | Standing::Unreadable | Standing::Stopped => false,
        };
        is_shown.then_some(&answer.response)
    }

    pub fn review(&self) -> Option<&Review> {
        match &**self.review_response()? {
            Response::Review(review) => review.as_ref(),
            _ => None,
        }
    }

    /// How each pass of the pipeline on show ended, as far as that is known.
    pub fn pass_outcomes(&self) -> Option<&[PassOutcome]> {
        let (revision, summary) = self.summary.as_ref()?;
        let is_shown = *revision >= self.typed_since && !self.is_stale();
        Some(&summary.outline.as_ref().filter(|_| is_shown)?.passes)
    }

    /// A [`Response::Stage`].
    pub fn stage_response(&self) -> Option<&Shared<Response>> {
        self.response(Topic::Stage)
    }

    /// Whether that is the selected stage of this very revision.
    pub fn is_stage_current(&self) -> bool {
        self.is_answered(Topic::Stage, &self.stage_request())
    }

    /// A [`Response::Test`]. CHECK lines neither pass nor fail for text that cannot be read.
    pub fn test_response(&self) -> Option<&Shared<Response>> {
        self.response(Topic::Test).filter(|_| !self.is_stale())
    }

    pub fn test(&self) -> Option<&TestView> {
        match &**self.test_response()? {
            Response::Test(test) => Some(test),
            _ => None,
        }
    }

    /// A [`Response::Intervals`].
    pub fn intervals_response(&self) -> Option<&Shared<Response>> {
        self.response(Topic::Intervals)
    }

    /// The latest answer for a watch, which may be to an earlier request or revision.
    pub fn watched(&self, id: WatchId) -> Option<&Shared<Response>> {
        self.response(Topic::Watch(id))
    }

    /// The answer to just what is watched, about just this revision.
    pub fn watched_now(&self, id: WatchId) -> Option<&Shared<Response>> {
        let is_current = self.is_answered(Topic::Watch(id), self.watches.get(&id)?);
        self.watched(id).filter(|_| is_current)
    }

    /// Until this document has been read once, the engine answers about the one before.
    fn response(&self, topic: Topic) -> Option<&Shared<Response>> {
        Some(&self.answers.get(&topic).filter(|_| self.outline.is_some())?.response)
    }

    /// Whether the output pane holds the user's own text, or the new side of their diff.
    pub fn is_comparing(&self) -> bool {
        self.work.output.is_some() || self.outline().is_some_and(|outline| outline.is_diff)
    }

    /// Whether the learner is still filling in the table.
    pub fn conceals_liveness(&self) -> bool {
        self.work.lanes.quiz && !self.work.quiz.is_marked
    }

    pub fn log(&self) -> Option<&OpenLog> {
        self.log.as_ref()
    }

    pub fn reduction(&self) -> Option<&Reduction> {
        self.reduction.as_ref()
    }

    pub fn file_being_read(&self) -> Option<&File> {
        self.opening.as_ref().map(|opening| &opening.file)
    }

    pub fn notice(&self) -> Option<&str> {
        self.notice.as_deref()
    }

    /// Why the address did not open. It stays in the address bar until there is work to replace it.
    pub fn link_error(&self) -> Option<link::Error> {
        self.link_error
    }

    pub fn is_presenting(&self) -> bool {
        self.is_presenting
    }
}
