//! The walk over one strip: nodes of all the trees, nearest first, each tested and then drawn as an occluder.
//!
//! The tree over the placements is walked with the others. Its leaf is a placement, whose mesh is then the occluder.

use super::buffer::BufferReader;
use super::rasteriser::Rasteriser;
use super::scalar::{BackFaceSamples, OccluderFaces};
use super::screen::{Footprint, SampleSpace};
use super::strip::{Strip, TILE};
use crate::geometry::{Aabb, Frustum, Triangle};
use crate::tree::{Batch, PlacedMesh, PlacementTree, TreeKind};
use crate::visibility::{BitSet, CullOptions, CullStats, Occluder, Scene, Surface};
use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};
use std::ops::Range;

/// A leaf is drawn as an occluder only if its box has this many times the smallest occluder's area
/// for each triangle. Boxes are mostly empty, so below that few triangles would cover a sample.
const BOX_EMPTINESS: f32 = 6.0;

/// After each this many visible leaves, the walk asks whether it is worth going on.
const TRIAL_LEAVES: usize = 768;
/// It is not, if in that time it has hidden fewer leaves than this.
const MIN_HIDDEN_LEAVES: usize = TRIAL_LEAVES / 48;
/// Once it has given up, a subtree of this many leaves is kept or dropped whole, unless it has occluders to draw.
const COARSE_LEAVES: usize = 128;
/// One such stretch of leaves in this many is still walked, so that the walk notices when it starts to pay.
const SPOT_CHECK_PERIOD: u32 = 32;

/// Back faces wait for so many more batches, among which their front faces are likely to be.
const WAITING_BATCHES: usize = 32;

/// A leaf of so few triangles, such as a house's plain walls, hides much for little. The other leaves of placements may
/// take only half of the budget, so that the nearest few do not leave the rest of a town without occluders.
const PLAIN_LEAF: usize = 16;

/// A moving occluder is held to the budgets this many triangles at a time.
const OCCLUDER_CHUNK: usize = 64;

/// The unit of work is filling one tile. Testing a box costs this, and a unit for every `TESTED_TILES` under it.
const BOX_WORK: usize = 10;
const TESTED_TILES: usize = 8;
const TRIANGLE_WORK: usize = 2;
/// Testing a box sample by sample, as is done for placements.
pub(in crate::visibility) const SAMPLE_TEST_WORK: usize = 4 * BOX_WORK;

/// A scene, and its leaves that the frustum kept.
#[derive(Clone, Copy)]
pub(in crate::visibility) struct OccludedScene<'a> {
    pub scene: Scene<'a>,
    pub in_frustum: &'a BitSet,
    /// If the scene's forest is this tree's.
    pub placements: Option<&'a PlacementTree>,
}

impl OccludedScene<'_> {
    /// The triangles that a leaf is taken to have. A placement counts as a leaf of the usual size.
    pub fn leaf_size(&self) -> usize {
        if self.placements.is_some() { 64 } else { self.scene.forest.leaf_size() as usize }
    }
}

/// Exact triangles, simplified ones, far copies, and placements.
pub(in crate::visibility) const MAX_LAYERS: usize = 4;
pub(super) type Layers<'a> = [Option<OccludedScene<'a>>; MAX_LAYERS];

/// What every strip is given.
#[derive(Clone, Copy)]
pub(super) struct StripInput<'a> {
    pub layers: &'a Layers<'a>,
    pub occluders: &'a [Occluder],
    pub frustum: &'a Frustum,
    pub screen: &'a SampleSpace,
    /// With one strip's share of the budgets.
    pub options: &'a CullOptions,
}

/// One strip's results, and its memory from frame to frame.
#[derive(Debug, Default)]
pub(super) struct StripWalker {
    /// The leaves of each layer that may show in the strip.
    pub kept: [BitSet; MAX_LAYERS],
    pub stats: CullStats,
    /// Nodes to visit. From the top, a key's bits are the distance, the layer and the node.
    queue: BinaryHeap<Reverse<u64>>,
    /// The same within one placement's mesh.
    mesh_queue: BinaryHeap<Reverse<u64>>,
    candidates: Vec<Candidate>,
    back_faces: VecDeque<BackFaces>,
}

/// Whose triangles are drawn: a layer's own, or those of one of its placements.
#[derive(Clone, Copy, Debug)]
struct OccluderSource {
    layer: usize,
    placement: Option<u32>,
}

/// Triangles whose small back faces have not been drawn.
#[derive(Debug)]
struct BackFaces {
    source: OccluderSource,
    triangles: Range<u32>,
    backs: BackFaceSamples,
}

/// A leaf that nothing hid when its turn came.
#[derive(Debug)]
struct Candidate {
    layer: usize,
    leaf: u32,
    footprint: Footprint,
}

