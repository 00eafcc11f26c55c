//! A sun's shadow maps: cascades. The first covers the level, and each further one a third as much round the eye.
//!
//! They depend on where the camera is and not on where it looks, and move in steps of whole texels. So shadows do not
//! shimmer, and a map is redrawn only after a step.

use super::shadows::{ShadowLayer, ShadowMap, map_axes};
use crate::camera::{ClipDepth, View};
use crate::geometry::{Aabb, Sphere};
use glam::camera::rh::view::look_to_mat4;
use glam::{Mat4, UVec2, Vec3, Vec3Swizzles};

/// The most suns that cast shadows, and the most cascades of each.
pub const SHADOWED_SUNS: usize = 3;
pub const CASCADES: usize = 6;
pub const CASCADE_TEXELS: u32 = 2048;
/// The side of one cascade over that of the next.
pub const CASCADE_RATIO: f32 = 3.0;
/// A cascade serves the points that are nearer to the eye than this share of half its side.
pub const CASCADE_REACH: f32 = 0.86;
/// It moves in steps of this share of half its side, which leaves that much round the eye.
const STEP: f32 = 0.25;

/// One map: a box along the sun's direction.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cascade {
    pub center: Vec3,
    pub half_side: f32,
    pub half_depth: f32,
    pub direction: Vec3,
}

impl Cascade {
    /// Those of a sun that shines along `direction` on `level`. There is nothing within `clearance` of the eye.
    pub fn all(direction: Vec3, level: &Aabb, eye: Vec3, clearance: f32) -> impl Iterator<Item = Self> {
        let axes = map_axes(direction);
        // A little more, for the filter and for a level that is flat.
        let half = axes.transpose().abs() * level.size() / 2.0 + level.size().length() / 100.0;
        let whole = Self { center: level.center(), half_side: half.xy().max_element(), half_depth: half.z, direction };
        let finer = (1..CASCADES as i32).map(move |index| {
            let half_side = whole.half_side / CASCADE_RATIO.powi(index);
            let steps = ((axes.transpose() * (eye - whole.center)).xy() / (STEP * half_side)).round();
            Self { center: whole.center + axes * (steps * STEP * half_side).extend(0.0), half_side, ..whole }
        });
        [whole].into_iter().chain(finer.take_while(move |cascade| CASCADE_REACH * cascade.half_side > clearance))
    }

    fn map(&self, layer: u32) -> ShadowMap {
        let rotation = look_to_mat4(self.center, self.direction, map_axes(self.direction).y_axis);
        // Depth is reversed: 1 on the sun's side.
        let scale = Vec3::new(self.half_side, self.half_side, 2.0 * self.half_depth).recip();
        let projection = Mat4::from_translation(Vec3::Z * 0.5) * Mat4::from_scale(scale);
        let view = View::with_depth(rotation, projection, UVec2::splat(CASCADE_TEXELS), ClipDepth::OneToZero);
        // Seen from this far off, the error that a simplified caster may have is nearly even.
        let distance = 64.0 * self.half_depth;
        ShadowMap {
            layer: ShadowLayer::Cascade(layer),
            view,
            culling_view: view,
            range: Sphere { center: self.center - self.direction * distance, radius: f32::INFINITY },
            texel_per_distance: 2.0 * self.half_side / CASCADE_TEXELS as f32 / distance,
        }
    }
}

#[derive(Clone, Copy, Debug)]
struct CachedCascade {
    cascade: Cascade,
    is_simplified: bool,
}

/// Remembers what each layer holds.
#[derive(Debug, Default)]
pub struct CascadeCache {
    layers: Vec<Option<CachedCascade>>,
}

impl CascadeCache {
    pub fn layer_count(&self) -> usize {
        self.layers.len()
    }

    pub fn invalidate(&mut self) {
        self.layers.fill(None);
    }

    pub fn invalidate_layer(&mut self, layer: u32) {
        self.layers[layer as usize] = None;
    }

    /// Lists the maps that must be redrawn for each layer to hold what is `wanted` in it.
    pub fn update(&mut self, wanted: &[Option<Cascade>], is_simplified: bool, maps: &mut Vec<ShadowMap>) {
        let needed = wanted.iter().rposition(Option::is_some).map_or(0, |last| last + 1);
        if needed > self.layers.len() {
            self.layers = vec![None; needed];
        }
        for ((layer, held), &wanted) in (0..).zip(&mut self.layers).zip(wanted) {
            let Some(cascade) = wanted else { continue };
            if !held.is_some_and(|held| held.cascade == cascade && (is_simplified || !held.is_simplified)) {
                *held = Some(CachedCascade { cascade, is_simplified });
                maps.push(cascade.map(layer));
            }
        }
    }
}
