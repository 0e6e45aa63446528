//! The live intervals that came with a pasted dump, beside those that its instructions give.

use lanescope_protocol::intervals::IntervalRow;
use leptos::prelude::*;

use super::widgets::messages::{MAX_SHOWN, with_code};
use crate::store::Store;

/// How many ranges differ.
pub fn count(store: Store) -> usize {
    store.intervals.read().iter().filter(|row| row.difference.is_some()).count()
}

#[component]
pub fn Intervals() -> impl IntoView {
    let intervals = expect_context::<Store>().intervals;
    move || {
        let rows = intervals.get();
        if rows.is_empty() {
            return view! {
                <p class="empty">
                    "Paste a dump with its " <code>"INTERVALS"</code> ", as "
                    <code>"-debug-only=regalloc"</code> " prints them, to see which are stale."
                </p>
            }
            .into_any();
        }
        let (differing, same): (Vec<_>, _) =
            rows.into_iter().partition(|row| row.difference.is_some());
        let rows = [differing, same].concat();
        let rest = (rows.len() > MAX_SHOWN).then(|| format!("and {} more", rows.len() - MAX_SHOWN));
        view! {
            <table class="pasted-intervals result" aria-label="Intervals">
                <thead>
                    <tr>
                        <th>"Register"</th>
                        <th>"Lanes"</th>
                        <th>"LLVM's"</th>
                        <th>"Recomputed"</th>
                        <th>"Difference"</th>
                    </tr>
                </thead>
                <tbody>{rows.into_iter().take(MAX_SHOWN).map(row).collect_view()}</tbody>
            </table>
            {rest.map(|rest| view! { <p class="empty">{rest}</p> })}
        }
        .into_any()
    }
}

fn row(row: IntervalRow) -> impl IntoView {
    view! {
        <tr class:differs=row.difference.is_some()>
            <th scope="row"><code>{row.register}</code></th>
            <td><code>{row.lanes}</code></td>
            <td><code>{row.pasted}</code></td>
            <td><code>{row.recomputed}</code></td>
            <td>{with_code(row.difference.as_deref().unwrap_or("none"))}</td>
        </tr>
    }
}
