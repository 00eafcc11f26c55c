//! Millions of rays. A world's own trees answer rays too, but they are many and have large leaves, which suits culling.
//! So each mesh gets one more ABT, over all its materials and with small leaves, and its nodes are put four side by
//! side for SIMD (Dammertz, Hanika and Keller, "Shallow Bounding Volume Hierarchies", 2008).

use super::transport::{RayHit, Rays};
use crate::geometry::{Aabb, Ray, Triangle};
use crate::slim::par_map;
use crate::tree::{BuildError, BuildParams, Forest, Mesh, TreeKind, TreeMesh};
use crate::visibility::Surface;
use crate::world::{Shown, World};
use glam::{Affine3A, Vec3, Vec3A, Vec4};
use std::ops::{ControlFlow, Range};

const LEAF_SIZE: u32 = 3;
/// A triangle is hit this share beyond its edges, so that no ray slips between two.
const OVERLAP: f32 = 2e-5;

/// A node's place, or else a leaf's first item and its count.
#[derive(Clone, Copy)]
struct BvhChild(u32);

impl BvhChild {
    fn node(index: usize) -> Self {
        Self((index as u32) << 2)
    }

    fn leaf(items: &Range<u32>) -> Self {
        Self(items.start << 2 | items.len() as u32)
    }
}

struct WideNode {
    /// The least x, y and z of each child, and then the greatest. An unused one is inside out.
    sides: [Vec4; 6],
    children: [BvhChild; 4],
}

/// A tree over items, which are numbered in its own order.
struct WideTree(Vec<WideNode>);

/// A ray, made ready for boxes.
struct SlabRay {
    origin: [Vec4; 3],
    inverse: [Vec4; 3],
    /// For each axis, which of a node's `sides` the ray enters by, and which it leaves by.
    near: [usize; 3],
    far: [usize; 3],
}

impl SlabRay {
    fn new(origin: Vec3A, direction: Vec3A) -> Self {
        let inverse = direction.abs().max(Vec3A::splat(1e-30)).recip().copysign(direction);
        let lanes = |vector: Vec3A| [Vec4::splat(vector.x), Vec4::splat(vector.y), Vec4::splat(vector.z)];
        let sides = |is_high: u32| {
            [3 * (is_high & 1) as usize, 1 + 3 * (is_high >> 1 & 1) as usize, 2 + 3 * (is_high >> 2 & 1) as usize]
        };
        let backwards = inverse.is_negative_bitmask();
        Self { origin: lanes(origin), inverse: lanes(inverse), near: sides(backwards), far: sides(!backwards) }
    }
}

impl WideTree {
    fn new(forest: &Forest) -> Self {
        let mut tree = Self(Vec::new());
        tree.add(forest, forest.roots().collect());
        tree
    }

    /// Adds a node for some nodes of the binary tree. The largest are opened until there are four.
    fn add(&mut self, forest: &Forest, mut members: Vec<u32>) -> BvhChild {
        let bounds = |node: u32| forest.nodes()[node as usize].bounds;
        let area = |node: u32| bounds(node).size().dot(glam::Vec3Swizzles::yzx(bounds(node).size()));
        while members.len() < 4
            && let inner = (0..members.len()).filter(|&place| !forest.is_leaf(members[place]))
            && let Some(largest) = inner.max_by(|&a, &b| area(members[a]).total_cmp(&area(members[b])))
        {
            let opened = members.swap_remove(largest);
            members.extend(forest.children(opened));
        }
        let index = self.0.len();
        let sides = std::array::from_fn(|side| if side < 3 { Vec4::INFINITY } else { Vec4::NEG_INFINITY });
        self.0.push(WideNode { sides, children: [BvhChild(0); 4] });
        for (lane, node) in members.into_iter().enumerate() {
            self.0[index].children[lane] = if forest.is_leaf(node) {
                BvhChild::leaf(&forest.batches()[forest.leaves_below(node).start as usize].triangles)
            } else {
                self.add(forest, vec![node])
            };
            let Aabb { min, max } = bounds(node);
            (0..6).for_each(|side| self.0[index].sides[side][lane] = [min, max][side / 3][side % 3]);
        }
        BvhChild::node(index)
    }

