//! The open window's state, and what each action does to it.

mod drawing;
mod reloading;

use super::gui::Gui;
use super::hud::Hud;
use super::keys::{Action, Exit};
use super::loader::{Loading, Occasion};
use super::notices::Notices;
use super::panel::Panel;
use super::pointer::Pointer;
use super::screen::Screen;
use super::session::Session;
use super::watch::Watch;
use super::{AppError, Launch, Message};
use crate::render::{Offscreen, Renderer, Shaders, save_png};
use crate::world::{Cull, Overlay, Processor, Quality, Request, Settings, Walker};
use clap::ValueEnum;
use std::error::Error;
use std::time::Instant;
use winit::event_loop::{ActiveEventLoop, EventLoopProxy};

pub(super) struct Viewer {
    /// `None` until the first level has loaded.
    pub session: Option<Session>,
    pub settings: Settings,
    pub pointer: Pointer,
    pub gui: Gui,
    pub hud: Hud,
    pub panel: Panel,
    pub notices: Notices,
    /// What the user is being asked about, because edits are unsaved.
    pub question: Option<Exit>,
    pub wants_to_quit: bool,
    pub watch: Watch,
    launch: Launch,
    renderer: Renderer,
    loading: Option<Loading>,
    /// What to load once the load in progress has ended.
    queued: Option<(Request, Occasion)>,
    /// The mode that C turns back on.
    last_cull: Cull,
    /// When the last frame was shown, unless the window has rested since.
    last_frame: Option<Instant>,
    /// When to draw again although nothing moves.
    wake_at: Option<Instant>,
    proxy: EventLoopProxy<Message>,
    pub screen: Screen,
}

impl Viewer {
    pub fn open(
        event_loop: &ActiveEventLoop,
        launch: Launch,
        proxy: EventLoopProxy<Message>,
    ) -> Result<Self, AppError> {
        let screen = Screen::open(event_loop, &title(&launch.request), launch.size)?;
        let mut renderer = Renderer::new(&screen.gpu, screen.format());
        if let Some(folder) = &launch.shaders {
            renderer.use_shaders(Shaders::from_folder(folder)?)?;
        }
        let mut settings = launch.settings.clone();
        if !launch.is_quality_chosen && screen.gpu.processor() == Processor::Software {
            settings.quality = Quality::Low;
        }
        let mut viewer = Self {
            session: None,
            last_cull: if settings.cull == Cull::None { Cull::Auto } else { settings.cull },
            settings,
            pointer: Pointer::default(),
            gui: Gui::new(&screen),
            hud: Hud::default(),
            panel: Panel::new(renderer.notes()),
            notices: Notices::default(),
            question: None,
            wants_to_quit: false,
            watch: Watch::new(proxy.clone()),
            launch,
            renderer,
            loading: None,
            queued: None,
            last_frame: None,
            wake_at: None,
            proxy,
            screen,
        };
        viewer.load(viewer.launch.request.clone(), Occasion::Open);
        Ok(viewer)
    }

    /// Brings the camera up to now, as must be done before its input changes.
    pub fn catch_up(&mut self) -> Option<&mut Session> {
        let session = self.session.as_mut()?;
        session.pilot.catch_up(&session.level.world, Instant::now());
        Some(session)
    }

    pub fn act(&mut self, action: Action) {
        self.screen.window.request_redraw();
        self.catch_up();
        let settings = &mut self.settings;
        match action {
            Action::ToggleCulling if settings.cull == Cull::None => settings.cull = self.last_cull,
            Action::ToggleCulling => self.last_cull = std::mem::replace(&mut settings.cull, Cull::None),
            Action::NextCullMode => {
                settings.cull = Some(next(settings.cull)).filter(|&cull| cull != Cull::None).unwrap_or(Cull::Frustum)
            }
            Action::Toggle(overlay) => settings.toggle(overlay),
            Action::SwitchTree => settings.tree = next(settings.tree),
            Action::NextShading => settings.shading = next(settings.shading),
            Action::NextBackfaces => settings.backfaces = next(settings.backfaces),
            Action::Help => self.hud.shows_help ^= true,
            Action::Panel => {
                self.panel.is_open ^= true;
                self.pointer.release(&self.screen.window);
            }
            Action::CaptureMouse | Action::Escape if self.pointer.is_captured() => {
                self.pointer.release(&self.screen.window)
            }
            Action::CaptureMouse => {
                if !self.pointer.capture(&self.screen.window) {
                    self.notices.warn("the system refused to capture the mouse; drag with the right button instead");
                }
            }
            Action::Escape => self.act(Action::Leave(Exit::Quit)),
            Action::Leave(exit) if self.session.as_ref().is_some_and(|session| !session.edits.is_empty()) => {
                self.pointer.release(&self.screen.window);
                self.question = Some(exit);
            }
            Action::Leave(exit) => self.leave(exit),
            Action::SaveScene => drop(self.save(true)),
            Action::Screenshot => match self.screenshot() {
                Ok(name) => self.notices.tell(format!("saved {name}")),
                Err(error) => self.notices.warn(format!("no screenshot was saved: {error}")),
            },
            action => self.act_on_level(action),
        }
    }

