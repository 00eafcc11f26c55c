//! A selected part of the level: an object that was clicked, a node with all below it, or whatever a name stands for.

use super::World;
use super::filter::{NameKind, Named};
use super::pick::Pick;
use crate::geometry::{Aabb, Triangle};
use crate::tree::{Hit, PlacedMesh, TreeKind};
use rayon::prelude::*;

#[derive(Clone, Debug, serde::Serialize)]
pub struct Selection {
    /// What people call it.
    pub object: String,
    /// Where it was clicked, if it was.
    #[serde(flatten)]
    pub pick: Option<Pick>,
    pub object_triangles: usize,
    /// Along the file's axes.
    pub object_size: [f32; 3],
    /// What a filter calls it.
    #[serde(skip)]
    pub name: String,
    /// The node that was chosen, since others may have the same name.
    #[serde(skip)]
    pub node: Option<usize>,
    #[serde(skip)]
    pub bounds: Aabb,
    /// Its triangles in the merged mesh, and its placements of others.
    #[serde(skip)]
    merged: Vec<[u32; 3]>,
    #[serde(skip)]
    pub placements: Vec<u32>,
    #[serde(skip)]
    pub named: Named,
}

impl World {
    /// `None`, here and below, if nothing of it is shown.
    pub fn select(&self, name: &str) -> Option<Selection> {
        self.selection(name, name.into(), Named::by(self, &[name.into()]))
    }

    pub fn select_kind(&self, kind: NameKind, name: &str) -> Option<Selection> {
        Some(Selection { object: name.into(), ..self.select(&self.shortest_name(kind, name))? })
    }

    pub fn select_picked(&self, pick: Pick) -> Option<Selection> {
        let object = self.select_kind(NameKind::Object, &pick.object)?;
        Some(Selection { pick: Some(pick), ..object })
    }

    pub fn select_node(&self, node: usize) -> Option<Selection> {
        let (outline, below) = (&self.outline, self.outline.subtree(node));
        let nodes = (0..outline.nodes.len()).map(|other| below.contains(&other)).collect();
        let (named, name) = (Named { nodes, materials: vec![false; self.materials.len()] }, &outline.names[node]);
        let filter_name = match outline.nodes[node].mesh {
            // Only a bare name takes in the children of a node that has a mesh.
            Some(_) if below.len() > 1 => name.clone(),
            _ => self.shortest_name(NameKind::Object, name),
        };
        Some(Selection { node: Some(node), ..self.selection(name, filter_name, named)? })
    }

    /// The same thing in this world, which has other trees, or has been loaded again.
    pub fn select_again(&self, old: &Selection) -> Option<Selection> {
        let is_same_node = |&node: &usize| self.outline.names.get(node) == Some(&old.object);
        let new =
            old.node.filter(is_same_node).map_or_else(|| self.select(&old.name), |node| self.select_node(node))?;
        let pick = old.pick.clone().map(|pick| {
            let point = self.coordinates.to_level(pick.position.into());
            let corners = Triangle(pick.corners.0.map(|corner| corner + (point - pick.point)));
            Pick { point, corners, placement: None, path: Vec::new(), ..pick }
        });
        Some(Selection { object: old.object.clone(), pick, ..new })
    }

    fn selection(&self, object: &str, name: String, named: Named) -> Option<Selection> {
        let (trees, outline) = (self.trees(TreeKind::Abt), &self.outline);
        let whole = trees.placed(None);
        let merged = whole.mesh.forest.triangles().par_iter().enumerate().filter(|&(triangle, _)| {
            let run = outline.run_at(whole, triangle as u32);
            named.nodes[run.node as usize] || named.materials[run.material as usize]
        });
        let merged: Vec<[u32; 3]> = merged.map(|(_, &indices)| indices).collect();
        // A placement is taken whole, even for one of its materials.
        let has_material = |mesh| outline.runs(mesh).iter().any(|run| named.materials[run.material as usize]);
        let has_material = Vec::from_iter((0..trees.meshes().len()).map(has_material));
        let placed = Vec::from_iter(trees.placed_where(|_| true).filter(|placed| {
            has_material[placed.placement.mesh() as usize]
                || placed.index.is_some_and(|index| named.nodes[outline.node_of(index)])
        }));

        let mut bounds = Aabb::around(merged.iter().flat_map(|&indices| whole.triangle(indices).0));
        placed.iter().for_each(|placed| placed.enclose(&mut bounds));
        let triangles = merged.len() + placed.iter().map(|placed| placed.mesh.forest.triangles().len()).sum::<usize>();
        (triangles > 0).then(|| Selection {
            object: object.into(),
            pick: None,
            object_triangles: triangles,
            object_size: self.coordinates.up.to_file(bounds.size()).abs().to_array(),
            name,
            node: None,
            bounds,
            merged,
            placements: placed.iter().filter_map(|placed| placed.index).collect(),
            named,
        })
    }
}

impl Selection {
    /// Its triangles, a stored mesh at a time: those in the merged mesh, and then each placement's.
    pub fn pieces<'a>(&'a self, world: &'a World) -> impl Iterator<Item = (PlacedMesh<'a>, &'a [[u32; 3]])> {
        let trees = world.trees(TreeKind::Abt);
        let placed = self.placements.iter().map(|&index| trees.placed(Some(index)));
        let placed = placed.map(|placed| (placed, placed.mesh.forest.triangles()));
        [(trees.placed(None), &self.merged[..])].into_iter().chain(placed)
    }

    /// Whether a hit in the ABTs is on it.
    pub fn has(&self, world: &World, hit: &Hit) -> bool {
        self.named.nodes[world.node_at(TreeKind::Abt, hit)]
            || self.named.materials[world.material_at(TreeKind::Abt, hit)]
    }
}
