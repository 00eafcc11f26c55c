//! Reading a scene file. Every mistake is an error with its line.

use super::entries::{EntryBatch, EntryBatches};
use super::{
    Bookmark, Budget, Light, LightBalance, LightFalloff, LightShape, Orbit, SavedView, SceneFile, VERSION,
    transparency_name,
};
use crate::level::text::{excerpt, utf16_order};
use crate::level::{FileSource, LoadError, Transparency, Up, limits};
use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};
use glam::{DVec3, Vec3};
use std::io::Read;
use std::ops::{Range, RangeInclusive};
use std::path::Path;
use toml_edit::{Document, Item, Table, TableLike, Value};

impl SceneFile {
    /// Reads a scene file.
    ///
    /// # Errors
    /// If it cannot be read, is not TOML, has a key or a value that makes no sense, or is of a newer version.
    pub fn read(source: &dyn FileSource, path: &Path) -> Result<Self, LoadError> {
        parse(path, &decode(&read_bytes(source, path)?))
    }
}

pub(crate) fn read_bytes(source: &dyn FileSource, path: &Path) -> Result<Vec<u8>, LoadError> {
    let mut bytes = Vec::new();
    let read = source.open(path).and_then(|file| file.take(limits::SCENE_BYTES as u64 + 1).read_to_end(&mut bytes));
    check_size(path, read.map_err(|error| LoadError::io(path, &error))?)?;
    Ok(bytes)
}

/// UTF-8, UTF-16, or else CP1252, in which any byte is a character.
pub(crate) fn encoding_of(bytes: &[u8]) -> &'static Encoding {
    utf16_order(bytes).unwrap_or(if std::str::from_utf8(bytes).is_ok() { UTF_8 } else { WINDOWS_1252 })
}

/// A file's text, with `\n` for its line ends.
pub(crate) fn decode(bytes: &[u8]) -> String {
    encoding_of(bytes).decode(bytes).0.trim_end_matches('\u{1a}').replace("\r\n", "\n").replace('\r', "\n")
}

pub(crate) fn check_size(path: &Path, bytes: usize) -> Result<(), LoadError> {
    if bytes <= limits::SCENE_BYTES {
        return Ok(());
    }
    Err(LoadError::new(path, None, format!("the scene file is over the limit of {} MiB", limits::SCENE_BYTES >> 20)))
}

pub(crate) fn parse(path: &Path, text: &str) -> Result<SceneFile, LoadError> {
    let lines_before = |text: &str, at: usize| text.bytes().take(at).filter(|&byte| byte == b'\n').count() as u64;
    let (mut scene, mut has_version) = (SceneFile::default(), false);
    for batch in EntryBatches::new(text) {
        let batch = batch.map_err(|huge| LoadError::new(path, Some(1 + lines_before(text, huge.start)), huge.cause))?;
        read_batch(&batch, &mut scene, &mut has_version).map_err(|mistake| {
            let within = mistake.span.map_or(0, |span| lines_before(&batch.text, span.start));
            LoadError::new(path, Some(1 + lines_before(text, batch.start) + within), mistake.cause)
        })?;
    }
    Ok(scene)
}

struct SceneMistake {
    span: Option<Range<usize>>,
    cause: String,
}

type Checked<T> = Result<T, SceneMistake>;

