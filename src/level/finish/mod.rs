//! The steps that make a [`Level`] of an import, whatever its format.
//!
//! It is public only for the tests, and promises nothing.

mod convert;
mod coverage;
mod cutout_mips;
mod materials;
mod pixel_art;
mod textures;

use super::geometry::{Coordinates, Geometry, Part, Parts, Up};
use super::import::{FaceRange, Import, ImportedMesh};
use super::instanced::Instanced;
use super::model::{Level, LoadTimes};
use super::options::{LoadOptions, Progress};
use super::scene::SceneFile;
use crate::platform::Instant;
use glam::{Affine3, Mat3, Vec3};

/// Turns the mesh upright, makes textures of the images, and decides how transparent each material is.
pub fn finish(import: Import, scene: SceneFile, options: &LoadOptions, progress: Progress) -> Level {
    let Import { path, format, mesh, instanced, mut materials, images, named_images, authored, .. } = import;
    let Import { mut warnings, dependencies, .. } = import;
    let started = Instant::now();
    let coordinates = Coordinates { origin: mesh.origin, up: options.up.or(scene.up).unwrap_or_default() };
    let (geometry, instanced) = (geometry(mesh, coordinates.up), instanced_geometry(instanced, coordinates.up));
    let parse = started.elapsed();

    materials::apply_scene(&mut materials, &scene, &path, &mut warnings);
    let undrawn = textures::plain_costs(&images, named_images);
    let mut plan = textures::TexturePlan::new(images);
    let requests: Vec<_> = materials.iter().map(|material| materials::request_maps(material, &mut plan)).collect();
    plan.fit(options.texture_memory, &path, &mut warnings);
    let mut textures = textures::TextureTable::new(plan.run(options.texture_memory, progress));
    let faces = coverage::MaterialFaces::by_material(&geometry, &instanced, materials.len());
    let mut materials = materials::finish(&materials, &requests, &faces, &mut textures, &mut warnings);
    let (shrunk, filters) = (textures.shrunk(), textures.filters());
    let textures::TextureTable { mut textures, sources, image_count, .. } = textures;
    pixel_art::mark(&mut textures, &filters, &materials, &faces);
    cutout_mips::correct(&mut textures, &mut materials, &shrunk);

    Level {
        format,
        geometry,
        instanced,
        materials,
        images: sources.costs(&textures, undrawn),
        textures,
        image_count,
        scene,
        authored,
        coordinates,
        damage: warnings.damage(),
        warnings: warnings.into_lines().collect(),
        dependencies,
        times: LoadTimes { parse, textures: started.elapsed() - parse },
    }
}

fn geometry(mesh: ImportedMesh, up: Up) -> Geometry {
    let ImportedMesh { positions, attributes, extras, triangles, runs, objects, .. } = mesh;
    let part =
        |&FaceRange { first_triangle, material, object, .. }: &FaceRange| Part { first_triangle, material, object };
    let parts = Parts { runs: runs.iter().map(part).collect(), objects };
    let mut materials = Vec::with_capacity(triangles.len());
    let mut geometry = Geometry { positions, attributes, extras, triangles, materials: Vec::new(), parts };
    geometry.part_ranges().for_each(|(part, triangles)| materials.resize(triangles.end, part.material));
    geometry.turn_upright(up);
    Geometry { materials, ..geometry }
}

/// An instanced mesh keeps its own axes, and its placements turn it upright.
fn instanced_geometry(
    Instanced { meshes, mut transforms, tree }: Instanced<ImportedMesh>,
    up: Up,
) -> Instanced<Geometry> {
    let upright = Affine3::from_mat3(Mat3::from_cols(up.to_level(Vec3::X), up.to_level(Vec3::Y), up.to_level(Vec3::Z)));
    transforms.iter_mut().for_each(|transform| *transform = upright * *transform);
    Instanced { meshes: meshes.into_iter().map(|mesh| geometry(mesh, Up::Y)).collect(), transforms, tree }
}
