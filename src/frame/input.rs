//! What a frame is planned from.

use super::{Detail, HeatMap, Lighting, Settings};
use crate::camera::Pose;
use crate::level::Budget;
use crate::lod::Hierarchy;
use crate::tree::Forest;
use crate::visibility::{Scene, Surface};
use crate::world::{Selection, World};
use glam::{UVec2, Vec3};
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
    /// The ends that it has so far; `None` while clicks select.
    pub ruler: Option<Vec<Vec3>>,
    /// The light whose range the `lights` overlay shows; without one, all show theirs.
    pub light: Option<usize>,
}

impl PartialEq for Marks {
    fn eq(&self, other: &Self) -> bool {
        let selection = |marks: &Self| marks.selection.as_ref().map(Arc::as_ptr);
        selection(self) == selection(other) && self.ruler == other.ruler && self.light == other.light
    }
}

#[derive(Clone, Copy)]
pub struct FrameInput<'a> {
    pub world: &'a World,
    /// Each material group's surface, which may be hidden.
    pub surfaces: &'a [Surface],
    pub lighting: &'a Lighting,
    pub settings: &'a Settings,
    pub viewpoint: Viewpoint,
    pub marks: &'a Marks,
    pub budget: Budget,
    /// What the `budget` overlay shows, once an audit has made it.
    pub heat_map: Option<&'a Arc<HeatMap>>,
    /// The pixels at the right that a panel covers, and that the map keeps clear of.
    pub covered_width: f32,
    pub detail: Detail,
    /// Without one, or with the octree, geometry is exact whatever the detail.
    pub hierarchy: Option<&'a Hierarchy>,
    /// The most shadow cubes to draw for lamps that stand still.
    pub most_new_shadows: usize,
}

impl<'a> FrameInput<'a> {
    /// Automatic lights are not the level's, so they are held to none.
    pub(super) fn light_budget(&self) -> Option<usize> {
        self.budget.lights.filter(|_| self.lighting.is_authored(self.world))
    }

    pub(super) fn section(&self) -> Option<f32> {
        self.settings.section_in(self.world.coordinates)
    }

    pub(super) fn forest(&self) -> &'a Arc<Forest> {
        &self.world.mesh(self.settings.tree).forest
    }

    pub(super) fn scene(&self) -> Scene<'a> {
        self.world.mesh(self.settings.tree).scene(self.surfaces)
    }
}
