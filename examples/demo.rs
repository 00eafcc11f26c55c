//! abtview's four ideas in one file, on its public library, wgpu and winit:
//!
//! ```sh
//! cargo run --example demo -- assets/temple.obj
//! ```
//!
//! W, A, S, D, E and Q fly, the arrows look, and C turns culling on and off. The title counts what is drawn.

use abtview::camera::{Controls, FlyCamera, FlySettings, Lens, Pose, View};
use abtview::glam::{Mat4, UVec2, Vec2, Vec3, Vec4};
use abtview::level::{self, Attributes, Level, Light, LoadOptions, Look, Map, TextureKind, Transparency};
use abtview::tree::{BuildParams, Forest, Mesh, TreeKind};
use abtview::visibility::{CullMode, CullOptions, Culler, Draw, Scene, Surface};
use std::collections::HashSet;
use std::sync::Arc;
use std::time::Instant;
use wgpu::util::{BufferInitDescriptor, DeviceExt, TextureDataOrder};
use wgpu::{BindingResource, BufferUsages, TextureFormat, TextureUsages};
use winit::application::ApplicationHandler;
use winit::event::{KeyEvent, WindowEvent};
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::keyboard::{KeyCode, PhysicalKey};
use winit::window::{Window, WindowId};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The length of `lights` in demo.wgsl.
const LIGHTS: usize = 32;

fn main() -> Result<()> {
    let path = std::env::args_os().nth(1).ok_or("name a level, such as assets/temple.obj")?;
    let level = level::load(path, &LoadOptions::default())?;
    // One Adaptive Binary Tree for each material. It also puts the triangles in the order of the leaves.
    let forest = Forest::build(TreeKind::Abt, &Mesh::from(&level.geometry), &BuildParams::default())?;
    Ok(EventLoop::new()?.run_app(&mut Demo::new(level, forest))?)
}

struct Demo {
    level: Level,
    forest: Forest,
    surfaces: Vec<Surface>,
    culler: Culler,
    cull_mode: CullMode,
    lights: Vec<Light>,
    camera: FlyCamera,
    held: HashSet<KeyCode>,
    last_frame: Instant,
    renderer: Option<Renderer>,
}

impl Demo {
    fn new(level: Level, forest: Forest) -> Self {
        // Only solid materials occlude. The demo has no blending, so it alpha-tests the rest.
        let is_solid = level.materials.iter().map(|material| material.look.transparency == Transparency::Solid);
        let surfaces = is_solid.map(|is_solid| if is_solid { Surface::Solid } else { Surface::CutOut }).collect();

        // The scene file's lights and first view, if the level has one.
        let (bounds, to_level) = (forest.bounds(), |point| level.coordinates.to_level(point));
        let lights = match &level.scene.lights {
            Some(lights) => lights.iter().map(|light| light.moved_to(to_level(light.position))).collect(),
            None => vec![Light::new(bounds.max, 2.0 * bounds.size().length())],
        };
        let start = match level.scene.views.first() {
            Some(view) => Pose::looking_at(to_level(view.eye), to_level(view.target)),
            None => Pose::looking_at(bounds.max, bounds.center()),
        };
        Self {
            level,
            forest,
            surfaces,
            culler: Culler::default(),
            cull_mode: CullMode::Occlusion,
            lights,
            camera: FlyCamera::new(&start),
            held: HashSet::new(),
            last_frame: Instant::now(),
            renderer: None,
        }
    }

    fn frame(&mut self) {
        let Some(renderer) = &mut self.renderer else { return };
        let level_size = self.forest.bounds().size().length();

        // Fly. The camera is smoothed, and takes the same path at any frame rate.
        let axis = |more, less| f32::from(self.held.contains(&more)) - f32::from(self.held.contains(&less));
        use KeyCode::*;
        let travel = Vec3::new(axis(KeyD, KeyA), axis(KeyE, KeyQ), axis(KeyW, KeyS));
        let turn = Vec2::new(axis(ArrowLeft, ArrowRight), axis(ArrowUp, ArrowDown)) * 1.5;
        let elapsed = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed();
        self.camera.advance(elapsed, &Controls::new(travel, turn), &FlySettings::new(level_size / 10.0, 0.1));

        // Cull: walk the trees with the single-point plane test, and drop the leaves that others hide.
        let lens = Lens { fov: 60_f32.to_radians(), near: level_size * 1e-4, size: renderer.fit_to_window() };
        let view = View::new(&self.camera.pose(), &lens);
        let scene = Scene { forest: &self.forest, positions: &self.level.geometry.positions, surfaces: &self.surfaces };
        let list = self.culler.cull(&scene, &view, &CullOptions::new(self.cull_mode));

        // A light touches only the sphere of its range, so most are left out. Of the rest, 32 fit, nearest first.
        let frustum = view.frustum();
        let mut lights = self.lights.clone();
        lights.retain(|light| frustum.distance_outside(light.position) < light.range);
        lights.sort_by_key(|light| (light.position.distance(view.eye()) / light.range).to_bits());

        renderer.draw(&view, &lights, list.draws());
        renderer.window.set_title(&format!("demo: {} triangles in {} draws", list.triangles(), list.draws().len()));
        renderer.window.request_redraw();
    }
}

