//! Sorting by a key, with one copy of the algorithm.
//!
//! The standard library's sorts compile to some 4 KB for each type, which a browser must download. They
//! are a little faster, so the analyses' inner loops keep them.

use std::cmp::Ordering;

pub trait OrderByKey<T> {
    /// A stable sort.
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    /// The same, computing each key once.
    fn order_by_key<K: Ord>(&mut self, key: impl FnMut(&T) -> K);

    fn order(&mut self)
    where
        T: Ord,
    {
        self.order_by(T::cmp);
    }
}

impl<T> OrderByKey<T> for [T] {
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        if self.len() > 1 {
            let sources = sorted_positions(self.len(), &|a, b| compare(&self[a], &self[b]));
            arrange(sources, &mut |a, b| self.swap(a, b));
        }
    }

    fn order_by_key<K: Ord>(&mut self, key: impl FnMut(&T) -> K) {
        if self.len() > 1 {
            let keys: Vec<K> = self.iter().map(key).collect();
            let sources = sorted_positions(keys.len(), &|a, b| keys[a].cmp(&keys[b]));
            arrange(sources, &mut |a, b| self.swap(a, b));
        }
    }
}

/// In order, and each once. Collecting into a `BTreeSet` would bring in another copy of the sort.
pub fn distinct<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.collect();
    items.order();
    items.dedup();
    items
}

#[inline(never)]
fn sorted_positions(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut positions: Vec<usize> = (0..count).collect();
    positions.sort_by(|&a, &b| compare(a, b));
    positions
}

/// Brings the item at `sources[n]` to `n`.
#[inline(never)]
fn arrange(mut sources: Vec<usize>, swap: &mut dyn FnMut(usize, usize)) {
    for start in 0..sources.len() {
        let mut place = start;
        while sources[place] != start {
            let source = std::mem::replace(&mut sources[place], place);
            swap(place, source);
            place = source;
        }
        sources[place] = place;
    }
}

#[cfg(test)]
mod tests {
    use super::OrderByKey;

    #[test]
    fn it_agrees_with_a_stable_sort() {
        let mut random = fastrand::Rng::with_seed(1);
        for count in 0..100 {
            let mut ours: Vec<(u8, usize)> = (0..count).map(|at| (random.u8(..9), at)).collect();
            let mut expected = ours.clone();
            ours.order_by_key(|item| item.0);
            expected.sort_by_key(|item| item.0);
            assert_eq!(ours, expected);
        }
    }
}
