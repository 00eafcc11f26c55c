//! What a device is given once for each level.

use crate::level::{Attributes, Look, Texture};
use crate::tree::TreeKind;
use crate::visibility::TreeMesh;
use crate::world::{RenderData, World};
use std::sync::Arc;

pub struct Resources {
    pub mesh: TreeMesh,
    pub attributes: Arc<Vec<Attributes>>,
    /// One for each material group.
    pub looks: Vec<Look>,
    pub textures: Vec<Texture>,
}

impl Resources {
    pub fn new(world: &World, RenderData { attributes, textures }: RenderData) -> Self {
        let looks = world.groups.iter().map(|group| group.look.clone()).collect();
        Self { mesh: world.mesh(TreeKind::Abt).clone(), attributes, looks, textures }
    }
}
