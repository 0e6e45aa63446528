//! Charts as JSON.

use lanescope_protocol::explore::{ChartCell, ChartRegister, ChartRow, Mark};
use serde_json::{Value, json};

use super::{Drawing, Sink};

/// Spelt out field by field, because scripts rely on this shape and the page's may change.
pub fn lines(drawings: &[Drawing], out: Sink) {
    for drawing in drawings {
        let peaks =
            drawing.tables.peaks().map(|(name, peak)| json!({ "name": name, "peak": peak }));
        let (function, peaks) = (json!(drawing.function), Value::from_iter(peaks));
        out(&format!(r#"{{"function":{function},"pressure_sets":{peaks},"tables":["#));
        for (position, chart) in drawing.charts().enumerate() {
            let registers = Value::from_iter(chart.registers.iter().map(register_json));
            out(&format!(r#"{}{{"registers":{registers},"rows":["#, comma(position)));
            for (position, row) in chart.rows.iter().enumerate() {
                out(&format!("{}{}", comma(position), row_json(row)));
            }
            out("]}");
        }
        out("]}\n");
    }
}

fn comma(position: usize) -> &'static str {
    if position > 0 { "," } else { "" }
}

fn register_json(register: &ChartRegister) -> Value {
    let lanes = Value::from_iter(register.columns.iter().map(|column| &*column.name));
    json!({ "name": register.name, "class": register.class, "lanes": lanes })
}

fn row_json(row: &ChartRow) -> Value {
    let cell = |cell: &ChartCell| {
        json!({
            "column": cell.column,
            "before": cell.before,
            "after": cell.after,
            "mark": mark_name(cell.mark),
        })
    };
    json!({
        "slot": row.slot,
        "text": row.text,
        "is_block_label": row.is_block_label,
        "cells": Value::from_iter(row.cells.iter().map(cell)),
        "pressure": row.pressure,
    })
}

fn mark_name(mark: Mark) -> &'static str {
    match mark {
        Mark::Live => "live",
        Mark::Def => "def",
        Mark::DeadDef => "dead-def",
        Mark::ReadAndDef => "read-and-def",
        Mark::Read => "read",
        Mark::LastRead => "last-read",
        Mark::ReadOnEdge => "read-on-edge",
        Mark::ReadUndefined => "read-undefined",
        Mark::LeftUndefined => "left-undefined",
        Mark::Merge => "merge",
    }
}
