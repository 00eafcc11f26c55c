//! Culling placements, from a view to instanced draws.
//!
//! The tree over the placements is culled as any other, by the plane test and by occlusion. A placement that is left
//! and is large on the screen is then culled again by its mesh's own trees. All others are drawn whole, a mesh at a
//! time.

use super::frustum_walk::frustum_walk;
use super::occlusion::{OcclusionBuffer, SAMPLE_TEST_WORK};
use super::{BitSet, CullLayer, CullMode, CullOptions, CullStats, Culler, Draw, DrawList, Scene, Surface};
use crate::camera::View;
use crate::geometry::{Aabb, Frustum};
use crate::tree::{PlacedMesh, PlacementTree};
use std::ops::Range;

/// A draw call costs about as much as this many triangles, so none is added to leave out fewer.
const TRIANGLES_PER_DRAW: usize = 256;
/// A placement whose diagonal spans fewer pixels than this is kept or dropped whole.
const SMALLEST_OPENED: f32 = 24.0;
/// That is unless a frame keeps no more placements than this, and so has the time to open them all.
const FEW_PLACEMENTS: usize = 512;

/// Consecutive triangles of one mesh and one material, for some of that mesh's placements: one instanced draw call.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PlacedDraw {
    /// An index into [`PlacementTree::meshes`].
    pub mesh: u32,
    /// The material, as the mesh numbered it.
    pub material: u32,
    /// A range of the mesh's [`Forest::triangles`](crate::tree::Forest::triangles).
    pub triangles: Range<u32>,
    /// A range of [`PlacedList::placements`].
    pub instances: Range<u32>,
    /// Whether these placements are mirrored, so that the other winding is the front.
    pub is_mirrored: bool,
}

impl PlacedDraw {
    /// The range of the mesh's index buffer, as `draw_indexed` takes it.
    pub fn indices(&self) -> Range<u32> {
        self.triangles.start * 3..self.triangles.end * 3
    }
}

/// What to draw of a [`PlacementTree`].
#[derive(Clone, Debug, Default)]
pub struct PlacedList {
    draws: Vec<PlacedDraw>,
    placements: Vec<u32>,
    triangles: usize,
    batches: usize,
}

impl PlacedList {
    /// The draws. Those with the same instances follow each other.
    pub fn draws(&self) -> &[PlacedDraw] {
        &self.draws
    }

    /// Each placement that is drawn, once. Fill the instance buffer in this order.
    pub fn placements(&self) -> &[u32] {
        &self.placements
    }

    /// The placements of one draw.
    pub fn placements_of(&self, draw: &PlacedDraw) -> &[u32] {
        &self.placements[draw.instances.start as usize..draw.instances.end as usize]
    }

    /// The triangles in all the draws, every instance's counted.
    pub fn triangles(&self) -> usize {
        self.triangles
    }

    /// The batches before merging, every instance's counted.
    pub fn batches(&self) -> usize {
        self.batches
    }

    /// `placed` is any one of `placements`, which have its mesh and its winding.
    fn push(&mut self, placed: PlacedMesh, part: &MeshPart, placements: impl Iterator<Item = u32>) {
        let (mesh, is_mirrored) = (placed.placement.mesh(), placed.placement.is_mirrored());
        let first = self.placements.len();
        self.placements.extend(placements);
        let instances = first as u32..self.placements.len() as u32;
        self.triangles += part.triangles * instances.len();
        self.batches += part.batches * instances.len();
        self.draws.extend(part.draws.iter().map(|Draw { material, triangles }| PlacedDraw {
            mesh,
            material: *material,
            triangles: triangles.clone(),
            instances: instances.clone(),
            is_mirrored,
        }));
    }
}

/// Culls the frames of a [`PlacementTree`]. Keep one between frames, so that it can reuse its memory.
#[derive(Debug, Default)]
pub struct PlacementCuller {
    /// For the tree over the placements.
    upper: Culler,
    lister: PlacementLister,
}

impl PlacementCuller {
    /// Finds what `view` sees. All the meshes number their materials alike, and `surfaces` has the surface of each.
    pub fn cull(
        &mut self,
        tree: &PlacementTree,
        surfaces: &[Surface],
        view: &View,
        options: &CullOptions,
    ) -> &PlacedList {
        self.cull_among([None, None, None], tree, None, surfaces, view, options);
        self.list()
    }

