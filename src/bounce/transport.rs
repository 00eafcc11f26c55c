//! What light does along a ray: the sky that it ends in, or the surface that it strikes and the lights that reach that.
//! Every surface scatters like matt paint of its base colour.

use crate::geometry::{Aabb, Ray};
use crate::lights::{Arrival, FrameLight};
use crate::tree::{Hit, TreeKind};
use crate::visibility::Surface;
use crate::world::{LUMINANCE, Paint, Surroundings, World};
use fastrand::Rng;
use glam::{UVec3, Vec2, Vec3};
use std::f32::consts::TAU;

/// Of the lights that may reach a point, at most this many are looked at for one ray. They stand for the rest.
const MAX_CANDIDATES: usize = 24;
/// The cells that list those lights: at most this many a side, and this many entries in all.
const MAX_CELLS: u32 = 32;
const MAX_ENTRIES: usize = 1 << 20;
/// Several times what a ray needs in the world's own trees.
const MAX_TESTS_PER_RAY: usize = 1 << 15;

#[derive(Clone, Copy)]
pub(crate) struct RayHit {
    pub distance: f32,
    pub placement: Option<u32>,
    /// In the order of the world's ABTs.
    pub triangle: u32,
    pub is_solid: bool,
}

impl RayHit {
    /// Whether the ray goes on: through a hole, or by a chance that is the same for the same point.
    pub(super) fn lets_through(&self, world: &World, point: Vec3) -> bool {
        let placed = world.trees(TreeKind::Abt).placed(self.placement);
        let seed = point.to_array().iter().fold(0, |seed, value| seed << 21 ^ u64::from(value.to_bits()));
        world.has_hole(placed, self.triangle, point)
            || Rng::with_seed(seed).f32() >= world.paint(placed, self.triangle).opacity
    }
}

pub(crate) trait Rays: Sync {
    fn first_hit(&self, ray: &Ray, limit: f32) -> Option<RayHit>;

    fn is_clear(&self, ray: &Ray, limit: f32) -> bool {
        self.first_hit(ray, limit).is_none()
    }
}

/// The plain way, for a few rays.
impl Rays for World {
    fn first_hit(&self, ray: &Ray, limit: f32) -> Option<RayHit> {
        let met = |hit: &Hit| RayHit {
            distance: hit.distance,
            placement: hit.placement,
            triangle: hit.triangle,
            is_solid: self.surfaces[hit.material as usize] == Surface::Solid,
        };
        let stops = |hit: &Hit| met(hit).is_solid || !met(hit).lets_through(self, ray.at(hit.distance));
        self.shown(TreeKind::Abt).cast(ray, limit, MAX_TESTS_PER_RAY, stops).as_ref().map(met)
    }
}

/// All that gives light, in the viewer's unit.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct LightSources {
    pub lights: Vec<FrameLight>,
    pub surroundings: Surroundings,
    /// A factor on emission.
    pub emission: f32,
}

/// Where a ray has struck.
#[derive(Clone, Copy)]
pub(crate) struct Strike {
    /// Just off the surface, on the ray's side.
    pub point: Vec3,
    pub normal: Vec3,
    pub paint: Paint,
    /// The share of the light on it that goes on.
    pub bounced: Vec3,
}

pub(crate) struct Transport<'a, R> {
    pub world: &'a World,
    pub rays: &'a R,
    pub sources: &'a LightSources,
    /// The lights that may reach each cell of `bounds`. Those at its sides also serve all that lies beyond.
    cells: Vec<Vec<u32>>,
    side: u32,
    bounds: Aabb,
}

