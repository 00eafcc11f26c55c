//! Which material groups the user has hidden.

use crate::visibility::Surface;
use crate::world::World;
use std::collections::HashSet;

pub struct HiddenGroups {
    surfaces: Vec<Surface>,
}

impl HiddenGroups {
    pub fn none(world: &World) -> Self {
        Self { surfaces: world.surfaces.clone() }
    }

    /// Each group's surface, as culling takes them.
    pub fn surfaces(&self) -> &[Surface] {
        &self.surfaces
    }

    pub fn contains(&self, group: usize) -> bool {
        self.surfaces[group] == Surface::Hidden
    }

    pub fn count(&self) -> usize {
        self.surfaces.iter().filter(|&&surface| surface == Surface::Hidden).count()
    }

    pub fn set(&mut self, world: &World, group: usize, is_hidden: bool) {
        self.surfaces[group] = if is_hidden { Surface::Hidden } else { world.surfaces[group] };
    }

    /// The groups of the same names in a reloaded world.
    pub(super) fn carried(&self, old: &World, new: &World) -> Self {
        let names: HashSet<&str> =
            (0..old.groups.len()).filter(|&group| self.contains(group)).map(|group| old.group_name(group)).collect();
        let mut carried = Self::none(new);
        (0..new.groups.len()).for_each(|group| carried.set(new, group, names.contains(new.group_name(group))));
        carried
    }
}
