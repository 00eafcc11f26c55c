//! The occlusion buffer, and the questions that it answers.

use super::screen::{Footprint, SampleSpace};
use super::strip::{CELL, Strip};
use super::{scalar, vector};
use crate::geometry::Aabb;
use crate::tree::PlacedMesh;
use crate::visibility::BitSet;
use glam::{IVec2, Vec2, Vec3};

/// A triangle whose rectangle has more samples than this is tested in quarters, and those likewise, so many times over.
const SMALL_FOOTPRINT: usize = 128;
const MAX_SPLITS: u32 = 5;

#[doc(hidden)]
#[derive(Debug, Default)]
pub struct OcclusionBuffer {
    pub(super) screen: SampleSpace,
    /// From left to right.
    pub(super) strips: Vec<Strip>,
}

impl OcclusionBuffer {
    /// Whether a finite box is wholly behind what has been drawn.
    pub fn hides(&self, bounds: &Aabb) -> bool {
        self.reader().hides(&self.reader().footprint(bounds))
    }

    /// Fills `kept` with those of a placement's `leaves` that may show, and returns the number of boxes tested.
    pub(in crate::visibility) fn cull_leaves(&self, placed: PlacedMesh, leaves: &BitSet, kept: &mut BitSet) -> usize {
        let reader = BufferReader { screen: &self.screen.for_placement(placed.placement), strips: &self.strips };
        let (forest, mut tests) = (&placed.mesh.forest, 0);
        kept.reset(forest.leaf_count());
        forest.visit(|node, _| {
            let below = forest.leaves_below(node);
            let may_show = leaves.any_in(below.clone()) && {
                tests += 1;
                !reader.hides_samples(&forest.nodes()[node as usize].bounds)
            };
            if may_show && forest.is_leaf(node) {
                let mut batches = forest.leaf_batches(below.start).map(|batch| forest.triangles_in(&batch.triangles));
                if !batches.all(|triangles| reader.hides_triangles(&placed.mesh.positions, triangles)) {
                    kept.insert(below.start);
                }
            }
            may_show
        });
        tests
    }

    /// Calls `keep` with the index of each triangle that may give a pixel: one that is on the screen, has a sample
    /// within its rectangle, and is not hidden.
    pub fn cull_triangles(&self, positions: &[Vec3], triangles: &[[u32; 3]], mut keep: impl FnMut(usize)) {
        let (screen, reader) = (&self.screen, self.reader());
        let corners_of = |index: usize| triangles[index].map(|vertex| screen.clip_of(positions[vertex as usize]));
        let mut test_closely = |index: usize, footprint: &Footprint| {
            if footprint.area() <= SMALL_FOOTPRINT || !reader.hides_quarters(corners_of(index), MAX_SPLITS) {
                keep(index);
            }
        };
        if let Some(instructions) = screen.instructions {
            return vector::cull_triangles(instructions, &self.strips, screen, positions, triangles, test_closely);
        }
        for index in 0..triangles.len() {
            let corners = corners_of(index);
            let projected = scalar::project(screen, corners);
            let is_missed = projected.is_some_and(|bounds| screen.misses_samples(&bounds));
            let footprint = screen.footprint(projected);
            if !(scalar::is_off_screen(screen, corners) || is_missed || reader.hides(&footprint)) {
                test_closely(index, &footprint);
            }
        }
    }

    /// The picture's size in cells, which may be fractional.
    pub fn cells(&self) -> Vec2 {
        self.screen.cells()
    }

    /// The `1/w` behind which a cell hides everything.
    pub fn depth(&self, cell: IVec2) -> f32 {
        self.strips.iter().find_map(|strip| strip.cell_depth(cell * CELL)).unwrap_or_default()
    }

    fn reader(&self) -> BufferReader<'_> {
        BufferReader { screen: &self.screen, strips: &self.strips }
    }
}

impl PartialEq for OcclusionBuffer {
    fn eq(&self, other: &Self) -> bool {
        self.strips == other.strips
    }
}

/// Tests against some of the strips. What lies beside them counts as hidden.
#[derive(Clone, Copy)]
pub(super) struct BufferReader<'a> {
    pub screen: &'a SampleSpace,
    pub strips: &'a [Strip],
}

impl BufferReader<'_> {
    pub fn footprint(self, bounds: &Aabb) -> Footprint {
        self.screen.footprint(self.project(bounds))
    }

    fn project(self, bounds: &Aabb) -> Option<Aabb> {
        match self.screen.instructions {
            Some(instructions) => vector::project_box(instructions, self.screen, bounds),
            None => scalar::project(self.screen, bounds.corners().map(|corner| self.screen.clip_of(corner))),
        }
    }

    /// Whether every sample within a box's rectangle is covered by something nearer.
    ///
    /// It is slower than a test by cells, and is for placements: a few pixels of them can hold a million triangles.
    pub fn hides_samples(self, bounds: &Aabb) -> bool {
        let footprint = self.screen.tight_footprint(self.project(bounds));
        footprint
            .is_none_or(|Footprint { samples, nearest }| self.strips.iter().all(|strip| strip.covers(samples, nearest)))
    }

    /// Whether every cell of the footprint is wholly covered by something nearer.
    pub fn hides(self, footprint: &Footprint) -> bool {
        match self.screen.instructions {
            Some(instructions) => vector::hides(instructions, self.strips, footprint),
            None => scalar::hides(self.strips, footprint),
        }
    }

    /// Whether each quarter of a triangle in clip space is hidden. That is a closer test than one of the whole, whose
    /// rectangle is half empty or more, and has the depth of its nearest corner all over.
    fn hides_quarters(self, [a, b, c]: [Vec3; 3], splits: u32) -> bool {
        let [ab, bc, ca] = [a.midpoint(b), b.midpoint(c), c.midpoint(a)];
        [[ab, bc, ca], [a, ab, ca], [b, bc, ab], [c, ca, bc]].into_iter().all(|quarter| {
            let footprint = self.screen.footprint(scalar::project(self.screen, quarter));
            scalar::is_off_screen(self.screen, quarter)
                || self.hides(&footprint)
                || (splits > 1 && footprint.area() > SMALL_FOOTPRINT && self.hides_quarters(quarter, splits - 1))
        })
    }

    /// Whether each triangle is off the screen, or has a hidden footprint of its own.
    pub fn hides_triangles(self, positions: &[Vec3], triangles: &[[u32; 3]]) -> bool {
        let screen = self.screen;
        if let Some(instructions) = screen.instructions {
            return vector::hides_triangles(instructions, self.strips, screen, positions, triangles);
        }
        let mut corners =
            triangles.iter().map(|triangle| triangle.map(|index| screen.clip_of(positions[index as usize])));
        corners.all(|corners| {
            scalar::is_off_screen(screen, corners) || self.hides(&screen.footprint(scalar::project(screen, corners)))
        })
    }
}
