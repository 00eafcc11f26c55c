use abtview::internals::{Program, Shaders};
use naga::back::{glsl, pipeline_constants};

#[test]
fn every_shader_validates_and_translates_to_opengl() {
    for program in Program::ALL {
        let (module, info) = Shaders::embedded().validate(program).unwrap();
        assert!(!module.entry_points.is_empty());
        let switches = || {
            module
                .overrides
                .iter()
                .filter(|(_, constant)| module.types[constant.ty].inner.scalar() == Some(naga::Scalar::BOOL))
        };
        for (entry, is_on) in module.entry_points.iter().flat_map(|entry| [(entry, 0.0), (entry, 1.0)]) {
            let constants = switches().filter_map(|(_, constant)| Some((constant.name.clone()?, is_on))).collect();
            let (module, info) =
                pipeline_constants::process_overrides(&module, &info, Some((entry.stage, &entry.name)), &constants)
                    .unwrap();
            let pipeline =
                glsl::PipelineOptions { shader_stage: entry.stage, entry_point: entry.name.clone(), multiview: None };
            // These are used only with MSAA, which older versions go without.
            let version = glsl::Version::new_gles(if entry.name.starts_with("per_sample_") { 320 } else { 300 });
            let (mut text, options) = (String::new(), glsl::Options { version, ..Default::default() });
            glsl::Writer::new(&mut text, &module, &info, &options, &pipeline, Default::default())
                .and_then(|mut writer| writer.write())
                .unwrap();
            assert!(text.contains("void main()"));
        }
    }
}

#[test]
fn every_file_in_the_folder_is_embedded() {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("shaders");
    assert_eq!(std::fs::read_dir(folder).unwrap().count(), Shaders::embedded().file_names().count());
}

#[test]
fn a_mistake_in_a_folders_shader_names_its_file_and_line() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("sky.wgsl"), "\n\nfn broken() { nothing(); }").unwrap();
    assert!(Shaders::from_folder(folder.path()).err().unwrap().to_string().starts_with("sky.wgsl:3: "));
}
