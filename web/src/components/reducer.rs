//! The button that shrinks the input while its finding stays.

use lanescope_protocol::page::{Reduction, Request, Response};
use lanescope_protocol::review::Kind;
use leptos::prelude::*;

use super::messages::{first_error, with_code};
use crate::permalink::Permalink;
use crate::results::{Results, is_comparing};
use crate::workspace::Workspace;

#[derive(Clone, Copy)]
struct Job {
    workspace: Workspace,
    results: Results,
    permalink: Permalink,
    is_running: RwSignal<bool>,
    status: RwSignal<String>,
    /// The input that the status describes, once a reduction has ended.
    reduced: StoredValue<String>,
    /// Counts the times that a reduction stopped, so that its late answer is dropped.
    stops: StoredValue<u32>,
}

#[component]
pub fn Reducer() -> impl IntoView {
    let workspace = expect_context::<Workspace>();
    let results = expect_context::<Results>();
    let job = Job {
        workspace,
        results,
        permalink: expect_context(),
        is_running: RwSignal::default(),
        status: RwSignal::default(),
        reduced: StoredValue::default(),
        stops: StoredValue::default(),
    };
    Effect::new(move || {
        workspace.settings.track();
        workspace.output.track();
        if *workspace.input.read() != *job.reduced.read_value() || job.is_running.get_untracked() {
            job.stop(String::new());
        }
    });
    // Only our own passes can be run again on a smaller input.
    let has_finding = move || {
        let review = results.review.read();
        let kinds = review.stages.iter().filter_map(|stage| stage.verdict).map(Kind::from);
        let is_found = kinds.into_iter().any(|kind| matches!(kind, Kind::Wrong | Kind::Hazard))
            || review.stages.iter().any(|stage| !stage.is_valid)
            || first_error(results).is_some();
        is_found && !results.stale.get() && !is_comparing(workspace, results)
    };
    let start = move |_| {
        job.is_running.set(true);
        job.status.set("Reducing…".into());
        job.advance(true);
    };
    view! {
        <span class="hint" role="status">{move || with_code(&job.status.read())}</span>
        <Show when=move || job.is_running.get()>
            <progress aria-label="Reducing" />
            <button on:click=move |_| job.stop(String::new())>"Cancel"</button>
        </Show>
        <Show when=move || has_finding() && !job.is_running.get()>
            <button title="Shrink the input while this finding stays" on:click=start>"Reduce"</button>
        </Show>
    }
}

impl Job {
    fn advance(self, starts_afresh: bool) {
        let stops = self.stops.get_value();
        self.results.ask(Request::Reduce { starts_afresh }, move |response| match response {
            _ if stops != self.stops.get_value() => {}
            Some(Response::Reduce(Ok(reduction))) if reduction.progress.is_done => {
                self.finish(reduction)
            }
            Some(Response::Reduce(Ok(Reduction { progress, .. }))) => {
                let (now, original) = (progress.instructions, progress.original_instructions);
                self.status.set(format!(
                    "{now} of {original} instructions left, after {} tries",
                    progress.tried
                ));
                self.advance(false);
            }
            Some(Response::Reduce(Err(reason))) => self.stop(format!("Not reduced: {reason}")),
            _ => self.stop(String::new()),
        });
    }

    fn finish(self, Reduction { progress, mir }: Reduction) {
        let (now, original) = (progress.instructions, progress.original_instructions);
        self.stop(format!("Reduced from {original} instructions to {now}"));
        self.permalink.checkpoint();
        self.reduced.set_value(mir.clone());
        // The new RUN line only repeats the settings.
        self.workspace.declared.set_value(None);
        self.workspace.input.set(mir);
    }

    fn stop(self, status: String) {
        self.stops.update_value(|stops| *stops += 1);
        self.is_running.set(false);
        self.status.set(status);
    }
}
