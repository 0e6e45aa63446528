//! A register class as a strip of lanes, its indexes, and the indexes that cover selected lanes.

use lanescope_protocol::explore::{Answer, ClassIndex, ClassPart, ClassView, Query, abbreviate};
use lanescope_state::TableAction;
use leptos::ev::MouseEvent;
use leptos::prelude::*;

use super::ask::{Subject, ask};
use super::cell::short_name;
use crate::components::widgets::choice::{Choice, Item};
use crate::store::Store;

#[component]
pub fn Registers() -> impl IntoView {
    let store = expect_context::<Store>();
    let focus = store.focus;
    let answer = ask(Subject::SelectedStage, move || {
        Some(Query::Class(focus.read().class.clone(), focus.read().parts))
    });
    let class = Memo::new(move |_| match answer.get() {
        Some(Answer::Class(class)) => class,
        _ => ClassView::default(),
    });
    let items = Memo::new(move |_| {
        class.read().classes.iter().map(|name| Item::new(name, name)).collect::<Vec<_>>()
    });
    let name = Memo::new(move |_| class.read().name.clone());
    let parts = Memo::new(move |_| class.read().parts.clone());
    let indexes = Memo::new(move |_| class.read().indexes.clone());
    let all = move || u64::MAX.unbounded_shr(u64::BITS - parts.read().len() as u32);
    let selected = Memo::new(move |_| focus.read().parts & all());
    // The class is stored with the parts, which mean nothing without it.
    let select = move |class, parts| store.in_table(TableAction::SelectParts(class, parts));
    let select_parts = Callback::new(move |parts| select(name.get_untracked(), parts));
    let summary = move || {
        let ClassView { bits, mask, member_count, example, .. } = &*class.read();
        let example =
            example.as_ref().map(|name| format!(" Units are those of {}.", abbreviate(name)));
        format!(
            "{member_count} registers of {bits} bits, lanes {mask}.{}",
            example.unwrap_or_default()
        )
    };
    let index_rows = move || {
        let row = |index: &ClassIndex| index_row(index, 0, select_parts);
        indexes.read().iter().map(row).collect_view()
    };
    view! {
        <Show
            when=move || !name.read().is_empty()
            fallback=|| view! { <p class="empty">"The lanes of a register class appear here."</p> }
        >
            <div class="class-view result" style=move || format!("--parts: {}", parts.read().len())>
                <header>
                    <Choice label="Class" items value=name on_choose=move |class| select(class, 0) />
                    <p class="hint">{summary}</p>
                </header>
                <div class="class-rows">
                    {move || strip(&parts.read(), selected, select_parts)}
                    <div aria-live="polite">
                        {move || covers(&class.read(), selected.get(), selected.get() == all(), select_parts)}
                    </div>
                    <h3>{move || format!("Sub-register indexes: {}", indexes.read().len())}</h3>
                    {index_rows}
                </div>
            </div>
        </Show>
    }
}

fn strip(parts: &[ClassPart], selected: Memo<u64>, select: Callback<u64>) -> impl IntoView + use<> {
    let anchor = StoredValue::new(0);
    let is_dense = parts.len() > 8;
    let button = |(part, position): (&ClassPart, u32)| {
        let toggle = move |event: MouseEvent| {
            let (from, to) = (position.min(anchor.get_value()), position.max(anchor.get_value()));
            let run = (from..=to).map(|bit| 1_u64 << bit).sum::<u64>();
            let old = selected.get_untracked();
            select.run(if event.shift_key() { old | run } else { old ^ (1 << position) });
            anchor.set_value(position);
        };
        let name = if part.name.is_empty() { "whole" } else { &part.name };
        let mask = part.mask.as_ref().map_or("no lane".to_owned(), |mask| format!("L{mask}"));
        let units = if part.units.is_empty() { "no unit".to_owned() } else { part.units.join(" ") };
        let title = format!("{name}: {mask}, {units}");
        let facts = (!is_dense).then(|| view! { <small>{mask}</small> <small>{units}</small> });
        view! {
            <button
                title=title
                aria-label=name.to_owned()
                aria-pressed=move || (selected.get() >> position & 1 == 1).to_string()
                on:click=toggle
            >
                {if is_dense { short_name(name).replace("sub", "") } else { name.to_owned() }}
                {facts}
            </button>
        }
    };
    view! {
        <div class="class-row strip" role="group" aria-label="Lanes of the class">
            <p class="hint">"Select lanes; Shift takes a run."</p>
            <div class="parts">{parts.iter().zip(0..).map(button).collect_view()}</div>
        </div>
    }
}

fn covers(class: &ClassView, selected: u64, is_all: bool, select: Callback<u64>) -> AnyView {
    if selected == 0 || is_all {
        let text = if is_all {
            "That is the whole register, which one copy moves without an index."
        } else {
            "Select lanes to see which indexes a copy of just those lanes would use."
        };
        return view! { <p class="hint cover-note">{text}</p> }.into_any();
    }
    let cover = |title: &'static str, chosen: &Option<Vec<usize>>| {
        let indexes = || chosen.iter().flatten().map(|&position| &class.indexes[position]);
        let (_, twice) = indexes().fold((0_u64, 0_u64), |(once, twice), index| {
            (once | index.parts, twice | (once & index.parts))
        });
        let outcome = match (chosen, twice.count_ones()) {
            (None, _) => "no indexes name exactly these lanes".to_owned(),
            (_, 0) => "each lane is copied once".to_owned(),
            (_, count) => format!("{count} copied twice (hatched), so the copies may form a cycle"),
        };
        let overlaps = twice != 0;
        view! {
            <section class="cover" aria-label=title>
                <h3>{title} ": " <span class="hint" class:overlap=overlaps>{outcome}</span></h3>
                {indexes().map(|index| index_row(index, twice, select)).collect_view()}
            </section>
        }
    };
    view! {
        <p class="cover-note">"Covering " <code>{class.selected_mask.clone()}</code></p>
        {cover("New algorithm", &class.cover)}
        {cover("Old algorithm", &class.old_cover)}
    }
    .into_any()
}

fn index_row(index: &ClassIndex, twice: u64, select: Callback<u64>) -> impl IntoView + use<> {
    let parts = index.parts;
    let kinds: Vec<u64> =
        (0..u64::BITS).map(|bit| (parts >> bit & 1) << (twice >> bit & 1)).collect();
    let mut column = 1;
    let bars = kinds.chunk_by(|a, b| a == b).filter_map(|run| {
        let style = format!("grid-column: {column} / span {}", run.len());
        column += run.len();
        let is_twice = run[0] == 2;
        (run[0] > 0).then(|| view! { <i style=style class:twice=is_twice></i> })
    });
    let bars = bars.collect_view();
    let piece = if index.is_partial { ", which fill only part of what is outlined" } else { "" };
    let bits = index.bits.map(|bits| format!(", {bits} bits")).unwrap_or_default();
    view! {
        <button class="class-row" title=format!("{}{bits}{piece}", index.name) on:click=move |_| select.run(parts)>
            <span class="index"><span>{abbreviate(&index.name)}</span> " " <span class="hint">{index.mask.clone()}</span></span>
            <span class="parts" class:partial=index.is_partial>{bars}</span>
        </button>
    }
}
