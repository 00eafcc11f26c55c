//! The options that open a view again: as a command line, or as the address of the browser's viewer.

use super::state::Session;
use crate::frame::{DEFAULT_SIZE, Settings, name_of};
use crate::level::{Bookmark, Up, printable};
use crate::tree::BuildParams;
use glam::{DVec3, UVec2};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use std::path::{Path, PathBuf};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b',').remove(b'.').remove(b'-').remove(b'_');

/// One of the window's options. It has no value where the default or the scene file says the same.
#[derive(serde::Serialize)]
pub struct ViewOption {
    pub name: &'static str,
    pub value: Option<String>,
}

impl Session {
    /// `place` turns the paths of the level's files into those to write.
    pub fn command(&self, place: fn(&Path) -> PathBuf, settings: &Settings, size: UVec2, view: &Bookmark) -> String {
        let path = |path: &Path| place(path).to_string_lossy().into_owned();
        let scene = ViewOption { name: "scene", value: self.request.load.scene.as_deref().map(path) };
        let size = ViewOption { name: "size", value: (size != DEFAULT_SIZE).then(|| format!("{}x{}", size.x, size.y)) };
        // A name that starts with a hyphen would be read as an option. `--eye` and `--target` expect minus signs.
        let option = |ViewOption { name, value }| {
            let (value, is_point) = (value?, matches!(name, "eye" | "target"));
            let joint = if value.starts_with('-') && !is_point { '=' } else { ' ' };
            Some(format!("--{name}{joint}{}", if is_point { value } else { quoted(&value) }))
        };
        let level = self.request.level.as_deref().map(path);
        let level = level.map(|level| quoted(&if level.starts_with('-') { format!("./{level}") } else { level }));
        let options = [scene].into_iter().chain(self.view_options(settings, view)).chain([size]);
        let words = ["abtview".into()].into_iter().chain(level).chain(options.filter_map(option));
        words.collect::<Vec<String>>().join(" ")
    }

    /// `viewer` is the address of a page that opens this level. A scene file is taken to lie beside the level there.
    pub fn link(&self, viewer: &str, settings: &Settings, view: &Bookmark) -> String {
        let file = self.request.load.scene.as_deref().and_then(Path::file_name);
        let scene = ViewOption { name: "scene", value: file.map(|name| name.to_string_lossy().into()) };
        let pair = |ViewOption { name, value }| Some(format!("{name}={}", utf8_percent_encode(&value?, ESCAPED)));
        let pairs = Vec::from_iter([scene].into_iter().chain(self.view_options(settings, view)).filter_map(pair));
        format!("{viewer}{}{}", if viewer.contains('#') { '&' } else { '#' }, pairs.join("&"))
    }

    pub fn view_options(&self, settings: &Settings, view: &Bookmark) -> Vec<ViewOption> {
        let (request, usual) = (&self.request, Settings::default());
        let point = |point: DVec3| point.to_array().map(|value| (value + 0.0).to_string()).join(",");
        let unless = |usual: String, value: String| (value != usual).then_some(value);
        // The up axis is named if it was given or guessed: `--eye` turns the guess off, and the scene file may differ.
        let up = Some(self.world.coordinates.up).filter(|&up| up != Up::Y || request.load.up.is_some());
        let hidden = self.filter.hide.iter().chain(self.document.newly_hidden());
        let options = [
            ("up", up.as_ref().map(name_of)),
            ("hide", list(hidden)),
            ("only", list(self.filter.only.iter())),
            ("select", self.marks.selection.as_ref().map(|selection| selection.name.clone())),
            ("eye", Some(point(view.eye))),
            ("target", Some(point(view.target))),
            ("section", settings.section.map(|height| height.to_string())),
            ("cull", unless(name_of(&usual.cull), name_of(&settings.cull))),
            ("fov", unless(usual.fov.to_string(), settings.fov.to_string())),
            ("near", settings.near.map(|near| near.to_string())),
            ("tree", unless(name_of(&usual.tree), name_of(&settings.tree))),
            ("quality", unless(name_of(&usual.quality), name_of(&settings.quality))),
            ("shading", unless(name_of(&usual.shading), name_of(&settings.shading))),
            ("overlay", list(Vec::from_iter(settings.overlays.iter().map(name_of)).iter())),
            ("backfaces", unless(name_of(&usual.backfaces), name_of(&settings.backfaces))),
            ("leaf-size", unless(BuildParams::default().leaf_size.to_string(), request.params.leaf_size.to_string())),
        ];
        options.map(|(name, value)| ViewOption { name, value }).into()
    }
}

/// A comma would split a name, so a star stands for it.
fn list<'a>(names: impl Iterator<Item = &'a String>) -> Option<String> {
    let names = Vec::from_iter(names.map(|name| name.replace(',', "*")));
    (!names.is_empty()).then(|| names.join(","))
}

fn quoted(word: &str) -> String {
    let word = printable(word);
    shlex::try_quote(&word).map_or_else(|_| word.clone(), Into::into)
}
