//! tobj's models and the side table become one indexed mesh.

use super::Parsed;
use super::normals::{self, NO_NORMAL, SmoothingRun, pack_normal};
use super::outline::FaceRun;
use super::polygon::Triangulator;
use crate::level::warnings::Warnings;
use crate::level::{Attributes, Geometry, Part, Up};
use glam::{Vec2, Vec3};

pub(in crate::level) fn assemble(parsed: Parsed, material_of_use: &[u32], up: Up) -> (Geometry, Warnings) {
    let Parsed { models, outline } = parsed;
    let vertex_count = models.iter().map(|model| model.mesh.positions.len() / 3).sum();
    // Some exporters write colours from 0 to 255. Baked light may pass 1 here and there, among fractions.
    let channels = || models.iter().flat_map(|model| &model.mesh.vertex_color);
    let is_in_bytes = channels().filter(|&&channel| channel > 2.0 && channel.is_finite()).count()
        > channels().filter(|&&channel| channel < 2.0 && channel.fract() > 0.0).count();
    let mut geometry = Geometry {
        positions: Vec::with_capacity(vertex_count),
        attributes: Vec::with_capacity(vertex_count),
        triangles: Vec::with_capacity(outline.triangles),
        materials: Vec::with_capacity(outline.triangles),
        ..Geometry::default()
    };
    geometry.parts.objects = outline.objects;

    let mut faces = outline.runs.iter().flat_map(|run| (0..run.count).map(move |face| (run, face == 0)));
    let (mut triangulator, mut corners, mut smoothing) = (Triangulator::default(), Vec::new(), Vec::new());
    for tobj::Model { mesh, .. } in models {
        let first_vertex = geometry.positions.len() as u32;
        add_vertices(&mut geometry, &mesh, up, if is_in_bytes { 1.0 } else { 255.0 });

        let (mut indices, mut arities) = (&mesh.indices[..], mesh.face_arities.iter());
        while let Some(face) = indices.split_off(..arities.next().map_or(3, |&arity| arity as usize))
            && let Some((run, starts_run)) = faces.next()
        {
            let material = material_of_use[run.state.material as usize];
            if starts_run {
                let first_triangle = geometry.triangles.len() as u32;
                geometry.parts.runs.push(Part { first_triangle, material, object: run.state.object });
                smoothing.push(SmoothingRun { first_triangle, smoothing: run.state.smoothing });
            }
            corners.clear();
            corners.extend(face.iter().map(|index| index + first_vertex));
            remove_padding(&mut geometry, &mesh, run, &mut corners);
            triangulator.add(&geometry.positions, &corners, &mut geometry.triangles);
            geometry.materials.resize(geometry.triangles.len(), material);
        }
    }
    normals::generate(&mut geometry, &smoothing);
    (geometry, outline.warnings)
}

fn add_vertices(geometry: &mut Geometry, mesh: &tobj::Mesh, up: Up, color_scale: f32) {
    let (positions, normals, colors) =
        (mesh.positions.as_chunks().0, mesh.normals.as_chunks().0, mesh.vertex_color.as_chunks().0);
    let uvs = mesh.texcoords.as_chunks().0;
    let byte = |channel: f32| if channel >= 0.0 { (channel * color_scale + 0.5) as u8 } else { u8::MAX };
    geometry.positions.extend(positions.iter().map(|&position| up.to_level(Vec3::from_array(position))));
    geometry.attributes.extend(
        (0..positions.len()).map(|vertex| Attributes {
            uv: uvs.get(vertex).map_or(Vec2::ZERO, |&uv| Vec2::from_array(uv)),
            normal: normals.get(vertex).map_or(NO_NORMAL, |&normal| pack_normal(up.to_level(Vec3::from_array(normal)))),
            color: colors
                .get(vertex)
                .map_or([u8::MAX; 4], |&[red, green, blue]| [byte(red), byte(green), byte(blue), u8::MAX]),
        }),
    );
}

/// Gives a face that was padded to its model's form vertices of its own, without the padding.
#[inline]
fn remove_padding(geometry: &mut Geometry, mesh: &tobj::Mesh, run: &FaceRun, corners: &mut [u32]) {
    if run.form.uv != mesh.texcoords.is_empty() && run.form.normal != mesh.normals.is_empty() {
        return;
    }
    for corner in corners {
        let padded = geometry.attributes[*corner as usize];
        let uv = if run.form.uv { padded.uv } else { Vec2::ZERO };
        let normal = if run.form.normal { padded.normal } else { NO_NORMAL };
        *corner = normals::copy_vertex(geometry, *corner, Attributes { uv, normal, ..padded });
    }
}
