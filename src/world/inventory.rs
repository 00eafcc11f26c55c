//! What a level shows, as an engine would list it: meshes, their placements and the parts of those, and how much of
//! each part lies in each batch of the trees.

use super::World;
use super::outline::Outline;
use crate::geometry::{Aabb, Triangle};
use crate::slim::{SlimSort, par_map};
use crate::tree::{Batch, PlacedMesh, PlacementTree, TreeKind, TreeMesh};
use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

/// Tells what a draw is made of. Whatever is hidden has no triangles here.
#[derive(Default)]
pub struct Inventory {
    /// In the order of the file.
    pub objects: Vec<Object>,
    /// In the order of the outline's.
    pub meshes: Vec<ListedMesh>,
    /// The instanced ones, as the trees number them, and then those that were copied.
    pub placements: Vec<ListedPlacement>,
    pub parts: Vec<ListedPart>,
    /// For each stored mesh, in the order of its batches.
    shares: Vec<Vec<Share>>,
}

/// Every face under one name, wherever it is in the file.
#[derive(Clone, Debug)]
pub struct Object {
    pub name: String,
    pub triangles: usize,
    /// That of its first node.
    pub mesh: usize,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct ListedMesh {
    pub placements: usize,
    /// Of one placement.
    pub triangles: usize,
    pub materials: usize,
}

#[derive(Clone, Debug)]
pub struct ListedPlacement {
    pub mesh: u32,
    pub object: u32,
    pub parts: Range<u32>,
    pub triangles: u32,
    pub area: f32,
    pub bounds: Aabb,
}

/// One placement's triangles of one material: a draw call of an engine that does not batch.
#[derive(Clone, Copy, Debug)]
pub struct ListedPart {
    pub placement: u32,
    pub material: u32,
    pub triangles: u32,
}

/// The triangles of one part that lie in one batch of a mesh's trees. Its sizes are in that mesh's space.
#[derive(Clone, Copy, Debug)]
pub struct Share {
    owner: ShareOwner,
    /// An index into [`Inventory::parts`]. In an instanced mesh, it counts from a placement's first.
    pub part: u32,
    /// The first triangle of its batch.
    batch_start: u32,
    pub triangles: u32,
    pub area: f32,
    pub bounds: Aabb,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct ShareOwner {
    /// Among those that were copied into the merged mesh; 0 in any other.
    placement: u32,
    material: u32,
}

impl Inventory {
    pub fn new(world: &World, tree: TreeKind) -> Self {
        let (trees, outline) = (world.trees(tree), &*world.outline);
        let of_mesh = |(index, mesh): (usize, &TreeMesh)| {
            let of_batches = par_map(mesh.forest.batches(), |batch| shares_of(outline, index, mesh, batch));
            let mut shares: Vec<Share> = of_batches.into_iter().flatten().collect();
            let wholes = number_parts(&mut shares);
            (shares, wholes)
        };
        let (shares, wholes): (Vec<_>, Vec<_>) =
            par_map(trees.meshes().iter().enumerate(), of_mesh).into_iter().unzip();
        let meshes = vec![ListedMesh::default(); outline.meshes.len()];
        let mut inventory = Self { meshes, shares, ..Self::default() };
        inventory.list_placements(outline, trees, &wholes);
        inventory
    }

    /// `wholes` has the parts of each stored mesh.
    fn list_placements(&mut self, outline: &Outline, trees: &PlacementTree, wholes: &[Vec<Share>]) {
        let instanced = trees.placements().len() as u32;
        let part = |placement, whole: &Share| ListedPart {
            placement,
            material: whole.owner.material,
            triangles: whole.triangles,
        };
        self.parts = wholes[0].iter().map(|whole| part(instanced + whole.owner.placement, whole)).collect();
        let (mut by_name, mut copied) = (HashMap::new(), Vec::new());
        for (node, name) in outline.nodes.iter().zip(&outline.names) {
            let Some(mesh) = node.mesh else { continue };
            let name = if name.is_empty() { "(unnamed)" } else { name };
            let object = *by_name.entry(name).or_insert_with(|| {
                self.objects.push(Object { name: name.into(), triangles: 0, mesh: mesh as usize });
                self.objects.len() as u32 - 1
            });
            for index in node.placements.clone() {
                let listed = |parts: Range<usize>, own: &[Share]| ListedPlacement {
                    mesh,
                    object,
                    parts: parts.start as u32..parts.end as u32,
                    triangles: own.iter().map(|whole| whole.triangles).sum(),
                    area: own.iter().map(|whole| whole.area).sum(),
                    bounds: own.iter().fold(Aabb::EMPTY, |all, whole| all.union(&whole.bounds)),
                };
                if outline.stored_in(node) == 0 {
                    let first_of = |placement| wholes[0].partition_point(|whole| whole.owner.placement < placement);
                    let parts = first_of(index)..first_of(index + 1);
                    copied.push((index, listed(parts.clone(), &wholes[0][parts])));
                    continue;
                }
                let (placement, first) = (&trees.placements()[index as usize], self.parts.len());
                let own = if placement.is_hidden() { &[] } else { &wholes[placement.mesh() as usize][..] };
                self.parts.extend(own.iter().map(|whole| part(index, whole)));
                let unplaced = listed(first..self.parts.len(), own);
                let area = unplaced.area * placement.largest_scale().powi(2);
                self.placements.push(ListedPlacement { area, bounds: *trees.bounds(index), ..unplaced });
            }
        }
        copied.slim_sort_by_key(|&(index, _)| index);
        self.placements.extend(copied.into_iter().map(|(_, placement)| placement));
        for placement in self.placements.iter().filter(|placement| placement.triangles > 0) {
            self.objects[placement.object as usize].triangles += placement.triangles as usize;
            let mesh = &mut self.meshes[placement.mesh as usize];
            mesh.placements += 1;
            mesh.triangles = mesh.triangles.max(placement.triangles as usize);
            mesh.materials = mesh.materials.max(placement.parts.len());
        }
    }

