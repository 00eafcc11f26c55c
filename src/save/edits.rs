//! Saving to a scene file. Edits are applied to the file as it is now, so that comments, order and
//! what someone changed meanwhile all stay.

use super::document::{self, append};
use super::lock::SaveLock;
use super::replace::{real_path, replace_file};
use super::view_edits::{self, ViewEdit};
use crate::level::coordinates::widen;
use crate::level::scene::encoding::decode;
use crate::level::scene::pieces::can_parse_whole;
use crate::level::scene::read::{check_size, parse, read_bytes};
use crate::level::scene::{Light, LightBalance, SavedView, SceneFile, VERSION, transparency_name};
use crate::level::{Disk, LoadError, Transparency, Up};
use glam::{DVec3, Vec3};
use std::collections::{BTreeMap, HashSet};
use std::io;
use std::path::Path;
use toml_edit::{Array, ArrayOfTables, DocumentMut, InlineTable, Item, TableLike, Value};

/// What the user has changed since the file was read.
#[doc(hidden)]
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SceneEdits {
    /// The up axis, for a file that does not state it.
    pub up: Up,
    /// What goes with automatic lights that are being saved.
    pub balance: Option<LightBalance>,
    /// A new eye height.
    pub eye_height: Option<f32>,
    /// A new exposure.
    pub exposure: Option<f32>,
    /// New transparencies, by material. `None` leaves one to be guessed again.
    pub transparency: BTreeMap<String, Option<Transparency>>,
    /// One whose name is taken gets the next free one.
    pub new_views: Vec<SavedView>,
    /// Applied in order, after the new views are added.
    pub view_edits: Vec<ViewEdit>,
    /// Whether the lights were touched, even if none is left.
    pub lights_changed: bool,
    pub new_lights: Vec<Light<DVec3>>,
    pub changed_lights: Vec<LightChange>,
}

#[doc(hidden)]
#[derive(Clone, Debug, PartialEq)]
pub struct LightChange {
    /// Its place in the file when that was read.
    pub index: usize,
    pub before: Light<DVec3>,
    /// `None` deletes it.
    pub after: Option<Light<DVec3>>,
}

/// Applies `edits` to the file at `path`, which starts as `template` if it does not exist, and returns
/// what the file now says. On an error the file is as it was. Viewers that save at once take turns.
#[doc(hidden)]
pub fn save(path: &Path, template: Option<&str>, edits: &SceneEdits) -> Result<SceneFile, LoadError> {
    let failed = |error: io::Error| LoadError::new(path, None, error);
    let real_path = real_path(path).map_err(failed)?;
    real_path.parent().map_or(Ok(()), std::fs::create_dir_all).map_err(failed)?;
    let _lock = SaveLock::take(&real_path).map_err(failed)?;

    let old = match path.try_exists() {
        Ok(false) => template.map_or_else(|| format!("version = {VERSION}\n"), String::from).into_bytes(),
        _ => read_bytes(&Disk, path)?,
    };
    let (text, format) = decode(&old);
    let edited = apply(path, &text, edits)?;
    let scene = parse(path, &edited)?;
    let bytes = format.encode(&edited).map_err(|cause| LoadError::new(path, None, cause))?;
    check_size(path, bytes.len())?;
    replace_file(path, &bytes).map_err(failed)?;
    Ok(scene)
}

