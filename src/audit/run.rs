//! An audit from start to end: find the spots, measure their views on all cores, and sum up.

use super::blame::Ledger;
use super::places::{self, Sample};
use super::progress::{AuditProgress, Cancelled, Phase};
use super::spots::{self, Spots};
use super::{
    Audit, AuditOptions, CostedView, Meter, PerMetric, Place, SpotCost, SpotError, Spread, ViewCost, culprits,
    texture_mb,
};
use crate::level::coordinates::widen;
use crate::level::{Budget, ImageCost, SavedView};
use crate::world::{Inventory, World};
use rayon::prelude::*;
use std::sync::{Arc, Mutex, PoisonError};

struct Auditor<'a> {
    world: &'a World,
    inventory: Inventory,
    options: &'a AuditOptions,
}

struct Totals {
    objects: Ledger,
    materials: Ledger,
    views: usize,
}

pub fn audit(
    world: &Arc<World>,
    images: &[ImageCost],
    options: &AuditOptions,
    progress: AuditProgress,
) -> Result<Audit, SpotError> {
    let Spots { placement, spacing, floor, views, views_per_spot } = spots::find(world, options, progress)?;
    let auditor = Auditor { world, inventory: Inventory::new(world, options.camera.tree), options };
    let (samples, totals) = auditor.measure(&views, progress)?;

    let budget = options.budget;
    let values = |metric| samples.iter().filter_map(|sample| sample.cost.get(metric).copied()).collect();
    let worst = places::worst(&samples, &budget, spacing, options.eye_height);
    let audit = Audit {
        ok: true,
        spots: views.len() / views_per_spot,
        views: views.len(),
        spacing,
        eye_height: widen(options.eye_height),
        placement,
        floor,
        camera: options.camera,
        metrics: PerMetric::from_fn(|metric| Spread::of(values(metric), metric.limit(&budget))),
        texture_mb: texture_mb(images),
        texture_mb_budget: budget.texture_mb,
        worst: worst.par_iter().map_init(Meter::default, |meter, sample| auditor.place(meter, &sample.view)).collect(),
        objects: totals.objects.close(totals.views),
        materials: totals.materials.close(totals.views),
        images: images.into(),
        map: samples.chunks(views_per_spot).filter_map(|samples| spot_cost(samples, &budget)).collect(),
        budget,
    };
    let ok = audit.exceeded().next().is_none() && !audit.are_textures_over();
    Ok(Audit { ok, ..audit })
}

impl Auditor<'_> {
    fn measure(&self, views: &[SavedView], progress: AuditProgress) -> Result<(Vec<Sample>, Totals), Cancelled> {
        let Self { world, inventory, options } = self;
        let totals = Mutex::new(Totals {
            objects: Ledger::new(inventory.objects.iter().map(|object| (&*object.name, object.triangles))),
            materials: Ledger::new(world.materials.iter().map(|material| (&*material.name, material.triangles))),
            views: 0,
        });
        let sample = |meter: &mut Meter, view: &SavedView| {
            let pose = world.pose_of(view);
            let cost = meter.measure(world, inventory, options, &pose);
            let (objects, materials) = (meter.tally.by_object(inventory), meter.tally.by_material(inventory));
            let mut totals = totals.lock().unwrap_or_else(PoisonError::into_inner);
            totals.objects.add_view(&objects);
            totals.materials.add_view(&materials);
            totals.views += 1;
            progress.tell(Phase::Look, totals.views as f32 / views.len() as f32)?;
            Ok(Sample { view: view.clone(), height: pose.eye.y, cost })
        };
        // Short jobs, since the dear views lie together and one thread would be left with them.
        let samples = views.par_iter().with_max_len(64).map_init(Meter::default, sample).collect::<Result<_, _>>()?;
        Ok((samples, totals.into_inner().unwrap_or_else(PoisonError::into_inner)))
    }

    /// Measuring the few worst views again is cheaper than keeping the objects of them all.
    fn place(&self, meter: &mut Meter, view: &SavedView) -> Place {
        let Self { world, inventory, options } = self;
        let cost = meter.measure(world, inventory, options, &world.pose_of(view));
        Place {
            view: CostedView { eye: view.eye.into(), target: view.target.into(), cost },
            objects: culprits(meter.tally.by_object(inventory), |object| &inventory.objects[object].name),
            materials: culprits(meter.tally.by_material(inventory), |material| &world.materials[material].name),
        }
    }
}

fn spot_cost(samples: &[Sample], budget: &Budget) -> Option<SpotCost> {
    let worst = samples.iter().max_by_key(|sample| (sample.cost.load(budget), sample.cost.triangles))?;
    let cost = ViewCost::from_fn(|metric| samples.iter().filter_map(|sample| sample.cost.get(metric).copied()).max());
    Some(SpotCost { eye: worst.view.eye.into(), target: worst.view.target.into(), cost })
}
