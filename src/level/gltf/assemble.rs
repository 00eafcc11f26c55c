//! Reading each model once, and copying it into one mesh wherever it is placed.

use super::buffers::Buffers;
use super::json::{Flaw, GltfWarnings};
use super::materials::{GltfMaterials, MaterialId};
use super::placements::{MeshSize, Model, Placement, Placements};
use super::primitive::Primitive;
use super::shape::Shape;
use crate::geometry::Aabb;
use crate::level::error::Fault;
use crate::level::import::{FaceRange, ImportedMesh, OriginSamples, Smoothing, origin_near, pack_normal};
use crate::level::{Attributes, Progress, Stage};
use glam::{DAffine3, DMat3, DVec3, Mat3};
use rayon::prelude::*;
use std::collections::HashMap;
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
        let (mut shape, used) = Shape::read(&data, materials.uv_source(job.material))?;
        if let Err(flaw) = models[job.model].pose.apply(&mut shape, &used, &data) {
            job.primitive.json.note(format_args!("{} is not wholly posed: {flaw}", job.primitive.place()));
        }
        Ok(shape)
    };
    let shapes: Vec<Result<Shape, Flaw>> = jobs.par_iter().map(read).collect();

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

/// The material of each run is a [`MaterialId`].
pub(super) fn place_models(
    placements: &Placements,
    models: &[Vec<ReadPrimitive>],
    materials: &GltfMaterials,
    report: &mut GltfWarnings,
) -> Result<ImportedMesh, Flaw> {
    let placed = || placements.all.iter().flat_map(|place| models[place.model].iter().map(move |read| (place, read)));
    let total = |size: fn(&Shape) -> usize| placed().map(|(at, read)| at.instances.count * size(&read.shape)).sum();
    let (vertex_count, triangle_count) = (total(|shape| shape.vertices.len()), total(|shape| shape.triangles.len()));
    // A Draco stream may hold more than was counted.
    MeshSize { triangles: triangle_count, vertices: vertex_count }.check_room(MeshSize::default())?;
    let mut mesh = ImportedMesh {
        origin: choose_origin(placed(), vertex_count),
        positions: Vec::with_capacity(vertex_count),
        attributes: Vec::with_capacity(vertex_count),
        triangles: Vec::with_capacity(triangle_count),
        ..ImportedMesh::default()
    };
    let (mut objects, to_level) = (HashMap::new(), DAffine3::from_translation(-mesh.origin));
    for (placement, read) in placed() {
        let (first_triangle, mut is_whole) = (mesh.triangles.len() as u32, true);
        for transform in transforms(placement).map(|world| to_level * world) {
            let is_finite = |corner: glam::Vec3| transform.transform_point3(corner.as_dvec3()).as_vec3().is_finite();
            if read.bounds.corners().into_iter().all(is_finite) {
                append(&mut mesh, &read.shape, &transform);
            } else {
                is_whole = false;
            }
        }
        if !is_whole {
            let flaw = Flaw("its transform takes it to NaN or infinity".into());
            report.lose(Fault::BrokenEntry, &format!("part of {}", placement.node.place()), &flaw);
        }
        if mesh.triangles.len() as u32 > first_triangle {
            let name = placement.name.map_or_else(|| format!("node-{}", placement.node.index()), String::from);
            let object = *objects.entry(name).or_insert_with_key(|name| {
                mesh.objects.push(name.clone());
                mesh.objects.len() as u32 - 1
            });
            // glTF asks for flat normals where there are none. Unlit, those would only multiply the vertices.
            let smoothing = if materials.is_unlit(read.material) { Smoothing::Group(0) } else { Smoothing::Off };
            mesh.runs.push(FaceRange { first_triangle, material: read.material.0, object, smoothing });
        }
    }
    Ok(mesh)
}

/// From each instance's space to the file's.
fn transforms(placement: &Placement) -> impl Iterator<Item = DAffine3> {
    placement.instances.transforms().map(|instance| placement.world * instance)
}

/// As for an OBJ file: near the first vertex, unless most lie far from that.
fn choose_origin<'a>(
    placed: impl Iterator<Item = (&'a Placement<'a>, &'a ReadPrimitive)>,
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
