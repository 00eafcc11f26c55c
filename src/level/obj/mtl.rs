//! Reading an MTL library, and finding its materials by name. tobj's reader is not used: it gives up on a whole library
//! for one bad line.

use super::lines::{Statement, numbers_in, parse_number, read_lines, split_word, trim};
use crate::level::text::{before_comment, decode_name, excerpt};
use crate::level::{FileSource, LoadError, MapSlot};
use glam::{Vec2, Vec3};
use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

/// A `newmtl` and what follows it.
#[derive(Clone, Debug)]
pub(super) struct MtlDefinition {
    pub name: String,
    pub library: Arc<Path>,
    pub line: u64,
    pub diffuse: Option<Vec3>,
    pub specular: Option<Vec3>,
    pub emissive: Option<Vec3>,
    pub shininess: Option<f32>,
    pub roughness: Option<f32>,
    pub metallic: Option<f32>,
    /// The layers that it has and that are not drawn.
    pub undrawn: Vec<&'static str>,
    dissolve: Option<f32>,
    transparency: Option<f32>,
    maps: [Option<MapStatement>; MapSlot::COUNT],
    ambient_map: Option<MapStatement>,
    /// The name of every image, even of one in a map that is not drawn.
    pub image_names: Vec<Vec<u8>>,
    /// Lines that could not be read, to be warned of if the material is used.
    pub faults: Vec<LoadError>,
}

#[derive(Clone, Debug)]
pub(super) struct MapStatement {
    pub line: u64,
    pub file: Vec<u8>,
    pub scale: Vec2,
    pub offset: Vec2,
    pub clamp: bool,
    pub bump_strength: f32,
}

pub(super) fn read(source: &dyn FileSource, path: &Path) -> Result<Vec<MtlDefinition>, LoadError> {
    let library: Arc<Path> = path.into();
    let mut definitions: Vec<MtlDefinition> = Vec::new();
    let mut file = source.open(path).map_err(|error| LoadError::io(path, &error))?;
    read_lines::<LoadError>(path, &mut file, &|_| {}, |line| {
        let (keyword, text) = split_word(line.text);
        if keyword.eq_ignore_ascii_case(b"newmtl") {
            definitions.push(MtlDefinition::new(decode_name(text), library.clone(), line.number));
        } else if let Some(definition) = definitions.last_mut() {
            definition.statement(line, &keyword.to_ascii_lowercase(), text);
        }
        Ok(())
    })?;
    Ok(definitions)
}

impl MtlDefinition {
    fn new(name: String, library: Arc<Path>, line: u64) -> Self {
        Self {
            name,
            library,
            line,
            diffuse: None,
            specular: None,
            emissive: None,
            shininess: None,
            roughness: None,
            metallic: None,
            undrawn: Vec::new(),
            dissolve: None,
            transparency: None,
            maps: Default::default(),
            ambient_map: None,
            image_names: Vec::new(),
            faults: Vec::new(),
        }
    }

    /// `map_Ka` stands in for a `map_Kd` that is not there.
    pub fn map(&self, slot: MapSlot) -> Option<&MapStatement> {
        self.maps[slot as usize].as_ref().or(self.ambient_map.as_ref().filter(|_| slot == MapSlot::Color))
    }

    /// `d` wins over `Tr`. Some exporters write `Tr 1` alone for opaque.
    pub fn opacity(&self) -> f32 {
        let from_transparency = self.transparency.filter(|&clear| clear < 1.0).map(|clear| 1.0 - clear);
        self.dissolve.or(from_transparency).unwrap_or(1.0).clamp(0.0, 1.0)
    }

    fn statement(&mut self, line: Statement, keyword: &[u8], text: &[u8]) {
        if keyword.starts_with(b"map_") || matches!(keyword, b"bump" | b"norm" | b"disp" | b"decal" | b"refl") {
            self.image_names.extend(MapStatement::parse(line.number, text).map(|map| map.file));
        }
        let is_read = match keyword {
            b"kd" => set(&mut self.diffuse, color(text)),
            b"ks" => set(&mut self.specular, color(text)),
            b"ke" => set(&mut self.emissive, color(text)),
            b"ns" => set(&mut self.shininess, scalar(text)),
            b"pr" => set(&mut self.roughness, scalar(text)),
            b"pm" => set(&mut self.metallic, scalar(text)),
            b"d" => set(&mut self.dissolve, scalar(text.strip_prefix(b"-halo").unwrap_or(text))),
            b"tr" => set(&mut self.transparency, scalar(text)),
            b"map_ka" => {
                set(&mut self.ambient_map, MapStatement::parse(line.number, text));
                true
            }
            _ => {
                let slot = match keyword {
                    b"map_kd" => MapSlot::Color,
                    b"map_d" | b"map_opacity" => MapSlot::Mask,
                    b"norm" | b"map_norm" | b"map_normal" | b"map_kn" => MapSlot::Normal,
                    // A normal map says more than a bump map, so the first of either stays.
                    b"bump" | b"map_bump" if self.maps[MapSlot::Normal as usize].is_none() => MapSlot::Normal,
                    b"map_ks" => MapSlot::Specular,
                    b"map_ke" => MapSlot::Emissive,
                    b"map_pr" => MapSlot::Roughness,
                    b"map_pm" => MapSlot::Metallic,
                    _ => return self.undrawn.extend(undrawn_layer(keyword, text)),
                };
                set(&mut self.maps[slot as usize], MapStatement::parse(line.number, text));
                true
            }
        };
        if !is_read && self.faults.len() < 100 {
            let cause = format!("'{}' lacks a usable number; line ignored", excerpt(line.text));
            self.faults.push(LoadError::new(&self.library, Some(line.number), cause));
        }
    }
}

