//! The event loop's events, passed on to the viewer.

use super::action::{Action, Exit};
use super::error::AppError;
use super::message::Message;
use super::popups::Answer;
use super::viewer::Viewer;
use super::{Launch, keys, mouse};
use crate::session::HeldKeys;
use glam::Vec2;
use std::time::Instant;
use winit::application::ApplicationHandler;
use winit::event::{DeviceEvent, DeviceId, KeyEvent, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, DeviceEvents, EventLoopProxy};
use winit::keyboard::{Key, KeyCode, ModifiersState, NamedKey};
use winit::window::WindowId;

pub(super) struct Handler {
    launch: Option<Launch>,
    proxy: EventLoopProxy<Message>,
    viewer: Option<Viewer>,
    modifiers: ModifiersState,
    pub failure: Option<AppError>,
}

impl Handler {
    pub fn new(launch: Launch, proxy: EventLoopProxy<Message>) -> Self {
        Self { launch: Some(launch), proxy, viewer: None, modifiers: ModifiersState::empty(), failure: None }
    }

    fn stop_on(&mut self, event_loop: &ActiveEventLoop, result: Result<(), AppError>) {
        let result = match (result, &mut self.viewer) {
            (Err(error), Some(viewer)) => viewer.survive(error),
            (result, _) => result,
        };
        if let Err(error) = result {
            self.failure.get_or_insert(error);
            event_loop.exit();
        }
    }
}

impl ApplicationHandler<Message> for Handler {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if let Some(launch) = self.launch.take() {
            event_loop.listen_device_events(DeviceEvents::WhenFocused);
            let opened = Viewer::open(event_loop, launch, self.proxy.clone()).map(|viewer| self.viewer = Some(viewer));
            self.stop_on(event_loop, opened);
        }
    }

    fn user_event(&mut self, event_loop: &ActiveEventLoop, message: Message) {
        let Some(viewer) = self.viewer.as_mut().filter(|viewer| viewer.failure.is_none()) else { return };
        match message {
            Message::Changed(change) => viewer.changes.note(change, Instant::now()),
            Message::Chosen(path) => viewer.open_chosen(path),
            Message::Simplified => viewer.fetch_hierarchy(),
            Message::Loaded(loaded) => {
                let result = viewer.finish_loading(*loaded);
                self.stop_on(event_loop, result);
            }
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(viewer) = self.viewer.as_mut().filter(|_| !event_loop.exiting()) else { return };
        if event == WindowEvent::RedrawRequested {
            let result = if viewer.failure.is_none() { viewer.redraw() } else { Ok(()) };
            return self.stop_on(event_loop, result);
        }
        let is_taken = offer_to_interface(viewer, &event);
        match event {
            WindowEvent::CloseRequested => viewer.act(Action::Leave(Exit::Quit)),
            WindowEvent::Destroyed => event_loop.exit(),
            WindowEvent::DroppedFile(path) => viewer.act(Action::Leave(Exit::Open(path))),
            WindowEvent::Resized(_) => {
                viewer.screen.size_limit = None;
                viewer.screen.window.request_redraw();
            }
            WindowEvent::Occluded(false) | WindowEvent::ScaleFactorChanged { .. } => {
                viewer.screen.window.request_redraw()
            }
            WindowEvent::Focused(false) => {
                viewer.pointer.release(&viewer.screen.window);
                change_keys(viewer, |keys| *keys = HeldKeys::default());
            }
            WindowEvent::ModifiersChanged(modifiers) => {
                self.modifiers = modifiers.state();
                change_keys(viewer, |keys| keys.hurry = modifiers.state().shift_key());
            }
            WindowEvent::KeyboardInput { event, .. } if !event.state.is_pressed() => {
                if let Some(movement) = keys::movement(&event) {
                    change_keys(viewer, |keys| keys.release(movement, Instant::now()));
                }
            }
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } if !is_taken || viewer.question.is_some() => {
                press(viewer, &event, self.modifiers)
            }
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } => {
                viewer.panel.is_save_due |= !event.repeat && is_save(&event, self.modifiers)
            }
            WindowEvent::CursorLeft { .. } => viewer.pointer.left_window(),
            WindowEvent::CursorMoved { position, .. } => {
                mouse::move_to(viewer, Vec2::new(position.x as f32, position.y as f32))
            }
            WindowEvent::MouseInput { state, button, .. } if !state.is_pressed() => mouse::release(viewer, button),
            WindowEvent::MouseInput { button, .. } if !is_taken => mouse::press(viewer, button, self.modifiers),
            WindowEvent::MouseWheel { delta, .. } if !is_taken => mouse::scroll(viewer, delta, self.modifiers),
            _ => {}
        }
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let (Some(viewer), DeviceEvent::MouseMotion { delta: (x, y) }) = (&mut self.viewer, event) {
            mouse::move_by(viewer, Vec2::new(x as f32, y as f32));
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let Some(viewer) = &mut self.viewer else { return };
        if viewer.wants_to_quit {
            self.failure = viewer.failure.take().or(self.failure.take());
            return event_loop.exit();
        }
        if viewer.failure.is_some() {
            return event_loop.set_control_flow(ControlFlow::Wait);
        }
        viewer.reload_what_changed();
        let refined = viewer.refine();
        let waiting = viewer.next_deadline().map_or(ControlFlow::Wait, ControlFlow::WaitUntil);
        event_loop.set_control_flow(if viewer.is_refining() { ControlFlow::Poll } else { waiting });
        self.stop_on(event_loop, refined);
    }

    /// The surface must go while the connection to the display is still open.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.viewer = None;
    }
}

