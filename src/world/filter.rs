//! Hiding parts of a level by name. No tree is built again: placements are marked, and a mesh's trees are pruned.

use super::World;
use crate::level::instanced::NamedNode;
use crate::level::printable;
use crate::tree::TreeMesh;
use rayon::prelude::*;
use std::sync::Arc;
use wildmatch::WildMatchPattern;

/// Names some of a level's triangles.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Name {
    /// An object, a group, a mesh, a parent node or a material, with `*` for any text.
    Pattern(String),
    /// Just this object.
    Object(String),
}

/// Which objects and materials are shown. The default shows everything.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Filter {
    pub hide: Vec<Name>,
    /// Unless it is empty, all else is hidden.
    pub only: Vec<Name>,
}

#[derive(Debug, thiserror::Error)]
#[error("no object or material is named '{0}'; `abtview info --json` lists them")]
pub struct UnknownName(String);

impl Filter {
    pub fn is_empty(&self) -> bool {
        self.hide.is_empty() && self.only.is_empty()
    }

    /// Fails if one of its names matches nothing.
    pub fn check(&self, world: &World) -> Result<(), UnknownName> {
        let is_unknown = |name: &&Name| {
            let Named { nodes, materials } = Named::by(world, std::slice::from_ref(name));
            !nodes.contains(&true) && !materials.contains(&true)
        };
        match self.hide.iter().chain(&self.only).find(is_unknown) {
            Some(Name::Pattern(name) | Name::Object(name)) => Err(UnknownName(printable(name))),
            None => Ok(()),
        }
    }
}

/// For each node with a mesh, and for each material, whether some name is for it.
pub(super) struct Named {
    pub nodes: Vec<bool>,
    materials: Vec<bool>,
}

impl Named {
    pub fn by(world: &World, names: &[Name]) -> Self {
        let (mut objects, mut patterns) = (Vec::new(), Vec::new());
        for name in names {
            match name {
                Name::Object(object) => objects.push(object),
                Name::Pattern(pattern) => patterns.push(WildMatchPattern::<'*', '\0'>::new(pattern)),
            }
        }
        let matches = |name: &str| patterns.iter().any(|pattern| pattern.matches(name));
        let outline = &world.outline;
        let (mut is_matched, mut nodes) = (Vec::<bool>::new(), Vec::new());
        for (&NamedNode { parent, mesh, .. }, name) in outline.nodes.iter().zip(&outline.names) {
            // An OBJ's group within an object is named "object / group".
            let is_named = name.split(" / ").chain([&**name]).any(matches)
                || parent.is_some_and(|parent| is_matched[parent as usize]);
            is_matched.push(is_named);
            nodes.push(mesh.is_some_and(|mesh| {
                is_named || objects.contains(&name) || matches(&outline.meshes[mesh as usize].name)
            }));
        }
        Self { nodes, materials: world.materials.iter().map(|material| matches(&material.name)).collect() }
    }
}

impl World {
    /// The same level with only what a filter shows in its trees, so that nothing else is drawn, occludes or is hit.
    pub fn filtered(&self, filter: &Filter) -> Self {
        let (hide, only, outline) = (Named::by(self, &filter.hide), Named::by(self, &filter.only), &self.outline);
        let is_chosen = |node: usize| filter.only.is_empty() || only.nodes[node];
        // A placement that `only` does not name may still show the materials that it does name. So if there are any, each
        // instanced mesh is listed a second time, with just those.
        let count = outline.stored_meshes();
        let lists = if count > 1 && only.materials.contains(&true) { 2 } else { 1 };
        let mesh = |index: usize| {
            let runs = outline.runs(index).iter().map(|run| {
                let (node, material) = (run.node as usize, run.material as usize);
                let is_shown = match index {
                    0 => !hide.nodes[node] && (is_chosen(node) || only.materials[material]),
                    _ => index < count || (index > count && only.materials[material]),
                };
                (run.triangles.len(), is_shown && !hide.materials[material])
            });
            let mut mesh: TreeMesh = self.whole.meshes()[index % count].clone();
            if runs.clone().any(|(_, is_shown)| !is_shown) {
                let is_kept: Vec<bool> = runs.flat_map(|(len, is_shown)| std::iter::repeat_n(is_shown, len)).collect();
                mesh.forest = Arc::new(mesh.forest.pruned(&mesh.positions, &is_kept));
            }
            mesh
        };
        let meshes = (0..lists * count).into_par_iter().map(mesh).collect();
        self.with_trees(self.whole.restricted(meshes, |placement, mesh| match outline.node_of(placement) {
            node if hide.nodes[node] => None,
            node if is_chosen(node) => Some(mesh),
            _ => (lists == 2).then_some(mesh + count as u32),
        }))
    }
}
