//! A level's objects, and how much of each lies in each batch of the trees.

use super::World;
use super::outline::Outline;
use crate::geometry::{Aabb, Triangle};
use crate::tree::{Batch, PlacedMesh, PlacementTree, TreeKind, TreeMesh};
use rayon::prelude::*;
use std::collections::HashMap;
use std::ops::Range;

/// Every face under one name, wherever it is in the file.
#[derive(Clone, Debug)]
pub struct Object {
    pub name: String,
    pub triangles: usize,
}

/// One object's triangles of one material: a draw call of an engine that does not batch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Submesh {
    pub object: usize,
    pub material: usize,
}

/// The triangles of one submesh that lie in one batch of a mesh's trees. Its sizes are in that mesh's space.
#[derive(Clone, Copy, Debug)]
pub struct Share {
    /// Which of the mesh's runs it is of; see [`Inventory::part_of`].
    run: u32,
    /// The first triangle of its batch.
    batch_start: u32,
    pub triangles: u32,
    pub area: f32,
    pub bounds: Aabb,
}

/// Tells which objects a draw is made of.
pub struct Inventory {
    /// In the order of the file.
    pub objects: Vec<Object>,
    pub parts: Vec<Submesh>,
    /// For each mesh, in the order of its batches.
    shares: Vec<Vec<Share>>,
    /// The part of each of the merged mesh's runs, and then of each run of each node that is instanced.
    part_of_run: Vec<u32>,
    /// For each placement, where its node's runs start in `part_of_run`.
    first_run: Vec<u32>,
}

impl Inventory {
    pub fn new(world: &World, tree: TreeKind) -> Self {
        let (trees, outline) = (world.trees(tree), &*world.outline);
        let shares = trees.meshes().par_iter().enumerate().map(|(index, mesh)| {
            mesh.forest.batches().par_iter().flat_map_iter(|batch| shares_of(outline, index, mesh, batch)).collect()
        });
        let (objects, parts, part_of_run) = Default::default();
        let first_run = vec![0; trees.placements().len()];
        let mut inventory = Self { objects, parts, shares: shares.collect(), part_of_run, first_run };
        inventory.number_parts(outline);
        for share in &inventory.shares[0] {
            let object = inventory.parts[inventory.part_of(None, share)].object;
            inventory.objects[object].triangles += share.triangles as usize;
        }
        for (index, placement) in (0..).zip(trees.placements()).filter(|(_, placement)| !placement.is_hidden()) {
            let object = inventory.object_of(index);
            inventory.objects[object].triangles += trees.meshes()[placement.mesh() as usize].forest.triangles().len();
        }
        inventory
    }

    pub fn shares(&self, placed: PlacedMesh) -> &[Share] {
        &self.shares[placed.placement.mesh() as usize]
    }

    /// Where in a mesh's [`shares`](Self::shares) the whole batches of a draw are.
    pub fn shares_in(&self, placed: PlacedMesh, triangles: &Range<u32>) -> Range<usize> {
        let first_from = |triangle: u32| self.shares(placed).partition_point(|share| share.batch_start < triangle);
        first_from(triangles.start)..first_from(triangles.end)
    }

    /// An index into [`parts`](Self::parts), for a share of a placement's mesh or of the merged one.
    pub fn part_of(&self, placement: Option<u32>, share: &Share) -> usize {
        let first = placement.map_or(0, |placement| self.first_run[placement as usize]);
        self.part_of_run[(first + share.run) as usize] as usize
    }

    /// The tight box of each object.
    pub fn object_bounds(&self, trees: &PlacementTree) -> Vec<Aabb> {
        let mut all = vec![Aabb::EMPTY; self.objects.len()];
        let mut add = |object: usize, bounds: &Aabb| all[object] = all[object].union(bounds);
        self.shares[0].iter().for_each(|share| add(self.parts[self.part_of(None, share)].object, &share.bounds));
        let placements: Vec<u32> = (0..trees.placements().len() as u32).collect();
        let placed = placements.par_chunk_by(|&a, &b| self.object_of(a) == self.object_of(b)).map(|alike| {
            let mut bounds = Aabb::EMPTY;
            alike.iter().for_each(|&index| trees.placed(Some(index)).enclose(&mut bounds));
            (self.object_of(alike[0]), bounds)
        });
        placed.collect::<Vec<_>>().iter().for_each(|(object, bounds)| add(*object, bounds));
        all
    }

    fn object_of(&self, placement: u32) -> usize {
        self.parts[self.part_of_run[self.first_run[placement as usize] as usize] as usize].object
    }

    /// Lists the objects and their submeshes in the file's order.
    fn number_parts(&mut self, outline: &Outline) {
        let (mut by_name, mut by_pair, mut instanced) = (HashMap::new(), HashMap::new(), Vec::new());
        for span in outline.spans() {
            let node = span.placements.as_ref().map_or(span.run.node as usize, |all| outline.node_of(all.start));
            let name = Some(&*outline.names[node]).filter(|name| !name.is_empty()).unwrap_or("(unnamed)");
            let object = *by_name.entry(name).or_insert_with(|| {
                self.objects.push(Object { name: name.into(), triangles: 0 });
                self.objects.len() - 1
            });
            let part = Submesh { object, material: span.run.material as usize };
            let part = *by_pair.entry(part).or_insert_with(|| {
                self.parts.push(part);
                self.parts.len() as u32 - 1
            });
            let Some(Range { start, end }) = span.placements else {
                self.part_of_run.push(part);
                continue;
            };
            if span.run.triangles.start == 0 {
                self.first_run[start as usize..end as usize].fill((outline.runs(0).len() + instanced.len()) as u32);
            }
            instanced.push(part);
        }
        self.part_of_run.extend(instanced);
    }
}

fn shares_of(outline: &Outline, index: usize, mesh: &TreeMesh, batch: &Batch) -> Vec<Share> {
    let (runs, mut shares) = (outline.runs(index), Vec::<Share>::new());
    let submesh = |run: u32| (runs[run as usize].node, runs[run as usize].material);
    for triangle in batch.triangles.clone().map(|triangle| triangle as usize) {
        let run = outline.run_index(index, mesh.forest.sources()[triangle]) as u32;
        let place = shares.iter().rposition(|share| submesh(share.run) == submesh(run)).unwrap_or_else(|| {
            shares.push(Share {
                run,
                batch_start: batch.triangles.start,
                triangles: 0,
                area: 0.0,
                bounds: Aabb::EMPTY,
            });
            shares.len() - 1
        });
        let (share, triangle) =
            (&mut shares[place], Triangle::indexed(&mesh.positions, mesh.forest.triangles()[triangle]));
        share.triangles += 1;
        share.area += triangle.area() as f32;
        share.bounds = share.bounds.union(&triangle.bounds());
    }
    shares
}
