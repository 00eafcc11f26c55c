//! One value with all that a frame needs. The renderer draws it, and decides nothing.

use super::input::{BounceLight, Detail, FrameInput, Views};
use super::profile::DeviceProfile;
use super::report::{FrameReport, PassKind};
use super::style::Style;
use crate::level::{Look, Texture, VertexData};
use crate::lights::{Cascade, FrameLight, LightLists, ShadowLayer, ShadowMap};
use crate::lod::Hierarchies;
use crate::tree::{PlacementTree, TreeKind, TreeMesh};
use crate::world::{RenderData, Surroundings, World};
use glam::Vec3;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

pub struct FramePlan {
    pub views: Views,
    pub detail: Detail,
    pub style: Style,
    pub meshes: Meshes,
    pub indices: FrameIndices,
    /// The height above which nothing is drawn.
    pub section: Option<f32>,
    pub lights: LightPlan,
    pub overlays: OverlayGeometry,
    /// In the order in which they are drawn.
    pub passes: Vec<PassPlan>,
    pub report: FrameReport,
}

/// What a frame's runs are parts of.
#[derive(Clone)]
pub struct Meshes {
    /// The level's triangles, in the order of their trees, and the placements.
    pub trees: Arc<PlacementTree>,
    /// The simplified copies of them, if the frame draws any.
    pub hierarchies: Option<Arc<Hierarchies>>,
}

impl Meshes {
    pub(super) fn of(input: &FrameInput) -> Self {
        Self { trees: input.trees().clone(), hierarchies: input.hierarchies.cloned() }
    }

    pub fn get(&self, MeshId { index, kind }: MeshId) -> &TreeMesh {
        match (&self.hierarchies, kind) {
            (Some(hierarchies), MeshKind::Simplified) => &hierarchies.meshes[index as usize].mesh,
            (Some(hierarchies), MeshKind::Far) => &hierarchies.far.hierarchy.mesh,
            _ => &self.trees.meshes()[index as usize],
        }
    }
}

#[derive(Default)]
pub struct LightPlan {
    /// The point lights and spots that reach the view.
    pub shining: Vec<FrameLight>,
    /// Which of them reach each cluster.
    pub clusters: LightLists,
    pub suns: Vec<FrameLight>,
    /// What each layer of the suns' shadow maps holds.
    pub cascades: Vec<Option<Cascade>>,
    pub surroundings: Surroundings,
    pub bounce: Option<BounceLight>,
    /// A factor on emission, which is in the unit of the level's lights.
    pub emission: f32,
    /// A factor on all light.
    pub exposure: f32,
    /// The `light-count` shading hatches the pixels that more lights than this reach.
    pub budget: Option<usize>,
    /// How many lights have room for shadow maps, and how many cascades there is room for.
    pub shadow_slots: usize,
    pub cascade_layers: usize,
    /// Those that are redrawn.
    pub shadow_maps: Vec<ShadowMap>,
    /// Whether some shadow map has been left for a later frame.
    pub lacks_shadows: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pass {
    /// `view` is an index into [`LightPlan::shadow_maps`].
    Shadow {
        view: usize,
        layer: ShadowLayer,
    },
    /// The three passes of ambient occlusion.
    AmbientDepth,
    AmbientGather,
    AmbientBlur,
    /// Depth before colour. It is a pass of its own, since a software adapter pays even for an unwritten target.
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

/// A pass, or a slice of one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PassPlan {
    pub pass: Pass,
    pub calls: Vec<DrawCall>,
    /// The rows of pixels that it may change; `None` is all.
    pub rows: Option<Range<u32>>,
    /// The first slice clears the target, and the last resolves it.
    pub is_first: bool,
    pub is_last: bool,
}

impl PassPlan {
    pub fn whole(pass: Pass, calls: Vec<DrawCall>) -> Self {
        Self { pass, calls, rows: None, is_first: true, is_last: true }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DrawCall {
    /// Depth alone, with holes wherever a material is not opaque.
    Depth(TriangleRun),
    Surface(TriangleRun),
    /// Of a blended material. Its `Surface` then leaves those out.
    OpaqueTexels(TriangleRun),
    Edges(TriangleRun),
    Sky,
    /// The pass's own shader, on every pixel.
    Filter,
    /// So many vertices from the start of a list of the [`OverlayGeometry`]. Lines are drawn twice: faintly where they
    /// are hidden, and then where they are not.
    Lines {
        vertices: u32,
        hidden: bool,
    },
    Shapes {
        vertices: u32,
    },
}

impl DrawCall {
    pub fn run(&self) -> Option<&TriangleRun> {
        match self {
            Self::Depth(run) | Self::Surface(run) | Self::OpaqueTexels(run) | Self::Edges(run) => Some(run),
            Self::Sky | Self::Filter | Self::Lines { .. } | Self::Shapes { .. } => None,
        }
    }

    pub(super) fn is_overlay(&self) -> bool {
        matches!(self, Self::Lines { .. } | Self::Shapes { .. })
    }

    /// The same call for another run, if it has one.
    pub(super) fn with_run(&self, other: TriangleRun) -> Self {
        let mut call = self.clone();
        if let Self::Depth(run) | Self::Surface(run) | Self::OpaqueTexels(run) | Self::Edges(run) = &mut call {
            *run = other;
        }
        call
    }
}

/// Consecutive triangles of one material group: one draw call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TriangleRun {
    pub group: u32,
    pub mesh: MeshId,
    pub indices: IndexSource,
    /// Where they are in `indices`.
    pub triangles: Range<u32>,
    /// `None` for the merged mesh, which is drawn once and where it is.
    pub instances: Option<Instances>,
    /// What a debug shading colours the merged mesh by: the group, the leaf, or a place in the palette.
    pub tag: u32,
}

/// Where an instanced mesh is drawn.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Instances {
    /// Of [`FrameIndices::instances`].
    pub range: Range<u32>,
    pub is_mirrored: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instance {
    pub placement: u32,
    /// What a debug shading colours it by.
    pub tag: u32,
}

impl Instance {
    /// A placement is a leaf of the tree over them all, so `leaves` gives each a colour.
    pub(super) fn of(placement: u32) -> Self {
        Self { placement, tag: placement }
    }
}

impl TriangleRun {
    /// Triangles of the merged mesh, or of its simplified copies, or far copies.
    pub(super) fn merged(group: u32, kind: MeshKind, triangles: Range<u32>) -> Self {
        Self { group, mesh: MeshId::merged(kind), indices: IndexSource::Static, triangles, instances: None, tag: group }
    }

