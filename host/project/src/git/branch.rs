//! Makes commits on a new branch or the current one, and takes them back.

use std::path::Path;

use git2::{Branch, Oid, RepositoryState, Signature};
use recoat_model::FileResult;
use serde::{Deserialize, Serialize};

use super::Git;
use super::tree::{Overlay, Stored, set};
use crate::{Error, Project};

pub struct Commit<'a> {
    pub message: String,
    /// Cumulative: all that differs from the files as they were read, earlier commits included.
    pub results: &'a [FileResult],
}

/// Commits that were made.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Branched {
    pub name: String,
    /// The commit that they build on.
    pub base: String,
    /// The branch that was checked out, if one was.
    pub base_branch: Option<String>,
    pub tip: String,
    /// Their ids, oldest first.
    pub commits: Vec<String>,
    /// What the commits leave out, in sentences for the user.
    pub notes: Vec<String>,
}

impl Project {
    /// Whether [`Self::prepare_branch`] could make this branch, to be asked before the work is done.
    pub fn check_branch(&self, name: &str) -> Result<(), Error> {
        Git::open(self)?.check_new(name)
    }

    /// Writes the commits of a new branch off HEAD. HEAD, the index and the working tree are not touched.
    pub fn prepare_branch(&self, name: &str, commits: &[Commit]) -> Result<Branched, Error> {
        let git = Git::open(self)?;
        git.check_new(name)?;
        git.write(name, commits)
    }

    /// Makes that branch, unless a try that was cut short has.
    pub fn create_branch(&self, Branched { name, tip, .. }: &Branched) -> Result<(), Error> {
        if self.branch_tip(name)?.as_ref() != Some(tip) {
            Git::open(self)?.repository.reference(&full(name), tip.parse()?, false, "recoat: commit")?;
        }
        Ok(())
    }

    /// Commits on the current branch results that are applied to the working tree. Of the index, only
    /// their own entries change. From the default branch it first switches to a new one.
    pub fn commit_here(&self, commits: &[Commit]) -> Result<Branched, Error> {
        let git = Git::open(self)?;
        let current = git.current()?;
        let spare =
            (1..100).map(|number| format!("recoat-{number}")).find(|name| git.check_new(name).is_ok());
        let made =
            git.write(spare.as_ref().filter(|_| git.may_be_default(&current)).unwrap_or(&current), commits)?;
        git.check_name(&made.name)?;
        if made.name != current {
            git.repository.branch(&made.name, &git.tip()?, false)?;
            git.repository.set_head(&full(&made.name))?;
        }
        git.advance(&made.name, made.base.parse()?, made.tip.parse()?, "recoat: commit")?;
        Ok(made)
    }

    /// Fails if another branch that holds the commits is checked out, since deleting theirs would undo nothing.
    pub fn check_unmerged(&self, made: &Branched) -> Result<(), Error> {
        let git = Git::open(self)?;
        let (head, tip) = (git.tip()?.id(), made.tip.parse()?);
        if git.current().ok().as_ref() != Some(&made.name) && git.holds_commit(head, tip) {
            let Branched { name, base, .. } = made;
            return Err(Error::Git(format!("{name} has been merged; use `git revert {base:.12}..{tip}`")));
        }
        Ok(())
    }

    /// Takes back what [`Self::commit_here`] made, unless the branch has moved on. No file is touched.
    pub fn uncommit(&self, made: &Branched) -> Result<(), Error> {
        let git = Git::open(self)?;
        if git.current().ok().as_ref() != Some(&made.name) {
            return Err(Error::Git(format!("the commit is on {}; check that branch out first", made.name)));
        }
        if git.tip()?.id().to_string() != made.tip {
            return Err(moved_on(&made.name));
        }
        let tip: Oid = made.tip.parse()?;
        let mut pushed = git.repository.references_glob("refs/remotes/*")?.flatten();
        if pushed.any(|reference| reference.target().is_some_and(|it| git.holds_commit(it, tip))) {
            return Err(Error::Git(format!("the commit has been pushed; use `git revert {tip}`")));
        }
        git.advance(&made.name, tip, made.base.parse()?, "recoat: undo")?;
        match made.base_branch.as_ref().filter(|it| **it != made.name) {
            Some(left) if self.branch_tip(left)?.as_ref() == Some(&made.base) => {
                git.repository.set_head(&full(left))?;
                self.delete_branch(&made.name, &made.base)
            }
            _ => Ok(()),
        }
    }

    /// `None` if there is no such branch.
    pub fn branch_tip(&self, name: &str) -> Result<Option<String>, Error> {
        match Git::open(self)?.repository.refname_to_id(&full(name)) {
            Ok(id) => Ok(Some(id.to_string())),
            Err(error)
                if matches!(error.code(), git2::ErrorCode::NotFound | git2::ErrorCode::InvalidSpec) =>
            {
                Ok(None)
            }
            Err(error) => Err(error.into()),
        }
    }

    /// Deletes a branch that still ends at `tip` and is not checked out. One that is gone is no error.
    pub fn delete_branch(&self, name: &str, tip: &str) -> Result<(), Error> {
        let git = Git::open(self)?;
        let reference = match git.repository.find_reference(&full(name)) {
            Err(error) if error.code() == git2::ErrorCode::NotFound => return Ok(()),
            other => other?,
        };
        if reference.target().is_none_or(|now| now.to_string() != tip) {
            return Err(moved_on(name));
        }
        let mut branch = Branch::wrap(reference);
        if branch.is_head() {
            return Err(Error::Git(format!("{name} is checked out; switch to another branch first")));
        }
        Ok(branch.delete()?)
    }
}

