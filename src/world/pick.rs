//! What is under the pointer, and the object that it belongs to.

use super::{Name, World};
use crate::geometry::{Aabb, Ray, Triangle};
use crate::tree::{Hit, TreeKind};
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
    /// The triangle's place in the file, from 0.
    pub triangle: u32,
    /// In the file's coordinates.
    pub position: [f64; 3],
    pub distance: f32,
    #[serde(skip)]
    pub point: Vec3,
    #[serde(skip)]
    pub corners: Triangle,
    #[serde(skip)]
    pub tree: TreeKind,
    /// The nodes from the root down to the leaf.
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
        let forest = self.forest(options.tree);
        let corners = |hit: &Hit| self.triangle_at(options.tree, hit);
        let material_of = |hit: &Hit| &self.materials[self.material_at(options.tree, hit)];
        let is_shown = |hit: &Hit| {
            let (indices, point) = (forest.triangles()[hit.triangle as usize], ray.at(hit.distance));
            options.surfaces[hit.material as usize] != Surface::Hidden
                && hit.distance >= options.near
                && !self.is_unseen_back(options.tree, hit, ray.direction)
                && options.section.is_none_or(|height| point.y <= height)
                && !self.cut_outs.has_hole(material_of(hit), indices, corners(hit), point)
        };
        let is_front = |hit: &Hit| is_shown(hit) && corners(hit).scaled_normal().dot(ray.direction) < 0.0;
        let any = forest.cast_ray_where(&self.positions, ray, f32::INFINITY, is_shown)?;
        // Of two faces back to back, the one that faces the camera shows.
        let hit = if options.one_sided {
            forest.cast_ray_where(&self.positions, ray, f32::INFINITY, is_front)?
        } else {
            forest.cast_ray_where(&self.positions, ray, any.distance * 1.0002, is_front).unwrap_or(any)
        };

        let mut path = Vec::new();
        forest.visit(|node, _| {
            let is_above = forest.leaves_below(node).contains(&hit.leaf);
            path.extend(is_above.then_some(node));
            is_above
        });
        let triangle = forest.sources()[hit.triangle as usize];
        let material = material_of(&hit);
        let point = ray.at(hit.distance);
        Some(Pick {
            object: self.parts.object(triangle).into(),
            material: material.name.clone(),
            texture: material.color_file.clone(),
            triangle,
            position: self.coordinates.to_file(point).to_array(),
            distance: hit.distance,
            point,
            corners: corners(&hit),
            tree: options.tree,
            path,
        })
    }

    /// Finds the whole of the object that was picked.
    pub fn select(&self, pick: Pick) -> Selection {
        let (forest, runs) = (self.forest(TreeKind::Abt), Name::Object(pick.object.clone()).runs(self));
        let own = forest.triangles().par_iter().zip(forest.sources());
        let own = own.filter(|&(_, &source)| runs[self.parts.run_of(source)]);
        let own: Vec<[u32; 3]> = own.map(|(&indices, _)| indices).collect();
        let bounds = Aabb::around(own.as_flattened().iter().map(|&vertex| self.positions[vertex as usize]));
        let outlined = if own.len() <= MAX_OUTLINED { &own[..] } else { &[] };
        Selection {
            pick,
            object_triangles: own.len(),
            object_size: self.coordinates.up.to_file(bounds.size()).abs().to_array(),
            bounds,
            outline: outlined.iter().map(|&indices| Triangle::indexed(&self.positions, indices)).collect(),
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
