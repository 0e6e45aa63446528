//! A run as plain data: values only, so that two functions which do the same give the same.

use lanescope_protocol::exec::{ExecEvent, Outcome};

use super::interpreter::Interpreter;
use super::memory::Change;
use super::program::{EventKind, Role};
use super::run::{End, Observation, Run, Seen, Wide, digit};
use super::seeds::digest;
use crate::text::print;

impl Interpreter<'_> {
    pub fn outcome(&self, run: &Run) -> Outcome {
        let function = self.program.function;
        let mut outcome =
            Outcome { function: function.name.clone(), steps: run.steps, ..Outcome::default() };
        for observation in &run.observations {
            self.describe(observation, &mut outcome);
        }
        if let End::Fault(fault) = &run.end {
            outcome.events.push(event("fault", &fault.cause, Vec::new()));
        }
        outcome
    }

    pub fn name_of(&self, seen: &Seen) -> String {
        seen.operand.map_or(String::new(), |it| print::operand_text(self.program.function, &it))
    }

    pub fn describe(&self, observation: &Observation, outcome: &mut Outcome) {
        outcome.events.extend(stores(&observation.changes));
        let Observation { kind, name, inputs, .. } = observation;
        let named = |seen: &Seen| format!("{}={}", self.name_of(seen), all_threads(seen));
        let operands = inputs.iter().filter(|it| it.role == Role::Operand);
        let mut values: Vec<String> = operands.clone().map(all_threads).collect();
        // The order in which an instruction lists them means nothing.
        let mut passed =
            Vec::from_iter(inputs.iter().filter(|it| matches!(it.role, Role::Passed(_))));
        passed.sort_by_key(|it| it.operand.and_then(|it| it.reg.phys()));
        let passed = passed.into_iter();
        let stack_pointer = self.storage.convention.stack_pointer.map(Role::Preserved);
        let is_told = |it: &&Seen| {
            it.is_damaged && (*kind != EventKind::Call || Some(it.role) != stack_pointer)
        };
        let damaged: Vec<String> = inputs.iter().filter(is_told).map(named).collect();
        match kind {
            EventKind::Return => {
                let listed = passed.chain(operands);
                outcome.returned.extend(
                    listed.clone().map(|it| (self.name_of(it), it.threads[0].hexadecimal())),
                );
                let spread: Vec<String> =
                    listed.filter(|it| it.threads.len() > 1).map(all_threads).collect();
                outcome.events.extend((!spread.is_empty()).then(|| event("threads", "", spread)));
            }
            EventKind::Call | EventKind::TailCall => {
                let first = inputs.first().filter(|_| name.is_empty());
                let callee = first.and_then(|it| {
                    self.addresses
                        .name_at(it.threads[0].slice(0, it.threads[0].bits().min(64)).get()? as u64)
                });
                values.drain(..usize::from(callee.is_some()));
                values.extend(passed.map(named));
                let kind = if *kind == EventKind::Call { "call" } else { "tail-call" };
                outcome.events.push(event(kind, callee.as_deref().unwrap_or(name), values));
            }
            EventKind::Probe => outcome.events.push(event("probe", name, values)),
            EventKind::Access => outcome.events.push(event("access", name, values)),
            EventKind::SideEffect => outcome.events.push(event("side-effect", name, values)),
            EventKind::Trap => outcome.events.push(event("fault", "a trap", values)),
            EventKind::End | EventKind::Choice => outcome.events.push(event("end", "", values)),
        }
        outcome.events.extend((!damaged.is_empty()).then(|| event("damaged", "", damaged)));
    }
}

fn event(kind: &str, name: &str, values: Vec<String>) -> ExecEvent {
    ExecEvent { kind: kind.into(), name: name.into(), values }
}

/// Thread 0's value. Where the others differ from it, a digest of theirs follows.
fn all_threads(seen: &Seen) -> String {
    let texts: Vec<String> = seen.threads.iter().map(Wide::hexadecimal).collect();
    match texts.iter().all(|text| *text == texts[0]) {
        true => texts[0].clone(),
        false => format!("{} (other threads: {:08x})", texts[0], digest(&texts[1..]) as u32),
    }
}

/// An event for each stretch of bytes that changed, with its address and its bytes in memory's order.
fn stores(changes: &[Change]) -> Vec<ExecEvent> {
    let mut stretches: Vec<(u64, String)> = Vec::new();
    for change in changes {
        for offset in
            (0..16).filter(|at| change.now.slice(8 * at, 8) != change.earlier.slice(8 * at, 8))
        {
            let address = change.address + u64::from(offset);
            let digits = [4, 0].map(|half| digit(change.now.slice(8 * offset + half, 4)));
            match stretches.last_mut() {
                Some((start, text)) if *start + text.len() as u64 / 2 == address => {
                    text.extend(digits)
                }
                _ => stretches.push((address, digits.into_iter().collect())),
            }
        }
    }
    stretches
        .into_iter()
        .map(|(address, bytes)| event("store", &format!("{address:#x}"), vec![bytes]))
        .collect()
}
