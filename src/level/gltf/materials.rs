//! The materials that primitives use, each described once.

use super::buffers::Buffers;
use super::describe::Describer;
use super::json::Flaw;
use super::primitive::Primitive;
use super::report::Report;
use super::textures::Textures;
use super::uv::UvSource;
use crate::level::import::{DEFAULT_MATERIAL, MaterialDescription};
use crate::level::warnings::Fault;
use glam::Vec3;
use std::collections::HashMap;

/// An entry of the file's `materials` from 1, or 0 for the default.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct MaterialId(pub u32);

pub(super) struct Materials<'a> {
    pub textures: Textures<'a>,
    /// Those that triangles have, in order of first use.
    pub used: Vec<MaterialDescription>,
    detail_maps: bool,
    known: HashMap<MaterialId, Known>,
}

struct Known {
    description: MaterialDescription,
    uv_source: Option<UvSource>,
    /// Its place in `used`.
    number: Option<u32>,
}

impl<'a> Materials<'a> {
    pub fn new(textures: Textures<'a>, detail_maps: bool) -> Self {
        Self { textures, used: Vec::new(), detail_maps, known: HashMap::new() }
    }

    pub fn of(&mut self, primitive: &Primitive, buffers: &Buffers, report: &mut Report) -> MaterialId {
        let json = primitive.json.follow("material", "materials").unwrap_or_else(|flaw| {
            warn_of_default(&primitive.place(), &flaw, report);
            None
        });
        let id = MaterialId(json.map_or(0, |json| json.index() as u32 + 1));
        let known = self.known.entry(id).or_insert_with(|| {
            let Some(json) = json else {
                return Known {
                    description: MaterialDescription::named(DEFAULT_MATERIAL),
                    uv_source: None,
                    number: None,
                };
            };
            let name = json.name().map_or_else(|| format!("material-{}", json.index()), String::from);
            let (textures, detail_maps) = (&mut self.textures, self.detail_maps);
            let mut describer = Describer { textures, buffers, report, detail_maps, uv_source: None };
            let (description, uv_source) = (describer.material(json, name.clone()), describer.uv_source);
            let description = description.unwrap_or_else(|flaw| {
                warn_of_default(&json.place(), &flaw, report);
                MaterialDescription::named(name)
            });
            Known { description, uv_source, number: None }
        });
        // The default grey is for faces with no colour at all.
        if json.is_none() && primitive.has("COLOR_0") {
            known.description.diffuse = Vec3::ONE;
        }
        id
    }

    /// `None` for a material with no map.
    pub fn uv_source(&self, material: MaterialId) -> Option<UvSource> {
        self.known[&material].uv_source
    }

    pub fn is_unlit(&self, material: MaterialId) -> bool {
        self.known[&material].description.is_unlit
    }

    /// All that reading a primitive takes from its material.
    pub fn settings(&self, material: MaterialId) -> impl Iterator<Item = u64> {
        let UvSource { set, transform } = self.uv_source(material).unwrap_or_default();
        let transform = transform.to_cols_array().map(|value| value.to_bits().into());
        [material.0.into(), self.is_unlit(material).into(), set as u64].into_iter().chain(transform)
    }

    /// A material's place in `used`, which it is given when it is first asked for.
    pub fn number(&mut self, material: MaterialId) -> u32 {
        let known = self.known.get_mut(&material).expect("ids come only from `of`");
        *known.number.get_or_insert_with(|| {
            self.used.push(known.description.clone());
            self.used.len() as u32 - 1
        })
    }
}

fn warn_of_default(place: &str, flaw: &Flaw, report: &mut Report) {
    report.warn(Fault::BrokenEntry, format_args!("{place} gets the default look: {flaw}"));
}
