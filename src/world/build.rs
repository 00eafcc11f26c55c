//! The world, and how it is built from a level: one ABT for each material group.

use super::cache::{Cache, Digest, Digester};
use super::filter::Filter;
use super::groups::{self, MaterialGroup};
use super::holes::Holes;
use super::{Extent, albedo, pixel_art};
use crate::camera::{Lens, Pose, View};
use crate::geometry::Triangle;
use crate::level::{Attributes, Coordinates, Format, Level, Material, Parts, SavedView, Staging, Texture};
use crate::tree::{BuildError, BuildParams, Forest, Hit, Mesh, TreeKind};
use crate::visibility::{Scene, Surface, TreeMesh};
use glam::{UVec2, Vec3};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

/// What stays on the CPU, for culling, picking and walking. Threads share it, and none changes it.
#[derive(Clone)]
pub struct World {
    pub positions: Arc<Vec<Vec3>>,
    pub materials: Vec<Material>,
    /// In drawing order. What the trees call a material is an index into these.
    pub groups: Vec<MaterialGroup>,
    /// The surface of each group, with none hidden.
    pub surfaces: Vec<Surface>,
    /// If so, no back face may count as an occluder.
    pub has_one_sided_material: bool,
    pub extent: Extent,
    pub coordinates: Coordinates,
    pub format: Format,
    /// The cameras and lamps of the level's own file.
    pub staging: Staging,
    /// For what is worked out about the level later.
    pub cache: Arc<Cache>,
    /// The mean luminance of each material's base colour.
    albedos: Vec<f32>,
    pub(super) parts: Parts,
    pub(super) holes: Arc<Holes>,
    params: BuildParams,
    abt: TreeMesh,
    octree: OnceLock<TreeMesh>,
}

/// What only drawing needs.
pub struct RenderData {
    pub attributes: Arc<Vec<Attributes>>,
    pub textures: Vec<Texture>,
}

impl World {
    pub fn new(level: Level, params: BuildParams) -> Result<(Self, RenderData), BuildError> {
        let albedos = albedo::by_material(&level);
        let Level { mut geometry, materials, textures, coordinates, format, staging, .. } = level;
        pixel_art::inset_tiles(&mut geometry, &materials, &textures);
        let holes = Arc::new(Holes::new(&geometry, &materials, &textures));
        let started = Instant::now();
        let groups = groups::assign(&materials, &mut geometry.materials);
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
            holes,
            positions,
            materials,
            groups,
            extent,
            coordinates,
            format,
            staging,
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

    /// What is culled while nothing is hidden.
    pub fn scene(&self, kind: TreeKind) -> Scene<'_> {
        self.mesh(kind).scene(&self.surfaces)
    }

    /// Builds trees afresh, from the triangles in the file's order.
    pub fn rebuild(&self, kind: TreeKind) -> TreeMesh {
        self.build_part(kind, |_| true)
    }

    /// The same level with trees of only what a filter shows, so that nothing else is drawn, hides or is met.
    pub fn filtered(&self, filter: &Filter) -> Self {
        let shown = filter.shown_runs(self);
        let abt = self.build_part(TreeKind::Abt, |source| shown[self.parts.run_of(source)]);
        let mut groups: Vec<_> =
            self.groups.iter().map(|group| MaterialGroup { triangles: 0, ..group.clone() }).collect();
        abt.forest
            .batches()
            .iter()
            .for_each(|batch| groups[batch.material as usize].triangles += batch.triangles.len());
        // The cache has room for one hierarchy a level, which is the whole one's.
        Self { abt, groups, octree: OnceLock::new(), cache: Arc::default(), ..self.clone() }
    }

    fn build_part(&self, kind: TreeKind, is_kept: impl Fn(u32) -> bool) -> TreeMesh {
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
        let forest = Forest::build(kind, &mesh, &self.params).expect("this mesh has been built before");
        let build_time = started.elapsed();
        TreeMesh { forest: Arc::new(forest.with_sources(&sources)), positions: self.positions.clone(), build_time }
    }

    /// Of all that the survey's rays can tell.
    pub fn digest(&self) -> Digest {
        let Self { positions, groups, coordinates, staging, albedos, parts, abt, .. } = self;
        let looks: Vec<_> = groups.iter().map(|group| group.look.key()).collect();
        let runs: Vec<_> = parts.runs.iter().map(|run| [run.first_triangle, run.material]).collect();
        let digester =
            Digester::default().array(positions).forest(&abt.forest).value(looks).array(albedos).array(&runs);
        let digester = digester.array(&[coordinates.origin]).value(coordinates.up as u8);
        digester.value(postcard::to_allocvec(staging).ok()).digest()
    }

    pub fn triangle_count(&self) -> usize {
        self.abt.forest.triangles().len()
    }

    /// The name of a group's first material.
    pub fn group_name(&self, group: usize) -> &str {
        &self.materials[self.groups[group].members[0]].name
    }

    /// How bright the surface is where a ray met the ABT.
    pub fn albedo_at(&self, hit: &Hit) -> f32 {
        self.albedos[self.parts.material(self.abt.forest.sources()[hit.triangle as usize]) as usize]
    }

    /// Whether a ray along `direction` met the back of a one-sided material, which is not drawn.
    pub fn is_unseen_back(&self, tree: TreeKind, hit: &Hit, direction: Vec3) -> bool {
        let corners = || Triangle::indexed(&self.positions, self.forest(tree).triangles()[hit.triangle as usize]);
        self.groups[hit.material as usize].look.is_one_sided && corners().scaled_normal().dot(direction) > 0.0
    }

    pub fn pose_of(&self, view: &SavedView) -> Pose {
        let direction = (view.target - view.eye).normalize_or_zero().as_vec3();
        Pose::looking_along(self.coordinates.to_level(view.eye), self.coordinates.up.to_level(direction))
    }

    /// A pose in the file's coordinates, with its target a tenth of the level away.
    pub fn view_of(&self, name: String, pose: &Pose) -> SavedView {
        let target = pose.eye + pose.forward() * self.extent.size.max(pose.eye.length() / 100.0) / 10.0;
        SavedView { name, eye: self.coordinates.to_file(pose.eye), target: self.coordinates.to_file(target) }
    }

    pub fn camera(&self, pose: &Pose, fov_degrees: f32, size: UVec2) -> View {
        self.camera_with_near(pose, fov_degrees, size, None)
    }

    /// Without `near`, the near plane is chosen for the view.
    pub fn camera_with_near(&self, pose: &Pose, fov_degrees: f32, size: UVec2, near: Option<f32>) -> View {
        let near = near.unwrap_or_else(|| self.near_plane(pose.eye, fov_degrees, size));
        View::new(pose, &Lens { fov: fov_degrees.to_radians(), near, size })
    }
}
