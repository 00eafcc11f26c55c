//! Drawing occluders into a strip.

use crate::visibility::occlusion::buffer::BufferReader;
use crate::visibility::occlusion::scalar::{self, OccluderFaces, Probes, Target};
use crate::visibility::occlusion::screen::{GUARD_BAND, SampleSpace};
use crate::visibility::occlusion::strip::Strip;
use crate::visibility::occlusion::vector;
use glam::{Vec2, Vec3, Vec4};

/// Back faces are drawn if this share of their probed area is uncovered.
const LEAST_UNCOVERED: f32 = 0.6;
/// What lies this many times the depth slack behind a back face, 5% in perspective, hides about as well as it would.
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
    pub fn draw(&mut self, positions: &[Vec3], triangles: &[[u32; 3]], faces: OccluderFaces) -> Probes {
        let Self { screen, target } = self;
        match screen.instructions {
            Some(instructions) => vector::draw(instructions, target, screen, positions, triangles, faces),
            None => scalar::draw(target, screen, positions, triangles, faces),
        }
    }

    /// Whether back faces seem to be in plain sight.
    pub fn are_uncovered(&self, probes: &Probes) -> bool {
        let tolerance = 1.0 - COVER_TOLERANCE * (self.screen.slack - 1.0);
        let (mut uncovered, mut all) = (0.0, 0.0);
        for lane in (0..8).filter(|&lane| probes.area[lane] > 0.0) {
            let sample = Vec2::new(probes.x[lane], probes.y[lane]).as_ivec2();
            if let Some(depth) = self.target.strip.sample_depth(sample) {
                all += probes.area[lane];
                uncovered += if depth > probes.depth[lane] * tolerance { 0.0 } else { probes.area[lane] };
            }
        }
        uncovered > all * LEAST_UNCOVERED
    }
}

/// Each of the five planes can add a corner.
const MOST_CORNERS: usize = 8;

/// Whether a clip-space corner needs no clipping.
#[inline(always)]
pub(super) fn is_inside(screen: &SampleSpace, corner: Vec3) -> bool {
    corner.z >= screen.near && corner.x.abs().max(corner.y.abs()) <= screen.w_of(corner) * GUARD_BAND
}

/// The part of a clip-space triangle that is inside, as a fan of triangles.
pub(super) fn clip(screen: &SampleSpace, triangle: [Vec3; 3]) -> impl Iterator<Item = [Vec3; 3]> {
    let band = if screen.is_orthographic { Vec4::W } else { Vec4::Z } * GUARD_BAND;
    let planes =
        [Vec4::new(0.0, 0.0, 1.0, -screen.near), band + Vec4::X, band - Vec4::X, band + Vec4::Y, band - Vec4::Y];
    // Double precision, because a wall may be a million times longer than the near plane is far.
    let mut corners = [glam::DVec3::ZERO; MOST_CORNERS];
    corners[..3].copy_from_slice(&triangle.map(|corner| corner.as_dvec3()));
    let mut count = if triangle.iter().all(|corner| corner.is_finite()) { 3 } else { 0 };
    for plane in planes.map(|plane| plane.as_dvec4()) {
        let before = corners;
        let distances = before.map(|corner| plane.dot(corner.extend(1.0)));
        let sides = std::mem::take(&mut count);
        let mut keep = |corner| {
            corners[count.min(MOST_CORNERS - 1)] = corner;
            count = MOST_CORNERS.min(count + 1);
        };
        for from in 0..sides {
            let to = (from + 1) % sides;
            if distances[from] >= 0.0 {
                keep(before[from]);
            }
            if (distances[from] >= 0.0) != (distances[to] >= 0.0) {
                // Always from the inside, so that both triangles on an edge get the same point.
                let (inner, outer) = if distances[from] >= 0.0 { (from, to) } else { (to, from) };
                keep(before[inner].lerp(before[outer], distances[inner] / (distances[inner] - distances[outer])));
            }
        }
    }
    // Even doubles lose a triangle of absurd size, whose corners then land anywhere.
    let is_sound = corners[..count].iter().all(|corner| {
        let corner = corner.as_vec3();
        corner.z > screen.near * 0.999 && corner.x.abs().max(corner.y.abs()) < screen.w_of(corner) * (GUARD_BAND + 0.1)
    });
    (2..if is_sound { count } else { 0 }).map(move |last| [0, last - 1, last].map(|corner| corners[corner].as_vec3()))
}
