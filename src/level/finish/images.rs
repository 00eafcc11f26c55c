//! Making the textures that materials want from each image, within the texture memory.

use super::convert::{Role, convert};
use crate::level::import::{Header, ImageId, Images, TextureRecipe};
use crate::level::limits::has_room;
use crate::level::resample::{ColorSpace, into_rgba8, quantize, shrink};
use crate::level::warnings::{Fault, Warnings};
use crate::level::{Progress, Stage, Texture};
use glam::UVec2;
use std::collections::{BTreeMap, BinaryHeap, HashMap};
use std::path::Path;
use std::sync::{Mutex, PoisonError};

/// Textures need their size this many times over: here, in the upload's buffers, and on a device that shares
/// the memory.
const COPIES: u64 = 3;

/// One texture that a material wants.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Request {
    pub image: ImageId,
    pub role: Role,
}

/// What was made of one image.
#[derive(Default)]
pub(super) struct ImageTextures {
    pub by_role: HashMap<Role, Texture>,
    /// Whether it was scaled down to fit the memory.
    pub is_shrunk: bool,
}

/// An image's textures, or why it cannot be used.
pub(super) type Converted = Result<ImageTextures, String>;

/// Which textures are to be made, and how large.
pub(super) struct TexturePlan {
    images: Images,
    jobs: BTreeMap<ImageId, Job>,
}

/// What is to be made of one image.
struct Job {
    header: Option<Header>,
    roles: Vec<Role>,
    halvings: u32,
}

impl TexturePlan {
    pub fn new(images: Images) -> Self {
        Self { images, jobs: BTreeMap::new() }
    }

    pub fn has_alpha(&self, image: ImageId) -> bool {
        self.images.header(image).is_some_and(|header| header.has_alpha)
    }

    pub fn request(&mut self, image: ImageId, role: Role) -> Request {
        let new = Job { header: self.images.header(image), roles: Vec::new(), halvings: 0 };
        let job = self.jobs.entry(image).or_insert(new);
        if !job.roles.contains(&role) {
            job.roles.push(role);
        }
        Request { image, role }
    }

    /// Halves the largest images until all fit in `budget` bytes, and in the memory that there is.
    pub fn fit(&mut self, budget: u64, level: &Path, warnings: &mut Warnings) {
        let mut limit = "the texture memory; --texture-memory raises it";
        if self.texture_bytes() > budget {
            // An image is decoded whole before it shrinks, so room is kept for that.
            self.halve_to(budget - (self.largest_decode() + self.images.prefetched_bytes()).min(budget / 2));
        }
        // An image that cannot be decoded at all needs no room, and shrinking the others would not help it.
        for job in self.jobs.values_mut().filter(|job| job.header.is_some_and(|header| !has_room(header.peak_bytes))) {
            (job.header, job.halvings) = (None, 0);
        }
        let (mut goal, peak) = (self.texture_bytes(), self.largest_peak());
        while goal > 0 && !has_room((COPIES * goal).max(peak + goal)) {
            limit = "the memory that is free";
            goal = goal / 4 * 3;
        }
        self.halve_to(goal);
        if let reduced @ 1.. = self.jobs.values().filter(|job| job.halvings > 0).count() {
            warnings
                .add(Fault::TextureMemory, level, None, || format!("{reduced} images were scaled down to fit {limit}"));
        }
    }

    fn halve_to(&mut self, goal: u64) {
        let mut total = self.texture_bytes();
        let mut jobs: Vec<&mut Job> = self.jobs.values_mut().collect();
        let mut largest: BinaryHeap<_> = jobs.iter().map(|job| job.texture_bytes()).zip(0..).collect();
        while total > goal
            && let Some((bytes, index)) = largest.pop()
        {
            let job: &mut Job = jobs[index];
            if job.size().max_element() > 1 {
                job.halvings += 1;
                total -= bytes - job.texture_bytes();
                largest.push((job.texture_bytes(), index));
            }
        }
    }

    /// Makes the textures, on as many threads as what is left of `budget` allows.
    pub fn run(self, budget: u64, progress: Progress) -> BTreeMap<ImageId, Converted> {
        self.images.keep_only(|image| self.jobs.contains_key(&image));
        let room = budget.saturating_sub(self.texture_bytes()) / self.largest_decode().max(1);
        let mut workers = (room as usize).clamp(1, rayon::current_num_threads());
        while workers > 1 && !has_room(workers as u64 * self.largest_peak() + self.texture_bytes()) {
            workers -= 1;
        }
        let mut results: BTreeMap<_, Converted> =
            self.jobs.keys().map(|&image| (image, Ok(ImageTextures::default()))).collect();
        let queue = Mutex::new(self.jobs.iter().zip(results.values_mut()).enumerate());
        let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
        std::thread::scope(|scope| {
            for _ in 0..workers.min(self.jobs.len()) {
                scope.spawn(|| {
                    while let Some((index, ((&image, job), result))) = next() {
                        progress(Stage::Textures, index as f32 / self.jobs.len() as f32);
                        *result = job.run(&self.images, image);
                    }
                });
            }
        });
        results
    }

    fn texture_bytes(&self) -> u64 {
        self.jobs.values().map(Job::texture_bytes).sum()
    }

    fn largest_peak(&self) -> u64 {
        self.jobs.values().filter_map(|job| Some(job.header?.peak_bytes)).max().unwrap_or(0)
    }

    /// Half as much again covers the compressed file and the decoder's own buffers.
    fn largest_decode(&self) -> u64 {
        self.jobs.values().filter_map(|job| Some(job.header?.decoded_bytes * 3 / 2)).max().unwrap_or(0)
    }
}

impl Job {
    fn size(&self) -> UVec2 {
        self.header.map_or(UVec2::ZERO, |header| (header.size >> self.halvings).max(UVec2::ONE))
    }

    /// Mipmaps add a third.
    fn texture_bytes(&self) -> u64 {
        let per_texel: usize = self.roles.iter().map(|role| role.kind().bytes_per_texel()).sum();
        u64::from(self.size().x) * u64::from(self.size().y) * per_texel as u64 * 4 / 3
    }

    fn run(&self, images: &Images, image: ImageId) -> Converted {
        let settings: Vec<u32> = self.roles.iter().flat_map(|role| role.bits()).chain([self.halvings]).collect();
        let recipe = TextureRecipe { image: images.source(image), settings: &settings };
        let textures = match self.header.and_then(|_| images.memo().recall_textures(&recipe)) {
            Some(textures) => textures,
            None => self.make(images, image).inspect(|textures| images.memo().keep_textures(&recipe, textures))?,
        };
        let by_role = self.roles.iter().zip(textures).filter_map(|(&role, texture)| Some((role, texture?))).collect();
        Ok(ImageTextures { by_role, is_shrunk: self.halvings > 0 })
    }

    /// In the order of the roles.
    fn make(&self, images: &Images, image: ImageId) -> Result<Vec<Option<Texture>>, String> {
        let space = if self.roles.contains(&Role::Color) { ColorSpace::Srgb } else { ColorSpace::Linear };
        let image = quantize(images.take(image)?, space);
        let image = if self.halvings == 0 { into_rgba8(image) } else { shrink(image, self.halvings, space) };
        let mut textures = convert(image, &self.roles);
        Ok(self.roles.iter().map(|role| textures.remove(role)).collect())
    }
}
