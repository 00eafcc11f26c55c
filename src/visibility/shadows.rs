//! Which lamps get a shadow map, which maps must be redrawn, and what to draw into them.

use super::lights::{Lamp, Shadow};
use super::{BitSet, Draw, DrawList, Scene, Surface};
use crate::camera::View;
use crate::geometry::{Frustum, Sphere};
use glam::camera::rh::{proj::directx::perspective_infinite_reverse, view::look_to_mat4};
use glam::{UVec2, Vec3};

/// The most lamps that cast shadows in one frame.
pub const SHADOW_BUDGET: usize = 24;
/// The side of a cube face, in texels.
pub const FACE_TEXELS: u32 = 512;
/// The tangent of half a face's field of view: over 45°, to leave the filter room at the edges.
pub const FACE_SPREAD: f32 = 1.02;
/// A face's near plane, as a share of the lamp's reach.
pub const FACE_NEAR: f32 = 1.0 / 2048.0;
/// A shadow is at full strength once its lamp scores this many times the best lamp without one.
const FADE_RATIO: f32 = 1.3;
/// However close the scores are, the fade leaves this many shadows at full strength.
const UNFADED: usize = 16;

/// One cube face to redraw.
#[doc(hidden)]
#[derive(Clone, Debug)]
pub struct ShadowFace {
    /// Six times the slot, plus the face: +X, −X, +Y, −Y, +Z, −Z.
    pub layer: u32,
    pub view: View,
    pub draws: Vec<Draw>,
}

/// Remembers what each map holds. A map is found by its lamp's sphere, so it is redrawn only when the lamp moves.
#[doc(hidden)]
#[derive(Debug, Default)]
pub struct ShadowPlan {
    slots: Vec<Option<Sphere>>,
    /// The faces that this frame must redraw.
    pub faces: Vec<ShadowFace>,
}

struct Ranked {
    lamp: usize,
    score: f32,
}

impl ShadowPlan {
    /// How many cube maps there are.
    pub fn slot_count(&self) -> usize {
        self.slots.len()
    }

    /// Forgets every map, as when the casters change.
    pub fn invalidate(&mut self) {
        self.slots.fill(None);
    }

    /// Gives the lamps that matter most a shadow.
    pub fn update(&mut self, lamps: &mut [Lamp], scene: &Scene, view: &View) {
        let casters = (0..lamps.len()).filter(|&lamp| lamps[lamp].casts_shadow);
        let slots_needed = casters.clone().count().min(SHADOW_BUDGET);
        if slots_needed > self.slots.len() {
            self.slots = vec![None; slots_needed];
        }

        let frustum = view.frustum();
        let mut ranking: Vec<_> =
            casters.map(|lamp| Ranked { lamp, score: score(&lamps[lamp], view.eye(), &frustum) }).collect();
        ranking.retain(|ranked| ranked.score > 0.0);
        ranking.sort_by(|a, b| b.score.total_cmp(&a.score));
        let cut_off = ranking.get(SHADOW_BUDGET).map_or(0.0, |ranked| ranked.score);
        let full = ranking.get(UNFADED - 1).map_or(0.0, |ranked| ranked.score).min(cut_off * FADE_RATIO);
        ranking.truncate(SHADOW_BUDGET);

        self.faces.clear();
        let wanted: Vec<Sphere> = ranking.iter().map(|ranked| lamps[ranked.lamp].reach).collect();
        for (ranked, &sphere) in ranking.iter().zip(&wanted) {
            let slot = self.slots.iter().position(|&held| held == Some(sphere)).unwrap_or_else(|| {
                let empty = self.slots.iter().position(Option::is_none);
                let unwanted = || self.slots.iter().position(|held| held.is_some_and(|held| !wanted.contains(&held)));
                let slot = empty.or_else(unwanted).expect("there are as many slots as chosen lamps");
                self.slots[slot] = Some(sphere);
                self.faces.extend(faces(scene, sphere, slot as u32));
                slot
            });
            let fade = if ranked.score >= full { 1.0 } else { (ranked.score - cut_off) / (full - cut_off) };
            lamps[ranked.lamp].shadow = Some(Shadow { slot: slot as u32, strength: fade * fade * (3.0 - 2.0 * fade) });
        }
    }
}

/// Roughly the light that a lamp adds to the picture. It is continuous in the positions of the lamp
/// and the camera, and falls to zero as the lamp's reach leaves the frustum, so no shadow pops.
fn score(lamp: &Lamp, eye: Vec3, frustum: &Frustum) -> f32 {
    let in_view = (1.0 - frustum.distance_outside(lamp.reach.center) / lamp.reach.radius).clamp(0.0, 1.0);
    let apparent_size = 1.0 / (0.25 + lamp.reach.center.distance_squared(eye) / (lamp.range * lamp.range));
    lamp.brightness * in_view * apparent_size
}

/// A sphere query finds the casters, and the plane test shares them among the faces.
fn faces(scene: &Scene, sphere: Sphere, slot: u32) -> [ShadowFace; 6] {
    let casters: Vec<u32> = scene.forest.leaves_in_sphere(sphere).collect();
    let projection = perspective_infinite_reverse(2.0 * FACE_SPREAD.atan(), 1.0, sphere.radius * FACE_NEAR);
    let (mut leaves, mut list) = (BitSet::default(), DrawList::default());
    std::array::from_fn(|face| {
        let forward = Vec3::AXES[face / 2] * if face % 2 == 0 { 1.0 } else { -1.0 };
        let up = if face / 2 == 1 { Vec3::Z } else { Vec3::Y };
        let view = View::from_matrices(look_to_mat4(sphere.center, forward, up), projection, UVec2::splat(FACE_TEXELS));
        let frustum = view.frustum();
        leaves.reset(scene.forest.leaf_count());
        casters
            .iter()
            .filter(|&&leaf| !frustum.excludes(scene.forest.leaf_bounds(leaf)))
            .for_each(|&leaf| leaves.insert(leaf));
        list.fill_where(scene, &leaves, |surface| matches!(surface, Surface::Solid | Surface::CutOut));
        ShadowFace { layer: slot * 6 + face as u32, view, draws: list.draws().into() }
    })
}
