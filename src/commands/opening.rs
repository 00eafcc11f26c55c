//! Opening a level for a command, with progress and warnings on the terminal.

use super::Failure;
use super::output::warn;
use crate::app::TerminalProgress;
use crate::level::SavedView;
use crate::render::{Drawable, Gpu, Offscreen, Renderer, Shaders};
use crate::world::{Lighting, Opened, Request, Settings, Start, World};
use glam::UVec2;
use std::path::Path;

pub(super) fn open(request: &Request) -> Result<Opened, Failure> {
    let progress = TerminalProgress::default();
    let opened = request.open(&|stage, share| progress.show(stage, share))?;
    drop(progress);
    opened.world.warnings.iter().for_each(|warning| warn(warning));
    Ok(opened)
}

/// The views that `bench` and `compare` visit: the one that was asked for, or else all.
pub(super) fn views(world: &World, start: &Start, fov: f32) -> Result<Vec<SavedView>, Failure> {
    start.pose(world, fov)?;
    let named = world.views.iter().find(|view| Some(&view.name) == start.view.as_ref());
    Ok(start.place.as_ref().or(named).map_or_else(|| world.views_or_chosen(fov), |view| vec![view.clone()]))
}

/// All that it takes to draw a level without a window.
pub(super) struct Studio {
    pub renderer: Renderer,
    pub target: Offscreen,
    pub level: Drawable,
}

impl Studio {
    pub fn open(request: &Request, settings: &Settings, size: UVec2, shaders: Option<&Path>) -> Result<Self, Failure> {
        let shaders = shaders.map(Shaders::from_folder).transpose()?;
        // The driver starts while the level loads.
        let gpu = std::thread::spawn(Gpu::headless);
        let Opened { world, payload, scene, .. } = open(request)?;
        let lighting = Lighting::new(&world, &scene);
        let gpu = gpu.join().map_err(|_| "the graphics driver failed to start; try another WGPU_BACKEND")??;

        let mut renderer = Renderer::new(&gpu, Offscreen::FORMAT);
        shaders.map(|shaders| renderer.use_shaders(shaders)).transpose()?;
        let target = Offscreen::new(&renderer, size)?;
        let (progress, warned) = (TerminalProgress::default(), world.warnings.len());
        let level = Drawable::upload(&gpu, world, lighting, payload, &|stage, share| progress.show(stage, share))?;
        drop(progress);
        level.world.warnings[warned..].iter().for_each(|warning| warn(warning));
        renderer.notes().into_iter().filter(|_| settings.is_detailed()).for_each(warn);
        Ok(Self { renderer, target, level })
    }
}
