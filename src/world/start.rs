//! Where the camera starts.

use super::{FrameReport, World};
use crate::camera::Pose;
use crate::level::{SavedView, printable};

#[derive(Debug, thiserror::Error)]
#[error("there is no saved view named '{name}'; {known}")]
pub struct UnknownView {
    name: String,
    known: String,
}

/// What the command line says about the camera.
#[derive(Clone, Debug, Default)]
pub struct Start {
    pub view: Option<String>,
    /// An eye and a target; its name means nothing.
    pub place: Option<SavedView>,
    pub cull_from: Option<String>,
}

impl Start {
    pub fn pose(&self, world: &World, fov_degrees: f32) -> Result<Pose, UnknownView> {
        match (&self.place, &self.view) {
            (Some(place), _) => Ok(world.pose_of(place)),
            (None, Some(name)) => saved_pose(world, name),
            (None, None) => Ok(world.first_look(fov_degrees)),
        }
    }

    /// A pose has a direction but no target, so where it is that of a view, the report gets the view's own numbers.
    pub fn echo(&self, world: &World, pose: &Pose, report: FrameReport) -> FrameReport {
        let is_here = |view: &&SavedView| {
            let other = world.pose_of(view);
            other.eye == pose.eye && other.forward().abs_diff_eq(pose.forward(), 1e-6)
        };
        let named = world.views.iter().filter(|view| Some(&view.name) == self.view.as_ref());
        match self.place.iter().chain(named).chain(&world.views).find(is_here) {
            Some(view) => FrameReport { eye: view.eye.to_array(), target: view.target.to_array(), ..report },
            None => report,
        }
    }

    pub fn cull_pose(&self, world: &World) -> Result<Option<Pose>, UnknownView> {
        self.cull_from.as_deref().map(|name| saved_pose(world, name)).transpose()
    }
}

fn saved_pose(world: &World, name: &str) -> Result<Pose, UnknownView> {
    world.views.iter().find(|view| view.name == name).map(|view| world.pose_of(view)).ok_or_else(|| {
        let names: Vec<&str> = world.views.iter().take(30).map(|view| &*view.name).collect();
        let known =
            if names.is_empty() { "this level has none".into() } else { format!("the views are {}", names.join(", ")) };
        UnknownView { name: printable(name), known: printable(&known) }
    })
}
