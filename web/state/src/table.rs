//! How lanes are shown, what is selected among them, and the quiz.

use lanescope_protocol::{CellAddress, Focus, LaneOptions, Tab};

#[derive(Clone, Debug)]
pub enum TableAction {
    SetOptions(LaneOptions),
    TogglePin(String),
    SelectCell(Option<CellAddress>),
    /// A third register takes the place of the second.
    ToggleCompared(String),
    ClearSelection,
    SelectBlock(Option<String>),
    /// A class, and a bit for each of its selected parts.
    SelectParts(String, u64),

    ToggleQuiz,
    ToggleTick(CellAddress),
    /// Ticks a column from a row to that of the cell.
    TickRun(usize, CellAddress),
    ClearTicks,
    ToggleMarking,
}

/// The learner's answer. No link holds it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Quiz {
    /// The cells that the learner takes to be live after their row.
    pub ticks: Vec<CellAddress>,
    pub is_marked: bool,
}

/// The parts of the work that a [`TableAction`] changes.
pub struct Table<'a> {
    pub lanes: &'a mut LaneOptions,
    pub focus: &'a mut Focus,
    pub quiz: &'a mut Quiz,
    pub tab: &'a mut Tab,
}

impl Table<'_> {
    pub fn apply(self, action: TableAction) {
        let Self { lanes, focus, quiz, tab } = self;
        match action {
            TableAction::SetOptions(options) => *lanes = options,
            TableAction::TogglePin(register) => toggle(&mut lanes.pinned, register),
            TableAction::SelectCell(cell) => {
                focus.cell = cell;
                if focus.registers.len() > 1 {
                    focus.registers.clear();
                }
            }
            TableAction::ToggleCompared(register) => {
                toggle(&mut focus.registers, register);
                if focus.registers.len() > 2 {
                    focus.registers.drain(1..focus.registers.len() - 1);
                }
            }
            TableAction::ClearSelection => clear(focus),
            TableAction::SelectBlock(block) => focus.block = block,
            TableAction::SelectParts(class, parts) => {
                (focus.class, focus.parts) = (Some(class), parts);
            }
            TableAction::ToggleQuiz => {
                clear(focus);
                (lanes.quiz, *tab) = (!lanes.quiz, Tab::Liveness);
            }
            TableAction::ToggleTick(cell) => toggle(&mut quiz.ticks, cell),
            TableAction::TickRun(from, to) => {
                let rows = from.min(to.row)..=from.max(to.row);
                let cell = |row| CellAddress { row, ..to.clone() };
                quiz.ticks.retain(|tick| !(rows.contains(&tick.row) && *tick == cell(tick.row)));
                quiz.ticks.extend(rows.map(cell));
            }
            TableAction::ClearTicks => quiz.ticks.clear(),
            TableAction::ToggleMarking => {
                clear(focus);
                quiz.is_marked ^= true;
            }
        }
    }
}

fn clear(focus: &mut Focus) {
    focus.cell = None;
    focus.registers.clear();
}

fn toggle<T: PartialEq>(items: &mut Vec<T>, item: T) {
    match items.iter().position(|listed| *listed == item) {
        Some(position) => drop(items.remove(position)),
        None => items.push(item),
    }
}
