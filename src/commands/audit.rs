//! `abtview audit`: from its options to its page, summary and exit status.

use super::args::{BudgetArgs, FilterArgs, LevelArgs, length, size, within};
use super::output::{Failure, check_file, file_error, has_contents, report, spare, spare_level, warn, write_file};
use super::{opening, summary};
use crate::app::TerminalProgress;
use crate::audit::{Audit, AuditCamera, AuditOptions, AuditPage, Baseline, Changes, CostedView, PICTURED_PLACES};
use crate::frame::{Backfaces, Cull, Detail, FrameInput, Planner, Quality, Resources, Settings, Viewpoint};
use crate::level::{printable, widen};
use crate::lights::Falloff;
use crate::render::{Gpu, GpuCopies, GpuError, GpuLevel, Offscreen, Renderer};
use crate::session::{Session, SessionOptions};
use crate::tree::TreeKind;
use crate::world::{OpenRequest, RenderData};
use clap::Args;
use glam::UVec2;
use image::RgbImage;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

/// The exit status.
const OVER_BUDGET: u8 = 3;
/// The longer side of a picture on the page, in pixels. The browser shows it at half that, which smooths the edges.
const PICTURE_SIDE: f32 = 768.0;
/// The error in a picture of a view that is too heavy to draw exactly: one pixel as it is shown.
const PICTURE_LOD: f32 = 2.0;

#[derive(Args)]
pub(super) struct AuditArgs {
    #[command(flatten)]
    budget: BudgetArgs,
    /// Between standing spots [default: the eye height, or a multiple of it on a vast level]
    #[arg(long, value_name = "D", allow_negative_numbers = true, value_parser = length)]
    spacing: Option<f32>,
    /// Every floor with headroom, whether it can be walked to or not
    #[arg(long)]
    everywhere: bool,
    /// An earlier --json: take its spacing, eye height and camera, and report what changed
    #[arg(long, value_name = "OLD.json")]
    baseline: Option<PathBuf>,
    /// Write a report: one page that needs no other file
    #[arg(short, long, value_name = "REPORT.html")]
    output: Option<PathBuf>,
    /// Link each worst place to this page of the browser's viewer, such as https://host/index.html?level=town.glb
    #[arg(long, value_name = "URL", value_parser = page_address)]
    viewer: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    level: LevelArgs,
    #[command(flatten)]
    view: ViewArgs,
    #[command(flatten)]
    filter: FilterArgs,
}

// The options that a baseline can supply have no default here, so that it shows whether they were given.
#[derive(Args)]
#[command(next_help_heading = "Each view")]
struct ViewArgs {
    /// What to cull [default: occlusion]
    #[arg(long)]
    cull: Option<Cull>,
    /// The picture's size in pixels [default: 1280x720]
    #[arg(long, value_name = "WxH", value_parser = size)]
    size: Option<UVec2>,
    /// The vertical field of view [default: 60]
    #[arg(long, value_name = "DEGREES", value_parser = within(0.1..=179.0))]
    fov: Option<f64>,
    /// The near plane's distance [default: chosen for each view]
    #[arg(long, value_name = "D", allow_negative_numbers = true, value_parser = length)]
    near: Option<f32>,
    /// The kind of tree to cull with [default: abt]
    #[arg(long, hide_possible_values = true, value_name = "abt|octree")]
    tree: Option<TreeKind>,
    /// high culls for 4× MSAA; low is quicker [default: high]
    #[arg(long)]
    quality: Option<Quality>,
    /// With cull, back faces hide nothing [default: draw]
    #[arg(long)]
    backfaces: Option<Backfaces>,
    /// How lights fade, which decides their range
    #[arg(long, default_value = "own", hide_possible_values = true, value_name = "own|range|inverse-square")]
    falloff: Falloff,
    /// The moment at which moving lights are counted
    #[arg(long, value_name = "SECONDS", default_value_t = 0.0, allow_negative_numbers = true, value_parser = within(-1e12..=1e12))]
    time: f64,
}

impl ViewArgs {
    /// `usual`, overridden by the options that were given.
    fn camera(&self, usual: AuditCamera) -> AuditCamera {
        AuditCamera {
            size: self.size.map_or(usual.size, Into::into),
            fov: self.fov.map_or(usual.fov, |fov| fov as f32),
            near: self.near.or(usual.near),
            cull: self.cull.unwrap_or(usual.cull),
            tree: self.tree.unwrap_or(usual.tree),
            quality: self.quality.unwrap_or(usual.quality),
            backfaces: self.backfaces.unwrap_or(usual.backfaces),
        }
    }
}

#[derive(serde::Serialize)]
struct AuditJson<'a> {
    #[serde(flatten)]
    audit: &'a Audit,
    #[serde(skip_serializing_if = "Option::is_none")]
    baseline: Option<&'a Changes>,
}