/// Adds what a batch says to `scene`.
fn read_batch(batch: &EntryBatch, scene: &mut SceneFile, has_version: &mut bool) -> Checked<()> {
    let document = Document::parse(&*batch.text)
        .map_err(|error| SceneMistake { span: error.span(), cause: error.message().trim().replace('\n', "; ") })?;
    let root = TomlTable { entries: document.as_table(), span: None };
    // The version may come after an inline list, and so in a later batch.
    if root.entries.contains_key("version") || !(*has_version || batch.ends_in_list) {
        check_version(&root)?;
        *has_version = true;
    }
    root.allow(&[
        "version",
        "up",
        "ambient",
        "sky",
        "balance",
        "eye_height",
        "exposure",
        "hide",
        "transparency",
        "budget",
        "view",
        "light",
        "sun",
    ])?;
    let up = root.optional("up", "\"y\" or \"z\"", |item| match item.as_str()? {
        "y" | "Y" => Some(Up::Y),
        "z" | "Z" => Some(Up::Z),
        _ => None,
    })?;
    scene.up = up.or(scene.up);
    scene.ambient = root.optional("ambient", COLOR, color)?.or(scene.ambient);
    scene.sky = root.optional("sky", COLOR, color)?.or(scene.sky);
    scene.eye_height = root.optional("eye_height", POSITIVE, positive)?.or(scene.eye_height);
    scene.exposure =
        root.optional("exposure", "a number of stops, from -30 to 30", within(-30.0..=30.0))?.or(scene.exposure);
    let names =
        |item: &Item| item.as_array()?.iter().map(|name| name.as_str().map(String::from)).collect::<Option<Vec<_>>>();
    scene.hide.extend(root.optional("hide", "a list of names, as in [\"UCX_*\"]", names)?.unwrap_or_default());
    if let Some(table) = root.table("balance", "a table, as in { headlamp = 0.2 }")? {
        scene.balance = Some(balance(&table)?);
    }
    if let Some(table) = root.table("transparency", "a table of materials, under [transparency]")? {
        for (material, _) in table.entries.iter() {
            scene.transparency.insert(material.into(), table.required(material, TRANSPARENCY, transparency)?);
        }
    }
    if let Some(table) = root.table("budget", "a table of limits, under [budget]")? {
        scene.budget = budget(&table)?;
    }
    for table in root.tables("view")?.unwrap_or_default() {
        let view = view(&table, scene.views.len() + 1)?;
        scene.views.push(SavedView { name: view.name.clone(), eye: view.eye, target: view.target });
        scene.bookmarks.push(view);
    }
    for key in ["light", "sun"] {
        let Some(tables) = root.tables(key)? else { continue };
        let lights = scene.lights.get_or_insert_default();
        for table in tables {
            if lights.len() == limits::LIGHTS {
                let cause = format!("there are more lights than the limit of {}", limits::LIGHTS);
                return Err(table.mistake("position", cause));
            }
            lights.push(if key == "sun" { sun(&table) } else { light(&table) }?);
        }
    }
    Ok(())
}

fn check_version(root: &TomlTable) -> Checked<()> {
    let version = root.required("version", "a whole number, as in 'version = 1'", |item| {
        number(item.as_value()?).filter(|v| *v >= 1.0 && v.fract() == 0.0)
    })?;
    if version <= VERSION as f64 {
        return Ok(());
    }
    let cause = format!("version {version} is newer than {VERSION}, which this abtview reads; update abtview");
    Err(root.mistake("version", cause))
}

fn balance(table: &TomlTable) -> Checked<LightBalance> {
    table.allow(&["ambient", "headlamp", "unshadowed", "unbounced", "exposure"])?;
    let plain = LightBalance::default();
    Ok(LightBalance {
        ambient: table.optional("ambient", AMOUNT, amount)?.unwrap_or(plain.ambient),
        headlamp: table.optional("headlamp", AMOUNT, amount)?.unwrap_or(plain.headlamp),
        unshadowed: table.optional("unshadowed", AMOUNT, amount)?.unwrap_or(plain.unshadowed),
        unbounced: table.optional("unbounced", POSITIVE, positive)?,
        exposure: table.optional("exposure", "a number of stops", within(-120.0..=120.0))?.unwrap_or(plain.exposure),
    })
}

fn budget(table: &TomlTable) -> Checked<Budget> {
    table.allow(&[
        "triangles",
        "parts",
        "lights",
        "texture_mb",
        "mesh_triangles",
        "mesh_draws",
        "texture_mb_compressed",
    ])?;
    let megabytes = |item: &Item| number(item.as_value()?).filter(|&mb| mb >= 0.0);
    Ok(Budget {
        triangles: table.optional("triangles", COUNT, count)?,
        parts: table.optional("parts", COUNT, count)?,
        lights: table.optional("lights", COUNT, count)?,
        texture_mb: table.optional("texture_mb", AMOUNT, megabytes)?,
        mesh_triangles: table.optional("mesh_triangles", COUNT, count)?,
        mesh_draws: table.optional("mesh_draws", COUNT, count)?,
        texture_mb_compressed: table.optional("texture_mb_compressed", AMOUNT, megabytes)?,
    })
}

