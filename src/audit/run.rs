//! An audit from start to end: find the spots, measure their views on all cores, and sum up.

use super::cost::{DrawnCounts, Meter, Metric, PerMetric, ViewCost};
use super::findings::{Audit, Blame, CostedView, MetricStats, WorstPlace, culprits, texture_mb};
use super::options::{AuditError, AuditOptions, AuditProgress, Phase};
use super::spots::{self, Spots};
use crate::level::{Bookmark, Budget, ImageCost, widen};
use crate::tree::PlacedMesh;
use crate::visibility::Surface;
use crate::world::{Inventory, World};
use glam::DVec2;
use parking_lot::Mutex;
use rayon::prelude::*;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

/// How many places are listed even if they are within budget.
const ALWAYS_LISTED: usize = 6;
/// Eyes within this many spacings of each other, on one storey, are at the same place.
const PLACE_RADIUS: f64 = 3.5;
/// An audit fails if all its views together drew no more than this share of the level, both by triangles and by area.
/// Neither will do alone: a sealed statue may have most of the triangles, and a sky box most of the area.
const MIN_SEEN: f64 = 0.01;

struct AuditRun<'a> {
    world: &'a World,
    inventory: Inventory,
    options: &'a AuditOptions,
}

/// Sums over the views. They are whole numbers, so the order in which threads add to them does not matter.
struct ViewTotals {
    objects: BlameTotals,
    materials: BlameTotals,
    views: usize,
    seen: Seen,
}

/// Whether any view drew each of the merged mesh's shares, and each placement.
struct Seen {
    shares: Vec<bool>,
    placements: Vec<bool>,
}

/// A view and what it costs.
struct MeasuredView {
    view: Bookmark,
    /// The eye's height in the level, where +Y is up.
    height: f32,
    cost: ViewCost,
}

pub fn audit(
    world: &Arc<World>,
    images: &[ImageCost],
    options: &AuditOptions,
    progress: AuditProgress,
) -> Result<Audit, AuditError> {
    let Spots { placement, spacing, floor, views, views_per_spot } = spots::find(world, options, progress)?;
    let run = AuditRun { world, inventory: Inventory::new(world, options.camera.tree), options };
    let (measured, totals) = run.measure(&views, progress)?;
    run.check_seen(&totals.seen)?;

    let budget = options.budget;
    let values = |metric| measured.iter().filter_map(|sample| sample.cost.get(metric).copied()).collect();
    let worst = worst_places(&measured, &budget, spacing, options.eye_height);
    let audit = Audit {
        ok: true,
        spots: views.len() / views_per_spot,
        views: views.len(),
        spacing,
        eye_height: widen(options.eye_height),
        placement,
        floor,
        camera: options.camera,
        metrics: PerMetric::from_fn(|metric| MetricStats::of(values(metric), metric.limit(&budget))),
        texture_mb: texture_mb(images),
        texture_mb_budget: budget.texture_mb,
        worst: worst.par_iter().map_init(Meter::default, |meter, sample| run.place(meter, &sample.view)).collect(),
        objects: totals.objects.finish(totals.views),
        materials: totals.materials.finish(totals.views),
        images: images.into(),
        map: measured.chunks(views_per_spot).filter_map(|measured| spot_cost(measured, &budget)).collect(),
        budget,
    };
    let ok = audit.exceeded().next().is_none() && !audit.are_textures_over();
    Ok(Audit { ok, ..audit })
}

impl AuditRun<'_> {
    fn measure(
        &self,
        views: &[Bookmark],
        progress: AuditProgress,
    ) -> Result<(Vec<MeasuredView>, ViewTotals), AuditError> {
        let Self { world, inventory, options } = self;
        let trees = world.trees(options.camera.tree);
        let merged = trees.placed(None);
        let totals = Mutex::new(ViewTotals {
            objects: BlameTotals::new(inventory.objects.iter().map(|object| (&*object.name, object.triangles))),
            materials: BlameTotals::new(world.materials.iter().map(|material| (&*material.name, material.triangles))),
            views: 0,
            seen: Seen {
                shares: vec![false; inventory.shares(merged).len()],
                placements: vec![false; trees.placements().len()],
            },
        });
        let measure_one = |meter: &mut Meter, view: &Bookmark| {
            let pose = world.pose_of(view);
            let cost = meter.measure(world, inventory, options, &pose);
            let (objects, materials) = (meter.counts.by_object(inventory), meter.counts.by_material(inventory));
            let mut totals = totals.lock();
            totals.objects.add_view(&objects);
            totals.materials.add_view(&materials);
            for draw in meter.culler.merged.list().draws() {
                totals.seen.shares[inventory.shares_in(merged, &draw.triangles)].fill(true);
            }
            meter
                .culler
                .placed
                .list()
                .placements()
                .iter()
                .for_each(|&index| totals.seen.placements[index as usize] = true);
            totals.views += 1;
            progress.report(Phase::Look, totals.views as f32 / views.len() as f32)?;
            Ok(MeasuredView { view: view.clone(), height: pose.eye.y, cost })
        };
        // Small jobs, because expensive views are neighbours in the list, and one thread would otherwise get them all.
        let measured =
            views.par_iter().with_max_len(64).map_init(Meter::default, measure_one).collect::<Result<_, _>>()?;
        Ok((measured, totals.into_inner()))
    }

    /// Views that draw next to nothing are within any budget, so they must not pass for a verdict on the level.
    fn check_seen(&self, drawn: &Seen) -> Result<(), AuditError> {
        let Self { world, inventory, options } = self;
        let trees = world.trees(options.camera.tree);
        // The triangles and the area of each share that is shown.
        let amounts = |placed: PlacedMesh| {
            let shown = placed
                .mesh
                .forest
                .batches()
                .iter()
                .filter(|batch| options.surfaces[batch.material as usize] != Surface::Hidden);
            let shares = shown.flat_map(|batch| inventory.shares_in(placed, &batch.triangles));
            Vec::from_iter(
                shares
                    .map(|index| (index, inventory.shares(placed)[index]))
                    .map(|(index, share)| (index, DVec2::new(share.triangles.into(), share.area.into()))),
            )
        };
        let (mut seen, mut all, mut of_mesh) = (DVec2::ZERO, DVec2::ZERO, BTreeMap::<u32, DVec2>::new());
        let merged = amounts(trees.placed(None)).into_iter().map(|(index, amount)| (drawn.shares[index], amount));
        let placed = trees.placed_where(|_| true).filter_map(|placed| {
            let own = of_mesh
                .entry(placed.placement.mesh())
                .or_insert_with(|| amounts(placed).iter().map(|share| share.1).sum());
            Some((
                drawn.placements[placed.index? as usize],
                *own * DVec2::new(1.0, placed.placement.largest_scale().powi(2).into()),
            ))
        });
        for (is_seen, amount) in merged.chain(placed) {
            all += amount;
            seen += if is_seen { amount } else { DVec2::ZERO };
        }
        if seen.cmpgt(MIN_SEEN * all).any() {
            return Ok(());
        }
        Err(AuditError::Unseen { seen: seen.x as usize, all: all.x as usize, eye_height: options.eye_height })
    }

    /// Measuring the few worst views again is cheaper than keeping the objects of them all.
    fn place(&self, meter: &mut Meter, view: &Bookmark) -> WorstPlace {
        let Self { world, inventory, options } = self;
        let cost = meter.measure(world, inventory, options, &world.pose_of(view));
        WorstPlace {
            view: CostedView { eye: view.eye.into(), target: view.target.into(), cost },
            objects: culprits(meter.counts.by_object(inventory), |object| &inventory.objects[object].name),
            materials: culprits(meter.counts.by_material(inventory), |material| &world.materials[material].name),
        }
    }
}

