//! Numbering the textures in the order in which materials first use them.

use super::images::{Converted, Request};
use crate::level::import::{Filter, ImageId, MapDescription};
use crate::level::warnings::{Fault, Warnings};
use crate::level::{ImageCost, Map, Texture, TextureKind, Wrap};
use glam::UVec2;
use std::collections::{BTreeMap, HashMap, HashSet};

/// A texel to a square: so small a texture counts as pixel art, and is not filtered.
const CHECKER_SIDE: u32 = 8;

pub(super) struct TextureTable {
    /// What no material has used yet.
    unclaimed: BTreeMap<ImageId, Converted>,
    indices: HashMap<(Request, Option<Filter>), usize>,
    textures: Vec<Texture>,
    sources: Sources,
    image_count: usize,
    checker: Option<usize>,
}

impl TextureTable {
    pub fn new(converted: BTreeMap<ImageId, Converted>) -> Self {
        let image_count = converted.values().filter(|textures| textures.is_ok()).count();
        let (indices, sources) = Default::default();
        Self { unclaimed: converted, indices, textures: Vec::new(), sources, image_count, checker: None }
    }

    /// How many images were decoded.
    pub fn image_count(&self) -> usize {
        self.image_count
    }

    /// The map for a request, if its texture could be made. A broken image is warned of once.
    pub fn map(&mut self, description: &MapDescription, request: Request, warnings: &mut Warnings) -> Option<Map> {
        let MapDescription { scale, offset, wrap, filter, ref name, ref named_at, .. } = *description;
        match self.unclaimed.get_mut(&request.image)? {
            Ok(_) if self.indices.contains_key(&(request, filter)) => {}
            Ok(textures) => {
                // The filter belongs to the texture, so an image that is filtered in two ways is copied.
                let copy = || {
                    let filters = [None, Some(Filter::Nearest), Some(Filter::Linear)];
                    let index = filters.into_iter().find_map(|other| self.indices.get(&(request, other)))?;
                    Some(self.textures[*index].clone())
                };
                let texture = textures.by_role.remove(&request.role).or_else(copy)?;
                self.indices.insert((request, filter), self.textures.len());
                let source = self.sources.0.entry(request.image);
                let source = source.or_insert_with(|| Source { name: name.clone(), textures: Vec::new() });
                source.textures.push(self.textures.len());
                self.textures.push(texture);
            }
            Err(cause) => {
                warnings.add_at(Fault::BrokenImage, named_at, || format!("the image '{name}' cannot be used: {cause}"));
                self.unclaimed.remove(&request.image);
            }
        }
        Some(Map {
            texture: *self.indices.get(&(request, filter))?,
            scale,
            offset,
            clamp: wrap == [Wrap::Clamp; 2],
            wrap,
        })
    }

    /// What is drawn for a colour map that is missing or broken, so that nobody takes the surface for plain.
    pub fn checker(&mut self, description: &MapDescription) -> Map {
        let texture = *self.checker.get_or_insert_with(|| {
            let grey =
                |texel: u32| if (texel % CHECKER_SIDE + texel / CHECKER_SIDE).is_multiple_of(2) { 200 } else { 110 };
            let texels = (0..CHECKER_SIDE * CHECKER_SIDE).map(grey).flat_map(|grey| [grey, grey, grey, u8::MAX]);
            self.textures.push(Texture::new(TextureKind::Color, UVec2::splat(CHECKER_SIDE), texels.collect()));
            self.textures.len() - 1
        });
        Map { texture, scale: description.scale, offset: description.offset, clamp: false, wrap: [Wrap::Repeat; 2] }
    }

    pub fn texture(&self, map: &Map) -> &Texture {
        &self.textures[map.texture]
    }

    /// The textures whose images were scaled down.
    pub fn shrunk(&self) -> HashSet<usize> {
        let is_shrunk = |image| self.unclaimed[image].as_ref().is_ok_and(|textures| textures.is_shrunk);
        self.indices.iter().filter(|((request, _), _)| is_shrunk(&request.image)).map(|(_, &index)| index).collect()
    }

    pub fn into_list(self) -> Listed {
        let filters = self.indices.iter().filter_map(|(&(_, filter), &index)| Some((index, filter?))).collect();
        Listed { textures: self.textures, filters, sources: self.sources }
    }
}

pub(super) struct Listed {
    pub textures: Vec<Texture>,
    /// The filter of each texture that has one declared.
    pub filters: HashMap<usize, Filter>,
    pub sources: Sources,
}

/// Which textures were made of each image.
#[derive(Default)]
pub(super) struct Sources(BTreeMap<ImageId, Source>);

struct Source {
    name: String,
    textures: Vec<usize>,
}

impl Sources {
    /// The largest first.
    pub fn costs(self, textures: &[Texture]) -> Vec<ImageCost> {
        let cost = |source: Source| {
            let UVec2 { x: width, y: height } = textures[source.textures[0]].size;
            let bytes = source.textures.iter().map(|&texture| textures[texture].device_bytes()).sum();
            ImageCost { file: source.name, width, height, bytes }
        };
        let mut costs: Vec<ImageCost> = self.0.into_values().map(cost).collect();
        costs.sort_by(|a, b| b.bytes.cmp(&a.bytes).then_with(|| a.file.cmp(&b.file)));
        costs
    }
}