fn view(table: &TomlTable, number: usize) -> Checked<Bookmark> {
    table.allow(&["name", "eye", "target", "fov", "section"])?;
    let name = table.optional("name", "text in quotes", |item| item.as_str().map(String::from))?;
    let (eye, target) = (table.required("eye", POINT, point)?, table.required("target", POINT, point)?);
    if eye == target {
        return Err(table.mistake("target", "the eye equals the target, so the view has no direction".into()));
    }
    let fov = table.optional("fov", "degrees, from 0.1 to 179", within(Bookmark::FOVS))?;
    let section = table.optional("section", "a height", |item| self::number(item.as_value()?))?;
    Ok(Bookmark { name: name.unwrap_or_else(|| format!("view-{number}")), eye, target, fov, section })
}

fn light(table: &TomlTable) -> Checked<Light<DVec3>> {
    table.allow(&["position", "range", "color", "intensity", "shadow", "orbit", "direction", "cone", "falloff"])?;
    let position = table.required("position", POINT, point)?;
    let falloff = table.optional("falloff", "\"range\" or \"physical\"", |item| match item.as_str()? {
        "range" => Some(LightFalloff::Range),
        "physical" => Some(LightFalloff::Physical),
        _ => None,
    })?;
    let falloff = falloff.unwrap_or(LightFalloff::Range);
    let range = match falloff {
        LightFalloff::Range => table.required("range", POSITIVE, positive)?,
        LightFalloff::Physical => table.optional("range", POSITIVE, positive)?.unwrap_or(f32::INFINITY),
    };
    let mut shape = LightShape::Point;
    if table.entries.contains_key("direction") || table.entries.contains_key("cone") {
        let direction = table.required("direction", DIRECTION, direction)?;
        shape = LightShape::Spot { direction, cone: table.required("cone", CONE, cone)? };
    }
    let orbit = table.table("orbit", "a table, as in { radius = 100, period = 6 }")?;
    let orbit = orbit.map(|orbit| {
        orbit.allow(&["radius", "period"])?;
        Ok(Orbit {
            radius: orbit.required("radius", AMOUNT, amount)?,
            period: orbit.required("period", POSITIVE, positive)?,
        })
    });
    with_shine(table, Light { shape, falloff, orbit: orbit.transpose()?, ..Light::new(position, range) })
}

fn sun(table: &TomlTable) -> Checked<Light<DVec3>> {
    table.allow(&["direction", "color", "intensity", "shadow"])?;
    with_shine(table, Light::sun(table.required("direction", DIRECTION, direction)?))
}

/// Reads the keys that lights and suns share.
fn with_shine(table: &TomlTable, plain: Light<DVec3>) -> Checked<Light<DVec3>> {
    Ok(Light {
        color: table.optional("color", COLOR, color)?.unwrap_or(plain.color),
        intensity: table.optional("intensity", AMOUNT, amount)?.unwrap_or(plain.intensity),
        shadow: table.optional("shadow", "true or false", Item::as_bool)?.unwrap_or(plain.shadow),
        ..plain
    })
}

const POINT: &str = "three numbers, as in [0, 1.5, -2]";
const DIRECTION: &str = "three numbers that are not all zero, as in [0, -1, 0]";
const CONE: &str = "two rising angles from the axis, up to 90 degrees, as in [20, 25]";
const COLOR: &str = "three numbers that are not negative, as in [1, 0.9, 0.75]";
const TRANSPARENCY: &str = "\"solid\", \"cutout\" or \"blended\", and a name with a dot needs quotes";
const POSITIVE: &str = "a positive number";
const AMOUNT: &str = "a number that is not negative";
const COUNT: &str = "a whole number that is not negative";

fn number(value: &Value) -> Option<f64> {
    value.as_float().or(value.as_integer().map(|whole| whole as f64)).filter(|&value| (value as f32).is_finite())
}

