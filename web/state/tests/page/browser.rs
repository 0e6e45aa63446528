//! Stands in for the browser. It carries out effects only when told to, so a test decides the order.

use std::collections::VecDeque;

use lanescope_core::Session;
use lanescope_protocol::check::Verdict;
use lanescope_protocol::llc::Ask;
use lanescope_protocol::page::{Export, LogRequest, Pane, Place, Request, Response};
use lanescope_protocol::tables::Header;
use lanescope_protocol::{State as Link, link};
use lanescope_state::{Action, Effect, Entry, File, FileId, PassEdit, State, WatchId, Worker};

#[derive(Default)]
pub struct Page {
    pub state: State,
    sessions: [Session; 2],
    pub posted: [VecDeque<Request>; 2],
    /// Files being read and lessons being fetched.
    arriving: VecDeque<Action>,
    files: Vec<String>,
    pub earlier: Vec<Entry>,
    later: Vec<Entry>,
    pub asked_of_server: Vec<(u32, Ask)>,
    pub revealed: Option<Place>,
}

impl Page {
    pub fn on(text: &str) -> Self {
        let mut page = Self::default();
        page.finish(Action::OpenExample(text.into(), None));
        page
    }

    pub fn at(link: &Link) -> Self {
        let mut page = Self::default();
        page.finish(Action::OpenAddress(link::encode(link).unwrap()));
        page
    }

    /// Applies an action, and delivers nothing.
    pub fn act(&mut self, action: Action) {
        let mut present = self.state.entry();
        for effect in self.state.apply(action) {
            match effect {
                Effect::Ask(worker, request, file) => {
                    let open = |id: FileId| {
                        Request::Log(LogRequest::Open(self.files[id.0].clone()).into())
                    };
                    self.posted[worker as usize].push_back(file.map_or(request, open));
                }
                Effect::Stop(worker) => {
                    self.sessions[worker as usize] = Session::default();
                    self.posted[worker as usize].clear();
                }
                Effect::Push { entry, .. } => {
                    self.earlier.push(std::mem::replace(&mut present, entry));
                    self.later.clear();
                }
                Effect::Read(id) => {
                    self.arriving.push_back(Action::FileRead(id, Some(self.files[id.0].clone())));
                }
                Effect::StoreTables(id) => {
                    let header = Header::parse(self.files[id.0].as_bytes());
                    let name = header.map(|it| it.0.name()).map_err(|error| error.to_string());
                    self.arriving.push_back(Action::TablesStored(name));
                }
                Effect::FetchLesson(name) => {
                    let text = (name == "halves").then(|| crate::texts::LESSON.to_owned());
                    self.arriving
                        .push_back(Action::LessonFetched(name, text.ok_or("not found".into())));
                }
                Effect::AskServer(serial, ask) => self.asked_of_server.push((serial, ask)),
                Effect::Reveal(place) => self.revealed = Some(place),
            }
        }
    }

    /// Has a worker answer its oldest request. Returns whether it had one.
    pub fn reply(&mut self, worker: Worker) -> bool {
        let Some(request) = self.posted[worker as usize].pop_front() else { return false };
        let response = self.sessions[worker as usize].handle(&request);
        self.act(Action::Reply(worker, response.map_err(|lack| format!("{lack:?}"))));
        true
    }

    pub fn deliver_file(&mut self) -> bool {
        self.arriving.pop_front().map(|action| self.act(action)).is_some()
    }

    pub fn settle(&mut self) {
        for _ in 0..5000 {
            if !(self.reply(Worker::Engine) || self.deliver_file() || self.reply(Worker::Checker)) {
                return;
            }
        }
        panic!("the page never stops asking");
    }

    pub fn finish(&mut self, action: Action) {
        self.act(action);
        self.settle();
    }

    pub fn file(&mut self, name: &str, text: &str, pane: Pane) -> Action {
        self.files.push(text.into());
        let id = FileId(self.files.len() - 1);
        Action::OpenFile(File { id, name: name.into(), bytes: text.len() as u64, pane })
    }

    pub fn open(&mut self, name: &str, text: &str) {
        let action = self.file(name, text, Pane::Input);
        self.finish(action);
    }

    pub fn type_in(&mut self, text: &str) {
        self.finish(Action::Edit(Pane::Input, text.into()));
    }

    pub fn use_passes(&mut self, passes: &[&str]) {
        self.finish(Action::EditPasses(PassEdit::Use(
            passes.iter().map(|&it| it.into()).collect(),
        )));
    }

    pub fn back(&mut self) {
        if let Some(entry) = self.earlier.pop() {
            self.later.push(self.state.entry());
            self.act(Action::Travel(entry));
        }
    }

    pub fn forward(&mut self) {
        if let Some(entry) = self.later.pop() {
            self.earlier.push(self.state.entry());
            self.act(Action::Travel(entry));
        }
    }

    pub fn export(&mut self, export: Export) -> Result<String, String> {
        self.finish(Action::Watch(WatchId(0), Some(Request::Export(Box::new(export)))));
        match &**self.state.watched_now(WatchId(0)).unwrap() {
            Response::Export(text) => text.clone(),
            other => panic!("{other:?}"),
        }
    }

    pub fn verdict(&self) -> Option<Verdict> {
        Some(self.state.review()?.headline.as_ref()?.verdict)
    }

    pub fn output(&self) -> Option<&str> {
        match &**self.state.stage_response()? {
            Response::Stage(stage) => Some(&stage.as_ref()?.text),
            _ => None,
        }
    }
}
