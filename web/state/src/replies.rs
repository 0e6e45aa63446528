//! Takes in what the workers say.

use lanescope_protocol::page::{Request, Response, Summary};

use crate::action::{Effect, Worker};
use crate::answers::{Answer, Revision, Topic};
use crate::queue::{Job, Queue};
use crate::state::State;

impl State {
    pub(crate) fn receive(&mut self, worker: Worker, reply: Result<Response, String>) {
        let queue = &mut self.queues[worker as usize];
        queue.is_overdue = false;
        let Some(job) = queue.jobs.pop_front() else { return };
        match reply {
            Ok(Response::Catalog(catalog)) => self.catalog = catalog.into(),
            Ok(Response::Log(answer)) => self.receive_about_log(job, answer),
            Ok(Response::Lesson(view)) => {
                if self.lesson_request() == Some(job.request) {
                    self.receive_lesson(*view);
                }
            }
            Ok(Response::Reduce(reduction)) => {
                if job.revision == self.revision && self.reduction_request() == Some(job.request) {
                    self.receive_reduction(reduction);
                }
            }
            Ok(_) if job.revision < self.opened_at => {}
            Ok(Response::Update(summary)) if worker == Worker::Engine => {
                self.receive_summary(job.revision, *summary);
            }
            Ok(Response::Update(_)) => {}
            Ok(response) => self.receive_answer(job, response),
            Err(cause) => self.fail(worker, job, cause),
        }
    }

    /// Only text that can be read has a say in the settings.
    fn receive_summary(&mut self, revision: Revision, summary: Summary) {
        match &summary.outline {
            Some(outline) => self.outline = Some(outline.clone()),
            None => self.typed_since = revision.next().max(self.typed_since),
        }
        if summary.outline.is_some() && revision == self.revision {
            let work = &mut self.work;
            work.choices.settle(&summary.declared);
            if work.declared.is_none() {
                work.choices.leave_to(&summary.declared.settings);
            }
            work.declared = Some(summary.declared.clone());
            // The settings in force are the same, so this is no new revision.
            self.premises = work.premises();
        }
        self.summary = Some((revision, summary.into()));
    }

    fn receive_answer(&mut self, Job { topic, revision, request, .. }: Job, response: Response) {
        if !matches!(topic, Topic::Watch(id) if !self.watches.contains_key(&id)) {
            self.answers.insert(topic, Answer { revision, request, response: response.into() });
        }
    }

    fn fail(&mut self, worker: Worker, job: Job, cause: String) {
        self.effects.push(Effect::Stop(worker));
        self.queues[worker as usize] = Queue::default();
        if self.gives_up_on_log_step(&job) {
            return;
        }
        self.queues[worker as usize].failure = Some((job.revision, cause));
        match job.request {
            Request::Log(_) => self.opening = None,
            Request::Lesson(_) => self.lesson.entering = None,
            _ => {}
        }
        if worker == Worker::Checker {
            self.reduction = None;
        }
    }

    /// Lets a worker that has failed be asked again.
    pub(crate) fn forgive(&mut self, worker: Worker) {
        self.queues[worker as usize].failure = None;
    }
}
