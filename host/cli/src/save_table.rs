//! `--save-table`: keeps the rows that a run worked out and its tests confirmed.

use std::io;
use std::path::{Path, PathBuf};

use recoat_config::replace_file;
use recoat_report::Report;

use crate::error::Error;
use crate::output::{self, DIM};

#[derive(clap::Args)]
pub struct SaveTable {
    /// Save the rows that the tests confirmed as a change table. Each further package gets a file beside it
    #[arg(long, value_name = "FILE")]
    save_table: Option<PathBuf>,
}

impl SaveTable {
    pub fn is_wanted(&self) -> bool {
        self.save_table.is_some()
    }

    /// Refuses a path that could not be written or loaded, before any time goes into tests.
    pub fn check(&self) -> Result<(), Error> {
        let Some(path) = &self.save_table else { return Ok(()) };
        if path.extension().is_none_or(|extension| extension != "toml") {
            let reason = "a change table's name must end in .toml".into();
            return Err(Error::InvalidFile { path: path.clone(), reason });
        }
        // A table may hold rows that someone wrote by hand.
        if path.symlink_metadata().is_ok() {
            return Err(Error::io("save the table as", path)(io::ErrorKind::AlreadyExists.into()));
        }
        Ok(())
    }

    pub fn write(&self, report: &Report) -> Result<(), Error> {
        let Some(first) = &self.save_table else { return Ok(()) };
        if report.tables.is_empty() {
            output::aside(DIM, "Table:  ", "not saved, since the tests confirmed no row");
        }
        for table in &report.tables {
            let path = free_path(first);
            let absolute = std::path::absolute(&path).map_err(Error::io("find", &path))?;
            replace_file(&absolute, table.text.as_bytes())?;
            output::aside(DIM, "Table:  ", &format!("{}, for {}", path.display(), table.package));
        }
        Ok(())
    }
}

/// The first of `acme.toml`, `acme-2.toml` and so on that does not exist.
fn free_path(first: &Path) -> PathBuf {
    let stem = first.file_stem().unwrap_or_default().to_string_lossy();
    let (mut path, mut number) = (first.to_owned(), 1);
    while path.symlink_metadata().is_ok() {
        number += 1;
        path = first.with_file_name(format!("{stem}-{number}.toml"));
    }
    path
}
