//! The distributions that are installed for one interpreter.

use std::path::Path;

use recoat_machine::Layout;
use recoat_manifest::normalised;
use recoat_project::Project;

use crate::folder::Folder;
use crate::python::library::SearchPath;

pub struct Environment {
    /// The interpreter's major and minor version.
    pub(crate) version: Option<(u32, u32)>,
    pub(crate) sites: Vec<Site>,
    pub(crate) search_path: SearchPath,
}

/// A folder such as `site-packages`.
pub(crate) struct Site {
    pub folder: Folder,
    entries: Vec<String>,
}

struct Distribution<'a> {
    /// The name of its metadata, such as `acme_lib-1.5.dist-info`.
    entry: &'a str,
    name: &'a str,
    version: Option<&'a str>,
}

impl Environment {
    pub fn open(interpreter: &Path, project: &Project) -> Self {
        let layout = Layout::of(interpreter);
        let site =
            |path: &Path| Folder::open(path, project).map(|folder| Site { entries: folder.list(""), folder });
        let sites: Vec<Site> = layout.sites().iter().filter_map(|path| site(path)).collect();
        let standard = layout.standard_library().and_then(|path| Folder::open(&path, project));
        let roots = standard.into_iter().chain(sites.iter().map(|site| site.folder.clone())).collect();
        Self { version: layout.version(), sites, search_path: SearchPath::new(roots) }
    }

    /// The version of a distribution, however its name is spelled.
    pub fn version_of(&self, name: &str) -> Option<String> {
        let name = normalised(name);
        self.sites.iter().find_map(|site| {
            let found = site.distributions().find(|distribution| normalised(distribution.name) == name)?;
            let version = found.version.map(str::to_owned).or_else(|| site.recorded_version(found.entry))?;
            version.parse::<pep440_rs::Version>().is_ok().then_some(version)
        })
    }
}

impl Site {
    fn distributions(&self) -> impl Iterator<Item = Distribution<'_>> {
        self.entries.iter().filter_map(|entry| {
            let mut parts = entry.strip_suffix(".dist-info").or(entry.strip_suffix(".egg-info"))?.split('-');
            Some(Distribution { entry, name: parts.next()?, version: parts.next() })
        })
    }

    /// An egg's metadata may have no version in its name, and is either a folder or one file.
    fn recorded_version(&self, entry: &str) -> Option<String> {
        let bytes = self.folder.read(&format!("{entry}/PKG-INFO")).or_else(|| self.folder.read(entry))?;
        let text = String::from_utf8_lossy(&bytes);
        Some(text.lines().find_map(|line| line.strip_prefix("Version:"))?.trim().to_owned())
    }

    /// The folders that may be a library's own: those at the top, and `google/cloud/storage` for a
    /// distribution named `google-cloud-storage`.
    pub fn packages(&self) -> impl Iterator<Item = String> {
        let tops = self.entries.iter().filter(|entry| !entry.contains('.')).cloned();
        let nested = self.distributions().map(|distribution| normalised(distribution.name).replace('-', "/"));
        tops.chain(nested.filter(|path| path.contains('/')))
    }

    /// The name of the distribution that installed a file.
    pub fn owner_of(&self, path: &str) -> Option<String> {
        let lists = |distribution: &Distribution| {
            let record = self.folder.read(&format!("{}/RECORD", distribution.entry)).unwrap_or_default();
            String::from_utf8_lossy(&record).lines().any(|line| line.split(',').next() == Some(path))
        };
        self.distributions().find(lists).map(|distribution| distribution.name.to_owned())
    }
}
