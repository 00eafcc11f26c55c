//! Which meshes the scene draws and where, counted against the limits before any of them is read.

use super::accessor::Accessor;
use super::buffers::Buffers;
use super::json::{Flaw, GltfWarnings, Json};
use super::nodes::{SceneGraph, SceneNode, transform};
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

/// A mesh in one pose. It is read once, however often it is placed.
pub(super) struct Model<'a> {
    pub mesh: Arc<GltfMesh<'a>>,
    pub pose: RestPose,
}

/// The primitives of a mesh that can be drawn.
pub(super) struct GltfMesh<'a> {
    pub primitives: Vec<Primitive<'a>>,
    size: MeshSize,
}

/// A node that shows a model.
pub(super) struct Placement<'a> {
    pub node: Json<'a>,
    pub name: Option<&'a str>,
    /// An index into [`Placements::models`].
    pub model: usize,
    pub world: DAffine3,
    pub instances: Instances<'a>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct MeshSize {
    pub triangles: usize,
    pub vertices: usize,
}

impl MeshSize {
    /// Fails if a level of this size is over the limit, or does not fit the memory beside meshes of the size `read`.
    pub fn check_room(self, read: Self) -> Result<(), Flaw> {
        if self.triangles > limits::TRIANGLES {
            let (count, limit) = (self.triangles, limits::TRIANGLES);
            return Err(Flaw(format!("the level has {count} triangles, more than the limit of {limit}")));
        }
        let bytes = [
            (read.triangles, size_of::<[u32; 3]>()),
            (read.vertices, size_of::<ShapeVertex>()),
            (self.triangles, TRIANGLE_BYTES),
            (self.vertices, size_of::<Vec3>() + size_of::<Attributes>()),
        ];
        if !has_room(bytes.iter().map(|&(count, each)| count as u64 * each as u64).sum()) {
            return Err(Flaw(format!("there is not enough memory for its {} triangles", self.triangles)));
        }
        Ok(())
    }

    fn add(&mut self, other: Self, times: usize) {
        self.triangles = self.triangles.saturating_add(other.triangles.saturating_mul(times));
        self.vertices = self.vertices.saturating_add(other.vertices.saturating_mul(times));
    }
}

#[derive(Default)]
pub(super) struct Placements<'a> {
    pub models: Vec<Model<'a>>,
    pub all: Vec<Placement<'a>>,
    meshes: HashMap<usize, Arc<GltfMesh<'a>>>,
    /// For each mesh, the model that nodes share unless they pose it themselves.
    plain_models: HashMap<usize, usize>,
    read: MeshSize,
    placed: MeshSize,
}

impl<'a> Placements<'a> {
    pub fn count(graph: &SceneGraph<'a>, buffers: &'a Buffers, report: &mut GltfWarnings) -> Result<Self, Flaw> {
        let mut placements = Self::default();
        for node in graph.nodes.iter().filter(|node| node.is_visible) {
            if let Err(flaw) = placements.add(node, graph, buffers, report) {
                report.lose(Fault::BrokenEntry, &node.json.place(), &flaw);
            }
        }
        placements.placed.check_room(placements.read)?;
        Ok(placements)
    }

    fn add(
        &mut self,
        node: &SceneNode<'a>,
        graph: &SceneGraph,
        buffers: &'a Buffers,
        report: &mut GltfWarnings,
    ) -> Result<(), Flaw> {
        let Some(json) = node.json.follow("mesh", "meshes")? else { return Ok(()) };
        let mesh =
            self.meshes.entry(json.index()).or_insert_with(|| GltfMesh::count(json, buffers, report).into()).clone();
        let instances = Instances::open(node.json, buffers)?;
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
        self.placed.add(mesh.size, instances.count);
        if model == new {
            self.read.add(mesh.size, 1);
            self.models.push(Model { mesh, pose: RestPose { weights, skin } });
        }
        let name = node.json.name().or(json.name()).or(node.group);
        self.all.push(Placement { node: node.json, name, model, world, instances });
        Ok(())
    }
}

impl<'a> GltfMesh<'a> {
    fn count(json: Json<'a>, buffers: &Buffers, report: &mut GltfWarnings) -> Self {
        let mut mesh = Self { primitives: Vec::new(), size: MeshSize::default() };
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
pub(super) struct Instances<'a> {
    pub count: usize,
    translations: Option<Accessor<'a>>,
    rotations: Option<Accessor<'a>>,
    scales: Option<Accessor<'a>>,
}

impl<'a> Instances<'a> {
    pub fn open(node: Json, buffers: &'a Buffers) -> Result<Self, Flaw> {
        if node.extension(INSTANCING).is_some_and(|extension| !extension.has("attributes")) {
            node.note(node.flaw("the instances have no 'attributes', so the mesh is drawn once"));
        }
        let attributes = node.extension_or_empty(INSTANCING).child("attributes");
        let open = |name, width| {
            attributes.follow(name, "accessors")?.map(|json| Accessor::open(json, width..=width, buffers)).transpose()
        };
        let (translations, rotations, scales) = (open("TRANSLATION", 3)?, open("ROTATION", 4)?, open("SCALE", 3)?);
        let counts = [&translations, &rotations, &scales].map(|accessor| Some(accessor.as_ref()?.count));
        let count = counts.into_iter().flatten().next().unwrap_or(1);
        if counts.into_iter().flatten().any(|other| other != count) {
            return Err(Flaw("the attributes of its instances differ in count".into()));
        }
        if count > 1 && ![&translations, &rotations, &scales].into_iter().flatten().any(Accessor::has_data) {
            return Err(Flaw(format!("its {count} instances have no data")));
        }
        Ok(Self { count, translations, rotations, scales })
    }

    /// From each copy's space to the node's.
    pub fn transforms(&self) -> impl Iterator<Item = DAffine3> {
        fn read<const N: usize>(accessor: &Option<Accessor>, index: usize, default: [f64; N]) -> [f64; N] {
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
