//! The command line: one thin file for each command.

mod advise;
mod bake;
mod batch;
mod bench;
mod bless;
mod common;
mod completions;
mod conform;
mod diff;
mod examine;
mod explain;
mod export;
mod flags;
mod fuzz;
mod gate;
mod init;
mod inspect;
mod pick;
mod render;
mod schema;
mod shrink;
mod test;
mod verify;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use common::{Failure, Status};

/// A deterministic reference renderer, golden-image gate and benchmark harness
#[derive(Parser)]
#[command(
    name = "refrast",
    version,
    args_override_self = true,
    after_help = "Examples:
  refrast render level.glb -o level.png    draw a scene
  refrast inspect level.glb                see its draw calls
  refrast init && refrast bless            start a corpus and its goldens
  refrast test --report out/report         gate the corpus

Exit status: 0 success, 1 a check failed, 2 bad input or usage."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Render(render::Args),
    Inspect(inspect::Args),
    Advise(advise::Args),
    Diff(diff::Args),
    Pick(pick::Args),
    Init(init::Args),
    Test(test::Args),
    Bless(bless::Args),
    Verify(verify::Args),
    Explain(explain::Args),
    Bench(bench::Args),
    Export(export::Args),
    Bake(bake::Args),
    Conform(conform::Args),
    Fuzz(fuzz::Args),
    Shrink(shrink::Args),
    Schema(schema::Args),
    Completions(completions::Args),
}

/// Runs the command that the process was started with.
pub fn main() -> ExitCode {
    crate::format::input::silence_contained_panics();
    let cli = Cli::try_parse().unwrap_or_else(|error| batch::exit_on_usage(error));
    let status = run(cli.command).unwrap_or_else(|failure| {
        common::complain(&failure);
        Status::BadInput
    });
    ExitCode::from(status as u8)
}

fn run(command: Command) -> Result<Status, Failure> {
    match command {
        Command::Render(args) => render::run(args),
        Command::Inspect(args) => inspect::run(args),
        Command::Advise(args) => advise::run(args),
        Command::Diff(args) => diff::run(args),
        Command::Pick(args) => pick::run(args),
        Command::Init(args) => init::run(args),
        Command::Test(args) => test::run(args),
        Command::Bless(args) => bless::run(args),
        Command::Verify(args) => verify::run(args),
        Command::Explain(args) => explain::run(args),
        Command::Bench(args) => bench::run(args),
        Command::Export(args) => export::run(args),
        Command::Bake(args) => bake::run(args),
        Command::Conform(args) => conform::run(args),
        Command::Fuzz(args) => fuzz::run(args),
        Command::Shrink(args) => shrink::run(args),
        Command::Schema(args) => schema::run(args),
        Command::Completions(args) => completions::run(args, Cli::command()),
    }
}
