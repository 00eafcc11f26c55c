//! The one set of settings that the window, `render`, `bench` and the tests share.

use crate::tree::TreeKind;
use crate::visibility::Simd;
use crate::visibility::lights::Falloff;

/// Declares a setting's values, which are also its spellings on the command line.
macro_rules! choices {
    ($($name:ident { $($(#[$doc:meta])* $value:ident),+ $(,)? })+) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[cfg_attr(feature = "viewer", derive(clap::ValueEnum))]
        pub enum $name { $($(#[$doc])* $value),+ }
    )+};
}

choices! {
    Cull { None, Frustum, Occlusion, Auto }
    Backfaces { Draw, Cull, Highlight }
    Overlay { Tree, Frustum, Lights, Map, Occluders }
    Shading { Lit, Leaves, Materials, Normals, Wireframe, Overdraw, LightCount }
    Quality { Low, High }
    Tonemap { Neutral, None }
    Switch { On, Off }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    /// Vertical, in degrees.
    pub fov: f32,
    pub tree: TreeKind,
    pub cull: Cull,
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
    pub simd: Simd,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            fov: 60.0,
            tree: TreeKind::Abt,
            cull: Cull::Auto,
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
            simd: Simd::Native,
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

    /// Whether the frame has shadows, normal maps and the rest of `high`. Debug shadings have no use for them.
    pub fn is_detailed(&self) -> bool {
        self.quality == Quality::High && self.shading == Shading::Lit
    }
}
