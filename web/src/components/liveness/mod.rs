//! Seeing lanes: the liveness table, the ranges beside the editors, the graph and the register view.

mod ask;
pub mod cell;
mod controls;
mod editors;
mod graph;
mod inspector;
mod keys;
mod layout;
mod quiz;
mod registers;
mod row;
mod table;

use lanescope_protocol::explore::{Answer, Chart, Query};
use leptos::ev::KeyboardEvent;
use leptos::html::Div;
use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use web_sys::Element;

pub use self::ask::Subject;
use self::ask::{ask, ask_about_focus};
use self::cell::Legend;
use self::controls::Controls;
pub use self::controls::RangesSwitch;
pub use self::editors::explain_editor;
pub use self::graph::Cfg;
use self::inspector::Inspector;
pub use self::inspector::account_steps;
use self::layout::{Columns, HEADER_ROWS, ROW_HEIGHT, Viewport};
pub use self::registers::Registers;
use crate::browser::after_render;
use crate::store::Store;

#[wasm_bindgen(raw_module = "./bridge.js")]
extern "C" {
    #[wasm_bindgen(js_name = onFrameChange)]
    fn on_frame_change(scroller: &Element, listener: JsValue);
}

/// The table. Only the rows and columns near the viewport are drawn.
#[component]
pub fn Liveness() -> impl IntoView {
    let store = expect_context::<Store>();
    let scroller = NodeRef::<Div>::new();
    let viewport = watch(scroller);
    let rows_to_fetch = move || viewport.get().rows_to_fetch(store.lanes.read().quiz);
    let answer = ask(Subject::SelectedStage, move || Some(Query::Table(rows_to_fetch())));
    let chart = Memo::new(move |_| match answer.get() {
        Some(Answer::Chart(chart)) => chart,
        _ => Chart::default(),
    });
    let account = ask_about_focus();
    let marked = ask(Subject::SelectedStage, move || {
        let quiz = store.quiz.get();
        quiz.is_marked.then(|| Query::Score(rows_to_fetch(), quiz.ticks))
    });
    let score = Memo::new(move |_| match marked.get() {
        Some(Answer::Score(score)) => Some(score),
        _ => None,
    });
    let findings = Memo::new(move |_| row::marked_lines(store));
    let columns = Memo::new(move |_| Columns::new(&chart.read(), viewport.get()));
    let body = Memo::new(move |_| {
        let (chart, columns, findings) = (chart.read(), columns.read(), findings.read());
        let (account, score) = (account.read(), score.read());
        let emphasis = row::Emphasis::new(&chart, account.as_ref(), score.as_ref(), &findings);
        emphasis.body(&chart, viewport.get().rows(), &columns)
    });
    let is_empty = Memo::new(move |_| chart.read().row_count == 0);
    let table = move || match is_empty.get() {
        true => {
            view! { <p class="empty">"The live lanes of a function appear here."</p> }.into_any()
        }
        false => table::table(chart, columns, body),
    };
    follow_selection(store, chart, scroller, viewport);

    let on_key = move |event: KeyboardEvent| {
        let is_plain = !(event.ctrl_key() || event.meta_key() || event.alt_key());
        let is_on_table = event.target() == event.current_target();
        let press = || {
            keys::press(store, &chart.get(), score.get().as_ref(), &event.key(), event.shift_key())
        };
        if is_plain && is_on_table && untrack(press) {
            event.prevent_default();
        }
    };
    view! {
        <div class="lane-panel" class:blank=move || store.conceals_liveness.get()>
            <Controls />
            <div
                class="lanes result"
                tabindex="0"
                role="group"
                aria-label="Lanes; the arrow keys select a cell"
                node_ref=scroller
                on:keydown=on_key
            >
                {table}
            </div>
            <Legend />
            <Inspector chart account score />
        </div>
    }
}

/// What is worth drawing, as the scroller scrolls and changes its size.
fn watch(scroller: NodeRef<Div>) -> Memo<Viewport> {
    let measured = RwSignal::new(Viewport::default());
    scroller.on_load(move |scroller| {
        let element: Element = scroller.clone().into();
        let measure = move || {
            measured.try_set(Viewport::of(&element));
        };
        on_frame_change(&scroller, Closure::<dyn Fn()>::new(measure).into_js_value());
    });
    Memo::new(move |_| measured.get())
}

/// Scrolls to each newly selected cell: to its row, and then, once that is fetched, to its column.
fn follow_selection(
    store: Store,
    chart: Memo<Chart>,
    scroller: NodeRef<Div>,
    viewport: Memo<Viewport>,
) {
    let cell = Memo::new(move |_| store.focus.read().cell.clone());
    // The selection stays in view when the table gets less room, too.
    let height = Memo::new(move |_| viewport.get().height);
    let reached = StoredValue::new(None);
    Effect::new(move || {
        let (Some(cell), Some(scroller), chart) = (cell.get(), scroller.get(), chart.read()) else {
            return reached.set_value(None);
        };
        let (row, goal) = (cell.row, Some((cell.clone(), height.get())));
        if row >= chart.row_count {
            return reached.set_value(None);
        }
        if *reached.read_value() == goal {
            return;
        }
        let is_fetched = chart.row(row).is_some();
        let column = chart.column_of(&cell).filter(|_| is_fetched);
        let extent = column.map(|column| layout::extent(&chart.registers, column));
        reached.set_value(goal.filter(|_| is_fetched));
        after_render(move || {
            let (top, bottom) = (row * ROW_HEIGHT, (row + 1 + HEADER_ROWS) * ROW_HEIGHT);
            let (least, most) = (bottom as i32 - scroller.client_height(), top as i32);
            // A key moves it by a row. From further away it goes to the middle.
            let (now, slack) = (scroller.scroll_top(), ROW_HEIGHT as i32);
            let is_near = (least - slack..=most + slack).contains(&now);
            scroller.set_scroll_top(if is_near {
                now.max(least).min(most)
            } else {
                (least + most) / 2
            });
            if let Some(extent) = extent {
                scroll_sideways(&scroller, extent.start as i32, extent.end as i32);
            }
        });
    });
}

fn scroll_sideways(scroller: &Element, start: i32, end: i32) {
    let edges =
        |selector| Some(scroller.query_selector(selector).ok()??.get_bounding_client_rect());
    let Some((table, (fixed, lanes))) =
        edges("table").zip(edges("thead .instruction").zip(edges(".lanes-start")))
    else {
        return;
    };
    let first = (lanes.left() - table.left()) as i32;
    let covered = (fixed.right() - scroller.get_bounding_client_rect().left()) as i32;
    let least = first + end - scroller.client_width();
    scroller.set_scroll_left(scroller.scroll_left().max(least).min(first + start - covered));
}
