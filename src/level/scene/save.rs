//! Saving to a scene file. Edits are applied to the file as it is now, so that comments, order and
//! what someone changed meanwhile all stay.

use super::read::{parse, read_bytes, to_text};
use super::{Light, SavedView, SceneFile, VERSION};
use crate::level::coordinates::widen;
use crate::level::{Disk, LoadError, Up};
use glam::{DVec3, Vec3};
use std::io::{self, Write};
use std::path::Path;
use toml_edit::{Array, ArrayOfTables, DocumentMut, InlineTable, Item, TableLike, Value};

/// What the user has changed since the file was read.
#[doc(hidden)]
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SceneEdits {
    /// The up axis, for a file that does not state it.
    pub up: Up,
    pub new_views: Vec<SavedView>,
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
/// what the file now says. On an error the file is as it was.
#[doc(hidden)]
pub fn save(path: &Path, template: Option<&str>, edits: &SceneEdits) -> Result<SceneFile, LoadError> {
    let old = match path.try_exists() {
        Ok(false) => template.map_or_else(|| format!("version = {VERSION}\n"), String::from).into_bytes(),
        _ => read_bytes(&Disk, path)?,
    };
    let edited = apply(path, &to_text(&old), edits)?;
    let scene = parse(path, &edited)?;
    let mark = if old.starts_with("\u{feff}".as_bytes()) { "\u{feff}" } else { "" };
    let edited = if old.contains(&b'\r') { edited.replace('\n', "\r\n") } else { edited };
    replace_file(path, format!("{mark}{edited}").as_bytes()).map_err(|error| LoadError::new(path, None, error))?;
    Ok(scene)
}

/// The scene file `text` with `edits` applied.
#[doc(hidden)]
pub fn apply(path: &Path, text: &str, edits: &SceneEdits) -> Result<String, LoadError> {
    let lights = parse(path, text)?.lights.unwrap_or_default();
    let mut document: DocumentMut = text.parse().map_err(|error| LoadError::new(path, None, error))?;
    if edits.up == Up::Z {
        document.entry("up").or_insert(toml_edit::value("z"));
    }
    for view in &edits.new_views {
        let entries = [("name", Value::from(&view.name)), ("eye", point(view.eye)), ("target", point(view.target))];
        append(&mut document, "view", InlineTable::from_iter(entries));
    }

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
    deleted.into_iter().rev().for_each(|index| remove_light(&mut document, index));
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
    Ok(document.to_string())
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
    let mut set = |key: &str, is_changed: bool, mut value: Value| {
        if is_changed {
            match table.get_mut(key) {
                Some(item) => {
                    *value.decor_mut() = item.as_value().map(|old| old.decor().clone()).unwrap_or_default();
                    *item = Item::Value(value);
                }
                None => drop(table.insert(key, Item::Value(value))),
            }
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

/// Adds a table to a list, in the style that the list has.
fn append(document: &mut DocumentMut, key: &str, table: InlineTable) {
    let mut table = table.into_table();
    if document.get(key).and_then(Item::as_array).is_some_and(Array::is_empty)
        && let Some((key, item)) = document.remove_entry(key)
    {
        let before = key.leaf_decor().prefix().and_then(|prefix| prefix.as_str());
        let after = item.as_value().and_then(|value| value.decor().suffix()?.as_str());
        table.decor_mut().set_prefix(format!("\n{}{}", comments(before), comments(after)));
    }
    match document.entry(key).or_insert(Item::ArrayOfTables(ArrayOfTables::new())) {
        Item::ArrayOfTables(tables) => tables.push(table),
        item => item.as_array_mut().into_iter().for_each(|array| array.push(table.clone().into_inline_table())),
    }
}

/// A comment above a light may head the whole list, so it stays.
fn remove_light(document: &mut DocumentMut, index: usize) {
    let Item::ArrayOfTables(tables) = &mut document["light"] else {
        document["light"].as_array_mut().map(|array| array.remove(index));
        return;
    };
    let prefix = |table: &toml_edit::Table| comments(table.decor().prefix().and_then(|prefix| prefix.as_str()));
    let kept = prefix(&tables.remove(index));
    match tables.get_mut(index) {
        _ if kept.is_empty() => {}
        Some(next) => {
            let both = format!("\n{kept}{}", prefix(next));
            next.decor_mut().set_prefix(both);
        }
        None => document.set_trailing(format!("\n{kept}{}", comments(document.trailing().as_str()))),
    }
}

fn comments(text: Option<&str>) -> String {
    text.unwrap_or_default()
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty())
        .flat_map(|line| [line, "\n"])
        .collect()
}

/// Writes beside the file and renames, so that a crash or a full disk leaves the old one whole.
fn replace_file(path: &Path, contents: &[u8]) -> io::Result<()> {
    // A link is followed, not replaced.
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let permissions = path.metadata().ok().map(|metadata| metadata.permissions());
    if permissions.as_ref().is_some_and(std::fs::Permissions::readonly) {
        return Err(io::Error::other("the file is read-only"));
    }
    let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
    std::fs::create_dir_all(folder)?;
    let mut file = tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
    file.write_all(contents)?;
    if let Some(permissions) = permissions {
        file.as_file().set_permissions(permissions)?;
    }
    file.as_file().sync_all()?;
    file.persist(&path).map(drop).map_err(|error| error.error)
}
