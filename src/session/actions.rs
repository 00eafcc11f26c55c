//! What keys, buttons and the pointer do to a session: changing settings, selecting, measuring, orbiting.

use super::pilot::Walker;
use super::state::Session;
use crate::camera::{Pose, View};
use crate::frame::{Backfaces, Cull, FrameInput, Overlay, Quality, Settings};
use crate::world::{Pick, PickOptions, ShineOptions};
use clap::ValueEnum;
use glam::{UVec2, Vec2, Vec3};
use std::sync::Arc;

/// One notch of the wheel multiplies the distance to the point under the pointer by this.
const ZOOM_STEP: f32 = 0.8;
/// The margin round a framed object, as a share of its size.
const FRAME_MARGIN: f32 = 0.1;

/// A change of settings, which works even before a level has loaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SettingsAction {
    ToggleCulling,
    NextCullMode,
    Toggle(Overlay),
    SwitchTree,
    NextShading,
    NextBackfaces,
}

/// A command that needs an open level.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SessionAction {
    Freeze,
    /// Moves the depth that the tree overlay shows by this many levels.
    TreeDepth(isize),
    Walk,
    GoToView(usize),
    Tour,
    Restart,
    PauseLights,
    /// Sets the exposure that suits this view.
    Meter,
    /// Fits the selection into the view, or the level if nothing is selected.
    Frame,
    HideSelection,
    IsolateSelection,
    ShowAll,
    Ruler,
}

impl SettingsAction {
    pub fn apply(self, settings: &mut Settings) {
        match self {
            Self::ToggleCulling if settings.cull == Cull::None => settings.cull = settings.cull_when_on,
            Self::ToggleCulling => settings.cull_when_on = std::mem::replace(&mut settings.cull, Cull::None),
            Self::NextCullMode => {
                settings.cull = Some(next(settings.cull)).filter(|&cull| cull != Cull::None).unwrap_or(Cull::Frustum)
            }
            Self::Toggle(overlay) => settings.toggle(overlay),
            Self::SwitchTree => settings.tree = next(settings.tree),
            Self::NextShading => settings.shading = next(settings.shading),
            Self::NextBackfaces => settings.backfaces = next(settings.backfaces),
        }
    }
}

impl SessionAction {
    /// The error says why nothing happened.
    pub fn apply(self, session: &mut Session, settings: &mut Settings) -> Result<(), String> {
        match self {
            Self::Freeze => {
                session.frozen = session.frozen.xor(Some(session.pilot.pose()));
                settings.show(Overlay::Frustum, session.frozen.is_some());
            }
            Self::TreeDepth(step) => {
                let trees = session.world.trees(settings.tree);
                let leaves = trees.meshes()[0].forest.depth().max(trees.forest().depth());
                let depth = settings.tree_depth.unwrap_or(leaves).saturating_add_signed(step).max(1);
                settings.tree_depth = (depth < leaves).then_some(depth);
                settings.show(Overlay::Tree, true);
            }
            Self::Walk => {
                session.pilot.walker = session.pilot.walker.is_none().then(|| Walker::new(session.eye_height()))
            }
            Self::GoToView(index) => {
                let views = session.views_or_chosen(settings.fov);
                let view = views.get(index).ok_or_else(|| format!("there is no view {}; B saves one", index + 1))?;
                session.pilot.glide_to(&session.world.pose_of(view));
                settings.look_through(view.fov);
            }
            Self::Tour => {
                let views = session.views_or_chosen(settings.fov);
                session.pilot.toggle_tour(&session.world, views.iter().map(|view| session.world.pose_of(view)));
            }
            Self::Restart => {
                session.pilot.jump_to(&session.home);
                settings.look_through(session.home_fov);
            }
            Self::Meter => {
                let Session { survey, world, document, pilot, .. } = session;
                let bounce = settings.has_bounce(document.lighting()).into();
                let shine =
                    ShineOptions { has_shadows: settings.quality == Quality::High, bounce, ..ShineOptions::PLAIN };
                let stops = survey.meter(world, document.lighting(), &pilot.pose(), settings.fov, shine);
                document.set_exposure(stops.ok_or("there is no light to meter in this view")?);
                settings.exposure = None;
            }
            Self::PauseLights => session.pilot.is_time_paused ^= true,
            Self::Frame => session.frame(settings.fov),
            Self::HideSelection | Self::IsolateSelection => {
                let selection = session.marks.selection.as_ref().ok_or("nothing is selected; a click selects")?;
                session.hide(selection.pick.object.clone(), self == Self::IsolateSelection);
            }
            Self::ShowAll => {
                session.show_all();
                settings.section = None;
            }
            Self::Ruler => session.marks.ruler = session.marks.ruler.is_none().then(Vec::new),
        }
        Ok(())
    }
}

/// The enum's next variant, or its first after the last.
fn next<T: ValueEnum + Copy + PartialEq>(value: T) -> T {
    T::value_variants().iter().copied().cycle().skip_while(|&other| other != value).nth(1).unwrap_or(value)
}

/// Where the pointer is, with all that it takes to turn that pixel into a ray.
#[derive(Clone, Copy)]
pub struct Aim<'a> {
    pub pixel: Vec2,
    pub size: UVec2,
    pub settings: &'a Settings,
    /// The width of the panel at the right, in pixels. The map moves left by as much.
    pub covered_width: f32,
}

impl Session {
    /// Gives a click to the first of these that takes it: the map, a light's dot, the ruler, the level.
    /// A double click on the level also glides to the point.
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

    /// The vector from the ruler's first end to its second, in the file's axes.
    pub fn measured(&self) -> Option<Vec3> {
        let &[from, to] = self.marks.ruler.as_deref()? else { return None };
        Some(self.world.coordinates.up.to_file(to - from))
    }

    /// The point that an orbit, a pan or a zoom holds on to: the surface under the pointer. Over empty space, it is
    /// as far away as the level's centre.
    pub fn pivot(&self, aim: Aim) -> Vec3 {
        let (ray, extent) = (self.view(aim).ray_through(aim.pixel), &self.world.extent);
        let usual = || ray.at(ray.origin.distance(extent.core.center()).max(extent.size / 10.0));
        self.pick(aim).map_or_else(usual, |pick| pick.point)
    }

    /// Moves the camera so that `pivot` stays under a pointer that has moved by `pixels`.
    pub fn pan(&mut self, aim: Aim, pivot: Vec3, pixels: Vec2) {
        let view = self.view(aim);
        let step = pixels * (pivot - view.eye()).dot(view.forward()) / view.focal_length();
        self.pilot.shift(self.pilot.pose().rotation() * Vec3::new(-step.x, step.y, 0.0));
    }

    pub fn zoom(&mut self, aim: Aim, notches: f32) {
        self.pilot.approach(self.pivot(aim), 1.0 - ZOOM_STEP.powf(notches.clamp(-10.0, 10.0)));
    }

    /// Glides back along the line of sight until the selection, or else the level, is all in view.
    fn frame(&mut self, fov_degrees: f32) {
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
