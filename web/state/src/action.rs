//! All that can happen to the state, and all that it can ask of the browser.

use lanescope_protocol::check::Side;
use lanescope_protocol::choices::Setting;
use lanescope_protocol::lesson::LessonPlace;
use lanescope_protocol::llc::{Ask, Reply, Rival, Status};
use lanescope_protocol::page::{Pane, Place, Request, Response, Selection, StepIndex};
use lanescope_protocol::run::{Difference, Replay};
use lanescope_protocol::{State as Link, Tab};

use crate::table::TableAction;

#[derive(Clone, Debug)]
pub enum Action {
    // Each of these replaces the whole state, and all but the first two are a step in history.
    /// Opens the fragment of an address that the browser has gone to.
    OpenAddress(String),
    /// Back or Forward has come to an entry of this visit.
    Travel(Entry),
    /// Its text, and llc's output if it comes with one.
    OpenExample(String, Option<String>),
    OpenFile(File),
    OpenLesson(LessonPlace),

    /// A pane's text has been edited.
    Edit(Pane, String),
    /// All of the input has been replaced at once, as by a paste.
    Replace(String),
    /// Goes back from a comparison to the passes.
    StopComparing,
    SetNote(String),

    Choose(Setting),
    /// By its triple in the catalog.
    ChooseTarget(String),
    /// By the name of some that the browser has stored.
    ChooseTables(String),
    ChooseRunLine(usize),
    EditPasses(PassEdit),
    SwitchVariant(String, bool),
    TreatImplicitDefAsValue(bool),

    SelectStage(usize),
    SelectFunction(String),
    SelectTab(Tab),
    ShowDiff(bool),
    Table(TableAction),
    Run(RunAction),
    /// Scrolls to a place, once the stage and the function that it is in are on show.
    Reveal(Selection, Option<Place>),

    SelectLogFunction(usize),
    SelectLogStep(StepIndex),
    /// Leaves the step on show as a comparison of its own.
    CloseLog,
    Llc(LlcAction),

    GoToLessonStep(usize),
    AnswerLesson(Vec<String>),
    /// Begins a lesson about what is on the page.
    WriteLesson,
    RewriteLesson(String),
    EditLesson(bool),
    /// Leaves the step's MIR on the page.
    CloseLesson,
    Present(bool),

    StartReducing,
    StopReducing,
    /// Tries again after a worker has failed.
    Retry,
    DismissNotice,

    /// Keeps a request answered as the text changes, or with `None` stops. A view's own queries,
    /// such as for the rows that it has scrolled to, come this way.
    Watch(WatchId, Option<Request>),

    /// A worker's answer to its oldest request, or why it has failed.
    Reply(Worker, Result<Response, String>),
    /// A worker has been computing one answer for a noticeable time.
    Overdue(Worker),
    /// Ends an [`Effect::Read`]. There is no text if the browser could not read it.
    FileRead(FileId, Option<String>),
    /// Ends an [`Effect::StoreTables`], with their name or why they cannot be used.
    TablesStored(Result<String, String>),
    /// The names of the tables that the browser has from earlier visits.
    TablesListed(Vec<String>),
    /// Ends an [`Effect::FetchLesson`], with the text or why there is none.
    LessonFetched(String, Result<String, String>),
}

#[derive(Clone, Debug)]
pub enum PassEdit {
    Add(String),
    Remove(usize),
    /// Exchanges this pass and the next.
    Swap(usize),
    Use(Vec<String>),
}

#[derive(Clone, Debug)]
pub enum LlcAction {
    /// Has this llc run on the input, or on the source that a link brought.
    Use(usize),
    /// Goes back to Lanescope's passes, with the source as the input.
    Leave,
    EditSource(String),
    SetFlags(String),
    /// The list takes runs of llc, so it is made only for a menu that is open.
    ListPasses,
    AddPass(String),
    Compare(Option<Rival>),
    Status(Result<Status, String>),
    /// Ends the [`Effect::AskServer`] with this number.
    Reply(u32, Result<Reply, String>),
}

/// What the browser is to do, in order.
#[derive(Debug)]
pub enum Effect {
    /// Posts a request, with the file that it is to open, to a worker, which is started if need be.
    Ask(Worker, Request, Option<FileId>),
    /// Ends a worker. It gives no further reply.
    Stop(Worker),
    /// Adds an entry to the browser's history. The entry that is left is to have this link.
    Push {
        left: Box<Link>,
        entry: Entry,
    },
    Read(FileId),
    /// Posts to `lanescope serve`. A run may be dropped for the next.
    AskServer(u32, Ask),
    /// Stores a file of target tables where the workers and later visits find it.
    StoreTables(FileId),
    /// Fetches a lesson of the course, by name.
    FetchLesson(String),
    Reveal(Place),
}

/// There are two, so that a hard proof never delays typing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Worker {
    /// Reads the text, runs the passes and answers questions about liveness.
    Engine,
    /// Does all that needs a verdict, and holds the log.
    Checker,
}

/// An entry of the browser's history.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Entry(pub(crate) u64);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct WatchId(pub u32);

/// A file that the browser holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FileId(pub usize);

/// A file that was picked or dropped, or a log that was pasted.
#[derive(Clone, Debug)]
pub struct File {
    pub id: FileId,
    pub name: String,
    pub bytes: u64,
    /// Where it was dropped.
    pub pane: Pane,
}

#[derive(Clone, Debug)]
pub enum RunAction {
    /// A register and its value. With no text, the seed gives the value.
    Set(String, String),
    Seed(u64),
    AllowOpaque(bool),
    StopForcingBranches,
    ChooseSide(Option<Side>),
    ChooseThread(u32),
    /// Moves the chosen sides by some instructions, given how many each side's run has.
    Move(i64, Vec<u64>),
    /// Moves the first or the second side to a step.
    GoTo(usize, u64),
    ShowDifference(Difference),
    Replay(Box<Replay>),
    Reset,
}
