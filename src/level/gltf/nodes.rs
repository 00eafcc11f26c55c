//! The default scene's nodes, flattened, and the cameras and lights on them. Transforms are in `f64`, so that a far-off
//! level keeps its detail.

use super::json::{Flaw, GltfWarnings, Json};
use crate::level::error::Fault;
use crate::level::model::LightsAndCameras;
use crate::level::{Bookmark, Light, LightFalloff, LightShape, limits};
use glam::{DAffine3, DMat4, DQuat, DVec3, DVec4, Vec3};
use std::collections::HashMap;
use std::f32::consts::{FRAC_PI_4, PI};

/// A node may have only one parent. Some exporters share nodes all the same, and that is drawn, but a chain of
/// shared nodes doubles at every step.
const MAX_REPEATS: usize = 1 << 16;

/// A node where the scene puts it.
#[derive(Clone, Copy)]
pub(super) struct SceneNode<'a> {
    pub json: Json<'a>,
    pub world: DAffine3,
    pub is_visible: bool,
    /// The name of the nearest node above it that has one.
    pub group: Option<&'a str>,
    /// Its parent's place in [`SceneGraph::nodes`].
    pub parent: Option<u32>,
}

pub(super) struct SceneGraph<'a> {
    /// Parents before their children, in the order of the file.
    pub nodes: Vec<SceneNode<'a>>,
    /// For each of the file's nodes, its first place in `nodes`.
    places: Vec<Option<usize>>,
}

/// A node whose children are being visited, or the scene.
struct Branch<'a> {
    node: SceneNode<'a>,
    /// Its place in [`SceneGraph::nodes`].
    place: Option<u32>,
    children: std::vec::IntoIter<usize>,
}

impl<'a> SceneGraph<'a> {
    /// There is no recursion, so no depth is too great.
    pub fn walk(root: Json<'a>, report: &mut GltfWarnings) -> Result<Self, Flaw> {
        let scene = root.follow("scene", "scenes")?.or(root.entry("scenes", 0));
        let scene = scene.ok_or_else(|| root.flaw("it has no scene, so there is nothing to draw"))?;
        let count = root.entries("nodes").len();
        let (mut graph, mut is_above) = (Self { nodes: Vec::new(), places: vec![None; count] }, vec![false; count]);
        let top = SceneNode { json: scene, world: DAffine3::IDENTITY, is_visible: true, group: None, parent: None };
        let mut stack =
            vec![Branch { node: top, place: None, children: scene.get_or("nodes", Vec::new())?.into_iter() }];
        let mut visits = 0;
        while let Some(Branch { node, place, children }) = stack.last_mut() {
            let (parent, place) = (*node, *place);
            let Some(index) = children.next() else {
                stack.pop();
                if !stack.is_empty() {
                    is_above[parent.json.index()] = false;
                }
                continue;
            };
            if is_above.get(index) == Some(&true) {
                return Err(Flaw(format!("nodes[{index}] is its own ancestor, so the nodes form a cycle")));
            }
            visits += 1;
            if visits > count + MAX_REPEATS {
                return Err(Flaw(format!("nodes that have several parents repeat more than {MAX_REPEATS} times")));
            }
            let group = parent.json.name().filter(|_| stack.len() > 1).or(parent.group);
            match enter(SceneNode { group, parent: place, ..parent }, index) {
                Ok(level) => {
                    is_above[index] = true;
                    graph.places[index].get_or_insert(graph.nodes.len());
                    graph.nodes.push(level.node);
                    stack.push(Branch { place: Some(graph.nodes.len() as u32 - 1), ..level });
                }
                Err(flaw) => report.lose(Fault::BrokenEntry, &format!("nodes[{index}]"), &flaw),
            }
        }
        Ok(graph)
    }

    /// `None` for a node that is not in the scene.
    pub fn world_of(&self, node: usize) -> Option<DAffine3> {
        Some(self.nodes[(*self.places.get(node)?)?].world)
    }
}

fn enter(parent: SceneNode, index: usize) -> Result<Branch, Flaw> {
    let json = parent.json.refer("nodes", index)?;
    let is_shown = json.extension_or_empty("KHR_node_visibility").optional("visible").unwrap_or(true);
    let local = match json.get("matrix")? {
        Some(columns) => DAffine3::from_mat4(DMat4::from_cols_array(&columns)),
        None => transform(
            json.get_or("translation", [0.0; 3])?,
            json.get_or("rotation", DQuat::IDENTITY.to_array())?,
            json.get_or("scale", [1.0; 3])?,
        ),
    };
    Ok(Branch {
        place: None,
        node: SceneNode { json, world: parent.world * local, is_visible: parent.is_visible && is_shown, ..parent },
        children: json.get_or("children", Vec::new())?.into_iter(),
    })
}

