//! The liveness table's frame and headings.

use lanescope_protocol::explore::{Chart, ChartPressure, abbreviate};
use leptos::prelude::*;

use super::layout::{Columns, ROW_HEIGHT, Viewport};
use super::row::{Emphasis, row};
use super::select;
use crate::workspace::Workspace;

pub const HEADER_ROWS: usize = 2;
/// The inspector gives the peaks of the others.
const PRESSURE_COLUMNS: usize = 3;

pub fn table(chart: &Chart, viewport: Viewport, emphasis: &Emphasis) -> AnyView {
    if chart.row_count == 0 {
        return view! { <p class="empty">"The live lanes of a function appear here."</p> }
            .into_any();
    }
    let columns = Columns::new(&chart.registers, viewport);
    let pressure = &chart.pressure[..chart.pressure.len().min(PRESSURE_COLUMNS)];
    let fetched = chart.first_row..chart.first_row + chart.rows.len();
    let drawn = viewport.rows().start.max(fetched.start)..viewport.rows().end.min(fetched.end);
    let rows = drawn.clone().map(|index| row(chart, index, &columns, pressure, emphasis));
    let longest_text = chart.rows.iter().map(|row| row.text.len()).max().unwrap_or_default();
    let geometry = format!(
        "--row-height: {ROW_HEIGHT}px; --rows: {}; --rows-above: {}; --lanes-width: {}px; \
         --text-length: {longest_text}; --pressure-sets: {}",
        chart.row_count,
        drawn.start.min(chart.row_count),
        columns.total_width,
        pressure.len(),
    );
    view! {
        <div class="lanes-extent" style=geometry>
            <table aria-label="Liveness" aria-rowcount=chart.row_count + HEADER_ROWS>
                {header(&columns, pressure, &emphasis.compared)}
                <tbody>
                    <tr class="rows-above" aria-hidden="true"></tr>
                    {rows.collect_view()}
                </tbody>
            </table>
        </div>
    }
    .into_any()
}

fn header(columns: &Columns, pressure: &[ChartPressure], compared: &[String]) -> AnyView {
    let workspace = expect_context::<Workspace>();
    let pinned = &workspace.lanes.read().pinned;
    let width = |pixels: usize| view! { <col style=format!("width: {pixels}px") /> };
    let registers = columns.registers.iter().map(|register| {
        let class = register.class.as_ref().map(|class| format!(":{class}"));
        let name = register.name.clone();
        let title =
            format!("{name}{}. Select two to compare.", class.as_deref().unwrap_or_default());
        view! {
            <th scope="colgroup" class="first" colspan=register.columns.len()>
                <button
                    tabindex="-1"
                    title=title
                    class:pinned=pinned.contains(&name)
                    data-register=register.name.clone()
                    aria-pressed=compared.contains(&name).to_string()
                    on:click=move |_| select::toggle_compared(workspace, &name)
                >
                    {abbreviate(&register.name)}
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
    let sets = pressure.iter().map(|ChartPressure { set, .. }| {
        let title = format!("How much of {} is live after each row", set.name);
        view! {
            <th scope="col" class="pressure" rowspan=HEADER_ROWS title=title>
                {set.name.clone()}
                <br />
                "in use"
            </th>
        }
    });
    view! {
        <colgroup>
            <col class="slot" />
            <col class="instruction" />
            {pressure.iter().map(|_| view! { <col class="pressure" /> }).collect_view()}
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
