//! What the page asks of the engine, and what it gets back.
//!
//! The page sends an [`Update`], then queries the result by stage, function and row range. Both
//! sides always come from one release, so these messages, unlike links, may change freely.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::assignment::AssignmentTable;
use crate::check::{CheckOptions, Verdict};
use crate::choices::{Choices, Declared};
use crate::explore::{Answer, Question};
use crate::intervals::IntervalRow;
use crate::lesson::{LessonPlace, LessonView};
use crate::lit::{CheckOutcome, RunLine};
use crate::log::LogFunction;
use crate::reduce::Progress;
use crate::review::Review;
use crate::run::{RunQuestion, RunView};
pub use crate::selection::{Pane, Place, Selection};
use crate::{Focus, LaneOptions, Settings, Severity, TextRange};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Request {
    Catalog,
    Update(Box<Update>),
    Stage(Selection),
    Review(Selection),
    Assignment(Selection, Range<usize>),
    Intervals(Selection),
    /// Evaluates the CHECK lines of this RUN line.
    Test(usize),
    Export(Box<Export>),
    Log(Box<LogRequest>),
    /// Takes a reduction of the input a few candidates further.
    Reduce {
        starts_afresh: bool,
    },
    Explore(Box<Question>),
    Run(Box<RunQuestion>),
    /// The place must hold the lesson's text.
    Lesson(Box<LessonPlace>),
}

/// What a worker posts. `web/scripts/worker.ts` mirrors this.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Message {
    Computing,
    /// It is waiting for a target's tables or code.
    Downloading,
    /// To the oldest request that has none.
    Response(Box<Response>),
    /// With the cause. The worker is of no further use.
    Failed(String),
}

/// Queries are answered from the last input that could be read, and with `None` before any could.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Response {
    Catalog(Catalog),
    Update(Box<Summary>),
    Stage(Option<StageView>),
    Review(Option<Review>),
    /// Of the latest stage, up to the selected one, that has an assignment.
    Assignment(Option<AssignmentTable>),
    Intervals(Vec<IntervalRow>),
    Test(TestView),
    /// The text, or why there is none.
    Export(Result<String, String>),
    Log(LogAnswer),
    Reduce(Result<Reduction, String>),
    Explore(Option<Box<Answer>>),
    Run(Option<Box<RunView>>),
    Lesson(Box<LessonView>),
}

/// What the user can choose from.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Catalog {
    pub targets: Vec<TargetEntry>,
    pub passes: Vec<PassEntry>,
    pub presets: Vec<Preset>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TargetEntry {
    pub label: String,
    pub triple: String,
    pub has_meanings: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PassEntry {
    pub name: String,
    pub summary: String,
    pub variants: Vec<VariantEntry>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct VariantEntry {
    pub name: String,
    pub summary: String,
}

/// A stretch of llc's pipeline.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Preset {
    pub label: String,
    pub passes: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Update {
    pub input: String,
    /// Text to compare the input with. It is the only stage after the input: no pass is run.
    pub output: Option<String>,
    pub check: CheckOptions,
    pub choices: Choices,
    /// What made `output`, if that is known.
    pub pass: Option<String>,
    /// The step of the open log that the two texts are, which has the log's verdict.
    pub log_step: Option<StepIndex>,
}

/// The outcome of an [`Update`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub declared: Declared,
    /// Those that were used.
    pub settings: Settings,
    pub target: Option<TargetInUse>,
    pub problems: Vec<Problem>,
    /// Absent if the input could not be read.
    pub outline: Option<Outline>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TargetInUse {
    /// The triple of the catalog's entry for this target.
    pub triple: String,
    pub cpus: Vec<String>,
}

/// A diagnostic, placed for the editor.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Problem {
    pub severity: Severity,
    pub pane: Pane,
    pub range: Option<TextRange>,
    pub message: String,
    pub help: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Outline {
    pub functions: Vec<String>,
    /// One for each pass that was started, in order.
    pub passes: Vec<PassOutcome>,
    /// Whether the input is a `+`/`-` diff, whose new side takes the place of the passes' output.
    pub is_diff: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum PassOutcome {
    Changed,
    Unchanged,
    Failed,
}

/// The MIR at one stage of the pipeline.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct StageView {
    pub stage: usize,
    pub text: String,
    /// The text of the stage before, which the diff starts from.
    pub previous_text: Option<String>,
    /// What the stage's pass said about the selected function.
    pub remarks: Vec<Remark>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Remark {
    /// Where in the input the instruction came from.
    pub range: Option<TextRange>,
    pub message: String,
}

/// The input as a lit test.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TestView {
    pub run_lines: Vec<RunLine>,
    /// The RUN line that the rest is about.
    pub chosen: usize,
    pub checks: Vec<Check>,
    /// What fails the test outside any CHECK line.
    pub errors: Vec<Problem>,
    /// Lines that look like misspelled CHECK lines.
    pub warnings: Vec<Problem>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Check {
    /// The directive in the input.
    pub range: Option<TextRange>,
    pub outcome: CheckOutcome,
}

/// In a file for llc, the `# NOTE:` lines at the top say why it may not work there.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Export {
    /// The input as a file that llc reads. Its first line is `# RUN: llc … %s`.
    Mir,
    /// The same, with CHECK lines for the output.
    LitTest,
    /// The selected stage, as a file that llc reads.
    Stage(Selection),
    /// Markdown, with the verdict, the diff and the liveness table.
    Comment { snapshot: Snapshot, note: String, link: String },
    /// The liveness table as SVG.
    Picture(Snapshot),
}

/// The part of the results that is on show.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    pub selection: Selection,
    pub options: LaneOptions,
    pub focus: Focus,
}

/// A step of a log, by positions in [`LogAnswer::Functions`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct StepIndex {
    pub function: usize,
    pub step: usize,
}

/// The engine holds one log at a time, apart from the input.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum LogRequest {
    Open(String),
    Sides(StepIndex),
    Check {
        at: StepIndex,
        settings: Settings,
        options: CheckOptions,
    },
    /// The same for a step of llc's, whose texts the page holds.
    CheckSides {
        at: StepIndex,
        sides: [String; 2],
        settings: Settings,
        options: CheckOptions,
    },
    Close,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum LogAnswer {
    /// Empty if the text is not a log.
    Functions(Vec<LogFunction>),
    Refused(String),
    /// The dumps before and after the step.
    Sides([String; 2]),
    Verdict(Verdict),
    /// No log is open, or it has no such step.
    Closed,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reduction {
    pub progress: Progress,
    /// The smallest input so far.
    pub mir: String,
}
