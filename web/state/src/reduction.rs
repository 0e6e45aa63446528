//! Shrinking the input while its finding stays, a few candidates to a request.

use lanescope_protocol::choices::Choices;
use lanescope_protocol::page::{self, Request};

use crate::state::{Reduction, State};
use crate::work::Work;

impl State {
    pub(crate) fn start_reducing(&mut self) {
        self.tell_of_reduction(true, false, "Reducing…".into());
    }

    pub(crate) fn reduction_request(&self) -> Option<Request> {
        let reduction = self.reduction.as_ref().filter(|reduction| reduction.is_running)?;
        Some(Request::Reduce { starts_afresh: !reduction.has_begun })
    }

    pub(crate) fn receive_reduction(&mut self, outcome: Result<page::Reduction, String>) {
        let page::Reduction { progress, mir } = match outcome {
            Ok(reduction) => reduction,
            Err(reason) => {
                return self.tell_of_reduction(false, true, format!("Not reduced: {reason}"));
            }
        };
        let (now, original) = (progress.instructions, progress.original_instructions);
        if !progress.is_done {
            let tried = progress.tried;
            let status = format!("{now} of {original} instructions left, after {tried} tries");
            return self.tell_of_reduction(true, true, status);
        }
        self.open(Work {
            choices: Choices::exactly(&self.settings()),
            check: self.work.check,
            note: self.work.note.clone(),
            lesson: self.work.lesson.clone(),
            ..Work::on(mir, self.work.tab)
        });
        self.tell_of_reduction(
            false,
            true,
            format!("Reduced from {original} instructions to {now}"),
        );
    }

    fn tell_of_reduction(&mut self, is_running: bool, has_begun: bool, status: String) {
        self.reduction = Some(Reduction { revision: self.revision, has_begun, is_running, status });
    }
}
