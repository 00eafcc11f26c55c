//! The object that a pick belongs to.

use super::{Name, Pick, World};
use crate::geometry::{Aabb, Triangle};
use crate::tree::TreeKind;
use rayon::prelude::*;

/// An object of more triangles is outlined by its box alone.
const MOST_OUTLINED: usize = 50_000;

#[derive(Clone, Debug, serde::Serialize)]
pub struct Selection {
    #[serde(flatten)]
    pub pick: Pick,
    pub object_triangles: usize,
    /// Along the file's axes.
    pub object_size: [f32; 3],
    #[serde(skip)]
    pub bounds: Aabb,
    #[serde(skip)]
    pub outline: Vec<Triangle>,
}

impl World {
    pub fn select(&self, pick: Pick) -> Selection {
        let (forest, runs) = (self.forest(TreeKind::Abt), Name::Object(pick.object.clone()).runs(self));
        let own = forest.triangles().par_iter().zip(forest.sources());
        let own = own.filter(|&(_, &source)| runs[self.parts.run_of(source)]);
        let own: Vec<[u32; 3]> = own.map(|(&indices, _)| indices).collect();
        let bounds = Aabb::around(own.as_flattened().iter().map(|&vertex| self.positions[vertex as usize]));
        let outlined = if own.len() <= MOST_OUTLINED { &own[..] } else { &[] };
        Selection {
            pick,
            object_triangles: own.len(),
            object_size: self.coordinates.up.to_file(bounds.size()).abs().to_array(),
            bounds,
            outline: outlined.iter().map(|&indices| Triangle::indexed(&self.positions, indices)).collect(),
        }
    }
}
