//! What one view costs in triangles, parts and lights. It is culled as a frame would be, but nothing is drawn.
//!
//! A part is one object's triangles of one material: a draw call in an engine that does not batch.

use super::light_count::{VisiblePoints, deepest_overlap};
use super::options::AuditOptions;
use crate::camera::{Pose, View};
use crate::frame::{DeviceKind, DeviceProfile, Style};
use crate::level::Budget;
use crate::lights::LightVolume;
use crate::visibility::{AutoCull, CullMode, CullOptions};
use crate::world::{Inventory, LevelCuller, Lighting, Shown, Submesh, World};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Metric {
    Triangles,
    Parts,
    Lights,
}

/// One value for each metric. `lights` is `None` if the level has no lights of its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct PerMetric<T> {
    pub triangles: T,
    pub parts: T,
    pub lights: Option<T>,
}

pub type ViewCost = PerMetric<usize>;

impl Metric {
    pub const ALL: [Self; 3] = [Self::Triangles, Self::Parts, Self::Lights];

    pub fn name(self) -> &'static str {
        match self {
            Self::Triangles => "triangles",
            Self::Parts => "parts",
            Self::Lights => "lights",
        }
    }

    pub fn limit(self, budget: &Budget) -> Option<usize> {
        match self {
            Self::Triangles => budget.triangles,
            Self::Parts => budget.parts,
            Self::Lights => budget.lights,
        }
    }
}

impl<T: Default> PerMetric<T> {
    pub fn from_fn(value: impl Fn(Metric) -> Option<T>) -> Self {
        let [triangles, parts, lights] = Metric::ALL.map(value);
        Self { triangles: triangles.unwrap_or_default(), parts: parts.unwrap_or_default(), lights }
    }

