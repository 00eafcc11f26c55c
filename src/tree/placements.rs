//! Instancing in two levels: each mesh has trees of its own, in its own space, and one more tree is over the boxes of
//! their placements.

use super::{Batch, BuildError, Forest, Hit, Mesh, Search, TreeKind, TreeMesh};
use crate::geometry::{Aabb, Ray, Triangle};
use crate::level::limits::has_room;
use glam::{Affine3, Affine3A, Mat4, Vec3, Vec3A};
use std::sync::Arc;

/// About what a build takes at its peak.
const BYTES_PER_PLACEMENT: u64 = 280;
/// Entering a placement counts as this many of a search's tests.
const PLACEMENT_TESTS: usize = 16;

/// One use of a mesh. Its matrix may mirror, stretch, shear and even flatten it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement {
    mesh: u32,
    transform: Affine3,
    is_mirrored: bool,
    is_hidden: bool,
}

impl Placement {
    const IDENTITY: Self = Self { mesh: 0, transform: Affine3::IDENTITY, is_mirrored: false, is_hidden: false };

    /// `mesh` is an index into the tree's meshes. The matrix's last row is taken to be 0, 0, 0, 1.
    pub fn new(mesh: u32, world_from_mesh: Mat4) -> Self {
        let transform = Affine3::from_mat4(world_from_mesh);
        Self { mesh, transform, is_mirrored: transform.matrix3.as_dmat3().determinant() < 0.0, is_hidden: false }
    }

    /// [`new`](Self::new) for four plain columns.
    pub fn from_array(mesh: u32, world_from_mesh: [[f32; 4]; 4]) -> Self {
        Self::new(mesh, Mat4::from_cols_array_2d(&world_from_mesh))
    }

    /// The same, hidden or shown. A hidden placement is not drawn, hides nothing, and is not hit.
    #[must_use]
    pub fn hidden(self, is_hidden: bool) -> Self {
        Self { is_hidden, ..self }
    }

    /// Its mesh.
    pub fn mesh(&self) -> u32 {
        self.mesh
    }

    /// From the mesh's space to the world's.
    pub fn transform(&self) -> &Affine3 {
        &self.transform
    }

    /// Whether its matrix turns the winding round. As in glTF, its outside stays out.
    pub fn is_mirrored(&self) -> bool {
        self.is_mirrored
    }

    /// Whether it is [`hidden`](Self::hidden).
    pub fn is_hidden(&self) -> bool {
        self.is_hidden
    }

    /// No length grows by more than this. It is exact unless the matrix shears (Gershgorin's bound).
    pub fn largest_scale(&self) -> f32 {
        let squares = self.transform.matrix3.transpose() * self.transform.matrix3;
        (squares.x_axis.abs() + squares.y_axis.abs() + squares.z_axis.abs()).max_element().sqrt()
    }

    /// A triangle of its mesh in the world, wound so that its front stays its front.
    #[inline]
    pub fn place(&self, Triangle([a, b, c]): Triangle) -> Triangle {
        let place = |corner| self.transform.transform_point3(corner);
        let (a, b, c) = (place(a), place(b), place(c));
        Triangle(if self.is_mirrored { [a, c, b] } else { [a, b, c] })
    }

    /// Its box, given that of its mesh.
    fn bounds(&self, index: usize, mesh: Option<Aabb>) -> Result<Aabb, BuildError> {
        let own = mesh.map(|own| if own == Aabb::EMPTY { Aabb::around([Vec3::ZERO]) } else { own });
        let bounds = own.map(|own| own.transformed(&self.transform));
        let is_finite = |bounds: &Aabb| self.transform.is_finite() && bounds.min.is_finite() && bounds.max.is_finite();
        bounds.filter(is_finite).ok_or(BuildError::BadPlacement(index))
    }
}

/// Meshes, their placements, and a tree over those. A [`PlacementCuller`](crate::visibility::PlacementCuller) culls it.
#[derive(Clone, Debug)]
pub struct PlacementTree {
    meshes: Vec<TreeMesh>,
    placements: Vec<Placement>,
    /// Each leaf is one placement.
    forest: Arc<Forest>,
    /// The leaf of each placement.
    leaves: Arc<[u32]>,
}

impl PlacementTree {
    /// Builds the tree over the placements. The meshes' own trees are shared, and not built again.
    ///
    /// # Errors
    /// If a placement has no mesh or is not finite, or memory is short.
    pub fn build(kind: TreeKind, meshes: Vec<TreeMesh>, placements: Vec<Placement>) -> Result<Self, BuildError> {
        let own: Vec<Aabb> = meshes.iter().map(|mesh| mesh.forest.bounds()).collect();
        let bounds = |(index, placement): (usize, &Placement)| {
            placement.bounds(index, own.get(placement.mesh as usize).copied())
        };
        if placements.len() > Mesh::MAX_TRIANGLES || !has_room(BYTES_PER_PLACEMENT * placements.len() as u64) {
            return Err(BuildError::OutOfMemory);
        }
        let boxes: Vec<Aabb> = placements.iter().enumerate().map(bounds).collect::<Result<_, _>>()?;
        Ok(Self::over(kind, boxes.into_iter(), meshes, placements))
    }

