//! Changes to views and lights that are not in the scene file yet.

use crate::level::scene::save::{LightChange, SceneEdits};
use crate::level::{Coordinates, Light, SavedView, SceneFile};
use crate::world::Lighting;
use glam::DVec3;

#[derive(Default)]
pub(super) struct Edits {
    pub new_views: Vec<SavedView>,
    lights: Option<LightEdits>,
}

/// The lights as they were when editing began, and which of them each light on screen is.
struct LightEdits {
    before: Vec<Light<DVec3>>,
    origins: Vec<Option<usize>>,
}

impl Edits {
    pub fn is_empty(&self) -> bool {
        self.new_views.is_empty() && !self.has_lights()
    }

    pub fn has_lights(&self) -> bool {
        self.lights.is_some()
    }

    pub fn add_light(&mut self, scene: &SceneFile, lighting: &mut Lighting, light: Light) {
        self.begin(scene, lighting).origins.push(None);
        lighting.lights.push(light);
    }

    /// `None` deletes the light.
    pub fn change_light(&mut self, scene: &SceneFile, lighting: &mut Lighting, index: usize, light: Option<Light>) {
        let edits = self.begin(scene, lighting);
        if let Some(light) = light {
            lighting.lights[index] = light;
        } else {
            edits.origins.remove(index);
            lighting.lights.remove(index);
        }
    }

    /// Automatic lights are not in the file, so once one is touched they are all new.
    fn begin(&mut self, scene: &SceneFile, lighting: &Lighting) -> &mut LightEdits {
        self.lights.get_or_insert_with(|| LightEdits {
            before: scene.lights.clone().unwrap_or_default(),
            origins: (0..lighting.lights.len()).map(|index| (!lighting.is_automatic).then_some(index)).collect(),
        })
    }

    /// What to apply to the file: the new views, and the changes to `lights` if they are given.
    pub fn to_apply(&self, lights: Option<&[Light]>, coordinates: &Coordinates) -> SceneEdits {
        let mut edits = SceneEdits { up: coordinates.up, new_views: self.new_views.clone(), ..SceneEdits::default() };
        let Some((LightEdits { before, origins }, lights)) = self.lights.as_ref().zip(lights) else { return edits };
        edits.lights_changed = true;
        let mut after = vec![None; before.len()];
        for (light, origin) in lights.iter().zip(origins) {
            // A light that has not moved keeps the very digits that the file has.
            let unmoved =
                origin.map(|index| before[index].position).filter(|&old| coordinates.to_level(old) == light.position);
            let light = light.moved_to(unmoved.unwrap_or_else(|| coordinates.to_file(light.position)));
            match *origin {
                Some(index) => after[index] = Some(light),
                None => edits.new_lights.push(light),
            }
        }
        let changes =
            before.iter().zip(after).enumerate().map(|(index, (&before, after))| LightChange { index, before, after });
        edits.changed_lights = changes.filter(|change| change.after != Some(change.before)).collect();
        edits
    }

    pub fn mark_saved(&mut self, applied: &SceneEdits) {
        self.new_views.clear();
        if applied.lights_changed {
            self.lights = None;
        }
    }
}
