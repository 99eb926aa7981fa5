//! The project's files as sources, and as a set of changes would leave them.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, Once, OnceLock, PoisonError};

use recoat_model::PortedFiles;
use recoat_packages::Packages;
use recoat_plugin::{Snapshot, Source};
use recoat_project::Project;
use recoat_syntax::{DecodeError, Dialect, Document, Encoding, Language, decode};

use crate::error::{Error, Unreadable};
use crate::supported::{Declarations, Version, version_of_target};

/// From this version of Python, `except A, b:` names two classes.
const LISTS_EXCEPTIONS: Version = (3, 14);

/// How much of a project an audit holds in memory, once it has to go through the files more than once.
const MOST_KEPT_BYTES: usize = 32 << 20;

pub struct Files {
    pub project: Project,
    pub packages: Packages,
    exclude: Vec<String>,
    /// Present under `--from python2`.
    ported: Option<PortedFiles>,
    kept: Mutex<HashMap<String, Arc<Original>>>,
    /// How many more bytes of files may be kept.
    room: AtomicUsize,
    has_made_room: Once,
    paths: OnceLock<Result<Vec<String>, Arc<recoat_project::Error>>>,
    /// Whether each `__init__.py` that has been looked for exists.
    package_files: Mutex<HashMap<String, bool>>,
    declarations: Declarations,
    /// A run learns its target from the interpreter, by which time it may have read some files.
    target_lists_exceptions: Arc<AtomicBool>,
    target: Mutex<Option<Version>>,
    /// The files that the runner collected tests from, whatever their names.
    pub collected: OnceLock<BTreeSet<String>>,
}

/// A file as it was read.
pub struct Original {
    pub path: String,
    pub bytes: Vec<u8>,
    pub encoding: Encoding,
    pub text: Arc<String>,
    pub language: Language,
    module: String,
    pub is_test: bool,
    presumed_python2: bool,
    lists_exceptions: Arc<AtomicBool>,
    dialect: OnceLock<Dialect>,
}

/// Why a file was not checked.
pub enum Unread {
    /// It is in none of the languages that were asked for.
    OtherLanguage,
    Skipped(String),
}

impl Unread {
    fn of(self, path: &str) -> Unreadable {
        match self {
            Self::Skipped(reason) => Unreadable::Skipped { path: path.into(), reason },
            Self::OtherLanguage => Unreadable::NotText(path.into()),
        }
    }
}

impl Files {
    pub fn new(project: Project, exclude: Vec<String>, ported: Option<PortedFiles>, keep: bool) -> Self {
        Self {
            packages: Packages::new(&project, None),
            project,
            exclude,
            ported,
            kept: Mutex::default(),
            room: AtomicUsize::new(if keep { usize::MAX } else { 0 }),
            has_made_room: Once::new(),
            paths: OnceLock::new(),
            package_files: Mutex::default(),
            declarations: Declarations::default(),
            target_lists_exceptions: Arc::default(),
            target: Mutex::default(),
            collected: OnceLock::new(),
        }
    }

    /// Keeps some of the files that are read from now on, for a pass that is not the only one.
    pub(crate) fn expect_rereading(&self) {
        self.has_made_room.call_once(|| _ = self.room.fetch_max(MOST_KEPT_BYTES, Ordering::Relaxed));
    }

    pub fn is_port(&self) -> bool {
        self.ported.is_some()
    }

    /// Has the files read as the target would read them, unless the run is a port.
    pub fn aim_at(&self, target: &str) {
        *self.target.lock().unwrap_or_else(PoisonError::into_inner) = version_of_target(target);
        if !self.is_port() && version_of_target(target) >= Some(LISTS_EXCEPTIONS) {
            self.target_lists_exceptions.store(true, Ordering::Relaxed);
        }
    }

