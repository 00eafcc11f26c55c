//! Walking: gravity, sliding along walls and climbing stairs. Lengths are in eye heights.
//!
//! The body is a stack of spheres that floats above the highest step, on legs that are rays. It
//! advances in the camera's fixed steps, so it ends up in the same place at any frame rate.

use crate::camera::fly::{FlyCamera, Motion};
use crate::geometry::{Ray, Sphere, Triangle};
use crate::visibility::{Scene, Surface};
use glam::{DVec3, Vec3};

const RADIUS: f32 = 0.18;
const HIGHEST_STEP: f32 = 0.33;
/// How far below the eye each sphere's middle is.
const SPHERES: [f32; 3] = [0.06, 0.28, 1.0 - HIGHEST_STEP - RADIUS];
/// 9.8 m/s² for eyes at 1.7 m.
const GRAVITY: f32 = 5.8;
const FASTEST_FALL: f32 = 30.0;
/// The legs straighten with this time constant, in seconds, so that stairs do not jolt.
const CLIMB_SECONDS: f32 = 0.04;
/// Triangles are gathered again after the eye has moved this far.
const ROAM: f32 = 0.5;

#[derive(Clone, Debug)]
pub struct Walker {
    pub eye_height: f32,
    fall_speed: f32,
    is_settled: bool,
    nearby: Vec<Triangle>,
    gathered: Option<Sphere>,
}

struct Walk<'a> {
    walker: &'a mut Walker,
    scene: &'a Scene<'a>,
    /// The height of the level's lowest point.
    bottom: f32,
}

impl Walker {
    /// Eye heights a second: a brisk walk.
    pub const PACE: f32 = 1.8;

    pub fn new(eye_height: f32) -> Self {
        Self { eye_height, fall_speed: 0.0, is_settled: false, nearby: Vec::new(), gathered: None }
    }

    /// Whether the walker stands still on the ground.
    pub fn is_settled(&self) -> bool {
        self.is_settled
    }

    pub fn motion<'a>(&'a mut self, scene: &'a Scene<'a>) -> impl Motion + 'a {
        Walk { walker: self, scene, bottom: scene.forest.bounds().min.y }
    }

    fn gather(&mut self, scene: &Scene, eye: Vec3) {
        let radius = self.eye_height * (0.5 + HIGHEST_STEP + RADIUS + ROAM);
        let sphere = Sphere { center: eye - Vec3::Y * self.eye_height * 0.5, radius };
        if self
            .gathered
            .is_some_and(|old| old.radius == radius && old.center.distance(sphere.center) < self.eye_height * ROAM)
        {
            return;
        }
        self.nearby.clear();
        let batches = scene.forest.leaves_in_sphere(sphere).flat_map(|leaf| scene.forest.leaf_batches(leaf));
        for batch in batches.filter(|batch| scene.surface(batch.material) != Surface::Hidden) {
            let triangles = scene
                .forest
                .triangles_in(&batch.triangles)
                .iter()
                .map(|&indices| Triangle::indexed(scene.positions, indices));
            self.nearby.extend(triangles.filter(|triangle| sphere.touches_triangle(triangle)));
        }
        self.gathered = Some(sphere);
    }

    /// The horizontal push that takes the body out of whatever it is in.
    fn push_out(&self, eye: Vec3) -> Vec3 {
        let radius = RADIUS * self.eye_height;
        let mut push = Vec3::ZERO;
        for triangle in &self.nearby {
            for depth in SPHERES {
                let center = eye + push - Vec3::Y * depth * self.eye_height;
                if (Sphere { center, radius }).touches_box(&triangle.bounds()) {
                    let away = center - triangle.closest_point(center);
                    push += away.with_y(0.0).normalize_or_zero() * (radius - away.length()).max(0.0);
                }
            }
        }
        push
    }

    /// How far the ground is above the feet, if it is within a step. Five legs bridge cracks.
    fn ground(&self, eye: Vec3) -> Option<f32> {
        let (step, stance) = (HIGHEST_STEP * self.eye_height, 0.5 * RADIUS * self.eye_height);
        // From the hips, so that legs which are still bent from a fall find the ground too.
        let hips = eye - Vec3::Y * 0.5 * self.eye_height;
        let legs = [Vec3::ZERO, Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z]
            .map(|side| Ray { origin: hips + side * stance, direction: Vec3::NEG_Y });
        let rises = self
            .nearby
            .iter()
            .flat_map(|triangle| legs.iter().filter_map(|leg| leg.hits(triangle)))
            .map(|drop| 0.5 * self.eye_height - drop);
        rises.filter(|&rise| rise >= -step).max_by(f32::total_cmp)
    }
}

impl Motion for Walk<'_> {
    fn is_grounded(&self) -> bool {
        true
    }

    fn advance(&mut self, mut eye: DVec3, step: DVec3) -> DVec3 {
        let Self { walker, scene, bottom } = self;
        let (height, dt) = (walker.eye_height, FlyCamera::STEP.as_secs_f32());
        let is_known_place =
            walker.gathered.is_some_and(|sphere| sphere.center.distance(eye.as_vec3()) < height * 1.01);
        if walker.is_settled && is_known_place && step == DVec3::ZERO {
            return eye;
        }
        // No step is longer than half the body's radius, so no speed carries it through a wall.
        eye += step.clamp_length_max(f64::from(0.5 * RADIUS * height));
        walker.gather(scene, eye.as_vec3());
        eye += walker.push_out(eye.as_vec3()).as_dvec3();

        // Off the edge of the level, the fall ends at its lowest point.
        let bottom = *bottom - (eye.y as f32 - height);
        let lift = match walker.ground(eye.as_vec3()).or((bottom >= -HIGHEST_STEP * height).then_some(bottom)) {
            Some(rise) => {
                walker.fall_speed = 0.0;
                walker.is_settled = rise.abs() < height * 1e-3;
                rise * dt / CLIMB_SECONDS
            }
            None => {
                walker.fall_speed = (walker.fall_speed + GRAVITY * height * dt).min(FASTEST_FALL * height);
                walker.is_settled = false;
                -walker.fall_speed * dt
            }
        };
        eye + DVec3::Y * f64::from(lift)
    }
}
