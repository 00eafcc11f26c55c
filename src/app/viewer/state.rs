//! The parts of the open window.

use crate::app::Launch;
use crate::app::action::Exit;
use crate::app::auditor::Auditor;
use crate::app::error::AppError;
use crate::app::gui::Gui;
use crate::app::help::Help;
use crate::app::hud::Hud;
use crate::app::loader::{LoadJob, LoadProgress};
use crate::app::message::Message;
use crate::app::notices::Notices;
use crate::app::panel::Panel;
use crate::app::pointer::Pointer;
use crate::app::presenter::Presenter;
use crate::app::screen::Screen;
use crate::app::watch::FolderWatcher;
use crate::frame::{Quality, Settings};
use crate::render::{Renderer, Shaders};
use crate::session::{FileChanges, Load, LoadQueue, LoadReason, Role, Session, files_of};
use crate::world::OpenRequest;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::Instant;
use winit::event_loop::{ActiveEventLoop, EventLoopProxy};

/// A session, with what it takes to draw it.
pub(in crate::app) struct OpenLevel {
    pub session: Session,
    pub presenter: Presenter,
}

pub(in crate::app) struct Viewer {
    /// `None` until the first level has loaded.
    pub level: Option<OpenLevel>,
    pub settings: Settings,
    pub pointer: Pointer,
    pub gui: Gui,
    pub hud: Hud,
    pub help: Help,
    /// Whether the file dialog is open.
    pub(super) is_choosing: bool,
    pub panel: Panel,
    /// What the user is being asked about, because edits are unsaved.
    pub question: Option<Exit>,
    pub wants_to_quit: bool,
    /// What ends the program once the question is answered. Nothing is drawn meanwhile.
    pub failure: Option<AppError>,
    pub changes: FileChanges,
    pub(super) auditor: Auditor,
    pub(super) notices: Notices,
    pub(super) watcher: FolderWatcher,
    pub(super) launch: Launch,
    pub(super) renderer: Renderer,
    pub(super) loads: LoadQueue,
    pub(super) load_progress: LoadProgress,
    /// When the last frame was shown, unless the window has rested since.
    pub(super) last_frame: Option<Instant>,
    /// That of the monitor which the window was last on at rest.
    pub(super) monitor_rate: Option<f64>,
    /// When to draw again although nothing moves.
    pub(super) wake_at: Option<Instant>,
    pub(super) proxy: EventLoopProxy<Message>,
    pub screen: Screen,
}

impl Viewer {
    pub fn open(
        event_loop: &ActiveEventLoop,
        launch: Launch,
        proxy: EventLoopProxy<Message>,
    ) -> Result<Self, AppError> {
        let (mut changes, mut watcher) = (FileChanges::default(), FolderWatcher::new(proxy.clone()));
        let (mut loads, mut notices) = (LoadQueue::default(), Notices::default());
        loads.push(Load { request: launch.request.clone(), reason: LoadReason::Open });
        changes.begin_load();
        watch(files_of(&launch.request), &launch, &mut changes, &mut watcher, &mut notices);
        let (request, options, gpu) = (launch.request.clone(), launch.session.clone(), Arc::new(OnceLock::new()));
        let job = LoadJob { request, options, tree: launch.settings.tree, gpu: gpu.clone() };
        let load_progress = start_job(job, proxy.clone());

        let screen = Screen::open(event_loop, &title(&launch.request), &launch)?;
        gpu.get_or_init(|| screen.gpu.clone());
        let mut renderer = Renderer::for_window(&screen.gpu, screen.format());
        if let Some(folder) = &launch.shaders {
            renderer.use_shaders(Shaders::from_folder(folder)?)?;
        }
        let mut settings = launch.settings.clone();
        if !launch.is_quality_chosen && screen.gpu.profile.prefers_low_quality {
            settings.quality = Quality::Low;
        }
        renderer.make_common_pipelines(&settings.style(&screen.gpu.profile, 0));
        screen.window.request_redraw();
        Ok(Self {
            level: None,
            settings,
            pointer: Pointer::default(),
            gui: Gui::new(&screen),
            hud: Hud::default(),
            help: Help::default(),
            is_choosing: false,
            panel: Panel::new(&screen.gpu),
            question: None,
            wants_to_quit: false,
            failure: None,
            changes,
            auditor: Auditor::default(),
            notices,
            watcher,
            launch,
            renderer,
            loads,
            load_progress,
            last_frame: None,
            monitor_rate: screen.monitor_rate(),
            wake_at: None,
            proxy,
            screen,
        })
    }

    pub(super) fn session(&self) -> Option<&Session> {
        self.level.as_ref().map(|level| &level.session)
    }

    /// The session, with its camera brought up to now.
    pub fn catch_up(&mut self) -> Option<&mut Session> {
        let session = &mut self.level.as_mut()?.session;
        session.catch_up(Instant::now());
        Some(session)
    }
}

pub(super) fn title(request: &OpenRequest) -> String {
    format!("abtview - {}", request.name())
}

pub(super) fn start_job(job: LoadJob, window: EventLoopProxy<Message>) -> LoadProgress {
    // Sending fails only if the window has closed.
    job.spawn(move |loaded| drop(window.send_event(Message::Loaded(Box::new(loaded)))))
}

/// Follows a level's files, and the shaders.
pub(super) fn watch(
    files: impl Iterator<Item = (PathBuf, Role)>,
    launch: &Launch,
    changes: &mut FileChanges,
    watcher: &mut FolderWatcher,
    notices: &mut Notices,
) {
    let shaders = Shaders::embedded();
    let folder = launch.shaders.iter();
    let shaders = folder.flat_map(|folder| shaders.file_names().map(|name| (folder.join(name), Role::Shader)));
    if let Err(error) = watcher.watch(changes.follow(files.chain(shaders))) {
        notices.warn(format!("files cannot be watched ({error}); F5 reloads the level"));
    }
}
