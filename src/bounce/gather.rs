//! Gathering: every probe casts rays, and takes what they strike as lit by the lights and by the probes of the round
//! before. So each round adds one bounce. A probe's random numbers depend only on its place and on the round, so the
//! result is the same on any number of threads.

use super::grid::ProbeGrid;
use super::probes::{AmbientCube, DEPTH_SIDE, DepthMap, MAX_INVERSE_DEPTH, ProbeField, Probes};
use super::tracer::Tracer;
use super::transport::{LightSources, Rays, Strike, Transport, on_sphere, spread_directions};
use crate::geometry::{Aabb, Ray, Triangle};
use crate::slim::par_map;
use crate::tree::{BuildError, TreeKind};
use crate::world::{Digest, LUMINANCE, Shown, World};
use fastrand::Rng;
use glam::{IVec3, Mat3A, Quat, Vec2, Vec3, Vec3A};
use rayon::prelude::*;
use std::f32::consts::{PI, TAU};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

/// The rays of each probe in all rounds but the last. Their noise averages out over the next round's rays.
const EARLY_ROUNDS: [usize; 7] = [6, 6, 6, 6, 6, 8, 16];
/// The last round has about this many rays in all, within these limits for each probe.
const LAST_ROUND_RAYS: usize = 5_000_000;
const LAST_ROUND_LIMITS: [usize; 2] = [48, 384];
/// A probe that sees this much of the sky has little noise, and gets a third of those.
const OPEN_SKY: f32 = 0.25;
/// For every this many rays, one more is aimed at something that glows.
const RAYS_PER_AIMED: usize = 4;
/// Where more triangles than this glow, they are everywhere, and rays find them unaided.
const MAX_EMITTERS: usize = 1 << 18;
/// No point in a probe's cells is further from it than 3, summed over the axes.
const DEPTH_REACH: f32 = 4.0;
/// How often probes are averaged with their neighbours after an early round, and after the last.
const SMOOTHING_STEPS: [usize; 2] = [2, 4];
/// A difference between neighbours of this many times their variance, when squared, is half taken for noise.
const NOISE_ALLOWANCE: f32 = 2.0;

/// All that gathered light depends on, beside the world.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct BounceRequest {
    pub sources: LightSources,
    pub section: Option<f32>,
    pub grids: Vec<ProbeGrid>,
}

#[derive(Clone, Copy)]
pub struct GatherProgress<'a> {
    /// Told the share that is done, from any thread.
    pub show: &'a (dyn Fn(f32) + Sync),
    /// Once it is set, gathering soon returns with nothing of use.
    pub is_cancelled: &'a AtomicBool,
}

impl BounceRequest {
    /// Takes the probes from the cache, or gathers them.
    pub fn gather(&self, world: &World, progress: GatherProgress) -> Result<Probes, BuildError> {
        let name = world.cache.name("bounce");
        let is_whole = || !progress.is_cancelled.load(Ordering::Relaxed);
        let inputs = || is_whole().then(|| Digest::of((world.digest(), format!("{self:?}"))));
        if let Some(probes) = world.cache.recall::<Probes>(name, inputs) {
            return Ok(probes);
        }
        let shown = world.shown(TreeKind::Abt);
        let section = self.section.unwrap_or(f32::INFINITY);
        let tracer = Tracer::new(world, shown, section)?;
        let transport = Transport::new(world, &tracer, &self.sources);
        let probes = Gatherer { transport, emitters: Emitters::new(world, shown), section }.run(&self.grids, progress);
        world.cache.keep(name, inputs, &probes);
        Ok(probes)
    }
}

/// A probe that is near a surface.
#[derive(Clone, Copy)]
struct ProbeSite {
    grid: usize,
    /// Its place in that grid.
    index: usize,
    position: Vec3,
}

/// What a probe's rays found.
#[derive(Clone, Copy, Default)]
struct Sighting {
    cube: AmbientCube,
    /// The variance of the luminance of each face.
    noise: [f32; 6],
    sky_share: f32,
}

struct Gatherer<'a> {
    transport: Transport<'a, Tracer<'a>>,
    emitters: Emitters,
    section: f32,
}

