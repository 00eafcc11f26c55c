//! Naming parts of a level, and hiding them. No tree is built again: placements are marked, and trees are pruned.
//!
//! A name is that of an object, a group, a mesh, a parent node or a material, with `*` for any text. Exporters often
//! give one name to several of those, so `object:`, `mesh:` or `material:` before it names exactly that one.

use super::World;
use crate::level::instanced::NamedNode;
use crate::level::printable;
use crate::slim::par_map;
use crate::tree::TreeMesh;
use std::collections::HashSet;
use std::sync::Arc;
use wildmatch::WildMatchPattern;

/// Which parts are shown. The default shows everything.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Filter {
    pub hide: Vec<String>,
    /// Unless it is empty, all else is hidden.
    pub only: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NameKind {
    /// A node that has no mesh stands for all below it.
    Object,
    Mesh,
    Material,
}

impl NameKind {
    fn prefix(self) -> &'static str {
        match self {
            Self::Object => "object:",
            Self::Mesh => "mesh:",
            Self::Material => "material:",
        }
    }

    /// The name that stands for just this one.
    pub fn exactly(self, name: &str) -> String {
        format!("{}{name}", self.prefix())
    }
}

#[derive(Debug, thiserror::Error)]
#[error("no object or material is named '{}'; `abtview info --json` lists them", printable(.0))]
pub struct UnknownName(String);

/// For each node with a mesh, and for each material, whether some name is for it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Named {
    pub nodes: Vec<bool>,
    pub materials: Vec<bool>,
}

impl Named {
    pub fn by(world: &World, names: &[String]) -> Self {
        let (patterns, plain): (Vec<&str>, Vec<&str>) =
            names.iter().map(|name| &**name).partition(|name| name.contains('*'));
        let (patterns, plain) = (
            Vec::from_iter(patterns.into_iter().map(WildMatchPattern::<'*', '\0'>::new)),
            HashSet::<_>::from_iter(plain),
        );
        let matches = |name: &str| plain.contains(name) || patterns.iter().any(|pattern| pattern.matches(name));
        let exact =
            |kind: NameKind| HashSet::<_>::from_iter(names.iter().filter_map(|name| name.strip_prefix(kind.prefix())));
        let [objects, meshes, materials] = [NameKind::Object, NameKind::Mesh, NameKind::Material].map(exact);

        let outline = &world.outline;
        let meshes =
            Vec::from_iter(outline.meshes.iter().map(|mesh| matches(&mesh.name) || meshes.contains(&*mesh.name)));
        let (mut includes_children, mut nodes) = (Vec::<bool>::new(), Vec::new());
        for (&NamedNode { parent, mesh, .. }, name) in outline.nodes.iter().zip(&outline.names) {
            // An OBJ's group within an object is named "object / group".
            let is_named = name.split(" / ").chain([&**name]).any(matches)
                || parent.is_some_and(|parent| includes_children[parent as usize]);
            let is_exact = objects.contains(&**name);
            includes_children.push(is_named || (is_exact && mesh.is_none()));
            nodes.push(mesh.is_some_and(|mesh| is_named || is_exact || meshes[mesh as usize]));
        }
        let materials =
            world.materials.iter().map(|material| matches(&material.name) || materials.contains(&*material.name));
        Self { nodes, materials: materials.collect() }
    }
}

impl World {
    /// Fails if a name matches nothing.
    pub fn check_name(&self, name: &String) -> Result<(), UnknownName> {
        let Named { nodes, materials } = Named::by(self, std::slice::from_ref(name));
        (nodes.contains(&true) || materials.contains(&true)).then_some(()).ok_or_else(|| UnknownName(name.clone()))
    }

    /// The name that stands for just this thing, without its kind where that makes no difference.
    pub fn shortest_name(&self, kind: NameKind, name: &str) -> String {
        let (exact, bare) = ([kind.exactly(name)], [name.into()]);
        let [name] = if Named::by(self, &exact) == Named::by(self, &bare) { bare } else { exact };
        name
    }

    /// The same level with only what a filter shows in its trees, so that nothing else is drawn, occludes or is hit.
    pub fn filtered(self: &Arc<Self>, filter: &Filter) -> Arc<Self> {
        if *filter == Filter::default() {
            return self.clone();
        }
        let (hide, only, outline) = (Named::by(self, &filter.hide), Named::by(self, &filter.only), &self.outline);
        let is_chosen = |node: usize| filter.only.is_empty() || only.nodes[node];
        // A placement that `only` does not name may still show the materials that it does name. So if there are any,
        // each instanced mesh is listed a second time, with just those.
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
        let meshes = par_map(0..lists * count, mesh);
        Arc::new(self.with_trees(self.whole.restricted(meshes, |placement, mesh| match outline.node_of(placement) {
            node if hide.nodes[node] => None,
            node if is_chosen(node) => Some(mesh),
            _ => (lists == 2).then_some(mesh + count as u32),
        })))
    }
}
