//! The stops on the tour of the four ideas. Each sets the overlays and the camera, and has a caption with live numbers.

use super::ideas::{BeforeTour, Caption, IdeaTour, Stop};
use super::state::Session;
use crate::camera::Pose;
use crate::frame::{Cull, FrameReport, Marks, Overlay, Settings, Shading, ShownTree, grouped, plane_name, tree_name};
use crate::geometry::{Aabb, Plane, Ray};
use crate::level::{Light, printable};
use crate::lights::Falloff;
use crate::platform::Instant;
use crate::tree::TreeKind;
use crate::world::{Lighting, ShineOptions};
use glam::{Quat, Vec3};
use std::time::Duration;

/// The first stop shows one more depth after this long, up to the deepest.
const DEPTH_INTERVAL: Duration = Duration::from_millis(900);
const DEEPEST: usize = 6;
/// The smoothing of the last stop, which is long enough to be felt.
const SLOW_SMOOTHING: f32 = 0.3;

impl Session {
    /// Starts the tour, or goes on by `step` stops. Beyond either end, it is left.
    pub(super) fn step_ideas(&mut self, settings: &mut Settings, step: isize) {
        let index = self.ideas.as_ref().map_or(Some(0), |tour| (tour.stop as usize).checked_add_signed(step));
        let Some(&stop) = index.and_then(|index| Stop::ALL.get(index)) else { return self.leave_ideas(settings) };
        let before = self.ideas.take().map(|tour| tour.before).unwrap_or_else(|| BeforeTour {
            settings: settings.clone(),
            pose: self.pilot.pose(),
            frozen: self.frozen,
            filter: self.filter.clone(),
            marks: self.marks.clone(),
            smoothing: self.pilot.settings.smoothing,
            was_walking: self.pilot.walker.is_some(),
        });
        let (shading, falloff, tree) = (Shading::Lit, Falloff::Own, TreeKind::Abt);
        *settings =
            Settings { overlays: Vec::new(), cull: Cull::Frustum, shading, falloff, tree, ..before.settings.clone() };
        settings.look_through(&self.home_view);
        (self.filter, self.frozen, self.marks) = (before.filter.clone(), None, Marks::default());
        (self.pilot.walker, self.pilot.settings.smoothing) = (None, before.smoothing);
        self.apply_filter();

        let mut tour = IdeaTour { stop, lighting: None, lit_triangles: 0, deepening: None, before };
        let pose = match stop {
            Stop::Abt | Stop::Octree => self.show_one_tree(settings, &mut tour),
            Stop::PlaneTest | Stop::Frustum | Stop::Occlusion => self.show_culling(settings, stop),
            Stop::Range | Stop::InverseSquare => self.show_one_light(settings, &mut tour),
            Stop::NoSmoothing | Stop::Smoothing => {
                self.pilot.settings.smoothing = if stop == Stop::Smoothing { SLOW_SMOOTHING } else { 0.0 };
                self.home
            }
        };
        self.pilot.jump_to(&pose);
        self.ideas = Some(tour);
    }

    /// Does nothing outside the tour.
    pub fn leave_ideas(&mut self, settings: &mut Settings) {
        let Some(IdeaTour { before, .. }) = self.ideas.take() else { return };
        (*settings, self.frozen, self.filter) = (before.settings, before.frozen, before.filter);
        self.apply_filter();
        let selection = before.marks.selection.as_ref().and_then(|old| self.world.select_again(old));
        self.marks = Marks { selection: selection.map(Into::into), ..before.marks };
        self.pilot.settings.smoothing = before.smoothing;
        self.pilot.jump_to(&before.pose);
        self.pilot.walk(before.was_walking.then(|| self.eye_height()));
    }

    /// Deepens the first stop's tree as time passes, until the user sets a depth. Returns when it will next do so.
    pub fn follow_ideas(&mut self, settings: &mut Settings, now: Instant) -> Option<Instant> {
        let tour = self.ideas.as_mut()?;
        let (mut due, mut depth) = tour.deepening.take().filter(|&(_, depth)| settings.tree_depth == Some(depth))?;
        if now >= due {
            (due, depth) = (now + DEPTH_INTERVAL, depth + 1);
            settings.tree_depth = Some(depth);
        }
        tour.deepening = (depth < DEEPEST).then_some((due, depth));
        tour.deepening.map(|_| due)
    }

