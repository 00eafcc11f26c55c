//! From the options to the exit status.

use super::{AuditArgs, pictures, reopen, summary};
use crate::app::TerminalProgress;
use crate::audit::{Audit, AuditOptions, Baseline, Changes, CostedView, Page, Placement};
use crate::commands::output::{Failure, report, warn};
use crate::commands::{destination, opening};
use crate::frame::Settings;
use crate::level::coordinates::widen;
use crate::session::SessionOptions;
use crate::world::OpenRequest;
use std::path::Path;
use std::process::ExitCode;

const OVER_BUDGET: u8 = 3;

#[derive(serde::Serialize)]
struct Report<'a> {
    #[serde(flatten)]
    audit: &'a Audit,
    #[serde(skip_serializing_if = "Option::is_none")]
    baseline: Option<&'a Changes>,
}

pub(in crate::commands) fn run(args: &AuditArgs) -> Result<ExitCode, Failure> {
    args.output.as_deref().map(check_page).transpose()?;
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
    destination::spare_level(&args.output, &session)?;
    // Only the page's pictures need the textures.
    let page = args.output.as_deref().map(|path| (path, data));

    let (budget, falloff, simd) = (args.budget.limits(), args.view.falloff, args.level.simd());
    let settings = Settings { budget, falloff, simd, ..camera.settings() };
    let options = AuditOptions {
        camera,
        spacing: args.spacing.map(widen).or(baseline.and_then(Baseline::spacing)),
        everywhere: args.everywhere || baseline.is_some_and(|old| old.placement == Some(Placement::Everywhere)),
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
    let command = |view: &CostedView| reopen::command(&session, &camera, view);
    if let Some((path, data)) = page {
        let pictures = pictures::take(&session, data, &settings, &audit)
            .inspect_err(|error| warn(&format!("the report has no pictures: {error}")))
            .unwrap_or_default();
        let (world, changes) = (&session.world, changes.as_ref());
        let html = Page { name: &name, world, audit: &audit, changes, pictures: &pictures, command: &command }.html();
        destination::write(path, html.as_bytes())?;
    }
    report(&Report { audit: &audit, baseline: changes.as_ref() }, args.json, |_| {
        summary::text(&name, &audit, changes.as_ref(), &command(&audit.worst_place().view))
    })?;
    Ok(if audit.ok { ExitCode::SUCCESS } else { OVER_BUDGET.into() })
}

/// A slip of the name must not cost the baseline, or any other file.
fn check_page(path: &Path) -> Result<(), Failure> {
    let is_html =
        path.extension().is_some_and(|end| end.eq_ignore_ascii_case("html") || end.eq_ignore_ascii_case("htm"));
    if !is_html && path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0) {
        return Err(format!(
            "{}: this is not an HTML file, so it is left as it is; name another with -o",
            path.display()
        )
        .into());
    }
    destination::check_file(path)
}

fn read_baseline(path: &Path) -> Result<Baseline, String> {
    let failed = |cause: &dyn std::error::Error| format!("{}: {cause}", path.display());
    Baseline::read(std::fs::File::open(path).map_err(|error| failed(&error))?).map_err(|error| failed(&error))
}
