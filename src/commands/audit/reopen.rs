//! The command that opens one of an audit's views in the window.

use crate::audit::{AuditCamera, CostedView};
use crate::frame::{Settings, name_of};
use crate::level::{Up, printable};
use crate::session::Session;
use crate::tree::BuildParams;
use crate::world::Name;
use std::path::Path;

/// It names only what differs from the window's defaults.
pub(super) fn command(session: &Session, camera: &AuditCamera, view: &CostedView) -> String {
    let (request, usual) = (&session.request, AuditCamera { cull: Settings::default().cull, ..AuditCamera::default() });
    let point = |point: [f64; 3]| point.map(|value| (value + 0.0).to_string()).join(",");
    let named = |is_unusual: bool, value: String| is_unusual.then_some(value);
    // `--eye` turns off the guess about the up axis, and the scene file may say otherwise than `--up` did.
    let up = session.world.coordinates.up;
    let options = [
        ("scene", request.load.scene.as_deref().map(quoted)),
        ("up", named(up != Up::Y || request.load.up.is_some(), name_of(&up))),
        ("hide", names(&session.filter().hide)),
        ("only", names(&session.filter().only)),
        ("eye", Some(point(view.eye))),
        ("target", Some(point(view.target))),
        ("cull", named(camera.cull != usual.cull, name_of(&camera.cull))),
        ("size", named(camera.size != usual.size, camera.size.map(|side| side.to_string()).join("x"))),
        ("fov", named(camera.fov != usual.fov, camera.fov.to_string())),
        ("near", camera.near.map(|near| near.to_string())),
        ("tree", named(camera.tree != usual.tree, name_of(&camera.tree))),
        ("quality", named(camera.quality != usual.quality, name_of(&camera.quality))),
        ("backfaces", named(camera.backfaces != usual.backfaces, name_of(&camera.backfaces))),
        (
            "leaf-size",
            named(request.params.leaf_size != BuildParams::default().leaf_size, request.params.leaf_size.to_string()),
        ),
    ];
    let options = options.into_iter().filter_map(|(name, value)| Some(format!("--{name} {}", value?)));
    let words = ["abtview".into()].into_iter().chain(request.level.as_deref().map(quoted)).chain(options);
    words.collect::<Vec<String>>().join(" ")
}

fn names(names: &[Name]) -> Option<String> {
    let names: Vec<&str> = names.iter().map(|(Name::Pattern(name) | Name::Object(name))| &**name).collect();
    (!names.is_empty()).then(|| quoted(Path::new(&names.join(","))))
}

fn quoted(path: &Path) -> String {
    let path = printable(&path.to_string_lossy());
    shlex::try_quote(&path).map_or_else(|_| path.clone(), Into::into)
}
