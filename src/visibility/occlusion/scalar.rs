//! Drawing and testing with plain loops: the definition of what `vector` must compute, bit for bit.

use super::screen::{Footprint, ORTHOGRAPHIC_HORIZON, SUBPIXELS, SampleSpace, clip, is_inside};
use super::strip::{CELL, CELL_X, CELL_Y, Strip, TILE, Tile};
use crate::geometry::Aabb;
use glam::{IVec2, Vec2, Vec3};

/// A triangle ready to be drawn, in samples, with its corners from top to bottom.
#[derive(Clone, Copy)]
pub(super) struct Setup {
    pub top: Vec2,
    pub middle: Vec2,
    /// The rows of samples that it covers: the first, and the one after the last.
    pub rows: [i32; 2],
    /// The same for the columns of samples that it may cover.
    pub columns: [i32; 2],
    /// The change in x for each row, from top to bottom, top to middle and middle to bottom.
    pub slopes: [f32; 3],
    /// Depth at `top`, lowered so that the plane gives a cell's furthest depth at its first corner.
    pub depth: f32,
    pub gradient: Vec2,
    pub furthest: f32,
    pub nearest: f32,
}

/// Where triangles go, and how much has been drawn.
pub(super) struct Target<'a> {
    pub strip: &'a mut Strip,
    pub triangles: usize,
    /// The tiles in the rectangles round the triangles.
    pub tiles: usize,
}

/// Which triangles a call draws.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum OccluderFaces {
    All,
    AllButSmallBacks,
    SmallBacks,
}

/// Triangles are dealt to eight lanes in turn. This is the middle of each lane's largest back face, in samples.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct BackFaceSamples {
    pub x: [f32; 8],
    pub y: [f32; 8],
    pub depth: [f32; 8],
    /// Zero where there is none.
    pub area: [f32; 8],
}

pub(super) fn draw(
    target: &mut Target,
    screen: &SampleSpace,
    positions: &[Vec3],
    triangles: &[[u32; 3]],
    faces: OccluderFaces,
) -> BackFaceSamples {
    let mut backs = BackFaceSamples::default();
    for (lane, triangle) in (0..8).cycle().zip(triangles) {
        let corners = triangle.map(|index| screen.clip_of(positions[index as usize]));
        if is_off_screen(screen, corners) {
            continue;
        }
        if !corners.iter().all(|&corner| is_inside(screen, corner)) {
            if faces != OccluderFaces::SmallBacks {
                clipped_setups(screen, corners).for_each(|setup| fill(target, screen, &setup));
                target.triangles += 1;
            }
            continue;
        }
        let corners = corners.map(|corner| to_samples(screen, corner));
        let (signed_area, setup) = (double_area(corners) * screen.front, set_up(screen, corners));
        let has_samples = setup.rows[0] < setup.rows[1] && setup.columns[0] < setup.columns[1];
        if !has_samples || drawn_size(screen, signed_area) <= screen.least_double_area {
            continue;
        }
        let is_small_back = signed_area < 0.0 && -signed_area < screen.small_double_area;
        if faces == OccluderFaces::All || is_small_back == (faces == OccluderFaces::SmallBacks) {
            fill(target, screen, &setup);
            target.triangles += 1;
        } else if is_small_back && -signed_area > backs.area[lane] {
            let middle = (corners[0] + corners[1] + corners[2]) * (1.0 / 3.0);
            [backs.x[lane], backs.y[lane], backs.depth[lane], backs.area[lane]] =
                middle.extend(-signed_area).to_array();
        }
    }
    backs
}

/// `near` lies a little past the real near plane, so only what is well before it counts as off.
pub(super) fn is_off_screen(screen: &SampleSpace, corners: [Vec3; 3]) -> bool {
    let all = |is_outside: &dyn Fn(Vec3, f32) -> bool| corners.into_iter().all(|p| is_outside(p, screen.w_of(p)));
    all(&|p, _| p.z < screen.near / 2.0)
        || all(&|p, w| p.x < w * screen.sides[0])
        || all(&|p, w| p.x > w * screen.sides[1])
        || all(&|p, w| p.y > w)
        || all(&|p, w| -p.y > w)
}

