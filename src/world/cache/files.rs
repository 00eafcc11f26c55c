//! The loader's file source while the cache is on: it reads from disk, and answers for meshes and textures made before.

use super::entry::Digest;
use super::store::Cache;
use crate::level::import::{FileMesh, ImageSource, Memo, MeshRecipe, TextureRecipe};
use crate::level::{Disk, FileSource, Stream, Texture};
use parking_lot::Mutex;
use std::collections::HashMap;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(in crate::world) struct CachedFiles {
    cache: Arc<Cache>,
    /// Each file's digest from before it was first read. An exporter may rewrite a file at any moment, so a result is
    /// kept only if its files still have the same digests.
    first_seen: Mutex<HashMap<PathBuf, Option<Digest>>>,
}

impl CachedFiles {
    pub fn new(cache: Arc<Cache>) -> Self {
        Self { cache, first_seen: Mutex::default() }
    }

    fn first_digest(&self, path: &Path) -> Option<Digest> {
        let known = self.first_seen.lock().get(path).copied();
        known.unwrap_or_else(|| {
            let digest = Digest::of_file(path);
            *self.first_seen.lock().entry(path.into()).or_insert(digest)
        })
    }

    fn unchanged_digest(&self, path: &Path) -> Option<Digest> {
        self.first_digest(path).filter(|&first| Digest::of_file(path) == Some(first))
    }
}

impl FileSource for CachedFiles {
    fn open(&self, path: &Path) -> io::Result<Box<dyn Stream>> {
        if self.cache.may_write() {
            self.first_digest(path);
        }
        Disk.open(path)
    }

    fn identify(&self, path: &Path) -> Option<PathBuf> {
        Disk.identify(path)
    }

    fn list(&self, folder: &Path) -> Vec<OsString> {
        Disk.list(folder)
    }

    fn memo(&self) -> &dyn Memo {
        self
    }
}

impl Memo for CachedFiles {
    fn recall_mesh(&self, recipe: &MeshRecipe) -> Option<FileMesh> {
        let inputs = |has_warnings| mesh_inputs(recipe, has_warnings, |path| self.first_digest(path));
        [false, true]
            .into_iter()
            .find_map(|warns| self.cache.recall::<FileMesh>(self.cache.mesh_name(), || inputs(warns)))
    }

    fn keep_mesh(&self, recipe: &MeshRecipe, mesh: &FileMesh) {
        let inputs = || mesh_inputs(recipe, !mesh.warnings.is_empty(), |path| self.unchanged_digest(path));
        self.cache.keep(self.cache.mesh_name(), inputs, mesh);
    }

    fn may_recall(&self, image: &ImageSource) -> bool {
        self.cache.has(image_name(image))
    }

    fn recall_textures(&self, recipe: &TextureRecipe) -> Option<Vec<Option<Texture>>> {
        let inputs = || image_inputs(recipe, |path| self.first_digest(path));
        self.cache.recall::<[Option<Texture>]>(image_name(recipe.image), inputs)
    }

    fn keep_textures(&self, recipe: &TextureRecipe, textures: &[Option<Texture>]) {
        let inputs = || image_inputs(recipe, |path| self.unchanged_digest(path));
        self.cache.keep(image_name(recipe.image), inputs, textures);
    }
}

/// Digests all that a mesh is made from. Warnings quote the level's path as it was typed, so with any, that counts too.
fn mesh_inputs(recipe: &MeshRecipe, has_warnings: bool, digest: impl Fn(&Path) -> Option<Digest>) -> Option<Digest> {
    let MeshRecipe { level, buffers, settings } = *recipe;
    let files = [level].into_iter().chain(buffers.iter().map(PathBuf::as_path));
    let contents: Vec<Digest> = files.map(digest).collect::<Option<_>>()?;
    Some(Digest::of((contents, settings, has_warnings.then_some(level.as_os_str()))))
}

/// The name of an image's entry. The level is not part of it, so levels that share an image share the entry.
fn image_name(image: &ImageSource) -> Digest {
    match image {
        ImageSource::File(path) => Digest::of(("image", Disk.identify(path))),
        ImageSource::Bytes(bytes) => Digest::of(("embedded image", bytes)),
    }
}

fn image_inputs(recipe: &TextureRecipe, digest: impl Fn(&Path) -> Option<Digest>) -> Option<Digest> {
    Some(match recipe.image {
        ImageSource::File(path) => Digest::of((digest(path)?, path.extension(), recipe.settings)),
        ImageSource::Bytes(_) => Digest::of(recipe.settings),
    })
}
