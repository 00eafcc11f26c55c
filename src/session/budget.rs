//! A session against its budget: the options of its audit, and what the view in front of the camera costs.

use super::Session;
use crate::audit::{AuditCamera, AuditOptions, Culprit, Meter, ViewCost, culprits};
use crate::camera::Pose;
use crate::frame::{Cull, Settings};
use crate::level::Budget;
use crate::lights::FrameLight;
use crate::tree::TreeKind;
use crate::world::Inventory;
use glam::UVec2;

/// Measures one world's views as an audit does, and remembers the last.
#[derive(Default)]
pub(super) struct Gauge {
    meter: Meter,
    inventory: Option<(TreeKind, Inventory)>,
    reading: Option<Reading>,
}

pub struct Reading {
    pub cost: ViewCost,
    pub objects: Vec<Culprit>,
    pose: Pose,
    options: AuditOptions,
}

impl Session {
    /// The command line's limits, and then the scene file's.
    pub fn budget(&self, settings: &Settings) -> Budget {
        settings.budget.or(self.document.budget())
    }

    pub fn has_budget(&self, settings: &Settings) -> bool {
        self.budget(settings) != Budget::default()
    }

    /// Moving lights are counted where they were at the start, and `auto` culls as a default audit does.
    pub fn audit_options(&self, settings: &Settings, size: UVec2) -> AuditOptions {
        let (lighting, coordinates) = (self.document.lighting(), self.world.coordinates);
        let lights = lighting.lights.iter().map(|light| light.moved_to(coordinates.to_level(light.position)));
        let lights = lights.map(|light| FrameLight::new(&light, self.start_time, settings.falloff));
        let cull = if settings.cull == Cull::Auto { Cull::Occlusion } else { settings.cull };
        AuditOptions {
            camera: AuditCamera { cull, ..AuditCamera::new(settings, size) },
            surfaces: self.hidden.surfaces().into(),
            lights: lighting
                .is_authored(&self.world)
                .then(|| lights.filter(|light| light.brightness > 0.0).map(|light| light.sphere).collect()),
            views: self.document.views().iter().map(|view| self.world.pose_of(view)).collect(),
            eye_height: self.eye_height(),
            spacing: None,
            everywhere: false,
            budget: self.budget(settings),
            simd: settings.simd,
        }
    }

    /// Measures the view, unless the camera moves: that would cost each frame a second culling.
    pub fn measure(&mut self, settings: &Settings, size: UVec2) {
        if self.pilot.is_moving() {
            return;
        }
        let (options, pose) = (self.audit_options(settings, size), self.frozen.unwrap_or(self.pilot.pose()));
        let Gauge { meter, inventory, reading } = &mut self.gauge;
        if reading.as_ref().is_some_and(|last| last.pose == pose && last.options == options) {
            return;
        }
        inventory.take_if(|(tree, _)| *tree != settings.tree);
        let (_, inventory) =
            inventory.get_or_insert_with(|| (settings.tree, Inventory::new(&self.world, settings.tree)));
        let cost = meter.measure(&self.world, inventory, &options, &pose);
        let objects = culprits(meter.tally.by_object(inventory), |object| &inventory.objects[object].name);
        *reading = Some(Reading { cost, objects, pose, options });
    }

    /// What was last measured.
    pub fn reading(&self) -> Option<&Reading> {
        self.gauge.reading.as_ref()
    }
}
