//! Moving the camera as time passes: by the keys that are held, by walking, or along a tour.

use super::tour::{Tour, routed_tour};
use crate::camera::{Controls, FlyCamera, FlySettings, Pose};
use crate::platform::Instant;
use crate::survey::Body;
use crate::world::{Extent, Shown, World};
use glam::{DVec3, Vec2, Vec3};
use std::time::Duration;

/// A gap this long between frames means that the computer slept, and moves nothing.
const SUSPENDED: Duration = Duration::from_secs(10);
/// How long a tour takes from one stop to the next.
const SECONDS_PER_LEG: f64 = 4.0;

struct Touring {
    tour: Tour,
    seconds: f64,
}

/// Owns the smoothed camera and the clock of the moving lights, and advances both.
pub struct Pilot {
    pub keys: HeldKeys,
    pub settings: FlySettings,
    /// `None` while flying.
    pub walker: Option<Walker>,
    /// The moment at which moving lights are drawn, in seconds.
    pub time: f64,
    pub is_time_paused: bool,
    has_fallen: bool,
    /// Where the camera was last put.
    start: Vec3,
    camera: FlyCamera,
    touring: Option<Touring>,
    /// The time up to which all of this has been advanced; `None` while resting.
    clock: Option<Instant>,
}

impl Pilot {
    pub fn new(pose: &Pose, settings: FlySettings, time: f64) -> Self {
        Self {
            keys: HeldKeys::default(),
            settings,
            walker: None,
            time,
            is_time_paused: false,
            has_fallen: false,
            start: pose.eye,
            camera: FlyCamera::new(pose),
            touring: None,
            clock: None,
        }
    }

    pub fn pose(&self) -> Pose {
        self.camera.pose()
    }

    pub fn is_touring(&self) -> bool {
        self.touring.is_some()
    }

    pub fn is_moving(&self) -> bool {
        !self.camera.is_at_rest()
            || !self.keys.is_empty()
            || self.is_touring()
            || self.walker.as_ref().is_some_and(|walker| !walker.is_settled)
    }

    /// Stops the clock, so that the time spent resting moves nothing.
    pub fn rest(&mut self) {
        self.clock = None;
    }

    pub fn turn(&mut self, angles: Vec2) {
        self.touring = None;
        self.camera.turn(angles);
    }

    pub fn jump_to(&mut self, pose: &Pose) {
        self.touring = None;
        (self.camera, self.start) = (FlyCamera::new(pose), pose.eye);
        self.walker = self.walker.as_ref().map(|walker| Walker::new(walker.eye_height));
    }

    /// Walks with the eyes at this height, or flies.
    pub fn walk(&mut self, eye_height: Option<f32>) {
        (self.walker, self.start) = (eye_height.map(Walker::new), self.pose().eye);
    }

    /// Whether the walker has been put back after a fall since this was last asked.
    pub fn take_fall(&mut self) -> bool {
        std::mem::take(&mut self.has_fallen)
    }

    pub fn glide_to(&mut self, pose: &Pose) {
        self.jump_to(&self.pose());
        self.camera.glide_to(pose);
    }

    /// Swings round a point. This ends walking, as a pan or a zoom does.
    pub fn orbit(&mut self, pivot: Vec3, angles: Vec2) {
        (self.touring, self.walker) = (None, None);
        self.camera.orbit(pivot, angles);
    }

    pub fn shift(&mut self, step: Vec3) {
        (self.touring, self.walker) = (None, None);
        self.camera.shift(step);
    }

    /// Moves by `share` of the distance to a point, counted from where earlier shifts will end.
    pub fn approach(&mut self, point: Vec3, share: f32) {
        self.shift((point - self.camera.shifted_eye()) * share);
    }

    /// Starts a tour from where the camera is, or stops the one that is playing.
    pub fn toggle_tour(&mut self, world: &World, stops: impl Iterator<Item = Pose>) {
        if self.touring.take().is_none() {
            let here = self.pose();
            let stops: Vec<Pose> = [here].into_iter().chain(stops.skip_while(|stop| stop.eye == here.eye)).collect();
            self.touring =
                routed_tour(world, &stops).filter(|tour| tour.legs() > 0).map(|tour| Touring { tour, seconds: 0.0 });
        }
    }

