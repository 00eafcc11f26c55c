//! What kind of camera a matrix is.

use glam::{DMat4, DVec4, Mat4, Vec4};

/// The depths that a projection gives its near plane and its far plane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ClipDepth {
    /// As in Direct3D, Metal, Vulkan and WebGPU.
    ZeroToOne,
    /// Reversed depth.
    OneToZero,
    /// As in OpenGL.
    MinusOneToOne,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Projection {
    Perspective,
    Orthographic {
        /// The row that gives 0 on the near plane and 1 on the far one.
        depth: Vec4,
    },
    /// Its frustum is right, but its near plane is tilted or may be either of two, so nothing can be said to occlude.
    FrustumOnly,
    /// It is singular, is not finite, or sees nothing.
    Invalid,
}

/// A projection, and the distance of its near plane.
pub(super) struct Analysis {
    pub projection: Projection,
    pub near: f32,
}

impl Analysis {
    const INVALID: Self = Self { projection: Projection::Invalid, near: 0.0 };

    /// The matrix takes positions relative to the eye, and its depth runs from 0 to 1 in either direction.
    pub fn of(clip_from_relative: Mat4, depth: Option<ClipDepth>) -> Self {
        let matrix = clip_from_relative.as_dmat4();
        let [z, w] = [matrix.row(2), matrix.row(3)];
        if !matrix.determinant().is_normal() {
            Self::INVALID
        } else if w.truncate().length() > 0.0 {
            Self::perspective(z, w)
        } else if w.w > 0.0 {
            Self::orthographic(z / w.w, depth)
        } else {
            Self::INVALID
        }
    }

    fn perspective(z: DVec4, w: DVec4) -> Self {
        let slope = z.truncate().dot(w.truncate()) / w.truncate().length_squared();
        let tilt = (z - slope * w).truncate().length() / w.truncate().length();
        // Depth is `slope + z.w / w`, so these are the w at which it is 0 and 1.
        let ends = [-z.w / slope, z.w / (1.0 - slope)];
        let Some(near) = ends.into_iter().filter(|end| end.is_normal() && *end > 0.0).reduce(f64::min) else {
            return Self::INVALID;
        };
        let projection = if tilt < 1e-4 { Projection::Perspective } else { Projection::FrustumOnly };
        Self { projection, near: (near / w.truncate().length()) as f32 }
    }

    fn orthographic(z: DVec4, depth: Option<ClipDepth>) -> Self {
        let is_reversed = depth.map_or(z.w > 0.5, |depth| depth == ClipDepth::OneToZero);
        let row = if is_reversed { DVec4::W - z } else { z };
        // The plane that is closer to the eye is taken for the near one, which says nothing of an eye between them.
        let is_in_doubt = depth.is_none() && row.w > 1e-4;
        let projection =
            if is_in_doubt { Projection::FrustumOnly } else { Projection::Orthographic { depth: row.as_vec4() } };
        Self { projection, near: (-row.w / row.truncate().length()) as f32 }
    }
}

/// The same projection with depth from 0 to 1.
pub(super) fn from_opengl(clip_from_view: Mat4) -> Mat4 {
    let halved = DMat4::from_cols(DVec4::X, DVec4::Y, DVec4::Z * 0.5, DVec4::new(0.0, 0.0, 0.5, 1.0));
    (halved * clip_from_view.as_dmat4()).as_mat4()
}
