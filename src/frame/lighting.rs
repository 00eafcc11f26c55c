//! The lights of a level, and which of them shine in a frame.

use super::Ambient;
use crate::level::Light;
use crate::survey::light_exposure;
use crate::world::World;
use glam::{DVec3, Vec3};

const DEFAULT_AMBIENT: Vec3 = Vec3::new(0.1, 0.1, 0.12);

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Lighting {
    /// As the scene file states it.
    pub ambient: Option<Vec3>,
    /// In the file's coordinates.
    pub lights: Vec<Light<DVec3>>,
    /// Whether the lights were placed by the viewer, and so come with a headlamp.
    pub is_automatic: bool,
}

impl Lighting {
    pub fn is_moving(&self) -> bool {
        self.lights.iter().any(|light| light.orbit.is_some_and(|orbit| orbit.radius > 0.0))
    }

    pub(super) fn ambient(&self) -> Ambient {
        Ambient { color: self.ambient.unwrap_or(DEFAULT_AMBIENT), varies_with_normal: self.ambient.is_none() }
    }

    /// Every light of a frame. Without shadows, automatic lights shine through walls and add up, so they are dimmed.
    pub(super) fn shining(&self, world: &World, eye: Vec3, has_shadows: bool) -> impl Iterator<Item = Light> {
        let dimming = if self.is_automatic && !has_shadows && self.lights.len() > 1 { 0.45 } else { 1.0 };
        let placed = self.lights.iter().map(move |light| Light {
            intensity: light.intensity * dimming,
            ..light.moved_to(world.coordinates.to_level(light.position))
        });
        placed.chain(self.is_automatic.then(|| headlamp(world, eye)))
    }
}

/// From outside the level, the headlamp reaches further, so that it still arrives.
fn headlamp(world: &World, eye: Vec3) -> Light {
    let range = world.extent.size * 0.7 + 2.0 * world.extent.core.distance_squared(eye).sqrt();
    Light { intensity: 0.2 * light_exposure(world), shadow: false, ..Light::new(eye, range) }
}
