//! The search for a proof: goals on a worklist, where a goal that is met again is assumed.
//!
//! That is sound by induction, since every cycle of goals crosses an edge backward, to an earlier
//! time. A goal has one or more ways to hold, each a list of subgoals. When a subgoal fails, the
//! goals that relied on it try their next way, or fail in turn. What has not failed when the
//! worklist is empty is proved.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::align::Node;
use super::budget::Exhausted;
use super::rules::{Goal, Rules};

/// Why a goal does not hold.
pub struct Failure {
    /// The edges that lead back from the goal to the leaf, the latest first.
    pub edges: Vec<[Node; 2]>,
    /// The goals on the way, down to one that has no way to hold.
    pub goals: Vec<Goal>,
}

struct Attempt {
    goal: Goal,
    /// The ways with lower numbers have failed.
    way: u16,
    has_failed: bool,
    /// Why its first way failed: the subgoal, and the edge on the way to it.
    cause: Option<Link>,
    /// The goals that rely on it, each with the way in which it does.
    dependents: SmallVec<[(Link, u16); 2]>,
}

/// A goal's number, and the edge between it and the goal at hand.
type Link = (u32, Option<[Node; 2]>);

#[derive(Default)]
pub struct Prover {
    numbers: FxHashMap<Goal, u32>,
    attempts: Vec<Attempt>,
    pending: VecDeque<u32>,
}

impl Prover {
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
        let mut failure = Failure { edges: Vec::new(), goals: vec![goal] };
        let mut at = &self.attempts[self.numbers[&goal] as usize];
        while let Some((cause, edge)) = at.cause {
            at = &self.attempts[cause as usize];
            failure.edges.extend(edge);
            failure.goals.push(at.goal);
        }
        Ok(Some(failure))
    }

    fn number(&mut self, goal: Goal) -> u32 {
        *self.numbers.entry(goal).or_insert_with(|| {
            let number = self.attempts.len() as u32;
            let dependents = SmallVec::new();
            self.attempts.push(Attempt {
                goal,
                way: 0,
                has_failed: false,
                cause: None,
                dependents,
            });
            self.pending.push_back(number);
            number
        })
    }

    fn attempt(&mut self, rules: &mut Rules, number: u32) -> Result<(), Exhausted> {
        let Attempt { goal, way, .. } = self.attempts[number as usize];
        let Some((way, subgoals)) = rules.way(goal, way.into())? else {
            self.attempts[number as usize].has_failed = true;
            for ((dependent, edge), way) in
                std::mem::take(&mut self.attempts[number as usize].dependents)
            {
                self.give_up_way(dependent, way, (number, edge));
            }
            return Ok(());
        };
        self.attempts[number as usize].way = way as u16;
        rules.budget.spend(1 + subgoals.len())?;
        for (subgoal, edge) in subgoals {
            let subgoal = self.number(subgoal);
            if self.attempts[subgoal as usize].has_failed {
                self.give_up_way(number, way as u16, (subgoal, edge));
                break;
            }
            self.attempts[subgoal as usize].dependents.push(((number, edge), way as u16));
        }
        Ok(())
    }

    fn give_up_way(&mut self, number: u32, way: u16, cause: Link) {
        let attempt = &mut self.attempts[number as usize];
        if attempt.way == way && !attempt.has_failed {
            attempt.way += 1;
            attempt.cause.get_or_insert(cause);
            self.pending.push_front(number);
        }
    }
}