/// Gives an event to the panel, the help or the question, if one is open, and returns whether it was meant for them.
fn offer_to_interface(viewer: &mut Viewer, event: &WindowEvent) -> bool {
    let is_open = viewer.panel.is_open || viewer.help.is_open || viewer.question.is_some();
    let is_typing = viewer.panel.is_open && viewer.gui.is_typing();
    let is_key = matches!(event, WindowEvent::KeyboardInput { .. });
    // egui would take Tab and the arrows to move its focus, and keep clicks for a panel that opens later.
    let is_input = matches!(
        event,
        WindowEvent::CursorMoved { .. } | WindowEvent::MouseInput { .. } | WindowEvent::MouseWheel { .. }
    );
    if (is_key && !is_typing) || (is_input && (!is_open || viewer.pointer.is_captured())) {
        return false;
    }
    viewer.gui.offer(&viewer.screen.window, event, is_open);
    is_key
        || viewer.question.is_some()
        || viewer.panel.covers(viewer.pointer.aim(&viewer.screen.window))
        || viewer.help.covers(viewer.pointer.aim(&viewer.screen.window))
        || viewer.gui.is_under_pointer()
}

fn change_keys(viewer: &mut Viewer, change: impl FnOnce(&mut HeldKeys)) {
    let Some(session) = viewer.catch_up() else { return };
    change(&mut session.pilot.keys);
    if session.is_moving() {
        viewer.screen.window.request_redraw();
    } else {
        session.pilot.rest();
    }
}

fn is_save(event: &KeyEvent, modifiers: ModifiersState) -> bool {
    keys::action(event, modifiers) == Some(Action::SaveScene)
}

fn press(viewer: &mut Viewer, event: &KeyEvent, modifiers: ModifiersState) {
    if viewer.question.is_some() {
        match &event.logical_key {
            _ if event.repeat => {}
            _ if is_save(event, modifiers) => viewer.answer(Answer::Save),
            Key::Named(NamedKey::Enter) => viewer.answer(Answer::Save),
            Key::Named(NamedKey::Delete | NamedKey::Backspace) => viewer.answer(Answer::Discard),
            _ if event.physical_key == KeyCode::Escape => viewer.answer(Answer::Stay),
            _ => {}
        }
        return;
    }
    if let Some(movement) = keys::movement(event).filter(|_| !keys::is_shortcut(modifiers)) {
        change_keys(viewer, |keys| keys.press(movement, Instant::now()));
    } else if let Some(action) = keys::action(event, modifiers).filter(|_| !event.repeat) {
        viewer.act(action);
    }
}
