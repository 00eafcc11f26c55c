//! The world, and how it is built from a level: one ABT for each material group, and on demand an octree or simplified
//! copies.

use super::cache::{Cache, Digest, Digester};
use super::extent::Extent;
use super::materials::{self, CutOutMasks, MaterialGroup};
use crate::geometry::Triangle;
use crate::level::{Attributes, Coordinates, Format, Level, LightsAndCameras, Material, Parts, Texture};
use crate::lod::{Copies, GroupTraits, LodSource, Simplified};
use crate::tree::{BuildError, BuildParams, Forest, Hit, Mesh, TreeKind};
use crate::visibility::{Scene, Surface, TreeMesh};
use glam::Vec3;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

/// The part of a level that stays on the CPU, for culling, picking and walking. Threads share it, and none changes it.
#[derive(Clone)]
pub struct World {
    pub positions: Arc<Vec<Vec3>>,
    pub materials: Vec<Material>,
    /// In drawing order. What the trees call a material is an index into these.
    pub groups: Vec<MaterialGroup>,
    /// The surface of each group, with none hidden.
    pub surfaces: Vec<Surface>,
    /// A one-sided material's back faces are not drawn, so with any, no back face may count as an occluder.
    pub has_one_sided_material: bool,
    pub extent: Extent,
    pub coordinates: Coordinates,
    pub format: Format,
    /// The cameras and lights of the level's own file.
    pub authored: LightsAndCameras,
    /// Where slow results that come later are kept: the survey and the simplified copies.
    pub cache: Arc<Cache>,
    /// The mean luminance of each material's base colour.
    albedos: Vec<f32>,
    /// The object and material of each of the file's triangles.
    pub(super) parts: Parts,
    pub(super) cut_outs: Arc<CutOutMasks>,
    params: BuildParams,
    abt: TreeMesh,
    octree: OnceLock<TreeMesh>,
}

/// The rest of a level, which only the renderer needs.
pub struct RenderData {
    pub attributes: Arc<Vec<Attributes>>,
    pub textures: Vec<Texture>,
}

impl World {
    pub fn new(level: Level, params: BuildParams) -> Result<(Self, RenderData), BuildError> {
        let albedos = materials::albedos(&level);
        let Level { mut geometry, materials, textures, coordinates, format, authored, .. } = level;
        materials::inset_tiles(&mut geometry, &materials, &textures);
        let cut_outs = Arc::new(CutOutMasks::new(&geometry, &materials, &textures));
        let started = Instant::now();
        let groups = materials::assign_groups(&materials, &mut geometry.materials);
        let forest = Forest::build(TreeKind::Abt, &Mesh::from(&geometry), &params)?;
        let build_time = started.elapsed();
        let extent = Extent::new(&geometry, &forest);
        let positions = Arc::new(geometry.positions);
        let world = Self {
            abt: TreeMesh { forest: Arc::new(forest), positions: positions.clone(), build_time },
            octree: OnceLock::new(),
            surfaces: groups.iter().map(MaterialGroup::surface).collect(),
            has_one_sided_material: groups.iter().any(|group| group.look.is_one_sided),
            parts: geometry.parts,
            cut_outs,
            positions,
            materials,
            groups,
            extent,
            coordinates,
            format,
            authored,
            cache: Arc::default(),
            albedos,
            params,
        };
        Ok((world, RenderData { attributes: Arc::new(geometry.attributes), textures }))
    }

    /// The octree is built on first use.
    pub fn mesh(&self, kind: TreeKind) -> &TreeMesh {
        match kind {
            TreeKind::Abt => &self.abt,
            TreeKind::Octree => self.octree.get_or_init(|| self.rebuild(kind)),
        }
    }

    pub fn forest(&self, kind: TreeKind) -> &Forest {
        &self.mesh(kind).forest
    }

