//! The inputs of the Run view, and the moment that it shows.

use lanescope_protocol::Tab;
use lanescope_protocol::run::{Difference, RunPlace};

use crate::action::RunAction;
use crate::work::Work;

impl Work {
    pub(crate) fn change_run(&mut self, action: RunAction) {
        let run = &mut self.run;
        match action {
            RunAction::Set(register, value) => {
                let value = Some(value.trim().to_owned()).filter(|it| !it.is_empty());
                run.options.set.retain(|(other, _)| *other != register);
                run.options.set.extend(value.map(|value| (register, value)));
            }
            RunAction::Seed(seed) => run.options.seed = seed,
            RunAction::AllowOpaque(is_on) => run.options.opaque = is_on,
            RunAction::StopForcingBranches => run.options.force_branch.clear(),
            RunAction::ChooseSide(side) => run.side = side,
            RunAction::ChooseThread(thread) => run.thread = thread,
            RunAction::Move(by, counts) => {
                let only = run.side.filter(|_| counts.len() > 1).map(|side| side as usize);
                for (side, (step, count)) in run.steps.iter_mut().zip(counts).enumerate() {
                    if only.is_none_or(|only| only == side) {
                        *step = (*step).min(count).saturating_add_signed(by);
                    }
                }
            }
            RunAction::GoTo(side, step) => run.steps[side] = step,
            RunAction::ShowDifference(Difference { steps, thread }) => {
                (run.steps, run.thread) = (steps, thread);
            }
            RunAction::Replay(replay) => {
                (self.selection, self.run, self.tab) = (replay.selection, replay.place, Tab::Run);
            }
            RunAction::Reset => *run = RunPlace::default(),
        }
    }
}
