//! The options that several commands share, and the parsers of their values. The doc comments on fields are the text
//! of `--help`.

use crate::frame::{Cull, DEFAULT_FOV, DEFAULT_SIZE, Quality, Settings, Switch, TargetFps};
use crate::level::{Bookmark, Budget, LoadOptions, Up};
use crate::session::{SessionOptions, Start};
use crate::tree::BuildParams;
use crate::visibility::Simd;
use crate::world::{CacheFolder, CacheOptions, CacheWrites, Filter, OpenRequest};
use clap::error::ErrorKind;
use clap::{Args, value_parser};
use glam::{DVec3, UVec2};
use std::ops::RangeInclusive;
use std::path::PathBuf;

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
    /// off copies the triangles of every placement of a mesh; the picture is the same
    #[arg(long, default_value = "on", help_heading = "Level")]
    instancing: Switch,
    /// The largest images are halved until all fit in this
    #[arg(long, value_name = "MB", help_heading = "Level", default_value_t = (LoadOptions::default().texture_memory >> 20) as u32, value_parser = value_parser!(u32).range(1..))]
    texture_memory: u32,
    /// The vector instructions for building and culling; all give the same result
    #[arg(long, default_value = "native", help_heading = "Level")]
    pub simd: Simd,
    /// auto reads the cache, and writes it only from the window, for a level that was slow to open; on always writes
    #[arg(long, default_value = "auto", help_heading = "Level")]
    cache: CacheMode,
    /// What the cache may hold; the least recently used is dropped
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
    /// Start with this object, mesh or parent node filling the view
    #[arg(long, value_name = "NAME", conflicts_with_all = ["eye", "view"])]
    frame: Option<String>,
    /// Start here, in the level file's coordinates
    #[arg(long, value_name = "X,Y,Z", requires = "target", allow_hyphen_values = true, value_parser = point)]
    eye: Option<DVec3>,
    /// Look at this point
    #[arg(long, value_name = "X,Y,Z", requires = "eye", allow_hyphen_values = true, value_parser = point)]
    target: Option<DVec3>,
    /// The picture's size in pixels [default: 1280x720; for a window, in points]
    #[arg(long, value_name = "WxH", value_parser = size)]
    pub size: Option<UVec2>,
    /// The vertical field of view [default: the view's, else 60]
    #[arg(long, value_name = "DEGREES", value_parser = within(0.1..=179.0))]
    fov: Option<f64>,
    /// The near plane's distance [default: chosen for each view]
    #[arg(long, value_name = "D", allow_negative_numbers = true, value_parser = length)]
    pub near: Option<f32>,
    /// Cull geometry from this saved view instead of from the camera
    #[arg(long, value_name = "NAME")]
    cull_from: Option<String>,
    /// Draw nothing above this height [default: the view's]
    #[arg(long, value_name = "H", allow_negative_numbers = true, value_parser = within(-1e30..=1e30))]
    pub section: Option<f64>,
    #[command(flatten)]
    filter: FilterArgs,
}

#[derive(Args)]
pub(super) struct FilterArgs {
    /// Leave out these objects, meshes, parent nodes or materials; * stands for any text
    #[arg(long, value_name = "NAME,…", value_delimiter = ',')]
    hide: Vec<String>,
    /// Leave out all but these
    #[arg(long, value_name = "NAME,…", value_delimiter = ',')]
    only: Vec<String>,
}