impl ApplicationHandler for Demo {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        self.renderer = Some(Renderer::new(event_loop, &self.level, &self.forest).expect("a window and a device"));
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match event {
            WindowEvent::RedrawRequested => self.frame(),
            WindowEvent::CloseRequested => event_loop.exit(),
            WindowEvent::KeyboardInput {
                event: KeyEvent { physical_key: PhysicalKey::Code(key), state, .. }, ..
            } => {
                if !state.is_pressed() {
                    self.held.remove(&key);
                } else if self.held.insert(key) && key == KeyCode::KeyC {
                    let is_on = self.cull_mode != CullMode::None;
                    self.cull_mode = if is_on { CullMode::None } else { CullMode::Occlusion };
                }
            }
            _ => {}
        }
    }

    /// The surface must go while the connection to the display is still open.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.renderer = None;
    }
}

/// `Frame` in demo.wgsl. Positions are relative to the eye, which keeps them precise far from the origin.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct FrameUniform {
    clip_from_relative: Mat4,
    eye: Vec3,
    light_count: u32,
    lights: [[Vec4; 2]; LIGHTS],
}

struct Renderer {
    window: Arc<Window>,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    device: wgpu::Device,
    queue: wgpu::Queue,
    /// `None` while the surface must be configured.
    depth: Option<wgpu::TextureView>,
    pipeline: wgpu::RenderPipeline,
    positions: wgpu::Buffer,
    attributes: wgpu::Buffer,
    indices: wgpu::Buffer,
    frame: wgpu::Buffer,
    materials: Vec<wgpu::BindGroup>,
}

