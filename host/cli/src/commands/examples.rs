//! `recoat examples`.

use std::path::PathBuf;

use recoat_engine::{Example, examples};

use crate::Exit;
use crate::error::Error;
use crate::output::{BOLD, DIM, PLAIN, Screen};

#[derive(clap::Args)]
pub struct Args {
    /// The example to copy
    name: Option<String>,
    /// A new folder to copy it to [default: its name]
    folder: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<Exit, Error> {
    let mut screen = Screen::default();
    if let Some(name) = args.name {
        let folder = args.folder.unwrap_or_else(|| name.clone().into());
        examples::unpack(&name, &folder)?;
        screen.line(PLAIN, format!("Copied {name} to {}.", folder.display()));
    } else {
        for Example { name, summary, .. } in examples::all() {
            screen.line(BOLD, name).line(PLAIN, format!("  {summary}"));
        }
        screen.line(
            DIM,
            "\n`recoat migrate --example NAME` migrates one, and `recoat upgrade --all --example NAME --install` upgrades \
             one.\n`recoat examples NAME` copies it here.",
        );
    }
    screen.print().map(|()| Exit::Clean)
}