    /// Visits the items in the leaves that a ray enters before `limit`, the nearer first. A visit may lower that.
    #[inline]
    fn walk(
        &self,
        ray: &SlabRay,
        limit: &mut f32,
        visit: &mut impl FnMut(u32, &mut f32) -> ControlFlow<()>,
        BvhChild(mut at): BvhChild,
    ) -> ControlFlow<()> {
        while at & 3 == 0 {
            let WideNode { sides, children } = &self.0[at as usize >> 2];
            let crossing = |axis: usize, side: usize| (sides[side.min(5)] - ray.origin[axis]) * ray.inverse[axis];
            let (enters, leaves) = (|axis| crossing(axis, ray.near[axis]), |axis| crossing(axis, ray.far[axis]));
            let entry = enters(0).max(enters(1)).max(enters(2).max(Vec4::ZERO));
            let exit = leaves(0).min(leaves(1)).min(leaves(2)) * (1.0 + OVERLAP);
            let mut met = entry.cmple(exit.min(Vec4::splat(*limit))).bitmask();
            // The last child that is met takes this node's place, which saves a call.
            loop {
                if met == 0 {
                    return ControlFlow::Continue(());
                }
                let (mut nearest, mut others) = (met.trailing_zeros() as usize & 3, met & (met - 1));
                while others != 0 {
                    let other = others.trailing_zeros() as usize & 3;
                    nearest = if entry[other] < entry[nearest] { other } else { nearest };
                    others &= others - 1;
                }
                met &= !(1 << nearest);
                if met == 0 {
                    at = children[nearest].0;
                    break;
                }
                self.walk(ray, limit, visit, children[nearest])?;
                met &= entry.cmple(Vec4::splat(*limit)).bitmask();
            }
        }
        (at >> 2..(at >> 2) + (at & 3)).try_for_each(|item| visit(item, limit))
    }

    /// Whether `is_it` holds for an item in a leaf that overlaps a box.
    fn any_in(&self, region: &Aabb, is_it: &impl Fn(u32) -> bool, BvhChild(at): BvhChild) -> bool {
        if at & 3 != 0 {
            return (at >> 2..(at >> 2) + (at & 3)).any(is_it);
        }
        let WideNode { sides, children } = &self.0[at as usize >> 2];
        let overlaps = |lane: usize| {
            (0..3).all(|axis| sides[axis][lane] <= region.max[axis] && sides[axis + 3][lane] >= region.min[axis])
        };
        (0..4).any(|lane| overlaps(lane) && self.any_in(region, is_it, children[lane]))
    }
}

const ROOT: BvhChild = BvhChild(0);

#[derive(Clone, Copy)]
struct TracedTriangle {
    corners: [u32; 3],
    /// Its place in the order of the world's trees, times two, and 1 if rays may pass it.
    id: u32,
}

struct TracedMesh<'a> {
    tree: WideTree,
    triangles: Vec<TracedTriangle>,
    positions: &'a [Vec3],
}

impl<'a> TracedMesh<'a> {
    fn new(mesh: &'a TreeMesh, surfaces: &[Surface]) -> Result<Self, BuildError> {
        let mut all = Vec::new();
        for batch in mesh.forest.batches() {
            let surface = surfaces[batch.material as usize];
            all.extend(batch.triangles.clone().map(|index| TracedTriangle {
                corners: mesh.forest.triangles()[index as usize],
                id: index << 1 | u32::from(surface != Surface::Solid),
            }));
        }
        let corners: Vec<[u32; 3]> = all.iter().map(|triangle| triangle.corners).collect();
        let forest = one_tree(&mesh.positions, &corners, LEAF_SIZE)?;
        let triangles = forest.sources().iter().map(|&source| all[source as usize]).collect();
        Ok(Self { tree: WideTree::new(&forest), triangles, positions: &mesh.positions })
    }

    /// Möller and Trumbore's test. `met` gets each triangle that is hit before `limit`, with the distance.
    fn walk(
        &self,
        [origin, direction]: [Vec3A; 2],
        limit: &mut f32,
        mut met: impl FnMut(u32, f32, &mut f32) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let mut visit = |item: u32, limit: &mut f32| {
            let TracedTriangle { corners, id } = self.triangles[item as usize];
            let corner = |index: usize| Vec3A::from(self.positions[corners[index] as usize]);
            let (a, b, c) = (corner(0), corner(1), corner(2));
            let (across, from_a) = (direction.cross(c - a), origin - a);
            let (scale, up) = ((b - a).dot(across).recip(), from_a.cross(b - a));
            let (u, v, distance) = (from_a.dot(across) * scale, direction.dot(up) * scale, (c - a).dot(up) * scale);
            let is_hit = (u >= -OVERLAP) & (v >= -OVERLAP) & (u + v <= 1.0 + OVERLAP) & (distance > 0.0);
            if is_hit & (distance < *limit) { met(id, distance, limit) } else { ControlFlow::Continue(()) }
        };
        self.tree.walk(&SlabRay::new(origin, direction), limit, &mut visit, ROOT)
    }

    /// It may say so of a triangle that only passes near the box.
    fn touches(&self, region: &Aabb) -> bool {
        let touches = |item: u32| {
            let triangle = Triangle::indexed(self.positions, self.triangles[item as usize].corners);
            let normal = triangle.scaled_normal();
            triangle.bounds().overlaps(region)
                && normal.dot(region.center() - triangle.0[0]).abs() <= normal.abs().dot(region.size()) / 2.0
        };
        self.tree.any_in(region, &touches, ROOT)
    }
}

