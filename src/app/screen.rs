//! The window and its surface.

use super::Launch;
use super::launch::{AppError, cause_of};
use crate::frame::Switch;
use crate::render::{Backends, Gpu, GpuError, Output, SurfaceRetries};
use crate::world::OpenRequest;
use glam::UVec2;
use std::sync::Arc;
use wgpu::{CurrentSurfaceTexture, PresentMode, TextureFormat};
use winit::dpi::{LogicalSize, PhysicalSize, Size};
use winit::event_loop::ActiveEventLoop;
use winit::window::Window;

pub(crate) struct Screen {
    surface: wgpu::Surface<'static>,
    instance: wgpu::Instance,
    pub gpu: Gpu,
    pub window: Arc<Window>,
    surface_format: TextureFormat,
    /// `None` when the surface must be configured again.
    configured: Option<SurfaceState>,
    retries: SurfaceRetries,
    /// The most that is drawn while the window is larger than there is memory for.
    pub size_limit: Option<UVec2>,
}

#[derive(Clone, Copy, PartialEq)]
struct SurfaceState {
    size: UVec2,
    vsync: Switch,
}

pub(super) struct SurfaceFrame {
    pub texture: wgpu::SurfaceTexture,
    pub output: Output,
    pub size: UVec2,
}

/// Why there is no frame to draw into.
pub(super) enum Skip {
    /// Until the window is shown again.
    Hidden,
    TryAgain,
}

impl Screen {
    /// Opens a window on a desktop, and the best device that can draw in it.
    pub fn open(event_loop: &ActiveEventLoop, launch: &Launch) -> Result<Self, AppError> {
        let attributes = Window::default_attributes()
            .with_title(title(&launch.request))
            .with_inner_size(first_size(event_loop, launch));
        #[cfg(all(unix, not(target_os = "macos")))]
        let attributes =
            winit::platform::wayland::WindowAttributesExtWayland::with_name(attributes, "abtview", "abtview");
        let window =
            Arc::new(event_loop.create_window(attributes).map_err(|error| AppError::Window(cause_of(&error)))?);
        let open = |backends| {
            let descriptor =
                wgpu::InstanceDescriptor::new_with_display_handle_from_env(Box::new(event_loop.owned_display_handle()));
            let instance = Gpu::instance(descriptor, backends);
            let surface = instance.create_surface(window.clone()).map_err(|_| GpuError::NoAdapter)?;
            let gpu = Gpu::new(&instance, Some(&surface))?;
            Self::new(window.clone(), instance, surface, gpu)
        };
        let is_no_adapter = |error: &AppError| matches!(error, AppError::Gpu(GpuError::NoAdapter));
        Backends::of_this_machine().open(open, |screen| screen.gpu.profile.is_software, is_no_adapter)
    }

    pub fn new(
        window: Arc<Window>,
        instance: wgpu::Instance,
        surface: wgpu::Surface<'static>,
        gpu: Gpu,
    ) -> Result<Self, AppError> {
        let mut formats = surface.get_capabilities(&gpu.adapter).formats;
        formats.retain(|format| {
            matches!(format.add_srgb_suffix(), TextureFormat::Rgba8UnormSrgb | TextureFormat::Bgra8UnormSrgb)
        });
        let surface_format = formats.into_iter().min_by_key(|format| !format.is_srgb());
        let surface_format = surface_format.ok_or(AppError::Window("the display has no 8-bit colour format".into()))?;
        Ok(Self {
            surface,
            instance,
            gpu,
            window,
            surface_format,
            configured: None,
            retries: SurfaceRetries::default(),
            size_limit: None,
        })
    }

    /// The format to draw in.
    pub fn format(&self) -> TextureFormat {
        self.surface_format.add_srgb_suffix()
    }

    pub fn size(&self) -> UVec2 {
        let PhysicalSize { width, height } = self.window.inner_size();
        UVec2::new(width, height).min(self.size_limit.unwrap_or(UVec2::splat(self.gpu.limits.max_texture_dimension_2d)))
    }

