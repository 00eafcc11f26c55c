//! Seeing a level or a part of it from outside, as large as the picture allows.

use crate::bounce::spread_directions;
use crate::camera::Pose;
use crate::geometry::{Aabb, Ray, Triangle};
use crate::level::instanced::strided_indices;
use crate::slim::SlimSort;
use crate::world::{PickOptions, Selection, World};
use glam::{Vec2, Vec3};

/// The share of the picture's width or height that the level spans.
const SPAN: f32 = 0.94;

/// The share that a box spans, which leaves room to see where it is.
const BOX_SPAN: f32 = 0.85;
/// How many sides are tried for a selection, and how many of its triangles are looked for from each.
const SIDES: usize = 96;
const PROBED_TRIANGLES: usize = 48;
/// Shares of the distance at which all of it is in view. In a small room, only a nearer eye sees it.
const DISTANCES: [f32; 4] = [1.0, 0.7, 0.45, 0.25];

/// The shape of the picture that a level is to fill.
#[derive(Clone, Copy, Debug)]
pub(super) struct Framing {
    /// Vertical.
    pub fov_degrees: f32,
    /// Width over height.
    pub aspect: f32,
}

impl Framing {
    /// How far right and up the picture's corner is, one unit ahead.
    pub fn slopes(&self) -> Vec2 {
        Vec2::new(self.aspect, 1.0) * (self.fov_degrees.to_radians() / 2.0).tan()
    }

    /// The nearest pose that looks along `direction` and has all of `part` in view.
    pub fn fit(&self, world: &World, part: Aabb, direction: Vec3) -> Pose {
        let slopes = self.slopes() * SPAN;
        let rotation = Pose::looking_along(Vec3::ZERO, direction).rotation();
        // Each side of the frustum is moved in until it touches a vertex.
        let reach = |side: Vec3| world.unfiltered().support(&part, part.center(), rotation * side);
        let sides = |sign: f32| Vec2::new(reach(Vec3::new(sign, 0.0, slopes.x)), reach(Vec3::new(0.0, sign, slopes.y)));
        let (high, low, front) = (sides(1.0), sides(-1.0), reach(Vec3::Z));
        let back = ((high + low) / (2.0 * slopes)).max_element().max(front + part.size().length().max(1e-12) * 0.05);
        Pose::looking_along(part.center() + rotation * ((high - low) / 2.0).extend(back), direction)
    }

    /// The pose that looks at the middle of a box along `direction`, from as near as has all of it in view.
    pub fn fit_box(&self, bounds: &Aabb, direction: Vec3) -> Pose {
        let rotation = Pose::looking_along(Vec3::ZERO, direction).rotation().inverse();
        let corners = bounds.corners().map(|corner| rotation * (corner - bounds.center()));
        let backs =
            corners.map(|corner| corner.z + (corner.truncate().abs() / (self.slopes() * BOX_SPAN)).max_element());
        Pose::looking_along(bounds.center() - direction * backs.into_iter().fold(1e-12, f32::max), direction)
    }

    /// A pose from which a selection fills the view, and is neither hidden nor edge on. It looks along `usual` if that
    /// will do.
    pub fn show(&self, world: &World, selection: &Selection, usual: Vec3, options: &PickOptions) -> Pose {
        let (triangles, center) = (probed_triangles(world, selection), selection.bounds.center());
        let facing =
            |triangle: &Triangle, direction: Vec3| triangle.scaled_normal().normalize_or_zero().dot(direction).abs();
        let mut candidates = Vec::new();
        for direction in [usual].into_iter().chain(spread_directions(SIDES)) {
            let face_on =
                triangles.iter().map(|triangle| facing(triangle, direction)).sum::<f32>() / triangles.len() as f32;
            // Half is as much as a ball has. People look from above or level, and not straight down.
            let is_awkward = direction != usual && !(-0.9..0.1).contains(&direction.y);
            let fitness = face_on.min(0.45) * (4.0 + direction.dot(usual)) * if is_awkward { 0.7 } else { 1.0 };
            let whole = self.fit_box(&selection.bounds, direction);
            candidates.extend(
                DISTANCES
                    .map(|share| (fitness * share.powf(0.3), Pose { eye: center.lerp(whole.eye, share), ..whole })),
            );
        }
        candidates.slim_sort_by(|a, b| b.0.total_cmp(&a.0));
        let seen_share = |pose: &Pose| {
            let is_seen = |triangle: &&Triangle| {
                let ray = Ray { origin: pose.eye, direction: (triangle.center() - pose.eye).normalize_or(Vec3::X) };
                let local = pose.rotation().inverse() * ray.direction;
                local.truncate().abs().cmplt(self.slopes() * -local.z).all()
                    && world.first_drawn(&ray, options).is_some_and(|hit| selection.has(world, &hit))
            };
            // A little may be hidden, as by the floor that it stands in.
            (1.1 * triangles.iter().filter(is_seen).count() as f32 / triangles.len() as f32).min(1.0)
        };
        let (mut best, mut pose) = (0.0, candidates[0].1);
        for (fitness, candidate) in candidates {
            let score = if fitness > best { fitness * seen_share(&candidate) } else { break };
            if score > best {
                (best, pose) = (score, candidate);
            }
        }
        pose
    }
}

/// Some of a selection's triangles, each of which stands for the same area.
fn probed_triangles(world: &World, selection: &Selection) -> Vec<Triangle> {
    let (stride, mut skip) = (selection.object_triangles / (256 * PROBED_TRIANGLES) + 1, 0);
    let sample = selection.pieces(world).flat_map(|(placed, triangles)| {
        strided_indices(&mut skip, triangles.len(), stride).map(move |index| placed.triangle(triangles[index]))
    });
    let mut area = 0.0;
    let (sample, ends): (Vec<Triangle>, Vec<f64>) = sample
        .map(|triangle| {
            (triangle, {
                area += triangle.area();
                area
            })
        })
        .unzip();
    let at = |index: usize| ends.partition_point(|&end| end < area * (index as f64 + 0.5) / PROBED_TRIANGLES as f64);
    (0..PROBED_TRIANGLES).map(|index| sample[at(index).min(sample.len() - 1)]).collect()
}
