//! A smooth path through poses: a Catmull-Rom spline, limited so that it never overshoots a stop.

use crate::camera::Pose;
use glam::Vec3;
use std::f32::consts::{PI, TAU};

/// Position, yaw and pitch.
type Channels = [f32; 5];

/// A path through poses that spends equal time between each pair.
#[derive(Clone, Debug)]
pub struct Tour {
    stops: Vec<Channels>,
    legs: Vec<Leg>,
}

/// How the eye gets from one stop to the next.
#[doc(hidden)]
#[derive(Clone, Debug, PartialEq)]
pub enum Leg {
    Spline,
    /// Along straight lines through these points, the stops included.
    Detour(Vec<Vec3>),
    /// It stays for half the time, and is then at the next stop.
    Cut,
}

impl Tour {
    /// The tour through `poses`, if there are any.
    pub fn new(poses: impl IntoIterator<Item = Pose>) -> Option<Self> {
        let mut stops: Vec<Channels> = Vec::new();
        for Pose { eye, yaw, pitch } in poses {
            // Turn the short way round.
            let yaw = stops.last().map_or(yaw, |last| last[3] + (yaw - last[3] + PI).rem_euclid(TAU) - PI);
            stops.push([eye.x, eye.y, eye.z, yaw, pitch]);
        }
        (!stops.is_empty()).then(|| Self { legs: vec![Leg::Spline; stops.len() - 1], stops })
    }

    /// The number of stretches between stops.
    pub fn legs(&self) -> usize {
        self.stops.len() - 1
    }

    #[doc(hidden)]
    pub fn set_leg(&mut self, index: usize, leg: Leg) {
        self.legs[index] = leg;
    }

    /// The pose at `progress`, from 0 at the first stop to 1 at the last.
    pub fn pose_at(&self, progress: f64) -> Pose {
        let along = progress.clamp(0.0, 1.0) * self.legs() as f64;
        let (leg, t) = (along as usize, along.fract() as f32);
        let way = self.legs.get(leg).unwrap_or(&Leg::Spline);
        let (leg, t) = if *way == Leg::Cut { (leg + usize::from(t >= 0.5), 0.0) } else { (leg, t) };
        let stop = |index: usize| self.stops[index.min(self.legs())];
        let [before, from, to, after] = [leg.saturating_sub(1), leg, leg + 1, leg + 2].map(stop);
        let [x, y, z, yaw, pitch] = std::array::from_fn(|i| {
            let change = to[i] - from[i];
            let (leaving, arriving) = (slope(from[i] - before[i], change), slope(change, after[i] - to[i]));
            from[i]
                + t * (leaving
                    + t * (3.0 * change - 2.0 * leaving - arriving + t * (leaving + arriving - 2.0 * change)))
        });
        let eye = if let Leg::Detour(points) = way { along_lines(points, t * t * (3.0 - 2.0 * t)) } else { None };
        Pose { eye: eye.unwrap_or(Vec3::new(x, y, z)), yaw, pitch }
    }
}

/// The point at a share of the lines' length.
fn along_lines(points: &[Vec3], share: f32) -> Option<Vec3> {
    let mut left = share * points.windows(2).map(|ends| ends[0].distance(ends[1])).sum::<f32>();
    points.windows(2).find_map(|ends| {
        let length = ends[0].distance(ends[1]);
        left -= length;
        (left < 0.0).then(|| ends[1].lerp(ends[0], -left / length))
    })
}

/// The harmonic mean, and zero at a turning point, keeps the curve between its stops and so above the floor.
fn slope(before: f32, after: f32) -> f32 {
    if before * after > 0.0 { 2.0 * before * after / (before + after) } else { 0.0 }
}
