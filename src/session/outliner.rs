//! The whole level as rows of a tree of nodes, which fold and can be searched.

use crate::world::Outline;
use std::collections::HashSet;
use std::sync::{Arc, Weak};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OutlinerRow {
    pub node: usize,
    pub depth: usize,
    /// `None` if there is nothing to unfold.
    pub is_open: Option<bool>,
}

/// Its rows are listed again only when something has changed, and a window lays out only those in sight.
#[derive(Default)]
pub struct Outliner {
    pub search: String,
    opened: HashSet<usize>,
    rows: Vec<OutlinerRow>,
    listed_for: (Weak<Outline>, Option<String>),
}

impl Outliner {
    pub fn toggle(&mut self, node: usize) {
        if !self.opened.remove(&node) {
            self.opened.insert(node);
        }
        self.listed_for.1 = None;
    }

    /// A search lists every node whose own name or whose mesh's has the text, in any case.
    pub fn rows(&mut self, outline: &Arc<Outline>) -> &[OutlinerRow] {
        if self.listed_for.0.as_ptr() != Arc::as_ptr(outline) || self.listed_for.1.as_ref() != Some(&self.search) {
            self.listed_for = (Arc::downgrade(outline), Some(self.search.clone()));
            self.rows = self.list(outline, &self.search.trim().to_lowercase());
        }
        &self.rows
    }

    fn list(&self, outline: &Outline, wanted: &str) -> Vec<OutlinerRow> {
        let Outline { nodes, names, meshes, .. } = outline;
        // Cameras, lights and bones have nothing to select.
        let mut has_meshes_below = vec![false; nodes.len()];
        for (index, node) in nodes.iter().enumerate().rev() {
            let has_meshes = node.mesh.is_some() || has_meshes_below[index];
            node.parent.into_iter().for_each(|parent| has_meshes_below[parent as usize] |= has_meshes);
        }
        let listed = (0..nodes.len()).filter(|&node| nodes[node].mesh.is_some() || has_meshes_below[node]);
        if !wanted.is_empty() {
            let matches = |name: &str| name.to_lowercase().contains(wanted);
            let meshes = Vec::from_iter(meshes.iter().map(|mesh| matches(&mesh.name)));
            let found = listed
                .filter(|&node| nodes[node].mesh.is_some_and(|mesh| meshes[mesh as usize]) || matches(&names[node]));
            return found.map(|node| OutlinerRow { node, depth: 0, is_open: None }).collect();
        }
        let mut depth_of_children = vec![None; nodes.len()];
        let row = |node: usize| {
            let depth = nodes[node].parent.map_or(Some(0), |parent| depth_of_children[parent as usize])?;
            let is_open = has_meshes_below[node].then(|| self.opened.contains(&node));
            depth_of_children[node] = (is_open == Some(true)).then_some(depth + 1);
            Some(OutlinerRow { node, depth, is_open })
        };
        listed.filter_map(row).collect()
    }
}