impl Renderer {
    fn new(event_loop: &ActiveEventLoop, level: &Level, forest: &Forest) -> Result<Self> {
        let window = Arc::new(event_loop.create_window(Window::default_attributes())?);
        let display = Box::new(event_loop.owned_display_handle());
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_with_display_handle_from_env(display));
        let surface = instance.create_surface(window.clone())?;
        let options = wgpu::RequestAdapterOptions { compatible_surface: Some(&surface), ..Default::default() };
        let adapter = pollster::block_on(instance.request_adapter(&options))?;
        let descriptor = wgpu::DeviceDescriptor { required_limits: adapter.limits(), ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))?;
        let mut config = surface.get_default_config(&adapter, 1, 1).ok_or("the adapter cannot draw to this window")?;
        config.format = config.format.add_srgb_suffix();

        let buffer =
            |usage, contents: &[u8]| device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage });
        let positions = buffer(BufferUsages::VERTEX, bytemuck::cast_slice(&level.geometry.positions));
        let attributes = buffer(BufferUsages::VERTEX, bytemuck::cast_slice(&level.geometry.attributes));
        // The forest's order, in which every subtree is one range. No index is uploaded after this.
        let indices = buffer(BufferUsages::INDEX, bytemuck::cast_slice(forest.triangles()));
        let frame = buffer(BufferUsages::UNIFORM | BufferUsages::COPY_DST, &[0; size_of::<FrameUniform>()]);

        let upload = |size: UVec2, format, mips: &[Vec<u8>]| {
            let descriptor = texture_descriptor(size, format, mips.len() as u32, TextureUsages::TEXTURE_BINDING);
            let texture =
                device.create_texture_with_data(&queue, &descriptor, TextureDataOrder::default(), &mips.concat());
            texture.create_view(&Default::default())
        };
        let format =
            |kind| if kind == TextureKind::Mask { TextureFormat::R8Unorm } else { TextureFormat::Rgba8UnormSrgb };
        let textures: Vec<_> = level.textures.iter().map(|map| upload(map.size, format(map.kind), &map.mips)).collect();
        let white = upload(UVec2::ONE, TextureFormat::Rgba8UnormSrgb, &[vec![255; 4]]);
        let sampler = device.create_sampler(&wgpu::SamplerDescriptor {
            address_mode_u: wgpu::AddressMode::Repeat,
            address_mode_v: wgpu::AddressMode::Repeat,
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            mipmap_filter: wgpu::MipmapFilterMode::Linear,
            ..Default::default()
        });

        let pipeline = pipeline(&device, config.format);
        let bind = |look: &Look| {
            let colors = [look.diffuse, look.emissive].map(|color| color.extend(1.0));
            let colors = buffer(BufferUsages::UNIFORM, bytemuck::bytes_of(&colors));
            let map = |map: Option<Map>| BindingResource::TextureView(map.map_or(&white, |map| &textures[map.texture]));
            let (frame, colors) = (frame.as_entire_binding(), colors.as_entire_binding());
            let resources = [frame, colors, map(look.color_map), map(look.mask), BindingResource::Sampler(&sampler)];
            let entries: Vec<_> =
                (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
            let layout = &pipeline.get_bind_group_layout(0);
            device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
        };
        let materials = level.materials.iter().map(|material| bind(&material.look)).collect();
        Ok(Self {
            window,
            surface,
            config,
            device,
            queue,
            depth: None,
            pipeline,
            positions,
            attributes,
            indices,
            frame,
            materials,
        })
    }

    /// Returns the size of the picture.
    fn fit_to_window(&mut self) -> UVec2 {
        let size = UVec2::from_array(self.window.inner_size().into()).max(UVec2::ONE);
        if self.depth.is_none() || size != UVec2::new(self.config.width, self.config.height) {
            (self.config.width, self.config.height) = size.into();
            self.surface.configure(&self.device, &self.config);
            let descriptor = texture_descriptor(size, TextureFormat::Depth32Float, 1, TextureUsages::RENDER_ATTACHMENT);
            self.depth = Some(self.device.create_texture(&descriptor).create_view(&Default::default()));
        }
        size
    }

    fn draw(&mut self, view: &View, lights: &[Light], draws: &[Draw]) {
        use wgpu::CurrentSurfaceTexture::{Suboptimal, Success};
        let (Success(target) | Suboptimal(target), Some(depth)) = (self.surface.get_current_texture(), &self.depth)
        else {
            self.depth = None;
            return;
        };
        let pack = |light: &Light| {
            [(light.position - view.eye()).extend(light.range), (light.color * light.intensity).extend(0.0)]
        };
        let frame = FrameUniform {
            clip_from_relative: view.clip_from_relative(),
            eye: view.eye(),
            light_count: lights.len().min(LIGHTS) as u32,
            lights: std::array::from_fn(|index| lights.get(index).map(pack).unwrap_or_default()),
        };
        self.queue.write_buffer(&self.frame, 0, bytemuck::bytes_of(&frame));

        let mut encoder = self.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &target.texture.create_view(&Default::default()),
                depth_slice: None,
                resolve_target: None,
                ops: Default::default(),
            })],
            // A view's depth is reversed: it is cleared to zero, and the greater depth wins.
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: depth,
                depth_ops: Some(Default::default()),
                stencil_ops: None,
            }),
            ..Default::default()
        });
        pass.set_pipeline(&self.pipeline);
        pass.set_vertex_buffer(0, self.positions.slice(..));
        pass.set_vertex_buffer(1, self.attributes.slice(..));
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint32);
        for draw in draws {
            pass.set_bind_group(0, &self.materials[draw.material as usize], &[]);
            pass.draw_indexed(draw.indices(), 0, 0..1);
        }
        drop(pass);
        self.queue.submit([encoder.finish()]);
        self.queue.present(target);
    }
}

fn pipeline(device: &wgpu::Device, format: TextureFormat) -> wgpu::RenderPipeline {
    let module = &device.create_shader_module(wgpu::include_wgsl!("demo.wgsl"));
    let layout = |stride: usize, attributes| {
        Some(wgpu::VertexBufferLayout { array_stride: stride as u64, step_mode: Default::default(), attributes })
    };
    let (position, rest) =
        (wgpu::vertex_attr_array![0 => Float32x3], wgpu::vertex_attr_array![1 => Float32x2, 2 => Snorm8x4]);
    let buffers = &[layout(size_of::<Vec3>(), &position), layout(size_of::<Attributes>(), &rest)];
    let targets = &[Some(format.into())];
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState { module, entry_point: None, compilation_options: Default::default(), buffers },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets,
        }),
        primitive: Default::default(),
        depth_stencil: Some(wgpu::DepthStencilState {
            format: TextureFormat::Depth32Float,
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::GreaterEqual),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}

fn texture_descriptor(
    size: UVec2,
    format: TextureFormat,
    mips: u32,
    usage: TextureUsages,
) -> wgpu::TextureDescriptor<'static> {
    wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
        mip_level_count: mips,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
    }
}
