//! Which virtual register's lanes sit in which physical register or stack slot, row by row.

use lanescope_protocol::assignment::{AssignmentTable, Row, Stay};
use lanescope_protocol::explore::abbreviate;
use lanescope_protocol::page::{Request, Response};
use leptos::prelude::*;

use super::widgets::messages::with_code;
use crate::store::Store;

/// How many rows are shown at a time.
const ASSIGNMENT_ROWS: usize = 200;
/// As many as `static/tables.css` has.
const COLOURS: usize = 6;

#[component]
pub fn Assignment() -> impl IntoView {
    let store = expect_context::<Store>();
    let first_row = RwSignal::new(0);
    let response = store.watch(move || {
        let rows = first_row.get()..first_row.get() + ASSIGNMENT_ROWS;
        Some(Request::Assignment(store.selection.get(), rows))
    });
    let table = Memo::new(move |_| match response.read().as_deref() {
        Some(Response::Assignment(table)) => table.clone(),
        _ => None,
    });
    Effect::new(move || {
        if table.read().as_ref().is_some_and(|it| it.rows.is_empty() && it.first_row > 0) {
            first_row.set(0);
        }
    });
    move || match &*table.read() {
        Some(table) => (pager(table, first_row), chart(table)).into_any(),
        None => {
            let advice = with_code("Run `greedy` to see where each register's lanes go.");
            view! { <p class="empty">{advice}</p> }.into_any()
        }
    }
}

fn pager(table: &AssignmentTable, first_row: RwSignal<usize>) -> impl IntoView + use<> {
    let (start, end, count) =
        (table.first_row, table.first_row + table.rows.len(), table.row_count);
    let (is_first, is_last) = (start == 0, end == count);
    let earlier = move |_| first_row.set(start.saturating_sub(ASSIGNMENT_ROWS));
    (count > ASSIGNMENT_ROWS).then(|| {
        view! {
            <div class="message">
                <button disabled=is_first on:click=earlier>"Earlier"</button>
                <button disabled=is_last on:click=move |_| first_row.set(end)>"Later"</button>
                {format!("Rows {} to {end} of {count}", start + 1)}
            </div>
        }
    })
}

fn chart(table: &AssignmentTable) -> impl IntoView + use<> {
    let store = expect_context::<Store>();
    let row = |&Row { is_block_label, ref text, origin }: &Row| {
        view! {
            <li class:block=is_block_label title=text.clone() on:click=move |_| store.reveal(origin)>
                {abbreviate(text)}
            </li>
        }
    };
    let places = table.places.iter().map(|place| {
        let stays = place.stays.iter().map(|it| stay(it, &place.name, table.first_row));
        view! {
            <div class="assigned-place" class:stack=place.is_stack_slot>
                <h3>{place.name.clone()}</h3>
                <div class="stays">{stays.collect_view()}</div>
            </div>
        }
    });
    view! {
        <div class="assignment result" role="figure" aria-label="Assignment">
            <div class="assigned-code">
                <h3>"Instruction"</h3>
                <ol>{table.rows.iter().map(row).collect_view()}</ol>
            </div>
            {places.collect_view()}
        </div>
    }
}

/// The pieces of one register of the input share a colour.
fn stay(stay: &Stay, place: &str, first_row: usize) -> impl IntoView + use<> {
    let Stay { register, original, lanes, .. } = stay;
    let name = if lanes.is_empty() { register.clone() } else { format!("{register}.{lanes}") };
    let piece =
        if register == original { String::new() } else { format!(", a piece of {original},") };
    let colour = original.bytes().map(usize::from).sum::<usize>() % COLOURS;
    let [from, to] = [stay.first_row, stay.last_row].map(|row| row.saturating_sub(first_row));
    let title = format!("{name}{piece} in {place}");
    view! {
        <div class="stay" data-colour=colour style=format!("--from: {from}; --to: {to}") title=title>
            {name}
        </div>
    }
}
