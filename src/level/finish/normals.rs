//! Generating the normals that a file lacks, with hard edges kept hard.

use crate::geometry::Triangle;
use crate::level::Attributes;
use crate::level::import::{ImportedMesh, NO_NORMAL, Smoothing, pack_normal};
use glam::Vec3;
use rayon::prelude::*;

/// The cosine of 35°: a twelve-sided pillar is round, and an eight-sided one has edges.
const CREASE: f32 = 0.819;
/// Even in one smoothing group, a face this far turned is the other side of a sheet.
const OTHER_SIDE: f32 = -0.5;
/// Where more faces than this meet, an even sample of them is averaged, so that the work stays linear.
const MOST_NEIGHBOURS: usize = 32;

/// A corner of a triangle that needs a normal.
#[derive(Clone, Copy)]
struct Corner {
    /// Bits of the position, by which corners are welded across UV seams and objects.
    position: [u32; 3],
    /// Three times the triangle, plus the corner.
    slot: u32,
    normal: [i8; 4],
}

/// What one face adds to a vertex.
struct Facet {
    normal: Vec3,
    angle: f32,
    smoothing: Smoothing,
}

pub(super) fn generate(mesh: &mut ImportedMesh) {
    if mesh.attributes.iter().all(|vertex| vertex.normal != NO_NORMAL) {
        return;
    }
    let slots = (0..).zip(mesh.triangles.as_flattened());
    let lacking = slots.filter(|&(_, &vertex)| mesh.attributes[vertex as usize].normal == NO_NORMAL);
    // Adding zero turns −0 into 0.
    let bits = |vertex: u32| (mesh.positions[vertex as usize] + 0.0).to_array().map(f32::to_bits);
    let mut corners: Vec<_> =
        lacking.map(|(slot, &vertex)| Corner { position: bits(vertex), slot, normal: NO_NORMAL }).collect();
    corners.par_sort_unstable_by_key(|corner| (corner.position, corner.slot));

    corners.par_chunk_by_mut(|a, b| a.position == b.position).for_each_init(Vec::new, |facets, corners| {
        facets.clear();
        facets.extend(corners.iter().map(|corner| facet(mesh, corner.slot)));
        for (corner, own) in corners.iter_mut().zip(&*facets) {
            corner.normal = pack_normal(blend(own, facets));
        }
        corners.sort_by_key(|corner| (mesh.triangles.as_flattened()[corner.slot as usize], corner.normal));
    });

    // Corners that share a vertex and a normal are now neighbours. A vertex is copied for each further normal.
    let mut rest = &corners[..];
    while let Some(first) = rest.first() {
        let vertex_of = |corner: &Corner| mesh.triangles.as_flattened()[corner.slot as usize];
        let mut vertex = vertex_of(first);
        let count =
            rest.iter().take_while(|corner| corner.normal == first.normal && vertex_of(corner) == vertex).count();
        let attributes = &mut mesh.attributes[vertex as usize];
        if attributes.normal == NO_NORMAL {
            attributes.normal = first.normal;
        } else {
            let attributes = Attributes { normal: first.normal, ..*attributes };
            vertex = mesh.copy_vertex(vertex, attributes);
        }
        rest[..count].iter().for_each(|corner| mesh.triangles.as_flattened_mut()[corner.slot as usize] = vertex);
        rest = &rest[count..];
    }
}

fn facet(mesh: &ImportedMesh, slot: u32) -> Facet {
    let Triangle(corners) = Triangle::indexed(&mesh.positions, mesh.triangles[slot as usize / 3]);
    let edge = |step: u32| (corners[(slot + step) as usize % 3] - corners[slot as usize % 3]).normalize_or_zero();
    let (leaving, arriving) = (edge(1), edge(2));
    Facet {
        normal: leaving.cross(arriving).normalize_or_zero(),
        angle: leaving.dot(arriving).clamp(-1.0, 1.0).acos(),
        smoothing: mesh.runs[mesh.runs.partition_point(|run| run.first_triangle <= slot / 3) - 1].smoothing,
    }
}

/// Weighting by angle makes the result independent of how polygons were cut.
fn blend(own: &Facet, all: &[Facet]) -> Vec3 {
    let least_cosine = match own.smoothing {
        Smoothing::Off => f32::INFINITY,
        Smoothing::ByAngle => CREASE,
        Smoothing::Group(_) => OTHER_SIDE,
    };
    let sample = all.iter().step_by(all.len().div_ceil(MOST_NEIGHBOURS));
    let smooth =
        sample.filter(|other| other.smoothing == own.smoothing && other.normal.dot(own.normal) >= least_cosine);
    smooth.map(|other| other.normal * other.angle).sum::<Vec3>().normalize_or(own.normal.normalize_or(Vec3::Y))
}
