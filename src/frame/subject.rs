//! All that a picture depends on, kept to tell whether it must be drawn again.

use super::{Difference, FrameInput, HeatMap, Lighting, Marks, Settings, Viewpoint};
use crate::tree::Forest;
use crate::visibility::Surface;
use std::sync::Arc;

pub struct Subject {
    viewpoint: Viewpoint,
    settings: Settings,
    surfaces: Vec<Surface>,
    lighting: Lighting,
    forest: Arc<Forest>,
    marks: Marks,
    light_budget: Option<usize>,
    heat_map: Option<Arc<HeatMap>>,
    covered_width: f32,
}

impl Subject {
    pub fn of(input: &FrameInput) -> Self {
        Self {
            viewpoint: input.viewpoint,
            settings: input.settings.clone(),
            surfaces: input.surfaces.into(),
            lighting: input.lighting.clone(),
            forest: input.forest().clone(),
            marks: input.marks.clone(),
            light_budget: input.light_budget(),
            heat_map: input.heat_map.cloned(),
            covered_width: input.covered_width,
        }
    }

    pub fn difference(&self, input: &FrameInput) -> Difference {
        let (old, new) = (self.viewpoint, input.viewpoint);
        let has_same_contents = (old.size, old.cull_from, self.covered_width)
            == (new.size, new.cull_from, input.covered_width)
            && self.settings == *input.settings
            && self.surfaces == input.surfaces
            && self.lighting == *input.lighting
            && self.light_budget == input.light_budget()
            && self.heat_map.as_ref().map(Arc::as_ptr) == input.heat_map.map(Arc::as_ptr)
            && Arc::ptr_eq(&self.forest, input.forest())
            && self.marks == *input.marks;
        if old.pose != new.pose {
            Difference::Camera
        } else if !has_same_contents {
            Difference::Contents
        } else if old.time != new.time && self.lighting.is_moving() {
            Difference::Lights
        } else {
            Difference::None
        }
    }
}
