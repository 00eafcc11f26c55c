//! Everything that moves with time: the camera, the walker, the tour and the lights' clock.

use super::route::routed_tour;
use super::tour::Tour;
use super::{HeldKeys, Walker};
use crate::camera::Pose;
use crate::camera::fly::{FlyCamera, FlySettings, Motion};
use crate::visibility::Scene;
use crate::world::{Extent, World};
use glam::{Vec2, Vec3};
use std::time::{Duration, Instant};

/// A longer gap than any frame takes means that the computer slept.
const SUSPENDED: Duration = Duration::from_secs(10);
const SECONDS_PER_LEG: f64 = 4.0;

struct Touring {
    tour: Tour,
    seconds: f64,
}

pub struct Pilot {
    pub keys: HeldKeys,
    pub settings: FlySettings,
    pub walker: Option<Walker>,
    /// The moment at which moving lights are drawn.
    pub time: f64,
    pub is_time_paused: bool,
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
            || self.walker.as_ref().is_some_and(|walker| !walker.is_settled())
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
        self.camera = FlyCamera::new(pose);
        self.walker = self.walker.as_ref().map(|walker| Walker::new(walker.eye_height));
    }

    pub fn glide_to(&mut self, pose: &Pose) {
        self.jump_to(&self.pose());
        self.camera.glide_to(pose);
    }

    /// Swings round a point. Like a pan or a zoom, it ends a walk.
    pub fn orbit(&mut self, pivot: Vec3, angles: Vec2) {
        (self.touring, self.walker) = (None, None);
        self.camera.orbit(pivot, angles);
    }

    pub fn shift(&mut self, step: Vec3) {
        (self.touring, self.walker) = (None, None);
        self.camera.shift(step);
    }

    /// Moves this share of the way that is left to a point, and never through it.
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

    /// Lets the time up to `now` pass, with each key counted for just as long as it was down.
    pub fn catch_up(&mut self, scene: &Scene, extent: &Extent, now: Instant) {
        let mut clock = self.clock.replace(now).filter(|&clock| now - clock < SUSPENDED).unwrap_or(now);
        while clock < now {
            let next = self.keys.next_release().map_or(now, |release| release.clamp(clock, now));
            self.advance(scene, extent, next - clock);
            self.keys.forget_released(next);
            clock = next;
        }
    }

    fn advance(&mut self, scene: &Scene, extent: &Extent, elapsed: Duration) {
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
        // The wheel scales both speeds alike.
        let pace = self.walker.as_ref().map_or(1.0, |walker| Walker::PACE * walker.eye_height / extent.speed());
        let settings = FlySettings { speed: self.settings.speed * pace, ..self.settings };
        let mut controls = self.keys.controls();
        if let Some(walker) = &mut self.walker {
            walker.wants_to_jump = controls.travel.y > 0.0;
            controls.travel = controls.travel.with_y(0.0).normalize_or_zero() * controls.travel.length();
        }
        let mut motion = self.walker.as_mut().map(|walker| walker.motion(scene));
        self.camera.advance(elapsed, &controls, &settings, motion.as_mut().map(|motion| motion as &mut dyn Motion));
    }
}
