//! The step that chooses a frame's triangles: for a draft a cut through the hierarchy, and then what culling keeps.

use super::input::FrameInput;
use super::instancing::Instancer;
use super::plan::{MeshKind, TriangleRun};
use super::profile::DeviceProfile;
use super::settings::{Cull, Switch};
use super::style::{Shading, Style};
use crate::camera::View;
use crate::geometry::Aabb;
use crate::lod::{Cut, Proxy, StandIn};
use crate::tree::PlacementTree;
use crate::visibility::occlusion::OcclusionBuffer;
use crate::visibility::{AutoCull, BitSet, CullLayer, CullMode, CullOptions, Culler, Draw, DrawList, Scene, Surface};

pub(super) struct Culling {
    exact: Culler,
    simplified: Culler,
    placed: Instancer,
    cut: Cut,
    /// The surface of each simplified copy.
    proxy_surfaces: Vec<Surface>,
    culls_triangles: bool,
}

/// What culling kept of a frame.
pub(super) struct Culled<'a> {
    pub mode: CullMode,
    /// The merged mesh, and then its simplified copies if the frame has them.
    pub meshes: Vec<CulledMesh<'a>>,
    pub stand_ins: &'a [StandIn],
    pub trees: &'a PlacementTree,
    pub placed: &'a Instancer,
    /// The triangles that the frame would draw with no culling.
    pub all_triangles: usize,
    /// The buffer to test single triangles against, if this frame does that.
    pub triangle_test: Option<&'a OcclusionBuffer>,
}

/// The merged mesh's exact triangles or its simplified ones, with the culler that has chosen among them.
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
        let (exact, simplified, placed, cut, proxy_surfaces) = Default::default();
        Self { exact, simplified, placed, cut, proxy_surfaces, culls_triangles: device.culls_triangles }
    }

    pub fn cull<'a>(
        &'a mut self,
        input: &FrameInput<'a>,
        view: &View,
        style: &Style,
        auto: &mut AutoCull,
    ) -> Culled<'a> {
        self.choose_cut(input, view);
        auto.weigh(view, style.effects.multisampling, input.hierarchies.is_some());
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
        let (Some(hierarchy), scene) = (input.hierarchy(), input.scene()) else { return };
        hierarchy.cut(&scene, input.tolerance(view), &mut self.cut);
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
        // All the trees are walked together, so that each hides what is behind it in the others.
        let exact = CullLayer::new(&mut self.exact, scene, input.hierarchies.map(|_| &self.cut.exact));
        let simplified = input.hierarchy().map(|hierarchy| {
            CullLayer::new(&mut self.simplified, hierarchy.mesh.scene(&self.proxy_surfaces), Some(&self.cut.simplified))
        });
        self.placed.culler.cull_among([Some(exact), simplified], input.trees(), &input.world.surfaces, view, &options);
        self.placed.list_runs(input, input.tolerance(view));
    }

    fn result<'a>(&'a self, input: &FrameInput<'a>, mode: CullMode) -> Culled<'a> {
        let exact =
            CulledMesh { kind: MeshKind::Exact, scene: input.scene(), culler: &self.exact, cut: None, proxies: None };
        let (all, instanced) = input
            .world
            .groups
            .iter()
            .fold((0, 0), |(all, instanced), group| (all + group.triangles, instanced + group.instanced_triangles));
        // A placement counts as it is drawn if it is kept, and as exact if it is not.
        let all_placed = instanced - self.placed.culler.list().triangles() + self.placed.triangles();
        let culled = Culled {
            mode,
            meshes: vec![exact],
            stand_ins: &[],
            trees: input.trees(),
            placed: &self.placed,
            all_triangles: all - instanced + all_placed,
            triangle_test: None,
        };
        let Some(hierarchy) = input.hierarchy() else { return culled };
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
            stand_ins: &self.cut.stand_ins,
            meshes: vec![CulledMesh { cut: Some(&self.cut.exact), ..exact }, simplified],
            all_triangles: self.cut.triangles + all_placed,
            triangle_test: self.exact.occlusion_buffer().filter(|_| tests_triangles),
            ..culled
        }
    }
}

impl<'a> Culled<'a> {
    pub fn exact(&self) -> &CulledMesh<'a> {
        &self.meshes[0]
    }

    pub fn triangles_in_frustum(&self) -> usize {
        self.meshes.iter().map(|mesh| mesh.culler.stats().triangles_in_frustum).sum::<usize>()
            + self.placed.culler.stats().triangles_in_frustum
            - self.placed.culler.list().triangles()
            + self.placed.triangles()
    }

    pub fn kept_triangles(&self) -> usize {
        self.meshes.iter().map(|mesh| mesh.culler.list().triangles()).sum::<usize>() + self.placed.triangles()
    }

    /// The kept triangles of the wanted surfaces, sorted by material group so that each is bound once.
    pub fn by_group(&self, is_wanted: fn(Surface) -> bool) -> Vec<TriangleRun> {
        let mut runs: Vec<TriangleRun> = self.meshes.iter().flat_map(|mesh| mesh.runs(is_wanted)).collect();
        runs.extend(self.placed_runs(is_wanted).cloned());
        runs.sort_by_key(|run| run.group);
        runs
    }

    pub fn placed_runs(&self, is_wanted: fn(Surface) -> bool) -> impl Iterator<Item = &'a TriangleRun> {
        self.placed.runs.iter().filter(move |run| is_wanted(self.exact().scene.surface(run.group)))
    }

    /// The kept triangles that lay down depth.
    pub fn with_opaque_texels(&self, input: &FrameInput) -> Vec<TriangleRun> {
        self.by_group(|_| true).into_iter().filter(|run| input.has_opaque_texels(run.group)).collect()
    }

    /// Whether occluders hide all of a box.
    pub fn hides(&self, bounds: &Aabb) -> bool {
        let culler = self.exact().culler;
        culler.occlusion_buffer().is_some() && !culler.is_visible(bounds)
    }
}

impl CulledMesh<'_> {
    pub fn run(&self, Draw { material, triangles }: &Draw) -> TriangleRun {
        let group = self.proxies.map_or(*material, |proxies| proxies[*material as usize].group);
        TriangleRun::merged(group, self.kind, triangles.clone())
    }

    /// The kept triangles of the wanted surfaces.
    pub fn runs(&self, is_wanted: fn(Surface) -> bool) -> impl Iterator<Item = TriangleRun> {
        let draws = self.culler.list().draws().iter();
        draws.filter(move |draw| is_wanted(self.scene.surface(draw.material))).map(|draw| self.run(draw))
    }

    /// Each kept batch as a run of its own, tagged with its leaf.
    pub fn leaf_runs(&self) -> impl Iterator<Item = TriangleRun> {
        self.culler.kept_leaves().flat_map(move |leaf| {
            self.scene.forest.leaf_batches(leaf).map(move |batch| TriangleRun {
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
