//! tobj's models and the face table become one indexed mesh.

use super::faces::{CornerForm, ObjNotes, ParsedObj};
use super::polygon::{SMALL_POLYGON, Triangulator};
use crate::level::Attributes;
use crate::level::error::Fault;
use crate::level::geometry::pack_channel;
use crate::level::import::{FaceRange, FileMesh, ImportedMesh, NO_NORMAL, pack_normal};
use crate::level::texture::srgb_to_linear;
use glam::{Vec2, Vec3};
use std::path::Path;

/// The material of each of its runs is an index into the table's uses.
pub(super) fn assemble(path: &Path, ParsedObj { models, mut table }: ParsedObj, color_gamma: u8) -> FileMesh {
    let vertex_count = models.iter().map(|model| model.positions.len() / 3).sum();
    let colors = ColorDecoder::new(&models, color_gamma);
    let mut mesh = ImportedMesh {
        origin: table.origin,
        positions: Vec::with_capacity(vertex_count),
        attributes: Vec::with_capacity(vertex_count),
        extras: Vec::new(),
        triangles: Vec::with_capacity(table.triangles),
        runs: Vec::with_capacity(table.runs.len()),
        objects: std::mem::take(&mut table.objects),
    };

    let mut faces = table.runs.iter().flat_map(|run| (0..run.count).map(move |face| (run, face == 0)));
    let (mut triangulator, mut corners) = (Triangulator::default(), Vec::new());
    let mut large_polygon_lines = table.large_polygon_lines.iter().copied();
    for model in models {
        let first_vertex = mesh.positions.len() as u32;
        add_vertices(&mut mesh, &model, &colors);

        let (mut indices, mut arities) = (&model.indices[..], model.face_arities.iter());
        while let Some(face) = indices.split_off(..arities.next().map_or(3, |&arity| arity as usize))
            && let Some((run, starts_run)) = faces.next()
        {
            let material = run.state.material;
            if !model.vertex_color.is_empty() {
                table.material_uses[material as usize].has_colors |=
                    face.iter().any(|&vertex| has_color(&model, vertex));
            }
            if starts_run {
                mesh.runs.push(FaceRange {
                    first_triangle: mesh.triangles.len() as u32,
                    material,
                    object: run.state.object,
                    smoothing: run.state.smoothing,
                });
            }
            corners.clear();
            corners.extend(face.iter().map(|index| index + first_vertex));
            if let Some(form) = run.form {
                remove_padding(&mut mesh, &model, form, &mut corners);
            }
            let line = if corners.len() > SMALL_POLYGON { large_polygon_lines.next() } else { None };
            if triangulator.add(&mesh.positions, &corners, &mut mesh.triangles).is_err() {
                table.warnings.add(Fault::TangledPolygon, path, line, || {
                    format!("a polygon of {} corners crosses itself too much to be cut properly", corners.len())
                });
            }
        }
    }
    let notes = ObjNotes { materials: table.material_uses, libraries: table.library_uses };
    FileMesh {
        mesh,
        instanced: Default::default(),
        warnings: table.warnings,
        notes: postcard::to_allocvec(&notes).expect("lists and numbers serialise"),
    }
}

fn add_vertices(mesh: &mut ImportedMesh, model: &tobj::Mesh, colors: &ColorDecoder) {
    let (positions, normals, uvs) =
        (model.positions.as_chunks().0, model.normals.as_chunks().0, model.texcoords.as_chunks().0);
    mesh.positions.extend(positions.iter().map(|&position| Vec3::from_array(position)));
    mesh.attributes.extend((0..positions.len()).map(|vertex| Attributes {
        uv: uvs.get(vertex).map_or(Vec2::ZERO, |&uv| Vec2::from_array(uv)),
        normal: normals.get(vertex).map_or(NO_NORMAL, |&normal| pack_normal(Vec3::from_array(normal))),
        color: colors.color(model, vertex),
    }));
}

/// Gives a face that was padded to its model's form vertices of its own, without the padding.
#[inline]
fn remove_padding(mesh: &mut ImportedMesh, model: &tobj::Mesh, form: CornerForm, corners: &mut [u32]) {
    if form.uv != model.texcoords.is_empty() && form.normal != model.normals.is_empty() {
        return;
    }
    for corner in corners {
        let padded = mesh.attributes[*corner as usize];
        let uv = if form.uv { padded.uv } else { Vec2::ZERO };
        let normal = if form.normal { padded.normal } else { NO_NORMAL };
        *corner = mesh.copy_vertex(*corner, Attributes { uv, normal, ..padded });
    }
}

/// Turns a file's vertex colours, which every tool that writes them takes to be sRGB, into a vertex's bytes.
pub(super) struct ColorDecoder {
    /// What turns a channel into an sRGB byte.
    scale: f32,
    packed: [u8; 256],
}

impl ColorDecoder {
    pub fn new(models: &[tobj::Mesh], gamma: u8) -> Self {
        // Some exporters write colours from 0 to 255. Baked light may pass 1 here and there, among fractions.
        let channels = || models.iter().flat_map(|model| &model.vertex_color);
        let is_in_bytes = channels().filter(|&&channel| channel > 2.0 && channel.is_finite()).count()
            > channels().filter(|&&channel| channel < 2.0 && channel.fract() > 0.0).count();
        Self {
            scale: if is_in_bytes { 1.0 } else { 255.0 },
            packed: std::array::from_fn(|byte| pack_channel(srgb_to_linear(byte as f32 / 255.0), gamma)),
        }
    }

    /// White for a vertex that has no colour.
    #[inline]
    pub fn color(&self, model: &tobj::Mesh, vertex: usize) -> [u8; 4] {
        let Some(&[red, green, blue]) = model.vertex_color.as_chunks().0.get(vertex) else { return [u8::MAX; 4] };
        let byte = |channel: f32| if channel >= 0.0 { (channel * self.scale + 0.5) as u8 } else { u8::MAX };
        let [red, green, blue] = [red, green, blue].map(|channel| self.packed[usize::from(byte(channel))]);
        [red, green, blue, u8::MAX]
    }
}

/// The repair step gives a negative colour to a vertex that has none.
#[inline]
pub(super) fn has_color(model: &tobj::Mesh, vertex: u32) -> bool {
    model.vertex_color.get(3 * vertex as usize).is_some_and(|&red| red >= 0.0)
}
