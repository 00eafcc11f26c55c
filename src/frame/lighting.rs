//! The lights of a level, and which of them shine in a frame.

use super::Ambient;
use crate::level::{Light, LightBalance};
use crate::survey::{DEFAULT_AMBIENT, headlamp};
use crate::world::World;
use glam::{DVec3, Vec3};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Lighting {
    /// As the scene file states it.
    pub ambient: Option<Vec3>,
    /// In the file's coordinates.
    pub lights: Vec<Light<DVec3>>,
    pub balance: LightBalance,
    /// In stops.
    pub exposure: f32,
    /// Whether the lights were placed or converted by the viewer, and so are not in the scene file.
    pub is_automatic: bool,
}

impl Lighting {
    /// Whether the lights are the level's own, from either of its files, and so count against its budget.
    pub fn is_authored(&self, world: &World) -> bool {
        !self.is_automatic || !world.staging.lamps.is_empty()
    }

    pub fn is_moving(&self) -> bool {
        self.lights.iter().any(|light| light.orbit.is_some_and(|orbit| orbit.radius > 0.0))
    }

    pub(super) fn ambient(&self) -> Ambient {
        Ambient {
            color: self.ambient.unwrap_or(DEFAULT_AMBIENT * self.balance.ambient),
            varies_with_normal: self.ambient.is_none(),
        }
    }

    /// Every light of a frame.
    pub(super) fn shining(&self, world: &World, eye: Vec3, has_shadows: bool) -> impl Iterator<Item = Light> {
        let dimming = if has_shadows { 1.0 } else { self.balance.unshadowed };
        let placed = self.lights.iter().map(move |light| Light {
            intensity: light.intensity * dimming,
            ..light.moved_to(world.coordinates.to_level(light.position))
        });
        placed.chain((self.balance.headlamp > 0.0).then(|| headlamp(world, eye, self.balance.headlamp)))
    }
}
