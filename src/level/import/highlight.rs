//! The Blinn-Phong highlight that stands in for a physically based one.

use glam::Vec3;

/// What a surface that is no metal reflects, seen straight on.
pub(in crate::level) const DIELECTRIC: f32 = 0.04;
/// Lights are points, so on a perfect mirror they would not show at all.
const SHARPEST: f32 = 512.0;

/// Walter et al.'s (2007), for a microfacet roughness.
pub(in crate::level) fn exponent(roughness: f32) -> f32 {
    (2.0 / roughness.powi(4) - 2.0).min(SHARPEST)
}

/// It grows with the exponent so that the energy stays, up to white, and is nothing on a wholly rough surface, whose
/// sheen the diffuse light stands for.
pub(in crate::level) fn peak(reflectance: Vec3, roughness: f32) -> Vec3 {
    let peak = reflectance * exponent(roughness) / 8.0;
    peak / peak.max_element().max(1.0)
}
