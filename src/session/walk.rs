//! Walking: gravity, sliding along walls and climbing stairs. Lengths are in eye heights.
//!
//! The body advances in the camera's fixed steps, so it ends up in the same place at any frame rate.

use crate::camera::fly::{FlyCamera, Motion};
use crate::survey::Body;
use crate::visibility::Scene;
use glam::DVec3;

/// 9.8 m/s² for eyes at 1.7 m.
const GRAVITY: f32 = 5.8;
const FASTEST_FALL: f32 = 30.0;
/// The legs straighten with this time constant, in seconds, so that stairs do not jolt.
const CLIMB_SECONDS: f32 = 0.04;

#[derive(Clone, Debug)]
pub struct Walker {
    pub eye_height: f32,
    fall_speed: f32,
    is_settled: bool,
    body: Body,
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
        Self { eye_height, fall_speed: 0.0, is_settled: false, body: Body::new(eye_height) }
    }

    /// Whether the walker stands still on the ground.
    pub fn is_settled(&self) -> bool {
        self.is_settled
    }

    pub fn motion<'a>(&'a mut self, scene: &'a Scene<'a>) -> impl Motion + 'a {
        Walk { walker: self, scene, bottom: scene.forest.bounds().min.y }
    }
}

impl Motion for Walk<'_> {
    fn is_grounded(&self) -> bool {
        true
    }

    fn advance(&mut self, mut eye: DVec3, step: DVec3) -> DVec3 {
        let Self { walker, scene, bottom } = self;
        let (height, dt) = (walker.eye_height, FlyCamera::STEP.as_secs_f32());
        if walker.is_settled && walker.body.knows(eye.as_vec3()) && step == DVec3::ZERO {
            return eye;
        }
        eye += step.clamp_length_max(f64::from(Body::LONGEST_STRIDE * height));
        walker.body.gather(scene, eye.as_vec3());
        eye += walker.body.push_out(eye.as_vec3()).as_dvec3();

        // Off the edge of the level, the fall ends at its lowest point.
        let bottom = *bottom - (eye.y as f32 - height);
        let lift =
            match walker.body.ground(eye.as_vec3()).or((bottom >= -Body::HIGHEST_STEP * height).then_some(bottom)) {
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
