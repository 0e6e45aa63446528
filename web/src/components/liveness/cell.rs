//! One lane at one row. The style sheet draws it from its classes, and its title says it in words.

use lanescope_protocol::lanes::Cell;
use leptos::prelude::*;

use super::layout::Lane;

/// How many colours `static/liveness.css` has for values.
const COLOURS: u32 = 6;

#[derive(Clone, Copy)]
struct Mark {
    class: &'static str,
    words: &'static str,
}

const DEF: Mark = Mark { class: "def", words: "defined" };
const DEAD: Mark = Mark { class: "dead", words: "defined, never read" };
const REDEF: Mark = Mark { class: "def", words: "read and redefined" };
const USE: Mark = Mark { class: "use", words: "read" };
const KILL: Mark = Mark { class: "kill", words: "last read" };
const UNDEFINED: Mark = Mark { class: "undefined", words: "read, not live" };
const LIVE: Mark = Mark { class: "live", words: "live" };

pub fn lane_cell(lane: &Lane, cell: Option<Cell>) -> impl IntoView + use<> {
    let mut class = String::from(if lane.is_first { "first" } else { "" });
    if let Some(cell) = cell {
        class += &format!(" mark {}", mark(cell).class);
        for (side, value) in [("before", cell.before), ("after", cell.after)] {
            class.extend(value.map(|value| format!(" {side}-{}", value % COLOURS)));
        }
    }
    let title = cell.map(|cell| format!("{}: {}", lane.full_name, mark(cell).words));
    view! { <td class=class title=title></td> }
}

#[component]
pub fn Legend() -> impl IntoView {
    let entries = [
        (DEF, "after-0"),
        (LIVE, "before-0 after-0"),
        (USE, "before-0 after-0"),
        (KILL, "before-0"),
        (DEAD, ""),
        (UNDEFINED, ""),
    ];
    let entries = entries.map(|(mark, bars)| {
        view! { <li><span class=format!("mark {} {bars}", mark.class)></span> {mark.words}</li> }
    });
    view! { <ul class="legend" aria-label="Legend">{entries}</ul> }
}

fn mark(cell: Cell) -> Mark {
    match cell {
        Cell { written: true, after: None, .. } => DEAD,
        Cell { written: true, read: true, before: Some(_), .. } => REDEF,
        Cell { written: true, .. } => DEF,
        Cell { read: true, before: None, .. } => UNDEFINED,
        Cell { read: true, after: None, .. } => KILL,
        Cell { read: true, .. } => USE,
        Cell { .. } => LIVE,
    }
}
