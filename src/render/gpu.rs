//! Choosing a graphics API and an adapter, the device, its errors as values, and pacing uploads to it.

use crate::frame::{Capabilities, DeviceKind, DeviceProfile};
use crate::platform::{IS_BROWSER, Instant};
use glam::UVec2;
use parking_lot::{Mutex, MutexGuard};
use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::time::Duration;
use wgpu::{TextureFormat, TextureUsages};

pub(super) const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;
/// The usages of a texture that shaders read: one that the CPU fills, and one that a pass draws into.
pub(super) const UPLOADED: TextureUsages = TextureUsages::TEXTURE_BINDING.union(TextureUsages::COPY_DST);
pub(super) const DRAWN: TextureUsages = TextureUsages::TEXTURE_BINDING.union(TextureUsages::RENDER_ATTACHMENT);
/// A device may open and still compile no shader, as Direct3D 12 does under Wine.
const TRIAL_SHADER: &str =
    "@vertex fn main(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f { return vec4f(f32(index)); }";

#[derive(Clone, Debug, thiserror::Error)]
pub enum GpuError {
    #[error(
        "no graphics adapter was found; install a Vulkan or OpenGL driver (on Linux, scripts/run does), or check WGPU_BACKEND"
    )]
    NoAdapter,
    #[error("the graphics device could not be opened ({0}); update its driver, or try WGPU_BACKEND=gl")]
    NoDevice(String),
    #[error("the graphics device is out of memory; lower --texture-memory or --size, or use --quality low")]
    OutOfMemory,
    #[error("the graphics device was lost ({0}); start abtview again, and update the driver if it recurs")]
    Lost(String),
    #[error("a picture of {width}x{height} is over this device's limit of {limit} pixels a side; lower --size")]
    TooLarge { width: u32, height: u32, limit: u32 },
    #[error("the graphics device refused a command ({0}); try --quality low or another WGPU_BACKEND")]
    Refused(String),
}

impl From<wgpu::Error> for GpuError {
    fn from(error: wgpu::Error) -> Self {
        match error {
            wgpu::Error::OutOfMemory { .. } => Self::OutOfMemory,
            other => Self::Refused(other.to_string().split_whitespace().collect::<Vec<_>>().join(" ")),
        }
    }
}

#[derive(Clone)]
pub struct Gpu {
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    /// The device's limits, which a test may lower.
    pub limits: wgpu::Limits,
    pub profile: DeviceProfile,
    /// The first thing that went wrong, since later errors follow from it. Only the device's loss replaces it.
    first_error: Arc<Mutex<Option<GpuError>>>,
    submitting: Arc<Mutex<()>>,
    /// When the device passed the last [`Fence`].
    idle_since: Arc<Mutex<Option<Instant>>>,
}

/// Tells when the device has finished all that was submitted before it.
#[derive(Clone, Default)]
pub struct Fence(Arc<OnceLock<FenceTimes>>);

struct FenceTimes {
    /// When the fence before it was passed.
    earlier: Option<Instant>,
    passed: Instant,
}

impl Fence {
    pub fn is_passed(&self, gpu: &Gpu) -> bool {
        // WebGL finds out only when it is asked. A lost device is reported by its own callback.
        self.0.get().is_some() || gpu.device.poll(wgpu::PollType::Poll).is_err() || self.0.get().is_some()
    }

    /// How long the work took that was begun at `started`, less any time that it queued behind an earlier fence.
    pub fn time_since(&self, started: Instant) -> Duration {
        self.0.get().map_or(Duration::ZERO, |times| times.passed - times.earlier.unwrap_or(started).max(started))
    }
}

impl Gpu {
    /// A device for drawing without a window.
    pub fn headless() -> Result<Self, GpuError> {
        let open = |backends| {
            let descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
            Self::new(&Self::instance(descriptor, backends), None)
        };
        Backends::of_this_machine().open(
            open,
            |gpu| gpu.profile.is_software,
            |error| matches!(error, GpuError::NoAdapter),
        )
    }

    pub fn instance(descriptor: wgpu::InstanceDescriptor, backends: wgpu::Backends) -> wgpu::Instance {
        // The driver's own validation layers are for debugging; WGPU_VALIDATION=1 turns them on.
        wgpu::Instance::new(wgpu::InstanceDescriptor {
            backends,
            flags: wgpu::InstanceFlags::empty().with_env(),
            ..descriptor
        })
    }

    pub fn new(instance: &wgpu::Instance, surface: Option<&wgpu::Surface>) -> Result<Self, GpuError> {
        pollster::block_on(Self::open(instance, surface))?.tried_with(TRIAL_SHADER)
    }