    /// Culls other scenes too, which hide the placements and are hidden by them. The first has the occlusion buffer.
    /// With `leaves`, only those of the tree over the placements are culled.
    #[doc(hidden)]
    pub fn cull_among(
        &mut self,
        [first, second, third]: [Option<CullLayer>; 3],
        tree: &PlacementTree,
        leaves: Option<&BitSet>,
        surfaces: &[Surface],
        view: &View,
        options: &CullOptions,
    ) {
        let scene = Scene { forest: tree.forest(), positions: &[], surfaces };
        let own = CullLayer { culler: &mut self.upper, scene, leaves, placements: Some(tree) };
        let mut layers = [first, second, third, Some(own)];
        Culler::cull_layers(&mut layers, view, options, &[]);
        let mut cullers = layers.iter().flatten().map(|layer| &*layer.culler);
        let [first, upper] =
            [cullers.clone().next(), cullers.next_back()].map(|culler| culler.expect("it has its own"));
        let buffer = first.occlusion_buffer();
        self.lister.stats = CullStats { triangles_in_frustum: 0, work: first.stats().work, ..*upper.stats() };
        self.lister.run(upper, &ListerInput { tree, surfaces, view, frustum: view.frustum(), options, buffer });
    }

    /// The last frame's draws.
    pub fn list(&self) -> &PlacedList {
        &self.lister.list
    }

    /// The last frame's counters.
    pub fn stats(&self) -> &CullStats {
        &self.lister.stats
    }

    /// As [`Culler::is_visible`].
    pub fn is_visible(&self, bounds: &Aabb) -> bool {
        self.upper.is_visible(bounds)
    }

    /// What became of the nodes of the tree over the placements.
    #[doc(hidden)]
    pub fn upper(&self) -> &Culler {
        &self.upper
    }
}

/// Some or all of a mesh.
#[derive(Debug, Default)]
struct MeshPart {
    draws: Vec<Draw>,
    triangles: usize,
    batches: usize,
}

impl MeshPart {
    /// Takes the draws of a list, and any gaps between them that are not worth a draw call.
    fn fill(&mut self, list: &DrawList) {
        self.draws.clear();
        for draw in list.draws() {
            match self.draws.last_mut() {
                Some(Draw { material, triangles })
                    if *material == draw.material
                        && (triangles.end..draw.triangles.start).len() < TRIANGLES_PER_DRAW =>
                {
                    triangles.end = draw.triangles.end;
                }
                _ => self.draws.push(draw.clone()),
            }
        }
        (self.triangles, self.batches) = (self.draws.iter().map(|draw| draw.triangles.len()).sum(), list.batches());
    }
}

struct ListerInput<'a> {
    tree: &'a PlacementTree,
    surfaces: &'a [Surface],
    view: &'a View,
    frustum: Frustum,
    options: &'a CullOptions,
    buffer: Option<&'a OcclusionBuffer>,
}

/// Turns the placements that the upper tree kept into draws.
#[derive(Debug, Default)]
struct PlacementLister {
    list: PlacedList,
    stats: CullStats,
    /// All that is shown of each mesh, and the meshes for which this frame has needed and found that.
    wholes: Vec<MeshPart>,
    has_whole: BitSet,
    /// The placements to draw whole. From the top, a key's bits are the mesh, the winding and the leaf.
    keys: Vec<u64>,
    /// For one mesh at a time.
    in_frustum: BitSet,
    unoccluded: BitSet,
    batches: DrawList,
    part: MeshPart,
}

