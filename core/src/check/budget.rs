//! The limit on work. It counts steps and not time, so that a verdict is the same on every machine.

use crate::exec::program::Program;

/// The work limit was reached.
#[derive(Debug)]
pub struct Exhausted;

pub struct Budget(usize);

impl Budget {
    const BASE: usize = 500_000;
    const PER_INSTRUCTION: usize = 500;

    /// `effort` times the usual.
    pub fn for_programs(programs: &[Program], effort: u32) -> Self {
        let count: usize = programs.iter().map(|program| program.code.len()).sum();
        Self((Self::BASE + Self::PER_INSTRUCTION * count).saturating_mul(effort as usize))
    }

    /// For a simplification that may as well fail.
    pub fn for_a_glance() -> Self {
        Self(600)
    }

    pub fn spend(&mut self, work: usize) -> Result<(), Exhausted> {
        self.0 = self.0.checked_sub(work).ok_or(Exhausted)?;
        Ok(())
    }
}
