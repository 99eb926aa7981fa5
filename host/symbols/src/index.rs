//! The index of one state of a project, and the searches that range over all of its files.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::Hash;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use recoat_syntax::Language;
use rustc_hash::FxHashMap;

use crate::hints::{self, Hints, Role};
use crate::summary::Summary;
use crate::{javascript, python};

/// The languages whose files import each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
pub enum Family {
    Python,
    /// With TypeScript.
    JavaScript,
}

impl Family {
    pub fn of(language: Language) -> Option<Self> {
        match language {
            Language::Python => Some(Self::Python),
            Language::Text => None,
            _ => Some(Self::JavaScript),
        }
    }
}

/// The files that an index may know of.
pub trait Sources: Send + Sync {
    /// The source files, and those that may turn out to be scripts, sorted.
    fn paths(&self) -> &[String];

    /// `None` for a file that cannot be read or is in another language.
    fn summary(&self, path: &str) -> Option<Arc<Summary>>;

    /// One for each of the paths.
    fn hints(&self) -> Vec<Option<Arc<Hints>>>;

    /// The text of a file such as tsconfig.json.
    fn configuration(&self, path: &str) -> Option<String>;

    /// What an installed package has under a full name, as the file at `path` would get it.
    fn installed(&self, name: &str, path: &str) -> Option<Installed>;
}

/// What an installed package defines, with the full name of a class where that is known.
#[derive(Clone, Debug)]
pub enum Installed {
    Class,
    Function { returns: Option<String> },
    Variable { holds: Option<String> },
}

pub struct Index {
    pub(crate) family: Family,
    pub(crate) sources: Arc<dyn Sources>,
    python: OnceLock<python::Modules>,
    javascript: OnceLock<javascript::Modules>,
    hinted: OnceLock<Hinted>,
    /// By each module that JavaScript may import, the files that may import it.
    importers: OnceLock<BTreeMap<String, BTreeSet<usize>>>,
    pub(crate) uses_by_file: KnownUses,
    pub(crate) uses_by_word: KnownUses,
    /// By class, and by the file whose packages were consulted.
    pub(crate) lineages: Known<(Place, Option<String>), Lineage>,
}

/// A class or function of the project.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Place {
    pub path: String,
    /// Its name within the file.
    pub local: String,
}

/// What a value is.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Kind {
    /// With its path.
    Module(String),
    Class(Place),
    Function(Place),
    /// Something that the project does not define, with its full name.
    Foreign(String),
    /// Of a `Class` or a `Foreign`.
    Instance(Box<Kind>),
    Super(Place),
    Nothing,
    Unknown,
}

/// A class and then its ancestors.
pub(crate) type Lineage = Arc<[Kind]>;

struct Hinted {
    by_file: Vec<Option<Arc<Hints>>>,
    /// Each hint's key with the number of a file that has it, sorted.
    postings: Vec<(u32, u32)>,
}

/// One place where a class plays a [`Role`].
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Use {
    /// Its full name.
    pub class: String,
    pub path: String,
    /// The local name of the heir, the member that is bound on it, or its alias.
    pub word: String,
}

/// Keeps what has been worked out, so that many searches cost little more than one.
pub(crate) struct Known<K, V>(Mutex<FxHashMap<K, V>>);

impl<K, V> Default for Known<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash, V: Clone> Known<K, V> {
    pub fn get(&self, key: K, work_out: impl FnOnce() -> V) -> V {
        let kept = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = kept().get(&key) {
            return known.clone();
        }
        let value = work_out();
        kept().entry(key).or_insert(value).clone()
    }
}

/// Each list is sorted.
#[derive(Default)]
pub(crate) struct KnownUses(Known<(Role, String), Arc<Vec<Use>>>);

impl KnownUses {
    pub fn get(&self, role: Role, key: &str, resolve: impl FnOnce() -> Vec<Use>) -> Arc<Vec<Use>> {
        self.0.get((role, key.to_owned()), || {
            let mut uses = resolve();
            uses.sort();
            Arc::new(uses)
        })
    }
}

