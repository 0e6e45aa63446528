//! The markup of the liveness table.

use std::ops::Range;

use lanescope_protocol::CellAddress;
use lanescope_protocol::explore::{Account, Boundary, Chart, ChartPressure, ChartRow, abbreviate};
use leptos::ev::MouseEvent;
use leptos::prelude::*;
use web_sys::Element;

use super::cell;
use super::layout::{Columns, ROW_HEIGHT, Viewport};
use super::select;
use crate::components::input::Reveal;
use crate::workspace::Workspace;

pub const HEADER_ROWS: usize = 2;
/// The inspector gives the peaks of the others.
const PRESSURE_COLUMNS: usize = 3;

/// What stands out.
struct Emphasis<'a> {
    /// A row and a column.
    cell: Option<(usize, usize)>,
    compared: &'a [String],
    /// The rows that the account is about.
    rows: &'a [Range<usize>],
}

pub fn table(chart: &Chart, viewport: Viewport, account: Option<&Account>) -> AnyView {
    if chart.row_count == 0 {
        return view! { <p class="empty">"The live lanes of a function appear here."</p> }
            .into_any();
    }
    let focus = expect_context::<Workspace>().focus.read();
    let emphasis = Emphasis {
        cell: focus
            .cell
            .as_ref()
            .and_then(|cell| Some((cell.row, select::column_of(chart, cell)?))),
        compared: &focus.registers,
        rows: account.map_or(&[], |account| &account.rows),
    };
    let columns = Columns::new(&chart.registers, viewport);
    let pressure = &chart.pressure[..chart.pressure.len().min(PRESSURE_COLUMNS)];
    let fetched = chart.first_row..chart.first_row + chart.rows.len();
    let drawn = viewport.rows().start.max(fetched.start)..viewport.rows().end.min(fetched.end);
    let rows = drawn.clone().map(|index| row(chart, index, &columns, pressure, &emphasis));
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
                {header(&columns, pressure, emphasis.compared)}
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
        let title =
            format!("How much of {} is live after each row, out of {}", set.name, set.limit);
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

fn row(
    chart: &Chart,
    index: usize,
    columns: &Columns,
    pressure: &[ChartPressure],
    emphasis: &Emphasis,
) -> AnyView {
    let (workspace, reveal) = (expect_context::<Workspace>(), expect_context::<Reveal>());
    let row: &ChartRow = &chart.rows[index - chart.first_row];
    let is_traced = emphasis.rows.iter().any(|rows| rows.contains(&index));
    let cells = columns.lanes.iter().map(|lane| {
        let found = row.cells.binary_search_by_key(&lane.column, |cell| cell.column);
        let found = found.ok().map(|position| row.cells[position]);
        let is_subject = match emphasis.compared {
            [one, other] => one == lane.register || other == lane.register,
            _ => emphasis.cell.is_some_and(|(_, column)| column == lane.column),
        };
        let mut classes = found.map(cell::classes).unwrap_or_default();
        let states = [
            (lane.is_first, " first"),
            (is_traced && is_subject, " traced"),
            (emphasis.cell == Some((index, lane.column)), " selected"),
        ];
        classes.extend(states.iter().filter(|state| state.0).map(|state| state.1));
        view! {
            <td
                class=classes
                title=found.map(|found| cell::title(&lane.full_name, found))
                data-value=found.and_then(cell::new_value)
                data-register=lane.register.to_owned()
                data-column=lane.column
            ></td>
        }
    });
    let sets = pressure.iter().zip(&row.pressure).map(|(set, &used)| {
        // One scale for both modes, so that switching shows what tracking lanes saves.
        let share = 100 * used / set.peak_by_register.max(set.set.peak).max(1);
        let style = format!("--share: {share}%");
        let is_over = used > set.set.limit;
        view! { <td class="pressure" class:over=is_over style=style>{used}</td> }
    });
    let addresses: Vec<_> = columns
        .lanes
        .iter()
        .map(|lane| (lane.column.to_string(), lane.register.to_owned(), lane.part))
        .collect();
    let select_clicked = move |event: MouseEvent| {
        let column = event_target::<Element>(&event).get_attribute("data-column");
        if let Some((_, register, part)) =
            addresses.iter().find(|entry| Some(&entry.0) == column.as_ref())
        {
            let cell = CellAddress { register: register.clone(), part: *part, row: index };
            select::select_cell(workspace, Some(cell));
        }
    };
    let origin = row.origin;
    let boundary = row.boundary.as_ref().map(boundary_text).unwrap_or_default();
    view! {
        <tr
            class:block=row.is_block_label
            class:traced=is_traced
            aria-rowindex=HEADER_ROWS + index + 1
            on:click=select_clicked
        >
            <td class="slot">{row.slot.clone()}</td>
            <th
                scope="row"
                class="instruction"
                title=format!("{}{boundary}", row.text)
                on:click=move |_| reveal.show(origin)
            >
                {with_registers(&row.text)}
                <span class="hint">{abbreviate(&boundary)}</span>
            </th>
            {sets.collect_view()}
            <td></td>
            {cells.collect_view()}
            <td class="first"></td>
        </tr>
    }
    .into_any()
}

fn boundary_text(boundary: &Boundary) -> String {
    let lists = [("in", &boundary.live_in), ("out", &boundary.live_out)];
    let filled = lists.iter().filter(|(_, names)| !names.is_empty());
    filled.map(|(side, names)| format!("  live-{side}: {}", names.join(" "))).collect()
}

/// MIR with its long names shortened, and each register ready to be marked when it is hovered.
pub fn with_registers(text: &str) -> impl IntoView + use<> {
    let mut pieces = Vec::new();
    let mut rest = text;
    while !rest.is_empty() {
        let start = rest.find(['%', '$']).unwrap_or(rest.len());
        let name = rest.get(start + 1..).unwrap_or_default();
        let name_length = name.find(|c: char| !c.is_alphanumeric() && c != '_');
        let end = name_length.map_or(rest.len(), |length| start + 1 + length);
        let is_register = end > start + 1
            && !["%bb", "%subreg", "%stack", "%ir", "%const", "%fixed", "%jump"]
                .contains(&&rest[start..end]);
        let (plain, register) = rest[..end].split_at(if is_register { start } else { end });
        let marked = is_register.then(|| {
            view! { <span data-register=register.to_owned()>{abbreviate(register)}</span> }
        });
        pieces.push((abbreviate(plain), marked));
        rest = &rest[end..];
    }
    pieces
}
