//! Telling a level's format by how its file starts.

use std::path::Path;

pub(super) const GLB_MAGIC: &[u8] = b"glTF";
/// How much of a file is looked at.
pub(super) const START_BYTES: u64 = 4096;

/// The kind of file that a level was read from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Wavefront OBJ.
    Obj,
    /// glTF 2.0, as JSON or as GLB.
    Gltf,
}

impl Format {
    /// `obj` or `gltf`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Obj => "obj",
            Self::Gltf => "gltf",
        }
    }

    /// OBJ has no signature, so it is what is left.
    pub(super) fn of(start: &[u8]) -> Self {
        let (text, ..) = encoding_rs::UTF_8.decode(start);
        // An OBJ file may start with a line of anything, but a JSON object starts with a key.
        let body = text.trim_start().strip_prefix('{').map(str::trim_start);
        let is_json = body.is_some_and(|body| body.is_empty() || body.starts_with(['"', '}']));
        let is_glb = start.strip_prefix(GLB_MAGIC).is_some_and(|rest| rest.first().is_none_or(|&version| version < 9));
        if is_json || is_glb { Self::Gltf } else { Self::Obj }
    }
}

/// A format that people will try, and that is not read.
struct Foreign {
    name: &'static str,
    signatures: &'static [&'static [u8]],
    extensions: &'static [&'static str],
}

const FOREIGN: [Foreign; 12] = [
    Foreign { name: "an FBX file", signatures: &[b"Kaydara FBX", b"; FBX"], extensions: &["fbx"] },
    Foreign { name: "a Blender file", signatures: &[b"BLENDER"], extensions: &["blend", "blend1"] },
    Foreign { name: "a USD file", signatures: &[b"PXR-USDC", b"#usda"], extensions: &["usd", "usda", "usdc", "usdz"] },
    Foreign { name: "a PLY file", signatures: &[b"ply\n", b"ply\r"], extensions: &["ply"] },
    Foreign { name: "an STL file", signatures: &[b"solid "], extensions: &["stl"] },
    Foreign { name: "a COLLADA file", signatures: &[], extensions: &["dae"] },
    Foreign { name: "a 3ds Max file", signatures: &[], extensions: &["3ds", "max"] },
    Foreign { name: "a Maya file", signatures: &[b"//Maya"], extensions: &["ma", "mb"] },
    Foreign { name: "a SketchUp file", signatures: &[], extensions: &["skp"] },
    Foreign { name: "a Godot scene", signatures: &[b"[gd_scene"], extensions: &["tscn", "scn"] },
    Foreign { name: "a Unity file", signatures: &[], extensions: &["unity", "prefab", "unitypackage"] },
    Foreign { name: "an Unreal file", signatures: &[], extensions: &["umap", "uasset"] },
];

/// What to do with a file that turned out not to be OBJ, if its start or its name tells what it is.
pub(super) fn advice(start: &[u8], path: &Path) -> Option<String> {
    let extension = path.extension().unwrap_or_default();
    let by_content = FOREIGN.iter().find(|format| format.signatures.iter().any(|mark| start.starts_with(mark)));
    let by_name = FOREIGN.iter().find(|format| format.extensions.iter().any(|end| extension.eq_ignore_ascii_case(end)));
    let Foreign { name, .. } = by_content.or(by_name)?;
    Some(format!("this is {name}, which abtview does not read; export the level as glTF (.glb) or OBJ"))
}
