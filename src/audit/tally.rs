//! Counting what one view draws of each mesh, object and material.

use crate::camera::View;
use crate::geometry::Aabb;
use crate::tree::PlacementTree;
use crate::world::{Inventory, LevelCuller, Share};
use std::ops::AddAssign;

/// What a view draws of one mesh, object or material, or of all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DrawnCounts {
    pub triangles: usize,
    /// The triangles of leaves whose average triangle would cover less than a pixel, even when seen face on.
    pub subpixel: usize,
    pub parts: usize,
    /// Those with a triangle drawn, and all the triangles that they have.
    pub placements: usize,
    pub mesh_triangles: usize,
}

impl AddAssign for DrawnCounts {
    fn add_assign(&mut self, other: Self) {
        self.triangles += other.triangles;
        self.subpixel += other.subpixel;
        self.parts += other.parts;
        self.placements += other.placements;
        self.mesh_triangles += other.mesh_triangles;
    }
}

/// Counts for a few of many things. Clearing and reading it cost only as much as those few.
#[derive(Default)]
pub struct Tally {
    /// For each thing, its place in `drawn` from 1, or else 0.
    places: Vec<u32>,
    pub drawn: Vec<(usize, DrawnCounts)>,
}

impl Tally {
    fn clear(&mut self) {
        self.drawn.drain(..).for_each(|(index, _)| self.places[index] = 0);
    }

    fn add(&mut self, index: u32, counts: DrawnCounts) {
        let index = index as usize;
        self.places.resize(self.places.len().max(index + 1), 0);
        match self.places[index] {
            0 => {
                self.drawn.push((index, counts));
                self.places[index] = self.drawn.len() as u32;
            }
            place => self.drawn[place as usize - 1].1 += counts,
        }
    }

    /// The most triangles first.
    pub fn ranked(&self) -> Vec<(usize, DrawnCounts)> {
        let mut drawn = self.drawn.clone();
        drawn.sort_unstable_by_key(|&(index, counts)| (std::cmp::Reverse(counts.triangles), index));
        drawn
    }
}

#[derive(Default)]
pub struct ViewTally {
    pub all: DrawnCounts,
    pub meshes: Tally,
    pub objects: Tally,
    pub materials: Tally,
    is_part_drawn: Vec<bool>,
    pub(super) is_placement_drawn: Vec<bool>,
}

impl ViewTally {
    pub(super) fn count(&mut self, inventory: &Inventory, trees: &PlacementTree, culler: &LevelCuller, view: &View) {
        self.all = DrawnCounts::default();
        [&mut self.meshes, &mut self.objects, &mut self.materials].into_iter().for_each(Tally::clear);
        (self.is_part_drawn, self.is_placement_drawn) =
            (vec![false; inventory.parts.len()], vec![false; inventory.placements.len()]);
        // A triangle of this area or less covers no pixel there.
        let pixel_area = |bounds: &Aabb| bounds.distance_squared(view.eye()) / view.focal_length().powi(2);
        let mean_area = |share: &Share| share.area / share.triangles as f32;

        for draw in culler.merged.list().draws() {
            for share in &inventory.shares(0)[inventory.shares_in(0, &draw.triangles)] {
                let subpixel = if mean_area(share) < pixel_area(&share.bounds) { share.triangles } else { 0 };
                self.add(inventory, share.part, share.triangles, subpixel);
            }
        }
        let list = culler.placed.list();
        for draw in list.draws() {
            // A draw may have thousands of placements, so its shares are sorted and summed once for them all.
            let mut shares = inventory.shares(draw.mesh)[inventory.shares_in(draw.mesh, &draw.triangles)].to_vec();
            shares.sort_unstable_by(|a, b| a.part.cmp(&b.part).then(mean_area(a).total_cmp(&mean_area(b))));
            for shares in shares.chunk_by(|a, b| a.part == b.part) {
                let mut before = vec![0];
                shares.iter().for_each(|share| before.push(before[before.len() - 1] + share.triangles));
                for &index in list.placements_of(draw) {
                    let listed = &inventory.placements[index as usize];
                    let least = pixel_area(&listed.bounds) / trees.placements()[index as usize].largest_scale().powi(2);
                    let subpixel = before[shares.partition_point(|share| mean_area(share) < least)];
                    self.add(inventory, listed.parts.start + shares[0].part, before[shares.len()], subpixel);
                }
            }
        }
    }

    fn add(&mut self, inventory: &Inventory, part: u32, triangles: u32, subpixel: u32) {
        let is_new = |is_drawn: &mut bool| usize::from(!std::mem::replace(is_drawn, true));
        let (parts, part) = (is_new(&mut self.is_part_drawn[part as usize]), inventory.parts[part as usize]);
        let placements = is_new(&mut self.is_placement_drawn[part.placement as usize]);
        let placement = &inventory.placements[part.placement as usize];
        let (triangles, subpixel, mesh_triangles) =
            (triangles as usize, subpixel as usize, placements * placement.triangles as usize);
        let counts = DrawnCounts { triangles, subpixel, parts, placements, mesh_triangles };
        self.all += counts;
        self.meshes.add(placement.mesh, counts);
        self.objects.add(placement.object, counts);
        self.materials.add(part.material, counts);
    }
}
