//! Which of a level's trees the overlays show.

use crate::geometry::Aabb;
use crate::tree::{Forest, PlacementTree, TreeKind};
use crate::world::World;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ShownTree {
    #[default]
    All,
    /// One material group's in the merged mesh. An octree has them all, and shows the nodes that have this one.
    Material(u32),
    /// The one over the placements.
    Placements,
}

impl ShownTree {
    pub fn name(self, world: &World) -> String {
        match self {
            Self::All => "all materials".into(),
            Self::Material(group) => world.group_name(group as usize).into(),
            Self::Placements => "the placements".into(),
        }
    }

    /// Whether it has a node of the merged mesh's trees.
    pub(super) fn has_node(self, forest: &Forest, node: u32) -> bool {
        let Self::Material(group) = self else { return self == Self::All };
        let leaves = forest.leaves_below(node).take(if forest.kind() == TreeKind::Abt { 1 } else { usize::MAX });
        leaves.flat_map(|leaf| forest.leaf_batches(leaf)).any(|batch| batch.material == group)
    }

    pub(super) fn has_placements(self) -> bool {
        !matches!(self, Self::Material(_))
    }

    /// Its boxes at one depth, or the leaves where it ends sooner.
    pub fn boxes(self, trees: &PlacementTree, depth: usize) -> Vec<Aabb> {
        let mut boxes = Vec::new();
        for (forest, is_merged) in [(&trees.merged().forest, true), (trees.forest(), false)] {
            forest.visit(|node, own_depth| {
                let is_shown = if is_merged { self.has_node(forest, node) } else { self.has_placements() };
                let is_last = own_depth == depth || forest.is_leaf(node);
                boxes.extend((is_shown && is_last).then_some(forest.nodes()[node as usize].bounds));
                is_shown && !is_last
            });
        }
        boxes
    }
}
