//! Keeps an audit's results, and reuses one for as long as all that its plugins were told or read is the same.
//!
//! There is one file for each project and set-up.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use recoat_cache::{CacheFolder, Slot};
use recoat_config::Workspace;
use recoat_plugin::{Snapshot, Source};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Unsurveyed;
use crate::analyzer::Analyzer;
use crate::analyzer::index::Asked;
use crate::files::Overlay;

pub(super) type Digest = [u8; 32];
type Key = (String, Subject);

/// What an entry holds about its file.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum Subject {
    Findings,
    /// With the index of the plugin.
    Survey(usize),
    /// What the project index knows of it.
    Summary,
    /// Which of the index's searches it may matter to.
    Hints,
    /// Its uses of what installed packages lack or deprecate.
    Installed,
}

pub(super) struct Cache {
    file: Slot,
    old: BTreeMap<Key, Entry>,
    new: Mutex<BTreeMap<Key, Entry>>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    source: Digest,
    reads: Vec<(Read, Digest)>,
    /// It is decoded only when it is used.
    result: Vec<u8>,
}

/// Something beyond its own file that a call has looked at.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum Read {
    Paths,
    File(String),
    /// A plugin's index, and a key.
    Fact(usize, String),
    /// With the digest of the answer.
    Index(Asked, Digest),
}

/// A file as a call is told of it.
pub(super) struct Stamp(Key, Digest);

/// Shows plugins the project, and notes what they look at.
pub(super) struct ReadLog {
    pub overlay: Arc<Overlay>,
    pub is_survey: bool,
    reads: Mutex<BTreeSet<Read>>,
    /// By path, the files whose nodes a plugin may ask about.
    shown: Mutex<BTreeMap<String, Arc<Source>>>,
    is_spoiled: AtomicBool,
}

pub(super) fn digest(value: &impl Serialize) -> Digest {
    blake3::hash(&postcard::to_stdvec(value).unwrap_or_default()).into()
}

impl Stamp {
    pub fn of(source: &Source, overlay: &Overlay, subject: Subject) -> Self {
        let Source { path, module, is_test, document, .. } = source;
        let dialect = document.assumed_dialect().map(|dialect| dialect as u8);
        let about = (module, is_test, dialect, overlay.files.oldest_python(path));
        Self((path.clone(), subject), blake3::keyed_hash(&digest(&about), document.text().as_bytes()).into())
    }

    /// For a result that depends on something more.
    pub fn and(self, other: &Digest) -> Self {
        Self(self.0, digest(&(self.1, other)))
    }
}

impl Cache {
    /// `None` if this build of Recoat cannot be told from another. A damaged file reads as an empty one.
    pub fn open(workspace: &Workspace, target: &str) -> Option<Self> {
        let Workspace { project, options, rules, home, .. } = workspace;
        let plugins = rules.plugins.iter().map(|loaded| {
            (
                loaded.plugin.identity(),
                loaded.asked_for,
                Vec::from_iter(loaded.selected.iter().map(|selection| *selection as u8)),
            )
        });
        let setup = (project.root().as_os_str(), target, &options.protect, Vec::from_iter(plugins));
        let file = CacheFolder::open(home.cache.join("results"))?.slot(&setup)?;
        Some(Self { old: file.load().unwrap_or_default(), file, new: Mutex::default() })
    }

    /// For a result that depends on nothing but its file.
    pub fn get_or_insert<T: Serialize + DeserializeOwned>(
        &self,
        stamp: Stamp,
        make: impl FnOnce() -> T,
    ) -> T {
        let Stamp(key, source) = stamp;
        let stored = self.old.get(&key).filter(|entry| entry.source == source);
        stored.and_then(|entry| postcard::from_bytes(&entry.result).ok()).unwrap_or_else(|| {
            let made = make();
            if let Ok(result) = postcard::to_stdvec(&made) {
                let entry = Entry { source, reads: Vec::new(), result };
                self.new.lock().unwrap_or_else(PoisonError::into_inner).insert(key, entry);
            }
            made
        })
    }

    /// Drops the entries of the files that are `gone`. A cache that cannot be written only costs time.
    pub fn save(&self, gone: impl Fn(&str) -> bool) {
        let new = self.new.lock().unwrap_or_else(PoisonError::into_inner);
        if new.is_empty() && !self.old.keys().any(|(path, _)| gone(path)) {
            return;
        }
        let mut entries: BTreeMap<&Key, &Entry> =
            self.old.iter().filter(|((path, _), _)| !gone(path)).collect();
        entries.extend(new.iter());
        self.file.store(&entries);
    }
}

