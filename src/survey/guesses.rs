//! The guesses about one world.

use super::floors::Floors;
use super::framing::Framing;
use super::{auto_lights, first_look};
use crate::camera::Pose;
use crate::level::{Light, LightBalance, SavedView};
use crate::world::{Digest, SmallValue, World};
use glam::{DVec3, Vec3};
use std::sync::{Arc, OnceLock};

/// What the guesses start from.
#[derive(Clone, Copy, Debug)]
pub struct SurveyOptions {
    /// In place of the guess.
    pub eye_height: Option<f32>,
    /// The picture's width over its height, for framing a level from outside.
    pub aspect: f32,
}

/// Lights for a level whose scene file has none, in the file's coordinates.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct AutomaticLights {
    pub lights: Vec<Light<DVec3>>,
    pub balance: LightBalance,
}

/// Its rays are cast on first use, so a level with its own views and lights never pays for them.
pub struct Survey {
    world: Arc<World>,
    options: SurveyOptions,
    floors: OnceLock<Floors>,
    world_digest: OnceLock<Digest>,
}

impl SmallValue for AutomaticLights {}
impl SmallValue for Floors {}

impl Survey {
    pub fn new(world: Arc<World>, options: SurveyOptions) -> Self {
        Self { world, options, floors: OnceLock::new(), world_digest: OnceLock::new() }
    }

    /// How high a person's eyes are, in the level's unit.
    pub fn eye_height(&self) -> f32 {
        self.options.eye_height.unwrap_or_else(|| self.floors().eye_height)
    }

    pub fn first_look(&self, fov_degrees: f32) -> Pose {
        first_look::first_look(&self.world, self.floors(), self.framing(fov_degrees))
    }

    /// The whole level from outside, looking along `direction`.
    pub fn framed(&self, direction: Vec3, fov_degrees: f32) -> Pose {
        self.framing(fov_degrees).fit(&self.world, self.world.extent.core, direction)
    }

    /// What stands in for saved views, starting with the first look.
    pub fn chosen_views(&self, fov_degrees: f32) -> Vec<SavedView> {
        let poses = first_look::chosen_poses(&self.world, self.floors(), self.framing(fov_degrees));
        (1..).zip(&poses).map(|(number, pose)| self.world.view_of(format!("chosen-{number}"), pose)).collect()
    }

    /// The views of the level's own file.
    pub fn cameras(&self) -> &[SavedView] {
        &self.world.authored.cameras
    }

    pub fn automatic_lights(&self) -> AutomaticLights {
        self.world.cache.remember("lights", || Some(self.inputs()), || self.place_lights())
    }

    fn place_lights(&self) -> AutomaticLights {
        let (lights, balance) = if self.world.authored.lights.is_empty() {
            auto_lights::light(&self.world, self.floors())
        } else {
            auto_lights::own_lights(&self.world, || self.floors())
        };
        let lights = lights.iter().map(|light| light.moved_to(self.world.coordinates.to_file(light.position)));
        AutomaticLights { lights: lights.collect(), balance }
    }

    fn framing(&self, fov_degrees: f32) -> Framing {
        Framing { fov_degrees, aspect: self.options.aspect }
    }

    fn floors(&self) -> &Floors {
        let find = || Floors::new(&self.world, self.options.eye_height);
        self.floors.get_or_init(|| self.world.cache.remember("floors", || Some(self.inputs()), find))
    }

    /// Neither the floors nor the lights depend on the picture's shape.
    fn inputs(&self) -> Digest {
        Digest::of((self.world_digest.get_or_init(|| self.world.digest()), self.options.eye_height.map(f32::to_bits)))
    }
}
