//! The one set of settings that the window, `render`, `bench` and the tests share.

use super::pacing::TargetFps;
use super::profile::DeviceProfile;
use super::style::{Backfaces, Effects, Quality, Shading, Style, Tonemap};
use crate::level::{Budget, Coordinates};
use crate::lights::Falloff;
use crate::tree::TreeKind;
use crate::visibility::{CullMode, Simd};
use clap::ValueEnum;
use glam::Vec3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Cull {
    None,
    Frustum,
    Occlusion,
    Auto,
}

impl From<CullMode> for Cull {
    fn from(mode: CullMode) -> Self {
        match mode {
            CullMode::None => Self::None,
            CullMode::Frustum => Self::Frustum,
            CullMode::Occlusion => Self::Occlusion,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Overlay {
    Tree,
    Frustum,
    Lights,
    Map,
    Occluders,
    Budget,
    Splits,
    Corners,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Switch {
    On,
    Off,
}

/// A value's spelling on the command line.
pub fn name_of(value: &impl ValueEnum) -> String {
    value.to_possible_value().map(|value| value.get_name().into()).unwrap_or_default()
}

#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    /// Vertical, in degrees.
    pub fov: f32,
    /// The near plane's distance; `None` chooses it for each view.
    pub near: Option<f32>,
    /// The height above which nothing is drawn, along the file's up axis.
    pub section: Option<f64>,
    /// In stops, in place of the scene file's.
    pub exposure: Option<f32>,
    pub tree: TreeKind,
    pub cull: Cull,
    /// The mode that turning culling on again returns to.
    pub cull_when_on: Cull,
    pub backfaces: Backfaces,
    pub overlays: Vec<Overlay>,
    /// The depth whose boxes the tree overlay shows, a root's being 1; `None` shows the leaves.
    pub tree_depth: Option<usize>,
    pub shading: Shading,
    pub quality: Quality,
    pub falloff: Falloff,
    pub light_culling: Switch,
    pub tonemap: Tonemap,
    pub prepass: Switch,
    pub shadow_cache: Switch,
    /// Whether a software adapter samples only one mipmap at `low`.
    pub nearest_mipmap: Switch,
    /// Whether occlusion stops early in a frame where it hides nothing, and leaves out covered back faces.
    pub early_out: Switch,
    /// Whether two threads share the occlusion.
    pub second_core: Switch,
    /// Whether blended triangles that do not overlap are drawn by material.
    pub blend_batching: Switch,
    /// Whether a software adapter culls a draft triangle by triangle.
    pub triangle_culling: Switch,
    pub simd: Simd,
    pub target_fps: TargetFps,
    pub vsync: Switch,
    /// In place of the scene file's limits.
    pub budget: Budget,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            fov: 60.0,
            near: None,
            section: None,
            exposure: None,
            tree: TreeKind::Abt,
            cull: Cull::Auto,
            cull_when_on: Cull::Auto,
            backfaces: Backfaces::Draw,
            overlays: Vec::new(),
            tree_depth: None,
            shading: Shading::Lit,
            quality: Quality::High,
            falloff: Falloff::Range,
            light_culling: Switch::On,
            tonemap: Tonemap::Neutral,
            prepass: Switch::On,
            shadow_cache: Switch::On,
            nearest_mipmap: Switch::On,
            early_out: Switch::On,
            second_core: Switch::On,
            blend_batching: Switch::On,
            triangle_culling: Switch::On,
            simd: Simd::Native,
            target_fps: TargetFps::Automatic,
            vsync: Switch::On,
            budget: Budget::default(),
        }
    }
}

impl Settings {
    pub fn shows(&self, overlay: Overlay) -> bool {
        self.overlays.contains(&overlay)
    }

    pub fn toggle(&mut self, overlay: Overlay) {
        self.show(overlay, !self.shows(overlay));
    }

    pub fn show(&mut self, overlay: Overlay, is_shown: bool) {
        self.overlays.retain(|&other| other != overlay);
        self.overlays.extend(is_shown.then_some(overlay));
    }

    pub fn effects(&self, device: &DeviceProfile) -> Effects {
        let prefers_nearest_mipmap = device.prefers_nearest_mipmap && self.nearest_mipmap == Switch::On;
        Effects::preset(self.quality, self.shading, &DeviceProfile { prefers_nearest_mipmap, ..*device })
    }

    /// `lights` counts all the level's, so that no pipeline is compiled as they come into view.
    pub fn style(&self, device: &DeviceProfile, lights: usize) -> Style {
        // One bit is kept for the headlamp.
        let has_light_masks = self.light_culling == Switch::On && lights < u32::BITS as usize;
        let Self { shading, backfaces, falloff, tonemap, .. } = *self;
        Style {
            effects: self.effects(device),
            shading,
            backfaces,
            falloff,
            tonemap,
            has_light_masks,
            has_section: self.section.is_some(),
        }
    }

    /// The section's y in a level.
    pub fn section_in(&self, Coordinates { origin, up }: Coordinates) -> Option<f32> {
        self.section.map(|height| (height - origin.dot(up.to_file(Vec3::Y).as_dvec3())) as f32)
    }
}
