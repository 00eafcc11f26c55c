//! A level's objects, and whose triangles each batch of its trees holds.

use super::World;
use crate::geometry::{Aabb, Triangle};
use crate::tree::{Batch, TreeKind};
use rayon::prelude::*;
use std::collections::HashMap;
use std::ops::Range;

/// Every face under one name, wherever it is in the file.
#[derive(Clone, Debug)]
pub struct Object {
    pub name: String,
    pub triangles: usize,
    pub bounds: Aabb,
}

/// One object's triangles of one material: a draw call of an engine that does not batch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Part {
    pub object: usize,
    pub material: usize,
}

/// One part's triangles in one batch.
#[derive(Clone, Copy, Debug)]
pub struct Share {
    pub part: u32,
    pub triangles: u32,
    pub area: f32,
    pub bounds: Aabb,
}

pub struct Inventory {
    /// In the order of the file.
    pub objects: Vec<Object>,
    pub parts: Vec<Part>,
    /// In the order of the batches.
    shares: Vec<Share>,
    /// For each share, the first triangle of its batch.
    batch_starts: Vec<u32>,
}

impl Inventory {
    pub fn new(world: &World, tree: TreeKind) -> Self {
        let mut inventory =
            Self { objects: Vec::new(), parts: Vec::new(), shares: Vec::new(), batch_starts: Vec::new() };
        let part_of_run = inventory.number_parts(world);
        let batches = world.forest(tree).batches();
        let shares: Vec<Vec<Share>> =
            batches.par_iter().map(|batch| shares_of(world, tree, batch, &part_of_run)).collect();
        for (batch, shares) in batches.iter().zip(shares) {
            for share in shares {
                let object = &mut inventory.objects[inventory.parts[share.part as usize].object];
                object.triangles += share.triangles as usize;
                object.bounds = object.bounds.union(&share.bounds);
                inventory.shares.push(share);
                inventory.batch_starts.push(batch.triangles.start);
            }
        }
        inventory
    }

    /// The shares of the whole batches that make up a draw.
    pub fn shares_in(&self, triangles: &Range<u32>) -> &[Share] {
        let first_from = |triangle: u32| self.batch_starts.partition_point(|&start| start < triangle);
        &self.shares[first_from(triangles.start)..first_from(triangles.end)]
    }

    /// Makes the objects and the parts, and returns the part of each run of the file's triangles.
    fn number_parts(&mut self, world: &World) -> Vec<u32> {
        let (mut by_name, mut by_pair) = (HashMap::new(), HashMap::new());
        let runs = world.parts.runs.iter().map(|run| {
            let name = Some(&*world.parts.objects[run.object as usize]).filter(|name| !name.is_empty());
            let name = name.unwrap_or("(unnamed)");
            let object = *by_name.entry(name).or_insert_with(|| {
                self.objects.push(Object { name: name.into(), triangles: 0, bounds: Aabb::EMPTY });
                self.objects.len() - 1
            });
            let part = Part { object, material: run.material as usize };
            *by_pair.entry(part).or_insert_with(|| {
                self.parts.push(part);
                self.parts.len() as u32 - 1
            })
        });
        runs.collect()
    }
}

fn shares_of(world: &World, tree: TreeKind, batch: &Batch, part_of_run: &[u32]) -> Vec<Share> {
    let (forest, mut shares) = (world.forest(tree), Vec::<Share>::new());
    for index in batch.triangles.clone().map(|index| index as usize) {
        let part = part_of_run[world.parts.run_of(forest.sources()[index])];
        let place = shares.iter().rposition(|share| share.part == part).unwrap_or_else(|| {
            shares.push(Share { part, triangles: 0, area: 0.0, bounds: Aabb::EMPTY });
            shares.len() - 1
        });
        let (share, triangle) = (&mut shares[place], Triangle::indexed(&world.positions, forest.triangles()[index]));
        share.triangles += 1;
        share.area += triangle.area() as f32;
        share.bounds = share.bounds.union(&triangle.bounds());
    }
    shares
}
