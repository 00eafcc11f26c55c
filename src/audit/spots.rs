//! Where an audit looks from: the points of a grid where a player can stand, with eight views from each.

use super::coverage::{FloorArea, Visits};
use super::options::{AuditError, AuditOptions, AuditProgress};
use super::walking::{GroundGrid, Reachable, WalkRules};
use crate::camera::Pose;
use crate::geometry::{Aabb, Triangle};
use crate::level::{Bookmark, widen};
use crate::slim::{SlimSort, par_map};
use crate::survey::{Survey, SurveyOptions};
use crate::tree::TreeKind;
use crate::world::{Shown, World};
use glam::{IVec2, Quat, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// The default spacing leaves about this many spots, which take half a minute on two cores. A level of over a million
/// triangles gets fewer, since each of its views takes longer.
const USUAL_MOST_SPOTS: f64 = 1000.0;
/// The whole level's floor is measured at this many points or fewer.
const MAX_SURVEYED: usize = 50_000;
/// More grid points than this would take days, so the spacing must be a mistake.
const MAX_GRID_POINTS: f64 = 2e7;
/// The eight directions as x and z, anticlockwise from −Z. Whole numbers keep the targets on the grid.
const BEARINGS: [[f32; 2]; 8] =
    [[0.0, -1.0], [-1.0, -1.0], [-1.0, 0.0], [-1.0, 1.0], [0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [1.0, -1.0]];
/// How far the views from outside a level with no floor look up or down, in radians.
const PITCHES: [f32; 3] = [-0.7, 0.0, 0.7];
/// A camera up to this many eye heights above a standing person's eyes still counts as being on that floor.
const HIGHEST_HOVER: f32 = 1.5;
/// Anything more eye heights than this above a camera may be a sky box, and not a ceiling.
const HIGHEST_CEILING: f32 = 16.0;
/// How many places the walk starts from when no view is on a floor.
const STARTS_ON_THE_GROUND: usize = 16;
/// The cosine of the steepest slope that counts as a floor.
const MIN_FLATNESS: f32 = 0.7;
/// The most grid rows that are scanned for one triangle. A sliver that ends at a stray vertex could span billions.
const MAX_ROWS: usize = 1 << 16;

/// Where the spots are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SpotPlacement {
    Reachable,
    Everywhere,
    /// On all sides of a level that has no floor, each with one view of it.
    #[serde(rename = "round_about")]
    Outside,
}

pub(super) struct Spots {
    pub placement: SpotPlacement,
    pub spacing: f64,
    pub floor: FloorArea,
    pub visits: Visits,
    /// All of the first spot's views, then all of the second's, and so on.
    pub views: Vec<Bookmark>,
    pub views_per_spot: usize,
}

pub(super) fn find(world: &Arc<World>, options: &AuditOptions, progress: AuditProgress) -> Result<Spots, AuditError> {
    let AuditOptions { eye_height, camera, everywhere, .. } = *options;
    let rules = &WalkRules { shown: world.shown(TreeKind::Abt), eye_height };
    let survey = Survey::new(world.clone(), SurveyOptions { eye_height: Some(eye_height), aspect: camera.aspect() });
    let (whole, step) = (world.extent.bounds, widen(eye_height));

    // A coarse grid over the whole level tells where to start walking, and how much floor the walk missed.
    let flat = flat_area(rules.shown, &whole);
    let coarse = GroundGrid::new(world.coordinates, GroundGrid::spacing_for(flat, step, MAX_SURVEYED));
    let floors = standing(rules, &coarse, &whole, &|point| point.faces_up);
    let starts = starts(rules, &world.extent.core, &options.views, || survey.first_look(camera.fov), &floors);
    let reachable = Reachable::flood_fill(rules, world.coordinates, starts, flat, progress)?;
    let missed = par_map(&floors, |floor| Some(floor.eye).filter(|&eye| !reachable.includes(rules, eye)));
    let missed: Vec<Vec3> = missed.into_iter().flatten().collect();
    let mut floor = FloorArea::new(rules, world.coordinates, reachable.area(), &missed, &coarse);

    let (area, region) = if everywhere {
        (reachable.area() + floor.unreached, whole)
    } else {
        (reachable.area(), reachable.region(eye_height))
    };
    let most_spots = USUAL_MOST_SPOTS / (world.triangle_count() as f64 / 1e6).sqrt().max(1.0);
    let spacing = options.spacing.unwrap_or_else(|| GroundGrid::spacing_for(area, step, most_spots as usize));
    let grid = GroundGrid::new(world.coordinates, spacing);
    if flat_area(rules.shown, &region) / grid.cell_area() > MAX_GRID_POINTS {
        return Err(AuditError::TooFine(spacing));
    }
    let is_wanted = |point: &FloorPoint| (everywhere && point.faces_up) || reachable.includes(rules, point.eye);
    let spots = standing(rules, &grid, &region, &is_wanted);
    if spots.is_empty() && options.spacing.is_some() && area > 4.0 * step * step {
        return Err(AuditError::TooWide(spacing));
    }
    floor.add_view.take_if(|_| everywhere || spots.is_empty());
    let eyes: Vec<Vec3> = spots.iter().map(|spot| spot.eye).collect();
    let visits = Visits::new(eye_height, &eyes, if everywhere { &[] } else { &missed });
    if spots.is_empty() {
        let views = views_from_outside(world, &survey, camera.fov);
        return Ok(Spots { placement: SpotPlacement::Outside, spacing, floor, visits, views, views_per_spot: 1 });
    }
    let placement = if everywhere { SpotPlacement::Everywhere } else { SpotPlacement::Reachable };
    let views = spots.iter().flat_map(|spot| views_from(world, &grid, spot)).collect();
    Ok(Spots { placement, spacing, floor, visits, views, views_per_spot: BEARINGS.len() })
}

/// The wanted floor points that have room for a body.
fn standing(
    rules: &WalkRules,
    grid: &GroundGrid,
    region: &Aabb,
    is_wanted: &(dyn Fn(&FloorPoint) -> bool + Sync),
) -> Vec<FloorPoint> {
    let keep = |point| Some(point).filter(|point| is_wanted(point) && rules.has_room(point.eye));
    par_map(floor_points(rules, grid, region), keep).into_iter().flatten().collect()
}

/// In the file's coordinates, so that `render` gets exactly the same view from the same numbers.
fn views_from(world: &World, grid: &GroundGrid, spot: &FloorPoint) -> [Bookmark; 8] {
    let eye = world.coordinates.to_file(spot.eye);
    BEARINGS.map(|[x, z]| {
        let ahead = world.coordinates.up.to_file(Vec3::new(x, 0.0, z)).as_dvec3() * grid.spacing;
        Bookmark { name: String::new(), eye, target: (eye + ahead).map(tidy), ..Bookmark::default() }
    })
}

/// Rounds away the noise in the last digits of a sum, so that 5.1000000000000005 prints as 5.1.
fn tidy(value: f64) -> f64 {
    format!("{value:.12e}").parse().unwrap_or(value)
}

fn views_from_outside(world: &World, survey: &Survey, fov_degrees: f32) -> Vec<Bookmark> {
    let directions = PITCHES.into_iter().flat_map(|pitch| {
        BEARINGS.map(|[x, z]| {
            let level = Vec3::new(x, 0.0, z).normalize();
            Quat::from_axis_angle(level.cross(Vec3::Y), pitch) * level
        })
    });
    directions.map(|direction| world.view_of(String::new(), &survey.framed(direction, fov_degrees))).collect()
}

/// Where the walk starts: under the saved views, or else under the first look, or else on the lower ground. A view from
/// the air must not put the start on a roof. `floors` are places with room to stand.
fn starts(
    rules: &WalkRules,
    core: &Aabb,
    views: &[Pose],
    first_look: impl FnOnce() -> Pose,
    floors: &[FloorPoint],
) -> Vec<Vec3> {
    let is_low = |eye: &Vec3| eye.y - rules.eye_height <= core.center().y;
    let mut starts: Vec<Vec3> = views.iter().filter_map(|view| grounded(rules, view.eye)).collect();
    if starts.is_empty() {
        starts.extend(views.iter().filter_map(|view| rules.landing(view.eye)).filter(is_low));
    }
    if starts.is_empty() {
        starts.extend(grounded(rules, first_look().eye));
    }
    if starts.is_empty() {
        // On a wide, flat level any height may be ground. On a tall one, such as a statue, only the lower half is.
        let is_landscape = core.size().y * 2.0 < core.size().x.max(core.size().z);
        starts = ground(floors.iter().map(|floor| floor.eye).filter(|eye| is_landscape || is_low(eye)).collect());
    }
    starts
}

/// Where someone stands who is dropped from `eye`, provided that it is near a floor or indoors.
fn grounded(rules: &WalkRules, eye: Vec3) -> Option<Vec3> {
    let is_indoors = || rules.clearance(eye, Vec3::Y, HIGHEST_CEILING * rules.eye_height).is_some();
    rules.landing(eye).filter(|landing| eye.y - landing.y < HIGHEST_HOVER * rules.eye_height || is_indoors())
}

/// Places spread over the lower half of a town or a landscape.
fn ground(mut eyes: Vec<Vec3>) -> Vec<Vec3> {
    eyes.slim_sort_by(|a, b| a.y.total_cmp(&b.y));
    eyes.truncate(eyes.len().div_ceil(2));
    let gap = eyes.len().div_ceil(STARTS_ON_THE_GROUND).max(1);
    eyes.into_iter().skip(gap / 2).step_by(gap).collect()
}

/// A point of the grid on a floor. There may be no room to stand on it.
#[derive(Clone, Copy, Debug)]
struct FloorPoint {
    cell: IVec2,
    eye: Vec3,
    /// If not, this is the back of a ceiling, or a floor that is wound the wrong way.
    faces_up: bool,
}

/// The area of the flat triangles within `region`. It bounds the work of [`floor_points`].
fn flat_area(shown: Shown, region: &Aabb) -> f64 {
    let most = region.size().xz().as_dvec2().element_product();
    shown.sum(region, |triangle| if is_flat_in(&triangle, region) { triangle.area().min(most) } else { 0.0 })
}

/// The floors at the grid's points, on every storey, sorted by row, column and height.
fn floor_points(rules: &WalkRules, grid: &GroundGrid, region: &Aabb) -> Vec<FloorPoint> {
    let &WalkRules { shown, eye_height } = rules;
    // On a wide grid, most boxes lie between its points.
    let has_point = |bounds: &Aabb| {
        let (min, max) = (bounds.min.max(region.min).xz(), bounds.max.min(region.max).xz());
        let (nearest, slack) = (grid.point(grid.cell(min.midpoint(max))), 1e-5 * min.abs().max(max.abs()));
        bounds.overlaps(region) && nearest.cmpge(min - slack).all() && nearest.cmple(max + slack).all()
    };
    let batches = shown
        .placed_where(has_point)
        .flat_map(|placed| placed.batches_where(has_point).map(move |batch| (placed, batch)));
    let in_batch = |(placed, batch)| {
        let mut found = Vec::new();
        let flat = shown.triangles_in(placed, batch).filter(|triangle| is_flat_in(triangle, region));
        flat.for_each(|triangle| scan(&triangle, grid, region, eye_height, &mut found));
        found
    };
    let mut found: Vec<FloorPoint> =
        par_map(batches, |batch| Vec::from_iter(in_batch(batch))).into_iter().flatten().collect();
    found.slim_sort_by(|a, b| (a.cell.y, a.cell.x).cmp(&(b.cell.y, b.cell.x)).then(a.eye.y.total_cmp(&b.eye.y)));
    // Surfaces close above one another, such as a ceiling, a floor and its carpet, count once, as the uppermost.
    found.dedup_by(|upper, lower| {
        let is_same = upper.cell == lower.cell && upper.eye.y - lower.eye.y < 0.5 * eye_height;
        if is_same {
            *lower = FloorPoint { faces_up: upper.faces_up || lower.faces_up, ..*upper };
        }
        is_same
    });
    found
}

fn is_flat_in(triangle: &Triangle, region: &Aabb) -> bool {
    triangle.bounds().overlaps(region) && triangle.scaled_normal().normalize_or_zero().y.abs() > MIN_FLATNESS
}

/// Rasterises a triangle from above, and adds the grid points that it covers.
fn scan(triangle: &Triangle, grid: &GroundGrid, region: &Aabb, eye_height: f32, found: &mut Vec<FloorPoint>) {
    let cell_of = |point: Vec3| grid.cell(point.max(region.min).min(region.max).xz());
    let (bounds, faces_up) = (triangle.bounds(), triangle.scaled_normal().y > 0.0);
    for row in (cell_of(bounds.min).y..=cell_of(bounds.max).y).take(MAX_ROWS) {
        let Some([a, b]) = triangle.section(2, grid.point(IVec2::new(0, row)).y) else { continue };
        let [left, right] = if a.x < b.x { [a, b] } else { [b, a] };
        // Neighbouring triangles overlap slightly, so that no point slips through their common edge.
        let overlap = 1e-6 * left.x.abs().max(right.x.abs());
        for cell in (cell_of(left).x..=cell_of(right).x).map(|column| IVec2::new(column, row)) {
            let point = grid.point(cell);
            if (left.x - overlap..=right.x + overlap).contains(&point.x) {
                let along = ((point.x - left.x) / (right.x - left.x).max(f32::MIN_POSITIVE)).clamp(0.0, 1.0);
                let floor = left.y + (right.y - left.y) * along;
                found.push(FloorPoint { cell, eye: Vec3::new(point.x, floor + eye_height, point.y), faces_up });
            }
        }
    }
}
