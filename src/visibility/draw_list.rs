//! Visible leaves become draws.

use crate::tree::TreeKind;
use crate::visibility::{Scene, Surface};
use std::ops::Range;

/// Consecutive triangles of one material.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Draw {
    /// The material, as the mesh numbered it.
    pub material: u32,
    /// A range of [`Forest::triangles`](crate::tree::Forest::triangles).
    pub triangles: Range<u32>,
}

impl Draw {
    /// The range of the index buffer, as `draw_indexed` takes it.
    pub fn indices(&self) -> Range<u32> {
        self.triangles.start * 3..self.triangles.end * 3
    }
}

/// What to draw, by rising material, with neighbouring batches merged.
#[derive(Clone, Debug, Default)]
pub struct DrawList {
    draws: Vec<Draw>,
    triangles: usize,
    batches: usize,
    batch_set: BitSet,
}

impl DrawList {
    /// The draws.
    pub fn draws(&self) -> &[Draw] {
        &self.draws
    }

    /// The triangles in all the draws.
    pub fn triangles(&self) -> usize {
        self.triangles
    }

    /// The batches before merging.
    pub fn batches(&self) -> usize {
        self.batches
    }

    #[doc(hidden)]
    pub fn fill(&mut self, scene: &Scene, leaves: &BitSet) {
        self.fill_where(scene, leaves, |surface| surface != Surface::Hidden);
    }

    #[doc(hidden)]
    pub fn fill_where(&mut self, scene: &Scene, leaves: &BitSet, is_wanted: impl Fn(Surface) -> bool) {
        let batches = scene.forest.batches();
        self.draws.clear();
        // Room for the worst view now, so that no later one allocates.
        self.draws.reserve(batches.len());
        (self.triangles, self.batches) = (0, 0);

        let visible = match scene.forest.kind() {
            TreeKind::Abt => leaves,
            TreeKind::Octree => {
                self.batch_set.reset(batches.len());
                for leaf in leaves.iter() {
                    scene.forest.leaf_batch_indices(leaf).iter().for_each(|&batch| self.batch_set.insert(batch));
                }
                &self.batch_set
            }
        };
        for mut run in visible.runs() {
            while !run.is_empty() {
                let first = &batches[run.start as usize];
                let end = run.end.min(first.material_end);
                if is_wanted(scene.surface(first.material)) {
                    let triangles = first.triangles.start..batches[end as usize - 1].triangles.end;
                    self.triangles += triangles.len();
                    self.batches += (end - run.start) as usize;
                    self.draws.push(Draw { material: first.material, triangles });
                }
                run.start = end;
            }
        }
    }
}

/// A bit for each leaf. However a walk finds leaves, they come out in index order, so draws merge and the same
/// coplanar face wins in every cull mode.
#[doc(hidden)]
#[derive(Debug, Default, PartialEq, Eq)]
pub struct BitSet {
    /// One word longer than needed, so that a run always ends and `insert_word` needs no edge case.
    words: Vec<u64>,
}

impl Clone for BitSet {
    fn clone(&self) -> Self {
        Self { words: self.words.clone() }
    }

    /// Keeps its memory, which the derived one would not.
    fn clone_from(&mut self, source: &Self) {
        self.words.clone_from(&source.words);
    }
}

impl BitSet {
    /// Has every member below `len`.
    pub fn full(len: usize) -> Self {
        let mut all = Self::default();
        all.reset(len);
        all.insert_range(0..len as u32);
        all
    }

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

    pub fn remove(&mut self, index: u32) {
        self.words[index as usize / 64] &= !(1 << (index % 64));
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

    pub(crate) fn len(&self) -> usize {
        self.words.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// Keeps the members that `other` has too.
    pub fn intersect(&mut self, other: &Self) {
        self.words.iter_mut().zip(&other.words).for_each(|(word, other)| *word &= other);
    }

    pub fn retain(&mut self, is_kept: impl Fn(u32) -> bool) {
        for (first, word) in (0..).step_by(64).zip(&mut self.words).filter(|(_, word)| **word != 0) {
            *word = (0..64).filter(|bit| *word >> bit & 1 != 0 && is_kept(first + bit)).map(|bit| 1 << bit).sum();
        }
    }

    pub fn any_in(&self, range: Range<u32>) -> bool {
        self.find(range, 0).is_some()
    }

    pub fn first_from(&self, start: u32) -> Option<u32> {
        self.find(start..u32::MAX, 0)
    }

    pub fn count_in(&self, Range { start, end }: Range<u32>) -> usize {
        let below = |index: u32| (self.words[index as usize / 64] & ((1 << (index % 64)) - 1)).count_ones();
        let whole: u32 = self.words[start as usize / 64..end as usize / 64].iter().map(|word| word.count_ones()).sum();
        (whole + below(end) - below(start)) as usize
    }

    /// The stretches of consecutive members.
    pub fn runs(&self) -> impl Iterator<Item = Range<u32>> + Clone {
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
