//! The step that chooses a frame's triangles: for a draft a cut through the hierarchy, and then what culling keeps.

use super::input::FrameInput;
use super::plan::{IndexSource, MeshKind, TriangleRun};
use super::profile::DeviceProfile;
use super::settings::{Cull, Switch};
use super::style::{Shading, Style};
use crate::camera::View;
use crate::geometry::{Aabb, Sphere};
use crate::lod::{Cut, Proxy, Tolerance};
use crate::visibility::occlusion::OcclusionBuffer;
use crate::visibility::{AutoCull, BitSet, CullLayer, CullMode, CullOptions, Culler, Draw, DrawList, Scene, Surface};

pub(super) struct Culling {
    exact: Culler,
    simplified: Culler,
    cut: Cut,
    /// The surface of each simplified copy.
    proxy_surfaces: Vec<Surface>,
    culls_triangles: bool,
}

/// What culling kept of a frame.
pub(super) struct Culled<'a> {
    pub mode: CullMode,
    /// The exact mesh, and then the simplified one if the frame has one.
    pub meshes: Vec<CulledMesh<'a>>,
    /// The triangles that the frame would draw with no culling.
    pub all_triangles: usize,
    /// The buffer to test single triangles against, if this frame does that.
    pub triangle_test: Option<&'a OcclusionBuffer>,
}

/// The exact triangles of a frame or its simplified ones, with the culler that has chosen among them.
#[derive(Clone, Copy)]
pub(super) struct CulledMesh<'a> {
    pub kind: MeshKind,
    pub scene: Scene<'a>,
    pub culler: &'a Culler,
    /// The leaves that are in the frame's cut. `None` is all.
    pub cut: Option<&'a BitSet>,
    /// The simplified mesh has a tree for each copy, so what its trees call a material is an index into these.
    proxies: Option<&'a [Proxy]>,
}

impl Culling {
    pub fn new(device: &DeviceProfile) -> Self {
        let (exact, simplified, cut, proxy_surfaces) = Default::default();
        Self { exact, simplified, cut, proxy_surfaces, culls_triangles: device.culls_triangles }
    }

    pub fn cull<'a>(
        &'a mut self,
        input: &FrameInput<'a>,
        view: &View,
        style: &Style,
        auto: &mut AutoCull,
    ) -> Culled<'a> {
        self.choose_cut(input, view);
        auto.weigh(view, style.effects.multisampling, input.hierarchy.is_some());
        let mode = input.settings.cull.mode().unwrap_or_else(|| {
            auto.mode(|| {
                self.cull_trees(input, view, style, CullMode::Frustum);
                self.result(input, CullMode::Frustum).triangles_in_frustum()
            })
        });
        self.cull_trees(input, view, style, mode);
        if input.settings.cull == Cull::Auto {
            let culled = self.result(input, mode);
            auto.observe(culled.triangles_in_frustum(), culled.kept_triangles());
        }
        self.result(input, mode)
    }

    /// For a draft: which subtrees are replaced by their simplified copies.
    fn choose_cut(&mut self, input: &FrameInput, view: &View) {
        let (Some(hierarchy), scene) = (input.hierarchy, input.scene()) else { return };
        let tolerance = Tolerance { eye: view.eye(), per_distance: input.detail.lod / view.focal_length() };
        hierarchy.cut(&scene, tolerance, &mut self.cut);
        self.proxy_surfaces.clear();
        self.proxy_surfaces.extend(hierarchy.proxies.iter().map(|proxy| scene.surface(proxy.group)));
    }

    fn cull_trees(&mut self, input: &FrameInput, view: &View, style: &Style, mode: CullMode) {
        let (scene, settings) = (input.scene(), input.settings);
        let options = CullOptions {
            gives_up: settings.early_out == Switch::On,
            defers_back_faces: settings.early_out == Switch::On,
            second_core: settings.second_core == Switch::On,
            simd: settings.simd,
            section: input.section(),
            ..style.cull_options(input.world, mode)
        };
        let Some(hierarchy) = input.hierarchy else {
            self.exact.cull(&scene, view, &options);
            return;
        };
        // Both meshes are walked together, so that each hides what is behind it in the other.
        let exact = CullLayer { culler: &mut self.exact, scene, leaves: Some(&self.cut.exact) };
        let scene = hierarchy.mesh.scene(&self.proxy_surfaces);
        let simplified = CullLayer { culler: &mut self.simplified, scene, leaves: Some(&self.cut.simplified) };
        Culler::cull_layers([exact, simplified], view, &options, &[]);
    }

    fn result<'a>(&'a self, input: &FrameInput<'a>, mode: CullMode) -> Culled<'a> {
        let exact =
            CulledMesh { kind: MeshKind::Exact, scene: input.scene(), culler: &self.exact, cut: None, proxies: None };
        let Some(hierarchy) = input.hierarchy else {
            let shown = input.world.groups.iter().zip(input.surfaces).filter(|(_, shown)| **shown != Surface::Hidden);
            let all_triangles = shown.map(|(group, _)| group.triangles).sum();
            return Culled { mode, meshes: vec![exact], all_triangles, triangle_test: None };
        };
        let simplified = CulledMesh {
            kind: MeshKind::Simplified,
            scene: hierarchy.mesh.scene(&self.proxy_surfaces),
            culler: &self.simplified,
            cut: Some(&self.cut.simplified),
            proxies: Some(&hierarchy.proxies),
        };
        // Debug shadings show what culling by leaves keeps, and a frozen camera's buffer has another camera's pixels.
        let tests_triangles = self.culls_triangles
            && input.settings.triangle_culling == Switch::On
            && input.settings.shading == Shading::Lit
            && input.viewpoint.cull_from.is_none();
        Culled {
            mode,
            meshes: vec![CulledMesh { cut: Some(&self.cut.exact), ..exact }, simplified],
            all_triangles: self.cut.triangles,
            triangle_test: self.exact.occlusion_buffer().filter(|_| tests_triangles),
        }
    }
}

