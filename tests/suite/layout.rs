//! The rules of docs/architecture.md on who may import whom.

use std::path::Path;

const MODULES: [&str; 17] = [
    "geometry",
    "level",
    "tree",
    "camera",
    "visibility",
    "save",
    "lights",
    "lod",
    "temple",
    "world",
    "survey",
    "frame",
    "audit",
    "session",
    "render",
    "app",
    "commands",
];

fn source_of(folder: &Path) -> String {
    let entries = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    entries.map(|path| if path.is_dir() { source_of(&path) } else { std::fs::read_to_string(path).unwrap() }).collect()
}

fn module(name: &str) -> String {
    source_of(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(name))
}

#[test]
fn a_module_imports_only_from_those_above_it() {
    for (index, name) in MODULES.iter().enumerate() {
        let source = module(name);
        for below in &MODULES[index + 1..] {
            assert!(!source.contains(&format!("use crate::{below}")), "{name} imports {below}");
        }
    }
}

#[test]
fn the_renderer_knows_only_the_plan_and_the_session_knows_no_window() {
    for word in ["crate::world", "crate::survey", "crate::session", "Settings", "Planner"] {
        assert!(!module("render").contains(word), "{word}");
    }
    for word in ["wgpu::", "winit::", "egui::"] {
        assert!(["frame", "audit", "session"].iter().all(|name| !module(name).contains(word)), "{word}");
    }
}