    /// Asks for a smaller window, and draws no more than that even if the desktop refuses.
    pub fn shrink_to(&mut self, size: UVec2) {
        self.size_limit = Some(size);
        self.window.set_maximized(false);
        let _ = self.window.request_inner_size(PhysicalSize::new(size.x, size.y));
    }

    pub fn is_hidden(&self, size: UVec2) -> bool {
        size.min_element() == 0 || self.window.is_minimized() == Some(true)
    }

    /// The refresh rate of the monitor that the window is on.
    pub fn monitor_rate(&self) -> Option<f64> {
        self.window
            .current_monitor()?
            .refresh_rate_millihertz()
            .filter(|&rate| rate > 0)
            .map(|rate| f64::from(rate) / 1e3)
    }

    pub(super) fn acquire(&mut self, size: UVec2, vsync: Switch) -> Result<Result<SurfaceFrame, Skip>, AppError> {
        if self.configured != Some(SurfaceState { size, vsync }) {
            if self.configured.is_some_and(|old| old.size.element_product() < size.element_product()) {
                self.gpu.check_room_for_surface(size)?;
            }
            let mut config =
                self.surface.get_default_config(&self.gpu.adapter, size.x, size.y).ok_or(GpuError::NoAdapter)?;
            config.format = self.surface_format;
            config.view_formats = vec![self.format(), self.gpu.copy_format(self.format())];
            config.view_formats.retain(|&format| format != self.surface_format);
            config.present_mode = if vsync == Switch::On { PresentMode::AutoVsync } else { PresentMode::AutoNoVsync };
            let exclusive = self.gpu.exclude_uploads();
            let outcome = self.gpu.attempt(|| self.surface.configure(&self.gpu.device, &config));
            drop(exclusive);
            if !self.retries.has_succeeded(outcome)? {
                self.configured = None;
                return Ok(Err(Skip::TryAgain));
            }
            self.configured = Some(SurfaceState { size, vsync });
        }
        let texture = match self.surface.get_current_texture() {
            CurrentSurfaceTexture::Success(texture) => texture,
            CurrentSurfaceTexture::Suboptimal(texture) => {
                self.configured = None;
                texture
            }
            CurrentSurfaceTexture::Occluded => return Ok(Err(Skip::Hidden)),
            CurrentSurfaceTexture::Timeout => return Ok(Err(Skip::TryAgain)),
            stale => {
                self.gpu.check()?;
                if matches!(stale, CurrentSurfaceTexture::Lost) {
                    self.surface = self
                        .instance
                        .create_surface(self.window.clone())
                        .map_err(|error| AppError::Window(error.to_string()))?;
                }
                self.configured = None;
                return Ok(Err(Skip::TryAgain));
            }
        };
        Ok(Ok(SurfaceFrame { output: Output::of(&self.gpu, &texture.texture, self.format()), texture, size }))
    }

    pub(super) fn present(&self, frame: SurfaceFrame) {
        self.window.pre_present_notify();
        self.gpu.queue.present(frame.texture);
    }
}

pub(super) fn title(request: &OpenRequest) -> String {
    format!("abtview - {}", request.name())
}

fn first_size(event_loop: &ActiveEventLoop, launch: &Launch) -> Size {
    if launch.is_size_chosen {
        return PhysicalSize::new(launch.size.x, launch.size.y).into();
    }
    let monitor = event_loop.primary_monitor().or_else(|| event_loop.available_monitors().next());
    let room = monitor.map(|monitor| monitor.size().to_logical::<u32>(monitor.scale_factor()));
    let room = room.map(|room| UVec2::new(room.width, room.height)).filter(|room| room.min_element() > 0);
    let size = launch.size.min(room.unwrap_or(UVec2::MAX));
    LogicalSize::new(size.x, size.y).into()
}
