//! Levels of a few meshes that are placed many times.

use super::Gltf;
use crate::support::{Files, diced_box, png, random_matrix};
use abtview::glam::{DMat4, DVec3, Vec3};
use abtview::level::{Level, LoadOptions};
use fastrand::Rng;
use serde_json::{Value, json};

impl Gltf {
    /// With no `normal`, it gets flat ones.
    fn part(&mut self, triangles: &[[Vec3; 3]], material: usize, normal: Option<fn(Vec3) -> Vec3>) -> Value {
        let corners = triangles.as_flattened();
        let uvs = self.floats(&Vec::from_iter(corners.iter().map(|at| [at.x + at.z, at.y - at.z].map(|uv| uv / 4.0))));
        let mut attributes = json!({"POSITION": self.floats(&Vec::from_iter(corners.iter().map(|at| at.to_array()))), "TEXCOORD_0": uvs});
        if let Some(normal) = normal {
            attributes["NORMAL"] = json!(self.floats(&Vec::from_iter(corners.iter().map(|&at| normal(at).to_array()))));
        }
        json!({"attributes": attributes, "material": material})
    }

    /// Ground, and no placements yet of the meshes 1 to 4: `house`, which has a cut-out, `ball`, `glass` and `crate`.
    pub fn props() -> Self {
        let holes = png(8, |x, y| [255, 255, 255, if (x / 2 + y / 2) % 2 == 0 { 255 } else { 0 }]);
        let color = |name, color: [f32; 4]| json!({"name": name, "pbrMetallicRoughness": {"baseColorFactor": color, "metallicFactor": 0}});
        let mut gltf = Self::painted(color("ground", [0.3, 0.4, 0.2, 1.0]), &holes);
        // A stated filter keeps so small an image from being taken for pixel art.
        (gltf.json["samplers"], gltf.json["textures"][0]["sampler"]) = (json!([{"magFilter": 9729}]), json!(0));
        let mut lattice = json!({"name": "lattice", "alphaMode": "MASK", "doubleSided": true});
        lattice["pbrMetallicRoughness"] = json!({"baseColorTexture": {"index": 0}});
        let mut glass = color("glass", [0.2, 0.4, 1.0, 0.5]);
        (glass["alphaMode"], glass["doubleSided"]) = (json!("BLEND"), json!(true));
        for material in [color("plaster", [0.8, 0.6, 0.4, 1.0]), lattice, color("stone", [0.5, 0.5, 0.6, 1.0]), glass] {
            gltf.push("materials", material);
        }
        gltf.json["nodes"][0] = json!({"name": "ground", "mesh": 0, "rotation": [-1, 0, 0, 1], "scale": [40, 40, 40], "translation": [0, -21, 0]});

        let (house, pane) = (diced_box(6), diced_box(4));
        let ball: Vec<[Vec3; 3]> = diced_box(16).iter().map(|corners| corners.map(|at| at.normalize() * 2.0)).collect();
        let meshes = [
            ("house", vec![gltf.part(&house[72..], 1, None), gltf.part(&house[..72], 2, None)]),
            ("ball", vec![gltf.part(&ball, 3, Some(Vec3::normalize))]),
            ("glass", vec![gltf.part(&pane, 4, None)]),
            ("crate", vec![gltf.part(&diced_box(1), 3, None)]),
        ];
        for (name, primitives) in meshes {
            gltf.push("meshes", json!({"name": name, "primitives": primitives}));
        }
        gltf
    }

    /// Sixty nodes under the node `street`, within 20 of `origin` and with any kind of matrix, and twelve houses by
    /// `EXT_mesh_gpu_instancing`. The crate is too small to be instanced.
    pub fn village(seed: u64, origin: DVec3) -> Self {
        let (mut gltf, mut random) = (Self::props(), Rng::with_seed(seed));
        let children = Vec::from_iter((0..60).map(|index| {
            let matrix = DMat4::from_translation(origin) * random_matrix(&mut random, 17.0).as_dmat4();
            gltf.push(
                "nodes",
                json!({"name": format!("prop-{index}"), "mesh": 1 + index % 4, "matrix": matrix.to_cols_array()}),
            )
        }));
        gltf.add_node(json!({"name": "street", "children": children}));
        gltf.add_row("terrace", 1, (0..12).map(|index| [index as f32 * 5.0 - 28.0, -19.0, 25.0]).collect());
        gltf.json["nodes"][0]["translation"] = json!((origin - DVec3::Y * 21.0).to_array());
        gltf.json["nodes"][62]["translation"] = json!(origin.to_array());
        gltf
    }

    /// `side`² balls of 3,072 triangles, 6 apart.
    pub fn field(side: u32) -> Self {
        let mut gltf = Self::props();
        let places = (0..side * side).map(|index| [(index % side) as f32 * 6.0, -19.0, (index / side) as f32 * -6.0]);
        gltf.add_row("balls", 2, places.collect());
        gltf
    }

    pub fn add_row(&mut self, name: &str, mesh: usize, places: Vec<[f32; 3]>) {
        let extension = json!({"attributes": {"TRANSLATION": self.floats(&places)}});
        self.add_node(json!({"name": name, "mesh": mesh, "extensions": {"EXT_mesh_gpu_instancing": extension}}));
    }
}

impl Files {
    pub fn load_with(&self, instancing: bool) -> Level {
        let mut options = LoadOptions::default();
        options.instancing = instancing;
        let level = self.try_load(&options).unwrap();
        assert!(level.warnings.is_empty() && level.instanced.meshes.is_empty() != instancing, "{:?}", level.warnings);
        level
    }
}