    /// Every instance's.
    pub fn triangle_count(&self) -> usize {
        self.triangles.len() * self.instances.as_ref().map_or(1, |instances| instances.range.len())
    }

    /// The same run with another range of instances, unless it has none then.
    pub(super) fn with_instances(mut self, range: impl FnOnce(Range<u32>) -> Range<u32>) -> Option<Self> {
        let instances = self.instances.as_mut()?;
        instances.range = range(instances.range.clone());
        (!instances.range.is_empty()).then_some(self)
    }
}

/// Makes one run of each that continues the one before.
pub(super) fn merge_neighbours(runs: &mut Vec<TriangleRun>) {
    let state = |run: &TriangleRun| (run.group, run.mesh, run.indices, run.instances.clone(), run.tag);
    runs.dedup_by(|next, last| {
        let continues = state(last) == state(next) && last.triangles.end == next.triangles.start;
        if continues {
            last.triangles.end = next.triangles.end;
        }
        continues
    });
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct MeshId {
    /// Among the exact meshes, or the hierarchies.
    pub index: u32,
    pub kind: MeshKind,
}

impl MeshId {
    pub(super) fn merged(kind: MeshKind) -> Self {
        Self { index: 0, kind }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum MeshKind {
    Exact,
    Simplified,
    Far,
}

/// Which index buffer a run is drawn from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IndexSource {
    /// The mesh's own, which is uploaded once.
    Static,
    /// The frame's [`FrameIndices`].
    PerFrame,
}

/// What a frame draws that needs a buffer which is written for this frame alone.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FrameIndices {
    /// Of each mesh, the triangles that are chosen one by one: blended ones from back to front, and then what
    /// per-triangle culling leaves.
    pub triangles: BTreeMap<MeshId, Vec<u32>>,
    pub instances: Vec<Instance>,
}

impl FrameIndices {
    /// Empties the lists for a new frame, whose first instances are these.
    pub(super) fn start_with(&mut self, instances: &[Instance]) {
        self.triangles.values_mut().for_each(Vec::clear);
        instances.clone_into(&mut self.instances);
    }

    pub fn of(&self, mesh: MeshId) -> &[u32] {
        self.triangles.get(&mesh).map_or(&[], Vec::as_slice)
    }

    pub(super) fn of_mut(&mut self, mesh: MeshId) -> &mut Vec<u32> {
        self.triangles.entry(mesh).or_default()
    }

    /// The range of its mesh's triangles that a run draws from, if it draws them in the mesh's order.
    pub(super) fn span_of(&self, run: &TriangleRun) -> Option<Range<u32>> {
        if run.indices == IndexSource::Static {
            return Some(run.triangles.clone());
        }
        let listed = self.listed_by(run);
        listed.is_sorted().then_some(*listed.first()?..listed.last()? + 1)
    }

    /// What such a run draws of a range of its mesh's triangles, which may be nothing.
    pub(super) fn part_of(&self, run: &TriangleRun, Range { start, end }: &Range<u32>) -> TriangleRun {
        let place = |triangle: u32| match run.indices {
            IndexSource::Static => triangle.clamp(run.triangles.start, run.triangles.end),
            IndexSource::PerFrame => {
                run.triangles.start + self.listed_by(run).partition_point(|&listed| listed < triangle) as u32
            }
        };
        TriangleRun { triangles: place(*start)..place(*end), ..run.clone() }
    }

    fn listed_by(&self, run: &TriangleRun) -> &[u32] {
        &self.of(run.mesh)[run.triangles.start as usize..run.triangles.end as usize]
    }

    /// Returns a run like `run`, but for these triangles of its mesh.
    pub(super) fn add_triangles(&mut self, run: &TriangleRun, triangles: impl IntoIterator<Item = u32>) -> TriangleRun {
        let list = self.of_mut(run.mesh);
        let first = list.len() as u32;
        list.extend(triangles);
        TriangleRun { indices: IndexSource::PerFrame, triangles: first..list.len() as u32, ..run.clone() }
    }

    /// Returns a run like `run`, but for these instances, if there are any.
    pub(super) fn add_instances(
        &mut self,
        run: &TriangleRun,
        instances: impl IntoIterator<Item = Instance>,
    ) -> Option<TriangleRun> {
        let first = self.instances.len() as u32;
        self.instances.extend(instances);
        run.clone().with_instances(|_| first..self.instances.len() as u32)
    }
}

#[derive(Default)]
pub struct OverlayGeometry {
    /// Pairs of points in the level.
    pub lines: Vec<OverlayVertex>,
    /// Triangles in clip space.
    pub shapes: Vec<OverlayVertex>,
}

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct OverlayVertex {
    pub position: Vec3,
    pub color: [u8; 4],
}

impl FramePlan {
    pub fn is_enlarged(&self) -> bool {
        self.detail.scale < 1.0
    }

    /// Whether it has too many placed triangles for one submission. They may be far more than the level stores.
    pub fn is_heavy(&self, device: &DeviceProfile) -> bool {
        let runs = self.passes.iter().flat_map(|pass| &pass.calls).filter_map(DrawCall::run);
        runs.filter(|run| run.instances.is_some()).map(TriangleRun::triangle_count).sum::<usize>()
            > device.most_placed_triangles()
    }

    /// What the colour pass shades.
    pub fn surfaces(&self) -> impl Iterator<Item = &TriangleRun> {
        self.passes.iter().flat_map(|pass| &pass.calls).filter_map(|call| match call {
            DrawCall::Surface(run) => Some(run),
            _ => None,
        })
    }
}

/// What the renderer is given once for each level, and every plan refers to.
pub struct Resources {
    /// Each mesh that is stored, and the rest of its vertices.
    pub meshes: Vec<TreeMesh>,
    pub vertices: Vec<Arc<VertexData>>,
    /// One for each material group, and last the two of the far copies.
    pub looks: Vec<Look>,
    pub textures: Vec<Texture>,
}

impl Resources {
    pub fn new(world: &World, RenderData { vertices, textures }: RenderData) -> Self {
        let far = [false, true].map(|is_one_sided| Look { diffuse: Vec3::ONE, is_one_sided, ..Look::default() });
        let looks = world.groups.iter().map(|group| group.look.clone()).chain(far).collect();
        Self { meshes: world.trees(TreeKind::Abt).meshes()[..vertices.len()].into(), vertices, looks, textures }
    }
}