    pub async fn open(instance: &wgpu::Instance, surface: Option<&wgpu::Surface<'_>>) -> Result<Self, GpuError> {
        let power_preference = wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance);
        let options =
            wgpu::RequestAdapterOptions { power_preference, compatible_surface: surface, ..Default::default() };
        let adapter = instance.request_adapter(&options).await.map_err(|_| GpuError::NoAdapter)?;
        let descriptor = wgpu::DeviceDescriptor {
            required_features: adapter.features() & wgpu::Features::TIMESTAMP_QUERY,
            required_limits: adapter.limits(),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (device, queue) =
            adapter.request_device(&descriptor).await.map_err(|error| GpuError::NoDevice(error.to_string()))?;

        // Without a handler, wgpu panics.
        let first_error = Arc::new(Mutex::new(None));
        let on_error = first_error.clone();
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| {
            on_error.lock().get_or_insert(error.into());
        }));
        let gpu = Self {
            profile: profile_of(&adapter),
            adapter,
            limits: device.limits(),
            device,
            queue,
            first_error,
            submitting: Arc::default(),
            idle_since: Arc::default(),
        };
        gpu.on_loss(|| {});
        Ok(gpu)
    }

    /// Has the device's loss recorded, and `notify` then called. A browser may lose it while nothing is being drawn.
    pub fn on_loss(&self, notify: impl Fn() + Send + 'static) {
        let first_error = self.first_error.clone();
        self.device.set_device_lost_callback(move |_, message| {
            *first_error.lock() = Some(GpuError::Lost(message));
            notify();
        });
    }

    /// A device that cannot compile this vertex shader counts as not opened, so that the next backend is tried.
    pub fn tried_with(self, wgsl: &str) -> Result<Self, GpuError> {
        let compile = || {
            let source = wgpu::ShaderSource::Wgsl(wgsl.into());
            let module = &self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
            self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: None,
                layout: None,
                vertex: wgpu::VertexState {
                    module,
                    entry_point: None,
                    compilation_options: Default::default(),
                    buffers: &[],
                },
                fragment: None,
                primitive: Default::default(),
                depth_stencil: Some(depth_state(true, wgpu::CompareFunction::Always)),
                multisample: Default::default(),
                multiview_mask: None,
                cache: None,
            })
        };
        match self.attempt(compile) {
            Err(GpuError::Refused(cause)) => Err(GpuError::NoDevice(cause)),
            other => other.map(|_| self),
        }
    }

    /// Fails once anything has gone wrong on the device.
    pub fn check(&self) -> Result<(), GpuError> {
        if self.first_error.lock().is_some() {
            // A loss is reported only by polling, and may be the true cause.
            let _ = self.device.poll(wgpu::PollType::wait_indefinitely());
        }
        self.first_error.lock().clone().map_or(Ok(()), Err)
    }

    /// Lets the device be used again after a lack of memory. What was made since must be made again.
    pub fn recover(&self) {
        self.first_error.lock().take_if(|error| matches!(error, GpuError::OutOfMemory));
    }

    /// Runs `work`, and keeps its errors from counting against the device, so that what was up before can stay up.
    /// A browser reports them too late for that.
    pub fn attempt<T>(&self, work: impl FnOnce() -> T) -> Result<T, GpuError> {
        if IS_BROWSER {
            return self.check().map(|()| work());
        }
        let filters = [wgpu::ErrorFilter::Internal, wgpu::ErrorFilter::Validation, wgpu::ErrorFilter::OutOfMemory];
        let scopes = filters.map(|filter| self.device.push_error_scope(filter));
        let result = work();
        // Lack of memory comes first: it causes the others.
        let errors: Vec<_> = scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop())).collect();
        errors.into_iter().next().map_or_else(|| self.check().map(|()| result), |error| Err(error.into()))
    }

    /// Waits for all the work so far, which also frees the copies that uploads made. A browser cannot wait, so there
    /// the fence is passed later.
    pub fn finish(&self) -> Result<Fence, GpuError> {
        self.submit_uploads();
        let fence = Fence::default();
        let (times, idle_since) = (fence.0.clone(), self.idle_since.clone());
        let pass = move || {
            let passed = Instant::now();
            // On a desktop the fence before may be that of another thread's upload, which says nothing of this work.
            let earlier = idle_since.lock().replace(passed).filter(|_| IS_BROWSER);
            times.get_or_init(|| FenceTimes { earlier, passed });
        };
        if IS_BROWSER {
            self.queue.on_submitted_work_done(pass);
            return self.check().map(|()| fence);
        }
        let waited = self.device.poll(wgpu::PollType::wait_indefinitely());
        pass();
        self.check()?;
        waited.map(|_| fence).map_err(|error| GpuError::Lost(error.to_string()))
    }

    fn submit_uploads(&self) -> wgpu::SubmissionIndex {
        let _exclusive = self.exclude_uploads();
        self.queue.submit([])
    }

    /// Keeps other threads from submitting, as configuring a surface demands. They do only through `submit_uploads`.
    pub fn exclude_uploads(&self) -> MutexGuard<'_, ()> {
        self.submitting.lock()
    }

    /// The format in which finished pictures of an sRGB `format` are copied: as plain bytes, if the device allows.
    pub fn copy_format(&self, format: wgpu::TextureFormat) -> wgpu::TextureFormat {
        let needed = wgpu::DownlevelFlags::VIEW_FORMATS | wgpu::DownlevelFlags::SURFACE_VIEW_FORMATS;
        if self.adapter.get_downlevel_capabilities().flags.contains(needed) {
            format.remove_srgb_suffix()
        } else {
            format
        }
    }

    pub fn name(&self) -> String {
        let info = self.adapter.get_info();
        format!("{} ({})", info.name, info.backend).trim_start().into()
    }

    pub(super) fn buffer(&self, label: &str, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        let usage = usage | wgpu::BufferUsages::COPY_DST;
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(label),
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    pub(super) fn texture_view(&self, descriptor: &wgpu::TextureDescriptor) -> wgpu::TextureView {
        self.device.create_texture(descriptor).create_view(&Default::default())
    }

    /// A surface that finds no memory loses the device, where a texture only fails. So a texture is tried first.
    pub fn check_room_for_surface(&self, size: UVec2) -> Result<(), GpuError> {
        // A swap chain's images, and the copies that a driver may keep of them.
        const IMAGES: u32 = 6;
        let mut descriptor = texture_2d("room", size, wgpu::TextureFormat::Rgba8Unorm, wgpu::TextureUsages::COPY_DST);
        descriptor.size.depth_or_array_layers = IMAGES;
        self.attempt(|| self.device.create_texture(&descriptor).destroy())
    }

    /// A bind group whose bindings are numbered from zero.
    pub(super) fn bind<'a>(
        &self,
        layout: &wgpu::BindGroupLayout,
        resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
    ) -> wgpu::BindGroup {
        let entries: Vec<_> =
            (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
    }
}