impl FilterArgs {
    pub fn filter(&self) -> Filter {
        Filter { hide: self.hide.clone(), only: self.only.clone() }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Picture")]
pub(super) struct PictureArgs {
    /// high adds shadows, normal maps, MSAA and more [default: high; low in a window on a software adapter]
    #[arg(long)]
    pub quality: Option<Quality>,
    /// How much brighter to make the picture [default: the scene file's, else 0]
    #[arg(long, value_name = "STOPS", allow_negative_numbers = true, value_parser = within(-30.0..=30.0))]
    exposure: Option<f64>,
    /// The moment at which moving lights are drawn
    #[arg(long, value_name = "SECONDS", default_value_t = 0.0, allow_negative_numbers = true, value_parser = within(-1e12..=1e12))]
    pub time: f64,
    #[command(flatten)]
    settings: Settings,
    /// Take WGSL files from here in place of the built-in ones; a window reloads them
    #[arg(long, value_name = "FOLDER")]
    pub shaders: Option<PathBuf>,
    #[command(flatten)]
    budget: BudgetArgs,
}

#[derive(Args)]
pub(super) struct BudgetArgs {
    /// Limits on triangles, parts, lights, mesh-triangles and mesh-draws in a view, and on texture-mb and
    /// texture-mb-compressed [default: the scene file's]
    #[arg(long, value_name = "KEY=N,…", value_delimiter = ',', value_parser = budget)]
    budget: Vec<Budget>,
}

impl BudgetArgs {
    /// If a key is given twice, the later value wins.
    pub fn limits(&self) -> Budget {
        self.budget.iter().fold(Budget::default(), |earlier, later| later.or(earlier))
    }
}

// What the commands that draw without a window share.
#[derive(Args)]
pub(super) struct HeadlessArgs {
    #[command(flatten)]
    pub level: LevelArgs,
    #[command(flatten)]
    pub camera: CameraArgs,
    #[command(flatten)]
    pub picture: PictureArgs,
    /// The most that simplified geometry may be off, in pixels of the drawn picture; 0 is exact
    #[arg(long, value_name = "PIXELS", help_heading = "Picture", default_value_t = 0.0, value_parser = within(0.0..=1000.0))]
    pub lod: f64,
    /// Draw at this share of --size a side, and enlarge, as a draft does
    #[arg(long, value_name = "S", help_heading = "Picture", default_value_t = 1.0, value_parser = within(0.01..=1.0))]
    pub scale: f64,
}

impl LevelArgs {
    /// `detail_maps` says whether to load the maps that only high quality draws, such as normal maps.
    pub fn request(&self, detail_maps: bool) -> OpenRequest {
        OpenRequest {
            level: self.level.clone(),
            temple_scene: dirs::data_dir().map(|folder| folder.join("abtview").join(crate::temple::TEMPLE_SCENE)),
            load: LoadOptions {
                scene: self.scene.clone(),
                up: self.up,
                texture_memory: u64::from(self.texture_memory) << 20,
                detail_maps,
                instancing: self.instancing == Switch::On,
                ..LoadOptions::default()
            },
            params: BuildParams { simd: self.simd == Simd::Native, ..BuildParams::with_leaf_size(self.leaf_size) },
            may_guess_up: true,
            eye_height: self.eye_height,
            cache: self.cache(CacheWrites::Never),
        }
    }

    /// `in_auto` says when `--cache auto` writes, which differs between the window and the other commands.
    pub fn cache(&self, in_auto: CacheWrites) -> CacheOptions {
        let (path, most_bytes) =
            (dirs::cache_dir().map(|folder| folder.join("abtview")), u64::from(self.cache_size) << 20);
        CacheOptions {
            folder: path.filter(|_| self.cache != CacheMode::Off).map(|path| CacheFolder { path, most_bytes }),
            writes: if self.cache == CacheMode::On { CacheWrites::Always } else { in_auto },
        }
    }
}

impl CameraArgs {
    pub fn size(&self) -> UVec2 {
        self.size.unwrap_or(DEFAULT_SIZE)
    }

    /// At a view that has this field of view.
    pub fn fov(&self, of_view: Option<f32>) -> f32 {
        self.fov.map(|fov| fov as f32).or(of_view).unwrap_or(DEFAULT_FOV)
    }

    /// With `--eye` the up axis is not guessed, since a guess could roll the picture that the user has in mind.
    pub fn request(&self, level: &LevelArgs, detail_maps: bool) -> OpenRequest {
        OpenRequest { may_guess_up: self.eye.is_none(), ..level.request(detail_maps) }
    }

    pub fn check(&self) -> Result<(), clap::Error> {
        let refusal =
            || clap::Error::raw(ErrorKind::ValueValidation, "--eye equals --target, so the view has no direction\n");
        if self.eye.is_some() && self.eye == self.target { Err(refusal()) } else { Ok(()) }
    }

    pub fn session(&self, time: f64) -> SessionOptions {
        self.check().unwrap_or_else(|error| error.exit());
        let place = self.eye.zip(self.target).map(|(eye, target)| Bookmark {
            name: "eye".into(),
            eye,
            target,
            ..Bookmark::default()
        });
        let start = Start {
            view: self.view.clone(),
            place,
            frame: self.frame.clone(),
            select: None,
            cull_from: self.cull_from.clone(),
            section: self.section,
        };
        let aspect = self.size().x as f32 / self.size().y as f32;
        SessionOptions { start, fov: self.fov(None), aspect, smoothing: 0.0, time, filter: self.filter.filter() }
    }
}

impl PictureArgs {
    pub fn settings(&self, level: &LevelArgs, camera: &CameraArgs) -> Settings {
        Settings {
            fov: camera.fov(None),
            chosen_fov: camera.fov.map(|fov| fov as f32),
            near: camera.near,
            section: camera.section,
            chosen_section: camera.section,
            exposure: self.exposure.map(|stops| stops as f32),
            quality: self.quality.unwrap_or(self.settings.quality),
            cull_when_on: if self.settings.cull == Cull::None { Cull::Auto } else { self.settings.cull },
            simd: level.simd,
            budget: self.budget.limits(),
            ..self.settings.clone()
        }
    }
}

fn point(text: &str) -> Result<DVec3, &'static str> {
    let number = |word: &str| word.trim().parse().ok().filter(|&value: &f64| (value as f32).is_finite());
    let numbers = text.split(',').map(number).collect::<Option<Vec<_>>>().and_then(|numbers| numbers.try_into().ok());
    numbers.map(DVec3::from_array).ok_or("expected three numbers, as in 0,1.5,-2")
}

pub(super) fn size(text: &str) -> Result<UVec2, &'static str> {
    let side = |word: &str| word.trim().parse().ok().filter(|side| (1..=32768).contains(side));
    let size =
        text.split_once(['x', 'X', '×']).and_then(|(width, height)| Some(UVec2::new(side(width)?, side(height)?)));
    size.ok_or("expected a width and a height from 1 to 32768, as in 1280x720")
}

