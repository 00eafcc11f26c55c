//! A `.gltf` or `.glb` file's bytes to its JSON and its binary chunk, and whether this reader can take it.

use super::json::{Flaw, Json};
use crate::level::format::GLB_MAGIC;
use crate::level::limits::has_room;
use crate::level::text::excerpt;
use serde_json::Value;
use std::collections::BTreeSet;
use std::ops::Range;

const HEADER_BYTES: usize = 12;
const CHUNK_HEADER_BYTES: usize = 8;
/// What a parsed object and a parsed value take at most, beside their text.
const OBJECT_BYTES: u64 = 700;
const VALUE_BYTES: u64 = 160;

pub(super) struct Container {
    pub json: Value,
    /// The file, if it is a GLB with a binary chunk, and where that is in it.
    pub binary: Option<Binary>,
}

pub(super) struct Binary {
    pub file: Vec<u8>,
    pub chunk: Range<usize>,
}

struct GlbChunk {
    kind: [u8; 4],
    /// As declared, so it may end past the file.
    bytes: Range<usize>,
}

impl Container {
    pub fn new(file: Vec<u8>) -> Result<Self, Flaw> {
        if !file.starts_with(GLB_MAGIC) {
            return Ok(Self { json: parse(&file)?, binary: None });
        }
        let cut_off = || Flaw("the GLB is cut off before the end of its JSON".into());
        let version = word(&file, GLB_MAGIC.len()).map(u32::from_le_bytes).ok_or_else(cut_off)?;
        if version != 2 {
            return Err(Flaw(format!("this is a GLB of version {version}; export it as glTF 2.0")));
        }
        let first = chunk_at(&file, HEADER_BYTES).ok_or_else(cut_off)?;
        if first.kind != *b"JSON" {
            return Err(Flaw("the GLB's first chunk is not JSON".into()));
        }
        let json = parse(file.get(first.bytes.clone()).ok_or_else(cut_off)?)?;
        // What is left of a chunk that is cut off may still hold whole meshes.
        let second = std::iter::successors(chunk_at(&file, first.bytes.end), |chunk| chunk_at(&file, chunk.bytes.end))
            .find(|chunk| chunk.kind == *b"BIN\0")
            .map(|chunk| chunk.bytes.start..chunk.bytes.end.min(file.len()));
        Ok(Self { json, binary: second.map(|chunk| Binary { file, chunk }) })
    }
}

fn word(file: &[u8], at: usize) -> Option<[u8; 4]> {
    file.get(at..)?.first_chunk().copied()
}

fn chunk_at(file: &[u8], at: usize) -> Option<GlbChunk> {
    let (length, kind) = (u32::from_le_bytes(word(file, at)?), word(file, at + 4)?);
    let start = at + CHUNK_HEADER_BYTES;
    Some(GlbChunk { kind, bytes: start..start.saturating_add(length as usize) })
}

fn parse(bytes: &[u8]) -> Result<Value, Flaw> {
    let count = |byte| memchr::memchr_iter(byte, bytes).count() as u64;
    if !has_room(2 * bytes.len() as u64 + OBJECT_BYTES * count(b'{') + VALUE_BYTES * (count(b',') + count(b'['))) {
        return Err(Flaw("there is not enough memory to read JSON this large".into()));
    }
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    // Some exporters pad the chunk with zeros in place of spaces. The parser refuses deep nesting itself.
    serde_json::from_str(text.trim_end_matches('\0')).map_err(|error| Flaw(format!("the JSON is broken: {error}")))
}

/// The extensions that are read, or that change nothing in a still picture.
const KNOWN: [&str; 20] = [
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_animation_pointer",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_basisu",
    "KHR_texture_transform",
    "KHR_xmp_json_ld",
    "MOZ_lightmap",
    "MSFT_texture_dds",
];
/// Whether an extension is only about how things look, so that the geometry is right without it. Its name is
/// `VENDOR_scope_feature`.
fn is_about_looks(name: &str) -> bool {
    let scopes = ["lights", "material", "materials", "technique", "techniques", "texture", "textures"];
    name.split('_').nth(1).is_some_and(|scope| scopes.contains(&scope))
}

/// The extensions that would change the picture if they were read.
pub(super) fn undrawn_extensions<'a>(root: Json<'a>, used_materials: &[Json<'a>]) -> BTreeSet<&'a str> {
    let listed = ["extensionsUsed", "extensionsRequired"].map(|key| root.get::<Vec<&str>>(key).ok().flatten());
    let listed = listed.into_iter().flatten().flatten().filter(|name| is_about_looks(name));
    let all = listed.chain(used_materials.iter().flat_map(|material| material.extension_names()));
    all.filter(|name| !KNOWN.contains(name)).collect()
}

/// Fails if a file asks for more than this reader has: a newer version, or an extension that its geometry needs.
pub(super) fn check_requirements(root: Json) -> Result<(), Flaw> {
    let asset = root.object("asset").ok_or_else(|| root.flaw("this is JSON but not glTF, as it has no 'asset'"))?;
    let version: &str = asset.need("version")?;
    if version.split('.').next() != Some("2") {
        return Err(root.flaw(format_args!("this is glTF {}; export it as glTF 2.0", excerpt(version.as_bytes()))));
    }
    if let Some(least) = asset.get::<&str>("minVersion")?.filter(|&least| least != "2.0") {
        let least = excerpt(least.as_bytes());
        return Err(root.flaw(format_args!("it needs a reader of glTF {least}; export it as glTF 2.0")));
    }
    for name in root.get_or::<Vec<&str>>("extensionsRequired", Vec::new())? {
        if !KNOWN.contains(&name) && !is_about_looks(name) {
            let name = excerpt(name.as_bytes());
            return Err(Flaw(format!("it requires the extension {name}, which abtview lacks; export it without that")));
        }
    }
    Ok(())
}
