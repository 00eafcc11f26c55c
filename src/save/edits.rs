//! Saving to a scene file. The user's edits are applied to the file as it is now, so that its comments, its order and
//! whatever someone else changed meanwhile all stay.

use super::document::{self, append};
use crate::level::limits::has_room;
use crate::level::scene::entries::memory_to_parse;
use crate::level::scene::read::{check_size, decode, encoding_of, parse, read_bytes};
use crate::level::scene::{
    Bookmark, Light, LightBalance, LightFalloff, LightShape, Orbit, SceneFile, VERSION, transparency_name,
};
use crate::level::{Disk, LoadError, Transparency, Up, widen};
use crate::platform::save_file;
use crate::slim::SlimSort;
use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};
use glam::{DVec3, Vec3};
use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use toml_edit::{Array, ArrayOfTables, DocumentMut, InlineTable, Item, TableLike, Value};
use toml_parser::Source;

/// What the user has changed since the file was read.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SceneEdits {
    /// The up axis, which is written only to a file that does not state one.
    pub up: Up,
    /// The brightness settings that go with automatic lights, when those are being saved.
    pub balance: Option<LightBalance>,
    /// A new sky, or none.
    pub sky: Option<Option<Vec3>>,
    /// A new eye height.
    pub eye_height: Option<f32>,
    /// A new exposure.
    pub exposure: Option<f32>,
    /// New transparencies, by material. `None` leaves one to be guessed again.
    pub transparency: BTreeMap<String, Option<Transparency>>,
    /// Names to add to `hide`, and to take from it.
    pub hidden: Vec<String>,
    pub unhidden: Vec<String>,
    /// Views to add. One whose name is taken gets the next free name.
    pub new_views: Vec<Bookmark>,
    /// Applied in order, after the new views are added.
    pub view_edits: Vec<ViewEdit>,
    /// Whether the lights were touched, even if none is left.
    pub lights_changed: bool,
    pub new_lights: Vec<Light<DVec3>>,
    pub changed_lights: Vec<LightChange>,
}

/// A change to one of the lights that the file had.
#[derive(Clone, Debug, PartialEq)]
pub struct LightChange {
    /// Its position in the file's list when that was read.
    pub index: usize,
    pub before: Light<DVec3>,
    /// `None` deletes it.
    pub after: Option<Light<DVec3>>,
}

/// A change to one saved view.
#[derive(Clone, Debug, PartialEq)]
pub struct ViewEdit {
    /// The view as it was just before this change.
    pub view: Bookmark,
    pub change: ViewChange,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ViewChange {
    Rename(String),
    /// It changes places with the view before it.
    Raise,
    Delete,
}

impl ViewEdit {
    /// Makes the change, and returns the view's position before it. Returns `None` and changes nothing if the view is
    /// gone, or if another view has the new name.
    pub fn apply(&self, views: &mut Vec<Bookmark>) -> Option<usize> {
        // The view may have got another name when it was saved, or someone may have edited its position in the file.
        let is_there = |view: &Bookmark| (view.eye, view.target) == (self.view.eye, self.view.target);
        let index = (views.iter().position(|view| *view == self.view))
            .or_else(|| views.iter().position(is_there))
            .or_else(|| views.iter().position(|view| view.name == self.view.name))?;
        match &self.change {
            ViewChange::Rename(name) if views.iter().any(|view| view.name == *name) => return None,
            ViewChange::Rename(name) => views[index].name.clone_from(name),
            ViewChange::Raise => views.swap(index.checked_sub(1)?, index),
            ViewChange::Delete => drop(views.remove(index)),
        }
        Some(index)
    }
}

/// Applies `edits` to the file at `path`, which starts as `template` if it does not exist, and returns
/// what the file now says. On an error the file is as it was. Viewers that save at once take turns.
pub fn save(path: &Path, template: Option<&str>, edits: &SceneEdits) -> Result<SceneFile, LoadError> {
    let mut scene = SceneFile::default();
    let edit = |exists: bool| {
        let new = || template.map_or_else(|| format!("version = {VERSION}\n"), String::from).into_bytes();
        let old = if exists { read_bytes(&Disk, path)? } else { new() };
        let edited = apply(path, &decode(&old), edits)?;
        scene = parse(path, &edited)?;
        let bytes = encode_like(&old, &edited).map_err(|cause| LoadError::new(path, None, cause))?;
        check_size(path, bytes.len()).map(|()| bytes)
    };
    save_file(path, edit).map_err(|error| LoadError::new(path, None, error))??;
    Ok(scene)
}

/// `text` in the encoding and with the line ends of the file `old`, or why some of the user's bytes would be lost.
fn encode_like(old: &[u8], text: &str) -> Result<Vec<u8>, String> {
    let (original, encoding, is_lossy) = encoding_of(old).decode(old);
    let name = encoding.name();
    if is_lossy {
        return Err(format!("the file has bytes that are not {name}, which saving would lose; save it as UTF-8"));
    }
    let line_end = ["\r\n", "\r"].into_iter().find(|end| original.contains(end)).unwrap_or("\n");
    let mark = if Encoding::for_bom(old).is_some() { "\u{feff}" } else { "" };
    let text = format!("{mark}{}", text.replace('\n', line_end));
    // encoding_rs does not write UTF-16.
    if encoding == UTF_16LE || encoding == UTF_16BE {
        let to_bytes = if encoding == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes };
        return Ok(text.encode_utf16().flat_map(to_bytes).collect());
    }
    match encoding.encode(&text) {
        (bytes, _, false) => Ok(bytes.into_owned()),
        _ => Err(format!("the file is in {name}, which cannot spell a new name; save it as UTF-8")),
    }
}

