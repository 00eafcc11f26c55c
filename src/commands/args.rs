//! The command line.

use super::audit::AuditArgs;
use super::values::{budget, length, point, size, target_fps, within};
use crate::app::Launch;
use crate::frame::{Backfaces, Cull, Detail, Overlay, Quality, Settings, Shading, Switch, TargetFps, Tonemap};
use crate::level::{Budget, LoadOptions, SavedView, Up, limits};
use crate::lights::Falloff;
use crate::session::{SessionOptions, Start};
use crate::tree::{BuildParams, TreeKind};
use crate::visibility::Simd;
use crate::world::{CacheFolder, CacheOptions, CacheWrites, Filter, Name, OpenRequest};
use clap::{Args, CommandFactory, Parser, Subcommand, value_parser};
use glam::{DVec3, UVec2};
use std::path::PathBuf;

const EXAMPLES: &str = "Examples:
  abtview                                      fly through the built-in temple (F1 lists the keys)
  abtview level.obj                            fly through a level
  abtview info level.obj                       what is in it, and what is wrong with it
  abtview render level.obj -o tree.png --overlay tree --eye 0,2,5 --target 0,2,0
  abtview render --tour 10 --fps 30 -o frames  the frames of a tour through the saved views
  abtview bench level.obj --quality low --json what each saved view costs
  abtview bench level.obj --lod 1 --scale 0.5  what a draft of each costs
  abtview audit level.obj -o report.html       where it is dearest, and what is to blame
  abtview compare level.obj --leaf-size 256    the ABT against an octree
  abtview generate big --triangles 10000000    write a large level to try";

/// Fly through a large OBJ or glTF level and see what it costs to draw.
#[derive(Parser)]
#[command(name = "abtview", version, after_help = EXAMPLES, args_conflicts_with_subcommands = true)]
pub(super) struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub window: WindowArgs,
}

#[derive(Subcommand)]
pub(super) enum Command {
    /// Draw one picture, or the frames of a tour, without a window
    Render(RenderArgs),
    /// Say what is in a level, what is wrong with it, and what its trees look like
    Info(InfoArgs),
    /// Visit every saved view and report its cost
    Bench(BenchArgs),
    /// Measure the view from wherever a player can stand, and hold it to a budget; exits with 3 if it is over
    Audit(AuditArgs),
    /// Compare the ABT with an octree on the saved views, with frustum culling
    Compare(CompareArgs),
    /// Write the temple as temple.obj, with its MTL, textures and scene file
    Generate(GenerateArgs),
}

#[derive(Args)]
pub(super) struct WindowArgs {
    /// Hide the HUD
    #[arg(long)]
    no_hud: bool,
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

#[derive(Args)]
pub(super) struct RenderArgs {
    /// The picture to write: .png, .jpg, .bmp or .tga; with --tour, the folder
    #[arg(short, long, value_name = "OUT")]
    pub output: PathBuf,
    /// Write the frames of a tour that takes this long, from 00000.png
    #[arg(long, value_name = "SECONDS", value_parser = within(0.001..=86400.0))]
    pub tour: Option<f64>,
    /// The tour's frames a second
    #[arg(long, value_name = "N", default_value_t = 30.0, requires = "tour", value_parser = within(0.001..=1000.0))]
    pub fps: f64,
    /// Print the frame's figures as JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub level: LevelArgs,
    #[command(flatten)]
    pub camera: CameraArgs,
    #[command(flatten)]
    pub picture: PictureArgs,
    #[command(flatten)]
    pub detail: DetailArgs,
}

#[derive(Args)]
pub(super) struct InfoArgs {
    /// Print JSON
    #[arg(long)]
    pub json: bool,
    /// The kind of tree to describe
    #[arg(long, default_value = "abt")]
    pub tree: TreeKind,
    #[command(flatten)]
    pub level: LevelArgs,
}

#[derive(Args)]
pub(super) struct BenchArgs {
    /// Timed frames for each view, after a warm-up
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = value_parser!(u32).range(1..=1_000_000))]
    pub frames: u32,
    /// Stop before drawing, which needs no adapter
    #[arg(long)]
    pub cpu_only: bool,
    /// Where no view is saved, save the chosen ones to the scene file, so that later runs measure the same
    #[arg(long, conflicts_with_all = ["view", "eye"])]
    pub save_views: bool,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub level: LevelArgs,
    #[command(flatten)]
    pub camera: CameraArgs,
    #[command(flatten)]
    pub picture: PictureArgs,
    #[command(flatten)]
    pub detail: DetailArgs,
}

