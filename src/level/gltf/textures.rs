//! Textures: which image each shows, how it is sampled, and at which UVs.

use super::buffers::{Buffers, Resolver, Resource, uri_file_name};
use super::json::{Flaw, GltfWarnings, Json};
use crate::level::error::Fault;
use crate::level::import::{ImageId, ImageSource, Images, MagFilter, MapDescription, NamedImage, TextureRole};
use crate::level::paths::Extension;
use crate::level::text::excerpt;
use crate::level::{MinFilter, Wrap};
use glam::{Affine2, Mat2, Vec2};
use std::collections::HashMap;

/// The extensions that give a texture an image in another format. One is used where there is no PNG or JPEG.
const OTHER_FORMATS: [&str; 3] = ["EXT_texture_webp", "KHR_texture_basisu", "MSFT_texture_dds"];

pub(super) struct GltfTextures<'a> {
    pub images: Images,
    pub resolver: Resolver<'a>,
    /// By the entry of `images`. `None` was not found.
    found: HashMap<usize, Option<ImageId>>,
}

/// A texture whose image is in a format that can be read.
#[derive(Clone, Copy)]
pub(super) struct GltfTexture<'a> {
    pub image: Json<'a>,
    wrap: [Wrap; 2],
    filter: Option<MagFilter>,
    min_filter: MinFilter,
}

/// An image's file, or else its name or its place.
pub(super) fn image_name(image: Json) -> String {
    let file = image.get("uri").ok().flatten().and_then(uri_file_name);
    file.or(image.name().map(String::from)).unwrap_or_else(|| image.place())
}

impl<'a> GltfTextures<'a> {
    pub fn new(resolver: Resolver<'a>, texture_memory: u64) -> Self {
        let images = Images::new(resolver.finder.source.clone(), texture_memory);
        Self { images, resolver, found: HashMap::new() }
    }

    /// The texture that a material refers to.
    pub fn read(reference: Json) -> Result<GltfTexture, Flaw> {
        let json = reference.follow_needed("index", "textures")?;
        let image = image_of(json)?;
        let sampler =
            json.follow("sampler", "samplers").inspect_err(|flaw| json.note(format_args!("{flaw}; it is ignored")));
        let code = |key| sampler.as_ref().ok().and_then(|sampler| (*sampler)?.optional::<usize>(key));
        let wrap = ["wrapS", "wrapT"].map(|key| match code(key) {
            Some(33071) => Wrap::Clamp,
            Some(33648) => Wrap::Mirror,
            _ => Wrap::Repeat,
        });
        let filter = code("magFilter").map(|code| if code == 9728 { MagFilter::Nearest } else { MagFilter::Linear });
        let min_filter = match code("minFilter") {
            Some(9728) => MinFilter::Nearest,
            Some(9729) => MinFilter::Linear,
            _ => MinFilter::Mipmapped,
        };
        Ok(GltfTexture { image, wrap, filter, min_filter })
    }

    /// The image that a reference leads to, whether or not it is drawn.
    pub fn named_image(&mut self, reference: Json, buffers: &Buffers) -> Option<NamedImage> {
        let image = reference.follow_needed("index", "textures").and_then(image_of).ok()?;
        let id = self.found.get(&image.index()).copied().unwrap_or_else(|| {
            // What is wrong with an image that is not drawn is not worth a warning.
            let source = self.locate(image, buffers, &mut GltfWarnings::new("".as_ref()));
            source.map(|source| self.images.add(source))
        });
        self.found.insert(image.index(), id);
        Some(NamedImage { id: id?, name: excerpt(image_name(image).as_bytes()) })
    }

    /// Finds a texture's image and starts decoding it.
    pub fn map(
        &mut self,
        texture: &GltfTexture,
        role: TextureRole,
        buffers: &Buffers,
        report: &mut GltfWarnings,
    ) -> MapDescription {
        let GltfTexture { image: json, wrap, filter, min_filter } = *texture;
        let image = self.found.get(&json.index()).copied().unwrap_or_else(|| {
            let image = self.locate(json, buffers, report).map(|source| self.images.add(source));
            image.inspect(|&image| self.images.prefetch(image))
        });
        self.found.insert(json.index(), image);
        let (name, named_at) = (excerpt(image_name(json).as_bytes()), report.place(json));
        let (scale, offset) = (Vec2::ONE, Vec2::ZERO);
        MapDescription { image, role, has_second_uv: false, scale, offset, wrap, filter, min_filter, name, named_at }
    }