fn undrawn_layer(keyword: &[u8], text: &[u8]) -> Option<&'static str> {
    let layer = match keyword {
        b"pc" => "clear coat (Pc)",
        b"ps" => "sheen (Ps)",
        b"aniso" => "anisotropy (aniso)",
        _ => return None,
    };
    (scalar(text)? > 0.0).then_some(layer)
}

fn set<T>(field: &mut Option<T>, value: Option<T>) -> bool {
    value.map(|value| *field = Some(value)).is_some()
}

fn finite(value: Option<f64>) -> Option<f32> {
    value.map(|value| value as f32).filter(|value| value.is_finite())
}

fn scalar(text: &[u8]) -> Option<f32> {
    finite(numbers_in(text).next()?)
}

/// One number stands for all three channels.
fn color(text: &[u8]) -> Option<Vec3> {
    let mut channels = numbers_in(text.strip_prefix(b"xyz").unwrap_or(text)).map(finite);
    let red = channels.next()??;
    let (green, blue) = (channels.next().unwrap_or(Some(red))?, channels.next().unwrap_or(Some(red))?);
    Some(Vec3::new(red, green, blue).max(Vec3::ZERO))
}

impl MapStatement {
    /// Options may come before or after the file name, which may hold spaces. With no name, there is no map.
    fn parse(line: u64, mut text: &[u8]) -> Option<Self> {
        let mut map =
            Self { line, file: Vec::new(), scale: Vec2::ONE, offset: Vec2::ZERO, clamp: false, bump_strength: 1.0 };
        while !text.is_empty() && !text.starts_with(b"# ") && text != b"#" {
            let (word, rest) = split_word(text);
            if let Some(most) = most_arguments(word) {
                text = map.option(&word.to_ascii_lowercase(), most, rest);
            } else if map.file.is_empty() {
                let mut after = rest;
                while !after.is_empty() && most_arguments(split_word(after).0).is_none() {
                    after = split_word(after).1;
                }
                map.file = trim(&text[..text.len() - after.len()]).into();
                text = after;
            } else {
                break;
            }
        }
        (!matches!(&map.file[..], b"" | b"\"\"" | b".")).then_some(map)
    }

    /// Applies an option, and returns the text after its arguments.
    fn option<'a>(&mut self, option: &[u8], most: usize, mut text: &'a [u8]) -> &'a [u8] {
        let (first, after_first) = split_word(text);
        let mut numbers = Vec::new();
        while numbers.len() < most
            && let (word, rest) = split_word(text)
            && let Some(value) = finite(parse_number(word))
        {
            numbers.push(value);
            text = rest;
        }
        let pair = |default: f32| Vec2::from_array([0, 1].map(|index| numbers.get(index).copied().unwrap_or(default)));
        match option {
            b"-s" => self.scale = pair(1.0),
            b"-o" => self.offset = pair(0.0),
            b"-bm" => self.bump_strength = pair(1.0).x,
            b"-clamp" => self.clamp = !first.eq_ignore_ascii_case(b"off") && first != b"0",
            _ => {}
        }
        // An option that takes a word may lack it, so a last word with a dot is the file name.
        if most == 0 && !(after_first.is_empty() && self.file.is_empty() && first.contains(&b'.')) {
            after_first
        } else {
            text
        }
    }
}

/// How many numbers an option takes at most; 0 for one that takes a word, and `None` for no option.
fn most_arguments(word: &[u8]) -> Option<usize> {
    match &word.strip_prefix(b"-")?.to_ascii_lowercase()[..] {
        b"s" | b"o" | b"t" => Some(3),
        b"mm" => Some(2),
        b"bm" | b"boost" | b"texres" => Some(1),
        b"clamp" | b"blendu" | b"blendv" | b"cc" | b"imfchan" | b"type" | b"colorspace" => Some(0),
        _ => None,
    }
}

/// Whether a name is an exporter's way to say "no material".
pub(super) fn means_none(name: &str) -> bool {
    matches!(name, "" | "(null)" | "(default)") || name.starts_with("# ")
}

/// Every definition read so far. The first of a name wins.
#[derive(Default)]
pub(super) struct MtlDefinitions {
    pub all: Vec<MtlDefinition>,
    exact: HashMap<String, usize>,
    loose: HashMap<String, usize>,
}

impl MtlDefinitions {
    pub fn add(&mut self, mut definition: MtlDefinition) {
        if definition.name.is_empty() {
            return;
        }
        let index = self.all.len();
        self.exact.entry(definition.name.clone()).or_insert(index);
        // `Material #1` is a name, but `stone # rough` is a name and a comment.
        if definition.name.contains("# ")
            && let Some(name) = before_comment(&definition.name)
        {
            definition.name = name.into();
        }
        self.loose.entry(loose(&definition.name)).or_insert(index);
        self.all.push(definition);
    }

    /// The definition with exactly this name, or else with it but for a comment, letter case or spacing.
    pub fn find(&self, name: &str) -> Option<usize> {
        let spellings = || [Some(name), before_comment(name)].into_iter().flatten();
        let exact = spellings().find_map(|name| self.exact.get(name));
        exact.or_else(|| spellings().find_map(|name| self.loose.get(&loose(name)))).copied()
    }
}

fn loose(name: &str) -> String {
    name.split_whitespace().collect::<Vec<_>>().join("_").to_lowercase()
}
