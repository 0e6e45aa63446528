//! A set of blocks that costs what it spans to empty, and not what the function does.

use std::ops::Range;

use fixedbitset::FixedBitSet;

use super::layout::Place;

const WORD_BITS: usize = usize::BITS as usize;

pub struct Places {
    bits: FixedBitSet,
    /// The first and the last word that may not be zero.
    words: Option<(usize, usize)>,
}

impl Places {
    pub fn new(limit: usize) -> Self {
        Self { bits: FixedBitSet::with_capacity(limit), words: None }
    }

    pub fn is_empty(&self) -> bool {
        self.words.is_none()
    }

    #[inline]
    pub fn insert(&mut self, place: Place) {
        self.bits.insert(place);
        let word = place / WORD_BITS;
        let (first, last) = self.words.unwrap_or((word, word));
        self.words = Some((first.min(word), last.max(word)));
    }

    #[inline]
    pub fn has_any_in(&self, places: Range<Place>) -> bool {
        self.bits.contains_any_in_range(places)
    }

    /// Takes each out, in rising order.
    #[inline]
    pub fn drain(&mut self, mut visit: impl FnMut(Place)) {
        let Some((first, last)) = self.words.take() else { return };
        for (word, number) in self.bits.as_mut_slice()[first..=last].iter_mut().zip(first..) {
            while *word != 0 {
                visit(number * WORD_BITS + word.trailing_zeros() as usize);
                *word &= *word - 1;
            }
        }
    }
}
