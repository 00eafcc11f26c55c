//! Repairing `f`, so that tobj sees only indices that exist, and one form of corner in each model. What tobj would drop
//! of a face is kept in a table.

use super::lines::{without_comment, words};
use super::vertices::{VertexCounts, copy_line};
use crate::level::error::Warnings;
use crate::level::import::Smoothing;
use glam::DVec3;

/// tobj holds a model's faces until it ends, at about 100 bytes each, and merges its vertices in a
/// hash map. Ending a model with the object that passes this bounds the one and keeps the other in cache.
const FACES_PER_MODEL: usize = 4096;

/// The position, UV and normal of a corner, each from 1, or 0 where it is absent.
pub(super) type CornerIndices = [usize; 3];

/// How a face is written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Spelling {
    Clean,
    Rough,
}

pub(super) enum FaceFault {
    Malformed,
    BeforeFirstVertex,
}

/// Reads a face's corners. Negative indices count back from `counts`; one that goes too far back
/// becomes `usize::MAX`, which is past any end.
#[inline]
pub(super) fn parse(
    text: &[u8],
    counts: VertexCounts,
    corners: &mut Vec<CornerIndices>,
) -> Result<Spelling, FaceFault> {
    corners.clear();
    if parse_clean(text, corners).is_some() {
        return Ok(Spelling::Clean);
    }
    corners.clear();
    for word in words(without_comment(text)) {
        let mut corner = [0; 3];
        for (slot, field) in word.split(|&byte| byte == b'/').enumerate().filter(|(_, field)| !field.is_empty()) {
            let index: i64 =
                std::str::from_utf8(field).ok().and_then(|field| field.parse().ok()).ok_or(FaceFault::Malformed)?;
            let count = *counts.get(slot).ok_or(FaceFault::Malformed)? as i64;
            corner[slot] = match index {
                0.. => index as usize,
                _ if count + index >= 0 => (count + index + 1) as usize,
                _ if slot == 0 => return Err(FaceFault::BeforeFirstVertex),
                _ => usize::MAX,
            };
        }
        corners.push(corner);
    }
    Ok(Spelling::Rough)
}

/// Reads only positive indices with single spaces between corners, which is nearly every face there is.
#[inline]
fn parse_clean(text: &[u8], corners: &mut Vec<CornerIndices>) -> Option<()> {
    let (mut corner, mut slot, mut index) = ([0; 3], 0, 0_usize);
    for &byte in text.iter().chain(b" ") {
        match byte {
            b'0'..=b'9' if (index > 0 || byte != b'0') && index < 1 << 28 => {
                index = index * 10 + usize::from(byte - b'0')
            }
            b'/' if slot < 2 => {
                corner[slot] = std::mem::take(&mut index);
                slot += 1;
            }
            b' ' if index > 0 => {
                corner[std::mem::take(&mut slot)] = std::mem::take(&mut index);
                corners.push(std::mem::take(&mut corner));
            }
            _ => return None,
        }
    }
    Some(())
}

/// A corner without a UV borrows its neighbour's; a face with too few normals gets new ones.
#[inline]
pub(super) fn form_of(corners: &[CornerIndices]) -> CornerForm {
    CornerForm { uv: first_uv(corners) != 0, normal: corners.iter().all(|corner| corner[2] != 0) }
}

#[inline]
pub(super) fn first_uv(corners: &[CornerIndices]) -> usize {
    corners.iter().map(|corner| corner[1]).find(|&uv| uv != 0).unwrap_or(0)
}

/// Writes the faces of one chunk for tobj.
#[derive(Default)]
pub(super) struct FaceWriter {
    /// What every corner of the current model has.
    model_form: CornerForm,
    model_faces: usize,
    /// The vertices in earlier chunks.
    before_chunk: VertexCounts,
}

impl FaceWriter {
    pub fn after(before_chunk: VertexCounts) -> Self {
        Self { before_chunk, ..Self::default() }
    }

    /// A model never ends within an object, whose vertices would then be in both.
    pub fn start_object(&mut self, out: &mut Vec<u8>) {
        if self.model_faces >= FACES_PER_MODEL {
            self.start_model(CornerForm::default(), out);
        }
    }

    /// Writes a face whose indices all exist. `clean_text` is its text, if tobj would read that alike.
    #[inline]
    pub fn write(&mut self, corners: &[CornerIndices], clean_text: Option<&[u8]>, out: &mut Vec<u8>) -> CornerForm {
        let form = form_of(corners);
        let widened = CornerForm { uv: form.uv || self.model_form.uv, normal: form.normal || self.model_form.normal };
        if widened != self.model_form {
            self.start_model(widened, out);
        }
        self.model_faces += 1;

        let is_uniform =
            || corners.iter().all(|corner| CornerForm { uv: corner[1] != 0, normal: corner[2] != 0 } == form);
        match clean_text {
            Some(text) if self.before_chunk == [0; 3] && form == self.model_form && is_uniform() => {
                copy_line(b"f ", text, out)
            }
            _ => self.write_padded(corners, out),
        }
        form
    }

    fn start_model(&mut self, form: CornerForm, out: &mut Vec<u8>) {
        (self.model_form, self.model_faces) = (form, 0);
        out.extend_from_slice(b"g\n");
    }

    /// Index 1 stands in for what the model has and the face lacks; the face table says to ignore it.
    fn write_padded(&self, corners: &[CornerIndices], out: &mut Vec<u8>) {
        let spare_uv = first_uv(corners);
        let mut digits = itoa::Buffer::new();
        let mut write = |separator: u8, slot: usize, index: Option<usize>| {
            out.push(separator);
            if let Some(index) = index {
                out.extend_from_slice(digits.format(index.saturating_sub(self.before_chunk[slot]).max(1)).as_bytes());
            }
        };
        write(b'f', 0, None);
        for &[position, uv, normal] in corners {
            write(b' ', 0, Some(position));
            write(b'/', 1, self.model_form.uv.then_some(if uv == 0 { spare_uv } else { uv }));
            if self.model_form.normal {
                write(b'/', 2, Some(normal));
            }
        }
        out.push(b'\n');
    }
}

/// Which attributes a face's corners have.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct CornerForm {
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
    pub form: Option<CornerForm>,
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
    pub fn add_face(&mut self, state: FaceState, form: Option<CornerForm>) {
        self.material_uses[state.material as usize].has_faces = true;
        match self.runs.last_mut() {
            Some(run) if run.state == state && run.form == form => run.count += 1,
            _ => self.runs.push(FaceRun { count: 1, state, form }),
        }
    }
}

/// An OBJ file as tobj read it, and the rest of it.
pub(super) struct ParsedObj {
    pub models: Vec<tobj::Mesh>,
    pub table: FaceTable,
}

/// A distinct name after `usemtl`. The default one has an empty name.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub(super) struct MaterialUse {
    pub name: String,
    pub line: u64,
    pub has_faces: bool,
    /// Whether any corner of those has a colour.
    pub has_colors: bool,
}

/// What follows an `mtllib`.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub(super) struct LibraryUse {
    pub text: Vec<u8>,
    pub line: u64,
}

/// What is needed of an OBJ file, beside its mesh, when that comes from the cache.
#[derive(Default, serde::Serialize, serde::Deserialize)]
pub(super) struct ObjNotes {
    pub materials: Vec<MaterialUse>,
    pub libraries: Vec<LibraryUse>,
}
