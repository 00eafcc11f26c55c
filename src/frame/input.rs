//! Everything that a frame is planned from.

use super::settings::{Settings, Switch};
use crate::bounce::{BounceRequest, LightSources, ProbeGrid, Probes};
use crate::camera::{Lens, Pose, View};
use crate::geometry::Aabb;
use crate::level::Budget;
use crate::lod::{Hierarchies, LevelCut, Tolerance};
use crate::tree::{PlacementTree, TreeKind};
use crate::visibility::{Scene, Surface};
use crate::world::{Lighting, Selection, ShineOptions, World};
use glam::{UVec2, Vec2, Vec3};
use std::sync::Arc;

/// From where, how large and when a picture is taken.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewpoint {
    pub pose: Pose,
    /// The pose to cull geometry from, if not the camera's.
    pub cull_from: Option<Pose>,
    pub size: UVec2,
    /// Seconds, for moving lights.
    pub time: f64,
}

/// What the user has pointed at.
#[derive(Clone, Debug, Default)]
pub struct Marks {
    pub selection: Option<Arc<Selection>>,
    /// The ruler's end points so far; `None` when the ruler is off.
    pub ruler: Option<Vec<Vec3>>,
    /// The light whose range the `lights` overlay shows; without one, all show theirs.
    pub light: Option<usize>,
    /// The one box that the `corners` overlay shows.
    pub tested_box: Option<Aabb>,
}

impl PartialEq for Marks {
    fn eq(&self, other: &Self) -> bool {
        let selection = |marks: &Self| marks.selection.as_ref().map(Arc::as_ptr);
        selection(self) == selection(other)
            && (&self.ruler, self.light, self.tested_box) == (&other.ruler, other.light, other.tested_box)
    }
}

#[derive(Clone, Copy)]
pub struct FrameInput<'a> {
    pub world: &'a World,
    pub lighting: &'a Lighting,
    /// The last that was gathered.
    pub bounce: Option<&'a BounceLight>,
    pub settings: &'a Settings,
    pub viewpoint: Viewpoint,
    pub marks: &'a Marks,
    pub budget: Budget,
    /// What the `budget` overlay shows, once an audit has made it.
    pub heat_map: Option<&'a Arc<HeatMap>>,
    /// The pixels at the right that a panel covers, and that the map keeps clear of.
    pub covered_width: f32,
    /// Whether the overlays' legends are drawn into the picture, since no HUD has them.
    pub has_legends: bool,
    pub detail: Detail,
    /// Without them, or with the octree, geometry is exact whatever the detail.
    pub hierarchies: Option<&'a Arc<Hierarchies>>,
    /// A draft leaves out the furthest placements until it has no more of their triangles than this.
    pub most_placed_triangles: usize,
    /// Whether the report counts the placements that are drawn, which takes a look at each leaf.
    pub counts_placements: bool,
    /// The most shadow cubes that this frame may draw for lights that stand still. The others wait for a later frame.
    pub most_new_shadows: usize,
}

impl<'a> FrameInput<'a> {
    /// The same input, with hierarchies only if they are wanted and fit, and a `lod` only if it can change the frame.
    pub(super) fn with_usable_detail(&self) -> Self {
        let hierarchies = self.hierarchies.filter(|_| self.detail.lod > 0.0 && self.settings.tree == TreeKind::Abt);
        let placed = || self.world.groups.iter().map(|group| group.instanced_triangles).sum::<usize>();
        let lod = if hierarchies.is_some() || placed() > self.most_placed_triangles { self.detail.lod } else { 0.0 };
        Self { hierarchies, detail: Detail { lod, ..self.detail }, ..*self }
    }

    /// For a draft, chooses which copies stand for the level.
    pub(super) fn choose_cut(&self, tolerance: Tolerance, cut: &mut LevelCut) {
        let frustum = tolerance.frustum.filter(|_| self.settings.early_out == Switch::On);
        if let Some(hierarchies) = self.hierarchies {
            let tolerance = Tolerance { frustum, ..tolerance };
            cut.choose(hierarchies, self.trees(), &self.scene(), tolerance, self.settings.far_copies == Switch::On);
        }
    }

    pub(super) fn tolerance(&self, view: &View) -> Tolerance {
        Tolerance { eye: view.eye(), per_distance: self.detail.lod / view.focal_length(), frustum: None }
    }

    pub(super) fn views(&self, pose: &Pose) -> Views {
        let Self { world, settings, viewpoint, detail: Detail { scale, .. }, .. } = *self;
        let full = world.camera_with_near(pose, settings.fov, viewpoint.size, settings.near);
        if scale == 1.0 {
            return Views { drawn: full, full };
        }
        // A draft's pixels stay square, and it sees a little more, so that enlarging never filters across its edge.
        let size = ((full.size().as_vec2() - 1.0) * scale + 1.0).ceil().max(Vec2::ONE);
        let fov = 2.0 * (size.y / 2.0 / (full.focal_length() * scale)).atan();
        Views { drawn: View::new(pose, &Lens { fov, near: full.near(), size: size.as_uvec2().min(full.size()) }), full }
    }

