//! A level's objects by name: which are shown, and how much of each lies in each batch of the trees.
//!
//! A run is a stretch of the file's triangles that have one object and one material.

use super::World;
use crate::geometry::{Aabb, Triangle};
use crate::level::printable;
use crate::tree::{Batch, TreeKind};
use rayon::prelude::*;
use std::collections::HashMap;
use std::ops::Range;
use wildmatch::WildMatchPattern;

/// Names some of a level's triangles.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Name {
    /// An object, a group or a material, with `*` for any text.
    Pattern(String),
    /// Just this object.
    Object(String),
}

/// Which objects and materials are shown. The default shows everything.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Filter {
    pub hide: Vec<Name>,
    /// Unless it is empty, all else is hidden.
    pub only: Vec<Name>,
}

#[derive(Debug, thiserror::Error)]
#[error("no object or material is named '{0}'; `abtview info --json` lists them")]
pub struct UnknownName(String);

impl Filter {
    pub fn is_empty(&self) -> bool {
        self.hide.is_empty() && self.only.is_empty()
    }

    /// Fails if one of its names matches nothing.
    pub fn check(&self, world: &World) -> Result<(), UnknownName> {
        match self.hide.iter().chain(&self.only).find(|name| !name.runs(world).contains(&true)) {
            Some(Name::Pattern(name) | Name::Object(name)) => Err(UnknownName(printable(name))),
            None => Ok(()),
        }
    }
}

impl World {
    /// The same level with only what a filter shows in its trees, so that nothing else is drawn, occludes or is hit.
    pub fn filtered(&self, filter: &Filter) -> Self {
        let mut shown = vec![filter.only.is_empty(); self.parts.runs.len()];
        for (names, is_shown) in [(&filter.only, true), (&filter.hide, false)] {
            for runs in names.iter().map(|name| name.runs(self)) {
                shown.iter_mut().zip(runs).filter(|&(_, is_named)| is_named).for_each(|(shown, _)| *shown = is_shown);
            }
        }
        self.with_only(|triangle| shown[self.parts.run_of(triangle)])
    }
}

impl Name {
    /// For each run, whether this names it.
    pub(super) fn runs(&self, world: &World) -> Vec<bool> {
        let runs = world.parts.runs.iter();
        let runs = runs.map(|run| (&world.parts.objects[run.object as usize], &world.materials[run.material as usize]));
        match self {
            Self::Object(name) => runs.map(|(object, _)| object == name).collect(),
            Self::Pattern(pattern) => {
                let pattern = WildMatchPattern::<'*', '\0'>::new(pattern);
                // An OBJ's group within an object is named "object / group".
                let is_named = |object: &str| object.split(" / ").chain([object]).any(|name| pattern.matches(name));
                runs.map(|(object, material)| is_named(object) || pattern.matches(&material.name)).collect()
            }
        }
    }
}

/// Every face under one name, wherever it is in the file.
#[derive(Clone, Debug)]
pub struct Object {
    pub name: String,
    pub triangles: usize,
    pub bounds: Aabb,
}

/// One object's triangles of one material: a draw call of an engine that does not batch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Submesh {
    pub object: usize,
    pub material: usize,
}

/// The triangles of one submesh that lie in one batch of a tree.
#[derive(Clone, Copy, Debug)]
pub struct Share {
    /// An index into [`Inventory::parts`].
    pub part: u32,
    pub triangles: u32,
    pub area: f32,
    pub bounds: Aabb,
}

/// Tells which objects a draw is made of.
pub struct Inventory {
    /// In the order of the file.
    pub objects: Vec<Object>,
    pub parts: Vec<Submesh>,
    /// In the order of the batches.
    pub shares: Vec<Share>,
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

    /// Where in `shares` the whole batches of a draw are.
    pub fn shares_in(&self, triangles: &Range<u32>) -> Range<usize> {
        let first_from = |triangle: u32| self.batch_starts.partition_point(|&start| start < triangle);
        first_from(triangles.start)..first_from(triangles.end)
    }

    /// Lists the objects and their submeshes, and returns the index of each run's submesh.
    fn number_parts(&mut self, world: &World) -> Vec<u32> {
        let (mut by_name, mut by_pair) = (HashMap::new(), HashMap::new());
        let runs = world.parts.runs.iter().map(|run| {
            let name = Some(&*world.parts.objects[run.object as usize]).filter(|name| !name.is_empty());
            let name = name.unwrap_or("(unnamed)");
            let object = *by_name.entry(name).or_insert_with(|| {
                self.objects.push(Object { name: name.into(), triangles: 0, bounds: Aabb::EMPTY });
                self.objects.len() - 1
            });
            let part = Submesh { object, material: run.material as usize };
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
