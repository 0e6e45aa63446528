//! One side of the Run view: how far it is, its table, and what the world outside sees of it.

use lanescope_protocol::page::{Pane, Place};
use lanescope_protocol::run::{RunEvent, SideView};
use lanescope_state::RunAction;
use leptos::html::Div;
use leptos::prelude::*;
use web_sys::Element;

use super::player::Player;
use super::table::{digits, table};
use crate::browser::after_render;
use crate::components::widgets::messages::message;

#[component]
pub fn SidePane(player: Player, side: usize) -> impl IntoView {
    let view = Memo::new(move |_| player.view.read().sides.get(side).cloned().unwrap_or_default());
    let title = move || view.read().title.clone();
    let progress = move || {
        let SideView { step, step_count, is_thread_off, .. } = *view.read();
        let off = if is_thread_off { "; the thread is off" } else { "" };
        format!("step {step} of {step_count}{off}")
    };
    let failure = move || {
        let view = view.read();
        let failure = view.failure.as_ref()?;
        let pane = if view.is_pasted { Pane::Output } else { Pane::Input };
        let place = failure.origin.map(|range| Place { pane, range });
        Some(message("error", place, &failure.message, failure.help.as_deref()))
    };
    let (scroller, events) = (NodeRef::<Div>::new(), NodeRef::<Div>::new());
    let moment = Memo::new(move |_| {
        let view = view.read();
        (view.step, view.step_count, view.chart.first_row)
    });
    Effect::new(move || {
        // A memo that is only tracked, and never read, is never computed.
        moment.get();
        let (scroller, events) = (scroller.get(), events.get());
        after_render(move || {
            scroller.and_then(|it| follow(&it));
            events.and_then(|it| show_row(&it, "li:not(.happened), li:last-child", 0.0));
        });
    });
    let scrub = move |text: String| player.act(RunAction::GoTo(side, text.parse().unwrap_or(0)));
    view! {
        <section class="run-side" aria-label=move || format!("Run: {}", title())>
            <header>
                <h3>{title}</h3>
                <span role="status">{progress}</span>
                // The range must be set before the value.
                <input
                    type="range"
                    aria-label="Instructions run"
                    max=move || view.read().step_count
                    prop:value=move || view.read().step as f64
                    on:input:target=move |event| scrub(event.target().value())
                />
            </header>
            <div class="run-table" tabindex="0" role="group" aria-label="Values; ↑ and ↓ step" node_ref=scroller>
                {move || table(player, side, &view.read())}
            </div>
            <div class="run-events" node_ref=events>
                {failure}
                <ol aria-label="Events">{move || event_list(player, side, &view.read())}</ol>
            </div>
        </section>
    }
}

/// Those that are yet to happen are faint.
fn event_list(player: Player, side: usize, view: &SideView) -> impl IntoView + use<> {
    let event = |&RunEvent { step, ref text, differs }: &RunEvent| {
        let go = move |_| player.act(RunAction::GoTo(side, step.saturating_sub(1)));
        let has_happened = step <= view.step;
        view! {
            <li class="message" class:happened=has_happened class:differs=differs>
                <button class="place" on:click=go>{format!("step {step}")}</button>
                <code>{digits(text)}</code>
                {differs.then(|| view! { <span class="badge" data-kind="wrong">"differs"</span> })}
            </li>
        }
    };
    let rest = view.event_count - view.events.len();
    let rest = (rest > 0)
        .then(|| view! { <li class="message hint">{format!("{rest} more at other steps")}</li> });
    (view.events.iter().map(event).collect_view(), rest)
}

/// Brings the next instruction into view, and as many of the lanes that it reads or writes as fit.
fn follow(scroller: &Element) -> Option<()> {
    let edges =
        |selector| Some(scroller.query_selector(selector).ok()??.get_bounding_client_rect());
    show_row(scroller, "tr.next", edges("thead")?.height())?;
    let first = edges("tr.next td:is(.use, .kill, .undefined, .def)")?;
    let last = edges("tr.next td:nth-last-child(1 of .use, .kill, .undefined, .def)")?;
    let (left, right) = (edges("tr.next th")?.right(), scroller.get_bounding_client_rect().right());
    let by = (last.right() - right).max(0.0).min(first.left() - left);
    scroller.set_scroll_left(scroller.scroll_left() + by as i32);
    Some(())
}

/// Scrolls as little as will show the row and one on each side of it. `covered` is a header's height.
fn show_row(scroller: &Element, selector: &str, covered: f64) -> Option<()> {
    let row = scroller.query_selector(selector).ok()??.get_bounding_client_rect();
    let frame = scroller.get_bounding_client_rect();
    let below = row.bottom() + row.height() - frame.top() - f64::from(scroller.client_height());
    let by = below.max(0.0).min(row.top() - row.height() - frame.top() - covered);
    scroller.set_scroll_top(scroller.scroll_top() + by as i32);
    Some(())
}
