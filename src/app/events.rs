//! The event loop: it passes the window's events and other threads' messages on to the viewer.

use super::keys::{Action, Exit};
use super::launch::{AppError, cause_of};
use super::loader::Message;
use super::pointer::{Drag, RADIANS_PER_POINT};
use super::presenter::OpenLevel;
use super::screen::Screen;
use super::touch::Gesture;
use super::ui::Answer;
use super::viewer::Viewer;
use crate::app::{Launch, keys};
use crate::level::{Disk, FileSource, LoadError};
use crate::platform::{IS_BROWSER, Instant};
use crate::render::Shaders;
use crate::session::{Aim, HeldKeys, Session};
use glam::Vec2;
use winit::application::ApplicationHandler;
use winit::error::EventLoopError;
use winit::event::{DeviceEvent, DeviceId, KeyEvent, MouseButton, MouseScrollDelta, Touch, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, DeviceEvents, EventLoop, EventLoopProxy};
use winit::keyboard::{Key, KeyCode, ModifiersState, NamedKey};
use winit::window::WindowId;

/// One notch of the wheel multiplies the speed by this.
const SPEED_STEP: f32 = 1.25;
/// A trackpad scrolls in pixels, and a flick with its momentum is over a thousand points.
const POINTS_PER_NOTCH: f32 = 160.0;
/// An orbit turns further than a look, since it is made to go all the way round.
const ORBIT_GAIN: f32 = 2.0;

/// Runs a desktop's window until it closes. A browser starts at `web::page::start`.
pub fn run(launch: Launch) -> Result<(), AppError> {
    // Mistakes that show at once are reported before a window flashes up.
    if let Some(path) = &launch.request.level {
        Disk.open(path).map_err(|error| LoadError::io(path, &error))?;
    }
    launch.shaders.as_deref().map(Shaders::from_folder).transpose()?;

    let event_loop = without_panic(new_event_loop)?.map_err(|error| {
        let has_display = ["DISPLAY", "WAYLAND_DISPLAY"].iter().any(|name| std::env::var_os(name).is_some());
        if has_display || cfg!(any(windows, target_os = "macos")) {
            AppError::Window(cause_of(&error))
        } else {
            AppError::NoDisplay
        }
    })?;
    let (mut failure, proxy) = (None, event_loop.create_proxy());
    let ran =
        event_loop.run_app(&mut Handler::new(launch, proxy, Screen::open, |error| _ = failure.get_or_insert(error)));
    failure.map_or(ran.map_err(|error| AppError::Window(cause_of(&error))), Err)
}

fn new_event_loop() -> Result<EventLoop<Message>, EventLoopError> {
    let mut builder = EventLoop::with_user_event();
    // The menu's Quit would end the program without the question about unsaved edits.
    #[cfg(target_os = "macos")]
    winit::platform::macos::EventLoopBuilderExtMacOS::with_default_menu(&mut builder, false);
    builder.build()
}

/// winit panics where a system library is missing.
fn without_panic<T>(start: impl FnOnce() -> T + std::panic::UnwindSafe) -> Result<T, AppError> {
    let hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(|_| {}));
    let result = std::panic::catch_unwind(start);
    std::panic::set_hook(hook);
    result.map_err(|panic| {
        AppError::Window(panic.downcast_ref::<String>().map_or("a system library is missing", String::as_str).into())
    })
}

type OpenViewer = Box<dyn FnOnce(&ActiveEventLoop) -> Result<Viewer, AppError>>;

pub(crate) struct Handler<'a> {
    /// A window can be made only once the loop runs.
    open: Option<OpenViewer>,
    viewer: Option<Viewer>,
    modifiers: ModifiersState,
    /// Told of the error that ends the loop.
    report_failure: Box<dyn FnMut(AppError) + 'a>,
}

impl<'a> Handler<'a> {
    pub fn new(
        launch: Launch,
        proxy: EventLoopProxy<Message>,
        open_screen: impl FnOnce(&ActiveEventLoop, &Launch) -> Result<Screen, AppError> + 'static,
        report_failure: impl FnMut(AppError) + 'a,
    ) -> Self {
        let open: OpenViewer =
            Box::new(|event_loop| Viewer::open(launch, proxy, |launch| open_screen(event_loop, launch)));
        Self { open: Some(open), viewer: None, modifiers: Default::default(), report_failure: Box::new(report_failure) }
    }

