//! Opening a level for a command, with progress and warnings on the terminal, and drawing it without a window.

use super::args::HeadlessArgs;
use super::output::{Failure, note, warn};
use crate::app::TerminalProgress;
use crate::bounce::{BounceRequest, GatherProgress};
use crate::frame::{
    Bounce, BounceLight, Cull, Detail, DeviceKind, DeviceProfile, FrameInput, FramePlan, FrameReport, Overlay, Planner,
    Resources, Settings, Viewpoint,
};
use crate::lod::Hierarchies;
use crate::render::{Gpu, GpuCopies, GpuError, GpuLevel, Offscreen, Renderer, Shaders};
use crate::session::{Session, SessionOptions};
use crate::tree::TreeKind;
use crate::world::{Lighting, OpenRequest, Opened, RenderData};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

pub(super) fn open(request: &OpenRequest) -> Result<Opened, Failure> {
    let progress = TerminalProgress::default();
    let opened = request.open(&|stage, share| progress.show(stage, share))?;
    drop(progress);
    opened.report.warnings.iter().for_each(|warning| warn(warning));
    opened.report.up_note.iter().for_each(|line| note(line));
    Ok(opened)
}

pub(super) fn session(request: OpenRequest, options: &SessionOptions) -> Result<(Session, RenderData), Failure> {
    let opened = open(&request)?;
    Ok(Session::new(request, opened, options)?)
}

/// A level whose frames are planned, and drawn if there is a device, without a window.
pub(super) struct Headless {
    pub session: Session,
    pub options: SessionOptions,
    pub settings: Settings,
    pub device: Option<OffscreenDevice>,
    pub hierarchies: Option<Arc<Hierarchies>>,
    /// The longest that bounce light has taken to gather, if there is any.
    pub bounce_time: Option<Duration>,
    gathered_for: Option<BounceRequest>,
    detail: Detail,
    planner: Planner,
}

pub(super) struct OffscreenDevice {
    pub renderer: Renderer,
    pub target: Offscreen,
    level: GpuLevel,
}

impl Headless {
    /// Without `draws`, no adapter is needed and frames are only planned.
    pub fn open(args: &HeadlessArgs, draws: bool) -> Result<Self, Failure> {
        let HeadlessArgs { level, camera, picture, .. } = args;
        let detail = Detail { scale: args.scale as f32, lod: args.lod as f32 };
        let (options, mut settings) = (camera.session(picture.time), picture.settings(level, camera));
        let shaders = picture.shaders.as_deref().filter(|_| draws).map(Shaders::from_folder).transpose()?;
        let mut profile = DeviceProfile::typical(DeviceKind::Software);
        let style = settings.style(&profile, &Lighting::default());
        let start_renderer = |settings: Settings| {
            let mut renderer = Renderer::new(&Gpu::headless()?, Offscreen::FORMAT);
            shaders.map(|shaders| renderer.use_shaders(shaders)).transpose()?;
            renderer.make_common_pipelines(&settings.style(&renderer.gpu.profile, &Lighting::default()));
            Ok::<_, GpuError>(renderer)
        };
        // The driver starts while the level loads.
        let renderer = draws.then(|| settings.clone()).map(|settings| std::thread::spawn(|| start_renderer(settings)));
        let (mut session, data) = session(camera.request(level, style.needs_detail_maps() && draws), &options)?;
        settings.look_through(&session.home_view);
        if settings.shows(Overlay::Budget) {
            let audit =
                TerminalProgress::default().audit(&session, &session.audit_options(&settings, camera.size()))?;
            session.heat_map = Some(audit.heat_map(&session.world).into());
        }

        let is_simplified = detail.lod > 0.0 && settings.tree == TreeKind::Abt;
        if detail.lod > 0.0 && !is_simplified {
            warn("only the ABT has a simplified hierarchy, so --lod does nothing with --tree octree");
        }
        let lod_job = is_simplified.then(|| session.world.lod_job(&data));
        let mut device = None;
        if let Some(thread) = renderer {
            let renderer =
                thread.join().map_err(|_| "the graphics driver failed to start; try another WGPU_BACKEND")??;
            profile = renderer.gpu.profile;
            let target = Offscreen::new(&renderer, camera.size())?;
            let progress = TerminalProgress::default();
            let level = GpuLevel::upload(&renderer.gpu, Resources::new(&session.world, data), &|stage, share| {
                progress.show(stage, share)
            })?;
            drop(progress);
            level
                .warning
                .as_deref()
                .into_iter()
                .chain(profile.limitation().filter(|_| style.effects.shadows))
                .for_each(warn);
            device = Some(OffscreenDevice { renderer, target, level });
        }
        let simplified = lod_job.map(|job| job.build(&AtomicBool::new(false)));
        let hierarchies = simplified.as_ref().map(|simplified| simplified.hierarchies.clone());
        if let Some((OffscreenDevice { renderer, level, .. }, simplified)) = device.as_mut().zip(simplified) {
            level.set_copies(GpuCopies::upload(&renderer.gpu, simplified)?);
        }
        Ok(Self {
            session,
            options,
            settings,
            device,
            hierarchies,
            bounce_time: None,
            gathered_for: None,
            detail,
            planner: Planner::new(profile),
        })
    }

    /// Settles `--cull auto` on one mode for all these views, so that their costs can be compared.
    pub fn fix_cull_mode(&mut self, viewpoints: &[Viewpoint]) {
        if self.settings.cull == Cull::Auto {
            self.settings.cull = Cull::Frustum;
            let in_frustum: usize = viewpoints.iter().map(|&viewpoint| self.plan(viewpoint).report.triangles).sum();
            self.settings.cull = self.planner.auto_cull_for(in_frustum / viewpoints.len()).into();
            self.planner.invalidate_shadows();
        }
    }

    /// `--cull auto` starts afresh for each frame, so that no frame depends on those before it.
    fn plan(&mut self, viewpoint: Viewpoint) -> FramePlan {
        self.planner.reset_auto_cull();
        let input = self.session.frame_input(&self.settings, viewpoint);
        self.planner.plan(&FrameInput { detail: self.detail, hierarchies: self.hierarchies.as_ref(), ..input })
    }

    /// Waits for the bounce light of a viewpoint, unless it is that of the last.
    fn gather(&mut self, viewpoint: Viewpoint) -> Result<(), Failure> {
        let request = self.session.bounce_request(&self.settings, viewpoint);
        let Some(request) = request.filter(|request| self.gathered_for.as_ref() != Some(request)) else {
            return Ok(());
        };
        let (started, bar) = (Instant::now(), TerminalProgress::default());
        let progress =
            GatherProgress { show: &|share| bar.show("Gathering light", share), is_cancelled: &false.into() };
        let probes = request.gather(&self.session.world, progress);
        let probes =
            probes.map_err(|error| format!("no bounce light can be gathered, as {error}; try --bounce off"))?;
        self.session.bounce = Some(BounceLight { probes: probes.into(), share: 1.0 });
        self.bounce_time = self.bounce_time.max(Some(started.elapsed()));
        self.gathered_for = Some(request);
        Ok(())
    }

    pub fn frame(&mut self, viewpoint: Viewpoint) -> Result<FrameReport, Failure> {
        if self.device.is_some() || self.settings.bounce == Bounce::On {
            self.gather(viewpoint)?;
        }
        let plan = self.plan(viewpoint);
        let report = match &mut self.device {
            Some(OffscreenDevice { renderer, target, level }) => target.draw(renderer, level, &plan)?,
            None => plan.report.clone(),
        };
        self.planner.recycle(plan);
        Ok(report)
    }
}
