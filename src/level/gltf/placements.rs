//! Which meshes the scene draws and where, counted against the limits before any of them is read.

use super::accessor::Accessor;
use super::buffers::Buffers;
use super::json::{Flaw, GltfWarnings, Json};
use super::nodes::{SceneGraph, transform};
use super::primitive::{self, Counted, Primitive};
use super::shape::{RestPose, ShapeVertex, Skin};
use crate::level::Attributes;
use crate::level::error::Fault;
use crate::level::limits::{self, has_room};
use glam::{DAffine3, Vec3};
use std::collections::HashMap;
use std::sync::Arc;

/// About what a triangle takes until its tree is built.
const TRIANGLE_BYTES: usize = 72;
/// The same for a placement of an instanced mesh.
const PLACEMENT_BYTES: usize = 320;
/// A mesh is instanced if copying it would add this many triangles. Fewer cost less than the draw calls of its own.
const MIN_TRIANGLES_SAVED: usize = 1024;

/// A mesh in one pose. It is read once, however often it is placed.
pub(super) struct Model<'a> {
    pub mesh: Arc<GltfMesh<'a>>,
    pub pose: RestPose,
    pub placements: usize,
    /// If not, it is copied to each of its placements.
    pub is_instanced: bool,
}

impl Model<'_> {
    /// How many copies of it the level stores.
    pub fn copies(&self) -> usize {
        if self.is_instanced { 1 } else { self.placements }
    }
}

/// The primitives of a mesh that can be drawn.
pub(super) struct GltfMesh<'a> {
    pub json: Json<'a>,
    pub primitives: Vec<Primitive<'a>>,
    size: MeshSize,
}

/// A node that shows a model.
pub(super) struct MeshNode<'a> {
    /// An index into [`SceneGraph::nodes`].
    pub node: usize,
    /// An index into [`MeshNodes::models`].
    pub model: usize,
    pub world: DAffine3,
    pub instances: NodeInstances<'a>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct MeshSize {
    pub triangles: usize,
    pub vertices: usize,
}

impl MeshSize {
    /// Fails if a level that stores this much, and has so many placements of instanced meshes, is over a limit or does
    /// not fit the memory beside meshes of the size `read`.
    pub fn check_room(self, placements: usize, read: Self) -> Result<(), Flaw> {
        if placements > limits::PLACEMENTS {
            let limit = limits::PLACEMENTS;
            return Err(Flaw(format!("the level has {placements} placements, more than the limit of {limit}")));
        }
        if self.triangles > limits::TRIANGLES {
            let (count, limit) = (self.triangles, limits::TRIANGLES);
            return Err(Flaw(format!("the level has {count} triangles, more than the limit of {limit}")));
        }
        let bytes = [
            (read.triangles, size_of::<[u32; 3]>()),
            (read.vertices, size_of::<ShapeVertex>()),
            (placements, PLACEMENT_BYTES),
            (self.triangles, TRIANGLE_BYTES),
            (self.vertices, size_of::<Vec3>() + size_of::<Attributes>()),
        ];
        if !has_room(bytes.iter().map(|&(count, each)| count as u64 * each as u64).sum()) {
            let placed = if placements > 0 { format!(" and {placements} placements") } else { String::new() };
            return Err(Flaw(format!("there is not enough memory for its {} triangles{placed}", self.triangles)));
        }
        Ok(())
    }

    pub fn add(&mut self, other: Self, times: usize) {
        self.triangles = self.triangles.saturating_add(other.triangles.saturating_mul(times));
        self.vertices = self.vertices.saturating_add(other.vertices.saturating_mul(times));
    }
}

#[derive(Default)]
pub(super) struct MeshNodes<'a> {
    pub models: Vec<Model<'a>>,
    pub all: Vec<MeshNode<'a>>,
    meshes: HashMap<usize, Arc<GltfMesh<'a>>>,
    /// For each mesh, the model that nodes share unless they pose it themselves.
    plain_models: HashMap<usize, usize>,
}

impl<'a> MeshNodes<'a> {
    pub fn count(
        graph: &SceneGraph<'a>,
        buffers: &'a Buffers,
        instancing: bool,
        report: &mut GltfWarnings,
    ) -> Result<Self, Flaw> {
        let mut nodes = Self::default();
        for (index, node) in graph.nodes.iter().enumerate().filter(|(_, node)| node.is_visible) {
            if let Err(flaw) = nodes.add(index, graph, buffers, report) {
                report.lose(Fault::BrokenEntry, &node.json.place(), &flaw);
            }
        }
        let (mut read, mut stored, mut placements) = (MeshSize::default(), MeshSize::default(), 0_usize);
        for model in &mut nodes.models {
            let saved = model.mesh.size.triangles.saturating_mul(model.placements - 1);
            model.is_instanced = instancing && saved >= MIN_TRIANGLES_SAVED;
            read.add(model.mesh.size, 1);
            stored.add(model.mesh.size, model.copies());
            placements = placements.saturating_add(if model.is_instanced { model.placements } else { 0 });
        }
        stored.check_room(placements, read).map(|()| nodes)
    }

