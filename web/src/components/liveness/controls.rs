//! The options that the table, the editors' ranges and the graph share.

use lanescope_protocol::LaneOptions;
use lanescope_state::TableAction;
use leptos::prelude::*;

use crate::store::Store;

#[component]
pub fn Controls() -> impl IntoView {
    let store = expect_context::<Store>();
    let options = store.lanes;
    let mode = move |label: &'static str, title: &'static str, whole: bool| {
        view! {
            <button
                title=title
                aria-pressed=move || (options.read().whole == whole).to_string()
                on:click=move |_| change(store, |options| options.whole = whole)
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
                on:input:target=move |event| change(store, |options| options.filter = event.target().value())
            />
            {switch("Fold", "Give lanes that behave alike one column", |options| &mut options.unfolded)}
            <button
                class="quiet"
                title="Blank the table, and fill it in yourself (Alt+Shift+Q)"
                aria-pressed=move || options.read().quiz.to_string()
                on:click=move |_| store.in_table(TableAction::ToggleQuiz)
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
    let store = expect_context::<Store>();
    view! {
        <button
            class="quiet"
            title=title
            aria-pressed=move || (!*is_off(&mut store.lanes.get())).to_string()
            on:click=move |_| change(store, |options| *is_off(options) ^= true)
        >
            {label}
        </button>
    }
}

fn change(store: Store, edit: impl FnOnce(&mut LaneOptions)) {
    let mut options = store.lanes.get_untracked();
    edit(&mut options);
    store.in_table(TableAction::SetOptions(options));
}
