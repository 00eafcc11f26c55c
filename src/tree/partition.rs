//! Sorting a node's triangles to the two sides of a plane.

use super::item::{Item, PARALLEL_ITEMS, bounds_of, union};
use crate::geometry::Aabb;
use fearless_simd::{Level, Simd, dispatch};
use rayon::prelude::*;
use std::cell::RefCell;

/// An axis-aligned plane. A triangle goes whole to the side that holds the middle of its box.
#[derive(Clone, Copy)]
pub(super) struct Cut {
    pub axis: usize,
    /// Twice the plane's coordinate, to compare with [`Item::key`].
    pub key: f32,
}

/// Triangles with their tight box.
pub(super) struct Group<'a> {
    pub items: &'a mut [Item],
    pub bounds: Aabb,
}

struct Sides {
    low_count: usize,
    low: Aabb,
    high: Aabb,
}

thread_local! {
    static SCRATCH: RefCell<Vec<Item>> = RefCell::new(vec![Item([0.0; 8]); PARALLEL_ITEMS]);
}

impl<'a> Group<'a> {
    pub fn new(level: Level, items: &'a mut [Item]) -> Self {
        Self { bounds: bounds_of(level, items), items }
    }

    /// The groups below and above the plane; either may be empty.
    pub fn cut(self, level: Level, cut: Cut) -> [Self; 2] {
        let sort = |chunk: &mut [Item]| {
            SCRATCH.with_borrow_mut(|scratch| dispatch!(level, simd => sort_chunk(simd, chunk, scratch, cut)))
        };
        let sides = if self.items.len() <= PARALLEL_ITEMS {
            sort(self.items)
        } else {
            let chunks: Vec<Sides> = self.items.par_chunks_mut(PARALLEL_ITEMS).with_min_len(4).map(sort).collect();
            join_chunks(self.items, &chunks)
        };
        let (low, high) = self.items.split_at_mut(sides.low_count);
        [Self { items: low, bounds: sides.low }, Self { items: high, bounds: sides.high }]
    }

    /// Halves of equal count, for when no plane separates anything.
    pub fn halve(self, level: Level) -> [Self; 2] {
        let axis = self.bounds.size().max_position();
        let middle = self.items.len() / 2;
        self.items.select_nth_unstable_by(middle, |a, b| a.key(axis).total_cmp(&b.key(axis)));
        let (low, high) = self.items.split_at_mut(middle);
        [Self::new(level, low), Self::new(level, high)]
    }
}

/// Branch-free and stable: the file's own order, which suits the vertex cache, survives into the leaves.
#[inline(always)]
fn sort_chunk<S: Simd>(simd: S, items: &mut [Item], scratch: &mut [Item], cut: Cut) -> Sides {
    let mut low_count = 0;
    for index in 0..items.len() {
        let is_low = items[index].key(cut.axis) < cut.key;
        let item = items[index];
        items[low_count] = item;
        scratch[index - low_count] = item;
        low_count += usize::from(is_low);
    }
    let (low, high) = items.split_at_mut(low_count);
    high.copy_from_slice(&scratch[..high.len()]);
    Sides { low_count, low: union(simd, low), high: union(simd, high) }
}

/// Swaps the runs that sorted chunks have on the wrong side of the whole.
fn join_chunks(items: &mut [Item], chunks: &[Sides]) -> Sides {
    let low_count: usize = chunks.iter().map(|chunk| chunk.low_count).sum();
    let (low, high) = items.split_at_mut(low_count);
    let starts = (0..).step_by(PARALLEL_ITEMS).zip(chunks);
    let high_runs =
        starts.clone().map(|(start, chunk)| start + chunk.low_count..(start + PARALLEL_ITEMS).min(low_count));
    let mut low_runs = starts.map(|(start, chunk)| start.max(low_count)..start + chunk.low_count);
    let mut partner = 0..0;
    for mut run in high_runs {
        while !run.is_empty() {
            if partner.is_empty() {
                partner = low_runs.next().expect("each side has as many strays as the other");
                continue;
            }
            let count = run.len().min(partner.len());
            low[run.start..][..count].swap_with_slice(&mut high[partner.start - low_count..][..count]);
            run.start += count;
            partner.start += count;
        }
    }
    let union = |side: fn(&Sides) -> &Aabb| chunks.iter().fold(Aabb::EMPTY, |all, chunk| all.union(side(chunk)));
    Sides { low_count, low: union(|chunk| &chunk.low), high: union(|chunk| &chunk.high) }
}
