//! Generating the normals that a file lacks, with hard edges kept hard.

use super::mesh::{ImportedMesh, NO_NORMAL, Smoothing, pack_normal};
use crate::level::Attributes;
use glam::{Vec3, Vec3A};
use rayon::prelude::*;

/// The cosine of 35°: a twelve-sided pillar is round, and an eight-sided one has edges.
const CREASE: f32 = 0.819;
/// The cosine of a little under half of that.
const HALF_CREASE: f32 = 0.954;
/// Even in one smoothing group, a face this far turned is the other side of a sheet.
const OTHER_SIDE: f32 = -0.5;
/// Where more faces than this meet, an even sample of them is averaged, so that the work stays linear.
const MAX_NEIGHBOURS: usize = 32;
/// The place of a vertex that has its normal.
const NOWHERE: u32 = u32::MAX;

/// A corner of a triangle that needs a normal.
#[derive(Clone, Copy, bytemuck::Zeroable)]
struct Corner {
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
    let places = weld(mesh);
    let mut corners = corners_by_place(mesh, &places);
    let vertex_of = |corner: &Corner| mesh.triangles.as_flattened()[corner.slot as usize];
    let place_of = |corner: &Corner| places[vertex_of(corner) as usize];
    corners.par_chunk_by_mut(|a, b| place_of(a) == place_of(b)).for_each_init(Vec::new, |facets, corners| {
        facets.clear();
        facets.extend(corners.iter().map(|corner| facet(mesh, corner.slot)));
        let common = common_normal(facets).map(pack_normal);
        for (corner, own) in corners.iter_mut().zip(&*facets) {
            corner.normal = common.unwrap_or_else(|| pack_normal(blend(own, facets)));
        }
        corners.sort_by_key(|corner| (vertex_of(corner), u32::from_le_bytes(bytemuck::cast(corner.normal))));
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

/// The place of each vertex that lacks a normal: the first such vertex at its position, across UV seams and objects.
fn weld(mesh: &ImportedMesh) -> Vec<u32> {
    // Adding zero turns −0 into 0.
    let bits = |vertex: usize| (mesh.positions[vertex] + 0.0).to_array().map(f32::to_bits);
    let lacking = (0..mesh.positions.len()).filter(|&vertex| mesh.attributes[vertex].normal == NO_NORMAL);
    // The position's bits above the vertex's index, since one number sorts faster than four.
    let key = |vertex: usize| {
        bits(vertex).into_iter().chain([vertex as u32]).fold(0, |key, word| key << 32 | u128::from(word))
    };
    let mut keys: Vec<u128> = lacking.map(key).collect();
    keys.par_sort_unstable();
    let mut places = vec![NOWHERE; mesh.positions.len()];
    for alike in keys.chunk_by(|a, b| a >> 32 == b >> 32) {
        alike.iter().for_each(|&key| places[key as u32 as usize] = alike[0] as u32);
    }
    places
}

/// A counting sort, which keeps the file's order and so its neighbourhoods.
fn corners_by_place(mesh: &ImportedMesh, places: &[u32]) -> Vec<Corner> {
    let slots = (0..).zip(mesh.triangles.as_flattened()).map(|(slot, &vertex)| (slot, places[vertex as usize]));
    let slots = slots.filter(|&(_, place)| place != NOWHERE);
    let (mut next, mut count) = (vec![0_u32; places.len()], 0);
    slots.clone().for_each(|(_, place)| next[place as usize] += 1);
    next.iter_mut().for_each(|next| (*next, count) = (count, count + *next));
    let mut corners: Vec<Corner> = bytemuck::zeroed_vec(count as usize);
    for (slot, place) in slots {
        corners[next[place as usize] as usize].slot = slot;
        next[place as usize] += 1;
    }
    corners
}

fn facet(mesh: &ImportedMesh, slot: u32) -> Facet {
    let corner =
        |step: u32| Vec3A::from(mesh.positions[mesh.triangles[slot as usize / 3][(slot + step) as usize % 3] as usize]);
    let edge = |step: u32| (corner(step) - corner(0)).normalize_or_zero();
    let (leaving, arriving) = (edge(1), edge(2));
    Facet {
        normal: leaving.cross(arriving).normalize_or_zero().into(),
        angle: leaving.dot(arriving).clamp(-1.0, 1.0).acos(),
        smoothing: mesh.runs[mesh.runs.partition_point(|run| run.first_triangle <= slot / 3) - 1].smoothing,
    }
}

/// What [`blend`] would give every facet, where no edge among them can be hard. That is most of a scan.
fn common_normal(all: &[Facet]) -> Option<Vec3> {
    let smoothing = Some(all[0].smoothing).filter(|&first| first != Smoothing::Off && all.len() <= MAX_NEIGHBOURS)?;
    let mean = all.iter().map(|facet| facet.normal * facet.angle).sum::<Vec3>().try_normalize()?;
    all.iter().all(|facet| facet.smoothing == smoothing && facet.normal.dot(mean) > HALF_CREASE).then_some(mean)
}

/// Weighting by angle makes the result independent of how polygons were cut.
fn blend(own: &Facet, all: &[Facet]) -> Vec3 {
    let least_cosine = match own.smoothing {
        Smoothing::Off => f32::INFINITY,
        Smoothing::ByAngle => CREASE,
        Smoothing::Group(_) => OTHER_SIDE,
    };
    let sample = all.iter().step_by(all.len().div_ceil(MAX_NEIGHBOURS));
    let smooth =
        sample.filter(|other| other.smoothing == own.smoothing && other.normal.dot(own.normal) >= least_cosine);
    smooth.map(|other| other.normal * other.angle).sum::<Vec3>().normalize_or(own.normal.normalize_or(Vec3::Y))
}
