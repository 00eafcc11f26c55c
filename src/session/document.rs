//! The scene document: the one copy of a level's views and lights, and which of them are not saved yet.

use super::views::Views;
use crate::frame::Lighting;
use crate::level::{Budget, Light, SavedView, SceneFile, Transparency, Up};
use crate::save::{LightChange, SceneEdits, ViewChange};
use crate::survey::{AutomaticLights, Survey};
use glam::DVec3;
use std::collections::BTreeMap;

#[derive(Default)]
pub struct SceneDocument {
    views: Views,
    /// The file's lights that are left, and then the new ones.
    lighting: Lighting,
    /// `None` until a light is touched.
    light_edits: Option<LightEdits>,
    budget: Budget,
    eye_height_in_file: Option<f32>,
    new_eye_height: Option<f32>,
    exposure_in_file: f32,
    new_exposure: Option<f32>,
    /// By material name: what the level was loaded with, and the choices that are not in the file.
    transparency: BTreeMap<String, Transparency>,
    transparency_edits: BTreeMap<String, Option<Transparency>>,
}

#[derive(Default)]
struct LightEdits {
    /// For each light that came from the file, its place there.
    places: Vec<usize>,
    /// What the file says of those that have been changed or deleted, by place.
    originals: BTreeMap<usize, Light<DVec3>>,
}

impl SceneDocument {
    pub fn new(file: SceneFile, survey: &Survey) -> Self {
        let is_automatic = file.lights.is_none();
        let (lights, balance) = match file.lights {
            Some(lights) => (lights, file.balance.unwrap_or_default()),
            None => {
                let AutomaticLights { lights, balance } = survey.automatic_lights();
                (lights, file.balance.unwrap_or(balance))
            }
        };
        Self {
            views: Views::new(file.views, survey.cameras()),
            lighting: Lighting {
                ambient: file.ambient,
                lights,
                balance,
                exposure: file.exposure.unwrap_or(0.0),
                is_automatic,
            },
            light_edits: None,
            budget: file.budget,
            eye_height_in_file: file.eye_height,
            new_eye_height: None,
            exposure_in_file: file.exposure.unwrap_or(0.0),
            new_exposure: None,
            transparency: file.transparency,
            transparency_edits: BTreeMap::new(),
        }
    }

    pub fn views(&self) -> &[SavedView] {
        &self.views.shown
    }

    pub fn lighting(&self) -> &Lighting {
        &self.lighting
    }

    pub fn budget(&self) -> Budget {
        self.budget
    }

    pub fn eye_height(&self) -> Option<f32> {
        self.new_eye_height.or(self.eye_height_in_file)
    }

    pub(super) fn set_eye_height(&mut self, height: f32) {
        self.new_eye_height = Some(height).filter(|_| self.eye_height_in_file != Some(height));
    }

    /// What has been chosen for a material in place of the guess.
    pub fn transparency_of(&self, material: &str) -> Option<Transparency> {
        self.transparency_edits.get(material).copied().unwrap_or(self.transparency.get(material).copied())
    }

    /// It shows once the level has been loaded with [`Self::transparency_edits`].
    pub fn set_transparency(&mut self, material: &str, chosen: Option<Transparency>) {
        self.transparency_edits.insert(material.into(), chosen);
    }

    pub fn transparency_edits(&self) -> &BTreeMap<String, Option<Transparency>> {
        &self.transparency_edits
    }

    /// Whether the level would look otherwise if it were loaded with this file.
    pub(super) fn differs_in_transparency(&self, file: &SceneFile) -> bool {
        let mut amended = file.clone();
        amended.override_transparency(&self.transparency_edits);
        amended.transparency != self.transparency
    }

    pub fn has_unsaved_edits(&self) -> bool {
        self.views.is_edited()
            || self.new_exposure.is_some()
            || self.light_edits.is_some()
            || self.new_eye_height.is_some()
            || !self.transparency_edits.is_empty()
    }

