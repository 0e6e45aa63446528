//! Moving through a log, and having its steps checked one request at a time.

use lanescope_protocol::check::{CheckOptions, Verdict};
use lanescope_protocol::choices::Declared;
use lanescope_protocol::log::LogFunction;
use lanescope_protocol::page::{LogAnswer, LogRequest, Request, StepIndex};
use lanescope_protocol::{Focus, LoggedStep, Settings};

use crate::action::{FileId, Worker};
use crate::log::OpenLog;
use crate::queue::Job;
use crate::state::State;
use crate::work::{LogPlace, Origin, Work};

fn about_log(request: LogRequest) -> Request {
    Request::Log(Box::new(request))
}

impl State {
    pub(crate) fn select_log_function(&mut self, function: usize) {
        if let Some(log) = &self.log {
            self.select_log_step(log.start_of(function));
        }
    }

    pub(crate) fn select_log_step(&mut self, at: StepIndex) {
        let exists = self.log.as_ref().is_some_and(|log| log.step(at).is_some());
        if let Some(place) = self.work.log.as_mut().filter(|_| exists) {
            if at.function != place.at.function {
                self.work.focus = Focus::default();
            }
            (place.at, place.follows_wrong) = (at, false);
            self.work.selection.stage = None;
        }
    }

    /// Back returns to the log.
    pub(crate) fn leave_log(&mut self) {
        if self.work.log.is_some() || self.work.llc.is_some() {
            self.checkpoint();
            (self.work.log, self.work.llc) = (None, None);
        }
    }

    /// Each dump declares its own target, so only the user's choices apply to all of them.
    pub(crate) fn premises_of_log(&self) -> (Settings, CheckOptions) {
        (self.work.choices.over(&Declared::default()), self.work.check)
    }

    /// Keeps the verdicts about the log that the work has, under the work's settings.
    pub(crate) fn follow_log(&mut self) {
        self.log.take_if(|log| self.work.log.is_none_or(|place| place.origin != log.origin));
        if let Some(log) = &self.log
            && log.premises != self.premises_of_log()
        {
            self.log =
                Some(OpenLog::new(log.origin, log.functions.clone(), self.premises_of_log()));
        }
    }

    fn place_in_file(&self) -> Option<LogPlace> {
        self.work.log.filter(|place| place.file().is_some())
    }

    /// Whether the panes have yet to get the dumps of the step on show.
    pub(crate) fn awaits_dumps(&self) -> bool {
        let in_panes = self.log.as_ref().and_then(|log| log.in_panes).map(|(at, _)| at);
        self.place_in_file().is_some_and(|place| in_panes != Some(place.at))
            && self.failure().is_none()
    }

    pub(crate) fn awaits_verdict_of_log(&self) -> bool {
        self.place_in_file()
            .is_some_and(|place| self.log.as_ref().is_none_or(|log| log.awaits_verdict(place.at)))
    }

    /// Opening, closing, or fetching the step on show.
    pub(crate) fn urgent_log_request(&self) -> Option<(Request, Option<FileId>)> {
        let open = |file| Some((about_log(LogRequest::Open(String::new())), Some(file)));
        let held = self.queue(Worker::Checker).log;
        if let Some(opening) = self.opening.as_ref().filter(|opening| opening.may_be_log) {
            return open(opening.file.id);
        }
        let Some(LogPlace { origin: Origin::File(file), at, .. }) = self.work.log else {
            return held.map(|_| (about_log(LogRequest::Close), None));
        };
        let Some(log) = self.log.as_ref().filter(|_| held == Some(file)) else { return open(file) };
        // A step that has been checked may start from an earlier dump than it did.
        let is_fetched = log.in_panes == Some((at, log.verdict(at)));
        (!is_fetched).then(|| (about_log(LogRequest::Sides(at)), Some(file)))
    }

    pub(crate) fn background_log_request(&self) -> Option<(Request, Origin)> {
        let log = self.log.as_ref()?;
        let at = log.next_to_check(self.work.log?.at.function)?;
        let (settings, options) = log.premises.clone();
        let request = match log.origin {
            Origin::File(_) => LogRequest::Check { at, settings, options },
            Origin::Llc(_) => {
                let sides = self.sides_of(at).map(|it| [it.before.clone(), it.after.clone()])?;
                LogRequest::CheckSides { at, sides, settings, options }
            }
        };
        Some((about_log(request), log.origin))
    }