impl<'a, R: Rays> Transport<'a, R> {
    pub fn new(world: &'a World, rays: &'a R, sources: &'a LightSources) -> Self {
        let mut all = Self { world, rays, sources, cells: Vec::new(), side: MAX_CELLS, bounds: world.extent.lit() };
        let cells_of = |all: &Self, light: &FrameLight| {
            let Aabb { min, max } = light.volume.bounds();
            [all.cell_at(min), all.cell_at(max) + 1]
        };
        let entries = |all: &Self| {
            let spans = sources.lights.iter().map(|light| cells_of(all, light));
            spans.map(|[first, end]| (end - first).element_product() as usize).sum::<usize>()
        };
        while all.side > 1 && (sources.lights.len() < 4 || entries(&all) > MAX_ENTRIES) {
            all.side /= 2;
        }
        all.cells = vec![Vec::new(); all.side.pow(3) as usize];
        for (index, light) in (0..).zip(&sources.lights) {
            let [first, end] = cells_of(&all, light);
            for (z, y) in (first.z..end.z).flat_map(|z| (first.y..end.y).map(move |y| (z, y))) {
                let row = ((z * all.side + y) * all.side) as usize;
                all.cells[row..][first.x as usize..end.x as usize].iter_mut().for_each(|cell| cell.push(index));
            }
        }
        all
    }

    fn cell_at(&self, point: Vec3) -> UVec3 {
        ((point - self.bounds.min) / self.bounds.size() * self.side as f32).as_uvec3().min(UVec3::splat(self.side - 1))
    }

    pub fn strike(&self, ray: &Ray, hit: &RayHit) -> Strike {
        let placed = self.world.trees(TreeKind::Abt).placed(hit.placement);
        let triangle = placed.triangle(placed.mesh.forest.triangles()[hit.triangle as usize]);
        let normal = triangle.scaled_normal().normalize_or(-ray.direction);
        let normal = if normal.dot(ray.direction) > 0.0 { -normal } else { normal };
        // Some dozens of times what rounding can have moved it.
        let point = ray.at(hit.distance);
        let lift = 1e-5 * (point.abs().max_element() + hit.distance + triangle.bounds().size().max_element());
        let paint = self.world.paint(placed, hit.triangle);
        let bounced = paint.albedo * (self.sources.surroundings.max_albedo / paint.albedo.max_element()).min(1.0);
        Strike { point: point + normal * lift, normal, paint, bounced }
    }

    /// An estimate of the direct light on a point, from one light that is chosen by what it would give unshadowed.
    pub fn direct_light(&self, point: Vec3, normal: Vec3, random: &mut Rng) -> Vec3 {
        let (all, chosen) = self.choose_light(point, normal, random);
        let arrives = |(light, arrival): &(&FrameLight, Arrival)| {
            // What lies far outside the level casts no shadow in the picture either.
            let limit = arrival.distance.min(self.bounds.size().length());
            !light.casts_shadow || self.rays.is_clear(&Ray { origin: point, direction: arrival.toward }, limit)
        };
        chosen.filter(arrives).map_or(Vec3::ZERO, |(_, Arrival { color, .. })| color * (all / color.dot(LUMINANCE)))
    }

    /// The luminance of all the direct light on a point with no shadows, and one of the lights.
    pub fn choose_light(&self, point: Vec3, normal: Vec3, random: &mut Rng) -> (f32, Option<(&FrameLight, Arrival)>) {
        let cell = self.cell_at(point);
        let listed = &self.cells[((cell.z * self.side + cell.y) * self.side + cell.x) as usize];
        let stride = listed.len().div_ceil(MAX_CANDIDATES).max(1);
        let (mut all, mut chosen) = (0.0, None);
        for &index in listed.iter().skip(random.usize(..stride)).step_by(stride) {
            let light = &self.sources.lights[index as usize];
            let arrival = light.arrival_at(point);
            let luminance = arrival.color.dot(LUMINANCE) * normal.dot(arrival.toward);
            if luminance > 0.0 {
                all += luminance;
                if random.f32() * all <= luminance {
                    chosen = Some((light, arrival));
                }
            }
        }
        (all * stride as f32, chosen)
    }
}

/// The point of the unit sphere for a point of the unit square. Equal areas go to equal areas.
pub(crate) fn on_sphere(place: Vec2) -> Vec3 {
    let height = 1.0 - 2.0 * place.x;
    let around = Vec2::from_angle(TAU * place.y) * (1.0 - height * height).max(0.0).sqrt();
    Vec3::new(around.x, height, around.y)
}

/// Directions that are spread evenly over the sphere, along a Fibonacci spiral.
pub(crate) fn spread_directions(count: usize) -> impl Iterator<Item = Vec3> {
    (0..count).map(move |index| on_sphere(Vec2::new((index as f32 + 0.5) / count as f32, index as f32 * 0.618_034)))
}
