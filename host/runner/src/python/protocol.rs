//! What the host tells the Python driver.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use recoat_model::TestId;
use serde::Serialize;

/// The file that the driver starts from.
#[derive(Serialize)]
pub struct Job<'a> {
    pub runner: &'a str,
    pub root: &'a Path,
    pub original: &'a Path,
    /// Folders under the root that hold other people's code.
    pub dependencies: Vec<&'a Path>,
    pub import_first: &'a [PathBuf],
    pub cache: &'a Path,
    pub temp: &'a Path,
    pub args: &'a [String],
    pub only: Option<&'a [TestId]>,
    /// What earlier starts of this run have settled.
    pub settled: Vec<&'a TestId>,
    pub timeouts: BTreeMap<&'a TestId, [f64; 2]>,
    pub coverage: bool,
    /// Wait for a line on standard input before this job and each later one.
    pub serve: bool,
    /// To be emptied between jobs.
    pub private_folders: &'a [&'a Path],
    pub timeout: f64,
    /// How much memory one test may add.
    pub mebibytes: u32,
}
