//! `abtview generate`: writes the built-in temple as files.

use super::output::{Failure, file_error, report, warn};
use crate::level::limits;
use crate::temple::{TEMPLE_OBJ, Temple};
use clap::{Args, value_parser};
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

#[derive(Args)]
pub(super) struct GenerateArgs {
    /// Where to write
    folder: PathBuf,
    /// Make the temple coarser, or add buildings, to have about this many
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..=limits::TRIANGLES as u64 / 2))]
    triangles: Option<u64>,
    /// Varies the textures, plants and urns
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Overwrite files that are there
    #[arg(long)]
    force: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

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
        .map_err(|error| file_error(&args.folder, format!("cannot write the temple: {error}")))?;

    let generated =
        Generated { path: args.folder.join(TEMPLE_OBJ).display().to_string(), triangles: temple.triangles() };
    if wanted.is_some_and(|wanted| generated.triangles > wanted * 5 / 4) {
        warn(&format!("the nearest temple of that size or more has {} triangles", generated.triangles));
    }
    report(&generated, args.json, |Generated { path, triangles }| format!("{path}: {triangles} triangles"))
}