    /// Advances to `now`. The time is split at each release, so that a key acts for just as long as it was down.
    pub fn catch_up(&mut self, shown: Shown, extent: &Extent, now: Instant) {
        let mut clock = self.clock.replace(now).filter(|&clock| now - clock < SUSPENDED).unwrap_or(now);
        while clock < now {
            let next = self.keys.next_release().map_or(now, |release| release.clamp(clock, now));
            self.advance(shown, extent, next - clock);
            self.keys.forget_released(next);
            clock = next;
        }
    }

    fn advance(&mut self, shown: Shown, extent: &Extent, elapsed: Duration) {
        if !self.is_time_paused {
            self.time += elapsed.as_secs_f64();
        }
        if let Some(mut touring) = self.touring.take().filter(|_| self.keys.is_empty()) {
            touring.seconds += elapsed.as_secs_f64();
            let progress = touring.seconds / (SECONDS_PER_LEG * touring.tour.legs() as f64);
            self.jump_to(&touring.tour.pose_at(progress));
            self.touring = (progress < 1.0).then_some(touring);
            return;
        }
        // Walking speed is a share of flying speed, so that the wheel changes both.
        let pace = self.walker.as_ref().map_or(1.0, |walker| Walker::PACE * walker.eye_height / extent.speed());
        let settings = FlySettings::new(self.settings.speed * pace, self.settings.smoothing);
        let mut controls = self.keys.controls();
        if let Some(walker) = &mut self.walker {
            walker.wants_to_jump = controls.travel.y > 0.0;
            controls.travel = controls.travel.with_y(0.0).normalize_or_zero() * controls.travel.length();
        }
        let mut walk =
            self.walker.as_mut().map(|walker| |eye, step| walker.step(shown, extent.bounds.min.y, eye, step));
        self.camera.advance_with(elapsed, &controls, &settings, walk.as_mut().map(|walk| walk as _));
        if let Some(walker) = self.walker.as_mut().filter(|walker| walker.has_fallen) {
            (walker.has_fallen, self.has_fallen) = (false, true);
            // One that has not stood anywhere yet, as after a jump to a view in the air, flies again from there.
            if walker.footholds.is_none() {
                self.walker = None;
                self.jump_to(&Pose { eye: self.start, ..self.pose() });
            }
        }
    }
}

/// A key counts as held for at least this long. Events have no timestamps, and after a slow frame a press and its
/// release arrive together, which would move nothing.
const SHORTEST_TAP: Duration = Duration::from_millis(60);
/// Radians a second.
const KEY_TURN_RATE: f32 = 1.6;
/// How many times faster Shift makes the camera.
const SPRINT: f32 = 4.0;

/// What a key does while it is held. No two keys do the same, so this also identifies the key.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Movement {
    /// Along the axes right, up and forward.
    Travel(Vec3),
    /// Along the axes left and up.
    Turn(Vec2),
}

struct HeldKey {
    key: Movement,
    since: Instant,
    until: Option<Instant>,
}

/// The movement keys that are down.
#[derive(Default)]
pub struct HeldKeys {
    held: Vec<HeldKey>,
    pub is_sprinting: bool,
}

impl HeldKeys {
    pub fn press(&mut self, key: Movement, now: Instant) {
        if !self.held.iter().any(|held| held.key == key && held.until.is_none()) {
            self.held.push(HeldKey { key, since: now, until: None });
        }
    }

    pub fn release(&mut self, key: Movement, now: Instant) {
        for held in self.held.iter_mut().filter(|held| held.key == key) {
            held.until.get_or_insert(now.max(held.since + SHORTEST_TAP));
        }
    }

    fn is_empty(&self) -> bool {
        self.held.is_empty()
    }

    /// The next moment at which a key counts as released.
    fn next_release(&self) -> Option<Instant> {
        self.held.iter().filter_map(|held| held.until).min()
    }

    fn forget_released(&mut self, now: Instant) {
        self.held.retain(|held| held.until.is_none_or(|until| until > now));
    }

