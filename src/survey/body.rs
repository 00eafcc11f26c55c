//! A person's body, and so the rules of walking. Lengths are in eye heights.
//!
//! It is a stack of spheres that floats above the highest step, on legs that are rays.

use crate::geometry::{Aabb, Ray, Sphere, Triangle};
use crate::world::Shown;
use glam::Vec3;

const RADIUS: f32 = 0.18;
/// How far below the eye each sphere's middle is, and its radius. The head ends just above the eye, since a person
/// ducks through any door that is so high.
const SPHERES: [[f32; 2]; 4] =
    [[0.04, 0.07], [0.2, RADIUS], [0.35, RADIUS], [1.0 - Body::HIGHEST_STEP - RADIUS, RADIUS]];
/// The share of its radius that a body needs clear. Pushing it out of a corner leaves it a little inside.
const SQUEEZE: f32 = 0.75;
/// Triangles are gathered again after the eye has moved this far.
const ROAM: f32 = 0.2;

#[derive(Clone, Debug)]
pub struct Body {
    eye_height: f32,
    nearby: Vec<Triangle>,
    /// Where the eye was when they were gathered.
    gathered_at: Option<Vec3>,
}

impl Body {
    pub const HIGHEST_STEP: f32 = 0.33;
    /// Half the radius, so that no speed carries it through a wall.
    pub const LONGEST_STRIDE: f32 = 0.5 * RADIUS;

    pub fn new(eye_height: f32) -> Self {
        Self { eye_height, nearby: Vec::new(), gathered_at: None }
    }

    /// Whether it has the triangles round this eye, which the methods below need.
    pub fn knows(&self, eye: Vec3) -> bool {
        self.gathered_at.is_some_and(|old| old.distance(eye) < ROAM * self.eye_height)
    }

    pub fn gather(&mut self, shown: Shown, eye: Vec3) {
        if self.knows(eye) {
            return;
        }
        // A push may add a radius to the side.
        let above = (Vec3::new(2.0, 1.0, 2.0) * RADIUS + ROAM) * self.eye_height;
        let below = above.with_y((1.0 + Self::HIGHEST_STEP + ROAM) * self.eye_height);
        self.nearby.clear();
        shown
            .triangles_near(Aabb { min: eye - below, max: eye + above })
            .for_each(|triangle| self.nearby.push(triangle));
        self.gathered_at = Some(eye);
    }

    /// The horizontal push that takes the body out of whatever it is in.
    pub fn push_out(&self, eye: Vec3) -> Vec3 {
        let mut push = Vec3::ZERO;
        for triangle in &self.nearby {
            let bounds = triangle.bounds();
            for [depth, radius] in SPHERES {
                let (center, radius) = (eye + push - Vec3::Y * depth * self.eye_height, radius * self.eye_height);
                if (Sphere { center, radius }).touches_box(&bounds) {
                    let away = center - triangle.closest_point(center);
                    push += away.with_y(0.0).normalize_or_zero() * (radius - away.length()).max(0.0);
                }
            }
        }
        push
    }

    /// Whether there is room for it.
    pub fn fits(&self, eye: Vec3) -> bool {
        let spheres = SPHERES.map(|[depth, radius]| Sphere {
            center: eye - Vec3::Y * depth * self.eye_height,
            radius: SQUEEZE * radius * self.eye_height,
        });
        let around = Aabb { min: spheres[3].center - spheres[3].radius, max: eye + spheres[3].radius };
        let mut close = self.nearby.iter().filter(|triangle| triangle.bounds().overlaps(&around));
        !close.any(|triangle| spheres.iter().any(|sphere| sphere.touches_triangle(triangle)))
    }

    /// How far the ground is above the feet, if it is within a step. Five legs bridge cracks.
    pub fn ground(&self, eye: Vec3) -> Option<f32> {
        let (step, stance) = (Self::HIGHEST_STEP * self.eye_height, 0.5 * RADIUS * self.eye_height);
        // From the hips, so that legs which are still bent from a fall find the ground too.
        let hips = eye - Vec3::Y * 0.5 * self.eye_height;
        let legs = [Vec3::ZERO, Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z]
            .map(|side| Ray { origin: hips + side * stance, direction: Vec3::NEG_Y });
        let round_legs = Aabb { min: (hips - stance).with_y(f32::NEG_INFINITY), max: hips + stance };
        let rises = self
            .nearby
            .iter()
            .filter(|triangle| triangle.bounds().overlaps(&round_legs))
            .flat_map(|triangle| legs.iter().filter_map(|leg| leg.hits(triangle)))
            .map(|drop| 0.5 * self.eye_height - drop);
        rises.filter(|&rise| rise >= -step).max_by(f32::total_cmp)
    }
}
