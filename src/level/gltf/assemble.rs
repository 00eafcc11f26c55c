//! Reading each model once. It is then kept to be instanced, or copied into the merged mesh at each placement.

use super::buffers::Buffers;
use super::json::{Flaw, GltfWarnings};
use super::materials::{GltfMaterials, MaterialId};
use super::nodes::SceneGraph;
use super::placements::{MeshNode, MeshNodes, MeshSize, Model};
use super::primitive::Primitive;
use super::shape::{Shape, ShapeExtra};
use crate::geometry::Aabb;
use crate::level::error::Fault;
use crate::level::import::{FaceRange, FileMesh, ImportedMesh, OriginSamples, Smoothing, origin_near, pack_normal};
use crate::level::instanced::{Instanced, NamedMesh, NamedNode};
use crate::level::{Attributes, ExtraAttributes, Progress, Stage};
use crate::slim::par_map;
use glam::{DAffine3, DMat3, DVec3, Mat3, Vec3};
use std::sync::atomic::{AtomicUsize, Ordering};

/// A primitive of a model, ready to be placed.
pub(super) struct ReadPrimitive {
    shape: Shape,
    bounds: Aabb,
    material: MaterialId,
}

/// A primitive to be read.
pub(super) struct PrimitiveJob<'a, 'b> {
    model: usize,
    primitive: &'b Primitive<'a>,
    pub material: MaterialId,
}

/// Describes each primitive's material, whose images then decode while the meshes are read.
pub(super) fn list_jobs<'a, 'b>(
    models: &'b [Model<'a>],
    buffers: &Buffers,
    materials: &mut GltfMaterials,
    report: &mut GltfWarnings,
) -> Vec<PrimitiveJob<'a, 'b>> {
    let mut jobs = Vec::new();
    for (model, Model { mesh, .. }) in models.iter().enumerate() {
        let job = |primitive| PrimitiveJob { model, primitive, material: materials.of(primitive, buffers, report) };
        jobs.extend(mesh.primitives.iter().map(job));
    }
    jobs
}

/// The primitives of each model.
pub(super) fn read_models<'a>(
    models: &[Model<'a>],
    jobs: Vec<PrimitiveJob<'a, '_>>,
    buffers: &'a Buffers,
    materials: &GltfMaterials,
    report: &mut GltfWarnings,
    progress: Progress,
) -> Vec<Vec<ReadPrimitive>> {
    let done = AtomicUsize::new(0);
    let read = |job: &PrimitiveJob<'a, '_>| {
        progress(Stage::Parse, done.fetch_add(1, Ordering::Relaxed) as f32 / jobs.len() as f32);
        let data = job.primitive.open(buffers)?;
        let (mut shape, used) = Shape::read(&data, &materials.vertex_needs(job.material))?;
        if let Err(flaw) = models[job.model].pose.apply(&mut shape, &used, &data) {
            job.primitive.json.note(format_args!("{} is not wholly posed: {flaw}", job.primitive.place()));
        }
        Ok(shape)
    };
    let shapes: Vec<Result<Shape, Flaw>> = par_map(&jobs, read);

    let mut read_primitives: Vec<Vec<ReadPrimitive>> = models.iter().map(|_| Vec::new()).collect();
    for (PrimitiveJob { model, primitive, material }, shape) in jobs.into_iter().zip(shapes) {
        match shape {
            Ok(mut shape) => {
                if let dropped @ 1.. = shape.drop_unusable() {
                    let flaw = Flaw(format!("a corner is at NaN or infinity in {dropped} of its triangles"));
                    report.lose(Fault::BrokenEntry, &format!("part of {}", primitive.place()), &flaw);
                }
                if !shape.triangles.is_empty() {
                    read_primitives[model].push(ReadPrimitive { bounds: shape.bounds(), shape, material });
                }
            }
            Err(flaw) => report.lose(Fault::BrokenEntry, &primitive.place(), &flaw),
        }
    }
    read_primitives
}

