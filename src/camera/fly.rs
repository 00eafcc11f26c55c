//! The smoothed camera, whose path does not depend on the frame rate.
//!
//! Velocity and orientation close on their goals by `1 − exp(−dt/τ)` of what is left, so two short steps equal one long
//! one. That alone is not enough, because `position += velocity · dt` still depends on `dt` while the velocity
//! changes. So time advances in fixed steps, and what is left of a frame is carried to the next.

use super::Pose;
use glam::{DQuat, DVec2, DVec3, Vec2, Vec3};
use std::f64::consts::{FRAC_PI_2, PI, TAU};
use std::time::Duration;

/// The share of the way to its goal that a smoothed value covers in `dt`, for the time constant `tau`.
fn smoothing_factor(dt: f64, tau: f64) -> f64 {
    1.0 - (-dt / tau).exp()
}

/// How a [`FlyCamera`] responds.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct FlySettings {
    /// Units a second.
    pub speed: f32,
    /// The time constant τ: the seconds in which 63% of a change is made. 0.1 feels light, and 0 turns smoothing off.
    pub smoothing: f32,
}

impl FlySettings {
    /// Settings with this [`speed`](Self::speed) and [`smoothing`](Self::smoothing).
    pub fn new(speed: f32, smoothing: f32) -> Self {
        Self { speed, smoothing }
    }
}

/// The keys or sticks that are being held. The default is none.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Controls {
    /// Right, up and forward, in multiples of the speed. Up is the world's +Y, and forward is the line of sight.
    pub travel: Vec3,
    /// Radians a second, to the left and up.
    pub turn: Vec2,
}

impl Controls {
    /// Controls with this [`travel`](Self::travel) and [`turn`](Self::turn).
    pub fn new(travel: Vec3, turn: Vec2) -> Self {
        Self { travel, turn }
    }
}

/// A free camera that starts, stops and turns smoothly, and takes the same path at any frame rate.
///
/// ```
/// use abtview::camera::{Controls, FlyCamera, FlySettings, Pose};
/// use abtview::glam::{Vec2, Vec3};
/// use std::time::Duration;
///
/// let (settings, forward) = (FlySettings::new(5.0, 0.1), Controls::new(Vec3::Z, Vec2::ZERO));
/// let [slow, fast] = [10, 250].map(|frames| {
///     let mut camera = FlyCamera::new(&Pose::default());
///     camera.turn(Vec2::new(0.5, 0.0)); // the mouse moved
///     for _ in 0..frames {
///         camera.advance(Duration::from_secs(1) / frames, &forward, &settings);
///     }
///     camera.pose()
/// });
/// assert_eq!(slow, fast);
/// ```
#[derive(Clone, Debug, Default)]
pub struct FlyCamera {
    /// In double precision, since far from the origin one step is too small to change an `f32`.
    eye: DVec3,
    velocity: DVec3,
    /// Yaw and pitch.
    look: DVec2,
    look_goal: DVec2,
    /// Where a glide ends.
    glide_goal: Option<DVec3>,
    /// The point that the eye orbits as the look turns.
    pivot: Option<DVec3>,
    /// How far a pan or a zoom has still to move the eye.
    shift: DVec3,
    /// Time that has passed but does not yet fill a step.
    remainder: Duration,
}

impl FlyCamera {
    /// The fixed step in which time advances.
    pub const STEP: Duration = Duration::from_millis(1);
    /// A glide's time constant is this many times the usual one, so that a person can follow where it goes.
    const GLIDE_SLOWNESS: f64 = 2.0;
    /// An exponential never arrives, so a value snaps to its goal from this near: in radians, or times the speed.
    const SNAP: f64 = 1e-4;

    /// A camera at rest.
    pub fn new(pose: &Pose) -> Self {
        let look = DVec2::new(pose.yaw.into(), pose.pitch.into());
        Self { eye: pose.eye.as_dvec3(), look, look_goal: look, ..Self::default() }
    }

    /// Where the camera is now.
    pub fn pose(&self) -> Pose {
        Pose { eye: self.eye.as_vec3(), yaw: self.look.x as f32, pitch: self.look.y as f32 }
    }

    /// Starts to turn left and up by these radians, as for a move of the mouse. It stops at straight up or down.
    pub fn turn(&mut self, angles: Vec2) {
        if angles != Vec2::ZERO {
            self.pivot = None;
        }
        self.look_goal += angles.as_dvec2();
        self.look_goal.y = self.look_goal.y.clamp(-FRAC_PI_2, FRAC_PI_2);
    }

    /// Starts a smooth move to `pose`, which any travel cancels.
    pub fn glide_to(&mut self, pose: &Pose) {
        let shortest_turn = (f64::from(pose.yaw) - self.look.x + PI).rem_euclid(TAU) - PI;
        self.look_goal = DVec2::new(self.look.x + shortest_turn, pose.pitch.into());
        self.glide_goal = Some(pose.eye.as_dvec3());
        (self.velocity, self.shift, self.pivot) = (DVec3::ZERO, DVec3::ZERO, None);
    }

