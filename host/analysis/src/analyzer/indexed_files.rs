//! Supplies the project index with files: only those that a plugin's survey would see, and each version read once.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError, Weak};

use recoat_packages::{Ecosystem, Lookup, Offer, OfferKind, Side};
use recoat_plugin::{Plugin, Snapshot, Source, parallel};
use recoat_symbols::{Family, Hints, Installed, Sources, Summary};
use recoat_syntax::{Document, Language};
use rustc_hash::FxHashMap;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::analyzer::cache::{Cache, Stamp, Subject};
use crate::files::Overlay;

/// What one plugin may know of.
pub(super) struct Access {
    pub languages: Vec<Language>,
    /// Whether it is told where imports lead whatever it may read.
    follows_all_settings: bool,
    may_read: Box<dyn Fn(&str) -> bool + Send + Sync>,
}

impl Access {
    pub fn of(plugin: &Plugin) -> Self {
        let languages = Language::ALL.into_iter().filter(|language| plugin.reads(*language)).collect();
        // A table is data for Recoat's own component, so none of its author's code sees an answer.
        let follows_all_settings = plugin.table_package().is_some() || plugin.reads(Language::Text);
        Self { languages, follows_all_settings, may_read: Box::new(plugin.read_grant()) }
    }
}

/// Lasts for the whole command, so a change to the project costs only the files that it touches.
pub(super) struct IndexedFiles {
    cache: Option<Arc<Cache>>,
    /// By path and whether it is edited. Of a file's edited versions, only the latest is kept.
    versions: Mutex<HashMap<(String, bool), Arc<Version>>>,
}

#[derive(Default)]
struct Version {
    edited: Option<Arc<str>>,
    /// A copy that a plugin is looking at, and so is parsed already.
    lent: Mutex<Weak<Source>>,
    summary: OnceLock<Option<(Language, Arc<Summary>)>>,
    hints: OnceLock<Option<(Language, Arc<Hints>)>>,
}

impl IndexedFiles {
    pub fn new(cache: Option<Arc<Cache>>) -> Self {
        Self { cache, versions: Mutex::default() }
    }

    fn version(&self, overlay: &Overlay, path: &str) -> Arc<Version> {
        let edited = overlay.replaced.get(path).map_or_else(|| overlay.edited.get(path), Option::as_ref);
        let mut versions = self.versions.lock().unwrap_or_else(PoisonError::into_inner);
        let version = versions.entry((path.into(), edited.is_some())).or_default();
        if version.edited.as_ref() != edited {
            *version = Arc::new(Version { edited: edited.cloned(), ..Version::default() });
        }
        Arc::clone(version)
    }

    /// Spares a file a second parse, should its summary be needed while a plugin has it.
    pub fn lend(&self, overlay: &Overlay, source: &Arc<Source>) {
        if !source.document.is_abridged() {
            let version = self.version(overlay, &source.path);
            *version.lent.lock().unwrap_or_else(PoisonError::into_inner) = Arc::downgrade(source);
        }
    }

    fn summary(&self, overlay: &Overlay, path: &str) -> Option<(Language, Arc<Summary>)> {
        let version = self.version(overlay, path);
        let summarize = || {
            let lent = version.lent.lock().unwrap_or_else(PoisonError::into_inner).upgrade();
            let source = lent.or_else(|| read(overlay, path).map(Arc::new))?;
            let summary = self.cached(overlay, &source, Subject::Summary, |document| {
                let _phase = tracing::info_span!(parent: None, "index, parse").entered();
                document.excess().is_none().then(|| Summary::of(document).without_signatures())
            });
            Some((source.document.language(), Arc::new(summary?)))
        };
        version.summary.get_or_init(summarize).clone()
    }

    fn hints(&self, overlay: &Overlay, path: &str) -> Option<(Language, Arc<Hints>)> {
        let scan = |source: Source| {
            (source.document.language(), Arc::new(self.cached(overlay, &source, Subject::Hints, Hints::of)))
        };
        self.version(overlay, path).hints.get_or_init(|| read(overlay, path).map(scan)).clone()
    }

