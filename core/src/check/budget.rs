//! The limit on work. It counts steps and not time, so that a verdict is the same on every machine.

use crate::exec::program::Program;

/// The work limit was reached.
#[derive(Debug)]
pub struct Exhausted;

#[derive(Clone)]
pub struct Budget(usize);

impl Budget {
    /// As if each pair had this many more instructions.
    const BASE: usize = 1000;

    /// For pairing the paths and running them on terms, `effort` times the usual.
    pub fn for_programs(programs: &[Program], effort: u32) -> Self {
        Self::by_size(programs, 500, effort)
    }

    /// For the search for a proof. One that takes longer is nearly always going round a loop for good.
    pub fn for_goals(programs: &[Program], effort: u32) -> Self {
        Self::by_size(programs, 30, effort)
    }

    fn by_size(programs: &[Program], each: usize, effort: u32) -> Self {
        let count: usize = programs.iter().map(|program| program.code.len()).sum();
        Self((each * (Self::BASE + count)).saturating_mul(effort as usize))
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