pub(super) fn run(args: &AuditArgs) -> Result<ExitCode, Failure> {
    if let Some(page) = &args.output {
        check_page(page)?;
        spare(page, args.baseline.as_slice(), "the baseline")?;
    }
    let baseline = args.baseline.as_deref().map(read_baseline).transpose()?;
    let baseline = baseline.as_ref();
    let camera = args.view.camera(baseline.map(|old| old.camera).unwrap_or_default());
    let request = args.level.request(true);
    let request = OpenRequest { eye_height: request.eye_height.or(baseline.map(|old| old.eye_height)), ..request };
    let start = SessionOptions {
        fov: camera.fov,
        aspect: camera.aspect(),
        time: args.view.time,
        filter: args.filter.filter(),
        ..Default::default()
    };
    let (session, data) = opening::session(request, &start)?;
    spare_level(&args.output, &session)?;
    // Only the page's pictures need the textures, so without a page they are freed here.
    let page = args.output.as_deref().map(|path| (path, data));

    let (budget, falloff, simd) = (args.budget.limits(), args.view.falloff, args.level.simd);
    let settings = Settings { budget, falloff, simd, ..camera.settings() };
    let options = AuditOptions {
        camera,
        spacing: args.spacing.map(widen).or(baseline.and_then(Baseline::spacing)),
        everywhere: args.everywhere || baseline.is_some_and(Baseline::was_everywhere),
        ..session.audit_options(&settings, camera.size.into())
    };
    if options.budget.lights.is_some() && options.lights.is_none() {
        warn("the level has no lights of its own, so the budget for lights is not checked");
    }
    if baseline.is_some_and(|old| !old.is_comparable(&options)) {
        warn("the spots or the camera are not the baseline's, so not every change is the level's");
    }
    let name = session.request.name();
    let audit = TerminalProgress::default().audit(&session, &options).map_err(|error| format!("{name}: {error}"))?;

    let changes = baseline.map(|old| old.compare(&audit));
    if baseline.is_some_and(|old| old.has_other_parts(&audit)) {
        warn("the baseline counted parts by name, and not by placement, so their change is not the level's");
    }
    let hides = session.document.hidden();
    let command =
        |view: &CostedView| session.command(Path::to_path_buf, &camera.settings(), camera.size.into(), &view.saved());
    let link = |view: &CostedView| Some(session.link(args.viewer.as_ref()?, &camera.settings(), &view.saved()));
    if let Some((path, data)) = page {
        let pictures = take_pictures(&session, data, &settings, &audit)
            .inspect_err(|error| warn(&format!("the report has no pictures: {error}")))
            .unwrap_or_default();
        let (world, changes) = (&session.world, changes.as_ref());
        let html = AuditPage {
            name: &name,
            world,
            audit: &audit,
            changes,
            hides,
            pictures: &pictures,
            command: &command,
            link: &link,
        }
        .html();
        write_file(path, html.as_bytes())?;
    }
    report(&AuditJson { audit: &audit, baseline: changes.as_ref() }, args.json, |_| {
        let worst = &audit.worst_place().view;
        summary::text(&name, &audit, changes.as_ref(), hides, &link(worst).unwrap_or_else(|| command(worst)))
    })?;
    Ok(if audit.ok { ExitCode::SUCCESS } else { OVER_BUDGET.into() })
}

/// A link with another scheme, such as `javascript:`, could run whatever follows when it is clicked.
fn page_address(text: &str) -> Result<String, &'static str> {
    let scheme = text.split(['/', '?', '#']).next().and_then(|start| Some(start.split_once(':')?.0.to_lowercase()));
    let is_page = !text.is_empty() && matches!(scheme.as_deref(), None | Some("http" | "https"));
    is_page
        .then(|| printable(text))
        .ok_or("expected an address that starts with http:// or https://, or a relative one")
}

/// The page may replace only an earlier page, so that a mistyped name destroys nothing else.
fn check_page(path: &Path) -> Result<(), Failure> {
    let is_html =
        path.extension().is_some_and(|end| end.eq_ignore_ascii_case("html") || end.eq_ignore_ascii_case("htm"));
    if !is_html && has_contents(path) {
        return Err(file_error(path, "this is not an HTML file, so it is left as it is; name another with -o"));
    }
    check_file(path)
}

fn read_baseline(path: &Path) -> Result<Baseline, Failure> {
    let file = std::fs::File::open(path).map_err(|error| file_error(path, error))?;
    Baseline::read(file).map_err(|error| file_error(path, error))
}

/// Draws the worst places, for the page.
fn take_pictures(
    session: &Session,
    data: RenderData,
    settings: &Settings,
    audit: &Audit,
) -> Result<Vec<RgbImage>, GpuError> {
    let gpu = Gpu::headless()?;
    let quality = if gpu.profile.prefers_low_quality { Quality::Low } else { settings.quality };
    let (settings, shape) = (Settings { quality, ..settings.clone() }, UVec2::from(audit.camera.size).as_vec2());
    let size = (shape * PICTURE_SIDE / shape.max_element()).round().as_uvec2().max(UVec2::ONE);

    let (mut renderer, mut planner) = (Renderer::new(&gpu, Offscreen::FORMAT), Planner::new(gpu.profile));
    let target = Offscreen::new(&renderer, size)?;
    // A view of a billion triangles would take minutes to draw exactly.
    let most_placed_triangles = gpu.profile.most_placed_triangles();
    let is_heavy = audit.worst_place().view.cost.triangles > most_placed_triangles;
    let simplified = is_heavy.then(|| session.world.lod_job(&data).build(&false.into()));
    let hierarchies = simplified.as_ref().map(|simplified| simplified.hierarchies.clone());
    let mut level = GpuLevel::upload(&gpu, Resources::new(&session.world, data), &|_, _| {})?;
    if let Some(simplified) = simplified {
        level.set_copies(GpuCopies::upload(&gpu, simplified)?);
    }
    let (hierarchies, detail) =
        (hierarchies.as_ref(), Detail { lod: if is_heavy { PICTURE_LOD } else { 0.0 }, ..Detail::EXACT });
    let pictures = audit.worst.iter().take(PICTURED_PLACES).map(|place| {
        let viewpoint = Viewpoint { pose: session.world.pose_of(&place.view.saved()), ..session.viewpoint(size) };
        let input =
            FrameInput { hierarchies, detail, most_placed_triangles, ..session.frame_input(&settings, viewpoint) };
        target.draw(&mut renderer, &mut level, &planner.plan(&input))?;
        target.read(&gpu)
    });
    pictures.collect()
}