impl Gatherer<'_> {
    fn run(&self, grids: &[ProbeGrid], GatherProgress { show, is_cancelled }: GatherProgress) -> Probes {
        let sites = self.sites(grids);
        let mut numbers: Vec<Vec<u32>> = grids.iter().map(|grid| vec![0; grid.probe_count()]).collect();
        (1..).zip(&sites).for_each(|(number, site)| numbers[site.grid][site.index] = number);
        let depths = par_map(&sites, |site| self.depth_map(site.position, grids[site.grid].spacing));
        let mut field = ProbeField { grids, numbers, depths, cubes: vec![AmbientCube::default(); sites.len()] };

        let neighbours = par_map(&sites, |site| self.neighbours(&field, site));

        let last = (LAST_ROUND_RAYS / sites.len().max(1)).clamp(LAST_ROUND_LIMITS[0], LAST_ROUND_LIMITS[1]);
        let (done, all) = (AtomicUsize::new(0), sites.len() * (EARLY_ROUNDS.iter().sum::<usize>() + last));
        let mut sightings = vec![Sighting::default(); sites.len()];
        let mut is_lit = vec![false; sites.len()];
        for (round, rays) in EARLY_ROUNDS.into_iter().chain([last]).enumerate() {
            let [many, few] = [rays, rays / 3].map(|count| Vec::from_iter(spread_directions(count).map(Vec3A::from)));
            (&sites, &mut sightings, &mut is_lit).into_par_iter().enumerate().for_each(
                |(number, (site, seen, is_lit))| {
                    let before = done.fetch_add(rays, Ordering::Relaxed);
                    if number % 256 == 0 {
                        show(before as f32 / all as f32);
                    }
                    // A probe that has stayed black is most likely inside a wall.
                    let is_easy = round == EARLY_ROUNDS.len() && (seen.sky_share > OPEN_SKY || !*is_lit);
                    if !is_cancelled.load(Ordering::Relaxed) {
                        let random = &mut Rng::with_seed(Rng::with_seed((number * 16 + round) as u64).u64(..));
                        *seen = self.look_round(&field, site.position, if is_easy { &few } else { &many }, random);
                        *is_lit |= seen.cube.0 != [Vec3A::ZERO; 6];
                    }
                },
            );
            for _ in 0..SMOOTHING_STEPS[usize::from(round == EARLY_ROUNDS.len())] {
                sightings =
                    (0..sites.len()).into_par_iter().map(|own| smoothed(&sightings, own, &neighbours[own])).collect();
            }
            field.cubes = sightings.iter().map(|seen| seen.cube).collect();
        }
        let is_buried = |(site, seen): (&ProbeSite, &Sighting)| seen.sky_share == 0.0 && self.sees_mostly_backs(site);
        field.packed(&par_map(sites.iter().zip(&sightings), is_buried))
    }

    /// The probes whose cells a surface may be looked up in.
    fn sites(&self, grids: &[ProbeGrid]) -> Vec<ProbeSite> {
        let of_grid = |(number, grid): (usize, &ProbeGrid)| {
            let site = |index| {
                let position = grid.origin + grid.cell_of(index).as_vec3() * grid.spacing;
                let reach = 1.2 * grid.spacing;
                let is_near = self.transport.rays.touches(&Aabb { min: position - reach, max: position + reach });
                is_near.then_some(ProbeSite { grid: number, index, position })
            };
            par_map(0..grid.probe_count(), site).into_iter().flatten()
        };
        grids.iter().enumerate().flat_map(of_grid).collect()
    }

    /// Leaves and glass do not count, since a probe behind them still serves.
    fn depth_map(&self, origin: Vec3, spacing: f32) -> DepthMap {
        let texel = |column, row| {
            let ray = Ray { origin, direction: DepthMap::direction(column, row) * spacing };
            let hit = self.transport.rays.first_hit(&ray, DEPTH_REACH).filter(|hit| hit.is_solid);
            hit.map_or(0, |hit| (255.0 / MAX_INVERSE_DEPTH / hit.distance + 0.5) as u8)
        };
        DepthMap(std::array::from_fn::<_, DEPTH_SIDE, _>(|row| std::array::from_fn(|column| texel(column, row))))
    }

    /// As it does inside a wall, but also in a room whose faces are wound the other way.
    fn sees_mostly_backs(&self, site: &ProbeSite) -> bool {
        let trees = self.transport.world.trees(TreeKind::Abt);
        let is_back = |&direction: &Vec3| {
            self.transport.rays.first_hit(&Ray { origin: site.position, direction }, f32::INFINITY).is_some_and(|hit| {
                let placed = trees.placed(hit.placement);
                placed.triangle(placed.mesh.forest.triangles()[hit.triangle as usize]).scaled_normal().dot(direction)
                    > 0.0
            })
        };
        spread_directions(6).filter(is_back).count() >= 4
    }

    fn look_round(&self, field: &ProbeField, origin: Vec3, directions: &[Vec3A], random: &mut Rng) -> Sighting {
        let Transport { rays, sources, .. } = self.transport;
        let axis = on_sphere(Vec2::new(random.f32(), random.f32()));
        let turn = Mat3A::from_quat(Quat::from_rotation_arc(Vec3::Y, axis) * Quat::from_rotation_y(TAU * random.f32()));
        let aimed = if self.emitters.all.is_empty() { 0 } else { directions.len() / RAYS_PER_AIMED };
        // The rays that one steradian gets, and the same for aimed ones, at so far off and so bright a surface.
        let density = directions.len() as f32 / (4.0 * PI);
        let aimed_density = |emission: Vec3, distance: f32, cosine: f32| {
            aimed as f32 * emission.dot(LUMINANCE) / self.emitters.power() * distance * distance
                / cosine.abs().max(1e-6)
        };

        let (mut seen, mut cosines) = (Sighting::default(), [1e-9; 6]);
        let cosines_of = |way: Vec3| [way.max(Vec3::ZERO).to_array(), (-way).max(Vec3::ZERO).to_array()];
        for direction in directions.iter().map(|&direction| Vec3::from(turn * direction)) {
            let ray = Ray { origin, direction };
            let light = if let Some(hit) = rays.first_hit(&ray, f32::INFINITY) {
                let Strike { point, normal, paint, bounced } = self.transport.strike(&ray, &hit);
                let indirect = field.light_on(point, normal, origin - point).unwrap_or(sources.surroundings.ambient);
                // Emission is shared with the aimed rays by the balance heuristic (Veach and Guibas, 1995).
                let share = density / (density + aimed_density(paint.emission, hit.distance, normal.dot(direction)));
                let direct = self.transport.direct_light(point, normal, random);
                bounced * (direct + indirect) + paint.emission * (sources.emission * share) + paint.baked
            } else {
                seen.sky_share += 1.0 / directions.len() as f32;
                sources.surroundings.sky_towards(direction)
            };
            for (face, &cosine) in cosines_of(direction).as_flattened().iter().enumerate() {
                seen.cube.0[face] += Vec3A::from(light) * cosine;
                seen.noise[face] += (light.dot(LUMINANCE) * cosine).powi(2);
                cosines[face] += cosine;
            }
        }
        // Dividing by the cosines that were really met makes an even light come out exact.
        for ((face, noise), cosines) in seen.cube.0.iter_mut().zip(&mut seen.noise).zip(cosines) {
            *face /= cosines;
            // The squares of the cosines come to two thirds of their sum.
            *noise = (*noise / cosines - Vec3::from(*face).dot(LUMINANCE).powi(2) * (2.0 / 3.0)).max(0.0) / cosines;
        }

        for stratum in 0..aimed {
            let Emitter { triangle, emission, .. } = self.emitters.pick((stratum as f32 + random.f32()) / aimed as f32);
            let ([a, b, c], root) = (triangle.0, random.f32().sqrt());
            let point = a.lerp(b.lerp(c, random.f32()), root);
            let (direction, distance) = (point - origin).normalize_and_length();
            if point.y <= self.section && rays.is_clear(&Ray { origin, direction }, distance * 0.999) {
                let cosine = triangle.scaled_normal().normalize_or_zero().dot(direction);
                let light = emission * sources.emission / (PI * (density + aimed_density(*emission, distance, cosine)));
                let faces = seen.cube.0.iter_mut().zip(*cosines_of(direction).as_flattened().as_array::<6>().unwrap());
                faces.for_each(|(face, cosine)| *face += Vec3A::from(light) * cosine);
            }
        }
        seen
    }

    /// The probes next to one, along +X, +Y, +Z, −X, −Y and −Z, that it sees.
    fn neighbours(&self, field: &ProbeField, site: &ProbeSite) -> [Option<u32>; 6] {
        let (grid, numbers) = (&field.grids[site.grid], &field.numbers[site.grid]);
        std::array::from_fn(|side| {
            let step = IVec3::AXES[side % 3] * if side < 3 { 1 } else { -1 };
            let cell = grid.cell_of(site.index).checked_add_signed(step).filter(|cell| cell.cmplt(grid.counts).all());
            let other = numbers[cell?.dot(grid.strides()) as usize].checked_sub(1)?;
            let ray = Ray { origin: site.position, direction: step.as_vec3() };
            self.transport.rays.is_clear(&ray, grid.spacing).then_some(other)
        })
    }
}

