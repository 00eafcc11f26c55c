//! The cameras and lights that a level's own file holds, in its coordinates. A scene file wins over both.

use super::SavedView;
use glam::{DVec3, Vec3};

#[doc(hidden)]
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct LightsAndCameras {
    pub cameras: Vec<SavedView>,
    pub lights: Vec<PunctualLight>,
}

/// A light in physical units, before it is given a range and an exposure.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct PunctualLight {
    pub kind: PunctualKind,
    /// Linear, and at most 1.
    pub color: Vec3,
    /// In candela, or in lux for a sun. It is positive.
    pub intensity: f32,
}

/// A direction is the one in which the light travels.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum PunctualKind {
    Point { position: DVec3, range: Option<f32> },
    Spot { position: DVec3, range: Option<f32>, direction: Vec3 },
    Sun { direction: Vec3 },
}