pub(super) fn depth_state(writes: bool, compare: wgpu::CompareFunction) -> wgpu::DepthStencilState {
    let (depth_write_enabled, depth_compare, (stencil, bias)) = (Some(writes), Some(compare), Default::default());
    wgpu::DepthStencilState { format: DEPTH_FORMAT, depth_write_enabled, depth_compare, stencil, bias }
}

/// A plain 2D texture: one layer, one mipmap, one sample.
pub(super) fn texture_2d(
    label: &'static str,
    size: UVec2,
    format: TextureFormat,
    usage: TextureUsages,
) -> wgpu::TextureDescriptor<'static> {
    wgpu::TextureDescriptor {
        label: Some(label),
        size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
    }
}

/// Counts the bytes that an upload has written, and submits them whenever they reach the profile's limit. It then waits
/// for those before them, so that the device copies one lot while the next is written.
pub(super) struct Uploader<'a> {
    pub gpu: &'a Gpu,
    unwaited: usize,
    submitted: Option<wgpu::SubmissionIndex>,
    pub waits: usize,
}

impl<'a> Uploader<'a> {
    pub fn new(gpu: &'a Gpu) -> Self {
        Self { gpu, unwaited: 0, submitted: None, waits: 0 }
    }

    /// The most to write in one go.
    pub fn chunk_bytes(&self) -> usize {
        self.gpu.profile.upload_bytes
    }

    pub fn wrote(&mut self, bytes: usize) -> Result<(), GpuError> {
        self.unwaited += bytes;
        if self.unwaited >= self.chunk_bytes() {
            (self.unwaited, self.waits) = (0, self.waits + 1);
            let submission_index = self.submitted.replace(self.gpu.submit_uploads());
            if submission_index.is_some() && !IS_BROWSER {
                // A lost device is reported by its own callback.
                let _ = self.gpu.device.poll(wgpu::PollType::Wait { submission_index, timeout: None });
            }
        }
        self.gpu.check()
    }

    pub fn buffer<T: bytemuck::Pod>(
        &mut self,
        usage: wgpu::BufferUsages,
        items: &[T],
    ) -> Result<wgpu::Buffer, GpuError> {
        let (buffer, step) = (self.gpu.buffer("mesh", size_of_val(items) as u64, usage), self.chunk_bytes());
        for (offset, bytes) in (0..).step_by(step).zip(bytemuck::cast_slice::<T, u8>(items).chunks(step)) {
            self.gpu.queue.write_buffer(&buffer, offset, bytes);
            self.wrote(bytes.len())?;
        }
        Ok(buffer)
    }
}

