//! A folder of installed code, which is read through one directory handle.

use std::path::Path;

use recoat_machine::children;
use recoat_project::Project;

/// Links inside it work, and one that leads out reads as a missing file.
#[derive(Clone)]
pub(crate) struct Folder {
    handle: Project,
    /// The project, and this folder's path in it, if it lies inside. The `protect` setting then covers it too.
    inside: Option<(Project, String)>,
}

impl Folder {
    pub fn open(path: &Path, project: &Project) -> Option<Self> {
        let handle = Project::open(path, &[]).ok()?;
        let inside = project.relative(path).ok().map(|own| (project.clone(), own));
        Some(Self { handle, inside })
    }

    pub fn path(&self) -> &Path {
        self.handle.root()
    }

    /// Its path from the project's root, if it lies inside.
    pub fn in_project(&self) -> Option<&str> {
        self.inside.as_ref().map(|(_, own)| own.as_str())
    }

    /// `None` if there is nothing at the path.
    pub fn is_folder(&self, path: &str) -> Option<bool> {
        Some(self.path().join(self.locate(path)?).is_dir())
    }

    pub fn read(&self, path: &str) -> Option<Vec<u8>> {
        self.handle.read(&self.locate(path)?).ok()
    }

    /// The sorted names in one of its folders. The empty path is its own.
    pub fn list(&self, path: &str) -> Vec<String> {
        let entries = self.locate(path).map(|real| children(&self.path().join(real))).unwrap_or_default();
        entries.iter().filter_map(|entry| Some(entry.file_name()?.to_str()?.to_owned())).collect()
    }

    /// Where a path really is, if it exists, stays inside and is not protected.
    fn locate(&self, path: &str) -> Option<String> {
        if !self.handle.exists(path) {
            return None;
        }
        let real = self.handle.relative(&self.path().join(path)).ok()?;
        let is_protected = |(project, own): &(Project, String)| {
            [path, &real]
                .iter()
                .any(|inner| project.protect_covers(format!("{own}/{inner}").trim_end_matches('/')))
        };
        (!self.inside.as_ref().is_some_and(is_protected)).then_some(real)
    }
}

/// `a/b/`, `a/` and the empty root, for `a/b/package.json`.
pub(crate) fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices('/').map(|(slash, _)| &path[..=slash]).chain([""])
}