    /// Adds a view under the next free name, and returns that.
    pub fn add_view(&mut self, eye: DVec3, target: DVec3) -> String {
        let name = self.views.free_name();
        self.add_views(vec![SavedView { name: name.clone(), eye, target }]);
        name
    }

    pub fn add_views(&mut self, views: Vec<SavedView>) {
        self.views.add(views);
    }

    /// Returns whether it could be done: a view cannot take a name that another has.
    pub fn edit_view(&mut self, index: usize, change: ViewChange) -> bool {
        self.views.edit(index, change)
    }

    pub fn set_exposure(&mut self, stops: f32) {
        self.lighting.exposure = stops;
        self.new_exposure = Some(stops).filter(|&stops| stops != self.exposure_in_file);
    }

    pub fn add_light(&mut self, light: Light<DVec3>) {
        self.begin_light_edits();
        self.lighting.lights.push(light);
    }

    pub fn change_light(&mut self, index: usize, light: Light<DVec3>) {
        self.keep_original(index);
        self.lighting.lights[index] = light;
    }

    pub fn delete_light(&mut self, index: usize) {
        let places = &mut self.keep_original(index).places;
        if index < places.len() {
            places.remove(index);
        }
        self.lighting.lights.remove(index);
    }

    pub fn delete_all_lights(&mut self) {
        (0..self.lighting.lights.len()).rev().for_each(|index| self.delete_light(index));
    }

    /// Takes what the file says now, and keeps the edits that are not in it.
    pub fn update(&mut self, mut newer: Self) {
        newer.views.take_edits(std::mem::take(&mut self.views));
        newer.new_eye_height = self.new_eye_height;
        newer.transparency_edits = std::mem::take(&mut self.transparency_edits);
        if self.light_edits.is_some() {
            let Lighting { ambient, exposure, .. } = newer.lighting;
            newer.light_edits = self.light_edits.take();
            newer.lighting = Lighting { ambient, exposure, ..std::mem::take(&mut self.lighting) };
        }
        self.new_exposure.into_iter().for_each(|stops| newer.set_exposure(stops));
        *self = newer;
    }

    /// What to apply to the file: every edit, but those to lights only if asked.
    pub(super) fn edits(&self, up: Up, with_lights: bool) -> SceneEdits {
        let edits = SceneEdits {
            up,
            eye_height: self.new_eye_height,
            transparency: self.transparency_edits.clone(),
            exposure: self.new_exposure,
            ..self.views.edits()
        };
        let Some(LightEdits { places, originals }) = self.light_edits.as_ref().filter(|_| with_lights) else {
            return edits;
        };
        let lights = &self.lighting.lights;
        let changes = originals.iter().map(|(&index, &before)| LightChange {
            index,
            before,
            after: places.binary_search(&index).ok().map(|light| lights[light]),
        });
        SceneEdits {
            lights_changed: true,
            balance: self.lighting.is_automatic.then_some(self.lighting.balance),
            changed_lights: changes.filter(|change| change.after != Some(change.before)).collect(),
            new_lights: lights[places.len()..].into(),
            ..edits
        }
    }

    pub(super) fn mark_saved(&mut self, applied: &SceneEdits) {
        self.views.mark_saved();
        (self.new_eye_height, self.new_exposure) = (None, None);
        self.transparency_edits.clear();
        self.light_edits.take_if(|_| applied.lights_changed);
    }

    /// Automatic lights are not in the file, so once one is touched they are all new.
    fn begin_light_edits(&mut self) -> &mut LightEdits {
        let in_file = if self.lighting.is_automatic { 0 } else { self.lighting.lights.len() };
        self.light_edits.get_or_insert_with(|| LightEdits { places: (0..in_file).collect(), ..LightEdits::default() })
    }

    fn keep_original(&mut self, index: usize) -> &mut LightEdits {
        let light = self.lighting.lights[index];
        let edits = self.begin_light_edits();
        if let Some(&place) = edits.places.get(index) {
            edits.originals.entry(place).or_insert(light);
        }
        edits
    }
}
