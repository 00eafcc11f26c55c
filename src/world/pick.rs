//! What is under the pointer, and the object that it belongs to.

use super::filter::Named;
use super::{Name, Shown, World};
use crate::geometry::{Aabb, Ray, Triangle};
use crate::tree::{Hit, PlacedMesh, TreeKind};
use crate::visibility::Surface;
use glam::Vec3;
use rayon::prelude::*;

/// An object of more triangles is outlined by its box alone.
const MAX_OUTLINED: usize = 50_000;

/// A point on a triangle that a ray hit.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Pick {
    pub object: String,
    pub material: String,
    /// The colour map's file.
    pub texture: Option<String>,
    /// The triangle's place in the file, from 0, with every placement's counted.
    pub triangle: u64,
    /// In the file's coordinates.
    pub position: [f64; 3],
    pub distance: f32,
    #[serde(skip)]
    pub point: Vec3,
    #[serde(skip)]
    pub corners: Triangle,
    #[serde(skip)]
    pub tree: TreeKind,
    /// `None` in the merged mesh.
    #[serde(skip)]
    pub placement: Option<u32>,
    /// The nodes of its mesh's trees, from the root down to the leaf.
    #[serde(skip)]
    pub path: Vec<u32>,
}

/// What the picture shows, and so what can be picked.
#[derive(Clone, Copy)]
pub struct PickOptions<'a> {
    pub tree: TreeKind,
    /// Each group's surface, which may be hidden.
    pub surfaces: &'a [Surface],
    /// Whether back faces are left out.
    pub one_sided: bool,
    /// The near plane's distance.
    pub near: f32,
    /// The height above which nothing is drawn.
    pub section: Option<f32>,
}

impl World {
    /// The nearest triangle on the ray that is drawn.
    pub fn pick(&self, ray: &Ray, options: &PickOptions) -> Option<Pick> {
        let shown = Shown { trees: self.trees(options.tree), surfaces: options.surfaces };
        let corners = |hit: &Hit| shown.triangle_at(hit);
        let material_of = |hit: &Hit| &self.materials[self.material_at(options.tree, hit)];
        let is_shown = |hit: &Hit| {
            let point = ray.at(hit.distance);
            hit.distance >= options.near
                && !self.is_unseen_back(options.tree, hit, ray.direction)
                && options.section.is_none_or(|height| point.y <= height)
                && !self.has_hole(shown.trees.placed(hit.placement), hit.triangle, point)
        };
        let is_front = |hit: &Hit| is_shown(hit) && corners(hit).scaled_normal().dot(ray.direction) < 0.0;
        let any = shown.cast(ray, f32::INFINITY, usize::MAX, is_shown)?;
        // Of two faces back to back, the one that faces the camera shows.
        let hit = if options.one_sided {
            shown.cast(ray, f32::INFINITY, usize::MAX, is_front)?
        } else {
            shown.cast(ray, any.distance * 1.0002, usize::MAX, is_front).unwrap_or(any)
        };

        let placed = shown.trees.placed(hit.placement);
        let (forest, mut path) = (&placed.mesh.forest, Vec::new());
        forest.visit(|node, _| {
            let is_above = forest.leaves_below(node).contains(&hit.leaf);
            path.extend(is_above.then_some(node));
            is_above
        });
        let merged_node = || self.outline.run_at(placed, hit.triangle).node as usize;
        let node = hit.placement.map_or_else(merged_node, |placement| self.outline.node_of(placement));
        let material = material_of(&hit);
        let point = ray.at(hit.distance);
        Some(Pick {
            object: self.outline.names[node].clone(),
            material: material.name.clone(),
            texture: material.color_file.clone(),
            triangle: self.outline.place_in_file(placed, hit.triangle),
            position: self.coordinates.to_file(point).to_array(),
            distance: hit.distance,
            point,
            corners: corners(&hit),
            tree: options.tree,
            placement: hit.placement,
            path,
        })
    }

    /// Finds the whole of the object that was picked.
    pub fn select(&self, pick: Pick) -> Selection {
        let (trees, nodes) = (self.trees(TreeKind::Abt), Named::by(self, &[Name::Object(pick.object.clone())]).nodes);
        let (merged, outline) = (trees.placed(None), &self.outline);
        let own = merged.mesh.forest.triangles().par_iter().enumerate();
        let own = own.filter(|&(triangle, _)| nodes[outline.run_at(merged, triangle as u32).node as usize]);
        let own: Vec<[u32; 3]> = own.map(|(_, &indices)| indices).collect();
        let placed = trees
            .placed_where(|_| true)
            .filter(|placed| placed.index.is_some_and(|index| nodes[outline.node_of(index)]));
        let placed: Vec<PlacedMesh> = placed.collect();

        let mut bounds = Aabb::around(own.iter().flat_map(|&indices| merged.triangle(indices).0));
        placed.iter().for_each(|placed| placed.enclose(&mut bounds));
        let object_triangles =
            own.len() + placed.iter().map(|placed| placed.mesh.forest.triangles().len()).sum::<usize>();
        let triangles = placed
            .iter()
            .flat_map(|placed| placed.mesh.forest.triangles().iter().map(|&indices| placed.triangle(indices)));
        let triangles = triangles.chain(own.iter().map(|&indices| merged.triangle(indices)));
        Selection {
            pick,
            object_triangles,
            object_size: self.coordinates.up.to_file(bounds.size()).abs().to_array(),
            bounds,
            outline: if object_triangles <= MAX_OUTLINED { triangles.collect() } else { Vec::new() },
        }
    }
}

/// A picked object.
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
