//! What far copies are made from: the level's parts, one tree over them, and their colours.

use super::hierarchy::{Proxy, ProxyMesh};
use crate::level::{Attributes, Look, VertexData};
use crate::tree::{Forest, PlacedMesh, PlacementTree};
use glam::{Vec2, Vec3};
use std::sync::Arc;

/// What a level looks like once its textures are too small to see. Triangles are given in the order of their trees.
pub trait PaintedLevel: Sync {
    fn look(&self, group: u32) -> &Look;
    /// A triangle's mean colour.
    fn color(&self, placed: PlacedMesh, triangle: u32) -> Vec3;
    /// Whether a triangle hides most of what is behind one of its points.
    fn covers(&self, placed: PlacedMesh, triangle: u32, point: Vec3) -> bool;
}

pub struct FarSource<'a> {
    pub trees: &'a Arc<PlacementTree>,
    /// Of the merged mesh.
    pub vertices: &'a VertexData,
    pub paint: &'a dyn PaintedLevel,
    /// The material group that the copies are drawn with, which is white and matt.
    pub group: u32,
}

/// The least that a far copy replaces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FarPart {
    /// A leaf of the merged mesh.
    Leaf(u32),
    /// A leaf of the tree over the placements.
    Placement(u32),
}

impl FarSource<'_> {
    /// What glows or has its light baked in would go dark as a lit colour, and so has no far copy.
    pub(super) fn is_lit(&self, group: u32) -> bool {
        let look = self.paint.look(group);
        look.emissive == Vec3::ZERO && !look.is_baked()
    }

    pub(super) fn empty_copy(&self, node: u32, error: f32) -> ProxyMesh {
        let (positions, vertices, triangles) = Default::default();
        ProxyMesh { proxy: Proxy { node, group: self.group, error, leaves: 0..0 }, positions, vertices, triangles }
    }
}

/// Trees with a part in each leaf: one over the merged mesh's leaves, whatever their materials, and one for each size
/// of placement.
pub(super) struct PartTree {
    pub forest: Forest,
    /// In the order of the leaves.
    pub parts: Vec<FarPart>,
}

impl PartTree {
    pub fn parts_below(&self, node: u32) -> &[FarPart] {
        let leaves = self.forest.leaves_below(node);
        &self.parts[leaves.start as usize..leaves.end as usize]
    }
}

impl ProxyMesh {
    /// Returns its index.
    pub(super) fn add_vertex(&mut self, position: Vec3, normal: Vec3, color: Vec3) -> u32 {
        let normal = (normal.normalize_or(Vec3::Y) * 127.0).round().extend(0.0).to_array().map(|value| value as i8);
        // The viewer's vertices hold the square roots of their colours.
        let color = color.extend(1.0).to_array().map(|linear| (linear.sqrt() * 255.0 + 0.5) as u8);
        self.positions.push(position);
        self.vertices.attributes.push(Attributes { uv: Vec2::ZERO, normal, color });
        self.positions.len() as u32 - 1
    }
}
