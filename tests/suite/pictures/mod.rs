//! Tests that draw.

mod bounce;
mod drafts;
mod equivalence;
mod far_copies;
mod first_looks;
#[cfg(feature = "gltf")]
mod gltf;
mod inspection;
#[cfg(feature = "gltf")]
mod instancing;
mod lighting;
mod reflection;
mod suns_and_spots;
mod surfaces;

use crate::support::{Files, session_of, simplified};
use abtview::camera::{Pose, View};
use abtview::glam::{UVec2, Vec3};
use abtview::internals::{
    Bounce, BounceLight, Detail, FrameInput, FramePlan, FrameReport, GatherProgress, Gpu, GpuCopies, GpuLevel,
    Hierarchies, Lighting, Offscreen, Planner, Quality, RenderData, Renderer, Resources, Session, Settings, Tonemap,
    Viewpoint,
};
use abtview::level::Level;
use abtview::tree::BuildParams;
use image::RgbImage;
use std::sync::{Arc, LazyLock};

static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::headless().unwrap());
const QUALITIES: [Quality; 2] = [Quality::Low, Quality::High];

/// A level on a device, drawn as `render` draws it.
struct Rig {
    session: Session,
    planner: Planner,
    renderer: Renderer,
    level: GpuLevel,
    data: Option<RenderData>,
    hierarchies: Option<Arc<Hierarchies>>,
    detail: Detail,
    lighting: Lighting,
    settings: Settings,
    viewpoint: Viewpoint,
    /// The last frame's figures.
    frame: FrameReport,
}

impl Rig {
    fn on(gpu: &Gpu, level: Level, params: BuildParams, size: [u32; 2]) -> Self {
        let (session, data) = session_of(level, params);
        let kept = RenderData { vertices: data.vertices.clone(), textures: Vec::new() };
        Self {
            data: Some(kept),
            hierarchies: None,
            detail: Detail::EXACT,
            planner: Planner::new(gpu.profile),
            renderer: Renderer::new(gpu, Offscreen::FORMAT),
            level: GpuLevel::upload(gpu, Resources::new(&session.world, data), &|_, _| {}).unwrap(),
            lighting: session.document.lighting().clone(),
            settings: Settings { quality: Quality::Low, bounce: Bounce::Off, ..Settings::default() },
            viewpoint: Viewpoint { pose: session.home, ..session.viewpoint(UVec2::from(size)) },
            frame: FrameReport::default(),
            session,
        }
    }

    fn simplify(mut self, detail: Detail) -> Self {
        let built = simplified(&self.session.world, &self.data.take().unwrap());
        let hierarchies = Some(built.hierarchies.clone());
        self.level.set_copies(GpuCopies::upload(&self.renderer.gpu, built).unwrap());
        Self { hierarchies, detail, ..self }
    }

    fn gather(&mut self) {
        let request = self.session.bounce_request(&self.settings, self.viewpoint);
        let progress = GatherProgress { show: &|_| {}, is_cancelled: &false.into() };
        let probes = request.unwrap().gather(&self.session.world, progress).unwrap();
        self.session.bounce = Some(BounceLight { probes: probes.into(), share: 1.0 });
    }

    fn plan(&mut self) -> FramePlan {
        let input = self.session.frame_input(&self.settings, self.viewpoint);
        self.planner.plan(&FrameInput {
            lighting: &self.lighting,
            hierarchies: self.hierarchies.as_ref(),
            detail: self.detail,
            ..input
        })
    }

    fn view(&self) -> View {
        self.session.world.camera_with_near(
            &self.viewpoint.pose,
            self.settings.fov,
            self.viewpoint.size,
            self.settings.near,
        )
    }

    fn new(level: Level, size: [u32; 2]) -> Self {
        Self::on(&GPU, level, BuildParams::default(), size)
    }

    /// A made-up level, without tone mapping, seen from `eye`.
    fn plain(files: &Files, eye: [f32; 3], target: [f32; 3]) -> Self {
        let mut rig = Self::on(&GPU, files.load_to_draw(), BuildParams::with_leaf_size(2), [160, 160]);
        rig.settings.tonemap = Tonemap::None;
        rig.viewpoint.pose = Pose::looking_at(rig.to_level(eye), rig.to_level(target));
        rig
    }

    fn to_level(&self, point: [f32; 3]) -> Vec3 {
        self.session.world.coordinates.to_level(Vec3::from(point).as_dvec3())
    }

    fn draw(&mut self) -> RgbImage {
        let target = Offscreen::new(&self.renderer, self.viewpoint.size).unwrap();
        let plan = self.plan();
        self.frame = target.draw(&mut self.renderer, &mut self.level, &plan).unwrap();
        self.planner.recycle(plan);
        target.read(&self.renderer.gpu).unwrap()
    }

    fn draw_with(&mut self, change: impl FnOnce(&mut Settings)) -> RgbImage {
        change(&mut self.settings);
        self.draw()
    }

    /// The colour at which `picture` shows a point of the file.
    fn color_at(&self, picture: &RgbImage, point: [f32; 3]) -> [u8; 3] {
        let view = self.view();
        let clip = view.clip_from_relative().project_point3(self.to_level(point) - view.eye());
        picture[(
            ((1.0 + clip.x) / 2.0 * picture.width() as f32) as u32,
            ((1.0 - clip.y) / 2.0 * picture.height() as f32) as u32,
        )]
            .0
    }
}

/// The share of pixels in which some channel differs by more than `tolerance`.
pub fn share_differing(a: &RgbImage, b: &RgbImage, tolerance: u8) -> f64 {
    let differing = a.pixels().zip(b.pixels()).filter(|(a, b)| !is_near(a.0, b.0, tolerance));
    differing.count() as f64 / f64::from(a.width() * a.height())
}

fn is_near(a: [u8; 3], b: [u8; 3], tolerance: u8) -> bool {
    a.into_iter().zip(b).all(|(a, b)| a.abs_diff(b) <= tolerance)
}

fn srgb(light: Vec3) -> [u8; 3] {
    let encode = |value: f32| if value <= 0.003_130_8 { value * 12.92 } else { 1.055 * value.powf(1.0 / 2.4) - 0.055 };
    light.to_array().map(|value| (encode(value) * 255.0).round() as u8)
}
