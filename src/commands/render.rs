//! `abtview render`.

use super::args::RenderArgs;
use super::opening::Headless;
use super::output::{Failure, draft_note, report, warn};
use crate::camera::tour::Tour;
use crate::frame::{Cull, FrameReport, Viewpoint, name_of};
use crate::render::save_png;
use std::path::Path;

#[derive(serde::Serialize)]
struct TourReport {
    frames: Vec<FrameReport>,
}

pub(super) fn run(args: &RenderArgs) -> Result<(), Failure> {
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
    let mut headless = Headless::open(&args.level, &args.camera, &args.picture, args.detail.detail(), true)?;
    let start = Viewpoint { pose: headless.session.home, ..headless.session.viewpoint(args.camera.size) };

    let Some(seconds) = args.tour else {
        let frame = take(&mut headless, start, &args.output)?;
        let Headless { session, options, .. } = &headless;
        let frame = options.start.label(&session.world, session.document.views(), &start.pose, frame);
        return report(&frame, args.json, |frame| text(frame, &args.output));
    };
    let session = &headless.session;
    let tour = Tour::new(session.views_or_chosen(headless.settings.fov).iter().map(|view| session.world.pose_of(view)))
        .ok_or("there are no views to tour")?;
    std::fs::create_dir_all(&args.output).map_err(|error| format!("{}: {error}", args.output.display()))?;
    // 0.1 · 30 comes out a hair over 3.
    let count = (seconds * args.fps * (1.0 - 1e-12)).ceil() as u64;
    let progress = indicatif::ProgressBar::new(count);
    let frames = progress.wrap_iter(0..count).map(|index| {
        let time = index as f64 / args.fps;
        let viewpoint = Viewpoint { pose: tour.pose_at(time / seconds), time: start.time + time, ..start };
        take(&mut headless, viewpoint, &args.output.join(format!("{index:05}.png")))
    });
    let tour = TourReport { frames: frames.collect::<Result<_, _>>()? };
    progress.finish_and_clear();
    let next = args.output.join(format!("{count:05}.png"));
    if next.exists() {
        warn(&format!("{} and the frames after it are left from a longer tour", next.display()));
    }
    report(&tour, args.json, |_| format!("{count} frames in {}", args.output.display()))
}

fn take(headless: &mut Headless, viewpoint: Viewpoint, path: &Path) -> Result<FrameReport, Failure> {
    let frame = headless.frame(viewpoint)?;
    let device = headless.device.as_ref().expect("render opens a device");
    let picture = device.target.read(&device.renderer.gpu)?;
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
        "picture    {}{}\n\
         triangles  {triangles} drawn, {triangles_outside} outside, {triangles_occluded} occluded (cull: {})\n\
         draws      {draws}, from {batches} batches\n\
         lights     {lights}, with {shadow_faces} shadow faces drawn\n\
         time       cull {cull_ms:.2} ms, CPU {cpu_ms:.1} ms, frame {:.1} ms (a first frame also compiles shaders)",
        path.display(),
        draft_note(frame),
        name_of(&Cull::from(frame.cull)),
        frame.frame_ms.unwrap_or_default(),
    )
}