    /// The same placements under another tree. `meshes` are the same too, but for their trees.
    #[doc(hidden)]
    pub fn rebuilt(&self, kind: TreeKind, meshes: Vec<TreeMesh>) -> Self {
        let boxes = (0..self.placements.len() as u32).map(|index| *self.bounds(index));
        Self::over(kind, boxes, meshes, self.placements.clone())
    }

    fn over(
        kind: TreeKind,
        boxes: impl Iterator<Item = Aabb>,
        meshes: Vec<TreeMesh>,
        placements: Vec<Placement>,
    ) -> Self {
        let forest = Forest::over_boxes(kind, boxes, &[]);
        let mut leaves = vec![0; placements.len()];
        (0..).zip(forest.sources()).for_each(|(leaf, &placement)| leaves[placement as usize] = leaf);
        Self { meshes, placements, forest: Arc::new(forest), leaves: leaves.into() }
    }

    /// Moves or hides a placement, or gives it another mesh. Only the boxes above it are fitted again, so once many
    /// have moved far, culling is quicker with a tree that is [built](Self::build) anew.
    ///
    /// # Errors
    /// If the placement has no mesh or is not finite. Nothing changes then.
    pub fn set(&mut self, index: u32, placement: Placement) -> Result<(), BuildError> {
        let own = self.meshes.get(placement.mesh as usize).map(|mesh| mesh.forest.bounds());
        let bounds = placement.bounds(index as usize, own)?;
        self.placements[index as usize] = placement;
        Arc::make_mut(&mut self.forest).refit(0, self.leaves[index as usize], &bounds);
        Ok(())
    }

    /// The same tree with less in it. `mesh_of` gives each placement one of `meshes`, which must lie within its old
    /// one, or hides it.
    #[doc(hidden)]
    pub fn restricted(&self, meshes: Vec<TreeMesh>, mesh_of: impl Fn(u32, u32) -> Option<u32>) -> Self {
        let restrict = |(index, &old): (u32, &Placement)| {
            mesh_of(index, old.mesh).map_or(old.hidden(true), |mesh| Placement { mesh, ..old })
        };
        let placements = (0..).zip(&self.placements).map(restrict).collect();
        Self { meshes, placements, forest: self.forest.clone(), leaves: self.leaves.clone() }
    }

    /// The meshes.
    pub fn meshes(&self) -> &[TreeMesh] {
        &self.meshes
    }

    /// The viewer's first mesh, which is in the level's own space and has no placement.
    #[doc(hidden)]
    pub fn merged(&self) -> &TreeMesh {
        &self.meshes[0]
    }

    /// The placements, in the order in which they were given.
    pub fn placements(&self) -> &[Placement] {
        &self.placements
    }

    /// A placement's box in the world.
    pub fn bounds(&self, placement: u32) -> &Aabb {
        self.forest.leaf_bounds(self.leaves[placement as usize])
    }

    /// The shown placements whose boxes overlap `region`.
    pub fn placements_in_box(&self, region: Aabb) -> impl Iterator<Item = u32> {
        self.placed_where(move |bounds| region.overlaps(bounds)).filter_map(|placed| placed.index)
    }

    /// The nearest triangle that the ray meets, from either side, within `max_distance`.
    pub fn cast_ray(&self, ray: &Ray, max_distance: f32) -> Option<Hit> {
        self.cast_ray_where(ray, max_distance, |_| true)
    }

    /// Like [`cast_ray`](Self::cast_ray), but passes through the hits that `accept` refuses.
    pub fn cast_ray_where(&self, ray: &Ray, max_distance: f32, accept: impl Fn(&Hit) -> bool) -> Option<Hit> {
        self.cast_ray_limited(ray, max_distance, usize::MAX, accept)
    }

    /// Settles for the nearest hit so far once about `most_tests` triangles have been tried.
    ///
    /// The mesh comes out to the ray, and not the ray into the mesh, since a matrix that flattens has no inverse.
    pub(crate) fn cast_ray_limited(
        &self,
        ray: &Ray,
        max_distance: f32,
        most_tests: usize,
        accept: impl Fn(&Hit) -> bool,
    ) -> Option<Hit> {
        let (mut nearest, entry) = (None, |bounds: &Aabb| ray.enters(bounds).unwrap_or(f32::INFINITY));
        self.search(&mut Search::new(max_distance, most_tests), entry, |triangle, place, least| {
            let distance = ray.hits(triangle).filter(|distance| distance <= least);
            if let Some(hit) = distance.map(|distance| Hit { distance, ..place }).filter(&accept) {
                (*least, nearest) = (hit.distance, Some(hit));
            }
        });
        nearest
    }

