//! The metrics, and what one view costs in them. It is culled as a frame would be, but nothing is drawn.

use super::light_count::{VisiblePoints, busiest_point};
use super::options::AuditOptions;
use super::tally::ViewTally;
use crate::camera::{Pose, View};
use crate::frame::{DeviceKind, DeviceProfile, Style};
use crate::level::{Budget, ImageCost};
use crate::lights::LightVolume;
use crate::visibility::{AutoCull, CullMode, CullOptions};
use crate::world::{Inventory, LevelCuller, Lighting, Shown, World};
use serde::{Deserialize, Serialize};

/// docs/audit.md says what each counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Metric {
    Triangles,
    Parts,
    Lights,
    MeshTriangles,
    MeshDraws,
}

/// One value for each metric. `lights` is `None` if the level has no lights of its own, and the last two in a baseline
/// that lacks them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct PerMetric<T> {
    pub triangles: T,
    pub parts: T,
    pub lights: Option<T>,
    pub mesh_triangles: Option<T>,
    pub mesh_draws: Option<T>,
}

pub type ViewCost = PerMetric<usize>;

impl Metric {
    pub const ALL: [Self; 5] = [Self::Triangles, Self::Parts, Self::Lights, Self::MeshTriangles, Self::MeshDraws];

    pub fn name(self) -> &'static str {
        match self {
            Self::Triangles => "triangles",
            Self::Parts => "parts",
            Self::Lights => "lights",
            Self::MeshTriangles => "mesh-triangles",
            Self::MeshDraws => "mesh-draws",
        }
    }

    pub fn limit(self, budget: &Budget) -> Option<usize> {
        match self {
            Self::Triangles => budget.triangles,
            Self::Parts => budget.parts,
            Self::Lights => budget.lights,
            Self::MeshTriangles => budget.mesh_triangles,
            Self::MeshDraws => budget.mesh_draws,
        }
    }
}

/// These are of the whole level, in megabytes of 2²⁰ bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TextureMetric {
    Uncompressed,
    /// At a byte for each texel, as BC7 and ASTC 4 × 4 have.
    Compressed,
}

impl TextureMetric {
    pub const ALL: [Self; 2] = [Self::Uncompressed, Self::Compressed];

    pub fn name(self) -> &'static str {
        match self {
            Self::Uncompressed => "texture-mb",
            Self::Compressed => "texture-mb-compressed",
        }
    }

    pub fn words(self) -> &'static str {
        match self {
            Self::Uncompressed => "texture memory",
            Self::Compressed => "compressed textures",
        }
    }

    pub fn limit(self, budget: &Budget) -> Option<f64> {
        match self {
            Self::Uncompressed => budget.texture_mb,
            Self::Compressed => budget.texture_mb_compressed,
        }
    }

    pub fn of(self, images: &[ImageCost]) -> f64 {
        let bytes = |&ImageCost { width, height, bytes, .. }: &ImageCost| {
            let texels = |mipmap: u32| u64::from((width >> mipmap).max(1)) * u64::from((height >> mipmap).max(1));
            let mipmaps = 0..=width.max(height).max(1).ilog2();
            if self == Self::Compressed { mipmaps.map(texels).sum() } else { bytes as u64 }
        };
        images.iter().map(bytes).sum::<u64>() as f64 / f64::from(1 << 20)
    }
}

impl<T: Default> PerMetric<T> {
    pub fn from_fn(value: impl Fn(Metric) -> Option<T>) -> Self {
        let [triangles, parts, lights, mesh_triangles, mesh_draws] = Metric::ALL.map(value);
        Self {
            triangles: triangles.unwrap_or_default(),
            parts: parts.unwrap_or_default(),
            lights,
            mesh_triangles,
            mesh_draws,
        }
    }

    pub fn get(&self, metric: Metric) -> Option<&T> {
        match metric {
            Metric::Triangles => Some(&self.triangles),
            Metric::Parts => Some(&self.parts),
            Metric::Lights => self.lights.as_ref(),
            Metric::MeshTriangles => self.mesh_triangles.as_ref(),
            Metric::MeshDraws => self.mesh_draws.as_ref(),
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
    pub tally: ViewTally,
    /// The lights at its busiest point, as indices into the options'.
    pub(super) lights: Vec<usize>,
    pub(super) culler: LevelCuller,
    points: VisiblePoints,
}

impl Meter {
    /// `inventory` must have been made for the tree that `options.camera` names.
    pub fn measure(&mut self, world: &World, inventory: &Inventory, options: &AuditOptions, pose: &Pose) -> ViewCost {
        let camera = &options.camera;
        let shown = world.shown(camera.tree);
        let view = world.camera_with_near(pose, camera.fov, camera.size.into(), camera.near);
        let one_sided = self.cull(world, shown, &view, options).is_one_sided();
        self.tally.count(inventory, shown.trees, &self.culler, &view);
        self.lights = self.busiest_lights(shown, &view, one_sided, options.lights.as_deref().unwrap_or_default());
        let ViewTally { all, meshes, .. } = &self.tally;
        ViewCost {
            triangles: all.triangles,
            parts: all.parts,
            lights: options.lights.as_ref().map(|_| self.lights.len()),
            mesh_triangles: Some(all.mesh_triangles),
            mesh_draws: Some(meshes.drawn.iter().map(|&(mesh, _)| inventory.meshes[mesh].materials).sum()),
        }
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
    fn busiest_lights(&mut self, shown: Shown, view: &View, one_sided: bool, lights: &[LightVolume]) -> Vec<usize> {
        let frustum = view.frustum();
        let in_view = lights.iter().enumerate().filter(|(_, light)| !light.is_outside(&frustum));
        let (indices, lights): (Vec<usize>, Vec<LightVolume>) =
            in_view.map(|(index, light)| (index, light.relative_to(view.eye()))).unzip();
        // A sun reaches every point, so there is nothing to search.
        if lights.iter().all(|light| light.sphere.radius == f32::INFINITY) {
            return if self.culler.triangles() > 0 { indices } else { Vec::new() };
        }
        let point = busiest_point(self.points.find(shown, &self.culler, view, one_sided), &lights);
        let reaching =
            indices.into_iter().zip(lights).filter(|(_, light)| point.is_some_and(|point| light.contains(point)));
        reaching.map(|(index, _)| index).collect()
    }
}
