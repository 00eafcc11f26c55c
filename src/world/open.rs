//! Opening a level: from a request, through the loader and the cache, to a world.

use super::cache::{Cache, CacheOptions, CachedFiles};
use super::upright::{self, UpGuess};
use super::{COLOR_GAMMA, RenderData, World, memory};
use crate::level::scene::read::{decode, read_bytes};
use crate::level::{
    self, Disk, FileSource, Format, ImageCost, Level, LoadError, LoadOptions, LoadTimes, Progress, SceneFile, Stage, Up,
};
use crate::platform::{IS_BROWSER, Instant};
use crate::temple::{TEMPLE_OBJ, TEMPLE_SCENE, Temple};
use crate::tree::{BuildError, BuildParams};
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Which level to open, and how.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct OpenRequest {
    /// `None` is the built-in temple.
    pub level: Option<PathBuf>,
    /// Where the built-in temple's scene is saved, and read from once it has been.
    pub temple_scene: Option<PathBuf>,
    pub load: LoadOptions,
    pub params: BuildParams,
    /// Whether the up axis may be guessed, if it is not given and there is no scene file.
    pub may_guess_up: bool,
    /// In place of the scene file's, or the guess.
    pub eye_height: Option<f32>,
    pub cache: CacheOptions,
}

/// A level that has just been opened.
pub struct Opened {
    pub world: World,
    pub data: RenderData,
    pub report: LoadReport,
    pub scene: SceneFile,
    /// The text that the first save starts from. Only the built-in temple has one.
    pub scene_template: Option<String>,
}

/// How loading went.
#[derive(Clone, Debug, Default)]
pub struct LoadReport {
    pub warnings: Vec<String>,
    /// How many lines and images were broken, as against merely missing.
    pub damage: usize,
    /// Whether the file's last line has no end, as when it is still being written.
    pub ends_mid_line: bool,
    /// A line for the user, if the level was guessed to have Z up or may have.
    pub up_note: Option<String>,
    /// The libraries, buffers and images that were read, or looked for.
    pub dependencies: Vec<PathBuf>,
    pub image_count: usize,
    pub images: Vec<ImageCost>,
    pub times: LoadTimes,
}

impl OpenRequest {
    /// The level's name, for people.
    pub fn name(&self) -> String {
        self.level
            .as_deref()
            .and_then(Path::file_name)
            .map_or("temple".into(), |name| level::printable(&name.to_string_lossy()))
    }

    /// Where views and lights are saved.
    pub fn scene_path(&self) -> Option<PathBuf> {
        self.load.scene.clone().or_else(|| {
            self.level.as_deref().map_or(self.temple_scene.clone(), |level| Some(SceneFile::path_beside(level)))
        })
    }

    /// Whether the up axis is left to be guessed. glTF always has Y up.
    fn is_up_unknown(&self, format: Format) -> bool {
        let has_scene_file = self.scene_path().is_some_and(|path| Disk.identify(&path).is_some());
        let is_stated = format == Format::Gltf || self.load.up.is_some() || has_scene_file;
        self.may_guess_up && self.level.is_some() && !is_stated
    }

    pub fn open(&self, progress: Progress) -> Result<Opened, LoadError> {
        let path = self.level.as_deref().unwrap_or(Path::new(TEMPLE_OBJ));
        let (mut options, mut scene_template) = (LoadOptions { color_gamma: COLOR_GAMMA, ..self.load.clone() }, None);
        memory::name_level(&self.name());
        let started = Instant::now();
        let cache = Arc::new(self.level.as_deref().map(|level| Cache::new(&self.cache, level)).unwrap_or_default());
        let source: Arc<dyn FileSource> = if cache.is_on() {
            Arc::new(CachedFiles::new(cache.clone()))
        } else if self.level.is_some() {
            Arc::new(Disk)
        } else {
            progress(Stage::Parse, 0.0);
            let is_needed = options.scene.is_some() && !options.scene_may_be_missing;
            options.scene = self.scene_path().filter(|saved| is_needed || saved.exists());
            let mut temple = Temple::default().in_memory();
            scene_template = Some(decode(&read_bytes(&temple, Path::new(TEMPLE_SCENE))?));
            if let Some(saved) = &options.scene {
                temple.insert(saved, read_bytes(&Disk, saved)?);
            }
            Arc::new(temple)
        };
        let mut level = level::load_from(source, path, &options, progress)?;
        progress(Stage::Build, 0.0);
        let guess = if self.is_up_unknown(level.format) { upright::guess(&level.geometry) } else { UpGuess::Y };
        if guess == UpGuess::Z {
            level.geometry.turn_upright(Up::Z);
            level.coordinates.up = Up::Z;
        }
        let up_note = match guess {
            UpGuess::Y => None,
            UpGuess::InDoubt => Some(format!("{}: if it lies on its side, --up z stands it upright", self.name())),
            UpGuess::Z => Some(format!("{}: its floors face +Z, so Z is taken as up; --up y undoes that", self.name())),
        };
        let mut opened = Opened::new(level, self.params).map_err(|error| LoadError::new(path, None, error))?;
        let placed = || opened.world.unfiltered().placed_where(|_| true).map(|one| one.mesh.forest.triangles().len());
        // A browser counts in 32 bits, and a frame's sums have each triangle up to twice.
        if IS_BROWSER && placed().map(|triangles| triangles as u64).sum::<u64>() > usize::MAX as u64 / 2 {
            return Err(LoadError::new(path, None, "it places over 2 billion triangles, which is a browser's limit"));
        }
        cache.end_opening(started.elapsed());
        opened.world.cache = cache;
        let ends_mid_line = opened.world.format == Format::Obj && self.level.as_deref().is_some_and(ends_mid_line);
        Ok(Opened { report: LoadReport { ends_mid_line, up_note, ..opened.report }, scene_template, ..opened })
    }
}

impl Opened {
    pub fn new(level: Level, params: BuildParams) -> Result<Self, BuildError> {
        let scene = level.scene.clone();
        let mut report = LoadReport {
            warnings: level.warnings.clone(),
            damage: level.damage,
            dependencies: level.dependencies.clone(),
            image_count: level.image_count,
            images: level.images.clone(),
            times: level.times,
            ..LoadReport::default()
        };
        let (world, data) = World::new(level, params)?;
        let unknown = scene.hide.iter().filter(|name| world.check_name(name).is_err());
        report.warnings.extend(
            unknown.map(|name| format!("the scene file hides '{}', but nothing has that name", level::printable(name))),
        );
        Ok(Self { world, data, report, scene, scene_template: None })
    }
}

fn ends_mid_line(path: &Path) -> bool {
    let mut end = [0; 2];
    let read =
        Disk.open(path).and_then(|mut file| file.seek(SeekFrom::End(-2)).and_then(|_| file.read_exact(&mut end)));
    read.is_ok() && !end.iter().any(|byte| matches!(byte, b'\n' | b'\r'))
}
