//! The front end of a frame: it decides everything that the renderer then draws.

use super::{Backfaces, Cull, Governor, Lighting, Processor, Settings, Shading, Switch, World};
use crate::camera::{Pose, View};
use crate::tree::TreeKind;
use crate::visibility::clusters::Clusters;
use crate::visibility::lights::Lamp;
use crate::visibility::shadows::ShadowPlan;
use crate::visibility::{BitSet, BlendOrder, CullMode, CullOptions, Culler, Draw, DrawList, Scene, Surface};
use glam::UVec2;
use std::time::Instant;

/// A leaf joins the depth pre-pass if its triangles cover about this many pixels each. Smaller ones
/// would cost more to draw twice than the shading that they save.
const PREPASS_PIXELS: f32 = 3.0;

/// What one frame shows.
#[derive(Clone, Copy, Debug)]
pub struct Shot {
    pub pose: Pose,
    /// The pose to cull geometry from, if not the camera's.
    pub cull_from: Option<Pose>,
    pub size: UVec2,
    /// Seconds, for moving lights.
    pub time: f64,
}

/// A frame's figures, as `--json` prints them.
#[derive(Clone, Debug, Default, serde::Serialize)]
pub struct FrameReport {
    pub eye: [f64; 3],
    pub target: [f64; 3],
    pub cull: CullMode,
    pub triangles: usize,
    pub batches: usize,
    pub draws: usize,
    pub plane_tests: usize,
    pub lights: usize,
    pub shadow_faces: usize,
    pub triangles_outside: usize,
    pub triangles_occluded: usize,
    pub occluders: usize,
    pub prepass_triangles: usize,
    /// The lengths of all the clusters' light lists.
    pub light_entries: usize,
    pub cull_ms: f64,
    pub cpu_ms: f64,
    pub frame_ms: Option<f64>,
    /// The colour pass by the device's own clock, in `bench` where it has one.
    pub gpu_ms: Option<f64>,
}

/// Belongs to one world, and keeps its buffers from frame to frame.
pub struct Planner {
    pub culler: Culler,
    pub prepass: DrawList,
    pub blend: BlendOrder,
    pub lamps: Vec<Lamp>,
    pub clusters: Clusters,
    pub shadows: ShadowPlan,
    pub governor: Governor,
    prepass_leaves: BitSet,
    /// What `blend` and the shadow maps were made for.
    tree: Option<TreeKind>,
    surfaces: Vec<Surface>,
}

impl Planner {
    pub fn new(processor: Processor) -> Self {
        Self {
            culler: Culler::default(),
            prepass: DrawList::default(),
            blend: BlendOrder::default(),
            lamps: Vec::new(),
            clusters: Clusters::default(),
            shadows: ShadowPlan::default(),
            governor: Governor::new(processor),
            prepass_leaves: BitSet::default(),
            tree: None,
            surfaces: Vec::new(),
        }
    }

    /// Does what a change of tree or of hidden materials calls for, which is no part of a frame's time.
    pub fn prepare(&mut self, world: &World, tree: TreeKind) {
        if self.tree != Some(tree) || self.surfaces != world.surfaces {
            self.blend = BlendOrder::new(&world.scene(tree));
            self.shadows.invalidate();
            self.tree = Some(tree);
            self.surfaces.clone_from(&world.surfaces);
        }
    }

    pub fn plan(
        &mut self,
        world: &World,
        lighting: &Lighting,
        settings: &Settings,
        shot: &Shot,
        multisampled: bool,
    ) -> FrameReport {
        self.prepare(world, settings.tree);
        let started = Instant::now();
        let scene = world.scene(settings.tree);
        let view = world.camera(&shot.pose, settings, shot.size);
        let cull_view = shot.cull_from.map_or(view, |pose| world.camera(&pose, settings, shot.size));

        let mode = self.cull(&scene, &cull_view, settings, multisampled);
        self.blend.sort(self.culler.list(), view.eye());
        self.choose_prepass(&scene, &view, settings);
        let cull_ms = started.elapsed().as_secs_f64() * 1e3;
        self.place_lamps(world, lighting, settings, &view, shot.time);

        let (list, stats) = (self.culler.list(), self.culler.stats());
        let place = world.view_of(String::new(), &shot.pose);
        let shown = world.groups.iter().zip(&world.surfaces).filter(|&(_, &surface)| surface != Surface::Hidden);
        let shown: usize =
            shown.flat_map(|(group, _)| &group.members).map(|&member| world.materials[member].triangles).sum();
        FrameReport {
            eye: place.eye.to_array(),
            target: place.target.to_array(),
            cull: mode,
            triangles: list.triangles(),
            batches: list.batches(),
            draws: self.opaque_draws(&scene).len() + self.blended_draws(),
            plane_tests: stats.plane_tests,
            lights: self.lamps.len(),
            shadow_faces: self.shadows.faces.len(),
            triangles_outside: shown - stats.triangles_in_frustum,
            triangles_occluded: stats.triangles_in_frustum - list.triangles(),
            occluders: stats.occluders,
            prepass_triangles: self.prepass.triangles(),
            light_entries: self.clusters.entries.len(),
            cull_ms,
            cpu_ms: started.elapsed().as_secs_f64() * 1e3,
            frame_ms: None,
            gpu_ms: None,
        }
    }

