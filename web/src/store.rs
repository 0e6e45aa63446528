//! Joins the state to Leptos. Components read memos of it, and change it only by `dispatch`.

use std::rc::Rc;

use gloo::timers::callback::Timeout;
use lanescope_protocol::intervals::IntervalRow;
use lanescope_protocol::page::{
    Catalog, Export, Outline, Pane, Place, Problem, Request, Response, Selection, StageView,
    TestView,
};
use lanescope_protocol::review::Review;
use lanescope_protocol::{Focus, LaneOptions, Settings, Tab, TextRange};
use lanescope_state::{
    Action, Effect as Task, Quiz, Shared, Standing, State, TableAction, WatchId,
};
use leptos::prelude::*;

/// How long a reply waits for those that are queued behind it. One paint then shows them all.
const GATHERING_MILLISECONDS: u32 = 100;

const NOTICEABLE_MILLISECONDS: u32 = 250;

/// The fields are what several components read. For anything else there is [`Store::select`].
#[derive(Clone, Copy)]
pub struct Store {
    state: RwSignal<State>,
    wiring: StoredValue<Wiring, LocalStorage>,

    pub settings: Memo<Settings>,
    pub selection: Memo<Selection>,
    pub tab: Memo<Tab>,
    pub lanes: Memo<LaneOptions>,
    pub focus: Memo<Focus>,
    pub quiz: Memo<Quiz>,
    pub conceals_liveness: Memo<bool>,
    pub is_comparing: Memo<bool>,

    pub catalog: Memo<Shared<Catalog>>,
    pub problems: Memo<Vec<Problem>>,
    pub outline: Memo<Option<Outline>>,
    pub stage: Memo<StageView>,
    /// Empty while there is none to show.
    pub review: Memo<Review>,
    pub standing: Memo<Standing>,
    pub test: Memo<TestView>,
    pub intervals: Memo<Vec<IntervalRow>>,
    pub is_stale: Memo<bool>,
    /// Whether an answer is late enough for the page to show that it is waiting.
    pub is_slow: Signal<bool>,
    /// The place that an editor is to scroll to.
    pub revealed: RwSignal<Option<Place>>,
}

type OnResponse = Box<dyn FnOnce(Option<&Response>)>;

#[derive(Default)]
struct Wiring {
    perform: Option<Rc<dyn Fn(Task)>>,
    watch_count: u32,
    /// The watches that end with their first answer.
    questions: Vec<(WatchId, OnResponse)>,
    gathering: Option<Timeout>,
}

/// Unpacks a response only when it is a new one.
fn unpacked<T: Default + PartialEq + Send + Sync + 'static>(
    state: RwSignal<State>,
    response: fn(&State) -> Option<&Shared<Response>>,
    unpack: fn(&Response) -> Option<T>,
) -> Memo<T> {
    let response = select(state, move |state| response(state).cloned());
    Memo::new(move |_| response.read().as_deref().and_then(unpack).unwrap_or_default())
}

fn select<T: PartialEq + Send + Sync + 'static>(
    state: RwSignal<State>,
    part: impl Fn(&State) -> T + Send + Sync + 'static,
) -> Memo<T> {
    Memo::new(move |_| part(&state.read()))
}

/// Turns true once `condition` has held for a noticeable time.
fn lasting(condition: Memo<bool>) -> Signal<bool> {
    let has_lasted = RwSignal::new(false);
    Effect::new(move |_: Option<Option<Timeout>>| {
        has_lasted.set(false);
        condition.get().then(|| Timeout::new(NOTICEABLE_MILLISECONDS, move || has_lasted.set(true)))
    });
    has_lasted.into()
}

impl Store {
    pub fn new() -> Self {
        let state = RwSignal::new(State::default());
        let summary = select(state, |state| state.summary().cloned());
        Self {
            state,
            wiring: StoredValue::new_local(Wiring::default()),
            settings: select(state, State::settings),
            selection: select(state, |state| state.work().selection.clone()),
            tab: select(state, |state| state.work().tab),
            lanes: select(state, |state| state.work().lanes.clone()),
            focus: select(state, |state| state.work().focus.clone()),
            quiz: select(state, |state| state.work().quiz.clone()),
            conceals_liveness: select(state, State::conceals_liveness),
            is_comparing: select(state, State::is_comparing),
            catalog: select(state, |state| state.catalog().clone()),
            problems: Memo::new(move |_| {
                summary.read().as_ref().map(|summary| summary.problems.clone()).unwrap_or_default()
            }),
            outline: select(state, |state| state.outline().cloned()),
            stage: unpacked(state, State::stage_response, |response| match response {
                Response::Stage(stage) => stage.clone(),
                _ => None,
            }),
            review: unpacked(state, State::review_response, |response| match response {
                Response::Review(review) => review.clone(),
                _ => None,
            }),
            standing: select(state, State::standing),
            test: unpacked(state, State::test_response, |response| match response {
                Response::Test(test) => Some(test.clone()),
                _ => None,
            }),
            intervals: unpacked(state, State::intervals_response, |response| match response {
                Response::Intervals(rows) => Some(rows.clone()),
                _ => None,
            }),
            is_stale: select(state, State::is_stale),
            is_slow: lasting(select(state, |state| {
                state.is_busy() || state.standing() == Standing::Checking
            })),
            revealed: RwSignal::new(None),
        }
    }