    pub fn get(&self, metric: Metric) -> Option<&T> {
        match metric {
            Metric::Triangles => Some(&self.triangles),
            Metric::Parts => Some(&self.parts),
            Metric::Lights => self.lights.as_ref(),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (Metric, &T)> {
        Metric::ALL.into_iter().filter_map(|metric| Some((metric, self.get(metric)?)))
    }
}

impl ViewCost {
    pub fn exceeds(&self, metric: Metric, budget: &Budget) -> bool {
        self.get(metric).zip(metric.limit(budget)).is_some_and(|(&value, limit)| value > limit)
    }

    pub fn is_over(&self, budget: &Budget) -> bool {
        Metric::ALL.into_iter().any(|metric| self.exceeds(metric, budget))
    }

    /// The largest share that the view uses of any limit, in percent: over 100 exactly when it is over budget.
    /// `None` if no limit applies.
    pub fn load(&self, budget: &Budget) -> Option<usize> {
        let percent = |(metric, &value): (Metric, &usize)| match metric.limit(budget)? {
            0 => Some(value * 1000),
            limit => Some((value * 100).div_ceil(limit)),
        };
        self.iter().filter_map(percent).max()
    }
}

/// Measures views. It reuses its buffers, but no result depends on the views before it.
#[derive(Default)]
pub struct Meter {
    /// What the last view drew.
    pub counts: PartCounts,
    pub(super) culler: LevelCuller,
    points: VisiblePoints,
}

impl Meter {
    /// `inventory` must have been made for the tree that `options.camera` names.
    pub fn measure(&mut self, world: &World, inventory: &Inventory, options: &AuditOptions, pose: &Pose) -> ViewCost {
        let camera = &options.camera;
        let shown = Shown { trees: world.trees(camera.tree), surfaces: &options.surfaces };
        let view = world.camera_with_near(pose, camera.fov, camera.size.into(), camera.near);
        let one_sided = self.cull(world, shown, &view, options).is_one_sided();
        self.counts.count(inventory, shown, &self.culler, &view);
        let lights = options.lights.as_ref().map(|lights| self.most_lights(shown, &view, one_sided, lights));
        ViewCost { triangles: self.culler.triangles(), parts: self.counts.parts.len(), lights }
    }

    fn cull(&mut self, world: &World, shown: Shown, view: &View, options: &AuditOptions) -> Style {
        let AuditOptions { camera, simd, .. } = *options;
        // Always the same device, so that the result is the same on any machine.
        let device = DeviceProfile::typical(DeviceKind::Software);
        let style = camera.settings().style(&device, &Lighting::default());
        // The other cores are busy with other views.
        let options = |mode| CullOptions { simd, second_core: false, ..style.cull_options(world, mode) };
        let mode = camera.cull.mode().unwrap_or_else(|| {
            let mut auto = AutoCull::new(device.break_even_triangles);
            auto.weigh(view, style.effects.multisampling, false);
            auto.first_choice(self.culler.cull(shown, view, &options(CullMode::Frustum)))
        });
        self.culler.cull(shown, view, &options(mode));
        style
    }

    /// The most lights whose range and cone cover one visible point.
    fn most_lights(&mut self, shown: Shown, view: &View, one_sided: bool, lights: &[LightVolume]) -> usize {
        let frustum = view.frustum();
        let in_view = lights.iter().filter(|light| !light.is_outside(&frustum));
        let lights: Vec<LightVolume> = in_view.map(|light| light.relative_to(view.eye())).collect();
        if lights.is_empty() {
            return 0;
        }
        deepest_overlap(self.points.find(shown, &self.culler, view, one_sided), &lights)
    }
}

/// What a view draws of one part, object or material.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DrawnCounts {
    pub triangles: usize,
    /// The triangles of leaves whose average triangle would cover less than a pixel, even when seen face on.
    pub subpixel: usize,
    pub parts: usize,
}

/// How many triangles of each part a view draws.
#[derive(Default)]
pub struct PartCounts {
    by_part: Vec<DrawnCounts>,
    /// The parts with a triangle drawn.
    parts: Vec<usize>,
}

impl PartCounts {
    fn count(&mut self, inventory: &Inventory, shown: Shown, culler: &LevelCuller, view: &View) {
        self.parts.drain(..).for_each(|part| self.by_part[part] = DrawnCounts::default());
        self.by_part.resize(inventory.parts.len(), DrawnCounts::default());
        let pixels_per_area = view.focal_length().powi(2);
        for (placed, draw) in culler.drawn(shown.trees) {
            let pixels_per_area = pixels_per_area * placed.placement.largest_scale().powi(2);
            for share in &inventory.shares(placed)[inventory.shares_in(placed, &draw.triangles)] {
                let part = inventory.part_of(placed.index, share);
                let drawn = &mut self.by_part[part];
                if std::mem::replace(&mut drawn.parts, 1) == 0 {
                    self.parts.push(part);
                }
                drawn.triangles += share.triangles as usize;
                if share.area * pixels_per_area
                    < share.triangles as f32 * placed.bounds(&share.bounds).distance_squared(view.eye())
                {
                    drawn.subpixel += share.triangles as usize;
                }
            }
        }
    }

    pub fn by_object(&self, inventory: &Inventory) -> BTreeMap<usize, DrawnCounts> {
        self.by(inventory, |part| part.object)
    }

    pub fn by_material(&self, inventory: &Inventory) -> BTreeMap<usize, DrawnCounts> {
        self.by(inventory, |part| part.material)
    }

    /// Adds up the parts by the object or material that `owner` gives.
    fn by(&self, inventory: &Inventory, owner: fn(&Submesh) -> usize) -> BTreeMap<usize, DrawnCounts> {
        let mut sums = BTreeMap::<usize, DrawnCounts>::new();
        for &part in &self.parts {
            let (sum, drawn) = (sums.entry(owner(&inventory.parts[part])).or_default(), self.by_part[part]);
            sum.triangles += drawn.triangles;
            sum.subpixel += drawn.subpixel;
            sum.parts += 1;
        }
        sums
    }
}
