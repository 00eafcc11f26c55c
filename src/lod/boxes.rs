//! Far copies of placements. One that is a few pixels wide becomes a box that covers as much as it does, in the colours
//! that rays find. Further off, the boxes of a node's children become one, and so on up the tree.

use super::far_source::{FarPart, FarSource, PartTree};
use super::hierarchy::ProxyMesh;
use crate::geometry::{Aabb, Ray};
use crate::tree::{Hit, PlacedMesh, Placement};
use glam::{Affine3, Mat3, Mat4, Vec2, Vec3, Vec3Swizzles};
use std::f32::consts::PI;
use std::sync::atomic::{AtomicBool, Ordering};

/// A box's error is at least its diagonal divided by this, since all that is within it has the same colours.
const PLACEMENT_IN_ERRORS: f32 = 24.0;
/// The same for a box of several placements, which also closes the gaps between them.
const GROUP_IN_ERRORS: f32 = 10.0;
/// Nor is it less than this share of the way from a face to the surface behind it. Depth shows only at the outline.
const GAP_SHARE: f32 = 0.4;
/// A mesh is seen from each side through a grid of so many rays across.
const RAYS: usize = 16;
/// A copy has up to this many boxes. More would save draws, and hold more of the picture to one error.
const MAX_BOXES: usize = 64;

/// A mesh's box, in its own space.
pub(super) struct MeshBox {
    bounds: Aabb,
    /// From +X, +Y, +Z, −X, −Y and −Z.
    sides: [SideView; 6],
    error: f32,
}

/// What rays find of a mesh from one side.
#[derive(Clone, Copy, Default)]
struct SideView {
    /// The share of the rays that hit.
    coverage: f32,
    /// The sums of the colours and of the places that they hit, each divided by the number of rays.
    color: Vec3,
    place: Vec3,
}

impl MeshBox {
    /// `None` for a mesh that a box cannot stand for.
    pub fn new(source: &FarSource, index: u32) -> Option<Self> {
        let (mesh, placement) = (&source.trees.meshes()[index as usize], &Placement::new(index, Mat4::IDENTITY));
        if !mesh.forest.batches().iter().all(|batch| source.is_lit(batch.material)) {
            return None;
        }
        let (whole, placed) = (mesh.forest.bounds(), PlacedMesh { index: None, placement, mesh });
        let sides: [SideView; 6] = std::array::from_fn(|side| SideView::new(source, placed, &whole, side));
        let coverage = Vec3::from([0, 1, 2].map(|axis| sides[axis].coverage));

        // The fullest view sets two sides and the next the third, so a tile or a ramp still meets its neighbours.
        let (fullest, across) = (coverage.max_position(), coverage.max_element().sqrt());
        let mut shares = Vec3::splat(across);
        shares[fullest] = coverage[(fullest + 1) % 3].max(coverage[(fullest + 2) % 3]) / across;
        // What fills no view is round, and a box covers half as much again from a corner as from a side.
        let half = whole.size() / 2.0 * shares * across.max((2.0_f32 / 3.0).sqrt());

        let middle = Vec3::from([0, 1, 2].map(|axis| {
            let [a, b] = [1, 2].map(|other| &sides[(axis + other) % 3]);
            (a.place[axis] + b.place[axis]) / (a.coverage + b.coverage)
        }));
        let middle = Vec3::select(middle.is_finite_mask(), middle, whole.center());
        let middle = middle.max(whole.min + half).min(whole.max - half);
        let bounds = Aabb { min: middle - half, max: middle + half };

        // How far the surface that the rays met is from the box's face.
        let gap = |(side, view): (usize, &SideView)| {
            let face = if side < 3 { bounds.max } else { bounds.min };
            (view.place / view.coverage - face)[side % 3].abs() * GAP_SHARE
        };
        let error = sides.iter().enumerate().map(gap).fold(whole.size().length() / PLACEMENT_IN_ERRORS, f32::max);
        (across > 0.0).then_some(Self { bounds, sides, error })
    }

    pub fn error(&self, placement: &Placement) -> f32 {
        self.error * placement.largest_scale()
    }

    fn placed(&self, placement: &Placement) -> FarBox {
        let transform = placement.transform();
        let turned = |axis: usize| transform.matrix3.col(axis % 3);
        let up = Vec3::from([0, 1, 2].map(|axis| turned(axis).normalize_or_zero().y.abs())).max_position();
        let [y, z, x] = [up, up + 1, up + 2].map(|axis| turned(axis) * self.bounds.size()[axis % 3] / 2.0);
        let (top, y) = if turned(up).y < 0.0 { (up + 3, -y) } else { (up, y) };
        // Its own winding is always the usual one.
        let x = if placement.is_mirrored() == (top < 3) { -x } else { x };

        let mean = |is_counted: &dyn Fn(usize) -> bool| {
            let views = (0..6).filter(|&side| is_counted(side)).map(|side| &self.sides[side]);
            let (color, coverage) = (views.clone().map(|view| view.color), views.map(|view| view.coverage));
            Some(color.sum::<Vec3>() / coverage.sum::<f32>()).filter(|mean| mean.is_finite())
        };
        let [top, side] = [mean(&|side| side == top), mean(&|side| side % 3 != up)];
        FarBox {
            frame: Affine3::from_cols(x, y, z, transform.transform_point3(self.bounds.center())),
            top: top.or(side).unwrap_or_default(),
            side: side.or(top).unwrap_or_default(),
            error: self.error(placement),
        }
    }
}

