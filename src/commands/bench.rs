//! The two commands that measure the saved views: `abtview bench` times whole frames, and `abtview compare` times the
//! culling of an ABT and of an octree.

use super::args::{CameraArgs, HeadlessArgs, LevelArgs};
use super::opening::{self, Headless};
use super::output::{Failure, draft_note, note, report, table, warn};
use crate::camera::View;
use crate::frame::{Cull, FrameReport, PassTimes, Settings, Viewpoint, milliseconds, name_of};
use crate::level::{Bookmark, printable};
use crate::session::{Session, SessionOptions};
use crate::slim::SlimSort;
use crate::tree::TreeKind;
use crate::visibility::CullOptions;
use crate::world::{LevelCuller, Shown, World};
use clap::{Args, value_parser};
use serde::Serialize;
use serde_json::{Map, Value};
use std::time::Instant;

/// A cull takes microseconds, so its time is the median of this many.
const TIMED_CULLS: usize = 51;

#[derive(Args)]
pub(super) struct BenchArgs {
    /// Timed frames for each view, after a warm-up
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = value_parser!(u32).range(1..=1_000_000))]
    frames: u32,
    /// Stop before drawing, which needs no adapter
    #[arg(long)]
    cpu_only: bool,
    /// Where no view is saved, save the chosen ones to the scene file, so that later runs measure the same
    #[arg(long, conflicts_with_all = ["view", "eye"])]
    save_views: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    headless: HeadlessArgs,
}

#[derive(Serialize)]
struct Bench {
    adapter: String,
    views: Vec<ViewReport>,
    mean: Map<String, Value>,
    max: Map<String, Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    lod: Option<LodReport>,
    #[serde(skip_serializing_if = "Option::is_none")]
    bounce: Option<BounceReport>,
}

#[derive(Serialize)]
struct ViewReport {
    name: String,
    #[serde(flatten)]
    frame: FrameReport,
}

#[derive(Serialize)]
struct LodReport {
    build_ms: f64,
    triangles: usize,
}

#[derive(Serialize)]
struct BounceReport {
    build_ms: f64,
}

pub(super) fn run(args: &BenchArgs) -> Result<(), Failure> {
    let mut headless = Headless::open(&args.headless, !args.cpu_only)?;
    if args.save_views {
        save_views(&mut headless)?;
    }
    let views = measure(&mut headless, args)?;
    let bench = Bench {
        adapter: headless.device.as_ref().map_or("none".into(), |device| device.renderer.gpu.name()),
        mean: summary(&views, |values| values.iter().sum::<f64>() / values.len() as f64)?,
        max: summary(&views, |values| values.iter().copied().fold(f64::MIN, f64::max))?,
        lod: headless.hierarchies.map(|hierarchies| LodReport {
            build_ms: milliseconds(hierarchies.build_time),
            triangles: hierarchies.triangles(),
        }),
        bounce: headless.bounce_time.map(|time| BounceReport { build_ms: milliseconds(time) }),
        views,
    };
    report(&bench, args.json, text)
}

/// Saves the views that were chosen automatically, which would otherwise move with every edit of the level.
fn save_views(Headless { session, options, .. }: &mut Headless) -> Result<(), Failure> {
    if !session.document.views().is_empty() {
        warn("the level has saved views already, so --save-views does nothing");
        return Ok(());
    }
    session.document.view_list.add(session.survey.chosen_views(options.fov));
    let path = printable(&session.save(false)?.to_string_lossy());
    note(&format!("saved {} views in {path}", session.document.views().len()));
    Ok(())
}

/// The view that was asked for, or else all.
fn views_to_visit(session: &Session, options: &SessionOptions) -> Result<Vec<Bookmark>, Failure> {
    let asked =
        options.start.view(session.document.views())?.or(options.start.frame.as_ref().map(|_| &session.home_view));
    Ok(asked.map_or_else(|| session.views_or_chosen(options.fov), |view| vec![view.clone()]))
}

