//! The command line that opens a view in the window.

use super::state::Session;
use crate::frame::{Settings, name_of};
use crate::level::{Bookmark, Up, printable};
use crate::tree::BuildParams;
use glam::{DVec3, UVec2};
use std::path::Path;

const USUAL_SIZE: UVec2 = UVec2::new(1280, 720);

impl Session {
    /// It names only what differs from the window's defaults and from the scene file. `place` turns the paths of the
    /// level's files into those to write.
    pub fn command(
        &self,
        place: fn(&Path) -> std::path::PathBuf,
        settings: &Settings,
        size: UVec2,
        view: &Bookmark,
    ) -> String {
        let (request, usual) = (&self.request, Settings::default());
        let point = |point: DVec3| point.to_array().map(|value| (value + 0.0).to_string()).join(",");
        let unless = |usual: String, value: String| (value != usual).then_some(value);
        let path = |path: &Path| place(path).to_string_lossy().into_owned();
        // The up axis is named if it was given or guessed: `--eye` turns the guess off, and the scene file may differ.
        let up = Some(self.world.coordinates.up).filter(|&up| up != Up::Y || request.load.up.is_some());
        let hidden = self.filter.hide.iter().chain(self.document.newly_hidden());
        let options = [
            ("scene", request.load.scene.as_deref().map(|scene| quoted(&path(scene)))),
            ("up", up.as_ref().map(name_of)),
            ("hide", list(hidden)),
            ("only", list(self.filter.only.iter())),
            ("select", self.marks.selection.as_ref().map(|selection| quoted(&selection.name))),
            ("eye", Some(point(view.eye))),
            ("target", Some(point(view.target))),
            ("section", settings.section.map(|height| height.to_string())),
            ("cull", unless(name_of(&usual.cull), name_of(&settings.cull))),
            ("size", (size != USUAL_SIZE).then(|| format!("{}x{}", size.x, size.y))),
            ("fov", unless(usual.fov.to_string(), settings.fov.to_string())),
            ("near", settings.near.map(|near| near.to_string())),
            ("tree", unless(name_of(&usual.tree), name_of(&settings.tree))),
            ("quality", unless(name_of(&usual.quality), name_of(&settings.quality))),
            ("shading", unless(name_of(&usual.shading), name_of(&settings.shading))),
            ("overlay", list(Vec::from_iter(settings.overlays.iter().map(name_of)).iter())),
            ("backfaces", unless(name_of(&usual.backfaces), name_of(&settings.backfaces))),
            ("leaf-size", unless(BuildParams::default().leaf_size.to_string(), request.params.leaf_size.to_string())),
        ];
        // A name that starts with a hyphen would be read as an option. `--eye` and `--target` expect minus signs.
        let option = |(name, value): (&str, Option<String>)| {
            let is_hyphenated = value.as_ref()?.trim_start_matches(['\'', '"']).starts_with('-');
            let joint = if is_hyphenated && !matches!(name, "eye" | "target") { '=' } else { ' ' };
            Some(format!("--{name}{joint}{}", value?))
        };
        let level = request
            .level
            .as_deref()
            .map(path)
            .map(|level| quoted(&if level.starts_with('-') { format!("./{level}") } else { level }));
        let words = ["abtview".into()].into_iter().chain(level).chain(options.into_iter().filter_map(option));
        words.collect::<Vec<String>>().join(" ")
    }
}

/// A comma would split a name, so a star stands for it.
fn list<'a>(names: impl Iterator<Item = &'a String>) -> Option<String> {
    let names = Vec::from_iter(names.map(|name| name.replace(',', "*")));
    (!names.is_empty()).then(|| quoted(&names.join(",")))
}

fn quoted(word: &str) -> String {
    let word = printable(word);
    shlex::try_quote(&word).map_or_else(|_| word.clone(), Into::into)
}
