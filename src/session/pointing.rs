//! What the pointer does in a level: selecting, measuring, and moving the camera about a point.

use super::Session;
use crate::camera::{Pose, View};
use crate::frame::{Backfaces, FrameInput, Settings};
use crate::world::{Pick, PickOptions};
use glam::{UVec2, Vec2, Vec3};
use std::sync::Arc;

/// The share of the way to a point that is left after one notch of the wheel.
const ZOOM_STEP: f32 = 0.8;
/// The room round a framed object, as a share of its size.
const FRAME_MARGIN: f32 = 0.1;

/// A pixel of the picture.
#[derive(Clone, Copy)]
pub struct Aim<'a> {
    pub pixel: Vec2,
    pub size: UVec2,
    pub settings: &'a Settings,
    /// The pixels at the right that a panel covers.
    pub covered_width: f32,
}

impl Session {
    /// It goes to the map, a light's dot, the ruler or the level, whichever is first. A double click glides there.
    pub fn click(&mut self, aim: Aim, is_double: bool) {
        let input = self.frame_input(aim.settings, self.viewpoint(aim.size));
        let input = FrameInput { covered_width: aim.covered_width, ..input };
        if input.is_on_map(aim.pixel) {
            input.spot_under(aim.pixel).inspect(|spot| self.pilot.jump_to(spot));
        } else if let Some(light) = input.light_under(&self.view(aim), aim.pixel) {
            self.marks.light = Some(light);
        } else if self.marks.ruler.is_some() {
            let (end, ends) = (self.pick(aim), self.marks.ruler.get_or_insert_default());
            ends.truncate(ends.len() % 2);
            ends.extend(end.map(|pick| pick.point));
        } else {
            let pick = self.pick(aim);
            if let Some(pick) = pick.as_ref().filter(|_| is_double) {
                let direction = (pick.point - self.pilot.pose().eye).normalize_or_zero();
                let stand_off = (pick.distance / 3.0).min(self.world.extent.size / 30.0);
                self.pilot.glide_to(&Pose::looking_along(pick.point - direction * stand_off, direction));
            }
            self.marks.selection = pick.map(|pick| Arc::new(self.world.select(pick)));
        }
    }

    /// From the ruler's first end to its second, along the file's axes.
    pub fn measured(&self) -> Option<Vec3> {
        let &[from, to] = self.marks.ruler.as_deref()? else { return None };
        Some(self.world.coordinates.up.to_file(to - from))
    }

    /// What an orbit, a pan or a zoom goes by: the point under the pointer, or one as far away as the level's middle.
    pub fn pivot(&self, aim: Aim) -> Vec3 {
        let (ray, extent) = (self.view(aim).ray_through(aim.pixel), &self.world.extent);
        let usual = || ray.at(ray.origin.distance(extent.core.center()).max(extent.size / 10.0));
        self.pick(aim).map_or_else(usual, |pick| pick.point)
    }

    /// Moves the camera so that `pivot` follows the pointer by so many pixels.
    pub fn pan(&mut self, aim: Aim, pivot: Vec3, pixels: Vec2) {
        let view = self.view(aim);
        let step = pixels * (pivot - view.eye()).dot(view.forward()) / view.focal_length();
        self.pilot.shift(self.pilot.pose().rotation() * Vec3::new(-step.x, step.y, 0.0));
    }

    pub fn zoom(&mut self, aim: Aim, notches: f32) {
        self.pilot.approach(self.pivot(aim), 1.0 - ZOOM_STEP.powf(notches.clamp(-10.0, 10.0)));
    }

    /// Glides back along the line of sight until the selection, or else the level, is all in view.
    pub(super) fn frame(&mut self, fov_degrees: f32) {
        let pose = self.pilot.pose();
        let framed = self.marks.selection.as_ref().map(|selection| {
            let radius = selection.bounds.size().length() / 2.0 * (1.0 + FRAME_MARGIN);
            Pose {
                eye: selection.bounds.center() - pose.forward() * radius / (fov_degrees.to_radians() / 2.0).sin(),
                ..pose
            }
        });
        self.pilot.walker = None;
        self.pilot.glide_to(&framed.unwrap_or_else(|| self.survey.framed(pose.forward(), fov_degrees)));
    }

    fn view(&self, Aim { size, settings, .. }: Aim) -> View {
        self.world.camera_with_near(&self.pilot.pose(), settings.fov, size, settings.near)
    }

    fn pick(&self, aim: Aim) -> Option<Pick> {
        let (view, settings) = (self.view(aim), aim.settings);
        let options = PickOptions {
            tree: settings.tree,
            surfaces: self.hidden.surfaces(),
            one_sided: settings.backfaces == Backfaces::Cull,
            near: view.near(),
            section: settings.section_in(self.world.coordinates),
        };
        self.world.pick(&view.ray_through(aim.pixel), &options)
    }
}
