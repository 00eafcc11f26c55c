//! Which lights get a shadow map, and which of those maps must be redrawn.

use super::falloff::{FrameLight, Shadow};
use crate::camera::View;
use crate::geometry::{Frustum, Sphere};
use glam::camera::rh::proj::directx::{perspective, perspective_infinite_reverse};
use glam::camera::rh::view::look_to_mat4;
use glam::{Mat4, UVec2, Vec3};

/// The most lights that cast shadows in one frame.
pub const SHADOW_BUDGET: usize = 24;
/// The side of a cube face, in texels.
pub const FACE_TEXELS: u32 = 512;
/// The tangent of half a face's field of view: over 45°, to leave the filter room at the edges.
pub const FACE_SPREAD: f32 = 1.02;
/// A face's near plane, as a share of the light's range.
pub const FACE_NEAR: f32 = 1.0 / 2048.0;
/// A shadow is at full strength once its light scores this many times the best light without one.
const FADE_RATIO: f32 = 1.3;
/// However close the scores are, the fade leaves this many shadows at full strength.
const UNFADED: usize = 16;

/// A cube map to redraw.
#[derive(Clone, Copy, Debug)]
pub struct ShadowCube {
    pub slot: u32,
    pub sphere: Sphere,
}

/// What a frame asks of its shadow maps.
#[derive(Clone, Copy, Debug)]
pub struct ShadowOptions {
    /// Whether a map of simplified casters will do.
    pub is_draft: bool,
    /// The most cubes that are redrawn for lights that stand still. The others wait for a later frame.
    pub most_new_cubes: usize,
}

#[derive(Clone, Copy, Debug)]
struct CachedCube {
    sphere: Sphere,
    is_draft: bool,
}

/// Remembers what each map holds. A map is found by its light's sphere, so it is redrawn only when the light moves.
#[derive(Debug, Default)]
pub struct ShadowCache {
    slots: Vec<Option<CachedCube>>,
    /// The cubes that this frame must redraw.
    pub cubes: Vec<ShadowCube>,
    /// Whether some light's map has been left for a later frame.
    pub is_behind: bool,
}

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

        let frustum = view.frustum();
        let mut ranking: Vec<_> =
            shadowed.map(|light| RankedLight { light, score: score(&lights[light], view.eye(), &frustum) }).collect();
        ranking.retain(|ranked| ranked.score > 0.0);
        ranking.sort_by(|a, b| b.score.total_cmp(&a.score));
        let cut_off = ranking.get(SHADOW_BUDGET).map_or(0.0, |ranked| ranked.score);
        let full = ranking.get(UNFADED - 1).map_or(0.0, |ranked| ranked.score).min(cut_off * FADE_RATIO);
        ranking.truncate(SHADOW_BUDGET);
        // Hidden lights keep their rank and their old maps, so that occlusion changes no other light's shadow.
        let wanted: Vec<Sphere> = ranking.iter().map(|ranked| lights[ranked.light].sphere).collect();
        ranking.retain(|ranked| !lights[ranked.light].is_hidden);

        self.cubes.clear();
        self.is_behind = false;
        let mut new_cubes = 0;
        for ranked in &ranking {
            let sphere = lights[ranked.light].sphere;
            let find = |is_it: &dyn Fn(Option<CachedCube>) -> bool| self.slots.iter().position(|&held| is_it(held));
            let mut slot = find(&|held| held.is_some_and(|held| held.sphere == sphere));
            let is_current =
                slot.and_then(|slot| self.slots[slot]).is_some_and(|held| options.is_draft || !held.is_draft);
            if !is_current && (lights[ranked.light].moves || new_cubes < options.most_new_cubes) {
                new_cubes += usize::from(!lights[ranked.light].moves);
                let unwanted = || find(&|held| held.is_some_and(|held| !wanted.contains(&held.sphere)));
                let free = slot.or_else(|| find(&|held| held.is_none())).or_else(unwanted);
                let free = *slot.insert(free.expect("there are as many slots as chosen lights"));
                self.slots[free] = Some(CachedCube { sphere, is_draft: options.is_draft });
                self.cubes.push(ShadowCube { slot: free as u32, sphere });
            } else {
                self.is_behind |= !is_current;
            }
            let Some(slot) = slot else { continue };
            let fade = if ranked.score >= full { 1.0 } else { (ranked.score - cut_off) / (full - cut_off) };
            lights[ranked.light].shadow =
                Some(Shadow { slot: slot as u32, strength: fade * fade * (3.0 - 2.0 * fade) });
        }
    }
}

/// Roughly the light that a light adds to the picture. It is continuous in the positions of the light
/// and the camera, and falls to zero as the light's sphere leaves the frustum, so no shadow pops.
fn score(light: &FrameLight, eye: Vec3, frustum: &Frustum) -> f32 {
    let in_view = (1.0 - frustum.distance_outside(light.sphere.center) / light.sphere.radius).clamp(0.0, 1.0);
    let apparent_size = 1.0 / (0.25 + light.sphere.center.distance_squared(eye) / (light.range * light.range));
    light.brightness * in_view * apparent_size
}

impl ShadowCube {
    /// The cameras of the faces +X, −X, +Y, −Y, +Z and −Z.
    pub fn views(&self) -> [View; 6] {
        self.faces(perspective_infinite_reverse(2.0 * FACE_SPREAD.atan(), 1.0, self.sphere.radius * FACE_NEAR))
    }

    /// The same, ending a little past the light's range.
    pub fn culling_views(&self) -> [View; 6] {
        self.faces(perspective(
            2.0 * FACE_SPREAD.atan(),
            1.0,
            self.sphere.radius * FACE_NEAR,
            self.sphere.radius * 1.01,
        ))
    }

    fn faces(&self, projection: Mat4) -> [View; 6] {
        let center = self.sphere.center;
        std::array::from_fn(|face| {
            let forward = Vec3::AXES[face / 2] * if face % 2 == 0 { 1.0 } else { -1.0 };
            let up = if face / 2 == 1 { Vec3::Z } else { Vec3::Y };
            View::from_matrices(look_to_mat4(center, forward, up), projection, UVec2::splat(FACE_TEXELS))
        })
    }
}
