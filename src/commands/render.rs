//! `abtview render`.

use super::args::RenderArgs;
use super::opening::Headless;
use super::output::{Failure, draft_note, report, warn};
use super::{destination, picture_file};
use crate::frame::{Cull, FrameReport, Viewpoint, name_of};
use crate::render::PictureFormat;
use crate::session::routed_tour;
use std::path::Path;

#[derive(serde::Serialize)]
struct TourReport {
    frames: Vec<FrameReport>,
}

pub(super) fn run(args: &RenderArgs) -> Result<(), Failure> {
    let format = match args.tour {
        Some(_) => picture_file::check_tour(&args.output).map(|()| PictureFormat::Png)?,
        None => picture_file::check_picture(&args.output)?,
    };
    let mut headless = Headless::open(&args.level, &args.camera, &args.picture, args.detail.detail(), true)?;
    let start = Viewpoint { pose: headless.session.home, ..headless.session.viewpoint(args.camera.size()) };

    let Some(seconds) = args.tour else {
        destination::spare_level([&args.output], &headless.session)?;
        let frame = take(&mut headless, start, &args.output, format)?;
        let Headless { session, options, .. } = &headless;
        let frame = options.start.label(&session.world, session.document.views(), &start.pose, frame);
        return report(&frame, args.json, |frame| text(frame, &args.output));
    };
    let session = &headless.session;
    let stops: Vec<_> =
        session.views_or_chosen(headless.settings.fov).iter().map(|view| session.world.pose_of(view)).collect();
    let tour = routed_tour(&session.world, &stops).ok_or("there are no views to tour")?;
    // 0.1 · 30 comes out a hair over 3.
    let count = (seconds * args.fps * (1.0 - 1e-12)).ceil() as u64;
    let file_of = |index: u64| args.output.join(format!("{index:05}.png"));
    destination::spare_level((0..count).map(file_of), session)?;
    std::fs::create_dir_all(&args.output).map_err(|error| format!("{}: {error}", args.output.display()))?;
    let progress = indicatif::ProgressBar::new(count);
    let frames = progress.wrap_iter(0..count).map(|index| {
        let time = index as f64 / args.fps;
        let viewpoint = Viewpoint { pose: tour.pose_at(time / seconds), time: start.time + time, ..start };
        take(&mut headless, viewpoint, &file_of(index), format)
    });
    let tour = TourReport { frames: frames.collect::<Result<_, _>>()? };
    progress.finish_and_clear();
    let next = file_of(count);
    if next.exists() {
        warn(&format!("{} and the frames after it are left from a longer tour", next.display()));
    }
    report(&tour, args.json, |_| format!("{count} frames in {}", args.output.display()))
}

fn take(
    headless: &mut Headless,
    viewpoint: Viewpoint,
    path: &Path,
    format: PictureFormat,
) -> Result<FrameReport, Failure> {
    let frame = headless.frame(viewpoint)?;
    let device = headless.device.as_ref().expect("render opens a device");
    let picture = device.target.read(&device.renderer.gpu)?;
    destination::write(path, &format.encode(&picture).map_err(|error| format!("{}: {error}", path.display()))?)?;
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
