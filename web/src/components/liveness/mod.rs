//! The liveness table. Only the rows and columns near the viewport are drawn.

mod cell;
mod layout;

use std::ops::Range;

use lanescope_protocol::lanes::{LaneTable, Row};
use leptos::ev;
use leptos::html::Div;
use leptos::prelude::*;

pub use self::cell::Legend;
use self::cell::lane_cell;
use self::layout::{Columns, ROW_HEIGHT, Viewport};
use super::input::Reveal;
use crate::results::Results;

#[component]
pub fn Liveness() -> impl IntoView {
    let results = expect_context::<Results>();
    let scroller = NodeRef::<Div>::new();
    let viewport = RwSignal::new(Viewport::default());
    let measure = move || {
        let Some(scroller) = scroller.get() else { return };
        let now = Viewport::of(&scroller);
        if now != viewport.get_untracked() {
            viewport.set(now);
        }
        if now.rows_to_fetch() != results.wanted_rows.get_untracked() {
            results.wanted_rows.set(now.rows_to_fetch());
        }
    };
    Effect::new(measure);
    let resize_listener = window_event_listener(ev::resize, move |_| measure());
    on_cleanup(move || resize_listener.remove());

    view! {
        <div class="lanes result" tabindex="0" node_ref=scroller on:scroll=move |_| measure()>
            {move || table(&results.lanes.read(), viewport.get())}
        </div>
    }
}

fn table(table: &LaneTable, viewport: Viewport) -> AnyView {
    if table.row_count == 0 {
        return view! { <p class="empty">"The live lanes of a function appear here."</p> }
            .into_any();
    }
    let columns = Columns::new(&table.registers, viewport);
    let drawn = intersection(viewport.rows(), table.first_row..table.first_row + table.rows.len());
    let rows =
        drawn.clone().map(|index| row(&table.rows[index - table.first_row], index, &columns));
    let longest_text = table.rows.iter().map(|row| row.text.len()).max().unwrap_or_default();
    let geometry = format!(
        "--row-height: {ROW_HEIGHT}px; --rows: {}; --rows-above: {}; --lanes-width: {}px; \
         --text-length: {longest_text}",
        table.row_count,
        drawn.start.min(table.row_count),
        columns.total_width,
    );
    view! {
        <div class="lanes-extent" style=geometry>
            <table aria-label="Liveness" aria-rowcount=table.row_count + HEADER_ROWS>
                {header(&columns)}
                <tbody>
                    <tr class="rows-above" aria-hidden="true"></tr>
                    {rows.collect_view()}
                </tbody>
            </table>
        </div>
    }
    .into_any()
}

const HEADER_ROWS: usize = 2;

fn header(columns: &Columns) -> impl IntoView + use<> {
    let width = |pixels: usize| view! { <col style=format!("width: {pixels}px") /> };
    let registers = columns.registers.iter().map(|register| {
        let class = register.class.as_ref().map(|class| format!(":{class}"));
        let title = format!("{}{}", register.name, class.as_deref().unwrap_or_default());
        view! {
            <th scope="colgroup" class="first" colspan=register.lanes.len() title=title>
                {register.name.clone()} <span class="hint">{class}</span>
            </th>
        }
    });
    let lanes = columns.lanes.iter().map(|lane| {
        view! {
            <th scope="col" class:first=lane.is_first title=lane.full_name.clone()>
                {lane.label.to_owned()}
            </th>
        }
    });
    view! {
        <colgroup>
            <col class="slot" />
            <col class="instruction" />
            {width(columns.width_before)}
            {columns.lanes.iter().map(|lane| width(lane.width)).collect_view()}
            <col />
        </colgroup>
        <thead>
            <tr>
                <th scope="col" class="slot" rowspan=HEADER_ROWS>"Slot"</th>
                <th scope="col" class="instruction" rowspan=HEADER_ROWS>"Instruction"</th>
                <td rowspan=HEADER_ROWS></td>
                {registers.collect_view()}
                <td class="first" rowspan=HEADER_ROWS></td>
            </tr>
            <tr>{lanes.collect_view()}</tr>
        </thead>
    }
}

fn row(row: &Row, index: usize, columns: &Columns) -> impl IntoView + use<> {
    let reveal = expect_context::<Reveal>();
    let origin = row.origin;
    let cells = columns.lanes.iter().map(|lane| {
        let found = row.cells.binary_search_by_key(&lane.column, |cell| cell.column);
        lane_cell(lane, found.ok().map(|position| row.cells[position]))
    });
    view! {
        <tr class:block=row.is_block_label aria-rowindex=HEADER_ROWS + index + 1>
            <td class="slot">{row.slot.clone()}</td>
            <th
                scope="row"
                class="instruction"
                title=row.text.clone()
                on:click=move |_| reveal.show(origin)
            >
                {row.text.clone()}
            </th>
            <td></td>
            {cells.collect_view()}
            <td class="first"></td>
        </tr>
    }
}

fn intersection(one: Range<usize>, other: Range<usize>) -> Range<usize> {
    one.start.max(other.start)..one.end.min(other.end)
}
