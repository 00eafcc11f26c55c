//! Cameras in a world: between saved views and poses, and the near plane that suits a pose.

use super::World;
use crate::camera::{Lens, Pose, View};
use crate::geometry::{Aabb, Triangle};
use crate::level::Bookmark;
use crate::tree::{Search, TreeKind};
use glam::{UVec2, Vec2, Vec3};

/// The near plane comes no nearer than this share of its usual distance.
const MIN_SHARE: f32 = 1.0 / 16384.0;
/// Once this many triangles have been tested, a box stands in for its triangles. That bounds the cost.
const MAX_TESTS: usize = 4096;

impl World {
    /// The pose of a view that is given in the file's coordinates.
    pub fn pose_of(&self, view: &Bookmark) -> Pose {
        let direction = (view.target - view.eye).normalize_or_zero().as_vec3();
        Pose::looking_along(self.coordinates.to_level(view.eye), self.coordinates.up.to_level(direction))
    }

    /// A pose in the file's coordinates, with its target a tenth of the level away.
    pub fn view_of(&self, name: String, pose: &Pose) -> Bookmark {
        let target = pose.eye + pose.forward() * self.extent.size.max(pose.eye.length() / 100.0) / 10.0;
        Bookmark {
            name,
            eye: self.coordinates.to_file(pose.eye),
            target: self.coordinates.to_file(target),
            ..Bookmark::default()
        }
    }

    pub fn camera(&self, pose: &Pose, fov_degrees: f32, size: UVec2) -> View {
        self.camera_with_near(pose, fov_degrees, size, None)
    }

    /// Without `near`, the near plane is chosen for the view.
    pub fn camera_with_near(&self, pose: &Pose, fov_degrees: f32, size: UVec2, near: Option<f32>) -> View {
        let near = near.unwrap_or_else(|| self.near_plane(pose.eye, fov_degrees, size));
        View::new(pose, &Lens { fov: fov_degrees.to_radians(), near, size })
    }

    /// The level's usual near distance, halved until the plane cuts into no triangle.
    ///
    /// Halving makes it change seldom as the camera moves. It keeps no state, so the window and `render` agree.
    fn near_plane(&self, eye: Vec3, fov_degrees: f32, size: UVec2) -> f32 {
        let slopes = Vec2::new(size.x as f32 / size.y as f32, 1.0) * (fov_degrees.to_radians() / 2.0).tan();
        // The distance to the plane's corners over that to its middle, with some to spare for a draft's wider view.
        let to_corner = 1.25 * slopes.extend(1.0).length();
        let (mut near, least) = (self.extent.near(), self.extent.near() * MIN_SHARE);
        // A face that the eye lies in is cut by any near plane, so no depth precision is given up for it.
        let clearance = self.clearance(eye, least, near * to_corner);
        while near > least && clearance < near * to_corner {
            near /= 2.0;
        }
        near
    }

    /// The distance from the eye to the nearest triangle beyond `least`, up to `most`. It may be too low.
    pub fn clearance(&self, eye: Vec3, least: f32, most: f32) -> f32 {
        let to_triangle = |triangle: &Triangle| {
            Some(triangle.closest_point(eye).distance(eye))
                .filter(|&distance| distance > least)
                .unwrap_or(f32::INFINITY)
        };
        let to_box = |bounds: &Aabb| bounds.distance_squared(eye).sqrt();
        self.shown(TreeKind::Abt).least(Search::new(most, MAX_TESTS), to_box, to_triangle)
    }
}
