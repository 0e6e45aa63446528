//! What the user has entered and chosen. An entry of history holds all of it, and a link most.

use lanescope_protocol::check::CheckOptions;
use lanescope_protocol::choices::{Choices, Declared, Setting};
use lanescope_protocol::lesson::LessonPlace;
use lanescope_protocol::page::{Selection, StepIndex, Update};
use lanescope_protocol::run::RunPlace;
use lanescope_protocol::{Focus, LaneOptions, LoggedStep, Settings, State as Link, Tab};

use crate::action::FileId;
use crate::llc_work::LlcWork;
use crate::shared::Shared;
use crate::table::Quiz;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Work {
    pub input: Shared<String>,
    /// Text from elsewhere in the output pane, which the input is compared with.
    pub output: Option<Shared<String>>,
    pub choices: Choices,
    /// What the input declared when it could last be read.
    pub declared: Option<Declared>,
    /// The target last chosen, by its triple in the catalog.
    pub(crate) target: Option<String>,
    /// What was chosen for each target that has been left, for when it is chosen again.
    pub(crate) other_targets: Vec<(String, Vec<Setting>)>,
    pub check: CheckOptions,
    pub selection: Selection,
    pub tab: Tab,
    pub diff: bool,
    pub lanes: LaneOptions,
    pub focus: Focus,
    pub quiz: Quiz,
    pub run: RunPlace,
    pub run_line: usize,
    pub note: String,
    pub lesson: LessonPlace,
    pub is_editing_lesson: bool,
    /// Set while the two texts are as a log has them.
    pub logged_step: Option<LoggedStep>,
    pub log: Option<LogPlace>,
    pub llc: Option<LlcWork>,
}

/// Where a log's steps come from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Origin {
    /// The checker's worker holds its text.
    File(FileId),
    /// The run with this number.
    Llc(u32),
}

impl Origin {
    pub(crate) fn file(self) -> Option<FileId> {
        match self {
            Self::File(file) => Some(file),
            Self::Llc(_) => None,
        }
    }
}

/// An open log, and the step on show.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LogPlace {
    pub origin: Origin,
    pub at: StepIndex,
    /// Until the user picks a step, the first wrong one is shown as soon as it is found.
    pub follows_wrong: bool,
}

impl LogPlace {
    pub(crate) fn file(self) -> Option<FileId> {
        self.origin.file()
    }
}

/// All that results depend on. Each change of these is a new revision.
#[derive(Clone, Default, PartialEq)]
pub struct Premises {
    texts: (Shared<String>, Option<Shared<String>>),
    choices: Choices,
    check: CheckOptions,
    pass: Option<String>,
    log_step: Option<(FileId, StepIndex)>,
}

impl Premises {
    pub fn differ_only_in_text(&self, other: &Self) -> bool {
        *self == Self { texts: self.texts.clone(), ..other.clone() }
            && self.texts.1.is_some() == other.texts.1.is_some()
    }

    pub fn update(&self) -> Update {
        Update {
            input: self.texts.0.to_string(),
            output: self.texts.1.as_deref().cloned(),
            check: self.check,
            choices: self.choices.clone(),
            pass: self.pass.clone(),
            log_step: self.log_step.map(|(_, at)| at),
        }
    }
}

impl Work {
    /// A fresh start on a text, which gives the settings.
    pub(crate) fn on(text: String, tab: Tab) -> Self {
        Self { input: text.into(), tab, diff: true, ..Self::default() }
    }

    /// Whether there is nothing to lose.
    pub fn is_empty(&self) -> bool {
        self.input.is_empty() && self.output.is_none() && self.llc.is_none()
    }

    pub(crate) fn premises(&self) -> Premises {
        Premises {
            texts: (self.input.clone(), self.output.clone()),
            choices: self.choices.clone(),
            check: self.check,
            pass: self.logged_step.as_ref().map(|step| step.pass.clone()),
            log_step: self.log.and_then(|log| Some((log.file()?, log.at))),
        }
    }

    pub fn link(&self) -> Link {
        let declared = self.declared.as_ref().filter(|_| self.choices.is_settled());
        let nothing = Declared::default();
        // A source must not be linked with what llc made of another.
        let has_texts = self.llc.as_ref().is_none_or(|llc| llc.is_shown);
        Link {
            settings: self.choices.over(declared.unwrap_or(&nothing)),
            follows_input: declared.is_none() && !self.choices.is_exact(),
            stage: self.selection.stage,
            function: self.selection.function.clone(),
            tab: self.tab,
            diff: self.diff,
            lanes: self.lanes.clone(),
            focus: self.focus.clone(),
            input: if has_texts { self.input.to_string() } else { String::new() },
            output: self.output.as_deref().filter(|_| has_texts).cloned(),
            implicit_def_is_value: self.check.implicit_def_is_value,
            run_line: self.run_line,
            note: self.note.clone(),
            lesson: self.lesson.clone(),
            log_step: self.logged_step.clone().filter(|_| has_texts),
            llc: self.llc.as_ref().map(LlcWork::link),
            run: self.run.clone(),
        }
    }
}

impl From<Link> for Work {
    fn from(link: Link) -> Self {
        let mut choices = Choices::exactly(&link.settings);
        if link.follows_input {
            choices.leave_to(&Settings::default());
        }
        Self {
            llc: link.llc.map(|source| LlcWork::linked(source, !link.input.is_empty())),
            input: link.input.into(),
            output: link.output.map(Shared::from),
            choices,
            check: CheckOptions {
                implicit_def_is_value: link.implicit_def_is_value,
                ..CheckOptions::default()
            },
            selection: Selection { stage: link.stage, function: link.function },
            tab: link.tab,
            diff: link.diff,
            lanes: link.lanes,
            focus: link.focus,
            run: link.run,
            run_line: link.run_line,
            note: link.note,
            lesson: link.lesson,
            logged_step: link.log_step,
            ..Self::default()
        }
    }
}