/// The material of each run is a [`MaterialId`], and the notes list those in their order of first use.
pub(super) fn place_models(
    graph: &SceneGraph,
    nodes: &MeshNodes,
    primitives: &[Vec<ReadPrimitive>],
    materials: &GltfMaterials,
    mut report: GltfWarnings,
) -> Result<FileMesh, Flaw> {
    let mut assembly = Assembly::new(graph, nodes, primitives, materials)?;
    let bounds = |read: &Vec<ReadPrimitive>| read.iter().fold(Aabb::EMPTY, |all, read| all.union(&read.bounds));
    let bounds: Vec<Aabb> = primitives.iter().map(bounds).collect();
    let to_level = DAffine3::from_translation(-assembly.merged.origin);
    for node in nodes.all.iter().filter(|node| !primitives[node.model].is_empty()) {
        let (model, bounds, scene_node) = (&nodes.models[node.model], &bounds[node.model], &graph.nodes[node.node]);
        let is_finite = |transform: &DAffine3| {
            let fits = |corner: Vec3| transform.transform_point3(corner.as_dvec3()).as_vec3().is_finite();
            bounds.corners().into_iter().all(fits) && (!model.is_instanced || transform.as_affine3().is_finite())
        };
        let usable = || transforms(node).map(|world| to_level * world).filter(is_finite);
        let count = usable().count();
        if count < node.instances.count {
            let flaw = Flaw("its transform takes it to NaN or infinity".into());
            report.lose(Fault::BrokenEntry, &format!("part of {}", scene_node.json.place()), &flaw);
        }
        if scene_node.json.name().is_none() {
            let name = model.mesh.json.name().or(scene_node.group);
            assembly.merged.objects[node.node] =
                name.map_or_else(|| format!("node-{}", scene_node.json.index()), String::from);
        }
        if count > 0 {
            assembly.place(node, model, &primitives[node.model], pivot(bounds), count, usable);
        }
    }
    let Assembly { merged, instanced, material_order, .. } = assembly;
    if instanced.tree.meshes.is_empty() {
        let cause = report.first_loss.unwrap_or_else(|| "its scene shows no mesh".into());
        return Err(Flaw(format!("there are no triangles to draw ({cause})")));
    }
    let notes = postcard::to_allocvec(&material_order).expect("numbers serialise");
    Ok(FileMesh { mesh: merged, instanced, warnings: report.warnings, notes })
}

/// The level so far.
struct Assembly<'a, 'b> {
    merged: ImportedMesh,
    instanced: Instanced<ImportedMesh>,
    /// For each model that has been placed, its place in the tree's meshes.
    mesh_of_model: Vec<Option<u32>>,
    copied_placements: usize,
    material_order: Vec<u32>,
    materials: &'a GltfMaterials<'b>,
}

impl<'a, 'b> Assembly<'a, 'b> {
    fn new(
        graph: &SceneGraph,
        nodes: &MeshNodes,
        primitives: &[Vec<ReadPrimitive>],
        materials: &'a GltfMaterials<'b>,
    ) -> Result<Self, Flaw> {
        let [mut placed, mut stored, mut copied] = [MeshSize::default(); 3];
        for (model, primitives) in nodes.models.iter().zip(primitives) {
            for ReadPrimitive { shape, .. } in primitives {
                let size = MeshSize { triangles: shape.triangles.len(), vertices: shape.vertices.len() };
                placed.add(size, model.placements);
                stored.add(size, model.copies());
                copied.add(size, if model.is_instanced { 0 } else { model.placements });
            }
        }
        // A Draco stream may hold more than was counted.
        stored.check_room(0, MeshSize::default())?;
        let all = nodes.all.iter().flat_map(|node| primitives[node.model].iter().map(move |read| (node, read)));
        let merged = ImportedMesh {
            origin: choose_origin(all, placed.vertices),
            positions: Vec::with_capacity(copied.vertices),
            attributes: Vec::with_capacity(copied.vertices),
            extras: Vec::new(),
            triangles: Vec::with_capacity(copied.triangles),
            runs: Vec::new(),
            objects: graph.nodes.iter().map(|node| node.json.name().unwrap_or_default().into()).collect(),
        };
        let mut instanced = Instanced::default();
        let bare = graph.nodes.iter().map(|node| NamedNode { parent: node.parent, mesh: None, placements: 0..0 });
        instanced.tree.nodes = bare.collect();
        let mesh_of_model = vec![None; primitives.len()];
        Ok(Self { merged, instanced, mesh_of_model, copied_placements: 0, material_order: Vec::new(), materials })
    }

    /// Adds the `count` placements of a node, whose `transforms` lead to the level's space.
    fn place<T: Iterator<Item = DAffine3>>(
        &mut self,
        node: &MeshNode,
        model: &Model,
        primitives: &[ReadPrimitive],
        pivot: DVec3,
        count: usize,
        transforms: impl Fn() -> T,
    ) {
        let mesh = self.mesh_of_model[node.model].unwrap_or_else(|| self.add_mesh(model, primitives, pivot));
        self.mesh_of_model[node.model] = Some(mesh);
        let Instanced { transforms: all, tree, .. } = &mut self.instanced;
        let first = if model.is_instanced { all.len() } else { self.copied_placements };
        if model.is_instanced {
            all.extend(transforms().map(|transform| (transform * DAffine3::from_translation(pivot)).as_affine3()));
        } else {
            self.copied_placements += count;
            for read in primitives {
                add_run(&mut self.merged, read, node.node as u32, self.materials, transforms());
            }
        }
        tree.meshes[mesh as usize].placements += count;
        let named = &mut tree.nodes[node.node];
        (named.mesh, named.placements) = (Some(mesh), first as u32..(first + count) as u32);
    }