    /// The version of Python that the run moves to.
    pub(crate) fn target(&self) -> Option<Version> {
        *self.target.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The oldest Python that new code in a file must run on, if the project declares one. The empty path
    /// stands for the project as a whole.
    pub fn oldest_python(&self, path: &str) -> Option<Version> {
        // A tree of JavaScript is spared the search for Python's manifests in each of its folders.
        let path = if matches!(Language::of(path), Language::Python | Language::Text) { path } else { "" };
        let declared = self.declarations.oldest_python(&self.project, path);
        declared.filter(|(major, _)| *major > 2 || !self.is_port())
    }

    /// What a report should say of the manifests that have been read so far.
    pub fn notes(&self) -> Vec<String> {
        self.declarations.notes()
    }

    pub fn is_test(&self, path: &str) -> bool {
        Language::of(path).is_test_path(path)
            || self.collected.get().is_some_and(|paths| paths.contains(path))
    }

    pub fn read(&self, path: &str, wanted: &dyn Fn(Language) -> bool) -> Result<Arc<Original>, Unread> {
        let named = Language::of(path);
        let may_be_script =
            Language::may_be_script(path) && (wanted(Language::Python) || wanted(Language::JavaScript));
        if !wanted(named) && !may_be_script {
            return Err(Unread::OtherLanguage);
        }
        let kept = || self.kept.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(original) = kept().get(path).cloned() {
            return Some(original).filter(|original| wanted(original.language)).ok_or(Unread::OtherLanguage);
        }
        // A file that is not known to be source goes unmentioned, since most such files are data.
        let unread = |language, reason: String| match language {
            Language::Text => Unread::OtherLanguage,
            _ => Unread::Skipped(reason),
        };
        let bytes = self.project.read(path).map_err(|error| unread(named, error.to_string()))?;
        let language = Some(Language::of_content(path, &bytes))
            .filter(|found| wanted(*found))
            .ok_or(Unread::OtherLanguage)?;
        let original = Arc::new(
            self.decode(path, bytes, language).map_err(|error| unread(language, error.to_string()))?,
        );
        let take_room = |room: usize| room.checked_sub(original.bytes.len() + 1);
        Ok(match self.room.try_update(Ordering::Relaxed, Ordering::Relaxed, take_room) {
            Ok(_) => Arc::clone(kept().entry(path.to_owned()).or_insert(original)),
            Err(_) => original,
        })
    }

    fn has_package_file(&self, path: &str) -> bool {
        let mut known = self.package_files.lock().unwrap_or_else(PoisonError::into_inner);
        *known.entry(path.into()).or_insert_with(|| self.project.exists(path))
    }

    pub fn read_any(&self, path: &str) -> Result<Arc<Original>, Unreadable> {
        self.read(path, &|_| true).map_err(|unread| unread.of(path))
    }

    pub fn decode(&self, path: &str, bytes: Vec<u8>, language: Language) -> Result<Original, DecodeError> {
        let (text, encoding) = decode(&bytes, language)?;
        let is_declared_new = language == Language::Python
            && !self.is_port()
            && self.oldest_python(path) >= Some(LISTS_EXCEPTIONS);
        let lists_exceptions = if is_declared_new {
            Arc::new(AtomicBool::new(true))
        } else {
            Arc::clone(&self.target_lists_exceptions)
        };
        Ok(Original {
            lists_exceptions,
            path: path.to_owned(),
            module: language.module_name(path, |path| self.has_package_file(path)),
            is_test: self.is_test(path),
            presumed_python2: self.ported.as_ref().is_some_and(|ported| !ported.contains(path, &bytes)),
            dialect: OnceLock::new(),
            bytes,
            encoding,
            text: Arc::new(text),
            language,
        })
    }

    /// The whole project's, however the command was narrowed. Plugins ask for these in the middle of a call, so a
    /// walk that fails reads as empty here, and [`Files::check_walk`] ends the command.
    pub fn paths(&self) -> &[String] {
        let walk = || self.project.walk(&[], &self.exclude).map(|walk| walk.files).map_err(Arc::new);
        self.paths.get_or_init(walk).as_deref().unwrap_or_default()
    }

    /// Fails if [`Files::paths`] has given an empty list in the place of an error.
    pub fn check_walk(&self) -> Result<(), Error> {
        match self.paths.get() {
            Some(Err(error)) => Err(Error::Walk(Arc::clone(error))),
            _ => Ok(()),
        }
    }
}

impl Original {
    fn document_of(&self, text: Arc<String>, assumed: Option<Dialect>) -> Document {
        let lists_exceptions = self.lists_exceptions.load(Ordering::Relaxed);
        Document::sharing(text, self.language, assumed).listing_exceptions(lists_exceptions)
    }

