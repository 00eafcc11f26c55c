//! The rules that every forest keeps.

use super::{Forest, MAX_DEPTH, Mesh};
use crate::geometry::{Aabb, Triangle};

/// A rule that a forest breaks.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum InvalidForest {
    /// This triangle of the mesh is in no leaf, or in several.
    #[error("triangle {0} is not in exactly one leaf")]
    Membership(usize),
    /// This leaf has a triangle whose indices or material differ from the mesh's.
    #[error("leaf {0} has a triangle that differs from the mesh")]
    Altered(u32),
    /// This leaf is empty or over the leaf size.
    #[error("leaf {0} is empty or too large")]
    LeafSize(u32),
    /// This node's box is not the tight box of what is below it.
    #[error("the box of node {0} is not the tight box of its contents")]
    Bounds(u32),
    /// A tree is deeper than a walk can go.
    #[error("a tree is deeper than {MAX_DEPTH}")]
    Depth,
}

impl Forest {
    /// Checks the forest against the mesh that it was built from.
    ///
    /// # Errors
    /// The first rule that is broken.
    pub fn validate(&self, mesh: &Mesh) -> Result<(), InvalidForest> {
        let mut uses = vec![0_u32; mesh.triangles.len()];
        for (index, node) in (0..).zip(self.nodes()) {
            let contents = if self.is_leaf(index) {
                self.validate_leaf(node.first_leaf, mesh, &mut uses)?
            } else {
                self.children(index).fold(Aabb::EMPTY, |all, child| all.union(&self.nodes[child as usize].bounds))
            };
            if contents != node.bounds {
                return Err(InvalidForest::Bounds(index));
            }
        }
        match uses.iter().position(|&count| count != 1) {
            Some(triangle) => Err(InvalidForest::Membership(triangle)),
            None if self.depth() > MAX_DEPTH => Err(InvalidForest::Depth),
            None => Ok(()),
        }
    }

    fn validate_leaf(&self, leaf: u32, mesh: &Mesh, uses: &mut [u32]) -> Result<Aabb, InvalidForest> {
        let (mut bounds, mut count) = (Aabb::EMPTY, 0);
        for batch in self.leaf_batches(leaf) {
            for index in batch.triangles.clone() {
                let (source, indices) = (self.sources()[index as usize], self.triangles()[index as usize]);
                let in_range = indices.iter().all(|&vertex| (vertex as usize) < mesh.positions.len());
                if mesh.triangles.get(source as usize) != Some(&indices)
                    || mesh.material(source) != batch.material
                    || !in_range
                {
                    return Err(InvalidForest::Altered(leaf));
                }
                uses[source as usize] += 1;
                bounds = bounds.union(&Triangle::indexed(mesh.positions, indices).bounds());
                count += 1;
            }
        }
        if (1..=self.leaf_size).contains(&count) { Ok(bounds) } else { Err(InvalidForest::LeafSize(leaf)) }
    }
}
