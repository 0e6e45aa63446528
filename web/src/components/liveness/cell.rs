//! One lane at one row. The style sheet draws it from its classes, and its title says it in words.

use lanescope_protocol::explore::{ChartCell, ChartColumn, ChartRegister, Mark};
use leptos::prelude::*;

/// How many colours `static/liveness.css` has for values.
const COLOURS: u32 = 6;

/// A mark's class and its words.
fn style(mark: Mark) -> (&'static str, &'static str) {
    match mark {
        Mark::Live => ("live", "live"),
        Mark::Def => ("def", "defined"),
        Mark::DeadDef => ("dead", "defined, never read"),
        Mark::ReadAndDef => ("def", "read and redefined"),
        Mark::Read => ("use", "read"),
        Mark::LastRead => ("kill", "last read"),
        Mark::ReadOnEdge => ("use", "read on an incoming edge"),
        Mark::ReadUndefined => ("undefined", "read, not live"),
        Mark::LeftUndefined => ("forgotten", "left undefined"),
        Mark::Merge => ("merge", "values meet"),
    }
}

pub fn classes(cell: ChartCell) -> String {
    let mut classes = format!("mark {}", style(cell.mark).0);
    for (side, value) in [("before", cell.before), ("after", cell.after)] {
        classes.extend(value.map(|value| format!(" {side}-{}", value % COLOURS)));
    }
    classes
}

pub fn title(lane: &str, cell: ChartCell) -> String {
    format!("{lane}: {}", style(cell.mark).1)
}

/// The number of the value that begins in the cell, which tells values apart without their colours.
pub fn new_value(cell: ChartCell) -> Option<u32> {
    cell.after.filter(|_| matches!(cell.mark, Mark::Def | Mark::ReadAndDef | Mark::Merge))
}

/// `%3.sub1`
pub fn full_name(register: &ChartRegister, column: &ChartColumn) -> String {
    match &register.columns[..] {
        [only] if only.name.is_empty() || only.parts.len() > 1 => register.name.clone(),
        _ => format!("{}.{}", register.name, column.name),
    }
}

/// A lane's name for a narrow heading: `sub2..sub7` becomes `sub2–7`, and `above sub_32bit` `↑32bit`.
pub fn short_name(lane: &str) -> String {
    let (arrow, lane) = lane.strip_prefix("above ").map_or(("", lane), |rest| ("↑", rest));
    let ends = lane.split("..").map(|end| end.split_once("sub_").map_or(end, |(_, rest)| rest));
    format!("{arrow}{}", ends.collect::<Vec<_>>().join("–").replace("–sub", "–"))
}

#[component]
pub fn Legend() -> impl IntoView {
    let entries = [
        (Mark::Def, None, Some(0)),
        (Mark::Live, Some(0), Some(0)),
        (Mark::Read, Some(0), Some(0)),
        (Mark::LastRead, Some(0), None),
        (Mark::DeadDef, None, None),
        (Mark::Merge, Some(1), Some(1)),
        (Mark::LeftUndefined, None, None),
        (Mark::ReadUndefined, None, None),
    ];
    let entries = entries.map(|(mark, before, after)| {
        let classes = classes(ChartCell { column: 0, before, after, mark });
        view! { <li><span class=classes></span> {style(mark).1}</li> }
    });
    view! { <ul class="legend" aria-label="Legend">{entries}</ul> }
}
