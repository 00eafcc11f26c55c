//! Culling a view as a frame does, and counting what is left.

use super::ViewCost;
use super::depth::DepthBuffer;
use super::overlap::deepest_overlap;
use super::tally::Tally;
use crate::audit::AuditOptions;
use crate::camera::{Pose, View};
use crate::frame::{Cull, DeviceKind, DeviceProfile, Style};
use crate::geometry::Sphere;
use crate::visibility::{AutoCull, CullMode, CullOptions, Culler, Scene};
use crate::world::{Inventory, World};

/// Keeps its buffers from view to view, and nothing that changes a result.
#[derive(Default)]
pub struct Meter {
    /// Of the last view.
    pub tally: Tally,
    culler: Culler,
    depth: DepthBuffer,
}

impl Meter {
    /// `inventory` is that of the camera's tree.
    pub fn measure(&mut self, world: &World, inventory: &Inventory, options: &AuditOptions, pose: &Pose) -> ViewCost {
        let camera = &options.camera;
        let scene = world.mesh(camera.tree).scene(&options.surfaces);
        let view = world.camera_with_near(pose, camera.fov, camera.size.into(), camera.near);
        let one_sided = self.cull(world, &scene, &view, options).is_one_sided();
        self.tally.count(inventory, self.culler.list(), &view);
        let lights = options.lights.as_ref().map(|lights| self.most_lights(&scene, &view, one_sided, lights));
        ViewCost { triangles: self.culler.list().triangles(), parts: self.tally.parts(), lights }
    }

    fn cull(&mut self, world: &World, scene: &Scene, view: &View, options: &AuditOptions) -> Style {
        let AuditOptions { camera, simd, .. } = *options;
        // Always the same device, so that the result is the same on any machine.
        let device = DeviceProfile::typical(DeviceKind::Software);
        let style = camera.settings().style(&device, 0);
        // The other cores have views of their own.
        let options = |mode| CullOptions { simd, second_core: false, ..style.cull_options(world, mode) };
        let options = options(match camera.cull {
            Cull::None => CullMode::None,
            Cull::Frustum => CullMode::Frustum,
            Cull::Occlusion => CullMode::Occlusion,
            Cull::Auto => {
                let mut auto = AutoCull::new(device.break_even_triangles);
                auto.weigh(view, style.effects.multisampling, false);
                auto.first_choice(self.culler.cull(scene, view, &options(CullMode::Frustum)).triangles())
            }
        });
        self.culler.cull(scene, view, &options);
        style
    }

    fn most_lights(&mut self, scene: &Scene, view: &View, one_sided: bool, lights: &[Sphere]) -> usize {
        let frustum = view.frustum();
        let in_view = lights.iter().filter(|light| frustum.distance_outside(light.center) < light.radius);
        let lights: Vec<Sphere> = in_view.map(|light| Sphere { center: light.center - view.eye(), ..*light }).collect();
        if lights.is_empty() {
            return 0;
        }
        deepest_overlap(self.depth.visible_points(scene, self.culler.list(), view, one_sided), &lights)
    }
}
