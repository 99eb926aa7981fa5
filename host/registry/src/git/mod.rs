//! Fetches from a git repository with the user's own `git`, and checks nothing out.

mod repository;

use std::collections::BTreeMap;
use std::env;

use recoat_net::git::{self, Git, Login};
use tempfile::TempDir;

pub use self::repository::Repository;
use crate::file::{self, Kind, LARGEST, LARGEST_SIGNATURE, SIGNATURE_SUFFIX};
use crate::{Error, Fetched, Source};

pub(crate) fn fetch(repository: &Repository) -> Result<Fetched, Error> {
    let copy = BareCopy::new(repository)?;
    let commit = copy.fetch_commit()?;
    let entries = copy.entries(&commit)?;
    let read = |path: &str, limit| entries.get(path).map(|entry| copy.read(path, entry, limit)).transpose();
    let path = match repository.path.as_deref() {
        Some(path) if entries.contains_key(path) => path.to_owned(),
        folder => {
            let folder = folder.map(|folder| format!("{folder}/")).unwrap_or_default();
            let under = |prefix: &str| {
                let prefix = format!("{folder}{prefix}");
                entries.keys().filter_map(|path| path.strip_prefix(&prefix)).map(String::from).collect()
            };
            if Vec::is_empty(&under("")) {
                return Err(Error::at(repository, format!("commit {commit} has no such file or folder")));
            }
            let content = |name: &str| read(&format!("{folder}{name}"), LARGEST).ok().flatten();
            format!("{folder}{}", file::only_plugin(repository, |prefix| Ok(under(prefix)), content)?)
        }
    };
    let file_name = path.rsplit('/').next().unwrap_or_default().to_owned();
    Kind::require(&file_name, repository)?;
    let bytes = read(&path, LARGEST)?.unwrap_or_default();
    let signature = read(&format!("{path}{SIGNATURE_SUFFIX}"), LARGEST_SIGNATURE)?.map(file::text);
    let resolved = Repository { url: repository.url.clone(), reference: Some(commit), path: Some(path) };
    Ok(Fetched { file_name, bytes, signature, resolved: Source::Git(resolved) })
}

struct Entry {
    object: String,
    /// `None` for a symlink or a submodule.
    size: Option<u64>,
}

struct BareCopy<'a> {
    repository: &'a Repository,
    folder: TempDir,
}

impl<'a> BareCopy<'a> {
    fn new(repository: &'a Repository) -> Result<Self, Error> {
        let folder = tempfile::tempdir().map_err(Error::io("make a folder in", &env::temp_dir()))?;
        let copy = Self { repository, folder };
        copy.run(&["init", "--quiet", "--bare", "--template="])?;
        Ok(copy)
    }

    fn fetch_commit(&self) -> Result<String, Error> {
        let wanted = self.repository.reference.as_deref().unwrap_or("HEAD");
        let is_commit_id = wanted.len() >= 7 && wanted.bytes().all(|byte| byte.is_ascii_hexdigit());
        let name = match self.git().fetch_tip(wanted) {
            Ok(()) => "FETCH_HEAD",
            // No server gives out an abbreviated id, and some give out only the tips of their refs.
            Err(git::Error::Failed { .. }) if is_commit_id => {
                let everything = ["refs/heads/*:refs/all/heads/*", "refs/tags/*:refs/all/tags/*"];
                self.git().fetch_history(&everything).map_err(|error| self.failure(&error))?;
                wanted
            }
            Err(error) => return Err(self.failure(&error)),
        };
        let commit = self.run(&["rev-parse", "--verify", &format!("{name}^{{commit}}")]);
        let commit = commit.map_err(|_| Error::at(self.repository, format!("it has no commit {wanted}")))?;
        Ok(file::text(commit).trim().to_owned())
    }

    fn entries(&self, commit: &str) -> Result<BTreeMap<String, Entry>, Error> {
        let listing = file::text(self.run(&["ls-tree", "-r", "-z", "--long", commit])?);
        let entry = |line: &str| {
            let (fields, path) = line.split_once('\t')?;
            let [mode, _, object, size] = fields.split_whitespace().collect::<Vec<_>>()[..] else {
                return None;
            };
            let size = size.parse().ok().filter(|_| mode.starts_with("100"));
            Some((path.to_owned(), Entry { object: object.to_owned(), size }))
        };
        Ok(listing.split('\0').filter_map(entry).collect())
    }

    fn read(&self, path: &str, entry: &Entry, limit: u64) -> Result<Vec<u8>, Error> {
        let refuse = |reason| Error::at(self.repository, format!("{path} is {reason}"));
        let size = entry.size.ok_or_else(|| refuse("a symlink or a submodule; name the real file"))?;
        file::check_size(size, limit, self.repository)?;
        let bytes = self.run(&["cat-file", "blob", &entry.object])?;
        if bytes.starts_with(b"version https://git-lfs.") {
            return Err(refuse("kept in Git LFS; commit the file itself, or publish it to a registry"));
        }
        Ok(bytes)
    }

    fn git(&self) -> Git<'_> {
        Git { git_dir: self.folder.path(), url: &self.repository.url, login: Login::Users }
    }

    fn run(&self, arguments: &[&str]) -> Result<Vec<u8>, Error> {
        self.git().run(arguments).map_err(|error| self.failure(&error))
    }

    fn failure(&self, error: &git::Error) -> Error {
        Error::at(self.repository, error.to_string())
    }
}
