//! One value with all that a frame needs. The renderer draws it, and decides nothing.

use super::{FrameReport, OverlayGeometry, Style};
use crate::camera::View;
use crate::visibility::clusters::LightLists;
use crate::visibility::lights::Lamp;
use crate::world::TreeMesh;
use glam::Vec3;
use std::ops::Range;

pub struct FramePlan {
    pub view: View,
    pub style: Style,
    /// The triangles that [`Source::Exact`] numbers.
    pub mesh: TreeMesh,
    /// Blended triangles of `mesh`, back to front.
    pub sorted: Vec<u32>,
    pub ambient: Ambient,
    pub lamps: Vec<Lamp>,
    pub light_lists: LightLists,
    /// How many lamps have room for a shadow.
    pub shadow_slots: usize,
    /// The camera of each cube face that is redrawn.
    pub shadow_views: Vec<View>,
    pub overlays: OverlayGeometry,
    /// In the order in which they are drawn.
    pub passes: Vec<PassPlan>,
    pub report: FrameReport,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ambient {
    pub color: Vec3,
    pub varies_with_normal: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pass {
    /// `view` is an index into [`FramePlan::shadow_views`], and `layer` one into the shadow maps.
    Shadow {
        view: usize,
        layer: u32,
    },
    /// The three passes of ambient occlusion.
    AmbientDepth,
    AmbientGather,
    AmbientBlur,
    /// It is a pass of its own, since a software adapter pays for a colour target that it does not write.
    Prepass,
    Color,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PassPlan {
    pub pass: Pass,
    pub calls: Vec<DrawCall>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DrawCall {
    /// Depth alone, with the holes of a cut-out.
    Depth(TriangleRun),
    Surface(TriangleRun),
    Edges(TriangleRun),
    Sky,
    /// The pass's own shader, on every pixel.
    Filter,
    Overlays,
}

/// What a run's triangles are numbered in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Exact,
    /// Places in [`FramePlan::sorted`].
    Sorted,
}

/// Consecutive triangles of one material group.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TriangleRun {
    pub group: u32,
    pub source: Source,
    pub triangles: Range<u32>,
    /// What a debug shading colours them by: the group or the leaf.
    pub tag: u32,
}

impl FramePlan {
    /// What the colour pass shades.
    pub fn surfaces(&self) -> impl Iterator<Item = &TriangleRun> {
        self.passes.iter().flat_map(|pass| &pass.calls).filter_map(|call| match call {
            DrawCall::Surface(run) => Some(run),
            _ => None,
        })
    }
}
