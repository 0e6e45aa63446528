//! A `-print-after-all` log. It stays in the worker, and the workspace holds only the step on show.

use lanescope_protocol::check::{CheckOptions, Verdict};
use lanescope_protocol::lesson::{LessonPlace, is_lesson};
use lanescope_protocol::log::LogFunction;
use lanescope_protocol::page::{LogAnswer, LogRequest, Request, Response};
use lanescope_protocol::{Settings, State};
use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::Blob;

use crate::permalink::Permalink;
use crate::results::Results;
use crate::workspace::Workspace;

/// The worker holds a log several times over, in an address space of 4 GB.
const MAX_FILE_MEGABYTES: f64 = 256.0;

#[wasm_bindgen(raw_module = "./bridge.js")]
extern "C" {
    #[wasm_bindgen(js_name = onFile)]
    fn on_file(open: JsValue);
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Step {
    pub function: usize,
    pub step: usize,
}

/// A step that changed its function, with its verdict once it has one.
type Change = (usize, Option<Verdict>);

#[derive(Clone, Copy)]
pub struct Log {
    workspace: Workspace,
    results: Results,
    permalink: Permalink,
    /// Empty while no log is open.
    pub functions: RwSignal<Vec<LogFunction>>,
    /// For each function.
    pub verdicts: RwSignal<Vec<Vec<Change>>>,
    pub shown: RwSignal<Step>,
    /// The size in megabytes of the file that is being read.
    pub reading: RwSignal<Option<f64>>,
    pub error: RwSignal<Option<String>>,
    /// Until the user picks a step, the first wrong one is shown as soon as it is found.
    follows_wrong: StoredValue<bool>,
    /// Counts the times that checking started, so that an earlier round stops.
    round: StoredValue<u32>,
}

impl Log {
    pub fn connect(workspace: Workspace, results: Results, permalink: Permalink) -> Self {
        let log = Self {
            workspace,
            results,
            permalink,
            functions: RwSignal::default(),
            verdicts: RwSignal::default(),
            shown: RwSignal::default(),
            reading: RwSignal::default(),
            error: RwSignal::default(),
            follows_wrong: StoredValue::default(),
            round: StoredValue::default(),
        };
        let open = move |file, is_for_output| log.open_file(file, is_for_output);
        on_file(Closure::<dyn Fn(Blob, bool)>::new(open).into_js_value());
        let premises =
            Memo::new(move |_| (workspace.settings.get(), workspace.implicit_def_is_value.get()));
        Effect::new(move || {
            premises.track();
            log.start_checking();
        });
        Effect::new(move || {
            if workspace.output.read().is_none() && !log.functions.read_untracked().is_empty() {
                log.close();
            }
        });
        log
    }

    /// A file that is not a log becomes the text of a pane.
    pub fn open_file(self, file: Blob, is_for_output: bool) {
        let megabytes = file.size() / 1e6;
        if megabytes > MAX_FILE_MEGABYTES {
            return self.error.set(Some(format!(
                "the file is larger than {MAX_FILE_MEGABYTES} MB; llc's -filter-print-funcs=NAME logs only one function"
            )));
        }
        self.forget();
        self.reading.set(Some(megabytes));
        let request = Request::Log(Box::new(LogRequest::Open(String::new())));
        self.results.ask_about_file(request, file.clone(), move |response| {
            self.reading.set(None);
            match response {
                Some(Response::Log(LogAnswer::Functions(functions))) => {
                    self.permalink.checkpoint();
                    match functions.is_empty() {
                        true => spawn_local(self.open_text(file, is_for_output)),
                        false => self.begin(functions),
                    }
                }
                Some(Response::Log(LogAnswer::Refused(reason))) => self.error.set(Some(reason)),
                _ => {}
            }
        });
    }

    async fn open_text(self, file: Blob, is_for_output: bool) {
        let text = JsFuture::from(file.text()).await.ok().and_then(|text| text.as_string());
        match text.map(|text| text.replace('\u{a0}', " ")) {
            Some(text) if is_lesson(&text) => {
                let lesson = LessonPlace { text, ..LessonPlace::default() };
                self.workspace.load(State { lesson, ..State::default() });
            }
            Some(text) if is_for_output => self.workspace.compare_with(Some(text)),
            Some(text) => self.workspace.input.set(text),
            None => self.error.set(Some("the file could not be read".into())),
        }
    }

    fn begin(self, functions: Vec<LogFunction>) {
        let changes = |function: &LogFunction| {
            let steps = function.steps.iter().enumerate();
            steps.filter(|(_, step)| step.has_changed).map(|(step, _)| (step, None)).collect()
        };
        let tab = self.workspace.tab.get_untracked();
        self.workspace.load(State {
            output: Some(String::new()),
            diff: true,
            tab,
            ..State::default()
        });
        self.workspace.declared.set_value(Some(Settings::default()));
        self.verdicts.set(functions.iter().map(changes).collect());
        self.functions.set(functions);
        self.choose_function(0);
        self.follows_wrong.set_value(true);
        self.start_checking();
    }

    /// Leaves the step on show as a comparison of its own.
    pub fn close(self) {
        self.forget();
        self.ask(LogRequest::Close, drop);
    }

    fn forget(self) {
        self.round.update_value(|round| *round += 1);
        self.error.set(None);
        self.functions.set(Vec::new());
        self.verdicts.set(Vec::new());
    }

    /// Shows its first wrong step, or else its first change.
    pub fn choose_function(self, function: usize) {
        let first = self.verdicts.with_untracked(|verdicts| {
            let steps = verdicts.get(function)?;
            first_wrong(steps).or(steps.first().map(|(step, _)| *step))
        });
        self.choose(Step { function, step: first.unwrap_or_default() });
    }

    pub fn choose(self, chosen: Step) {
        self.follows_wrong.set_value(false);
        self.shown.set(chosen);
        self.ask(
            LogRequest::Sides { function: chosen.function, step: chosen.step },
            move |answer| {
                if let LogAnswer::Sides([before, after]) = answer
                    && !self.functions.read_untracked().is_empty()
                {
                    self.workspace.input.set(before);
                    self.workspace.compare_with(Some(after));
                }
            },
        );
    }

    fn start_checking(self) {
        self.round.update_value(|round| *round += 1);
        self.verdicts.write().iter_mut().flatten().for_each(|(_, verdict)| *verdict = None);
        self.check_next(self.round.get_value());
    }

    /// The function on show comes first.
    fn check_next(self, round: u32) {
        let next = self.verdicts.with_untracked(|verdicts| {
            let mut functions =
                std::iter::once(self.shown.get_untracked().function).chain(0..verdicts.len());
            functions.find_map(|function| {
                let steps = verdicts.get(function)?;
                let position = steps.iter().position(|(_, verdict)| verdict.is_none())?;
                Some((function, position, steps[position].0))
            })
        });
        let Some((function, position, step)) = next else { return };
        let settings = self.workspace.settings.get_untracked();
        let options = CheckOptions {
            implicit_def_is_value: self.workspace.implicit_def_is_value.get_untracked(),
        };
        self.ask(LogRequest::Check { function, step, settings, options }, move |answer| {
            if round != self.round.get_value() {
                return;
            }
            let LogAnswer::Verdict(verdict) = answer else {
                self.forget();
                return self.error.set(Some("the log was lost when the engine stopped".into()));
            };
            self.verdicts.write()[function][position].1 = Some(verdict);
            // A wrong step may now start from an earlier dump, so the one on show is fetched again.
            let is_shown = self.shown.get_untracked() == Step { function, step };
            if verdict == Verdict::Wrong && (is_shown || self.follows_wrong.get_value()) {
                self.choose(Step { function, step });
            }
            self.check_next(round);
        });
    }

    fn ask(self, request: LogRequest, on_answer: impl FnOnce(LogAnswer) + 'static) {
        self.results.ask(Request::Log(Box::new(request)), move |response| match response {
            Some(Response::Log(answer)) => on_answer(answer),
            _ => on_answer(LogAnswer::Closed),
        });
    }
}

pub fn first_wrong(steps: &[Change]) -> Option<usize> {
    steps.iter().find(|(_, verdict)| *verdict == Some(Verdict::Wrong)).map(|(step, _)| *step)
}
