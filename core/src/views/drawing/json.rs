//! Charts as JSON.

use lanescope_protocol::explore::{Chart, ChartCell, ChartRegister, ChartRow, Mark};
use serde_json::{Value, json};

use super::Drawing;

/// Spelt out field by field, because scripts rely on this shape and the page's may change.
pub fn lines(drawings: &[Drawing]) -> String {
    let mut lines = String::new();
    for drawing in drawings {
        let peaks = drawing.peaks.iter().map(|(name, peak)| json!({ "name": name, "peak": peak }));
        let function = json!({
            "function": drawing.function,
            "pressure_sets": Value::from_iter(peaks),
            "tables": Value::from_iter(drawing.charts.iter().map(table_json)),
        });
        lines += &format!("{function}\n");
    }
    lines
}

fn table_json(chart: &Chart) -> Value {
    let register = |register: &ChartRegister| {
        let lanes = Value::from_iter(register.columns.iter().map(|column| &*column.name));
        json!({ "name": register.name, "class": register.class, "lanes": lanes })
    };
    let cell = |cell: &ChartCell| {
        json!({
            "column": cell.column,
            "before": cell.before,
            "after": cell.after,
            "mark": mark_name(cell.mark),
        })
    };
    let row = |row: &ChartRow| {
        json!({
            "slot": row.slot,
            "text": row.text,
            "is_block_label": row.is_block_label,
            "cells": Value::from_iter(row.cells.iter().map(cell)),
            "pressure": row.pressure,
        })
    };
    json!({
        "registers": Value::from_iter(chart.registers.iter().map(register)),
        "rows": Value::from_iter(chart.rows.iter().map(row)),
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
