//! Which meshes the scene draws and where, counted against the limits before any of them is read.

use super::buffers::Buffers;
use super::instances::Instances;
use super::json::{Flaw, Json};
use super::nodes::{Hierarchy, Node};
use super::pose::{Pose, Skin};
use super::primitive::{self, Counted, Primitive};
use super::report::Report;
use super::shape::Vertex;
use crate::level::Attributes;
use crate::level::limits::{self, has_room};
use crate::level::warnings::Fault;
use glam::{DAffine3, Vec3};
use std::collections::HashMap;
use std::sync::Arc;

/// About what a triangle takes until its tree is built.
const TRIANGLE_BYTES: usize = 72;

/// A mesh in one pose. It is read once, however often it is placed.
pub(super) struct Model<'a> {
    pub mesh: Arc<Mesh<'a>>,
    pub pose: Pose,
}

/// The primitives of a mesh that can be drawn.
pub(super) struct Mesh<'a> {
    pub primitives: Vec<Primitive<'a>>,
    size: Size,
}

/// A node that shows a model.
pub(super) struct Placement<'a> {
    pub node: Json<'a>,
    pub name: Option<&'a str>,
    /// An index into [`Census::models`].
    pub model: usize,
    pub world: DAffine3,
    pub instances: Instances<'a>,
}

#[derive(Clone, Copy, Default)]
struct Size {
    triangles: usize,
    vertices: usize,
}

impl Size {
    fn add(&mut self, other: Self, times: usize) {
        self.triangles = self.triangles.saturating_add(other.triangles.saturating_mul(times));
        self.vertices = self.vertices.saturating_add(other.vertices.saturating_mul(times));
    }
}

#[derive(Default)]
pub(super) struct Census<'a> {
    pub models: Vec<Model<'a>>,
    pub placements: Vec<Placement<'a>>,
    meshes: HashMap<usize, Arc<Mesh<'a>>>,
    /// For each mesh, the model that nodes share unless they pose it themselves.
    plain_models: HashMap<usize, usize>,
    read: Size,
    placed: Size,
}

impl<'a> Census<'a> {
    pub fn take(hierarchy: &Hierarchy<'a>, buffers: &'a Buffers, report: &mut Report) -> Result<Self, Flaw> {
        let mut census = Self::default();
        for node in hierarchy.nodes.iter().filter(|node| node.is_visible) {
            if let Err(flaw) = census.add(node, hierarchy, buffers, report) {
                report.lose(Fault::BrokenEntry, &node.json.place(), &flaw);
            }
        }
        let Self { read, placed, .. } = census;
        if placed.triangles > limits::TRIANGLES {
            let (count, limit) = (placed.triangles, limits::TRIANGLES);
            return Err(Flaw(format!("the level has {count} triangles, more than the limit of {limit}")));
        }
        let bytes = [
            (read.triangles, size_of::<[u32; 3]>()),
            (read.vertices, size_of::<Vertex>()),
            (placed.triangles, TRIANGLE_BYTES),
            (placed.vertices, size_of::<Vec3>() + size_of::<Attributes>()),
        ];
        if !has_room(bytes.iter().map(|&(count, each)| count as u64 * each as u64).sum()) {
            return Err(Flaw(format!("there is not enough memory for its {} triangles", placed.triangles)));
        }
        Ok(census)
    }

    fn add(
        &mut self,
        node: &Node<'a>,
        hierarchy: &Hierarchy,
        buffers: &'a Buffers,
        report: &mut Report,
    ) -> Result<(), Flaw> {
        let Some(json) = node.json.follow("mesh", "meshes")? else { return Ok(()) };
        let mesh = self.meshes.entry(json.index()).or_insert_with(|| Mesh::count(json, buffers, report).into()).clone();
        let instances = Instances::open(node.json, buffers)?;
        if mesh.primitives.is_empty() || instances.count == 0 {
            return Ok(());
        }
        let weights = if node.json.has("weights") { node.json } else { json }.get_or("weights", Vec::new())?;
        let has_joints = node.json.has("skin") && mesh.primitives.iter().any(|primitive| primitive.has("JOINTS_0"));
        let read_skin = || Skin::read(node.json.follow_needed("skin", "skins")?, hierarchy, buffers);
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
            self.models.push(Model { mesh, pose: Pose { weights, skin } });
        }
        let name = node.json.name().or(json.name()).or(node.group);
        self.placements.push(Placement { node: node.json, name, model, world, instances });
        Ok(())
    }
}

impl<'a> Mesh<'a> {
    fn count(json: Json<'a>, buffers: &Buffers, report: &mut Report) -> Self {
        let mut mesh = Self { primitives: Vec::new(), size: Size::default() };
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
            self.size.add(Size { triangles, vertices }, 1);
            self.primitives.push(primitive);
        }
    }
}