/// Notices, by counts alone, that the walk hides too little to be worth its time.
#[derive(Default)]
struct GiveUpRule {
    visible_leaves: usize,
    hidden_leaves: usize,
    has_failed: bool,
}

impl GiveUpRule {
    fn count_visible_leaf(&mut self) {
        self.visible_leaves += 1;
        if self.visible_leaves == TRIAL_LEAVES || self.hidden_leaves >= MIN_HIDDEN_LEAVES {
            *self = Self { has_failed: self.hidden_leaves < MIN_HIDDEN_LEAVES, ..Self::default() };
        }
    }

    fn skips(&self, leaves: &Range<u32>) -> bool {
        let is_spot_check = (leaves.start / COARSE_LEAVES as u32).is_multiple_of(SPOT_CHECK_PERIOD);
        self.has_failed && leaves.len() <= COARSE_LEAVES && !is_spot_check
    }
}

impl StripWalker {
    /// Makes room for the worst view now, so that no later one allocates.
    pub fn reset(&mut self, layers: &Layers) {
        let leaves = layers.iter().flatten().map(|layer| layer.scene.forest.leaf_count()).sum();
        self.stats = CullStats::default();
        self.queue.clear();
        self.queue.reserve(leaves);
        self.candidates.clear();
        self.candidates.reserve(leaves);
        self.back_faces.clear();
        self.back_faces.reserve(WAITING_BATCHES + 1);
        for (kept, layer) in self.kept.iter_mut().zip(layers) {
            layer.iter().for_each(|layer| kept.reset(layer.scene.forest.leaf_count()));
        }
    }

    pub fn run(&mut self, input: StripInput, strip: &mut Strip) {
        let Self { kept, stats, queue, mesh_queue, candidates, back_faces } = self;
        let rasteriser = Rasteriser::new(input.screen, strip);
        let mut walk = NearToFar { input, rasteriser, kept, queue, mesh_queue, back_faces, tests: 0, work: 0 };
        walk.draw_moving_occluders();
        walk.visit_nodes(candidates);
        walk.draw_back_faces(0);
        // Boxes overlap, so a leaf's occluders often come after it: ask again now that all are drawn.
        candidates.iter().for_each(|candidate| walk.retest(candidate));
        let occluders = walk.rasteriser.target.triangles;
        *stats = CullStats { occluders, occlusion_tests: walk.tests, work: walk.work(), ..CullStats::default() };
    }
}

struct NearToFar<'a> {
    input: StripInput<'a>,
    rasteriser: Rasteriser<'a>,
    kept: &'a mut [BitSet; MAX_LAYERS],
    queue: &'a mut BinaryHeap<Reverse<u64>>,
    mesh_queue: &'a mut BinaryHeap<Reverse<u64>>,
    back_faces: &'a mut VecDeque<BackFaces>,
    tests: usize,
    /// All but the filling, which the rasteriser counts.
    work: usize,
}

impl<'a> NearToFar<'a> {
    fn layer(&self, layer: usize) -> &'a OccludedScene<'a> {
        self.input.layers[layer].as_ref().expect("only a layer that is there has nodes")
    }

    fn draw_moving_occluders(&mut self) {
        for occluder in self.input.occluders.iter().filter(|occluder| !self.input.frustum.excludes(occluder.bounds())) {
            for triangles in occluder.triangles().chunks(OCCLUDER_CHUNK) {
                if self.can_draw(triangles.len()) {
                    self.work += triangles.len() * TRIANGLE_WORK;
                    self.rasteriser.draw(None, occluder.positions(), triangles, OccluderFaces::All);
                }
            }
        }
    }

