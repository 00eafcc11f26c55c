//! Accessors of every form: interleaved, sparse, normalised or quantised. Once one is open, no read can fail.

use super::buffers::Buffers;
use super::json::{Flaw, Json};
use crate::level::limits::has_room;
use std::borrow::Cow;
use std::ops::RangeInclusive;

/// An accessor with no buffer view costs the file nothing however long it is, so it needs a limit of its own.
const MAX_ZEROS: usize = 1 << 22;
/// The longest element is a matrix of floats.
const ZEROS: [u8; 64] = [0; 64];

#[derive(Clone, Copy, PartialEq, Eq)]
enum ComponentType {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl ComponentType {
    fn of(json: Json) -> Result<Self, Flaw> {
        Ok(match json.need::<usize>("componentType")? {
            5120 => Self::I8,
            5121 => Self::U8,
            5122 => Self::I16,
            5123 => Self::U16,
            5125 => Self::U32,
            5126 => Self::F32,
            other => return Err(json.flaw(format_args!("the 'componentType' {other} is unknown"))),
        })
    }

    fn bytes(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    /// The value that a normalised accessor reads as 1.
    fn unit(self) -> Option<f32> {
        match self {
            Self::I8 => Some(i8::MAX.into()),
            Self::U8 => Some(u8::MAX.into()),
            Self::I16 => Some(i16::MAX.into()),
            Self::U16 => Some(u16::MAX.into()),
            Self::U32 | Self::F32 => None,
        }
    }

    #[inline]
    fn whole(self, bytes: &[u8]) -> u32 {
        match self.bytes() {
            1 => bytes[0].into(),
            2 => u16::from_le_bytes([bytes[0], bytes[1]]).into(),
            _ => u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]),
        }
    }

    #[inline]
    fn float(self, bytes: &[u8]) -> f32 {
        let bits = self.whole(bytes);
        match self {
            Self::I8 => (bits as i8).into(),
            Self::I16 => (bits as i16).into(),
            Self::U8 | Self::U16 | Self::U32 => bits as f32,
            Self::F32 => f32::from_bits(bits),
        }
    }
}

pub(super) struct Accessor<'a> {
    pub count: usize,
    component: ComponentType,
    /// The components in an element.
    width: usize,
    /// What each component is divided by, if it is normalised.
    unit: Option<f32>,
    bytes: Cow<'a, [u8]>,
    stride: usize,
    /// The elements that replace those of `bytes`, by rising index.
    sparse: Vec<Replacement<'a>>,
}

struct Replacement<'a> {
    index: usize,
    element: &'a [u8],
}

impl<'a> Accessor<'a> {
    /// Opens an entry of `accessors`, whose elements must have one of `widths` components.
    pub fn open(json: Json, widths: RangeInclusive<usize>, buffers: &'a Buffers) -> Result<Self, Flaw> {
        let (count, component, width) = (json.need("count")?, ComponentType::of(json)?, width(json, widths)?);
        let size = width * component.bytes();
        let (bytes, stride) = match json.follow("bufferView", "bufferViews")? {
            Some(view) => {
                let stride = view.get("byteStride")?.filter(|&stride| stride != 0).unwrap_or(size);
                if stride < size {
                    return Err(json.flaw(format_args!("elements of {size} bytes are only {stride} apart")));
                }
                (elements(json, count, size, stride, buffers)?, stride)
            }
            None if count > MAX_ZEROS => {
                return Err(json.flaw(format_args!("{count} elements have no data; the limit is {MAX_ZEROS}")));
            }
            None => (&ZEROS[..], 0),
        };
        let sparse = json.object("sparse").map(|sparse| replacements(sparse, count, size, buffers)).transpose()?;
        let (unit, bytes, sparse) = (unit(json)?, bytes.into(), sparse.unwrap_or_default());
        Ok(Self { count, component, width, unit, bytes, stride, sparse })
    }

    pub fn open_indices(json: Json, buffers: &'a Buffers) -> Result<Self, Flaw> {
        let indices = Self::open(json, 1..=1, buffers)?;
        match indices.component {
            ComponentType::F32 => Err(json.flaw("indices cannot be floats")),
            _ if !indices.has_data() => Err(json.flaw("the indices have no data")),
            _ => Ok(indices),
        }
    }

