//! From the world to the picture's samples, with clipping.

use super::strip::{CELL, Strip, TILE};
use crate::camera::{Projection, View};
use crate::geometry::{Aabb, ceiling};
use crate::tree::Placement;
use crate::visibility::CullOptions;
use fearless_simd::Level;
use glam::{IVec2, Vec2, Vec3, Vec4};

/// GPUs round vertices to this fraction of a pixel; doing the same gives the same coverage.
pub(super) const SUBPIXELS: f32 = 256.0;
/// Covers that rounding, and the rounding of both processors before it.
const SNAP_MARGIN: f32 = 4.0 / SUBPIXELS;
/// Triangles that reach beyond this many half-screens from the middle are clipped, to keep floats exact.
pub(super) const GUARD_BAND: f32 = 2.0;
/// A box must be this much further than an occluder to be hidden. It covers rounding on both
/// processors, and the renderer's bias of back faces.
const PERSPECTIVE_SLACK: f32 = 1.002;
/// The same as a share of an orthographic camera's whole range: three steps of a 16-bit depth buffer.
const ORTHOGRAPHIC_SLACK: f32 = 1.000_05;
/// An orthographic distance runs from 1 on the near plane to 2 on the far one, and depth is this less the distance.
pub(super) const ORTHOGRAPHIC_HORIZON: f32 = 3.0;
/// Beyond this many pixels a side, floats no longer hold the subpixels.
const LARGEST_SIDE: u32 = 1 << 15;
/// A back face that covers more than this share of the picture is drawn at once.
const LARGE_BACK_FACE: f32 = 1.0 / 32.0;

/// A point in clip space is its x, y and distance. In perspective the distance is w, and depth is `1/w`.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct SampleSpace {
    pub eye: Vec3,
    /// The rows that give a point in clip space from a position relative to the eye.
    pub rows: [Vec4; 3],
    pub is_orthographic: bool,
    pub near: f32,
    pub slack: f32,
    /// Half the picture's size, in pixels.
    pub half: Vec2,
    /// The `x/w` of the left and right edges of the part that is looked at.
    pub sides: [f32; 2],
    pub rows_per_pixel: f32,
    /// Where in its pixel the sample of each of a tile's rows is.
    pub sample_x: [f32; 8],
    /// The sign of a front face's area.
    pub front: f32,
    pub one_sided: bool,
    pub has_lines: bool,
    /// Twice the area, in samples, below which a triangle is left out.
    pub least_double_area: f32,
    /// The same, below which a back face is small.
    pub small_double_area: f32,
    pub instructions: Option<Level>,
}

/// The rectangle round a box or a triangle on the screen.
#[derive(Clone, Copy, Debug)]
pub(super) struct Footprint {
    /// The first and last sample.
    pub samples: [IVec2; 2],
    pub nearest: f32,
}

impl Footprint {
    pub fn area(&self) -> usize {
        let size = (self.samples[1] - self.samples[0] + 1).as_uvec2();
        size.x as usize * size.y as usize
    }
}

impl SampleSpace {
    /// `None` for a view in which nothing can be said to occlude.
    pub fn new(view: &View, options: &CullOptions) -> Option<Self> {
        let is_orthographic = match view.projection() {
            _ if view.size().min_element() == 0 || view.size().max_element() > LARGEST_SIDE => return None,
            Projection::FrustumOnly | Projection::Invalid => return None,
            Projection::Perspective => false,
            Projection::Orthographic { .. } => true,
        };
        let [x, y, distance] = view.picture_rows();
        let (distance, near, slack) = if is_orthographic {
            (distance + Vec4::W, 1.0, ORTHOGRAPHIC_SLACK)
        } else {
            (distance, view.near() * distance.truncate().length(), PERSPECTIVE_SLACK)
        };
        let rows_per_pixel = if options.multisampled { 4.0 } else { 1.0 };
        let pattern = if options.multisampled { [0.375, 0.875, 0.125, 0.625] } else { [0.5; 4] };
        Some(Self {
            eye: view.eye(),
            rows: [x, y, distance],
            is_orthographic,
            // A little past the real near plane: what the GPU may clip must not occlude.
            near: near * slack,
            slack,
            half: view.size().as_vec2() / 2.0,
            sides: [-1.0, 1.0],
            rows_per_pixel,
            sample_x: std::array::from_fn(|row| pattern[row % 4]),
            // A mirror anywhere in the matrices turns the winding round.
            front: x.truncate().cross(y.truncate()).dot(distance.truncate()).signum(),
            one_sided: options.one_sided,
            has_lines: options.has_lines,
            least_double_area: 2.0 * options.smallest_occluder.max(0.0) * rows_per_pixel,
            small_double_area: 2.0 * LARGE_BACK_FACE * view.size().as_vec2().element_product() * rows_per_pixel,
            instructions: options.simd.instructions(),
        })
    }

    /// The same screen, with all that is beside the strip off it.
    pub fn narrowed_to(&self, strip: &Strip) -> Self {
        // A pixel to spare on each side, for rounding.
        let edges = [strip.columns.start * TILE.x - 1, strip.columns.end * TILE.x + 1];
        Self { sides: edges.map(|pixel| (pixel as f32 / self.half.x - 1.0).clamp(-1.0, 1.0)), ..*self }
    }

