//! Lists the files that git tracks, whatever a walk would make of them.

use std::io;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::error::{Doing, Error};
use crate::globs::gitignore_style;
use crate::project::Project;

impl Project {
    /// The tracked regular files under the given paths, less those that are protected or that `exclude`
    /// covers. There are none outside a repository.
    pub fn tracked(&self, under: &[String], exclude: &[String]) -> Result<Vec<String>, Error> {
        let (root, exclude) = (self.root(), gitignore_style(exclude)?);
        let Some(top) = root.ancestors().find(|folder| folder.join(".git").exists()) else {
            return Ok(Vec::new());
        };
        let listing = list(top, root).doing("ask git what it tracks in", root)?;
        let paths = listing.split(|byte| *byte == 0).filter_map(|path| str::from_utf8(path).ok());
        let counts = |path: &&str| {
            under.iter().any(|folder| Path::new(path).starts_with(folder))
                && self.dir.symlink_metadata(path).is_ok_and(|found| found.is_file())
                && !self.is_protected(path)
                && !exclude.matched_path_or_any_parents(path, false).is_ignore()
        };
        Ok(paths.filter(counts).map(str::to_owned).collect())
    }
}

/// The repository's config is the project's word, so it must not get to run a program.
fn list(top: &Path, root: &Path) -> io::Result<Vec<u8>> {
    let mut git = Command::new("git");
    // Named outright, or committed files that look like a bare repository would be taken for it.
    git.env("GIT_DIR", top.join(".git")).env("GIT_WORK_TREE", top);
    // A partial clone would otherwise fetch what it lacks.
    git.env("GIT_ALLOW_PROTOCOL", "");
    git.arg("-C").arg(root).args(["-c", "core.fsmonitor=", "-c", "core.hooksPath=/dev/null"]);
    let output = git.args(["ls-files", "-z"]).stdin(Stdio::null()).output()?;
    if !output.status.success() {
        return Err(io::Error::other(String::from_utf8_lossy(&output.stderr).trim().to_owned()));
    }
    Ok(output.stdout)
}
