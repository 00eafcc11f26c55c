//! Decoding each image file once, within the texture memory.

use super::resample::{Light, shrink};
use super::texture::{Role, Texture};
use crate::level::text::{LFS_POINTER, is_lfs_pointer};
use crate::level::{FileSource, Progress, Stage, limits};
use glam::UVec2;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};
use std::collections::{BinaryHeap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

/// While the OBJ file is still being read, the images that it needs are not all known, so only this
/// share of the memory is spent on them.
const PREFETCH_SHARE: u64 = 8;

pub(super) struct Images {
    source: Arc<dyn FileSource>,
    budget: u64,
    prefetched_bytes: u64,
    files: Vec<ImageFile>,
    by_identity: HashMap<PathBuf, usize>,
}

struct ImageFile {
    path: PathBuf,
    header: Result<Header, String>,
    pixels: Arc<Mutex<Pixels>>,
    is_prefetched: bool,
    roles: Vec<Role>,
    halvings: u32,
}

#[derive(Clone, Copy)]
struct Header {
    size: UVec2,
    has_alpha: bool,
    decoded_bytes: u64,
}

enum Pixels {
    Waiting,
    Ready(Result<DynamicImage, String>),
    Taken,
}

/// The textures made from one image, by role; a role that the image cannot play is left out.
pub(super) type Derived = Result<HashMap<Role, Texture>, String>;

impl Images {
    pub fn new(source: Arc<dyn FileSource>, budget: u64) -> Self {
        Self { source, budget, prefetched_bytes: 0, files: Vec::new(), by_identity: HashMap::new() }
    }

    /// The same number for every spelling of one file.
    pub fn register(&mut self, path: PathBuf) -> usize {
        *self.by_identity.entry(self.source.identify(&path).unwrap_or_else(|| path.clone())).or_insert_with(|| {
            let header = open(&*self.source, &path).map(|decoder| Header {
                size: decoder.dimensions().into(),
                has_alpha: decoder.color_type().has_alpha(),
                decoded_bytes: decoder.total_bytes(),
            });
            let pixels = Arc::new(Mutex::new(Pixels::Waiting));
            self.files.push(ImageFile { path, header, pixels, is_prefetched: false, roles: Vec::new(), halvings: 0 });
            self.files.len() - 1
        })
    }

    pub fn prefetch(&mut self, image: usize) {
        let file = &mut self.files[image];
        let Ok(Header { decoded_bytes, .. }) = file.header else { return };
        if file.is_prefetched || self.prefetched_bytes + decoded_bytes > self.budget / PREFETCH_SHARE {
            return;
        }
        file.is_prefetched = true;
        self.prefetched_bytes += decoded_bytes;
        let (source, path, pixels) = (self.source.clone(), file.path.clone(), file.pixels.clone());
        rayon::spawn(move || {
            let mut pixels = pixels.lock().unwrap_or_else(PoisonError::into_inner);
            if matches!(*pixels, Pixels::Waiting) {
                *pixels = Pixels::Ready(decode(&*source, &path));
            }
        });
    }

    pub fn has_alpha(&self, image: usize) -> bool {
        self.files[image].header.as_ref().is_ok_and(|header| header.has_alpha)
    }

    pub fn request(&mut self, image: usize, role: Role) {
        if !self.files[image].roles.contains(&role) {
            self.files[image].roles.push(role);
        }
    }

    /// Halves the largest images until all fit, and returns how many were reduced.
    pub fn fit_budget(&mut self) -> usize {
        let mut total = self.texture_bytes();
        if total <= self.budget {
            return 0;
        }
        // An image is decoded whole before it shrinks, so room is kept for that.
        let goal = self.budget - (self.largest_decode() + self.prefetched_bytes).min(self.budget / 2);
        let mut largest: BinaryHeap<_> = self.files.iter().map(ImageFile::texture_bytes).zip(0..).collect();
        while total > goal
            && let Some((bytes, image)) = largest.pop()
        {
            let file: &mut ImageFile = &mut self.files[image];
            if file.size().max_element() > 1 {
                file.halvings += 1;
                total -= bytes - file.texture_bytes();
                largest.push((file.texture_bytes(), image));
            }
        }
        self.files.iter().filter(|file| file.halvings > 0).count()
    }

    /// Makes the requested textures, on as many threads as the memory left over allows.
    pub fn derive(&self, progress: Progress) -> Vec<Derived> {
        let room = self.budget.saturating_sub(self.texture_bytes()) / self.largest_decode().max(1);
        let workers = (room as usize).clamp(1, rayon::current_num_threads());
        let mut results: Vec<Derived> = self.files.iter().map(|_| Ok(HashMap::new())).collect();
        let queue = Mutex::new(self.files.iter().zip(&mut results).enumerate());
        let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
        std::thread::scope(|scope| {
            for _ in 0..workers.min(self.files.len()) {
                scope.spawn(|| {
                    while let Some((index, (file, result))) = next() {
                        progress(Stage::Textures, index as f32 / self.files.len() as f32);
                        *result = file.derive(&*self.source);
                    }
                });
            }
        });
        results
    }

    pub fn is_requested(&self, image: usize) -> bool {
        !self.files[image].roles.is_empty()
    }

    fn texture_bytes(&self) -> u64 {
        self.files.iter().map(ImageFile::texture_bytes).sum()
    }

    /// Half as much again covers the compressed file and the decoder's own buffers.
    fn largest_decode(&self) -> u64 {
        let requested = self.files.iter().filter(|file| !file.roles.is_empty());
        requested.filter_map(|file| Some(file.header.as_ref().ok()?.decoded_bytes * 3 / 2)).max().unwrap_or(0)
    }
}

impl ImageFile {
    fn size(&self) -> UVec2 {
        self.header.as_ref().map_or(UVec2::ZERO, |header| (header.size >> self.halvings).max(UVec2::ONE))
    }

    /// Mipmaps add a third.
    fn texture_bytes(&self) -> u64 {
        let per_texel: usize = self.roles.iter().map(|role| role.kind().bytes_per_texel()).sum();
        u64::from(self.size().x) * u64::from(self.size().y) * per_texel as u64 * 4 / 3
    }

    fn derive(&self, source: &dyn FileSource) -> Derived {
        let prefetched =
            std::mem::replace(&mut *self.pixels.lock().unwrap_or_else(PoisonError::into_inner), Pixels::Taken);
        if self.roles.is_empty() {
            return Ok(HashMap::new());
        }
        self.header.clone()?;
        let image = if let Pixels::Ready(image) = prefetched { image? } else { decode(source, &self.path)? };
        let light = if self.roles.contains(&Role::Color) { Light::Srgb } else { Light::Linear };
        let image = if self.halvings == 0 { image.into_rgba8() } else { shrink(image, self.halvings, light) };
        Ok(Texture::derive(image, &self.roles))
    }
}

/// The content tells the format. TGA has no signature, so there the extension does.
fn open(source: &dyn FileSource, path: &Path) -> Result<impl ImageDecoder + use<>, String> {
    let mut file = source.open(path).map_err(|error| error.to_string())?;
    let start = file.fill_buf().map_err(|error| error.to_string())?;
    if is_lfs_pointer(start) {
        return Err(LFS_POINTER.into());
    }
    let is_tga = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("tga"));
    let signed = image::guess_format(start).ok().filter(ImageFormat::reading_enabled);
    let format = signed.or(is_tga.then_some(ImageFormat::Tga)).ok_or("it is not PNG, JPEG, TGA or BMP")?;
    let mut reader = ImageReader::with_format(file, format);
    let mut memory = image::Limits::no_limits();
    memory.max_alloc = Some(limits::IMAGE_PIXELS * 8);
    reader.limits(memory);
    let decoder = reader.into_decoder().map_err(|error| error.to_string())?;
    let (width, height) = decoder.dimensions();
    match u64::from(width) * u64::from(height) {
        1..=limits::IMAGE_PIXELS => Ok(decoder),
        _ => Err(format!("it has {width} × {height} pixels; the limit is {} in all", limits::IMAGE_PIXELS)),
    }
}

fn decode(source: &dyn FileSource, path: &Path) -> Result<DynamicImage, String> {
    DynamicImage::from_decoder(open(source, path)?).map_err(|error| error.to_string())
}
