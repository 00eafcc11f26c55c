//! What is to blame: each mesh, object and material, in one view and over all of them.

use super::coverage::Unseen;
use super::tally::{DrawnCounts, Tally, ViewTally};
use crate::frame::grouped;
use crate::level::printable;
use crate::slim::SlimSort;
use crate::world::{Inventory, ListedPlacement, World};
use glam::DVec3;
use serde::{Deserialize, Serialize};
use std::cmp::Reverse;

/// A thing is too fine if at least this share of its drawn triangles were smaller than a pixel.
const TOO_FINE: f64 = 0.9;
/// The most meshes, objects or materials that one view lists.
const MAX_CULPRITS: usize = 1000;

/// A mesh, an object or a material in one view.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Culprit {
    pub name: String,
    pub triangles: usize,
    pub parts: usize,
    /// Only a mesh has those that show, and only an object a mesh.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub placements: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mesh: Option<String>,
}

impl Culprit {
    /// As in "Pebble × 200".
    pub fn label(&self) -> String {
        counted_name(&self.name, self.placements.unwrap_or(1))
    }

    pub fn percent_of(&self, triangles: usize) -> String {
        format!("{:.0}%", 100.0 * self.triangles as f64 / triangles.max(1) as f64)
    }
}

pub fn counted_name(name: &str, placements: usize) -> String {
    if placements == 1 { printable(name) } else { format!("{} × {}", printable(name), grouped(placements)) }
}

/// What one view draws, with the most triangles first.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Culprits {
    pub meshes: Vec<Culprit>,
    pub objects: Vec<Culprit>,
    pub materials: Vec<Culprit>,
}

impl Culprits {
    pub fn new(world: &World, inventory: &Inventory, tally: &ViewTally) -> Self {
        let list = |tally: &Tally, culprit: &dyn Fn(usize, DrawnCounts) -> Culprit| {
            tally.ranked().into_iter().take(MAX_CULPRITS).map(|(index, counts)| culprit(index, counts)).collect()
        };
        let named = |name: &str, DrawnCounts { triangles, parts, .. }| Culprit {
            name: name.into(),
            triangles,
            parts,
            placements: None,
            mesh: None,
        };
        let meshes = &world.outline.meshes;
        Self {
            meshes: list(&tally.meshes, &|index, counts| Culprit {
                placements: Some(counts.placements),
                ..named(&meshes[index].name, counts)
            }),
            objects: list(&tally.objects, &|index, counts| Culprit {
                mesh: Some(meshes[inventory.objects[index].mesh].name.clone()),
                ..named(&inventory.objects[index].name, counts)
            }),
            materials: list(&tally.materials, &|index, counts| named(&world.materials[index].name, counts)),
        }
    }
}

/// A mesh, an object or a material, over all the views.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Blame {
    pub name: String,
    /// A mesh's are those of one placement.
    pub triangles: usize,
    /// The most of its triangles that one view draws.
    pub most_drawn: usize,
    /// How many views draw any of it.
    pub views: usize,
    /// Triangles drawn per view, counting the views that draw none.
    #[serde(default)]
    pub mean_drawn: f64,
    /// The share of its drawn triangles that were under a pixel.
    #[serde(default)]
    pub subpixel: f64,
    /// Why no view draws it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unseen: Option<Unseen>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub placements: Option<usize>,
    /// The mean of a mesh's placements, by which a baseline notices that they have moved.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub middle: Option<[f64; 3]>,
    /// An object's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mesh: Option<String>,
}

impl Blame {
    pub fn is_too_fine(&self) -> bool {
        self.subpixel >= TOO_FINE
    }

    pub fn label(&self) -> String {
        counted_name(&self.name, self.placements.unwrap_or(1))
    }

    /// Of all its placements.
    pub fn all_triangles(&self) -> usize {
        self.triangles.saturating_mul(self.placements.unwrap_or(1))
    }
}

/// Sums over the views. They are whole numbers, so the order in which threads add to them does not matter.
pub(super) struct BlameTotals {
    pub views: usize,
    meshes: Vec<BlameSum>,
    objects: Vec<BlameSum>,
    materials: Vec<BlameSum>,
}

