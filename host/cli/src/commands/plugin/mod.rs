//! `recoat plugin`.

mod author;
mod derive;
mod pins;
mod publish;

use clap::Subcommand;

use crate::Exit;
use crate::args::PlainFormat as Format;
use crate::error::Error;
use crate::progress::Progress;

#[derive(Subcommand)]
pub enum Command {
    #[command(flatten)]
    Author(author::Command),
    /// Draft a change table from two releases of a Python library
    Derive(derive::Args),
    #[command(flatten)]
    Publish(publish::Command),
    #[command(flatten)]
    Pins(pins::Command),
}

/// `yes` answers every prompt.
pub fn run(command: Command, progress: &Progress, yes: bool) -> Result<Exit, Error> {
    match command {
        Command::Author(command) => author::run(command, progress),
        Command::Derive(args) => derive::run(&args, progress),
        Command::Publish(command) => publish::run(command, progress),
        Command::Pins(command) => pins::run(command, progress, yes),
    }
}
