//! One function's liveness table, for a drawing, which takes it a run of rows at a time.

use std::ops::Range;

use lanescope_protocol::explore::Chart;
use lanescope_protocol::{LaneOptions, LineIndex};

use super::chart;
use super::sheet::Sheet;
use crate::analysis::intervals::Lanes;
use crate::mir::Function;

pub struct Tables {
    sheet: Sheet,
    options: LaneOptions,
}

impl Tables {
    pub fn new(function: &Function, options: &LaneOptions) -> Self {
        let lanes = if options.whole { Lanes::Never } else { Lanes::Always };
        Self { sheet: Sheet::new(function.clone(), lanes), options: options.clone() }
    }

    pub fn existing(&self, rows: Range<usize>) -> Range<usize> {
        self.sheet.existing(rows)
    }

    /// Its rows have no origins.
    pub fn chart(&self, rows: Range<usize>) -> Chart {
        chart::plain_table(&self.sheet, rows, &self.options, &LineIndex::new(""))
    }

    /// Of that chart, with no lanes folded.
    pub fn cell_count(&self, rows: Range<usize>) -> usize {
        let groups = self.sheet.groups(rows.clone(), &self.options);
        rows.len() * groups.iter().map(|group| group.columns.len()).sum::<usize>()
    }

    /// The most that the function needs at once of each kind of register.
    pub fn peaks(&self) -> impl Iterator<Item = (&'static str, u32)> {
        self.sheet.view.pressure.iter().map(|set| (set.name, set.peak()))
    }
}