    fn act_on_level(&mut self, action: Action) {
        let Some(session) = &mut self.session else { return };
        let (world, pilot, settings) = (&session.level.world, &mut session.pilot, &mut self.settings);
        match action {
            Action::Freeze => {
                session.frozen = session.frozen.xor(Some(pilot.pose()));
                settings.show(Overlay::Frustum, session.frozen.is_some());
            }
            Action::TreeDepth(step) => {
                let leaves = world.forest(settings.tree).depth();
                let depth = settings.tree_depth.unwrap_or(leaves).saturating_add_signed(step).max(1);
                settings.tree_depth = (depth < leaves).then_some(depth);
                settings.show(Overlay::Tree, true);
            }
            Action::Walk => {
                pilot.walker = pilot
                    .walker
                    .is_none()
                    .then(|| Walker::new(self.panel.eye_height.unwrap_or_else(|| world.eye_height())))
            }
            Action::GoToView(index) => match world.views_or_chosen(settings.fov).get(index) {
                Some(view) => pilot.glide_to(&world.pose_of(view)),
                None => self.notices.tell(format!("there is no view {}; B saves one", index + 1)),
            },
            Action::Tour => {
                pilot.toggle_tour(world.views_or_chosen(settings.fov).iter().map(|view| world.pose_of(view)))
            }
            Action::Restart => pilot.jump_to(&session.home),
            Action::PauseLights => pilot.is_time_paused ^= true,
            Action::Reload => {
                let request = self.panel.request.clone().unwrap_or_else(|| session.request.clone());
                let level = session.request.level.clone();
                match request.level.clone().filter(|_| request.level != level) {
                    Some(other) => self.act(Action::Leave(Exit::Open(other))),
                    None => self.load(Request { level, ..request }, Occasion::Reload),
                }
            }
            Action::SaveView => {
                let name = session.add_view();
                self.notices.tell(format!("this is now {name}"));
                self.save(false);
            }
            _ => {}
        }
    }

    /// Returns whether it worked, and says so either way.
    pub fn save(&mut self, with_lights: bool) -> bool {
        let Some(session) = &mut self.session else { return false };
        let saved = session.save(with_lights);
        match &saved {
            Ok(path) => self.notices.tell(format!("saved {}", path.display())),
            Err(error) => self.notices.warn(format!(
                "not saved: {error}; the file is as it was and the changes are still here, so Ctrl+S can try again"
            )),
        }
        self.follow_files();
        saved.is_ok()
    }

    pub fn leave(&mut self, exit: Exit) {
        match exit {
            Exit::Quit => self.wants_to_quit = true,
            Exit::Open(path) => {
                // The scene file and the up axis belonged to the level before.
                let mut request = Request { level: Some(path), ..self.launch.request.clone() };
                (request.load.scene, request.load.up) = (None, None);
                self.load(request, Occasion::Open);
            }
        }
    }

    fn screenshot(&mut self) -> Result<String, Box<dyn Error>> {
        let session = self.session.as_mut().ok_or("no level is open yet")?;
        let shot = session.shot(self.screen.size().max(glam::UVec2::ONE));
        self.renderer.covered_width = 0.0;
        let target = Offscreen::new(&self.renderer, shot.size)?;
        target.draw(&mut self.renderer, &mut session.level, &self.settings, &shot)?;
        let picture = target.read(&self.renderer.gpu)?;
        let mut number = 1;
        loop {
            let name = format!("abtview-{number:04}.png");
            match std::fs::File::create_new(&name) {
                Err(error) if error.kind() == std::io::ErrorKind::AlreadyExists => number += 1,
                file => return Ok(file.and_then(|file| save_png(&picture, file)).map(|()| name)?),
            }
        }
    }
}

fn title(request: &Request) -> String {
    format!("abtview - {}", request.name())
}

/// The value after this one, going round.
fn next<T: ValueEnum + Copy + PartialEq>(value: T) -> T {
    T::value_variants().iter().copied().cycle().skip_while(|&other| other != value).nth(1).unwrap_or(value)
}
