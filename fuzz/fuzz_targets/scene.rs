#![no_main]

use abtview::internals::{LightChange, SceneEdits, apply};
use abtview::level::{MemoryFiles, SceneFile, Transparency};
use std::path::Path;

fn read(bytes: &[u8]) -> Option<SceneFile> {
    let mut files = MemoryFiles::default();
    files.insert("scene.toml", bytes);
    SceneFile::read(&files, Path::new("scene.toml")).ok()
}

// A file that reads must still read, with its views twice over, after it has been edited.
libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let (Some(scene), Ok(text)) = (read(data), std::str::from_utf8(data)) else { return };
    let lights = scene.lights.unwrap_or_default();
    let changes = lights.iter().enumerate().map(|(index, &before)| LightChange {
        index,
        before,
        after: (index % 2 == 1).then(|| before.moved_to(-before.position)),
    });
    let glass = ("glass.001".into(), Some(Transparency::Blended));
    let edits = SceneEdits {
        new_views: scene.views.clone(),
        eye_height: Some(1.5),
        transparency: scene.transparency.into_keys().map(|name| (name, None)).chain([glass]).collect(),
        lights_changed: true,
        changed_lights: changes.collect(),
        new_lights: lights,
        ..SceneEdits::default()
    };
    if let Ok(edited) = apply(Path::new("scene.toml"), text, &edits) {
        assert_eq!(read(edited.as_bytes()).expect("the edited file reads").views.len(), 2 * scene.views.len());
    }
});
