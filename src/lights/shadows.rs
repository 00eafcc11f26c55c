//! Which point lights and spots get shadow maps, and which of those maps must be redrawn.

use super::falloff::{Attenuation, FrameLight, Shadow};
use super::volume::LightVolume;
use crate::camera::View;
use crate::geometry::{Frustum, Sphere};
use glam::camera::rh::proj::directx::{perspective, perspective_infinite_reverse};
use glam::camera::rh::view::look_to_mat4;
use glam::{Mat3, UVec2, Vec3};

/// The most lights that cast shadows in one frame.
pub const SHADOW_BUDGET: usize = 24;
/// The side of a cube face, in texels.
pub const FACE_TEXELS: u32 = 512;
/// The tangent of half a face's field of view: over 45°, to leave the filter room at the edges.
pub const FACE_SPREAD: f32 = 1.02;
/// A face's near plane, as a share of the light's range.
pub const FACE_NEAR: f32 = 1.0 / 2048.0;
/// A physical light reaches this many times as far as a ranged one that looks like it.
const PHYSICAL_REACH: f32 = 16.0;
/// A spot has one map in place of six if the cosine of its cone is at least this.
const NARROW: f32 = 0.64;
/// A shadow is at full strength once its light scores this many times the best light without one.
const FADE_RATIO: f32 = 1.3;
/// However close the scores are, the fade leaves this many shadows at full strength.
const UNFADED: usize = 16;

/// Where a map is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ShadowLayer {
    /// A light's slot has six.
    Face(u32),
    Cascade(u32),
}

/// A map to redraw.
#[derive(Clone, Copy, Debug)]
pub struct ShadowMap {
    pub layer: ShadowLayer,
    pub view: View,
    /// The same, ending a little past the light's range.
    pub culling_view: View,
    /// Round the light.
    pub range: Sphere,
    /// The side of a texel, one unit from the light.
    pub texel_per_distance: f32,
}

/// A light whose maps are to be redrawn.
#[derive(Clone, Copy, Debug)]
pub struct ShadowCube {
    pub slot: u32,
    volume: LightVolume,
    near: f32,
}

/// What a frame asks of its shadow maps.
#[derive(Clone, Copy, Debug)]
pub struct ShadowOptions {
    /// Whether a map of simplified casters will do.
    pub is_simplified: bool,
    /// The most cubes that are redrawn for lights that stand still. The others wait for a later frame.
    pub most_new_cubes: usize,
}

#[derive(Clone, Copy, Debug)]
struct CachedCube {
    volume: LightVolume,
    is_simplified: bool,
}

/// Remembers what each map holds. A map is found by its light's volume, so it serves until the light moves.
#[derive(Debug, Default)]
pub struct ShadowCache {
    slots: Vec<Option<CachedCube>>,
    /// The cubes that this frame must redraw.
    pub cubes: Vec<ShadowCube>,
    /// Whether some light's map has been left for a later frame.
    pub is_behind: bool,
    ranking: Vec<RankedLight>,
}

#[derive(Debug)]
struct RankedLight {
    light: usize,
    score: f32,
}

impl ShadowCache {
    /// How many cube maps there are.
    pub fn slot_count(&self) -> usize {
        self.slots.len()
    }

    /// Forgets every map, as when the casters change.
    pub fn invalidate(&mut self) {
        self.slots.fill(None);
    }

    /// Forgets a map that was planned but not drawn.
    pub fn invalidate_slot(&mut self, slot: u32) {
        self.slots[slot as usize] = None;
    }

