//! An open level, and what the user has done in it.

use super::AppError;
use super::edits::Edits;
use super::loader::Loaded;
use super::pilot::Pilot;
use super::watch::Role;
use crate::camera::Pose;
use crate::camera::fly::FlySettings;
use crate::level::scene::save::save;
use crate::level::{Disk, LoadError, Look, SceneFile};
use crate::render::Drawable;
use crate::world::{Lighting, Request, Settings, Shot, Start};
use glam::{UVec2, Vec2};
use std::collections::HashSet;
use std::path::PathBuf;

pub(super) struct Session {
    pub request: Request,
    pub level: Drawable,
    pub pilot: Pilot,
    /// The pose of the frozen culling camera.
    pub frozen: Option<Pose>,
    /// Where Home goes.
    pub home: Pose,
    pub edits: Edits,
    /// The scene file as it was last read or saved.
    pub scene: SceneFile,
    scene_template: Option<String>,
    ends_mid_line: bool,
}

impl Session {
    pub fn new(
        request: Request,
        loaded: Loaded,
        start: &Start,
        fov: f32,
        smoothing: f32,
        time: f64,
    ) -> Result<Self, AppError> {
        let level = (loaded.level)()?;
        let home = start.pose(&level.world, fov)?;
        Ok(Self {
            request,
            pilot: Pilot::new(&home, FlySettings { speed: level.world.extent.speed(), smoothing }, time),
            frozen: start.cull_pose(&level.world)?,
            home,
            level,
            edits: Edits::default(),
            scene: loaded.scene,
            scene_template: loaded.scene_template,
            ends_mid_line: loaded.ends_mid_line,
        })
    }

    /// Why the same level, loaded again as `newer`, looks half written or broken.
    pub fn regression(&self, newer: &Self) -> Option<String> {
        let (old, new) = (&self.level.world, &newer.level.world);
        let is_default = |look: &Look| *look == Look::default();
        let defined: HashSet<&str> = old
            .materials
            .iter()
            .filter(|material| !is_default(&material.look))
            .map(|material| &*material.name)
            .collect();
        let has_lost_looks =
            new.materials.iter().any(|material| is_default(&material.look) && defined.contains(&*material.name));
        let new_warning = new.warnings.iter().find(|warning| !old.warnings.contains(warning));
        let is_cut_off = newer.ends_mid_line && !self.ends_mid_line && new.triangle_count() < old.triangle_count();
        let damage = new_warning.filter(|_| new.damage > old.damage || has_lost_looks).cloned();
        damage.or_else(|| is_cut_off.then(|| format!("{}: the file ends in the middle of a line", self.request.name())))
    }

    /// Takes the level of `newer`, and keeps the camera, the hidden materials and the unsaved edits.
    pub fn adopt(&mut self, newer: Self) {
        let old = std::mem::replace(&mut self.level, newer.level);
        let (before, world) = (&old.world, &mut self.level.world);
        let carry = |pose: &Pose| {
            if before.coordinates == world.coordinates {
                *pose
            } else {
                world.pose_of(&before.view_of(String::new(), pose))
            }
        };
        self.pilot.jump_to(&carry(&self.pilot.pose()));
        (self.home, self.frozen) = (carry(&self.home), self.frozen.as_ref().map(carry));

        let hidden: HashSet<&str> = (0..before.groups.len())
            .filter(|&group| before.is_hidden(group))
            .map(|group| before.group_name(group))
            .collect();
        (0..world.groups.len()).for_each(|group| world.set_hidden(group, hidden.contains(world.group_name(group))));
        world.views.extend_from_slice(&self.edits.new_views);
        if self.edits.has_lights() {
            let moved =
                old.lighting.lights.iter().map(|light| {
                    light.moved_to(world.coordinates.to_level(before.coordinates.to_file(light.position)))
                });
            self.level.lighting.lights = moved.collect();
        }
        (self.request, self.scene, self.ends_mid_line) = (newer.request, newer.scene, newer.ends_mid_line);
    }

    /// Reads the scene file alone, and returns whether that was enough: a new up axis needs the whole level.
    pub fn reload_scene(&mut self) -> Result<bool, LoadError> {
        let Some(path) = self.request.scene_path().filter(|path| path.exists()) else { return Ok(false) };
        let scene = SceneFile::read(&Disk, &path)?;
        let is_enough = self.request.load.up.or(scene.up).unwrap_or_default() == self.level.world.coordinates.up;
        if is_enough {
            self.show_scene(scene);
        }
        Ok(is_enough)
    }

    fn show_scene(&mut self, scene: SceneFile) {
        self.level.world.views = [&scene.views[..], &self.edits.new_views].concat();
        self.level.lighting.ambient = scene.ambient;
        if !self.edits.has_lights() {
            self.level.lighting = Lighting::new(&self.level.world, &scene);
        }
        self.scene = scene;
    }

    /// Keeps the camera's pose as a view, and returns its name.
    pub fn add_view(&mut self) -> String {
        let views = &self.level.world.views;
        let names = (views.len() + 1..).map(|number| format!("view-{number}"));
        let name = names.into_iter().find(|name| views.iter().all(|view| view.name != *name)).unwrap_or_default();
        let view = self.level.world.view_of(name.clone(), &self.pilot.pose());
        self.level.world.views.push(view.clone());
        self.edits.new_views.push(view);
        name
    }

    /// Saves the new views, and the lights too if asked. On an error the edits stay here.
    pub fn save(&mut self, with_lights: bool) -> Result<PathBuf, String> {
        let path = self.request.scene_path().ok_or("there is no user data folder; name a file with --scene")?;
        let edits =
            self.edits.to_apply(with_lights.then_some(&self.level.lighting.lights), &self.level.world.coordinates);
        let scene = save(&path, self.scene_template.as_deref(), &edits).map_err(|error| error.to_string())?;
        self.edits.mark_saved(&edits);
        self.show_scene(scene);
        Ok(path)
    }

    pub fn files(&self) -> impl Iterator<Item = (PathBuf, Role)> {
        let level = self.request.level.iter().flat_map(|obj| [obj].into_iter().chain(&self.level.world.dependencies));
        level.map(|path| (path.clone(), Role::Level)).chain(self.request.scene_path().map(|path| (path, Role::Scene)))
    }

    pub fn shot(&self, size: UVec2) -> Shot {
        Shot { pose: self.pilot.pose(), cull_from: self.frozen, size, time: self.pilot.time }
    }

    pub fn is_moving(&self) -> bool {
        self.pilot.is_moving() || (self.level.lighting.is_moving() && !self.pilot.is_time_paused)
    }

    pub fn pick(&mut self, pixel: Vec2, size: UVec2, settings: &Settings) {
        let view = self.level.world.camera(&self.pilot.pose(), settings, size);
        self.level.picked = self.level.world.pick(&view.ray_through(pixel), settings);
    }

    /// Glides to just before what was picked.
    pub fn approach_pick(&mut self) {
        let Some(pick) = &self.level.picked else { return };
        let direction = (pick.point - self.pilot.pose().eye).normalize_or_zero();
        let stand_off = (pick.distance / 3.0).min(self.level.world.extent.size / 30.0);
        self.pilot.glide_to(&Pose::looking_along(pick.point - direction * stand_off, direction));
    }
}
