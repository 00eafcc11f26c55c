//! What a player can walk to: a flood fill that moves the window's own body over the floors.
//!
//! The fill's grid is much finer than that of the audit's spots. Each cell keeps the place where a walker really came
//! to rest in it, and not its centre, so a door need not line up with the grid.

use super::options::{AuditError, AuditProgress, Phase};
use crate::geometry::{Aabb, Ray};
use crate::level::{Coordinates, Up};
use crate::slim::par_map;
use crate::survey::Body;
use crate::world::Shown;
use glam::{DVec2, IVec2, Vec2, Vec3, Vec3Swizzles};
use std::collections::HashMap;

/// A walk that would need more strides than this takes longer ones, which bounds the cost on a vast level.
const MAX_STRIDES: f32 = 16.0;
/// How many ledges a fall may glance off.
const MAX_LEDGES: usize = 4;
/// The side of a cell, in eye heights. It is just under a body's width, so a walker who heads for a cell in a doorway
/// slides through.
const CELL: f64 = 1.0 / 3.0;
/// After this many cells, the rest of the level is filled on a coarser grid.
const MAX_CELLS: usize = 250_000;
const SIDES: [IVec2; 4] = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];

/// A square grid on the ground, in the level's x and z. Its points lie at multiples of the spacing in the file's own
/// coordinates, so that no edit to the level moves them.
#[derive(Clone, Copy, Debug)]
pub(super) struct GroundGrid {
    pub spacing: f64,
    /// From the last grid point before the level's origin to that origin.
    offset: DVec2,
}

impl GroundGrid {
    pub fn new(Coordinates { origin, up }: Coordinates, spacing: f64) -> Self {
        let origin = DVec2::new(origin.x, if up == Up::Y { origin.z } else { -origin.y });
        Self { spacing, offset: origin.rem_euclid(DVec2::splat(spacing)) }
    }

    pub fn point(&self, cell: IVec2) -> Vec2 {
        (cell.as_dvec2() * self.spacing - self.offset).as_vec2()
    }

    /// The cell whose grid point is nearest.
    pub fn cell(&self, place: Vec2) -> IVec2 {
        ((place.as_dvec2() + self.offset) / self.spacing).round().as_ivec2()
    }

    pub fn cell_area(&self) -> f64 {
        self.spacing * self.spacing
    }

    /// The least multiple of `step` at which `area` has about `most` points or fewer.
    pub fn spacing_for(area: f64, step: f64, most: usize) -> f64 {
        step * ((area / most as f64).sqrt() / step).ceil().max(1.0)
    }
}

/// Moves a person through a level by the window's rules, but with no clock: a climb or a fall is over at once.
#[derive(Clone, Copy)]
pub(crate) struct WalkRules<'a> {
    pub shown: Shown<'a>,
    pub eye_height: f32,
}

impl WalkRules<'_> {
    /// How far it is to the first thing in the way.
    pub fn clearance(&self, origin: Vec3, direction: Vec3, max_distance: f32) -> Option<f32> {
        self.shown.cast(&Ray { origin, direction }, max_distance, usize::MAX, |_| true).map(|hit| hit.distance)
    }

    pub fn has_room(&self, eye: Vec3) -> bool {
        let mut body = Body::new(self.eye_height);
        body.gather(self.shown, eye);
        body.fits(eye)
    }

    /// Drops a person from here to the ground, and returns where the eyes end up.
    pub fn landing(&self, eye: Vec3) -> Option<Vec3> {
        self.settle(&mut Body::new(self.eye_height), self.dropped(eye)?)
    }

    /// Heads for `goal`, sliding along whatever is in the way, and returns where the eyes end up.
    pub fn walk(&self, mut eye: Vec3, goal: Vec2) -> Vec3 {
        let (mut body, distance) = (Body::new(self.eye_height), eye.xz().distance(goal));
        let safe_stride = Body::LONGEST_STRIDE * self.eye_height;
        let stride = safe_stride.max(distance / MAX_STRIDES);
        // Sliding round a door frame takes more strides than the straight way.
        for _ in 0..2 * (distance / stride) as usize + 3 {
            let step = (goal - eye.xz()).clamp_length_max(stride).extend(0.0).xzy();
            let has_arrived = step.length() < 0.01 * safe_stride;
            if has_arrived || (stride > safe_stride && self.clearance(eye, step, 1.0).is_some()) {
                break;
            }
            match self.settle(&mut body, eye + step) {
                Some(next) if next.distance(eye) > 0.05 * step.length() => eye = next,
                _ => break,
            }
        }
        eye
    }

    /// Pushes the body out of walls and stands it on the ground. `None` if the step is too high, or there is no room or
    /// no ground.
    fn settle(&self, body: &mut Body, mut eye: Vec3) -> Option<Vec3> {
        for _ in 0..MAX_LEDGES {
            body.gather(self.shown, eye);
            eye += body.push_out(eye);
            let Some(rise) = body.ground(eye) else {
                eye = self.dropped(eye)?;
                continue;
            };
            eye.y += rise;
            body.gather(self.shown, eye);
            return (rise <= Body::HIGHEST_STEP * self.eye_height && body.fits(eye)).then_some(eye);
        }
        None
    }

    /// One eye height above the first surface below.
    fn dropped(&self, eye: Vec3) -> Option<Vec3> {
        Some(eye + Vec3::Y * (self.eye_height - self.clearance(eye, Vec3::NEG_Y, f32::INFINITY)?))
    }
}

