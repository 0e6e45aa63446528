//! The state itself, and the two ways in which its work is replaced.

use std::collections::{BTreeMap, BTreeSet};

use lanescope_protocol::choices::Declared;
use lanescope_protocol::lesson::{LessonPlace, LessonView};
use lanescope_protocol::page::{Catalog, Outline, Place, Request, Summary};
use lanescope_protocol::{Settings, link};

use crate::action::{Effect, Entry, File, WatchId, Worker};
use crate::answers::{Answers, Revision};
use crate::history::History;
use crate::log::OpenLog;
use crate::queue::Queue;
use crate::server::Server;
use crate::shared::Shared;
use crate::work::{Premises, Work};

#[derive(Default)]
pub struct State {
    pub(crate) work: Work,
    pub(crate) history: History,
    /// No link holds this: the room's laptops do not want the projector's type.
    pub(crate) is_presenting: bool,

    pub(crate) revision: Revision,
    /// Those of `revision`.
    pub(crate) premises: Premises,
    /// Answers to earlier revisions are about another document.
    pub(crate) opened_at: Revision,
    /// Since this revision there has only been typing, so a verdict is worth showing, dimmed.
    pub(crate) typed_since: Revision,

    pub(crate) catalog: Shared<Catalog>,
    /// Absent until the browser has said which it has.
    pub(crate) stored_tables: Option<BTreeSet<String>>,
    pub(crate) summary: Option<(Revision, Shared<Summary>)>,
    /// Of the last text that could be read.
    pub(crate) outline: Option<Outline>,
    pub(crate) answers: Answers,
    pub(crate) watches: BTreeMap<WatchId, Request>,
    pub(crate) queues: [Queue; 2],

    pub(crate) log: Option<OpenLog>,
    pub(crate) server: Server,
    pub(crate) lesson: Lesson,
    pub(crate) opening: Option<Opening>,
    pub(crate) reduction: Option<Reduction>,
    /// To scroll to, once its stage is in the output pane.
    pub(crate) revealing: Option<Place>,
    /// Why a file did not open.
    pub(crate) notice: Option<String>,
    pub(crate) link_error: Option<link::Error>,
    pub(crate) effects: Vec<Effect>,
}

#[derive(Default)]
pub struct Lesson {
    /// The step on show, with the place that it is for, or why there is none.
    pub view: Option<(LessonPlace, Result<Shared<LessonView>, String>)>,
    /// The step that is to set the page up, once the engine has run it.
    pub entering: Option<LessonPlace>,
    /// Whether the author has changed the file since `view` was made.
    pub is_rewritten: bool,
    /// The course's texts by name. One that is being fetched has none.
    pub course: BTreeMap<String, Option<Shared<String>>>,
}

/// A file on its way in.
pub struct Opening {
    pub file: File,
    /// Set once the page has read it.
    pub text: Option<String>,
    /// Whether the checker's worker is to look for a log in it.
    pub may_be_log: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Subject {
    Revision(Revision),
    Source(Shared<String>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Reduction {
    /// It ends with this revision, or through llc with this source.
    pub(crate) subject: Subject,
    pub(crate) has_begun: bool,
    pub is_running: bool,
    pub status: String,
}

impl State {
    pub fn work(&self) -> &Work {
        &self.work
    }

    pub fn revision(&self) -> Revision {
        self.revision
    }

    /// Changes when anything is opened.
    pub fn opened(&self) -> (Entry, Revision) {
        (self.entry(), self.opened_at)
    }

    pub fn entry(&self) -> Entry {
        self.history.present
    }

    /// Whether [`crate::Action::Travel`] can return to `entry`.
    pub fn remembers(&self, entry: Entry) -> bool {
        self.history.has(entry)
    }

    /// The settings in force: what the text declares, with the user's choices over that.
    pub fn settings(&self) -> Settings {
        self.work.choices.over(self.declared().unwrap_or(&Declared::default()))
    }

    /// A new text that cannot be read yet may still have said which target it is for.
    fn declared(&self) -> Option<&Declared> {
        let is_new = self.work.declared.is_none() || !self.work.choices.is_settled();
        let latest = self.summary.as_ref().map(|(_, summary)| summary);
        let latest = latest.filter(|summary| is_new && summary.target.is_some());
        latest.map(|summary| &summary.declared).or(self.work.declared.as_ref())
    }

    pub(crate) fn queue(&self, worker: Worker) -> &Queue {
        &self.queues[worker as usize]
    }

    /// Makes the present work something that Back returns to.
    pub(crate) fn checkpoint(&mut self) {
        let left = Box::new(self.work.link());
        let entry = self.history.advance(self.work.clone());
        self.effects.push(Effect::Push { left, entry });
    }

    /// Replaces the work, in one step of history.
    pub(crate) fn open(&mut self, work: Work) {
        // Back should not return to a page that never had anything on it.
        if !self.work.is_empty() {
            self.checkpoint();
        }
        self.load(work);
    }

    /// Replaces the work, and forgets all that was said of the old.
    pub(crate) fn load(&mut self, work: Work) {
        let is_same_text = work.input == self.work.input;
        self.work = work;
        self.revise();
        if !is_same_text {
            self.opened_at = self.revision;
            (self.summary, self.outline) = (None, None);
            self.answers.clear();
        }
        (self.lesson.entering, self.lesson.is_rewritten) = (None, false);
        let LessonPlace { name, text, .. } = &self.work.lesson;
        self.lesson.view.take_if(|(shown, _)| (&shown.name, &shown.text) != (name, text));
        (self.opening, self.revealing, self.notice, self.link_error) = (None, None, None, None);
        self.forget_run();
        if let Some(log) = &mut self.log {
            log.in_panes = None;
        }
    }

    /// Starts a revision that is more than an edit of the text.
    pub(crate) fn revise(&mut self) {
        self.revision = self.revision.next();
        self.typed_since = self.revision;
        self.premises = self.work.premises();
    }
}
