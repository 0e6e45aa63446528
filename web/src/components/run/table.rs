//! The liveness table with a value beside each live lane's bar.

use lanescope_protocol::explore::{ChartRow, abbreviate};
use lanescope_protocol::run::{SideView, ValueRow};
use lanescope_state::RunAction;
use leptos::prelude::*;

use super::player::Player;
use crate::components::liveness::cell;
use crate::components::widgets::mir_text::with_registers;

pub fn table(player: Player, side: usize, view: &SideView) -> AnyView {
    let chart = &view.chart;
    let names: Vec<String> = chart.columns().map(|(register, it)| register.name_of(it)).collect();
    let registers = chart.registers.iter().map(|register| {
        view! {
            <th scope="colgroup" colspan=register.columns.len() data-register=register.name.clone()>
                {abbreviate(&register.name)}
            </th>
        }
    });
    let lanes = chart.columns().map(|(register, column)| {
        view! { <th scope="col" title=register.name_of(column)>{cell::short_name(&column.name)}</th> }
    });
    let rows = chart
        .rows
        .iter()
        .zip(&view.rows)
        .map(|(line, values)| row(player, side, line, values, &names));

    let (start, count) = (chart.first_row, chart.rows.len());
    let pager = |label: &'static str, first_row: usize| {
        let turn = move |_| player.first_rows.update(|rows| rows[side] = Some(first_row));
        view! { <button class="quiet" on:click=turn>{label}</button> }
    };
    let hidden = (view.hidden_registers > 0).then(|| {
        let text = format!(
            "{} more registers have no room. The table's filter applies here too.",
            view.hidden_registers
        );
        view! { <p class="message hint">{text}</p> }
    });
    view! {
        {(start > 0).then(|| pager("Earlier rows", start.saturating_sub(count)))}
        <table>
            <thead>
                <tr><th scope="col" class="instruction" rowspan="2">"Instruction"</th> {registers.collect_view()}</tr>
                <tr>{lanes.collect_view()}</tr>
            </thead>
            <tbody>{rows.collect_view()}</tbody>
        </table>
        {(start + count < chart.row_count).then(|| pager("Later rows", start + count))}
        {hidden}
    }
    .into_any()
}

fn row(player: Player, side: usize, line: &ChartRow, row: &ValueRow, names: &[String]) -> AnyView {
    let cell = |(column, name): (usize, &String)| {
        let Some(&found) = line.cells.iter().find(|it| it.column == column) else {
            return view! { <td></td> }.into_any();
        };
        let value = row.values.iter().find(|it| it.0 == column).map(|it| it.1.as_str());
        let title = value
            .map_or_else(|| cell::title(name, found), |it| format!("{name} = {}", in_words(it)));
        view! { <td class=cell::classes(found) title=title>{value.map(shown)}</td> }.into_any()
    };
    let visit = row.visit;
    let advice =
        if visit.is_some() { "Click to run to this line." } else { "This run never comes here." };
    let lines = [Some(line.text.as_str()), row.formula.as_deref(), Some(advice)];
    let title = lines.into_iter().flatten().collect::<Vec<_>>().join("\n");
    let go = move |_| visit.into_iter().for_each(|step| player.act(RunAction::GoTo(side, step)));
    view! {
        <tr
            class:block=line.is_block_label
            class:next=row.is_next
            class:old=row.is_old
            class:differs=row.differs
            aria-current=row.is_next.then_some("step")
        >
            <th scope="row" class="instruction">
                <button title=title aria-disabled=visit.is_none().to_string() on:click=go>
                    {row.differs.then(|| view! { <span class="badge" data-kind="wrong">"differs"</span> })}
                    {with_registers(&line.text)}
                </button>
            </th>
            {names.iter().enumerate().map(cell).collect_view()}
        </tr>
    }
    .into_any()
}

fn is_undefined(value: &str) -> bool {
    value.trim_start_matches("0x").bytes().all(|digit| digit == b'?')
}

fn shown(value: &str) -> AnyView {
    match is_undefined(value) {
        true => view! { <span class="no-value">"undef"</span> }.into_any(),
        false => digits(value),
    }
}

fn in_words(value: &str) -> String {
    match u128::from_str_radix(value.trim_start_matches("0x"), 16) {
        Ok(number) => format!("{value} ({number})"),
        Err(_) if is_undefined(value) => "undefined".into(),
        Err(_) if value.contains('*') => format!("{value}, where * cannot be computed"),
        Err(_) if value.contains('?') => format!("{value}, where ? is undefined"),
        Err(_) => value.into(),
    }
}

/// A text with its undefined digits marked.
pub fn digits(text: &str) -> AnyView {
    let characters: Vec<char> = text.chars().collect();
    let stretch = |stretch: &[char]| match (stretch[0], String::from_iter(stretch)) {
        ('?', text) => view! { <span class="no-value">{text}</span> }.into_any(),
        (_, text) => text.into_any(),
    };
    characters.chunk_by(|a, b| (*a == '?') == (*b == '?')).map(stretch).collect_view().into_any()
}
