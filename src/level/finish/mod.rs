//! The steps that make a [`Level`] of an import, whatever its format.
//!
//! It is public only for the tests, and promises nothing.

mod convert;
mod coverage;
mod cutout_mips;
mod faces;
mod geometry;
mod images;
mod materials;
mod pixel_art;
mod textures;
mod transparency;

use super::coordinates::Coordinates;
use super::import::Import;
use super::loaded::{Level, LoadTimes};
use super::options::LoadOptions;
use super::progress::Progress;
use super::scene::SceneFile;
use std::time::Instant;

/// Turns the mesh upright, makes textures of the images, and decides how transparent each material is.
pub fn finish(import: Import, scene: SceneFile, options: &LoadOptions, progress: Progress) -> Level {
    let Import { path, format, mesh, mut materials, images, authored, mut warnings, dependencies } = import;
    let started = Instant::now();
    let coordinates = Coordinates { origin: mesh.origin, up: options.up.or(scene.up).unwrap_or_default() };
    let geometry = geometry::finish(mesh, coordinates.up);
    let parse = started.elapsed();

    transparency::apply_scene(&mut materials, &scene, &path, &mut warnings);
    let mut plan = images::TexturePlan::new(images);
    let requests: Vec<_> = materials.iter().map(|material| materials::request_maps(material, &mut plan)).collect();
    plan.fit(options.texture_memory, &path, &mut warnings);
    let mut textures = textures::TextureTable::new(plan.run(options.texture_memory, progress));
    let image_count = textures.image_count();
    let faces = faces::Faces::by_material(&geometry, materials.len());
    let mut materials = materials::finish(&materials, &requests, &faces, &mut textures, &mut warnings);
    let shrunk = textures.shrunk();
    let textures::Listed { mut textures, filters, sources } = textures.into_list();
    pixel_art::mark(&mut textures, &filters, &materials, &faces);
    cutout_mips::correct(&mut textures, &mut materials, &shrunk);

    Level {
        format,
        geometry,
        materials,
        images: sources.costs(&textures),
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
