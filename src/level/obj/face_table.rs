//! What tobj would drop, kept in a table by face number.

use super::names::MaterialUse;
use crate::level::import::Smoothing;
use crate::level::warnings::Warnings;
use glam::DVec3;

/// Which attributes a face's corners have.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Form {
    pub uv: bool,
    pub normal: bool,
}

/// The statements in force at a face.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct FaceState {
    /// An index into [`FaceTable::material_uses`].
    pub material: u32,
    /// An index into [`FaceTable::objects`].
    pub object: u32,
    pub smoothing: Smoothing,
}

/// Consecutive faces that are alike.
#[derive(Clone, Copy, Debug)]
pub(super) struct FaceRun {
    pub count: u32,
    pub state: FaceState,
    /// What the faces really have; the text that tobj saw may be padded.
    pub form: Form,
}

#[derive(Debug, Default)]
pub(super) struct FaceTable {
    pub runs: Vec<FaceRun>,
    pub objects: Vec<String>,
    pub triangles: usize,
    /// The line of each face with more than [`SMALL_POLYGON`](super::polygon::SMALL_POLYGON) corners.
    pub large_polygon_lines: Vec<u64>,
    pub warnings: Warnings,
    pub material_uses: Vec<MaterialUse>,
    pub origin: DVec3,
}

/// An OBJ file as tobj read it, and the rest of it.
pub(super) struct Parsed {
    pub models: Vec<tobj::Model>,
    pub table: FaceTable,
}
