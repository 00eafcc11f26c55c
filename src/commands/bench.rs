//! `abtview bench`.

use super::args::BenchArgs;
use super::opening::{self, Headless};
use super::output::{Failure, draft_note, report, table, warn};
use crate::frame::{Cull, FrameReport, PassTimes, Viewpoint, milliseconds, name_of};
use crate::level::printable;
use crate::lod::Hierarchy;
use serde::Serialize;
use serde_json::{Map, Value};
use std::io::Write;

#[derive(Serialize)]
struct Bench {
    adapter: String,
    views: Vec<ViewReport>,
    mean: Map<String, Value>,
    max: Map<String, Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    lod: Option<LodReport>,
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

pub(super) fn run(args: &BenchArgs) -> Result<(), Failure> {
    let mut headless = Headless::open(&args.level, &args.camera, &args.picture, args.detail.detail(), !args.cpu_only)?;
    if args.save_views {
        save_views(&mut headless)?;
    }
    let views = measure(&mut headless, args)?;
    let bench = Bench {
        adapter: headless.device.as_ref().map_or("none".into(), |device| device.renderer.gpu.name()),
        mean: summary(&views, |values| values.iter().sum::<f64>() / values.len() as f64)?,
        max: summary(&views, |values| values.iter().copied().fold(f64::MIN, f64::max))?,
        lod: headless.hierarchy.map(|Hierarchy { mesh, .. }| LodReport {
            build_ms: milliseconds(mesh.build_time),
            triangles: mesh.forest.triangles().len(),
        }),
        views,
    };
    report(&bench, args.json, text)
}

/// Chosen views move with every edit of the level, and saved ones do not.
fn save_views(Headless { session, options, .. }: &mut Headless) -> Result<(), Failure> {
    if !session.document.views().is_empty() {
        warn("the level has saved views already, so --save-views does nothing");
        return Ok(());
    }
    session.document.add_views(session.survey.chosen_views(options.fov));
    let path = printable(&session.save(false)?.to_string_lossy());
    let _ = writeln!(std::io::stderr(), "saved {} views in {path}", session.document.views().len());
    Ok(())
}

fn measure(headless: &mut Headless, args: &BenchArgs) -> Result<Vec<ViewReport>, Failure> {
    let session = &headless.session;
    let views = opening::views(session, &headless.options)?;
    let viewpoint = |view| Viewpoint { pose: session.world.pose_of(view), ..session.viewpoint(args.camera.size()) };
    let viewpoints: Vec<Viewpoint> = views.iter().map(viewpoint).collect();
    headless.fix_cull_mode(&viewpoints);
    let progress = indicatif::ProgressBar::new(views.len() as u64);
    let views = progress.wrap_iter(views.into_iter().zip(viewpoints)).map(|(view, viewpoint)| {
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

pub(super) fn median(mut values: Vec<f64>) -> Option<f64> {
    values.sort_by(f64::total_cmp);
    Some((values.get(values.len() / 2)? + values[(values.len() - 1) / 2]) / 2.0)
}

fn median_passes(frames: &[FrameReport]) -> Option<PassTimes> {
    let times = |kind| frames.iter().filter_map(|frame| frame.passes.as_ref()?.get(kind).copied()).collect();
    frames[0].passes.as_ref()?.keys().map(|kind| Some((*kind, median(times(kind))?))).collect()
}

/// Every figure of a frame that is one number, summed up over the views.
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
    format!(
        "adapter: {}{}\n{}{}",
        bench.adapter,
        draft_note(&bench.views[0].frame),
        lod.unwrap_or_default(),
        table([COLUMNS.map(String::from)].into_iter().chain(views).chain(summaries))
    )
}
