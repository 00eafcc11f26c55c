//! Making the textures that materials want from each image, within the texture memory, and numbering them in the order
//! in which materials first use them.

use super::convert::convert;
use crate::level::error::{Fault, Warnings};
use crate::level::import::{
    Header, ImageId, Images, MagFilter, MapDescription, NamedImage, TextureRecipe, TextureRole,
};
use crate::level::limits::has_room;
use crate::level::texture::{ColorSpace, into_rgba8, quantize, shrink};
use crate::level::{ImageCost, Map, Progress, Stage, Texture, TextureKind, Wrap};
use crate::slim::SlimSort;
use glam::UVec2;
use std::collections::{BTreeMap, BinaryHeap, HashMap, HashSet};
use std::path::Path;
use std::sync::{Mutex, PoisonError};

/// Textures need their size this many times over: here, in the upload's buffers, and on a device that shares
/// the memory.
const COPIES: u64 = 3;

/// One texture that a material wants.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct TextureRequest {
    pub image: ImageId,
    pub role: TextureRole,
}

/// What was made of one image.
#[derive(Default)]
pub(super) struct ImageTextures {
    pub by_role: HashMap<TextureRole, Texture>,
    /// Whether it was scaled down to fit the memory.
    pub is_shrunk: bool,
}

/// An image's textures, or why it cannot be used.
pub(super) type Converted = Result<ImageTextures, String>;

/// Which textures are to be made, and how large.
pub(super) struct TexturePlan {
    images: Images,
    jobs: BTreeMap<ImageId, ImageJob>,
}

/// What is to be made of one image.
struct ImageJob {
    header: Option<Header>,
    roles: Vec<TextureRole>,
    halvings: u32,
}

impl TexturePlan {
    pub fn new(images: Images) -> Self {
        Self { images, jobs: BTreeMap::new() }
    }

    pub fn has_alpha(&self, image: ImageId) -> bool {
        self.images.header(image).is_some_and(|header| header.has_alpha)
    }

    pub fn request(&mut self, image: ImageId, role: TextureRole) -> TextureRequest {
        let new = ImageJob { header: self.images.header(image), roles: Vec::new(), halvings: 0 };
        let job = self.jobs.entry(image).or_insert(new);
        if !job.roles.contains(&role) {
            job.roles.push(role);
        }
        TextureRequest { image, role }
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
        let mut jobs: Vec<&mut ImageJob> = self.jobs.values_mut().collect();
        let mut largest: BinaryHeap<_> = jobs.iter().map(|job| job.texture_bytes()).zip(0..).collect();
        while total > goal
            && let Some((bytes, index)) = largest.pop()
        {
            let job: &mut ImageJob = jobs[index];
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
        let work = || {
            while let Some((index, ((&image, job), result))) = next() {
                progress(Stage::Textures, index as f32 / self.jobs.len() as f32);
                *result = job.run(&self.images, image);
            }
        };
        std::thread::scope(|scope| {
            (1..workers.min(self.jobs.len())).for_each(|_| drop(scope.spawn(work)));
            work();
        });
        results
    }

    fn texture_bytes(&self) -> u64 {
        self.jobs.values().map(ImageJob::texture_bytes).sum()
    }

    fn largest_peak(&self) -> u64 {
        self.jobs.values().filter_map(|job| Some(job.header?.peak_bytes)).max().unwrap_or(0)
    }

    /// Half as much again covers the compressed file and the decoder's own buffers.
    fn largest_decode(&self) -> u64 {
        self.jobs.values().filter_map(|job| Some(job.header?.decoded_bytes * 3 / 2)).max().unwrap_or(0)
    }
}

impl ImageJob {
    fn size(&self) -> UVec2 {
        self.header.map_or(UVec2::ZERO, |header| (header.size >> self.halvings).max(UVec2::ONE))
    }

    /// Mipmaps add a third.
    fn texture_bytes(&self) -> u64 {
        let per_texel: usize = self.roles.iter().map(|role| role.kind().bytes_per_texel()).sum();
        u64::from(self.size().x) * u64::from(self.size().y) * per_texel as u64 * 4 / 3
    }

    fn run(&self, images: &Images, image: ImageId) -> Converted {
        let settings = postcard::to_allocvec(&(&self.roles, self.halvings)).expect("numbers serialise");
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
        let has_color = self.roles.iter().any(|role| role.kind() == TextureKind::Color);
        let space = if has_color { ColorSpace::Srgb } else { ColorSpace::Linear };
        let image = quantize(images.take(image)?, space);
        let image = if self.halvings == 0 { into_rgba8(image) } else { shrink(image, self.halvings, space) };
        let mut textures = convert(image, &self.roles);
        Ok(self.roles.iter().map(|role| textures.remove(role)).collect())
    }
}

/// A texel to a square: so small a texture counts as pixel art, and is not filtered.
const CHECKER_SIDE: u32 = 8;

pub(super) struct TextureTable {
    /// What no material has used yet.
    unclaimed: BTreeMap<ImageId, Converted>,
    indices: HashMap<(TextureRequest, Option<MagFilter>), usize>,
    pub textures: Vec<Texture>,
    pub sources: UsedImages,
    /// How many images were decoded.
    pub image_count: usize,
    checker: Option<usize>,
}

impl TextureTable {
    pub fn new(converted: BTreeMap<ImageId, Converted>) -> Self {
        let image_count = converted.values().filter(|textures| textures.is_ok()).count();
        let (indices, sources) = Default::default();
        Self { unclaimed: converted, indices, textures: Vec::new(), sources, image_count, checker: None }
    }