    /// Automatic lights are not the level's own, so no budget applies to them.
    pub(super) fn light_budget(&self) -> Option<usize> {
        self.budget.lights.filter(|_| self.lighting.is_authored(self.world))
    }

    pub(super) fn shine(&self, has_shadows: bool) -> ShineOptions {
        let Settings { falloff, exposure, .. } = *self.settings;
        ShineOptions {
            time: self.viewpoint.time,
            falloff,
            exposure,
            has_shadows,
            bounce: self.shown_bounce().map_or(0.0, |light| light.share),
        }
    }

    pub(super) fn shown_bounce(&self) -> Option<&'a BounceLight> {
        self.bounce.filter(|_| self.settings.has_bounce(self.lighting))
    }

    /// The bounce light that the exact picture has, if it has any.
    pub fn bounce_request(&self, eye_height: impl FnOnce() -> f32) -> Option<BounceRequest> {
        let Self { world, lighting, settings, .. } = *self;
        if !settings.has_bounce(lighting) || world.groups.iter().all(|group| group.look.is_baked()) {
            return None;
        }
        // A light that moves bounces from the middle of its orbit.
        let mut still = lighting.clone();
        still.lights.iter_mut().for_each(|light| light.orbit = None);
        let lights = still.shining(world, ShineOptions { falloff: settings.falloff, ..ShineOptions::PLAIN }).collect();
        Some(BounceRequest {
            sources: LightSources {
                lights,
                surroundings: lighting.surroundings(world, 1.0),
                emission: lighting.unit(),
            },

            section: self.section(),
            grids: ProbeGrid::all(&world.extent.lit(), self.viewpoint.pose.eye, eye_height()),
        })
    }

    /// Whether some texels of a group hide what is behind them, and so cast shadows.
    pub(super) fn has_opaque_texels(&self, group: u32) -> bool {
        let group = self.world.groups.get(group as usize);
        group.is_none_or(|group| group.surface() != Surface::Blended || group.look.has_opaque_texels)
    }

    pub(super) fn section(&self) -> Option<f32> {
        self.settings.section_in(self.world.coordinates)
    }

    pub(super) fn trees(&self) -> &'a Arc<PlacementTree> {
        self.world.trees(self.settings.tree)
    }

    /// The merged mesh.
    pub(super) fn scene(&self) -> Scene<'a> {
        self.world.merged(self.settings.tree)
    }
}

#[derive(Clone, Debug)]
pub struct BounceLight {
    pub probes: Arc<Probes>,
    /// How far it has faded in, from 0 to 1.
    pub share: f32,
}

impl PartialEq for BounceLight {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.probes, &other.probes) && self.share == other.share
    }
}

/// How closely a frame follows the exact picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Detail {
    /// The share of the picture's width and height that is drawn.
    pub scale: f32,
    /// The most that simplified geometry may be off, in pixels of what is drawn.
    pub lod: f32,
}

impl Detail {
    pub const EXACT: Self = Self { scale: 1.0, lod: 0.0 };
}

/// One camera at two sizes, which differ only in a draft that is drawn small and then enlarged.
#[derive(Clone, Copy)]
pub struct Views {
    /// What the level is drawn with.
    pub drawn: View,
    /// That of the finished picture.
    pub full: View,
}

/// An audit's spots, as the `budget` overlay draws them.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct HeatMap {
    pub spacing: f32,
    pub title: String,
    pub legend: Vec<Swatch>,
    /// From the lowest up.
    pub storeys: Vec<HeatStorey>,
    /// The worst places, from the one that uses most of its budget.
    pub worst: Vec<Pose>,
}

#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct HeatStorey {
    /// The height that its eyes are below.
    pub top: f32,
    /// How many of its spots are over budget.
    pub over: usize,
    /// The worst last.
    pub cells: Vec<HeatCell>,
}

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct HeatCell {
    /// At the spot, facing its worst direction.
    pub pose: Pose,
    pub color: [u8; 3],
}

/// One colour of a legend.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Swatch {
    pub label: String,
    pub color: [u8; 3],
    pub is_over: bool,
}

impl HeatMap {
    /// The index of the storey that an eye at this height is on.
    pub fn storey_at(&self, height: f32) -> usize {
        self.storeys.partition_point(|storey| storey.top <= height).min(self.storeys.len() - 1)
    }

    pub fn cells_at(&self, height: f32) -> &[HeatCell] {
        &self.storeys[self.storey_at(height)].cells
    }

    /// The box around every storey's cells, with a margin for walls.
    pub fn bounds(&self) -> Aabb {
        let eyes = Aabb::around(self.storeys.iter().flat_map(|storey| &storey.cells).map(|cell| cell.pose.eye));
        Aabb { min: eyes.min - 1.5 * self.spacing, max: eyes.max + 1.5 * self.spacing }
    }
}
