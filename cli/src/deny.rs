//! `--deny`: which verdicts besides `wrong` make a check fail.

use lanescope_protocol::check::{Comparison, Verdict};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Denied {
    Unknown,
    Hazard,
    /// A proof over no lanes
    Empty,
}

pub fn is_failure(comparison: &Comparison, denied: &[Denied]) -> bool {
    match comparison.verdict {
        Verdict::Wrong => true,
        Verdict::Unknown => denied.contains(&Denied::Unknown),
        Verdict::Hazard => denied.contains(&Denied::Hazard),
        Verdict::Proved => denied.contains(&Denied::Empty) && comparison.compared_lanes == 0,
    }
}
