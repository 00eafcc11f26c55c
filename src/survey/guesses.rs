//! The guesses about one world.

use super::floors::Floors;
use super::{auto_lights, first_look};
use crate::camera::Pose;
use crate::level::{Light, SavedView};
use crate::world::World;
use glam::DVec3;
use std::sync::{Arc, OnceLock};

/// Its rays are cast on first use, so a level with its own views and lights never pays for them.
pub struct Survey {
    world: Arc<World>,
    floors: OnceLock<Floors>,
}

impl Survey {
    pub fn new(world: Arc<World>) -> Self {
        Self { world, floors: OnceLock::new() }
    }

    /// How high a person's eyes are, in the level's unit.
    pub fn eye_height(&self) -> f32 {
        self.floors().eye_height
    }

    pub fn first_look(&self, fov_degrees: f32) -> Pose {
        first_look::first_look(&self.world, self.floors(), fov_degrees)
    }

    /// What stands in for saved views, starting with the first look.
    pub fn chosen_views(&self, fov_degrees: f32) -> Vec<SavedView> {
        let poses = first_look::chosen_poses(&self.world, self.floors(), fov_degrees);
        (1..).zip(&poses).map(|(number, pose)| self.world.view_of(format!("chosen-{number}"), pose)).collect()
    }

    /// Lights for a level that has none, in the file's coordinates.
    pub fn automatic_lights(&self) -> Vec<Light<DVec3>> {
        let lights = auto_lights::place(&self.world, self.floors());
        lights.iter().map(|light| light.moved_to(self.world.coordinates.to_file(light.position))).collect()
    }

    fn floors(&self) -> &Floors {
        self.floors.get_or_init(|| Floors::new(&self.world))
    }
}
