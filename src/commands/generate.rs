//! `abtview generate`.

use super::args::GenerateArgs;
use super::output::{Failure, report, warn};
use crate::temple::{TEMPLE_OBJ, Temple};
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

#[derive(serde::Serialize)]
struct Generated {
    path: String,
    triangles: usize,
}

pub(super) fn run(args: &GenerateArgs) -> Result<(), Failure> {
    let paths = Temple::file_names().into_iter().map(|name| args.folder.join(name));
    if let Some(taken) = paths.filter(|_| !args.force).find(|path: &PathBuf| path.symlink_metadata().is_ok()) {
        return Err(format!("{} exists already; use --force to overwrite it", taken.display()).into());
    }
    let wanted = args.triangles.map(|count| count as usize);
    let temple = Temple::new(wanted, args.seed);
    let create = |name: &str| {
        let path = args.folder.join(name);
        std::fs::create_dir_all(path.parent().ok_or(io::ErrorKind::InvalidInput)?)?;
        File::create(path).map(BufWriter::new)
    };
    temple
        .write(create, |_, mut file| file.flush())
        .map_err(|error| format!("{}: cannot write the temple: {error}", args.folder.display()))?;

    let generated =
        Generated { path: args.folder.join(TEMPLE_OBJ).display().to_string(), triangles: temple.triangles() };
    if wanted.is_some_and(|wanted| generated.triangles > wanted * 5 / 4) {
        warn(&format!("the nearest temple of that size or more has {} triangles", generated.triangles));
    }
    report(&generated, args.json, |Generated { path, triangles }| format!("{path}: {triangles} triangles"))
}
