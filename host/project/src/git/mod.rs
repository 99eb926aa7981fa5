//! The repository that holds a project: reading it, committing to it and pushing from it.

mod branch;
mod history;
mod push;
mod tree;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use git2::{
    Delta, DiffOptions, ErrorCode, FileMode, Repository, RepositoryOpenFlags, TreeWalkMode, TreeWalkResult,
};
use serde::{Deserialize, Serialize};

pub use self::branch::{Branched, Commit};
pub use self::push::Remote;
use crate::{Error, Project};

/// What is checked out.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Head {
    pub commit: String,
    /// `None` if HEAD is detached.
    pub branch: Option<String>,
    /// Whether that is main, master or the default branch, which never get a commit.
    pub is_default: bool,
}

struct Git {
    repository: Repository,
    /// The root of the working tree.
    top: PathBuf,
    /// Turns a project path into the repository's: empty, or a folder and a slash.
    prefix: String,
}

impl From<git2::Error> for Error {
    fn from(cause: git2::Error) -> Self {
        Self::Git(format!("git failed: {}", cause.message()))
    }
}

impl Project {
    /// `None` outside a repository, and in one that has no commit yet.
    pub fn head(&self) -> Result<Option<Head>, Error> {
        Git::find(self)?.map_or(Ok(None), |git| git.head())
    }

    /// The root's path in its repository, with a slash after it unless it is empty.
    pub fn folder_in_repository(&self) -> String {
        let inside = self
            .root()
            .ancestors()
            .find(|it| it.join(".git").exists())
            .and_then(|top| self.root().strip_prefix(top).ok());
        inside
            .filter(|it| !it.as_os_str().is_empty())
            .map(|it| format!("{}/", it.display()))
            .unwrap_or_default()
    }

    /// Whether git would ignore a new file at this path.
    pub fn is_ignored_by_git(&self, path: &str) -> Result<bool, Error> {
        let Some(git) = Git::find(self)? else { return Ok(false) };
        Ok(git.repository.is_path_ignored(git.path(path))?)
    }

    /// The files that differ from where HEAD parted from `reference`, uncommitted and untracked ones
    /// included. None is deleted or protected. A repository inside this one is listed as its folder.
    pub fn changed_since(&self, reference: &str) -> Result<BTreeSet<String>, Error> {
        Ok(self.changes(reference, false)?.into_keys().collect())
    }

    /// The same, each with its new or changed lines. That takes the old texts, which a partial clone may lack.
    pub fn lines_changed_since(&self, reference: &str) -> Result<BTreeMap<String, BTreeSet<u32>>, Error> {
        self.changes(reference, true)
    }

    /// The wanted files as they were where HEAD parted from `reference`. None is protected or a link.
    pub fn files_at(
        &self,
        reference: &str,
        is_wanted: impl Fn(&str) -> bool,
    ) -> Result<Vec<(String, Vec<u8>)>, Error> {
        let (git, mut found) = (Git::open(self)?, Vec::new());
        git.tree_at_fork(reference)?.walk(TreeWalkMode::PreOrder, |folder, entry| {
            let whole = format!("{folder}{}", String::from_utf8_lossy(entry.name_bytes()));
            let is_file =
                [FileMode::Blob, FileMode::BlobExecutable].map(i32::from).contains(&entry.filemode());
            let path = whole.strip_prefix(&git.prefix).filter(|path| is_file && is_wanted(path));
            found.extend(
                path.filter(|path| !self.is_protected(path)).map(|path| (path.to_owned(), entry.id())),
            );
            TreeWalkResult::Ok
        })?;
        found
            .into_iter()
            .map(|(path, id)| Ok((path, git.repository.find_blob(id)?.content().to_vec())))
            .collect()
    }

    fn changes(&self, reference: &str, with_lines: bool) -> Result<BTreeMap<String, BTreeSet<u32>>, Error> {
        let git = Git::open(self)?;
        let tree = git.tree_at_fork(reference)?;
        let mut options = DiffOptions::new();
        options.include_untracked(true).recurse_untracked_dirs(true);
        options.show_untracked_content(true).context_lines(0);
        let diff = git.repository.diff_tree_to_workdir_with_index(Some(&tree), Some(&mut options))?;
        let mut changed = BTreeMap::new();
        for (index, delta) in diff.deltas().enumerate().filter(|(_, delta)| delta.status() != Delta::Deleted)
        {
            let Some(raw) = delta.new_file().path().filter(|it| git.top.join(it).symlink_metadata().is_ok())
            else {
                continue;
            };
            // A name that is not UTF-8 is spelled as the walk spells it, which then reports it.
            let whole = raw.to_string_lossy();
            let path = whole.strip_prefix(&git.prefix).map(|path| path.trim_end_matches('/'));
            let Some(path) = path.filter(|path| !self.is_protected(path)) else { continue };
            let lines: &mut BTreeSet<u32> = changed.entry(path.to_owned()).or_default();
            let patch = if with_lines { git2::Patch::from_diff(&diff, index)? } else { None };
            let Some(patch) = patch else { continue };
            for number in 0..patch.num_hunks() {
                let (hunk, _) = patch.hunk(number)?;
                lines.extend(hunk.new_start()..hunk.new_start() + hunk.new_lines());
            }
        }
        Ok(changed)
    }
}

