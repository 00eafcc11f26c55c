//! What keys, buttons and the pointer do to a session: changing settings, selecting, measuring, orbiting.

use super::state::Session;
use crate::audit::WalkRules;
use crate::camera::{Pose, View};
use crate::frame::{Backfaces, Cull, FrameInput, Overlay, Quality, Settings, ShownTree};
use crate::slim::SlimSort;
use crate::tree::TreeKind;
use crate::visibility::{CullMode, CullOptions};
use crate::world::{LevelCuller, Pick, PickOptions, Selection, ShineOptions};
use clap::ValueEnum;
use glam::{UVec2, Vec2, Vec3};
use std::sync::Arc;

/// One notch of the wheel multiplies the distance to the point under the pointer by this.
const ZOOM_STEP: f32 = 0.8;
/// One tree is first shown at the least depth that has this many boxes in view.
const READABLE_BOXES: usize = 12;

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
    /// Starts the tour of the four ideas, or goes on by this many stops.
    Ideas(isize),
    Undo,
    Freeze,
    /// Shows one tree's boxes, or none.
    Tree,
    /// Each material's in turn, and then all.
    NextTree,
    NextWorstPlace,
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
        session.end_edit();
        match self {
            Self::Ideas(step) => session.step_ideas(settings, step),
            Self::Undo => session.undo().then_some(()).ok_or("there is nothing to undo")?,
            Self::Tree if settings.shows(Overlay::Tree) => {
                (settings.shown_tree, settings.tree_depth) = (ShownTree::All, None);
                settings.show(Overlay::Tree, false);
            }
            Self::Tree | Self::NextTree => session.show_next_tree(settings),
            Self::NextWorstPlace => {
                settings.show(Overlay::Budget, true);
                let worst = &session.heat_map.as_ref().ok_or("the audit has not finished yet")?.worst;
                let next = worst.iter().position(|&pose| pose == session.pilot.pose()).map_or(0, |here| here + 1);
                session.pilot.walker = None;
                session.pilot.jump_to(&worst[next % worst.len()]);
            }
            Self::Freeze => {
                session.frozen = session.frozen.xor(Some(session.pilot.pose()));
                settings.show(Overlay::Frustum, session.frozen.is_some());
            }
            Self::TreeDepth(step) => {
                let trees = session.world.trees(settings.tree);
                let leaves = trees.merged().forest.depth().max(trees.forest().depth());
                let depth = settings.tree_depth.unwrap_or(leaves).saturating_add_signed(step).max(1);
                settings.tree_depth = (depth < leaves).then_some(depth);
                settings.show(Overlay::Tree, true);
            }
            Self::Walk if session.pilot.walker.is_some() => session.pilot.walk(None),
            Self::Walk => session.start_walking()?,
            Self::GoToView(index) => {
                let views = session.views_or_chosen(settings.fov);
                let view = views.get(index).ok_or_else(|| format!("there is no view {}; B saves one", index + 1))?;
                session.pilot.glide_to(&session.world.pose_of(view));
                settings.look_through(view);
            }
            Self::Tour => {
                let views = session.views_or_chosen(settings.fov);
                session.pilot.toggle_tour(&session.world, views.iter().map(|view| session.world.pose_of(view)));
            }
            Self::Restart => {
                session.pilot.jump_to(&session.home);
                settings.look_through(&session.home_view);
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
            Self::Frame => session.frame(settings),
            Self::HideSelection | Self::IsolateSelection => {
                let selection = session.marks.selection.as_ref().ok_or("nothing is selected; a click selects")?;
                let name = selection.name.clone();
                if self == Self::HideSelection { session.hide(name) } else { session.show_alone(vec![name]) }
            }
            Self::ShowAll => {
                session.show_all();
                (settings.section, settings.chosen_section) = (None, None);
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
            self.marks.selection = pick.and_then(|pick| self.world.select_picked(pick)).map(Arc::new);
        }
    }

    /// Drops the ruler, or else the selection, or else leaves the tour of the ideas. Returns whether there was any.
    pub fn escape(&mut self, settings: &mut Settings) -> bool {
        if self.marks.ruler.take().is_some() || self.marks.selection.take().is_some() {
            return true;
        }
        let was_touring = self.ideas.is_some();
        self.leave_ideas(settings);
        was_touring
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

    /// Glides to where the selection, or else the level, is all in view.
    fn frame(&mut self, settings: &Settings) {
        let ahead = self.pilot.pose().forward();
        let framed = self.marks.selection.as_ref().map(|selection| self.showing(selection, ahead, settings));
        self.pilot.walker = None;
        self.pilot.glide_to(&framed.unwrap_or_else(|| self.survey.framed(ahead, settings.fov)));
    }

    pub(super) fn showing(&self, selection: &Selection, usual: Vec3, settings: &Settings) -> Pose {
        let options = PickOptions { tree: TreeKind::Abt, ..self.pick_options(settings) };
        self.survey.showing(&self.world, selection, usual, settings.fov, &options)
    }

    /// With no floor below, the walk starts on the nearest one.
    fn start_walking(&mut self) -> Result<(), &'static str> {
        let (pose, eye_height) = (self.pilot.pose(), self.eye_height());
        let rules = WalkRules { shown: self.world.shown(TreeKind::Abt), eye_height };
        if rules.clearance(pose.eye, Vec3::NEG_Y, f32::INFINITY).is_none() {
            let middles = self.world.sample.iter().map(|triangle| triangle.center());
            let mut floors = Vec::from_iter(self.survey.floor_points());
            floors.slim_sort_by(|a, b| a.distance(pose.eye).total_cmp(&b.distance(pose.eye)));
            let eye = floors.into_iter().chain(middles).find_map(|floor| rules.landing(floor + Vec3::Y * eye_height));
            let eye = eye.ok_or("this level has no floor to walk on")?;
            let inward = (self.world.extent.core.center() - eye).with_y(0.0).normalize_or(Vec3::NEG_Z);
            self.pilot.jump_to(&Pose::looking_along(eye, inward));
        }
        self.pilot.walk(Some(eye_height));
        Ok(())
    }

    /// Starts with the selection's tree, or else the largest in view, at a depth that shows its shape.
    fn show_next_tree(&mut self, settings: &mut Settings) {
        let view = self.view_at(&self.pilot.pose(), settings);
        let order = self.trees_by_size(Some(&view));
        let pick = self.marks.selection.as_ref().and_then(|selection| selection.pick.as_ref());
        let picked = pick.map(|pick| pick.placement.map_or(ShownTree::Material(pick.group), |_| ShownTree::Placements));
        let shown =
            order.iter().position(|&tree| tree == settings.shown_tree).filter(|_| settings.shows(Overlay::Tree));
        settings.shown_tree = shown.map_or(picked.unwrap_or(order[0]), |shown| order[(shown + 1) % order.len()]);
        let (trees, frustum) = (self.world.trees(settings.tree), view.frustum());
        let is_readable = |&depth: &usize| {
            let boxes = settings.shown_tree.boxes(trees, depth);
            boxes.iter().filter(|bounds| !frustum.excludes(bounds)).count() >= READABLE_BOXES
        };
        settings.tree_depth = (2..=8).find(is_readable).filter(|_| settings.shown_tree != ShownTree::All);
        settings.show(Overlay::Tree, true);
    }

    /// Each tree that has triangles, by how many of them a view draws, and last [`ShownTree::All`].
    pub(super) fn trees_by_size(&self, view: Option<&View>) -> Vec<ShownTree> {
        let (groups, mut culler) = (&self.world.groups, LevelCuller::default());
        view.map(|view| culler.cull(self.world.shown(TreeKind::Abt), view, &CullOptions::new(CullMode::Occlusion)));
        let mut drawn = vec![0; groups.len()];
        culler.merged.list().draws().iter().for_each(|draw| drawn[draw.material as usize] += draw.triangles.len());
        let materials = (0..).zip(groups).zip(drawn).map(|((index, group), drawn)| {
            (drawn, group.triangles - group.instanced_triangles, ShownTree::Material(index))
        });
        let placed = (
            culler.placed.list().triangles(),
            groups.iter().map(|group| group.instanced_triangles).sum(),
            ShownTree::Placements,
        );
        let mut trees = Vec::from_iter(materials.chain([placed]).filter(|&(_, all, _)| all > 0));
        trees.slim_sort_by_key(|&(drawn, all, _)| std::cmp::Reverse((drawn, all)));
        trees.into_iter().map(|(.., tree)| tree).chain([ShownTree::All]).collect()
    }

    /// A camera of the shape that the session began with, for choices that need no exact pixels.
    pub(super) fn view_at(&self, pose: &Pose, settings: &Settings) -> View {
        let size = UVec2::new((360.0 * self.survey.aspect()).min(4096.0) as u32, 360).max(UVec2::ONE);
        self.world.camera(pose, settings.fov, size)
    }

    fn view(&self, Aim { size, settings, .. }: Aim) -> View {
        self.world.camera_with_near(&self.pilot.pose(), settings.fov, size, settings.near)
    }

    fn pick(&self, aim: Aim) -> Option<Pick> {
        let view = self.view(aim);
        self.world
            .pick(&view.ray_through(aim.pixel), &PickOptions { near: view.near(), ..self.pick_options(aim.settings) })
    }

    fn pick_options(&self, settings: &Settings) -> PickOptions {
        let (one_sided, section) = (settings.backfaces == Backfaces::Cull, settings.section_in(self.world.coordinates));
        PickOptions { tree: settings.tree, one_sided, near: 0.0, section }
    }
}
