//! Shrinking the input while its finding stays, a few candidates to a request.

use lanescope_protocol::choices::Choices;
use lanescope_protocol::page::{self, Request};
use lanescope_protocol::reduce::Progress;

use crate::state::{Reduction, State, Subject};
use crate::work::Work;

impl State {
    pub(crate) fn start_reducing(&mut self) {
        match self.is_running_llc() {
            true => self.reduce_through_llc(),
            false => self.tell_of_reduction(true, false, "Reducing…".into()),
        }
    }

    pub(crate) fn drop_outdated_reduction(&mut self) {
        let subject = self.subject_of_reduction();
        self.reduction.take_if(|reduction| reduction.subject != subject);
    }

    fn subject_of_reduction(&self) -> Subject {
        let source = self.work.llc.as_ref().map(|llc| llc.source.clone());
        source.map_or(Subject::Revision(self.revision), Subject::Source)
    }

    pub(crate) fn reduction_request(&self) -> Option<Request> {
        let reduction = self
            .reduction
            .as_ref()
            .filter(|reduction| reduction.is_running && !self.is_running_llc())?;
        Some(Request::Reduce { starts_afresh: !reduction.has_begun })
    }

    pub(crate) fn receive_reduction(&mut self, outcome: Result<page::Reduction, String>) {
        let page::Reduction { progress, mir } = match outcome {
            Ok(reduction) => reduction,
            Err(reason) => {
                return self.tell_of_reduction(false, true, format!("Not reduced: {reason}"));
            }
        };
        if progress.is_done {
            self.open(Work {
                choices: Choices::exactly(&self.settings()),
                check: self.work.check,
                note: self.work.note.clone(),
                lesson: self.work.lesson.clone(),
                ..Work::on(mir, self.work.tab)
            });
        }
        self.tell_of_progress(&progress);
    }

    pub(crate) fn tell_of_progress(&mut self, progress: &Progress) {
        let Progress { instructions: now, original_instructions: original, tried, .. } = progress;
        let status = match progress.is_done {
            true => format!("Reduced from {original} instructions to {now}"),
            false => format!("{now} of {original} instructions left, after {tried} tries"),
        };
        self.tell_of_reduction(!progress.is_done, true, status);
    }

    pub(crate) fn tell_of_reduction(&mut self, is_running: bool, has_begun: bool, status: String) {
        let subject = self.subject_of_reduction();
        self.reduction = Some(Reduction { subject, has_begun, is_running, status });
    }
}