impl Git {
    pub(super) fn check_name(&self, name: &str) -> Result<(), Error> {
        if name.starts_with("refs/") || name == "@" || !Branch::name_is_valid(name).unwrap_or(false) {
            return Err(Error::Git(format!("`{name}` is not a valid name for a branch")));
        }
        if self.is_default(name) {
            return Err(Error::Git(format!(
                "Recoat never commits on main, master or the default branch; name another branch than {name}"
            )));
        }
        Ok(())
    }

    fn holds_commit(&self, tip: Oid, commit: Oid) -> bool {
        tip == commit || self.repository.graph_descendant_of(tip, commit) == Ok(true)
    }

    /// Where nothing says which branch is the default, any but Recoat's own may be.
    fn may_be_default(&self, name: &str) -> bool {
        let is_unknown = self.defaults().iter().all(|it| self.repository.find_reference(&full(it)).is_err())
            && self.remotes().iter().all(|remote| self.default_of(remote).is_none());
        self.is_default(name) || (is_unknown && !name.starts_with("recoat-"))
    }

    fn check_new(&self, name: &str) -> Result<(), Error> {
        self.check_name(name)?;
        self.tip()?;
        let wanted = full(name);
        for reference in self.repository.references_glob("refs/heads/*")? {
            let taken = String::from_utf8_lossy(reference?.name_bytes()).into_owned();
            // A ref is a file, so `a` and `a/b` cannot both exist.
            if Path::new(&taken).starts_with(&wanted) || Path::new(&wanted).starts_with(&taken) {
                let taken = taken.trim_start_matches("refs/heads/");
                return Err(Error::Git(format!("the branch {taken} already exists; name a new one")));
            }
        }
        match self.remotes().iter().find(|remote| self.is_known_on(remote, name)) {
            Some(remote) => {
                Err(Error::Git(format!("the branch {name} already exists on {remote}; name a new one")))
            }
            None => Ok(()),
        }
    }

    /// The branch that is checked out, if it may take a commit now.
    fn current(&self) -> Result<String, Error> {
        self.tip()?;
        let name = self.head()?.and_then(|head| head.branch);
        let name = name.ok_or_else(|| Error::Git("HEAD is detached; check out a branch first".into()))?;
        if self.repository.state() != RepositoryState::Clean {
            return Err(Error::Git("a merge, rebase or the like is under way; finish it first".into()));
        }
        Ok(name)
    }

    /// Writes the commits, which no ref leads to yet.
    fn write(&self, name: &str, commits: &[Commit]) -> Result<Branched, Error> {
        let base = self.tip()?;
        let fallback = |_| Signature::now("Recoat", "recoat@localhost");
        let author = self.repository.author_from_env().or_else(fallback)?;
        let committer = self.repository.committer_from_env().unwrap_or_else(|_| author.clone());
        let mut overlay = Overlay::new(self, base.tree()?)?;
        let (mut tip, mut ids) = (base.clone(), Vec::new());
        for Commit { message, results } in commits {
            let tree = overlay.tree_with(results)?;
            if tree.id() != tip.tree_id() {
                // `git log` prints a message as it is, and parts of one come from plugins and models.
                let message = message.replace(|letter: char| letter.is_control() && letter != '\n', " ");
                let message = format!("{}\n", message.trim());
                let id = self.repository.commit(None, &author, &committer, &message, &tree, &[&tip])?;
                tip = self.repository.find_commit(id)?;
                ids.push(id.to_string());
            }
        }
        let [untracked, dirty] =
            [overlay.untracked, overlay.dirty].map(|paths| Vec::from_iter(paths).join(", "));
        if ids.is_empty() {
            return Err(Error::NothingToCommit { untracked });
        }
        let mut notes = Vec::new();
        if !untracked.is_empty() {
            notes.push(format!("Left out of the commits, because they are not committed yet: {untracked}."));
        }
        if !dirty.is_empty() {
            notes.push(format!(
                "The commits leave out your uncommitted edits, which any tests ran with: {dirty}."
            ));
        }
        let (base, tip) = (base.id().to_string(), tip.id().to_string());
        let base_branch = self.head()?.and_then(|head| head.branch);
        Ok(Branched { name: name.to_owned(), base, base_branch, tip, commits: ids, notes })
    }

    /// Moves the current branch, and with it the index entries that differ between the two commits.
    fn advance(&self, name: &str, from: Oid, to: Oid, why: &str) -> Result<(), Error> {
        let repository = &self.repository;
        let (old, new) = (repository.find_commit(from)?.tree()?, repository.find_commit(to)?.tree()?);
        let diff = repository.diff_tree_to_tree(Some(&old), Some(&new), None)?;
        let mut index = repository.index()?;
        for path in diff.deltas().filter_map(|delta| delta.new_file().path()) {
            let staged = index.get_path(path, 0).map(|entry| Stored { id: entry.id, mode: entry.mode });
            let wanted = Stored::in_tree(&new, path);
            if staged != Stored::in_tree(&old, path) && staged != wanted {
                let path = path.display();
                return Err(Error::Git(format!(
                    "you have staged changes to {path}; commit or unstage them first"
                )));
            }
            set(&mut index, path, wanted)?;
        }
        repository.reference_matching(&full(name), to, true, from, why)?;
        if let Err(cause) = index.write() {
            repository.reference_matching(&full(name), from, true, to, "recoat: roll back")?;
            return Err(cause.into());
        }
        Ok(())
    }
}

pub(super) fn full(branch: &str) -> String {
    format!("refs/heads/{branch}")
}

fn moved_on(name: &str) -> Error {
    Error::Git(format!("the branch {name} has changed since, so it is left as it is; use `git revert`"))
}
