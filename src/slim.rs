//! A sort and a parallel map that are compiled once.
//!
//! Each call of the standard sort or of a rayon iterator is compiled anew, at about half a second of a first build and
//! several kilobytes of the browser's download. So only what runs per triangle or per frame calls those directly.

use rayon::prelude::*;
use std::cmp::Ordering;
use std::sync::Mutex;

/// Stable sorts, as the standard ones of the same names.
#[doc(hidden)]
pub trait SlimSort<T> {
    fn slim_sort_by(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    fn slim_sort_by_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        self.slim_sort_by(|a, b| key(a).cmp(&key(b)));
    }
}

impl<T> SlimSort<T> for [T] {
    fn slim_sort_by(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        if self.len() < 2 {
            return;
        }
        let swaps = swaps_to_sort(self.len(), &|a, b| compare(&self[a], &self[b]));
        swaps.into_iter().enumerate().for_each(|(place, other)| self.swap(place, other));
    }
}

/// For each place in turn, where its item then is.
#[inline(never)]
fn swaps_to_sort(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut sources = Vec::from_iter(0..count);
    sources.sort_by(|&a, &b| compare(a, b));
    for place in 0..count {
        // An item that was in an earlier place has been swapped on from there.
        while sources[place] < place {
            sources[place] = sources[sources[place]];
        }
    }
    sources
}

/// Maps on all cores, and keeps the order. Each item should be a microsecond's work or more.
pub fn par_map<A: Send, B: Send>(items: impl IntoIterator<Item = A>, map: impl Fn(A) -> B + Sync) -> Vec<B> {
    struct Slot<A, B> {
        item: Option<A>,
        result: Option<B>,
    }
    const ONCE: &str = "each slot is visited once, and a panic there ends the whole";
    let slots = Vec::from_iter(items.into_iter().map(|item| Mutex::new(Slot { item: Some(item), result: None })));
    for_each_index(slots.len(), &|index| {
        let mut slot = slots[index].lock().expect(ONCE);
        slot.result = slot.item.take().map(&map);
    });
    let mut results = Vec::with_capacity(slots.len());
    for slot in slots {
        results.extend(slot.into_inner().expect(ONCE).result);
    }
    results
}

#[inline(never)]
fn for_each_index(count: usize, visit: &(dyn Fn(usize) + Sync)) {
    // A few items may be most of the work, so they are handed out in small shares.
    (0..count).into_par_iter().with_max_len(count / 256 + 1).for_each(visit);
}