fn one_tree(positions: &[Vec3], triangles: &[[u32; 3]], leaf_size: u32) -> Result<Forest, BuildError> {
    Forest::build(
        TreeKind::Abt,
        &Mesh { positions, triangles, materials: &[] },
        &BuildParams::with_leaf_size(leaf_size),
    )
}

struct TracedPlacement {
    index: u32,
    mesh: u32,
    mesh_from_level: Affine3A,
}

/// What is shown of a level.
pub(super) struct Tracer<'a> {
    world: &'a World,
    meshes: Vec<TracedMesh<'a>>,
    placements: Vec<TracedPlacement>,
    over_placements: WideTree,
    /// Nothing is above this height.
    section: f32,
}

impl<'a> Tracer<'a> {
    pub fn new(world: &'a World, Shown { trees, surfaces }: Shown<'a>, section: f32) -> Result<Self, BuildError> {
        let meshes =
            par_map(trees.meshes(), |mesh| TracedMesh::new(mesh, surfaces)).into_iter().collect::<Result<_, _>>()?;
        let traced = |index: u32| {
            let placement = &trees.placements()[index as usize];
            let mesh_from_level = glam::Mat4::from(*placement.transform()).as_dmat4().inverse().as_mat4();
            TracedPlacement { index, mesh: placement.mesh(), mesh_from_level: Affine3A::from_mat4(mesh_from_level) }
        };
        // A matrix that flattens its mesh has no inverse, so light passes such a placement.
        let shown = trees.placed_where(|_| true).filter_map(|placed| placed.index);
        let shown: Vec<u32> = shown.filter(|&index| traced(index).mesh_from_level.is_finite()).collect();
        // A triangle along a box's diagonal has that box.
        let ends: Vec<Vec3> =
            shown.iter().flat_map(|&index| [trees.bounds(index).min, trees.bounds(index).max]).collect();
        let diagonals: Vec<[u32; 3]> = (0..shown.len() as u32).map(|at| [2 * at, 2 * at, 2 * at + 1]).collect();
        let forest = one_tree(&ends, &diagonals, 1)?;
        let placements = forest.sources().iter().map(|&source| traced(shown[source as usize])).collect();
        Ok(Self { world, meshes, placements, over_placements: WideTree::new(&forest), section })
    }

    /// Whether any triangle may lie in a box.
    pub fn touches(&self, region: &Aabb) -> bool {
        let in_placement = |item: u32| {
            let TracedPlacement { mesh, mesh_from_level, .. } = &self.placements[item as usize];
            let own = region.corners().map(|corner| mesh_from_level.transform_point3(corner));
            self.meshes[*mesh as usize].touches(&Aabb::around(own))
        };
        region.min.y <= self.section
            && (self.meshes[0].touches(region) || self.over_placements.any_in(region, &in_placement, ROOT))
    }

    /// The nearest hit, or with `is_any` the first that is found.
    fn trace(&self, ray: &Ray, mut limit: f32, is_any: bool) -> Option<RayHit> {
        let (mut hit, origin, direction) = (None, Vec3A::from(ray.origin), Vec3A::from(ray.direction));
        let mut in_mesh = |placement: Option<u32>, mesh: u32, own: [Vec3A; 2], limit: &mut f32| {
            self.meshes[mesh as usize].walk(own, limit, |id, distance, limit| {
                let met = RayHit { distance, placement, triangle: id >> 1, is_solid: id & 1 == 0 };
                let point = ray.at(distance);
                if point.y > self.section || (!met.is_solid && met.lets_through(self.world, point)) {
                    return ControlFlow::Continue(());
                }
                (hit, *limit) = (Some(met), distance);
                if is_any { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            })
        };
        if in_mesh(None, 0, [origin, direction], &mut limit).is_continue() && !self.placements.is_empty() {
            // The direction is not made a unit again, so distances stay those of the level.
            let mut visit = |item: u32, limit: &mut f32| {
                let TracedPlacement { index, mesh, mesh_from_level } = self.placements[item as usize];
                let own = [mesh_from_level.transform_point3a(origin), mesh_from_level.transform_vector3a(direction)];
                in_mesh(Some(index), mesh, own, limit)
            };
            let _ = self.over_placements.walk(&SlabRay::new(origin, direction), &mut limit, &mut visit, ROOT);
        }
        hit
    }
}

impl Rays for Tracer<'_> {
    fn first_hit(&self, ray: &Ray, limit: f32) -> Option<RayHit> {
        self.trace(ray, limit, false)
    }

    fn is_clear(&self, ray: &Ray, limit: f32) -> bool {
        self.trace(ray, limit, true).is_none()
    }
}
