//! An open level, and what the user has done in it.

use super::budget::Gauge;
use super::{HiddenGroups, Pilot, Role, SceneDocument, Start, StartError, Walker, files_of};
use crate::camera::Pose;
use crate::camera::fly::FlySettings;
use crate::frame::{Detail, FrameInput, HeatMap, Marks, Settings, Viewpoint};
use crate::level::{Disk, LoadError, SavedView, SceneFile};
use crate::save::save;
use crate::survey::{Survey, SurveyOptions};
use crate::tree::TreeKind;
use crate::world::{Filter, LoadReport, Name, OpenRequest, Opened, RenderData, World};
use glam::UVec2;
use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

/// How a session begins.
#[derive(Clone, Debug)]
pub struct SessionOptions {
    pub start: Start,
    /// In degrees, for framing a level from outside.
    pub fov: f32,
    /// The picture's width over its height, for the same.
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
    /// What is shown of the level.
    pub world: Arc<World>,
    whole: Arc<World>,
    filter: Filter,
    pub survey: Survey,
    pub report: LoadReport,
    pub document: SceneDocument,
    pub hidden: HiddenGroups,
    pub pilot: Pilot,
    /// The pose of the frozen culling camera.
    pub frozen: Option<Pose>,
    /// Where Home goes.
    pub home: Pose,
    pub marks: Marks,
    /// Of the last audit.
    pub heat_map: Option<Arc<HeatMap>>,
    pub(super) gauge: Gauge,
    /// The lights' clock when the session began.
    pub(super) start_time: f64,
    scene_template: Option<String>,
}

