//! The adapter and the device, and their errors as values.

use super::backends::Backends;
use crate::frame::{Capabilities, DeviceKind, DeviceProfile};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub(super) const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;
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

/// The first thing that went wrong on a device, since later errors follow from it. Only a loss outranks it.
#[derive(Clone, Default)]
struct Fault(Arc<Mutex<Option<GpuError>>>);

impl Fault {
    fn lock(&self) -> MutexGuard<'_, Option<GpuError>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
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
    fault: Fault,
    submitting: Arc<Mutex<()>>,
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
        Self::open(instance, surface)?.tried_with(TRIAL_SHADER)
    }

    fn open(instance: &wgpu::Instance, surface: Option<&wgpu::Surface>) -> Result<Self, GpuError> {
        let power_preference = wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance);
        let options =
            wgpu::RequestAdapterOptions { power_preference, compatible_surface: surface, ..Default::default() };
        let adapter = pollster::block_on(instance.request_adapter(&options)).map_err(|_| GpuError::NoAdapter)?;
        let descriptor = wgpu::DeviceDescriptor {
            required_features: adapter.features() & wgpu::Features::TIMESTAMP_QUERY,
            required_limits: adapter.limits(),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))
            .map_err(|error| GpuError::NoDevice(error.to_string()))?;

        // Without these handlers, wgpu panics.
        let fault = Fault::default();
        let (on_error, on_loss) = (fault.clone(), fault.clone());
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| {
            on_error.lock().get_or_insert(error.into());
        }));
        device.set_device_lost_callback(move |_, message| *on_loss.lock() = Some(GpuError::Lost(message)));
        Ok(Self {
            profile: profile_of(&adapter),
            adapter,
            limits: device.limits(),
            device,
            queue,
            fault,
            submitting: Arc::default(),
        })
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
                depth_stencil: Some(wgpu::DepthStencilState {
                    format: DEPTH_FORMAT,
                    depth_write_enabled: Some(true),
                    depth_compare: Some(wgpu::CompareFunction::Always),
                    stencil: Default::default(),
                    bias: Default::default(),
                }),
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
        if self.fault.lock().is_some() {
            // A loss is reported only by polling, and may be the true cause.
            let _ = self.device.poll(wgpu::PollType::wait_indefinitely());
        }
        self.fault.lock().clone().map_or(Ok(()), Err)
    }

    /// Lets the device be used again after a lack of memory. What was made since must be made again.
    pub fn recover(&self) {
        self.fault.lock().take_if(|fault| matches!(fault, GpuError::OutOfMemory));
    }

    /// Runs `work`, and keeps its errors from counting against the device, so that what was up before can stay up.
    pub fn attempt<T>(&self, work: impl FnOnce() -> T) -> Result<T, GpuError> {
        let filters = [wgpu::ErrorFilter::Internal, wgpu::ErrorFilter::Validation, wgpu::ErrorFilter::OutOfMemory];
        let scopes = filters.map(|filter| self.device.push_error_scope(filter));
        let result = work();
        // Lack of memory comes first: it causes the others.
        let errors: Vec<_> = scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop())).collect();
        errors.into_iter().next().map_or_else(|| self.check().map(|()| result), |error| Err(error.into()))
    }

    /// Waits for all the work so far, which also frees the copies that uploads made.
    pub fn finish(&self) -> Result<(), GpuError> {
        let exclusive = self.exclude_uploads();
        self.queue.submit([]);
        drop(exclusive);
        let waited = self.device.poll(wgpu::PollType::wait_indefinitely());
        self.check()?;
        waited.map(drop).map_err(|error| GpuError::Lost(error.to_string()))
    }

    /// Keeps other threads from submitting, as configuring a surface demands. They submit only through `finish`.
    pub fn exclude_uploads(&self) -> MutexGuard<'_, ()> {
        self.submitting.lock().unwrap_or_else(PoisonError::into_inner)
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
        format!("{} ({})", info.name, info.backend)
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

    /// Copies a finished buffer to the CPU.
    pub(super) fn read(&self, buffer: &wgpu::Buffer) -> Result<Vec<u8>, GpuError> {
        self.check()?;
        buffer.map_async(wgpu::MapMode::Read, .., |_| {});
        self.finish()?;
        let bytes = buffer.get_mapped_range(..).map_err(|error| GpuError::Lost(error.to_string()))?.to_vec();
        buffer.unmap();
        Ok(bytes)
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
        // Pixel art looks at single samples, which OpenGL allows from 4.0 and ES 3.2.
        multisampling: [wgpu::TextureFormat::Rgba8UnormSrgb, DEPTH_FORMAT].into_iter().all(has_four_samples)
            && flags.contains(wgpu::DownlevelFlags::MULTISAMPLED_SHADING),
        anisotropy: flags.contains(wgpu::DownlevelFlags::ANISOTROPIC_FILTERING),
        timestamps: adapter.features().contains(wgpu::Features::TIMESTAMP_QUERY),
        // OpenGL's one context cannot be shared with a thread that is drawing.
        threads: info.backend != wgpu::Backend::Gl,
    };
    DeviceProfile::new(kind, capabilities)
}
