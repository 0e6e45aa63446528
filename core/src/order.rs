//! Sorting by a key, with one copy of the algorithm.
//!
//! The standard library's sorts compile to some 4 KB for each type, which a browser must download. They
//! are a little faster, so the analyses' inner loops keep them.

use std::cmp::Ordering;

pub trait OrderByKey<T> {
    /// A stable sort, which computes each key once.
    fn order_by_key<K: Ord>(&mut self, key: impl FnMut(&T) -> K);

    fn order(&mut self)
    where
        T: Ord + Clone,
    {
        self.order_by_key(T::clone);
    }
}

impl<T> OrderByKey<T> for [T] {
    fn order_by_key<K: Ord>(&mut self, key: impl FnMut(&T) -> K) {
        if self.len() > 1 {
            let keys: Vec<K> = self.iter().map(key).collect();
            arrange(keys.len(), &|a, b| keys[a].cmp(&keys[b]), &mut |a, b| self.swap(a, b));
        }
    }
}

/// `compare` takes the positions that items had at the start, and `swap` their present ones.
#[inline(never)]
fn arrange(
    count: usize,
    compare: &dyn Fn(usize, usize) -> Ordering,
    swap: &mut dyn FnMut(usize, usize),
) {
    let mut sources: Vec<usize> = (0..count).collect();
    sources.sort_by(|&a, &b| compare(a, b));
    for start in 0..count {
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
