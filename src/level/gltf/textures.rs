//! Textures: which image each shows, and how it is sampled.

use super::buffers::Buffers;
use super::json::{Flaw, Json};
use super::report::Report;
use super::uri::{self, Resolver, Resource};
use crate::level::Wrap;
use crate::level::import::{Filter, ImageId, ImageSource, Images, MapDescription};
use crate::level::paths::Extension;
use crate::level::text::excerpt;
use crate::level::warnings::Fault;
use glam::Vec2;
use std::collections::HashMap;

/// The extensions that give a texture an image in another format. One is used where there is no PNG or JPEG.
const OTHER_FORMATS: [&str; 2] = ["EXT_texture_webp", "MSFT_texture_dds"];

pub(super) struct Textures<'a> {
    pub images: Images,
    pub resolver: Resolver<'a>,
    /// By the entry of `images`. `None` was not found.
    found: HashMap<usize, Option<ImageId>>,
    has_warned_of_ktx2: bool,
}

/// A texture whose image is in a format that can be read.
#[derive(Clone, Copy)]
pub(super) struct Texture<'a> {
    image: Json<'a>,
    wrap: [Wrap; 2],
    filter: Option<Filter>,
}

impl Texture<'_> {
    /// The image's file, or else its name or its place.
    pub fn image_name(&self) -> String {
        let file = self.image.get("uri").ok().flatten().and_then(uri::file_name);
        file.or(self.image.name().map(String::from)).unwrap_or_else(|| self.image.place())
    }
}

impl<'a> Textures<'a> {
    pub fn new(resolver: Resolver<'a>, texture_memory: u64) -> Self {
        let images = Images::new(resolver.finder.source.clone(), texture_memory);
        Self { images, resolver, found: HashMap::new(), has_warned_of_ktx2: false }
    }

    /// The texture that a material refers to. `None` if it has only a KTX2 image.
    pub fn read<'j>(&mut self, reference: Json<'j>, report: &mut Report) -> Result<Option<Texture<'j>>, Flaw> {
        let json = reference.follow_needed("index", "textures")?;
        let mut sources = [json].into_iter().chain(OTHER_FORMATS.iter().filter_map(|name| json.extension(name)));
        let image = sources.find(|source| source.has("source")).map(|source| source.follow_needed("source", "images"));
        let image = image.transpose()?;
        let is_ktx2 = image.map_or(json.extension("KHR_texture_basisu").is_some(), is_ktx2);
        if is_ktx2 {
            if !std::mem::replace(&mut self.has_warned_of_ktx2, true) {
                let cure = "materials are drawn without such images, so export them as PNG, JPEG or WebP";
                report.warn(Fault::UnusedMap, format_args!("{} has only a KTX2 image; {cure}", json.place()));
            }
            return Ok(None);
        }
        let image = image.ok_or_else(|| json.flaw("there is no image in a format that can be read"))?;
        let Some(sampler) = json.follow("sampler", "samplers")? else {
            return Ok(Some(Texture { image, wrap: [Wrap::Repeat; 2], filter: None }));
        };
        let wrap = |key| match sampler.get::<usize>(key)? {
            Some(33071) => Ok(Wrap::Clamp),
            Some(33648) => Ok(Wrap::Mirror),
            _ => Ok(Wrap::Repeat),
        };
        let filter =
            sampler.get::<usize>("magFilter")?.map(|code| if code == 9728 { Filter::Nearest } else { Filter::Linear });
        Ok(Some(Texture { image, wrap: [wrap("wrapS")?, wrap("wrapT")?], filter }))
    }

    /// Finds a texture's image and starts decoding it.
    pub fn map(&mut self, texture: &Texture, buffers: &Buffers, report: &mut Report) -> MapDescription {
        let Texture { image: json, wrap, filter } = *texture;
        let image = self.found.get(&json.index()).copied().unwrap_or_else(|| {
            let image = self.locate(json, buffers, report).map(|source| self.images.add(source));
            image.inspect(|&image| self.images.prefetch(image))
        });
        self.found.insert(json.index(), image);
        let (name, named_at) = (excerpt(texture.image_name().as_bytes()), report.place(json));
        MapDescription { image, scale: Vec2::ONE, offset: Vec2::ZERO, wrap, filter, name, named_at }
    }

    /// Looks for the images that are not drawn, so that they too are known as the level's files.
    pub fn find_unused_images(&mut self, root: Json) {
        let unused = root.entries("images").filter(|image| !self.found.contains_key(&image.index()));
        for uri in unused.filter_map(|image| image.get::<&str>("uri").ok()?).filter(|uri| uri::file_name(uri).is_some())
        {
            drop(self.resolver.resolve(uri, Extension::AsNamed));
        }
    }

    /// Whether a map's image was found, and starts as an image does.
    pub fn is_usable(&self, map: &MapDescription) -> bool {
        map.image.is_some_and(|image| self.images.header(image).is_some())
    }

    fn locate(&mut self, image: Json, buffers: &Buffers, report: &mut Report) -> Option<ImageSource> {
        let Ok(Some(uri)) = image.get::<&str>("uri") else {
            let bytes = image.follow_needed("bufferView", "bufferViews").and_then(|view| buffers.view(view));
            let warn = |flaw| report.warn(Fault::BrokenImage, format_args!("{} cannot be used: {flaw}", image.place()));
            return bytes.map_err(warn).ok().map(|bytes| ImageSource::Bytes(bytes.into()));
        };
        match self.resolver.resolve(uri, Extension::AsNamed) {
            Ok(Resource::Embedded(bytes)) => Some(ImageSource::Bytes(bytes.into())),
            Ok(Resource::File(path)) => Some(ImageSource::File(path)),
            Err(cause) if uri::file_name(uri).is_none() => {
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

/// Some exporters name a KTX2 image as the plain source.
fn is_ktx2(image: Json) -> bool {
    let says = |key, ending| image.get::<&str>(key).is_ok_and(|text| text.is_some_and(|text| text.ends_with(ending)));
    says("mimeType", "/ktx2") || says("uri", ".ktx2")
}
