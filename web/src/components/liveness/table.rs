//! The markup of the liveness table.

use lanescope_protocol::explore::{Chart, abbreviate};
use lanescope_state::TableAction;
use leptos::ev::MouseEvent;
use leptos::html::Tbody;
use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use web_sys::{Element, HtmlTableCellElement};

use super::layout::{Columns, HEADER_ROWS, ROW_HEIGHT};
use super::row::Body;
use crate::codemirror::to_js;
use crate::store::Store;

#[wasm_bindgen(raw_module = "./bridge.js")]
extern "C" {
    #[wasm_bindgen(js_name = drawRows)]
    fn draw_rows(parent: &Element, body: JsValue);
}

/// The slot, the instruction, and the room for lanes that are not drawn.
const LEADING_COLUMNS: usize = 3;

pub fn table(chart: Memo<Chart>, columns: Memo<Columns>, body: Memo<Body>) -> AnyView {
    let store = expect_context::<Store>();
    let geometry = Memo::new(move |_| {
        let (chart, columns) = (chart.read(), columns.read());
        let longest_text = chart.rows.iter().map(|row| row.text.len()).max().unwrap_or_default();
        format!(
            "--row-height: {ROW_HEIGHT}px; --rows: {}; --lanes-width: {}px; \
             --text-length: {longest_text}; --pressure-sets: {}",
            chart.row_count,
            columns.total_width,
            columns.pressure.len(),
        )
    });
    let rows = NodeRef::<Tbody>::new();
    Effect::new(move || {
        if let Some(rows) = rows.get() {
            draw_rows(&rows, to_js(&*body.read()));
        }
    });
    let click = move |event| {
        untrack(|| click(&event, &chart.read(), &columns.read(), store));
    };
    view! {
        <div class="lanes-extent" style=move || geometry.get()>
            <table aria-label="Liveness" aria-rowcount=move || chart.read().row_count + HEADER_ROWS>
                {move || header(&columns.read())}
                <tbody node_ref=rows on:click=click></tbody>
            </table>
        </div>
    }
    .into_any()
}

/// Finds an instruction in the input, or selects a lane's cell and in a quiz ticks it.
fn click(event: &MouseEvent, chart: &Chart, columns: &Columns, store: Store) -> Option<()> {
    let target: HtmlTableCellElement =
        event_target::<Element>(event).closest("td, th").ok()??.unchecked_into();
    let number: usize = target.parent_element()?.get_attribute("aria-rowindex")?.parse().ok()?;
    let row = number - HEADER_ROWS - 1;
    let Some(position) =
        (target.cell_index() as usize).checked_sub(LEADING_COLUMNS + columns.pressure.len())
    else {
        store.reveal(chart.row(row)?.origin);
        return Some(());
    };
    let cell = chart.cell(columns.lanes.get(position)?.column, row)?;
    let (earlier, is_blank) = (store.focus.get().cell, store.conceals_liveness.get());
    match earlier.filter(|_| event.shift_key()) {
        _ if !is_blank => {}
        Some(earlier) => store.in_table(TableAction::TickRun(earlier.row, cell.clone())),
        None => store.in_table(TableAction::ToggleTick(cell.clone())),
    }
    store.in_table(TableAction::SelectCell(Some(cell)));
    Some(())
}

fn header(columns: &Columns) -> AnyView {
    let store = expect_context::<Store>();
    let (pinned, compared) = (&store.lanes.read().pinned, &store.focus.read().registers);
    let width = |pixels: usize| view! { <col style=format!("width: {pixels}px") /> };
    let registers = columns.headings.iter().map(|heading| {
        let class = heading.class.as_ref().map(|class| format!(":{class}"));
        let name = heading.register.clone();
        let title =
            format!("{name}{}. Select two to compare.", class.as_deref().unwrap_or_default());
        view! {
            <th scope="colgroup" class="first" colspan=heading.lane_count>
                <button
                    tabindex="-1"
                    title=title
                    class:pinned=pinned.contains(&name)
                    data-register=heading.register.clone()
                    aria-pressed=compared.contains(&name).to_string()
                    on:click=move |_| store.in_table(TableAction::ToggleCompared(name.clone()))
                >
                    {abbreviate(&heading.register)}
                    <span class="hint">{class}</span>
                </button>
            </th>
        }
    });
    let lanes = columns.lanes.iter().map(|lane| {
        view! {
            <th scope="col" class:first=lane.is_first title=lane.full_name.clone()>
                {lane.label.clone()}
            </th>
        }
    });
    let sets = columns.pressure.iter().map(|set| {
        let title = format!("How much of {set} is live after each row");
        view! {
            <th scope="col" class="pressure" rowspan=HEADER_ROWS title=title>
                {set.clone()}
                <br />
                "in use"
            </th>
        }
    });
    view! {
        <colgroup>
            <col class="slot" />
            <col class="instruction" />
            {columns.pressure.iter().map(|_| view! { <col class="pressure" /> }).collect_view()}
            {width(columns.width_before)}
            {columns.lanes.iter().map(|lane| width(lane.width)).collect_view()}
            <col />
        </colgroup>
        <thead>
            <tr>
                <th scope="col" class="slot" rowspan=HEADER_ROWS>"Slot"</th>
                <th scope="col" class="instruction" rowspan=HEADER_ROWS>"Instruction"</th>
                {sets.collect_view()}
                <td class="lanes-start" rowspan=HEADER_ROWS></td>
                {registers.collect_view()}
                <td class="first" rowspan=HEADER_ROWS></td>
            </tr>
            <tr>{lanes.collect_view()}</tr>
        </thead>
    }
    .into_any()
}
