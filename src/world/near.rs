//! The near plane for a view: the level's usual one, or nearer where that would cut into something.

use super::World;
use crate::geometry::Triangle;
use crate::tree::TreeKind;
use glam::{UVec2, Vec2, Vec3};

/// The nearest plane, as a share of the usual one.
const LEAST_SHARE: f32 = 1.0 / 16384.0;
/// After this many triangles a leaf counts as near as its box, which bounds the cost.
const MOST_TESTS: usize = 4096;

impl World {
    /// It goes by halves, so that it seldom changes as the camera moves, and by nothing but its arguments.
    pub fn near_plane(&self, eye: Vec3, fov_degrees: f32, size: UVec2) -> f32 {
        let slopes = Vec2::new(size.x as f32 / size.y as f32, 1.0) * (fov_degrees.to_radians() / 2.0).tan();
        // How far the plane's corners are for each unit of its distance, and some to spare for a draft's wider view.
        let reach = 1.25 * slopes.extend(1.0).length();
        let forest = self.forest(TreeKind::Abt);
        let (mut near, least, mut tests) = (self.extent.near(), self.extent.near() * LEAST_SHARE, 0);
        forest.visit(|node, _| {
            let to_box = forest.nodes()[node as usize].bounds.distance_squared(eye).sqrt();
            if near <= least || to_box >= near * reach {
                return false;
            }
            if !forest.is_leaf(node) {
                return true;
            }
            let mut clear = |distance: f32| {
                while near > least && distance < near * reach {
                    near /= 2.0;
                }
            };
            if tests >= MOST_TESTS {
                clear(to_box);
                return false;
            }
            for batch in forest.leaf_batches(forest.leaves_below(node).start) {
                tests += batch.triangles.len();
                let triangles = forest.triangles_in(&batch.triangles).iter();
                let distances = triangles
                    .map(|&indices| Triangle::indexed(&self.positions, indices).closest_point(eye).distance(eye));
                // No plane saves a face that the eye lies in, so none gives up depth precision for it.
                distances.filter(|&distance| distance > least).for_each(&mut clear);
            }
            false
        });
        near
    }
}
