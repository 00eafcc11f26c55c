//! `abtview render`: one picture or the frames of a tour, and the kind of file that the name after `-o` asks for.

use super::args::{HeadlessArgs, within};
use super::opening::Headless;
use super::output::{
    Failure, check_file, check_folder, draft_note, file_error, has_contents, report, spare_level, warn, write_file,
};
use crate::frame::{Cull, FrameReport, Viewpoint, name_of};
use crate::render::encode_picture;
use crate::session::routed_tour;
use clap::Args;
use image::ImageFormat;
use std::path::{Path, PathBuf};

const VIDEO_EXTENSIONS: [&str; 12] =
    ["apng", "avi", "flv", "gif", "m4v", "mkv", "mov", "mp4", "mpeg", "mpg", "webm", "wmv"];

#[derive(Args)]
pub(super) struct RenderArgs {
    /// The picture to write: .png, .jpg, .bmp or .tga; with --tour, the folder
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Write the frames of a tour that takes this long, from 00000.png
    #[arg(long, value_name = "SECONDS", value_parser = within(0.001..=86400.0))]
    tour: Option<f64>,
    /// The tour's frames a second
    #[arg(long, value_name = "N", default_value_t = 30.0, requires = "tour", value_parser = within(0.001..=1000.0))]
    fps: f64,
    /// Print the frame's figures as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    headless: HeadlessArgs,
}

#[derive(serde::Serialize)]
struct TourReport {
    frames: Vec<FrameReport>,
}

pub(super) fn run(args: &RenderArgs) -> Result<(), Failure> {
    let format = match args.tour {
        Some(_) => check_tour(&args.output).map(|()| ImageFormat::Png)?,
        None => check_picture(&args.output)?,
    };
    let mut headless = Headless::open(&args.headless, true)?;
    let start = Viewpoint { pose: headless.session.home, ..headless.session.viewpoint(args.headless.camera.size()) };

    let Some(seconds) = args.tour else {
        spare_level([&args.output], &headless.session)?;
        let frame = draw_to_file(&mut headless, start, &args.output, format)?;
        let Headless { session, options, .. } = &headless;
        let frame = options.start.label(&session.world, session.document.views(), &start.pose, frame);
        return report(&frame, args.json, |frame| text(frame, &args.output));
    };
    let session = &headless.session;
    let stops: Vec<_> =
        session.views_or_chosen(headless.settings.fov).iter().map(|view| session.world.pose_of(view)).collect();
    let tour = routed_tour(&session.world, &stops).ok_or("there are no views to tour")?;
    // In floating point 0.1 · 30 is slightly over 3, which must not round up to 4 frames.
    let count = (seconds * args.fps * (1.0 - 1e-12)).ceil() as u64;
    let file_of = |index: u64| args.output.join(format!("{index:05}.png"));
    spare_level((0..count).map(file_of), session)?;
    std::fs::create_dir_all(&args.output).map_err(|error| file_error(&args.output, error))?;
    let progress = indicatif::ProgressBar::new(count);
    let frames = progress.wrap_iter(0..count).map(|index| {
        let time = index as f64 / args.fps;
        let viewpoint = Viewpoint { pose: tour.pose_at(time / seconds), time: start.time + time, ..start };
        draw_to_file(&mut headless, viewpoint, &file_of(index), format)
    });
    let tour = TourReport { frames: frames.collect::<Result<_, _>>()? };
    progress.finish_and_clear();
    let next = file_of(count);
    if next.exists() {
        warn(&format!("{} and the frames after it are left from a longer tour", next.display()));
    }
    report(&tour, args.json, |_| format!("{count} frames in {}", args.output.display()))
}

fn draw_to_file(
    headless: &mut Headless,
    viewpoint: Viewpoint,
    path: &Path,
    format: ImageFormat,
) -> Result<FrameReport, Failure> {
    let frame = headless.frame(viewpoint)?;
    let device = headless.device.as_ref().expect("render opens a device");
    let picture = device.target.read(&device.renderer.gpu)?;
    write_file(path, &encode_picture(&picture, format).map_err(|error| file_error(path, error))?)?;
    Ok(frame)
}

fn text(frame: &FrameReport, path: &Path) -> String {
    let FrameReport { triangles, triangles_outside, triangles_occluded, batches, draws, .. } = frame;
    let FrameReport { lights, shadow_faces, cull_ms, cpu_ms, .. } = frame;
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

/// The format of a single picture. A name with no image extension gets PNG, unless it names a file that would be lost.
fn check_picture(path: &Path) -> Result<ImageFormat, Failure> {
    refuse_video(path)?;
    check_file(path)?;
    let cause = match ImageFormat::from_path(path) {
        Ok(format @ (ImageFormat::Png | ImageFormat::Jpeg | ImageFormat::Bmp | ImageFormat::Tga)) => return Ok(format),
        Ok(_) => "a picture can be written as .png, .jpg, .bmp or .tga",
        Err(_) if has_contents(path) => "this is not a PNG file, so it is left as it is; name another with -o",
        Err(_) => return Ok(ImageFormat::Png),
    };
    Err(file_error(path, cause))
}

/// Fails unless `path` can be the folder of a tour's frames.
fn check_tour(path: &Path) -> Result<(), Failure> {
    if !path.is_dir() {
        refuse_video(path)?;
        if ImageFormat::from_path(path).is_ok() {
            return Err(file_error(path, "a tour is many pictures, so -o names a folder"));
        }
    }
    check_folder(path)
}

fn refuse_video(path: &Path) -> Result<(), Failure> {
    let extension = path.extension().unwrap_or_default();
    if VIDEO_EXTENSIONS.iter().any(|video| extension.eq_ignore_ascii_case(video)) {
        let advice = "write a tour's frames with `--tour S -o frames`, and join them with `ffmpeg -i frames/%05d.png`";
        return Err(file_error(path, format!("abtview writes no video; {advice}")));
    }
    Ok(())
}
