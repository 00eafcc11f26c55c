//! egui's plumbing.

use super::widgets::apply_theme;
use crate::app::screen::{Screen, SurfaceFrame};
use crate::platform::{Clipboard, IS_BROWSER, Instant};
use crate::render::{Gpu, begin_pass, color_target};
use egui::epaint::text::{FontInsert, FontPriority, InsertFontFamily};
use winit::event::WindowEvent;
use winit::window::Window;

pub(in crate::app) struct Gui {
    input: egui_winit::State,
    painter: egui_wgpu::Renderer,
    /// Textures that the last frame was the last to use.
    spent: Vec<egui::TextureId>,
    pub clipboard: Clipboard,
}

/// The interface of one frame, ready to paint.
pub(in crate::app) struct Tessellated {
    shapes: Vec<egui::ClippedPrimitive>,
    pixels_per_point: f32,
    pub repaint_at: Option<Instant>,
}

impl Gui {
    pub fn new(screen: &Screen) -> Self {
        let context = egui::Context::default();
        if IS_BROWSER {
            add_one_font(&context);
        }
        context.set_theme(egui::Theme::Dark);
        context.all_styles_mut(apply_theme);
        let (window, largest) = (&*screen.window, screen.gpu.limits.max_texture_dimension_2d as usize);
        let scale = Some(window.scale_factor() as f32);
        let input = egui_winit::State::new(context, egui::ViewportId::ROOT, window, scale, None, Some(largest));
        let painter = egui_wgpu::Renderer::new(&screen.gpu.device, screen.format(), Default::default());
        Self { input, painter, spent: Vec::new(), clipboard: Clipboard::default() }
    }

    pub fn offer(&mut self, window: &Window, event: &WindowEvent, may_repaint: bool) {
        // egui pastes from a clipboard of its own.
        if matches!(event, WindowEvent::ModifiersChanged(held) if held.state().control_key() || held.state().super_key())
            && let Some(text) = self.clipboard.paste()
        {
            self.input.set_clipboard_text(text);
        }
        if self.input.on_window_event(window, event).repaint && may_repaint {
            window.request_redraw();
        }
    }

    pub fn is_typing(&self) -> bool {
        self.input.egui_ctx().egui_wants_keyboard_input()
    }

    /// Whether the pointer is on a pop-up or is dragging a widget.
    pub fn is_under_pointer(&self) -> bool {
        self.input.egui_ctx().any_popup_open() || self.input.egui_ctx().egui_is_using_pointer()
    }

    pub fn run(&mut self, screen: &Screen, contents: impl FnMut(&mut egui::Ui)) -> Tessellated {
        let context = self.input.egui_ctx().clone();
        let mut output = context.run_ui(self.input.take_egui_input(&screen.window), contents);
        for command in &output.platform_output.commands {
            // A desktop with no clipboard still has egui's own.
            if let egui::OutputCommand::CopyText(text) = command {
                self.clipboard.copy(text);
            }
        }
        self.input.handle_platform_output(&screen.window, output.platform_output);

        self.spent.drain(..).for_each(|texture| self.painter.free_texture(&texture));
        for (texture, deltas) in output.textures_delta.set.drain() {
            deltas
                .iter()
                .for_each(|delta| self.painter.update_texture(&screen.gpu.device, &screen.gpu.queue, texture, delta));
        }
        self.spent.extend(output.textures_delta.free.drain());
        let delay = output.viewport_output.get(&egui::ViewportId::ROOT).map(|viewport| viewport.repaint_delay);
        Tessellated {
            shapes: context.tessellate(output.shapes, output.pixels_per_point),
            pixels_per_point: output.pixels_per_point,
            repaint_at: delay.and_then(|delay| Instant::now().checked_add(delay)),
        }
    }

    /// `clears` is for a frame in which no level was drawn.
    pub fn paint(&mut self, gpu: &Gpu, frame: &SurfaceFrame, tessellated: &Tessellated, clears: bool) {
        if tessellated.shapes.is_empty() && !clears {
            return;
        }
        let screen = egui_wgpu::ScreenDescriptor {
            size_in_pixels: frame.size.into(),
            pixels_per_point: tessellated.pixels_per_point,
        };
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let uploads = self.painter.update_buffers(&gpu.device, &gpu.queue, &mut encoder, &tessellated.shapes, &screen);
        let load = if clears { wgpu::LoadOp::Clear(wgpu::Color::BLACK) } else { wgpu::LoadOp::Load };
        let pass = begin_pass(&mut encoder, Some(color_target(&frame.output.view, load)), None, None);
        self.painter.render(&mut pass.forget_lifetime(), &tessellated.shapes, &screen);
        gpu.queue.submit(uploads.into_iter().chain([encoder.finish()]));
    }
}

/// One of egui's two fonts serves for both, since the other would add a twentieth to a browser's download.
fn add_one_font(context: &egui::Context) {
    let families = [egui::FontFamily::Proportional, egui::FontFamily::Monospace];
    let families = families.map(|family| InsertFontFamily { family, priority: FontPriority::Highest });
    let font = egui::FontData::from_static(epaint_default_fonts::UBUNTU_LIGHT);
    context.add_font(FontInsert::new("Ubuntu Light", font, families.into()));
}
