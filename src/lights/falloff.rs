//! A light's colour and bounding sphere under each falloff. shaders/lighting.wgsl has the falloff itself.

use crate::geometry::Sphere;
use crate::level::Light;
use glam::Vec3;

/// How a light fades with distance.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, clap::ValueEnum)]
pub enum Falloff {
    /// (1 − d²/R²)², which reaches zero at the range.
    #[default]
    Range,
    /// I/d², equally bright at half the range, and cut where it falls below 1/255.
    InverseSquare,
}

/// A light as one frame sees it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FrameLight {
    /// Nothing outside this is lit.
    pub sphere: Sphere,
    /// What the shader multiplies the falloff by.
    pub color: Vec3,
    pub casts_shadow: bool,
    pub moves: bool,
    /// Whether all of its sphere is behind occluders.
    pub is_hidden: bool,
    /// The light's own range and brightest channel, which rank it for a shadow in the same way under either falloff.
    pub range: f32,
    pub brightness: f32,
    pub shadow: Option<Shadow>,
}

/// A light's share of the shadow maps.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shadow {
    pub slot: u32,
    /// From 0 to 1.
    pub strength: f32,
}

impl<P> Light<P> {
    pub(crate) fn moves(&self) -> bool {
        self.orbit.is_some_and(|orbit| orbit.radius > 0.0)
    }
}

impl FrameLight {
    pub fn new(light: &Light, time: f64, falloff: Falloff) -> Self {
        /// `(1 − d²/R²)² · d²/R²` at half the range.
        const MATCH_AT_HALF_RANGE: f32 = 0.5625 * 0.25;
        let own_color = light.color * light.intensity;
        let (color, radius) = match falloff {
            Falloff::Range => (own_color, light.range),
            Falloff::InverseSquare => {
                let color = own_color * MATCH_AT_HALF_RANGE * light.range * light.range;
                (color, (color.max_element() * 255.0).sqrt())
            }
        };
        Self {
            sphere: Sphere { center: light.position_at(time), radius },
            color,
            casts_shadow: light.shadow,
            moves: light.moves(),
            is_hidden: false,
            range: light.range,
            brightness: own_color.max_element(),
            shadow: None,
        }
    }
}
