//! The spans over which virtual registers occupy one register unit.
//!
//! In LLVM: `LiveIntervalUnion`.

use super::footprint::Span;
use crate::analysis::slots::Slot;
use crate::mir::VReg;

/// A sorted list is quicker to search than a `BTreeMap`, and a short one is cheap to insert into.
const LONGEST_LIST: usize = 256;

type Tenancy = (Span, VReg);

#[derive(Clone, Default)]
pub struct Tenancies {
    /// In order and apart, within a list and from one to the next. No list is empty.
    lists: Vec<Vec<Tenancy>>,
}

impl Tenancies {
    pub fn is_empty(&self) -> bool {
        self.lists.is_empty()
    }

    pub fn insert(&mut self, span: Span, reg: VReg) {
        let (number, position) = self.first_past(span.start);
        let Some(list) = self.lists.get_mut(number) else {
            return self.lists.push(vec![(span, reg)]);
        };
        list.insert(position, (span, reg));
        if list.len() > LONGEST_LIST {
            let upper = list.split_off(LONGEST_LIST / 2);
            self.lists.insert(number + 1, upper);
        }
    }

    /// `span` must have been inserted.
    pub fn remove(&mut self, span: Span) {
        let (number, position) = self.first_past(span.start);
        self.lists[number].remove(position);
        if self.lists[number].is_empty() {
            self.lists.remove(number);
        }
    }

    /// Those that overlap `span`, in order.
    #[inline]
    pub fn within(&self, span: Span) -> impl Iterator<Item = Tenancy> {
        let (mut number, mut position) = self.first_past(span.start);
        std::iter::from_fn(move || {
            if position == self.lists.get(number)?.len() {
                (number, position) = (number + 1, 0);
            }
            position += 1;
            Some(self.lists.get(number)?[position - 1]).filter(|it| it.0.start < span.end)
        })
    }

    /// The last that [`Self::within`] gives, without a walk over the others.
    pub fn last_within(&self, span: Span) -> Option<Span> {
        let list =
            self.lists[..self.lists.partition_point(|it| it[0].0.start < span.end)].last()?;
        let last = list[list.partition_point(|it| it.0.start < span.end) - 1].0;
        (span.start < last.end).then_some(last)
    }

    /// The list and the position of the first that ends after `slot`, or the end of the last list.
    #[inline]
    fn first_past(&self, slot: Slot) -> (usize, usize) {
        let Some((_, earlier)) = self.lists.split_last() else { return (0, 0) };
        let number = earlier.partition_point(|list| list[list.len() - 1].0.end <= slot);
        (number, self.lists[number].partition_point(|it| it.0.end <= slot))
    }
}
