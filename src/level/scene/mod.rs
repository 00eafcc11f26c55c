//! The scene file: views, lights and corrections to what is guessed, in TOML that people edit by hand.

pub(crate) mod entries;
pub(crate) mod read;

use super::{Transparency, Up};
use glam::{DVec3, Vec3};
use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

/// The newest format that this release reads, and the one that it writes.
pub(crate) const VERSION: i64 = 1;

/// A scene file's contents, in the level file's coordinates.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct SceneFile {
    /// The level's up axis.
    pub up: Option<Up>,
    /// Linear ambient light.
    pub ambient: Option<Vec3>,
    /// The light from all round, which is also the background. With it, the viewer adds no light of its own.
    pub sky: Option<Vec3>,
    /// Brightness settings that the viewer writes when it saves its automatic lights.
    pub balance: Option<LightBalance>,
    /// How far above the floor a walker's eyes are.
    pub eye_height: Option<f32>,
    /// How much brighter the picture is made, in stops.
    pub exposure: Option<f32>,
    /// The materials whose transparency is not to be guessed, by name.
    pub transparency: BTreeMap<String, Transparency>,
    /// What the viewer leaves out, by name and with `*` for any text. Loading keeps it all.
    pub hide: Vec<String>,
    /// What the level may cost.
    pub budget: Budget,
    /// The saved views.
    pub views: Vec<SavedView>,
    /// The same, with what a [`SavedView`] has no room for.
    #[doc(hidden)]
    pub bookmarks: Vec<Bookmark>,
    /// The lights and the suns. `None` leaves them to the viewer, and an empty list means none.
    pub lights: Option<Vec<Light<DVec3>>>,
}

impl SceneFile {
    /// Where the scene file of a level is by default.
    pub fn path_beside(level: &Path) -> PathBuf {
        level.with_extension("scene.toml")
    }

    pub(crate) fn override_transparency(&mut self, overrides: &BTreeMap<String, Option<Transparency>>) {
        self.transparency.retain(|name, _| !overrides.contains_key(name));
        self.transparency.extend(overrides.iter().filter_map(|(name, &chosen)| Some((name.clone(), chosen?))));
    }
}

/// The most that a level may cost. `None` sets no limit.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Budget {
    /// Triangles drawn in one view.
    pub triangles: Option<usize>,
    /// Pairs of a placement and a material drawn in one view.
    pub parts: Option<usize>,
    /// Lights that have one visible point within their range.
    pub lights: Option<usize>,
    /// All the images that used materials name, uncompressed and with mipmaps, in megabytes of 2²⁰ bytes.
    pub texture_mb: Option<f64>,
    /// All the triangles of every placement that shows in one view.
    pub mesh_triangles: Option<usize>,
    /// Pairs of a mesh and a material among those placements.
    pub mesh_draws: Option<usize>,
    /// The same images as in `texture_mb`, at a byte for each texel.
    pub texture_mb_compressed: Option<f64>,
}

impl Budget {
    /// These limits, and those of `other` where there are none.
    #[must_use]
    pub fn or(self, other: Self) -> Self {
        Self {
            triangles: self.triangles.or(other.triangles),
            parts: self.parts.or(other.parts),
            lights: self.lights.or(other.lights),
            texture_mb: self.texture_mb.or(other.texture_mb),
            mesh_triangles: self.mesh_triangles.or(other.mesh_triangles),
            mesh_draws: self.mesh_draws.or(other.mesh_draws),
            texture_mb_compressed: self.texture_mb_compressed.or(other.texture_mb_compressed),
        }
    }
}

/// What the viewer's light meter chose for lights that were not in the scene file. It is saved with them, so that the
/// picture stays the same. The default changes nothing.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct LightBalance {
    /// A factor on the viewer's own sky and ambient light, where the file states neither.
    pub ambient: f32,
    /// The intensity of a light at the eye.
    pub headlamp: f32,
    /// A factor on the lights when no shadows are drawn, to make up for their shining through walls.
    pub unshadowed: f32,
    /// In stops, on all the light that the level's files state. It makes up for their unit.
    pub exposure: f32,
    /// A factor on all light when no bounce light is drawn. Without it, the others were set for such a picture.
    pub unbounced: Option<f32>,
}