    /// Looks for the images that no used material names, so that they too are known as the level's files.
    pub fn find_unused_images(&mut self, root: Json) {
        let unused = root.entries("images").filter(|image| !self.found.contains_key(&image.index()));
        for uri in unused.filter_map(|image| image.get::<&str>("uri").ok()?).filter(|uri| uri_file_name(uri).is_some())
        {
            drop(self.resolver.resolve(uri, Extension::AsNamed));
        }
    }

    fn locate(&mut self, image: Json, buffers: &Buffers, report: &mut GltfWarnings) -> Option<ImageSource> {
        let Ok(Some(uri)) = image.get::<&str>("uri") else {
            let bytes = image.follow_needed("bufferView", "bufferViews").and_then(|view| buffers.view(view));
            let warn = |flaw| report.warn(Fault::BrokenImage, format_args!("{} cannot be used: {flaw}", image.place()));
            return bytes.map_err(warn).ok().map(|bytes| ImageSource::Bytes(bytes.into()));
        };
        match self.resolver.resolve(uri, Extension::AsNamed) {
            Ok(Resource::Embedded(bytes)) => Some(ImageSource::Bytes(bytes.into())),
            Ok(Resource::File(path)) => Some(ImageSource::File(path)),
            Err(cause) if uri_file_name(uri).is_none() => {
                report.warn(Fault::BrokenImage, format_args!("{} cannot be used: {cause}", image.place()));
                None
            }
            Err(cause) => {
                let Ok(Resource::File(other)) = self.resolver.resolve(uri, Extension::AnyImage) else {
                    report.warn(Fault::MissingImage, format_args!("{}: {cause}", image.place()));
                    return None;
                };
                let instead = format_args!("{} is used instead", other.display());
                report.warn(Fault::MissingImage, format_args!("{}: {cause}; {instead}", image.place()));
                Some(ImageSource::File(other))
            }
        }
    }
}

fn image_of(texture: Json) -> Result<Json, Flaw> {
    let mut sources = [texture].into_iter().chain(OTHER_FORMATS.iter().filter_map(|name| texture.extension(name)));
    let source = sources.find(|source| source.has("source"));
    source
        .ok_or_else(|| texture.flaw("there is no image in a format that can be read"))?
        .follow_needed("source", "images")
}

/// glTF's v points down, and a level's up. This is its own inverse.
const FLIP: Affine2 = Affine2::from_cols(Vec2::X, Vec2::NEG_Y, Vec2::Y);

/// Where a map's coordinates come from.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct UvSource {
    /// The n of `TEXCOORD_n`.
    pub set: usize,
    /// From that attribute to a place on the image, with v pointing up.
    pub transform: Affine2,
}

impl Default for UvSource {
    fn default() -> Self {
        Self { set: 0, transform: FLIP }
    }
}

/// A map is sampled at `uv · scale + offset`.
pub(super) struct Tiling {
    pub scale: Vec2,
    pub offset: Vec2,
}

impl UvSource {
    /// Reads a material's reference to a texture, with its `KHR_texture_transform`.
    pub fn read(reference: Json) -> Self {
        let json = reference.extension_or_empty("KHR_texture_transform");
        let transform = Affine2::from_scale_angle_translation(
            json.numbers_or("scale", [1.0; 2]).into(),
            // It is anticlockwise on the image, where v points down.
            -json.optional("rotation").unwrap_or(0.0_f32),
            json.numbers_or("offset", [0.0; 2]).into(),
        );
        Self {
            set: json.optional("texCoord").or(reference.optional("texCoord")).unwrap_or(0),
            transform: FLIP * transform,
        }
    }

    /// How this map lies on vertices whose UVs are `lead`'s. It cannot if it has another set, or is rotated.
    pub fn tiling_on(&self, lead: &Self) -> Option<Tiling> {
        if self == lead {
            return Some(Tiling { scale: Vec2::ONE, offset: Vec2::ZERO });
        }
        let is_usable = self.set == lead.set && lead.transform.matrix2.determinant().is_normal();
        let relative = is_usable.then(|| self.transform * lead.transform.inverse()).filter(Affine2::is_finite);
        let Affine2 { matrix2, translation } = relative?;
        let scale = Vec2::new(matrix2.x_axis.x, matrix2.y_axis.y);
        let is_unturned = matrix2.abs_diff_eq(Mat2::from_diagonal(scale), 1e-4 * scale.abs().max_element());
        is_unturned.then_some(Tiling { scale, offset: translation })
    }
}
