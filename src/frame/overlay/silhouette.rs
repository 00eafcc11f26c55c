//! The selection's silhouette: the edge of the pixels that it covers, whatever is in front of it.

use super::canvas::{Canvas, Color};
use crate::camera::View;
use crate::frame::raster::SampleGrid;
use crate::world::{Selection, World};
use glam::{IVec2, UVec2, Vec2};

/// Along the picture's longer side.
const SAMPLES: f32 = 800.0;
/// Beyond this many triangles, a piece counts as its box.
const MAX_TRIANGLES: usize = 300_000;
/// So does one that spans no more than this many samples.
const SPECK: f32 = 4.0;

pub(super) fn draw(canvas: &mut Canvas, world: &World, selection: &Selection, view: &View, color: Color) {
    let (grid, frustum) = (SampleGrid::new(view, SAMPLES, false), view.frustum());
    let (size, cell) = (grid.size, canvas.size / grid.size.as_vec2());
    let mut is_covered = vec![false; size.element_product() as usize];
    let mut cover = |corners| {
        grid.scan(corners, |span| {
            is_covered[(span.y * size.x) as usize..][span.columns.start as usize..span.columns.end as usize].fill(true)
        })
    };
    let mut room = MAX_TRIANGLES;
    for (placed, triangles) in selection.pieces(world).filter(|(_, triangles)| !triangles.is_empty()) {
        let bounds = placed.index.map_or(selection.bounds, |_| placed.bounds(&placed.mesh.forest.bounds()));
        let is_speck =
            bounds.size().length() * view.focal_length() < SPECK * cell.y * bounds.center().distance(view.eye());
        if frustum.excludes(&bounds) {
        } else if is_speck || triangles.len() > room {
            let corners = bounds.corners().map(|corner| grid.project(corner));
            BOX_FACES
                .iter()
                .flat_map(|&[a, b, c, d]| [[a, b, c], [a, c, d]])
                .for_each(|face| cover(face.map(|at| corners[at])));
        } else {
            room -= triangles.len();
            triangles.iter().for_each(|&indices| cover(placed.triangle(indices).0.map(|corner| grid.project(corner))));
        }
    }
    let covers = |at: IVec2| {
        let at = at.clamp(IVec2::ZERO, size.as_ivec2() - 1).as_uvec2();
        // The grid's rows go up, and the canvas's down.
        is_covered[((size.y - 1 - at.y) * size.x + at.x) as usize]
    };
    // The line lies just outside, and so hides nothing of it.
    canvas.grid(Vec2::ZERO, cell, size, |at: UVec2| {
        let (at, sides) = (at.as_ivec2(), [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y]);
        if !covers(at) && sides.into_iter().any(|side| covers(at + side)) { color } else { [0; 4] }
    });
}

/// By the order of a box's corners.
const BOX_FACES: [[usize; 4]; 6] = [[0, 1, 3, 2], [4, 5, 7, 6], [0, 1, 5, 4], [2, 3, 7, 6], [0, 2, 6, 4], [1, 3, 7, 5]];
