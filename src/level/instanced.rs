//! The meshes that a level stores once and places many times, and the tree of named nodes that places them.
//!
//! A *mesh* is geometry that the file stores once, and a *placement* is one use of it. A mesh that is placed often
//! enough is *instanced*: it stays in its own space. All others are copied into the one *merged* mesh.

use glam::Affine3;
use serde::{Deserialize, Serialize};
use std::iter::StepBy;
use std::ops::Range;

/// What a level has beside its merged mesh. `M` is the form that a mesh has at that step of loading.
#[derive(Clone, Debug, Default)]
pub struct Instanced<M> {
    pub meshes: Vec<M>,
    /// From a mesh's space to the level's, for each placement of those meshes.
    pub transforms: Vec<Affine3>,
    /// Empty for a format that has no nodes.
    pub tree: NodeTree,
}

/// All of a file's meshes and nodes, instanced or not. The nodes' names are the merged mesh's object names.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct NodeTree {
    pub meshes: Vec<NamedMesh>,
    /// Parents come before their children.
    pub nodes: Vec<NamedNode>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NamedMesh {
    pub name: String,
    /// Of one placement.
    pub triangles: usize,
    pub placements: usize,
    /// Where its triangles are: 0 is the merged mesh, and the instanced ones follow.
    pub stored_in: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NamedNode {
    pub parent: Option<u32>,
    /// An index into [`NodeTree::meshes`].
    pub mesh: Option<u32>,
    /// A range of [`Instanced::transforms`]. The placements that were copied have a numbering of their own.
    pub placements: Range<u32>,
}

/// Takes every `stride`th item of a sequence that comes in stretches, without visiting the others. It gives the indices
/// to take of a stretch of `len`, and `skip` carries the remainder to the next.
pub fn strided_indices(skip: &mut usize, len: usize, stride: usize) -> StepBy<Range<usize>> {
    let first = *skip;
    *skip = first + len.saturating_sub(first).next_multiple_of(stride) - len;
    (first..len).step_by(stride)
}
