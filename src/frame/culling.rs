//! The step that chooses a frame's triangles: for a draft a cut through the hierarchy, and then what culling keeps.

use super::input::FrameInput;
use super::instancing::Instancer;
use super::plan::{MeshKind, TriangleRun};
use super::settings::{Cull, Overlay, Switch};
use super::style::Style;
use crate::camera::View;
use crate::geometry::Aabb;
use crate::lod::{Hierarchy, LevelCut, Proxy, Tolerance};
use crate::tree::PlacementTree;
use crate::visibility::{AutoCull, BitSet, CullLayer, CullMode, CullOptions, Culler, Draw, DrawList, Scene, Surface};

/// In a simplified draft, occlusion stops after this much work for each pixel of the window, and keeps all that lies
/// further off. Far things are cheap there, and there may be any number of them.
const DRAFT_WORK: f32 = 1.5;

#[derive(Default)]
pub(super) struct Culling {
    /// One for each [`MeshKind`].
    cullers: [Culler; 3],
    placed: Instancer,
    cut: LevelCut,
    /// The surface of each simplified copy of the merged mesh.
    proxy_surfaces: Vec<Surface>,
    runs: Vec<TriangleRun>,
}

/// What culling kept of a frame.
pub(super) struct Culled<'a> {
    pub mode: CullMode,
    /// The merged mesh.
    pub exact: CulledMesh<'a>,
    /// A simplified draft's.
    pub copies: Option<CulledCopies<'a>>,
    pub trees: &'a PlacementTree,
    pub placed: &'a Instancer,
    /// All that is kept, sorted by material group so that each is bound once.
    pub runs: &'a [TriangleRun],
    /// The level's triangles, as they are simplified if they are. Outside the frustum, that is an estimate.
    pub all_triangles: usize,
}

/// The merged mesh's simplified copies and the far copies, and the cut that chose among them.
#[derive(Clone, Copy)]
pub(super) struct CulledCopies<'a> {
    pub cut: &'a LevelCut,
    pub simplified: CulledMesh<'a>,
    pub far: CulledMesh<'a>,
}

/// Triangles that are in the level's own space, with the culler that has chosen among them.
#[derive(Clone, Copy)]
pub(super) struct CulledMesh<'a> {
    pub kind: MeshKind,
    pub scene: Scene<'a>,
    pub culler: &'a Culler,
    /// The leaves that are in the frame's cut. `None` is all.
    pub cut: Option<&'a BitSet>,
    /// Each copy has a tree, so what the trees call a material is an index into these.
    proxies: Option<&'a [Proxy]>,
}

impl Culling {
    pub fn cull<'a>(
        &'a mut self,
        input: &FrameInput<'a>,
        view: &View,
        style: &Style,
        auto: &mut AutoCull,
    ) -> Culled<'a> {
        self.choose_camera_cut(input, view);
        auto.weigh(view, style.effects.multisampling, input.hierarchies.is_some());
        let mode = input.settings.cull.mode().unwrap_or_else(|| {
            auto.mode(|| {
                self.cull_trees(input, view, style, CullMode::Frustum);
                self.result(input, CullMode::Frustum).triangles_in_frustum()
            })
        });
        self.cull_trees(input, view, style, mode);
        self.gather_runs(input, mode);
        let culled = self.result(input, mode);
        if input.settings.cull == Cull::Auto {
            auto.observe(culled.triangles_in_frustum(), culled.kept_triangles());
        }
        culled
    }

    /// For a draft: what is replaced by copies.
    fn choose_camera_cut(&mut self, input: &FrameInput, view: &View) {
        let FrameInput { settings, viewpoint, .. } = input;
        let shows_outside =
            settings.cull == Cull::None || viewpoint.cull_from.is_some() || settings.shows(Overlay::Map);
        let frustum = (!shows_outside).then(|| view.frustum());
        input.choose_cut(Tolerance { frustum, ..input.tolerance(view) }, &mut self.cut);
        if let Some(hierarchies) = input.hierarchies.filter(|_| self.proxy_surfaces.is_empty()) {
            let (proxies, scene) = (&hierarchies.merged().proxies, input.scene());
            self.proxy_surfaces.extend(proxies.iter().map(|proxy| scene.surface(proxy.group)));
        }
    }

    fn cull_trees(&mut self, input: &FrameInput, view: &View, style: &Style, mode: CullMode) {
        let settings = input.settings;
        let options = CullOptions {
            gives_up: settings.early_out == Switch::On,
            defers_back_faces: settings.early_out == Switch::On,
            second_core: settings.second_core == Switch::On,
            simd: settings.simd,
            section: input.section(),
            work_budget: match input.hierarchies.filter(|_| settings.early_out == Switch::On) {
                Some(_) => (DRAFT_WORK * input.viewpoint.size.as_vec2().element_product()) as usize,
                None => usize::MAX,
            },
            ..style.cull_options(input.world, mode)
        };
        // All the trees are walked together, so that each hides what is behind it in the others.
        let (cut, [exact, simplified, far]) = (input.hierarchies.map(|_| &self.cut), &mut self.cullers);
        let layer = |culler, kind: MeshKind| {
            Some(CullLayer::new(culler, kind.scene(input, &self.proxy_surfaces)?, cut.map(|cut| kind.leaves_in(cut))))
        };
        let layers =
            [layer(exact, MeshKind::Exact), layer(simplified, MeshKind::Simplified), layer(far, MeshKind::Far)];
        let near = cut.and_then(|cut| cut.far.near_placements());
        self.placed.culler.cull_among(layers, input.trees(), near, &input.world.surfaces, view, &options);
        self.placed.list_runs(input, input.tolerance(view));
    }

    fn gather_runs(&mut self, input: &FrameInput, mode: CullMode) {
        let mut runs = std::mem::take(&mut self.runs);
        runs.clear();
        for mesh in self.result(input, mode).meshes() {
            runs.extend(mesh.culler.list().draws().iter().map(|draw| mesh.run(draw)));
        }
        runs.extend_from_slice(&self.placed.runs);
        runs.sort_unstable_by_key(|run| {
            (run.group, run.instances.as_ref().map(|all| all.range.start), run.mesh.kind, run.triangles.start)
        });
        self.runs = runs;
    }

    fn result<'a>(&'a self, input: &FrameInput<'a>, mode: CullMode) -> Culled<'a> {
        let mesh = |kind: MeshKind| {
            Some(CulledMesh {
                kind,
                scene: kind.scene(input, &self.proxy_surfaces)?,
                culler: &self.cullers[kind as usize],
                cut: input.hierarchies.map(|_| kind.leaves_in(&self.cut)),
                proxies: kind.hierarchy(input).map(|hierarchy| &hierarchy.proxies[..]),
            })
        };
        let exact = mesh(MeshKind::Exact).expect("there is always a merged mesh");
        let copies = mesh(MeshKind::Simplified).zip(mesh(MeshKind::Far));
        Culled {
            mode,
            exact,
            copies: copies.map(|(simplified, far)| CulledCopies { cut: &self.cut, simplified, far }),
            trees: input.trees(),
            placed: &self.placed,
            runs: &self.runs,
            all_triangles: self.all_triangles(input),
        }
    }

    fn all_triangles(&self, input: &FrameInput) -> usize {
        let instanced: usize = input.world.groups.iter().map(|group| group.instanced_triangles).sum();
        // What is not given a cut counts as exact: a placement that is not kept, and a node outside the frustum.
        let placed = instanced - self.placed.culler.list().triangles() + self.placed.triangles();
        let Some(hierarchies) = input.hierarchies else { return input.world.triangle_count() - instanced + placed };
        let LevelCut { far, merged } = &self.cut;
        hierarchies.merged().triangles_in(&input.scene(), merged) + merged.triangles_outside + far.triangles + placed
            - far.replaced_placed_triangles
    }
}

