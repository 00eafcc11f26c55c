//! Clustered shading (Olsson, Billeter and Assarsson, 2012), assigned on the CPU.
//!
//! The view is cut into tiles and depth slices, and each cluster lists the lights whose spheres and cones touch it.
//! Lists have no cap. Where lights crowd, the grid gets coarser instead, so none is ever dropped.

use super::falloff::FrameLight;
use super::volume::LightVolume;
use crate::camera::View;
use crate::geometry::{Aabb, Sphere};
use glam::{UVec3, Vec2, Vec3};
use std::ops::Range;

/// The finest grid has about this many tiles down the picture, and this many slices.
const FINEST_ROWS: u32 = 24;
const FINEST_SLICES: u32 = 40;
/// A grid whose lists would hold more than this in all costs more to fill than it saves.
const MAX_ENTRIES: usize = 400_000;

/// How a pixel finds its cluster.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ClusterGrid {
    /// Columns, rows and slices.
    pub counts: UVec3,
    pub tile_pixels: f32,
    /// A depth's slice is `log2(depth) · slice_scale + slice_bias`.
    pub slice_scale: f32,
    pub slice_bias: f32,
}

/// A light's clusters in one row of one slice.
#[derive(Debug)]
struct ClusterSpan {
    light: u32,
    clusters: Range<u32>,
}

/// The lights of each cluster.
#[derive(Clone, Debug, Default)]
pub struct LightLists {
    pub grid: ClusterGrid,
    /// Cluster `i` lists the lights in `entries[starts[i]..starts[i + 1]]`, in rising order.
    pub starts: Vec<u32>,
    pub entries: Vec<u32>,
}

/// Fills light lists, and keeps its buffers from frame to frame.
#[derive(Debug, Default)]
pub struct Clusters {
    spans: Vec<ClusterSpan>,
    /// The depth at which each slice starts, and then the end of the last.
    slice_depths: Vec<f32>,
}

impl LightLists {
    /// One cluster that lists every light: the plain loop.
    pub fn assign_all(&mut self, lights: &[FrameLight]) {
        self.grid = ClusterGrid { counts: UVec3::ONE, tile_pixels: f32::MAX, slice_scale: 0.0, slice_bias: 0.0 };
        self.starts.clear();
        self.starts.extend([0, lights.len() as u32]);
        self.entries.clear();
        self.entries.extend(0..lights.len() as u32);
    }
}

impl Clusters {
    pub fn assign(&mut self, lights: &[FrameLight], view: &View, lists: &mut LightLists) {
        if lights.len() > 1 {
            for coarseness in 0..=FINEST_ROWS.ilog2() {
                lists.grid = self.lay_grid(lights, view, coarseness);
                if self.find_spans(lights, view, &lists.grid) {
                    return self.fill_lists(lists);
                }
            }
        }
        lists.assign_all(lights);
    }

    fn lay_grid(&mut self, lights: &[FrameLight], view: &View, coarseness: u32) -> ClusterGrid {
        // Whole blocks of 4 × 4 pixels, so that pixels which are shaded together share a tile.
        let tile = (view.size().y.div_ceil(FINEST_ROWS) << coarseness).next_multiple_of(4);
        let slices = (FINEST_SLICES >> coarseness).max(2);
        let far_side = |light: &FrameLight| {
            view.forward().dot(light.volume.sphere.center - view.eye()) + light.volume.sphere.radius
        };
        // Slices much thinner than a light gain nothing, so the first one is deep.
        let mean_log_radius =
            lights.iter().map(|light| light.volume.sphere.radius.log2()).sum::<f32>() / lights.len() as f32;
        let first_end = (mean_log_radius - 2.0).max(view.near().log2());
        let last_start = lights.iter().map(far_side).fold(0.0, f32::max).log2().max(first_end + 1.0);
        let slice_scale = (slices - 1) as f32 / (last_start - first_end);
        let slice_bias = 1.0 - first_end * slice_scale;
        let counts = view.size().map(|pixels| pixels.div_ceil(tile)).extend(slices + 1);

        self.slice_depths.clear();
        self.slice_depths.push(0.0);
        self.slice_depths.extend((1..=slices).map(|slice| ((slice as f32 - slice_bias) / slice_scale).exp2()));
        self.slice_depths.push(f32::INFINITY);
        ClusterGrid { counts, tile_pixels: tile as f32, slice_scale, slice_bias }
    }

