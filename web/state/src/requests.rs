//! Works out what is still to be asked, and asks it.
//!
//! No request waits in a queue here. A worker gets one on each topic at a time, and when it replies
//! it gets whatever is wanted by then, so a run of edits collapses into the latest.

use lanescope_protocol::page::{Export, LogRequest, Request};

use crate::action::{Effect, WatchId, Worker};
use crate::answers::Topic;
use crate::queue::{Job, Queue};
use crate::state::State;
use crate::work::Origin;

fn worker_for(request: &Request) -> Worker {
    match request {
        Request::Review(_) | Request::Log(_) | Request::Reduce { .. } | Request::Lesson(_) => {
            Worker::Checker
        }
        Request::Export(export)
            if matches!(**export, Export::Comment { .. } | Export::Picture(_)) =>
        {
            Worker::Checker
        }
        _ => Worker::Engine,
    }
}

impl State {
    pub(crate) fn ask(&mut self) {
        self.abandon_stale_proof();
        let is_free = |worker| self.queue(worker).failure_at(self.revision).is_none();
        // The checker's jobs are long, so each is chosen as late as can be.
        let asks_checker = is_free(Worker::Checker) && self.queue(Worker::Checker).jobs.is_empty();
        if is_free(Worker::Engine) {
            self.ask_engine();
        }
        if asks_checker {
            self.ask_checker();
        }
    }

    fn ask_engine(&mut self) {
        const ENGINE: Worker = Worker::Engine;
        if self.catalog.targets.is_empty() && !self.queue(ENGINE).has(Topic::Catalog) {
            self.post(ENGINE, Topic::Catalog, Request::Catalog, None);
        }
        if self.queue(ENGINE).text != Some(self.revision) {
            if self.queue(ENGINE).has(Topic::Update) || self.awaits_dumps() || self.awaits_listing()
            {
                return;
            }
            self.post_update(ENGINE);
        }
        for (topic, request) in self.open_queries(ENGINE) {
            self.post(ENGINE, topic, request, None);
        }
    }

    fn ask_checker(&mut self) {
        const CHECKER: Worker = Worker::Checker;
        if let Some(request) = self.lesson_request() {
            return self.post(CHECKER, Topic::Lesson, request, None);
        }
        if let Some((request, file)) = self.urgent_log_request() {
            return self.post(CHECKER, Topic::Log, request, file.map(Origin::File));
        }
        // The output and the liveness come first, and the two workers may share a processor.
        let is_shown = self.queue(Worker::Engine).jobs.is_empty();
        let is_ready = is_shown && self.is_read() && !self.awaits_verdict_of_log();
        let query = self.open_queries(CHECKER).into_iter().next();
        let query = query.or_else(|| Some((Topic::Reduction, self.reduction_request()?)));
        if let Some((topic, request)) = query.filter(|_| is_ready) {
            if self.queue(CHECKER).text != Some(self.revision) {
                self.post_update(CHECKER);
            }
            self.post(CHECKER, topic, request, None);
        } else if let Some((request, origin)) = self.background_log_request() {
            self.post(CHECKER, Topic::Log, request, Some(origin));
        }
    }

    pub(crate) fn stage_request(&self) -> Request {
        Request::Stage(self.work.selection.clone())
    }

    pub(crate) fn review_request(&self) -> Request {
        Request::Review(self.work.selection.clone())
    }

    /// Those about the text that `worker` has neither answered for this revision nor been given.
    fn open_queries(&self, worker: Worker) -> Vec<(Topic, Request)> {
        let mut queries = vec![
            (Topic::Stage, self.stage_request()),
            (Topic::Test, Request::Test(self.work.run_line)),
            (Topic::Intervals, Request::Intervals(self.work.selection.clone())),
        ];
        if !self.work.lesson.conceals_verdict {
            queries.push((Topic::Review, self.review_request()));
        }
        queries.extend(self.watches.iter().map(|(id, it)| (Topic::Watch(*id), it.clone())));
        queries.retain(|(topic, request)| {
            worker_for(request) == worker
                && !self.is_answered(*topic, request)
                && !self.queue(worker).has(*topic)
        });
        queries
    }

    pub(crate) fn is_answered(&self, topic: Topic, request: &Request) -> bool {
        let answer = self.answers.get(&topic);
        answer.is_some_and(|answer| answer.revision == self.revision && answer.request == *request)
    }

    /// Whether it is of no use to wait for an answer to a watch at this revision.
    pub fn is_unanswerable(&self, id: WatchId) -> bool {
        let worker = self.watches.get(&id).map_or(Worker::Engine, worker_for);
        let lacks_text = worker == Worker::Checker || self.outline.is_none();
        self.failure().is_some() && (self.is_stale() || worker == Worker::Checker)
            || (!self.is_busy() && self.is_stale() && lacks_text)
    }

    /// A new worker starts sooner than a hard proof ends. One that holds a log is worth the wait.
    fn abandon_stale_proof(&mut self) {
        let queue = &mut self.queues[Worker::Checker as usize];
        let is_stale = |job: &Job| job.topic == Topic::Review && job.revision != self.revision;
        if queue.is_overdue && queue.log.is_none() && queue.jobs.front().is_some_and(is_stale) {
            *queue = Queue::default();
            self.effects.push(Effect::Stop(Worker::Checker));
        }
    }

    fn post_update(&mut self, worker: Worker) {
        let queue = &mut self.queues[worker as usize];
        queue.text = Some(self.revision);
        // The job needs no copy of the texts.
        let request = Request::Update(Box::default());
        queue.jobs.push_back(Job {
            topic: Topic::Update,
            revision: self.revision,
            request,
            origin: None,
        });
        self.effects.push(Effect::Ask(
            worker,
            Request::Update(Box::new(self.premises.update())),
            None,
        ));
    }

    fn post(&mut self, worker: Worker, topic: Topic, request: Request, origin: Option<Origin>) {
        let job = Job { topic, revision: self.revision, request: request.clone(), origin };
        self.queues[worker as usize].jobs.push_back(job);
        let is_opening =
            matches!(&request, Request::Log(it) if matches!(**it, LogRequest::Open(_)));
        self.effects.push(Effect::Ask(
            worker,
            request,
            origin.and_then(Origin::file).filter(|_| is_opening),
        ));
    }
}