    /// The material that has most triangles, alone and from outside.
    fn show_one_tree(&mut self, settings: &mut Settings, tour: &mut IdeaTour) -> Pose {
        let shown = self.trees_by_size(None)[0];
        if let ShownTree::Material(group) = shown {
            self.show_alone(self.names_of_group(group as usize));
        }
        settings.tree = if tour.stop == Stop::Abt { TreeKind::Abt } else { TreeKind::Octree };
        // Three halvings make as many cells as one step of an octree.
        settings.tree_depth = Some(if tour.stop == Stop::Abt { 1 } else { 1 + DEEPEST / 3 });
        (settings.shown_tree, settings.section) = (shown, None);
        settings.show(Overlay::Tree, true);
        tour.deepening = (tour.stop == Stop::Abt).then(|| (Instant::now() + DEPTH_INTERVAL, 1));
        let boxes = shown.boxes(self.world.trees(TreeKind::Abt), 1);
        self.overlooking(
            boxes.iter().fold(Aabb::EMPTY, |all, one| all.union(one)),
            Vec3::new(-0.5, -0.65, -0.7),
            settings,
        )
    }

    /// The first view's culling, frozen and seen from above.
    fn show_culling(&mut self, settings: &mut Settings, stop: Stop) -> Pose {
        let mut frozen = self.home;
        let ahead = |pose: &Pose, distance: f32| Aabb::around([pose.eye, pose.eye + pose.forward() * distance]);
        let mut around = ahead(&frozen, self.world.extent.size / 2.0);
        around =
            Aabb { min: around.min - self.world.extent.size / 20.0, max: around.max + self.world.extent.size / 20.0 };
        settings.show(Overlay::Frustum, true);
        settings.show(Overlay::Corners, stop == Stop::PlaneTest);
        if stop == Stop::Occlusion {
            settings.cull = Cull::Occlusion;
        } else if stop == Stop::PlaneTest {
            // If all the level is in view, the camera turns until some of it is not.
            let turned = (0..12).map(|turns| Pose { yaw: frozen.yaw + 0.5 * turns as f32, ..self.home });
            if let Some((pose, tested)) =
                turned.into_iter().find_map(|pose| Some((pose, self.box_outside(&pose, settings)?)))
            {
                (frozen, around) = (pose, ahead(&pose, pose.eye.distance(tested.center())).union(&tested));
                self.marks.tested_box = Some(tested);
            }
        }
        // Roofs would hide it all. Occlusion takes them off by itself, and a wall that is cut hides nothing.
        let (up, highest) = (Ray { origin: frozen.eye, direction: Vec3::Y }, 1.5 * self.eye_height());
        let roof = self.world.shown(TreeKind::Abt).cast(&up, highest, usize::MAX, |_| true);
        settings.section =
            Some(self.world.coordinates.file_height(up.at(roof.map_or(highest, |roof| 0.8 * roof.distance))))
                .filter(|_| stop != Stop::Occlusion);
        self.frozen = Some(frozen);
        let behind = frozen.forward().with_y(0.0).normalize_or(Vec3::NEG_Z);
        self.overlooking(around, Quat::from_rotation_y(0.35) * behind - Vec3::Y * 1.8, settings)
    }

    /// A box of some size that lies well outside a view's right side, and not far from its eye.
    fn box_outside(&self, pose: &Pose, settings: &Settings) -> Option<Aabb> {
        let (frustum, size) = (self.view_at(pose, settings).frustum(), self.world.extent.size);
        let unfitness = |bounds: &Aabb| {
            let (_, plane) =
                rejecting_plane(frustum.planes(), bounds).filter(|&(side, _)| plane_name(side) == "right")?;
            let offset = bounds.center() - pose.eye;
            let lengths = [
                bounds.size().length(),
                -2.0 * plane.distance(plane.furthest_corner(bounds)),
                offset.dot(pose.forward()),
            ];
            let misfit = |length: f32| (length.max(size / 1e3) / (size / 7.0)).ln().abs();
            Some(lengths.map(misfit).iter().sum::<f32>())
        };
        let boxes = (1..=8).flat_map(|depth| ShownTree::All.boxes(self.world.trees(TreeKind::Abt), depth));
        boxes
            .filter_map(|bounds| Some((unfitness(&bounds)?, bounds)))
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .map(|best| best.1)
    }

