//! Where the camera starts.

use crate::camera::Pose;
use crate::frame::FrameReport;
use crate::level::{SavedView, printable};
use crate::world::{UnknownName, World};

#[derive(Debug, thiserror::Error)]
#[error("there is no saved view named '{name}'; {known}")]
pub struct UnknownView {
    name: String,
    known: String,
}

/// The command line names something that the level lacks.
#[derive(Debug, thiserror::Error)]
pub enum StartError {
    #[error(transparent)]
    View(#[from] UnknownView),
    #[error(transparent)]
    Name(#[from] UnknownName),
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
    /// The view that was asked for, if one was.
    pub fn view<'a>(&'a self, views: &'a [SavedView]) -> Result<Option<&'a SavedView>, UnknownView> {
        self.place.as_ref().map(Ok).or_else(|| self.view.as_deref().map(|name| find(views, name))).transpose()
    }

    pub fn cull_view<'a>(&self, views: &'a [SavedView]) -> Result<Option<&'a SavedView>, UnknownView> {
        self.cull_from.as_deref().map(|name| find(views, name)).transpose()
    }

    /// A pose has a direction but no target, so where it is that of a view, the report gets the view's own numbers.
    pub fn label(&self, world: &World, views: &[SavedView], pose: &Pose, report: FrameReport) -> FrameReport {
        let is_here = |view: &&SavedView| {
            let other = world.pose_of(view);
            other.eye == pose.eye && other.forward().abs_diff_eq(pose.forward(), 1e-6)
        };
        match self.view(views).ok().flatten().into_iter().chain(views).find(is_here) {
            Some(view) => FrameReport { eye: view.eye.to_array(), target: view.target.to_array(), ..report },
            None => report,
        }
    }
}

fn find<'a>(views: &'a [SavedView], name: &str) -> Result<&'a SavedView, UnknownView> {
    views.iter().find(|view| view.name == name).ok_or_else(|| {
        let names: Vec<&str> = views.iter().take(30).map(|view| &*view.name).collect();
        let known =
            if names.is_empty() { "this level has none".into() } else { format!("the views are {}", names.join(", ")) };
        UnknownView { name: printable(name), known: printable(&known) }
    })
}
