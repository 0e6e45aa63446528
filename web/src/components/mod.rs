//! The page's components. They share the workspace, the results and the permalink as contexts.

mod banners;
mod choice;
mod clipboard;
mod header;
mod input;
mod liveness;
mod messages;
mod options;
mod output;
mod panels;
mod pipeline;
mod share;
mod split;
mod target;

use leptos::prelude::*;

use self::banners::Banners;
use self::header::Header;
use self::input::{InputPane, Reveal};
use self::output::OutputPane;
use self::panels::Panels;
use self::pipeline::Pipeline;
use self::split::{Axis, Split};
use crate::permalink::Permalink;
use crate::results::Results;
use crate::workspace::Workspace;

#[component]
pub fn App() -> impl IntoView {
    let workspace = Workspace::default();
    let permalink = Permalink::connect(workspace);
    let results = Results::connect(workspace);
    provide_context(workspace);
    provide_context(permalink);
    provide_context(results);
    provide_context(Reveal::default());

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
        <Header />
        <Pipeline />
        <Banners />
        <main class:stale=results.stale aria-busy=move || results.busy.get().to_string()>
            <Split
                axis=Axis::Rows
                label="Resize the panel"
                percent=52.0
                first=editors.into_any()
                second=Panels().into_any()
            />
        </main>
    }
}
