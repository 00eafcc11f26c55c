//! What tobj would drop, kept in a table by face number.

use crate::level::import::{LibraryUse, MaterialUse, Smoothing};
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
    /// What the faces really have, where the text that tobj saw may be padded.
    pub form: Option<Form>,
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
    pub library_uses: Vec<LibraryUse>,
    pub origin: DVec3,
}

impl FaceTable {
    #[inline]
    pub fn add_face(&mut self, state: FaceState, form: Option<Form>) {
        self.material_uses[state.material as usize].has_faces = true;
        match self.runs.last_mut() {
            Some(run) if run.state == state && run.form == form => run.count += 1,
            _ => self.runs.push(FaceRun { count: 1, state, form }),
        }
    }
}

/// An OBJ file as tobj read it, and the rest of it.
pub(super) struct Parsed {
    pub models: Vec<tobj::Mesh>,
    pub table: FaceTable,
}
