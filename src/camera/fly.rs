//! A camera whose path does not depend on the frame rate.
//!
//! Velocity and look approach their goals by `1 − exp(−dt/τ)`. That alone is not enough, because
//! `position += velocity · dt` still depends on `dt`, so time advances in fixed steps.

use super::Pose;
use glam::{DQuat, DVec2, DVec3, Vec2, Vec3};
use std::f64::consts::{FRAC_PI_2, PI, TAU};
use std::time::Duration;

/// How the camera responds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FlySettings {
    /// Units a second.
    pub speed: f32,
    /// The time constant τ in seconds; 0 turns smoothing off.
    pub smoothing: f32,
}

/// What is being held down.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Controls {
    /// Right, up and forward, in multiples of the speed.
    pub travel: Vec3,
    /// Radians a second, to the left and up.
    pub turn: Vec2,
}

/// What becomes of each step that the camera wants to take.
pub trait Motion {
    /// Whether forward means along the ground instead of along the line of sight.
    fn is_grounded(&self) -> bool;
    /// The eye's position after trying to move by `step`, in [`FlyCamera::STEP`] of time.
    fn advance(&mut self, eye: DVec3, step: DVec3) -> DVec3;
}

/// A smoothed free camera.
#[derive(Clone, Debug, Default)]
pub struct FlyCamera {
    eye: DVec3,
    velocity: DVec3,
    /// Yaw and pitch.
    look: DVec2,
    look_goal: DVec2,
    glide_goal: Option<DVec3>,
    /// What the eye swings round as the look turns.
    pivot: Option<DVec3>,
    /// What is left of a pan or a zoom.
    shift: DVec3,
    /// Time that has passed but does not yet fill a step.
    remainder: Duration,
}

impl FlyCamera {
    /// The fixed step in which time advances.
    pub const STEP: Duration = Duration::from_millis(1);
    /// A glide is this many times slower than other motion, so that the eye can follow it.
    const GLIDE_SLOWNESS: f64 = 2.0;
    /// Motion stops below this share of the speed, or this many radians from the goal.
    const REST: f64 = 1e-4;

    /// A camera at rest.
    pub fn new(pose: &Pose) -> Self {
        let look = DVec2::new(pose.yaw.into(), pose.pitch.into());
        Self { eye: pose.eye.as_dvec3(), look, look_goal: look, ..Self::default() }
    }

    /// Where the camera is now.
    pub fn pose(&self) -> Pose {
        Pose { eye: self.eye.as_vec3(), yaw: self.look.x as f32, pitch: self.look.y as f32 }
    }

    /// Turns left and up by these radians, as a mouse does.
    pub fn turn(&mut self, angles: Vec2) {
        self.pivot = self.pivot.filter(|_| angles == Vec2::ZERO);
        self.look_goal += angles.as_dvec2();
        self.look_goal.y = self.look_goal.y.clamp(-FRAC_PI_2, FRAC_PI_2);
    }

    /// Turns likewise, and swings round `pivot` so that it keeps its place in the picture.
    #[doc(hidden)]
    pub fn orbit(&mut self, pivot: Vec3, angles: Vec2) {
        self.turn(angles);
        (self.pivot, self.glide_goal) = (Some(pivot.as_dvec3()), None);
    }

    /// Moves by `step`, smoothly.
    #[doc(hidden)]
    pub fn shift(&mut self, step: Vec3) {
        (self.shift, self.glide_goal) = (self.shift + step.as_dvec3(), None);
    }

    /// Where the eye will be once a shift is over.
    #[doc(hidden)]
    pub fn shifted_eye(&self) -> Vec3 {
        (self.eye + self.shift).as_vec3()
    }

    /// Starts a smooth move to `pose`, which any travel cancels.
    pub fn glide_to(&mut self, pose: &Pose) {
        let shortest_turn = (f64::from(pose.yaw) - self.look.x + PI).rem_euclid(TAU) - PI;
        self.look_goal = DVec2::new(self.look.x + shortest_turn, pose.pitch.into());
        self.glide_goal = Some(pose.eye.as_dvec3());
        (self.velocity, self.shift, self.pivot) = (DVec3::ZERO, DVec3::ZERO, None);
    }

    /// Whether the camera will stay where it is until it gets input.
    pub fn is_at_rest(&self) -> bool {
        self.velocity == DVec3::ZERO
            && self.shift == DVec3::ZERO
            && self.look == self.look_goal
            && self.glide_goal.is_none()
    }

    /// Lets `elapsed` pass with `controls` held. Without a `motion`, the camera flies through walls.
    pub fn advance(
        &mut self,
        elapsed: Duration,
        controls: &Controls,
        settings: &FlySettings,
        mut motion: Option<&mut dyn Motion>,
    ) {
        self.remainder += elapsed;
        while self.remainder >= Self::STEP {
            self.remainder -= Self::STEP;
            self.step(controls, settings, &mut motion);
        }
    }

    fn step(&mut self, controls: &Controls, settings: &FlySettings, motion: &mut Option<&mut dyn Motion>) {
        let dt = Self::STEP.as_secs_f64();
        let speed = f64::from(settings.speed);
        if controls.travel != Vec3::ZERO {
            self.glide_goal = None;
        }
        let slowness = if self.glide_goal.is_some() { Self::GLIDE_SLOWNESS } else { 1.0 };
        let blend = 1.0 - (-dt / (f64::from(settings.smoothing).abs() * slowness)).exp();

        self.turn(controls.turn * dt as f32);
        let before = self.look;
        self.look = self.look.lerp(self.look_goal, blend);
        if self.look.distance(self.look_goal) < Self::REST {
            self.look = self.look_goal;
        }
        if let Some(pivot) = self.pivot.filter(|_| self.look != before) {
            self.eye = pivot + rotation(self.look) * rotation(before).inverse() * (self.eye - pivot);
        }
        let shifted = if self.shift.length() < speed * Self::REST { self.shift } else { self.shift * blend };
        (self.eye, self.shift) = (self.eye + shifted, self.shift - shifted);

        if let Some(goal) = self.glide_goal {
            self.eye = self.eye.lerp(goal, blend);
            if self.eye.distance(goal) < speed * Self::REST {
                (self.eye, self.glide_goal) = (goal, None);
            }
            return;
        }

        let grounded = motion.as_ref().is_some_and(|motion| motion.is_grounded());
        let travel = controls.travel.as_dvec3() * speed;
        let (pitch, climb) = if grounded { (0.0, 0.0) } else { (self.look.y, travel.y) };
        let heading = rotation(self.look.with_y(pitch));
        let goal = heading * DVec3::new(travel.x, 0.0, -travel.z) + DVec3::Y * climb;
        self.velocity = self.velocity.lerp(goal, blend);
        if goal == DVec3::ZERO && self.velocity.length() < speed * Self::REST {
            self.velocity = DVec3::ZERO;
        }
        let step = self.velocity * dt;
        self.eye = motion.as_mut().map_or(self.eye + step, |motion| motion.advance(self.eye, step));
    }
}

fn rotation(look: DVec2) -> DQuat {
    DQuat::from_rotation_y(look.x) * DQuat::from_rotation_x(look.y)
}
