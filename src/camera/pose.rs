use glam::{Quat, Vec3};

/// A position and a direction of view, with +Y up and no roll.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Pose {
    /// Where the camera is.
    pub eye: Vec3,
    /// Radians anticlockwise from −Z, seen from above.
    pub yaw: f32,
    /// Radians above the horizon.
    pub pitch: f32,
}

impl Pose {
    /// Looks from `eye` along `direction`. Straight down puts −Z at the top.
    pub fn looking_along(eye: Vec3, direction: Vec3) -> Self {
        let horizontal = direction.x.hypot(direction.z);
        let yaw = if horizontal == 0.0 { 0.0 } else { f32::atan2(-direction.x, -direction.z) };
        Self { eye, yaw, pitch: direction.y.atan2(horizontal) }
    }

    /// Looks from `eye` at `target`.
    pub fn looking_at(eye: Vec3, target: Vec3) -> Self {
        Self::looking_along(eye, target - eye)
    }

    /// Turns the camera's axes (+X right, +Y up, −Z forward) into the world's.
    pub fn rotation(&self) -> Quat {
        Quat::from_rotation_y(self.yaw) * Quat::from_rotation_x(self.pitch)
    }

    /// The direction of view, of unit length.
    pub fn forward(&self) -> Vec3 {
        self.rotation() * Vec3::NEG_Z
    }
}