/// The scene file `text` with `edits` applied.
#[doc(hidden)]
pub fn apply(path: &Path, text: &str, edits: &SceneEdits) -> Result<String, LoadError> {
    let scene = parse(path, text)?;
    let lights = scene.lights.unwrap_or_default();
    if !can_parse_whole(text) {
        return Err(LoadError::new(path, None, "there is not enough memory to edit a scene file this large"));
    }
    let mut document: DocumentMut = text.parse().map_err(|error| LoadError::new(path, None, error))?;
    if edits.up == Up::Z {
        document.entry("up").or_insert(toml_edit::value("z"));
    }
    if let Some(height) = edits.eye_height {
        document::set(document.as_table_mut(), "eye_height", widen(height).into());
    }
    if let Some(stops) = edits.exposure {
        document::set(document.as_table_mut(), "exposure", widen(stops).into());
    }
    if let Some(LightBalance { ambient, headlamp, unshadowed }) = edits.balance {
        let entries = [("ambient", ambient), ("headlamp", headlamp), ("unshadowed", unshadowed)];
        let table = InlineTable::from_iter(entries.map(|(key, value)| (key, widen(value))));
        document::set(document.as_table_mut(), "balance", table.into());
    }
    write_transparency(&mut document, &edits.transparency);
    let mut views = scene.views;
    let mut names = views.iter().map(|view| view.name.clone()).collect();
    for view in &edits.new_views {
        let name = claim_name(&view.name, &mut names);
        let entries = [("name", Value::from(&name)), ("eye", point(view.eye)), ("target", point(view.target))];
        append(&mut document, "view", InlineTable::from_iter(entries));
        views.push(SavedView { name, ..*view });
    }
    view_edits::write(&mut document, views, &edits.view_edits);

    let mut claimed = vec![false; lights.len()];
    let (mut deleted, mut added) = (Vec::new(), Vec::new());
    for change in &edits.changed_lights {
        let found = identify(&lights, &claimed, change).inspect(|&index| claimed[index] = true);
        match (found, &change.after) {
            (Some(index), Some(after)) => {
                if let Some(table) = document["light"][index].as_table_like_mut() {
                    write_changes(table, Some(&change.before), after);
                }
            }
            (Some(index), None) => deleted.push(index),
            (None, after) => added.extend(after),
        }
    }
    deleted.sort_unstable();
    deleted.into_iter().rev().for_each(|index| document::remove(&mut document["light"], index));
    for light in added.into_iter().chain(&edits.new_lights) {
        let mut table = InlineTable::new();
        write_changes(&mut table, None, light);
        append(&mut document, "light", table);
    }
    // With no key at all, the viewer would place lights of its own.
    if edits.lights_changed
        && document.get("light").is_none_or(|item| item.as_array_of_tables().is_some_and(ArrayOfTables::is_empty))
    {
        document.insert("light", Item::Value(Array::new().into()));
    }
    Ok(document::with_lost_comments(text, document.to_string()))
}

fn write_transparency(document: &mut DocumentMut, changes: &BTreeMap<String, Option<Transparency>>) {
    if changes.values().any(Option::is_some) {
        document.entry("transparency").or_insert(toml_edit::table());
    }
    let Some(table) = document.as_table_mut().get_mut("transparency").and_then(Item::as_table_like_mut) else { return };
    for (material, change) in changes {
        match *change {
            Some(transparency) => document::set(table, material, transparency_name(transparency).into()),
            None => drop(table.remove(material)),
        }
    }
}

/// `wanted`, or else the next free name like it: `view-3` after `view-2`, and `door-2` after `door`.
fn claim_name(wanted: &str, taken: &mut HashSet<String>) -> String {
    let numbered = wanted.rsplit_once('-').and_then(|(stem, number)| Some((stem, number.parse::<u32>().ok()?)));
    let (stem, mut number) = numbered.map_or((wanted, 1), |(stem, number)| (stem, u64::from(number)));
    let mut name = wanted.to_owned();
    while !taken.insert(name.clone()) {
        number += 1;
        name = format!("{stem}-{number}");
    }
    name
}

/// Finds a light again in a file that may have been edited: unchanged, in the same place, or only moved.
fn identify(lights: &[Light<DVec3>], claimed: &[bool], change: &LightChange) -> Option<usize> {
    let nearest = |is_it: &dyn Fn(usize, &Light<DVec3>) -> bool| {
        let candidates = (0..lights.len()).filter(|&index| !claimed[index] && is_it(index, &lights[index]));
        candidates.min_by_key(|index| index.abs_diff(change.index))
    };
    let before = &change.before;
    nearest(&|_, light| light == before).or_else(|| nearest(&|_, light| light.position == before.position)).or_else(
        || {
            // Only for a change, never a deletion: if the light is gone already, this is the next one in the list.
            nearest(&|index, light| {
                change.after.is_some() && index == change.index && light.moved_to(before.position) == *before
            })
        },
    )
}

/// Writes the keys in which `after` differs from `before`, or else from the defaults.
fn write_changes(table: &mut dyn TableLike, before: Option<&Light<DVec3>>, after: &Light<DVec3>) {
    let defaults = Light::new(DVec3::NAN, f32::NAN);
    let before = before.unwrap_or(&defaults);
    let mut set = |key: &str, is_changed: bool, value: Value| {
        if is_changed {
            document::set(table, key, value);
        }
    };
    set("position", before.position != after.position, point(after.position));
    set("range", before.range != after.range, widen(after.range).into());
    set("color", before.color != after.color, color(after.color));
    set("intensity", before.intensity != after.intensity, widen(after.intensity).into());
    set("shadow", before.shadow != after.shadow, after.shadow.into());
    if let Some(orbit) = after.orbit {
        let entries = [("radius", widen(orbit.radius)), ("period", widen(orbit.period))];
        set("orbit", before.orbit != after.orbit, InlineTable::from_iter(entries).into());
    } else if before.orbit.is_some() {
        table.remove("orbit");
    }
}

fn point(point: DVec3) -> Value {
    Value::from_iter(point.to_array())
}

fn color(color: Vec3) -> Value {
    Value::from_iter(color.to_array().map(widen))
}
