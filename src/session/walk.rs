//! Walking: gravity, jumps, sliding along walls and climbing stairs. Lengths are in eye heights.
//!
//! The body advances in the camera's fixed steps, so it ends up in the same place at any frame rate.

use crate::camera::fly::{FlyCamera, Motion};
use crate::survey::Body;
use crate::visibility::Scene;
use glam::{DVec3, Vec3};

/// 9.8 m/s² for eyes at 1.7 m.
const GRAVITY: f32 = 5.8;
/// With a step on top, this gets out of a pit two metres deep.
const JUMP_HEIGHT: f32 = 0.95;
const FASTEST_FALL: f32 = 30.0;
/// The legs straighten with this time constant, in seconds, so that stairs do not jolt.
const CLIMB_SECONDS: f32 = 0.04;

#[derive(Clone, Debug)]
pub struct Walker {
    pub eye_height: f32,
    /// Whether to jump as soon as there is ground to jump from.
    pub wants_to_jump: bool,
    /// Negative on the way up.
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
        Self { eye_height, wants_to_jump: false, fall_speed: 0.0, is_settled: false, body: Body::new(eye_height) }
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
        if walker.is_settled && walker.body.knows(eye.as_vec3()) && step == DVec3::ZERO && !walker.wants_to_jump {
            return eye;
        }
        eye += step.clamp_length_max(f64::from(Body::LONGEST_STRIDE * height));
        walker.body.gather(scene, eye.as_vec3());
        eye += walker.body.push_out(eye.as_vec3()).as_dvec3();

        // Off the edge of the level, the fall ends at its lowest point.
        let bottom = *bottom - (eye.y as f32 - height);
        let ground = walker.body.ground(eye.as_vec3()).or((bottom >= -Body::HIGHEST_STEP * height).then_some(bottom));
        // The legs reach a step down, so they would hold a jump back on its way up, and cut it short on its way down.
        let ground = ground.filter(|&rise| walker.fall_speed == 0.0 || (walker.fall_speed > 0.0 && rise >= 0.0));
        let lift = match ground {
            Some(rise) if !(walker.wants_to_jump && rise < 0.05 * height) => {
                walker.fall_speed = 0.0;
                walker.is_settled = rise.abs() < height * 1e-3;
                rise * dt / CLIMB_SECONDS
            }
            _ => {
                if ground.is_some() {
                    walker.fall_speed = -(2.0 * GRAVITY * JUMP_HEIGHT).sqrt() * height;
                }
                if walker.fall_speed < 0.0 && !walker.body.fits(eye.as_vec3() + Vec3::Y * 0.05 * height) {
                    walker.fall_speed = 0.0;
                }
                walker.fall_speed = (walker.fall_speed + GRAVITY * height * dt).min(FASTEST_FALL * height);
                walker.is_settled = false;
                -walker.fall_speed * dt
            }
        };
        eye + DVec3::Y * f64::from(lift)
    }
}
