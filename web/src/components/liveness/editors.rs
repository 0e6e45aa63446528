//! Gives an editor its live ranges, explanations and completions. `scripts/lanes/` draws them.

use lanescope_protocol::Tab;
use lanescope_protocol::explore::{Answer, Chart, ChartCell, Mark, Query, abbreviate};
use lanescope_protocol::page::Pane;
use lanescope_state::{Action, TableAction};
use leptos::prelude::*;
use serde::Serialize;
use wasm_bindgen::prelude::*;
use web_sys::HtmlElement;

use super::ask::{Subject, answer_in, ask, request};
use super::cell;
use crate::codemirror::to_js;
use crate::store::Store;

#[wasm_bindgen(raw_module = "./bridge.js")]
extern "C" {
    #[derive(Clone)]
    type EditorLanes;
    #[wasm_bindgen(constructor)]
    fn new(
        host: &HtmlElement,
        on_lines: JsValue,
        on_pick: JsValue,
        on_pin: JsValue,
        look_up: JsValue,
    ) -> EditorLanes;
    #[wasm_bindgen(method)]
    fn show(this: &EditorLanes, ranges: JsValue);
}

/// `host` must already hold its editor.
pub fn explain_editor(host: &HtmlElement, subject: Subject) {
    let store = expect_context::<Store>();
    let lines = RwSignal::new(0..0);
    let answer = ask(subject, move || {
        let query = if subject == Subject::Input { Query::InputLines } else { Query::OutputLines };
        (!store.lanes.read().plain_editors).then(|| query(lines.get()))
    });
    let on_pick = move |column: usize, row: usize| {
        let Some(Answer::Chart(chart)) = answer.get_untracked() else { return };
        if subject == Subject::Input {
            store.dispatch(Action::SelectStage(0));
        }
        store.dispatch(Action::SelectTab(Tab::Liveness));
        store.in_table(TableAction::SelectCell(chart.cell(column, row)));
    };
    let look_up =
        move |completes: bool, before: String, word: String, line: u32, reply: js_sys::Function| {
            let pane = if subject == Subject::Input { Pane::Input } else { Pane::Output };
            let query = if completes {
                Query::Completions { before, word }
            } else {
                Query::Meaning { before, word, line: Some((pane, line)) }
            };
            store.ask(untrack(|| request(store, subject, query)), move |response| {
                reply.call1(&JsValue::NULL, &to_js(&answer_in(response))).ok();
            });
        };
    let editor = StoredValue::new_local(EditorLanes::new(
        host,
        Closure::<dyn Fn(u32, u32)>::new(move |from, to| lines.set(from..to)).into_js_value(),
        Closure::<dyn Fn(usize, usize)>::new(on_pick).into_js_value(),
        Closure::<dyn Fn(String)>::new(move |name| store.in_table(TableAction::TogglePin(name)))
            .into_js_value(),
        Closure::<dyn Fn(bool, String, String, u32, js_sys::Function)>::new(look_up)
            .into_js_value(),
    ));
    Effect::new(move || {
        let ranges = match &*answer.read() {
            Some(Answer::Chart(chart)) => ranges(chart, &store.lanes.read().pinned),
            _ => Ranges::default(),
        };
        editor.get_value().show(to_js(&ranges));
    });
}

// `scripts/lanes/ranges.ts` mirrors these.

#[derive(Default, Serialize)]
struct Ranges {
    registers: Vec<Register>,
    rows: Vec<Row>,
}

#[derive(Serialize)]
struct Register {
    name: String,
    label: String,
    pinned: bool,
    lanes: Vec<Lane>,
}

#[derive(Serialize)]
struct Lane {
    column: usize,
    label: String,
    name: String,
}

#[derive(Serialize)]
struct Row {
    row: usize,
    line: u32,
    label: bool,
    cells: Vec<Cell>,
}

#[derive(Serialize)]
struct Cell {
    column: usize,
    classes: String,
    title: String,
    /// The classes of the bar on the lines below that hold no instruction.
    onward: Option<String>,
}

fn ranges(chart: &Chart, pinned: &[String]) -> Ranges {
    let mut ranges = Ranges::default();
    let mut names = Vec::new();
    for register in &chart.registers {
        let mut lanes = Vec::new();
        for column in &register.columns {
            let name = register.name_of(column);
            let label = match register.columns.len() {
                1 => String::new(),
                _ => cell::short_name(&column.name).replace("sub", "").replace("bit", ""),
            };
            lanes.push(Lane { column: names.len(), label, name: name.clone() });
            names.push(name);
        }
        ranges.registers.push(Register {
            name: register.name.clone(),
            label: abbreviate(&register.name),
            pinned: pinned.contains(&register.name),
            lanes,
        });
    }
    let cell = |&cell: &ChartCell| Cell {
        column: cell.column,
        classes: cell::classes(cell),
        title: cell::title(&names[cell.column], cell),
        onward: cell
            .after
            .map(|_| cell::classes(ChartCell { before: cell.after, mark: Mark::Live, ..cell })),
    };
    let rows = chart.rows.iter().zip(chart.first_row..).filter_map(|(row, index)| {
        let cells = row.cells.iter().map(cell).collect();
        Some(Row { row: index, line: row.line?, label: row.is_block_label, cells })
    });
    ranges.rows = rows.collect();
    ranges
}
