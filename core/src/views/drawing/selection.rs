//! What a drawing points at, and which registers it keeps when there is not room for all.

use lanescope_protocol::Focus;
use lanescope_protocol::explore::{Chart, ChartRegister, Mark};

use super::Drawing;

impl Drawing<'_> {
    /// `answer` is what the selection shows: a headline, and then its reasons.
    pub(crate) fn select(&mut self, focus: &Focus, answer: Vec<String>) {
        (self.focus, self.answer) = (focus.clone(), answer);
    }

    /// The selected cell's row and column within `chart`, if it is there.
    pub(super) fn selected(&self, chart: &Chart) -> Option<(usize, usize)> {
        let cell = self.focus.cell.as_ref().filter(|cell| chart.row(cell.row).is_some())?;
        Some((cell.row - chart.first_row, chart.column_of(cell)?))
    }

    /// Keeps the selected registers, and within `room` columns those named nearest to `centre`.
    pub(crate) fn narrow(&mut self, room: usize, centre: usize) {
        self.room = Some((room, centre));
    }

    /// Returns how many registers are left out.
    pub(super) fn fit(&self, chart: &mut Chart) -> usize {
        let Some((room, centre)) = self.room else { return 0 };
        let Focus { cell, registers, .. } = &self.focus;
        let is_selected = |register: &ChartRegister| {
            registers.contains(&register.name)
                || cell.as_ref().is_some_and(|cell| cell.register == register.name)
        };
        let owners: Vec<usize> = (0..chart.registers.len())
            .flat_map(|owner| chart.registers[owner].columns.iter().map(move |_| owner))
            .collect();
        let mut distances = vec![usize::MAX; chart.registers.len()];
        for (row, number) in chart.rows.iter().zip(chart.first_row..) {
            for cell in row.cells.iter().filter(|cell| cell.mark != Mark::Live) {
                let distance = &mut distances[owners[cell.column]];
                *distance = number.abs_diff(centre).min(*distance);
            }
        }
        let mut by_merit: Vec<usize> = (0..chart.registers.len()).collect();
        by_merit.sort_by_key(|&at| (!is_selected(&chart.registers[at]), distances[at]));
        let (mut is_kept, mut used) = (vec![false; by_merit.len()], 0);
        for at in by_merit {
            let register = &chart.registers[at];
            is_kept[at] =
                is_selected(register) || used == 0 || used + register.columns.len() <= room;
            used += if is_kept[at] { register.columns.len() } else { 0 };
        }
        keep_registers(chart, &owners, &is_kept);
        is_kept.iter().filter(|is_kept| !**is_kept).count()
    }
}

/// `owners` has each column's register.
fn keep_registers(chart: &mut Chart, owners: &[usize], is_kept: &[bool]) {
    let kept: Vec<usize> = (0..owners.len()).filter(|&column| is_kept[owners[column]]).collect();
    for row in &mut chart.rows {
        row.cells.retain_mut(|cell| {
            kept.binary_search(&cell.column).map(|column| cell.column = column).is_ok()
        });
    }
    let mut is_kept = is_kept.iter();
    chart.registers.retain(|_| is_kept.next() == Some(&true));
}