    fn cached<T: Serialize + DeserializeOwned>(
        &self,
        overlay: &Overlay,
        source: &Source,
        subject: Subject,
        make: impl FnOnce(&Document) -> T,
    ) -> T {
        match &self.cache {
            Some(cache) => {
                cache.get_or_insert(Stamp::of(source, overlay, subject), || make(&source.document))
            }
            None => make(&source.document),
        }
    }
}

fn read(overlay: &Overlay, path: &str) -> Option<Source> {
    overlay.source(path, &|language| language != Language::Text).ok()
}

/// One state of the project, as one plugin may see one family of languages in it.
pub(super) struct VisibleFiles {
    files: Arc<IndexedFiles>,
    overlay: Arc<Overlay>,
    access: Arc<Access>,
    languages: Vec<Language>,
    paths: Vec<String>,
    /// For each of them. One search asks for the same few many times.
    summaries: FxHashMap<String, OnceLock<Option<Arc<Summary>>>>,
}

impl VisibleFiles {
    pub fn new(
        files: &Arc<IndexedFiles>,
        overlay: &Arc<Overlay>,
        access: &Arc<Access>,
        family: Family,
    ) -> Self {
        let mut languages = access.languages.clone();
        languages.retain(|language| Family::of(*language) == Some(family));
        let is_visible = |path: &&String| {
            (languages.contains(&Language::of(path)) || Language::may_be_script(path))
                // Answers are parted by tabs and line breaks.
                && !path.contains(char::is_control)
        };
        let paths: Vec<String> = overlay.paths().iter().filter(is_visible).cloned().collect();
        Self {
            files: Arc::clone(files),
            overlay: Arc::clone(overlay),
            access: Arc::clone(access),
            languages,
            summaries: paths.iter().map(|path| (path.clone(), OnceLock::new())).collect(),
            paths,
        }
    }

    fn if_visible<T>(&self, found: Option<(Language, T)>) -> Option<T> {
        found.filter(|(language, _)| self.languages.contains(language)).map(|(_, content)| content)
    }
}

fn holds(sorted: &[String], path: &str) -> bool {
    sorted.binary_search_by(|known| known.as_str().cmp(path)).is_ok()
}

impl Sources for VisibleFiles {
    fn paths(&self) -> &[String] {
        &self.paths
    }

    fn summary(&self, path: &str) -> Option<Arc<Summary>> {
        self.summaries
            .get(path)?
            .get_or_init(|| self.if_visible(self.files.summary(&self.overlay, path)))
            .clone()
    }

    fn hints(&self) -> Vec<Option<Arc<Hints>>> {
        let _phase = tracing::info_span!(parent: None, "index, search").entered();
        self.overlay.files.expect_rereading();
        parallel::map(&self.paths, |path| self.if_visible(self.files.hints(&self.overlay, path)))
    }

    /// Code that is yet to be changed was written for the old version, so that one is asked first.
    fn installed(&self, name: &str, path: &str) -> Option<Installed> {
        let ecosystem =
            if self.languages.contains(&Language::Python) { Ecosystem::Python } else { Ecosystem::Npm };
        [Side::Before, Side::After].into_iter().find_map(|side| {
            let Lookup::Offered(Offer { kind, returns, .. }) =
                self.overlay.files.packages.look_up(ecosystem, side, name, path)
            else {
                return None;
            };
            match kind {
                OfferKind::Class => Some(Installed::Class),
                OfferKind::Function => Some(Installed::Function { returns }),
                OfferKind::Variable => Some(Installed::Variable { holds: returns }),
                _ => None,
            }
        })
    }

    fn configuration(&self, path: &str) -> Option<String> {
        let is_granted = self.access.follows_all_settings || (self.access.may_read)(path);
        let is_readable = path.ends_with(".json") && is_granted && holds(self.overlay.paths(), path);
        Some(is_readable.then(|| self.overlay.source_of_any(path))?.ok()?.document.text().to_owned())
    }
}
