//! The options that the table, the editors' ranges and the graph share.

use lanescope_protocol::LaneOptions;
use leptos::prelude::*;

use super::quiz::toggle_quiz;
use crate::workspace::Workspace;

#[component]
pub fn Controls() -> impl IntoView {
    let workspace = expect_context::<Workspace>();
    let options = workspace.lanes;
    let mode = move |label: &'static str, title: &'static str, whole: bool| {
        view! {
            <button
                title=title
                aria-pressed=move || (options.read().whole == whole).to_string()
                on:click=move |_| options.update(|options| options.whole = whole)
            >
                {label}
            </button>
        }
    };
    view! {
        <div class="lane-controls">
            <div class="segments" role="group" aria-label="Tracking">
                {mode("Per lane", "Track each lane of a register by itself", false)}
                {mode("Whole", "A register is live if any of it is, as in LLVM without subranges", true)}
            </div>
            <input
                type="text"
                aria-label="Filter registers"
                placeholder="Filter"
                title="Registers or classes, as in: %1 vgpr"
                spellcheck="false"
                prop:value=move || options.read().filter.clone()
                on:input:target=move |event| options.write().filter = event.target().value()
            />
            {switch("Fold", "Give lanes that behave alike one column", |options| &mut options.unfolded)}
            <button
                class="quiet"
                title="Blank the table, and fill it in yourself (Alt+Shift+Q)"
                aria-pressed=move || options.read().quiz.to_string()
                on:click=move |_| toggle_quiz(workspace)
            >
                "Quiz"
            </button>
        </div>
    }
}

/// Turns the ranges beside both editors' lines on and off.
#[component]
pub fn RangesSwitch() -> impl IntoView {
    switch("Ranges", "Draw live ranges beside the lines", |options| &mut options.plain_editors)
}

/// A button that is pressed unless the option `is_off` is set.
fn switch(
    label: &'static str,
    title: &'static str,
    is_off: fn(&mut LaneOptions) -> &mut bool,
) -> impl IntoView {
    let options = expect_context::<Workspace>().lanes;
    view! {
        <button
            class="quiet"
            title=title
            aria-pressed=move || (!*is_off(&mut options.get())).to_string()
            on:click=move |_| options.update(|options| *is_off(options) ^= true)
        >
            {label}
        </button>
    }
}