fn measure(headless: &mut Headless, args: &BenchArgs) -> Result<Vec<ViewReport>, Failure> {
    let session = &headless.session;
    let views = views_to_visit(session, &headless.options)?;
    let viewpoint =
        |view| Viewpoint { pose: session.world.pose_of(view), ..session.viewpoint(args.headless.camera.size()) };
    let viewpoints: Vec<Viewpoint> = views.iter().map(viewpoint).collect();
    headless.fix_cull_mode(&viewpoints);
    let progress = indicatif::ProgressBar::new(views.len() as u64);
    let views = progress.wrap_iter(views.into_iter().zip(viewpoints)).map(|(view, viewpoint)| {
        headless.settings.look_through(&view);
        // The warm-up compiles shaders and draws shadow maps.
        headless.frame(viewpoint)?;
        let frames: Vec<_> = (0..args.frames).map(|_| headless.frame(viewpoint)).collect::<Result<_, _>>()?;
        let median_of = |time: fn(&FrameReport) -> Option<f64>| median(frames.iter().filter_map(time).collect());
        let frame = FrameReport {
            eye: view.eye.to_array(),
            target: view.target.to_array(),
            cull_ms: median_of(|frame| Some(frame.cull_ms)).unwrap_or_default(),
            cpu_ms: median_of(|frame| Some(frame.cpu_ms)).unwrap_or_default(),
            frame_ms: median_of(|frame| frame.frame_ms),
            ..frames[0].clone()
        };
        Ok(ViewReport { name: view.name, frame: frame.with_passes(median_passes(&frames)) })
    });
    let views = views.collect();
    progress.finish_and_clear();
    views
}

fn median(mut values: Vec<f64>) -> Option<f64> {
    values.slim_sort_by(f64::total_cmp);
    Some((values.get(values.len() / 2)? + values[(values.len() - 1) / 2]) / 2.0)
}

fn median_passes(frames: &[FrameReport]) -> Option<PassTimes> {
    let times = |kind| frames.iter().filter_map(|frame| frame.passes.as_ref()?.get(kind).copied()).collect();
    frames[0].passes.as_ref()?.keys().map(|kind| Some((*kind, median(times(kind))?))).collect()
}

/// Applies `of` across the views to every field of a frame that is a single number.
fn summary(views: &[ViewReport], of: fn(&[f64]) -> f64) -> Result<Map<String, Value>, Failure> {
    let frames: Vec<Value> = views.iter().map(|view| serde_json::to_value(&view.frame)).collect::<Result<_, _>>()?;
    let fields = frames[0].as_object().into_iter().flatten();
    let figures = fields.filter(|(key, value)| value.is_number() || (value.is_null() && key.ends_with("_ms")));
    let values = |key: &String| frames.iter().map(|frame| frame[key].as_f64()).collect::<Option<Vec<f64>>>();
    Ok(figures.map(|(key, _)| (key.clone(), values(key).map(|values| of(&values)).into())).collect())
}

fn text(bench: &Bench) -> String {
    const COLUMNS: [&str; 11] = [
        "view",
        "cull",
        "triangles",
        "batches",
        "draws",
        "plane_tests",
        "lights",
        "cull_ms",
        "cpu_ms",
        "frame_ms",
        "gpu_ms",
    ];
    let row = |name: &str, cull: String, figures: &Value| {
        COLUMNS.map(|column| match (column, figures[column].as_f64()) {
            ("view", _) => name.into(),
            ("cull", _) => cull.clone(),
            (_, None) => "-".into(),
            (_, Some(value)) => format!("{value:.0$}", if column.ends_with("_ms") { 3 } else { 0 }),
        })
    };
    let views = bench
        .views
        .iter()
        .map(|view| row(&view.name, name_of(&Cull::from(view.frame.cull)), &serde_json::json!(view.frame)));
    let summaries = [("mean", &bench.mean), ("max", &bench.max)]
        .map(|(name, figures)| row(name, String::new(), &figures.clone().into()));
    let lod = bench
        .lod
        .as_ref()
        .map(|lod| format!("hierarchy: {} triangles, built in {:.0} ms\n", lod.triangles, lod.build_ms));
    let bounce = bench.bounce.as_ref().map(|bounce| format!("bounce light: gathered in {:.0} ms\n", bounce.build_ms));
    format!(
        "adapter: {}{}\n{}{}{}",
        bench.adapter,
        draft_note(&bench.views[0].frame),
        lod.unwrap_or_default(),
        bounce.unwrap_or_default(),
        table([COLUMNS.map(String::from)].into_iter().chain(views).chain(summaries))
    )
}

