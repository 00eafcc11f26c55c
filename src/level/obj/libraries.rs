//! The libraries that an OBJ file names, gathered while it is read.

use super::lines::{split_word, trim, words};
use super::mtl::{self, Definition, MapStatement, Slot};
use super::names::{Definitions, means_none};
use crate::level::import::{DEFAULT_MATERIAL, ImageId, ImageSource, Images, LibraryUse, MaterialUse};
use crate::level::paths::{Extension, Finder, folder_of};
use crate::level::text::excerpt;
use crate::level::warnings::{Fault, Warnings};
use crate::level::{FileSource, LoadOptions};
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(super) struct Libraries {
    pub obj: PathBuf,
    pub definitions: Definitions,
    pub images: Images,
    pub warnings: Warnings,
    pub finder: Finder,
    libraries_read: HashSet<PathBuf>,
    detail_maps: bool,
    statements_seen: HashSet<Vec<u8>>,
    lacks_library: bool,
}

/// The image that a map statement leads to.
pub(super) struct FoundImage {
    pub id: ImageId,
    /// Its file, if that has another extension than the one named.
    pub substitute: Option<PathBuf>,
}

/// Which definition each material of the level has.
pub(super) struct Bindings {
    /// For each distinct `usemtl`, its index in `materials`.
    pub material_of_use: Vec<u32>,
    pub materials: Vec<Binding>,
    /// For each of those, whether any corner of its faces has a colour.
    pub has_colors: Vec<bool>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Binding {
    pub name: String,
    pub definition: Option<usize>,
}

impl Libraries {
    pub fn new(source: Arc<dyn FileSource>, obj: &Path, options: &LoadOptions) -> Self {
        Self {
            obj: obj.into(),
            definitions: Definitions::default(),
            images: Images::new(source.clone(), options.texture_memory),
            warnings: Warnings::default(),
            libraries_read: HashSet::new(),
            finder: Finder::new(source),
            detail_maps: options.detail_maps,
            statements_seen: HashSet::new(),
            lacks_library: false,
        }
    }

    /// Does what parsing the file would have done with these statements, in the same order.
    pub fn replay(&mut self, libraries: &[LibraryUse], materials: &[MaterialUse]) {
        let mut materials = materials.iter().peekable();
        for library in libraries {
            while let Some(material) = materials.next_if(|material| material.line < library.line) {
                self.prefetch(material);
            }
            self.read_statement(library);
        }
        materials.for_each(|material| self.prefetch(material));
    }

    /// Reads what follows an `mtllib`: one name that may hold spaces, or else several names.
    pub fn read_statement(&mut self, library: &LibraryUse) {
        let (text, line) = (&library.text[..], library.line);
        if text.is_empty() || !self.statements_seen.insert(text.into()) {
            return;
        }
        let folder = folder_of(&self.obj).to_path_buf();
        let names = split_names(text);
        let is_one_file = names.len() > 1
            && self.finder.find(text, &[&folder], Extension::AsNamed).is_some()
            && !text.contains(&b'/')
            && !text.contains(&b'\\');
        for name in if is_one_file { vec![text] } else { names } {
            if let Some(path) = self.finder.find(name, &[&folder], Extension::AsNamed) {
                self.read_library(path, line);
                continue;
            }
            // Names with no extension give no sign of where one ends.
            let found: Option<Vec<_>> =
                words(name).take(16).map(|word| self.finder.find(word, &[&folder], Extension::AsNamed)).collect();
            if let Some(paths) = found {
                paths.into_iter().for_each(|path| self.read_library(path, line));
            } else {
                self.miss_library(line, format!("the material library '{}' was not found", excerpt(name)));
            }
        }
    }

    fn read_library(&mut self, path: PathBuf, line: u64) {
        if self.libraries_read.insert(path.clone()) {
            match mtl::read(&*self.finder.source, &path) {
                Ok(definitions) => definitions.into_iter().for_each(|definition| self.definitions.add(definition)),
                Err(error) => self.miss_library(line, error.to_string()),
            }
        }
    }

    fn miss_library(&mut self, line: u64, cause: String) {
        self.lacks_library = true;
        self.warnings.add(Fault::MissingLibrary, &self.obj, Some(line), || {
            format!("{cause}; its materials get the default look")
        });
    }