/// The floor that can be walked to.
pub(super) struct Reachable {
    /// The finest first.
    fills: Vec<FillGrid>,
}

/// The part of the flood fill that was done at one cell size.
struct FillGrid {
    grid: GroundGrid,
    /// For each cell, one eye position on each storey that was reached.
    cells: HashMap<IVec2, Vec<Vec3>>,
    count: usize,
    /// Eyes that are closer than this in height are on the same storey.
    storey: f32,
}

impl Reachable {
    /// Fills outward from the eye positions in `frontier`. `floor_area` is that of the whole level, reachable or not.
    pub fn flood_fill(
        rules: &WalkRules,
        coordinates: Coordinates,
        mut frontier: Vec<Vec3>,
        floor_area: f64,
        progress: AuditProgress,
    ) -> Result<Self, AuditError> {
        let (mut fills, mut cell) = (Vec::new(), CELL * f64::from(rules.eye_height));
        while !frontier.is_empty() {
            let (grid, storey) = (GroundGrid::new(coordinates, cell), (0.5 * rules.eye_height).max(cell as f32));
            let mut fill = FillGrid { grid, cells: HashMap::new(), count: 0, storey };
            frontier.retain(|&eye| fill.insert(eye));
            while !frontier.is_empty() && fill.count < MAX_CELLS {
                frontier = fill.advance(rules, &frontier);
                let share = (fill.area() / floor_area).max(fill.count as f64 / MAX_CELLS as f64);
                progress.report(Phase::Walk, share as f32)?;
            }
            fills.push(fill);
            cell = GroundGrid::spacing_for(floor_area, 2.0 * cell, MAX_CELLS);
        }
        Ok(Self { fills })
    }

    pub fn area(&self) -> f64 {
        self.fills.iter().map(FillGrid::area).fold(0.0, f64::max)
    }

    /// A box round every floor that was reached.
    pub fn region(&self, eye_height: f32) -> Aabb {
        self.fills.iter().fold(Aabb::EMPTY, |region, fill| {
            let eyes = Aabb::around(fill.cells.values().flatten().copied());
            let margin = 2.0 * (fill.grid.spacing as f32 + eye_height);
            region.union(&Aabb { min: eyes.min - margin, max: eyes.max + margin })
        })
    }

    /// Whether a walker from this cell or a neighbouring one can get to exactly this place.
    pub fn includes(&self, rules: &WalkRules, eye: Vec3) -> bool {
        let arrives = |from: &Vec3| {
            let miss = (rules.walk(*from, eye.xz()) - eye) / rules.eye_height;
            miss.xz().length() < 0.1 && miss.y.abs() < 0.5
        };
        self.fills.iter().any(|fill| {
            let cells =
                [IVec2::ZERO].into_iter().chain(SIDES).map(|side| fill.grid.cell(eye.xz()).saturating_add(side));
            cells.flat_map(|cell| fill.near(cell, eye.y, 2.0 * fill.storey)).any(arrives)
        })
    }
}

impl FillGrid {
    fn area(&self) -> f64 {
        self.count as f64 * self.grid.cell_area()
    }

    fn near(&self, cell: IVec2, height: f32, within: f32) -> impl Iterator<Item = &Vec3> {
        self.cells.get(&cell).into_iter().flatten().filter(move |eye| (eye.y - height).abs() <= within)
    }

    fn has(&self, cell: IVec2, height: f32) -> bool {
        self.near(cell, height, self.storey).next().is_some()
    }

    /// Returns whether the walker is the first on that storey of its cell.
    fn insert(&mut self, eye: Vec3) -> bool {
        let cell = self.grid.cell(eye.xz());
        let is_new = eye.is_finite() && !self.has(cell, eye.y);
        if is_new {
            self.cells.entry(cell).or_default().push(eye);
            self.count += 1;
        }
        is_new
    }

    /// One wave of the fill; returns the next frontier. The walks run in parallel, but claim their cells in a fixed
    /// order, so the result does not depend on the threads.
    fn advance(&mut self, rules: &WalkRules, frontier: &[Vec3]) -> Vec<Vec3> {
        let set_out = |&eye: &Vec3| {
            let goals = SIDES.map(|side| self.grid.cell(eye.xz()).saturating_add(side));
            goals.map(|goal| (!self.has(goal, eye.y)).then(|| rules.walk(eye, self.grid.point(goal))))
        };
        let ends: Vec<[Option<Vec3>; 4]> = par_map(frontier.iter(), set_out);
        ends.into_iter().flatten().flatten().filter(|&eye| self.insert(eye)).collect()
    }
}
