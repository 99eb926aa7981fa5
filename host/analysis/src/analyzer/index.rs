//! Answers plugins' questions to the project index, and remembers the answers on which each file's findings rest.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::{Arc, Mutex, PoisonError};

use recoat_config::Workspace;
use recoat_plugin::{Source, parallel};
use recoat_symbols::{Answer, Expr, Family, Index, Question};
use serde::{Deserialize, Serialize};

use crate::analyzer::Analyzer;
use crate::analyzer::cache::{Cache, Digest, Read, ReadLog, digest};
use crate::analyzer::indexed_files::{Access, IndexedFiles, VisibleFiles};
use crate::files::Overlay;

/// A question, with all that decides its answer beside the state of the project.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Asked {
    plugin: usize,
    family: Family,
    question: Question,
}

pub(super) struct ProjectIndex {
    /// For each plugin.
    access: Vec<Arc<Access>>,
    files: Arc<IndexedFiles>,
    latest: Mutex<Option<Indexes>>,
    /// In a migration, by path, what its checks were told.
    told: Mutex<BTreeMap<String, BTreeSet<(Asked, Digest)>>>,
}

/// Those of one state of the project.
struct Indexes {
    overlay: Arc<Overlay>,
    /// All plugins see the same of Python. Of JavaScript each has its own view, under its number.
    by_viewer: HashMap<Option<usize>, Arc<Index>>,
}

impl ProjectIndex {
    pub fn new(workspace: &Workspace, cache: Option<Arc<Cache>>) -> Arc<Self> {
        Arc::new(Self {
            access: workspace
                .rules
                .plugins
                .iter()
                .map(|loaded| Arc::new(Access::of(&loaded.plugin)))
                .collect(),
            files: Arc::new(IndexedFiles::new(cache)),
            latest: Mutex::default(),
            told: Mutex::default(),
        })
    }

    /// The facts under a key, from a call about the file at `path`. `None` if the key is not one of the index's.
    pub fn facts(&self, plugin: usize, reads: &ReadLog, path: &str, key: &str) -> Option<Answer> {
        let (verb, operand) = key.strip_prefix("host:")?.split_once(' ')?;
        let (question, subject) = match verb {
            "origin" | "type" | "class-of" | "locate" => {
                let place =
                    operand.split_once('\t').and_then(|(what, path)| Some((what, reads.shown(path)?)));
                let Some((what, source)) = place else { return Some(Vec::new()) };
                (about_place(verb, what, &source), Some(source))
            }
            _ => (Some(about_name(verb, operand.into())?), reads.shown(path)),
        };
        let Some(question) = question.filter(|_| !reads.is_survey) else { return Some(Vec::new()) };
        subject.iter().for_each(|source| self.files.lend(&reads.overlay, source));

        // A call that is about no source file gets the answer of the first family that has one.
        let languages = &self.access[plugin].languages;
        let own_family = subject.and_then(|source| Family::of(source.document.language()));
        let is_searched = |family: &Family| {
            own_family.is_none_or(|own| own == *family)
                && languages.iter().any(|language| Family::of(*language) == Some(*family))
        };
        let mut answers =
            [Family::Python, Family::JavaScript].into_iter().filter(is_searched).map(|family| {
                let asked = Asked { plugin, family, question: question.clone() };
                let answer = self.answer(&reads.overlay, &asked);
                reads.note(Read::Index(asked, digest(&answer)));
                answer
            });
        Some(answers.find(|answer| !answer.is_empty()).unwrap_or_default())
    }

    pub fn answer(&self, overlay: &Arc<Overlay>, asked: &Asked) -> Answer {
        self.index_for(overlay, asked).answer(&asked.question)
    }

    fn index_for(&self, overlay: &Arc<Overlay>, Asked { plugin, family, .. }: &Asked) -> Arc<Index> {
        let mut latest = self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        latest.take_if(|indexes| !Arc::ptr_eq(&indexes.overlay, overlay));
        let indexes =
            latest.get_or_insert_with(|| Indexes { overlay: Arc::clone(overlay), by_viewer: HashMap::new() });
        let index = indexes
            .by_viewer
            .entry((*family == Family::JavaScript).then_some(*plugin))
            .or_insert_with(|| {
                Arc::new(Index::new(
                    *family,
                    Arc::new(VisibleFiles::new(&self.files, overlay, &self.access[*plugin], *family)),
                ))
            });
        Arc::clone(index)
    }

    /// Notes what the checks of a file were told, for [`Analyzer::outdated_by_index`].
    pub fn watch(&self, path: &str, reads: &ReadLog) {
        let answers = reads.answers_of_index();
        if !answers.is_empty() {
            self.told
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .entry(path.into())
                .or_default()
                .extend(answers);
        }
    }
}

impl Analyzer<'_> {
    /// The files whose checks the index would now answer differently. The caller must check them again.
    pub fn outdated_by_index(&self, overlay: &Arc<Overlay>) -> BTreeSet<String> {
        let mut told = self.index.told.lock().unwrap_or_else(PoisonError::into_inner);
        let questions = BTreeSet::from_iter(told.values().flatten().map(|(asked, _)| asked.clone()));
        let questions = Vec::from_iter(questions);
        let digests = parallel::map(&questions, |asked| digest(&self.index.answer(overlay, asked)));
        let now: BTreeSet<(Asked, Digest)> = questions.into_iter().zip(digests).collect();
        told.extract_if(.., |_, then| !then.is_subset(&now)).map(|(path, _)| path).collect()
    }
}

/// `what` is a node's id, or for `locate` a module as an import would write it.
fn about_place(verb: &str, what: &str, Source { path, document, .. }: &Source) -> Option<Question> {
    let path = path.clone();
    if verb == "locate" {
        return Some(Question::Locate { path, import: Expr::import_in(document, what) });
    }
    let expr = Expr::of(document, document.tree().node(what.parse().ok()?)?);
    match verb {
        _ if expr == Expr::Unknown => None,
        "origin" => Some(Question::Origin { path, expr }),
        "type" => Some(Question::Type { path, expr }),
        _ => Some(Question::ClassOf { path, expr }),
    }
}

fn about_name(verb: &str, name: String) -> Option<Question> {
    Some(match verb {
        "resolve" => Question::Resolve(name),
        "own" => Question::Own(name),
        "class" => Question::Class(name),
        "ancestors" => Question::Ancestors(name),
        "subclasses" => Question::Subclasses(name),
        "definers" => Question::Definers(name),
        "raisers" => Question::Raisers(name),
        "importers" => Question::Importers(name),
        _ => return None,
    })
}