/// The three layers that are in the level's own space. A frame that is not simplified has only the exact one.
impl MeshKind {
    fn hierarchy<'a>(self, input: &FrameInput<'a>) -> Option<&'a Hierarchy> {
        match self {
            Self::Exact => None,
            Self::Simplified => Some(input.hierarchies?.merged()),
            Self::Far => Some(&input.hierarchies?.far.hierarchy),
        }
    }

    fn scene<'a>(self, input: &FrameInput<'a>, proxy_surfaces: &'a [Surface]) -> Option<Scene<'a>> {
        match self {
            Self::Exact => Some(input.scene()),
            Self::Simplified => Some(self.hierarchy(input)?.mesh.scene(proxy_surfaces)),
            Self::Far => Some(self.hierarchy(input)?.mesh.scene(&[])),
        }
    }

    pub(super) fn leaves_in(self, cut: &LevelCut) -> &BitSet {
        match self {
            Self::Exact => &cut.merged.exact,
            Self::Simplified => &cut.merged.simplified,
            Self::Far => &cut.far.leaves,
        }
    }
}

impl<'a> Culled<'a> {
    /// The merged mesh, and then any copies.
    pub fn meshes(&self) -> impl Iterator<Item = &CulledMesh<'a>> {
        let copies = self.copies.as_ref();
        [Some(&self.exact), copies.map(|all| &all.simplified), copies.map(|all| &all.far)].into_iter().flatten()
    }

    pub fn triangles_in_frustum(&self) -> usize {
        self.meshes().map(|mesh| mesh.culler.stats().triangles_in_frustum).sum::<usize>()
            + self.placed.culler.stats().triangles_in_frustum
            - self.placed.culler.list().triangles()
            + self.placed.triangles()
    }

    pub fn kept_triangles(&self) -> usize {
        self.meshes().map(|mesh| mesh.culler.list().triangles()).sum::<usize>() + self.placed.triangles()
    }

    /// The runs of the wanted surfaces.
    pub fn runs_of(&self, is_wanted: fn(Surface) -> bool) -> impl Iterator<Item = &'a TriangleRun> + use<'a> {
        let scene = self.exact.scene;
        self.runs.iter().filter(move |run| is_wanted(scene.surface(run.group)))
    }

    /// Whether occluders hide all of a box.
    pub fn hides(&self, bounds: &Aabb) -> bool {
        let culler = self.exact.culler;
        culler.occlusion_buffer().is_some() && !culler.is_visible(bounds)
    }
}

impl CulledMesh<'_> {
    pub fn run(&self, Draw { material, triangles }: &Draw) -> TriangleRun {
        let group = self.proxies.map_or(*material, |proxies| proxies[*material as usize].group);
        TriangleRun::merged(group, self.kind, triangles.clone())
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
    /// Adds them to `runs`.
    pub fn merge(
        &mut self,
        mesh: &CulledMesh,
        leaves: impl Iterator<Item = u32>,
        is_wanted: fn(Surface) -> bool,
        runs: &mut Vec<TriangleRun>,
    ) {
        self.leaves.reset(mesh.scene.forest.leaf_count());
        leaves.for_each(|leaf| self.leaves.insert(leaf));
        self.list.fill_where(&mesh.scene, &self.leaves, is_wanted);
        runs.extend(self.list.draws().iter().map(|draw| mesh.run(draw)));
    }
}
