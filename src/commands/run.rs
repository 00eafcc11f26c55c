use super::args::{Cli, Command};
use super::output::Failure;
use super::{audit, bench, compare, generate, info, render};
use clap::Parser;
use std::io::Write;
use std::process::ExitCode;

/// Runs the command line. Failure exits with 1, wrong usage with 2, and a level over its budget with 3.
pub fn run() -> ExitCode {
    let cli = Cli::parse();
    let mut status = ExitCode::SUCCESS;
    let result = match cli.command {
        None => crate::app::run(cli.window.launch()).map_err(Failure::from),
        Some(Command::Render(args)) => render::run(&args),
        Some(Command::Info(args)) => info::run(&args),
        Some(Command::Bench(args)) => bench::run(&args),
        Some(Command::Audit(args)) => audit::run(&args).map(|verdict| status = verdict),
        Some(Command::Compare(args)) => compare::run(&args),
        Some(Command::Generate(args)) => generate::run(&args),
    };
    result.map_or_else(
        |failure| {
            let _ = writeln!(std::io::stderr(), "abtview: {}", crate::level::printable(&failure.to_string()));
            ExitCode::FAILURE
        },
        |()| status,
    )
}
