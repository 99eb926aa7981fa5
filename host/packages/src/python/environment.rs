//! The distributions that are installed for one interpreter.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use recoat_machine::Layout;
use recoat_manifest::normalised;
use recoat_project::Project;

use crate::folder::Folder;
use crate::memo::Memo;
use crate::offer::Lookup;
use crate::python::library::SearchPath;
use crate::python::outline::Outline;

pub struct Environment {
    /// The interpreter's major and minor version.
    pub(crate) version: Option<(u32, u32)>,
    pub(crate) sites: Vec<Site>,
    pub(crate) standard: Option<Folder>,
    pub(crate) search_path: SearchPath,
    pub(crate) lookups: Memo<Lookup>,
    pub(crate) outlines: Memo<Arc<Outline>>,
    /// By the name of a package, all the modules in it.
    pub(crate) trees: Memo<Arc<Vec<String>>>,
    /// By the name of a module, the distribution that installed it.
    pub(crate) owners: Memo<Option<String>>,
}

/// A folder such as `site-packages`.
pub(crate) struct Site {
    pub folder: Folder,
    pub entries: Vec<String>,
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
        Self::with_sites(&layout, &layout.sites(), project)
    }

    /// An interpreter's standard library, with packages from other folders than its own.
    pub(crate) fn with_sites(layout: &Layout, sites: &[PathBuf], project: &Project) -> Self {
        let site =
            |path: &Path| Folder::open(path, project).map(|folder| Site { entries: folder.list(""), folder });
        let sites: Vec<Site> = sites.iter().filter_map(|path| site(path)).collect();
        let standard = layout.standard_library().and_then(|path| Folder::open(&path, project));
        let roots = standard.iter().cloned().chain(sites.iter().map(|site| site.folder.clone())).collect();
        Self {
            version: layout.version(),
            sites,
            standard,
            search_path: SearchPath::new(roots),
            lookups: Memo::default(),
            outlines: Memo::default(),
            trees: Memo::default(),
            owners: Memo::default(),
        }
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

    /// The name of the distribution that installed a file, or something in a folder.
    pub fn owner_of(&self, path: &str) -> Option<String> {
        let is_it = |file: &String| {
            file.strip_prefix(path).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        let lists = |distribution: &Distribution| self.recorded_files(distribution).iter().any(is_it);
        // Most distributions are named after their module, and then no other record need be read.
        let top = normalised(path.split(['/', '.']).next().unwrap_or(path));
        let namesakes = self.distributions().filter(|distribution| normalised(distribution.name) == top);
        namesakes.chain(self.distributions()).find(lists).map(|distribution| distribution.name.to_owned())
    }

    /// The files that a distribution installed.
    pub fn files_of(&self, name: &str) -> Vec<String> {
        let found =
            self.distributions().find(|distribution| normalised(distribution.name) == normalised(name));
        found.map(|distribution| self.recorded_files(&distribution)).unwrap_or_default()
    }

    fn recorded_files(&self, distribution: &Distribution) -> Vec<String> {
        let record = self.folder.read(&format!("{}/RECORD", distribution.entry)).unwrap_or_default();
        let record = String::from_utf8_lossy(&record);
        record.lines().filter_map(|line| line.split(',').next()).map(str::to_owned).collect()
    }
}
