//! The scene's cameras and its `KHR_lights_punctual` lights. Both point along their node's −Z.

use super::json::Flaw;
use super::nodes::{Hierarchy, Node};
use super::report::Report;
use crate::level::staging::{LightsAndCameras, PunctualKind, PunctualLight};
use crate::level::warnings::Fault;
use crate::level::{SavedView, limits};
use glam::{DVec3, Vec3};
use std::collections::HashMap;

const LIGHTS: &str = "KHR_lights_punctual";

pub(super) fn read(hierarchy: &Hierarchy, report: &mut Report) -> Result<LightsAndCameras, Flaw> {
    let (mut authored, mut repeats) = (LightsAndCameras::default(), HashMap::new());
    for node in &hierarchy.nodes {
        let mut warn = |what, flaw| {
            report.warn(Fault::BrokenEntry, format_args!("the {what} of {} is left out: {flaw}", node.json.place()));
        };
        match camera(node) {
            Ok(view) => {
                authored.cameras.extend(view.map(|view| SavedView { name: unique(&view.name, &mut repeats), ..view }))
            }
            Err(flaw) => warn("camera", flaw),
        }
        match lamp(node) {
            Ok(lamp) => authored.lights.extend(lamp),
            Err(flaw) => warn("light", flaw),
        }
    }
    if authored.lights.len() > limits::LIGHTS {
        return Err(Flaw(format!("there are more lights than the limit of {}", limits::LIGHTS)));
    }
    Ok(authored)
}

fn camera(node: &Node) -> Result<Option<SavedView>, Flaw> {
    let Some(json) = node.json.follow("camera", "cameras")? else { return Ok(None) };
    // Older Blenders hang the camera on a node of their own, below the one that the user named.
    let name = node.json.name().map(|name| name.strip_suffix("_Orientation").unwrap_or(name)).or(json.name());
    let name = name.map_or_else(|| format!("camera-{}", json.index()), String::from);
    let eye = position(node)?;
    // Far enough for the two to differ wherever they are.
    let target = eye + forward(node)? * (eye.length() * 1e-9).max(1.0);
    Ok(Some(SavedView { name, eye, target }))
}

/// `None` also for a light that is hidden or dark.
fn lamp(node: &Node) -> Result<Option<PunctualLight>, Flaw> {
    let Some(reference) = node.json.extension(LIGHTS).filter(|_| node.is_visible) else { return Ok(None) };
    let index = reference.need("light")?;
    let json = node.json.root().extension(LIGHTS).and_then(|extension| extension.entry("lights", index));
    let json = json.ok_or_else(|| Flaw(format!("lights[{index}] does not exist")))?;
    let range = json.get::<f32>("range")?.filter(|&range| range > 0.0);
    let kind = match json.need("type")? {
        "point" => PunctualKind::Point { position: position(node)?, range },
        "spot" => PunctualKind::Spot { position: position(node)?, range, direction: forward(node)?.as_vec3() },
        "directional" => PunctualKind::Sun { direction: forward(node)?.as_vec3() },
        _ => return Err(json.flaw("'type' must be point, spot or directional")),
    };
    let color = Vec3::from(json.get_or("color", [1.0; 3])?).clamp(Vec3::ZERO, Vec3::ONE);
    let intensity = json.get_or("intensity", 1.0)?;
    Ok((intensity > 0.0 && color != Vec3::ZERO).then_some(PunctualLight { kind, color, intensity }))
}

fn position(node: &Node) -> Result<DVec3, Flaw> {
    let position = Some(node.world.translation).filter(|position| position.as_vec3().is_finite());
    position.ok_or_else(|| Flaw("its transform takes it to NaN or infinity".into()))
}

fn forward(node: &Node) -> Result<DVec3, Flaw> {
    (-node.world.matrix3.z_axis).try_normalize().ok_or_else(|| Flaw("its transform gives it no direction".into()))
}

/// `door`, then `door-2`. `repeats` holds the last number that each name has had.
fn unique(wanted: &str, repeats: &mut HashMap<String, usize>) -> String {
    let (mut name, mut number) = (wanted.to_owned(), repeats.get(wanted).copied().unwrap_or(1));
    while repeats.contains_key(&name) {
        number += 1;
        name = format!("{wanted}-{number}");
    }
    repeats.insert(name.clone(), 1);
    repeats.insert(wanted.into(), number);
    name
}
