//! From a command line's level to a world.

use super::{Payload, World};
use crate::level::{self, Disk, FileSource, LoadError, LoadOptions, MemoryFiles, Progress, SceneFile, Stage, Stream};
use crate::temple::{TEMPLE_OBJ, TEMPLE_SCENE, Temple};
use crate::tree::BuildParams;
use std::ffi::OsString;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Which level to open, and how.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// `None` is the built-in temple.
    pub level: Option<PathBuf>,
    /// Where the built-in temple's scene is saved, and read from once it has been.
    pub temple_scene: Option<PathBuf>,
    pub load: LoadOptions,
    pub params: BuildParams,
}

pub struct Opened {
    pub world: World,
    pub payload: Payload,
    pub scene: SceneFile,
    /// What a scene file that does not exist yet starts as.
    pub scene_template: Option<String>,
}

impl Request {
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

    pub fn open(&self, progress: Progress) -> Result<Opened, LoadError> {
        let path = self.level.as_deref().unwrap_or(Path::new(TEMPLE_OBJ));
        let (mut options, mut scene_template) = (self.load.clone(), None);
        let source: Arc<dyn FileSource> = if self.level.is_some() {
            Arc::new(Disk)
        } else {
            progress(Stage::Parse, 0.0);
            options.scene = options.scene.or(self.temple_scene.clone().filter(|saved| saved.exists()));
            let temple = Temple::default().in_memory();
            let text = scene_template.insert(String::new());
            temple
                .open(Path::new(TEMPLE_SCENE))
                .and_then(|mut file| file.read_to_string(text))
                .map_err(|error| LoadError::io(path, &error))?;
            Arc::new(BuiltIn { temple, scene: options.scene.clone() })
        };
        let level = level::load_from(source, path, &options, progress)?;
        progress(Stage::Build, 0.0);
        let scene = level.scene.clone();
        let (world, payload) = World::new(level, self.params).map_err(|error| LoadError::new(path, None, error))?;
        Ok(Opened { world, payload, scene, scene_template })
    }
}

/// The temple's files, and one scene file on disk.
struct BuiltIn {
    temple: MemoryFiles,
    scene: Option<PathBuf>,
}

impl FileSource for BuiltIn {
    fn open(&self, path: &Path) -> io::Result<Box<dyn Stream>> {
        if self.scene.as_deref() == Some(path) { Disk.open(path) } else { self.temple.open(path) }
    }

    fn identify(&self, path: &Path) -> Option<PathBuf> {
        self.temple.identify(path)
    }

    fn list(&self, folder: &Path) -> Vec<OsString> {
        self.temple.list(folder)
    }
}
