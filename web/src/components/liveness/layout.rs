//! Which of the table's rows and columns are worth drawing, and how wide they are, in pixels.

use std::ops::Range;

use lanescope_protocol::explore::{Chart, ChartColumn, ChartRegister, abbreviate};
use web_sys::Element;

use super::cell::short_name;

pub const ROW_HEIGHT: usize = 22;
pub const HEADER_ROWS: usize = 2;
const HEADER_CHARACTER_WIDTH: usize = 7;
const HEADER_PADDING: usize = 8;
const MIN_LANE_WIDTH: usize = 34;
/// A heading makes room for this much of a class's name.
const CLASS_CHARACTERS: usize = 16;

/// The inspector gives the peaks of the others.
const PRESSURE_COLUMNS: usize = 3;
/// The most that those columns take, as they scroll away with the lanes.
const PRESSURE_WIDTH: usize = 180;
/// The least that the slots and the instructions take. They stay in view, and cover the lanes.
const FIXED_WIDTH: usize = 110;

/// The drawn area moves in steps, and reaches a little beyond the visible one.
const ROW_STEP: usize = 4;
const WIDTH_STEP: usize = 100;

/// The area to draw.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Viewport {
    first_row: usize,
    end_row: usize,
    left: usize,
    right: usize,
    /// Of what is visible.
    pub height: usize,
}

impl Viewport {
    pub fn of(scroller: &Element) -> Self {
        let pixels = |length: i32| length.max(0) as usize;
        let top = pixels(scroller.scroll_top()) / ROW_HEIGHT / ROW_STEP * ROW_STEP;
        let left = pixels(scroller.scroll_left()) / WIDTH_STEP * WIDTH_STEP;
        Self {
            first_row: top.saturating_sub(ROW_STEP),
            end_row: top + pixels(scroller.client_height()) / ROW_HEIGHT + ROW_STEP,
            height: pixels(scroller.client_height()),
            left: left.saturating_sub(PRESSURE_WIDTH),
            right: left + pixels(scroller.client_width()).saturating_sub(FIXED_WIDTH) + WIDTH_STEP,
        }
    }

    pub fn rows(self) -> Range<usize> {
        self.first_row..self.end_row
    }

    /// Fetched rows move in longer steps, since the columns change with them. A quiz is marked on
    /// them, so it takes all of a function of usual length.
    pub fn rows_to_fetch(self, is_quiz: bool) -> Range<usize> {
        let step = if is_quiz { 128 } else { 32 };
        let start = self.first_row / step * step;
        start..start + step + self.rows().len().next_multiple_of(step)
    }
}

/// The columns to draw: those of every register that reaches into the viewport.
#[derive(Default, PartialEq)]
pub struct Columns {
    pub pressure: Vec<String>,
    pub headings: Vec<Heading>,
    pub lanes: Vec<Lane>,
    pub width_before: usize,
    pub total_width: usize,
}

#[derive(PartialEq)]
pub struct Heading {
    pub register: String,
    pub class: Option<String>,
    pub lane_count: usize,
}

#[derive(PartialEq)]
pub struct Lane {
    pub column: usize,
    pub register: String,
    pub label: String,
    /// With its register: `%3.sub1`.
    pub full_name: String,
    pub is_first: bool,
    pub width: usize,
}

impl Columns {
    pub fn new(chart: &Chart, viewport: Viewport) -> Self {
        let sets = chart.pressure.iter().take(PRESSURE_COLUMNS).map(|it| it.name.clone());
        let mut columns = Self { pressure: sets.collect(), ..Self::default() };
        let mut first_column = 0;
        for register in &chart.registers {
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

    fn push(&mut self, register: &ChartRegister, first_column: usize) {
        self.headings.push(Heading {
            register: register.name.clone(),
            class: register.class.clone(),
            lane_count: register.columns.len(),
        });
        let lanes = register.columns.iter().zip(widths(register)).enumerate();
        self.lanes.extend(lanes.map(|(index, (column, width))| Lane {
            column: first_column + index,
            register: register.name.clone(),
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
