//! Quiz mode: answers without their liveness, and the marking of the learner's own.

use lanescope_protocol::CellAddress;
use lanescope_protocol::explore::{Answer, Chart, Query, Score};
use rustc_hash::FxHashSet;

/// What is left of the answer to `query` while the learner fills in the table.
pub fn concealed(query: &Query, mut answer: Answer) -> Option<Answer> {
    match &mut answer {
        Answer::Chart(chart) if matches!(query, Query::Table(_)) => {
            chart.pressure.clear();
            chart.registers.iter_mut().for_each(|register| register.notation.clear());
            for row in &mut chart.rows {
                (row.cells, row.pressure, row.boundary) = (Vec::new(), Vec::new(), None);
            }
        }
        Answer::Graph(graph) => graph.edges.iter_mut().for_each(|edge| edge.live.clear()),
        Answer::Chart(_) | Answer::Account(_) | Answer::Score(_) => return None,
        Answer::Class(_) | Answer::Meaning(_) | Answer::Completions(_) => {}
    }
    Some(answer)
}

/// `ticks` are the cells that the learner takes to be live after their row.
pub fn score(chart: &Chart, ticks: &[CellAddress]) -> Score {
    let ticked: FxHashSet<(usize, usize)> =
        ticks.iter().filter_map(|cell| Some((cell.row, chart.column_of(cell)?))).collect();
    let rows = chart.first_row..chart.first_row + chart.rows.len();
    let mut score = Score { rows: rows.clone(), ..Score::default() };
    let column_count = chart.columns().count();
    for (position, row) in rows.zip(&chart.rows) {
        let mut live = row.cells.iter().filter(|cell| cell.after.is_some()).peekable();
        for column in 0..column_count {
            let is_live = live.next_if(|cell| cell.column == column).is_some();
            match (is_live, ticked.contains(&(position, column))) {
                (true, true) => score.found += 1,
                (true, false) => score.missed.push((position, column)),
                (false, true) => score.extra.push((position, column)),
                (false, false) => {}
            }
        }
    }
    score
}
