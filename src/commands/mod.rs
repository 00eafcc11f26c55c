//! The command line: which commands there are, and running the one that is asked for.

mod args;
mod audit;
mod bench;
mod generate;
mod info;
mod opening;
mod output;
mod render;
mod summary;

use crate::app::Launch;
use crate::frame::{Settings, Switch, TargetFps};
use crate::level::printable;
use crate::session::SessionOptions;
use crate::world::CacheWrites;
use args::{CameraArgs, LevelArgs, PictureArgs, target_fps, within};
use clap::{Args, Parser, Subcommand};
use output::{Failure, note};
use std::process::ExitCode;

const EXAMPLES: &str = "Examples:
  abtview                                      fly through the built-in temple (F1 lists the keys)
  abtview level.obj                            fly through a level
  abtview info level.obj                       what is in it, and what is wrong with it
  abtview render level.obj -o tree.png --overlay tree --eye 0,2,5 --target 0,2,0
  abtview render --tour 10 --fps 30 -o frames  the frames of a tour through the saved views
  abtview bench level.obj --quality low --json what each saved view costs
  abtview bench level.obj --lod 1 --scale 0.5  what a draft of each costs
  abtview audit level.obj -o report.html       where it costs most, and what is to blame
  abtview compare level.obj --leaf-size 256    the ABT against an octree
  abtview generate big --triangles 10000000    write a large level to try";

/// Fly through a large OBJ or glTF level and see what it costs to draw.
#[derive(Parser)]
#[command(name = "abtview", version, after_help = EXAMPLES, args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<CliCommand>,
    #[command(flatten)]
    window: WindowArgs,
}

#[derive(Subcommand)]
enum CliCommand {
    /// Draw one picture, or the frames of a tour, without a window
    Render(render::RenderArgs),
    /// Say what is in a level, what is wrong with it, and what its trees look like
    Info(info::InfoArgs),
    /// Visit every saved view and report its cost
    Bench(bench::BenchArgs),
    /// Measure the view from wherever a player can stand, and hold it to a budget; exits with 3 if it is over
    Audit(audit::AuditArgs),
    /// Compare the ABT with an octree on the saved views, with frustum culling
    Compare(bench::CompareArgs),
    /// Write the temple as temple.obj, with its MTL, textures and scene file
    Generate(generate::GenerateArgs),
}

#[derive(Args)]
pub(crate) struct WindowArgs {
    /// Hide the HUD
    #[arg(long)]
    no_hud: bool,
    /// Start with this object, mesh or parent node selected [default: that of --frame]
    #[arg(long, value_name = "NAME")]
    select: Option<String>,
    /// Print each frame's figures, one JSON object a line
    #[arg(long)]
    json: bool,
    /// The camera's time constant; 0 is off
    #[arg(long, value_name = "SECONDS", default_value_t = 0.1, value_parser = within(0.0..=60.0))]
    smoothing: f64,
    /// While the camera moves, draw a draft if the exact picture would be slower than this; it never caps the rate
    /// [default: 30 on a software adapter; else the monitor's rate, at most 60]
    #[arg(long, value_name = "N|off", value_parser = target_fps)]
    target_fps: Option<TargetFps>,
    /// Whether frames wait for the monitor
    #[arg(long, default_value = "on")]
    vsync: Switch,
    #[command(flatten)]
    level: LevelArgs,
    #[command(flatten)]
    camera: CameraArgs,
    #[command(flatten)]
    picture: PictureArgs,
}

impl WindowArgs {
    pub fn launch(self) -> Result<Launch, clap::Error> {
        self.camera.check()?;
        let mut request = self.camera.request(&self.level, true);
        request.load.scene_may_be_missing = true;
        request.cache = self.level.cache(CacheWrites::IfSlow);
        let mut session = SessionOptions { smoothing: self.smoothing as f32, ..self.camera.session(self.picture.time) };
        session.start.select = self.select.or(session.start.frame.clone());
        Ok(Launch {
            request,
            settings: Settings {
                target_fps: self.target_fps.unwrap_or(TargetFps::Automatic),
                vsync: self.vsync,
                ..self.picture.settings(&self.level, &self.camera)
            },
            is_quality_chosen: self.picture.quality.is_some(),
            session,
            size: self.camera.size(),
            is_size_chosen: self.camera.size.is_some(),
            shaders: self.picture.shaders,
            hud: !self.no_hud,
            json: self.json,
        })
    }
}

/// Runs the command line. Failure exits with 1, wrong usage with 2, and a level over its budget with 3.
pub fn run() -> ExitCode {
    let cli = Cli::parse();
    let mut status = ExitCode::SUCCESS;
    let result = match cli.command {
        None => crate::app::run(cli.window.launch().unwrap_or_else(|error| error.exit())).map_err(Failure::from),
        Some(CliCommand::Render(args)) => render::run(&args),
        Some(CliCommand::Info(args)) => info::run(&args),
        Some(CliCommand::Bench(args)) => bench::run(&args),
        Some(CliCommand::Audit(args)) => audit::run(&args).map(|verdict| status = verdict),
        Some(CliCommand::Compare(args)) => bench::compare(&args),
        Some(CliCommand::Generate(args)) => generate::run(&args),
    };
    if let Err(failure) = result {
        note(&format!("abtview: {}", printable(&failure.to_string())));
        return ExitCode::FAILURE;
    }
    status
}
