//! Reading glTF 2.0, as JSON or as GLB. The scene is walked and counted first; then each mesh is read once, in
//! parallel, and instanced or copied to wherever it is placed.

mod accessor;
mod assemble;
mod buffers;
mod container;
mod json;
mod materials;
mod nodes;
mod placements;
mod primitive;
mod shape;
mod textures;

use super::error::LoadError;
use super::format::Format;
use super::import::{FileMesh, Import, MeshRecipe, NoMemo};
use super::options::{LoadOptions, Progress, Stage};
use super::source::FileSource;
use buffers::{Buffers, Resolver, read_file};
use container::Container;
use json::{Document, Flaw, GltfWarnings};
use materials::{GltfMaterials, MaterialId};
use nodes::SceneGraph;
use placements::MeshNodes;
use std::path::Path;
use std::sync::Arc;
use textures::GltfTextures;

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
    let document = Document::new(json);
    let (root, mut report) = (document.root(), GltfWarnings::new(path));
    container::check_requirements(root)?;
    let graph = SceneGraph::walk(root, &mut report)?;
    let authored = nodes::lights_and_cameras(&graph, &mut report)?;
    let buffers = Buffers::new(root, binary, &mut resolver);
    let nodes = MeshNodes::count(&graph, &buffers, options.instancing, &mut report)?;

    let source = resolver.finder.source.clone();
    let mut materials = GltfMaterials::new(GltfTextures::new(resolver, options.texture_memory), options);
    let jobs = assemble::list_jobs(&nodes.models, &buffers, &mut materials, &mut report);
    let settings = jobs.iter().flat_map(|job| materials.settings(job.material)).chain(buffers.found());
    let settings: Vec<u64> = settings.chain([options.instancing.into()]).collect();
    let recipe = MeshRecipe { level: path, buffers: &buffers.files(), settings: &settings };
    document.report_slips(&mut report);
    // What looks like damage may be a read that failed, or memory that was short, so it is never remembered.
    let memo = if report.warnings.damage() == 0 { source.memo() } else { &NoMemo };
    let FileMesh { mut mesh, mut instanced, warnings, notes } = match memo.recall_mesh(&recipe) {
        Some(remembered) => remembered,
        None => {
            let mut own = GltfWarnings::new(path);
            own.first_loss = report.first_loss.take();
            let models = assemble::read_models(&nodes.models, jobs, &buffers, &materials, &mut own, progress);
            document.report_slips(&mut own);
            let read = assemble::place_models(&graph, &nodes, &models, &materials, own)?;
            let memo = if read.warnings.damage() == 0 { memo } else { &NoMemo };
            read.remembered(memo, &recipe)
        }
    };
    report.warnings.append(warnings);
    let in_order_of_use: Vec<u32> = postcard::from_bytes(&notes).map_err(|error| Flaw(error.to_string()))?;
    in_order_of_use.into_iter().for_each(|material| _ = materials.number(MaterialId(material)));
    let runs = instanced.meshes.iter_mut().chain([&mut mesh]).flat_map(|mesh| &mut mesh.runs);
    runs.for_each(|run| run.material = materials.number(MaterialId(run.material)));
    report.warnings.add_undrawn(path, container::undrawn_extensions(root, &materials.used_entries(root)));
    let named_images = materials.named_images(root, &buffers);
    materials.textures.find_unused_images(root);
    let GltfMaterials { used, textures: GltfTextures { images, resolver, .. }, .. } = materials;
    Ok(Import {
        path: path.into(),
        format: Format::Gltf,
        mesh,
        instanced,
        materials: used,
        images,
        named_images,
        authored,
        warnings: report.warnings,
        dependencies: resolver.finder.tried.into_iter().collect(),
    })
}
