//! The search for a proof: goals on a worklist, where a goal that is met again is assumed.
//!
//! That is sound by induction, since every cycle of goals crosses an edge backward, to an earlier
//! time. A goal has one or more ways to hold, each a list of subgoals. When a subgoal fails, the
//! goals that relied on it try their next way, or fail in turn. What has not failed when the
//! worklist is empty is proved.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::budget::Exhausted;
use super::rules::{Goal, Link, Mode, Rules, Way};

/// The goals from one that was asked for down to one that has no way to hold.
pub struct Failure {
    /// Each subgoal, with how it comes from the goal before it.
    pub steps: Vec<(Goal, Option<Link>)>,
    pub leaf: Goal,
}

struct Attempt {
    goal: Goal,
    /// How many of its ways have failed.
    failed_ways: u16,
    has_failed: bool,
    /// Why its first way failed.
    cause: Option<u32>,
    /// The goals that rely on it, each with the way in which it does.
    dependents: SmallVec<[(u32, u16); 2]>,
}

pub struct Prover {
    mode: Mode,
    numbers: FxHashMap<Goal, u32>,
    attempts: Vec<Attempt>,
    pending: VecDeque<u32>,
}

impl Prover {
    pub fn new(mode: Mode) -> Self {
        Self { mode, numbers: FxHashMap::default(), attempts: Vec::new(), pending: VecDeque::new() }
    }

    pub fn holds(&mut self, rules: &mut Rules, goal: Goal) -> Result<bool, Exhausted> {
        let root = self.number(goal) as usize;
        // Breadth first finds a short counterexample. Work left over is finished by the next call.
        while !self.attempts[root].has_failed
            && let Some(next) = self.pending.pop_front()
        {
            self.attempt(rules, next)?;
        }
        Ok(!self.attempts[root].has_failed)
    }

    pub fn failure(&mut self, rules: &mut Rules, goal: Goal) -> Result<Option<Failure>, Exhausted> {
        if self.holds(rules, goal)? {
            return Ok(None);
        }
        let (mut steps, mut at) = (Vec::new(), &self.attempts[self.numbers[&goal] as usize]);
        while let Some(cause) = at.cause.map(|cause| &self.attempts[cause as usize]) {
            let way = rules.way(at.goal, 0, self.mode)?.unwrap_or_default();
            steps.extend(way.into_iter().find(|step| step.0 == cause.goal));
            at = cause;
        }
        Ok(Some(Failure { steps, leaf: at.goal }))
    }

    fn number(&mut self, goal: Goal) -> u32 {
        *self.numbers.entry(goal).or_insert_with(|| {
            let number = self.attempts.len() as u32;
            let dependents = SmallVec::new();
            self.attempts.push(Attempt {
                goal,
                failed_ways: 0,
                has_failed: false,
                cause: None,
                dependents,
            });
            self.pending.push_back(number);
            number
        })
    }

    fn attempt(&mut self, rules: &mut Rules, number: u32) -> Result<(), Exhausted> {
        let Attempt { goal, failed_ways, .. } = self.attempts[number as usize];
        let Some(way): Option<Way> = rules.way(goal, failed_ways.into(), self.mode)? else {
            self.attempts[number as usize].has_failed = true;
            for (dependent, way) in std::mem::take(&mut self.attempts[number as usize].dependents) {
                self.give_up_way(dependent, way, number);
            }
            return Ok(());
        };
        rules.budget.spend(1 + way.len())?;
        for (subgoal, _) in way {
            let subgoal = self.number(subgoal);
            if self.attempts[subgoal as usize].has_failed {
                self.give_up_way(number, failed_ways, subgoal);
                break;
            }
            self.attempts[subgoal as usize].dependents.push((number, failed_ways));
        }
        Ok(())
    }

    fn give_up_way(&mut self, number: u32, way: u16, cause: u32) {
        let attempt = &mut self.attempts[number as usize];
        if attempt.failed_ways == way {
            attempt.failed_ways += 1;
            attempt.cause.get_or_insert(cause);
            self.pending.push_front(number);
        }
    }
}