    /// The input for culling, with no material hidden.
    pub fn scene(&self, kind: TreeKind) -> Scene<'_> {
        self.mesh(kind).scene(&self.surfaces)
    }

    /// Builds trees afresh, from the triangles in the file's order.
    pub fn rebuild(&self, kind: TreeKind) -> TreeMesh {
        self.build_trees(kind, |_| true)
    }

    /// The same level with only some of the file's triangles in its trees.
    pub(super) fn with_only(&self, is_kept: impl Fn(u32) -> bool) -> Self {
        let abt = self.build_trees(TreeKind::Abt, is_kept);
        let mut groups: Vec<_> =
            self.groups.iter().map(|group| MaterialGroup { triangles: 0, ..group.clone() }).collect();
        for batch in abt.forest.batches() {
            groups[batch.material as usize].triangles += batch.triangles.len();
        }
        // A level has one cache entry for its simplified copies, and a part of it must not overwrite that.
        Self { abt, groups, octree: OnceLock::new(), cache: Arc::default(), ..self.clone() }
    }

    /// `is_kept` is given a triangle's index in the file. Only the ABT holds the triangles, so they are taken from there.
    fn build_trees(&self, kind: TreeKind, is_kept: impl Fn(u32) -> bool) -> TreeMesh {
        let abt = &self.abt.forest;
        let mut by_source = vec![None; abt.sources().iter().max().map_or(0, |&last| last as usize + 1)];
        for batch in abt.batches() {
            for index in batch.triangles.clone() {
                by_source[abt.sources()[index as usize] as usize] = Some((index, batch.material));
            }
        }
        let (mut sources, mut triangles, mut groups) = (Vec::new(), Vec::new(), Vec::new());
        for (source, entry) in (0..).zip(by_source) {
            if let Some((index, group)) = entry.filter(|_| is_kept(source)) {
                sources.push(source);
                triangles.push(abt.triangles()[index as usize]);
                groups.push(group);
            }
        }
        let started = Instant::now();
        let mesh = Mesh { positions: &self.positions, triangles: &triangles, materials: &groups };
        let forest = Forest::build_unchecked(kind, &mesh, &self.params);
        let build_time = started.elapsed();
        TreeMesh { forest: Arc::new(forest.with_sources(&sources)), positions: self.positions.clone(), build_time }
    }

    /// A digest of everything that the survey's guesses depend on. The cached guesses are used only while it is the same.
    pub fn digest(&self) -> Digest {
        let Self { positions, groups, coordinates, authored, albedos, parts, abt, .. } = self;
        let looks: Vec<_> = groups.iter().map(|group| group.look.key()).collect();
        let runs: Vec<_> = parts.runs.iter().map(|run| [run.first_triangle, run.material]).collect();
        let digester =
            Digester::default().array(positions).forest(&abt.forest).value(looks).array(albedos).array(&runs);
        let digester = digester.array(&[coordinates.origin]).value((coordinates.up as u8, self.format.name()));
        digester.value(postcard::to_allocvec(authored).ok()).digest()
    }

    pub fn triangle_count(&self) -> usize {
        self.abt.forest.triangles().len()
    }

    /// The name of a group's first material.
    pub fn group_name(&self, group: usize) -> &str {
        &self.materials[self.groups[group].members[0]].name
    }

    /// The triangle that a ray hit.
    pub fn triangle_at(&self, tree: TreeKind, hit: &Hit) -> Triangle {
        Triangle::indexed(&self.positions, self.forest(tree).triangles()[hit.triangle as usize])
    }

    /// The index of the file's own material there. `hit.material` is only that material's group.
    pub(super) fn material_at(&self, tree: TreeKind, hit: &Hit) -> usize {
        self.parts.material(self.forest(tree).sources()[hit.triangle as usize]) as usize
    }

    /// How bright the surface is where a ray hit the ABT.
    pub fn albedo_at(&self, hit: &Hit) -> f32 {
        self.albedos[self.material_at(TreeKind::Abt, hit)]
    }

    /// Whether a ray along `direction` hit the back of a one-sided material, which is not drawn.
    pub fn is_unseen_back(&self, tree: TreeKind, hit: &Hit, direction: Vec3) -> bool {
        self.groups[hit.material as usize].look.is_one_sided
            && self.triangle_at(tree, hit).scaled_normal().dot(direction) > 0.0
    }

    pub fn lod_job(&self, data: &RenderData) -> LodJob {
        let traits = |group: &MaterialGroup| GroupTraits {
            surface: group.surface(),
            is_textured: group.look.maps().iter().any(Option::is_some),
        };
        let (mesh, groups) = (self.mesh(TreeKind::Abt).clone(), self.groups.iter().map(traits).collect());
        LodJob { source: LodSource { mesh, attributes: data.attributes.clone(), groups }, cache: self.cache.clone() }
    }
}

/// All that is needed to make a world's simplified copies, so that another thread can do it.
pub struct LodJob {
    source: LodSource,
    cache: Arc<Cache>,
}

impl LodJob {
    /// The trees that the hierarchy belongs to.
    pub fn forest(&self) -> &Arc<Forest> {
        &self.source.mesh.forest
    }

    /// Takes the copies from the cache, or makes them. Once `is_cancelled` is set, it soon returns with what it has.
    pub fn build(self, is_cancelled: &AtomicBool) -> Simplified {
        let (started, Self { source, cache }) = (Instant::now(), self);
        let inputs = || {
            let LodSource { mesh, attributes, groups } = &source;
            Digester::default().array(&mesh.positions).forest(&mesh.forest).array(attributes).value(groups).digest()
        };
        // What a cancelled build leaves must not be kept.
        let inputs = || (!is_cancelled.load(Ordering::Relaxed)).then(inputs);
        let copies: Copies = cache.remember("hierarchy", inputs, || source.simplify(is_cancelled));
        copies.into_hierarchy(started)
    }
}
