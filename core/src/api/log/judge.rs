//! The verdict on one step of a log, which may rest on earlier dumps too.

use lanescope_protocol::Settings;
use lanescope_protocol::check::{CheckOptions, Comparison, Verdict};
use lanescope_protocol::log::LogFunction;

use crate::api::check::not_compared;
use crate::api::{Document, Keep, NeedsTables, OpenError};

/// How many passes back a lane may have been undefined, for a change in it to be excused.
const MAX_EARLIER_PASSES: usize = 8;

/// What checking a step has shown. Dumps are given by their positions: a step leads from the dump
/// at its own position to the next.
pub struct Checked {
    pub comparison: Comparison,
    /// The dump that the verdict has for *before*.
    pub before: usize,
    /// A dump could not be read, so nothing was compared.
    pub is_unread: bool,
    /// The dump before a hazard that this step's result still relies on.
    before_hazard: Option<usize>,
}

/// Compares the result of one step with the dumps before it.
pub struct Judge<'a> {
    pub function: &'a LogFunction,
    /// The text of the function's dump at a position.
    pub dump: &'a dyn Fn(usize) -> String,
    pub step: usize,
    pub settings: &'a Settings,
    pub options: CheckOptions,
}

impl Judge<'_> {
    /// `previous` is the outcome of the step before.
    pub fn check(&self, previous: Option<&Checked>) -> Result<Checked, NeedsTables> {
        let name = &self.function.name;
        let unchanged = not_compared(name, "The pass changed nothing.");
        let mut checked = Checked {
            comparison: Comparison { verdict: Verdict::Proved, ..unchanged },
            before: self.step,
            is_unread: false,
            before_hazard: previous.and_then(|previous| previous.before_hazard),
        };
        if self.function.steps[self.step].has_changed {
            checked.comparison = match self.verdict(&mut checked) {
                Ok(comparison) => comparison,
                Err(OpenError::NeedsTables(name)) => return Err(NeedsTables(name)),
                Err(OpenError::Unusable(diagnostics)) => {
                    let error = diagnostics.iter().find(|it| it.is_error());
                    let error = error.map_or("", |it| &it.message);
                    checked.is_unread = true;
                    not_compared(name, &format!("A dump cannot be read: {error}."))
                }
            };
        }
        Ok(checked)
    }

    fn verdict(&self, checked: &mut Checked) -> Result<Comparison, OpenError> {
        let steps = &self.function.steps;
        let before_hazard = checked.before_hazard.take();
        let mut comparison = self.against(self.step)?;
        checked.before_hazard = (comparison.verdict == Verdict::Hazard).then_some(self.step);
        if let Some(before) = before_hazard.filter(|_| comparison.verdict <= Verdict::Hazard) {
            let whole = self.against(before)?;
            if whole.verdict == Verdict::Hazard {
                checked.before_hazard = Some(before);
            } else if whole.verdict == Verdict::Wrong {
                let pass = &steps[before].pass;
                let message = format!(
                    "The hazard of `{pass}` becomes a miscompile here; \"before\" is that pass's input. {}",
                    whole.message
                );
                (comparison, checked.before) = (Comparison { message, ..whole }, before);
            }
        }
        if comparison.verdict != Verdict::Wrong {
            return Ok(comparison);
        }
        checked.before_hazard = None;
        // llc's intervals remember that a lane is undefined after its MIR has stopped saying so.
        let earlier = (0..checked.before).rev().filter(|&step| steps[step].has_changed);
        for step in earlier.take(MAX_EARLIER_PASSES) {
            if self.against(step).is_ok_and(|whole| whole.verdict <= Verdict::Hazard) {
                comparison.verdict = Verdict::Hazard;
                comparison.message += &format!(
                    " That lane had no value to keep before `{}`, but the MIR no longer says so.",
                    steps[step].pass
                );
                break;
            }
        }
        Ok(comparison)
    }

    fn against(&self, before: usize) -> Result<Comparison, OpenError> {
        let [before, after] = [before, self.step + 1].map(self.dump);
        let before = Document::open(&before, self.settings, Keep::LastStage)?;
        let settings = before.settings_for_output(&after, self.settings);
        let after = Document::open(&after, &settings, Keep::LastStage)?;
        let comparison = before.last_stage().check_function(0, after.last_stage(), self.options);
        let name = &self.function.name;
        Ok(comparison.unwrap_or_else(|| not_compared(name, "A dump has no function.")))
    }
}