    /// An accessor whose elements a decoder gives, when it is told their width.
    pub fn decoded(
        json: Json,
        widths: RangeInclusive<usize>,
        are_integers: bool,
        decode: impl FnOnce(usize) -> Vec<f32>,
    ) -> Result<Self, Flaw> {
        let (width, unit) = (width(json, widths)?, unit(json)?.filter(|_| are_integers));
        let bytes = decode(width).into_iter().map(f32::to_le_bytes).collect::<Vec<_>>().into_flattened();
        let (component, stride) = (ComponentType::F32, width * size_of::<f32>());
        let (count, bytes) = (bytes.len() / stride, bytes.into());
        Ok(Self { count, component, width, unit, bytes, stride, sparse: Vec::new() })
    }

    /// Whether the file has bytes for it, and not only a count of zeros.
    pub fn has_data(&self) -> bool {
        self.stride > 0 || !self.sparse.is_empty()
    }

    /// Reads integers as normalised, for an attribute that can mean nothing else.
    pub fn normalized(self) -> Self {
        Self { unit: self.unit.or(self.component.unit()), ..self }
    }

    /// An element's components. Those that it lacks are 1, as an alpha is.
    #[inline]
    pub fn floats<const N: usize>(&self, index: usize) -> [f32; N] {
        let element = self.element(index);
        std::array::from_fn(|lane| {
            if lane >= self.width {
                return 1.0;
            }
            let value = self.component.float(&element[lane * self.component.bytes()..]);
            self.unit.map_or(value, |unit| (value / unit).max(-1.0))
        })
    }

    #[inline]
    pub fn whole(&self, index: usize) -> u32 {
        self.component.whole(self.element(index))
    }

    #[inline]
    fn element(&self, index: usize) -> &[u8] {
        match self.sparse.binary_search_by_key(&index, |replacement| replacement.index) {
            Ok(found) => self.sparse[found].element,
            Err(_) => &self.bytes[index * self.stride..],
        }
    }
}

fn width(json: Json, widths: RangeInclusive<usize>) -> Result<usize, Flaw> {
    let width = match json.need("type")? {
        "SCALAR" => 1,
        "VEC2" => 2,
        "VEC3" => 3,
        "VEC4" => 4,
        "MAT4" => 16,
        _ => 0,
    };
    if widths.contains(&width) { Ok(width) } else { Err(json.flaw("the 'type' does not fit what it is used for")) }
}

fn unit(json: Json) -> Result<Option<f32>, Flaw> {
    Ok(if json.get_or("normalized", false)? { ComponentType::of(json)?.unit() } else { None })
}

/// The bytes from the first element to the last, in the view and at the offset that `json` names.
fn elements<'a>(json: Json, count: usize, size: usize, stride: usize, buffers: &'a Buffers) -> Result<&'a [u8], Flaw> {
    let view = json.follow_needed("bufferView", "bufferViews")?;
    let (bytes, start) = (buffers.view(view)?, json.get_or("byteOffset", 0)?);
    let length = count.checked_sub(1).map_or(0, |last| last.saturating_mul(stride).saturating_add(size));
    bytes.get(start..length.saturating_add(start)).ok_or_else(|| {
        let (view, length) = (view.place(), bytes.len());
        json.flaw(format_args!("{count} elements from byte {start} lie past the end of {view}, which has {length}"))
    })
}

fn replacements<'a>(sparse: Json, all: usize, size: usize, buffers: &'a Buffers) -> Result<Vec<Replacement<'a>>, Flaw> {
    let (count, component) = (sparse.need("count")?, ComponentType::of(sparse.child("indices"))?);
    let indices = elements(sparse.child("indices"), count, component.bytes(), component.bytes(), buffers)?;
    let values = elements(sparse.child("values"), count, size, size, buffers)?;
    if !has_room((count * size_of::<Replacement>()) as u64) {
        return Err(sparse.flaw("there is not enough memory"));
    }
    let mut replacements = Vec::with_capacity(count);
    let pairs = indices.chunks(component.bytes()).zip(values.chunks(size));
    replacements.extend(pairs.map(|(index, element)| Replacement { index: component.whole(index) as usize, element }));
    replacements.sort_unstable_by_key(|replacement| replacement.index);
    match replacements.last() {
        Some(Replacement { index, .. }) if *index >= all => {
            Err(sparse.flaw(format_args!("the sparse index {index} is past its {all} elements")))
        }
        _ => Ok(replacements),
    }
}