    /// Starts decoding a material's images, if it is defined already.
    pub fn prefetch(&mut self, material: &MaterialUse) {
        let Some(index) = self.definitions.find(&material.name) else { return };
        let definition = self.definitions.all[index].clone();
        for slot in Slot::ALL {
            if let Some(image) = self.statement(&definition, slot).and_then(|map| self.image_of(&definition, map)) {
                self.images.prefetch(image.id);
            }
        }
    }

    /// The map in a slot, if there is one and it is wanted.
    pub fn statement<'a>(&self, definition: &'a Definition, slot: Slot) -> Option<&'a MapStatement> {
        definition.map(slot).filter(|_| self.detail_maps || !matches!(slot, Slot::Bump | Slot::Specular))
    }

    /// The image that a map names, if its file is there.
    pub fn image_of(&mut self, definition: &Definition, map: &MapStatement) -> Option<FoundImage> {
        let folders = &image_folders(definition, &self.obj);
        let named = self.finder.find(&map.file, folders, Extension::AsNamed);
        let substitute = if named.is_none() { self.finder.find(&map.file, folders, Extension::AnyImage) } else { None };
        let id = self.images.add(ImageSource::File(named.or(substitute.clone())?));
        Some(FoundImage { id, substitute })
    }

    /// Looks for the images that are named but not drawn, so that they too are known as the level's files.
    pub fn find_unused_images(&mut self) {
        let mut seen = HashSet::new();
        for definition in &self.definitions.all {
            for name in definition.image_names.iter().filter(|&name| seen.insert((&definition.library, name))) {
                self.finder.find(name, &image_folders(definition, &self.obj), Extension::AsNamed);
            }
        }
    }

    /// Gives each name that has faces a material. Names are resolved only now, as a library may come last.
    pub fn bind(&mut self, uses: &[MaterialUse]) -> Bindings {
        // A file that names no library often has one of its own name.
        let beside = self.obj.with_extension("mtl");
        if self.statements_seen.is_empty() && uses.len() > 1 && self.finder.exists(&beside) {
            self.read_library(beside, uses[1].line);
        }
        let mut bindings = Bindings { material_of_use: Vec::new(), materials: Vec::new(), has_colors: Vec::new() };
        let mut indices = HashMap::new();
        for material in uses {
            let index = material.has_faces.then(|| {
                *indices.entry(self.binding(material)).or_insert_with_key(|binding| {
                    bindings.materials.push(binding.clone());
                    bindings.materials.len() as u32 - 1
                })
            });
            bindings.has_colors.resize(bindings.materials.len(), false);
            if let Some(index) = index {
                bindings.has_colors[index as usize] |= material.has_colors;
            }
            bindings.material_of_use.push(index.unwrap_or_default());
        }
        bindings
    }

    fn binding(&mut self, material: &MaterialUse) -> Binding {
        if let Some(index) = self.definitions.find(&material.name) {
            return Binding { name: self.definitions.all[index].name.clone(), definition: Some(index) };
        }
        if means_none(&material.name) {
            return Binding { name: DEFAULT_MATERIAL.into(), definition: None };
        }
        if !self.lacks_library {
            let cause = || {
                format!(
                    "no library defines the material '{}'; it gets the default look",
                    excerpt(material.name.as_bytes())
                )
            };
            self.warnings.add(Fault::UnknownMaterial, &self.obj, Some(material.line), cause);
        }
        Binding { name: material.name.clone(), definition: None }
    }
}

fn image_folders<'a>(definition: &'a Definition, obj: &'a Path) -> Vec<&'a Path> {
    let mut folders = vec![folder_of(&definition.library), folder_of(obj)];
    folders.dedup();
    folders
}

/// A name ends at its closing quote or its `.mtl`. A comment may follow the last.
fn split_names(text: &[u8]) -> Vec<&[u8]> {
    let (mut names, mut start, mut rest) = (Vec::new(), 0, text);
    while !rest.is_empty() {
        if !names.is_empty() && text[start..].starts_with(b"#") {
            break;
        }
        let word;
        (word, rest) = split_word(rest);
        if rest.is_empty() || word.ends_with(b"\"") || word.to_ascii_lowercase().ends_with(b".mtl") {
            let end = text.len() - rest.len();
            names.push(trim(&text[start..end]));
            start = end;
        }
    }
    names
}