    /// Sets what carries out the state's effects.
    pub fn perform_with(self, perform: impl Fn(Task) + 'static) {
        self.wiring.write_value().perform = Some(Rc::new(perform));
    }

    pub fn dispatch(self, action: Action) {
        let replier = if let Action::Reply(worker, _) = action { Some(worker) } else { None };
        let tasks = self.state.write_untracked().apply(action);
        let perform = self.wiring.read_value().perform.clone();
        tasks.into_iter().for_each(&*perform.expect("the browser is connected first"));
        if replier.is_some_and(|worker| self.peek(|state| state.awaits(worker))) {
            let gather = || Timeout::new(GATHERING_MILLISECONDS, move || self.paint());
            self.wiring.write_value().gathering.get_or_insert_with(gather);
        } else {
            self.paint();
        }
        self.answer_questions();
    }

    /// Those of the chosen RUN line that Lanescope lacks, if there are any.
    pub fn missing_passes(self) -> Option<Vec<String>> {
        let test = self.test.read();
        Some(test.run_lines.get(test.chosen)?.missing_passes.clone()).filter(|it| !it.is_empty())
    }

    pub fn in_table(self, action: TableAction) {
        self.dispatch(Action::Table(action));
    }

    /// Shows what has been gathered.
    pub fn paint(self) {
        self.wiring.write_value().gathering = None;
        self.state.notify();
    }

    /// A part of the state, for a view to follow.
    pub fn select<T: PartialEq + Send + Sync + 'static>(
        self,
        part: impl Fn(&State) -> T + Send + Sync + 'static,
    ) -> Memo<T> {
        select(self.state, part)
    }

    /// A part of the state as it is now, for a handler.
    pub fn peek<T>(self, part: impl FnOnce(&State) -> T) -> T {
        part(&self.state.read_untracked())
    }

    /// The latest response to `request`, which is made again whenever it or the text changes, for
    /// as long as the calling component is on the page.
    pub fn watch(
        self,
        request: impl Fn() -> Option<Request> + Send + Sync + 'static,
    ) -> Memo<Option<Shared<Response>>> {
        let (id, request) = (self.new_watch(), Memo::new(move |_| request()));
        Effect::new(move || self.dispatch(Action::Watch(id, request.get())));
        on_cleanup(move || self.dispatch(Action::Watch(id, None)));
        self.select(move |state| state.watched(id).cloned())
    }

    /// Asks once. There is no response if the text cannot be read or the engine fails.
    pub fn ask(self, request: Request, on_response: impl FnOnce(Option<&Response>) + 'static) {
        let id = self.new_watch();
        self.wiring.write_value().questions.push((id, Box::new(on_response)));
        self.dispatch(Action::Watch(id, Some(request)));
    }

    pub fn export(self, export: Export, on_text: impl FnOnce(Result<String, String>) + 'static) {
        self.ask(Request::Export(Box::new(export)), move |response| match response {
            Some(Response::Export(text)) => on_text(text.clone()),
            _ => on_text(Err("the engine has no result for this text".into())),
        });
    }

    /// Points at where an instruction of the stage on show came from.
    pub fn reveal(self, origin: Option<TextRange>) {
        let is_from_output =
            self.peek(State::is_comparing) && self.stage.read_untracked().stage > 0;
        let pane = if is_from_output { Pane::Output } else { Pane::Input };
        self.dispatch(Action::Reveal(
            Selection::default(),
            origin.map(|range| Place { pane, range }),
        ));
    }

    pub fn has_several_functions(self) -> bool {
        self.outline.read().as_ref().is_some_and(|outline| outline.functions.len() > 1)
    }

    fn new_watch(self) -> WatchId {
        let mut wiring = self.wiring.write_value();
        wiring.watch_count += 1;
        WatchId(wiring.watch_count)
    }

    fn answer_questions(self) {
        let is_over = |(id, _): &mut (WatchId, OnResponse)| {
            self.peek(|state| state.watched_now(*id).is_some() || state.is_unanswerable(*id))
        };
        let over: Vec<_> = self.wiring.write_value().questions.extract_if(.., is_over).collect();
        for (id, on_response) in over {
            let response = self.peek(|state| state.watched_now(id).cloned());
            self.dispatch(Action::Watch(id, None));
            on_response(response.as_deref());
        }
    }
}
