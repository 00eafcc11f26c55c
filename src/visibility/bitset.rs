//! A bit for each leaf. However a walk finds leaves, they come out in index order, so draws merge
//! and the same coplanar face wins in every cull mode.

use std::ops::Range;

#[doc(hidden)]
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct BitSet {
    /// One word longer than needed, so that a run always ends and `insert_word` needs no edge case.
    words: Vec<u64>,
}

impl BitSet {
    /// Empties the set, and makes room for members below `len`.
    pub fn reset(&mut self, len: usize) {
        self.words.clear();
        self.words.resize(len / 64 + 2, 0);
    }

    pub fn contains(&self, index: u32) -> bool {
        self.words.get(index as usize / 64).is_some_and(|word| word >> (index % 64) & 1 != 0)
    }

    #[inline]
    pub fn insert(&mut self, index: u32) {
        self.words[index as usize / 64] |= 1 << (index % 64);
    }

    /// Inserts `start + i` for each bit `i` of `bits`.
    #[inline]
    pub fn insert_word(&mut self, start: u32, bits: u64) {
        let wide = u128::from(bits) << (start % 64);
        self.words[start as usize / 64] |= wide as u64;
        self.words[start as usize / 64 + 1] |= (wide >> 64) as u64;
    }

    #[inline]
    pub fn insert_range(&mut self, range: Range<u32>) {
        for start in range.clone().step_by(64) {
            self.insert_word(start, u64::MAX >> 64_u32.saturating_sub(range.end - start));
        }
    }

    /// Adds the members of a set with the same room.
    pub fn unite(&mut self, other: &Self) {
        self.words.iter_mut().zip(&other.words).for_each(|(word, other)| *word |= other);
    }

    pub(super) fn len(&self) -> usize {
        self.words.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// Keeps the members that `other` has too.
    pub fn intersect(&mut self, other: &Self) {
        self.words.iter_mut().zip(&other.words).for_each(|(word, other)| *word &= other);
    }

    pub fn retain(&mut self, is_kept: impl Fn(u32) -> bool) {
        for (first, word) in (0..).step_by(64).zip(&mut self.words) {
            *word = (0..64).filter(|bit| *word >> bit & 1 != 0 && is_kept(first + bit)).map(|bit| 1 << bit).sum();
        }
    }

    pub fn any_in(&self, range: Range<u32>) -> bool {
        self.find(range, 0).is_some()
    }

    /// The stretches of consecutive members.
    pub fn runs(&self) -> impl Iterator<Item = Range<u32>> {
        let end = self.words.len() as u32 * 64;
        let mut from = 0;
        std::iter::from_fn(move || {
            let start = self.find(from..end, 0)?;
            from = self.find(start..end, u64::MAX)?;
            Some(start..from)
        })
    }

    pub fn iter(&self) -> impl Iterator<Item = u32> {
        self.runs().flatten()
    }

    /// The first index in `range` whose bit differs from those of `background`.
    #[inline]
    fn find(&self, range: Range<u32>, background: u64) -> Option<u32> {
        let mut index = range.start;
        while index < range.end {
            let bits = (self.words.get(index as usize / 64)? ^ background) >> (index % 64);
            if bits != 0 {
                return Some(index + bits.trailing_zeros()).filter(|&found| found < range.end);
            }
            index = (index | 63) + 1;
        }
        None
    }
}
