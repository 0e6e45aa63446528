//! Work that takes many requests, so that others are answered in between: a log, a reduction.

use lanescope_protocol::check::Verdict;
use lanescope_protocol::page::{LogAnswer, LogRequest, Reduction};

use super::lit::first_reason;
use super::{Current, NeedsTables};
use crate::api::{Log, OpenError, Reducer, check_sides};

pub fn answer_about_log(
    log: &mut Option<Log>,
    request: &LogRequest,
) -> Result<LogAnswer, NeedsTables> {
    Ok(match (request, &*log) {
        (LogRequest::Open(text), _) => match Log::open(text) {
            Ok(opened) => {
                *log = opened;
                LogAnswer::Functions(
                    log.as_ref().map(|it| it.functions().to_vec()).unwrap_or_default(),
                )
            }
            Err(error) => LogAnswer::Refused(error.message),
        },
        (LogRequest::Sides(at), Some(log)) => {
            log.sides(at.function, at.step).map_or(LogAnswer::Closed, LogAnswer::Sides)
        }
        (LogRequest::Check { at, settings, options }, Some(log)) => log
            .check(at.function, at.step, settings, *options)?
            .map_or(LogAnswer::Closed, |comparison| LogAnswer::Verdict(comparison.verdict)),
        (LogRequest::CheckSides { sides, settings, options, .. }, _) => {
            LogAnswer::Verdict(match check_sides(sides, settings, *options) {
                Ok(Some(comparison)) => comparison.verdict,
                Err(OpenError::NeedsTables(name)) => return Err(NeedsTables(name)),
                Ok(None) | Err(OpenError::Unusable(_)) => Verdict::Unknown,
            })
        }
        (LogRequest::Close, _) | (_, None) => {
            *log = None;
            LogAnswer::Closed
        }
    })
}

/// Candidates of about this many instructions in all are judged for one request.
const INSTRUCTIONS_AT_A_TIME: usize = 400;

impl Current {
    pub(super) fn reduce(&mut self, starts_afresh: bool) -> Result<Reduction, String> {
        let mut reducer = match self.reducer.take().filter(|_| !starts_afresh) {
            Some(reducer) => reducer,
            None => {
                Reducer::new(&self.input, &self.settings, self.check, None).map_err(first_reason)?
            }
        };
        let mut judged = 0;
        while judged < INSTRUCTIONS_AT_A_TIME && !reducer.progress().is_done {
            judged += reducer.step().instructions.max(1);
        }
        let reduction = Reduction { progress: reducer.progress().clone(), mir: reducer.mir() };
        self.reducer = Some(reducer);
        Ok(reduction)
    }
}
