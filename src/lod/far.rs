//! Far copies, which games call HLOD, and the choice among them for a view.
//!
//! A far copy is one mesh in vertex colours that stands for all below a node, across materials and placements. So what
//! a far view costs follows its pixels, and not the number of things in it.

use super::boxes::{BoxBuilder, MeshBox};
use super::build::{MAX_EXPONENT, exponent_of};
use super::far_source::{FarPart, FarSource, LeafInZone, PartTree, Zones};
use super::hierarchy::{Copies, Hierarchy, MeshCopies, NO_COPY, StandIn, Tolerance, triangles_of};
use super::weld::WeldBuilder;
use crate::slim::{SlimSort, par_map};
use crate::tree::{Forest, PlacementTree, TreeKind};
use crate::visibility::BitSet;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Weak};

/// The triangles in a leaf of a far copy's tree. They are a few pixels each.
const LEAF_SIZE: u32 = 256;

/// The part of [`FarCopies`] that is slow to make, and so is cached.
pub struct FarMeshes {
    pub copies: MeshCopies,
    pub tree: PartTree,
    pub zones: Vec<Vec<LeafInZone>>,
}

pub struct FarCopies {
    /// Its proxies' nodes are those of `tree`.
    pub hierarchy: Hierarchy,
    tree: PartTree,
    /// For each leaf of `tree`, the exact triangles of the placements before it.
    placed_before: Vec<usize>,
    /// What is in each zone, by falling `least_error`.
    zones: Vec<Vec<LeafInZone>>,
    /// For each node of `tree`, the greatest `least_error` below it.
    greatest_errors: Vec<f32>,
    /// The placements that are in no copy.
    near_placements: BitSet,
    least_error: f32,
    /// What was shown when they were made.
    made_for: Arc<PlacementTree>,
}

impl FarMeshes {
    /// `merged` has the merged mesh's simplified copies, which a far copy must beat.
    pub fn new(source: &FarSource, merged: &Hierarchy, is_cancelled: &AtomicBool) -> Self {
        let (trees, zones) = (source.trees, Zones::new(source));
        let meshes = par_map(0..trees.meshes().len() as u32, |mesh| (mesh > 0).then(|| MeshBox::new(source, mesh))?);

        // Placements of one size get a tree of their own, so that grass need not wait until the houses are boxes too.
        let placements = (0..trees.placements().len() as u32).filter_map(|leaf| {
            let placement = trees.placed_at(leaf).placement;
            let error = meshes[placement.mesh() as usize].as_ref().filter(|_| !placement.is_hidden())?.error(placement);
            Some((FarPart::Placement(leaf), size_class(error)))
        });
        let all_zones = (0..zones.contents.len() as u32).map(|zone| (FarPart::Zone(zone), 0));
        let (parts, classes): (Vec<FarPart>, Vec<u32>) = all_zones.chain(placements).unzip();
        let boxes = parts.iter().map(|&part| match part {
            FarPart::Zone(zone) => *zones.mesh.forest.leaf_bounds(zone),
            FarPart::Placement(leaf) => *trees.forest().leaf_bounds(leaf),
        });
        let over_parts = Forest::over_boxes(TreeKind::Abt, boxes, &classes);
        let parts = over_parts.sources().iter().map(|&source| parts[source as usize]).collect();
        let tree = PartTree { forest: over_parts, parts };

        let copies = par_map(tree.forest.roots(), |root| match tree.parts_below(root)[0] {
            FarPart::Zone(_) => WeldBuilder::copies(source, &tree, &zones, merged, is_cancelled),
            FarPart::Placement(_) => BoxBuilder { source, tree: &tree, meshes: &meshes, is_cancelled }.copies(root),
        });
        let (copies, mut zones) = (Copies::join(copies), { zones }.contents);
        zones.iter_mut().for_each(|parts| parts.slim_sort_by(|a, b| b.least_error.total_cmp(&a.least_error)));
        Self { copies: copies.with_trees(LEAF_SIZE), tree, zones }
    }
}

/// One for each factor of 8, from 1 up. The zones have class 0.
fn size_class(error: f32) -> u32 {
    (exponent_of(error) + MAX_EXPONENT) as u32 / 3 + 1
}

impl FarCopies {
    pub(super) fn new(FarMeshes { copies, tree, zones }: FarMeshes, trees: &Arc<PlacementTree>) -> Self {
        let hierarchy = copies.hierarchy;
        let (mut near_placements, mut placed_before) = (BitSet::full(trees.placements().len()), vec![0]);
        for (index, &part) in tree.parts.iter().enumerate() {
            placed_before.push(placed_before[index]);
            if let FarPart::Placement(leaf) = part {
                near_placements.remove(leaf);
                placed_before[index + 1] += trees.placed_at(leaf).mesh.forest.triangles().len();
            }
        }
        let least_error = hierarchy.proxies.iter().map(|proxy| proxy.error).fold(f32::INFINITY, f32::min);
        let mut greatest_errors = vec![NO_COPY; tree.forest.nodes().len()];
        for node in (0..greatest_errors.len() as u32).rev() {
            greatest_errors[node as usize] = match *tree.parts_below(node) {
                [FarPart::Zone(zone)] => zones[zone as usize][0].least_error,
                _ => tree.forest.children(node).map(|child| greatest_errors[child as usize]).fold(NO_COPY, f32::max),
            };
        }
        let made_for = trees.clone();
        Self { hierarchy, tree, placed_before, zones, greatest_errors, near_placements, least_error, made_for }
    }