    pub(crate) fn receive_about_log(&mut self, job: Job, answer: LogAnswer) {
        let Request::Log(request) = job.request else { return };
        let log = self.log.as_mut().filter(|log| Some(log.origin) == job.origin);
        match (*request, answer, log) {
            (LogRequest::Open(_), answer, _) => {
                self.receive_index(job.origin.and_then(Origin::file), answer)
            }
            (LogRequest::Sides(at), LogAnswer::Sides(texts), Some(_))
                if self.work.log.is_some_and(|place| place.at == at) =>
            {
                self.put_in_panes(at, texts);
            }
            (
                LogRequest::Check { at, settings, options }
                | LogRequest::CheckSides { at, settings, options, .. },
                LogAnswer::Verdict(verdict),
                Some(log),
            ) if (&log.premises.0, log.premises.1) == (&settings, options) => {
                log.record(at, verdict);
                if verdict == Verdict::Wrong && self.work.log.is_some_and(|it| it.follows_wrong) {
                    self.select_log_step(at);
                }
            }
            (_, LogAnswer::Closed, _) => self.queues[Worker::Checker as usize].log = None,
            _ => {}
        }
    }

    pub(crate) fn put_in_panes(&mut self, at: StepIndex, [before, after]: [String; 2]) {
        let Some(log) = &mut self.log else { return };
        let verdict = log.verdict(at);
        let pass = log.step(at).map(|step| step.pass.clone()).unwrap_or_default();
        log.in_panes = Some((at, verdict));
        (self.work.input, self.work.output) = (before.into(), Some(after.into()));
        self.work.logged_step = Some(LoggedStep { pass, verdict });
    }

    fn receive_index(&mut self, file: Option<FileId>, answer: LogAnswer) {
        let Some(file) = file else { return };
        let found = match answer {
            LogAnswer::Refused(reason) => Err(reason),
            LogAnswer::Functions(functions) => Ok(functions),
            _ => Ok(Vec::new()),
        };
        let is_log = found.as_ref().is_ok_and(|functions| !functions.is_empty());
        self.queues[Worker::Checker as usize].log = is_log.then_some(file);
        let is_reopened = self.work.log.is_some_and(|place| place.file() == Some(file));
        match (self.opening.take_if(|opening| opening.file.id == file), found) {
            (Some(_), Ok(functions)) if is_log => self.begin_log(file, functions),
            (Some(opening), Ok(_)) => self.open_as_text(opening),
            (Some(_), Err(reason)) => self.notice = Some(reason),
            (None, Ok(functions)) if is_reopened && is_log => {
                let premises = self.premises_of_log();
                self.log.get_or_insert_with(|| {
                    OpenLog::new(Origin::File(file), functions.into(), premises)
                });
            }
            (None, _) if is_reopened => {
                self.work.log = None;
                self.notice =
                    Some("the log can no longer be read, so only its step is here".into());
            }
            (None, _) => {}
        }
    }

    fn begin_log(&mut self, file: FileId, functions: Vec<LogFunction>) {
        let origin = Origin::File(file);
        let log = OpenLog::new(origin, functions.into(), Default::default());
        let at = log.next_to_check(0).unwrap_or_default();
        let place = LogPlace { origin, at, follows_wrong: true };
        self.open(Work { log: Some(place), ..self.work_with_same_tables(String::new()) });
        self.log = Some(log);
    }

    /// A step that stops the checker is `unknown`. So are the function's later steps, whose verdicts
    /// rest on it. A new worker goes on with the other functions.
    pub(crate) fn gives_up_on_log_step(&mut self, job: &Job) -> bool {
        let Request::Log(request) = &job.request else { return false };
        let (LogRequest::Check { at, .. } | LogRequest::CheckSides { at, .. }) = **request else {
            return false;
        };
        if let Some(log) = self.log.as_mut().filter(|log| Some(log.origin) == job.origin) {
            for step in at.step..log.functions[at.function].steps.len() {
                log.record(StepIndex { step, ..at }, Verdict::Unknown);
            }
        }
        true
    }
}
