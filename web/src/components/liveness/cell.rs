//! One lane at one row. The style sheet draws it from its classes, and its title says it in words.

use lanescope_protocol::explore::{ChartCell, Mark};
use leptos::prelude::*;

/// How many colours `static/liveness.css` has for values.
const COLOURS: u32 = 6;

fn class(mark: Mark) -> &'static str {
    match mark {
        Mark::Live => "live",
        Mark::Def | Mark::ReadAndDef => "def",
        Mark::DeadDef => "dead",
        Mark::Read | Mark::ReadOnEdge => "use",
        Mark::LastRead => "kill",
        Mark::ReadUndefined => "undefined",
        Mark::LeftUndefined => "forgotten",
        Mark::Merge => "merge",
    }
}

pub fn classes(cell: ChartCell) -> String {
    let mut classes = format!("mark {}", class(cell.mark));
    for (side, value) in [("before", cell.before), ("after", cell.after)] {
        classes.extend(value.map(|value| format!(" {side}-{}", value % COLOURS)));
    }
    classes
}

pub fn title(lane: &str, cell: ChartCell) -> String {
    format!("{lane}: {}", cell.mark.words())
}

/// A lane's name for a narrow heading: `sub2..sub7` becomes `sub2–7`, and `above sub_32bit` `↑32bit`.
pub fn short_name(lane: &str) -> String {
    let (arrow, lane) = lane.strip_prefix("above ").map_or(("", lane), |rest| ("↑", rest));
    let ends = lane.split("..").map(|end| end.split_once("sub_").map_or(end, |(_, rest)| rest));
    format!("{arrow}{}", ends.collect::<Vec<_>>().join("–").replace("–sub", "–"))
}

#[component]
pub fn Legend() -> impl IntoView {
    // These two look like a def and a read.
    let is_distinct = |mark: &Mark| !matches!(mark, Mark::ReadAndDef | Mark::ReadOnEdge);
    let entry =
        |mark: Mark| view! { <li><span class=classes(mark.sample())></span> {mark.words()}</li> };
    let entries = Mark::ALL.into_iter().filter(is_distinct).map(entry).collect_view();
    view! { <ul class="legend" aria-label="Legend">{entries}</ul> }
}