/// A probe averaged with its neighbours, as far as they differ by no more than noise (after Schied and others,
/// "Spatiotemporal Variance-Guided Filtering", 2017). A face takes only those in its own plane, since light changes
/// fastest towards and away from a surface.
fn smoothed(all: &[Sighting], own: usize, neighbours: &[Option<u32>; 6]) -> Sighting {
    let (own, mut mean) = (&all[own], all[own]);
    for (side, other) in neighbours.iter().enumerate().filter_map(|(side, &other)| Some((side, &all[other? as usize])))
    {
        for face in (0..6).filter(|face| face % 3 != side % 3) {
            let difference = other.cube.0[face] - own.cube.0[face];
            let allowance = NOISE_ALLOWANCE * (own.noise[face] + other.noise[face]) + 1e-30;
            let weight = allowance / (allowance + Vec3::from(difference).dot(LUMINANCE).powi(2)) / 5.0;
            mean.cube.0[face] += difference * weight;
            mean.noise[face] += (other.noise[face] * weight - own.noise[face]) * weight;
        }
    }
    mean
}

struct Emitter {
    triangle: Triangle,
    emission: Vec3,
    /// Of this one and all before it.
    power: f32,
}

/// The triangles that glow. Rays are aimed at them, since a small bright one would be met too seldom.
struct Emitters {
    all: Vec<Emitter>,
}

