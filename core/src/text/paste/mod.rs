//! What people and tools put around MIR: mail quotes, code fences, diffs, CHECK lines and logs.

pub mod diff;
pub mod listing;
pub mod log;
pub mod shape;
pub mod source;

use super::limits;

/// The old and the new side, if the input is a diff of MIR or of CHECK lines.
pub fn sides_of_diff(input: &str) -> Option<[String; 2]> {
    limits::INPUT.admit(input).ok()?;
    let lines = source::lines(input);
    let diff = diff::Diff::of(&lines)?;
    Some([diff::Side::Old, diff::Side::New].map(|side| source::joined(&diff.side(side))))
}
