//! Materials, from a file's statements to finished textures.

#[cfg(feature = "images")]
mod formats;
mod images;
mod imports;
mod lookup;
mod mtl;
mod transparency;

use crate::support::{Files, fixture, wall};
use abtview::level::{Level, LoadOptions, Look, Texture, load};

fn textured(mtl: &str) -> Files {
    Files::with_library(&format!("usemtl a\n{}", wall([0.0, 1.0], [0.0, 1.0], 0.0)), format!("newmtl a\n{mtl}"))
}

fn look(level: &Level) -> &Look {
    &level.materials[0].look
}

fn normal_texture(level: &Level) -> &Texture {
    &level.textures[look(level).normal_map.unwrap().texture]
}

fn case(name: &str) -> Level {
    load(fixture(&format!("obj-cases/{name}/level.obj")), &LoadOptions::default()).unwrap()
}
