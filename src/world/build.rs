//! The world, and how it is built from a level: one ABT for each material group of each mesh, one over the placements,
//! and on demand octrees or simplified copies.

use super::cache::{Cache, Digest, Digester};
use super::extent::Extent;
use super::materials::{self, CutOutMasks, MaterialGroup};
use super::outline::{FileOrder, Outline};
use super::paint::{Paint, Tints};
use super::shown::Shown;
use crate::geometry::Triangle;
use crate::level::instanced::Instanced;
use crate::level::{
    Coordinates, Format, Geometry, Level, LightsAndCameras, Look, MapSlot, Material, Texture, VertexData,
};
use crate::lod::{FarGroups, FarMeshes, FarSource, GroupTraits, LevelCopies, LodSource, MeshCopies, PaintedLevel};
use crate::platform::Instant;
use crate::slim::par_map;
use crate::tree::{
    BuildError, BuildParams, Forest, Hit, Mesh, PlacedMesh, Placement, PlacementTree, TreeKind, TreeMesh,
};
use crate::visibility::{Scene, Surface};
use glam::Vec3;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

/// The part of a level that stays on the CPU, for culling, picking and walking. Threads share it, and none changes it.
///
/// Its first mesh is the *merged* one, in the level's own space: all of an OBJ, and whatever is placed too seldom to be
/// worth instancing. The others are instanced.
#[derive(Clone)]
pub struct World {
    pub materials: Vec<Material>,
    /// In drawing order. What the trees call a material is an index into these.
    pub groups: Vec<MaterialGroup>,
    /// The surface of each group, with none hidden.
    pub surfaces: Vec<Surface>,
    /// A one-sided material's back faces are not drawn, so with any, no back face may count as an occluder.
    pub has_one_sided_material: bool,
    pub extent: Extent,
    /// An even sample of the triangles.
    pub sample: Arc<[Triangle]>,
    pub coordinates: Coordinates,
    pub format: Format,
    /// The cameras and lights of the level's own file.
    pub authored: LightsAndCameras,
    /// Where slow results that come later are kept: the survey, the copies and the bounce light.
    pub cache: Arc<Cache>,
    pub outline: Arc<Outline>,
    /// Of the ABTs.
    pub build_time: Duration,
    tints: Arc<Tints>,
    cut_outs: Arc<CutOutMasks>,
    params: BuildParams,
    /// The ABTs before anything was hidden, and the octrees.
    pub(super) whole: Arc<PlacementTree>,
    whole_octree: Arc<OnceLock<PlacementTree>>,
    abt: Arc<PlacementTree>,
    octree: OnceLock<Arc<PlacementTree>>,
}

/// The rest of a level, which only the renderer needs.
pub struct RenderData {
    /// Of each mesh that is stored.
    pub vertices: Vec<Arc<VertexData>>,
    pub textures: Vec<Texture>,
}

impl World {
    pub fn new(level: Level, params: BuildParams) -> Result<(Self, RenderData), BuildError> {
        let Level { geometry, instanced, materials, textures, coordinates, format, authored, .. } = level;
        let Instanced { meshes, transforms, tree } = instanced;
        let mut stored: Vec<Geometry> = [geometry].into_iter().chain(meshes).collect();
        let outline = Outline::new(&mut stored, tree);
        let placements = outline.placed_meshes().zip(transforms).map(|(mesh, at)| Placement::new(mesh, at.into()));
        let placements: Vec<Placement> = placements.collect();

        let tints = Arc::new(Tints::new(&stored, &materials, &textures));
        stored.iter_mut().for_each(|mesh| materials::inset_tiles(mesh, &materials, &textures));
        let cut_outs = Arc::new(CutOutMasks::new(&stored, &materials, &textures));

        let started = Instant::now();
        let groups = materials::assign_groups(&materials, &mut stored);
        let build = |mesh: &mut Geometry| {
            let forest = Arc::new(Forest::build(TreeKind::Abt, &Mesh::from(&*mesh), &params)?);
            Ok(TreeMesh {
                forest,
                positions: Arc::new(std::mem::take(&mut mesh.positions)),
                build_time: Duration::ZERO,
            })
        };
        let meshes = par_map(&mut stored, build).into_iter().collect::<Result<_, _>>()?;
        let abt = Arc::new(PlacementTree::build(TreeKind::Abt, meshes, placements)?);
        let build_time = started.elapsed();

        let positions: Vec<&[Vec3]> = abt.meshes().iter().map(|mesh| &mesh.positions[..]).collect();
        let order =
            FileOrder { outline: &outline, stored: &stored, positions: &positions, placements: abt.placements() };
        let (extent, sample) = Extent::new(order, Shown { trees: &abt, surfaces: &[] });
        let world = Self {
            surfaces: groups.iter().map(MaterialGroup::surface).collect(),
            has_one_sided_material: groups.iter().any(|group| group.look.is_one_sided),
            groups: counted(groups, &abt),
            whole: abt.clone(),
            whole_octree: Arc::default(),
            abt,
            octree: OnceLock::new(),
            outline: Arc::new(outline),
            sample: sample.into(),
            build_time,
            cut_outs,
            materials,
            extent,
            coordinates,
            format,
            authored,
            cache: Arc::default(),
            tints,
            params,
        };
        let data = |Geometry { attributes, extras, .. }| Arc::new(VertexData { attributes, extras });
        let vertices = stored.into_iter().map(data).collect();
        Ok((world, RenderData { vertices, textures }))
    }

