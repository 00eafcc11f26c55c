//! Walking a short way by the window's rules, with no clock: a climb or a fall is over at once.

use crate::geometry::Ray;
use crate::survey::Body;
use crate::visibility::{Scene, Surface};
use glam::{Vec2, Vec3, Vec3Swizzles};

/// A longer way than this many strides gets longer strides, which bounds the cost of a vast level.
const MOST_STRIDES: f32 = 16.0;
/// How many ledges a fall may glance off.
const MOST_LEDGES: usize = 4;

/// A level, and how tall those who walk in it are.
#[derive(Clone, Copy)]
pub(super) struct Terrain<'a> {
    pub scene: Scene<'a>,
    pub eye_height: f32,
}

impl Terrain<'_> {
    /// How far it is to the first thing in the way.
    pub fn clearance(&self, origin: Vec3, direction: Vec3, reach: f32) -> Option<f32> {
        let Scene { forest, positions, .. } = self.scene;
        let ray = Ray { origin, direction };
        let hit =
            forest.cast_ray_where(positions, &ray, reach, |hit| self.scene.surface(hit.material) != Surface::Hidden);
        hit.map(|hit| hit.distance)
    }

    pub fn has_room(&self, eye: Vec3) -> bool {
        let mut body = Body::new(self.eye_height);
        body.gather(&self.scene, eye);
        body.fits(eye)
    }

    /// Where the eyes of someone end up who is dropped here.
    pub fn landing(&self, eye: Vec3) -> Option<Vec3> {
        self.settle(&mut Body::new(self.eye_height), self.dropped(eye)?)
    }

    /// Where the eyes of someone end up who heads for `goal`, sliding along whatever is in the way.
    pub fn stroll(&self, mut eye: Vec3, goal: Vec2) -> Vec3 {
        let (mut body, distance) = (Body::new(self.eye_height), eye.xz().distance(goal));
        let safe_stride = Body::LONGEST_STRIDE * self.eye_height;
        let stride = safe_stride.max(distance / MOST_STRIDES);
        // Sliding round a door's jamb takes more strides than the straight way.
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

    /// Out of the walls and onto the ground. `None` if the step is too high, or there is no room or no ground.
    fn settle(&self, body: &mut Body, mut eye: Vec3) -> Option<Vec3> {
        for _ in 0..MOST_LEDGES {
            body.gather(&self.scene, eye);
            eye += body.push_out(eye);
            let Some(rise) = body.ground(eye) else {
                eye = self.dropped(eye)?;
                continue;
            };
            eye.y += rise;
            body.gather(&self.scene, eye);
            return (rise <= Body::HIGHEST_STEP * self.eye_height && body.fits(eye)).then_some(eye);
        }
        None
    }

    fn dropped(&self, eye: Vec3) -> Option<Vec3> {
        Some(eye + Vec3::Y * (self.eye_height - self.clearance(eye, Vec3::NEG_Y, f32::INFINITY)?))
    }
}