    /// Whether the camera will stay where it is until it gets input, so that no frame need be drawn.
    pub fn is_at_rest(&self) -> bool {
        self.velocity == DVec3::ZERO
            && self.shift == DVec3::ZERO
            && self.look == self.look_goal
            && self.glide_goal.is_none()
    }

    /// Lets `elapsed` pass with `controls` held. Call it once a frame.
    ///
    /// It takes one step for each [`STEP`](Self::STEP) of `elapsed`, so leave out time in which the program was paused.
    pub fn advance(&mut self, elapsed: Duration, controls: &Controls, settings: &FlySettings) {
        self.advance_with(elapsed, controls, settings, None);
    }

    /// Like [`advance`](Self::advance), where a `walk` keeps to the ground and decides how far each step gets.
    pub(crate) fn advance_with(
        &mut self,
        elapsed: Duration,
        controls: &Controls,
        settings: &FlySettings,
        mut walk: Option<Walk>,
    ) {
        self.remainder += elapsed;
        while self.remainder >= Self::STEP {
            self.remainder -= Self::STEP;
            self.step(controls, settings, &mut walk);
        }
    }

    fn step(&mut self, controls: &Controls, settings: &FlySettings, walk: &mut Option<Walk>) {
        let (dt, speed) = (Self::STEP.as_secs_f64(), f64::from(settings.speed));
        if controls.travel != Vec3::ZERO {
            self.glide_goal = None;
        }
        let slowness = if self.glide_goal.is_some() { Self::GLIDE_SLOWNESS } else { 1.0 };
        let factor = smoothing_factor(dt, f64::from(settings.smoothing).abs() * slowness);

        self.turn(controls.turn * dt as f32);
        self.smooth_look(factor);
        self.smooth_shift(factor, speed);
        if let Some(goal) = self.glide_goal {
            return self.smooth_glide(goal, factor, speed);
        }
        self.smooth_velocity(controls.travel, walk.is_some(), factor, speed);
        let step = self.velocity * dt;
        self.eye = walk.as_mut().map_or(self.eye + step, |walk| walk(self.eye, step));
    }

    fn smooth_look(&mut self, factor: f64) {
        let before = self.look;
        self.look = self.look.lerp(self.look_goal, factor);
        if self.look.distance(self.look_goal) < Self::SNAP {
            self.look = self.look_goal;
        }
        if let Some(pivot) = self.pivot.filter(|_| self.look != before) {
            self.eye = pivot + rotation(self.look) * rotation(before).inverse() * (self.eye - pivot);
        }
    }

    fn smooth_velocity(&mut self, travel: Vec3, is_grounded: bool, factor: f64, speed: f64) {
        let travel = travel.as_dvec3() * speed;
        let (pitch, climb) = if is_grounded { (0.0, 0.0) } else { (self.look.y, travel.y) };
        let goal = rotation(self.look.with_y(pitch)) * DVec3::new(travel.x, 0.0, -travel.z) + DVec3::Y * climb;
        self.velocity = self.velocity.lerp(goal, factor);
        if goal == DVec3::ZERO && self.velocity.length() < speed * Self::SNAP {
            self.velocity = DVec3::ZERO;
        }
    }

    fn smooth_shift(&mut self, factor: f64, speed: f64) {
        let step = if self.shift.length() < speed * Self::SNAP { self.shift } else { self.shift * factor };
        self.eye += step;
        self.shift -= step;
    }

    fn smooth_glide(&mut self, goal: DVec3, factor: f64, speed: f64) {
        self.eye = self.eye.lerp(goal, factor);
        if self.eye.distance(goal) < speed * Self::SNAP {
            (self.eye, self.glide_goal) = (goal, None);
        }
    }
}

/// The viewer's mouse gestures, which are no part of the public library.
#[cfg(feature = "viewer")]
impl FlyCamera {
    /// Like [`turn`](Self::turn), while the eye orbits `pivot`, which so keeps its place in the picture.
    pub(crate) fn orbit(&mut self, pivot: Vec3, angles: Vec2) {
        self.turn(angles);
        (self.pivot, self.glide_goal) = (Some(pivot.as_dvec3()), None);
    }

    /// Starts a smooth move by `step`: a pan or a zoom.
    pub(crate) fn shift(&mut self, step: Vec3) {
        (self.shift, self.glide_goal) = (self.shift + step.as_dvec3(), None);
    }

    /// Where the eye will be once a shift is over.
    pub(crate) fn shifted_eye(&self) -> Vec3 {
        (self.eye + self.shift).as_vec3()
    }
}

/// Gives the eye's position after it has tried a step, in [`FlyCamera::STEP`] of time, against gravity and walls.
pub(crate) type Walk<'a> = &'a mut dyn FnMut(DVec3, DVec3) -> DVec3;

fn rotation(look: DVec2) -> DQuat {
    DQuat::from_rotation_y(look.x) * DQuat::from_rotation_x(look.y)
}