impl<'a> Culled<'a> {
    pub fn exact(&self) -> &CulledMesh<'a> {
        &self.meshes[0]
    }

    pub fn triangles_in_frustum(&self) -> usize {
        self.meshes.iter().map(|mesh| mesh.culler.stats().triangles_in_frustum).sum()
    }

    pub fn kept_triangles(&self) -> usize {
        self.meshes.iter().map(|mesh| mesh.culler.list().triangles()).sum()
    }

    /// The kept triangles of the wanted surfaces, sorted by material group so that each is bound once.
    pub fn by_group(&self, is_wanted: fn(Surface) -> bool) -> Vec<TriangleRun> {
        let mut runs: Vec<TriangleRun> = self.meshes.iter().flat_map(|mesh| mesh.runs(is_wanted)).collect();
        runs.sort_by_key(|run| run.group);
        runs
    }

    /// Whether occluders hide all of a sphere.
    pub fn hides(&self, Sphere { center, radius }: Sphere) -> bool {
        let culler = self.exact().culler;
        culler.occlusion_buffer().is_some() && !culler.is_visible(&Aabb { min: center - radius, max: center + radius })
    }
}

impl CulledMesh<'_> {
    pub fn run(&self, Draw { material, triangles }: &Draw) -> TriangleRun {
        let group = self.proxies.map_or(*material, |proxies| proxies[*material as usize].group);
        TriangleRun { group, mesh: self.kind, indices: IndexSource::Static, triangles: triangles.clone(), tag: group }
    }

    /// The kept triangles of the wanted surfaces.
    pub fn runs(&self, is_wanted: fn(Surface) -> bool) -> impl Iterator<Item = TriangleRun> {
        let draws = self.culler.list().draws().iter();
        draws.filter(move |draw| is_wanted(self.scene.surface(draw.material))).map(|draw| self.run(draw))
    }

    /// Each kept batch as a run of its own, tagged with its leaf.
    pub fn leaf_runs(&self) -> impl Iterator<Item = TriangleRun> {
        self.culler.kept_leaves().flat_map(move |leaf| {
            let batches = self.scene.forest.leaf_batches(leaf);
            let shown = batches.filter(|batch| self.scene.surface(batch.material) != Surface::Hidden);
            shown.map(move |batch| TriangleRun {
                tag: leaf,
                ..self.run(&Draw { material: batch.material, triangles: batch.triangles.clone() })
            })
        })
    }
}

pub(super) fn is_opaque(surface: Surface) -> bool {
    matches!(surface, Surface::Solid | Surface::CutOut)
}

/// Merges a choice of leaves into runs, and keeps its buffers from one choice to the next.
#[derive(Default)]
pub(super) struct LeafMerger {
    leaves: BitSet,
    list: DrawList,
}

impl LeafMerger {
    pub fn runs(
        &mut self,
        mesh: &CulledMesh,
        leaves: impl Iterator<Item = u32>,
        is_wanted: fn(Surface) -> bool,
    ) -> Vec<TriangleRun> {
        self.leaves.reset(mesh.scene.forest.leaf_count());
        leaves.for_each(|leaf| self.leaves.insert(leaf));
        self.list.fill_where(&mesh.scene, &self.leaves, is_wanted);
        self.list.draws().iter().map(|draw| mesh.run(draw)).collect()
    }
}
