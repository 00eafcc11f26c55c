//! The spots of an audit, and the views from each.

use super::floors::{Foothold, flat_area, footholds};
use super::grid::Grid;
use super::reach::Reach;
use super::starts::starts;
use super::stroll::Terrain;
use crate::audit::AuditOptions;
use crate::audit::progress::{AuditProgress, Cancelled};
use crate::geometry::Aabb;
use crate::level::SavedView;
use crate::level::coordinates::widen;
use crate::survey::{Survey, SurveyOptions};
use crate::tree::TreeKind;
use crate::world::World;
use glam::{Quat, Vec3};
use rayon::prelude::*;
use serde::Serialize;
use std::sync::Arc;

/// About half a minute's worth on two cores. A level of over a million triangles has dearer views, and gets fewer.
const USUAL_MOST_SPOTS: f64 = 1000.0;
/// The whole level's floor is measured at this many points or fewer.
const MOST_SURVEYED: usize = 50_000;
/// More than this would take days, so the spacing must be a slip.
const MOST_GRID_POINTS: f64 = 2e7;
/// Along x and z, anticlockwise from −Z. Whole numbers keep the targets on the grid.
const BEARINGS: [[f32; 2]; 8] =
    [[0.0, -1.0], [-1.0, -1.0], [-1.0, 0.0], [-1.0, 1.0], [0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [1.0, -1.0]];
/// In radians, of the views round a level with no floor.
const PITCHES: [f32; 3] = [-0.7, 0.0, 0.7];

#[derive(Debug, thiserror::Error)]
pub enum SpotError {
    #[error("a spacing of {0} is far too fine for this level; give a wider --spacing")]
    TooFine(f64),
    #[error("no point of a grid with a spacing of {0} lies on its floors; give a finer --spacing")]
    TooWide(f64),
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

/// Where the spots are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Placement {
    Reachable,
    Everywhere,
    /// Outside a level with no floor, each with one view of it.
    RoundAbout,
}

/// In square units of the level, of floors with room to stand.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct FloorArea {
    pub reached: f64,
    pub unreached: f64,
    /// The part of `unreached` that is under a ceiling, and so is no roof.
    pub unreached_indoors: f64,
}

pub(in crate::audit) struct Spots {
    pub placement: Placement,
    pub spacing: f64,
    pub floor: FloorArea,
    /// Those of one spot after those of another.
    pub views: Vec<SavedView>,
    pub views_per_spot: usize,
}

pub(in crate::audit) fn find(
    world: &Arc<World>,
    options: &AuditOptions,
    progress: AuditProgress,
) -> Result<Spots, SpotError> {
    let AuditOptions { eye_height, camera, everywhere, .. } = *options;
    let terrain = &Terrain { scene: world.mesh(TreeKind::Abt).scene(&options.surfaces), eye_height };
    let survey = Survey::new(world.clone(), SurveyOptions { eye_height: Some(eye_height), aspect: camera.aspect() });
    let (whole, step) = (world.extent.bounds, widen(eye_height));

    let flat = flat_area(&terrain.scene, &whole);
    let coarse = Grid::new(world.coordinates, Grid::spacing_for(flat, step, MOST_SURVEYED));
    let floors = standing(terrain, &coarse, &whole, &|foothold| foothold.faces_up);
    let starts = starts(terrain, &world.extent.core, &options.views, || survey.first_look(camera.fov), &floors);
    let reach = Reach::spread(terrain, world.coordinates, starts, flat, progress)?;
    let floor = measure(terrain, &reach, &floors, &coarse);

    let (area, region) =
        if everywhere { (reach.area() + floor.unreached, whole) } else { (reach.area(), reach.region(eye_height)) };
    let most_spots = USUAL_MOST_SPOTS / (world.triangle_count() as f64 / 1e6).sqrt().max(1.0);
    let spacing = options.spacing.unwrap_or_else(|| Grid::spacing_for(area, step, most_spots as usize));
    let grid = Grid::new(world.coordinates, spacing);
    if flat_area(&terrain.scene, &region) / grid.cell_area() > MOST_GRID_POINTS {
        return Err(SpotError::TooFine(spacing));
    }
    let is_wanted = |foothold: &Foothold| (everywhere && foothold.faces_up) || reach.includes(terrain, foothold.eye);
    let spots = standing(terrain, &grid, &region, &is_wanted);
    if spots.is_empty() && options.spacing.is_some() && area > 4.0 * step * step {
        return Err(SpotError::TooWide(spacing));
    }
    if spots.is_empty() {
        let views = round_about(world, &survey, camera.fov);
        return Ok(Spots { placement: Placement::RoundAbout, spacing, floor, views, views_per_spot: 1 });
    }
    let placement = if everywhere { Placement::Everywhere } else { Placement::Reachable };
    let views = spots.iter().flat_map(|spot| views_from(world, &grid, spot)).collect();
    Ok(Spots { placement, spacing, floor, views, views_per_spot: BEARINGS.len() })
}

/// The wanted footholds that have room for a body.
fn standing(
    terrain: &Terrain,
    grid: &Grid,
    region: &Aabb,
    is_wanted: &(dyn Fn(&Foothold) -> bool + Sync),
) -> Vec<Foothold> {
    let all = footholds(terrain, grid, region).into_par_iter();
    all.filter(|foothold| is_wanted(foothold) && terrain.has_room(foothold.eye)).collect()
}

fn measure(terrain: &Terrain, reach: &Reach, floors: &[Foothold], grid: &Grid) -> FloorArea {
    let missed: Vec<&Foothold> = floors.par_iter().filter(|floor| !reach.includes(terrain, floor.eye)).collect();
    let indoors = missed.par_iter().filter(|floor| terrain.clearance(floor.eye, Vec3::Y, f32::INFINITY).is_some());
    FloorArea {
        reached: reach.area(),
        unreached: missed.len() as f64 * grid.cell_area(),
        unreached_indoors: indoors.count() as f64 * grid.cell_area(),
    }
}

/// In the file's coordinates, so that `render` gets just the same view from the same numbers.
fn views_from(world: &World, grid: &Grid, spot: &Foothold) -> [SavedView; 8] {
    let eye = world.coordinates.to_file(spot.eye);
    BEARINGS.map(|[x, z]| {
        let ahead = world.coordinates.up.to_file(Vec3::new(x, 0.0, z)).as_dvec3() * grid.spacing;
        SavedView { name: String::new(), eye, target: (eye + ahead).map(tidy) }
    })
}

/// Without the noise in the last digits of a sum: 5.1, and not 5.1000000000000005.
fn tidy(value: f64) -> f64 {
    format!("{value:.12e}").parse().unwrap_or(value)
}

fn round_about(world: &World, survey: &Survey, fov_degrees: f32) -> Vec<SavedView> {
    let directions = PITCHES.into_iter().flat_map(|pitch| {
        BEARINGS.map(|[x, z]| {
            let level = Vec3::new(x, 0.0, z).normalize();
            Quat::from_axis_angle(level.cross(Vec3::Y), pitch) * level
        })
    });
    directions.map(|direction| world.view_of(String::new(), &survey.framed(direction, fov_degrees))).collect()
}
