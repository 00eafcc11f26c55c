//! Repairing `v`, `vt` and `vn`. A bad line is replaced and never removed, since later indices count it.

use super::lines::{POLYPAINT, count_plain_numbers, numbers_in, read_lines, split_word, words};
use crate::level::import::{OriginSamples, origin_near};
use crate::level::{LoadError, Stream};
use glam::DVec3;
use std::io::Write;
use std::path::Path;
use std::rc::Rc;

/// A number of positions, of UVs and of normals.
pub(super) type VertexCounts = [usize; 3];

/// What must be the same for all vertices, and is settled by the first unless it is given.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct VertexPlan {
    pub origin: Option<DVec3>,
    pub colors: Option<bool>,
}

pub(super) enum VertexFault {
    /// The line has too few numbers, or something else in their place.
    Malformed,
    /// The line has a colour, and earlier ones went to the parser without.
    LateColor,
}

#[derive(Default)]
pub(super) struct Vertices {
    pub plan: VertexPlan,
    pub pass_clean_lines: bool,
    /// How many positions, UVs and normals there have been.
    pub counts: VertexCounts,
    /// The positions, from 1 and in rising order, that no face may use.
    pub unusable: Vec<usize>,
    samples: OriginSamples,
    paint: Option<Rc<Polypaint>>,
}

impl Vertices {
    pub fn new(plan: VertexPlan, paint: Option<Rc<Polypaint>>, pass_clean_lines: bool) -> Self {
        Self { plan, paint, pass_clean_lines, ..Self::default() }
    }

    #[inline]
    pub fn position(&mut self, text: &[u8], out: &mut Vec<u8>) -> Result<(), VertexFault> {
        let is_sampled = self.samples.wants(self.counts[0]);
        let paint = self.paint.as_ref().and_then(|paint| paint.color(self.counts[0]));
        self.counts[0] += 1;
        let is_settled = self.plan.origin == Some(DVec3::ZERO) && self.plan.colors.is_some() && !is_sampled;
        if is_settled && self.pass(b"v ", text, if self.plan.colors == Some(true) { 6 } else { 3 }, out) {
            return Ok(());
        }

        let mut numbers = numbers_in(text);
        let [x, y, z, red, green, blue] = std::array::from_fn(|_| numbers.next().flatten());
        let [red, green, blue] = match (blue, paint) {
            (None, Some(paint)) => paint.map(|byte| Some(f64::from(byte) / 255.0)),
            _ => [red, green, blue],
        };
        let has_colors = *self.plan.colors.get_or_insert(blue.is_some());
        if blue.is_some() && !has_colors {
            return Err(VertexFault::LateColor);
        }
        let position = DVec3::from_array([x, y, z].map(|value| value.unwrap_or(f64::NAN)));
        let local = position.as_vec3().is_finite().then(|| {
            if is_sampled {
                self.samples.add(position);
            }
            (position - *self.plan.origin.get_or_insert_with(|| origin_near(position))).as_vec3()
        });
        let local = local.filter(|local| local.is_finite());
        if local.is_none() {
            self.unusable.push(self.counts[0]);
        }
        let [x_out, y_out, z_out] = local.unwrap_or_default().to_array();
        // A negative colour stands for none.
        let [red, green, blue] = [red, green, blue].map(|channel| blue.and(channel).map_or(-1.0, |value| value as f32));
        write_numbers(b"v", &[x_out, y_out, z_out, red, green, blue][..if has_colors { 6 } else { 3 }], out);
        x.and(y).and(z).map(|_| ()).ok_or(VertexFault::Malformed)
    }

    #[inline]
    pub fn uv(&mut self, text: &[u8], out: &mut Vec<u8>) -> Result<(), VertexFault> {
        self.counts[1] += 1;
        if self.pass(b"vt ", text, 2, out) || self.pass(b"vt ", text, 3, out) {
            return Ok(());
        }
        let mut numbers = numbers_in(text);
        let uv = [numbers.next().flatten(), numbers.next().unwrap_or(Some(0.0))];
        let uv = uv.map(|value| value.map(|value| value as f32).filter(|value| value.is_finite()));
        write_numbers(b"vt", &uv.map(Option::unwrap_or_default), out);
        uv[0].and(uv[1]).map(|_| ()).ok_or(VertexFault::Malformed)
    }

    /// A normal that is no direction is left for generation.
    #[inline]
    pub fn normal(&mut self, text: &[u8], out: &mut Vec<u8>) -> Result<(), VertexFault> {
        self.counts[2] += 1;
        if self.pass(b"vn ", text, 3, out) {
            return Ok(());
        }
        let mut numbers = numbers_in(text);
        let normal: [_; 3] = std::array::from_fn(|_| numbers.next().flatten());
        write_numbers(b"vn", &normal.map(|value| value.map_or(f32::NAN, |value| value as f32)), out);
        if normal.contains(&None) { Err(VertexFault::Malformed) } else { Ok(()) }
    }

    /// The plan to read the file again with, if the first vertex misled about the origin.
    pub fn better_plan(&self) -> Option<VertexPlan> {
        let used = self.plan.origin?;
        let origin = self.samples.better_than(used).filter(|&better| better != used)?;
        Some(VertexPlan { origin: Some(origin), ..self.plan })
    }

    #[inline]
    fn pass(&self, keyword: &[u8], text: &[u8], numbers: usize, out: &mut Vec<u8>) -> bool {
        let is_clean = self.pass_clean_lines && count_plain_numbers(text) == Some(numbers);
        if is_clean {
            copy_line(keyword, text, out);
        }
        is_clean
    }
}

#[inline]
pub(super) fn copy_line(keyword: &[u8], text: &[u8], out: &mut Vec<u8>) {
    out.extend_from_slice(keyword);
    out.extend_from_slice(text);
    out.push(b'\n');
}

fn write_numbers(keyword: &[u8], numbers: &[f32], out: &mut Vec<u8>) {
    out.extend_from_slice(keyword);
    for number in numbers {
        write!(out, " {number}").expect("writing to memory cannot fail");
    }
    out.push(b'\n');
}

/// ZBrush's vertex colours, in sRGB, up to the last vertex that has one. They follow their vertices in comments, as
/// `#MRGB MMRRGGBBMMRRGGBB…`, where MM is a sculpting mask.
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
