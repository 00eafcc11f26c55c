//! Pictures of the worst places, for the page.

use crate::audit::{Audit, PICTURED_PLACES};
use crate::frame::{Planner, Quality, Resources, Settings, Viewpoint};
use crate::render::{Gpu, GpuError, GpuLevel, Offscreen, Renderer};
use crate::session::Session;
use crate::world::RenderData;
use glam::UVec2;
use image::RgbImage;

/// The longer side, in pixels: twice a card's width, which smooths the edges.
const SIDE: f32 = 768.0;

pub(super) fn take(
    session: &Session,
    data: RenderData,
    settings: &Settings,
    audit: &Audit,
) -> Result<Vec<RgbImage>, GpuError> {
    let gpu = Gpu::headless()?;
    let quality = if gpu.profile.prefers_low_quality { Quality::Low } else { settings.quality };
    let (settings, shape) = (Settings { quality, ..settings.clone() }, UVec2::from(audit.camera.size).as_vec2());
    let size = (shape * SIDE / shape.max_element()).round().as_uvec2().max(UVec2::ONE);

    let (mut renderer, mut planner) = (Renderer::new(&gpu, Offscreen::FORMAT), Planner::new(gpu.profile));
    let target = Offscreen::new(&renderer, size)?;
    let mut level = GpuLevel::upload(&gpu, Resources::new(&session.world, data), &|_, _| {})?;
    let pictures = audit.worst.iter().take(PICTURED_PLACES).map(|place| {
        let viewpoint = Viewpoint { pose: session.world.pose_of(&place.view.saved()), ..session.viewpoint(size) };
        target.draw(&mut renderer, &mut level, &planner.plan(&session.frame_input(&settings, viewpoint)))?;
        target.read(&gpu)
    });
    pictures.collect()
}
