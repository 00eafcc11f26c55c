//! The default scene's hierarchy, flattened. Transforms are in `f64`, so that a far-off level keeps its detail.

use super::json::{Flaw, Json};
use super::report::Report;
use crate::level::warnings::Fault;
use glam::{DAffine3, DMat4, DQuat, DVec4};

/// A node may have only one parent. Some exporters share nodes all the same, and that is drawn, but a chain of
/// shared nodes doubles at every step.
const MOST_REPEATS: usize = 1 << 16;

/// A node where the scene puts it.
#[derive(Clone, Copy)]
pub(super) struct Node<'a> {
    pub json: Json<'a>,
    pub world: DAffine3,
    pub is_visible: bool,
    /// The name of the nearest node above it that has one.
    pub group: Option<&'a str>,
}

pub(super) struct Hierarchy<'a> {
    /// Parents before their children, in the order of the file.
    pub nodes: Vec<Node<'a>>,
    /// For each of the file's nodes, its first place in `nodes`.
    places: Vec<Option<usize>>,
}

/// A node whose children are being visited, or the scene.
struct Branch<'a> {
    parent: Node<'a>,
    children: std::vec::IntoIter<usize>,
}

impl<'a> Hierarchy<'a> {
    /// There is no recursion, so no depth is too great.
    pub fn walk(root: Json<'a>, report: &mut Report) -> Result<Self, Flaw> {
        let scene = root.follow("scene", "scenes")?.or(root.entry("scenes", 0));
        let scene = scene.ok_or_else(|| root.flaw("it has no scene, so there is nothing to draw"))?;
        let count = root.entries("nodes").len();
        let (mut hierarchy, mut is_above) = (Self { nodes: Vec::new(), places: vec![None; count] }, vec![false; count]);
        let top = Node { json: scene, world: DAffine3::IDENTITY, is_visible: true, group: None };
        let mut stack = vec![Branch { parent: top, children: scene.get_or("nodes", Vec::new())?.into_iter() }];
        let mut visits = 0;
        while let Some(Branch { parent, children }) = stack.last_mut() {
            let parent = *parent;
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
            if visits > count + MOST_REPEATS {
                return Err(Flaw(format!("nodes that have several parents repeat more than {MOST_REPEATS} times")));
            }
            let group = parent.json.name().filter(|_| stack.len() > 1).or(parent.group);
            match enter(Node { group, ..parent }, index) {
                Ok(level) => {
                    is_above[index] = true;
                    hierarchy.places[index].get_or_insert(hierarchy.nodes.len());
                    hierarchy.nodes.push(level.parent);
                    stack.push(level);
                }
                Err(flaw) => report.lose(Fault::BrokenEntry, &format!("nodes[{index}]"), &flaw),
            }
        }
        Ok(hierarchy)
    }

    /// `None` for a node that is not in the scene.
    pub fn world_of(&self, node: usize) -> Option<DAffine3> {
        Some(self.nodes[(*self.places.get(node)?)?].world)
    }
}

fn enter(parent: Node, index: usize) -> Result<Branch, Flaw> {
    let json = parent.json.refer("nodes", index)?;
    let is_shown = json.extension("KHR_node_visibility").map_or(Ok(true), |json| json.get_or("visible", true))?;
    let local = match json.get("matrix")? {
        Some(columns) => DAffine3::from_mat4(DMat4::from_cols_array(&columns)),
        None => transform(
            json.get_or("translation", [0.0; 3])?,
            json.get_or("rotation", DQuat::IDENTITY.to_array())?,
            json.get_or("scale", [1.0; 3])?,
        ),
    };
    Ok(Branch {
        parent: Node { json, world: parent.world * local, is_visible: parent.is_visible && is_shown, ..parent },
        children: json.get_or("children", Vec::new())?.into_iter(),
    })
}

/// The rotation is normalised, as it may be quantised or rounded.
pub(super) fn transform(translation: [f64; 3], rotation: [f64; 4], scale: [f64; 3]) -> DAffine3 {
    let rotation = DQuat::from_vec4(DVec4::from(rotation).normalize_or(DVec4::W));
    DAffine3::from_scale_rotation_translation(scale.into(), rotation, translation.into())
}