    /// What one of a [`FarCut`]'s stand-ins replaces.
    pub fn parts_of(&self, StandIn { exact, .. }: &StandIn) -> &[FarPart] {
        &self.tree.parts[exact.start as usize..exact.end as usize]
    }

    /// The merged mesh's leaves that have triangles in a zone.
    pub fn leaves_in(&self, zone: u32) -> impl Iterator<Item = u32> {
        self.zones[zone as usize].iter().map(|part| part.leaf)
    }

    /// Takes the coarsest copies that are within the tolerance. `trees` may have more hidden than when they were made.
    pub(super) fn cut(&self, trees: &Arc<PlacementTree>, tolerance: Tolerance, cut: &mut FarCut) {
        if cut.stale_for.as_ptr() != Arc::as_ptr(trees) {
            cut.stale_for = Arc::downgrade(trees);
            self.find_stale(trees, &mut cut.stale);
        }
        let FarCut { leaves, stand_ins, ends, near_placements, stale, .. } = cut;
        leaves.reset(self.hierarchy.mesh.forest.leaf_count());
        stand_ins.clear();
        ends.clear();
        near_placements.clone_from(&self.near_placements);
        let forest = &self.tree.forest;
        forest.visit(|node, _| {
            let (bounds, below) = (&forest.nodes()[node as usize].bounds, forest.leaves_below(node));
            if tolerance.leaves_out(bounds) {
                return false;
            }
            let allowed = tolerance.within(bounds);
            let copy = self.hierarchy.proxies_of(node).iter().rfind(|proxy| proxy.error <= allowed);
            if let Some(copy) = copy.filter(|_| !stale.any_in(below.clone())) {
                leaves.insert_range(copy.leaves.clone());
                stand_ins.push(StandIn { simplified: copy.leaves.clone(), exact: below });
                ends.push(CutEnd { node, error: copy.error });
                return false;
            }
            let at_far_side = allowed + tolerance.per_distance * bounds.size().length();
            if at_far_side >= self.least_error && self.hierarchy.has_proxies_below(forest, node) {
                return true;
            }
            ends.push(CutEnd { node, error: NO_COPY });
            for &part in self.tree.parts_below(node) {
                let FarPart::Placement(leaf) = part else { break };
                near_placements.insert(leaf);
            }
            false
        });
        let own = &self.hierarchy.mesh.forest;
        cut.triangles = cut.stand_ins.iter().map(|stand_in| triangles_of(own, &stand_in.simplified).len()).sum();
        let placed = |StandIn { exact, .. }: &StandIn| {
            self.placed_before[exact.end as usize] - self.placed_before[exact.start as usize]
        };
        cut.replaced_placed_triangles = cut.stand_ins.iter().map(placed).sum();
        cut.replaces_leaves =
            cut.stand_ins.first().is_some_and(|first| matches!(self.parts_of(first)[0], FarPart::Zone(_)));
        if cut.replaces_leaves {
            // A leaf with any triangle that is in no copy is drawn whole, and the overlap does no harm.
            cut.near_leaves.reset(trees.merged().forest.leaf_count());
            cut.ends.iter().for_each(|end| self.add_left_out(end.node, end.error, &mut cut.near_leaves));
        }
    }

    /// The merged mesh's leaves with triangles below a node that a copy of this error leaves out.
    fn add_left_out(&self, node: u32, error: f32, leaves: &mut BitSet) {
        if self.greatest_errors[node as usize] <= error {
            return;
        }
        if let [FarPart::Zone(zone)] = *self.tree.parts_below(node) {
            let left_out = self.zones[zone as usize].iter().take_while(|part| part.least_error > error);
            left_out.for_each(|part| leaves.insert(part.leaf));
        }
        self.tree.forest.children(node).for_each(|child| self.add_left_out(child, error, leaves));
    }

    /// The parts that no longer are what the copies show.
    fn find_stale(&self, trees: &PlacementTree, stale: &mut BitSet) {
        stale.reset(self.tree.parts.len());
        for (index, &part) in (0..).zip(&self.tree.parts) {
            let [old, new] = [&*self.made_for, trees].map(|trees| match part {
                FarPart::Zone(_) => trees.placed(None),
                FarPart::Placement(leaf) => trees.placed_at(leaf),
            });
            if new.placement.is_hidden() || !Arc::ptr_eq(&old.mesh.forest, &new.mesh.forest) {
                stale.insert(index);
            }
        }
    }
}

/// The far copies that a view takes, and what they leave to be drawn in other ways.
#[derive(Default)]
pub struct FarCut {
    /// Leaves of the far copies' own forest.
    pub leaves: BitSet,
    pub stand_ins: Vec<StandIn>,
    pub triangles: usize,
    /// The exact triangles of the placements that they replace.
    pub replaced_placed_triangles: usize,
    ends: Vec<CutEnd>,
    replaces_leaves: bool,
    near_leaves: BitSet,
    near_placements: BitSet,
    stale: BitSet,
    stale_for: Weak<PlacementTree>,
}

impl FarCut {
    /// The merged mesh's leaves that no far copy replaces. `None` is all.
    pub(super) fn near_leaves(&self) -> Option<&BitSet> {
        Some(&self.near_leaves).filter(|_| self.replaces_leaves)
    }

    /// The same for the tree over the placements.
    pub fn near_placements(&self) -> Option<&BitSet> {
        Some(&self.near_placements).filter(|_| self.replaced_placed_triangles > 0)
    }
}

/// A node at which a cut stops, and the error of its copy.
struct CutEnd {
    node: u32,
    error: f32,
}
