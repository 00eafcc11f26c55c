//! `bindgen MODULE.wasm FOLDER` writes the module there, with the script that connects it to a page.
//!
//! wasm-bindgen leaves the functions in the order of their sizes. In the order of their names, those that are alike lie
//! within gzip's reach of each other, which makes the download a quarter of a megabyte smaller.

use std::convert::Infallible;
use std::error::Error;
use std::path::Path;
use wasm_encoder::reencode::{self, Reencode};
use wasm_encoder::{CodeSection, FunctionSection, Module};
use wasmparser::{CodeSectionReader, CustomSectionReader, FunctionSectionReader, KnownCustom, Name, Parser, Payload};

fn main() -> Result<(), Box<dyn Error>> {
    let [_, module, folder] = &Vec::from_iter(std::env::args())[..] else {
        return Err("usage: bindgen MODULE.wasm FOLDER".into());
    };
    wasm_bindgen_cli_support::Bindgen::new().input_path(module).web(true)?.typescript(false).generate(folder)?;
    let path = Path::new(folder).join("abtview_bg.wasm");
    let (bytes, mut sorted) = (std::fs::read(&path)?, Module::new());
    ByName::new(&bytes)?.parse_core_module(&mut sorted, Parser::new(0), &bytes)?;
    Ok(std::fs::write(path, sorted.finish())?)
}

/// Rewrites a module with its own functions sorted, and without their names.
struct ByName {
    /// For each new place among those, the old one.
    order: Vec<usize>,
    /// For each function's old index, the new one. Imported functions come first, and stay.
    indices: Vec<u32>,
}

impl ByName {
    fn new(bytes: &[u8]) -> Result<Self, Box<dyn Error>> {
        let (mut bodies, mut names) = (Vec::new(), Vec::new());
        for payload in Parser::new(0).parse_all(bytes) {
            match payload? {
                Payload::CodeSectionEntry(body) => bodies.push(body.as_bytes()),
                Payload::CustomSection(section) => {
                    let KnownCustom::Name(parts) = section.as_known() else { continue };
                    for part in parts {
                        let Name::Function(functions) = part? else { continue };
                        for function in functions {
                            let function = function?;
                            names.resize(function.index as usize, "");
                            // The copies of one generic function differ only in the hash that ends their names.
                            names.push(function.name.rsplit_once("::h").map_or(function.name, |(name, _)| name));
                        }
                    }
                }
                _ => {}
            }
        }
        let own = bodies.len();
        let imported = wasmparser::validate(bytes)?.as_ref().function_count() as usize - own;
        let (mut order, mut indices) = (Vec::from_iter(0..own), Vec::from_iter(0..(imported + own) as u32));
        order.sort_by_key(|&old| (names.get(imported + old), bodies[old]));
        (imported as u32..).zip(&order).for_each(|(new, &old)| indices[imported + old] = new);
        Ok(Self { order, indices })
    }
}

impl Reencode for ByName {
    type Error = Infallible;

    fn function_index(&mut self, old: u32) -> Result<u32, reencode::Error> {
        Ok(self.indices[old as usize])
    }

    fn parse_function_section(
        &mut self,
        new: &mut FunctionSection,
        old: FunctionSectionReader,
    ) -> Result<(), reencode::Error> {
        let types = old.into_iter().collect::<Result<Vec<_>, _>>()?;
        self.order.iter().for_each(|&old| _ = new.function(types[old]));
        Ok(())
    }

    fn parse_code_section(&mut self, new: &mut CodeSection, old: CodeSectionReader) -> Result<(), reencode::Error> {
        let bodies = old.into_iter().collect::<Result<Vec<_>, _>>()?;
        self.order.clone().into_iter().try_for_each(|old| self.parse_function_body(new, bodies[old].clone()))
    }

    fn parse_custom_section(&mut self, _: &mut Module, _: CustomSectionReader) -> Result<(), reencode::Error> {
        Ok(())
    }
}
