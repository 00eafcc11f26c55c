//! A session: an open level, how it starts, and all that the user has done in it.

use super::budget::{BudgetLine, ViewMeasurement, ViewMeter, audit_lines, budget_lines};
use super::document::SceneDocument;
use super::ideas::IdeaTour;
use super::pilot::Pilot;
use super::undo::History;
use crate::audit::{AuditCamera, AuditOptions};
use crate::bounce::BounceRequest;
use crate::camera::{FlySettings, Pose};
use crate::frame::{
    BounceLight, Cull, DEFAULT_FOV, Detail, FrameInput, FrameReport, HeatMap, Marks, Overlay, Settings, Viewpoint,
};
use crate::level::{Bookmark, Budget, printable};
use crate::platform::Instant;
use crate::save::save;
use crate::survey::{Survey, SurveyOptions};
use crate::tree::TreeKind;
use crate::world::{Filter, Lighting, LoadReport, OpenRequest, Opened, RenderData, ShineOptions, UnknownName, World};
use glam::{UVec2, Vec3};
use std::path::PathBuf;
use std::sync::Arc;

/// The way that `--frame` looks, if the thing shows from there: at its front, from above and from the right.
const FRAMED_FROM: Vec3 = Vec3::new(-0.5, -0.4, -0.8);

/// How a session begins.
#[derive(Clone, Debug)]
pub struct SessionOptions {
    pub start: Start,
    /// The vertical field of view in degrees, for framing a level from outside.
    pub fov: f32,
    /// The picture's width over its height, also for framing.
    pub aspect: f32,
    pub smoothing: f32,
    pub time: f64,
    pub filter: Filter,
}

impl Default for SessionOptions {
    fn default() -> Self {
        Self {
            start: Start::default(),
            fov: Settings::default().fov,
            aspect: 16.0 / 9.0,
            smoothing: 0.1,
            time: 0.0,
            filter: Filter::default(),
        }
    }
}

pub struct Session {
    pub request: OpenRequest,
    /// The level without what is hidden.
    pub world: Arc<World>,
    /// The level with all its objects.
    pub whole: Arc<World>,
    /// What the command line hides, and what is shown alone. Unlike the document's hiding, it is never saved.
    pub(super) filter: Filter,
    /// That and the document's, as `world` has them.
    pub applied: Filter,
    pub survey: Survey,
    pub report: LoadReport,
    pub document: SceneDocument,
    pub pilot: Pilot,
    /// The pose of the frozen culling camera.
    pub frozen: Option<Pose>,
    /// Where the camera started, and where the Home key takes it.
    pub home: Pose,
    /// The view that that came from, for its field of view and its section.
    pub home_view: Bookmark,
    pub marks: Marks,
    /// The last audit's result, for the `budget` overlay.
    pub heat_map: Option<Arc<HeatMap>>,
    /// The last that was gathered.
    pub bounce: Option<BounceLight>,
    pub ideas: Option<IdeaTour>,
    pub(super) history: History,
    pub(super) meter: ViewMeter,
    /// The lights' clock when the session began.
    start_time: f64,
    /// What a scene file that does not exist yet starts as.
    scene_template: Option<String>,
}

