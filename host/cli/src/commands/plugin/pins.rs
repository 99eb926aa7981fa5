//! The commands that pin plugins.

use recoat_engine::Error;

use crate::Exit;
use crate::progress::Progress;

#[derive(clap::Subcommand)]
pub enum Command {}

pub fn run(command: Command, _: &Progress, _: bool) -> Result<Exit, Error> {
    match command {}
}