    /// Every mesh's trees, and the one over the placements. Octrees are built on first use.
    pub fn trees(&self, kind: TreeKind) -> &Arc<PlacementTree> {
        match kind {
            TreeKind::Abt => &self.abt,
            TreeKind::Octree => self.octree.get_or_init(|| Arc::new(self.octrees())),
        }
    }

    /// An octree cannot be pruned, so a mesh that has lost triangles gets a new one.
    fn octrees(&self) -> PlacementTree {
        let build = |mesh: &TreeMesh| rebuilt(mesh, TreeKind::Octree, &self.params);
        let whole = self
            .whole_octree
            .get_or_init(|| self.whole.rebuilt(TreeKind::Octree, self.whole.meshes().iter().map(build).collect()));
        let unpruned = self.whole.meshes().iter().zip(whole.meshes()).cycle();
        let meshes = self.abt.meshes().iter().zip(unpruned).map(|(mesh, (abt, octree))| {
            if Arc::ptr_eq(&mesh.forest, &abt.forest) { octree.clone() } else { build(mesh) }
        });
        whole.restricted(meshes.collect(), |index, _| {
            Some(self.abt.placements()[index as usize])
                .filter(|placement| !placement.is_hidden())
                .map(|placement| placement.mesh())
        })
    }

    /// The level with all its objects, whatever a filter hides.
    pub fn unfiltered(&self) -> Shown<'_> {
        Shown { trees: &self.whole, surfaces: &self.surfaces }
    }

    pub fn shown(&self, kind: TreeKind) -> Shown<'_> {
        Shown { trees: self.trees(kind), surfaces: &self.surfaces }
    }

    /// The merged mesh alone.
    pub fn merged(&self, kind: TreeKind) -> Scene<'_> {
        self.shown(kind).merged()
    }

    /// Builds trees afresh, and returns the time that they took.
    pub fn rebuild(&self, kind: TreeKind) -> (PlacementTree, Duration) {
        let meshes: Vec<TreeMesh> = self.abt.meshes().iter().map(|mesh| rebuilt(mesh, kind, &self.params)).collect();
        let (of_meshes, started) = (meshes.iter().map(|mesh| mesh.build_time).sum::<Duration>(), Instant::now());
        (self.abt.rebuilt(kind, meshes), of_meshes + started.elapsed())
    }

    /// The same level with less in its trees.
    pub(super) fn with_trees(&self, abt: PlacementTree) -> Self {
        let groups = counted(self.groups.clone(), &abt);
        Self { abt: Arc::new(abt), groups, octree: OnceLock::new(), ..self.clone() }
    }

    /// A digest of everything that the guesses, the far copies and the bounce light depend on. Cached ones are used
    /// only while it is the same.
    pub fn digest(&self) -> Digest {
        let Self { groups, coordinates, authored, tints, cut_outs, outline, abt, .. } = self;
        let looks: Vec<_> = groups.iter().map(|group| group.look.key()).collect();
        let mut digester = cut_outs.add_to(tints.add_to(Digester::default().value(looks)));
        for (index, mesh) in abt.meshes().iter().enumerate() {
            let runs: Vec<_> = outline.runs(index).iter().map(|run| [run.triangles.start, run.material]).collect();
            digester = digester.array(&mesh.positions).forest(&mesh.forest).array(&runs);
        }
        for placement in abt.placements() {
            digester = digester.array(&[*placement.transform()]).value((placement.mesh(), placement.is_hidden()));
        }
        let digester = digester.array(&[coordinates.origin]).value((coordinates.up as u8, self.format.name()));
        digester.value(postcard::to_allocvec(authored).ok()).digest()
    }

    /// Every placement's.
    pub fn triangle_count(&self) -> usize {
        self.groups.iter().map(|group| group.triangles).sum()
    }

    /// Every placement's, hidden or not.
    pub fn vertex_count(&self) -> usize {
        let meshes = self.whole.meshes().iter().zip(shown_placements(&self.whole));
        meshes.map(|(mesh, placements)| mesh.positions.len() * placements).sum()
    }

    /// The name of a group's first material.
    pub fn group_name(&self, group: usize) -> &str {
        &self.materials[self.groups[group].members[0]].name
    }

    /// The index of the file's own material where a ray hit. `hit.material` is only that material's group.
    pub(super) fn material_at(&self, tree: TreeKind, hit: &Hit) -> usize {
        self.outline.run_at(self.trees(tree).placed(hit.placement), hit.triangle).material as usize
    }

    pub(super) fn node_at(&self, tree: TreeKind, hit: &Hit) -> usize {
        let in_merged = || self.outline.run_at(self.trees(tree).placed(None), hit.triangle).node as usize;
        hit.placement.map_or_else(in_merged, |placement| self.outline.node_of(placement))
    }

    /// Of one of a mesh's triangles, which is given in the order of its trees.
    pub fn paint(&self, placed: PlacedMesh, triangle: u32) -> Paint {
        let look = &self.materials[self.outline.run_at(placed, triangle).material as usize].look;
        self.tints.paint(look, placed.placement.mesh() as usize, placed.mesh.forest.sources()[triangle as usize])
    }

    /// Whether such a triangle is cut away at one of its points.
    pub fn has_hole(&self, placed: PlacedMesh, triangle: u32, point: Vec3) -> bool {
        let material = &self.materials[self.outline.run_at(placed, triangle).material as usize];
        self.cut_outs.has_hole(material, placed, triangle, point)
    }

    /// Whether a ray along `direction` hit the back of a one-sided material, which is not drawn.
    pub fn is_unseen_back(&self, tree: TreeKind, hit: &Hit, direction: Vec3) -> bool {
        self.groups[hit.material as usize].look.is_one_sided
            && self.shown(tree).triangle_at(hit).scaled_normal().dot(direction) > 0.0
    }

    /// They come after the level's own.
    pub fn far_groups(&self) -> FarGroups {
        let first = self.groups.len() as u32;
        FarGroups { two_sided: first, one_sided: self.has_one_sided_material.then_some(first + 1) }
    }

    /// The materials' copies are of the whole level, and so serve whatever is hidden later. The far ones are of what is
    /// shown now.
    pub fn lod_job(&self, data: &RenderData) -> LodJob {
        let traits = |group: &MaterialGroup| GroupTraits {
            surface: group.surface(),
            is_textured: MapSlot::ALL.into_iter().any(|slot| group.look.map(slot).is_some()),
        };
        let groups: Arc<[GroupTraits]> = self.groups.iter().map(traits).collect();
        let meshes = self.whole.meshes().iter().zip(&data.vertices).zip(shown_placements(&self.whole));
        let sources = meshes.map(|((mesh, vertices), placements)| LodSource {
            mesh: mesh.clone(),
            vertices: vertices.clone(),
            groups: groups.clone(),
            placements,
        });
        LodJob { sources: sources.collect(), world: self.clone() }
    }
}