/// One spot's entry in [`Audit::map`], from its views.
fn spot_cost(measured: &[MeasuredView], budget: &Budget) -> Option<CostedView> {
    let worst = measured.iter().max_by_key(|sample| (sample.cost.load(budget), sample.cost.triangles))?;
    let cost = ViewCost::from_fn(|metric| measured.iter().filter_map(|sample| sample.cost.get(metric).copied()).max());
    Some(CostedView { eye: worst.view.eye.into(), target: worst.view.target.into(), cost })
}

/// The views with the most triangles, and then those that are over budget. One expensive corner has many expensive
/// views, so each place is listed once.
fn worst_places<'a>(
    measured: &'a [MeasuredView],
    budget: &Budget,
    spacing: f64,
    eye_height: f32,
) -> Vec<&'a MeasuredView> {
    let is_same_place = |a: &MeasuredView, b: &MeasuredView| {
        a.view.eye.distance(b.view.eye) < PLACE_RADIUS * spacing && (a.height - b.height).abs() < 1.5 * eye_height
    };
    let mut ranked: Vec<&MeasuredView> = measured.iter().collect();
    ranked.sort_by_key(|sample| Reverse(sample.cost.triangles));
    let mut worst: Vec<&MeasuredView> = Vec::new();
    for &sample in &ranked {
        if worst.len() < ALWAYS_LISTED && !worst.iter().any(|listed| is_same_place(listed, sample)) {
            worst.push(sample);
        }
    }

    let always_listed = worst.len();
    for metric in Metric::ALL {
        ranked.sort_by_key(|sample| Reverse(sample.cost.get(metric)));
        for &sample in ranked.iter().take_while(|sample| sample.cost.exceeds(metric, budget)) {
            if !worst.iter().any(|listed| listed.cost.exceeds(metric, budget) && is_same_place(listed, sample)) {
                worst.push(sample);
            }
        }
    }
    worst[always_listed..].sort_by_key(|sample| Reverse(sample.cost.triangles));
    worst
}

/// The running sums of every object, or of every material.
struct BlameTotals(Vec<BlameSum>);

struct BlameSum {
    blame: Blame,
    drawn: u64,
    subpixel: u64,
}

impl BlameTotals {
    /// Takes the name and the number of triangles of each.
    fn new<'a>(entries: impl Iterator<Item = (&'a str, usize)>) -> Self {
        let blames = entries.map(|(name, triangles)| Blame { name: name.into(), triangles, ..Blame::default() });
        Self(blames.map(|blame| BlameSum { blame, drawn: 0, subpixel: 0 }).collect())
    }

    fn add_view(&mut self, drawn: &BTreeMap<usize, DrawnCounts>) {
        for (&index, drawn) in drawn {
            let sum = &mut self.0[index];
            sum.blame.most_drawn = sum.blame.most_drawn.max(drawn.triangles);
            sum.blame.views += 1;
            sum.drawn += drawn.triangles as u64;
            sum.subpixel += drawn.subpixel as u64;
        }
    }

    /// Turns the sums into means, and sorts the most drawn first.
    fn finish(mut self, views: usize) -> Vec<Blame> {
        self.0.sort_by_key(|sum| Reverse((sum.blame.most_drawn, sum.drawn, sum.blame.triangles as u64)));
        let ratio = |part: u64, whole: u64| (part as f64 / whole.max(1) as f64 * 1e3).round() / 1e3;
        let blame = |BlameSum { blame, drawn, subpixel }| Blame {
            mean_drawn: ratio(drawn, views as u64),
            subpixel: ratio(subpixel, drawn),
            ..blame
        };
        self.0.into_iter().map(blame).collect()
    }
}
