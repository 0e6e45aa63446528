//! Inputs for one instance, with what the interpreter makes of them.

use fastrand::Rng;
use lanescope_core::internals::{Ending, Runnable, Stop, Tables};

use crate::instance::{Instance, Operand};
use crate::machine::{Field, Legalizer, Machine};
use crate::state::{BUFFER, POINTER, State, set_word, word};

pub struct Trial {
    pub input: State,
    pub expected: Ending,
}

pub struct Trials<'a> {
    machine: &'a Machine,
    runnable: &'a Runnable<'a>,
    fields: Vec<(usize, &'a Field)>,
    legalizers: Vec<(usize, Legalizer)>,
    /// The slots that addresses are computed from.
    addressing: Vec<usize>,
    /// Which of them holds the pointer. One past the last means that all do.
    base: usize,
}

impl<'a> Trials<'a> {
    pub fn new(
        machine: &'a Machine,
        tables: &Tables,
        instance: &Instance,
        runnable: &'a Runnable<'a>,
    ) -> Self {
        let fields = Vec::from_iter(machine.fields());
        let mut legalizers = Vec::new();
        for (operand, description) in instance.operands.iter().zip(&instance.description.operands) {
            let found = machine.legalizers.iter().find(|it| description.class == Some(it.0));
            if let (Operand::Register(name), Some(&(_, legalizer))) = (operand, found) {
                let holders = fields.iter().filter(|it| tables.overlap(&it.1.register, name));
                legalizers.extend(holders.map(|it| (it.0, legalizer)));
            }
        }
        let addressing = runnable.addressing.iter().map(|&at| fields[at]);
        let addressing = addressing.filter(|it| it.1.mask.is_none()).map(|it| it.0).collect();
        Self { machine, runnable, fields, legalizers, addressing, base: 0 }
    }

    /// `input` is changed so that every access falls in the buffer.
    pub fn trial(&mut self, mut input: State, random: &mut Rng) -> Result<Trial, Stop> {
        self.legalizers.iter().for_each(|&(slot, legalize)| legalize(&mut input.slots[slot]));
        if !self.runnable.accesses_memory {
            return self.interpret(&input, 0..0).map(|expected| Trial { input, expected });
        }
        let mut stop = Stop::Fault;
        for _ in 0..=self.addressing.len() {
            match self.aimed(&mut input, random) {
                Ok(expected) => return Ok(Trial { input, expected }),
                Err(other) => stop = other,
            }
            self.base = (self.base + 1) % (self.addressing.len() + 1);
        }
        Err(stop)
    }

    /// Gives the base a pointer and the others small numbers, and then takes the offset off again.
    fn aimed(&self, input: &mut State, random: &mut Rng) -> Result<Ending, Stop> {
        let word_bytes = self.machine.fields().find(|it| it.1.register == self.machine.markers[0]);
        let word_bytes = word_bytes.map_or(8, |it| self.machine.slots[it.0].bytes);
        for (position, &slot) in self.addressing.iter().enumerate() {
            for lane in input.slots[slot].chunks_mut(8) {
                let small = if lane.len() == word_bytes && random.u8(..4) == 0 { -1 } else { 1 }
                    * random.i64(0..8);
                let value = match self.base {
                    base if base == position => POINTER,
                    base if base == self.addressing.len() => POINTER + 16 * random.u64(..4),
                    _ => small as u64,
                };
                set_word(lane, value);
            }
        }
        let first = self.interpret(input, 0..0)?.accesses.first().map_or(POINTER, |it| it.start);
        let mut touched = BUFFER;
        if let Some(&slot) = self.addressing.get(self.base) {
            for lane in input.slots[slot].chunks_mut(8) {
                set_word(lane, word(lane).wrapping_add(POINTER).wrapping_sub(first));
            }
            // Presetting memory is most of a run's cost, so try with little of it.
            touched = POINTER..POINTER + 32;
        }
        for window in [touched, BUFFER] {
            let ending = self.interpret(input, window.clone())?;
            if ending
                .accesses
                .iter()
                .all(|it| window.start <= it.start && it.start < it.end && it.end <= window.end)
            {
                return Ok(ending);
            }
        }
        Err(Stop::Fault)
    }

    fn interpret(&self, input: &State, memory: std::ops::Range<u64>) -> Result<Ending, Stop> {
        let offset = |address: u64| address.saturating_sub(BUFFER.start) as usize;
        let value = |at: usize| self.fields[at].1.value(&input.slots[self.fields[at].0]);
        self.runnable.run(
            value,
            memory.start,
            &input.buffer[offset(memory.start)..offset(memory.end)],
        )
    }
}
