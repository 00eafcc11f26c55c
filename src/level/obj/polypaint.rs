//! ZBrush's vertex colours. They follow their vertices in comments, as `#MRGB MMRRGGBBMMRRGGBB…`, where MM is a
//! sculpting mask.

use super::lines::{POLYPAINT, read_lines, split_word, words};
use crate::level::{LoadError, Stream};
use std::path::Path;

/// Each vertex's sRGB colour, up to the last that has one.
#[derive(Default)]
pub(super) struct Polypaint(Vec<Option<[u8; 3]>>);

impl Polypaint {
    /// Reads only the colours, so that the vertices can be given theirs when the file is read again.
    pub fn read(path: &Path, file: &mut dyn Stream) -> Result<Self, LoadError> {
        let (mut paint, mut block, mut vertices) = (Self::default(), Vec::new(), 0);
        read_lines::<LoadError>(path, file, &|_| {}, |line| {
            match split_word(line.text) {
                (b"v" | b"V", _) => {
                    paint.add_block(&mut block, vertices);
                    vertices += 1;
                }
                (POLYPAINT, text) => block.extend(words(text).flat_map(|word| word.as_chunks().0).map(color)),
                _ => {}
            }
            Ok(())
        })?;
        paint.add_block(&mut block, vertices);
        Ok(paint)
    }

    /// The colour of a vertex, counted from 0.
    #[inline]
    pub fn color(&self, vertex: usize) -> Option<[u8; 3]> {
        *self.0.get(vertex)?
    }

    /// A block paints the vertices just before it. Earlier ones may be of an object with no paint.
    fn add_block(&mut self, block: &mut Vec<Option<[u8; 3]>>, vertices: usize) {
        if !block.is_empty() {
            self.0.resize(vertices.saturating_sub(block.len()).max(self.0.len()), None);
            self.0.append(block);
        }
    }
}

fn color(digits: &[u8; 8]) -> Option<[u8; 3]> {
    let [_mask, red, green, blue] = u32::from_str_radix(std::str::from_utf8(digits).ok()?, 16).ok()?.to_be_bytes();
    Some([red, green, blue])
}
