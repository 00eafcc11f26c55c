//! The one set of settings that the window, `render`, `bench` and the tests share.

use super::profile::DeviceProfile;
use super::shown_tree::ShownTree;
use super::style::{Backfaces, Effects, Quality, Shading, Style, Tonemap};
use crate::level::{Bookmark, Budget, Coordinates, Light};
use crate::lights::Falloff;
use crate::tree::TreeKind;
use crate::visibility::{CullMode, Simd};
use crate::world::Lighting;
use clap::builder::RangedU64ValueParser;
use clap::{Parser, ValueEnum};
use glam::{UVec2, Vec3};
use std::sync::LazyLock;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Cull {
    None,
    Frustum,
    Occlusion,
    Auto,
}

impl Cull {
    /// `None` for `auto`, which chooses for each frame.
    pub fn mode(self) -> Option<CullMode> {
        [CullMode::None, CullMode::Frustum, CullMode::Occlusion].into_iter().find(|&mode| self == mode.into())
    }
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Bounce {
    Auto,
    On,
    Off,
}

/// The frame rate below which a moving camera gets a draft.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TargetFps {
    /// The device's profile chooses.
    Automatic,
    Rate(f64),
    Off,
}

impl TargetFps {
    /// The milliseconds that a frame may take while the camera moves.
    pub fn frame_budget(self, device: &DeviceProfile, monitor_rate: Option<f64>) -> Option<f64> {
        match self {
            Self::Automatic => Some(1e3 / monitor_rate.unwrap_or(f64::INFINITY).min(device.highest_target_fps)),
            Self::Rate(rate) => Some(1e3 / rate),
            Self::Off => None,
        }
    }
}

/// A value's spelling on the command line.
pub fn name_of(value: &impl ValueEnum) -> String {
    value.to_possible_value().map(|value| value.get_name().into()).unwrap_or_default()
}

/// A kind of tree, in a sentence.
pub fn tree_name(kind: TreeKind) -> &'static str {
    if kind == TreeKind::Abt { "ABT" } else { "octree" }
}

pub const DEFAULT_FOV: f32 = 60.0;
pub const DEFAULT_SIZE: UVec2 = UVec2::new(1280, 720);

// Each option is declared here once, with its default. Its doc comment is the text of `--help`.
#[derive(Clone, Debug, PartialEq, Parser)]
pub struct Settings {
    /// The kind of tree to cull with
    #[arg(long, default_value = "abt", hide_possible_values = true, value_name = "abt|octree")]
    pub tree: TreeKind,
    /// What to cull; auto uses occlusion where it pays
    #[arg(long, default_value = "auto")]
    pub cull: Cull,
    /// What to do with faces that are seen from behind
    #[arg(long, default_value = "draw")]
    pub backfaces: Backfaces,
    /// What to draw over the picture, comma-separated
    #[arg(long = "overlay", value_name = "OVERLAY", value_delimiter = ',')]
    pub overlays: Vec<Overlay>,
    /// The depth of the tree overlay's boxes, a root's being 1 [default: the leaves; 3 for splits, 1 for corners]
    #[arg(long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(1..=64))]
    pub tree_depth: Option<usize>,
    /// What colours the triangles
    #[arg(long, default_value = "lit")]
    pub shading: Shading,
    /// How lights fade; own leaves it to each
    #[arg(long, default_value = "own", hide_possible_values = true, value_name = "own|range|inverse-square")]
    pub falloff: Falloff,
    /// Sky light and light between surfaces; auto is on at high, unless the scene file states ambient
    #[arg(long, default_value = "auto")]
    pub bounce: Bounce,
    /// off loops over every light in every pixel
    #[arg(long, default_value = "on")]
    pub light_culling: Switch,
    /// off also looks bounce light up in the probes behind a surface, which add next to nothing
    #[arg(long, default_value = "on")]
    pub probe_culling: Switch,
    /// neutral is Khronos PBR Neutral
    #[arg(long, default_value = "neutral")]
    pub tonemap: Tonemap,
    /// Whether large triangles lay down their depth first
    #[arg(long, default_value = "on")]
    pub prepass: Switch,
    /// off redraws every shadow map in every frame
    #[arg(long, default_value = "on")]
    pub shadow_cache: Switch,
    /// off makes a software adapter blend two mipmaps at low, as other adapters do
    #[arg(long, default_value = "on")]
    pub nearest_mipmap: Switch,
    /// off makes occlusion test every leaf and draw every back face, even where that hides nothing, and makes a
    /// draft's cut take in what is outside the view
    #[arg(long, default_value = "on")]
    pub early_out: Switch,
    /// off keeps occlusion on one thread
    #[arg(long, default_value = "on")]
    pub second_core: Switch,
    /// off draws blended triangles in their sorted order, however many draws that takes
    #[arg(long, default_value = "on")]
    pub blend_batching: Switch,
    /// Per-triangle culling on a software adapter; off culls only by leaves
    #[arg(long = "sifting", value_name = "SIFTING", default_value = "on")]
    pub triangle_culling: Switch,
    /// off keeps every material and placement apart in a draft, however far away it is
    #[arg(long, default_value = "on")]
    pub far_copies: Switch,