#[derive(Args)]
pub(super) struct CompareArgs {
    /// Print JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub level: LevelArgs,
    #[command(flatten)]
    pub camera: CameraArgs,
}

#[derive(Args)]
pub(super) struct GenerateArgs {
    /// Where to write
    pub folder: PathBuf,
    /// Make the temple coarser, or add buildings, to have about this many
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..=limits::TRIANGLES as u64 / 2))]
    pub triangles: Option<u64>,
    /// Varies the textures, plants and stores
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub seed: u64,
    /// Overwrite files that are there
    #[arg(long)]
    pub force: bool,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub(super) struct LevelArgs {
    /// An OBJ, glTF or GLB file; without one, the built-in temple
    level: Option<PathBuf>,
    /// A scene file, which a window may start anew [default: NAME.scene.toml beside NAME.obj]
    #[arg(long, value_name = "FILE", help_heading = "Level")]
    scene: Option<PathBuf>,
    /// The axis that points up [default: the scene file's; with none and no --eye, guessed; else y]
    #[arg(long, help_heading = "Level")]
    up: Option<Up>,
    /// How far above the floor the eyes are, for walking and the first look [default: the scene file's, else guessed]
    #[arg(long, value_name = "H", help_heading = "Level", allow_negative_numbers = true, value_parser = length)]
    eye_height: Option<f32>,
    /// The most triangles in a leaf
    #[arg(long, value_name = "N", help_heading = "Level", default_value_t = BuildParams::default().leaf_size, value_parser = value_parser!(u32).range(1..))]
    leaf_size: u32,
    /// The largest images are halved until all fit in this
    #[arg(long, value_name = "MB", help_heading = "Level", default_value_t = 2048, value_parser = value_parser!(u32).range(1..))]
    texture_memory: u32,
    /// The vector instructions for building and culling; all give the same result
    #[arg(long, default_value = "native", help_heading = "Level")]
    simd: Simd,
    /// auto reads the cache, and writes it only from the window, for a level that was slow to open; on always writes
    #[arg(long, default_value = "auto", help_heading = "Level")]
    cache: CacheMode,
    /// What the cache may hold; what was used least lately is dropped
    #[arg(long, value_name = "MB", help_heading = "Level", default_value_t = 4096)]
    cache_size: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum CacheMode {
    Auto,
    On,
    Off,
}

#[derive(Args)]
#[command(next_help_heading = "Camera")]
pub(super) struct CameraArgs {
    /// Start at this saved view [default: the first, else a chosen one]
    #[arg(long, value_name = "NAME", conflicts_with = "eye")]
    view: Option<String>,
    /// Start here, in the level file's coordinates
    #[arg(long, value_name = "X,Y,Z", requires = "target", allow_hyphen_values = true, value_parser = point)]
    eye: Option<DVec3>,
    /// Look at this point
    #[arg(long, value_name = "X,Y,Z", requires = "eye", allow_hyphen_values = true, value_parser = point)]
    target: Option<DVec3>,
    /// The picture's size in pixels [default: 1280x720; for a window, in points]
    #[arg(long, value_name = "WxH", value_parser = size)]
    size: Option<UVec2>,
    /// The vertical field of view
    #[arg(long, value_name = "DEGREES", default_value_t = 60.0, value_parser = within(0.1..=179.0))]
    pub fov: f64,
    /// The near plane's distance [default: chosen for each view]
    #[arg(long, value_name = "D", allow_negative_numbers = true, value_parser = length)]
    pub near: Option<f32>,
    /// Cull geometry from this saved view instead of from the camera
    #[arg(long, value_name = "NAME")]
    cull_from: Option<String>,
    /// Draw nothing above this height
    #[arg(long, value_name = "H", allow_negative_numbers = true, value_parser = within(-1e30..=1e30))]
    pub section: Option<f64>,
    #[command(flatten)]
    filter: FilterArgs,
}

#[derive(Args)]
pub(super) struct FilterArgs {
    /// Leave out these objects or materials; * stands for any text
    #[arg(long, value_name = "NAME,…", value_delimiter = ',')]
    hide: Vec<String>,
    /// Leave out all but these
    #[arg(long, value_name = "NAME,…", value_delimiter = ',')]
    only: Vec<String>,
}

impl FilterArgs {
    pub fn filter(&self) -> Filter {
        let [hide, only] = [&self.hide, &self.only].map(|names| names.iter().cloned().map(Name::Pattern).collect());
        Filter { hide, only }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Picture")]
pub(super) struct PictureArgs {
    /// The kind of tree to cull with
    #[arg(long, default_value = "abt", hide_possible_values = true, value_name = "abt|octree")]
    tree: TreeKind,
    /// What to cull; auto uses occlusion where it pays
    #[arg(long, default_value = "auto")]
    cull: Cull,
    /// What to do with faces that are seen from behind
    #[arg(long, default_value = "draw")]
    backfaces: Backfaces,
    /// What to draw over the picture, comma-separated
    #[arg(long, value_delimiter = ',')]
    overlay: Vec<Overlay>,
    /// The depth of the tree overlay's boxes, a root's being 1 [default: the leaves]
    #[arg(long, value_name = "N", value_parser = value_parser!(u8).range(1..=64))]
    tree_depth: Option<u8>,
    /// What colours the triangles
    #[arg(long, default_value = "lit")]
    shading: Shading,
    /// high adds shadows, normal maps, MSAA and more [default: high; low in a window on a software adapter]
    #[arg(long)]
    quality: Option<Quality>,
    /// How lights fade
    #[arg(long, default_value = "range", hide_possible_values = true, value_name = "range|inverse-square")]
    falloff: Falloff,
    /// off loops over every light in every pixel
    #[arg(long, default_value = "on")]
    light_culling: Switch,
    /// How much brighter to make the picture [default: the scene file's, else 0]
    #[arg(long, value_name = "STOPS", allow_negative_numbers = true, value_parser = within(-30.0..=30.0))]
    exposure: Option<f64>,
    /// neutral is Khronos PBR Neutral
    #[arg(long, default_value = "neutral")]
    tonemap: Tonemap,
    /// The moment at which moving lights are drawn
    #[arg(long, value_name = "SECONDS", default_value_t = 0.0, allow_negative_numbers = true, value_parser = within(-1e12..=1e12))]
    pub time: f64,
    /// Whether large triangles lay down their depth first
    #[arg(long, default_value = "on")]
    prepass: Switch,
    /// off redraws every shadow map in every frame
    #[arg(long, default_value = "on")]
    shadow_cache: Switch,
    /// off makes a software adapter blend two mipmaps at low, as other adapters do
    #[arg(long, default_value = "on")]
    nearest_mipmap: Switch,
    /// off makes occlusion test every leaf, even in a frame where it hides nothing, and draw every back face
    #[arg(long, default_value = "on")]
    early_out: Switch,
    /// off keeps occlusion on one thread
    #[arg(long, default_value = "on")]
    second_core: Switch,
    /// off draws blended triangles in their sorted order, however many draws that takes
    #[arg(long, default_value = "on")]
    blend_batching: Switch,
    /// off culls a draft only by leaves, where a software adapter would cull it by triangles
    #[arg(long, default_value = "on")]
    sifting: Switch,
    /// Take WGSL files from here in place of the built-in ones; a window reloads them
    #[arg(long, value_name = "FOLDER")]
    pub shaders: Option<PathBuf>,
    #[command(flatten)]
    budget: BudgetArgs,
}

#[derive(Args)]
pub(super) struct BudgetArgs {
    /// Limits on triangles, parts and lights in a view, and on texture-mb [default: the scene file's]
    #[arg(long, value_name = "KEY=N,…", value_delimiter = ',', value_parser = budget)]
    budget: Vec<Budget>,
}

impl BudgetArgs {
    /// Of two limits on one thing, the later holds.
    pub fn limits(&self) -> Budget {
        self.budget.iter().fold(Budget::default(), |earlier, later| later.or(earlier))
    }
}

#[derive(Args)]
#[command(next_help_heading = "Picture")]
pub(super) struct DetailArgs {
    /// The most that simplified geometry may be off, in pixels of the drawn picture; 0 is exact
    #[arg(long, value_name = "PIXELS", default_value_t = 0.0, value_parser = within(0.0..=1000.0))]
    lod: f64,
    /// Draw at this share of --size a side, and enlarge, as a draft does
    #[arg(long, value_name = "S", default_value_t = 1.0, value_parser = within(0.01..=1.0))]
    scale: f64,
}

impl DetailArgs {
    pub fn detail(&self) -> Detail {
        Detail { scale: self.scale as f32, lod: self.lod as f32 }
    }
}

impl WindowArgs {
    pub fn launch(self) -> Launch {
        let mut request = self.camera.request(&self.level, true);
        request.load.scene_may_be_missing = true;
        request.cache = self.level.cache(CacheWrites::IfSlow);
        Launch {
            request,
            settings: Settings {
                target_fps: self.target_fps.unwrap_or(TargetFps::Automatic),
                vsync: self.vsync,
                ..self.picture.settings(&self.level, &self.camera)
            },
            is_quality_chosen: self.picture.quality.is_some(),
            session: SessionOptions { smoothing: self.smoothing as f32, ..self.camera.session(self.picture.time) },
            size: self.camera.size(),
            is_size_chosen: self.camera.size.is_some(),
            shaders: self.picture.shaders,
            hud: !self.no_hud,
            json: self.json,
        }
    }
}

impl LevelArgs {
    pub fn request(&self, detail_maps: bool) -> OpenRequest {
        OpenRequest {
            level: self.level.clone(),
            temple_scene: dirs::data_dir().map(|folder| folder.join("abtview").join(crate::temple::TEMPLE_SCENE)),
            load: LoadOptions {
                scene: self.scene.clone(),
                up: self.up,
                texture_memory: u64::from(self.texture_memory) << 20,
                detail_maps,
                ..LoadOptions::default()
            },
            params: BuildParams { simd: self.simd == Simd::Native, ..BuildParams::with_leaf_size(self.leaf_size) },
            may_guess_up: true,
            eye_height: self.eye_height,
            cache: self.cache(CacheWrites::Never),
        }
    }

    /// `in_auto` is what `--cache auto` writes.
    fn cache(&self, in_auto: CacheWrites) -> CacheOptions {
        let (path, most_bytes) =
            (dirs::cache_dir().map(|folder| folder.join("abtview")), u64::from(self.cache_size) << 20);
        CacheOptions {
            folder: path.filter(|_| self.cache != CacheMode::Off).map(|path| CacheFolder { path, most_bytes }),
            writes: if self.cache == CacheMode::On { CacheWrites::Always } else { in_auto },
        }
    }

    pub fn simd(&self) -> Simd {
        self.simd
    }
}

impl CameraArgs {
    pub fn size(&self) -> UVec2 {
        self.size.unwrap_or(UVec2::new(1280, 720))
    }

    /// Whoever gives `--eye` has a picture in mind, which a guess about the up axis must not turn.
    pub fn request(&self, level: &LevelArgs, detail_maps: bool) -> OpenRequest {
        OpenRequest { may_guess_up: self.eye.is_none(), ..level.request(detail_maps) }
    }

    /// Exits as for wrong usage if the eye is at the target.
    pub fn session(&self, time: f64) -> SessionOptions {
        if self.eye.is_some() && self.eye == self.target {
            Cli::command()
                .error(clap::error::ErrorKind::ValueValidation, "--eye equals --target, so the view has no direction")
                .exit();
        }
        let place = self.eye.zip(self.target).map(|(eye, target)| SavedView { name: "eye".into(), eye, target });
        let start = Start { view: self.view.clone(), place, cull_from: self.cull_from.clone() };
        let aspect = self.size().x as f32 / self.size().y as f32;
        SessionOptions { start, fov: self.fov as f32, aspect, smoothing: 0.0, time, filter: self.filter.filter() }
    }
}

impl PictureArgs {
    pub fn settings(&self, level: &LevelArgs, camera: &CameraArgs) -> Settings {
        Settings {
            fov: camera.fov as f32,
            near: camera.near,
            section: camera.section,
            exposure: self.exposure.map(|stops| stops as f32),
            tree: self.tree,
            cull: self.cull,
            cull_when_on: if self.cull == Cull::None { Cull::Auto } else { self.cull },
            backfaces: self.backfaces,
            overlays: self.overlay.clone(),
            tree_depth: self.tree_depth.map(usize::from),
            shading: self.shading,
            quality: self.quality.unwrap_or(Quality::High),
            falloff: self.falloff,
            light_culling: self.light_culling,
            tonemap: self.tonemap,
            prepass: self.prepass,
            shadow_cache: self.shadow_cache,
            nearest_mipmap: self.nearest_mipmap,
            early_out: self.early_out,
            second_core: self.second_core,
            blend_batching: self.blend_batching,
            sifting: self.sifting,
            simd: level.simd,
            budget: self.budget.limits(),
            ..Settings::default()
        }
    }
}