impl SideView {
    fn new(source: &FarSource, placed: PlacedMesh, bounds: &Aabb, side: usize) -> Self {
        let [out, across, along] = [0, 1, 2].map(|turn| Vec3::AXES[(side + turn) % 3]);
        let (out, mut view) = (if side < 3 { out } else { -out } * bounds.size().length(), Self::default());
        for cell in 0..RAYS * RAYS {
            let [u, v] = [cell % RAYS, cell / RAYS].map(|step| (step as f32 + 0.5) / RAYS as f32 - 0.5);
            let ray = Ray { origin: bounds.center() + (across * u + along * v) * bounds.size() + out, direction: -out };
            let stops = |hit: &Hit| source.paint.covers(placed, hit.triangle, ray.at(hit.distance));
            if let Some(hit) = placed.mesh.forest.cast_ray_where(&placed.mesh.positions, &ray, 2.0, stops) {
                let share = 1.0 / (RAYS * RAYS) as f32;
                view.coverage += share;
                view.color += source.paint.color(placed, hit.triangle) * share;
                view.place += ray.at(hit.distance) * share;
            }
        }
        view
    }
}

/// What stands for one node.
#[derive(Clone, Copy, Default)]
struct FarBox {
    /// From the cube between −1 and 1, whose +Y is the top.
    frame: Affine3,
    top: Vec3,
    side: Vec3,
    error: f32,
}

/// How much a box covers, seen from halfway between above and beside it.
#[derive(Clone, Copy)]
struct SeenAreas {
    top: f32,
    side: f32,
}

impl FarBox {
    fn areas(&self) -> SeenAreas {
        let [x, y, z] = [0, 1, 2].map(|axis| 2.0 * self.frame.matrix3.col(axis).length());
        // Over all the ways that it may be turned, a convex outline is as wide as its length over π.
        SeenAreas { top: x * z, side: 2.0 * (x + z) / PI * y }
    }

    /// How far it reaches along a direction, and how far back.
    fn span(&self, direction: Vec3) -> Vec2 {
        let reach = (self.frame.matrix3.transpose() * direction).abs().element_sum();
        Vec2::new(reach, reach) + Vec2::new(1.0, -1.0) * self.frame.translation.dot(direction)
    }

    /// The upright box round both, narrowed until it covers no more than they do.
    fn merged(&self, other: &Self) -> Self {
        let around = |along: Vec3| {
            let x = along.with_y(0.0).normalize_or(Vec3::X);
            let axes = [x, Vec3::Y, x.cross(Vec3::Y)];
            let spans = axes.map(|axis| self.span(axis).max(other.span(axis)));
            let [x, y, z] = [0, 1, 2].map(|axis| axes[axis] * spans[axis].element_sum() / 2.0);
            let middle = (0..3).map(|axis| axes[axis] * (spans[axis].x - spans[axis].y) / 2.0).sum();
            Self { frame: Affine3::from_cols(x, y, z, middle), ..*self }
        };
        let [own, between] = [self.frame.matrix3.x_axis, other.frame.translation - self.frame.translation].map(around);
        let whole = if own.areas().top <= between.areas().top { own } else { between };

        let (SeenAreas { top, side }, a, b) = (whole.areas(), self.areas(), other.areas());
        let (tops, sides) = (a.top + b.top, a.side + b.side);
        // It solves top · share² + side · share = tops + sides. A floor must not be narrowed for its steps.
        let share = 2.0 * (tops + sides) / (side + (side * side + 4.0 * top * (tops + sides)).sqrt());
        let share = share.max((tops / top).sqrt()).min(1.0);

        // The top's gain is what the sides between them covered. So it has their colour, and they see half of the sky.
        let mix = |from: Vec3, to: Vec3, part: f32| from.lerp(to, if part > 0.0 { part } else { 0.0 });
        let side_color = mix(self.side, other.side, b.side / sides);
        let top_color =
            mix(mix(self.top, other.top, b.top / tops), side_color / 2.0, 1.0 - tops / (top * share * share));
        let diagonal = 2.0 * (whole.frame.matrix3 * Vec3::ONE).length();
        Self {
            frame: whole.frame * Affine3::from_mat3(Mat3::from_diagonal(Vec3::new(share, 1.0, share))),
            top: top_color,
            side: side_color,
            error: (diagonal / GROUP_IN_ERRORS).max(self.error).max(other.error),
        }
    }