/// The scene file `text` with `edits` applied.
pub fn apply(path: &Path, text: &str, edits: &SceneEdits) -> Result<String, LoadError> {
    let scene = parse(path, text)?;
    // Reading parses a few entries at a time, but editing needs the whole document at once.
    if !has_room(Source::new(text).lex().map(memory_to_parse).sum()) {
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
    if let Some(LightBalance { ambient, headlamp, unshadowed, exposure, unbounced }) = edits.balance {
        let entries = [
            ("exposure", Some(exposure).filter(|&stops| stops != 0.0)),
            ("ambient", Some(ambient)),
            ("headlamp", Some(headlamp).filter(|&intensity| intensity > 0.0)),
            ("unbounced", unbounced),
            ("unshadowed", Some(unshadowed)),
        ];
        let table = InlineTable::from_iter(entries.into_iter().filter_map(|(key, value)| Some((key, widen(value?)))));
        document::set(document.as_table_mut(), "balance", table.into());
    }
    match edits.sky {
        Some(Some(sky)) => document::set(document.as_table_mut(), "sky", vector(sky)),
        Some(None) => drop(document.remove("sky")),
        None => {}
    }
    write_hidden(&mut document, &scene.hide, edits);
    write_transparency(&mut document, &edits.transparency);
    write_views(&mut document, scene.bookmarks, edits);
    write_lights(&mut document, &scene.lights.unwrap_or_default(), edits);
    Ok(document::with_lost_comments(text, document.to_string()))
}

/// `names` are those that `document` has now.
fn write_hidden(document: &mut DocumentMut, names: &[String], SceneEdits { hidden, unhidden, .. }: &SceneEdits) {
    for index in (0..names.len()).rev().filter(|&index| unhidden.contains(&names[index])) {
        document::remove(&mut document["hide"], index);
    }
    for name in hidden.iter().filter(|name| !names.contains(name)) {
        let list = document.entry("hide").or_insert(toml_edit::value(Array::new()));
        list.as_array_mut().into_iter().for_each(|list| document::append_inline(list, name.into()));
    }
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

/// `views` are those that `document` has now.
fn write_views(document: &mut DocumentMut, mut views: Vec<Bookmark>, edits: &SceneEdits) {
    let mut names = views.iter().map(|view| view.name.clone()).collect();
    for view in &edits.new_views {
        let name = claim_name(&view.name, &mut names);
        let entries = [("name", Value::from(&name)), ("eye", point(view.eye)), ("target", point(view.target))];
        let optional = [("fov", view.fov.map(widen)), ("section", view.section)];
        let optional = optional.into_iter().filter_map(|(key, value)| Some((key, value?.into())));
        append(document, "view", InlineTable::from_iter(entries.into_iter().chain(optional)));
        views.push(Bookmark { name, ..*view });
    }
    // A view with no name is called `view-N` after its position, which may now change, so the name is written down.
    for (index, view) in views.iter().enumerate().filter(|_| !edits.view_edits.is_empty()) {
        if let Some(table) = document["view"][index].as_table_like_mut() {
            table.entry("name").or_insert(toml_edit::value(&view.name));
        }
    }
    for edit in &edits.view_edits {
        let Some(index) = edit.apply(&mut views) else { continue };
        let list = &mut document["view"];
        match &edit.change {
            ViewChange::Rename(name) => {
                list[index].as_table_like_mut().into_iter().for_each(|table| document::set(table, "name", name.into()));
            }
            ViewChange::Raise => document::swap_with_next(list, index - 1),
            ViewChange::Delete => document::remove(list, index),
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

/// `lights` are those that `document` has now.
fn write_lights(document: &mut DocumentMut, lights: &[Light<DVec3>], edits: &SceneEdits) {
    let mut claimed = vec![false; lights.len()];
    let (mut deleted, mut added) = (Vec::new(), Vec::new());
    // Suns have a list of their own.
    let list_of = |light: &Light<DVec3>| if light.is_sun() { "sun" } else { "light" };
    let place_of =
        |index: usize| lights[..index].iter().filter(|light| light.is_sun() == lights[index].is_sun()).count();
    for change in &edits.changed_lights {
        let found = identify(lights, &claimed, change).inspect(|&index| claimed[index] = true);
        match (found, &change.after) {
            (Some(index), Some(after)) => {
                if let Some(table) = document[list_of(after)][place_of(index)].as_table_like_mut() {
                    write_changes(table, Some(&change.before), after);
                }
            }
            (Some(index), None) => deleted.push(index),
            (None, after) => added.extend(after),
        }
    }
    deleted.slim_sort_by(Ord::cmp);
    deleted
        .into_iter()
        .rev()
        .for_each(|index| document::remove(&mut document[list_of(&lights[index])], place_of(index)));
    for light in added.into_iter().chain(&edits.new_lights) {
        let mut table = InlineTable::new();
        write_changes(&mut table, None, light);
        append(document, list_of(light), table);
    }
    // With no key at all, the viewer would place lights of its own.
    let is_absent =
        |key| document.get(key).is_none_or(|item| item.as_array_of_tables().is_some_and(ArrayOfTables::is_empty));
    if edits.lights_changed && is_absent("light") && is_absent("sun") {
        document.insert("light", Item::Value(Array::new().into()));
    }
}

/// Finds the light of a change in a file that someone may have edited since it was read. It looks for an equal light,
/// then for one at the same position, then for one that has only been moved.
fn identify(lights: &[Light<DVec3>], claimed: &[bool], change: &LightChange) -> Option<usize> {
    let nearest = |is_it: &dyn Fn(usize, &Light<DVec3>) -> bool| {
        let candidates = (0..lights.len()).filter(|&index| {
            !claimed[index] && lights[index].is_sun() == change.before.is_sun() && is_it(index, &lights[index])
        });
        candidates.min_by_key(|index| index.abs_diff(change.index))
    };
    let before = &change.before;
    nearest(&|_, light| light == before).or_else(|| nearest(&|_, light| light.position == before.position)).or_else(
        || {
            // Never for a deletion: if someone has deleted the light already, this would match the one after it.
            nearest(&|index, light| {
                change.after.is_some() && index == change.index && light.moved_to(before.position) == *before
            })
        },
    )
}

/// Writes the keys in which `after` differs from `before`, or else from the defaults.
fn write_changes(table: &mut dyn TableLike, before: Option<&Light<DVec3>>, after: &Light<DVec3>) {
    let old = before.map_or([const { None }; LIGHT_KEYS.len()], light_values);
    for ((key, old), new) in LIGHT_KEYS.into_iter().zip(old).zip(light_values(after)) {
        match new {
            _ if old.as_ref().map(Value::to_string) == new.as_ref().map(Value::to_string) => {}
            Some(new) => document::set(table, key, new),
            None => drop(table.remove(key)),
        }
    }
}

const LIGHT_KEYS: [&str; 9] =
    ["position", "range", "falloff", "direction", "cone", "color", "intensity", "shadow", "orbit"];

/// The value of each key, unless it is the default.
fn light_values(light: &Light<DVec3>) -> [Option<Value>; LIGHT_KEYS.len()] {
    let (direction, cone) = match light.shape {
        LightShape::Point => (None, None),
        LightShape::Spot { direction, cone } => (Some(direction), Some(cone)),
        LightShape::Sun { direction } => (Some(direction), None),
    };
    let orbit =
        |Orbit { radius, period }| InlineTable::from_iter([("radius", widen(radius)), ("period", widen(period))]);
    [
        (!light.is_sun()).then(|| point(light.position)),
        (light.range.is_finite() && !light.is_sun()).then(|| widen(light.range).into()),
        (light.falloff == LightFalloff::Physical).then(|| "physical".into()),
        direction.map(vector),
        cone.map(|cone| Value::from_iter(cone.map(widen))),
        (light.color != Vec3::ONE).then(|| vector(light.color)),
        (light.intensity != 1.0).then(|| widen(light.intensity).into()),
        (!light.shadow).then(|| false.into()),
        light.orbit.map(|circle| orbit(circle).into()),
    ]
}

fn point(point: DVec3) -> Value {
    Value::from_iter(point.to_array())
}

fn vector(vector: Vec3) -> Value {
    Value::from_iter(vector.to_array().map(widen))
}