    /// The map for a request, if its texture could be made. A broken image is warned of once.
    pub fn map(
        &mut self,
        description: &MapDescription,
        request: TextureRequest,
        warnings: &mut Warnings,
    ) -> Option<Map> {
        let MapDescription { scale, offset, wrap, filter, min_filter, has_second_uv, ref name, ref named_at, .. } =
            *description;
        match self.unclaimed.get_mut(&request.image)? {
            Ok(_) if self.indices.contains_key(&(request, filter)) => {}
            Ok(textures) => {
                // The filter belongs to the texture, so an image that is filtered in two ways is copied.
                let copy = || {
                    let filters = [None, Some(MagFilter::Nearest), Some(MagFilter::Linear)];
                    let index = filters.into_iter().find_map(|other| self.indices.get(&(request, other)))?;
                    Some(self.textures[*index].clone())
                };
                let texture = textures.by_role.remove(&request.role).or_else(copy)?;
                self.indices.insert((request, filter), self.textures.len());
                // An engine keeps the whole of an image, so a budget must not count only the channels that we take.
                if !matches!(request.role, TextureRole::Channel(_) | TextureRole::Gloss(_)) {
                    let source = self.sources.0.entry(request.image);
                    let source = source.or_insert_with(|| UsedImage { name: name.clone(), textures: Vec::new() });
                    source.textures.push(self.textures.len());
                }
                self.textures.push(texture);
            }
            Err(cause) => {
                warnings.add_at(Fault::BrokenImage, named_at, || format!("the image '{name}' cannot be used: {cause}"));
                self.unclaimed.remove(&request.image);
            }
        }
        let texture = *self.indices.get(&(request, filter))?;
        Some(Map { texture, scale, offset, clamp: wrap == [Wrap::Clamp; 2], wrap, min_filter, has_second_uv })
    }

    /// What is drawn for a colour map that is missing or broken, so that nobody takes the surface for plain.
    pub fn checker(&mut self, description: &MapDescription) -> Map {
        let texture = *self.checker.get_or_insert_with(|| {
            let grey =
                |texel: u32| if (texel % CHECKER_SIDE + texel / CHECKER_SIDE).is_multiple_of(2) { 200 } else { 110 };
            let texels = (0..CHECKER_SIDE * CHECKER_SIDE).map(grey).flat_map(|grey| [grey, grey, grey, u8::MAX]);
            self.textures.push(Texture::new(TextureKind::Color, UVec2::splat(CHECKER_SIDE), texels.collect()));
            self.textures.len() - 1
        });
        let MapDescription { scale, offset, min_filter, .. } = *description;
        Map { texture, scale, offset, clamp: false, wrap: [Wrap::Repeat; 2], min_filter, has_second_uv: false }
    }

    /// The textures whose images were scaled down.
    pub fn shrunk(&self) -> HashSet<usize> {
        let is_shrunk = |image| self.unclaimed[image].as_ref().is_ok_and(|textures| textures.is_shrunk);
        self.indices.iter().filter(|((request, _), _)| is_shrunk(&request.image)).map(|(_, &index)| index).collect()
    }

    /// The filter of each texture that has one declared.
    pub fn filters(&self) -> HashMap<usize, MagFilter> {
        self.indices.iter().filter_map(|(&(_, filter), &index)| Some((index, filter?))).collect()
    }
}

/// Which textures were made of each image.
#[derive(Default)]
pub(super) struct UsedImages(BTreeMap<ImageId, UsedImage>);

struct UsedImage {
    name: String,
    textures: Vec<usize>,
}

impl UsedImages {
    /// What each image costs, the largest first. `undrawn` is what each named image would cost if it was not used.
    pub fn costs(self, textures: &[Texture], mut undrawn: BTreeMap<ImageId, ImageCost>) -> Vec<ImageCost> {
        undrawn.retain(|image, _| !self.0.contains_key(image));
        let cost = |source: UsedImage| {
            let UVec2 { x: width, y: height } = textures[source.textures[0]].size;
            let bytes = source.textures.iter().map(|&texture| textures[texture].device_bytes()).sum();
            ImageCost { file: source.name, width, height, bytes }
        };
        let mut costs: Vec<ImageCost> = self.0.into_values().map(cost).chain(undrawn.into_values()).collect();
        costs.slim_sort_by(|a, b| b.bytes.cmp(&a.bytes).then_with(|| a.file.cmp(&b.file)));
        costs
    }
}

/// What each image would take as one texture of four bytes a texel, with mipmaps.
pub(super) fn plain_costs(images: &Images, named: Vec<NamedImage>) -> BTreeMap<ImageId, ImageCost> {
    let cost = |NamedImage { id, name }| {
        let size = images.header(id)?.size;
        let mips = (0..=size.max_element().ilog2()).map(|mip| (size >> mip).max(UVec2::ONE));
        let texels: f64 = mips.map(|mip| mip.as_dvec2().element_product()).sum();
        // The limit keeps any sum of them from overflowing.
        Some((id, ImageCost { file: name, width: size.x, height: size.y, bytes: (4.0 * texels).min(1e12) as usize }))
    };
    named.into_iter().rev().filter_map(cost).collect()
}
