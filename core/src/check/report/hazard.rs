//! The unstated fact that a proof relies on.

use lanescope_protocol::check::{Role, Side};

use super::Reporter;
use super::difference::Finding;
use super::trail::Trail;
use crate::check::program::Source;
use crate::check::rules::{Goal, Link, Rules};
use crate::check::terms::Kind;

impl Reporter<'_, '_> {
    /// `finding` is why the stated facts are not enough.
    pub fn hazard(&mut self, rules: &Rules, (event, failure): &Finding) {
        let mover = |goal: Goal| match goal {
            Goal::Value([_, after]) if let Kind::Masked { mover, .. } = rules.terms.kind(after) => {
                Some(mover)
            }
            _ => None,
        };
        let reads_threads = |link| matches!(link, Some(Link::Input(read)) if read.is_of_threads);
        // Why two values of `$exec` differ is of no interest.
        let on_threads =
            failure.steps.iter().position(|step| mover(step.0).is_some() || reads_threads(step.1));
        let steps = on_threads.map_or(&failure.steps[..], |last| &failure.steps[..=last]);
        let trail = Trail::new(rules, event[1], steps);

        let reader = trail.read().map_or(event[1], |read| read.calls[1]);
        let reader = rules.terms.calls[reader].operation.inst;
        let lane = trail
            .read()
            .and_then(|it| Some(self.lane(Side::After, it.operands[1]?, it.positions[1])));
        let part = lane.as_ref().map_or("an operand", |lane| &lane.name).to_owned();
        self.mark(Side::After, Role::Reader, reader, "relies on an unstated fact", lane);
        let reader = self.name(Side::After, reader);

        let Some(last) = on_threads else {
            let writes = trail.writes(rules, &self.programs[1], Side::After);
            let clearing = writes
                .last()
                .filter(|it| it.source == Source::ImpliedZero)
                .and_then(|it| it.cause.inst());
            clearing.inspect(|&inst| {
                self.mark(Side::After, Role::Source, inst, "clears the bits above its def", None)
            });
            let writer =
                clearing.map_or("The hardware".into(), |inst| self.name(Side::After, inst));
            return self.say(format!("{reader} needs zero in {part}. {writer} clears those bits, but the MIR no longer says so."));
        };
        match mover(steps[last].0) {
            Some(inst) => {
                self.mark(Side::After, Role::Writer, inst, "runs under another `$exec`", None);
                let mover = self.name(Side::After, inst);
                self.say(format!("{reader} reads {part} through {mover}, which moves it only for the threads that are on there."));
            }
            None => {
                self.say(format!("{reader} may run under another `$exec` than before the pass."))
            }
        }
        self.say("That is right only if the threads that `$exec` switches off do not matter.");
    }
}
