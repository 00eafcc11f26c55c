//! A session: an open level, how it starts, and all that the user has done in it.

use super::budget::{BudgetLine, ViewMeasurement, ViewMeter, budget_lines};
use super::document::SceneDocument;
use super::pilot::{Pilot, Walker};
use crate::audit::{AuditCamera, AuditOptions, texture_mb};
use crate::bounce::BounceRequest;
use crate::camera::{FlySettings, Pose};
use crate::frame::{
    BounceLight, Cull, DEFAULT_FOV, Detail, FrameInput, FrameReport, HeatMap, Marks, Settings, Viewpoint,
};
use crate::level::{Bookmark, Budget, printable};
use crate::save::save;
use crate::survey::{Survey, SurveyOptions};
use crate::tree::TreeKind;
use crate::visibility::Surface;
use crate::world::{
    Filter, LoadReport, Name, OpenRequest, Opened, RenderData, ShineOptions, Shown, UnknownName, World,
};
use glam::UVec2;
use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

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
    /// The level without the objects that `filter` hides.
    pub world: Arc<World>,
    /// The level with all its objects.
    pub(super) whole: Arc<World>,
    filter: Filter,
    pub survey: Survey,
    pub report: LoadReport,
    pub document: SceneDocument,
    pub hidden: HiddenGroups,
    pub pilot: Pilot,
    /// The pose of the frozen culling camera.
    pub frozen: Option<Pose>,
    /// Where the camera started, and where the Home key takes it.
    pub home: Pose,
    /// The field of view that goes with that, if it has one.
    pub home_fov: Option<f32>,
    pub marks: Marks,
    /// The last audit's result, for the `budget` overlay.
    pub heat_map: Option<Arc<HeatMap>>,
    /// The last that was gathered.
    pub bounce: Option<BounceLight>,
    meter: ViewMeter,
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
        let Opened { world, data, report, scene, scene_template } = opened;
        options.filter.check(&world)?;
        let world = Arc::new(world);
        let eye_height = request.eye_height.or(scene.eye_height);
        let survey = Survey::new(world.clone(), SurveyOptions { eye_height, aspect: options.aspect });
        let document = SceneDocument::new(scene, &survey);
        let first = options.start.view(document.views())?.or(document.views().first());
        let home = first.map_or_else(|| survey.first_look(options.fov), |view| world.pose_of(view));
        let flight = FlySettings { speed: world.extent.speed(), smoothing: options.smoothing };
        let mut session = Self {
            frozen: options.start.cull_view(document.views())?.map(|view| world.pose_of(view)),
            home_fov: first.and_then(|view| view.fov),
            document,
            hidden: HiddenGroups::none(&world),
            pilot: Pilot::new(&home, flight, options.time),
            marks: Marks::default(),
            whole: world.clone(),
            filter: options.filter.clone(),
            heat_map: None,
            bounce: None,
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
        Ok((session, data))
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
        self.pilot.walker = self.pilot.walker.as_ref().map(|_| Walker::new(height));
    }

    pub fn viewpoint(&self, size: UVec2) -> Viewpoint {
        Viewpoint { pose: self.pilot.pose(), cull_from: self.frozen, size, time: self.pilot.time }
    }

    /// What the planner needs for the exact picture from `viewpoint`.
    pub fn frame_input<'a>(&'a self, settings: &'a Settings, viewpoint: Viewpoint) -> FrameInput<'a> {
        FrameInput {
            world: &self.world,
            surfaces: self.hidden.surfaces(),
            lighting: self.document.lighting(),
            bounce: self.bounce.as_ref(),
            settings,
            viewpoint,
            marks: &self.marks,
            budget: self.budget(settings),
            heat_map: self.heat_map.as_ref(),
            covered_width: 0.0,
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
        let shown = Shown { trees: self.world.trees(TreeKind::Abt), surfaces: self.hidden.surfaces() };
        self.pilot.catch_up(shown, &self.world.extent, now);
    }

    /// Whether the camera or a light moves.
    pub fn is_moving(&self) -> bool {
        self.pilot.is_moving() || (self.document.lighting().is_moving() && !self.pilot.is_time_paused)
    }

    /// The objects and materials that are left out of [`Self::world`].
    pub fn filter(&self) -> &Filter {
        &self.filter
    }

    /// Hides an object. With `is_alone` it hides all the others instead, and the object stays selected.
    pub fn hide(&mut self, object: String, is_alone: bool) {
        let mut kept = self.marks.selection.take().filter(|selection| is_alone && selection.pick.object == object);
        // The path names nodes of the old tree, which is about to be pruned.
        kept.iter_mut().for_each(|selection| Arc::make_mut(selection).pick.path.clear());
        if is_alone {
            self.filter.only = vec![Name::Object(object)];
        } else {
            self.filter.hide.push(Name::Object(object));
        }
        self.apply_filter();
        self.marks.selection = kept;
    }

    pub fn show_all(&mut self) {
        (self.filter, self.hidden) = (Filter::default(), HiddenGroups::none(&self.whole));
        self.apply_filter();
    }

    /// The triangles that the filter leaves out.
    pub fn filtered_triangles(&self) -> usize {
        self.whole.triangle_count() - self.world.triangle_count()
    }

    /// Filters `world` anew, and drops all that referred to the old one.
    pub(super) fn apply_filter(&mut self) {
        self.world =
            if self.filter.is_empty() { self.whole.clone() } else { Arc::new(self.whole.filtered(&self.filter)) };
        (self.marks.selection, self.heat_map, self.meter) = (None, None, ViewMeter::default());
    }

    /// Keeps the camera's pose as a view, and returns its name.
    pub fn add_view(&mut self, fov_degrees: f32) -> String {
        let fov = Some(fov_degrees).filter(|&fov| fov != DEFAULT_FOV);
        self.document.add_view(Bookmark { fov, ..self.world.view_of(String::new(), &self.pilot.pose()) })
    }

    /// Writes the edits to the scene file; those to lights only if `with_lights`. On an error they stay unsaved.
    pub fn save(&mut self, with_lights: bool) -> Result<PathBuf, String> {
        let path = self.request.scene_path().ok_or("there is no user data folder; name a file with --scene")?;
        let edits = self.document.edits(self.world.coordinates.up, with_lights);
        let file = save(&path, self.scene_template.as_deref(), &edits).map_err(|error| error.to_string())?;
        self.document.mark_saved(&edits);
        self.document.update(SceneDocument::new(file, &self.survey));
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
        let volumes =
            lighting.shining(&self.world, shine).filter(|light| light.brightness > 0.0).map(|light| light.volume);
        let cull = if settings.cull == Cull::Auto { Cull::Occlusion } else { settings.cull };
        AuditOptions {
            camera: AuditCamera { cull, ..AuditCamera::new(settings, size) },
            surfaces: self.hidden.surfaces().into(),
            lights: lighting.is_authored(&self.world).then(|| volumes.collect()),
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

    /// The HUD's lines that hold `frame` against the budget.
    pub fn budget_lines(&self, settings: &Settings, frame: &FrameReport) -> Vec<BudgetLine> {
        let measured = self.measurement().filter(|_| !self.pilot.is_moving()).map(|measured| &measured.cost);
        budget_lines(&self.budget(settings), frame, measured, texture_mb(&self.report.images))
    }
}

/// Which material groups the user has hidden.
pub struct HiddenGroups {
    surfaces: Vec<Surface>,
}

impl HiddenGroups {
    pub fn none(world: &World) -> Self {
        Self { surfaces: world.surfaces.clone() }
    }

    /// Each group's surface for culling, which is [`Surface::Hidden`] for those that are hidden.
    pub fn surfaces(&self) -> &[Surface] {
        &self.surfaces
    }

    pub fn contains(&self, group: usize) -> bool {
        self.surfaces[group] == Surface::Hidden
    }

    pub fn count(&self) -> usize {
        self.surfaces.iter().filter(|&&surface| surface == Surface::Hidden).count()
    }

    pub fn set(&mut self, world: &World, group: usize, is_hidden: bool) {
        self.surfaces[group] = if is_hidden { Surface::Hidden } else { world.surfaces[group] };
    }

    /// Hides the groups of the same names in a reloaded world.
    pub(super) fn carried(&self, old: &World, new: &World) -> Self {
        let names: HashSet<&str> =
            (0..old.groups.len()).filter(|&group| self.contains(group)).map(|group| old.group_name(group)).collect();
        let mut carried = Self::none(new);
        (0..new.groups.len()).for_each(|group| carried.set(new, group, names.contains(new.group_name(group))));
        carried
    }
}

/// The command line names something that the level lacks.
#[derive(Debug, thiserror::Error)]
pub enum StartError {
    #[error("there is no saved view named '{name}'; {known}")]
    View { name: String, known: String },
    #[error(transparent)]
    Name(#[from] UnknownName),
}

/// What the command line says about the camera.
#[derive(Clone, Debug, Default)]
pub struct Start {
    pub view: Option<String>,
    /// `--eye` and `--target`, as a view with no name.
    pub place: Option<Bookmark>,
    pub cull_from: Option<String>,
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
