//! The occlusion buffer, after the idea in Hasselgren, Andersson and Akenine-Möller, "Masked Software
//! Occlusion Culling" (2016).
//!
//! Coverage is one bit for each sample of the real picture, so a slit that the GPU would show stays open.
//! Depth is kept only per cell of 8 × 4 samples, as `1/w`: larger is nearer, and 0 is infinitely far.
//! With MSAA a row of pixels is four rows of samples, each shifted as in the standard pattern.

use super::screen::{CELL, DEPTH_SLACK, Footprint, Screen, TILE, Tile};
use super::{scalar, vector};
use crate::camera::View;
use crate::geometry::Aabb;
use crate::visibility::CullOptions;
use fearless_simd::Level;
use glam::{IVec2, UVec2, Vec2, Vec3};

#[doc(hidden)]
#[derive(Debug, Default)]
pub struct OcclusionBuffer {
    tiles: Vec<Tile>,
    screen: Screen,
    instructions: Option<Level>,
}

impl OcclusionBuffer {
    pub fn clear(&mut self, view: &View, options: &CullOptions) {
        let rows_per_pixel = if options.multisampled { 4 } else { 1 };
        let samples = view.size().max(UVec2::ONE).as_ivec2() * IVec2::new(1, rows_per_pixel);
        let pattern = if options.multisampled { [0.375, 0.875, 0.125, 0.625] } else { [0.5; 4] };
        self.screen = Screen {
            eye: view.eye(),
            rows: [0, 1, 3].map(|row| view.clip_from_relative().row(row).truncate()),
            // A little past the real near plane: what the GPU may clip must not occlude.
            near: view.near() * DEPTH_SLACK,
            half: view.size().as_vec2() / 2.0,
            rows_per_pixel: rows_per_pixel as f32,
            sample_x: std::array::from_fn(|row| pattern[row % 4]),
            tiles: (samples + TILE - 1) / TILE,
            least_double_area: 2.0 * options.smallest_occluder.max(0.0) * rows_per_pixel as f32,
            one_sided: options.one_sided,
        };
        self.instructions = options.simd.instructions();
        self.tiles.clear();
        let empty = Tile { whole: [0.0; 8], part: [f32::INFINITY; 8], mask: [0; 8] };
        self.tiles.resize(self.screen.tiles.element_product() as usize, empty);
    }

    /// Draws the triangles that are large enough, and returns how many those were.
    pub fn draw(&mut self, positions: &[Vec3], triangles: &[[u32; 3]]) -> usize {
        match self.instructions {
            Some(instructions) => vector::draw(instructions, &mut self.tiles, &self.screen, positions, triangles),
            None => scalar::draw(&mut self.tiles, &self.screen, positions, triangles),
        }
    }

    pub(super) fn footprint(&self, bounds: &Aabb) -> Footprint {
        self.screen.footprint(match self.instructions {
            Some(instructions) => vector::project_box(instructions, &self.screen, bounds),
            None => scalar::project(&self.screen, bounds.corners().map(|corner| self.screen.clip_of(corner))),
        })
    }

    /// Whether each triangle is off the screen, or has a hidden footprint of its own.
    pub(super) fn hides_triangles(&self, positions: &[Vec3], triangles: &[[u32; 3]]) -> bool {
        let screen = &self.screen;
        if let Some(instructions) = self.instructions {
            return vector::hides_triangles(instructions, &self.tiles, screen, positions, triangles);
        }
        let mut corners =
            triangles.iter().map(|triangle| triangle.map(|index| screen.clip_of(positions[index as usize])));
        corners.all(|corners| {
            scalar::is_off_screen(screen, corners) || self.hides(&screen.footprint(scalar::project(screen, corners)))
        })
    }

    /// Calls `keep` with the index of each triangle that may give a pixel: one that is on the screen, has a sample
    /// within its rectangle, and is not hidden.
    pub fn sift(&self, positions: &[Vec3], triangles: &[[u32; 3]], mut keep: impl FnMut(usize)) {
        let screen = &self.screen;
        if let Some(instructions) = self.instructions {
            return vector::sift(instructions, &self.tiles, screen, positions, triangles, keep);
        }
        for (index, triangle) in triangles.iter().enumerate() {
            let corners = triangle.map(|index| screen.clip_of(positions[index as usize]));
            let projected = scalar::project(screen, corners);
            let is_missed = projected.is_some_and(|bounds| screen.misses_samples(&bounds));
            if !(scalar::is_off_screen(screen, corners) || is_missed || self.hides(&screen.footprint(projected))) {
                keep(index);
            }
        }
    }

    /// Whether every cell of the footprint is wholly covered by something nearer.
    pub(super) fn hides(&self, footprint: &Footprint) -> bool {
        if let Some(instructions) = self.instructions {
            return vector::hides(instructions, &self.tiles, &self.screen, footprint);
        }
        let [first, last] = footprint.cells;
        (first.y..=last.y).all(|y| (first.x..=last.x).all(|x| self.depth(IVec2::new(x, y)) > footprint.nearest))
    }

    /// The cells across and down, and how many of them the picture spans.
    pub fn cells(&self) -> Vec2 {
        self.screen.half * 2.0 * Vec2::new(1.0, self.screen.rows_per_pixel) / CELL.as_vec2()
    }

    /// The `1/w` behind which a cell hides everything.
    pub fn depth(&self, cell: IVec2) -> f32 {
        let (tile, within) = (cell / (TILE / CELL), cell % (TILE / CELL));
        self.tiles[(tile.y * self.screen.tiles.x + tile.x) as usize].whole[(within.y * 4 + within.x) as usize]
    }
}

impl PartialEq for OcclusionBuffer {
    fn eq(&self, other: &Self) -> bool {
        self.tiles == other.tiles
    }
}