impl Session {
    /// Also returns the data that only the renderer needs, so that it can be freed after upload.
    pub fn new(
        request: OpenRequest,
        opened: Opened,
        options: &SessionOptions,
    ) -> Result<(Self, RenderData), StartError> {
        let (Opened { world, data, report, scene, scene_template }, start) = (opened, &options.start);
        let names = options.filter.hide.iter().chain(&options.filter.only).chain(&start.frame).chain(&start.select);
        names.into_iter().try_for_each(|name| world.check_name(name))?;
        let world = Arc::new(world);
        let eye_height = request.eye_height.or(scene.eye_height);
        let survey = Survey::new(world.clone(), SurveyOptions { eye_height, aspect: options.aspect });
        let document = SceneDocument::new(scene, &survey);
        let first = start.view(document.views())?.or(document.views().first());
        let home = first.map_or_else(|| survey.first_look(options.fov), |view| world.pose_of(view));
        let flight = FlySettings { speed: world.extent.speed(), smoothing: options.smoothing };
        let mut session = Self {
            frozen: start.cull_view(document.views())?.map(|view| world.pose_of(view)),
            home_view: first.cloned().unwrap_or_default(),
            document,
            pilot: Pilot::new(&home, flight, options.time),
            marks: Marks::default(),
            whole: world.clone(),
            filter: options.filter.clone(),
            applied: Filter::default(),
            heat_map: None,
            bounce: None,
            ideas: None,
            history: History::default(),
            meter: ViewMeter::default(),
            start_time: options.time,
            request,
            world,
            survey,
            report,
            home,
            scene_template,
        };
        session.apply_filter();
        session.end_edit();
        let select = |name: &String| session.world.select(name).ok_or_else(|| StartError::Hidden(printable(name)));
        session.marks.selection = start.select.as_ref().map(select).transpose()?.map(Arc::new);
        if let Some(name) = &start.frame {
            let framed = session.world.select(name).ok_or_else(|| StartError::Hidden(printable(name)))?;
            let settings = Settings { fov: options.fov, section: start.section, ..Settings::default() };
            session.home = session.showing(&framed, FRAMED_FROM.normalize(), &settings);
            session.home_view = session.world.view_of(name.clone(), &session.home);
            session.pilot.jump_to(&session.home);
        }
        Ok((session, data))
    }

    /// The document's, unless the tour of the ideas has its own.
    pub fn lighting(&self) -> &Lighting {
        self.ideas.as_ref().and_then(|tour| tour.lighting.as_ref()).unwrap_or(self.document.lighting())
    }

    /// The saved views, or automatically chosen ones if there are none.
    pub fn views_or_chosen(&self, fov_degrees: f32) -> Vec<Bookmark> {
        match self.document.views() {
            [] => self.survey.chosen_views(fov_degrees),
            views => views.into(),
        }
    }

    pub fn eye_height(&self) -> f32 {
        self.request.eye_height.or(self.document.eye_height()).unwrap_or_else(|| self.survey.eye_height())
    }

    /// The new height overrides `--eye-height`, and goes into the scene file with the next save.
    pub fn set_eye_height(&mut self, height: f32) {
        self.request.eye_height = None;
        self.document.set_eye_height(height);
        self.pilot.walk(self.pilot.walker.as_ref().map(|_| height));
    }

    pub fn viewpoint(&self, size: UVec2) -> Viewpoint {
        Viewpoint { pose: self.pilot.pose(), cull_from: self.frozen, size, time: self.pilot.time }
    }

    /// What the planner needs for the exact picture from `viewpoint`.
    pub fn frame_input<'a>(&'a self, settings: &'a Settings, viewpoint: Viewpoint) -> FrameInput<'a> {
        FrameInput {
            world: &self.world,
            lighting: self.lighting(),
            bounce: self.bounce.as_ref(),
            settings,
            viewpoint,
            marks: &self.marks,
            budget: self.budget(settings),
            heat_map: self.heat_map.as_ref(),
            covered_width: 0.0,
            has_legends: true,
            detail: Detail::EXACT,
            hierarchies: None,
            most_placed_triangles: usize::MAX,
            counts_placements: true,
            most_new_shadows: usize::MAX,
        }
    }

    /// The bounce light that the exact picture from `viewpoint` has, if it has any.
    pub fn bounce_request(&self, settings: &Settings, viewpoint: Viewpoint) -> Option<BounceRequest> {
        self.frame_input(settings, viewpoint).bounce_request(|| self.eye_height())
    }

