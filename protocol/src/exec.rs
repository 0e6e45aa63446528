//! How a function is run, and what it did.

use serde::{Deserialize, Serialize};

/// The inputs of a run.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct ExecOptions {
    /// Registers with their values, such as `$edi` and `-3` or `0x2a`. Of a register that each
    /// thread has its own value in, it is thread 0's.
    pub set: Vec<(String, String)>,
    /// Gives the other live-ins, memory and the results of calls.
    pub seed: u64,
    /// Bytes that memory starts with, by their address.
    pub memory: Vec<(u64, Vec<u8>)>,
    /// What cannot be run is an arbitrary function of its inputs.
    pub opaque: bool,
    /// The conditional branches that go the other way, by their number in the run, from 1. `7:2`
    /// goes two entries further in a jump table.
    pub force_branch: Vec<String>,
    /// Each `IMPLICIT_DEF` gives a value from the seed, and not undefined lanes.
    pub implicit_def_is_value: bool,
    /// Fills [`Outcome::trace`].
    pub trace: bool,
    /// Gives up after so many instructions, if that is fewer than the limit.
    pub max_steps: Option<u64>,
}

impl ExecOptions {
    /// The same as flags of `lanescope exec`. They leave out `memory`, which has no flag.
    pub fn arguments(&self) -> Vec<String> {
        let mut arguments = vec![format!("--seed={}", self.seed)];
        arguments
            .extend(self.set.iter().map(|(register, value)| format!("--set={register}={value}")));
        arguments.extend(self.opaque.then(|| "--opaque".into()));
        let forced = self.force_branch.join(",");
        arguments.extend((!forced.is_empty()).then(|| format!("--force-branch={forced}")));
        arguments.extend(self.implicit_def_is_value.then(|| "--implicit-def-is-value".into()));
        arguments
    }
}

/// What a run did. Values are hexadecimal, with `?` for a digit that has an undefined bit.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outcome {
    /// The function's name.
    pub function: String,
    /// Each register that the return lists, as spelled there. Of a register that each thread has
    /// its own value in, it is thread 0's.
    pub returned: std::collections::BTreeMap<String, String>,
    /// All else that can be observed, in order.
    pub events: Vec<ExecEvent>,
    /// How many instructions ran.
    pub steps: u64,
    /// The first 100,000 of them, if they were asked for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub trace: Vec<TraceStep>,
}

/// Something that the world outside the function saw.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ExecEvent {
    /// `call`, `tail-call`, `store`, `probe`, `access`, `side-effect`, `threads`, `damaged`, `end`
    /// or `fault`.
    pub kind: String,
    /// The callee, the address, the instruction, or the cause of the fault.
    pub name: String,
    /// The arguments, the bytes or the probed values.
    pub values: Vec<String>,
}

/// An instruction that ran.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TraceStep {
    /// Its text.
    pub instruction: String,
    /// The registers that it wrote, with their new values.
    pub defs: Vec<(String, String)>,
}
