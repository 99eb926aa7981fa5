//! Finds the file of one package that a specifier means, as TypeScript would.

use std::io;
use std::path::{Path, PathBuf};

use oxc_resolver::{FileMetadata, FileSystem, ResolveError, ResolveOptions, ResolverGeneric};

use crate::folder::Folder;

/// The resolver sees this one package and nothing else, so no field of a package.json can lead it out.
pub(super) struct Resolver {
    /// Where the package seems to be. No real folder stands behind it.
    mount: PathBuf,
    inner: ResolverGeneric<Mounted>,
}

struct Mounted(Option<(PathBuf, Folder)>);

impl Resolver {
    pub fn new(package: &str, folder: &Folder) -> Self {
        let mount = Path::new("/node_modules").join(package);
        let options = ResolveOptions {
            cwd: Some("/".into()),
            condition_names: ["import", "node"].map(String::from).into(),
            symlinks: false,
            node_path: false,
            ..ResolveOptions::default()
        };
        let files = Mounted(Some((mount.clone(), folder.clone())));
        Self { mount, inner: ResolverGeneric::new_with_file_system(files, options) }
    }

    /// Both paths start from the package's folder. With no importer, the specifier is the project's.
    pub fn resolve(&self, importer: Option<&str>, specifier: &str) -> Option<String> {
        let importer = importer.map_or_else(|| "/project.ts".into(), |path| self.mount.join(path));
        let found = self.inner.resolve_dts(importer, specifier).ok()?;
        Some(found.path().strip_prefix(&self.mount).ok()?.to_str()?.to_owned())
    }
}

impl Mounted {
    fn inside<'a>(&self, path: &'a Path) -> Option<(&Folder, &'a str)> {
        let (mount, folder) = self.0.as_ref()?;
        Some((folder, path.strip_prefix(mount).ok()?.to_str()?))
    }
}

impl FileSystem for Mounted {
    fn new() -> Self {
        Self(None)
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.inside(path).and_then(|(folder, path)| folder.read(path)).ok_or(io::ErrorKind::NotFound.into())
    }

    fn read_to_string(&self, path: &Path) -> io::Result<String> {
        String::from_utf8(self.read(path)?).map_err(io::Error::other)
    }

    fn metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        let is_above = || self.0.as_ref().is_some_and(|(mount, _)| mount.starts_with(path)).then_some(true);
        let is_folder = self.inside(path).and_then(|(folder, path)| folder.is_folder(path)).or_else(is_above);
        let is_folder = is_folder.ok_or(io::ErrorKind::NotFound)?;
        Ok(FileMetadata::new(!is_folder, is_folder, false))
    }

    fn symlink_metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        self.metadata(path)
    }

    fn read_link(&self, _: &Path) -> Result<PathBuf, ResolveError> {
        Err(io::Error::from(io::ErrorKind::InvalidInput).into())
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        Ok(path.to_owned())
    }
}