    /// Lists a model when it is first placed, and stores it if it is instanced.
    fn add_mesh(&mut self, model: &Model, primitives: &[ReadPrimitive], pivot: DVec3) -> u32 {
        let Instanced { meshes, tree, .. } = &mut self.instanced;
        if model.is_instanced {
            let (mut own, to_own) = (ImportedMesh::default(), DAffine3::from_translation(-pivot));
            primitives.iter().for_each(|read| add_run(&mut own, read, 0, self.materials, [to_own]));
            meshes.push(own);
        }
        self.material_order.extend(primitives.iter().map(|read| read.material.0));
        let json = model.mesh.json;
        tree.meshes.push(NamedMesh {
            name: json.name().map_or_else(|| format!("mesh-{}", json.index()), String::from),
            triangles: primitives.iter().map(|read| read.shape.triangles.len()).sum(),
            placements: 0,
            stored_in: if model.is_instanced { meshes.len() as u32 } else { 0 },
        });
        tree.meshes.len() as u32 - 1
    }
}

/// The point that becomes an instanced mesh's origin. A mesh that lies far from its own is moved there, since an `f32`
/// matrix would round its detail away.
fn pivot(bounds: &Aabb) -> DVec3 {
    let is_far = bounds.distance_squared(Vec3::ZERO) > bounds.size().length_squared();
    if is_far { bounds.min.as_dvec3() } else { DVec3::ZERO }
}

/// Adds a copy of the primitive for each transform.
fn add_run(
    mesh: &mut ImportedMesh,
    read: &ReadPrimitive,
    object: u32,
    materials: &GltfMaterials,
    transforms: impl IntoIterator<Item = DAffine3>,
) {
    // glTF asks for flat normals where there are none. Unlit, those would only multiply the vertices.
    let smoothing = if materials.is_unlit(read.material) { Smoothing::Group(0) } else { Smoothing::Off };
    let first_triangle = mesh.triangles.len() as u32;
    mesh.runs.push(FaceRange { first_triangle, material: read.material.0, object, smoothing });
    transforms.into_iter().for_each(|transform| append(mesh, &read.shape, &transform));
}

/// From each instance's space to the file's.
fn transforms(placement: &MeshNode) -> impl Iterator<Item = DAffine3> {
    placement.instances.transforms().map(|instance| placement.world * instance)
}

/// As for an OBJ file: near the first vertex, unless most lie far from that.
fn choose_origin<'a>(
    placed: impl Iterator<Item = (&'a MeshNode<'a>, &'a ReadPrimitive)>,
    vertex_count: usize,
) -> DVec3 {
    const SAMPLES: usize = 1024;
    let stride = vertex_count.div_ceil(SAMPLES).max(1);
    let (mut samples, mut first, mut skip) = (OriginSamples::default(), None, 0);
    for (placement, ReadPrimitive { shape, .. }) in placed {
        for world in transforms(placement) {
            while let Some(vertex) = shape.vertices.get(skip) {
                let position = world.transform_point3(vertex.position.as_dvec3());
                if position.as_vec3().is_finite() {
                    first.get_or_insert(origin_near(position));
                    samples.add(position);
                }
                skip += stride;
            }
            skip -= shape.vertices.len();
        }
    }
    let first = first.unwrap_or_default();
    samples.better_than(first).unwrap_or(first)
}

fn append(mesh: &mut ImportedMesh, shape: &Shape, transform: &DAffine3) {
    let (first, normal_matrix) = (mesh.positions.len() as u32, normal_matrix(transform.matrix3));
    let vertices = shape.vertices.iter();
    mesh.positions.extend(vertices.clone().map(|vertex| transform.transform_point3(vertex.position.into()).as_vec3()));
    mesh.attributes.extend(vertices.map(|vertex| Attributes {
        uv: vertex.uv,
        normal: pack_normal(normal_matrix * vertex.normal),
        color: vertex.color,
    }));
    // A mirror turns the winding round, so that is undone.
    let is_mirrored = transform.matrix3.determinant() < 0.0;
    if !shape.extras.is_empty() || !mesh.extras.is_empty() {
        mesh.extras.resize(first as usize, ExtraAttributes::default());
        mesh.extras.extend(shape.extras.iter().map(|&ShapeExtra { uv, tangent }| {
            let [x, y, z, _] = pack_normal((transform.matrix3 * tangent.truncate().as_dvec3()).as_vec3());
            ExtraAttributes { uv, tangent: [x, y, z, if (tangent.w < 0.0) == is_mirrored { 127 } else { -127 }] }
        }));
        mesh.extras.resize(mesh.positions.len(), ExtraAttributes::default());
    }
    let wound = |&[a, b, c]: &[u32; 3]| if is_mirrored { [a, c, b] } else { [a, b, c] };
    mesh.triangles.extend(shape.triangles.iter().map(|corners| wound(corners).map(|vertex| first + vertex)));
}

/// The inverse transpose up to scale, from the cofactors, which exist even where a transform flattens its mesh.
fn normal_matrix(linear: DMat3) -> Mat3 {
    let DMat3 { x_axis: x, y_axis: y, z_axis: z } = linear;
    let cofactors = DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y));
    let largest = cofactors.to_cols_array().into_iter().map(f64::abs).fold(0.0, f64::max);
    (cofactors / if linear.determinant() < 0.0 { -largest } else { largest }).as_mat3()
}
