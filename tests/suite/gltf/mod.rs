//! Reading glTF. The tests write their own files.

mod damage;
mod geometry;
#[cfg(feature = "viewer")]
mod lights_and_cameras;
mod materials;
#[cfg(feature = "viewer")]
pub mod village;

use crate::support::Files;
use abtview::level::Level;
use bytemuck::{Pod, cast_slice};
use serde_json::{Value, json};

const I8: u32 = 5120;
const U8: u32 = 5121;
const I16: u32 = 5122;
const U16: u32 = 5123;
const F32: u32 = 5126;

/// From −1 to 1 in x and y, facing +Z.
const SQUARE: [[f32; 3]; 4] = [[-1.0, -1.0, 0.0], [1.0, -1.0, 0.0], [1.0, 1.0, 0.0], [-1.0, 1.0, 0.0]];
const SQUARE_INDICES: [u16; 6] = [0, 1, 2, 0, 2, 3];

/// A document with one buffer.
#[derive(Clone)]
pub struct Gltf {
    pub json: Value,
    buffer: Vec<u8>,
}

impl Gltf {
    /// One node that shows one mesh: a square with a whole texture on it, upright.
    pub fn square() -> Self {
        let json = json!({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}]});
        let mut gltf = Self { json, buffer: Vec::new() };
        let positions = gltf.accessor(&SQUARE, "VEC3", F32);
        let indices = gltf.accessor(&SQUARE_INDICES, "SCALAR", U16);
        let uvs = gltf.floats(&[[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0]]);
        let primitive = json!({"attributes": {"POSITION": positions, "TEXCOORD_0": uvs}, "indices": indices});
        gltf.push("meshes", json!({"primitives": [primitive]}));
        gltf
    }

    /// The square in this material, whose texture 0 shows `image`.
    pub fn painted(material: Value, image: &[u8]) -> Self {
        let mut gltf = Self::square().with("materials", json!([material])).with("textures", json!([{"source": 0}]));
        let view = gltf.view(image);
        gltf.push("images", json!({"bufferView": view}));
        gltf.primitive()["material"] = json!(0);
        gltf
    }

    pub fn with(mut self, key: &str, value: Value) -> Self {
        self.json[key] = value;
        self
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    /// Adds a node to the scene, with a `KHR_lights_punctual` light on it.
    pub fn add_light(&mut self, light: Value, mut node: Value) {
        let lights = &mut self.json["extensions"]["KHR_lights_punctual"]["lights"];
        node["extensions"]["KHR_lights_punctual"] = json!({"light": push(lights, light)});
        self.add_node(node);
    }

    pub fn add_node(&mut self, node: Value) {
        let node = self.push("nodes", node);
        push(&mut self.json["scenes"][0]["nodes"], node.into());
    }

    fn push(&mut self, list: &str, entry: Value) -> usize {
        push(&mut self.json[list], entry)
    }

    fn view(&mut self, bytes: &[u8]) -> usize {
        let offset = self.buffer.len();
        self.buffer.extend(bytes);
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        self.push("bufferViews", json!({"buffer": 0, "byteOffset": offset, "byteLength": bytes.len()}))
    }

    pub fn accessor(&mut self, elements: &[impl Pod], kind: &str, component: u32) -> usize {
        let view = self.view(cast_slice(elements));
        let accessor = json!({"bufferView": view, "count": elements.len(), "type": kind, "componentType": component});
        self.push("accessors", accessor)
    }

    pub fn floats<const N: usize>(&mut self, elements: &[[f32; N]]) -> usize
    where
        [f32; N]: Pod,
    {
        self.accessor(elements, &if N == 16 { "MAT4".into() } else { format!("VEC{N}") }, F32)
    }

    /// The JSON, with its buffer at `uri`.
    pub fn text(&self, uri: Option<&str>) -> String {
        self.clone().with("buffers", json!([{"byteLength": self.buffer.len(), "uri": uri}])).json.to_string()
    }

    pub fn buffer(&self) -> &[u8] {
        &self.buffer
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut text = self.text(None).into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let chunk = |kind: &[u8], bytes: &[u8]| [&(bytes.len() as u32).to_le_bytes(), kind, bytes].concat();
        let chunks = [chunk(b"JSON", &text), chunk(b"BIN\0", &self.buffer)].concat();
        [&b"glTF"[..], &2_u32.to_le_bytes(), &(12 + chunks.len() as u32).to_le_bytes(), &chunks].concat()
    }

    pub fn files(&self) -> Files {
        Files::obj(self.glb())
    }

    /// The level, which must give no warning.
    fn load(&self) -> Level {
        let level = self.files().load();
        assert_eq!(level.warnings, [""; 0]);
        level
    }

    /// The one warning that the level gives.
    fn warning(&self) -> String {
        let [warning] = self.files().load().warnings.try_into().unwrap();
        warning
    }
}

fn push(list: &mut Value, entry: Value) -> usize {
    if list.is_null() {
        *list = json!([]);
    }
    let list = list.as_array_mut().unwrap();
    list.push(entry);
    list.len() - 1
}
