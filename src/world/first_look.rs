//! Where the camera goes when no view is saved.

use super::World;
use super::survey::{BEARINGS, Spot, bearing};
use crate::camera::Pose;
use crate::level::SavedView;
use glam::{Quat, Vec3};

/// How many views `bench`, `compare` and the tour get when none is saved.
const CHOSEN_VIEWS: usize = 12;
/// The spots whose lines are looked at closely, best first.
const FINALISTS: usize = 96;

struct Line<'a> {
    spot: &'a Spot,
    direction: Vec3,
    length: f32,
}

impl World {
    /// The first saved view; else inside at eye height, facing a long open line; else from outside.
    pub fn first_look(&self, fov_degrees: f32) -> Pose {
        if let Some(view) = self.views.first() {
            return self.pose_of(view);
        }
        let mut lines = self.open_lines();
        lines.sort_by(|a, b| b.length.total_cmp(&a.length));
        let finalists = lines.iter().take(FINALISTS).map(|line| self.pose_along(line));
        let best = finalists.map(|pose| (self.openness(&pose), pose)).max_by(|a, b| a.0.total_cmp(&b.0));
        best.map_or_else(|| self.seen_from_outside(0.0, fov_degrees), |(_, pose)| pose)
    }

    /// The saved views, or else seeded ones.
    pub fn views_or_chosen(&self, fov_degrees: f32) -> Vec<SavedView> {
        if !self.views.is_empty() {
            return self.views.clone();
        }
        let lines = self.open_lines();
        let pose = |index: usize| match lines.get(index) {
            _ if index == 0 => self.first_look(fov_degrees),
            Some(line) => self.pose_along(line),
            None => self.seen_from_outside(index as f32 * std::f32::consts::TAU / CHOSEN_VIEWS as f32, fov_degrees),
        };
        (0..CHOSEN_VIEWS).map(|index| self.view_of(format!("chosen-{}", index + 1), &pose(index))).collect()
    }

    /// The longest line from each spot that is indoors and clear of the walls; none if the level has no inside.
    fn open_lines(&self) -> Vec<Line<'_>> {
        let survey = self.survey();
        let indoors =
            survey.spots.iter().filter(|spot| spot.is_enclosed() && spot.least_clearance() > survey.eye_height * 0.25);
        let lines: Vec<Line> = indoors
            .filter_map(|spot| {
                let ending = (0..BEARINGS).filter(|&index| spot.clearance[index].is_finite());
                let longest = ending.max_by(|&a, &b| spot.clearance[a].total_cmp(&spot.clearance[b]))?;
                Some(Line { spot, direction: bearing(longest), length: spot.clearance[longest] })
            })
            .filter(|line| line.length > survey.eye_height * 1.5 && self.has_floor_ahead(line))
            .collect();
        // A few hollows do not make an object or a landscape an interior.
        if lines.len() * 16 >= survey.spots.len() { lines } else { Vec::new() }
    }

    /// A ledge or a table top has a fine view too, but is no place to walk from.
    fn has_floor_ahead(&self, line: &Line) -> bool {
        let ahead = line.spot.floor + (line.direction + Vec3::Y) * self.eye_height();
        self.first_hit(ahead, Vec3::NEG_Y).is_some_and(|hit| hit.distance < self.eye_height() * 1.35)
    }

    fn pose_along(&self, line: &Line) -> Pose {
        Pose::looking_along(line.spot.floor + Vec3::Y * self.eye_height(), line.direction)
    }

    /// The mean nearness over a fan of rays, negated, so that one pillar in the way spoils a long hall.
    /// Empty sky and the backs of faces count as near.
    fn openness(&self, pose: &Pose) -> f32 {
        let fan =
            (-4..=4).flat_map(|across| [0.0, 0.2].map(|up| Vec3::new(across as f32 * 0.12, up, -1.0).normalize()));
        let distance = |direction: Vec3| {
            let hit = self.first_hit(pose.eye, direction).filter(|hit| self.normal_at(hit).dot(direction) < 0.0);
            hit.map_or(self.eye_height(), |hit| hit.distance)
        };
        -fan.map(|direction| distance(pose.rotation() * direction).recip()).sum::<f32>()
    }

    fn seen_from_outside(&self, turn: f32, fov_degrees: f32) -> Pose {
        let away = Quat::from_rotation_y(turn) * Vec3::new(0.55, 0.55, 1.0).normalize();
        let distance = self.extent.size / 2.0 / (fov_degrees.to_radians() / 2.0).sin();
        Pose::looking_along(self.extent.core.center() + away * distance, -away)
    }
}
