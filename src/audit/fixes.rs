//! What to reduce: the fewest meshes that bring every view within the budgets for triangles, and by how much.
//!
//! Choosing them is a covering problem. A greedy choice gives a first answer, and branch and bound looks for a smaller.

use super::cost::{Metric, ViewCost};
use super::tally::{DrawnCounts, Tally};
use crate::level::Budget;
use crate::slim::SlimSort;
use std::collections::HashMap;

/// In percent. Below that a mesh is another mesh.
const LEAST_KEPT: u32 = 10;
/// The shares aim this far under the limit, since other meshes' leaves move too.
const MARGIN: f64 = 0.01;
/// Only so many meshes of a view are weighed.
const MAX_MESHES: usize = 1000;
/// The search for a smaller choice ends after weighing this many pairs of a mesh and a view.
const MAX_WORK: usize = 20_000_000;

/// A view that is over a limit on triangles.
pub(super) struct Excess {
    metric: Metric,
    value: f64,
    limit: f64,
    /// The largest first.
    meshes: Vec<MeshLoad>,
}

/// What one mesh adds to that.
#[derive(Clone, Copy)]
struct MeshLoad {
    mesh: u32,
    counted: f32,
    /// The rest of its placements that show.
    culled: f32,
    placements: f32,
}

impl MeshLoad {
    /// A coarser mesh has larger leaves, so more of it survives at the edge of what is culled. That edge is about as
    /// many leaves long as the root of what each placement draws.
    fn saving(&self, percent_kept: u32) -> f64 {
        let keep = percent_kept as f32 / 100.0;
        let edge = (4.0 * (self.placements * self.counted).sqrt()).min(keep * self.culled);
        f64::from((1.0 - keep) * self.counted - edge).max(0.0)
    }
}

impl Excess {
    pub fn of(cost: &ViewCost, budget: &Budget, meshes: &Tally) -> Vec<Self> {
        let excess = |metric: Metric| {
            let load = |&(mesh, DrawnCounts { triangles, mesh_triangles, placements, .. }): &(usize, DrawnCounts)| {
                let counted = if metric == Metric::Triangles { triangles } else { mesh_triangles };
                let [counted, culled, placements] = [counted, mesh_triangles - counted, placements].map(|n| n as f32);
                MeshLoad { mesh: mesh as u32, counted, culled, placements }
            };
            let mut meshes: Vec<MeshLoad> = meshes.drawn.iter().map(load).collect();
            meshes.slim_sort_by(|a, b| b.saving(LEAST_KEPT).total_cmp(&a.saving(LEAST_KEPT)).then(a.mesh.cmp(&b.mesh)));
            let meshes = meshes[..meshes.len().min(MAX_MESHES)].into();
            Some(Self { metric, value: *cost.get(metric)? as f64, limit: metric.limit(budget)? as f64, meshes })
        };
        let over =
            [Metric::Triangles, Metric::MeshTriangles].into_iter().filter(|&metric| cost.exceeds(metric, budget));
        over.filter_map(excess).collect()
    }
}

#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Fix {
    pub mesh: String,
    /// The share of its triangles.
    pub keep: f64,
    /// In the worst view.
    pub saves: usize,
    /// Whether its triangles are nearly always under a pixel.
    #[serde(skip)]
    pub is_too_fine: bool,
}

/// For each mesh, its load in each of the views that it is in.
type LoadsByMesh = HashMap<u32, Vec<(usize, MeshLoad)>>;

/// The fixes, the one that saves most first, and whether they are enough. `describe` gives a mesh's name and fineness.
pub(super) fn find(excesses: &[Excess], describe: impl Fn(usize) -> (String, bool)) -> (Vec<Fix>, bool) {
    let mut loads = LoadsByMesh::new();
    for (view, excess) in excesses.iter().enumerate() {
        excess.meshes.iter().for_each(|load| loads.entry(load.mesh).or_default().push((view, *load)));
    }
    let most_saved = |excess: &Excess| excess.meshes.iter().map(|load| load.saving(LEAST_KEPT)).sum::<f64>();
    let can_pass = |excess: &Excess| excess.value - most_saved(excess) <= excess.limit;
    // A view that cannot pass needs only the meshes that matter in it.
    let need = |excess: &Excess| if can_pass(excess) { excess.value - excess.limit } else { 0.9 * most_saved(excess) };
    let needs: Vec<f64> = excesses.iter().map(need).collect();
    let mut cover = Cover { excesses, loads: &loads, chosen: Vec::new(), ruled_out: Vec::new(), work: 0 };
    let mut chosen = cover.greedy(needs.clone());
    while !chosen.is_empty() && cover.search(&needs, chosen.len() - 1) {
        chosen = std::mem::take(&mut cover.chosen);
    }

    let worst = excesses.iter().max_by(|a, b| {
        (a.metric == Metric::Triangles).cmp(&(b.metric == Metric::Triangles)).then(a.value.total_cmp(&b.value))
    });
    let fix = |(&mesh, percent): (&u32, u32)| {
        let in_worst = worst.and_then(|worst| worst.meshes.iter().find(|load| load.mesh == mesh));
        let (keep, (mesh, is_too_fine)) = (f64::from(percent) / 100.0, describe(mesh as usize));
        let saves = in_worst.map_or(0.0, |load| (1.0 - keep) * f64::from(load.counted)).round() as usize;
        Fix { mesh, keep, saves, is_too_fine }
    };
    let mut fixes: Vec<Fix> = chosen.iter().zip(percents_kept(excesses, &loads, &chosen)).map(fix).collect();
    fixes.slim_sort_by_key(|fix| std::cmp::Reverse(fix.saves));
    (fixes, excesses.iter().all(can_pass))
}

