//! Typed reading of the JSON, and warnings about it. A value is checked only when it is used, so a mistake costs only
//! what depends on it.

use crate::level::error::{Fault, Warnings};
use crate::level::import::Place;
use serde_json::Value;
use std::collections::{BTreeMap, HashSet};
use std::fmt::Display;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

/// Why a part of the file cannot be used.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub(super) struct Flaw(pub String);

/// The parsed JSON, and the slips that were met in it: optional values that could not be used, and were passed over.
pub(super) struct Document {
    root: Value,
    /// For each, whether it has been warned of.
    slips: Mutex<BTreeMap<String, bool>>,
}

impl Document {
    pub fn new(root: Value) -> Self {
        Self { root, slips: Mutex::default() }
    }

    pub fn root(&self) -> Json<'_> {
        Json { document: self, value: &self.root, list: "", index: 0 }
    }

    /// Warns of the slips that are new.
    pub fn report_slips(&self, report: &mut GltfWarnings) {
        for (slip, is_told) in self.slips.lock().unwrap_or_else(PoisonError::into_inner).iter_mut() {
            if !std::mem::replace(is_told, true) {
                report.warn(Fault::BrokenEntry, slip);
            }
        }
    }
}

/// An object of the document. One that is absent reads as empty, which gives every property its default.
#[derive(Clone, Copy)]
pub(super) struct Json<'a> {
    document: &'a Document,
    value: &'a Value,
    /// The list whose entry this is, or is inside of. It is empty at the top.
    list: &'static str,
    index: usize,
}

impl<'a> Json<'a> {
    pub fn root(self) -> Self {
        self.document.root()
    }

    /// The place of the entry in its list.
    pub fn index(self) -> usize {
        self.index
    }

    /// As in `accessors[3]`.
    pub fn place(self) -> String {
        format!("{}[{}]", self.list, self.index)
    }

    pub fn flaw(self, cause: impl Display) -> Flaw {
        Flaw(if self.list.is_empty() { cause.to_string() } else { format!("in {}, {cause}", self.place()) })
    }

    pub fn has(self, key: &str) -> bool {
        !self.value[key].is_null()
    }

    /// Whether `key` is a list with something in it.
    pub fn has_list(self, key: &str) -> bool {
        self.value[key].as_array().is_some_and(|list| !list.is_empty())
    }

    /// Notes a slip, to be warned of.
    pub fn note(self, slip: impl Display) {
        self.document.slips.lock().unwrap_or_else(PoisonError::into_inner).entry(slip.to_string()).or_default();
    }

    fn ignore(self, key: &str, expected: &str) {
        self.note(self.flaw(format_args!("'{key}' must be {expected}; it is ignored")));
    }

    pub fn child(self, key: &str) -> Self {
        self.object(key).unwrap_or(self.empty())
    }

    pub fn empty(self) -> Self {
        Self { value: &Value::Null, ..self }
    }

    pub fn extension_names(self) -> impl Iterator<Item = &'a str> {
        self.value["extensions"].as_object().into_iter().flatten().map(|(name, _)| name.as_str())
    }

    pub fn object(self, key: &str) -> Option<Self> {
        let value = &self.value[key];
        if !value.is_null() && !value.is_object() {
            self.ignore(key, "an object");
        }
        value.is_object().then_some(Self { value, ..self })
    }

    pub fn extension(self, name: &str) -> Option<Self> {
        let extensions = self.child("extensions");
        if extensions.value.get(name) == Some(&Value::Null) {
            self.ignore(name, "an object");
        }
        extensions.object(name)
    }

    pub fn extension_or_empty(self, name: &str) -> Self {
        self.extension(name).unwrap_or(self.empty())
    }

    /// Every reference to a texture in this object, however deep in its extensions.
    pub fn texture_references(self) -> Vec<Self> {
        let members = self.value.as_object().into_iter().flatten().filter(|(key, _)| *key != "extras");
        let references = members.flat_map(|(key, value)| {
            let member = Self { value, ..self };
            if key.ends_with("Texture") || key == "MOZ_lightmap" { vec![member] } else { member.texture_references() }
        });
        references.collect()
    }

    pub fn name(self) -> Option<&'a str> {
        self.value["name"].as_str().filter(|name| !name.is_empty())
    }

    pub fn get<T: FromJson<'a>>(self, key: &str) -> Result<Option<T>, Flaw> {
        let read = |value| T::read(value).ok_or_else(|| self.flaw(format_args!("'{key}' must be {}", T::expected())));
        self.has(key).then(|| read(&self.value[key])).transpose()
    }

    pub fn get_or<T: FromJson<'a>>(self, key: &str, default: T) -> Result<T, Flaw> {
        Ok(self.get(key)?.unwrap_or(default))
    }

    /// A value that the level can do without, so that a wrong one is only a slip.
    pub fn optional<T: FromJson<'a>>(self, key: &str) -> Option<T> {
        self.get(key).inspect_err(|_| self.ignore(key, &T::expected())).ok().flatten()
    }

    /// The same for a colour or a vector. If its length is wrong, the numbers that fit still count.
    pub fn numbers_or<const N: usize>(self, key: &str, default: [f32; N]) -> [f32; N] {
        let Some(numbers) = self.optional::<Vec<f32>>(key) else { return default };
        if numbers.len() != N {
            self.note(self.flaw(format_args!("'{key}' has {} numbers and not {N}", numbers.len())));
        }
        std::array::from_fn(|index| numbers.get(index).copied().unwrap_or(default[index]))
    }

    pub fn need<T: FromJson<'a>>(self, key: &str) -> Result<T, Flaw> {
        self.get(key)?.ok_or_else(|| self.flaw(format_args!("'{key}' is missing")))
    }

    /// The objects in a list that belongs to this entry.
    pub fn children(self, key: &str) -> impl ExactSizeIterator<Item = Self> + use<'a> {
        if self.has(key) && !self.value[key].is_array() {
            self.ignore(key, "a list");
        }
        let values = self.value[key].as_array().map_or(&[][..], Vec::as_slice);
        values.iter().map(move |value| Self { value, ..self })
    }

    /// The entries of a list that others refer to by number.
    pub fn entries(self, list: &'static str) -> impl ExactSizeIterator<Item = Self> + use<'a> {
        self.children(list).enumerate().map(move |(index, entry)| Self { list, index, ..entry })
    }

    pub fn entry(self, list: &'static str, index: usize) -> Option<Self> {
        let value = &self.value[list][index];
        value.is_object().then_some(Self { value, list, index, ..self })
    }

    /// An entry of one of the document's lists, to which this object refers.
    pub fn refer(self, list: &'static str, index: usize) -> Result<Self, Flaw> {
        self.root().entry(list, index).ok_or_else(|| self.flaw(format_args!("{list}[{index}] does not exist")))
    }

    /// The entry of `list` whose number is under `key`.
    pub fn follow(self, key: &str, list: &'static str) -> Result<Option<Self>, Flaw> {
        self.get(key)?.map(|index| self.refer(list, index)).transpose()
    }

    pub fn follow_needed(self, key: &str, list: &'static str) -> Result<Self, Flaw> {
        self.refer(list, self.need(key)?)
    }
}