#[derive(Args)]
pub(super) struct CompareArgs {
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    level: LevelArgs,
    #[command(flatten)]
    camera: CameraArgs,
}

#[derive(Serialize)]
struct Comparison {
    abt: TreeCost,
    octree: TreeCost,
}

/// What one kind of tree costs. The figures after `leaves` are means over the views.
#[derive(Default, Serialize)]
struct TreeCost {
    build_ms: f64,
    leaves: usize,
    triangles: f64,
    batches: f64,
    draws: f64,
    plane_tests: f64,
    cull_ms: f64,
}

pub(super) fn compare(args: &CompareArgs) -> Result<(), Failure> {
    let start = args.camera.session(0.0);
    let (session, _) = opening::session(args.camera.request(&args.level, false), &start)?;
    let world = &session.world;
    let camera = |view: &Bookmark| {
        let pose = session.frozen.unwrap_or(world.pose_of(view));
        world.camera_with_near(&pose, args.camera.fov(view.fov), args.camera.size(), args.camera.near)
    };
    let views: Vec<View> = views_to_visit(&session, &start)?.iter().map(camera).collect();
    let section = Settings { section: args.camera.section, ..Settings::default() }.section_in(world.coordinates);
    let options = CullOptions { simd: args.level.simd, section, ..CullOptions::default() };
    let [abt, octree] = [TreeKind::Abt, TreeKind::Octree].map(|kind| measure_tree(world, kind, &views, &options));
    report(&Comparison { abt, octree }, args.json, comparison_text)
}

fn measure_tree(world: &World, kind: TreeKind, views: &[View], options: &CullOptions) -> TreeCost {
    let (trees, build_time) = world.rebuild(kind);
    let shown = Shown { trees: &trees, surfaces: &world.surfaces };
    let leaves =
        trees.meshes().iter().map(|mesh| mesh.forest.leaf_count()).sum::<usize>() + trees.forest().leaf_count();
    let mut sums = TreeCost { build_ms: milliseconds(build_time), leaves, ..TreeCost::default() };
    let mut culler = LevelCuller::default();
    for view in views {
        let timed = |_| {
            let started = Instant::now();
            culler.cull(shown, view, options);
            milliseconds(started.elapsed())
        };
        sums.cull_ms += median((0..TIMED_CULLS).map(timed).collect()).unwrap_or_default();
        let LevelCuller { merged, placed } = &culler;
        sums.triangles += culler.triangles() as f64;
        sums.batches += (merged.list().batches() + placed.list().batches()) as f64;
        sums.draws += (merged.list().draws().len() + placed.list().draws().len()) as f64;
        sums.plane_tests += (merged.stats().plane_tests + placed.stats().plane_tests) as f64;
    }
    let [triangles, batches, draws, plane_tests, cull_ms] =
        [sums.triangles, sums.batches, sums.draws, sums.plane_tests, sums.cull_ms].map(|sum| sum / views.len() as f64);
    TreeCost { triangles, batches, draws, plane_tests, cull_ms, ..sums }
}

fn comparison_text(Comparison { abt, octree }: &Comparison) -> String {
    let row = |name: &str, decimals: usize, figure: fn(&TreeCost) -> f64| {
        let (ours, theirs) = (figure(abt), figure(octree));
        let ratio = if ours > 0.0 { format!("{:.2}", theirs / ours) } else { "-".into() };
        [name.into(), format!("{ours:.decimals$}"), format!("{theirs:.decimals$}"), ratio]
    };
    table([
        ["", "abt", "octree", "octree / abt"].map(String::from),
        row("build_ms", 1, |side| side.build_ms),
        row("leaves", 0, |side| side.leaves as f64),
        row("triangles", 0, |side| side.triangles),
        row("batches", 0, |side| side.batches),
        row("draws", 0, |side| side.draws),
        row("plane_tests", 0, |side| side.plane_tests),
        row("cull_ms", 4, |side| side.cull_ms),
    ])
}
