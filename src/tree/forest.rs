//! The flat form that both kinds of tree share.

use crate::geometry::{Aabb, Plane};
use glam::Vec3;
use std::ops::Range;

/// No node is deeper than this, which sizes the stacks of the walks.
pub(crate) const MAX_DEPTH: usize = 64;

/// Which builder makes a [`Forest`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "viewer", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum TreeKind {
    /// An Adaptive Binary Tree for each material.
    #[default]
    Abt,
    /// One octree for the whole level, with a set for each material in each leaf.
    Octree,
}

/// A box in a tree. Nodes lie depth first, so a node's first child is the next node.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Node {
    /// The tight box of the triangles below.
    pub bounds: Aabb,
    /// The first node after this subtree.
    pub(crate) skip: u32,
    pub(crate) first_leaf: u32,
}

const _: () = assert!(size_of::<Node>() == 32, "two nodes fill a cache line");

/// One material's triangles in one leaf.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Batch {
    /// The material, as the mesh numbered it.
    pub material: u32,
    /// A range of [`Forest::triangles`].
    pub triangles: Range<u32>,
    /// The first batch of the next material.
    pub(crate) material_end: u32,
}

/// The leaves' boxes again, an array for each coordinate, for vector instructions.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct LeafBoxes {
    min: [Vec<f32>; 3],
    max: [Vec<f32>; 3],
}

impl LeafBoxes {
    /// Spare entries at the end, so that the widest vector can be loaded from any leaf.
    const PADDING: usize = 16;

    fn new(boxes: &[Aabb]) -> Self {
        let column = |value: &dyn Fn(&Aabb) -> f32| boxes.iter().map(value).chain([0.0; Self::PADDING]).collect();
        Self {
            min: std::array::from_fn(|axis| column(&|bounds| bounds.min[axis])),
            max: std::array::from_fn(|axis| column(&|bounds| bounds.max[axis])),
        }
    }

    /// The x, y and z of every leaf's corner that is furthest along the plane's normal.
    pub fn furthest_corners(&self, plane: &Plane) -> [&[f32]; 3] {
        std::array::from_fn(|axis| if plane.normal[axis] >= 0.0 { &*self.max[axis] } else { &*self.min[axis] })
    }
}

/// A node as a builder makes it: with the size of its subtree, and no index yet.
#[derive(Clone, Copy)]
pub(super) struct BuildNode {
    pub bounds: Aabb,
    /// The nodes in this subtree: 1 for a leaf.
    pub nodes: u32,
    pub triangles: u32,
}

/// The trees of a mesh, and its triangles in their order.
///
/// Triangles lie by material and then depth first, so neighbouring leaves merge into one draw.
/// Nodes, leaves and batches are each numbered from zero across the whole forest.
#[derive(Clone, Debug, PartialEq)]
pub struct Forest {
    pub(super) kind: TreeKind,
    pub(super) leaf_size: u32,
    /// Ends with a sentinel, whose `first_leaf` is the number of leaves.
    pub(crate) nodes: Vec<Node>,
    pub(crate) leaf_boxes: LeafBoxes,
    leaf_nodes: Vec<u32>,
    pub(crate) trees: Vec<Tree>,
    pub(super) layout: Layout,
    /// Only in a pruned forest; see [`Forest::origin`].
    pub(super) origins: Vec<Option<u32>>,
}

/// One tree, listed apart from the nodes so that thousands can be passed over without touching those.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Tree {
    pub root: u32,
    pub leaves: Range<u32>,
}

/// Where the triangles of each leaf are.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Layout {
    pub triangles: Vec<[u32; 3]>,
    pub sources: Vec<u32>,
    pub batches: Vec<Batch>,
    /// Leaf `i` has the batches listed in `leaf_batches[leaf_starts[i]..leaf_starts[i + 1]]`.
    pub leaf_starts: Vec<u32>,
    pub leaf_batches: Vec<u32>,
}

impl Layout {
    /// As in an ABT.
    pub fn with_a_leaf_for_each_batch(self) -> Self {
        let leaves = self.batches.len() as u32;
        Self { leaf_starts: (0..=leaves).collect(), leaf_batches: (0..leaves).collect(), ..self }
    }

