//! Typed reading of the JSON. A value is checked only when it is used, so a mistake costs only what depends on it.

use serde_json::Value;
use std::fmt;

/// Why a part of the file cannot be used.
#[derive(Clone, Debug)]
pub(super) struct Flaw(pub String);

impl fmt::Display for Flaw {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// An object of the document. One that is absent reads as empty, which gives every property its default.
#[derive(Clone, Copy)]
pub(super) struct Json<'a> {
    root: &'a Value,
    value: &'a Value,
    /// The list whose entry this is, or is inside of. It is empty at the top.
    list: &'static str,
    index: usize,
}

impl<'a> Json<'a> {
    pub fn new(root: &'a Value) -> Self {
        Self { root, value: root, list: "", index: 0 }
    }

    pub fn root(self) -> Self {
        Self::new(self.root)
    }

    /// The place of the entry in its list.
    pub fn index(self) -> usize {
        self.index
    }

    /// As in `accessors[3]`.
    pub fn place(self) -> String {
        format!("{}[{}]", self.list, self.index)
    }

    pub fn flaw(self, cause: impl fmt::Display) -> Flaw {
        Flaw(if self.list.is_empty() { cause.to_string() } else { format!("in {}, {cause}", self.place()) })
    }

    pub fn has(self, key: &str) -> bool {
        !self.value[key].is_null()
    }

    pub fn child(self, key: &str) -> Self {
        Self { value: &self.value[key], ..self }
    }

    pub fn object(self, key: &str) -> Option<Self> {
        self.value[key].is_object().then(|| self.child(key))
    }

    pub fn extension(self, name: &str) -> Option<Self> {
        self.child("extensions").object(name)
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

    pub fn need<T: FromJson<'a>>(self, key: &str) -> Result<T, Flaw> {
        self.get(key)?.ok_or_else(|| self.missing(key))
    }

    /// The objects in a list that belongs to this entry.
    pub fn children(self, key: &str) -> impl ExactSizeIterator<Item = Self> + use<'a> {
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

    fn missing(self, key: &str) -> Flaw {
        self.flaw(format_args!("'{key}' is missing"))
    }
}

/// A type that a property may have.
pub(super) trait FromJson<'a>: Sized {
    fn read(value: &'a Value) -> Option<Self>;
    fn expected() -> String;
}

impl FromJson<'_> for bool {
    fn read(value: &Value) -> Option<Self> {
        value.as_bool()
    }

    fn expected() -> String {
        "true or false".into()
    }
}

impl<'a> FromJson<'a> for &'a str {
    fn read(value: &'a Value) -> Option<Self> {
        value.as_str()
    }

    fn expected() -> String {
        "text".into()
    }
}

impl FromJson<'_> for usize {
    /// Some exporters write 3.0 for 3. Below 2⁴⁸, sums and products with a stride cannot overflow.
    fn read(value: &Value) -> Option<Self> {
        let number = value.as_f64().filter(|number| number.fract() == 0.0 && (0.0..2_f64.powi(48)).contains(number))?;
        Self::try_from(number as u64).ok()
    }

    fn expected() -> String {
        "a whole number from 0 to 2^48".into()
    }
}

impl FromJson<'_> for f64 {
    fn read(value: &Value) -> Option<Self> {
        value.as_f64().filter(|&number| (number as f32).is_finite())
    }

    fn expected() -> String {
        "a number".into()
    }
}

impl FromJson<'_> for f32 {
    fn read(value: &Value) -> Option<Self> {
        f64::read(value).map(|number| number as Self)
    }

    fn expected() -> String {
        f64::expected()
    }
}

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