    fn stop_on(&mut self, event_loop: &ActiveEventLoop, result: Result<(), AppError>) {
        let result = match (result, &mut self.viewer) {
            (Err(error), Some(viewer)) => viewer.survive(error),
            (result, _) => result,
        };
        if let Err(error) = result {
            (self.report_failure)(error);
            event_loop.exit();
        }
    }
}

impl ApplicationHandler<Message> for Handler<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if let Some(open) = self.open.take() {
            event_loop.listen_device_events(DeviceEvents::WhenFocused);
            let opened = open(event_loop).map(|viewer| self.viewer = Some(viewer));
            self.stop_on(event_loop, opened);
        }
    }

    fn user_event(&mut self, event_loop: &ActiveEventLoop, message: Message) {
        let Some(viewer) = self.viewer.as_mut().filter(|viewer| viewer.failure.is_none()) else { return };
        match message {
            Message::Changed(change) => viewer.loader.changes.note(change, Instant::now()),
            Message::Chosen(path) => viewer.open_chosen(path),
            Message::Simplified => viewer.fetch_hierarchy(),
            Message::Loaded => {
                let result = viewer.finish_loading();
                self.stop_on(event_loop, result);
            }
            Message::DeviceLost => {
                let result = viewer.screen.gpu.check().map_err(AppError::from);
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
        if let WindowEvent::Touch(Touch { location, .. }) = event {
            viewer.pointer.touch_at(Vec2::new(location.x as f32, location.y as f32));
        }
        let is_taken = viewer.ui.offer(&viewer.screen.window, &viewer.pointer, &event);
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
                change_keys(viewer, |keys| keys.is_sprinting = modifiers.state().shift_key());
            }
            WindowEvent::KeyboardInput { event, .. } if !event.state.is_pressed() => {
                if let Some(movement) = keys::movement(&event) {
                    change_keys(viewer, |keys| keys.release(movement, Instant::now()));
                }
            }
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. }
                if !is_taken || viewer.ui.question.is_some() =>
            {
                press_key(viewer, &event, self.modifiers)
            }
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } => {
                viewer.ui.panel.is_save_due |= !event.repeat && is_save(&event, self.modifiers)
            }
            WindowEvent::CursorLeft { .. } => viewer.pointer.left_window(),
            WindowEvent::CursorMoved { position, .. } => {
                move_mouse_to(viewer, Vec2::new(position.x as f32, position.y as f32))
            }
            WindowEvent::MouseInput { state, button, .. } if !state.is_pressed() => release_button(viewer, button),
            WindowEvent::MouseInput { button, .. } if !is_taken => press_button(viewer, button, self.modifiers),
            WindowEvent::MouseWheel { delta, .. } if !is_taken => scroll(viewer, delta, self.modifiers),
            WindowEvent::Touch(finger) => touch(viewer, &finger, is_taken),
            _ => {}
        }
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let (Some(viewer), DeviceEvent::MouseMotion { delta: (x, y) }) = (&mut self.viewer, event) {
            move_mouse_by(viewer, Vec2::new(x as f32, y as f32));
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let Some(viewer) = &mut self.viewer else { return };
        if viewer.wants_to_quit {
            viewer.failure.take().into_iter().for_each(&mut self.report_failure);
            return event_loop.exit();
        }
        if viewer.failure.is_some() {
            viewer.tell_page();
            return event_loop.set_control_flow(ControlFlow::Wait);
        }
        if !IS_BROWSER {
            viewer.reload_what_changed();
        }
        viewer.follow_device();
        viewer.tell_page();
        let refined = viewer.refine().and_then(|()| Ok(viewer.screen.gpu.check()?));
        event_loop.set_control_flow(viewer.next_deadline().map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
        self.stop_on(event_loop, refined);
    }

    /// The surface must go while the connection to the display is still open.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.viewer = None;
    }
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