/// A type that a property may have.
pub(super) trait FromJson<'a>: Sized {
    fn read(value: &'a Value) -> Option<Self>;
    fn expected() -> String;
}

macro_rules! from_json {
    ($type:ty, $expected:literal, $read:expr) => {
        impl<'a> FromJson<'a> for $type {
            fn read(value: &'a Value) -> Option<Self> {
                $read(value)
            }

            fn expected() -> String {
                $expected.into()
            }
        }
    };
}

from_json!(bool, "true or false", Value::as_bool);
from_json!(&'a str, "text", Value::as_str);
from_json!(f64, "a number", |value: &Value| value.as_f64().filter(|&number| (number as f32).is_finite()));
from_json!(f32, "a number", |value| f64::read(value).map(|number| number as f32));
// Some exporters write 3.0 for 3. Below 2⁴⁸, sums and products with a stride cannot overflow.
from_json!(usize, "a whole number from 0 to 2^48", |value: &Value| {
    let number = value.as_f64().filter(|number| number.fract() == 0.0 && (0.0..2_f64.powi(48)).contains(number))?;
    usize::try_from(number as u64).ok()
});

impl<'a, T: FromJson<'a>> FromJson<'a> for Vec<T> {
    fn read(value: &'a Value) -> Option<Self> {
        value.as_array()?.iter().map(T::read).collect()
    }

    fn expected() -> String {
        format!("a list, with each entry {}", T::expected())
    }
}

impl<'a, T: FromJson<'a>, const N: usize> FromJson<'a> for [T; N] {
    fn read(value: &'a Value) -> Option<Self> {
        Vec::read(value)?.try_into().ok()
    }

    fn expected() -> String {
        format!("a list of {N}, with each entry {}", T::expected())
    }
}

pub(super) struct GltfWarnings {
    file: Arc<Path>,
    pub warnings: Warnings,
    /// Why a mesh was first left out, which is the error if all are.
    pub first_loss: Option<String>,
    told: HashSet<String>,
}

impl GltfWarnings {
    pub fn new(file: &Path) -> Self {
        Self { file: file.into(), warnings: Warnings::default(), first_loss: None, told: HashSet::new() }
    }

    pub fn warn(&mut self, fault: Fault, cause: impl Display) {
        self.warnings.add(fault, &self.file, None, || cause.to_string());
    }

    pub fn warn_once(&mut self, fault: Fault, cause: String) {
        if self.told.insert(cause.clone()) {
            self.warn(fault, cause);
        }
    }

    /// Warns of geometry that is not drawn.
    pub fn lose(&mut self, fault: Fault, place: &str, flaw: &Flaw) {
        self.first_loss.get_or_insert_with(|| format!("{place}: {flaw}"));
        self.warn(fault, format_args!("{place} is left out: {flaw}"));
    }

    /// For the warnings that come once the images are decoded.
    pub fn place(&self, entry: Json) -> Place {
        Place { file: self.file.clone(), line: None, entry: Some(entry.place()) }
    }
}
