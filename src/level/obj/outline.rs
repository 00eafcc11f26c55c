//! What tobj would drop, kept in a side table by face number.

use crate::level::material::MaterialUse;
use crate::level::warnings::Warnings;
use glam::DVec3;

/// How normals are generated for a face that has none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Smoothing {
    /// No `s` statement: edges sharper than the crease angle stay hard.
    #[default]
    ByAngle,
    Off,
    Group(u32),
}

/// Which attributes a face's corners have.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Form {
    pub uv: bool,
    pub normal: bool,
}

/// The statements in force at a face.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct FaceState {
    /// An index into [`Outline::material_uses`].
    pub material: u32,
    /// An index into [`Outline::objects`].
    pub object: u32,
    pub smoothing: Smoothing,
}

/// Consecutive faces that are alike.
#[derive(Clone, Copy, Debug)]
pub(super) struct FaceRun {
    pub count: u32,
    pub state: FaceState,
    /// What the faces really have; the text that tobj saw may be padded.
    pub form: Form,
}

#[derive(Debug, Default)]
pub(in crate::level) struct Outline {
    pub(super) runs: Vec<FaceRun>,
    pub(super) objects: Vec<String>,
    pub(super) triangles: usize,
    pub(super) warnings: Warnings,
    pub material_uses: Vec<MaterialUse>,
    pub origin: DVec3,
}
