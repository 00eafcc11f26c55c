//! A level with its trees, ready to be looked at. Nothing here knows the GPU.

mod albedo;
mod auto_lights;
mod extent;
mod first_look;
mod governor;
mod groups;
mod lighting;
mod open;
mod pick;
mod pixel_art;
mod planner;
mod settings;
mod start;
mod survey;
mod walk;

pub use extent::Extent;
pub use governor::{Governor, Processor};
pub use groups::Group;
pub use lighting::Lighting;
pub use open::{Opened, Request};
pub use pick::Pick;
pub use planner::{FrameReport, Planner, Shot};
pub use settings::{Backfaces, Cull, Overlay, Quality, Settings, Shading, Switch, Tonemap};
pub use start::{Start, UnknownView};
pub use walk::Walker;

use crate::camera::{Lens, Pose, View};
use crate::level::{Attributes, Coordinates, Level, LoadTimes, Material, Parts, SavedView, Texture};
use crate::tree::{BuildError, BuildParams, Forest, Mesh, TreeKind};
use crate::visibility::{Scene, Surface};
use glam::{UVec2, Vec3};
use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::{Duration, Instant};
use survey::Survey;

/// What stays on the CPU, for culling, picking and walking.
pub struct World {
    pub positions: Vec<Vec3>,
    pub materials: Vec<Material>,
    /// What the trees call materials, in drawing order.
    pub groups: Vec<Group>,
    /// Each group's surface, which is where a group is hidden.
    pub surfaces: Vec<Surface>,
    pub extent: Extent,
    pub coordinates: Coordinates,
    pub views: Vec<SavedView>,
    pub warnings: Vec<String>,
    pub damage: usize,
    pub dependencies: Vec<PathBuf>,
    pub image_count: usize,
    pub load_times: LoadTimes,
    pub build_time: Duration,
    pub params: BuildParams,
    albedo: f32,
    parts: Parts,
    abt: Forest,
    octree: OnceLock<Forest>,
    survey: OnceLock<Survey>,
}

/// What only the GPU needs, and is freed after upload.
pub struct Payload {
    pub attributes: Vec<Attributes>,
    pub textures: Vec<Texture>,
}

impl World {
    pub fn new(level: Level, params: BuildParams) -> Result<(Self, Payload), BuildError> {
        let albedo = albedo::mean_albedo(&level);
        let Level { mut geometry, materials, .. } = level;
        pixel_art::inset_tiles(&mut geometry, &materials, &level.textures);
        let started = Instant::now();
        let groups = groups::assign(&materials, &mut geometry.materials);
        let abt = Forest::build(TreeKind::Abt, &Mesh::from(&geometry), &params)?;
        let build_time = started.elapsed();
        let world = Self {
            extent: Extent::new(&geometry, &abt),
            surfaces: groups.iter().map(Group::surface).collect(),
            positions: geometry.positions,
            parts: geometry.parts,
            materials,
            groups,
            coordinates: level.coordinates,
            views: level.scene.views,
            warnings: level.warnings,
            damage: level.damage,
            dependencies: level.dependencies,
            image_count: level.image_count,
            load_times: level.times,
            build_time,
            params,
            albedo,
            abt,
            octree: OnceLock::new(),
            survey: OnceLock::new(),
        };
        Ok((world, Payload { attributes: geometry.attributes, textures: level.textures }))
    }

    /// The octree is built on first use.
    pub fn forest(&self, kind: TreeKind) -> &Forest {
        match kind {
            TreeKind::Abt => &self.abt,
            TreeKind::Octree => self.octree.get_or_init(|| self.rebuild(kind).0),
        }
    }

    /// Builds trees afresh from the triangles in the file's order, and times the build.
    pub fn rebuild(&self, kind: TreeKind) -> (Forest, Duration) {
        let count = self.triangle_count();
        let (mut triangles, mut materials) = (vec![[0; 3]; count], vec![0; count]);
        for batch in self.abt.batches() {
            for index in batch.triangles.clone().map(|index| index as usize) {
                let source = self.abt.sources()[index] as usize;
                (triangles[source], materials[source]) = (self.abt.triangles()[index], batch.material);
            }
        }
        let started = Instant::now();
        let mesh = Mesh { positions: &self.positions, triangles: &triangles, materials: &materials };
        (Forest::build(kind, &mesh, &self.params).expect("this mesh has been built before"), started.elapsed())
    }

    pub fn scene(&self, kind: TreeKind) -> Scene<'_> {
        Scene { forest: self.forest(kind), positions: &self.positions, surfaces: &self.surfaces }
    }

    pub fn triangle_count(&self) -> usize {
        self.abt.triangles().len()
    }

    /// The name of a group's first material.
    pub fn group_name(&self, group: usize) -> &str {
        &self.materials[self.groups[group].members[0]].name
    }

    pub fn is_hidden(&self, group: usize) -> bool {
        self.surfaces[group] == Surface::Hidden
    }

    pub fn set_hidden(&mut self, group: usize, hidden: bool) {
        self.surfaces[group] = if hidden { Surface::Hidden } else { self.groups[group].surface() };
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

    pub fn camera(&self, pose: &Pose, settings: &Settings, size: UVec2) -> View {
        View::new(pose, &Lens { fov: settings.fov.to_radians(), near: self.extent.near(), size })
    }

    /// A guess at how high a person's eyes are, in the level's unit.
    pub fn eye_height(&self) -> f32 {
        self.survey().eye_height
    }

    fn survey(&self) -> &Survey {
        self.survey.get_or_init(|| Survey::new(self))
    }
}
