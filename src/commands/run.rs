use super::args::{Cli, Command};
use super::output::Failure;
use super::{bench, compare, generate, info, render};
use clap::Parser;
use std::io::Write;
use std::process::ExitCode;

/// Runs the command line. Wrong usage exits with 2, and failure with 1.
pub fn run() -> ExitCode {
    let cli = Cli::parse();
    let result = match cli.command {
        None => crate::app::run(cli.window.launch()).map_err(Failure::from),
        Some(Command::Render(args)) => render::run(&args),
        Some(Command::Info(args)) => info::run(&args),
        Some(Command::Bench(args)) => bench::run(&args),
        Some(Command::Compare(args)) => compare::run(&args),
        Some(Command::Generate(args)) => generate::run(&args),
    };
    result.map_or_else(
        |failure| {
            let _ = writeln!(std::io::stderr(), "abtview: {}", crate::level::printable(&failure.to_string()));
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