    /// Gives the lights that matter most a shadow.
    pub fn update(&mut self, lights: &mut [FrameLight], view: &View, options: ShadowOptions) {
        let shadowed = (0..lights.len()).filter(|&light| lights[light].casts_shadow);
        let slots_needed = shadowed.clone().count().min(SHADOW_BUDGET);
        if slots_needed > self.slots.len() {
            self.slots = vec![None; slots_needed];
        }

        let (frustum, ranking) = (view.frustum(), &mut self.ranking);
        ranking.clear();
        ranking.extend(shadowed.map(|light| RankedLight { light, score: score(&lights[light], view.eye(), &frustum) }));
        ranking.retain(|ranked| ranked.score > 0.0);
        ranking.sort_unstable_by(|a, b| b.score.total_cmp(&a.score).then(a.light.cmp(&b.light)));
        let cut_off = ranking.get(SHADOW_BUDGET).map_or(0.0, |ranked| ranked.score);
        let full = ranking.get(UNFADED - 1).map_or(0.0, |ranked| ranked.score).min(cut_off * FADE_RATIO);
        ranking.truncate(SHADOW_BUDGET);

        self.cubes.clear();
        self.is_behind = false;
        let mut new_cubes = 0;
        for ranked in &self.ranking {
            let FrameLight { volume, attenuation, is_hidden, .. } = lights[ranked.light];
            // Hidden lights keep their rank and their old maps, so that occlusion changes no other light's shadow.
            if is_hidden {
                continue;
            }
            let shrink = if attenuation == Attenuation::Physical { PHYSICAL_REACH } else { 1.0 };
            let near = volume.sphere.radius * FACE_NEAR / shrink;
            let find = |is_it: &dyn Fn(Option<CachedCube>) -> bool| self.slots.iter().position(|&held| is_it(held));
            let mut slot = find(&|held| held.is_some_and(|held| held.volume == volume));
            let is_current =
                slot.and_then(|slot| self.slots[slot]).is_some_and(|held| options.is_simplified || !held.is_simplified);
            if !is_current && (lights[ranked.light].moves || new_cubes < options.most_new_cubes) {
                new_cubes += usize::from(!lights[ranked.light].moves);
                let is_wanted =
                    |held: CachedCube| self.ranking.iter().any(|other| lights[other.light].volume == held.volume);
                let unwanted = || find(&|held| !held.is_some_and(is_wanted));
                let free = slot.or_else(|| find(&|held| held.is_none())).or_else(unwanted);
                let free = *slot.insert(free.expect("there are as many slots as chosen lights"));
                self.slots[free] = Some(CachedCube { volume, is_simplified: options.is_simplified });
                self.cubes.push(ShadowCube { slot: free as u32, volume, near });
            } else {
                self.is_behind |= !is_current;
            }
            let Some(slot) = slot else { continue };
            let fade = if ranked.score >= full { 1.0 } else { (ranked.score - cut_off) / (full - cut_off) };
            lights[ranked.light].shadow =
                Some(Shadow { slot: slot as u32, strength: fade * fade * (3.0 - 2.0 * fade), near });
        }
    }
}

/// Roughly the light that a light adds to the picture. It is continuous in the positions of the light
/// and the camera, and falls to zero as the light's sphere leaves the frustum, so no shadow pops.
fn score(light: &FrameLight, eye: Vec3, frustum: &Frustum) -> f32 {
    let Sphere { center, radius } = light.volume.sphere;
    let in_view = (1.0 - frustum.distance_outside(center) / radius).clamp(0.0, 1.0);
    light.brightness * in_view / (0.25 + center.distance_squared(eye) / (light.range * light.range))
}

/// Across and up on a map that looks along `axis`, and that axis: `map_axes` in shadows.wgsl.
pub(super) fn map_axes(axis: Vec3) -> Mat3 {
    let across = axis.cross(if axis.y.abs() < 0.875 { Vec3::Y } else { Vec3::Z }).normalize();
    Mat3::from_cols(across, across.cross(axis), axis)
}

impl LightVolume {
    /// For a narrow spot, the tangent of half the field of its one map.
    pub fn map_spread(&self) -> Option<f32> {
        (self.cos_outer >= NARROW).then(|| FACE_SPREAD * (self.sin_outer() / self.cos_outer).max(1e-3))
    }
}

impl ShadowCube {
    /// A narrow spot's one map, or else the faces +X, −X, +Y, −Y, +Z and −Z.
    pub fn maps(&self) -> impl Iterator<Item = ShadowMap> {
        let (range, narrow) = (self.volume.sphere, self.volume.map_spread());
        let spread = narrow.unwrap_or(FACE_SPREAD);
        let map = move |face: u32| {
            let side = Vec3::AXES[face as usize / 2] * if face.is_multiple_of(2) { 1.0 } else { -1.0 };
            let axes = map_axes(if narrow.is_some() { self.volume.axis } else { side });
            let turn = look_to_mat4(range.center, axes.z_axis, axes.y_axis);
            let [view, culling_view] = [
                perspective_infinite_reverse(2.0 * spread.atan(), 1.0, self.near),
                perspective(2.0 * spread.atan(), 1.0, self.near, range.radius * 1.01),
            ]
            .map(|projection| View::from_matrices(turn, projection, UVec2::splat(FACE_TEXELS)));
            let layer = ShadowLayer::Face(self.slot * 6 + face);
            ShadowMap { layer, view, culling_view, range, texel_per_distance: view.focal_length().recip() }
        };
        (0..if narrow.is_some() { 1 } else { 6 }).map(map)
    }
}