    /// Adds a batch of the next `count` triangles.
    pub fn push_batch(&mut self, material: u32, count: u32) {
        let start = self.batches.last().map_or(0, |batch| batch.triangles.end);
        self.batches.push(Batch { material, triangles: start..start + count, material_end: 0 });
    }
}

/// ABTs that were never pruned, as plain arrays and less their triangles, for the viewer's cache.
#[doc(hidden)]
pub struct ForestShape {
    pub leaf_size: u32,
    /// For each node, its lowest and highest corner, and the nodes in its subtree.
    pub boxes: Vec<[Vec3; 2]>,
    pub subtree_nodes: Vec<u32>,
    /// For each leaf, its material and how many triangles it has.
    pub batches: Vec<[u32; 2]>,
}

#[doc(hidden)]
impl Forest {
    pub fn shape(&self) -> ForestShape {
        ForestShape {
            leaf_size: self.leaf_size,
            boxes: self.nodes().iter().map(|node| [node.bounds.min, node.bounds.max]).collect(),
            subtree_nodes: (0..).zip(self.nodes()).map(|(index, node)| node.skip - index).collect(),
            batches: self.batches().iter().map(|batch| [batch.material, batch.triangles.len() as u32]).collect(),
        }
    }

    pub fn from_shape(shape: &ForestShape, triangles: Vec<[u32; 3]>, sources: Vec<u32>) -> Self {
        let node =
            |(&[min, max], &nodes): (&[Vec3; 2], _)| BuildNode { bounds: Aabb { min, max }, nodes, triangles: 0 };
        let built = Vec::from_iter(shape.boxes.iter().zip(&shape.subtree_nodes).map(node));
        let mut layout = Layout { triangles, sources, ..Layout::default() };
        shape.batches.iter().for_each(|&[material, count]| layout.push_batch(material, count));
        Self::link(TreeKind::Abt, shape.leaf_size, &built, layout.with_a_leaf_for_each_batch())
    }
}

impl Forest {
    /// Links the nodes that a builder made, which lie depth first.
    pub(super) fn link(kind: TreeKind, leaf_size: u32, built: &[BuildNode], mut layout: Layout) -> Self {
        let mut material_end = 0;
        for batches in layout.batches.chunk_by_mut(|a, b| a.material == b.material) {
            material_end += batches.len() as u32;
            batches.iter_mut().for_each(|batch| batch.material_end = material_end);
        }

        let mut nodes = Vec::with_capacity(built.len() + 1);
        let (mut leaf_nodes, mut boxes) = (Vec::new(), Vec::new());
        for (index, node) in (0..).zip(built) {
            nodes.push(Node { bounds: node.bounds, skip: index + node.nodes, first_leaf: boxes.len() as u32 });
            if node.nodes == 1 {
                leaf_nodes.push(index);
                boxes.push(node.bounds);
            }
        }
        nodes.push(Node { bounds: Aabb::EMPTY, skip: u32::MAX, first_leaf: boxes.len() as u32 });
        let leaf_boxes = LeafBoxes::new(&boxes);
        let forest =
            Self { kind, leaf_size, nodes, leaf_boxes, leaf_nodes, trees: Vec::new(), layout, origins: Vec::new() };
        let roots = forest.siblings(0..built.len() as u32);
        Self { trees: roots.map(|root| Tree { root, leaves: forest.leaves_below(root) }).collect(), ..forest }
    }

    /// Gives a leaf below `node` a new box, and fits the boxes between them to it.
    pub(super) fn refit(&mut self, node: u32, leaf: u32, bounds: &Aabb) {
        let child = self.children(node).find(|&child| self.leaves_below(child).contains(&leaf));
        self.nodes[node as usize].bounds = if let Some(child) = child {
            self.refit(child, leaf, bounds);
            self.children(node).fold(Aabb::EMPTY, |all, child| all.union(&self.nodes[child as usize].bounds))
        } else {
            for axis in 0..3 {
                self.leaf_boxes.min[axis][leaf as usize] = bounds.min[axis];
                self.leaf_boxes.max[axis][leaf as usize] = bounds.max[axis];
            }
            *bounds
        };
    }

    /// Which builder made it.
    pub fn kind(&self) -> TreeKind {
        self.kind
    }

    /// The most triangles in a leaf.
    pub fn leaf_size(&self) -> u32 {
        self.leaf_size
    }

