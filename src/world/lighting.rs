//! The lights of a level: the scene file's, or else its own.

use super::{World, auto_lights};
use crate::level::{Light, SceneFile};
use glam::Vec3;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Lighting {
    /// As the scene file states it.
    pub ambient: Option<Vec3>,
    pub lights: Vec<Light>,
    /// Whether the lights were placed by the viewer, and so come with a headlamp.
    pub is_automatic: bool,
}

impl Lighting {
    pub const DEFAULT_AMBIENT: Vec3 = Vec3::new(0.1, 0.1, 0.12);

    pub fn new(world: &World, scene: &SceneFile) -> Self {
        let lights = match &scene.lights {
            Some(lights) => {
                lights.iter().map(|light| light.moved_to(world.coordinates.to_level(light.position))).collect()
            }
            None => auto_lights::place(world),
        };
        Self { ambient: scene.ambient, lights, is_automatic: scene.lights.is_none() }
    }

    /// Every light of a frame. Without shadows, automatic lights shine through walls and pile up, so they are dimmed.
    pub fn shining(&self, world: &World, eye: Vec3, has_shadows: bool) -> impl Iterator<Item = Light> {
        let dimming = if self.is_automatic && !has_shadows && self.lights.len() > 1 { 0.45 } else { 1.0 };
        let placed = self.lights.iter().map(move |light| Light { intensity: light.intensity * dimming, ..*light });
        placed.chain(self.headlamp(world, eye))
    }

    /// From outside the level, the headlamp reaches further, so that it still arrives.
    fn headlamp(&self, world: &World, eye: Vec3) -> Option<Light> {
        let range = world.extent.size * 0.7 + 2.0 * world.extent.core.distance_squared(eye).sqrt();
        let intensity = 0.2 * auto_lights::exposure(world);
        self.is_automatic.then_some(Light { intensity, shadow: false, ..Light::new(eye, range) })
    }

    pub fn is_moving(&self) -> bool {
        self.lights.iter().any(|light| light.orbit.is_some_and(|orbit| orbit.radius > 0.0))
    }
}
