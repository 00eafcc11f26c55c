//! Reading an OBJ file. tobj parses it on threads of its own, between a repair step and an assembly step.

mod assemble;
mod faces;
mod normals;
mod origin;
mod outline;
mod parsers;
mod polygon;
mod repair;
mod vertices;

pub(super) use assemble::assemble;

use super::material::Catalog;
use super::text::read_lines;
use super::{FileSource, LoadError, LoadOptions, Progress, Stage};
use outline::Outline;
use repair::{Interruption, Plan, Repair};
use std::io::{Seek, SeekFrom};
use std::path::Path;
use vertices::VertexPlan;

pub(super) struct Parsed {
    models: Vec<tobj::Model>,
    pub outline: Outline,
}

pub(super) fn parse(
    source: &dyn FileSource,
    path: &Path,
    catalog: &mut Catalog,
    options: &LoadOptions,
    progress: Progress,
) -> Result<Parsed, LoadError> {
    let mut file = source.open(path).map_err(|error| LoadError::io(path, &error))?;
    let length = file.seek(SeekFrom::End(0)).map_err(|error| LoadError::io(path, &error))?;
    let advance = |read: u64| progress(Stage::Parse, read as f32 / length.max(1) as f32);

    // The first vertex decides about colours and the origin, and faces are trusted to stay within their
    // piece. A file that belies one of these is read again.
    let mut plan = Plan { vertices: VertexPlan::default(), piece_bytes: options.piece_bytes };
    loop {
        file.rewind().map_err(|error| LoadError::io(path, &error))?;
        let mut repair = Repair::new(path, catalog, plan, options.pass_clean_lines);
        match read_lines(path, &mut file, &advance, |line| repair.statement(line)).and_then(|()| repair.finish()) {
            Ok(parsed) => return Ok(parsed),
            Err(Interruption::Failed(error)) => return Err(error),
            Err(Interruption::StartAgain(better)) => plan = better,
        }
    }
}