    /// Advances the camera to `now`. Call it before changing the input, or the change would act on the past too.
    pub fn catch_up(&mut self, now: Instant) {
        self.pilot.catch_up(self.world.shown(TreeKind::Abt), &self.world.extent, now);
    }

    /// Whether the camera or a light moves.
    pub fn is_moving(&self) -> bool {
        self.pilot.is_moving() || (self.lighting().is_moving() && !self.pilot.is_time_paused)
    }

    /// Keeps the camera's pose as a view, and returns its name.
    pub fn add_view(&mut self, settings: &Settings) -> String {
        let (fov, section) = (Some(settings.fov).filter(|&fov| fov != DEFAULT_FOV), settings.section);
        self.document.add_view(Bookmark { fov, section, ..self.world.view_of(String::new(), &self.pilot.pose()) })
    }

    /// A section is saved with a view. If no view has the present one, this adds such a view and returns its name.
    pub fn keep_section(&mut self, settings: &Settings) -> Option<String> {
        let is_kept = self.document.views().iter().any(|view| view.section == settings.section);
        (settings.section.is_some() && !is_kept && self.ideas.is_none()).then(|| self.add_view(settings))
    }

    /// Writes the edits to the scene file; those to lights and hiding only if `is_all`. On an error they stay unsaved.
    pub fn save(&mut self, is_all: bool) -> Result<PathBuf, String> {
        let path = self.request.scene_path().ok_or("there is no user data folder; name a file with --scene")?;
        let edits = self.document.edits(self.world.coordinates.up, is_all);
        let file = save(&path, self.scene_template.as_deref(), &edits).map_err(|error| error.to_string())?;
        self.document.mark_saved(&edits);
        self.take_in(SceneDocument::new(file, &self.survey));
        Ok(path)
    }

    /// The scene file's limits, overridden by the command line's.
    pub fn budget(&self, settings: &Settings) -> Budget {
        settings.budget.or(self.document.budget())
    }

    pub fn has_budget(&self, settings: &Settings) -> bool {
        self.budget(settings) != Budget::default()
    }

    /// The options for auditing the level as it is now. Moving lights count where they were at the start, and
    /// `--cull auto` means occlusion, as in `abtview audit`.
    pub fn audit_options(&self, settings: &Settings, size: UVec2) -> AuditOptions {
        let lighting = self.document.lighting();
        let shine = ShineOptions { time: self.start_time, falloff: settings.falloff, ..ShineOptions::PLAIN };
        let lights = lighting.shining(&self.world, shine).zip(lighting.names(&self.world));
        let (volumes, light_names) =
            lights.filter(|(light, _)| light.brightness > 0.0).map(|(light, name)| (light.volume, name)).unzip();
        let cull = if settings.cull == Cull::Auto { Cull::Occlusion } else { settings.cull };
        AuditOptions {
            camera: AuditCamera { cull, ..AuditCamera::new(settings, size) },
            lights: lighting.is_authored(&self.world).then_some(volumes),
            light_names,
            views: self.document.views().iter().map(|view| self.world.pose_of(view)).collect(),
            eye_height: self.eye_height(),
            spacing: None,
            everywhere: false,
            budget: self.budget(settings),
            simd: settings.simd,
        }
    }

    /// The settings with which frames count triangles as an audit does, if there is a limit to hold them to.
    /// `--cull auto` skips occlusion where it would not save time, and its count can then be many times the audit's.
    pub fn settings_for_budget(&self, settings: &Settings) -> Settings {
        let must_occlude = settings.cull == Cull::Auto && self.budget(settings).triangles.is_some();
        Settings { cull: if must_occlude { Cull::Occlusion } else { settings.cull }, ..settings.clone() }
    }

    /// Measures the view as an audit would, unless the camera moves: that would cull every frame twice.
    pub fn measure(&mut self, settings: &Settings, size: UVec2) {
        if !self.pilot.is_moving() {
            let (options, pose) = (self.audit_options(settings, size), self.frozen.unwrap_or(self.pilot.pose()));
            self.meter.measure(&self.world, options, pose);
        }
    }

