//! A light's colour and volume under each falloff. shaders/lighting.wgsl has the falloffs for the device.

use super::volume::LightVolume;
use crate::geometry::Sphere;
use crate::level::{Light, LightFalloff, LightShape};
use glam::Vec3;

/// A physical light with no range ends where it would give a white surface this, after exposure.
const FAINTEST: f32 = 1.0 / 512.0;
/// `(1 − d²/R²)²` at half the range, which is where one falloff is matched to another.
const AT_HALF_RANGE: f32 = 0.5625;

/// How the lights that have a position fade with distance.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, clap::ValueEnum)]
pub enum Falloff {
    /// Each in its own way.
    #[default]
    Own,
    /// (1 − d²/R²)², which reaches zero at the range.
    Range,
    /// I/d², equally bright at half the range, and cut where it falls below 1/255.
    InverseSquare,
}

/// How one light fades in one frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Attenuation {
    Range,
    InverseSquare,
    Physical,
    /// It is a sun.
    None,
}

/// A light as one frame sees it.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct FrameLight {
    /// Nothing outside this is lit.
    pub volume: LightVolume,
    /// One over the width of the cone's soft edge, in cosines.
    pub cone_scale: f32,
    pub attenuation: Attenuation,
    /// What the attenuation multiplies.
    pub color: Vec3,
    pub casts_shadow: bool,
    pub moves: bool,
    /// Whether all of its volume is behind occluders.
    pub is_hidden: bool,
    /// Its range and brightest channel as a ranged light, which rank it for a shadow alike under any falloff.
    pub range: f32,
    pub brightness: f32,
    pub shadow: Option<Shadow>,
}

/// A light's share of the shadow maps.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Shadow {
    pub slot: u32,
    /// From 0 to 1.
    pub strength: f32,
    /// How far from the light its maps begin; for a sun, how far before their middles.
    pub near: f32,
}

/// What a light sends to a point.
#[derive(Clone, Copy, Debug)]
pub struct Arrival {
    /// The direction and the distance of the light.
    pub toward: Vec3,
    pub distance: f32,
    pub color: Vec3,
}

impl<P> Light<P> {
    pub(crate) fn moves(&self) -> bool {
        self.orbit.is_some_and(|orbit| orbit.radius > 0.0)
    }
}

impl FrameLight {
    /// `exposure` is the factor on all light, and so decides where a light with no range ends.
    pub fn new(light: &Light, time: f64, falloff: Falloff, exposure: f32) -> Self {
        let own = light.color * light.intensity;
        // The distance at which an inverse square gives `level`.
        let reach = |color: Vec3, level: f32| (color.max_element() / level).sqrt().clamp(1e-15, 1e15);
        let (range, ranged, inverse_square) = if light.falloff == LightFalloff::Physical {
            let half = (light.range / 2.0).min(reach(own, 0.5 / exposure));
            (if light.range.is_finite() { light.range } else { 2.0 * half }, own / (AT_HALF_RANGE * half * half), own)
        } else {
            (light.range, own, own * AT_HALF_RANGE * (light.range / 2.0).powi(2))
        };
        let (attenuation, color, radius) = match (falloff, light.falloff) {
            _ if light.is_sun() => (Attenuation::None, own, f32::INFINITY),
            (Falloff::Own, LightFalloff::Physical) if light.range.is_finite() => (Attenuation::Physical, own, range),
            (Falloff::Own, LightFalloff::Physical) => (Attenuation::Physical, own, reach(own, FAINTEST / exposure)),
            (Falloff::Own | Falloff::Range, _) => (Attenuation::Range, ranged, range),
            (Falloff::InverseSquare, _) => {
                (Attenuation::InverseSquare, inverse_square, reach(inverse_square, 1.0 / 255.0))
            }
        };
        let all_round = LightVolume::all_round(Sphere { center: light.position_at(time), radius });
        let (volume, cone_scale) = match light.shape {
            LightShape::Point => (all_round, 1.0),
            LightShape::Sun { direction } => (LightVolume { axis: direction.normalize(), ..all_round }, 1.0),
            LightShape::Spot { direction, cone } => {
                let [cos_inner, cos_outer] = cone.map(|degrees| degrees.to_radians().cos());
                let volume = LightVolume { axis: direction.normalize(), cos_outer, ..all_round };
                (volume, (cos_inner - cos_outer).max(0.001_f32.min((1.0 - cos_outer) / 4.0)).max(1e-7).recip())
            }
        };
        Self {
            volume,
            cone_scale,
            attenuation,
            color,
            casts_shadow: light.shadow,
            moves: light.moves(),
            is_hidden: false,
            range,
            brightness: ranged.max_element(),
            shadow: None,
        }
    }

    pub fn is_sun(&self) -> bool {
        self.attenuation == Attenuation::None
    }

    /// As the shader has it, with no shadow.
    #[inline]
    pub fn arrival_at(&self, point: Vec3) -> Arrival {
        let LightVolume { sphere, axis, cos_outer } = self.volume;
        let offset = sphere.center - point;
        let d_squared = offset.length_squared() + 1e-30;
        let share = d_squared / (sphere.radius * sphere.radius);
        let attenuation = match self.attenuation {
            Attenuation::None => return Arrival { toward: -axis, distance: f32::INFINITY, color: self.color },
            _ if share >= 1.0 => 0.0,
            Attenuation::Range => (1.0 - share).powi(2),
            Attenuation::InverseSquare => 1.0 / d_squared,
            Attenuation::Physical => (1.0 - share * share) / d_squared,
        };
        let distance = d_squared.sqrt();
        let cone = ((-axis.dot(offset) / distance - cos_outer) * self.cone_scale).clamp(0.0, 1.0);
        Arrival { toward: offset / distance, distance, color: self.color * (attenuation * cone * cone) }
    }
}
