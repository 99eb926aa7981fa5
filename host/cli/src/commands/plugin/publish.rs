//! The commands that sign and publish plugins.

use recoat_engine::Error;

use crate::Exit;
use crate::progress::Progress;

#[derive(clap::Subcommand)]
pub enum Command {}

pub fn run(command: Command, _: &Progress) -> Result<Exit, Error> {
    match command {}
}
