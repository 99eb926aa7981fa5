//! The file in which a project records that it was ported, so that a later run on any machine reads its code as
//! Python 3. The text cannot tell: `print(a, b)` is valid in both, and means something else in each.

use std::collections::BTreeSet;

use recoat_cache::CacheFolder;
use recoat_config::Workspace;
use recoat_model::{FileResult, PortedFiles, port_digest};
use recoat_packages::{Interpreters, Packages};
use recoat_syntax::Language;
use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::files::Files;

const FILE: &str = "recoat-port.toml";
const SCHEMA: u32 = 1;
const HEADER: &str = "\
# This project was ported to Python 3. Commit this file: it keeps `recoat migrate --from python2`
# from porting the same code twice. Only what `remaining` lists is still read as Python 2.
";

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Record {
    schema: u32,
    remaining: Vec<String>,
}

/// The project's files. With `keep`, as in a migration, each is read once however often it is asked for.
pub fn files_of(workspace: &Workspace, stored: &PortedFiles, keep: bool) -> Result<Files, Error> {
    let ported = workspace.options.is_port.then(|| ported_files(workspace, stored)).transpose()?;
    let Workspace { project, options, home, .. } = workspace;
    let interpreters = Interpreters {
        python: options.python.clone(),
        reference_python: options.reference_python.clone(),
        runs_tests: keep && !options.no_tests,
    };
    let mut files = Files::new(project.clone(), options.exclude.clone(), ported, keep);
    let cache = (!options.no_cache).then(|| CacheFolder::open(home.cache.join("packages"))).flatten();
    files.packages = Packages::new(project, Some(interpreters)).caching_in(cache);
    Ok(files)
}

/// What the project knows of earlier ports, added to what the user's store does.
fn ported_files(workspace: &Workspace, stored: &PortedFiles) -> Result<PortedFiles, Error> {
    let mut ported = stored.clone();
    if workspace.project.exists(FILE) {
        let invalid =
            |reason: String| Error::InvalidFile { path: workspace.project.root().join(FILE), reason };
        let record: Record =
            toml::from_str(&workspace.read(FILE)?).map_err(|error| invalid(error.to_string()))?;
        if record.schema > SCHEMA {
            return Err(invalid(format!("its schema is {}, which needs a newer Recoat", record.schema)));
        }
        ported.remaining = Some(record.remaining);
    } else if was_taken_back(workspace, stored) {
        ported.started_from.clear();
    }
    Ok(ported)
}

/// Whether most files are as they were before their port. One that differs is then an edit of the Python 2 code.
fn was_taken_back(workspace: &Workspace, stored: &PortedFiles) -> bool {
    let reverted = stored.started_from.iter().filter(|(path, originals)| {
        workspace.project.read(path).is_ok_and(|bytes| originals.contains(&port_digest(&bytes)))
    });
    reverted.count() * 2 > stored.started_from.len()
}

/// The record once the files for which `is_finished` holds are ported too. `None` if it stays as it is.
pub fn record_port(
    workspace: &Workspace,
    stored: &PortedFiles,
    is_finished: impl Fn(&str) -> bool,
) -> Result<Option<FileResult>, Error> {
    workspace.project.check_writable(FILE)?;
    let known = ported_files(workspace, stored)?;
    let is_ported = |path: &&String| {
        is_finished(path) || workspace.project.read(path).is_ok_and(|bytes| known.contains(path, &bytes))
    };
    // What the settings exclude counts too, since it may be ported later.
    let all = workspace.project.walk(&[], &[])?.files;
    let (ported, left): (Vec<&String>, Vec<&String>) =
        all.iter().filter(|path| Language::of(path) == Language::Python).partition(is_ported);
    let record = Record { schema: SCHEMA, remaining: widest(&left, &ported) };
    if known.remaining.as_ref() == Some(&record.remaining) {
        return Ok(None);
    }
    let text = toml::to_string_pretty(&record).expect("a record is a table of plain values");
    Ok(Some(FileResult {
        path: FILE.into(),
        before: workspace.project.exists(FILE).then(|| workspace.project.read(FILE)).transpose()?,
        after: Some([HEADER, &text].concat().into_bytes()),
        moved_from: None,
    }))
}

/// Names each of `left` by the widest folder around it that holds none of `ported`, or else by itself.
fn widest(left: &[&String], ported: &[&String]) -> Vec<String> {
    fn folders(path: &str) -> impl Iterator<Item = &str> {
        path.match_indices('/').map(|(slash, _)| &path[..slash])
    }
    let taken: BTreeSet<&str> = ported.iter().flat_map(|path| folders(path)).collect();
    let names = left.iter().map(|path| folders(path).find(|folder| !taken.contains(folder)).unwrap_or(path));
    names.collect::<BTreeSet<&str>>().into_iter().map(Into::into).collect()
}
