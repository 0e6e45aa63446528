//! The page's components. They share the store, the address and the files as contexts.

mod annotations;
mod assignment;
mod banners;
mod findings;
mod header;
mod help;
mod input;
mod intervals;
mod lit;
mod liveness;
mod llc;
mod log;
mod log_report;
mod note;
mod options;
mod output;
mod panels;
mod pipeline;
mod problems;
mod reducer;
mod run;
mod share;
mod target;
mod variants;
mod verdict;
mod widgets;
mod workshop;

use lanescope_protocol::Tab;
use lanescope_state::State;
use leptos::prelude::*;

use self::banners::Banners;
use self::header::{EmbeddedHeader, Header};
use self::input::InputPane;
use self::llc::{LlcBar, SourcePane};
use self::log::LogSteps;
use self::note::Note;
use self::output::OutputPane;
use self::panels::Panels;
use self::pipeline::Pipeline;
use self::verdict::VerdictBar;
use self::widgets::split::{Axis, Split};
use self::workshop::Desk;
use crate::browser::{self, is_embedded};
use crate::store::Store;

#[component]
pub fn App() -> impl IntoView {
    let store = Store::new();
    let (address, files) = browser::connect(store);
    provide_context(store);
    provide_context(address);
    provide_context(files);

    let subject = subject(store);
    let shows_run = store.select(|state| state.work().tab == Tab::Run);
    let editors_share = Memo::new(move |_| match subject.get() {
        _ if shows_run.get() => 40.0,
        Subject::Panel => 40.0,
        Subject::Both => 48.0,
        Subject::Nothing => 56.0,
        Subject::Editors => 70.0,
    });
    let has_log = store.select(|state| state.work().log.is_some());
    let has_source = store.select(|state| state.work().llc.is_some());
    let has_passes = store.select(|state| {
        state.work().log.is_none() && !state.is_running_llc() && !state.lacks_llc_result()
    });
    let is_busy = store.select(State::is_busy);
    let editors = view! {
        <Split
            axis=Axis::Columns
            label="Resize the editors"
            percent=50.0
            first=InputPane().into_any()
            second=OutputPane().into_any()
        />
    };
    view! {
        {if is_embedded() { EmbeddedHeader().into_any() } else { Header().into_any() }}
        <Desk>
            <Show when=move || has_source.get()><LlcBar /></Show>
            <Show when=move || has_log.get()><LogSteps /></Show>
            <Show when=move || has_passes.get()><Pipeline /></Show>
            <Banners />
            <Note />
            <VerdictBar />
            <main
                class:stale=store.is_stale
                class:with-source=has_source
                class:slow=store.is_slow
                class:panel-first=move || matches!(subject.get(), Subject::Panel | Subject::Both)
                aria-busy=move || is_busy.get().to_string()
            >
                <Show when=move || has_source.get()><SourcePane /></Show>
                <Split
                    axis=Axis::Rows
                    label="Resize the panel"
                    percent=editors_share
                    first=editors.into_any()
                    second=Panels().into_any()
                />
            </main>
        </Desk>
    }
}

/// What a link or a lesson's step points at, which gets the room.
#[derive(Clone, Copy, PartialEq)]
enum Subject {
    Nothing,
    Editors,
    Panel,
    Both,
}

/// It is decided as the link or the step opens, so that the page does not move when a cell is clicked.
fn subject(store: Store) -> Memo<Subject> {
    let opened = store.select(State::opened);
    Memo::new(move |_| {
        opened.get();
        store.peek(|state| {
            let (work, is_lesson) = (state.work(), state.work().lesson != Default::default());
            let has_output = !state.settings().passes.is_empty() || work.output.is_some();
            let is_selected = work.focus != Default::default() || work.lanes.quiz;
            match work.tab {
                Tab::Run => Subject::Both,
                Tab::Findings | Tab::Remarks if is_lesson => Subject::Editors,
                _ if is_lesson && !has_output => Subject::Panel,
                Tab::Cfg | Tab::Assignment if is_lesson && !work.diff => Subject::Panel,
                Tab::Registers if is_selected => Subject::Panel,
                Tab::Cfg if is_lesson => Subject::Both,
                _ if is_selected => Subject::Both,
                _ => Subject::Nothing,
            }
        })
    })
}