    // The rest are set by options that other parts share, or by the window.
    #[arg(skip = Quality::High)]
    pub quality: Quality,
    /// Vertical, in degrees.
    #[arg(skip = DEFAULT_FOV)]
    pub fov: f32,
    /// The user's own choice of that, which wins over a view's.
    #[arg(skip)]
    pub chosen_fov: Option<f32>,
    /// The near plane's distance; `None` chooses it for each view.
    #[arg(skip)]
    pub near: Option<f32>,
    /// The height above which nothing is drawn, along the file's up axis.
    #[arg(skip)]
    pub section: Option<f64>,
    /// The command line's, which wins over a view's.
    #[arg(skip)]
    pub chosen_section: Option<f64>,
    #[arg(skip)]
    pub shown_tree: ShownTree,
    /// In stops, in place of the scene file's.
    #[arg(skip)]
    pub exposure: Option<f32>,
    /// The mode that turning culling on again returns to.
    #[arg(skip = Cull::Auto)]
    pub cull_when_on: Cull,
    #[arg(skip)]
    pub simd: Simd,
    #[arg(skip = TargetFps::Automatic)]
    pub target_fps: TargetFps,
    #[arg(skip = Switch::On)]
    pub vsync: Switch,
    /// In place of the scene file's limits.
    #[arg(skip)]
    pub budget: Budget,
}

impl Default for Settings {
    fn default() -> Self {
        static DEFAULTS: LazyLock<Settings> = LazyLock::new(|| Settings::parse_from(["abtview"]));
        DEFAULTS.clone()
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

    /// Takes the field of view and the section of a view that the camera goes to.
    pub fn look_through(&mut self, view: &Bookmark) {
        self.fov = self.chosen_fov.or(view.fov).unwrap_or(DEFAULT_FOV);
        self.section = self.chosen_section.or(view.section);
    }

    pub fn has_bounce(&self, lighting: &Lighting) -> bool {
        match (self.shading, self.bounce) {
            (_, Bounce::Off) => false,
            (Shading::Lit, Bounce::Auto) => self.quality == Quality::High && !lighting.declines_bounce,
            (shading, _) => matches!(shading, Shading::Lit | Shading::Bounce),
        }
    }

    pub fn effects(&self, device: &DeviceProfile) -> Effects {
        let prefers_nearest_mipmap = device.prefers_nearest_mipmap && self.nearest_mipmap == Switch::On;
        Effects::preset(self.quality, self.shading, &DeviceProfile { prefers_nearest_mipmap, ..*device })
    }

    /// It goes by all the level's lights, so that no pipeline is compiled as they come into view.
    pub fn style(&self, device: &DeviceProfile, lighting: &Lighting) -> Style {
        // One bit is kept for the headlamp.
        let has_light_masks = self.light_culling == Switch::On && lighting.lights.len() < u32::BITS as usize;
        let Self { shading, backfaces, falloff, tonemap, .. } = *self;
        let effects = self.effects(device);
        Style {
            effects: Effects { sky: effects.sky || (shading == Shading::Lit && lighting.sky.is_some()), ..effects },
            shading,
            backfaces,
            falloff,
            tonemap,
            has_light_masks,
            has_bounce: self.has_bounce(lighting),
            culls_probes: self.probe_culling == Switch::On,
            has_suns: lighting.lights.iter().any(Light::is_sun),
            has_spots_or_physical: lighting.has_spots_or_physical(),
            has_section: self.section.is_some(),
        }
    }

    /// The section's y in a level.
    pub fn section_in(&self, coordinates: Coordinates) -> Option<f32> {
        self.section.map(|height| (height - coordinates.file_height(Vec3::ZERO)) as f32)
    }
}
