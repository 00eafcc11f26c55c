//! Where the walk starts. A view from the air must not put it on a roof. Lengths are in eye heights.

use super::floors::Foothold;
use super::stroll::Terrain;
use crate::camera::Pose;
use crate::geometry::Aabb;
use glam::Vec3;

/// A view this far above a standing person's eyes is still meant to be one from the floor.
const HIGHEST_HOVER: f32 = 1.5;
/// Anything higher above a view may be a sky box.
const HIGHEST_CEILING: f32 = 16.0;
const STARTS_ON_THE_GROUND: usize = 16;

/// The best of: the saved views, the first look, and the ground. `floors` are places with room to stand.
pub(super) fn starts(
    terrain: &Terrain,
    core: &Aabb,
    views: &[Pose],
    first_look: impl FnOnce() -> Pose,
    floors: &[Foothold],
) -> Vec<Vec3> {
    let is_low = |eye: &Vec3| eye.y - terrain.eye_height <= core.center().y;
    let mut starts: Vec<Vec3> = views.iter().filter_map(|view| grounded(terrain, view.eye)).collect();
    if starts.is_empty() {
        starts.extend(views.iter().filter_map(|view| terrain.landing(view.eye)).filter(is_low));
    }
    if starts.is_empty() {
        starts.extend(grounded(terrain, first_look().eye));
    }
    if starts.is_empty() {
        // The top of a lone statue is no ground, but any height of a landscape is.
        let is_landscape = core.size().y * 2.0 < core.size().x.max(core.size().z);
        starts = ground(floors.iter().map(|floor| floor.eye).filter(|eye| is_landscape || is_low(eye)).collect());
    }
    starts
}

/// The landing of a view that is near a floor, or indoors.
fn grounded(terrain: &Terrain, eye: Vec3) -> Option<Vec3> {
    let is_indoors = || terrain.clearance(eye, Vec3::Y, HIGHEST_CEILING * terrain.eye_height).is_some();
    terrain.landing(eye).filter(|landing| eye.y - landing.y < HIGHEST_HOVER * terrain.eye_height || is_indoors())
}

/// Places spread over the lower half of a town or a landscape.
fn ground(mut eyes: Vec<Vec3>) -> Vec<Vec3> {
    eyes.sort_by(|a, b| a.y.total_cmp(&b.y));
    eyes.truncate(eyes.len().div_ceil(2));
    let gap = eyes.len().div_ceil(STARTS_ON_THE_GROUND).max(1);
    eyes.into_iter().skip(gap / 2).step_by(gap).collect()
}