impl Analyzer<'_> {
    pub(super) fn recall<T: DeserializeOwned>(
        &self,
        Stamp(key, source): &Stamp,
        overlay: &Arc<Overlay>,
    ) -> Result<Option<T>, Unsurveyed> {
        let Some(entry) =
            self.cache.as_ref().and_then(|entry| entry.old.get(key)).filter(|entry| entry.source == *source)
        else {
            return Ok(None);
        };
        for (read, then) in &entry.reads {
            let now = match read {
                Read::Index(asked, _) => digest(&self.index.answer(overlay, asked)),
                _ => self.now(read, overlay)?,
            };
            if now != *then {
                return Ok(None);
            }
        }
        Ok(postcard::from_bytes(&entry.result).ok())
    }

    pub(super) fn remember(&self, Stamp(key, source): Stamp, log: &ReadLog, result: &impl Serialize) {
        let reads = log.reads.lock().unwrap_or_else(PoisonError::into_inner).clone();
        let reads = reads
            .into_iter()
            .map(|read| self.now(&read, &log.overlay).ok().map(|digest| (read, digest)))
            .collect();
        if let (Some(cache), Some(reads), Ok(result)) = (&self.cache, reads, postcard::to_stdvec(result))
            && !log.is_spoiled.load(Ordering::Relaxed)
        {
            cache
                .new
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .insert(key, Entry { source, reads, result });
        }
    }

    fn now(&self, read: &Read, overlay: &Overlay) -> Result<Digest, Unsurveyed> {
        Ok(match read {
            Read::Paths => *overlay.paths_digest.get_or_init(|| digest(&overlay.paths())),
            Read::File(path) => overlay
                .open(path)
                .map(|source| Stamp::of(&source, overlay, Subject::Findings).1)
                .unwrap_or_default(),
            Read::Index(_, answer) => *answer,
            Read::Fact(plugin, key) => {
                if let Some(answer) = self.reserved[*plugin].answer(&overlay.files, key) {
                    return Ok(digest(&answer));
                }
                let fact = self.surveys[*plugin].as_ref().ok_or(Unsurveyed(*plugin))?.facts.get(key);
                fact.map(|fact| *fact.digest.get_or_init(|| digest(&fact.values))).unwrap_or_default()
            }
        })
    }
}

impl ReadLog {
    pub fn new(overlay: &Arc<Overlay>) -> Arc<Self> {
        Self::of(overlay, false)
    }

    pub fn for_survey(overlay: &Arc<Overlay>) -> Arc<Self> {
        Self::of(overlay, true)
    }

    fn of(overlay: &Arc<Overlay>, is_survey: bool) -> Arc<Self> {
        Arc::new(Self {
            overlay: Arc::clone(overlay),
            is_survey,
            reads: Mutex::default(),
            shown: Mutex::default(),
            is_spoiled: AtomicBool::new(false),
        })
    }

    /// Notes the very copy of a file that a plugin gets, since an abridged one numbers its nodes differently.
    pub fn show(&self, source: &Arc<Source>) {
        self.shown
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .insert(source.path.clone(), Arc::clone(source));
    }

    pub fn shown(&self, path: &str) -> Option<Arc<Source>> {
        self.shown.lock().unwrap_or_else(PoisonError::into_inner).get(path).cloned()
    }

    pub fn answers_of_index(&self) -> Vec<(Asked, Digest)> {
        let reads = self.reads.lock().unwrap_or_else(PoisonError::into_inner);
        let of_index = |read: &Read| match read {
            Read::Index(asked, answer) => Some((asked.clone(), *answer)),
            _ => None,
        };
        reads.iter().filter_map(of_index).collect()
    }

    /// Each with the index of its plugin.
    pub fn facts(&self) -> Vec<(usize, String)> {
        let reads = self.reads.lock().unwrap_or_else(PoisonError::into_inner);
        let of_fact = |read: &Read| match read {
            Read::Fact(plugin, key) => Some((*plugin, key.clone())),
            _ => None,
        };
        reads.iter().filter_map(of_fact).collect()
    }

    pub fn note(&self, read: Read) {
        self.reads.lock().unwrap_or_else(PoisonError::into_inner).insert(read);
    }

    /// A fault or a log should be seen again, so its result is not kept.
    pub fn spoil(&self) {
        self.is_spoiled.store(true, Ordering::Relaxed);
    }
}

impl Snapshot for ReadLog {
    fn paths(&self) -> &[String] {
        self.note(Read::Paths);
        self.overlay.paths()
    }

    fn open(&self, path: &str) -> Result<Arc<Source>, String> {
        self.note(Read::File(path.into()));
        self.overlay.open(path).inspect(|source| self.show(source))
    }

    fn check_readable(&self, path: &str) -> Result<(), String> {
        self.overlay.check_readable(path)
    }

    fn check_writable(&self, path: &str) -> Result<(), String> {
        self.overlay.check_writable(path)
    }
}