/// The rotation is normalised, as it may be quantised or rounded.
pub(super) fn transform(translation: [f64; 3], rotation: [f64; 4], scale: [f64; 3]) -> DAffine3 {
    let rotation = DQuat::from_vec4(DVec4::from(rotation).normalize_or(DVec4::W));
    DAffine3::from_scale_rotation_translation(scale.into(), rotation, translation.into())
}

const LIGHTS: &str = "KHR_lights_punctual";

/// The scene's cameras and its `KHR_lights_punctual` lights. Both point along their node's −Z.
pub(super) fn lights_and_cameras(graph: &SceneGraph, report: &mut GltfWarnings) -> Result<LightsAndCameras, Flaw> {
    let (mut authored, mut repeats) = (LightsAndCameras::default(), HashMap::new());
    for node in &graph.nodes {
        let mut warn = |what, flaw| {
            report.warn(Fault::BrokenEntry, format_args!("the {what} of {} is left out: {flaw}", node.json.place()));
        };
        match camera(node) {
            Ok(view) => {
                authored.cameras.extend(view.map(|view| Bookmark { name: unique(&view.name, &mut repeats), ..view }))
            }
            Err(flaw) => warn("camera", flaw),
        }
        match light(node) {
            Ok(Some(light)) => {
                authored.lights.push(light);
                authored
                    .light_names
                    .push(node.json.name().map_or_else(|| format!("node-{}", node.json.index()), String::from));
            }
            Ok(None) => {}
            Err(flaw) => warn("light", flaw),
        }
    }
    if authored.lights.len() > limits::LIGHTS {
        return Err(Flaw(format!("there are more lights than the limit of {}", limits::LIGHTS)));
    }
    Ok(authored)
}

fn camera(node: &SceneNode) -> Result<Option<Bookmark>, Flaw> {
    let Some(json) = node.json.follow("camera", "cameras")? else { return Ok(None) };
    // Older Blenders hang the camera on a node of their own, below the one that the user named.
    let name = node.json.name().map(|name| name.strip_suffix("_Orientation").unwrap_or(name)).or(json.name());
    let name = name.map_or_else(|| format!("camera-{}", json.index()), String::from);
    let eye = position(node)?;
    // Far enough for the two to differ wherever they are.
    let target = eye + forward(node)? * (eye.length() * 1e-9).max(1.0);
    let fov =
        json.child("perspective").optional("yfov").map(f32::to_degrees).filter(|fov| Bookmark::FOVS.contains(fov));
    Ok(Some(Bookmark { name, eye, target, fov, section: None }))
}

/// `None` also for a light that is hidden or dark.
fn light(node: &SceneNode) -> Result<Option<Light<DVec3>>, Flaw> {
    let Some(reference) = node.json.extension(LIGHTS).filter(|_| node.is_visible) else { return Ok(None) };
    let index = reference.need("light")?;
    let json = node.json.root().extension(LIGHTS).and_then(|extension| extension.entry("lights", index));
    let json = json.ok_or_else(|| Flaw(format!("lights[{index}] does not exist")))?;
    let range = json.optional::<f32>("range").filter(|&range| range > 0.0).unwrap_or(f32::INFINITY);
    let lamp = |shape| Ok(Light { shape, falloff: LightFalloff::Physical, ..Light::new(position(node)?, range) });
    let light = match json.need("type")? {
        "point" => lamp(LightShape::Point)?,
        "spot" => {
            let angle = |key, default: f32| json.child("spot").optional(key).unwrap_or(default).to_degrees();
            let outer = angle("outerConeAngle", FRAC_PI_4).clamp(0.01, 90.0);
            let cone = [angle("innerConeAngle", 0.0).clamp(0.0, outer), outer];
            lamp(LightShape::Spot { direction: forward(node)?.as_vec3(), cone })?
        }
        "directional" => Light::sun(forward(node)?.as_vec3()),
        _ => return Err(json.flaw("'type' must be point, spot or directional")),
    };
    let color = Vec3::from(json.numbers_or("color", [1.0; 3])).clamp(Vec3::ZERO, Vec3::ONE);
    // In our unit a white surface shows the light that falls on it, which for lux takes Lambert's 1/π.
    let intensity = json.optional("intensity").unwrap_or(1.0) / PI;
    Ok((intensity > 0.0 && color != Vec3::ZERO).then_some(Light { color, intensity, ..light }))
}

fn position(node: &SceneNode) -> Result<DVec3, Flaw> {
    let position = Some(node.world.translation).filter(|position| position.as_vec3().is_finite());
    position.ok_or_else(|| Flaw("its transform takes it to NaN or infinity".into()))
}

fn forward(node: &SceneNode) -> Result<DVec3, Flaw> {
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
