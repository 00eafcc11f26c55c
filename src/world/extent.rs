//! How large a level is, from percentiles, so that one skybox or stray vertex does not decide it.

use crate::geometry::Aabb;
use crate::level::Geometry;
use glam::Vec3;

const SAMPLED_TRIANGLES: usize = 8192;
/// The share of corners that is left out at each end of each axis.
const OUTLIERS: f32 = 0.04;

#[derive(Clone, Copy, Debug)]
pub struct Extent {
    /// Every triangle.
    pub bounds: Aabb,
    /// The level without its outliers.
    pub core: Aabb,
    /// The diagonal of the core; always positive.
    pub size: f32,
}

impl Extent {
    pub(super) fn new(geometry: &Geometry, bounds: Aabb) -> Self {
        let sample = geometry.triangles.iter().step_by((geometry.triangles.len() / SAMPLED_TRIANGLES) | 1).flatten();
        let ends = [0, 1, 2].map(|axis| {
            let mut values: Vec<f32> =
                sample.clone().map(|&vertex| geometry.positions[vertex as usize][axis]).collect();
            values.sort_unstable_by(f32::total_cmp);
            let skipped = (values.len() as f32 * OUTLIERS).round() as usize;
            [values[skipped], values[values.len() - 1 - skipped]]
        });
        let [min, max] = [0, 1].map(|end| Vec3::from_array(ends.map(|ends| ends[end])));
        // What lies just outside the percentiles is the level's own walls and floor, and is taken back in.
        let reach = if min == max { f32::INFINITY } else { (max - min).max_element() / 3.0 };
        let regain =
            |inner: Vec3, outer: Vec3| Vec3::select((outer - inner).abs().cmple(Vec3::splat(reach)), outer, inner);
        let core = Aabb { min: regain(min, bounds.min), max: regain(max, bounds.max) };
        let size = core.size().length();
        Self { bounds, core, size: if size > 0.0 { size.clamp(1e-12, 1e15) } else { 1.0 } }
    }

    /// The near plane's distance. Reversed depth would allow less, but OpenGL gains nothing from that.
    pub fn near(&self) -> f32 {
        self.size * 1e-4
    }

    /// A flying speed that crosses the level in about ten seconds.
    pub fn speed(&self) -> f32 {
        self.size / 10.0
    }
}