    /// The solid and cut-out draws, which come before the blended ones.
    pub fn opaque_draws(&self, scene: &Scene) -> &[Draw] {
        let draws = self.culler.list().draws();
        &draws[..draws.partition_point(|draw| scene.surface(draw.material) != Surface::Blended)]
    }

    fn blended_draws(&self) -> usize {
        self.blend.draws().chunk_by(|a, b| self.blend.is_by_triangle() && a.material == b.material).count()
    }

    fn cull(&mut self, scene: &Scene, view: &View, settings: &Settings, multisampled: bool) -> CullMode {
        let options = |mode| CullOptions {
            multisampled,
            one_sided: settings.backfaces == Backfaces::Cull,
            simd: settings.simd,
            ..CullOptions::new(mode)
        };
        let mode = match settings.cull {
            Cull::None => CullMode::None,
            Cull::Frustum => CullMode::Frustum,
            Cull::Occlusion => CullMode::Occlusion,
            Cull::Auto => self.governor.mode(|| self.culler.cull(scene, view, &options(CullMode::Frustum)).triangles()),
        };
        let drawn = self.culler.cull(scene, view, &options(mode)).triangles();
        if settings.cull == Cull::Auto {
            self.governor.observe(self.culler.stats().triangles_in_frustum, drawn);
        }
        mode
    }

    /// Draws keep their index order, so that the same coplanar face always wins. Overdraw is cut
    /// instead by laying down the depth of all but the smallest triangles first.
    fn choose_prepass(&mut self, scene: &Scene, view: &View, settings: &Settings) {
        let forest = scene.forest;
        self.prepass_leaves.reset(forest.leaf_count());
        if settings.prepass == Switch::On && settings.shading == Shading::Lit {
            let least_solid_angle = PREPASS_PIXELS / view.focal_length().powi(2);
            for leaf in self.culler.kept_leaves() {
                let bounds = forest.leaf_bounds(leaf);
                let (size, triangles) =
                    (bounds.size(), forest.leaf_batches(leaf).map(|batch| batch.triangles.len()).sum::<usize>());
                let area = (size * glam::Vec3::new(size.y, size.z, size.x)).max_element();
                if area > least_solid_angle * triangles as f32 * bounds.center().distance_squared(view.eye()) {
                    self.prepass_leaves.insert(leaf);
                }
            }
        }
        self.prepass.fill_where(scene, &self.prepass_leaves, |surface| surface == Surface::Solid);
    }

    fn place_lamps(&mut self, world: &World, lighting: &Lighting, settings: &Settings, view: &View, time: f64) {
        self.lamps.clear();
        let lights = lighting.shining(world, view.eye(), settings.is_detailed());
        self.lamps
            .extend(lights.map(|light| Lamp::new(&light, time, settings.falloff)).filter(|lamp| lamp.brightness > 0.0));

        self.shadows.faces.clear();
        if settings.is_detailed() {
            if settings.shadow_cache == Switch::Off {
                self.shadows.invalidate();
            }
            self.shadows.update(&mut self.lamps, &world.scene(settings.tree), view);
        }
        if settings.light_culling == Switch::On {
            let frustum = view.frustum();
            self.lamps.retain(|lamp| frustum.distance_outside(lamp.reach.center) < lamp.reach.radius);
            self.clusters.assign(&self.lamps, view);
        } else {
            self.clusters.assign_all(&self.lamps);
        }
    }
}
