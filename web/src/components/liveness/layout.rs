//! Which of the table's rows and columns are worth drawing, and how wide they are, in pixels.

use std::ops::Range;

use lanescope_protocol::explore::{ChartColumn, ChartRegister, abbreviate};
use leptos::prelude::window;
use web_sys::Element;

use super::cell::short_name;

pub const ROW_HEIGHT: usize = 22;
const HEADER_CHARACTER_WIDTH: usize = 7;
const HEADER_PADDING: usize = 8;
const MIN_LANE_WIDTH: usize = 34;
/// A heading makes room for this much of a class's name.
const CLASS_CHARACTERS: usize = 16;

/// The drawn area moves in steps, and reaches a step beyond the visible one.
const ROW_STEP: usize = 12;
const WIDTH_STEP: usize = 400;
/// Fetched rows move in longer steps, since the columns change with them.
const FETCH_STEP: usize = 96;

/// The area to draw.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Viewport {
    first_row: usize,
    end_row: usize,
    left: usize,
    right: usize,
}

impl Viewport {
    pub fn of(scroller: &Element) -> Self {
        // The window bounds the scroller's size, wherever the dividers are dragged.
        let size = |size: Result<wasm_bindgen::JsValue, _>| {
            size.ok().and_then(|size| size.as_f64()).unwrap_or_default() as usize
        };
        let top = scroller.scroll_top().max(0) as usize / ROW_HEIGHT / ROW_STEP * ROW_STEP;
        let left = scroller.scroll_left().max(0) as usize / WIDTH_STEP * WIDTH_STEP;
        Self {
            first_row: top.saturating_sub(ROW_STEP),
            end_row: top + size(window().inner_height()) / ROW_HEIGHT + ROW_STEP,
            left: left.saturating_sub(WIDTH_STEP),
            right: left + size(window().inner_width()) + WIDTH_STEP,
        }
    }

    pub fn rows(self) -> Range<usize> {
        self.first_row..self.end_row
    }

    pub fn rows_to_fetch(self) -> Range<usize> {
        let start = self.first_row / FETCH_STEP * FETCH_STEP;
        start..start + FETCH_STEP + self.rows().len().next_multiple_of(FETCH_STEP)
    }
}

/// The columns to draw: those of every register that reaches into the viewport.
#[derive(Default)]
pub struct Columns<'chart> {
    pub registers: Vec<&'chart ChartRegister>,
    pub lanes: Vec<Lane<'chart>>,
    pub width_before: usize,
    pub total_width: usize,
}

pub struct Lane<'chart> {
    pub column: usize,
    pub register: &'chart str,
    /// The first of the register's parts that it stands for.
    pub part: usize,
    pub label: String,
    /// With its register: `%3.sub1`.
    pub full_name: String,
    pub is_first: bool,
    pub width: usize,
}

impl<'chart> Columns<'chart> {
    pub fn new(registers: &'chart [ChartRegister], viewport: Viewport) -> Self {
        let mut columns = Self::default();
        let mut first_column = 0;
        for register in registers {
            let left = columns.total_width;
            columns.total_width += widths(register).sum::<usize>();
            if columns.total_width <= viewport.left {
                columns.width_before = columns.total_width;
            } else if left < viewport.right {
                columns.push(register, first_column);
            }
            first_column += register.columns.len();
        }
        columns
    }

    fn push(&mut self, register: &'chart ChartRegister, first_column: usize) {
        self.registers.push(register);
        let lanes = register.columns.iter().zip(widths(register)).enumerate();
        self.lanes.extend(lanes.map(|(index, (column, width))| Lane {
            column: first_column + index,
            register: &register.name,
            part: column.parts.start,
            label: short_name(&column.name),
            full_name: register.name_of(column),
            is_first: index == 0,
            width,
        }));
    }
}

/// Where a column starts and ends, counted from the first.
pub fn extent(registers: &[ChartRegister], column: usize) -> Range<usize> {
    let mut all = registers.iter().flat_map(widths);
    let start = all.by_ref().take(column).sum();
    start..start + all.next().unwrap_or_default()
}

fn widths(register: &ChartRegister) -> impl Iterator<Item = usize> {
    let class = register.class.as_ref().filter(|_| register.columns.len() > 1);
    let class_length = class.map_or(0, |class| 1 + class.len().min(CLASS_CHARACTERS));
    let heading = abbreviate(&register.name).chars().count() + class_length;
    let share = heading.div_ceil(register.columns.len());
    register.columns.iter().map(move |ChartColumn { name, .. }| {
        let characters = short_name(name).chars().count().max(share);
        (characters * HEADER_CHARACTER_WIDTH + HEADER_PADDING).max(MIN_LANE_WIDTH)
    })
}
