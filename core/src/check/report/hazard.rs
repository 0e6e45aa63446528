//! The unstated fact that a proof relies on.

use lanescope_protocol::check::{Role, Side};

use super::Reporter;
use crate::check::attempt::Open;
use crate::check::symbolic::Subject;
use crate::check::witness::{Origin, Witness};

impl Reporter<'_> {
    /// `open` is what the stated facts leave open, and `run` shows it if one was found.
    pub fn hazard(&mut self, open: Option<&Open>, run: Option<&Witness>) {
        const LABEL: &str = "relies on an unstated fact";
        if let Some((witness, trail)) = run.and_then(|it| Some((it, it.trail.as_ref()?)))
            && let Some(reader) = trail.readers.last()
            && let Origin::Implied(at) = trail.origins[1]
            && let Some(inst) = self.inst_at(witness, Side::After, reader.at[1])
        {
            let lane = self.read_lane(witness, reader, Side::After);
            let part = lane.as_ref().map_or("an operand", |lane| &lane.name).to_owned();
            self.mark(Side::After, Role::Reader, inst, LABEL, lane);
            let writer = self.inst_at(witness, Side::After, at);
            let writer = writer.map_or("The hardware".into(), |it| {
                self.marked(Side::After, Role::Source, it, "writes the bits above its def")
            });
            let (needs, does) = if reader.values[0].0.get() == Some(0) {
                ("zero", "clears")
            } else {
                ("an extension", "writes")
            };
            let reader = self.name(Side::After, inst);
            return self.say(format!("{reader} needs {needs} in {part}. {writer} {does} those bits, but the MIR no longer says so."));
        }
        let reader =
            open.and_then(|open| Some((open.obligation.insts[1]?, open.obligation.subject)));
        let place = reader.map_or("What is observed".into(), |(inst, subject)| {
            let lane = match subject {
                Subject::Operand { operand: Some(operand), .. } => {
                    Some(self.whole_operand(Side::After, operand))
                }
                _ => None,
            };
            self.mark(Side::After, Role::Reader, inst, LABEL, lane);
            format!("What {} reads", self.name(Side::After, inst))
        });
        if !self.lowered.is_masked {
            return self.say(format!("{place} is the same only through the bits that an instruction writes above its def, and the MIR no longer says so."));
        }
        let mover = open.and_then(|open| open.sources[1]);
        let mover = mover.map(|(side, inst)| {
            self.marked(side, Role::Writer, inst, "writes only the threads that are on")
        });
        self.say(match mover {
            Some(mover) => format!("{place} comes through {mover}, which writes it only for the threads that are on there."),
            None => format!("{place} may be written under another `$exec` than before the pass."),
        });
        self.say("That is right only if the threads that `$exec` switches off do not matter.");
    }
}
