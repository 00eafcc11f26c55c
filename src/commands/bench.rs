//! `abtview bench`.

use super::args::BenchArgs;
use super::opening::{self, Headless};
use super::output::{Failure, report, table};
use crate::frame::{Cull, FrameReport, Viewpoint, name_of};
use serde::Serialize;
use serde_json::{Map, Value};

#[derive(Serialize)]
struct Bench {
    adapter: String,
    views: Vec<ViewReport>,
    /// Every figure of a frame that is one number.
    mean: Map<String, Value>,
}

#[derive(Serialize)]
struct ViewReport {
    name: String,
    #[serde(flatten)]
    frame: FrameReport,
}

pub(super) fn run(args: &BenchArgs) -> Result<(), Failure> {
    let mut headless = Headless::open(&args.level, &args.camera, &args.picture, !args.cpu_only)?;
    let adapter = headless.device.as_mut().map_or("none".into(), |device| {
        device.renderer.start_timing();
        device.renderer.gpu.name()
    });
    let views = measure(&mut headless, args)?;
    report(&Bench { adapter, mean: mean(&views)?, views }, args.json, text)
}

fn measure(headless: &mut Headless, args: &BenchArgs) -> Result<Vec<ViewReport>, Failure> {
    let views = opening::views(&headless.session, &headless.options)?;
    let progress = indicatif::ProgressBar::new(views.len() as u64);
    let views = progress.wrap_iter(views.into_iter()).map(|view| {
        let session = &headless.session;
        let viewpoint = Viewpoint { pose: session.world.pose_of(&view), ..session.viewpoint(args.camera.size) };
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
            gpu_ms: median_of(|frame| frame.gpu_ms),
            ..frames[0].clone()
        };
        Ok(ViewReport { name: view.name, frame })
    });
    let views = views.collect();
    progress.finish_and_clear();
    views
}

pub(super) fn median(mut values: Vec<f64>) -> Option<f64> {
    values.sort_by(f64::total_cmp);
    Some((values.get(values.len() / 2)? + values[(values.len() - 1) / 2]) / 2.0)
}

fn mean(views: &[ViewReport]) -> Result<Map<String, Value>, Failure> {
    let frames: Vec<Value> = views.iter().map(|view| serde_json::to_value(&view.frame)).collect::<Result<_, _>>()?;
    let figures = frames[0].as_object().into_iter().flatten().filter(|(_, value)| value.is_number() || value.is_null());
    let mean_of = |key: &String| {
        frames.iter().map(|frame| frame[key].as_f64()).sum::<Option<f64>>().map(|sum| sum / frames.len() as f64)
    };
    Ok(figures.map(|(key, _)| (key.clone(), mean_of(key).into())).collect())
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
    let mean = row("mean", String::new(), &bench.mean.clone().into());
    format!("adapter: {}\n{}", bench.adapter, table([COLUMNS.map(String::from)].into_iter().chain(views).chain([mean])))
}
