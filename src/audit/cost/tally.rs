//! Whose triangles a view draws.

use crate::camera::View;
use crate::visibility::DrawList;
use crate::world::{Inventory, Part};
use std::collections::BTreeMap;

/// What a view draws of one part, object or material.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Drawn {
    pub triangles: usize,
    /// Those in leaves where the mean one would cover less than a pixel, even face on.
    pub subpixel: usize,
    pub parts: usize,
}

/// Keeps its buffers from view to view.
#[derive(Default)]
pub struct Tally {
    by_part: Vec<Drawn>,
    /// The parts with a triangle drawn.
    parts: Vec<usize>,
}

impl Tally {
    pub(super) fn count(&mut self, inventory: &Inventory, list: &DrawList, view: &View) {
        self.parts.drain(..).for_each(|part| self.by_part[part] = Drawn::default());
        self.by_part.resize(inventory.parts.len(), Drawn::default());
        let pixels_per_area = view.focal_length().powi(2);
        for share in list.draws().iter().flat_map(|draw| inventory.shares_in(&draw.triangles)) {
            let drawn = &mut self.by_part[share.part as usize];
            if std::mem::replace(&mut drawn.parts, 1) == 0 {
                self.parts.push(share.part as usize);
            }
            drawn.triangles += share.triangles as usize;
            if share.area * pixels_per_area < share.triangles as f32 * share.bounds.distance_squared(view.eye()) {
                drawn.subpixel += share.triangles as usize;
            }
        }
    }

    pub(super) fn parts(&self) -> usize {
        self.parts.len()
    }

    pub fn by_object(&self, inventory: &Inventory) -> BTreeMap<usize, Drawn> {
        self.by(inventory, |part| part.object)
    }

    pub fn by_material(&self, inventory: &Inventory) -> BTreeMap<usize, Drawn> {
        self.by(inventory, |part| part.material)
    }

    fn by(&self, inventory: &Inventory, owner: fn(&Part) -> usize) -> BTreeMap<usize, Drawn> {
        let mut sums = BTreeMap::<usize, Drawn>::new();
        for &part in &self.parts {
            let (sum, drawn) = (sums.entry(owner(&inventory.parts[part])).or_default(), self.by_part[part]);
            sum.triangles += drawn.triangles;
            sum.subpixel += drawn.subpixel;
            sum.parts += 1;
        }
        sums
    }
}
