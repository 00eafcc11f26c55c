//! What an audit is given, how it reports its progress, and how it can fail.

use crate::camera::Pose;
use crate::frame::{Backfaces, Cull, DEFAULT_SIZE, Quality, Settings};
use crate::level::Budget;
use crate::lights::LightVolume;
use crate::tree::TreeKind;
use crate::visibility::Simd;
use glam::UVec2;
use serde::{Deserialize, Serialize};
use std::sync::atomic::{AtomicBool, Ordering};

/// All that an audit depends on, beside the level.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct AuditOptions {
    pub camera: AuditCamera,
    /// What each light can reach. `None` if the viewer placed the lights, which then are not counted.
    pub lights: Option<Vec<LightVolume>>,
    pub light_names: Vec<String>,
    /// The saved views, where the walk starts.
    pub views: Vec<Pose>,
    pub eye_height: f32,
    /// Between standing spots. `None` means the eye height, or a multiple of it on a vast level.
    pub spacing: Option<f64>,
    /// Whether to stand on floors that cannot be walked to as well.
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
    pub cull: Cull,
    pub tree: TreeKind,
    /// It matters because MSAA has more samples, which see through a few more thin gaps.
    pub quality: Quality,
    pub backfaces: Backfaces,
}

impl Default for AuditCamera {
    fn default() -> Self {
        Self::new(&Settings { cull: Cull::Occlusion, ..Settings::default() }, DEFAULT_SIZE)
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

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Phase {
    #[default]
    Walk,
    Look,
}

impl std::fmt::Display for Phase {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(match self {
            Self::Walk => "Walking the floors",
            Self::Look => "Measuring views",
        })
    }
}

#[derive(Clone, Copy)]
pub struct AuditProgress<'a> {
    /// Called from any thread with the running phase and the share of it that is done.
    pub show: &'a (dyn Fn(Phase, f32) + Sync),
    pub is_cancelled: &'a AtomicBool,
}

impl AuditProgress<'_> {
    /// Shows the progress, and fails if the audit has been cancelled.
    pub(super) fn report(&self, phase: Phase, share: f32) -> Result<(), AuditError> {
        (self.show)(phase, share.min(1.0));
        if self.is_cancelled.load(Ordering::Relaxed) { Err(AuditError::Cancelled) } else { Ok(()) }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum AuditError {
    #[error("a spacing of {0} is far too fine for this level; give a wider --spacing")]
    TooFine(f64),
    #[error("no point of a grid with a spacing of {0} lies on its floors; give a finer --spacing")]
    TooWide(f64),
    #[error(
        "the audit saw next to nothing of the level ({seen} of {all} triangles) from an eye height of {eye_height}; \
         check --eye-height against the level's unit, and that --hide and --only leave its floors, or save a view inside it"
    )]
    Unseen { seen: usize, all: usize, eye_height: f32 },
    #[error("the audit was cancelled")]
    Cancelled,
}