fn amount(item: &Item) -> Option<f32> {
    number(item.as_value()?).map(|value| value as f32).filter(|&value| value >= 0.0)
}

fn count(item: &Item) -> Option<usize> {
    number(item.as_value()?).filter(|&value| value >= 0.0 && value.fract() == 0.0).map(|value| value as usize)
}

fn positive(item: &Item) -> Option<f32> {
    amount(item).filter(|&value| value > 0.0)
}

fn point(item: &Item) -> Option<DVec3> {
    let numbers: Vec<f64> = item.as_array()?.iter().map(number).collect::<Option<_>>()?;
    Some(DVec3::from_array(numbers.try_into().ok()?))
}

fn direction(item: &Item) -> Option<Vec3> {
    Some(point(item)?.as_vec3()).filter(|direction| direction.try_normalize().is_some())
}

fn cone(item: &Item) -> Option<[f32; 2]> {
    let angles: Vec<f32> = item.as_array()?.iter().map(|angle| Some(number(angle)? as f32)).collect::<Option<_>>()?;
    angles.try_into().ok().filter(|&[inner, outer]: &[f32; 2]| [0.0, inner, outer, 90.0].is_sorted() && outer > 0.0)
}

fn within(range: RangeInclusive<f32>) -> impl Fn(&Item) -> Option<f32> {
    move |item| number(item.as_value()?).map(|value| value as f32).filter(|value| range.contains(value))
}

fn color(item: &Item) -> Option<Vec3> {
    Some(point(item)?.as_vec3()).filter(|color| color.min_element() >= 0.0)
}

fn transparency(item: &Item) -> Option<Transparency> {
    let word = item.as_str()?.to_lowercase().replace(['-', '_', ' '], "");
    [Transparency::Solid, Transparency::CutOut, Transparency::Blended]
        .into_iter()
        .find(|&transparency| transparency_name(transparency) == word)
}

struct TomlTable<'a> {
    entries: &'a dyn TableLike,
    span: Option<Range<usize>>,
}

impl<'a> TomlTable<'a> {
    fn mistake(&self, key: &str, cause: String) -> SceneMistake {
        SceneMistake { span: self.entries.key(key).and_then(|key| key.span()).or(self.span.clone()), cause }
    }

    fn allow(&self, keys: &[&str]) -> Checked<()> {
        let Some((key, _)) = self.entries.iter().find(|(key, _)| !keys.contains(key)) else { return Ok(()) };
        Err(self
            .mistake(key, format!("unknown key '{}'; the keys here are {}", excerpt(key.as_bytes()), keys.join(", "))))
    }

    fn optional<T>(&self, key: &str, expected: &str, read: impl Fn(&'a Item) -> Option<T>) -> Checked<Option<T>> {
        let mistake = || self.mistake(key, format!("'{}' must be {expected}", excerpt(key.as_bytes())));
        self.entries.get(key).map(|item| read(item).ok_or_else(mistake)).transpose()
    }

    fn required<T>(&self, key: &str, expected: &str, read: impl Fn(&'a Item) -> Option<T>) -> Checked<T> {
        self.optional(key, expected, read)?
            .ok_or_else(|| self.mistake(key, format!("'{key}' is missing; it must be {expected}")))
    }

    fn table(&self, key: &str, expected: &str) -> Checked<Option<Self>> {
        self.optional(key, expected, |item| Some(Self { entries: item.as_table_like()?, span: item.span() }))
    }

    /// A list of tables, written as `[[key]]` or as `key = [{ … }]`.
    fn tables(&self, key: &str) -> Checked<Option<Vec<Self>>> {
        let plain = |table: &'a Table| Self { entries: table, span: table.span() };
        let inline = |value: &'a Value| Some(Self { entries: value.as_inline_table()?, span: value.span() });
        self.optional(key, &format!("a list of tables, each under [[{key}]]"), |item| match item {
            Item::ArrayOfTables(tables) => Some(tables.iter().map(plain).collect()),
            _ => item.as_array()?.iter().map(inline).collect(),
        })
    }
}