#[derive(Clone, Copy, Default)]
struct BlameSum {
    most_drawn: usize,
    views: usize,
    drawn: usize,
    subpixel: usize,
    /// Whether some of it lies where the audit did not stand.
    is_out_of_reach: bool,
}

/// In the order of the inventory.
pub(super) struct Blames {
    pub meshes: Vec<Blame>,
    pub objects: Vec<Blame>,
    pub materials: Vec<Blame>,
}

impl BlameTotals {
    pub fn new(world: &World, inventory: &Inventory) -> Self {
        let counts = [inventory.meshes.len(), inventory.objects.len(), world.materials.len()];
        let [meshes, objects, materials] = counts.map(|count| vec![BlameSum::default(); count]);
        Self { views: 0, meshes, objects, materials }
    }

    pub fn add_view(&mut self, ViewTally { meshes, objects, materials, .. }: &ViewTally) {
        self.views += 1;
        for (sums, tally) in
            [(&mut self.meshes, meshes), (&mut self.objects, objects), (&mut self.materials, materials)]
        {
            for &(index, DrawnCounts { triangles, subpixel, .. }) in &tally.drawn {
                let sum = &mut sums[index];
                (sum.most_drawn, sum.views) = (sum.most_drawn.max(triangles), sum.views + 1);
                (sum.drawn, sum.subpixel) = (sum.drawn + triangles, sum.subpixel + subpixel);
            }
        }
    }

    pub fn finish(
        mut self,
        world: &World,
        inventory: &Inventory,
        was_visited: impl Fn(&ListedPlacement) -> bool,
    ) -> Blames {
        let mut middles = vec![DVec3::ZERO; self.meshes.len()];
        for placement in inventory.placements.iter().filter(|placement| placement.triangles > 0) {
            middles[placement.mesh as usize] += world.coordinates.to_file(placement.bounds.center());
            let is_out_of_reach = !was_visited(placement);
            self.meshes[placement.mesh as usize].is_out_of_reach |= is_out_of_reach;
            self.objects[placement.object as usize].is_out_of_reach |= is_out_of_reach;
            for part in &inventory.parts[placement.parts.start as usize..placement.parts.end as usize] {
                self.materials[part.material as usize].is_out_of_reach |= is_out_of_reach;
            }
        }
        let ratio = |part: usize, whole: usize| (part as f64 / whole.max(1) as f64 * 1e3).round() / 1e3;
        let blame = |name: &str, triangles, sum: &BlameSum| Blame {
            name: name.into(),
            triangles,
            most_drawn: sum.most_drawn,
            views: sum.views,
            mean_drawn: ratio(sum.drawn, self.views),
            subpixel: ratio(sum.subpixel, sum.drawn),
            unseen: (sum.views == 0).then_some(if sum.is_out_of_reach { Unseen::NotReached } else { Unseen::Hidden }),
            ..Blame::default()
        };
        let names = &world.outline.meshes;
        let meshes = inventory.meshes.iter().enumerate().map(|(index, mesh)| Blame {
            placements: Some(mesh.placements),
            middle: Some((middles[index] / mesh.placements as f64).into()),
            ..blame(&names[index].name, mesh.triangles, &self.meshes[index])
        });
        let objects = inventory.objects.iter().zip(&self.objects).map(|(object, sum)| Blame {
            mesh: Some(names[object.mesh].name.clone()),
            ..blame(&object.name, object.triangles, sum)
        });
        let materials = world.materials.iter().zip(inventory.material_triangles(world)).zip(&self.materials);
        let materials = materials.map(|((material, triangles), sum)| blame(&material.name, triangles, sum));
        Blames { meshes: meshes.collect(), objects: objects.collect(), materials: materials.collect() }
    }
}

/// Without what is hidden by name, and the most drawn first.
pub(super) fn ranked(mut blames: Vec<Blame>) -> Vec<Blame> {
    blames.retain(|blame| blame.triangles > 0);
    blames.slim_sort_by_key(|blame| Reverse((blame.most_drawn, blame.mean_drawn.to_bits(), blame.triangles)));
    blames
}
