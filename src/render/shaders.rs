//! The WGSL files, embedded or from a folder, and the programs that are made of them.

use super::bindings::TABLE_WIDTH;
use crate::frame::{DIGIT_GLYPHS, PALETTE, Shading, name_of};
use crate::lights::{FACE_NEAR, FACE_SPREAD, FACE_TEXELS};
use clap::ValueEnum;
use std::path::Path;

macro_rules! embedded {
    ($($name:literal),+) => {
        [$(ShaderFile { name: $name, text: include_str!(concat!("../../shaders/", $name)).into() }),+]
    };
}

/// A shader module: some of the files, joined, and the constants that they share with Rust.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Program {
    Surface,
    /// It stands apart, since a device that cannot shade single samples refuses any module that does.
    SurfacePerSample,
    Depth,
    Sky,
    AmbientOcclusion,
    Overlay,
    Enlarge,
}

impl Program {
    pub const ALL: [Self; 7] = [
        Self::Surface,
        Self::SurfacePerSample,
        Self::Depth,
        Self::Sky,
        Self::AmbientOcclusion,
        Self::Overlay,
        Self::Enlarge,
    ];

    fn files(self) -> Vec<&'static str> {
        let lit = ["lighting.wgsl", "clusters.wgsl", "shadows.wgsl", "frame.wgsl", "material.wgsl", "debug.wgsl"];
        let own: &[&str] = match self {
            Self::Surface => &[&lit[..], &["surface.wgsl"]].concat(),
            Self::SurfacePerSample => &[&lit[..], &["surface.wgsl", "per_sample.wgsl"]].concat(),
            Self::Depth => &["material.wgsl", "depth.wgsl"],
            Self::Sky => &["frame.wgsl", "sky.wgsl"],
            Self::AmbientOcclusion => &["frame.wgsl", "ambient_occlusion.wgsl"],
            Self::Overlay => &["overlay.wgsl"],
            Self::Enlarge => &["enlarge.wgsl"],
        };
        [&["camera.wgsl"], own].concat()
    }
}

/// The WGSL declarations of the constants that both languages need, so that the two cannot drift apart.
fn shared_constants() -> String {
    let shading = |shading: &Shading| {
        format!("const SHADING_{} = {}u;\n", name_of(shading).to_uppercase().replace('-', "_"), *shading as u32)
    };
    let shadings: String = Shading::value_variants().iter().map(shading).collect();
    let palette = PALETTE.map(|[red, green, blue]| format!("vec3f({red}, {green}, {blue}) / 255.0")).join(", ");
    let glyphs = DIGIT_GLYPHS.map(|glyph| format!("{glyph}u")).join(", ");
    format!(
        "const FACE_TEXELS: f32 = {FACE_TEXELS};
        const FACE_SPREAD: f32 = {FACE_SPREAD};
        const FACE_NEAR: f32 = {FACE_NEAR};
        const TABLE_WIDTH = {TABLE_WIDTH}u;
        const PALETTE = array({palette});
        const PALETTE_LAST = {last}u;
        const DIGIT_GLYPHS = array({glyphs});
        {shadings}",
        last = PALETTE.len() - 1,
    )
}

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct ShaderError(String);

#[derive(Clone)]
struct ShaderFile {
    name: &'static str,
    text: String,
}

#[derive(Clone)]
pub struct Shaders {
    files: Vec<ShaderFile>,
    is_embedded: bool,
}

impl Shaders {
    pub fn embedded() -> Self {
        let files = embedded!(
            "camera.wgsl",
            "material.wgsl",
            "frame.wgsl",
            "lighting.wgsl",
            "clusters.wgsl",
            "shadows.wgsl",
            "surface.wgsl",
            "per_sample.wgsl",
            "debug.wgsl",
            "depth.wgsl",
            "sky.wgsl",
            "ambient_occlusion.wgsl",
            "overlay.wgsl",
            "enlarge.wgsl"
        );
        Self { files: files.into(), is_embedded: true }
    }

    /// The embedded files, less those that `folder` has its own of, checked by naga.
    pub fn from_folder(folder: &Path) -> Result<Self, ShaderError> {
        if !folder.is_dir() {
            return Err(ShaderError(format!("{}: no such folder of shaders", folder.display())));
        }
        let mut shaders = Self { is_embedded: false, ..Self::embedded() };
        for file in &mut shaders.files {
            let path = folder.join(file.name);
            if path.is_file() {
                let text = std::fs::read_to_string(&path)
                    .map_err(|error| ShaderError(format!("{}: {error}", path.display())))?;
                file.text = text.trim_start_matches('\u{feff}').into();
            }
        }
        Program::ALL.into_iter().try_for_each(|program| shaders.validate(program).map(drop))?;
        Ok(shaders)
    }

    pub fn file_names(&self) -> impl Iterator<Item = &'static str> {
        self.files.iter().map(|file| file.name)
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
            self.locate(
                program,
                error.location(&source),
                &causes.map(ToString::to_string).collect::<Vec<_>>().join(": "),
            )
        })?;
        Ok((module, info))
    }

    pub(super) fn compile(&self, device: &wgpu::Device, program: Program) -> wgpu::ShaderModule {
        let descriptor = wgpu::ShaderModuleDescriptor {
            label: program.files().pop(),
            source: wgpu::ShaderSource::Wgsl(self.source(program).into()),
        };
        if !self.is_embedded {
            return device.create_shader_module(descriptor);
        }
        // SAFETY: the checks that are left out guard against endless loops, division by zero and reads out
        // of bounds. The embedded shaders loop over constants or over a cluster's list, whose ends
        // `LightTables` writes together with the tables that they index; they divide integers only by
        // constants; and they clamp every other place that they load from, or take it from the pixel.
        unsafe { device.create_shader_module_trusted(descriptor, wgpu::ShaderRuntimeChecks::unchecked()) }
    }

    fn parts(&self, program: Program) -> impl Iterator<Item = &ShaderFile> {
        program.files().into_iter().filter_map(|name| self.files.iter().find(|file| file.name == name))
    }

    /// The constants come last, so that they shift no file's line numbers.
    fn source(&self, program: Program) -> String {
        self.parts(program).flat_map(|file| [&file.text, "\n"]).collect::<String>() + &shared_constants()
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
        ShaderError(format!("{}: {cause}", program.files().join(" + ")))
    }
}
