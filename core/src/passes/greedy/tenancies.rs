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

    /// Shows `accept` the registers that overlap any of `spans`, which are in order, until it refuses one.
    #[inline]
    pub fn all_within(&self, spans: &[Span], mut accept: impl FnMut(VReg) -> bool) -> bool {
        let mut next_start = Slot::default();
        for span in spans {
            if span.end <= next_start {
                continue;
            }
            let (mut number, mut position) = self.first_past(span.start);
            next_start = loop {
                let Some(list) = self.lists.get(number) else { return true };
                match list.get(position) {
                    None => (number, position) = (number + 1, 0),
                    Some((taken, _)) if taken.start >= span.end => break taken.start,
                    Some(&(_, reg)) if accept(reg) => position += 1,
                    Some(_) => return false,
                }
            };
        }
        true
    }

    /// From the start of the first that overlaps `span` to the end of the last.
    pub fn hull_within(&self, span: Span) -> Option<Span> {
        let list =
            self.lists[..self.lists.partition_point(|it| it[0].0.start < span.end)].last()?;
        let last = list[list.partition_point(|it| it.0.start < span.end) - 1].0;
        (span.start < last.end).then(|| {
            let (number, position) = self.first_past(span.start);
            self.lists[number][position].0.hull(last)
        })
    }

    /// The list and the position of the first that ends after `slot`, or the end of the last list.
    #[inline]
    fn first_past(&self, slot: Slot) -> (usize, usize) {
        let Some((_, earlier)) = self.lists.split_last() else { return (0, 0) };
        let number = earlier.partition_point(|list| list[list.len() - 1].0.end <= slot);
        (number, self.lists[number].partition_point(|it| it.0.end <= slot))
    }
}

#[cfg(test)]
mod tests {
    use cranelift_entity::EntityRef;

    use super::*;

    #[test]
    fn many_lists_answer_as_one_plain_list_does() {
        let span = |start, end| Span { start: Slot::at_step(start), end: Slot::at_step(end) };
        let mut random = fastrand::Rng::with_seed(0);
        let mut plain =
            Vec::from_iter((0..2000).map(|at| (span(3 * at, 3 * at + 2), VReg::new(at))));
        let mut tenancies = Tenancies::default();
        random.shuffle(&mut plain);
        plain.iter().for_each(|&(span, reg)| tenancies.insert(span, reg));
        // The gap is wider than any one list.
        let is_gone = |it: &mut Tenancy| (500..1100).contains(&it.1.index()) || random.bool();
        plain.extract_if(.., is_gone).for_each(|it| tenancies.remove(it.0));
        plain.sort();
        assert!(tenancies.lists.len() > 3);

        for _ in 0..500 {
            let mut ends = [(); 4].map(|()| random.usize(..6100));
            ends.sort_unstable();
            let asked = [span(ends[0], ends[1] + 1), span(ends[2] + 2, ends[3] + 3)];
            let within = |span: Span| {
                plain.iter().filter(move |it| it.0.start < span.end && span.start < it.0.end)
            };
            let mut shown = Vec::new();
            assert!(tenancies.all_within(&asked, |reg| {
                shown.push(reg);
                true
            }));
            assert_eq!(shown, Vec::from_iter(asked.into_iter().flat_map(within).map(|it| it.1)));
            assert_eq!(tenancies.all_within(&asked, |_| false), shown.is_empty());
            let hull = within(asked[0]).map(|it| it.0).reduce(Span::hull);
            assert_eq!(tenancies.hull_within(asked[0]), hull);
        }
    }
}
