//! Reading an OBJ file and its MTL libraries. tobj parses the OBJ on threads of its own, between a repair step
//! and an assembly step.

mod assemble;
mod chunks;
mod faces;
mod libraries;
mod lines;
mod mtl;
mod polygon;
mod repair;
mod shared;
mod vertices;

use super::error::LoadError;
use super::format::Format;
use super::import::{FileMesh, Import, MeshRecipe};
use super::model::LightsAndCameras;
use super::options::{LoadOptions, Progress, Stage};
use super::source::FileSource;
use chunks::Cutting;
use faces::{ObjNotes, ParsedObj};
use libraries::Libraries;
use lines::read_lines;
use repair::{Interruption, ReadingPlan, Repair};
use std::io::{Seek, SeekFrom};
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;
use vertices::{Polypaint, VertexPlan};

pub(super) fn import(
    source: Arc<dyn FileSource>,
    path: &Path,
    options: &LoadOptions,
    progress: Progress,
) -> Result<Import, LoadError> {
    let mut libraries = Libraries::new(source.clone(), path, options);
    // Chunks change how vertices are numbered.
    let settings = [options.piece_bytes.map_or(u64::MAX, |bytes| bytes as u64), options.color_gamma.into()];
    let recipe = MeshRecipe { level: path, buffers: &[], settings: &settings };
    let remembered = source.memo().recall_mesh(&recipe);
    let is_remembered = remembered.is_some();
    let FileMesh { mut mesh, instanced, mut warnings, notes } = match remembered {
        Some(remembered) => remembered,
        None => {
            let parsed = parse(&*source, path, &mut libraries, options, progress)?;
            assemble::assemble(path, parsed, options.color_gamma).remembered(source.memo(), &recipe)
        }
    };
    let notes: ObjNotes = postcard::from_bytes(&notes).map_err(|error| LoadError::new(path, None, error))?;
    if is_remembered {
        libraries.replay(&notes.libraries, &notes.materials);
    }
    let bindings = libraries.bind(&notes.materials);
    mesh.runs.iter_mut().for_each(|run| run.material = bindings.material_of_use[run.material as usize]);
    let materials = libraries::describe_materials(&bindings, &mut libraries);
    let named_images = libraries.named_images(&bindings);

    let Libraries { images, warnings: library_warnings, finder, .. } = libraries;
    warnings.append(library_warnings);
    Ok(Import {
        path: path.into(),
        format: Format::Obj,
        mesh,
        instanced,
        materials,
        images,
        named_images,
        authored: LightsAndCameras::default(),
        warnings,
        dependencies: finder.tried.into_iter().collect(),
    })
}

fn parse(
    source: &dyn FileSource,
    path: &Path,
    libraries: &mut Libraries,
    options: &LoadOptions,
    progress: Progress,
) -> Result<ParsedObj, LoadError> {
    let mut file = source.open(path).map_err(|error| LoadError::io(path, &error))?;
    let length = file.seek(SeekFrom::End(0)).map_err(|error| LoadError::io(path, &error))?;
    let advance = |read: u64| progress(Stage::Parse, read.min(length) as f32 / length.max(1) as f32);

    // The first vertex decides about colours and the origin, and faces are trusted to stay within their
    // object. If one of these turns out wrong, the file is read again.
    let cutting = Cutting { chunk_bytes: options.piece_bytes, between_objects: true };
    let mut plan = ReadingPlan { vertices: VertexPlan::default(), cutting, paint: None };
    loop {
        file.rewind().map_err(|error| LoadError::io(path, &error))?;
        let mut repair = Repair::new(path, libraries, plan.clone(), options.pass_clean_lines);
        match read_lines(path, &mut file, &advance, |line| repair.statement(line)).and_then(|()| repair.finish()) {
            Ok(parsed) => return Ok(parsed),
            Err(Interruption::Failed(error)) => return Err(error),
            Err(Interruption::StartAgain(better)) => plan = better,
            Err(Interruption::FoundPolypaint) => {
                file.rewind().map_err(|error| LoadError::io(path, &error))?;
                plan.paint = Some(Rc::new(Polypaint::read(path, &mut file)?));
            }
        }
        // Images are numbered as one reading meets them, which is all that a cached opening replays.
        *libraries = Libraries::new(libraries.finder.source.clone(), path, options);
    }
}