/// Tells a surface's passing failures, as while a monitor is unplugged or the desktop is locked, from lasting ones.
#[derive(Default)]
pub struct SurfaceRetries {
    failures: u32,
}

impl SurfaceRetries {
    /// A window tries again every 20 ms, so this is about five seconds.
    pub const MAX_FAILURES: u32 = 250;

    /// Takes the outcome of configuring a surface. `Ok(false)` means that it failed, and is worth another try.
    pub fn has_succeeded(&mut self, outcome: Result<(), GpuError>) -> Result<bool, GpuError> {
        self.failures = if outcome.is_ok() { 0 } else { self.failures + 1 };
        match outcome {
            Err(GpuError::Refused(_)) if self.failures <= Self::MAX_FAILURES => Ok(false),
            outcome => outcome.map(|()| true),
        }
    }
}

fn profile_of(adapter: &wgpu::Adapter) -> DeviceProfile {
    let info = adapter.get_info();
    let kind = match info.device_type {
        wgpu::DeviceType::Cpu => DeviceKind::Software,
        wgpu::DeviceType::DiscreteGpu => DeviceKind::DiscreteGpu,
        _ => DeviceKind::IntegratedGpu,
    };
    let has_four_samples = |format| adapter.get_texture_format_features(format).flags.sample_count_supported(4);
    let flags = adapter.get_downlevel_capabilities().flags;
    let capabilities = Capabilities {
        multisampling: [wgpu::TextureFormat::Rgba8UnormSrgb, DEPTH_FORMAT].into_iter().all(has_four_samples),
        // WebGL may claim it, but its shaders have no `sample` qualifier.
        sample_shading: flags.contains(wgpu::DownlevelFlags::MULTISAMPLED_SHADING)
            && !(IS_BROWSER && info.backend == wgpu::Backend::Gl),
        anisotropy: flags.contains(wgpu::DownlevelFlags::ANISOTROPIC_FILTERING),
        timestamps: adapter.features().contains(wgpu::Features::TIMESTAMP_QUERY),
        // OpenGL's one context cannot be shared with a thread that is drawing.
        threads: info.backend != wgpu::Backend::Gl,
    };
    DeviceProfile::new(kind, capabilities)
}

/// Which graphics API to use: the first that opens a GPU, or else the first that opens at all.
pub struct Backends {
    /// In the order in which they are tried.
    pub order: Vec<wgpu::Backends>,
    /// If not, a software adapter is taken at once, since the mere start of OpenGL costs time and memory.
    pub may_have_gpu: bool,
}

impl Backends {
    /// `WGPU_BACKEND` overrides the order.
    pub fn of_this_machine() -> Self {
        // On Windows, either of Vulkan and Direct3D may fail where the other works, so they are tried apart.
        let direct3d = cfg!(windows).then_some(wgpu::Backends::DX12);
        let first = wgpu::Backends::VULKAN | wgpu::Backends::METAL;
        let usual = || [first].into_iter().chain(direct3d).chain([wgpu::Backends::GL]).collect();
        let has_device_file = ["/dev/dri", "/dev/dxg", "/dev/nvidiactl"].iter().any(|path| Path::new(path).exists());
        Self {
            order: wgpu::Backends::from_env().map_or_else(usual, |backends| vec![backends]),
            may_have_gpu: !cfg!(target_os = "linux") || has_device_file,
        }
    }

    /// The error is the first that says more than that there is no adapter.
    pub fn open<T, E>(
        &self,
        mut open: impl FnMut(wgpu::Backends) -> Result<T, E>,
        is_software: impl Fn(&T) -> bool,
        is_no_adapter: impl Fn(&E) -> bool,
    ) -> Result<T, E> {
        let (mut software, mut failure) = (None, None);
        for (index, &backends) in self.order.iter().enumerate() {
            let is_last_hope = software.is_none() && index + 1 == self.order.len();
            match open(backends) {
                // It is closed meanwhile, since a window can have only one surface.
                Ok(opened) if is_software(&opened) && self.may_have_gpu && !is_last_hope => {
                    software = software.or(Some(backends));
                }
                Ok(opened) => return Ok(opened),
                Err(error) => failure = failure.filter(|first| !is_no_adapter(first)).or(Some(error)),
            }
        }
        software.map(open).or(failure.map(Err)).expect("at least one backend is tried")
    }
}
