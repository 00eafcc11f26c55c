//! Numbering the textures in the order in which materials first use them.

use super::images::{Converted, Request};
use crate::level::import::{ImageId, MapDescription};
use crate::level::warnings::{Fault, Warnings};
use crate::level::{Map, Texture};
use std::collections::{BTreeMap, HashMap, HashSet};

pub(super) struct TextureTable {
    /// What no material has used yet.
    unclaimed: BTreeMap<ImageId, Converted>,
    indices: HashMap<Request, usize>,
    textures: Vec<Texture>,
    image_count: usize,
}

impl TextureTable {
    pub fn new(converted: BTreeMap<ImageId, Converted>) -> Self {
        let image_count = converted.values().filter(|textures| textures.is_ok()).count();
        Self { unclaimed: converted, indices: HashMap::new(), textures: Vec::new(), image_count }
    }

    /// How many images were decoded.
    pub fn image_count(&self) -> usize {
        self.image_count
    }

    /// The map for a request, if its texture could be made. A broken image is warned of once.
    pub fn map(&mut self, description: &MapDescription, request: Request, warnings: &mut Warnings) -> Option<Map> {
        let MapDescription { scale, offset, clamp, ref name, ref named_at, .. } = *description;
        match self.unclaimed.get_mut(&request.image)? {
            Ok(textures) => {
                if let Some(texture) = textures.by_role.remove(&request.role) {
                    self.indices.insert(request, self.textures.len());
                    self.textures.push(texture);
                }
            }
            Err(cause) => {
                warnings.add(Fault::BrokenImage, &named_at.file, named_at.line, || {
                    format!("the image '{name}' cannot be used: {cause}; the material is drawn without it")
                });
                self.unclaimed.remove(&request.image);
            }
        }
        Some(Map { texture: *self.indices.get(&request)?, scale, offset, clamp })
    }

    pub fn texture(&self, map: &Map) -> &Texture {
        &self.textures[map.texture]
    }

    /// The textures whose images were scaled down.
    pub fn shrunk(&self) -> HashSet<usize> {
        let is_shrunk = |image| self.unclaimed[image].as_ref().is_ok_and(|textures| textures.is_shrunk);
        self.indices.iter().filter(|(request, _)| is_shrunk(&request.image)).map(|(_, &index)| index).collect()
    }

    pub fn into_textures(self) -> Vec<Texture> {
        self.textures
    }
}