pub(super) fn length(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|length| (1e-15..=1e15).contains(length)).ok_or("expected a length from 1e-15 to 1e15")
}

/// One `KEY=N`, as a budget with only that limit.
fn budget(text: &str) -> Result<Budget, &'static str> {
    let (key, value) = text.split_once('=').ok_or("expected KEY=N,…, as in triangles=60000,lights=8")?;
    let amount = value.trim().parse().ok().filter(|amount: &f64| (0.0..=1e15).contains(amount));
    let count = amount.filter(|amount| amount.fract() == 0.0).map(|amount| Some(amount as usize));
    let (count, none) = (count.ok_or("expected a whole number that is not negative"), Budget::default());
    let megabytes = amount.map(Some).ok_or("expected a number that is not negative");
    Ok(match &*key.trim().replace('_', "-") {
        "triangles" => Budget { triangles: count?, ..none },
        "parts" => Budget { parts: count?, ..none },
        "lights" => Budget { lights: count?, ..none },
        "mesh-triangles" => Budget { mesh_triangles: count?, ..none },
        "mesh-draws" => Budget { mesh_draws: count?, ..none },
        "texture-mb" => Budget { texture_mb: megabytes?, ..none },
        "texture-mb-compressed" => Budget { texture_mb_compressed: megabytes?, ..none },
        _ => {
            return Err(
                "the keys are triangles, parts, lights, mesh-triangles, mesh-draws, texture-mb and texture-mb-compressed",
            );
        }
    })
}

pub(super) fn target_fps(text: &str) -> Result<TargetFps, String> {
    match text {
        "off" => Ok(TargetFps::Off),
        rate => within(0.01..=1e6)(rate).map(TargetFps::Rate).map_err(|expected| format!("{expected}, or off")),
    }
}

/// A parser for a number in this range.
pub(super) fn within(range: RangeInclusive<f64>) -> impl Fn(&str) -> Result<f64, String> + Clone {
    move |text| {
        text.parse().ok().filter(|value| range.contains(value)).ok_or(format!(
            "expected a number from {} to {}",
            range.start(),
            range.end()
        ))
    }
}
