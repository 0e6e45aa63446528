//! The Run view: where in a run the user is, and what the engine shows of it.

use serde::{Deserialize, Serialize};

use crate::check::Side;
use crate::defaults::is_default;
use crate::exec::ExecOptions;
use crate::explore::Chart;
use crate::selection::Selection;
use crate::{LaneOptions, TextRange};

/// A run, and a moment in it. This is part of a link: see [`crate::State`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct RunPlace {
    #[serde(skip_serializing_if = "is_default")]
    pub options: ExecOptions,
    /// The stage that runs beside the selected one. 0 is the input.
    #[serde(skip_serializing_if = "is_default")]
    pub before: usize,
    /// How many instructions have run, *before* and *after*. Too many mean all.
    #[serde(skip_serializing_if = "is_default")]
    pub steps: [u64; 2],
    /// The side that the buttons move. Absent means both.
    #[serde(skip_serializing_if = "is_default")]
    pub side: Option<Side>,
    #[serde(skip_serializing_if = "is_default")]
    pub thread: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunQuestion {
    pub selection: Selection,
    pub place: RunPlace,
    /// Only the filter and the pins count.
    pub lanes: LaneOptions,
    /// Where each side's table starts. Absent, it is around the next instruction.
    pub first_rows: [Option<usize>; 2],
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RunView {
    /// The registers that can be set, each with the value that the seed gives it.
    pub inputs: Vec<(String, String)>,
    /// How many there are in a wave. 1 on a target without threads.
    pub threads: u32,
    /// *Before* and *after*, or the input alone. Empty if there is an error.
    pub sides: Vec<SideView>,
    pub difference: Option<Difference>,
    /// Why nothing runs.
    pub error: Option<String>,
}

/// The first thing that the world outside sees of *after*, and that *before* does not allow.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Difference {
    /// How many instructions have run on each side when it is about to show.
    pub steps: [u64; 2],
    pub thread: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SideView {
    pub title: String,
    /// Whether the rows' origins are in the output pane.
    pub is_pasted: bool,
    /// How many instructions have run, and how many will.
    pub step: u64,
    pub step_count: u64,
    /// Whether `$exec` has the chosen thread switched off.
    pub is_thread_off: bool,
    pub chart: Chart,
    /// How many registers the chart leaves out for lack of room.
    pub hidden_registers: usize,
    /// One for each of the chart's.
    pub rows: Vec<ValueRow>,
    /// A stretch of the run's: that around this step, and then the last.
    pub events: Vec<RunEvent>,
    pub event_count: usize,
    /// Why the run has no outcome, if it has none.
    pub failure: Option<Failure>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ValueRow {
    /// By the chart's column, as they were when the row last ran. `?` is a digit with an undefined
    /// bit, and `*` one with a bit that cannot be computed.
    pub values: Vec<(usize, String)>,
    /// It runs next, and its values are those that it will find.
    pub is_next: bool,
    /// A row above it has run since, as in a loop.
    pub is_old: bool,
    /// The first difference shows here.
    pub differs: bool,
    /// The step at which it is next about to run, or else first was.
    pub visit: Option<u64>,
    /// What the instruction does, in one line.
    pub formula: Option<String>,
}

/// Something that the world outside the function sees.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunEvent {
    /// How many instructions have run once it has happened.
    pub step: u64,
    pub text: String,
    pub differs: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    pub message: String,
    pub help: Option<String>,
    pub origin: Option<TextRange>,
}

/// What opens a finding's witness.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Replay {
    pub selection: Selection,
    pub place: RunPlace,
}