impl PlacementLister {
    fn run(&mut self, upper: &Culler, input: &ListerInput) {
        let (tree, mut wholes) = (input.tree, std::mem::take(&mut self.wholes));
        (self.list.triangles, self.list.batches) = (0, 0);
        self.list.draws.clear();
        self.list.placements.clear();
        self.keys.clear();
        self.has_whole.reset(tree.meshes().len());
        wholes.resize_with(tree.meshes().len(), MeshPart::default);

        let least_pixels = if upper.kept().len() <= FEW_PLACEMENTS { 0.0 } else { SMALLEST_OPENED };
        for leaf in upper.in_frustum().iter() {
            let placed = tree.placed_at(leaf);
            let mesh = placed.placement.mesh();
            let whole = &mut wholes[mesh as usize];
            if !self.has_whole.contains(mesh) {
                self.has_whole.insert(mesh);
                self.find_whole(&placed.mesh.scene(input.surfaces), whole);
            }
            if !upper.kept().contains(leaf) || whole.triangles == 0 {
                self.stats.triangles_in_frustum += whole.triangles;
            } else if !(is_worth_opening(input, tree.forest().leaf_bounds(leaf), whole, least_pixels, self.stats.work)
                && self.open(input, placed, whole))
            {
                self.stats.triangles_in_frustum += whole.triangles;
                self.keys
                    .push(u64::from(mesh) << 33 | u64::from(placed.placement.is_mirrored()) << 32 | u64::from(leaf));
            }
        }

        self.keys.sort_unstable();
        for alike in self.keys.chunk_by(|a, b| a >> 32 == b >> 32) {
            let placed = tree.placed_at(alike[0] as u32);
            let placements = alike.iter().map(|&key| tree.forest().sources()[key as u32 as usize]);
            self.list.push(placed, &wholes[placed.placement.mesh() as usize], placements);
        }
        self.wholes = wholes;
    }

    fn find_whole(&mut self, scene: &Scene, whole: &mut MeshPart) {
        self.in_frustum.reset(scene.forest.leaf_count());
        self.in_frustum.insert_range(0..scene.forest.leaf_count() as u32);
        self.batches.fill(scene, &self.in_frustum);
        whole.fill(&self.batches);
    }

    /// Culls a placement by its mesh's own trees, and lists what is left. If that would not pay for draw calls of its
    /// own, it lists nothing and returns false.
    fn open(&mut self, input: &ListerInput, placed: PlacedMesh, whole: &MeshPart) -> bool {
        let Self { list, stats, in_frustum, unoccluded, batches, part, .. } = self;
        let (scene, options) = (placed.mesh.scene(input.surfaces), input.options);
        let frustum = input.frustum.in_mesh_space(placed.placement.transform());
        stats.plane_tests += frustum_walk(scene.forest, &frustum, options.simd.instructions(), in_frustum);
        if let Some(height) = options.section {
            in_frustum.retain(|leaf| placed.bounds(scene.forest.leaf_bounds(leaf)).min.y <= height);
        }
        batches.fill(&scene, in_frustum);
        part.fill(batches);
        let triangles_in_frustum = part.triangles;
        if let Some(buffer) = input.buffer.filter(|_| stats.work < options.work_budget) {
            let tests = buffer.cull_leaves(placed, in_frustum, unoccluded);
            (stats.occlusion_tests, stats.work) =
                (stats.occlusion_tests + tests, stats.work + tests * SAMPLE_TEST_WORK);
            batches.fill(&scene, unoccluded);
            part.fill(batches);
        }
        let pays = part.triangles + TRIANGLES_PER_DRAW * part.draws.len() < whole.triangles;
        if pays {
            stats.triangles_in_frustum += triangles_in_frustum;
            list.push(placed, part, placed.index.into_iter().filter(|_| part.triangles > 0));
        }
        pays
    }
}

/// Whether a placement is large on the screen, and something may cut into it.
fn is_worth_opening(
    ListerInput { view, frustum, options, buffer, .. }: &ListerInput,
    bounds: &Aabb,
    whole: &MeshPart,
    least_pixels: f32,
    work: usize,
) -> bool {
    let distance = view.clip_from_relative().row(3).dot((bounds.center() - view.eye()).extend(1.0));
    let is_cut = || {
        options.section.is_some_and(|height| bounds.max.y > height)
            || frustum.classify(bounds, frustum.all_planes(), &mut 0).is_none_or(|crossed| !crossed.is_empty())
    };
    options.mode != CullMode::None
        && whole.triangles > TRIANGLES_PER_DRAW
        && bounds.size().length() * view.focal_length() > least_pixels * distance
        && (buffer.is_some() && work < options.work_budget || is_cut())
}
