//! Reading glTF 2.0, as JSON or as GLB. The scene is walked and counted first; then each mesh is read once, in
//! parallel, and copied to wherever it is placed.

mod accessor;
mod assemble;
mod buffers;
mod census;
mod container;
mod describe;
mod draco;
mod instances;
mod json;
mod materials;
mod meshopt_view;
mod nodes;
mod pose;
mod primitive;
mod report;
mod requirements;
mod shape;
mod staging;
mod textures;
mod uri;
mod uv;

use super::error::LoadError;
use super::format::Format;
use super::import::{FileMesh, Forgetful, Import, MeshRecipe};
use super::options::LoadOptions;
use super::progress::{Progress, Stage};
use super::source::FileSource;
use buffers::{Buffers, read_file};
use census::Census;
use container::Container;
use json::{Flaw, Json};
use materials::{MaterialId, Materials};
use nodes::Hierarchy;
use report::Report;
use std::path::Path;
use std::sync::Arc;
use textures::Textures;
use uri::Resolver;

pub(super) fn import(
    source: Arc<dyn FileSource>,
    path: &Path,
    options: &LoadOptions,
    progress: Progress,
) -> Result<Import, LoadError> {
    progress(Stage::Parse, 0.0);
    let file = read_file(&*source, path).map_err(|error| LoadError::io(path, &error))?;
    read(file, Resolver::new(source, path), path, options, progress).map_err(|flaw| LoadError::new(path, None, flaw))
}

fn read(
    file: Vec<u8>,
    mut resolver: Resolver,
    path: &Path,
    options: &LoadOptions,
    progress: Progress,
) -> Result<Import, Flaw> {
    let Container { json, binary } = Container::new(file)?;
    let (root, mut report) = (Json::new(&json), Report::new(path));
    requirements::check(root, &mut report)?;
    let hierarchy = Hierarchy::walk(root, &mut report)?;
    let authored = staging::read(&hierarchy, &mut report)?;
    let buffers = Buffers::new(root, binary, &mut resolver);
    let census = Census::take(&hierarchy, &buffers, &mut report)?;

    let source = resolver.finder.source.clone();
    let mut materials = Materials::new(Textures::new(resolver, options.texture_memory), options.detail_maps);
    let jobs = assemble::list_jobs(&census.models, &buffers, &mut materials, &mut report);
    let settings: Vec<u64> =
        jobs.iter().flat_map(|job| materials.settings(job.material)).chain(buffers.found()).collect();
    let recipe = MeshRecipe { level: path, buffers: &buffers.files(), settings: &settings };
    // What looks like damage may be a read that failed, or memory that was short, so it is never remembered.
    let memo = if report.warnings.damage() == 0 { source.memo() } else { &Forgetful };
    let FileMesh { mut mesh, warnings, .. } = match memo.recall_mesh(&recipe) {
        Some(remembered) => remembered,
        None => {
            let mut own = Report::new(path);
            let models = assemble::read_models(&census.models, jobs, &buffers, &materials, &mut own, progress);
            let mesh = assemble::place_models(&census, &models, &materials, &mut own);
            if mesh.triangles.is_empty() {
                let cause = report.first_loss.or(own.first_loss).unwrap_or_else(|| "its scene shows no mesh".into());
                return Err(Flaw(format!("there are no triangles to draw ({cause})")));
            }
            let memo = if own.warnings.damage() == 0 { memo } else { &Forgetful };
            let read = FileMesh { mesh, warnings: own.warnings, materials: Vec::new(), libraries: Vec::new() };
            read.remembered(memo, &recipe)
        }
    };
    report.warnings.append(warnings);
    mesh.runs.iter_mut().for_each(|run| run.material = materials.number(MaterialId(run.material)));
    materials.textures.find_unused_images(root);
    let Materials { used, textures: Textures { images, resolver, .. }, .. } = materials;
    Ok(Import {
        path: path.into(),
        format: Format::Gltf,
        mesh,
        materials: used,
        images,
        authored,
        warnings: report.warnings,
        dependencies: resolver.finder.tried.into_iter().collect(),
    })
}
