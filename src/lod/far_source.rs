//! What far copies are made from: the level's parts, one tree over them, and their colours.

use super::hierarchy::{Proxy, ProxyMesh};
use crate::level::{Attributes, Look, Transparency, VertexData};
use crate::slim::par_map;
use crate::tree::{BuildParams, Forest, Mesh, PlacedMesh, PlacementTree, TreeKind, TreeMesh};
use glam::{Vec2, Vec3};
use std::sync::Arc;

/// The most triangles in a zone.
const ZONE_SIZE: u32 = 1024;
/// A texture may give way to a colour once a triangle of it, or one repeat of it, is this many errors wide.
const TEXTURE_IN_ERRORS: f32 = 4.0;

/// What a level looks like once its textures are too small to see. Triangles are given in the order of their trees.
pub trait PaintedLevel: Sync {
    fn look(&self, group: u32) -> &Look;
    /// A triangle's mean colour.
    fn color(&self, placed: PlacedMesh, triangle: u32) -> Vec3;
    /// Whether a triangle hides most of what is behind one of its points.
    fn covers(&self, placed: PlacedMesh, triangle: u32, point: Vec3) -> bool;
}

pub struct FarSource<'a> {
    pub trees: &'a Arc<PlacementTree>,
    /// Of the merged mesh.
    pub vertices: &'a VertexData,
    pub paint: &'a dyn PaintedLevel,
    pub groups: FarGroups,
}

/// The material groups that far copies are drawn with, which are white and matt.
#[derive(Clone, Copy)]
pub struct FarGroups {
    pub two_sided: u32,
    /// For the welds of a level with one-sided materials, whose backs must stay unseen.
    pub one_sided: Option<u32>,
}

/// The least that a far copy replaces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum FarPart {
    /// One of the merged mesh's `Zones`.
    Zone(u32),
    /// A leaf of the tree over the placements.
    Placement(u32),
}

impl FarSource<'_> {
    /// What glows or has its light baked in would go dark as a lit colour, and so has no far copy.
    pub(super) fn is_lit(&self, group: u32) -> bool {
        let look = self.paint.look(group);
        look.emissive == Vec3::ZERO && !look.is_baked()
    }

    /// The least error at which a leaf of the merged mesh may become plain colours.
    fn least_error(&self, leaf: usize) -> f32 {
        let placed = self.trees.placed(None);
        let batch = &placed.mesh.forest.batches()[leaf];
        let look = self.paint.look(batch.material);
        if !self.is_lit(batch.material) || look.transparency == Transparency::Blended {
            return f32::INFINITY;
        }
        let Some(map) = look.color_map.or(look.mask) else { return 0.0 };
        let squared_width = |&indices: &[u32; 3]| {
            let [a, b, c] = indices.map(|vertex| self.vertices.attributes[vertex as usize].uv * map.scale);
            placed.triangle(indices).scaled_normal().length() / (b - a).perp_dot(c - a).abs().max(1.0)
        };
        placed.mesh.forest.triangles_in(&batch.triangles).iter().map(squared_width).fold(0.0, f32::max).sqrt()
            / TEXTURE_IN_ERRORS
    }

    pub(super) fn empty_copy(&self, node: u32, error: f32) -> ProxyMesh {
        let (positions, vertices, triangles) = Default::default();
        ProxyMesh {
            proxy: Proxy { node, group: self.groups.two_sided, error, leaves: 0..0 },
            positions,
            vertices,
            triangles,
        }
    }
}

/// The merged mesh, cut up by place alone. The materials' own leaves will not do: they overlap so much that any group
/// of them is mostly border, which cannot be welded.
pub(super) struct Zones {
    /// Each leaf is a zone.
    pub mesh: TreeMesh,
    /// What each has, in the order of the merged mesh's leaves.
    pub contents: Vec<Vec<LeafInZone>>,
    /// For each of those leaves.
    pub least_errors: Vec<f32>,
}

#[derive(serde::Serialize, serde::Deserialize)]
pub struct LeafInZone {
    pub leaf: u32,
    pub triangles: u32,
    /// A far copy with less error leaves these triangles out.
    pub least_error: f32,
}

impl Zones {
    pub fn new(source: &FarSource) -> Self {
        let merged = source.trees.merged();
        let all = Mesh { positions: &merged.positions, triangles: merged.forest.triangles(), materials: &[] };
        let forest = Arc::new(Forest::build_unchecked(TreeKind::Abt, &all, &BuildParams::with_leaf_size(ZONE_SIZE)));
        let least_errors = par_map(0..merged.forest.leaf_count(), |leaf| source.least_error(leaf));
        let zones = Self { mesh: TreeMesh { forest, ..merged.clone() }, contents: Vec::new(), least_errors };
        let contents = par_map(0..zones.mesh.forest.leaf_count() as u32, |zone| {
            let (batches, triangles, mut contents) = (merged.forest.batches(), zones.triangles_of(zone), Vec::new());
            let mut rest = &triangles[..];
            while let Some(&first) = rest.first() {
                let leaf = batches.partition_point(|batch| batch.triangles.end <= first);
                let count = rest.partition_point(|&triangle| triangle < batches[leaf].triangles.end);
                contents.push(LeafInZone {
                    leaf: leaf as u32,
                    triangles: count as u32,
                    least_error: zones.least_errors[leaf],
                });
                rest = &rest[count..];
            }
            contents
        });
        Self { contents, ..zones }
    }

    /// A zone's triangles, by their rising numbers in the merged mesh's own forest.
    pub fn triangles_of(&self, zone: u32) -> Vec<u32> {
        let range = &self.mesh.forest.batches()[zone as usize].triangles;
        let mut triangles = self.mesh.forest.sources()[range.start as usize..range.end as usize].to_vec();
        triangles.sort_unstable();
        triangles
    }
}

/// Trees with a part in each leaf: one over the zones, and then one for each size of placement.
pub struct PartTree {
    pub forest: Forest,
    /// In the order of the leaves.
    pub parts: Vec<FarPart>,
}

impl PartTree {
    pub fn parts_below(&self, node: u32) -> &[FarPart] {
        let leaves = self.forest.leaves_below(node);
        &self.parts[leaves.start as usize..leaves.end as usize]
    }

    pub fn zones_below(&self, node: u32) -> impl Iterator<Item = usize> {
        let zone = |&part: &FarPart| if let FarPart::Zone(zone) = part { Some(zone as usize) } else { None };
        self.parts_below(node).iter().map_while(zone)
    }
}

impl ProxyMesh {
    /// Returns its index.
    pub(super) fn add_vertex(&mut self, position: Vec3, normal: Vec3, color: Vec3) -> u32 {
        let normal = (normal.normalize_or(Vec3::Y) * 127.0).round().extend(0.0).to_array().map(|value| value as i8);
        // The viewer's vertices hold the square roots of their colours.
        let color = color.extend(1.0).to_array().map(|linear| (linear.sqrt() * 255.0 + 0.5) as u8);
        self.positions.push(position);
        self.vertices.attributes.push(Attributes { uv: Vec2::ZERO, normal, color });
        self.positions.len() as u32 - 1
    }
}