    /// The result of the last [`Self::measure`].
    pub fn measurement(&self) -> Option<&ViewMeasurement> {
        self.meter.last.as_ref()
    }

    /// The HUD's lines about the last audit, and then the meshes to blame in this view.
    pub fn audit_lines(&self, settings: &Settings) -> Vec<String> {
        let Some(map) = self.heat_map.as_ref().filter(|_| settings.shows(Overlay::Budget)) else { return Vec::new() };
        let blamed = self.measurement().filter(|_| !self.pilot.is_moving()).into_iter().flat_map(|measured| {
            let meshes = measured.culprits.meshes.iter().take(3);
            meshes.map(|mesh| format!("{}: {} of this view", mesh.label(), mesh.percent_of(measured.cost.triangles)))
        });
        audit_lines(map, &self.pilot.pose(), self.has_budget(settings)).into_iter().chain(blamed).collect()
    }

    /// The HUD's lines that hold `frame` against the budget.
    pub fn budget_lines(&self, settings: &Settings, frame: &FrameReport) -> Vec<BudgetLine> {
        let measured = self.measurement().filter(|_| !self.pilot.is_moving()).map(|measured| &measured.cost);
        budget_lines(&self.budget(settings), frame, measured, &self.report.images)
    }
}

/// The command line names something that the level lacks.
#[derive(Debug, thiserror::Error)]
pub enum StartError {
    #[error("there is no saved view named '{name}'; {known}")]
    View { name: String, known: String },
    #[error("all that is named '{0}' is hidden")]
    Hidden(String),
    #[error(transparent)]
    Name(#[from] UnknownName),
}

/// What the command line says about the camera.
#[derive(Clone, Debug, Default)]
pub struct Start {
    pub view: Option<String>,
    /// `--eye` and `--target`, as a view with no name.
    pub place: Option<Bookmark>,
    /// The names of what is to fill the view, and of what is to be selected.
    pub frame: Option<String>,
    pub select: Option<String>,
    pub cull_from: Option<String>,
    pub section: Option<f64>,
}

impl Start {
    /// The view that was asked for, if one was.
    pub fn view<'a>(&'a self, views: &'a [Bookmark]) -> Result<Option<&'a Bookmark>, StartError> {
        self.place.as_ref().map(Ok).or_else(|| self.view.as_deref().map(|name| find_view(views, name))).transpose()
    }

    pub fn cull_view<'a>(&self, views: &'a [Bookmark]) -> Result<Option<&'a Bookmark>, StartError> {
        self.cull_from.as_deref().map(|name| find_view(views, name)).transpose()
    }

    /// If the camera is at a given or saved view, puts that view's own eye and target into the report. A pose keeps
    /// only a direction, so the numbers would otherwise differ from those that the user wrote.
    pub fn label(&self, world: &World, views: &[Bookmark], pose: &Pose, report: FrameReport) -> FrameReport {
        let is_here = |view: &&Bookmark| {
            let other = world.pose_of(view);
            other.eye == pose.eye && other.forward().abs_diff_eq(pose.forward(), 1e-6)
        };
        match self.view(views).ok().flatten().into_iter().chain(views).find(is_here) {
            Some(view) => FrameReport { eye: view.eye.to_array(), target: view.target.to_array(), ..report },
            None => report,
        }
    }
}

fn find_view<'a>(views: &'a [Bookmark], name: &str) -> Result<&'a Bookmark, StartError> {
    views.iter().find(|view| view.name == name).ok_or_else(|| {
        let names: Vec<&str> = views.iter().take(30).map(|view| &*view.name).collect();
        let known =
            if names.is_empty() { "this level has none".into() } else { format!("the views are {}", names.join(", ")) };
        StartError::View { name: printable(name), known: printable(&known) }
    })
}