impl Session {
    /// Also hands back what only drawing needs.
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
            document,
            hidden: HiddenGroups::none(&world),
            pilot: Pilot::new(&home, flight, options.time),
            marks: Marks::default(),
            whole: world.clone(),
            filter: options.filter.clone(),
            heat_map: None,
            gauge: Gauge::default(),
            start_time: options.time,
            request,
            world,
            survey,
            report,
            home,
            scene_template,
        };
        session.follow_filter();
        Ok((session, data))
    }

    /// The saved views, or else seeded ones.
    pub fn views_or_chosen(&self, fov_degrees: f32) -> Vec<SavedView> {
        match self.document.views() {
            [] => self.survey.chosen_views(fov_degrees),
            views => views.into(),
        }
    }

    pub fn eye_height(&self) -> f32 {
        self.request.eye_height.or(self.document.eye_height()).unwrap_or_else(|| self.survey.eye_height())
    }

    /// The correction overrides `--eye-height`, and goes into the scene file with the next save.
    pub fn set_eye_height(&mut self, height: f32) {
        self.request.eye_height = None;
        self.document.set_eye_height(height);
        self.pilot.walker = self.pilot.walker.as_ref().map(|_| Walker::new(height));
    }

    pub fn viewpoint(&self, size: UVec2) -> Viewpoint {
        Viewpoint { pose: self.pilot.pose(), cull_from: self.frozen, size, time: self.pilot.time }
    }

    pub fn frame_input<'a>(&'a self, settings: &'a Settings, viewpoint: Viewpoint) -> FrameInput<'a> {
        FrameInput {
            world: &self.world,
            surfaces: self.hidden.surfaces(),
            lighting: self.document.lighting(),
            settings,
            viewpoint,
            marks: &self.marks,
            budget: self.budget(settings),
            heat_map: self.heat_map.as_ref(),
            covered_width: 0.0,
            detail: Detail::EXACT,
            hierarchy: None,
            most_new_shadows: usize::MAX,
        }
    }

    /// Brings the camera up to `now`, as must be done before its input changes.
    pub fn catch_up(&mut self, now: Instant) {
        self.pilot.catch_up(&self.world.mesh(TreeKind::Abt).scene(self.hidden.surfaces()), &self.world.extent, now);
    }

    /// Whether the camera or a light moves.
    pub fn is_moving(&self) -> bool {
        self.pilot.is_moving() || (self.document.lighting().is_moving() && !self.pilot.is_time_paused)
    }

    /// The objects and materials that are left out of [`Self::world`].
    pub fn filter(&self) -> &Filter {
        &self.filter
    }

    /// Hides an object, or else all the others, in which case it stays selected.
    pub fn hide(&mut self, object: String, is_alone: bool) {
        let mut kept = self.marks.selection.take().filter(|selection| is_alone && selection.pick.object == object);
        kept.iter_mut().for_each(|selection| Arc::make_mut(selection).pick.path.clear());
        if is_alone {
            self.filter.only = vec![Name::Object(object)];
        } else {
            self.filter.hide.push(Name::Object(object));
        }
        self.follow_filter();
        self.marks.selection = kept;
    }

    pub fn show_all(&mut self) {
        (self.filter, self.hidden) = (Filter::default(), HiddenGroups::none(&self.whole));
        self.follow_filter();
    }

    /// The triangles that the filter leaves out.
    pub fn filtered_triangles(&self) -> usize {
        self.whole.triangle_count() - self.world.triangle_count()
    }

    fn follow_filter(&mut self) {
        self.world =
            if self.filter.is_empty() { self.whole.clone() } else { Arc::new(self.whole.filtered(&self.filter)) };
        // A pick holds nodes of the old trees.
        (self.marks.selection, self.heat_map, self.gauge) = (None, None, Gauge::default());
    }

    /// Keeps the camera's pose as a view, and returns its name.
    pub fn add_view(&mut self) -> String {
        let SavedView { eye, target, .. } = self.world.view_of(String::new(), &self.pilot.pose());
        self.document.add_view(eye, target)
    }

    /// Saves every edit, but those to lights only if asked. On an error the edits stay here.
    pub fn save(&mut self, with_lights: bool) -> Result<PathBuf, String> {
        let path = self.request.scene_path().ok_or("there is no user data folder; name a file with --scene")?;
        let edits = self.document.edits(self.world.coordinates.up, with_lights);
        let file = save(&path, self.scene_template.as_deref(), &edits).map_err(|error| error.to_string())?;
        self.document.mark_saved(&edits);
        self.document.update(SceneDocument::new(file, &self.survey));
        Ok(path)
    }

    /// `request`, with the edits that only loading can apply.
    pub fn amended(&self, mut request: OpenRequest) -> OpenRequest {
        request.load.transparency = self.document.transparency_edits().clone();
        request
    }

    /// The files whose changes matter.
    pub fn files(&self) -> impl Iterator<Item = (PathBuf, Role)> {
        files_of(&self.request).chain(self.report.dependencies.iter().map(|path| (path.clone(), Role::Level)))
    }

    /// Follows a change to the scene file alone, and returns whether the whole level must be loaded again instead.
    pub fn follow(&mut self, changed: &HashSet<Role>) -> Result<bool, LoadError> {
        if changed.contains(&Role::Level) || !changed.contains(&Role::Scene) {
            return Ok(changed.contains(&Role::Level));
        }
        let Some(path) = self.request.scene_path().filter(|path| path.exists()) else { return Ok(true) };
        let file = SceneFile::read(&Disk, &path)?;
        let needs_level = self.request.load.up.or(file.up).unwrap_or_default() != self.world.coordinates.up
            || self.document.differs_in_transparency(&file);
        if !needs_level {
            self.document.update(SceneDocument::new(file, &self.survey));
        }
        Ok(needs_level)
    }

    /// Takes the level of `newer`, and keeps the camera, what is hidden and the unsaved edits.
    pub fn adopt(&mut self, newer: Self) {
        let (old, new) = (&self.world, &newer.world);
        let carry = |pose: &Pose| {
            if old.coordinates == new.coordinates { *pose } else { new.pose_of(&old.view_of(String::new(), pose)) }
        };
        self.pilot.jump_to(&carry(&self.pilot.pose()));
        (self.home, self.frozen) = (carry(&self.home), self.frozen.as_ref().map(carry));
        self.hidden = self.hidden.carried(old, new);
        self.document.update(newer.document);
        (self.request, self.whole, self.survey, self.report) = (newer.request, newer.whole, newer.survey, newer.report);
        self.marks.ruler.iter_mut().for_each(Vec::clear);
        self.follow_filter();
    }
}
