//! `abtview render`.

use super::Failure;
use super::args::RenderArgs;
use super::opening::Studio;
use super::output::{report, spelling, warn};
use crate::camera::tour::Tour;
use crate::render::save_png;
use crate::world::{FrameReport, Settings, Shot};
use std::path::Path;

#[derive(serde::Serialize)]
struct TourReport {
    frames: Vec<FrameReport>,
}

pub(super) fn run(args: &RenderArgs) -> Result<(), Failure> {
    let (start, settings) = (args.camera.start(), args.picture.settings(&args.level, &args.camera));
    let is_png = args.output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png"));
    if args.tour.is_none()
        && !is_png
        && args.output.is_file()
        && args.output.metadata().is_ok_and(|file| file.len() > 0)
    {
        return Err(format!(
            "{}: this is not a PNG file, so it is left as it is; name another with -o",
            args.output.display()
        )
        .into());
    }
    let request = args.level.request(settings.is_detailed());
    let mut studio = Studio::open(&request, &settings, args.camera.size, args.picture.shaders.as_deref())?;
    let world = &studio.level.world;
    let shot = Shot {
        pose: start.pose(world, settings.fov)?,
        cull_from: start.cull_pose(world)?,
        size: args.camera.size,
        time: args.picture.time,
    };

    let Some(seconds) = args.tour else {
        let frame = take(&mut studio, &settings, &shot, &args.output)?;
        let frame = start.echo(&studio.level.world, &shot.pose, frame);
        return report(&frame, args.json, |frame| text(frame, &args.output));
    };
    let tour = Tour::new(world.views_or_chosen(settings.fov).iter().map(|view| world.pose_of(view)))
        .ok_or("there are no views to tour")?;
    std::fs::create_dir_all(&args.output).map_err(|error| format!("{}: {error}", args.output.display()))?;
    // 0.1 · 30 comes out a hair over 3.
    let count = (seconds * args.fps * (1.0 - 1e-12)).ceil() as u64;
    let progress = indicatif::ProgressBar::new(count);
    let frames = progress.wrap_iter(0..count).map(|index| {
        let time = index as f64 / args.fps;
        let shot = Shot { pose: tour.pose_at(time / seconds), time: shot.time + time, ..shot };
        take(&mut studio, &settings, &shot, &args.output.join(format!("{index:05}.png")))
    });
    let tour = TourReport { frames: frames.collect::<Result<_, _>>()? };
    progress.finish_and_clear();
    let next = args.output.join(format!("{count:05}.png"));
    if next.exists() {
        warn(&format!("{} and the frames after it are left from a longer tour", next.display()));
    }
    report(&tour, args.json, |_| format!("{count} frames in {}", args.output.display()))
}

fn take(studio: &mut Studio, settings: &Settings, shot: &Shot, path: &Path) -> Result<FrameReport, Failure> {
    // Each picture is decided alone, so a moment looks the same at any frame rate.
    studio.level.plan.governor.forget();
    let frame = studio.target.draw(&mut studio.renderer, &mut studio.level, settings, shot)?;
    let picture = studio.target.read(&studio.renderer.gpu)?;
    std::fs::File::create(path)
        .and_then(|file| save_png(&picture, file))
        .map_err(|error| format!("{}: cannot write the picture: {error}", path.display()))?;
    Ok(frame)
}

fn text(frame: &FrameReport, path: &Path) -> String {
    let FrameReport {
        triangles,
        triangles_outside,
        triangles_occluded,
        batches,
        draws,
        lights,
        shadow_faces,
        cull_ms,
        cpu_ms,
        ..
    } = frame;
    format!(
        "picture    {}\n\
         triangles  {triangles} drawn, {triangles_outside} outside, {triangles_occluded} occluded (cull: {})\n\
         draws      {draws}, from {batches} batches\n\
         lights     {lights}, with {shadow_faces} shadow faces drawn\n\
         time       cull {cull_ms:.2} ms, CPU {cpu_ms:.1} ms, frame {:.1} ms (a first frame also compiles shaders)",
        path.display(),
        spelling(frame.cull),
        frame.frame_ms.unwrap_or_default(),
    )
}
