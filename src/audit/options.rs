//! All that an audit depends on, beside the level.

use crate::camera::Pose;
use crate::frame::{Backfaces, Cull, Quality, Settings, name_of};
use crate::geometry::Sphere;
use crate::level::Budget;
use crate::tree::TreeKind;
use crate::visibility::{Simd, Surface};
use clap::ValueEnum;
use glam::UVec2;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

#[derive(Clone, Debug, PartialEq)]
pub struct AuditOptions {
    pub camera: AuditCamera,
    /// Each material group's surface, which may be hidden.
    pub surfaces: Vec<Surface>,
    /// Each light's range. `None` where the lights are automatic, and so are not the level's.
    pub lights: Option<Vec<Sphere>>,
    /// The saved views, where the walk starts.
    pub views: Vec<Pose>,
    pub eye_height: f32,
    /// `None` is the eye height, or a multiple of it on a vast level.
    pub spacing: Option<f64>,
    pub everywhere: bool,
    pub budget: Budget,
    pub simd: Simd,
}

/// The settings that decide what is drawn from a place. A baseline carries them to the next audit.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct AuditCamera {
    pub size: [u32; 2],
    pub fov: f32,
    pub near: Option<f32>,
    #[serde(serialize_with = "write_name", deserialize_with = "read_name")]
    pub cull: Cull,
    #[serde(serialize_with = "write_name", deserialize_with = "read_name")]
    pub tree: TreeKind,
    /// MSAA finds a few more slits to see through.
    #[serde(serialize_with = "write_name", deserialize_with = "read_name")]
    pub quality: Quality,
    #[serde(serialize_with = "write_name", deserialize_with = "read_name")]
    pub backfaces: Backfaces,
}

impl Default for AuditCamera {
    fn default() -> Self {
        Self::new(&Settings { cull: Cull::Occlusion, ..Settings::default() }, UVec2::new(1280, 720))
    }
}

impl AuditCamera {
    pub fn new(&Settings { fov, near, cull, tree, quality, backfaces, .. }: &Settings, size: UVec2) -> Self {
        Self { size: size.into(), fov, near, cull, tree, quality, backfaces }
    }

    pub fn settings(&self) -> Settings {
        let Self { size: _, fov, near, cull, tree, quality, backfaces } = *self;
        Settings { fov, near, cull, tree, quality, backfaces, ..Settings::default() }
    }

    pub fn aspect(&self) -> f32 {
        self.size[0] as f32 / self.size[1] as f32
    }
}

fn write_name<S: Serializer>(value: &impl ValueEnum, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&name_of(value))
}

fn read_name<'de, T: ValueEnum, D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
    T::from_str(&String::deserialize(deserializer)?, false).map_err(serde::de::Error::custom)
}