impl Emitters {
    fn new(world: &World, shown: Shown) -> Self {
        let glows = |group: u32| world.groups[group as usize].look.emissive != Vec3::ZERO;
        let groups = (0..).zip(&world.groups).filter(|&(group, _)| glows(group));
        let (mut all, mut power) = (Vec::new(), 0.0);
        if (1..=MAX_EMITTERS).contains(&groups.map(|(_, group)| group.triangles).sum()) {
            for placed in shown.placed_where(|_| true) {
                let batches = placed.mesh.forest.batches().iter().filter(|batch| glows(batch.material));
                for index in batches.flat_map(|batch| batch.triangles.clone()) {
                    let triangle = placed.triangle(placed.mesh.forest.triangles()[index as usize]);
                    let emission = world.paint(placed, index).emission;
                    let own = f64::from(emission.dot(LUMINANCE)) * triangle.area();
                    power += own;
                    all.extend((own > 0.0).then_some(Emitter { triangle, emission, power: power as f32 }));
                }
            }
        }
        Self { all }
    }

    fn power(&self) -> f32 {
        self.all.last().map_or(1.0, |last| last.power)
    }

    /// By power, for a `share` from 0 to 1.
    fn pick(&self, share: f32) -> &Emitter {
        let index = self.all.partition_point(|emitter| emitter.power < share * self.power());
        &self.all[index.min(self.all.len() - 1)]
    }
}
