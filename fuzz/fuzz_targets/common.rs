//! What the targets for levels share.

use abtview::level::{Level, LoadOptions, MemoryFiles, load_from};
use abtview::tree::{BuildParams, Forest, Mesh, TreeKind};
use std::sync::Arc;

pub const OBJ: &[u8] = include_bytes!("../../tests/fixtures/obj-cases/plain/level.obj");
pub const MTL: &[u8] = include_bytes!("../../tests/fixtures/obj-cases/plain/level.mtl");
const IMAGE: &[u8] = include_bytes!("../../tests/fixtures/obj-cases/map-d-same-image/brick.png");

/// Any files give an error, or a level whose trees are valid.
pub fn load_and_build(obj: &[u8], mtl: &[u8]) {
    let mut files = MemoryFiles::default();
    for (name, contents) in [("level.obj", obj), ("level.mtl", mtl), ("brick.png", IMAGE)] {
        files.insert(name, contents);
    }
    let mut options = LoadOptions::default();
    options.piece_bytes = (obj.len() % 2 == 1).then_some(40);
    match load_from(Arc::new(files), "level.obj".as_ref(), &options, &|_, _| {}) {
        Ok(level) => build(&level),
        Err(error) => {
            assert!(error.line.is_some() || !error.cause.contains("parse error"), "tobj saw unrepaired text: {error}")
        }
    }
}

pub fn build(level: &Level) {
    let mesh = Mesh::from(&level.geometry);
    Forest::build(TreeKind::Abt, &mesh, &BuildParams::with_leaf_size(2)).unwrap().validate(&mesh).unwrap();
}