    fn document(&self) -> Document {
        let document = self.document_of(Arc::clone(&self.text), None);
        if self.presumed_python2 { document.presumed_python2() } else { document }
    }

    pub fn dialect(&self) -> Dialect {
        *self.dialect.get_or_init(|| self.document().dialect())
    }

    /// The file with its own text or an edited one. Edits never change its dialect.
    pub fn source(&self, edited: Option<&str>) -> Source {
        let document = edited.map_or_else(
            || self.document(),
            |text| self.document_of(Arc::new(text.into()), Some(self.dialect())),
        );
        Source {
            path: self.path.clone(),
            module: self.module.clone(),
            is_test: self.is_test,
            on_target: false,
            document,
        }
    }
}

/// The project with some texts replaced.
pub struct Overlay {
    pub files: Arc<Files>,
    pub edited: BTreeMap<String, Arc<str>>,
    /// The paths that changes add, with their text, and those that they remove.
    pub replaced: BTreeMap<String, Option<Arc<str>>>,
    /// Whether sources are judged as they will run on the target.
    pub on_target: bool,
    paths: OnceLock<Vec<String>>,
    pub paths_digest: OnceLock<[u8; 32]>,
}

impl Overlay {
    pub fn new(files: &Arc<Files>) -> Self {
        Self {
            files: Arc::clone(files),
            edited: BTreeMap::new(),
            replaced: BTreeMap::new(),
            on_target: false,
            paths: OnceLock::new(),
            paths_digest: OnceLock::new(),
        }
    }

    pub fn source_of_any(&self, path: &str) -> Result<Source, Unreadable> {
        self.source(path, &|_| true).map_err(|unread| unread.of(path))
    }

    /// Refuses what no plugin or model may ask for, whatever it was granted.
    pub fn check_allowed(&self, path: &str) -> Result<(), Unreadable> {
        match self.files.project.check_writable(path) {
            Err(error @ recoat_project::Error::Protected { .. }) => Err(Unreadable::Protected(error)),
            Err(recoat_project::Error::ThroughSymlink { link, .. }) => Err(Unreadable::Symlink(link)),
            _ => Ok(()),
        }
    }

    pub fn source(&self, path: &str, wanted: &dyn Fn(Language) -> bool) -> Result<Source, Unread> {
        let source = match self.replaced.get(path) {
            Some(Some(text)) if wanted(Language::of(path)) => {
                let original = self.files.decode(path, text.as_bytes().into(), Language::of(path));
                original.map_err(|error| Unread::Skipped(error.to_string()))?.source(None)
            }
            Some(_) => return Err(Unread::OtherLanguage),
            None => self.files.read(path, wanted)?.source(self.edited.get(path).map(|text| &**text)),
        };
        Ok(Source { on_target: self.on_target, ..source })
    }
}

/// The errors are text, since they go to a plugin.
impl Snapshot for Overlay {
    fn paths(&self) -> &[String] {
        if self.replaced.is_empty() {
            return self.files.paths();
        }
        self.paths.get_or_init(|| {
            let all: BTreeSet<&String> = self.files.paths().iter().chain(self.replaced.keys()).collect();
            all.into_iter()
                .filter(|path| self.replaced.get(*path).is_none_or(Option::is_some))
                .cloned()
                .collect()
        })
    }

    fn open(&self, path: &str) -> Result<Arc<Source>, String> {
        self.source_of_any(path).map(Arc::new).map_err(|error| error.to_string())
    }

    fn check_readable(&self, path: &str) -> Result<(), String> {
        self.check_allowed(path).map_err(|error| error.to_string())
    }

    fn check_writable(&self, path: &str) -> Result<(), String> {
        self.files.project.check_writable(path).map_err(|error| error.to_string())
    }
}