impl Index {
    /// It reads nothing until it is asked a question.
    pub fn new(family: Family, sources: Arc<dyn Sources>) -> Self {
        Self {
            family,
            sources,
            python: OnceLock::new(),
            javascript: OnceLock::new(),
            hinted: OnceLock::new(),
            importers: OnceLock::new(),
            uses_by_file: KnownUses::default(),
            uses_by_word: KnownUses::default(),
            lineages: Known::default(),
        }
    }

    pub(crate) fn python(&self) -> &python::Modules {
        self.python.get_or_init(|| python::Modules::new(self.sources.paths()))
    }

    pub(crate) fn javascript(&self) -> &javascript::Modules {
        self.javascript.get_or_init(|| javascript::Modules::new(&self.sources))
    }

    pub(crate) fn has_file(&self, path: &str) -> bool {
        self.sources.paths().binary_search_by(|known| known.as_str().cmp(path)).is_ok()
    }

    /// A file that is not imported by a dotted name has `./` and its path, less the extension of a script.
    pub(crate) fn module_name(&self, path: &str) -> String {
        match self.family {
            Family::Python => self.python().name(path).map_or_else(|| format!("./{path}"), Into::into),
            Family::JavaScript => format!("./{}", javascript::without_extension(path)),
        }
    }

    pub(crate) fn module_path(&self, name: &str) -> Option<String> {
        match (self.family, name.strip_prefix("./")) {
            (Family::Python, None) => self.python().path(name).map(Into::into),
            (Family::JavaScript, None) => None,
            (_, Some(stem)) => {
                let extensions = javascript::EXTENSIONS.into_iter().chain([""]);
                let is_source = |path: &String| {
                    self.has_file(path)
                        && (!Language::may_be_script(path) || self.sources.summary(path).is_some())
                };
                extensions.map(|extension| format!("{stem}{extension}")).find(is_source)
            }
        }
    }

    pub(crate) fn full_name(&self, place: &Place) -> String {
        format!("{}.{}", self.module_name(&place.path), place.local)
    }

    fn hinted(&self) -> &Hinted {
        self.hinted.get_or_init(|| {
            let by_file = self.sources.hints();
            let mut postings =
                Vec::with_capacity(by_file.iter().flatten().map(|hints| hints.keys.len()).sum());
            for (number, hints) in by_file.iter().enumerate() {
                postings.extend(hints.iter().flat_map(|hints| &hints.keys).map(|key| (*key, number as u32)));
            }
            postings.sort_unstable();
            Hinted { by_file, postings }
        })
    }

    /// The files in which a word may play a role.
    pub(crate) fn files_with(&self, role: Role, word: &str) -> impl Iterator<Item = &str> + use<'_> {
        let (postings, key) = (&self.hinted().postings, hints::key(role, word));
        let from_first = &postings[postings.partition_point(|(other, _)| *other < key)..];
        let found = from_first.iter().take_while(move |(other, _)| *other == key);
        found.map(|(_, number)| self.sources.paths()[*number as usize].as_str())
    }

    /// The files that may import a JavaScript module or, if it is a package, one of its modules.
    pub(crate) fn files_with_specifier(&self, module: &str) -> BTreeSet<&str> {
        let paths = self.sources.paths();
        let importers = self.importers.get_or_init(|| {
            let mut importers = BTreeMap::<String, BTreeSet<usize>>::new();
            for (number, hints) in self.hinted().by_file.iter().enumerate() {
                for specifier in hints.iter().flat_map(|hints| &hints.specifiers) {
                    importers.entry(self.specified(&paths[number], specifier)).or_default().insert(number);
                }
            }
            importers
        });
        let alike = importers.range(module.to_owned()..).take_while(|(name, _)| name.starts_with(module));
        let within = alike.filter(|(name, _)| is_within(name, module, '/'));
        within.flat_map(|(_, numbers)| numbers).map(|number| paths[*number].as_str()).collect()
    }

    /// The full name of the module that a JavaScript file means by a specifier.
    pub(crate) fn specified(&self, importer: &str, specifier: &str) -> String {
        match self.javascript().resolve(importer, specifier) {
            Some(path) => self.module_name(&path),
            None => javascript::foreign_name(importer, specifier),
        }
    }
}

/// Whether a name is another, or that one followed by a separator and more.
pub(crate) fn is_within(name: &str, outer: &str, separator: char) -> bool {
    name.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with(separator))
}
