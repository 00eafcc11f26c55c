//! The camera's numbers.

use super::widgets::{number, option, point, row};
use crate::frame::Settings;
use crate::session::Session;
use egui::{DragValue, Ui};
use winit::window::Window;

pub(super) fn show(ui: &mut Ui, session: &mut Session, settings: &mut Settings, window: &Window) {
    let mut height = session.eye_height();
    let (world, pilot) = (&session.world, &mut session.pilot);
    let step = world.extent.size / 1000.0;
    let mut view = world.view_of(String::new(), &pilot.pose());
    if (point(ui, "eye", &mut view.eye, step) | point(ui, "target", &mut view.target, step)) && view.eye != view.target
    {
        pilot.jump_to(&world.pose_of(&view));
    }
    number(ui, "field of view", &mut settings.fov, 1.0..=170.0, 0.2);
    row(ui, "near plane", |ui| {
        let mut near = settings.near.unwrap_or(world.extent.near());
        option(ui, &mut settings.near, None, "auto");
        option(ui, &mut settings.near, Some(near), "at");
        let speed = near / 50.0;
        if ui.add(DragValue::new(&mut near).range(1e-15..=1e15).speed(speed)).changed() {
            settings.near = Some(near);
        }
    });
    number(ui, "speed", &mut pilot.settings.speed, f64::from(step) / 10.0..=f64::from(step) * 1e5, step);
    number(ui, "smoothing", &mut pilot.settings.smoothing, 0.0..=2.0, 0.002);
    let mut size = window.inner_size();
    let side = |ui: &mut Ui, pixels: &mut u32| {
        ui.add(DragValue::new(pixels).range(400..=16384).clamp_existing_to_range(false).update_while_editing(false))
            .changed()
    };
    if row(ui, "size", |ui| side(ui, &mut size.width) | side(ui, &mut size.height)) {
        let _ = window.request_inner_size(size);
    }

    if number(ui, "eye height", &mut height, f64::from(step) / 10.0..=f64::from(step) * 1e3, step / 10.0) {
        session.set_eye_height(height);
    }
}