    /// The level in the dark, with one light over the ground ahead of the first view.
    fn show_one_light(&mut self, settings: &mut Settings, tour: &mut IdeaTour) -> Pose {
        let ray = Ray { origin: self.home.eye, direction: (self.home.forward() - Vec3::Y * 0.2).normalize() };
        let hit = self.world.shown(TreeKind::Abt).cast(&ray, f32::INFINITY, usize::MAX, |_| true);
        let distance = hit.map_or(ray.origin.distance(self.world.extent.core.center()), |hit| hit.distance);
        let position = self.world.coordinates.to_file(ray.at(0.9 * distance) + Vec3::Y * 0.08 * distance);
        let light = Light {
            color: Vec3::new(1.0, 0.85, 0.6),
            intensity: 2.0,
            shadow: false,
            ..Light::new(position, 0.4 * distance)
        };
        let ambient = Some(Vec3::splat(0.04));
        tour.lighting = Some(Lighting { ambient, lights: vec![light], declines_bounce: true, ..Lighting::default() });
        settings.falloff = if tour.stop == Stop::Range { Falloff::Range } else { Falloff::InverseSquare };
        (settings.exposure, self.marks.light) = (None, Some(0));
        settings.show(Overlay::Lights, true);
        let lighting = tour.lighting.iter();
        let shining = lighting.flat_map(|one| {
            one.shining(&self.world, ShineOptions { falloff: settings.falloff, ..ShineOptions::PLAIN })
        });
        for sphere in Vec::from_iter(shining.map(|light| light.volume.sphere)) {
            let is_near = |bounds: &Aabb| sphere.touches_box(bounds);
            let batches =
                self.world.shown(TreeKind::Abt).placed_where(is_near).flat_map(|placed| placed.batches_where(is_near));
            tour.lit_triangles = batches.map(|batch| batch.triangles.len()).sum();
        }
        Pose::looking_at(self.home.eye, ray.at(0.9 * distance))
    }

    fn overlooking(&self, bounds: Aabb, direction: Vec3, settings: &Settings) -> Pose {
        self.survey.framed_box(&bounds, direction.normalize(), settings.fov)
    }

