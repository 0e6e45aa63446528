//! The page's components. They share the workspace, the results and the permalink as contexts.

mod annotations;
mod assignment;
mod banners;
mod choice;
mod clipboard;
mod findings;
mod header;
mod help;
mod input;
mod intervals;
mod lit;
mod liveness;
mod log;
mod messages;
mod note;
mod options;
mod output;
mod panels;
mod pipeline;
mod reducer;
mod share;
mod split;
mod target;
mod variants;
mod verdict;
mod workshop;

use leptos::prelude::*;

use self::banners::Banners;
use self::header::{EmbeddedHeader, Header};
use self::input::{InputPane, Reveal};
use self::liveness::Quiz;
use self::log::LogSteps;
use self::note::Note;
use self::output::OutputPane;
use self::panels::Panels;
use self::pipeline::Pipeline;
use self::split::{Axis, Split};
use self::verdict::VerdictBar;
use self::workshop::{Desk, Workshop};
use crate::browser::is_embedded;
use crate::log::Log;
use crate::permalink::Permalink;
use crate::results::Results;
use crate::workspace::Workspace;

#[component]
pub fn App() -> impl IntoView {
    let workspace = Workspace::default();
    let permalink = Permalink::connect(workspace);
    let results = Results::connect(workspace);
    let log = Log::connect(workspace, results, permalink);
    provide_context(log);
    provide_context(workspace);
    provide_context(permalink);
    provide_context(results);
    provide_context(Reveal::new(workspace, results));
    provide_context(Quiz::connect(workspace));
    let workshop = Workshop::connect(workspace, results, permalink);
    provide_context(workshop);
    let editors_share = Memo::new(move |_| if workshop.is_about_input() { 44.0 } else { 56.0 });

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
            <Show when=move || log.functions.read().is_empty() fallback=LogSteps><Pipeline /></Show>
            <Banners />
            <Note />
            <VerdictBar />
            <main class:stale=results.stale class:slow=results.slow aria-busy=move || results.busy.get().to_string()>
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