/// All the chosen meshes lose a percent at a time, each for as long as it is in a view that is still over.
fn percents_kept(excesses: &[Excess], loads: &LoadsByMesh, chosen: &[u32]) -> Vec<u32> {
    let mut over: Vec<f64> = excesses.iter().map(|excess| excess.value - excess.limit * (1.0 - MARGIN)).collect();
    let mut kept = vec![100; chosen.len()];
    for percent in (LEAST_KEPT..100).rev() {
        for (mesh, kept) in chosen.iter().zip(&mut kept) {
            if loads[mesh].iter().any(|&(view, _)| over[view] > 0.0) {
                loads[mesh].iter().for_each(|(view, load)| over[*view] -= load.saving(percent) - load.saving(*kept));
                *kept = percent;
            }
        }
    }
    // What one lost for a view that others then mended is given back.
    for (mesh, kept) in chosen.iter().zip(&mut kept).rev() {
        let cost = |load: &MeshLoad, kept: u32| load.saving(kept) - load.saving(kept + 1);
        while *kept < 99 && loads[mesh].iter().all(|(view, load)| over[*view] + cost(load, *kept) <= 0.0) {
            loads[mesh].iter().for_each(|(view, load)| over[*view] += cost(load, *kept));
            *kept += 1;
        }
    }
    kept
}

/// The choice of meshes. A view's need is what is still to be saved in it, with each chosen mesh at its least.
struct Cover<'a> {
    excesses: &'a [Excess],
    loads: &'a LoadsByMesh,
    chosen: Vec<u32>,
    ruled_out: Vec<u32>,
    work: usize,
}

impl Cover<'_> {
    /// The view that needs the most, and its meshes that may still be chosen.
    fn neediest(&self, needs: &[f64]) -> Option<(f64, Vec<MeshLoad>)> {
        let (view, &need) = needs.iter().enumerate().max_by(|a, b| a.1.total_cmp(b.1)).filter(|most| *most.1 > 0.0)?;
        let is_free = |load: &MeshLoad| !self.chosen.contains(&load.mesh) && !self.ruled_out.contains(&load.mesh);
        Some((need, self.excesses[view].meshes.iter().copied().filter(is_free).collect()))
    }

    fn reduced(&self, mut needs: Vec<f64>, mesh: u32) -> Vec<f64> {
        self.loads[&mesh].iter().for_each(|(view, load)| needs[*view] -= load.saving(LEAST_KEPT));
        needs
    }

    fn greedy(&mut self, mut needs: Vec<f64>) -> Vec<u32> {
        while let Some(largest) = self.neediest(&needs).and_then(|(_, meshes)| meshes.first().copied()) {
            needs = self.reduced(needs, largest.mesh);
            self.chosen.push(largest.mesh);
        }
        std::mem::take(&mut self.chosen)
    }

    /// Whether `count` more meshes meet all the needs. If so, they are left in `chosen`.
    fn search(&mut self, needs: &[f64], count: usize) -> bool {
        let Some((need, meshes)) = self.neediest(needs) else { return true };
        self.work += needs.len() + meshes.len() * (1 + self.chosen.len());
        let ruled_out = self.ruled_out.len();
        let is_found = (0..meshes.len()).any(|first| {
            let at_best: f64 = meshes[first..].iter().take(count).map(|load| load.saving(LEAST_KEPT)).sum();
            if at_best < need || self.work > MAX_WORK {
                return false;
            }
            self.chosen.push(meshes[first].mesh);
            let is_found = self.search(&self.reduced(needs.into(), meshes[first].mesh), count - 1);
            if !is_found {
                self.ruled_out.extend(self.chosen.pop());
            }
            is_found
        });
        self.ruled_out.truncate(ruled_out);
        is_found
    }
}