    /// The triangles in tree order: the index buffer to upload.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.layout.triangles
    }

    /// The triangles in a range of the tree order.
    pub fn triangles_in(&self, range: &Range<u32>) -> &[[u32; 3]] {
        &self.layout.triangles[range.start as usize..range.end as usize]
    }

    /// For each triangle in tree order, its index in the mesh that was built.
    pub fn sources(&self) -> &[u32] {
        &self.layout.sources
    }

    /// For a forest over part of a mesh: `sources` has the index of each of that part's triangles in the whole.
    #[doc(hidden)]
    pub fn with_sources(mut self, sources: &[u32]) -> Self {
        self.layout.sources.iter_mut().for_each(|source| *source = sources[*source as usize]);
        self
    }

    /// Every batch, in the order of its triangles.
    pub fn batches(&self) -> &[Batch] {
        &self.layout.batches
    }

    /// Every node, depth first, one tree after another.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes[..self.nodes.len() - 1]
    }

    /// The number of leaves.
    pub fn leaf_count(&self) -> usize {
        self.leaf_nodes.len()
    }

    /// The node that is this leaf.
    pub fn leaf_node(&self, leaf: u32) -> u32 {
        self.leaf_nodes[leaf as usize]
    }

    /// The box of a leaf.
    pub fn leaf_bounds(&self, leaf: u32) -> &Aabb {
        &self.nodes[self.leaf_node(leaf) as usize].bounds
    }

    /// The batches of a leaf: one in an ABT, and one for each of its materials in an octree.
    pub fn leaf_batches(&self, leaf: u32) -> impl Iterator<Item = &Batch> {
        self.leaf_batch_indices(leaf).iter().map(|&batch| &self.layout.batches[batch as usize])
    }

    /// The triangles of a leaf, in all its batches.
    pub fn leaf_triangles(&self, leaf: u32) -> impl Iterator<Item = [u32; 3]> {
        self.leaf_batches(leaf).flat_map(|batch| self.triangles_in(&batch.triangles)).copied()
    }

    pub(crate) fn leaf_batch_indices(&self, leaf: u32) -> &[u32] {
        let starts = &self.layout.leaf_starts[leaf as usize..];
        &self.layout.leaf_batches[starts[0] as usize..starts[1] as usize]
    }

    /// The leaves in a node's subtree.
    #[inline]
    pub fn leaves_below(&self, node: u32) -> Range<u32> {
        let node = &self.nodes[node as usize];
        node.first_leaf..self.nodes[node.skip as usize].first_leaf
    }

    /// Whether a node has no children.
    #[inline]
    pub fn is_leaf(&self, node: u32) -> bool {
        self.nodes[node as usize].skip == node + 1
    }

    /// The first node after a node's subtree.
    #[inline]
    pub fn node_after(&self, node: u32) -> u32 {
        self.nodes[node as usize].skip
    }

    /// The root of each tree.
    pub fn roots(&self) -> impl Iterator<Item = u32> {
        self.trees.iter().map(|tree| tree.root)
    }

    /// A node's children.
    pub fn children(&self, node: u32) -> impl Iterator<Item = u32> {
        self.siblings(node + 1..self.node_after(node))
    }

    fn siblings(&self, nodes: Range<u32>) -> impl Iterator<Item = u32> {
        std::iter::successors(Some(nodes.start), |&node| Some(self.node_after(node)))
            .take_while(move |&node| node < nodes.end)
    }

    /// Visits nodes depth first with their depths, a root's being 1. `enter` says whether to go below.
    pub fn visit(&self, mut enter: impl FnMut(u32, usize) -> bool) {
        fn descend(forest: &Forest, node: u32, depth: usize, enter: &mut impl FnMut(u32, usize) -> bool) {
            if enter(node, depth) {
                forest.children(node).for_each(|child| descend(forest, child, depth + 1, enter));
            }
        }
        self.roots().for_each(|root| descend(self, root, 1, &mut enter));
    }

    /// The number of nodes on the longest path from a root to a leaf.
    pub fn depth(&self) -> usize {
        let mut deepest = 0;
        self.visit(|_, depth| {
            deepest = deepest.max(depth);
            true
        });
        deepest
    }

    /// The box of all the triangles.
    pub fn bounds(&self) -> Aabb {
        self.roots().fold(Aabb::EMPTY, |all, root| all.union(&self.nodes[root as usize].bounds))
    }
}