/// Every part is kept however thin it is, since leaving one out would crack a large occluder.
pub(super) fn clipped_setups(screen: &SampleSpace, corners: [Vec3; 3]) -> impl Iterator<Item = Setup> {
    let parts = clip(screen, corners).map(|part| part.map(|corner| to_samples(screen, corner)));
    parts.filter(|&part| drawn_size(screen, double_area(part) * screen.front) > 0.0).map(|part| set_up(screen, part))
}

/// Pixels from the top left, and depth.
fn to_pixels(screen: &SampleSpace, clip: Vec3) -> Vec3 {
    let scale = 1.0 / screen.w_of(clip);
    let depth = if screen.is_orthographic { ORTHOGRAPHIC_HORIZON - clip.z } else { scale };
    Vec3::new((1.0 + clip.x * scale) * screen.half.x, (1.0 - clip.y * scale) * screen.half.y, depth)
}

fn to_samples(screen: &SampleSpace, clip: Vec3) -> Vec3 {
    let snap = |pixels: f32| (pixels * SUBPIXELS).round_ties_even() * (1.0 / SUBPIXELS);
    let pixel = to_pixels(screen, clip);
    Vec3::new(snap(pixel.x), snap(pixel.y) * screen.rows_per_pixel, pixel.z)
}

fn double_area([a, b, c]: [Vec3; 3]) -> f32 {
    (b - a).truncate().perp_dot((c - a).truncate())
}

/// From twice a triangle's area, which is positive for a front face.
fn drawn_size(screen: &SampleSpace, signed_area: f32) -> f32 {
    if screen.one_sided { signed_area } else { signed_area.abs() }
}

fn set_up(screen: &SampleSpace, corners: [Vec3; 3]) -> Setup {
    let ([mut a, mut b, mut c], double_area) = (corners, double_area(corners));
    let (ab, ac) = (b - a, c - a);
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
    let [lowest, highest] = screen.sample_x_range();
    Setup {
        top: a.truncate(),
        middle: b.truncate(),
        rows: [a.y, c.y].map(|y| (y - 0.5).ceil() as i32),
        columns: [min.x - highest, max.x - lowest].map(|x| x.ceil() as i32),
        slopes: [c - a, b - a, c - b].map(|edge| edge.x / edge.y),
        depth: a.z + (across_cell.x + across_cell.y),
        gradient,
        furthest: min.z,
        nearest: max.z,
    }
}

fn fill(target: &mut Target, screen: &SampleSpace, setup: &Setup) {
    let bands = target.strip.bands_over(setup.rows[0], setup.rows[1] - 1);
    let columns = target.strip.columns_over(setup.columns[0], setup.columns[1] - 1);
    target.tiles += bands.len() * columns.len();
    for band in bands {
        let top = (band * TILE.y) as f32;
        let spans: [[i32; 2]; 8] =
            std::array::from_fn(|row| span(setup, band * TILE.y + row as i32, screen.sample_x[row]));
        for column in columns.clone() {
            let (left, tile) = (column * TILE.x, target.strip.tile_mut(band, column));
            let from = |x: i32| u32::MAX.checked_shl((x - left).max(0) as u32).unwrap_or(0);
            let rows = spans.map(|[start, end]| (from(start) & !from(end)).to_le_bytes());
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
fn span(setup: &Setup, row: i32, sample_x: f32) -> [i32; 2] {
    if row < setup.rows[0] || row >= setup.rows[1] {
        return [0, 0];
    }
    let y = row as f32 + 0.5;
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

/// The box round clip-space corners in pixels and depth, unless one is nearer than the near plane.
pub(super) fn project<const N: usize>(screen: &SampleSpace, corners: [Vec3; N]) -> Option<Aabb> {
    corners
        .iter()
        .all(|corner| corner.z >= screen.near)
        .then(|| Aabb::around(corners.map(|corner| to_pixels(screen, corner))))
}

pub(super) fn hides(strips: &[Strip], footprint: &Footprint) -> bool {
    let [first, last] = footprint.samples.map(|sample| sample / CELL);
    let mut cells = (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| IVec2::new(x, y)));
    cells.all(|cell| {
        strips.iter().filter_map(|strip| strip.cell_depth(cell * CELL)).all(|depth| depth > footprint.nearest)
    })
}