    /// Those of a stored mesh, of which the merged one is the first.
    pub fn shares(&self, mesh: u32) -> &[Share] {
        &self.shares[mesh as usize]
    }

    /// Where in a mesh's [`shares`](Self::shares) the whole batches of a draw are.
    pub fn shares_in(&self, mesh: u32, triangles: &Range<u32>) -> Range<usize> {
        let first_from = |triangle: u32| self.shares(mesh).partition_point(|share| share.batch_start < triangle);
        first_from(triangles.start)..first_from(triangles.end)
    }

    /// The triangles of each of the level's materials.
    pub fn material_triangles(&self, world: &World) -> Vec<usize> {
        let mut counts = vec![0; world.materials.len()];
        self.parts.iter().for_each(|part| counts[part.material as usize] += part.triangles as usize);
        counts
    }

    /// The tight box of each object.
    pub fn object_bounds(&self, trees: &PlacementTree) -> Vec<Aabb> {
        let (instanced, copied) = self.placements.split_at(trees.placements().len());
        let object_of = |index: u32| instanced[index as usize].object;
        let shown: Vec<u32> =
            (0..).zip(instanced).filter(|(_, one)| one.triangles > 0).map(|(index, _)| index).collect();
        let placed = par_map(shown.chunk_by(|&a, &b| object_of(a) == object_of(b)), |alike| {
            let mut bounds = Aabb::EMPTY;
            alike.iter().for_each(|&index| PlacedMesh::enclose(&trees.placed(Some(index)), &mut bounds));
            (object_of(alike[0]), bounds)
        });
        let mut all = vec![Aabb::EMPTY; self.objects.len()];
        for (object, bounds) in copied.iter().map(|one| (one.object, one.bounds)).chain(placed) {
            all[object as usize] = all[object as usize].union(&bounds);
        }
        all
    }
}

impl Share {
    fn add(&mut self, other: &Self) {
        self.triangles += other.triangles;
        self.area += other.area;
        self.bounds = self.bounds.union(&other.bounds);
    }
}

fn shares_of(outline: &Outline, index: usize, mesh: &TreeMesh, batch: &Batch) -> Vec<Share> {
    let mut shares = Vec::<Share>::new();
    for triangle in batch.triangles.clone().map(|triangle| triangle as usize) {
        let source = mesh.forest.sources()[triangle];
        let run = &outline.runs(index)[outline.run_index(index, source)];
        let placement = if index == 0 { outline.copy_at(run, source).placement } else { 0 };
        let triangle = Triangle::indexed(&mesh.positions, mesh.forest.triangles()[triangle]);
        let one = Share {
            owner: ShareOwner { placement, material: run.material },
            part: 0,
            batch_start: batch.triangles.start,
            triangles: 1,
            area: triangle.area() as f32,
            bounds: triangle.bounds(),
        };
        match shares.iter_mut().rfind(|share| share.owner == one.owner) {
            Some(share) => share.add(&one),
            None => shares.push(one),
        }
    }
    shares
}

/// Numbers the parts of a mesh's shares, and returns the sum of each part's.
fn number_parts(shares: &mut [Share]) -> Vec<Share> {
    let mut wholes = BTreeMap::<ShareOwner, Share>::new();
    for share in &*shares {
        wholes.entry(share.owner).and_modify(|whole| whole.add(share)).or_insert(*share);
    }
    let wholes = Vec::from_iter(wholes.into_values());
    shares.iter_mut().for_each(|share| share.part = wholes.partition_point(|whole| whole.owner < share.owner) as u32);
    wholes
}
