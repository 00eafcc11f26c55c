//! Where a map's coordinates come from. A level's vertex has one UV, so a material's first map decides what that is.

use super::json::{Flaw, Json};
use glam::{Affine2, Mat2, Vec2};

/// glTF's v points down, and a level's up. This is its own inverse.
const FLIP: Affine2 = Affine2::from_cols(Vec2::X, Vec2::NEG_Y, Vec2::Y);

#[derive(Clone, Copy, PartialEq)]
pub(super) struct UvSource {
    /// The n of `TEXCOORD_n`.
    pub set: usize,
    /// From that attribute to a place on the image, with v pointing up.
    pub transform: Affine2,
}

impl Default for UvSource {
    fn default() -> Self {
        Self { set: 0, transform: FLIP }
    }
}

/// A map is sampled at `uv · scale + offset`.
pub(super) struct Tiling {
    pub scale: Vec2,
    pub offset: Vec2,
}

impl UvSource {
    /// Reads a material's reference to a texture, with its `KHR_texture_transform`.
    pub fn read(reference: Json) -> Result<Self, Flaw> {
        let json = reference.child("extensions").child("KHR_texture_transform");
        let transform = Affine2::from_scale_angle_translation(
            json.get_or("scale", [1.0; 2])?.into(),
            // It is anticlockwise on the image, where v points down.
            -json.get_or("rotation", 0.0_f32)?,
            json.get_or("offset", [0.0; 2])?.into(),
        );
        Ok(Self { set: json.get_or("texCoord", reference.get_or("texCoord", 0)?)?, transform: FLIP * transform })
    }

    /// How this map lies on vertices whose UVs are `lead`'s, or why it cannot.
    pub fn tiling_on(&self, lead: &Self) -> Result<Tiling, &'static str> {
        if self == lead {
            return Ok(Tiling { scale: Vec2::ONE, offset: Vec2::ZERO });
        }
        if self.set != lead.set {
            return Err("it has another UV set than the material's first map");
        }
        let is_invertible = lead.transform.matrix2.determinant().is_normal();
        let relative = is_invertible.then(|| self.transform * lead.transform.inverse()).filter(Affine2::is_finite);
        let tiling = relative.and_then(|Affine2 { matrix2, translation }| {
            let scale = Vec2::new(matrix2.x_axis.x, matrix2.y_axis.y);
            let is_unturned = matrix2.abs_diff_eq(Mat2::from_diagonal(scale), 1e-4 * scale.abs().max_element());
            is_unturned.then_some(Tiling { scale, offset: translation })
        });
        tiling.ok_or("it is rotated against the material's first map")
    }
}
