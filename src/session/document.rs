//! The scene file as the viewer holds it: the views, lights and other choices, and which edits are not saved yet.
//!
//! Edits are kept as changes and not as a new file, so that a save can apply them to whatever the file says by then.

use crate::level::{Bookmark, Budget, Light, SceneFile, Transparency, Up};
use crate::save::{LightChange, SceneEdits, ViewChange, ViewEdit};
use crate::slim::SlimSort;
use crate::survey::Survey;
use crate::world::Lighting;
use glam::{DVec3, Vec3};
use std::collections::BTreeMap;

#[derive(Default)]
pub struct SceneDocument {
    pub view_list: ViewList,
    /// Its lights are the file's that have not been deleted, followed by the new ones.
    lighting: Lighting,
    /// `None` until a light is touched.
    light_edits: Option<LightEdits>,
    /// As the files have them.
    unedited_lighting: Lighting,
    hide_in_file: Vec<String>,
    hide: Vec<String>,
    budget: Budget,
    eye_height_in_file: Option<f32>,
    new_eye_height: Option<f32>,
    exposure_in_file: f32,
    new_exposure: Option<f32>,
    /// The overrides that the level was loaded with, by material name.
    transparency: BTreeMap<String, Transparency>,
    /// Unsaved overrides. `None` removes the file's.
    transparency_edits: BTreeMap<String, Option<Transparency>>,
}

#[derive(Default)]
struct LightEdits {
    /// For each remaining light that came from the file, its index there.
    file_indices: Vec<usize>,
    /// The lights that have been changed or deleted, as the file has them, by their index there.
    originals: BTreeMap<usize, Light<DVec3>>,
    is_sky_changed: bool,
}

/// The part of a document that can be undone.
#[derive(Clone, PartialEq)]
pub(super) struct EditedState {
    views: Vec<Bookmark>,
    lights: Vec<Light<DVec3>>,
    sky: Option<Vec3>,
    hide: Vec<String>,
}

impl EditedState {
    /// A file has its suns after its other lights, so saving can change their order.
    pub fn is_like(&self, other: &Self) -> bool {
        let in_file_order = |state: &Self| {
            let mut state = state.clone();
            state.lights.slim_sort_by_key(Light::is_sun);
            state.hide.slim_sort_by(Ord::cmp);
            state
        };
        in_file_order(self) == in_file_order(other)
    }
}