    /// [`PlacedMesh::search`] on every shown placement that may matter.
    pub(crate) fn search(
        &self,
        search: &mut Search,
        bound: impl Fn(&Aabb) -> f32,
        mut visit: impl FnMut(&Triangle, Hit, &mut f32),
    ) {
        self.forest.search(search, &bound, |leaf, search| {
            let placed = self.placed_at(leaf);
            if !placed.placement.is_hidden {
                placed.search(search, &bound, &mut visit);
                search.tests_left = search.tests_left.saturating_sub(PLACEMENT_TESTS);
            }
        });
    }

    /// The tree over the placements.
    #[doc(hidden)]
    pub fn forest(&self) -> &Arc<Forest> {
        &self.forest
    }

    /// A placement. With `None`, the first mesh where it stands, which is how the viewer has its merged mesh.
    #[doc(hidden)]
    pub fn placed(&self, index: Option<u32>) -> PlacedMesh<'_> {
        let placement = index.map_or(&Placement::IDENTITY, |index| &self.placements[index as usize]);
        PlacedMesh { index, placement, mesh: &self.meshes[placement.mesh as usize] }
    }

    pub(crate) fn placed_at(&self, leaf: u32) -> PlacedMesh<'_> {
        self.placed(Some(self.forest.sources()[leaf as usize]))
    }

    /// The shown placements whose boxes are `wanted`, as are all the boxes above them.
    pub(crate) fn placed_where(&self, wanted: impl Fn(&Aabb) -> bool) -> impl Iterator<Item = PlacedMesh<'_>> {
        self.forest.leaves_where(wanted).map(|leaf| self.placed_at(leaf)).filter(|placed| !placed.placement.is_hidden)
    }
}

/// A mesh where it is placed. All that it takes and gives is in the world's space.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub struct PlacedMesh<'a> {
    /// `None` for a mesh that is in the world's space already.
    pub index: Option<u32>,
    pub placement: &'a Placement,
    pub mesh: &'a TreeMesh,
}

impl<'a> PlacedMesh<'a> {
    /// Round one of the mesh's own boxes.
    #[inline]
    pub fn bounds(&self, own: &Aabb) -> Aabb {
        if self.index.is_some() { own.transformed(&self.placement.transform) } else { *own }
    }

    #[inline]
    pub fn triangle(&self, indices: [u32; 3]) -> Triangle {
        let own = Triangle::indexed(&self.mesh.positions, indices);
        if self.index.is_some() { self.placement.place(own) } else { own }
    }

    /// The batches of the leaves whose boxes are `wanted`.
    pub fn batches_where(self, wanted: impl Fn(&Aabb) -> bool) -> impl Iterator<Item = &'a Batch> {
        let forest = &self.mesh.forest;
        forest.leaves_where(move |own| wanted(&self.bounds(own))).flat_map(|leaf| forest.leaf_batches(leaf))
    }

    /// Grows a box until it holds every triangle, and no further.
    pub fn enclose(&self, all: &mut Aabb) {
        let (forest, transform) = (&self.mesh.forest, Affine3A::from(self.placement.transform));
        forest.visit(|node, _| {
            let sticks_out = !all.contains(&self.bounds(&forest.nodes()[node as usize].bounds));
            if sticks_out && forest.is_leaf(node) {
                let (mut min, mut max) = (Vec3A::from(all.min), Vec3A::from(all.max));
                for batch in forest.leaf_batches(forest.leaves_below(node).start) {
                    for &vertex in forest.triangles_in(&batch.triangles).as_flattened() {
                        let point = transform.transform_point3a(self.mesh.positions[vertex as usize].into());
                        (min, max) = (min.min(point), max.max(point));
                    }
                }
                *all = Aabb { min: min.into(), max: max.into() };
            }
            sticks_out
        });
    }

    /// Gives `visit` each triangle that may lower the search's least value, with its place and that value to lower.
    /// `bound` gives the least value that anything in a box can have.
    pub fn search(
        &self,
        search: &mut Search,
        bound: impl Fn(&Aabb) -> f32,
        mut visit: impl FnMut(&Triangle, Hit, &mut f32),
    ) {
        let (forest, bound) = (&self.mesh.forest, |own: &Aabb| bound(&self.bounds(own)));
        forest.search(search, bound, |leaf, search| {
            for &Batch { material, ref triangles, .. } in forest.leaf_batches(leaf) {
                search.tests_left = search.tests_left.saturating_sub(triangles.len());
                for (triangle, &indices) in triangles.clone().zip(forest.triangles_in(triangles)) {
                    let place = Hit { distance: 0.0, triangle, material, leaf, placement: self.index };
                    visit(&self.triangle(indices), place, &mut search.least);
                }
            }
        });
    }
}
