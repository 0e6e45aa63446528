//! What keys do in the table.

use lanescope_protocol::explore::{Chart, Score};
use leptos::prelude::*;

use super::quiz::{Quiz, select_next_mistake};
use super::select;
use crate::components::input::Reveal;
use crate::workspace::Workspace;

#[derive(Clone, Copy)]
pub struct Keys {
    pub workspace: Workspace,
    pub reveal: Reveal,
    pub quiz: Quiz,
    pub chart: Memo<Chart>,
    pub score: Memo<Option<Score>>,
}

impl Keys {
    /// Returns whether the key means something in the table.
    pub fn press(self, key: &str, is_shifted: bool) -> bool {
        let Self { workspace, reveal, quiz, .. } = self;
        let (chart, score) = (self.chart.read(), self.score.read());
        let cell = workspace.focus.read().cell.clone();
        match (key, &cell, &*score) {
            ("Escape", ..) => select::clear(workspace),
            (" ", Some(cell), _) if quiz.conceals() => quiz.toggle(cell),
            ("m" | "M", _, Some(score)) => select_next_mistake(workspace, &chart, score),
            ("p" | "P", Some(cell), _) => select::toggle_pin(workspace, &cell.register),
            ("c" | "C", Some(cell), _) => select::toggle_compared(workspace, &cell.register),
            ("Enter", ..) if quiz.is_on() => quiz.toggle_check(),
            ("Enter", Some(cell), _) => {
                reveal.show(chart.row(cell.row).and_then(|row| row.origin));
            }
            _ => {
                let Some(next) = select::moved(&chart, cell.as_ref(), key) else { return false };
                if let Some(cell) = cell.filter(|_| is_shifted && quiz.conceals()) {
                    quiz.fill(&cell, &next);
                }
                select::select_cell(workspace, Some(next));
            }
        }
        true
    }
}
