//! The guesses about one world.

use super::auto_lights;
use super::exposure::LightMeter;
use super::first_look;
use super::floors::Floors;
use super::framing::Framing;
use crate::camera::Pose;
use crate::geometry::Aabb;
use crate::level::{Bookmark, LightBalance, SceneFile};
use crate::world::{Digest, Lighting, PickOptions, Selection, ShineOptions, SmallValue, World};
use glam::Vec3;
use std::sync::{Arc, OnceLock};

/// The lights are the same whatever the size of the picture, so they are exposed for this one.
const METERED: Framing = Framing { fov_degrees: 60.0, aspect: 16.0 / 9.0 };

/// What the guesses start from.
#[derive(Clone, Copy, Debug)]
pub struct SurveyOptions {
    /// In place of the guess.
    pub eye_height: Option<f32>,
    /// The picture's width over its height, for framing a level from outside.
    pub aspect: f32,
}

/// Its rays are cast on first use, so a level with its own views and lights never pays for them.
pub struct Survey {
    world: Arc<World>,
    options: SurveyOptions,
    floors: OnceLock<Floors>,
    world_digest: OnceLock<Digest>,
}

impl SmallValue for Lighting {}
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

    pub fn framed_box(&self, bounds: &Aabb, direction: Vec3, fov_degrees: f32) -> Pose {
        self.framing(fov_degrees).fit_box(bounds, direction)
    }

    /// A selection from a side where it shows in `world`, which may hide some of the level.
    pub fn showing(
        &self,
        world: &World,
        selection: &Selection,
        usual: Vec3,
        fov_degrees: f32,
        options: &PickOptions,
    ) -> Pose {
        self.framing(fov_degrees).show(world, selection, usual, options)
    }

    pub fn aspect(&self) -> f32 {
        self.options.aspect
    }

    /// Points on the floors, all over the level.
    pub fn floor_points(&self) -> impl Iterator<Item = Vec3> {
        self.floors().spots.iter().filter(|spot| !spot.is_in_solid).map(|spot| spot.floor)
    }

    /// What stands in for saved views, starting with the first look.
    pub fn chosen_views(&self, fov_degrees: f32) -> Vec<Bookmark> {
        let poses = first_look::chosen_poses(&self.world, self.floors(), self.framing(fov_degrees));
        (1..).zip(&poses).map(|(number, pose)| self.world.view_of(format!("chosen-{number}"), pose)).collect()
    }

    /// The views of the level's own file.
    pub fn cameras(&self) -> &[Bookmark] {
        &self.world.authored.cameras
    }

    /// The scene file's lights. If it has none, the level's own, metered on its first view, or else the viewer's.
    pub fn lighting(&self, file: &SceneFile) -> Lighting {
        let world = &self.world;
        let bare = Lighting { ambient: file.ambient, sky: file.sky, ..Lighting::default() };
        let first_look = || first_look::first_look(world, self.floors(), METERED);
        let mut found = match &file.lights {
            Some(lights) => Lighting { lights: lights.clone(), ..bare.clone() },
            None if !world.authored.lights.is_empty() => {
                let view = file.bookmarks.first().or(world.authored.cameras.first());
                let inputs = || Some(Digest::of((self.inputs(), postcard::to_allocvec(&(view, &bare)).ok()?)));
                world.cache.remember("exposure", inputs, || {
                    let pose = view.map_or_else(first_look, |view| world.pose_of(view));
                    let fov_degrees = view.and_then(|view| view.fov).unwrap_or(METERED.fov_degrees);
                    let own = Lighting { lights: world.authored.lights.clone(), ..bare.clone() };
                    auto_lights::expose(world, &pose, Framing { fov_degrees, ..METERED }, own)
                })
            }
            None if file.sky.is_some() => bare.clone(),
            None => world.cache.remember(
                "lights",
                || Some(self.inputs()),
                || auto_lights::light(world, self.floors(), &first_look(), METERED),
            ),
        };
        // A file's `balance` knows the unit only of its own lights.
        let exposure = file.balance.filter(|_| file.lights.is_some()).unwrap_or(found.balance).exposure;
        let mut balance = LightBalance { exposure, ..file.balance.unwrap_or(found.balance) };
        if file.ambient.is_some() && file.balance.is_none() && world.authored.lights.is_empty() {
            // A stated ambient light is as it is, so only the viewer's lights make up for the lack of bounce light.
            let factor = balance.unbounced.take().unwrap_or(1.0);
            found.lights.iter_mut().for_each(|light| light.intensity *= factor);
        }
        Lighting {
            balance,
            lights: found.lights,
            exposure: file.exposure.unwrap_or(0.0),
            is_automatic: file.lights.is_none(),
            declines_bounce: file.ambient.is_some() || file.balance.is_some_and(|balance| balance.unbounced.is_none()),
            ..bare
        }
    }

    /// The stops of exposure that suit a view of `world`, which is this one with more or less hidden.
    pub fn meter(
        &self,
        world: &World,
        lighting: &Lighting,
        pose: &Pose,
        fov_degrees: f32,
        shine: ShineOptions,
    ) -> Option<f32> {
        let LightBalance { unshadowed, unbounced, .. } = lighting.balance;
        let gains = Vec3::new(if shine.has_shadows { 1.0 } else { unshadowed }, 1.0, 1.0);
        let gains = gains * unbounced.filter(|_| shine.bounce == 0.0).unwrap_or(1.0);
        let meter = LightMeter::read(world, pose, self.framing(fov_degrees), lighting);
        let gain = meter.gain(shine.bounce > 0.0, shine.has_shadows, |gain| gain * gains)?;
        Some((gain.log2().clamp(-30.0, 30.0) * 10.0).round() / 10.0)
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
