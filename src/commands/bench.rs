//! `abtview bench`.

use super::Failure;
use super::args::BenchArgs;
use super::opening::{self, Studio};
use super::output::{report, spelling, table};
use crate::level::SavedView;
use crate::world::{FrameReport, Lighting, Opened, Planner, Processor, Shot, World};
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

struct Stop {
    view: SavedView,
    shot: Shot,
}

pub(super) fn run(args: &BenchArgs) -> Result<(), Failure> {
    let (start, settings) = (args.camera.start(), args.picture.settings(&args.level, &args.camera));
    let request = args.level.request(settings.is_detailed() && !args.cpu_only);
    let stops = |world: &World| -> Result<Vec<_>, Failure> {
        let cull_from = start.cull_pose(world)?;
        let shot = |view: &SavedView| Shot {
            pose: world.pose_of(view),
            cull_from,
            size: args.camera.size,
            time: args.picture.time,
        };
        Ok(opening::views(world, &start, settings.fov)?
            .into_iter()
            .map(|view| Stop { shot: shot(&view), view })
            .collect())
    };

    let (adapter, views) = if args.cpu_only {
        let Opened { world, scene, .. } = opening::open(&request)?;
        let (lighting, mut plan) = (Lighting::new(&world, &scene), Planner::new(Processor::Software));
        let views = measure(stops(&world)?, args.frames, |shot| {
            plan.governor.forget();
            Ok(plan.plan(&world, &lighting, &settings, shot, settings.is_detailed()))
        });
        ("none".into(), views?)
    } else {
        let Studio { mut renderer, target, mut level } =
            Studio::open(&request, &settings, args.camera.size, args.picture.shaders.as_deref())?;
        renderer.start_timing();
        let views = measure(stops(&level.world)?, args.frames, |shot| {
            level.plan.governor.forget();
            Ok(target.draw(&mut renderer, &mut level, &settings, shot)?)
        });
        (renderer.gpu.name(), views?)
    };
    report(&Bench { adapter, mean: mean(&views)?, views }, args.json, text)
}

fn measure(
    stops: Vec<Stop>,
    count: u32,
    mut frame: impl FnMut(&Shot) -> Result<FrameReport, Failure>,
) -> Result<Vec<ViewReport>, Failure> {
    let progress = indicatif::ProgressBar::new(stops.len() as u64);
    let views = progress.wrap_iter(stops.into_iter()).map(|Stop { view, shot }| {
        // The warm-up compiles shaders and draws shadow maps.
        frame(&shot)?;
        let frames: Vec<_> = (0..count).map(|_| frame(&shot)).collect::<Result<_, _>>()?;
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
    let views =
        bench.views.iter().map(|view| row(&view.name, spelling(view.frame.cull), &serde_json::json!(view.frame)));
    let mean = row("mean", String::new(), &bench.mean.clone().into());
    format!("adapter: {}\n{}", bench.adapter, table([COLUMNS.map(String::from)].into_iter().chain(views).chain([mean])))
}
