//! The limit on work. It counts steps and not time, so that a verdict is the same on every machine.

/// The work limit was reached.
#[derive(Debug)]
pub struct Exhausted;

pub struct Budget(usize);

impl Budget {
    const BASE: usize = 2_000_000;
    const PER_INSTRUCTION: usize = 500;

    pub fn for_instructions(count: usize) -> Self {
        Self(Self::BASE + Self::PER_INSTRUCTION * count)
    }

    pub fn spend(&mut self, work: usize) -> Result<(), Exhausted> {
        self.0 = self.0.checked_sub(work).ok_or(Exhausted)?;
        Ok(())
    }
}