impl SceneDocument {
    pub fn new(file: SceneFile, survey: &Survey) -> Self {
        let lighting = survey.lighting(&file);
        Self {
            unedited_lighting: lighting.clone(),
            lighting,
            hide_in_file: file.hide.clone(),
            hide: file.hide,
            view_list: ViewList::new(file.bookmarks, survey.cameras()),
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

    pub fn views(&self) -> &[Bookmark] {
        &self.view_list.shown
    }

    pub fn lighting(&self) -> &Lighting {
        &self.lighting
    }

    pub fn hidden(&self) -> &[String] {
        &self.hide
    }

    pub(super) fn newly_hidden(&self) -> impl Iterator<Item = &String> {
        self.hide.iter().filter(|name| !self.hide_in_file.contains(name))
    }

    fn unhidden(&self) -> impl Iterator<Item = &String> {
        self.hide_in_file.iter().filter(|name| !self.hide.contains(name))
    }

    pub(super) fn hide(&mut self, name: String) {
        self.hide.retain(|other| *other != name);
        self.hide.push(name);
    }

    pub(super) fn unhide(&mut self, names: &[String]) {
        self.hide.retain(|name| !names.contains(name));
    }

    pub(super) fn state(&self) -> EditedState {
        let Lighting { lights, sky, .. } = self.lighting.clone();
        EditedState { views: self.views().into(), lights, sky, hide: self.hide.clone() }
    }

    /// Replaces the unsaved edits by those that lead from the file to `wanted`.
    pub(super) fn restore(&mut self, wanted: &EditedState) {
        self.view_list.restore(&wanted.views);
        self.hide.clone_from(&wanted.hide);
        (self.light_edits, self.lighting) =
            (None, Lighting { exposure: self.lighting.exposure, ..self.unedited_lighting.clone() });
        if self.lighting.sky != wanted.sky {
            self.set_sky(wanted.sky);
        }
        for is_sun in [false, true] {
            let new = Vec::from_iter(wanted.lights.iter().filter(|light| light.is_sun() == is_sun));
            let old = Vec::from_iter(
                self.lighting.lights.iter().copied().enumerate().filter(|(_, light)| light.is_sun() == is_sun),
            );
            // Those that are alike from the end stay, so that one deletion does not rewrite all that follow it.
            let alike = old.iter().rev().zip(new.iter().rev()).take_while(|(old, new)| old.1 == ***new).count();
            let (old, new) = (&old[..old.len() - alike], &new[..new.len() - alike]);
            old.iter()
                .zip(new)
                .filter(|(old, new)| old.1 != ***new)
                .for_each(|(old, new)| self.change_light(old.0, **new));
            old.iter().skip(new.len()).rev().for_each(|old| self.delete_light(old.0));
            new.iter().skip(old.len()).for_each(|new| self.add_light(**new));
        }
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

    /// The transparency that the user has chosen for a material, if any.
    pub fn transparency_of(&self, material: &str) -> Option<Transparency> {
        self.transparency_edits.get(material).copied().unwrap_or(self.transparency.get(material).copied())
    }

    /// The choice shows only after the level has been reloaded with [`Self::transparency_edits`].
    pub fn set_transparency(&mut self, material: &str, chosen: Option<Transparency>) {
        self.transparency_edits.insert(material.into(), chosen);
    }

    pub fn transparency_edits(&self) -> &BTreeMap<String, Option<Transparency>> {
        &self.transparency_edits
    }

    /// Whether this newer scene file changes any material's transparency, which takes a reload.
    pub(super) fn differs_in_transparency(&self, file: &SceneFile) -> bool {
        let mut amended = file.clone();
        amended.override_transparency(&self.transparency_edits);
        amended.transparency != self.transparency
    }

    pub fn has_unsaved_edits(&self) -> bool {
        self.view_list.is_edited()
            || self.newly_hidden().chain(self.unhidden()).next().is_some()
            || self.new_exposure.is_some()
            || self.light_edits.is_some()
            || self.new_eye_height.is_some()
            || !self.transparency_edits.is_empty()
    }

    /// Adds a view under the next free name, and returns that.
    pub fn add_view(&mut self, view: Bookmark) -> String {
        let name = self.view_list.free_name();
        self.view_list.add(vec![Bookmark { name: name.clone(), ..view }]);
        name
    }

    pub fn set_exposure(&mut self, stops: f32) {
        self.lighting.exposure = stops;
        self.new_exposure = Some(stops).filter(|&stops| stops != self.exposure_in_file);
    }

    /// It counts as an edit of the lights, since a file with a sky gets no automatic ones.
    pub fn set_sky(&mut self, sky: Option<Vec3>) {
        self.begin_light_edits().is_sky_changed = true;
        self.lighting.sky = sky;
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
        let file_indices = &mut self.keep_original(index).file_indices;
        if index < file_indices.len() {
            file_indices.remove(index);
        }
        self.lighting.lights.remove(index);
    }

    pub fn delete_all_lights(&mut self) {
        (0..self.lighting.lights.len()).rev().for_each(|index| self.delete_light(index));
    }

    /// Replaces the document with one that was read more recently, and carries the unsaved edits over.
    pub fn update(&mut self, mut newer: Self) {
        newer.view_list.take_edits(std::mem::take(&mut self.view_list));
        newer.unhide(&Vec::from_iter(self.unhidden().cloned()));
        self.newly_hidden().for_each(|name| newer.hide(name.clone()));
        newer.new_eye_height = self.new_eye_height;
        newer.transparency_edits = std::mem::take(&mut self.transparency_edits);
        if let Some(edits) = &self.light_edits {
            let Lighting { ambient, exposure, declines_bounce, .. } = newer.lighting;
            let sky = if edits.is_sky_changed { self.lighting.sky } else { newer.lighting.sky };
            newer.light_edits = self.light_edits.take();
            newer.lighting = Lighting { ambient, sky, exposure, declines_bounce, ..std::mem::take(&mut self.lighting) };
        }
        self.new_exposure.into_iter().for_each(|stops| newer.set_exposure(stops));
        *self = newer;
    }

    /// The unsaved edits, to be applied to the file. Those to lights and hiding are included only if `is_all`.
    pub(super) fn edits(&self, up: Up, is_all: bool) -> SceneEdits {
        let edits = SceneEdits {
            up,
            eye_height: self.new_eye_height,
            transparency: self.transparency_edits.clone(),
            exposure: self.new_exposure,
            hidden: self.newly_hidden().filter(|_| is_all).cloned().collect(),
            unhidden: self.unhidden().filter(|_| is_all).cloned().collect(),
            ..self.view_list.edits()
        };
        let Some(LightEdits { file_indices, originals, is_sky_changed }) = self.light_edits.as_ref().filter(|_| is_all)
        else {
            return edits;
        };
        let lights = &self.lighting.lights;
        let changes = originals.iter().map(|(&index, &before)| LightChange {
            index,
            before,
            after: file_indices.binary_search(&index).ok().map(|light| lights[light]),
        });
        SceneEdits {
            lights_changed: true,
            sky: is_sky_changed.then_some(self.lighting.sky),
            balance: self.lighting.is_automatic.then_some(self.lighting.balance),
            changed_lights: changes.filter(|change| change.after != Some(change.before)).collect(),
            new_lights: lights[file_indices.len()..].into(),
            ..edits
        }
    }

    pub(super) fn mark_saved(&mut self, applied: &SceneEdits) {
        self.view_list.mark_saved();
        (self.new_eye_height, self.new_exposure) = (None, None);
        self.transparency_edits.clear();
        self.hide_in_file.retain(|name| !applied.unhidden.contains(name));
        self.hide_in_file.extend_from_slice(&applied.hidden);
        self.light_edits.take_if(|_| applied.lights_changed);
    }

    /// Automatic lights are not in the file, so editing one of them makes them all count as new.
    fn begin_light_edits(&mut self) -> &mut LightEdits {
        let in_file = if self.lighting.is_automatic { 0 } else { self.lighting.lights.len() };
        self.light_edits
            .get_or_insert_with(|| LightEdits { file_indices: (0..in_file).collect(), ..LightEdits::default() })
    }

    /// Remembers a light as the file has it, before its first change.
    fn keep_original(&mut self, index: usize) -> &mut LightEdits {
        let light = self.lighting.lights[index];
        let edits = self.begin_light_edits();
        if let Some(&file_index) = edits.file_indices.get(index) {
            edits.originals.entry(file_index).or_insert(light);
        }
        edits
    }
}

/// The saved views, and the changes to them that are not in the scene file yet.
#[derive(Default)]
pub struct ViewList {
    /// With every change applied.
    shown: Vec<Bookmark>,
    in_file: Vec<Bookmark>,
    /// The level's own cameras, which serve as its views while the scene file has none.
    cameras: Vec<Bookmark>,
    added: Vec<Bookmark>,
    edits: Vec<ViewEdit>,
}

impl ViewList {
    fn new(in_file: Vec<Bookmark>, cameras: &[Bookmark]) -> Self {
        let cameras = if in_file.is_empty() { cameras.into() } else { Vec::new() };
        Self { shown: [&in_file[..], &cameras].concat(), in_file, cameras, ..Self::default() }
    }

    fn is_edited(&self) -> bool {
        !self.added.is_empty() || !self.edits.is_empty()
    }

    /// A name for a new view. It avoids names that a pending rename or deletion frees, because a save adds the new
    /// views before it applies those.
    fn free_name(&self) -> String {
        let taken = || self.shown.iter().chain(self.edits.iter().map(|edit| &edit.view));
        let mut names = (self.shown.len() + 1..).map(|number| format!("view-{number}"));
        names.find(|name| taken().all(|view| view.name != *name)).unwrap_or_default()
    }

    pub fn add(&mut self, views: Vec<Bookmark>) {
        self.shown.extend_from_slice(&views);
        self.added.extend(views);
    }

    /// Returns whether it could be done: a view cannot take a name that another has.
    pub fn edit(&mut self, index: usize, change: ViewChange) -> bool {
        let edit = self.shown.get(index).map(|view| ViewEdit { view: view.clone(), change });
        let done = edit.filter(|edit| edit.apply(&mut self.shown).is_some());
        done.map(|edit| self.edits.push(edit)).is_some()
    }

    /// Replaces the unsaved changes by those that lead from the file to `wanted`. A view is known by where it is.
    fn restore(&mut self, wanted: &[Bookmark]) {
        *self = Self::new(std::mem::take(&mut self.in_file), &self.cameras.clone());
        let is_it =
            |a: &Bookmark, b: &Bookmark| (a.eye, a.target, a.fov, a.section) == (b.eye, b.target, b.fov, b.section);
        let mut missing = wanted.to_vec();
        for index in (0..self.shown.len()).rev() {
            let same = missing.iter().position(|view| *view == self.shown[index]);
            match same.or_else(|| missing.iter().position(|view| is_it(view, &self.shown[index]))) {
                Some(found) => self.edit(index, ViewChange::Rename(missing.remove(found).name)),
                None => self.edit(index, ViewChange::Delete),
            };
        }
        self.add(missing);
        for (place, view) in wanted.iter().enumerate() {
            let found = self.shown.iter().skip(place).position(|other| other == view).unwrap_or(0);
            (place + 1..=place + found).rev().for_each(|index| _ = self.edit(index, ViewChange::Raise));
        }
    }

    /// Repeats the unsaved changes of `older` on this list, as far as they still apply.
    fn take_edits(&mut self, older: Self) {
        self.add(older.added);
        self.edits = older.edits.into_iter().filter(|edit| edit.apply(&mut self.shown).is_some()).collect();
    }

    /// Once the scene file has a view, the level's cameras are no longer used. So the first change saves them too.
    fn edits(&self) -> SceneEdits {
        let cameras = if self.is_edited() { &self.cameras[..] } else { &[] };
        SceneEdits {
            new_views: [cameras, &self.added].concat(),
            view_edits: self.edits.clone(),
            ..SceneEdits::default()
        }
    }

    fn mark_saved(&mut self) {
        if self.is_edited() {
            *self = Self::new(std::mem::take(&mut self.shown), &[]);
        }
    }
}