    fn visit_nodes(&mut self, candidates: &mut Vec<Candidate>) {
        let StripInput { layers, options, .. } = self.input;
        for (index, layer) in layers.iter().enumerate() {
            let Some(OccludedScene { scene, in_frustum, .. }) = layer else { continue };
            // Each simplified copy has a tree, and a cut takes few of them, so only those are looked up.
            let mut trees = &scene.forest.trees[..];
            while let Some(leaf) = trees.first().and_then(|next| in_frustum.first_from(next.leaves.start)) {
                trees = &trees[trees.partition_point(|tree| tree.leaves.end <= leaf)..];
                self.enqueue(index, trees.split_off_first().expect("each leaf is in a tree").root);
            }
        }
        let mut give_up = GiveUpRule::default();
        while let Some(Reverse(key)) = self.queue.pop() {
            let (layer, node) = ((key >> 31 & 3) as usize, key as u32 & u32::MAX >> 1);
            let OccludedScene { scene, in_frustum, placements } = self.layer(layer);
            let (forest, leaves) = (scene.forest, scene.forest.leaves_below(node));
            if self.work() >= options.work_budget {
                self.kept[layer].insert_range(leaves);
                continue;
            }
            let bounds = &forest.nodes()[node as usize].bounds;
            let footprint = self.rasteriser.reader().footprint(bounds);
            if self.hides(&footprint) || (placements.is_some() && self.hides_samples(bounds)) {
                give_up.hidden_leaves += if self.is_beside(&footprint) { 0 } else { leaves.len() };
            } else if options.gives_up
                && give_up.skips(&leaves)
                && !self.are_occluders(leaves.len() * self.layer(layer).leaf_size() / 2, &footprint)
            {
                self.kept[layer].insert_range(leaves);
            } else if !forest.is_leaf(node) {
                forest.children(node).for_each(|child| self.enqueue(layer, child));
            } else {
                match placements {
                    Some(tree) => self.draw_placement(layer, tree.placed_at(leaves.start), &footprint),
                    None if in_frustum.contains(leaves.end) && is_repeated_by_next(scene, leaves.start) => continue,
                    None => self.draw_leaf(OccluderSource { layer, placement: None }, leaves.start, &footprint),
                }
                candidates.push(Candidate { layer, leaf: leaves.start, footprint });
                give_up.count_visible_leaf();
            }
        }
    }

    fn enqueue(&mut self, layer: usize, node: u32) {
        let OccludedScene { scene: Scene { forest, .. }, in_frustum, .. } = self.layer(layer);
        if in_frustum.any_in(forest.leaves_below(node)) {
            let distance = self.input.screen.remoteness(&forest.nodes()[node as usize].bounds);
            self.queue.push(Reverse(u64::from(distance.to_bits()) << 33 | (layer as u64) << 31 | u64::from(node)));
        }
    }

    fn retest(&mut self, &Candidate { layer, leaf, ref footprint }: &Candidate) {
        let OccludedScene { scene: Scene { forest, positions, .. }, placements, .. } = self.layer(layer);
        // A box is mostly empty, so its triangles are tested too. That stops at the first visible one.
        let hides_batch = |walk: &mut Self, batch: &Batch| {
            walk.work += batch.triangles.len() * TRIANGLE_WORK;
            walk.rasteriser.reader().hides_triangles(positions, forest.triangles_in(&batch.triangles))
        };
        let is_hidden = self.work() < self.input.options.work_budget
            && (self.hides(footprint)
                || placements.is_none() && forest.leaf_batches(leaf).all(|batch| hides_batch(self, batch)));
        if !is_hidden {
            self.kept[layer].insert(leaf);
        }
    }

    fn hides(&mut self, footprint: &Footprint) -> bool {
        self.tests += 1;
        self.work += BOX_WORK + footprint.area() / (TILE.element_product() as usize * TESTED_TILES);
        self.rasteriser.reader().hides(footprint)
    }

    fn hides_samples(&mut self, bounds: &Aabb) -> bool {
        self.work += SAMPLE_TEST_WORK;
        self.rasteriser.reader().hides_samples(bounds)
    }

    fn is_beside(&self, Footprint { samples: [first, last], .. }: &Footprint) -> bool {
        self.rasteriser.target.strip.columns_over(first.x, last.x).is_empty()
    }

    /// Walks a placement's own trees from near to far, as long as their boxes are large enough to hold an occluder.
    fn draw_placement(&mut self, layer: usize, placed: PlacedMesh, footprint: &Footprint) {
        if !self.are_occluders(PLAIN_LEAF / 2, footprint) {
            return;
        }
        let source = OccluderSource { layer, placement: placed.index };
        let (scene, _) = self.mesh_of(source);
        let (forest, screen) = (scene.forest, self.rasteriser.screen.for_placement(placed.placement));
        let frustum = self.input.frustum.in_mesh_space(placed.placement.transform());
        let key = |node: u32| {
            let distance = screen.clip_of(forest.nodes()[node as usize].bounds.center()).z.max(0.0);
            Reverse(u64::from(distance.to_bits()) << 32 | u64::from(node))
        };
        let may_be_solid = |&root: &u32| {
            let first = &forest.batches()[forest.leaves_below(root).start as usize];
            forest.kind() == TreeKind::Octree || scene.surface(first.material) == Surface::Solid
        };
        self.mesh_queue.extend(forest.roots().filter(may_be_solid).map(key));
        while let Some(Reverse(next)) = self.mesh_queue.pop() {
            let node = next as u32;
            let (bounds, leaves) = (&forest.nodes()[node as usize].bounds, forest.leaves_below(node));
            // A subtree may hold one large leaf among many small ones, so it is judged by far fewer than it has.
            let triangles = match leaves.len() {
                1 => forest.leaf_batches(leaves.start).map(|batch| batch.triangles.len()).sum(),
                count => count.isqrt() * forest.leaf_size() as usize,
            };
            let is_affordable = self.rasteriser.target.triangles < self.input.options.occluder_budget / 2;
            if !(is_affordable || triangles <= PLAIN_LEAF) || frustum.excludes(bounds) {
                continue;
            }
            let footprint = BufferReader { screen: &screen, ..self.rasteriser.reader() }.footprint(bounds);
            if self.are_occluders(triangles, &footprint) && !self.hides(&footprint) {
                self.mesh_queue.extend(forest.children(node).map(key));
                if forest.is_leaf(node) {
                    self.draw_leaf(source, leaves.start, &footprint);
                }
            }
        }
    }

