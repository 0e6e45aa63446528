//! One whole run: its instructions in order, and what the world outside saw.

use lanescope_protocol::exec::{ExecEvent, Outcome};
use lanescope_protocol::run::RunEvent;

use crate::exec::interpreter::{Inputs, Interpreter};
use crate::exec::machine::{Machine, Watcher};
use crate::exec::program::EventKind;
use crate::exec::run::{End, Observation, Run};
use crate::mir::Inst;

const SHOWN_EVENTS: usize = 40;
/// A store may be of any length.
const MAX_EVENT_CHARACTERS: usize = 400;

pub struct Course {
    pub order: Vec<Inst>,
    pub run: Run,
}

impl Watcher for Vec<Inst> {
    fn instruction(&mut self, _: &Machine, inst: Inst) -> bool {
        self.push(inst);
        true
    }
}

impl Course {
    pub fn new(interpreter: &Interpreter, inputs: &Inputs) -> Self {
        let mut order = Vec::new();
        let run = interpreter.run(inputs, &mut order);
        Self { order, run }
    }

    /// A fault comes after the last observation.
    pub fn event_count(&self) -> usize {
        self.run.observations.len() + usize::from(matches!(self.run.end, End::Fault(_)))
    }

    /// How many instructions have run when an event is about to happen.
    pub fn step_before(&self, event: usize) -> u64 {
        self.run.observations.get(event).map_or(self.run.steps, |it| it.step).saturating_sub(1)
    }

    /// Those around `step`, the one that differs, and the last.
    pub fn events(
        &self,
        interpreter: &Interpreter,
        step: u64,
        differing: Option<usize>,
    ) -> Vec<RunEvent> {
        let (observations, count) = (&self.run.observations, self.event_count());
        let start = observations.partition_point(|it| it.step <= step);
        let start = start.saturating_sub(SHOWN_EVENTS / 2).min(count.saturating_sub(SHOWN_EVENTS));
        let is_shown = |&at: &usize| {
            (start..start + SHOWN_EVENTS).contains(&at) || Some(at) == differing || at + 1 == count
        };
        let event = |at: usize| {
            let (step, text) = match (observations.get(at), &self.run.end) {
                (Some(observation), _) => (observation.step, text(interpreter, observation)),
                (None, End::Fault(fault)) => (fault.step, format!("fault: {}", fault.cause)),
                (None, _) => return None,
            };
            Some(RunEvent { step, text, differs: Some(at) == differing })
        };
        (0..count).filter(is_shown).filter_map(event).collect()
    }
}

/// `store 0x1000: 2a00; return $eax = 0x2a`
fn text(interpreter: &Interpreter, observation: &Observation) -> String {
    let mut outcome = Outcome::default();
    interpreter.describe(observation, &mut outcome);
    let event = |ExecEvent { kind, name, values }: &ExecEvent| {
        let colon = if values.is_empty() { "" } else { ": " };
        format!("{}{colon}{}", format!("{kind} {name}").trim_end(), values.join(", "))
    };
    let mut parts: Vec<String> = outcome.events.iter().map(event).collect();
    if observation.kind == EventKind::Return {
        let returned = outcome.returned.iter().map(|(name, value)| format!(" {name} = {value}"));
        parts.insert(0, format!("return{}", returned.collect::<Vec<_>>().join(",")));
    }
    let text = parts.join("; ");
    match text.char_indices().nth(MAX_EVENT_CHARACTERS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}
