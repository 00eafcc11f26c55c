//! What is culled.

use crate::tree::{Forest, TreeMesh};
use glam::Vec3;

/// What a material means to culling.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Surface {
    /// Hides what is behind it.
    #[default]
    Solid,
    /// Has holes, and so hides nothing.
    CutOut,
    /// Is see-through, and is drawn back to front.
    Blended,
    /// Is left out of the draw list, and hides nothing.
    Hidden,
}

/// What is culled.
#[derive(Clone, Copy, Debug)]
pub struct Scene<'a> {
    /// The trees.
    pub forest: &'a Forest,
    /// The positions that the forest was built from.
    pub positions: &'a [Vec3],
    /// The surface of each material. Those past the end are solid.
    pub surfaces: &'a [Surface],
}

impl<'a> Scene<'a> {
    /// A scene whose positions are plain arrays. Nothing is copied.
    pub fn from_arrays(forest: &'a Forest, positions: &'a [[f32; 3]], surfaces: &'a [Surface]) -> Self {
        Self { forest, positions: bytemuck::cast_slice(positions), surfaces }
    }

    /// The surface of a material.
    #[inline]
    pub fn surface(&self, material: u32) -> Surface {
        self.surfaces.get(material as usize).copied().unwrap_or_default()
    }
}

impl TreeMesh {
    /// The mesh alone, in its own space, as [`Culler`](super::Culler) takes it.
    pub fn scene<'a>(&'a self, surfaces: &'a [Surface]) -> Scene<'a> {
        Scene { forest: &self.forest, positions: &self.positions, surfaces }
    }
}
