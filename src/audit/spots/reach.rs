//! What can be walked to: a flood fill over a lattice that is much finer than the spots.
//!
//! A walker is kept wherever in a cell the walls let it stand, so a door need not line up with the lattice.

use super::grid::Grid;
use super::stroll::Terrain;
use crate::audit::progress::{AuditProgress, Cancelled, Phase};
use crate::geometry::Aabb;
use crate::level::Coordinates;
use glam::{IVec2, Vec3, Vec3Swizzles};
use rayon::prelude::*;
use std::collections::HashMap;

/// In eye heights. It is just under a body's width, so one who heads for a cell in a doorway slides in.
const CELL: f64 = 1.0 / 3.0;
/// After this many cells, the rest of the level gets a coarser lattice.
const MOST_CELLS: usize = 250_000;
const SIDES: [IVec2; 4] = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];

pub(super) struct Reach {
    /// The finest first.
    lattices: Vec<Lattice>,
}

struct Lattice {
    grid: Grid,
    /// The eyes of a walker on each storey of a cell.
    cells: HashMap<IVec2, Vec<Vec3>>,
    count: usize,
    /// Eyes that are closer than this in height are on the same storey.
    storey: f32,
}

impl Reach {
    /// `floor_area` is that of the whole level, reachable or not.
    pub fn spread(
        terrain: &Terrain,
        coordinates: Coordinates,
        mut frontier: Vec<Vec3>,
        floor_area: f64,
        progress: AuditProgress,
    ) -> Result<Self, Cancelled> {
        let (mut lattices, mut cell) = (Vec::new(), CELL * f64::from(terrain.eye_height));
        while !frontier.is_empty() {
            let (grid, storey) = (Grid::new(coordinates, cell), (0.5 * terrain.eye_height).max(cell as f32));
            let mut lattice = Lattice { grid, cells: HashMap::new(), count: 0, storey };
            frontier.retain(|&eye| lattice.insert(eye));
            while !frontier.is_empty() && lattice.count < MOST_CELLS {
                frontier = lattice.advance(terrain, &frontier);
                let share = (lattice.area() / floor_area).max(lattice.count as f64 / MOST_CELLS as f64);
                progress.tell(Phase::Walk, share as f32)?;
            }
            lattices.push(lattice);
            cell = Grid::spacing_for(floor_area, 2.0 * cell, MOST_CELLS);
        }
        Ok(Self { lattices })
    }

    pub fn area(&self) -> f64 {
        self.lattices.iter().map(Lattice::area).fold(0.0, f64::max)
    }

    /// A box round every floor that was reached.
    pub fn region(&self, eye_height: f32) -> Aabb {
        self.lattices.iter().fold(Aabb::EMPTY, |region, lattice| {
            let eyes = Aabb::around(lattice.cells.values().flatten().copied());
            let margin = 2.0 * (lattice.grid.spacing as f32 + eye_height);
            region.union(&Aabb { min: eyes.min - margin, max: eyes.max + margin })
        })
    }

    /// Whether a walker from a cell nearby gets to just this place.
    pub fn includes(&self, terrain: &Terrain, eye: Vec3) -> bool {
        let arrives = |from: &Vec3| {
            let miss = (terrain.stroll(*from, eye.xz()) - eye) / terrain.eye_height;
            miss.xz().length() < 0.1 && miss.y.abs() < 0.5
        };
        self.lattices.iter().any(|lattice| {
            let cells =
                [IVec2::ZERO].into_iter().chain(SIDES).map(|side| lattice.grid.cell(eye.xz()).saturating_add(side));
            cells.flat_map(|cell| lattice.near(cell, eye.y, 2.0 * lattice.storey)).any(arrives)
        })
    }
}

impl Lattice {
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

    /// One wave of the fill. Its walkers set out together and claim their cells in order, whatever the threads.
    fn advance(&mut self, terrain: &Terrain, frontier: &[Vec3]) -> Vec<Vec3> {
        let set_out = |&eye: &Vec3| {
            let goals = SIDES.map(|side| self.grid.cell(eye.xz()).saturating_add(side));
            goals.map(|goal| (!self.has(goal, eye.y)).then(|| terrain.stroll(eye, self.grid.point(goal))))
        };
        let ends: Vec<[Option<Vec3>; 4]> = frontier.par_iter().map(set_out).collect();
        ends.into_iter().flatten().flatten().filter(|&eye| self.insert(eye)).collect()
    }
}
