use abtview::internals::{PixelArtUv, Program, Shaders, Shading, uniform_layouts};
use clap::ValueEnum;
use naga::back::{PipelineConstants, glsl, hlsl, msl, pipeline_constants};
use naga::valid::ModuleInfo;
use naga::{EntryPoint, Module};

fn is_per_sample(program: Program) -> bool {
    matches!(program, Program::Surface { pixel_art: Some(PixelArtUv::Sample), .. })
}

/// Every entry point with all switches off and with all on, in every shading, and with each switch on alone.
fn each_variant(mut check: impl FnMut(Program, &Module, &ModuleInfo, &EntryPoint)) {
    for program in Program::ALL {
        let (module, info) = Shaders::default().validate(program).unwrap();
        let named = || module.overrides.iter().filter_map(|(_, constant)| Some((constant.name.clone()?, constant.ty)));
        let is_switch = |ty: &naga::Handle<naga::Type>| module.types[*ty].inner.scalar() == Some(naga::Scalar::BOOL);
        let switches: Vec<String> = named().filter(|(_, ty)| is_switch(ty)).map(|(name, _)| name).collect();
        let all = |value: f64| PipelineConstants::from_iter(switches.iter().map(|name| (name.clone(), value)));
        let with = |mut constants: PipelineConstants, name: &str, value: f64| {
            constants.insert(name.into(), value);
            constants
        };
        let mut variants = vec![all(0.0), all(1.0)];
        variants.extend(switches.iter().map(|name| with(all(0.0), name, 1.0)));
        if named().any(|(name, _)| name == "SHADING") {
            let shadings = Shading::value_variants().iter();
            variants.extend(shadings.map(|&shading| with(all(1.0), "SHADING", f64::from(shading as u32))));
        }
        if named().any(|(name, _)| name == "MAPS") {
            variants.push(with(with(all(1.0), "MAPS", 511.0), "SECOND_UV_MAPS", 256.0));
        }
        // The switches have been tried one by one on the plain program.
        if matches!(program, Program::Surface { pixel_art: Some(_), .. }) {
            variants.drain(2..variants.len() - 1);
        }
        for entry in &module.entry_points {
            for constants in &variants {
                let only = Some((entry.stage, &*entry.name));
                let (module, info) = pipeline_constants::process_overrides(&module, &info, only, constants).unwrap();
                check(program, &module, &info, entry);
            }
        }
    }
}

#[test]
fn every_shader_variant_translates_to_glsl_hlsl_and_msl() {
    each_variant(|program, module, info, EntryPoint { stage, name, .. }| {
        let pipeline = glsl::PipelineOptions { shader_stage: *stage, entry_point: name.clone(), multiview: None };
        // Only a device that can shade single samples is given these.
        let version = glsl::Version::new_gles(if is_per_sample(program) { 320 } else { 300 });
        let (mut text, options) = (String::new(), glsl::Options { version, ..Default::default() });
        glsl::Writer::new(&mut text, module, info, &options, &pipeline, Default::default())
            .and_then(|mut writer| writer.write())
            .unwrap();
        assert!(text.contains("void main()"));

        let (mut text, options, pipeline) = (String::new(), hlsl::Options::default(), Default::default());
        let written = hlsl::Writer::new(&mut text, &options, &pipeline).write(module, info, None).unwrap();
        assert!(matches!(&written.entry_point_names[..], [Ok(entry)] if text.contains(entry)), "{name} in HLSL");

        let options = msl::Options { lang_version: (2, 1), ..Default::default() };
        let (text, written) = msl::write_string(module, info, &options, &Default::default()).unwrap();
        assert!(matches!(&written.entry_point_names[..], [Ok(entry)] if text.contains(entry)), "{name} in MSL");
    });
}

#[test]
fn only_the_per_sample_program_needs_a_device_that_shades_single_samples() {
    use naga::valid::{Capabilities, ValidationFlags, Validator};
    for program in Program::ALL {
        let (module, _) = Shaders::default().validate(program).unwrap();
        let is_plain = Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module).is_ok();
        assert_eq!(is_plain, !is_per_sample(program), "{program:?}");
    }
}

#[test]
fn rust_and_wgsl_lay_every_uniform_out_alike() {
    let (module, _) = Shaders::default().validate(Program::ALL[0]).unwrap();
    let uniforms = module.global_variables.iter().filter(|(_, global)| global.space == naga::AddressSpace::Uniform);
    let (layouts, mut compared) = (uniform_layouts(), 0);
    for ty in uniforms.map(|(_, global)| &module.types[global.ty]) {
        let naga::TypeInner::Struct { members, span } = &ty.inner else { panic!("a uniform is a struct") };
        let rust = layouts.iter().find(|layout| Some(layout.name) == ty.name.as_deref()).unwrap();
        let offsets = members.iter().map(|member| (member.name.as_deref().unwrap(), member.offset as usize));
        assert_eq!((offsets.collect::<Vec<_>>(), *span as usize), (rust.offsets.clone(), rust.size));
        compared += 1;
    }
    assert_eq!(compared, layouts.len());
}

#[test]
fn every_file_in_the_folder_is_embedded() {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("shaders");
    assert_eq!(std::fs::read_dir(folder).unwrap().count(), Shaders::file_names().len());
}

#[test]
fn a_mistake_in_a_folders_shader_names_its_file_and_line() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("sky.wgsl"), "\n\nfn broken() { nothing(); }").unwrap();
    assert!(Shaders::from_folder(folder.path()).err().unwrap().to_string().starts_with("sky.wgsl:3: "));
}
