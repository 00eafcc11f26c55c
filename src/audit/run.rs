//! An audit from start to end: find the spots, measure their views on all cores, and sum up.

use super::blame::{BlameTotals, Blames, Culprits, ranked};
use super::conventions::hide_patterns;
use super::cost::{Meter, Metric, PerMetric, TextureMetric, ViewCost};
use super::findings::{Audit, CostedView, MetricStats, WorstPlace};
use super::fixes::{self, Excess};
use super::options::{AuditError, AuditOptions, AuditProgress, Phase};
use super::spots::{self, Spots};
use crate::frame::HeatMap;
use crate::level::{Bookmark, Budget, ImageCost, widen};
use crate::slim::SlimSort;
use crate::world::{Digest, Inventory, SmallValue, World};
use glam::DVec2;
use parking_lot::Mutex;
use rayon::prelude::*;
use std::cmp::Reverse;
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

/// What all the views together drew.
struct ViewTotals {
    blame: BlameTotals,
    /// For each of the merged mesh's shares, and for each placement that is instanced.
    is_share_seen: Vec<bool>,
    is_placement_seen: Vec<bool>,
}

/// A view and what it costs.
struct MeasuredView {
    view: Bookmark,
    /// The eye's height in the level, where +Y is up.
    height: f32,
    cost: ViewCost,
    excesses: Vec<Excess>,
}

/// What the window keeps of an audit.
#[derive(serde::Serialize, serde::Deserialize)]
pub struct BudgetMap {
    pub heat_map: HeatMap,
    pub verdict: String,
}

impl SmallValue for BudgetMap {}

impl BudgetMap {
    /// Takes it from the cache, or audits the level.
    pub fn new(
        world: &Arc<World>,
        images: &[ImageCost],
        options: &AuditOptions,
        progress: AuditProgress,
    ) -> Result<Self, AuditError> {
        let name = world.cache.name("budget map");
        let inputs = || Some(Digest::of((world.digest(), format!("{images:?} {options:?}"))));
        if let Some(map) = world.cache.recall::<Self>(name, inputs) {
            return Ok(map);
        }
        let audit = audit(world, images, options, progress)?;
        let map = Self { heat_map: audit.heat_map(world), verdict: audit.verdict() };
        world.cache.keep(name, inputs, &map);
        Ok(map)
    }
}

pub fn audit(
    world: &Arc<World>,
    images: &[ImageCost],
    options: &AuditOptions,
    progress: AuditProgress,
) -> Result<Audit, AuditError> {
    let Spots { placement, spacing, floor, visits, views, views_per_spot } = spots::find(world, options, progress)?;
    let run = AuditRun { world, inventory: Inventory::new(world, options.camera.tree), options };
    let (mut measured, totals) = run.measure(&views, progress)?;
    run.check_seen(&totals)?;
    let Blames { meshes, objects, materials } =
        totals.blame.finish(world, &run.inventory, |placement| visits.includes(&placement.bounds));
    let excesses: Vec<Excess> = measured.iter_mut().flat_map(|sample| sample.excesses.drain(..)).collect();
    let (fixes, fixes_suffice) = fixes::find(&excesses, |mesh| (meshes[mesh].name.clone(), meshes[mesh].is_too_fine()));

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
        texture_mb: TextureMetric::Uncompressed.of(images),
        texture_mb_budget: budget.texture_mb,
        texture_mb_compressed: TextureMetric::Compressed.of(images),
        texture_mb_compressed_budget: budget.texture_mb_compressed,
        fixes,
        fixes_suffice,
        could_hide: hide_patterns(world, &run.inventory),
        worst: worst.par_iter().map_init(Meter::default, |meter, sample| run.place(meter, &sample.view)).collect(),
        meshes: ranked(meshes),
        objects: ranked(objects),
        materials: ranked(materials),
        images: images.into(),
        map: measured.chunks(views_per_spot).filter_map(|measured| spot_cost(measured, &budget)).collect(),
        budget,
    };
    Ok(Audit { ok: audit.exceeded_names().is_empty(), ..audit })
}

impl AuditRun<'_> {
    fn measure(
        &self,
        views: &[Bookmark],
        progress: AuditProgress,
    ) -> Result<(Vec<MeasuredView>, ViewTotals), AuditError> {
        let Self { world, inventory, options } = self;
        let totals = Mutex::new(ViewTotals {
            blame: BlameTotals::new(world, inventory),
            is_share_seen: vec![false; inventory.shares(0).len()],
            is_placement_seen: vec![false; world.trees(options.camera.tree).placements().len()],
        });
        let measure_one = |meter: &mut Meter, view: &Bookmark| {
            let pose = world.pose_of(view);
            let cost = meter.measure(world, inventory, options, &pose);
            let excesses = Excess::of(&cost, &options.budget, &meter.tally.meshes);
            let ViewTotals { blame, is_share_seen, is_placement_seen } = &mut *totals.lock();
            blame.add_view(&meter.tally);
            for draw in meter.culler.merged.list().draws() {
                is_share_seen[inventory.shares_in(0, &draw.triangles)].fill(true);
            }
            is_placement_seen.iter_mut().zip(&meter.tally.is_placement_drawn).for_each(|(ever, now)| *ever |= now);
            progress.report(Phase::Look, blame.views as f32 / views.len() as f32)?;
            Ok(MeasuredView { view: view.clone(), height: pose.eye.y, cost, excesses })
        };
        // Small jobs, because expensive views are neighbours in the list, and one thread would otherwise get them all.
        let measured =
            views.par_iter().with_max_len(64).map_init(Meter::default, measure_one).collect::<Result<_, _>>()?;
        Ok((measured, totals.into_inner()))
    }

    /// Views that draw next to nothing are within any budget, so they must not pass for a verdict on the level.
    fn check_seen(&self, totals: &ViewTotals) -> Result<(), AuditError> {
        let Self { inventory, options, .. } = self;
        let amount = |triangles: u32, area: f32| DVec2::new(triangles.into(), area.into());
        let placements = inventory.placements.iter().map(|placement| amount(placement.triangles, placement.area));
        let shares = inventory.shares(0).iter().map(|share| amount(share.triangles, share.area));
        let each = shares.zip(&totals.is_share_seen).chain(placements.clone().zip(&totals.is_placement_seen));
        let (all, seen): (DVec2, DVec2) = (placements.sum(), each.filter(|each| *each.1).map(|each| each.0).sum());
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
            culprits: Culprits::new(world, inventory, &meter.tally),
            light_names: meter.lights.iter().map(|&light| options.light_names[light].clone()).collect(),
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
    ranked.slim_sort_by_key(|sample| Reverse(sample.cost.triangles));
    let mut worst: Vec<&MeasuredView> = Vec::new();
    for &sample in &ranked {
        if worst.len() < ALWAYS_LISTED && !worst.iter().any(|listed| is_same_place(listed, sample)) {
            worst.push(sample);
        }
    }

    let always_listed = worst.len();
    for metric in Metric::ALL {
        ranked.slim_sort_by_key(|sample| Reverse(sample.cost.get(metric)));
        for &sample in ranked.iter().take_while(|sample| sample.cost.exceeds(metric, budget)) {
            if !worst.iter().any(|listed| listed.cost.exceeds(metric, budget) && is_same_place(listed, sample)) {
                worst.push(sample);
            }
        }
    }
    worst[always_listed..].slim_sort_by_key(|sample| Reverse(sample.cost.triangles));
    worst
}
