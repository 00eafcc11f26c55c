//! The WGSL files, embedded or from a folder, and the programs that are made of them.

use super::bindings::{CASCADE_LAYERS, LIGHT_TEXELS, TABLE_WIDTH};
use super::probes::PROBE_TABLE_WIDTH;
use crate::bounce::{DEPTH_SIDE, FADE_CELLS, MAX_GRIDS, MAX_INVERSE_DEPTH, NORMAL_BIAS, TOLERANCE, VIEW_BIAS};
use crate::frame::{DIGIT_GLYPHS, PALETTE, Shading, name_of};
use crate::level::MapSlot;
use crate::lights::{CASCADE_RATIO, CASCADE_REACH, CASCADE_TEXELS, CASCADES, FACE_NEAR, FACE_SPREAD, FACE_TEXELS};
use crate::slim::SlimSort;
use clap::ValueEnum;
use std::collections::HashMap;
use std::path::Path;

macro_rules! wgsl {
    ($($name:literal),+) => {
        &[$(ShaderFile { name: concat!($name, ".wgsl"), text: include_str!(concat!("../../shaders/", $name, ".wgsl")) }),+]
    };
}

#[derive(Clone, Copy)]
struct ShaderFile<'a> {
    name: &'static str,
    text: &'a str,
}

/// A shader module: some of the files, joined, and the constants that they share with Rust.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Program {
    /// With the inputs that only some materials need.
    Surface {
        extras: bool,
        pixel_art: Option<PixelArtUv>,
    },
    Depth,
    Sky,
    AmbientOcclusion,
    Overlay,
    Enlarge,
}

/// Where in a partly covered pixel, with MSAA, pixel art takes its UV.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PixelArtUv {
    Centroid,
    /// For a device whose centroid depends on the order of the draws.
    Sample,
}

impl Program {
    /// Between them they have every line of every file.
    pub const ALL: [Self; 8] = [
        Self::Surface { extras: false, pixel_art: None },
        Self::Surface { extras: true, pixel_art: Some(PixelArtUv::Centroid) },
        Self::Surface { extras: false, pixel_art: Some(PixelArtUv::Sample) },
        Self::Depth,
        Self::Sky,
        Self::AmbientOcclusion,
        Self::Overlay,
        Self::Enlarge,
    ];

    /// Whether it keeps a line. One that ends in `// if NAME` is only for the programs of which that holds.
    fn keeps(self, line: &str) -> bool {
        let (Self::Surface { extras, pixel_art }, Some((_, name))) = (self, line.rsplit_once("// if ")) else {
            return true;
        };
        match name.trim() {
            "EXTRAS" => extras,
            "PIXEL_ART" => pixel_art.is_some(),
            "CENTROID" => pixel_art == Some(PixelArtUv::Centroid),
            "SAMPLE" => pixel_art == Some(PixelArtUv::Sample),
            _ => true,
        }
    }

    fn files(self) -> Vec<ShaderFile<'static>> {
        let own: &[ShaderFile] = match self {
            Self::Surface { .. } => {
                wgsl!(
                    "lighting",
                    "brdf",
                    "clusters",
                    "shadows",
                    "bounce",
                    "frame",
                    "material",
                    "placement",
                    "debug",
                    "surface"
                )
            }
            Self::Depth => wgsl!("material", "placement", "depth"),
            Self::Sky => wgsl!("frame", "sky"),
            Self::AmbientOcclusion => wgsl!("frame", "ambient_occlusion"),
            Self::Overlay => wgsl!("overlay"),
            Self::Enlarge => wgsl!("enlarge"),
        };
        [wgsl!("camera"), own].concat()
    }
}

/// The WGSL declarations of the constants that both languages need, so that the two cannot drift apart.
fn shared_constants() -> String {
    let shading = |shading: &Shading| {
        format!("const SHADING_{} = {}u;\n", name_of(shading).to_uppercase().replace('-', "_"), *shading as u32)
    };
    let shadings: String = Shading::value_variants().iter().map(shading).collect();
    let slot = |slot: MapSlot| format!("const MAP_{} = {}u;\n", format!("{slot:?}").to_uppercase(), slot as u32);
    let slots = MapSlot::ALL.map(slot).concat();
    let palette = PALETTE.map(|[red, green, blue]| format!("vec3f({red}, {green}, {blue}) / 255.0")).join(", ");
    let glyphs = DIGIT_GLYPHS.map(|glyph| format!("{glyph}u")).join(", ");
    format!(
        "const FACE_TEXELS: f32 = {FACE_TEXELS};
        const FACE_SPREAD: f32 = {FACE_SPREAD};
        const FACE_NEAR: f32 = {FACE_NEAR};
        const CASCADES = {CASCADES}u;
        const CASCADE_LAYERS = {CASCADE_LAYERS}u;
        const CASCADE_TEXELS: f32 = {CASCADE_TEXELS};
        const CASCADE_RATIO: f32 = {CASCADE_RATIO};
        const CASCADE_REACH: f32 = {CASCADE_REACH};
        const MAX_GRIDS = {MAX_GRIDS}u;
        const FADE_CELLS: f32 = {FADE_CELLS};
        const PROBE_TABLE_WIDTH = {PROBE_TABLE_WIDTH}u;
        const DEPTH_SIDE = {DEPTH_SIDE}u;
        const MAX_INVERSE_DEPTH: f32 = {MAX_INVERSE_DEPTH};
        const TOLERANCE: f32 = {TOLERANCE};
        const NORMAL_BIAS: f32 = {NORMAL_BIAS};
        const VIEW_BIAS: f32 = {VIEW_BIAS};
        const LIGHT_TEXELS = {LIGHT_TEXELS}u;
        const MAP_COUNT = {maps}u;
        const TABLE_WIDTH = {TABLE_WIDTH}u;
        const PALETTE = array({palette});
        const PALETTE_LAST = {last}u;
        const DIGIT_GLYPHS = array({glyphs});
        {shadings}{slots}",
        maps = MapSlot::COUNT,
        last = PALETTE.len() - 1,
    )
}

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct ShaderError(String);