fn press_key(viewer: &mut Viewer, event: &KeyEvent, modifiers: ModifiersState) {
    if viewer.ui.question.is_some() {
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

fn press_button(viewer: &mut Viewer, button: MouseButton, modifiers: ModifiersState) {
    let drag: fn(_) -> _ = if modifiers.shift_key() { Drag::Pan } else { Drag::Orbit };
    match button {
        MouseButton::Right => viewer.pointer.drag = Some(Drag::Look),
        MouseButton::Left if !modifiers.alt_key() => {
            viewer.pointer.pressed_at = Some(viewer.pointer.aim(&viewer.screen.window));
        }
        MouseButton::Left | MouseButton::Middle => {
            viewer.pointer.drag = aimed(viewer, |session, aim| drag(session.pivot(aim)));
        }
        _ => {}
    }
}

fn release_button(viewer: &mut Viewer, button: MouseButton) {
    let is_look = button == MouseButton::Right;
    viewer.pointer.drag.take_if(|drag| (*drag == Drag::Look) == is_look);
    if let Some(pixel) = viewer.pointer.pressed_at.take_if(|_| button == MouseButton::Left) {
        click(viewer, pixel);
    }
}

fn click(viewer: &mut Viewer, pixel: Vec2) {
    let is_double = viewer.pointer.click(pixel, viewer.ui.hud.frame_time());
    aimed(viewer, |session, aim| session.click(Aim { pixel, ..aim }, is_double));
}

fn move_mouse_to(viewer: &mut Viewer, position: Vec2) {
    let Some(pixels) = viewer.pointer.moved_to(&viewer.screen.window, position) else { return };
    let (angles, drag) =
        (-pixels / viewer.screen.window.scale_factor() as f32 * RADIANS_PER_POINT, viewer.pointer.drag);
    aimed(viewer, |session, aim| match drag {
        None | Some(Drag::Look) => session.pilot.turn(angles),
        Some(Drag::Orbit(pivot)) => session.pilot.orbit(pivot, angles * ORBIT_GAIN),
        Some(Drag::Pan(pivot)) => session.pan(aim, pivot, pixels),
    });
}

/// Raw motion, which counts only while the pointer is locked.
fn move_mouse_by(viewer: &mut Viewer, step: Vec2) {
    if let Some(angles) = viewer.pointer.moved_by(step) {
        aimed(viewer, |session, _| session.pilot.turn(angles));
    }
}

fn scroll(viewer: &mut Viewer, delta: MouseScrollDelta, modifiers: ModifiersState) {
    let notches = match delta {
        MouseScrollDelta::LineDelta(_, lines) => lines,
        MouseScrollDelta::PixelDelta(pixels) => {
            (pixels.y / viewer.screen.window.scale_factor()) as f32 / POINTS_PER_NOTCH
        }
    };
    aimed(viewer, |session, aim| {
        if modifiers.alt_key() {
            return session.zoom(aim, notches);
        }
        let (speed, usual) = (&mut session.pilot.settings.speed, session.world.extent.speed());
        *speed = (*speed * SPEED_STEP.powf(notches)).clamp(usual / 1000.0, usual * 1000.0);
    });
}

/// One finger looks round and a tap clicks. Two hold on to a point of the level, to pan and to move towards it.
fn touch(viewer: &mut Viewer, finger: &Touch, is_taken: bool) {
    let Some(gesture) = viewer.fingers.follow(finger, is_taken, viewer.screen.window.scale_factor() as f32) else {
        return;
    };
    match gesture {
        Gesture::Tap(pixel) => click(viewer, pixel),
        Gesture::Drag(pixels) => drop(aimed(viewer, |session, aim| {
            // The picture stays under the finger.
            session.pilot.turn(pixels * aim.settings.fov.to_radians() / aim.size.y as f32)
        })),
        Gesture::Hold(pixel) => {
            viewer.fingers.pivot = aimed(viewer, |session, aim| session.pivot(Aim { pixel, ..aim }))
        }
        Gesture::Pinch { pixels, spread } => {
            let Some(pivot) = viewer.fingers.pivot else { return };
            aimed(viewer, |session, aim| {
                session.pan(aim, pivot, pixels);
                session.pilot.approach(pivot, 1.0 - spread.recip());
            });
        }
    }
}

/// Does something at the pointer, with the camera brought up to now, and asks for a frame.
fn aimed<T>(viewer: &mut Viewer, act: impl FnOnce(&mut Session, Aim) -> T) -> Option<T> {
    let (OpenLevel { session, presenter }, size) = (viewer.level.as_mut()?, viewer.screen.size());
    let (pixel, covered_width) = (viewer.pointer.aim(&viewer.screen.window), viewer.ui.panel.covered_width(size.x));
    session.catch_up(Instant::now());
    viewer.screen.window.request_redraw();
    presenter.expect_change();
    Some(act(session, Aim { pixel, size, settings: &viewer.settings, covered_width }))
}