    fn mesh_of(&self, OccluderSource { layer, placement }: OccluderSource) -> (Scene<'a>, Option<PlacedMesh<'a>>) {
        let OccludedScene { scene, placements, .. } = self.layer(layer);
        let placed = placements.map(|tree| tree.placed(placement));
        (placed.map_or(*scene, |placed| placed.mesh.scene(scene.surfaces)), placed)
    }

    fn draw_leaf(&mut self, source: OccluderSource, leaf: u32, footprint: &Footprint) {
        let ((scene, placed), options) = (self.mesh_of(source), self.input.options);
        let top = |own| placed.map_or(own, |placed| placed.bounds(&own)).max.y;
        if options.section.is_some_and(|height| top(*scene.forest.leaf_bounds(leaf)) > height) {
            return;
        }
        let faces = if options.defers_back_faces { OccluderFaces::AllButSmallBacks } else { OccluderFaces::All };
        for Batch { material, triangles, .. } in scene.forest.leaf_batches(leaf) {
            if scene.surface(*material) == Surface::Solid && self.are_occluders(triangles.len(), footprint) {
                let backs = self.draw(source, triangles, faces);
                self.back_faces.push_back(BackFaces { source, triangles: triangles.clone(), backs });
                self.draw_back_faces(WAITING_BATCHES);
            }
        }
    }

    /// Settles the batches that have waited longest, until `left` remain.
    fn draw_back_faces(&mut self, left: usize) {
        while self.back_faces.len() > left
            && let Some(BackFaces { source, triangles, backs }) = self.back_faces.pop_front()
        {
            if self.rasteriser.are_uncovered(&backs) && self.can_draw(triangles.len()) {
                self.draw(source, &triangles, OccluderFaces::SmallBacks);
            }
        }
    }

    fn draw(&mut self, source: OccluderSource, triangles: &Range<u32>, faces: OccluderFaces) -> BackFaceSamples {
        let (Scene { forest, positions, .. }, placed) = self.mesh_of(source);
        self.work += triangles.len() * TRIANGLE_WORK;
        self.rasteriser.draw(placed.map(|placed| placed.placement), positions, forest.triangles_in(triangles), faces)
    }

    /// Whether triangles under this footprint are likely to be large enough to occlude, and within the budgets.
    fn are_occluders(&self, triangles: usize, footprint: &Footprint) -> bool {
        let least_area = self.input.screen.least_double_area / 2.0;
        footprint.area() as f32 >= triangles as f32 * least_area * BOX_EMPTINESS && self.can_draw(triangles)
    }

    /// Half of the work is kept for the tests, without which drawing gains nothing.
    fn can_draw(&self, triangles: usize) -> bool {
        let (target, options) = (&self.rasteriser.target, self.input.options);
        target.triangles + triangles <= options.occluder_budget && self.work() < options.work_budget / 2
    }

    fn work(&self) -> usize {
        self.work + self.rasteriser.target.tiles
    }
}

/// Whether a leaf holds only copies of a solid triangle that the next leaf draws over them. No depth test
/// would find that, and a stack of copies costs the GPU its whole area each time.
fn is_repeated_by_next(scene: &Scene, leaf: u32) -> bool {
    let forest = scene.forest;
    if forest.leaf_bounds(leaf) != forest.leaf_bounds(leaf + 1) {
        return false;
    }
    let corners = |indices: [u32; 3]| Triangle::indexed(scene.positions, indices);
    let solid = forest.leaf_batches(leaf + 1).find(|next| scene.surface(next.material) == Surface::Solid);
    solid.is_some_and(|next| {
        let cover = corners(forest.triangles()[next.triangles.start as usize]);
        forest.leaf_batches(leaf).all(|batch| {
            batch.material == next.material
                && forest.triangles_in(&batch.triangles).iter().all(|&indices| corners(indices) == cover)
        })
    })
}