/// The embedded files, less those that the user has their own of. The default has none of the user's.
#[derive(Clone, Default)]
pub struct Shaders {
    replaced: HashMap<&'static str, String>,
}

impl Shaders {
    /// With the files that `folder` has, checked by naga.
    pub fn from_folder(folder: &Path) -> Result<Self, ShaderError> {
        if !folder.is_dir() {
            return Err(ShaderError(format!("{}: no such folder of shaders", folder.display())));
        }
        let mut shaders = Self::default();
        for name in Self::file_names().filter(|name| folder.join(name).is_file()) {
            let failed = |error| ShaderError(format!("{}: {error}", folder.join(name).display()));
            let text = std::fs::read_to_string(folder.join(name)).map_err(failed)?;
            shaders.replaced.insert(name, text.trim_start_matches('\u{feff}').into());
        }
        Program::ALL.into_iter().try_for_each(|program| shaders.validate(program).map(drop))?;
        Ok(shaders)
    }

    pub fn file_names() -> impl ExactSizeIterator<Item = &'static str> {
        let mut names = Vec::from_iter(Program::ALL.into_iter().flat_map(Program::files).map(|file| file.name));
        names.slim_sort_by_key(|&name| name);
        names.dedup();
        names.into_iter()
    }

    /// Parses and validates a program. An error names the file and the line in it.
    pub fn validate(&self, program: Program) -> Result<(naga::Module, naga::valid::ModuleInfo), ShaderError> {
        let source = self.source(program);
        let module = naga::front::wgsl::parse_str(&source)
            .map_err(|error| self.locate(program, error.location(&source), error.message()))?;
        let mut validator =
            naga::valid::Validator::new(naga::valid::ValidationFlags::all(), naga::valid::Capabilities::default());
        let info = validator.validate(&module).map_err(|error| {
            let causes =
                std::iter::successors(Some(error.as_inner() as &dyn std::error::Error), |cause| cause.source());
            let causes: Vec<String> = causes.map(ToString::to_string).collect();
            self.locate(program, error.location(&source), &causes.join(": "))
        })?;
        Ok((module, info))
    }

    pub(super) fn compile(&self, device: &wgpu::Device, program: Program) -> wgpu::ShaderModule {
        let descriptor = wgpu::ShaderModuleDescriptor {
            label: program.files().pop().map(|file| file.name),
            source: wgpu::ShaderSource::Wgsl(self.source(program).into()),
        };
        if !self.replaced.is_empty() {
            return device.create_shader_module(descriptor);
        }
        // SAFETY: the checks that are left out guard against endless loops, division by zero and reads out
        // of bounds. The embedded shaders loop over constants or over a cluster's list, whose ends
        // `LightTables` writes together with the tables that they index; they divide integers only by
        // constants; and they clamp every other place that they load from, or take it from the pixel.
        unsafe { device.create_shader_module_trusted(descriptor, wgpu::ShaderRuntimeChecks::unchecked()) }
    }

    fn parts(&self, program: Program) -> impl Iterator<Item = ShaderFile<'_>> {
        let files = program.files().into_iter();
        files.map(|file| self.replaced.get(file.name).map_or(file, |text| ShaderFile { text, ..file }))
    }

    /// The constants come last, so that they shift no file's line numbers.
    fn source(&self, program: Program) -> String {
        let lines = self.parts(program).flat_map(|file| file.text.split('\n'));
        lines.flat_map(|line| [if program.keeps(line) { line } else { "" }, "\n"]).collect::<String>()
            + &shared_constants()
    }

    fn locate(&self, program: Program, location: Option<naga::SourceLocation>, cause: &str) -> ShaderError {
        let mut line = location.map_or(usize::MAX, |location| location.line_number as usize);
        for file in self.parts(program) {
            let lines = file.text.split('\n').count();
            if line <= lines {
                return ShaderError(format!("{}:{line}: {cause}", file.name));
            }
            line -= lines;
        }
        ShaderError(format!("{}: {cause}", Vec::from_iter(self.parts(program).map(|file| file.name)).join(" + ")))
    }
}