    /// Returns whether the lists will fit.
    fn find_spans(&mut self, lights: &[FrameLight], view: &View, grid: &ClusterGrid) -> bool {
        /// Covers the shader's rounding of `log2`.
        const MARGIN: f32 = 1.002;
        let ClusterGrid { counts, tile_pixels, .. } = *grid;
        let [right, up] = [0, 1].map(|row| view.clip_from_relative().row(row).truncate().normalize());
        // A point (x, y, depth), with y down, lies at tile `middle + (x, y) / depth · tiles_per_slope`.
        let middle = view.size().as_vec2() / 2.0 / tile_pixels;
        let tiles_per_slope = view.focal_length() / tile_pixels;
        let tiles = |axis: usize, center: f32, radius: f32, depths: Vec2| {
            let first = ((center - radius) / depths).min_element() * tiles_per_slope + middle[axis];
            let last = ((center + radius) / depths).max_element() * tiles_per_slope + middle[axis];
            first as u32..((last + 1.0) as u32).min(counts[axis])
        };
        let outside = |value: f32, low: f32, high: f32| (low - value).max(value - high).max(0.0);

        self.spans.clear();
        let mut entries = 0;
        for (index, light) in (0..).zip(lights) {
            let relative = light.volume.sphere.center - view.eye();
            let in_view = |vector: Vec3| Vec3::new(right.dot(vector), -up.dot(vector), view.forward().dot(vector));
            let center = in_view(relative);
            let radius = light.volume.sphere.radius * MARGIN;
            let cone =
                LightVolume { sphere: Sphere { center, radius }, axis: in_view(light.volume.axis), ..light.volume };
            for (slice, ends) in (0..).zip(self.slice_depths.windows(2)) {
                let near = (ends[0] / MARGIN).max(center.z - radius).max(view.near() / MARGIN);
                let depths = Vec2::new(near, (ends[1] * MARGIN).min(center.z + radius));
                if depths.x > depths.y {
                    continue;
                }
                let in_slice = (radius * radius - outside(center.z, depths.x, depths.y).powi(2)).max(0.0);
                for row in tiles(1, center.y, in_slice.sqrt(), depths) {
                    let edge = |row: u32| depths * ((row as f32 - middle.y) / tiles_per_slope);
                    let in_row =
                        in_slice - outside(center.y, edge(row).min_element(), edge(row + 1).max_element()).powi(2);
                    let mut columns = tiles(0, center.x, in_row.max(0.0).sqrt(), depths);
                    if cone.is_spot() {
                        let is_lit = |&column: &u32| {
                            let slopes = [0.0, 1.0].map(|side| Vec2::new(column as f32, row as f32) + side - middle);
                            let rays = slopes.map(|slope| (slope / tiles_per_slope).extend(1.0));
                            cone.may_touch(&Aabb::around(rays.iter().flat_map(|ray| [ray * depths.x, ray * depths.y])))
                        };
                        let first = columns.find(is_lit);
                        columns = first.map_or(0..0, |first| first..columns.rfind(is_lit).unwrap_or(first) + 1);
                    }
                    if !columns.is_empty() {
                        let row_start = (slice * counts.y + row) * counts.x;
                        entries += columns.len();
                        self.spans.push(ClusterSpan {
                            light: index,
                            clusters: row_start + columns.start..row_start + columns.end,
                        });
                    }
                }
            }
            if entries > MAX_ENTRIES {
                return false;
            }
        }
        true
    }

    /// A counting sort of the spans by cluster.
    fn fill_lists(&self, lists: &mut LightLists) {
        let clusters = |span: &ClusterSpan| span.clusters.start as usize..span.clusters.end as usize;
        lists.starts.clear();
        lists.starts.resize(lists.grid.counts.element_product() as usize + 1, 0);
        for span in &self.spans {
            lists.starts[clusters(span)].iter_mut().for_each(|count| *count += 1);
        }
        let mut total = 0;
        for end in &mut lists.starts {
            total += *end;
            *end = total;
        }
        lists.entries.resize(total as usize, 0);
        for span in self.spans.iter().rev() {
            for start in &mut lists.starts[clusters(span)] {
                *start -= 1;
                lists.entries[*start as usize] = span.light;
            }
        }
    }
}
