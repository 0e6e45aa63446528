//! The buttons that move through a run, and the fields for its inputs.

use lanescope_protocol::check::Side;
use lanescope_protocol::explore::abbreviate;
use lanescope_protocol::run::RunPlace;
use lanescope_state::RunAction;
use leptos::prelude::*;

use super::player::Player;
use crate::components::widgets::choice::{Choice, Item};

/// A kernel has many live-ins, and a link may set any number.
const MAX_FIELDS: usize = 48;

#[component]
pub fn Stepper(player: Player) -> impl IntoView {
    let Player { place, view, .. } = player;
    let button = move |label: &'static str, title: &'static str, by: i64| {
        view! {
            <button class:forward=by == 1 title=title on:click=move |_| player.advance(by)>{label}</button>
        }
    };
    let side = move |label: &'static str, side: Option<Side>| {
        view! {
            <button
                aria-pressed=move || (place.read().side == side).to_string()
                on:click=move |_| player.act(RunAction::ChooseSide(side))
            >
                {label}
            </button>
        }
    };
    let is_pair = move || view.read().sides.len() > 1;
    let difference = Memo::new(move |_| view.read().difference);
    let show_difference = move || {
        let show = move |it| move |_| player.act(RunAction::ShowDifference(it));
        difference.get().map(
            |it| view! { <button class="difference" on:click=show(it)>"First difference"</button> },
        )
    };
    let threads = Memo::new(move |_| view.read().threads);
    let has_threads = move || threads.get() > 1;
    let items = Signal::derive(move || {
        (0..threads.get()).map(|it| Item::new(it.to_string(), it.to_string())).collect()
    });
    let thread = Signal::derive(move || {
        place.read().thread.min(threads.get().saturating_sub(1)).to_string()
    });
    let choose = move |it: String| player.act(RunAction::ChooseThread(it.parse().unwrap_or(0)));
    view! {
        <div class="segments" role="group" aria-label="Move through the run">
            {button("Start", "Go to the start (Home)", i64::MIN)}
            {button("Back", "Take one instruction back (↑)", -1)}
            {button("Step", "Run one instruction (↓)", 1)}
            {button("End", "Run to the end (End)", i64::MAX)}
        </div>
        <Show when=is_pair>
            <div class="segments" role="group" aria-label="Sides that move">
                {side("Both", None)}
                {side("Before", Some(Side::Before))}
                {side("After", Some(Side::After))}
            </div>
        </Show>
        {show_difference}
        <Show when=has_threads><Choice label="Thread" items value=thread on_choose=choose /></Show>
    }
}

#[component]
pub fn Inputs(player: Player) -> impl IntoView {
    let Player { place, view, .. } = player;
    // A register that is set has a field even if it is no live-in, so that it can be unset.
    let names = Memo::new(move |_| {
        let set = place.read().options.set.iter().take(MAX_FIELDS).cloned().collect::<Vec<_>>();
        let mut names = Vec::new();
        for (name, _) in view.read().inputs.iter().take(MAX_FIELDS).chain(&set) {
            names.extend((!names.contains(name)).then(|| name.clone()));
        }
        names
    });
    let set_seed = move |field: web_sys::HtmlInputElement| {
        let seed = field.value().trim().parse();
        field.set_custom_validity(if seed.is_ok() {
            ""
        } else {
            "A seed is a whole number from 0 up."
        });
        field.report_validity();
        seed.into_iter().for_each(|seed| player.act(RunAction::Seed(seed)));
    };
    let forced = Memo::new(move |_| place.read().options.force_branch.len());
    let forcing = move || {
        let stop = move |_| player.act(RunAction::StopForcingBranches);
        let title = "These go the other way than their conditions say. Click to let them go.";
        let text = format!("Forced branches: {} ×", forced.get());
        (forced.get() > 0).then(|| view! { <button class="quiet" aria-pressed="true" title=title on:click=stop>{text}</button> })
    };
    view! {
        <For each=move || names.get() key=String::clone let:name>{field(player, name)}</For>
        <label class="choice" title="Gives memory, the results of calls, and registers that are not set">
            <span>"Seed"</span>
            <input
                type="text"
                inputmode="numeric"
                class="seed"
                prop:value=move || place.read().options.seed.to_string()
                on:change:target=move |event| set_seed(event.target())
            />
        </label>
        <label class="choice" title="Take what cannot be run for an arbitrary function of its inputs">
            <input
                type="checkbox"
                prop:checked=move || place.read().options.opaque
                on:change:target=move |event| player.act(RunAction::AllowOpaque(event.target().checked()))
            />
            <code>"--opaque"</code>
        </label>
        {forcing}
        <button
            class="quiet"
            disabled=move || *place.read() == RunPlace::default()
            on:click=move |_| player.act(RunAction::Reset)
        >
            "Reset"
        </button>
    }
}

/// While it is empty, it shows what the seed gives.
fn field(player: Player, name: String) -> impl IntoView {
    let label = abbreviate(&name);
    let name = StoredValue::new(name);
    let value_in = move |pairs: &[(String, String)]| {
        let found = pairs.iter().rfind(|(other, _)| *other == *name.read_value());
        found.map(|(_, value)| value.clone()).unwrap_or_default()
    };
    let value = Memo::new(move |_| value_in(&player.place.read().options.set));
    view! {
        <label class="choice">
            <code>{label}</code>
            <input
                type="text"
                spellcheck="false"
                placeholder=move || value_in(&player.view.read().inputs)
                prop:value=value
                on:change:target=move |event| player.act(RunAction::Set(name.get_value(), event.target().value()))
            />
        </label>
    }
}
