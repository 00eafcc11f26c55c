//! What an audit has missed: the floor that it did not reach, and why it never drew a thing.

use super::walking::{GroundGrid, WalkRules};
use crate::geometry::{Aabb, Ray};
use crate::level::Coordinates;
use crate::slim::par_map;
use glam::{IVec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};
use std::collections::HashMap;

/// A thing has been visited only if a spot is within about this many eye heights of it, on the plan.
const NEAR: f32 = 4.0;
/// Much of the floor is missed if this share of all but the roofs is, or this share of all.
const MUCH_INDOORS: f64 = 0.25;
const MUCH: f64 = 2.0 / 3.0;

/// Why no view drew a thing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Unseen {
    /// The audit stood beside it.
    Hidden,
    /// It may well show from where the audit did not stand.
    NotReached,
}

impl Unseen {
    pub fn words(self) -> &'static str {
        match self {
            Self::Hidden => "hidden",
            Self::NotReached => "not reached",
        }
    }
}

/// The area of the floors that have room to stand, in the level's units squared.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct FloorArea {
    pub reached: f64,
    pub unreached: f64,
    /// The part of `unreached` that is under a ceiling, and so is no roof.
    pub unreached_indoors: f64,
    /// Where much is missed: an eye from which a saved view would bring in the largest part of that.
    pub add_view: Option<[f64; 3]>,
}

impl FloorArea {
    /// `missed` has an eye for each point of the grid that the walk did not get to.
    pub(super) fn new(
        rules: &WalkRules,
        coordinates: Coordinates,
        reached: f64,
        missed: &[Vec3],
        grid: &GroundGrid,
    ) -> Self {
        // Whether the ceiling faces down. Under the back of a face is the inside of a wall, more likely than a room.
        let ceiling = |&eye: &Vec3| {
            let hit =
                rules.shown.cast(&Ray { origin: eye, direction: Vec3::Y }, f32::INFINITY, usize::MAX, |_| true)?;
            Some((eye, rules.shown.triangle_at(&hit).scaled_normal().y < 0.0))
        };
        let indoors: Vec<(Vec3, bool)> = par_map(missed, ceiling).into_iter().flatten().collect();
        let [unreached, unreached_indoors] = [missed.len(), indoors.len()].map(|count| count as f64 * grid.cell_area());
        let is_much = unreached_indoors > MUCH_INDOORS * (reached + unreached_indoors)
            || unreached > MUCH * (reached + unreached);
        let rooms = Vec::from_iter(indoors.iter().filter(|&&(_, faces_down)| faces_down).map(|&(eye, _)| eye));
        let worth_adding = if rooms.is_empty() { missed } else { &rooms };
        let add_view = middle_of_largest_island(worth_adding, grid, rules.eye_height).filter(|_| is_much);
        Self { reached, unreached, unreached_indoors, add_view: add_view.map(|eye| coordinates.to_file(eye).into()) }
    }
}

fn by_cell(eyes: &[Vec3], cell: impl Fn(Vec3) -> IVec2) -> HashMap<IVec2, Vec<Vec3>> {
    let mut cells = HashMap::<IVec2, Vec<Vec3>>::new();
    eyes.iter().for_each(|&eye| cells.entry(cell(eye)).or_default().push(eye));
    cells
}

/// An island is the points that are neighbours on the grid, at about one height.
fn middle_of_largest_island(eyes: &[Vec3], grid: &GroundGrid, eye_height: f32) -> Option<Vec3> {
    let (mut left, mut largest) = (by_cell(eyes, |eye| grid.cell(eye.xz())), Vec::new());
    let mut take = |cell: IVec2, height: f32| {
        let is_level = |eye: &mut Vec3| (eye.y - height).abs() < 0.5 * eye_height;
        left.get_mut(&cell).map(|eyes| Vec::from_iter(eyes.extract_if(.., is_level))).unwrap_or_default()
    };
    for first in eyes {
        let (mut island, mut next) = (take(grid.cell(first.xz()), first.y), 0);
        while let Some(&eye) = island.get(next) {
            let sides = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];
            island.extend(sides.into_iter().flat_map(|side| take(grid.cell(eye.xz()).saturating_add(side), eye.y)));
            next += 1;
        }
        largest = std::cmp::max_by_key(island, largest, Vec::len);
    }
    let middle = largest.iter().sum::<Vec3>() / largest.len() as f32;
    largest.into_iter().min_by(|a, b| a.distance(middle).total_cmp(&b.distance(middle)))
}

/// Where the audit stood, and where it could have.
pub(super) struct Visits {
    eye_height: f32,
    spots: HashMap<IVec2, Vec<Vec3>>,
    missed: HashMap<IVec2, Vec<Vec3>>,
}

impl Visits {
    pub fn new(eye_height: f32, spots: &[Vec3], missed: &[Vec3]) -> Self {
        let [spots, missed] = [spots, missed].map(|eyes| by_cell(eyes, |eye| Self::cell(eye, eye_height)));
        Self { eye_height, spots, missed }
    }

    fn cell(point: Vec3, eye_height: f32) -> IVec2 {
        (point.xz() / (NEAR * eye_height)).floor().as_ivec2()
    }

    /// Whether a spot is near a box, and nearer than any floor that was missed.
    pub fn includes(&self, bounds: &Aabb) -> bool {
        // Distances are to a person's waist, so that a thing on a floor belongs to that storey.
        let point = bounds.center() + Vec3::Y * 0.5 * self.eye_height;
        let nearest = |eyes: &HashMap<IVec2, Vec<Vec3>>| {
            let cells = (0..9).map(|n| Self::cell(point, self.eye_height).saturating_add(IVec2::new(n % 3, n / 3) - 1));
            let near = cells.filter_map(|cell| eyes.get(&cell)).flatten();
            near.map(|eye| eye.distance_squared(point)).fold(f32::INFINITY, f32::min)
        };
        let spot = nearest(&self.spots);
        spot.is_finite() && spot < nearest(&self.missed)
    }
}
