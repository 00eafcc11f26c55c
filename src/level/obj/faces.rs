//! Repairing `f`, so that tobj sees only indices that exist, and one form of corner in each model.

use super::face_table::Form;
use super::lines::words;
use super::number::without_comment;
use super::vertices::{Counts, copy_line};

/// tobj holds a model's faces until it ends, at about 100 bytes each, and merges its vertices in a
/// hash map. Ending a model with the object that passes this bounds the one and keeps the other in cache.
const FACES_PER_MODEL: usize = 4096;

/// The position, UV and normal of a corner, each from 1, or 0 where it is absent.
pub(super) type Corner = [usize; 3];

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
pub(super) fn parse(text: &[u8], counts: Counts, corners: &mut Vec<Corner>) -> Result<Spelling, FaceFault> {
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
fn parse_clean(text: &[u8], corners: &mut Vec<Corner>) -> Option<()> {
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
pub(super) fn form_of(corners: &[Corner]) -> Form {
    Form { uv: first_uv(corners) != 0, normal: corners.iter().all(|corner| corner[2] != 0) }
}

#[inline]
pub(super) fn first_uv(corners: &[Corner]) -> usize {
    corners.iter().map(|corner| corner[1]).find(|&uv| uv != 0).unwrap_or(0)
}

/// Writes the faces of one piece for tobj.
#[derive(Default)]
pub(super) struct FaceWriter {
    /// What every corner of the current model has.
    model_form: Form,
    model_faces: usize,
    /// The vertices in earlier pieces.
    before_piece: Counts,
}

impl FaceWriter {
    pub fn after(before_piece: Counts) -> Self {
        Self { before_piece, ..Self::default() }
    }

    /// A model never ends within an object, whose vertices would then be in both.
    pub fn start_object(&mut self, out: &mut Vec<u8>) {
        if self.model_faces >= FACES_PER_MODEL {
            self.start_model(Form::default(), out);
        }
    }

    /// Writes a face whose indices all exist. `clean_text` is its text, if tobj would read that alike.
    #[inline]
    pub fn write(&mut self, corners: &[Corner], clean_text: Option<&[u8]>, out: &mut Vec<u8>) -> Form {
        let form = form_of(corners);
        let widened = Form { uv: form.uv || self.model_form.uv, normal: form.normal || self.model_form.normal };
        if widened != self.model_form {
            self.start_model(widened, out);
        }
        self.model_faces += 1;

        let is_uniform = || corners.iter().all(|corner| Form { uv: corner[1] != 0, normal: corner[2] != 0 } == form);
        match clean_text {
            Some(text) if self.before_piece == [0; 3] && form == self.model_form && is_uniform() => {
                copy_line(b"f ", text, out)
            }
            _ => self.write_padded(corners, out),
        }
        form
    }

    fn start_model(&mut self, form: Form, out: &mut Vec<u8>) {
        (self.model_form, self.model_faces) = (form, 0);
        out.extend_from_slice(b"g\n");
    }

    /// Index 1 stands in for what the model has and the face lacks; the face table says to ignore it.
    fn write_padded(&self, corners: &[Corner], out: &mut Vec<u8>) {
        let spare_uv = first_uv(corners);
        let mut digits = itoa::Buffer::new();
        let mut write = |separator: u8, slot: usize, index: Option<usize>| {
            out.push(separator);
            if let Some(index) = index {
                out.extend_from_slice(digits.format(index.saturating_sub(self.before_piece[slot]).max(1)).as_bytes());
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