    /// It needs no bottom, since the top is drawn from both sides.
    fn add_to(&self, copy: &mut ProxyMesh) {
        let (first, axes) = (copy.positions.len() as u32, self.frame.matrix3);
        let [x, y, z] = [axes.x_axis, axes.y_axis, axes.z_axis].map(Vec3::normalize_or_zero);
        for corner in [Vec2::ONE, Vec2::new(1.0, -1.0), Vec2::NEG_ONE, Vec2::new(-1.0, 1.0)] {
            let [low, high] = [-1.0, 1.0].map(|height| self.frame.transform_point3(corner.extend(height).xzy()));
            // The longer side has more say in a corner's normal, so that a wall stays flat.
            let outward = x * corner.x * axes.z_axis.length() + z * corner.y * axes.x_axis.length();
            let outward = outward.try_normalize().unwrap_or_else(|| x.cross(y) * corner.y + y.cross(z) * corner.x);
            copy.add_vertex(low, outward, self.side);
            copy.add_vertex(high, outward, self.side);
            copy.add_vertex(high, z.cross(x), self.top);
        }
        let quads = [[0, 3, 4, 1], [3, 6, 7, 4], [6, 9, 10, 7], [9, 0, 1, 10], [2, 5, 8, 11]];
        let triangles = quads.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]);
        copy.triangles.extend(triangles.map(|corners| corners.map(|corner| first + corner)));
    }
}

pub(super) struct BoxBuilder<'a> {
    pub source: &'a FarSource<'a>,
    pub tree: &'a PartTree,
    /// For each mesh.
    pub meshes: &'a [Option<MeshBox>],
    pub is_cancelled: &'a AtomicBool,
}

/// The box of each node of one subtree, depth first.
struct NodeBoxes<'a> {
    tree: &'a PartTree,
    root: u32,
    boxes: Vec<FarBox>,
}

/// The coarsest copy of a subtree so far, and all that were kept.
struct BoxedSubtree {
    count: usize,
    error: f32,
    copies: Vec<ProxyMesh>,
}

impl BoxBuilder<'_> {
    /// The copies of a tree over placements.
    pub fn copies(&self, root: u32) -> Vec<ProxyMesh> {
        let forest = &self.tree.forest;
        let mut boxes = vec![FarBox::default(); (root..forest.node_after(root)).len()];
        for node in (root..forest.node_after(root)).rev() {
            let of = |node: u32| &boxes[(node - root) as usize];
            boxes[(node - root) as usize] = match *self.tree.parts_below(node) {
                [FarPart::Placement(leaf)] => {
                    let placement = self.source.trees.placed_at(leaf).placement;
                    self.meshes[placement.mesh() as usize].as_ref().expect("only these are parts").placed(placement)
                }
                _ => of(node + 1).merged(of(forest.node_after(node + 1))),
            };
        }
        self.subtree(&NodeBoxes { tree: self.tree, root, boxes }, root).copies
    }

    /// A node at the bottom has a copy with a box for each placement. Any with too many boxes for its parent to take
    /// has copies with half as many.
    fn subtree(&self, all: &NodeBoxes, node: u32) -> BoxedSubtree {
        let forest = &self.tree.forest;
        let mut subtree = if forest.leaves_below(node).len() <= MAX_BOXES {
            let boxes = all.within(node, 0.0);
            let error = boxes.iter().map(|far| far.error).fold(0.0, f32::max);
            BoxedSubtree { count: boxes.len(), error, copies: vec![self.copy(node, error, &boxes)] }
        } else {
            let (mut both, second) =
                rayon::join(|| self.subtree(all, node + 1), || self.subtree(all, forest.node_after(node + 1)));
            both.copies.extend(second.copies);
            BoxedSubtree { count: both.count + second.count, error: both.error.max(second.error), ..both }
        };
        let most = if node == all.root { 1 } else { MAX_BOXES / 2 };
        while subtree.count > most && !self.is_cancelled.load(Ordering::Relaxed) {
            subtree.error = (subtree.error * 1.1).max(f32::MIN_POSITIVE);
            let boxes = all.within(node, subtree.error);
            if 2 * boxes.len() <= subtree.count + subtree.count / 4 {
                subtree.count = boxes.len();
                subtree.copies.push(self.copy(node, subtree.error, &boxes));
            }
        }
        subtree
    }

    fn copy(&self, node: u32, error: f32, boxes: &[&FarBox]) -> ProxyMesh {
        let mut copy = self.source.empty_copy(node, error);
        boxes.iter().for_each(|far| far.add_to(&mut copy));
        copy
    }
}

impl NodeBoxes<'_> {
    /// The fewest boxes that stand for a subtree within an error. A placement's own is always taken.
    fn within(&self, node: u32, error: f32) -> Vec<&FarBox> {
        let (forest, mut boxes, mut next) = (&self.tree.forest, Vec::new(), node);
        while next < forest.node_after(node) {
            let far = &self.boxes[(next - self.root) as usize];
            let is_taken = forest.is_leaf(next) || far.error <= error;
            boxes.extend(is_taken.then_some(far));
            next = if is_taken { forest.node_after(next) } else { next + 1 };
        }
        boxes
    }
}