impl Git {
    fn find(project: &Project) -> Result<Option<Self>, Error> {
        let root = project.root();
        // Named outright, or committed files that look like a bare repository would be taken for it.
        let Some(top) = root.ancestors().find(|folder| folder.join(".git").exists()) else { return Ok(None) };
        let flags = RepositoryOpenFlags::NO_SEARCH;
        let repository =
            Repository::open_ext(top.join(".git"), flags, [] as [&Path; 0]).map_err(|cause| {
                Error::Git(format!("cannot open the repository in {}: {}", top.display(), cause.message()))
            })?;
        let inside = root.strip_prefix(top).ok().and_then(Path::to_str);
        let inside = inside.ok_or_else(|| Error::NotUtf8 { path: root.to_owned() })?;
        let prefix = if inside.is_empty() { String::new() } else { format!("{inside}/") };
        Ok(Some(Self { repository, top: top.to_owned(), prefix }))
    }

    fn open(project: &Project) -> Result<Self, Error> {
        Self::find(project)?.ok_or_else(|| {
            let root = project.root().display();
            Error::Git(format!("{root} is not in a git repository; run `git init` there, and commit"))
        })
    }

    fn path(&self, in_project: &str) -> PathBuf {
        format!("{}{in_project}", self.prefix).into()
    }

    fn head(&self) -> Result<Option<Head>, Error> {
        let head = match self.repository.head() {
            Err(error) if error.code() == ErrorCode::UnbornBranch => return Ok(None),
            other => other?,
        };
        let branch = head.name()?.strip_prefix("refs/heads/").map(str::to_owned);
        let is_default = branch.as_deref().is_some_and(|name| self.is_default(name));
        Ok(Some(Head { commit: head.peel_to_commit()?.id().to_string(), branch, is_default }))
    }

    fn tip(&self) -> Result<git2::Commit<'_>, Error> {
        match self.repository.head() {
            Err(error) if error.code() == ErrorCode::UnbornBranch => Err(Error::Git(format!(
                "the repository in {} has no commit to build on; commit your files first",
                self.top.display()
            ))),
            head => Ok(head?.peel_to_commit()?),
        }
    }

    /// The files where HEAD parted from `reference`.
    fn tree_at_fork(&self, reference: &str) -> Result<git2::Tree<'_>, Error> {
        let named = self.repository.revparse_single(reference).and_then(|found| found.peel_to_commit());
        let named = named.map_err(|_| {
            Error::Git(format!(
                "`{reference}` names no commit in {}; fetch it, or name another",
                self.top.display()
            ))
        })?;
        let fork = self.repository.merge_base(named.id(), self.tip()?.id()).unwrap_or(named.id());
        Ok(self.repository.find_commit(fork)?.tree()?)
    }

    fn remotes(&self) -> Vec<String> {
        let Ok(names) = self.repository.remotes() else { return Vec::new() };
        names.iter_bytes().map(|name| String::from_utf8_lossy(name).into_owned()).collect()
    }

    fn setting(&self, key: &str) -> Option<String> {
        self.repository.config().ok()?.get_string(key).ok()
    }

    fn default_of(&self, remote: &str) -> Option<String> {
        let folder = format!("refs/remotes/{remote}/");
        let head = self.repository.find_reference(&format!("{folder}HEAD")).ok()?;
        Some(head.symbolic_target().ok()??.strip_prefix(&folder)?.to_owned())
    }

    fn is_known_on(&self, remote: &str, branch: &str) -> bool {
        self.repository.find_reference(&format!("refs/remotes/{remote}/{branch}")).is_ok()
    }

    /// Case is ignored, as it is by some file systems that refs are stored on.
    fn is_default(&self, name: &str) -> bool {
        self.defaults().iter().any(|default| default.eq_ignore_ascii_case(name))
    }

    fn defaults(&self) -> Vec<String> {
        (["main", "master"].map(String::from).into_iter())
            .chain(self.setting("init.defaultBranch"))
            .chain(self.remotes().iter().filter_map(|remote| self.default_of(remote)))
            .collect()
    }
}
