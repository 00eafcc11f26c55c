//! Drawing occluders into a strip.

use super::buffer::BufferReader;
use super::scalar::{self, BackFaceSamples, OccluderFaces, Target};
use super::screen::SampleSpace;
use super::strip::Strip;
use super::vector;
use crate::tree::Placement;
use glam::{Vec2, Vec3};

/// Back faces are drawn if this share of their probed area is uncovered.
const MIN_UNCOVERED: f32 = 0.6;
/// A back face counts as covered if the buffer is at most this many depth slacks behind it: 5% in perspective.
const COVER_TOLERANCE: f32 = 25.0;

pub(super) struct Rasteriser<'a> {
    pub screen: SampleSpace,
    pub target: Target<'a>,
}

impl<'a> Rasteriser<'a> {
    /// Clears the strip.
    pub fn new(screen: &SampleSpace, strip: &'a mut Strip) -> Self {
        strip.clear();
        Self { screen: screen.narrowed_to(strip), target: Target { strip, triangles: 0, tiles: 0 } }
    }

    pub fn reader(&self) -> BufferReader<'_> {
        BufferReader { screen: &self.screen, strips: std::slice::from_ref(self.target.strip) }
    }

    /// Returns where the small back faces are that it has left out.
    pub fn draw(
        &mut self,
        placement: Option<&Placement>,
        positions: &[Vec3],
        triangles: &[[u32; 3]],
        faces: OccluderFaces,
    ) -> BackFaceSamples {
        let placed = placement.map(|placement| self.screen.for_placement(placement));
        let (screen, target) = (placed.as_ref().unwrap_or(&self.screen), &mut self.target);
        match screen.instructions {
            Some(instructions) => vector::draw(instructions, target, screen, positions, triangles, faces),
            None => scalar::draw(target, screen, positions, triangles, faces),
        }
    }

    /// Whether back faces seem to be in plain sight.
    pub fn are_uncovered(&self, backs: &BackFaceSamples) -> bool {
        let tolerance = 1.0 - COVER_TOLERANCE * (self.screen.slack - 1.0);
        let (mut uncovered, mut all) = (0.0, 0.0);
        for lane in (0..8).filter(|&lane| backs.area[lane] > 0.0) {
            let sample = Vec2::new(backs.x[lane], backs.y[lane]).as_ivec2();
            if let Some(depth) = self.target.strip.sample_depth(sample) {
                all += backs.area[lane];
                uncovered += if depth > backs.depth[lane] * tolerance { 0.0 } else { backs.area[lane] };
            }
        }
        uncovered > all * MIN_UNCOVERED
    }
}
