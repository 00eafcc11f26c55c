//! Drawing occluders with plain loops: the definition of what `vector` must compute, bit for bit.

use super::clip::{clip, is_inside};
use super::screen::{CELL, CELL_X, CELL_Y, SUBPIXELS, Screen, Setup, TILE, Tile};
use crate::geometry::Aabb;
use glam::{Vec2, Vec3};

pub(super) fn draw(tiles: &mut [Tile], screen: &Screen, positions: &[Vec3], triangles: &[[u32; 3]]) -> usize {
    let mut drawn = 0;
    for triangle in triangles {
        let corners = triangle.map(|index| screen.clip_of(positions[index as usize]));
        if is_off_screen(screen, corners) {
            continue;
        }
        if corners.iter().all(|&corner| is_inside(screen, corner)) {
            drawn += set_up(screen, corners, screen.least_double_area)
                .map(|setup| fill(tiles, screen, &setup))
                .iter()
                .count();
        } else {
            clipped_setups(screen, corners).for_each(|setup| fill(tiles, screen, &setup));
            drawn += 1;
        }
    }
    drawn
}

/// `near` lies a little past the real near plane, so only what is well before it counts as off.
pub(super) fn is_off_screen(screen: &Screen, corners: [Vec3; 3]) -> bool {
    let all = |is_outside: &dyn Fn(Vec3) -> bool| corners.into_iter().all(is_outside);
    all(&|p| p.z < screen.near / 2.0)
        || all(&|p| p.x > p.z)
        || all(&|p| -p.x > p.z)
        || all(&|p| p.y > p.z)
        || all(&|p| -p.y > p.z)
}

/// Every piece is kept however thin it is, since leaving one out would crack a large occluder.
pub(super) fn clipped_setups(screen: &Screen, corners: [Vec3; 3]) -> impl Iterator<Item = Setup> {
    clip(screen, corners).filter_map(|piece| set_up(screen, piece, 0.0))
}

/// Pixels from the top left, and `1/w`.
fn to_pixels(screen: &Screen, clip: Vec3) -> Vec3 {
    let depth = 1.0 / clip.z;
    Vec3::new((1.0 + clip.x * depth) * screen.half.x, (1.0 - clip.y * depth) * screen.half.y, depth)
}

fn set_up(screen: &Screen, corners: [Vec3; 3], least_double_area: f32) -> Option<Setup> {
    let snap = |pixels: f32| (pixels * SUBPIXELS).round_ties_even() * (1.0 / SUBPIXELS);
    let [mut a, mut b, mut c] = corners.map(|corner| {
        let pixel = to_pixels(screen, corner);
        Vec3::new(snap(pixel.x), snap(pixel.y) * screen.rows_per_pixel, pixel.z)
    });
    let (ab, ac) = (b - a, c - a);
    // With y pointing down, a front face has a negative area.
    let double_area = ab.x * ac.y - ac.x * ab.y;
    let size = if screen.one_sided { -double_area } else { double_area.abs() };
    if size <= least_double_area {
        return None;
    }
    let gradient = Vec2::new(ab.z * ac.y - ac.z * ab.y, ac.z * ab.x - ab.z * ac.x) / double_area;

    let order = |upper: &mut Vec3, lower: &mut Vec3| {
        if lower.y < upper.y {
            std::mem::swap(upper, lower);
        }
    };
    order(&mut a, &mut b);
    order(&mut b, &mut c);
    order(&mut a, &mut b);
    let (min, max) = (a.min(b).min(c), a.max(b).max(c));
    let across_cell = (gradient * CELL.as_vec2()).min(Vec2::ZERO);
    Some(Setup {
        top: a.truncate(),
        middle: b.truncate(),
        bottom_y: c.y,
        slopes: [c - a, b - a, c - b].map(|edge| edge.x / edge.y),
        left: min.x,
        right: max.x,
        depth: a.z + (across_cell.x + across_cell.y),
        gradient,
        furthest: min.z,
        nearest: max.z,
    })
}

fn fill(tiles: &mut [Tile], screen: &Screen, setup: &Setup) {
    for band in screen.tile_range(1, setup.top.y, setup.bottom_y) {
        let top = (band * TILE.y) as f32;
        let spans: [[i32; 2]; 8] =
            std::array::from_fn(|row| span(setup, top + (row as f32 + 0.5), screen.sample_x[row]));
        let covered = || spans.iter().filter(|[start, end]| start < end);
        let (Some(start), Some(end)) = (covered().map(|span| span[0]).min(), covered().map(|span| span[1]).max())
        else {
            continue;
        };
        for column in screen.tile_range(0, start as f32, end as f32 - 1.0) {
            let left = column * TILE.x;
            let from = |x: i32| u32::MAX.checked_shl((x - left).max(0) as u32).unwrap_or(0);
            let rows = spans.map(|[start, end]| (from(start) & !from(end)).to_le_bytes());
            let tile = &mut tiles[(band * screen.tiles.x + column) as usize];
            for cell in 0..8 {
                let cover = u32::from_le_bytes(std::array::from_fn(|row| rows[cell / 4 * 4 + row][cell % 4]));
                let at_row = setup.depth + (CELL_Y[cell] + (top - setup.top.y)) * setup.gradient.y;
                let depth = at_row + (CELL_X[cell] + (left as f32 - setup.top.x)) * setup.gradient.x;
                merge(tile, cell, cover, depth.max(setup.furthest).min(setup.nearest));
            }
        }
    }
}

/// The first sample of a row that is covered, and the first after it that is not. Both triangles
/// on an edge compute the same number for it, so they leave no crack.
fn span(setup: &Setup, y: f32, sample_x: f32) -> [i32; 2] {
    if y < setup.top.y || y >= setup.bottom_y {
        return [0, 0];
    }
    let along = |from: Vec2, slope: f32| from.x + (y - from.y) * slope;
    let long = along(setup.top, setup.slopes[0]);
    let short =
        if y < setup.middle.y { along(setup.top, setup.slopes[1]) } else { along(setup.middle, setup.slopes[2]) };
    [long.min(short), long.max(short)].map(|x| (x - sample_x).ceil() as i32)
}

/// A cell has room for one partial layer. Once that covers the cell, it becomes the whole cell's depth.
fn merge(tile: &mut Tile, cell: usize, cover: u32, depth: f32) {
    let (whole, part, mask) = (&mut tile.whole[cell], &mut tile.part[cell], &mut tile.mask[cell]);
    if cover == 0 || depth <= *whole {
        return;
    }
    if cover == u32::MAX {
        *whole = depth;
    } else {
        // A layer that is much further than the triangle would only drag it back.
        if depth - *part > *part - *whole {
            (*part, *mask) = (f32::INFINITY, 0);
        }
        (*part, *mask) = (part.min(depth), *mask | cover);
        if *mask == u32::MAX {
            *whole = *part;
        }
    }
    if *part <= *whole {
        (*part, *mask) = (f32::INFINITY, 0);
    }
}

/// The box round clip-space corners in pixels and `1/w`, unless one is nearer than the near plane.
pub(super) fn project<const N: usize>(screen: &Screen, corners: [Vec3; N]) -> Option<Aabb> {
    corners
        .iter()
        .all(|corner| corner.z >= screen.near)
        .then(|| Aabb::around(corners.map(|corner| to_pixels(screen, corner))))
}
