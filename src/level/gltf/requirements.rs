//! Whether a file asks for more than this reader has: a newer version, or an extension.

use super::json::{Flaw, Json};
use super::report::Report;
use crate::level::text::excerpt;
use crate::level::warnings::Fault;

/// The extensions that are read, or that change nothing in a still picture.
const KNOWN: [&str; 18] = [
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_animation_pointer",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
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
    "MSFT_texture_dds",
];
/// An extension is named `VENDOR_scope_feature`. With these scopes, the geometry is right without it.
const MATERIAL_SCOPES: [&str; 6] = ["materials", "material", "texture", "textures", "technique", "techniques"];

pub(super) fn check(root: Json, report: &mut Report) -> Result<(), Flaw> {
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
        if KNOWN.contains(&name) {
            continue;
        }
        let needs = format!("it requires the extension {}, which abtview lacks", excerpt(name.as_bytes()));
        if !name.split('_').nth(1).is_some_and(|scope| MATERIAL_SCOPES.contains(&scope)) {
            return Err(root.flaw(format_args!("{needs}; export it without that")));
        }
        report.warn(Fault::UnknownExtension, format_args!("{needs}; its materials are drawn without that"));
    }
    Ok(())
}
