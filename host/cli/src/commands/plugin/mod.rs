//! `recoat plugin`.

mod author;
mod derive;
mod pins;
mod publish;

use std::fs;
use std::path::PathBuf;

use clap::Subcommand;

use crate::Exit;
use crate::args::PlainFormat as Format;
use crate::built_in::PLUGINS;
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
    /// Write the built-in plugins as native code, for a release to carry
    #[command(hide = true)]
    Precompile { file: PathBuf },
}

/// `yes` answers every prompt.
pub fn run(command: Command, progress: &Progress, yes: bool) -> Result<Exit, Error> {
    match command {
        Command::Author(command) => author::run(command, progress),
        Command::Derive(args) => derive::run(&args, progress),
        Command::Publish(command) => publish::run(command, progress),
        Command::Pins(command) => pins::run(command, progress, yes),
        Command::Precompile { file } => {
            let code = recoat_plugin::precompile(PLUGINS).map_err(std::io::Error::other);
            code.and_then(|code| fs::write(&file, code)).map_err(Error::io("write", &file))?;
            Ok(Exit::Clean)
        }
    }
}
