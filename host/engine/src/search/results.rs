//! Searches indexes, and makes sure that each result cites a file as it is now.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use recoat_index::git::{self, Checkout};
use recoat_index::{Changes, Hit, Query};
use serde::Serialize;

use super::ranking::Ranker;
use super::{Mode, Repository, Shelf};
use crate::{Error, report};

pub enum Target {
    /// Paths, URLs, or the ends of indexes' names.
    Named(Vec<PathBuf>),
    All,
}

#[derive(Serialize)]
pub struct Results {
    pub schema: u32,
    pub mode: Mode,
    pub results: Vec<Found>,
    pub notes: Vec<String>,
}

#[derive(Serialize)]
pub struct Found {
    pub repository: String,
    pub path: String,
    pub line: u32,
    pub end_line: u32,
    pub score: f32,
    pub title: String,
    pub text: String,
    /// Present if the file is as that commit has it.
    pub commit: Option<String>,
    pub permalink: Option<String>,
}

impl Shelf<'_> {
    pub fn search(&self, text: &str, target: &Target, limit: usize, mode: Mode) -> Result<Results, Error> {
        if text.trim().is_empty() {
            return Err(Error::Setting("the query is empty".into()));
        }
        let (found, mut notes) = match target {
            Target::Named(names) => {
                (names.iter().map(|name| self.find(name)).collect::<Result<Vec<_>, _>>()?, Vec::new())
            }
            Target::All => {
                let (all, mut notes) = self.list();
                let (present, gone): (Vec<_>, Vec<_>) = all.into_iter().partition(|it| it.root.is_dir());
                notes.extend(
                    gone.iter().map(|it| format!("{} is gone; `recoat index --remove` forgets it", it.name)),
                );
                (present.into_iter().map(|it| (it, String::new())).collect(), notes)
            }
        };
        if found.is_empty() {
            return Err(Error::Setting("there is no index yet; run `recoat index`".into()));
        }
        let query = Query {
            text,
            indexes: found.iter().map(|(it, under)| (&it.index, under.as_str())).collect(),
            limit,
        };
        let mut ranker = Ranker::new(self, &query.indexes.iter().map(|it| it.0).collect::<Vec<_>>(), mode)?;
        // Bringing a result's file up to date may let another file in.
        let (mut checked, mut changes) = (BTreeSet::new(), Changes::default());
        let (hits, mode) = loop {
            let (hits, mode) = ranker.rank(&query, mode)?;
            let before = changes.changed + changes.removed;
            for (number, (repository, _)) in found.iter().enumerate() {
                let own = hits
                    .iter()
                    .filter(|hit| hit.index == number && checked.insert((number, hit.path.clone())));
                self.refresh(
                    repository,
                    &own.map(|hit| hit.path.as_str()).collect::<Vec<_>>(),
                    &mut changes,
                )?;
            }
            if changes.changed + changes.removed == before {
                break (hits, mode);
            }
        };
        notes.append(&mut ranker.notes);
        if changes.changed + changes.removed > 0 {
            notes.push(
                "Some files have changed. These results are current, but `recoat index` may find more."
                    .into(),
            );
        }
        let checkouts: Vec<_> = found.iter().map(|(it, _)| Checkout::around(&it.root)).collect();
        let cite = |hit: Hit| found[hit.index].0.cite(checkouts[hit.index].as_ref(), hit);
        Ok(Results {
            schema: report::SCHEMA,
            mode,
            results: hits.into_iter().map(cite).collect::<Result<_, _>>()?,
            notes,
        })
    }

    fn refresh(&self, repository: &Repository, paths: &[&str], changes: &mut Changes) -> Result<(), Error> {
        if paths.is_empty() {
            return Ok(());
        }
        let ((project, exclude), index) = (self.project(&repository.root)?, &repository.index);
        // Only a change to one of these files calls for a walk of the whole project.
        let folders = paths.iter().flat_map(|path| Path::new(path).ancestors().skip(1));
        let mut rules: BTreeSet<String> =
            folders.map(|it| it.join(".gitignore").display().to_string()).collect();
        rules.insert("recoat.toml".into());
        let mut rules_differ = false;
        for file in &rules {
            rules_differ |= project.read(file).ok().map(|bytes| git::blob(&bytes)) != index.blob(file)?;
        }
        let files = paths.iter().map(|path| (*path, project.read(path).map_err(|_| String::new())));
        index.update(files, changes)?;
        if rules_differ {
            index.keep_only(&project.walk(&[], &exclude)?.files, changes)?;
        }
        Ok(())
    }
}

impl Repository {
    fn cite(&self, checkout: Option<&Checkout>, hit: Hit) -> Result<Found, Error> {
        let Hit { path, line, end_line, score, title, text, .. } = hit;
        let blob = self.index.blob(&path)?.unwrap_or_default();
        let commit =
            self.commit.clone().filter(|commit| checkout.is_some_and(|it| it.holds(commit, &path, &blob)));
        let permalink = checkout
            .zip(commit.as_ref())
            .and_then(|(it, commit)| it.permalink(commit, &path, line, end_line));
        Ok(Found {
            repository: self.name.clone(),
            path,
            line,
            end_line,
            score,
            title,
            text,
            commit,
            permalink,
        })
    }
}