    /// `frame` is the last that was drawn.
    pub fn caption(&self, settings: &Settings, frame: &FrameReport) -> Option<Caption> {
        let &IdeaTour { stop, lit_triangles, .. } = self.ideas.as_ref()?;
        let all = (frame.triangles + frame.triangles_occluded + frame.triangles_outside).max(1);
        let share = |triangles: usize| format!("{} triangles ({}%)", grouped(triangles), 100 * triangles / all);
        // A draft's counts are not the level's.
        let counted =
            |line: String| if frame.is_draft() { "Stop, and the exact picture is counted.".into() } else { line };
        let (idea, lines) = match stop {
            Stop::Abt => (
                "The Adaptive Binary Tree",
                [
                    "Each material has a tree, cut in two where its triangles suggest.".into(),
                    format!("{}. [ and ] change the depth.", self.tree_census(settings, TreeKind::Abt)),
                ],
            ),
            Stop::Octree => (
                "An octree, to compare",
                [
                    "It cuts at midpoints, in eight at once, whatever is there. O switches.".into(),
                    format!(
                        "{}; {}",
                        self.leaf_census(settings, TreeKind::Octree),
                        self.leaf_census(settings, TreeKind::Abt)
                    ),
                ],
            ),
            Stop::PlaneTest => (
                "The single-point plane test",
                [
                    "Each plane tests one corner of a box: the one furthest along its normal.".into(),
                    self.plane_test_line(settings),
                ],
            ),
            Stop::Frustum => (
                "The frustum, frozen",
                [
                    "This is all that the white camera draws. F freezes any view like this.".into(),
                    counted(format!(
                        "{} plane tests left out {}.",
                        grouped(frame.plane_tests),
                        share(frame.triangles_outside)
                    )),
                ],
            ),
            Stop::Occlusion => (
                "Occlusion",
                [
                    "The CPU draws near walls into a small buffer, and tests boxes against it.".into(),
                    counted(format!(
                        "{} occluders hid {} more.",
                        grouped(frame.occluders),
                        share(frame.triangles_occluded)
                    )),
                ],
            ),
            Stop::Range => (
                "A light with a range",
                [
                    "(1 − d²/R²)² comes to zero at R, so a light touches only its sphere.".into(),
                    format!(
                        "R is {:.1}, and the leaves in that sphere have {} triangles.",
                        self.reach(Falloff::Range),
                        grouped(lit_triangles)
                    ),
                ],
            ),
            Stop::InverseSquare => (
                "I/d², to compare",
                [
                    "As bright at half the range, it never ends, and must be cut off somewhere.".into(),
                    format!(
                        "It reaches {:.1}, which is {:.0} times the volume, with {} triangles.",
                        self.reach(Falloff::InverseSquare),
                        (self.reach(Falloff::InverseSquare) / self.reach(Falloff::Range)).powi(3),
                        grouped(lit_triangles),
                    ),
                ],
            ),
            Stop::NoSmoothing => (
                "Smoothing, off",
                ["Tap W or an arrow key: the camera starts and stops dead.".into(), self.smoothing_line(frame)],
            ),
            Stop::Smoothing => (
                "Smoothing at any frame rate",
                [
                    "Tap again: it closes on its goal by 1 − exp(−dt/τ), in fixed steps.".into(),
                    self.smoothing_line(frame),
                ],
            ),
        };
        Some(Caption { title: format!("{} of {}: {idea}", stop as usize + 1, Stop::ALL.len()), lines })
    }

    fn tree_census(&self, settings: &Settings, kind: TreeKind) -> String {
        let boxes = settings.shown_tree.boxes(self.world.trees(kind), settings.tree_depth.unwrap_or(usize::MAX)).len();
        let depth = settings.tree_depth.map_or("its leaves".into(), |depth| format!("depth {depth}"));
        let name = printable(&settings.shown_tree.name(&self.world));
        format!("{name} at {depth}: {} box{}", grouped(boxes), if boxes == 1 { "" } else { "es" })
    }

    fn leaf_census(&self, settings: &Settings, kind: TreeKind) -> String {
        let leaves = settings.shown_tree.boxes(self.world.trees(kind), usize::MAX).len();
        format!("{} leaves in the {}", grouped(leaves), tree_name(kind))
    }

    fn plane_test_line(&self, settings: &Settings) -> String {
        let frustum = self.view_at(&self.frozen.unwrap_or(self.pilot.pose()), settings).frustum();
        let Some((bounds, (side, plane))) =
            self.marks.tested_box.and_then(|bounds| Some((bounds, rejecting_plane(frustum.planes(), &bounds)?)))
        else {
            return "No plane rejects this box, so it is drawn.".into();
        };
        let (side, distance) = (plane_name(side), plane.distance(plane.furthest_corner(&bounds)));
        format!("For the {side} plane, n·p + d = {distance:.2}. That is below 0, so the box is outside.")
    }

    /// How far the tour's light shines.
    fn reach(&self, falloff: Falloff) -> f32 {
        let mut lights = self.lighting().shining(&self.world, ShineOptions { falloff, ..ShineOptions::PLAIN });
        lights.next().map_or(0.0, |light| light.volume.sphere.radius)
    }

    fn smoothing_line(&self, frame: &FrameReport) -> String {
        let (tau, dt) = (f64::from(self.pilot.settings.smoothing), frame.frame_ms.unwrap_or_default().max(1.0));
        let share = 100.0 * (1.0 - (-dt / 1e3 / tau).exp());
        format!("τ is {tau:.1} s, so this frame of {dt:.0} ms closed {share:.0}% of the gap.")
    }
}

fn rejecting_plane<'a>(planes: &'a [Plane], bounds: &Aabb) -> Option<(usize, &'a Plane)> {
    planes.iter().enumerate().find(|(_, plane)| plane.excludes(bounds))
}