    fn add(
        &mut self,
        index: usize,
        graph: &SceneGraph<'a>,
        buffers: &'a Buffers,
        report: &mut GltfWarnings,
    ) -> Result<(), Flaw> {
        let node = &graph.nodes[index];
        let Some(json) = node.json.follow("mesh", "meshes")? else { return Ok(()) };
        let mesh =
            self.meshes.entry(json.index()).or_insert_with(|| GltfMesh::count(json, buffers, report).into()).clone();
        let instances = NodeInstances::open(node.json, buffers)?;
        if mesh.primitives.is_empty() || instances.count == 0 {
            return Ok(());
        }
        let weights = if node.json.has("weights") { node.json } else { json }.optional("weights").unwrap_or_default();
        let has_joints = node.json.has("skin") && mesh.primitives.iter().any(|primitive| primitive.has("JOINTS_0"));
        let read_skin = || Skin::read(node.json.follow_needed("skin", "skins")?, graph, buffers);
        let skin = has_joints.then(read_skin).transpose().unwrap_or_else(|flaw| {
            report.warn(Fault::BrokenEntry, format_args!("{} is drawn without its skin: {flaw}", node.json.place()));
            None
        });
        // The joints alone place a skinned mesh.
        let world = skin.as_ref().map_or(node.world, |skin| DAffine3::from_translation(skin.anchor));

        let new = self.models.len();
        let is_posed = skin.is_some() || node.json.has("weights");
        let model = if is_posed { new } else { *self.plain_models.entry(json.index()).or_insert(new) };
        if model == new {
            self.models.push(Model { mesh, pose: RestPose { weights, skin }, placements: 0, is_instanced: false });
        }
        self.models[model].placements = self.models[model].placements.saturating_add(instances.count);
        self.all.push(MeshNode { node: index, model, world, instances });
        Ok(())
    }
}

impl<'a> GltfMesh<'a> {
    fn count(json: Json<'a>, buffers: &Buffers, report: &mut GltfWarnings) -> Self {
        let mut mesh = Self { json, primitives: Vec::new(), size: MeshSize::default() };
        if !json.has_list("primitives") {
            report.lose(Fault::BrokenEntry, &json.place(), &Flaw("'primitives' must be a list of at least one".into()));
            return mesh;
        }
        for (number, json) in json.children("primitives").enumerate() {
            let (fault, flaw) = match Primitive::count(json, number, buffers) {
                Ok(Counted::Triangles(primitive)) => {
                    mesh.add(primitive);
                    continue;
                }
                Ok(Counted::Points) => (Fault::Point, Flaw("points are not drawn".into())),
                Ok(Counted::Lines) => (Fault::Polyline, Flaw("lines are not drawn".into())),
                Err(flaw) => (Fault::BrokenEntry, flaw),
            };
            report.lose(fault, &primitive::place(json, number), &flaw);
        }
        mesh
    }

    fn add(&mut self, primitive: Primitive<'a>) {
        let triangles = primitive.triangle_count;
        // Flat normals may give every corner a vertex of its own.
        let vertices = if primitive.has("NORMAL") { primitive.vertex_count } else { triangles.saturating_mul(3) };
        if triangles > 0 {
            self.size.add(MeshSize { triangles, vertices }, 1);
            self.primitives.push(primitive);
        }
    }
}

const INSTANCING: &str = "EXT_mesh_gpu_instancing";

/// The copies that the extension makes of a node's mesh. Without it there is one, where the node is.
pub(super) struct NodeInstances<'a> {
    pub count: usize,
    translations: Option<Box<Accessor<'a>>>,
    rotations: Option<Box<Accessor<'a>>>,
    scales: Option<Box<Accessor<'a>>>,
}

impl<'a> NodeInstances<'a> {
    pub fn open(node: Json, buffers: &'a Buffers) -> Result<Self, Flaw> {
        if node.extension(INSTANCING).is_some_and(|extension| !extension.has("attributes")) {
            node.note(node.flaw("the instances have no 'attributes', so the mesh is drawn once"));
        }
        let attributes = node.extension_or_empty(INSTANCING).child("attributes");
        let open = |name, width| {
            attributes
                .follow(name, "accessors")?
                .map(|json| Accessor::open(json, width..=width, buffers).map(Box::new))
                .transpose()
        };
        let (translations, rotations, scales) = (open("TRANSLATION", 3)?, open("ROTATION", 4)?, open("SCALE", 3)?);
        let counts = [&translations, &rotations, &scales].map(|accessor| Some(accessor.as_ref()?.count));
        let count = counts.into_iter().flatten().next().unwrap_or(1);
        if counts.into_iter().flatten().any(|other| other != count) {
            return Err(Flaw("the attributes of its instances differ in count".into()));
        }
        if count > 1 && ![&translations, &rotations, &scales].into_iter().flatten().any(|accessor| accessor.has_data())
        {
            return Err(Flaw(format!("its {count} instances have no data")));
        }
        Ok(Self { count, translations, rotations, scales })
    }

    /// From each copy's space to the node's.
    pub fn transforms(&self) -> impl Iterator<Item = DAffine3> {
        fn read<const N: usize>(accessor: &Option<Box<Accessor>>, index: usize, default: [f64; N]) -> [f64; N] {
            accessor.as_ref().map_or(default, |accessor| accessor.floats(index).map(f64::from))
        }
        (0..self.count).map(|index| {
            transform(
                read(&self.translations, index, [0.0; 3]),
                read(&self.rotations, index, [0.0, 0.0, 0.0, 1.0]),
                read(&self.scales, index, [1.0; 3]),
            )
        })
    }
}
