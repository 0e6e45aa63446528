//! Beside the table: the answer about the selection, LLVM's notation, and peak pressure.

use lanescope_protocol::explore::{
    Account, Chart, ChartPressure, ChartRegister, Notation, Score, Step, abbreviate,
};
use lanescope_state::TableAction;
use leptos::prelude::*;

use super::quiz::quiz_box;
use crate::components::widgets::messages::with_code;
use crate::components::widgets::mir_text::with_registers;
use crate::store::Store;

/// With nothing selected, the intervals of this many registers are listed.
const LISTED_INTERVALS: usize = 24;

const KEYS: &str = "In the table: `arrows` select, `C` compares, `P` pins, `Enter` finds the line, \
                    `Esc` clears. In an editor: `F1` explains, `Ctrl+Space` completes.";
const QUIZ_KEYS: &str = "In the table: `arrows` select, `Space` ticks, `Shift` with an arrow or a click \
                         ticks a run, `Enter` checks, `M` explains the next mistake.";

#[component]
pub fn Inspector(
    chart: Memo<Chart>,
    account: Memo<Option<Account>>,
    score: Memo<Option<Score>>,
) -> impl IntoView {
    let store = expect_context::<Store>();
    let is_quiz = Memo::new(move |_| store.lanes.read().quiz);
    let focus = store.focus;
    let hint = move || match &focus.read().registers[..] {
        _ if store.conceals_liveness.get() => String::new(),
        [one] => format!("Select a second register to see where it interferes with {one}."),
        _ => "Click a cell to ask why, or two registers to see where they interfere.".to_owned(),
    };
    let answer = move || match &*account.read() {
        Some(account) => account_view(account),
        None => view! { <p class="hint">{hint}</p> }.into_any(),
    };
    let intervals = move || {
        let (chart, focus) = (chart.read(), focus.read());
        let is_selected = |register: &&ChartRegister| {
            focus.registers.contains(&register.name)
                || focus.cell.as_ref().is_some_and(|cell| cell.register == register.name)
        };
        let (selected, others): (Vec<_>, Vec<_>) = chart.registers.iter().partition(is_selected);
        selected.into_iter().chain(others).take(LISTED_INTERVALS).cloned().collect::<Vec<_>>()
    };
    let boundary = move || {
        let chart = chart.read();
        let row = focus.read().cell.as_ref()?.row.checked_sub(chart.first_row)?;
        let label = chart.rows.get(..=row)?.iter().rfind(|row| row.is_block_label)?;
        let boundary = label.boundary.as_ref()?;
        let list = |names: &[String]| {
            with_registers(&if names.is_empty() { "nothing".to_owned() } else { names.join(" ") })
        };
        Some(view! {
            <h3>"Block " {label.text.trim_end_matches(':').to_owned()}</h3>
            <p>"Live-in: " <code>{list(&boundary.live_in)}</code></p>
            <p>"Live-out: " <code>{list(&boundary.live_out)}</code></p>
        })
    };
    view! {
        <aside class="inspector result" tabindex="0" aria-label="Details">
            {move || is_quiz.get().then(|| quiz_box(chart, score))}
            <div aria-live="polite">{answer}</div>
            {boundary}
            {move || peaks(&chart.read().pressure)}
            <h3>"Intervals, as LLVM prints them"</h3>
            <ul class="intervals">
                <For each=intervals key=|register| (register.name.clone(), register.class.clone(), register.notation.clone()) children=interval />
            </ul>
            <p class="hint keys">{move || with_code(if is_quiz.get() { QUIZ_KEYS } else { KEYS })}</p>
        </aside>
    }
}

fn account_view(account: &Account) -> AnyView {
    let store = expect_context::<Store>();
    view! {
        <div class="account">
            <header>
                <strong>{abbreviate(&account.headline)}</strong>
                <button class="quiet" aria-label="Clear the selection" on:click=move |_| store.in_table(TableAction::ClearSelection)>
                    "×"
                </button>
            </header>
            {account_steps(account)}
        </div>
    }
    .into_any()
}

/// What stands under an account's headline.
pub fn account_steps(account: &Account) -> AnyView {
    let store = expect_context::<Store>();
    let step = |Step { sentence, quote }: &Step| {
        let quote = quote.clone().map(|quote| {
            view! {
                <button type="button" class="quote" title=quote.text.clone() on:click=move |_| store.reveal(quote.origin)>
                    <span class="hint">{quote.slot} " "</span>
                    {with_registers(&quote.text)}
                </button>
            }
        });
        view! { <li>{with_code(&abbreviate(sentence))} {quote}</li> }
    };
    let path = (account.path.len() > 1)
        .then(|| view! { <p>"Path: " <code>{account.path.join(" → ")}</code></p> });
    view! { <ol>{account.steps.iter().map(step).collect_view()}</ol> {path} }.into_any()
}

fn peaks(pressure: &[ChartPressure]) -> Option<impl IntoView + use<>> {
    let peak = |ChartPressure { name, peak_by_lane, peak_by_register }: &ChartPressure| {
        let text = format!(" {peak_by_lane} per lane, {peak_by_register} whole");
        view! { <p><code>{name.clone()}</code> {text}</p> }
    };
    let peaks = pressure.iter().map(peak).collect_view();
    (!pressure.is_empty()).then(|| view! { <h3>"Peak pressure, dead defs included"</h3> {peaks} })
}

fn range(Notation { text, lanes }: Notation) -> impl IntoView {
    let lanes = lanes.map(|lanes| view! { " " <span class="hint">"; " {lanes}</span> });
    view! { <code class="range">{text} {lanes}</code> }
}

fn interval(ChartRegister { name, class, notation, .. }: ChartRegister) -> impl IntoView {
    let store = expect_context::<Store>();
    let heading = with_registers(&name);
    let label = format!("Pin {name}");
    let name = StoredValue::new(name);
    view! {
        <li>
            <header>
                <code>{heading} <span class="hint">{class.map(|class| format!(":{class}"))}</span></code>
                <button
                    class="quiet"
                    aria-label=label
                    aria-pressed=move || store.lanes.read().pinned.contains(&name.read_value()).to_string()
                    on:click=move |_| store.in_table(TableAction::TogglePin(name.get_value()))
                >
                    "Pin"
                </button>
            </header>
            {notation.into_iter().map(range).collect_view()}
        </li>
    }
}