    fn controls(&self) -> Controls {
        let mut controls = Controls::default();
        for held in &self.held {
            match held.key {
                Movement::Travel(direction) => controls.travel += direction,
                Movement::Turn(direction) => controls.turn += direction * KEY_TURN_RATE,
            }
        }
        controls.travel = controls.travel.normalize_or_zero() * if self.is_sprinting { SPRINT } else { 1.0 };
        controls
    }
}

/// In eye heights, as are the next two. This is 9.8 m/s² for eyes at 1.7 m.
const GRAVITY: f32 = 5.8;
/// Together with one step up, this gets out of a pit two metres deep.
const JUMP_HEIGHT: f32 = 0.95;
const FASTEST_FALL: f32 = 30.0;
/// The time constant with which the eye follows the ground, so that stairs do not jolt.
const CLIMB_SECONDS: f32 = 0.04;

/// Walking: gravity, jumps, sliding along walls and climbing stairs.
///
/// It advances in the camera's fixed steps, so it ends up in the same place at any frame rate.
#[derive(Clone, Debug)]
pub struct Walker {
    pub eye_height: f32,
    /// Whether to jump as soon as there is ground to jump from.
    pub wants_to_jump: bool,
    /// Negative on the way up.
    fall_speed: f32,
    /// Whether it stands still on the ground.
    is_settled: bool,
    /// The last two places where it stood, a stride apart. The older is well back from any edge that it then fell off.
    footholds: Option<[DVec3; 2]>,
    has_fallen: bool,
    body: Body,
}

impl Walker {
    /// Eye heights a second: a brisk walk.
    pub const PACE: f32 = 1.8;

    pub fn new(eye_height: f32) -> Self {
        Self {
            eye_height,
            wants_to_jump: false,
            fall_speed: 0.0,
            is_settled: false,
            footholds: None,
            has_fallen: false,
            body: Body::new(eye_height),
        }
    }

    /// Where the eye ends up after one of the camera's steps. `bottom` is the height of the level's lowest point.
    fn step(&mut self, shown: Shown, bottom: f32, mut eye: DVec3, step: DVec3) -> DVec3 {
        let (height, dt) = (self.eye_height, FlyCamera::STEP.as_secs_f32());
        if self.is_settled && self.body.knows(eye.as_vec3()) && step == DVec3::ZERO && !self.wants_to_jump {
            return eye;
        }
        eye += step.clamp_length_max(f64::from(Body::LONGEST_STRIDE * height));
        self.body.gather(shown, eye.as_vec3());
        eye += self.body.push_out(eye.as_vec3()).as_dvec3();

        if (eye.y as f32) < bottom {
            *self =
                Self { has_fallen: true, footholds: self.footholds.map(|[back, _]| [back; 2]), ..Self::new(height) };
            return self.footholds.map_or(eye, |[back, _]| back);
        }
        let ground = self.body.ground(eye.as_vec3());
        // On foot, ground up to a step below pulls the walker down to it. In the air, it counts only on landing.
        let ground = ground.filter(|&rise| self.fall_speed == 0.0 || (self.fall_speed > 0.0 && rise >= 0.0));
        let lift = match ground {
            Some(rise) if !(self.wants_to_jump && rise < 0.05 * height) => {
                let [_, last] = *self.footholds.get_or_insert([eye; 2]);
                self.footholds = self
                    .footholds
                    .map(|both| if last.distance(eye) > (0.5 * height).into() { [last, eye] } else { both });
                self.fall_speed = 0.0;
                self.is_settled = rise.abs() < height * 1e-3;
                rise * dt / CLIMB_SECONDS
            }
            _ => {
                if ground.is_some() {
                    self.fall_speed = -(2.0 * GRAVITY * JUMP_HEIGHT).sqrt() * height;
                }
                if self.fall_speed < 0.0 && !self.body.fits(eye.as_vec3() + Vec3::Y * 0.05 * height) {
                    self.fall_speed = 0.0;
                }
                self.fall_speed = (self.fall_speed + GRAVITY * height * dt).min(FASTEST_FALL * height);
                self.is_settled = false;
                -self.fall_speed * dt
            }
        };
        eye + DVec3::Y * f64::from(lift)
    }
}
