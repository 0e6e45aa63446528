//! Threads. A term is one thread's value, and a mask has a bit for each thread.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Inputs, Kind, Term, Terms};
use crate::meaning::{Operator, mask};

/// How far a mask or a bit is taken apart to turn it into the other.
const MAX_DEPTH: u32 = 48;

#[derive(Default)]
pub struct Threads {
    /// The mask at entry. Those that it has on are all the threads there are.
    pub all: Option<Term>,
    /// Terms that have been in a register which all threads share.
    pub uniform: FxHashSet<Term>,
    masks: FxHashSet<Term>,
    /// Each mask's bit, and each bit's mask.
    turned: FxHashMap<Term, Term>,
}

impl Terms<'_> {
    pub fn is_mask(&self, term: Term) -> bool {
        self.threads.masks.contains(&term)
    }

    pub fn note_mask(&mut self, term: Term) {
        if self.as_constant(term).is_none() && self[term].kind != Kind::Undefined {
            self.threads.masks.insert(term);
        }
    }

    /// Of `mask == 0`, the mask.
    pub fn idle_mask(&self, bit: Term) -> Option<Term> {
        let [threads, zero] = self[bit].inputs[..] else { return None };
        (self.is(bit, Operator::Eq) && self.is_mask(threads) && self.as_constant(zero) == Some(0))
            .then_some(threads)
    }

    pub fn is_off(&mut self, threads: Term) -> Term {
        let is_on = self.thread_bit(threads);
        self.not(is_on)
    }

    /// Whether `busy` is `idle` too when the mask `threads` is empty. Then a branch that only skips
    /// the code for no thread changes nothing.
    pub fn covers_idle(&mut self, threads: Term, idle: Term, busy: Term) -> bool {
        if self.is_mask(busy) && self.bits(busy) == self.bits(threads) {
            let (difference, others) = (self.binary(Operator::Xor, idle, busy), self.not(threads));
            let outside = self.binary(Operator::And, difference, others);
            return self.as_constant(outside) == Some(0);
        }
        let is_off = self.is_off(threads);
        self.chosen(busy, is_off) == self.chosen(idle, is_off)
    }

    /// Of logic that is undefined for some threads: the pair for the others.
    pub fn where_defined(&mut self, [before, after]: [Term; 2]) -> Option<[Term; 2]> {
        let atoms = self.atoms(before);
        let undefined =
            *atoms.iter().find(|&&it| self[it].kind == Kind::Undefined && it != before)?;
        let [if_set, if_clear] = self.halves(before, undefined)?;
        let varies = self.binary(Operator::Xor, if_set, if_clear);
        let is_defined = self.not(varies);
        Some([if_set, after].map(|it| self.binary(Operator::And, it, is_defined)))
            .filter(|_| !self[varies].has_undefined)
    }

    /// `value` as the thread with this number has it.
    pub(super) fn in_thread(&mut self, mut value: Term, thread: Term) -> Term {
        // A write of one thread's lane is a select on its number.
        while let [condition, if_set, if_clear] = self[value].inputs[..]
            && self.is(value, Operator::Select)
            && self.is(condition, Operator::Eq)
            && let [own, number] = self[condition].inputs[..]
            && let (whole, 0) = self.source(own)
            && self[whole].kind == Kind::ThreadId
            && self.bits(own) >= self.bits(thread)
            && let Some((written, read)) = self.as_constant(number).zip(self.as_constant(thread))
        {
            value = if written == read { if_set } else { if_clear };
        }
        let is_uniform = self.threads.uniform.contains(&value)
            || matches!(self[value].kind, Kind::Constant(_) | Kind::Undefined);
        if is_uniform {
            value
        } else {
            self.raw(Kind::FromThread, self.bits(value), &[value, thread])
        }
    }

    pub fn thread_bit(&mut self, threads: Term) -> Term {
        self.turned(threads, 1, 0)
    }

    pub(super) fn ballot(&mut self, bit: Term, bits: u32) -> Term {
        self.turned(bit, bits, 0)
    }

    /// A mask's bit, or a bit's mask of so many bits. Logic is done on the outside.
    fn turned(&mut self, term: Term, bits: u32, depth: u32) -> Term {
        let (kind, inputs) = (self[term].kind, self[term].inputs.clone());
        let (own, opposite) = if bits == 1 {
            (Kind::ThreadBit, Kind::Ballot)
        } else {
            (Kind::Ballot, Kind::ThreadBit)
        };
        let turned = match kind {
            _ if let Some(&known) =
                self.threads.turned.get(&term).filter(|&&it| self.bits(it) == bits) =>
            {
                return known;
            }
            _ if bits == 1 && Some(term) == self.threads.all => self.constant(1, 1),
            Kind::Constant(_)
                if let Some(value) =
                    self.as_constant(term).filter(|&it| it == 0 || it == mask(self.bits(term))) =>
            {
                self.constant(if value == 0 { 0 } else { u128::MAX }, bits)
            }
            Kind::Undefined => self.undefined(bits),
            _ if kind == opposite && self.bits(inputs[0]) == bits => inputs[0],
            Kind::Apply(operator)
                if depth < MAX_DEPTH && (operator.is_bitwise() || operator == Operator::Select) =>
            {
                // The condition that chooses between masks is one bit already.
                let kept = usize::from(operator == Operator::Select && bits == 1);
                let turned = inputs[kept..].iter().map(|&it| self.turned(it, bits, depth + 1));
                let turned: Inputs = inputs[..kept].iter().copied().chain(turned).collect();
                match turned[..] {
                    [condition, if_set, if_clear] if bits > 1 => {
                        let others = self.not(condition);
                        let [a, b] = [(condition, if_set), (others, if_clear)]
                            .map(|(a, b)| self.binary(Operator::And, a, b));
                        self.binary(Operator::Or, a, b)
                    }
                    _ => self.apply(operator, bits, &turned),
                }
            }
            _ => self.raw(own, bits, &[term]),
        };
        if bits > 1 {
            self.note_mask(turned);
        }
        self.threads.turned.insert(term, turned);
        turned
    }
}