    /// The same screen, for the positions of a placement's mesh.
    pub fn for_placement(&self, placement: &Placement) -> Self {
        let transform = placement.transform();
        let (linear, origin) = (transform.matrix3.transpose(), self.clip_of(transform.translation));
        Self {
            eye: Vec3::ZERO,
            rows: std::array::from_fn(|row| (linear * self.rows[row].truncate()).extend(origin[row])),
            front: if placement.is_mirrored() { -self.front } else { self.front },
            ..*self
        }
    }

    #[inline(always)]
    pub fn samples(&self) -> Vec2 {
        self.half * 2.0 * Vec2::new(1.0, self.rows_per_pixel)
    }

    pub fn tiles(&self) -> IVec2 {
        (self.samples().as_ivec2() + TILE - 1) / TILE
    }

    pub fn cells(&self) -> Vec2 {
        self.samples() / CELL.as_vec2()
    }

    #[inline(always)]
    pub fn clip_of(&self, position: Vec3) -> Vec3 {
        Vec3::from_array(self.rows.map(|row| row.truncate().dot(position - self.eye) + row.w))
    }

    #[inline(always)]
    pub fn w_of(&self, clip: Vec3) -> f32 {
        if self.is_orthographic { 1.0 } else { clip.z }
    }

    /// A number that is not negative, and rises with the distance of a box's nearest point.
    #[inline]
    pub fn remoteness(&self, bounds: &Aabb) -> f32 {
        if !self.is_orthographic {
            return bounds.distance_squared(self.eye);
        }
        let is_away = self.rows[2].truncate().cmpge(Vec3::ZERO);
        self.clip_of(Vec3::select(is_away, bounds.min, bounds.max)).z.max(0.0)
    }

    /// From a box in pixels and depth. Without one, the thing reaches the near plane and may be anywhere.
    #[inline(always)]
    pub fn footprint(&self, projected: Option<Aabb>) -> Footprint {
        let last = self.samples() - 1.0;
        let Some(Aabb { min, max }) = projected else {
            return Footprint { samples: [IVec2::ZERO, last.as_ivec2()], nearest: f32::INFINITY };
        };
        let sample = |pixel: Vec3| Vec2::new(pixel.x, pixel.y * self.rows_per_pixel).max(Vec2::ZERO).min(last);
        Footprint { samples: [sample(min).as_ivec2(), sample(max).as_ivec2()], nearest: max.z * self.slack }
    }

    /// Like [`footprint`](Self::footprint), but only the samples within the box and not all the pixels that it touches.
    /// `None` if there are none, even once its corners are snapped.
    pub fn tight_footprint(&self, projected: Option<Aabb>) -> Option<Footprint> {
        let (loose, [lowest, highest]) = (self.footprint(projected), self.sample_x_range());
        let Some(Aabb { min, max }) = projected.filter(|_| !self.has_lines) else { return Some(loose) };
        let first = Vec2::new(min.x - highest, (min.y - SNAP_MARGIN) * self.rows_per_pixel - 0.5);
        let first = ceiling(first).as_vec2();
        let last =
            Vec2::new(max.x - lowest, (max.y + SNAP_MARGIN) * self.rows_per_pixel - 0.5).min(self.samples() - 1.0);
        (!first.cmpgt(last).any()).then(|| Footprint { samples: [first.as_ivec2(), last.as_ivec2()], ..loose })
    }

    /// Whether a box in pixels lies between the middles of two rows or columns, even once its corners are snapped.
    #[inline(always)]
    pub fn misses_samples(&self, Aabb { min, max }: &Aabb) -> bool {
        /// SwiftShader snaps to sixteenths, and a triangle that is wrongly dropped leaves a hole.
        const MARGIN: f32 = 1.0 / 32.0 + SNAP_MARGIN;
        let (first, last) = ((min.truncate() - (0.5 + MARGIN)).ceil(), max.truncate() - (0.5 - MARGIN));
        self.rows_per_pixel == 1.0 && first.cmpgt(last).any()
    }

    /// The lowest and highest of `sample_x`, spread a little for the rounding of an edge.
    #[inline(always)]
    pub fn sample_x_range(&self) -> [f32; 2] {
        let spread = if self.rows_per_pixel == 1.0 { 0.0 } else { 0.375 } + SNAP_MARGIN;
        [0.5 - spread, 0.5 + spread]
    }
}

/// Each of the five planes can add a corner.
const MAX_CORNERS: usize = 8;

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
    let mut corners = [glam::DVec3::ZERO; MAX_CORNERS];
    corners[..3].copy_from_slice(&triangle.map(|corner| corner.as_dvec3()));
    let mut count = if triangle.iter().all(|corner| corner.is_finite()) { 3 } else { 0 };
    for plane in planes.map(|plane| plane.as_dvec4()) {
        let before = corners;
        let distances = before.map(|corner| plane.dot(corner.extend(1.0)));
        let sides = std::mem::take(&mut count);
        let mut keep = |corner| {
            corners[count.min(MAX_CORNERS - 1)] = corner;
            count = MAX_CORNERS.min(count + 1);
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