/// How often each mesh shows.
fn shown_placements(trees: &PlacementTree) -> Vec<usize> {
    let mut counts = vec![0; trees.meshes().len()];
    counts[0] = 1;
    for placement in trees.placements().iter().filter(|placement| !placement.is_hidden()) {
        counts[placement.mesh() as usize] += 1;
    }
    counts
}

/// The groups, each with the triangles that it has in these trees.
fn counted(mut groups: Vec<MaterialGroup>, trees: &PlacementTree) -> Vec<MaterialGroup> {
    groups.iter_mut().for_each(|group| (group.triangles, group.instanced_triangles) = (0, 0));
    for (index, (mesh, placements)) in trees.meshes().iter().zip(shown_placements(trees)).enumerate() {
        for batch in mesh.forest.batches() {
            let (group, triangles) = (&mut groups[batch.material as usize], batch.triangles.len() * placements);
            group.triangles += triangles;
            group.instanced_triangles += if index > 0 { triangles } else { 0 };
        }
    }
    groups
}

/// Other trees for a mesh, from its triangles in the file's order. Only its ABTs hold those, so they come from there.
fn rebuilt(TreeMesh { forest: abt, positions, .. }: &TreeMesh, kind: TreeKind, params: &BuildParams) -> TreeMesh {
    let mut by_source = vec![None; abt.sources().iter().max().map_or(0, |&last| last as usize + 1)];
    for batch in abt.batches() {
        for index in batch.triangles.clone() {
            by_source[abt.sources()[index as usize] as usize] = Some((index, batch.material));
        }
    }
    let (mut sources, mut triangles, mut groups) = (Vec::new(), Vec::new(), Vec::new());
    for (source, entry) in (0..).zip(by_source) {
        if let Some((index, group)) = entry {
            sources.push(source);
            triangles.push(abt.triangles()[index as usize]);
            groups.push(group);
        }
    }
    let started = Instant::now();
    let forest = Forest::build_unchecked(kind, &Mesh { positions, triangles: &triangles, materials: &groups }, params);
    let build_time = started.elapsed();
    TreeMesh { forest: Arc::new(forest.with_sources(&sources)), positions: positions.clone(), build_time }
}