impl Default for LightBalance {
    fn default() -> Self {
        Self { ambient: 1.0, headlamp: 0.0, unshadowed: 1.0, exposure: 0.0, unbounced: None }
    }
}

/// A bookmark, a benchmark pose and a stop on the tour.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct SavedView {
    /// What `--view` calls it.
    pub name: String,
    /// Where the camera is.
    pub eye: DVec3,
    /// What it looks at.
    pub target: DVec3,
}

/// A saved view as the viewer holds it.
#[doc(hidden)]
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Bookmark {
    pub name: String,
    pub eye: DVec3,
    pub target: DVec3,
    /// Vertical, in degrees.
    pub fov: Option<f32>,
    /// The height above which nothing is drawn.
    pub section: Option<f64>,
}

impl Bookmark {
    pub const FOVS: RangeInclusive<f32> = 0.1..=179.0;
}

/// A light, with a position in a file (`DVec3`) or in a level (`Vec3`).
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Light<P = Vec3> {
    /// Where it is, or what it circles.
    pub position: P,
    /// The distance at which it has faded to nothing. It is infinite for a sun, and may be for a physical light.
    pub range: f32,
    /// Linear red, green and blue.
    pub color: Vec3,
    /// A factor on the colour.
    pub intensity: f32,
    /// Whether it may cast shadows.
    pub shadow: bool,
    /// How it moves.
    pub orbit: Option<Orbit>,
    /// Where it shines.
    pub shape: LightShape,
    /// How it fades with distance.
    pub falloff: LightFalloff,
}

/// Where a light shines. A direction is the way that it travels, and has any length but zero.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub enum LightShape {
    /// All round.
    Point,
    /// Within a cone.
    Spot {
        /// The cone's axis.
        direction: Vec3,
        /// Degrees from the axis, up to 90: the light is full inside the first, and dark outside the second.
        cone: [f32; 2],
    },
    /// One way, and alike everywhere. Its position plays no part.
    Sun {
        /// That way.
        direction: Vec3,
    },
}

/// How a light with the range R fades with the distance d.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub enum LightFalloff {
    /// `(1 − d²/R²)²`.
    Range,
    /// glTF's `(1 − d⁴/R⁴) / d²`.
    Physical,
}

/// A horizontal circle, starting at +X and running anticlockwise seen from above.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Orbit {
    /// The circle's radius.
    pub radius: f32,
    /// Seconds for one turn.
    pub period: f32,
}

impl<P> Light<P> {
    /// A still white light of intensity 1 that casts shadows.
    pub fn new(position: P, range: f32) -> Self {
        let (shape, falloff) = (LightShape::Point, LightFalloff::Range);
        Self { position, range, color: Vec3::ONE, intensity: 1.0, shadow: true, orbit: None, shape, falloff }
    }

    /// A white sun of intensity 1 that casts shadows.
    pub fn sun(direction: Vec3) -> Self
    where
        P: Default,
    {
        Self { shape: LightShape::Sun { direction }, ..Self::new(P::default(), f32::INFINITY) }
    }

    /// Whether its shape is [`LightShape::Sun`].
    pub fn is_sun(&self) -> bool {
        matches!(self.shape, LightShape::Sun { .. })
    }

    /// The same light somewhere else.
    pub fn moved_to<Q>(&self, position: Q) -> Light<Q> {
        Light {
            position,
            range: self.range,
            color: self.color,
            intensity: self.intensity,
            shadow: self.shadow,
            orbit: self.orbit,
            shape: self.shape,
            falloff: self.falloff,
        }
    }
}

impl Light {
    /// Where it is after `time` seconds.
    pub fn position_at(&self, time: f64) -> Vec3 {
        self.orbit.map_or(self.position, |orbit| {
            let (sin, cos) = ((time / f64::from(orbit.period)).fract() * std::f64::consts::TAU).sin_cos();
            self.position + Vec3::new(cos as f32, 0.0, -sin as f32) * orbit.radius
        })
    }
}

/// A transparency as the file spells it.
pub(crate) fn transparency_name(transparency: Transparency) -> &'static str {
    match transparency {
        Transparency::Solid => "solid",
        Transparency::CutOut => "cutout",
        Transparency::Blended => "blended",
    }
}
