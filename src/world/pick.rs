//! What is under the pointer.

use super::World;
use crate::geometry::{Ray, Triangle};
use crate::level::Format;
use crate::tree::{Hit, TreeKind};
use glam::Vec3;

/// A point on a triangle that a ray hit.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Pick {
    #[serde(skip)]
    pub object: String,
    pub material: String,
    /// The colour map's file.
    pub texture: Option<String>,
    /// The triangle's place in the file, from 0, with every placement's counted.
    pub triangle: u64,
    /// In the file's coordinates.
    pub position: [f64; 3],
    /// Where Blender has that point of a glTF: it turns Y up into Z up.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub blender_position: Option<[f64; 3]>,
    pub distance: f32,
    #[serde(skip)]
    pub point: Vec3,
    #[serde(skip)]
    pub corners: Triangle,
    #[serde(skip)]
    pub tree: TreeKind,
    /// The material's group.
    #[serde(skip)]
    pub group: u32,
    /// `None` in the merged mesh.
    #[serde(skip)]
    pub placement: Option<u32>,
    /// The nodes of its mesh's trees, from the root down to the leaf.
    #[serde(skip)]
    pub path: Vec<u32>,
}

/// What the picture shows, and so what can be picked.
#[derive(Clone, Copy, Default)]
pub struct PickOptions {
    pub tree: TreeKind,
    /// Whether back faces are left out.
    pub one_sided: bool,
    /// The near plane's distance.
    pub near: f32,
    /// The height above which nothing is drawn.
    pub section: Option<f32>,
}

impl World {
    /// The nearest triangle on the ray that is drawn.
    pub fn first_drawn(&self, ray: &Ray, options: &PickOptions) -> Option<Hit> {
        let shown = self.shown(options.tree);
        let is_shown = |hit: &Hit| {
            let point = ray.at(hit.distance);
            hit.distance >= options.near
                && !self.is_unseen_back(options.tree, hit, ray.direction)
                && options.section.is_none_or(|height| point.y <= height)
                && !self.has_hole(shown.trees.placed(hit.placement), hit.triangle, point)
        };
        let is_front = |hit: &Hit| is_shown(hit) && shown.triangle_at(hit).scaled_normal().dot(ray.direction) < 0.0;
        if options.one_sided {
            return shown.cast(ray, f32::INFINITY, usize::MAX, is_front);
        }
        // Of two faces back to back, the one that faces the camera shows.
        let any = shown.cast(ray, f32::INFINITY, usize::MAX, is_shown)?;
        shown.cast(ray, any.distance * 1.0002, usize::MAX, is_front).or(Some(any))
    }

    pub fn pick(&self, ray: &Ray, options: &PickOptions) -> Option<Pick> {
        let (hit, shown) = (self.first_drawn(ray, options)?, self.shown(options.tree));
        let placed = shown.trees.placed(hit.placement);
        let (forest, mut path) = (&placed.mesh.forest, Vec::new());
        forest.visit(|node, _| {
            let is_above = forest.leaves_below(node).contains(&hit.leaf);
            path.extend(is_above.then_some(node));
            is_above
        });
        let (material, point) = (&self.materials[self.material_at(options.tree, &hit)], ray.at(hit.distance));
        let [x, y, z] = self.coordinates.to_file(point).to_array();
        Some(Pick {
            object: self.outline.names[self.node_at(options.tree, &hit)].clone(),
            material: material.name.clone(),
            texture: material.color_file.clone(),
            triangle: self.outline.place_in_file(placed, hit.triangle),
            position: [x, y, z],
            blender_position: (self.format == Format::Gltf).then_some([x, 0.0 - z, y]),
            distance: hit.distance,
            point,
            corners: shown.triangle_at(&hit),
            tree: options.tree,
            group: hit.material,
            placement: hit.placement,
            path,
        })
    }
}