/// All that is needed to make a world's simplified copies, so that another thread can do it.
pub struct LodJob {
    /// One for each mesh that is stored.
    sources: Vec<LodSource>,
    world: World,
}

impl LodJob {
    /// Every placement's.
    pub fn triangles(&self) -> usize {
        self.sources.iter().map(|source| source.mesh.forest.triangles().len() * source.placements).sum()
    }

    /// Takes the copies from the cache, or makes them. Once `is_cancelled` is set, it soon returns with what it has.
    pub fn build(self, is_cancelled: &AtomicBool) -> LevelCopies {
        let (started, Self { sources, world }) = (Instant::now(), self);
        let add = |digester: Digester, LodSource { mesh, vertices, groups, placements }: &LodSource| {
            digester
                .array(&mesh.positions)
                .forest(&mesh.forest)
                .array(&vertices.attributes)
                .array(&vertices.extras)
                .value((groups, placements))
        };
        let of_meshes = std::cell::LazyCell::new(|| sources.iter().fold(Digester::default(), add).digest());
        // What a cancelled build leaves must not be kept.
        let inputs = || (!is_cancelled.load(Ordering::Relaxed)).then(|| *of_meshes);
        let simplify = || par_map(&sources, |source| source.simplify(is_cancelled));
        let meshes = world.cache.remember::<Vec<MeshCopies>>("hierarchy", inputs, simplify);
        let source =
            FarSource { trees: &world.abt, vertices: &sources[0].vertices, paint: &world, groups: world.far_groups() };
        let far = world.cache.remember(
            "far copies",
            || Some(Digest::of((inputs()?, world.digest()))),
            || FarMeshes::new(&source, &meshes[0].hierarchy, is_cancelled),
        );
        let simplified = LevelCopies::new(meshes, far, &world.abt, started.elapsed());
        super::memory::release_freed();
        simplified
    }
}

impl PaintedLevel for World {
    fn look(&self, group: u32) -> &Look {
        &self.groups[group as usize].look
    }

    fn color(&self, placed: PlacedMesh, triangle: u32) -> Vec3 {
        self.paint(placed, triangle).base
    }

    fn covers(&self, placed: PlacedMesh, triangle: u32, point: Vec3) -> bool {
        self.paint(placed, triangle).opacity > 0.5 && !self.has_hole(placed, triangle, point)
    }
}
