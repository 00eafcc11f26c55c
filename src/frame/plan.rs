//! One value with all that a frame needs. The renderer draws it, and decides nothing.

use super::{Detail, FrameReport, GroupCost, OverlayGeometry, PassKind, Style};
use crate::camera::View;
use crate::lights::Lamp;
use crate::lights::LightLists;
use crate::visibility::TreeMesh;
use glam::Vec3;
use std::ops::Range;

pub struct FramePlan {
    /// The camera that the level is drawn with, and that of the finished picture. They differ if it is enlarged.
    pub view: View,
    pub full_view: View,
    pub detail: Detail,
    pub style: Style,
    /// The triangles that [`Source::Exact`] numbers.
    pub mesh: TreeMesh,
    /// Those that [`Source::Simplified`] numbers.
    pub simplified: Option<TreeMesh>,
    pub listed: Listed,
    /// The height above which nothing is drawn.
    pub section: Option<f32>,
    /// A factor on all light.
    pub exposure: f32,
    pub ambient: Ambient,
    pub lamps: Vec<Lamp>,
    pub light_lists: LightLists,
    /// `light-count` hatches the pixels that more lamps reach.
    pub light_budget: Option<usize>,
    /// How many lamps have room for a shadow.
    pub shadow_slots: usize,
    /// The camera of each cube face that is redrawn.
    pub shadow_views: Vec<View>,
    /// Whether some shadow map has been left for a later frame.
    pub lacks_shadows: bool,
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
    /// From a smaller picture to the full size. Overlays then get depth and a pass of their own, and stay sharp.
    Enlarge,
    OverlayDepth,
    Overlays,
}

impl Pass {
    pub fn kind(self) -> PassKind {
        match self {
            Self::Shadow { .. } => PassKind::Shadows,
            Self::AmbientDepth | Self::AmbientGather | Self::AmbientBlur => PassKind::AmbientOcclusion,
            Self::Prepass => PassKind::Prepass,
            Self::Color => PassKind::Color,
            Self::Enlarge => PassKind::Enlarge,
            Self::OverlayDepth | Self::Overlays => PassKind::Overlays,
        }
    }
}

/// A pass, or a piece of one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PassPlan {
    pub pass: Pass,
    pub calls: Vec<DrawCall>,
    /// The rows of pixels that it may change; `None` is all.
    pub rows: Option<Range<u32>>,
    /// The first piece clears the target, and the last resolves it.
    pub is_first: bool,
    pub is_last: bool,
}

impl PassPlan {
    pub fn whole(pass: Pass, calls: impl IntoIterator<Item = DrawCall>) -> Self {
        Self { pass, calls: calls.into_iter().collect(), rows: None, is_first: true, is_last: true }
    }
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
    /// The first so many vertices of each kind.
    Overlays {
        lines: u32,
        shapes: u32,
    },
}

impl DrawCall {
    pub(super) fn run(&self) -> Option<&TriangleRun> {
        match self {
            Self::Depth(run) | Self::Surface(run) | Self::Edges(run) => Some(run),
            Self::Sky | Self::Filter | Self::Overlays { .. } => None,
        }
    }

    /// The same call for other triangles, if it has any.
    pub(super) fn with_triangles(&self, triangles: Range<u32>) -> Self {
        let mut call = self.clone();
        if let Self::Depth(run) | Self::Surface(run) | Self::Edges(run) = &mut call {
            run.triangles = triangles;
        }
        call
    }
}

/// What a run's triangles are numbered in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Exact,
    Simplified,
    /// Places in [`Listed::exact`].
    ListedExact,
    /// Places in [`Listed::simplified`].
    ListedSimplified,
}

/// Triangles that are named one by one: what a draft's sifting leaves, and then blended ones from back to front.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Listed {
    pub exact: Vec<u32>,
    pub simplified: Vec<u32>,
}

impl Listed {
    pub fn of(&self, source: Source) -> Option<&[u32]> {
        match source {
            Source::Exact | Source::Simplified => None,
            Source::ListedExact => Some(&self.exact),
            Source::ListedSimplified => Some(&self.simplified),
        }
    }
}

/// Consecutive triangles of one material group.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TriangleRun {
    pub group: u32,
    pub source: Source,
    pub triangles: Range<u32>,
    /// What a debug shading colours them by: the group, the leaf, or a place in the palette.
    pub tag: u32,
}

impl FramePlan {
    pub fn is_enlarged(&self) -> bool {
        self.detail.scale < 1.0
    }

    pub fn group_costs(&self, groups: usize) -> Vec<GroupCost> {
        let mut costs = vec![GroupCost::default(); groups];
        for run in self.surfaces() {
            costs[run.group as usize].triangles += run.triangles.len();
            costs[run.group as usize].draws += 1;
        }
        costs
    }

    /// What the colour pass shades.
    pub fn surfaces(&self) -> impl Iterator<Item = &TriangleRun> {
        self.passes.iter().flat_map(|pass| &pass.calls).filter_map(|call| match call {
            DrawCall::Surface(run) => Some(run),
            _ => None,
        })
    }
}
