//! Which materials are drawn together, and in what order.

use crate::level::{Look, Material, Transparency};
use crate::visibility::Surface;
use rayon::prelude::*;
use std::collections::HashMap;

/// Up to this many materials each have a tree of their own, whose bind and draws cost next to nothing.
/// Beyond it, materials that look alike share one.
const MOST_SEPARATE_MATERIALS: usize = 256;

/// Materials with one look, one tree and one bind.
#[derive(Clone, Debug)]
pub struct MaterialGroup {
    pub look: Look,
    /// Indices into the level's materials.
    pub members: Vec<usize>,
    pub triangles: usize,
}

impl MaterialGroup {
    pub fn surface(&self) -> Surface {
        match self.look.transparency {
            Transparency::Solid => Surface::Solid,
            Transparency::CutOut => Surface::CutOut,
            Transparency::Blended => Surface::Blended,
        }
    }
}

/// Makes the groups, solid ones first, and turns each triangle's material into its group.
pub(super) fn assign(materials: &[Material], triangle_materials: &mut [u32]) -> Vec<MaterialGroup> {
    let mut order: Vec<usize> = (0..materials.len()).collect();
    order.sort_by_key(|&material| materials[material].look.transparency);

    let (mut groups, mut group_of) = (Vec::new(), vec![0; materials.len()]);
    let mut by_look = HashMap::new();
    for material in order {
        let look = &materials[material].look;
        let shared =
            (materials.len() > MOST_SEPARATE_MATERIALS).then(|| *by_look.entry(look.key()).or_insert(groups.len()));
        let group = shared.unwrap_or(groups.len());
        if group == groups.len() {
            groups.push(MaterialGroup { look: look.clone(), members: Vec::new(), triangles: 0 });
        }
        groups[group].members.push(material);
        groups[group].triangles += materials[material].triangles;
        group_of[material] = group as u32;
    }
    triangle_materials
        .par_chunks_mut(1 << 16)
        .for_each(|chunk| chunk.iter_mut().for_each(|id| *id = group_of[*id as usize]));
    groups
}
